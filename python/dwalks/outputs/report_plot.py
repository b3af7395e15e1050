"""Draws an evaluation: accuracy by length, the confusion matrix and the reliability curve."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from dwalks.outputs.atomic import PathLike
from dwalks.outputs.picture import Picture, draw
from dwalks.outputs.report_text import conclusion

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from dwalks.results.report import Report

_BLUE, _ORANGE, _GREY = "#1f77b4", "#d95f02", "#666666"
# More classes than this could not be read; more than the second leave no room for counts.
_MOST_CLASSES, _MOST_COUNTED = 30, 12


def plot(report: Report, path: PathLike | None) -> Figure:
    def paint(viewer_has_fonts: bool) -> Figure:
        figure = Picture(figsize=(15, 5.4), layout="constrained")
        by_length, confusion, reliability = figure.subplots(
            1, 3, width_ratios=[1, 1.2, 1], gridspec_kw={"wspace": 0.06}
        )
        _by_length(by_length, report)
        _confusion(confusion, report, viewer_has_fonts)
        _reliability(reliability, report)
        for axes in (by_length, reliability):
            axes.spines[["top", "right"]].set_visible(False)
            axes.yaxis.set_major_formatter("{x:.0%}")
            axes.grid(alpha=0.2)
            axes.legend(frameon=False, loc="upper center", bbox_to_anchor=(0.5, -0.13), ncols=2)
        figure.suptitle(conclusion(report), size=13)
        return figure

    return draw(paint, path)


def _by_length(axes: Axes, report: Report) -> None:
    lengths = [score.length for score in report.by_length]
    accuracy = [score.accuracy for score in report.by_length]
    coverage = [score.coverage for score in report.by_length]
    axes.plot(lengths, accuracy, "o-", color=_BLUE, label="fixed length")
    axes.plot(lengths, coverage, ":", color=_BLUE, label="its coverage")
    own = f"length {report.length}: {report.accuracy:.1%}"
    axes.axhline(report.accuracy, color=_ORANGE, label=own)
    baseline = f"largest class: {report.baseline:.1%}"
    axes.axhline(report.baseline, color=_GREY, linestyle="--", label=baseline)
    axes.plot(report.best_length, max(accuracy), "o", color=_BLUE, fillstyle="none", markersize=13)
    axes.set_xscale("log")
    axes.set_xticks(lengths, list(map(str, lengths)))
    axes.minorticks_off()
    title = f"Best fixed length: {report.best_length} ({max(accuracy):.1%})"
    axes.set(title=title, xlabel="walk length", ylabel="accuracy", ylim=(0, 1.03))


def _confusion(axes: Axes, report: Report, viewer_has_fonts: bool) -> None:
    from dwalks.outputs.lettering import Lettering

    support = np.array([score.support for score in report.per_class])
    shown = np.sort(np.argsort(-support, kind="stable")[:_MOST_CLASSES])
    names = [str(report.per_class[code].label) for code in shown]
    rows = report.confusion[shown]
    columns, answers = [rows[:, shown]], list(names)
    others = rows[:, :-1].sum(axis=1) - columns[0].sum(axis=1)
    for name, column in (("(another)", others), ("(no answer)", rows[:, -1])):
        if column.any():
            columns.append(column)
            answers.append(name)
    counts = np.column_stack(columns)
    shares = counts / support[shown, None]
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    axes.figure.colorbar(image, ax=axes, format="{x:.0%}", label="of the true class", aspect=30)

    lettering = Lettering(names, viewer_has_fonts=viewer_has_fonts)
    style = lettering.style(9 if len(shown) <= _MOST_COUNTED else 7)
    across = [lettering.lines(name, 18, 1) for name in answers]
    is_long = max(map(len, across[: len(shown)])) * len(across) > 36
    slant: dict[str, Any] = (
        {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if is_long else {}
    )
    axes.set_xticks(range(len(across)), across, **style, **slant)
    axes.set_yticks(range(len(shown)), across[: len(shown)], **style)
    if len(shown) <= _MOST_COUNTED:
        size = min(9, 330 / len(across) / len(str(counts.max())))
        for row, column in zip(*counts.nonzero(), strict=True):
            ink = "white" if shares[row, column] > 0.6 else "black"
            text = str(counts[row, column])
            axes.text(column, row, text, ha="center", va="center", color=ink, size=size)
    part = f", the {len(shown)} largest classes" if len(shown) < len(support) else ""
    axes.set(title=f"Confusion{part}", xlabel="answer", ylabel="true class")


def _reliability(axes: Axes, report: Report) -> None:
    confidence = [part.confidence for part in report.reliability]
    accuracy = [part.accuracy for part in report.reliability]
    areas = [8 + 400 * part.count / report.nodes for part in report.reliability]
    axes.plot([0, 1], [0, 1], color=_GREY, linestyle="--", label="perfect calibration")
    axes.plot(confidence, accuracy, color=_ORANGE, label="answers (area: how many)")
    axes.scatter(confidence, accuracy, areas, color=_ORANGE, zorder=3, clip_on=False)
    axes.xaxis.set_major_formatter("{x:.0%}")
    error = report.calibration_error
    title = "No answers" if error is None else f"Calibration error: {error:.1%}"
    axes.set(title=title, xlabel="confidence", ylabel="accuracy", xlim=(0, 1.03), ylim=(0, 1.03))
