"""A node's place in the graph, whatever the labels: degree, triangles and leading eigenvectors."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from dwalks.model.algebra import orthonormal
from dwalks.model.hiding import scramble
from dwalks.model.network import Rows, Table
from dwalks.model.problem import Problem, Runs
from dwalks.model.signals import Signal, gather

_POWER_STEPS = 5


def own_shape(counts: Table, triangles: Table | None, directed: list[Table]) -> Iterator[Signal]:
    """From what a new node has as well: its number of arcs, of triangles, and of arcs each way."""
    columns = [np.log1p(counts)]
    yield Signal("degree", columns[0][:, None, None])
    if triangles is not None:
        columns += [np.sqrt(triangles / np.maximum(counts * (counts - 1), 1)), np.log1p(triangles)]
    if directed:
        columns += [*np.log1p(directed), np.log1p(np.maximum(sum(directed) - counts, 0))]
    yield Signal("shape", np.stack(columns, axis=1)[:, None])


def shape(problem: Problem, has_features: bool) -> Iterator[Signal]:
    network, thorough = problem.network, problem.effort.thorough
    triangles = network.triangles() if thorough else None
    degree, own = own_shape(network.counts, triangles, [arcs.counts for _, arcs in problem.sides()])
    yield from (degree, own)
    if thorough or has_features:
        yield from (near := list(_around(problem, own, None)))
    if thorough:
        yield gather("shape_further", network, near[0])
        degrees = network.degrees
        # Adding the mean degree keeps the eigenvectors out of small, loosely linked clumps.
        damping = (degrees + degrees[problem.reached].mean() + 1e-30) ** -0.5
        yield _spectrum("communities", problem, damping, 48)
        yield _spectrum("hubs", problem, np.ones_like(degrees), 16)


def late_shape(runs: Runs) -> Iterator[Signal]:
    """What `shape` leaves out on a large graph, where it may turn out not to be needed."""
    if "shape_around" not in runs.problem.fixed:
        yield from _around(runs.problem, runs.problem.fixed["shape"], runs.watched)


def _around(problem: Problem, own: Signal, at: Rows | None) -> Iterator[Signal]:
    yield gather("shape_around", problem.network, own, at=at)
    for side, arcs in problem.sides():
        yield gather(f"shape_{side}", arcs, own, side, at=at)


def _spectrum(name: str, problem: Problem, damping: Table, size: int) -> Signal:
    """The leading eigenvectors of damping x A x damping, by subspace iteration."""
    network = problem.network
    sums = damping**2 * network.degrees
    sums /= max(sums[problem.reached].mean(), 1e-30)
    bits = scramble(problem.keys(slice(None)), 0).view(np.uint8).reshape(-1, 8)
    signs = np.unpackbits(bits, axis=1, count=size).astype(network.dtype) - 0.5
    # Between the factors damping and 1 / damping, the matrix is sums x P.
    vectors = signs * problem.reached[:, None]
    for _ in range(_POWER_STEPS):
        vectors = network.propagate(vectors, [0, 0, 1], 0, damping, 1 / damping, sums)
        vectors, values = orthonormal(vectors, problem.workers)
    vectors *= damping[:, None]
    strengths = (values / values[-1]) ** 0.25
    return gather(name, network, (vectors * strengths.astype(network.dtype))[:, None], scale="unit")
