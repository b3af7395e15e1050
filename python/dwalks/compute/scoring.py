"""Turns what was said about hidden nodes into the scores of a report."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from statistics import NormalDist
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from dwalks.results.report import ClassScore, ConfidenceBin, Difference, LengthScore, Report
from dwalks.results.walks import HeldOut

_BINS = 10
_TOP = 100
_CURVE_POINTS = 100
_SIGNIFICANCE = 0.05
# Two groups are unlike if one wins this share of all pairs, a "medium" effect by convention.
_UNLIKE = 0.64
# That must also be this many standard errors, which is many, as nearby nodes are not independent.
_UNLIKE_ERRORS = 4


def score(
    truth: NDArray[np.int64],
    held: HeldOut,
    classes: list[Any],
    counts: NDArray[np.intp],
    by_length: list[LengthScore],
    **given: Any,
) -> Report:
    """`counts` has each class's labelled nodes, hidden or not. `given` goes in as it is."""
    answers, proba = held.codes, held.proba.T
    right, answered, nodes = answers == truth, answers >= 0, len(truth)
    is_largest = truth == counts.argmax()
    hidden, offered, hits = (
        np.bincount(codes, minlength=len(classes)).tolist()
        for codes in (truth, answers[answered], truth[right])
    )
    # Classes that only nodes outside the graph have are left out.
    present = np.flatnonzero(counts + offered)
    per_class, curves = [], {}
    for index, code in enumerate(present.tolist()):
        row = ClassScore(classes[code], int(counts[code]))
        if has := hidden[code]:
            got, hit = offered[code], hits[code]
            precision = hit / got if got else None
            row = replace(row, precision=precision, recall=hit / has, f1=2 * hit / (has + got))
            row, curves[index] = _with_queue(row, proba[code], truth == code, len(present))
        per_class.append(row)
    pairs = present.searchsorted(np.stack([truth, answers]))
    pairs[1, ~answered] = -1
    reliability = _reliability(proba[answers, np.arange(nodes)][answered], right[answered])
    gaps = sum(part.count * abs(part.confidence - part.accuracy) for part in reliability)
    # A sign test, on the nodes where just one of the two is right.
    wins, losses = (right & ~is_largest).sum(), (~right & is_largest).sum()
    return Report(
        nodes=nodes,
        accuracy=float(right.mean()),
        margin=_margin(int(right.sum()), nodes),
        macro_f1=float(np.mean([row.f1 for row in per_class if row.f1 is not None])),
        coverage=float(answered.mean()),
        calibration_error=gaps / int(answered.sum()) if reliability else None,
        baseline=float(is_largest.mean()),
        beats_baseline=bool(wins - losses > _critical(1) * np.sqrt(wins + losses)),
        per_class=per_class,
        by_length=by_length,
        best_length=max(by_length, key=lambda row: row.accuracy).length,
        reliability=reliability,
        _pairs=pairs,
        _curves=curves,
        _classes=classes,
        **given,
    )


def differences(measures: Mapping[str, tuple[Any, Any]]) -> Iterator[Difference]:
    """Where the labelled nodes' values and the others' differ by much, and not by chance."""
    for measure, (labelled, others) in measures.items():
        if len(others):
            higher, deviations = _mann_whitney(np.sort(labelled), np.sort(others))
            if max(higher, 1 - higher) > _UNLIKE and abs(deviations) > _UNLIKE_ERRORS:
                medians = float(np.median(labelled)), float(np.median(others))
                yield Difference(measure, *medians, higher)


def _with_queue(
    row: ClassScore, scores: NDArray[Any], is_member: NDArray[np.bool_], class_count: int
) -> tuple[ClassScore, NDArray[np.float64]]:
    """Also returns the precision-recall curve. Nodes with equal scores are in no order."""
    members, others = np.sort(scores[is_member]), np.sort(scores[~is_member])

    def reached(cut: Any, side: Literal["left", "right"]) -> tuple[Any, Any]:
        """The members, and all nodes, that score at least `cut`, or more than it."""
        hits = len(members) - members.searchsorted(cut, side)
        return hits, hits + len(others) - others.searchsorted(cut, side)

    precisions = np.divide(*reached(members[::-1], "left"))
    top = min(_TOP, len(members))
    cut = np.sort(np.append(members[-top:], others[-top:]))[-top]
    hits, places = zip(reached(cut, "right"), reached(cut, "left"), strict=True)
    at_top = float(np.interp(top, places, hits)) / top
    roc_auc, deviations = _mann_whitney(members, others)
    # A queue may be rich at the top alone. Chernoff's bound holds however rare the class is.
    share, tests = len(members) / len(scores), 2 * class_count
    sides = (at_top, share), (1 - at_top, 1 - share)
    surprise = top * sum(found * np.log(found / chance) for found, chance in sides if found > 0)
    is_rich = at_top > share and surprise > np.log(tests / _SIGNIFICANCE)
    row = replace(
        row,
        average_precision=float(precisions.mean()),
        roc_auc=roc_auc,
        top=top,
        precision_at_top=at_top,
        beats_chance=bool(is_rich or deviations > _critical(tests)),
    )
    return row, precisions[(np.arange(1, _CURVE_POINTS + 1) * len(members) - 1) // _CURVE_POINTS]


def _mann_whitney(ones: NDArray[Any], others: NDArray[Any]) -> tuple[float, float]:
    """For two sorted samples, the share of pairs that the first wins, and its z-score."""
    beaten = others.searchsorted(ones, "left") + others.searchsorted(ones, "right")
    share = float(beaten.mean()) / 2 / len(others)
    variance = (len(ones) + len(others) + 1) / (12 * len(ones) * len(others))
    return share, (share - 0.5) / variance**0.5


def _critical(tests: int) -> float:
    """The z-score that one of so many one-sided tests must pass."""
    return NormalDist().inv_cdf(1 - _SIGNIFICANCE / tests)


def _reliability(confidence: NDArray[Any], right: NDArray[np.bool_]) -> list[ConfidenceBin]:
    # Sorted, so that the sums do not depend on the order of the nodes.
    order = np.argsort(confidence)
    confidence, right = confidence[order].astype(np.float64), right[order]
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
