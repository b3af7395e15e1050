"""Cross-validates `classify` on the labelled nodes."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from dwalks._core import blend
from dwalks.compute.classify import check_length, decide
from dwalks.errors import InputError
from dwalks.graph.graph import as_graph
from dwalks.inputs.labels import Labels, resolve_labels
from dwalks.inputs.priors import Priors, resolve_priors
from dwalks.inputs.sets import SeedSets
from dwalks.options import Options, Progress, whole_number
from dwalks.results.report import Outcomes, Report

_LENGTHS = [2, 3, 4, 6, 8, 12, 16, 24, 32, 48]
# The fixed lengths cost more than all else, and this many nodes measure them to within a point.
_ENOUGH_SWEPT = 10_000
# Folds that share a pass fill its tiles better.
_FOLDS_PER_SWEEP = 8
# For the progress bar: sweeping a fold takes about this many times as long as classifying it.
_SWEEP_COST = 3


def evaluate(
    graph: Any,
    labels: Any,
    length: int | Literal["auto"] = "auto",
    priors: Priors = "empirical",
    *,
    folds: int = 5,
    random_state: int = 0,
    dtype: DTypeLike = "float32",
    threads: int | None = None,
    max_memory: int | str | None = None,
    progress: Progress = False,
) -> Report:
    """Measures how well `classify` recovers labels that are hidden from it.

    The labelled nodes are dealt into `folds` parts, each class evenly, and each part is classified
    from the others. Tuning and empirical priors see only those others. The remaining options are
    those of `classify`.

    >>> import dwalks
    >>> path = dwalks.Graph.from_edges(range(99), range(1, 100))
    >>> report = dwalks.evaluate(path, {node: "ab"[node // 50] for node in [*range(40), 98, 99]})
    >>> report.accuracy, round(report.baseline, 2)
    (1.0, 0.95)
    """
    options = Options.parse(dtype, threads, max_memory, progress)
    length, folds = check_length(length), whole_number("folds", folds, least=2)
    random_state = whole_number("random_state", random_state, least=0)
    graph = as_graph(graph)
    labels = resolve_labels(graph, labels)
    if np.count_nonzero(np.bincount(labels.codes)) < 2:
        raise InputError("evaluate needs labelled nodes of at least two classes in the graph")
    # With no more folds than seeds, dealing in turn leaves none empty.
    folds = min(folds, len(labels.codes))
    quiet = replace(options, progress=False)
    parts = blend.deal(graph._core, labels.seed_sets(), folds, random_state, quiet)
    parts = parts[labels.positions]

    count = len(parts)
    outcomes = Outcomes(
        truth=labels.codes,
        answers=np.empty(count, np.int32),
        confidence=np.empty(count),
        by_length=np.empty((len(_LENGTHS), count), np.int32),
        swept=np.zeros(count, bool),
    )

    def without(fold: int) -> tuple[Labels, NDArray[np.float64]]:
        shown = parts != fold
        kept = replace(labels, positions=labels.positions[shown], codes=labels.codes[shown])
        # A class may lose its only seed here, and every prior must be positive.
        return kept, resolve_priors(kept, priors).clip(min=1e-30)

    swept_folds = range(min(folds, math.ceil(folds * _ENOUGH_SWEPT / count)))
    sweeps = [swept_folds[start:][:_FOLDS_PER_SWEEP] for start in swept_folds[::_FOLDS_PER_SWEEP]]
    with options.showing("Evaluating") as shown:
        steps = _steps(shown, [1] * folds + [_SWEEP_COST * len(sweep) for sweep in sweeps])
        for fold in range(folds):
            (kept, shares), hidden = without(fold), parts == fold
            verdict = decide(graph, kept, length, shares, random_state, next(steps))._verdict
            outcomes.answers[hidden] = verdict.codes[labels.positions[hidden]]
            outcomes.confidence[hidden] = verdict.confidence[labels.positions[hidden]]
            del verdict
        for sweep in sweeps:
            problems = [without(fold) for fold in sweep]
            sets = SeedSets.join([kept.seed_sets() for kept, _ in problems])
            all_shares = [share for _, shares in problems for share in shares.tolist()]
            seeds = [_sample(np.flatnonzero(parts == fold)) for fold in sweep]
            nodes = [labels.positions[picks].tolist() for picks in seeds]
            found, _ = blend.choices(graph._core, sets, all_shares, nodes, _LENGTHS, next(steps))
            for picks, codes in zip(seeds, found, strict=True):
                outcomes.swept[picks], outcomes.by_length[:, picks] = True, codes
    return Report.of(outcomes, labels.classes.tolist(), _LENGTHS, length, folds)


def _sample(seeds: NDArray[np.intp]) -> NDArray[np.intp]:
    if len(seeds) <= _ENOUGH_SWEPT:
        return seeds
    return np.random.default_rng(0).choice(seeds, _ENOUGH_SWEPT, replace=False)


def _steps(options: Options, costs: list[int]) -> Iterator[Options]:
    """Options for each of several calls, under which one bar covers them all."""
    report, total = options.on_progress, 100 * sum(costs)

    def update(before: int, cost: int, done: int, expected: int) -> None:
        if report:
            report(100 * before + 100 * cost * done // max(expected, done, 1), total)

    for before, cost in zip(accumulate(costs, initial=0), costs, strict=False):
        yield replace(options, progress=partial(update, before, cost))
