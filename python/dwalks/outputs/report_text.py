"""An evaluation in words and tables, for a terminal or a notebook."""

from __future__ import annotations

import html
from typing import TYPE_CHECKING, Any

from dwalks.outputs.preview import html_table, text_table
from dwalks.words import counted

if TYPE_CHECKING:
    from dwalks.results.report import Report

_MOST_CLASSES = 100
_LOW_COVERAGE = 0.8


def report_text(report: Report) -> str:
    parts = _parts(report)
    return "\n\n".join(p if isinstance(p, str) else text_table(p, _MOST_CLASSES) for p in parts)


def report_html(report: Report) -> str:
    return "".join(
        f"<p>{html.escape(part)}</p>" if isinstance(part, str) else html_table(part, _MOST_CLASSES)
        for part in _parts(report)
    )


def conclusion(report: Report) -> str:
    both = f"{report.accuracy:.1%} against {report.baseline:.1%}"
    if report.beats_baseline:
        return f"The graph does better than always giving the largest class: {both}."
    doubt = ", a gap that chance can explain" if report.accuracy > report.baseline else ""
    return f"The graph does no better than always giving the largest class: {both}{doubt}."


def _parts(report: Report) -> list[str | dict[str, list[Any]]]:
    scores = {
        "accuracy": f"{_percent(report.accuracy)} +/- {100 * report.margin:.1f}",
        "largest-class baseline": _percent(report.baseline),
        "macro-F1": _percent(report.macro_f1),
        "coverage": _percent(report.coverage),
        "calibration error": _percent(report.calibration_error),
    }
    classes, lengths = report.per_class, report.by_length
    summary = (
        f"{counted(report.nodes, 'labelled node')} in {counted(len(classes), 'class')}, "
        f"hidden in {report.folds} folds, at length {report.length}.\n{conclusion(report)}"
    )
    if report.coverage < _LOW_COVERAGE:
        summary += f"\nNo walk reached {1 - report.coverage:.0%} of them, and those count as wrong."
    return [
        summary,
        {"measure": list(scores), "value": list(scores.values())},
        {
            "class": [str(score.label) for score in classes],
            "nodes": [score.support for score in classes],
            "precision": [_percent(score.precision) for score in classes],
            "recall": [_percent(score.recall) for score in classes],
            "F1": [_percent(score.f1) for score in classes],
        },
        {
            "length": [score.length for score in lengths],
            "accuracy": [_percent(score.accuracy) for score in lengths],
            "coverage": [_percent(score.coverage) for score in lengths],
            "": ["best fixed length" * (score.length == report.best_length) for score in lengths],
        },
    ]


def _percent(share: float | None) -> str:
    return f"{'-':>6}" if share is None else f"{share:6.1%}"
