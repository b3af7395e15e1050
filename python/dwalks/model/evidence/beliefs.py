"""What follows from the probabilities so far. Features and links correct each other through it."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from dwalks.model.algebra import cross_product, product
from dwalks.model.network import Table
from dwalks.model.problem import Problem, Runs
from dwalks.model.signals import Recipe, Signal, gather

_MOST_ECHOES = 64
_RIDGE = 0.01
_MOST_TAUGHT = 30_000


def beliefs(runs: Runs) -> Iterator[Signal]:
    problem, network = runs.problem, runs.network
    assert runs.logits is not None
    proba = runs.logits.copy()
    network.softmax(proba, np.log(problem.shares))
    misses = (runs.labels - proba[problem.seeds]) * runs.visible[:, :, None]
    yield gather("errors", network, runs.at_seeds(misses))
    around = gather("logits_around", network, runs.logits)
    yield from (around, gather("logits_further", network, around))
    runs.clamp(proba)
    vote = gather("vote", network, proba)
    yield vote
    yield gather("wide_vote", network, network.propagate(vote.values, [0.5, 0.3, 0.2]))
    if problem.effort.thorough:
        yield _self_trained("self_trained", runs, proba, "features")
        yield _self_trained("self_trained_around", runs, proba, "features_smoothed")
    if "table" in problem.fixed:
        table = problem.fixed["table"].values
        if table.shape[2] * (runs.shape[2] - 1) <= _MOST_ECHOES:
            # A neighbour's features may tell of the classes around it. What the other nodes there
            # leave unexplained then tells of this one.
            products = table[:, :, None] * vote.values[:, :, 1:, None]
            yield gather("echoes", network, products.reshape(*runs.shape[:2], -1))


def _self_trained(name: str, runs: Runs, proba: Table, source: str) -> Signal:
    """A regression on the probabilities of all nodes, which see many more columns than seeds do."""
    problem, columns = runs.problem, runs.problem.fixed[source].values[:, 0]
    if source not in problem.regressors:
        problem.regressors[source] = _regressors(problem, columns)
    rows, centre, inverse = problem.regressors[source]
    targets = proba.reshape(len(proba), -1).take(rows, axis=0)
    projection = cross_product(inverse, targets, problem.workers).astype(columns.dtype)
    offset = -centre @ projection
    values = product(columns, projection, problem.workers)
    values += offset
    recipe = Recipe(source, projection=projection, offset=offset)
    return Signal(name, values.reshape(runs.shape), recipe)


def _regressors(problem: Problem, columns: Table) -> tuple[Table, Table, Table]:
    """The rows that teach, their centre, and what takes their targets to the coefficients."""
    rows = np.flatnonzero(problem.reached)
    rows = rows[problem.keys(rows) / 2.0**64 < _MOST_TAUGHT / len(rows)]
    taught = columns[rows]
    centre = taught.mean(axis=0)
    taught -= centre
    gram = cross_product(taught, taught, problem.workers)
    gram += np.eye(len(gram)) * (_RIDGE * np.trace(gram) / len(gram) + 1e-9)
    return rows, centre, product(taught, np.linalg.inv(gram).astype(taught.dtype), problem.workers)
