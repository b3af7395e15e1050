"""The published rule: at a fixed length, a node gets the class of largest prior x betweenness."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from dwalks._core import walks
from dwalks.errors import InputError
from dwalks.model.network import Table
from dwalks.model.posing import Task
from dwalks.model.verdict import TOO_FAR, Verdict
from dwalks.model.workers import working

_BYTES_PER_NODE = 37


def classify_at(task: Task, length: int) -> tuple[Verdict, list[float], bool]:
    """The verdict, each class's Z, and whether the walks were made in float64."""
    for double in [True] if task.options.double else [False, True]:
        if found := _attempt(task, length, double):
            return *found, double
    raise InputError(
        f"at length {length}, the walks to some nodes are too unlikely for float64; "
        "use a shorter length, more seeds, or weights that differ less"
    )


def _attempt(task: Task, length: int, double: bool) -> tuple[Verdict, list[float]] | None:
    """None if underflow has spoilt the visits of a node that a walk reaches."""
    graph, sets, spare = task.graph._core, task.labels.seed_sets(), len(task.labels.extra_ids)
    options = replace(task.options, double=double)
    # Visits become probabilities in place, unless those are of the other type.
    cell_bytes = (8 if double else 4) if double == task.options.double else 12
    reserved = (graph.node_count + spare) * (len(sets) * cell_bytes + _BYTES_PER_NODE)
    if not (found := walks.visits_by_node(graph, sets, length, spare, reserved, options)):
        return None
    returned, scales, doubts = np.transpose(found[1])
    verdict = _labelled(task, length, found[0], scales, doubts)
    unreached = np.flatnonzero(verdict.codes[: graph.node_count] < 0)
    steps = walks.shortest_walks(graph, sets, unreached, replace(options, progress=False))
    if (steps[steps > 0] <= length).any():
        return None
    verdict.statuses[unreached[steps > 0]] = TOO_FAR
    return verdict._replace(needed_length=int(steps.max(initial=0))), returned.tolist()


def _labelled(task: Task, length: int, visits: Table, scales: Table, doubts: Table) -> Verdict:
    """Calls every node unreachable whose visits are all within their class's doubt."""
    # A node's degree is common to its classes, and so is any one factor.
    factors, tiny = scales * task.priors, np.finfo(float).tiny
    factors /= factors.max(initial=tiny)
    doubt = (doubts * factors).max(initial=tiny)
    # Rounding errors grow like a random walk over the steps.
    tie = 1 - 32 * float(np.finfo(visits.dtype).eps) * np.sqrt(length)
    dtype = np.float64 if task.options.double else np.float32
    proba = visits if visits.dtype == dtype else np.empty(visits.shape, dtype)
    verdict = Verdict.blank(len(visits), 0, proba.dtype)._replace(proba=proba)
    known, priors = np.full(len(visits), -1, np.int32), task.priors / sum(task.priors)
    known[task.labels.positions] = task.labels.codes

    def label(rows: slice) -> None:
        weights = np.multiply(visits[rows].T, factors[:, None], order="C")
        is_settled = (known[rows] >= 0) | (weights.max(axis=0) <= doubt)
        weights[0] += is_settled  # Their rows are overwritten, but may not add up to 0.
        weights /= sum(weights)
        proba[rows] = weights.T
        verdict.decide(rows, weights, tie)
        settled = rows.start + np.flatnonzero(is_settled)
        verdict.settle(settled, known[settled], priors)

    with working(task.options) as workers:
        workers.map(label, *visits.shape)
    return verdict
