"""The result of `evaluate`."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwalks.outputs.atomic import PathLike
from dwalks.outputs.report_text import report_html, report_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_BINS = 10


class Outcomes(NamedTuple):
    """What was said about each labelled node while it was hidden. -1 is no answer."""

    truth: NDArray[np.int64]
    answers: NDArray[np.int32]
    confidence: NDArray[np.float64]
    by_length: NDArray[np.int32]
    swept: NDArray[np.bool_]
    """The nodes that have answers in `by_length`."""


@dataclass(frozen=True)
class ClassScore:
    label: Any
    support: int
    """The number of labelled nodes."""
    precision: float | None
    """None if the class was never given."""
    recall: float
    f1: float


@dataclass(frozen=True)
class LengthScore:
    length: int
    accuracy: float
    coverage: float


@dataclass(frozen=True)
class ConfidenceBin:
    """The answers whose confidence lies in one tenth of the range."""

    count: int
    confidence: float
    accuracy: float


@dataclass(frozen=True, repr=False)
class Report:
    """Cross-validated scores, as shares from 0 to 1. A node without an answer counts as wrong."""

    length: int | Literal["auto"]
    folds: int
    nodes: int
    """The number of labelled nodes in the graph, each of which was hidden once."""
    accuracy: float
    margin: float
    """Two standard errors of `accuracy`."""
    macro_f1: float
    coverage: float
    """The share of nodes that got an answer."""
    calibration_error: float | None
    """The mean gap between confidence and accuracy over `reliability`; None without answers."""
    baseline: float
    """The accuracy of always giving the largest class."""
    beats_baseline: bool
    """Whether the accuracy is above the baseline by more than chance explains."""
    per_class: list[ClassScore]
    by_length: list[LengthScore]
    best_length: int
    reliability: list[ConfidenceBin]
    _pairs: NDArray[np.int64] = field(compare=False)
    """For each node, the indices into `per_class` of its class and of the answer."""

    @classmethod
    def of(
        cls,
        outcomes: Outcomes,
        classes: list[Any],
        lengths: list[int],
        length: int | Literal["auto"],
        folds: int,
    ) -> Report:
        truth, answers, confidence, by_length, swept = outcomes
        largest = np.bincount(truth).argmax()
        right, answered, nodes = answers == truth, answers >= 0, len(truth)
        # Classes that only nodes outside the graph have are left out.
        present = np.flatnonzero(np.bincount(truth))
        pairs = present.searchsorted(np.stack([truth, answers]))
        pairs[1, ~answered] = -1
        per_class = _class_scores(pairs, [classes[code] for code in present])
        reliability = _reliability(confidence[answered], right[answered])
        gaps = sum(part.count * abs(part.confidence - part.accuracy) for part in reliability)
        fixed = [
            LengthScore(length, float((codes == truth[swept]).mean()), float((codes >= 0).mean()))
            for length, codes in zip(lengths, by_length[:, swept], strict=True)
        ]
        # A sign test, one-sided at 5%, on the nodes where just one of the two is right.
        wins, losses = (right & (largest != truth)).sum(), (~right & (largest == truth)).sum()
        return cls(
            length=length,
            folds=folds,
            nodes=nodes,
            accuracy=float(right.mean()),
            margin=_margin(int(right.sum()), nodes),
            macro_f1=float(np.mean([score.f1 for score in per_class])),
            coverage=float(answered.mean()),
            calibration_error=gaps / int(answered.sum()) if reliability else None,
            baseline=float((largest == truth).mean()),
            beats_baseline=bool(wins - losses > 1.645 * np.sqrt(wins + losses)),
            per_class=per_class,
            by_length=fixed,
            best_length=max(fixed, key=lambda score: score.accuracy).length,
            reliability=reliability,
            _pairs=pairs,
        )

    @property
    def confusion(self) -> NDArray[np.int64]:
        """True classes by answers, in the order of `per_class`. The last column is no answer."""
        counts = np.zeros((len(self.per_class), len(self.per_class) + 1), np.int64)
        np.add.at(counts, tuple(self._pairs), 1)
        return counts

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(self)
        del fields["_pairs"]
        return fields | {"confusion": self.confusion.tolist()}

    def to_json(self, indent: int | None = None) -> str:
        return json.dumps(self.to_dict(), indent=indent, default=str)

    def plot(self, path: PathLike | None = None) -> Figure:
        """Draws accuracy by length, the confusion matrix and the reliability curve.

        With a `path` that ends in .png, .svg or .pdf, also saves the picture. Needs matplotlib.
        """
        from dwalks.outputs.report_plot import plot

        return plot(self, path)

    def __repr__(self) -> str:
        return report_text(self)

    def _repr_html_(self) -> str:
        return report_html(self)


def _class_scores(pairs: NDArray[np.int64], classes: list[Any]) -> list[ClassScore]:
    truth, answers = pairs
    support, given, right = (
        np.bincount(codes, minlength=len(classes)).tolist()
        for codes in (truth, answers[answers >= 0], truth[truth == answers])
    )
    return [
        ClassScore(label, has, hits / got if got else None, hits / has, 2 * hits / (has + got))
        for label, has, got, hits in zip(classes, support, given, right, strict=True)
    ]


def _reliability(confidence: NDArray[np.float64], right: NDArray[np.bool_]) -> list[ConfidenceBin]:
    bins = np.minimum(confidence * _BINS, _BINS - 1).astype(int)
    members = (bins == index for index in np.unique(bins))
    return [
        ConfidenceBin(int(part.sum()), float(confidence[part].mean()), float(right[part].mean()))
        for part in members
    ]


def _margin(right: int, nodes: int) -> float:
    """Agresti and Coull's, which is not 0 when a few nodes are all right."""
    share = (right + 2) / (nodes + 4)
    return float(2 * np.sqrt(share * (1 - share) / (nodes + 4)))
