"""Cross-validates `classify` on the labelled nodes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from dwalks._core import blend
from dwalks.compute.classify import check_length, decide
from dwalks.errors import InputError
from dwalks.graph.graph import as_graph
from dwalks.inputs.labels import resolve_labels
from dwalks.inputs.priors import Priors, resolve_priors
from dwalks.options import Options, Progress, whole_number
from dwalks.results.report import Outcomes, Report

_LENGTHS = [2, 3, 4, 6, 8, 12, 16, 24, 32, 64]
# The fixed lengths cost more than all else, and this many nodes measure them to within a point.
_ENOUGH_SWEPT = 10_000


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
    with options.showing("Evaluating") as shown:
        for fold in range(folds):
            hidden, step = parts == fold, _as_step(shown, fold, folds)
            kept = replace(labels, positions=labels.positions[~hidden], codes=labels.codes[~hidden])
            nodes = labels.positions[hidden]
            # A class may lose its only seed here, and every prior must be positive.
            shares = resolve_priors(kept, priors).clip(min=1e-30)
            verdict = decide(graph, kept, length, shares, random_state, step(0))._verdict
            outcomes.answers[hidden] = verdict.codes[nodes]
            outcomes.confidence[hidden] = verdict.confidence[nodes]
            del verdict
            if np.count_nonzero(outcomes.swept) < _ENOUGH_SWEPT:
                swept = np.random.default_rng(fold).permutation(np.flatnonzero(hidden))[
                    :_ENOUGH_SWEPT
                ]
                outcomes.swept[swept], sets = True, kept.seed_sets()
                outcomes.by_length[:, swept], _ = blend.choices(
                    graph._core, sets, shares.tolist(), labels.positions[swept], _LENGTHS, step(1)
                )
    return Report.of(outcomes, labels.classes.tolist(), _LENGTHS, length, folds)


def _as_step(options: Options, fold: int, folds: int) -> Callable[[int], Options]:
    """Options for each of a fold's two calls, under which one bar covers all the folds."""
    report = options.on_progress

    def for_call(call: int) -> Options:
        def update(done: int, expected: int) -> None:
            if report:
                report(100 * (2 * fold + call) + 100 * done // max(expected, done, 1), 200 * folds)

        return replace(options, progress=update)

    return for_call
