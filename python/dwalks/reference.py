"""The primitives in plain NumPy, for reading and for checking the fast versions.

`betweenness` follows the definition in `docs/method.md` term by term. The default model runs on
`Network` as it does on the fast one. Matrices are dense, so they suit a few thousand nodes.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwalks.errors import InputError
from dwalks.model import network
from dwalks.model.network import Rows, Table
from dwalks.model.ranking_reference import spread as spread


def betweenness(
    adjacency: Any, seed_sets: Iterable[Iterable[int]], length: int
) -> NDArray[np.float64]:
    """The expected visits to each node (rows) by a D-walk of each seed set (columns).

    `adjacency` is a square array or SciPy matrix, and seeds are its row numbers.

    >>> path = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    >>> betweenness(path, [[0]], length=2).ravel().tolist()
    [0.0, 1.0, 0.0]
    """
    dense = adjacency.toarray() if hasattr(adjacency, "toarray") else adjacency
    weights = np.asarray(dense, dtype=np.float64)
    if weights.ndim != 2 or weights.shape[0] != weights.shape[1]:
        raise InputError(f"the adjacency matrix must be square, not of shape {weights.shape}")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError("weights must be finite and not negative")
    if length < 2:
        raise InputError(f"length must be at least 2, not {length}")

    degrees = weights.sum(axis=1, keepdims=True)
    transitions = np.divide(weights, degrees, out=np.zeros_like(weights), where=degrees > 0)
    sets = [set(seeds) for seeds in seed_sets]
    scores = np.zeros((len(weights), len(sets)))
    for column, seeds in enumerate(sets):
        if unknown := seeds.difference(range(len(weights))):
            raise InputError(f"seed {unknown.pop()!r} is not a row of the matrix")
        is_seed = np.isin(np.arange(len(weights)), list(seeds))
        scores[:, column] = _one_set(transitions, is_seed.astype(np.float64), length)
    return scores


def _one_set(
    transitions: NDArray[np.float64], seeds: NDArray[np.float64], length: int
) -> NDArray[np.float64]:
    mask = 1 - seeds
    # forward[t]: the chance of being at a node after t steps, with no seed met on the way.
    # backward[t]: the chance that a walk from a node first meets a seed after t steps.
    forward = {1: transitions.T @ seeds / max(seeds.sum(), 1)}
    backward = {1: transitions @ seeds}
    for t in range(2, length + 1):
        forward[t] = transitions.T @ (mask * forward[t - 1])
        backward[t] = transitions @ (mask * backward[t - 1])

    returned = sum(seeds @ forward[steps] for steps in range(1, length + 1))
    visits = np.zeros_like(seeds)
    for steps in range(2, length + 1):
        for t in range(1, steps):
            visits += mask * forward[t] * backward[steps - t]
    return visits / returned if returned > 0 else visits


def new_arcs(
    sources: Rows,
    targets: Rows,
    weights: Table | None,
    count: int,
    directions: tuple[bool, bool],
    unit: float,
    power: float,
) -> Table:
    """The twin of `src/newcomers.rs`: the weight of the arc from each place to each other."""
    matrix = np.zeros((count, count))
    np.add.at(matrix, (sources, targets), 1 if weights is None else weights)
    np.fill_diagonal(matrix, 0)
    matrix = np.maximum(matrix * directions[0], matrix.T * directions[1])
    return np.where(matrix > 0, (matrix / unit) ** power, 0)


class Network(network.Network):
    """The twin of `dwalks.model.network.Network`, which says what each method returns."""

    def __init__(self, matrix: Table) -> None:
        self.matrix, self.dtype = matrix, np.dtype(np.float64)
        self.counts, self.degrees = (matrix > 0).sum(axis=1, dtype=np.float64), matrix.sum(axis=1)
        self.inverse_degrees = 1 / np.where(self.degrees > 0, self.degrees, np.inf)
        self.arc_count, self.symmetric = int(self.counts.sum()), np.array_equal(matrix, matrix.T)
        self.weighted = len(np.unique(matrix[matrix > 0])) > 1

    def __len__(self) -> int:
        return len(self.matrix)

    def weight_scale(self) -> tuple[float, float]:
        return 1, 1

    def order(self) -> list[Table]:
        return [np.arange(len(self))] * 2

    def derive(self, undirected: bool, power: float) -> Network:
        matrix = np.maximum(self.matrix, self.matrix.T) if undirected else self.matrix
        return Network(np.where((matrix > 0) & ~np.eye(len(self), dtype=bool), matrix**power, 0))

    def reversed(self) -> Network:
        return Network(self.matrix.T)

    def neighbours(self, rows: Rows) -> tuple[Rows, Rows, Table]:
        owners, ends = np.nonzero(self.matrix[rows])
        return owners, ends, self.matrix[rows][owners, ends]

    def hops(self, rows: Rows) -> NDArray[np.int32]:
        hops = np.full(len(self), -1, np.int32)
        while len(rows):
            hops[rows] = hops.max() + 1
            rows = np.flatnonzero(self.matrix[rows].any(axis=0) & (hops < 0))
        return hops

    def means(self, table: Table, rows: Rows) -> Table:
        return np.tensordot(self.matrix[rows] * self.inverse_degrees[rows, None], table, 1)

    def add_means(self, table: Table, rows: Rows, values: Table, total: bool = False) -> Table:
        factors = 1 if total else self.inverse_degrees[:, None]
        table += np.tensordot(self.matrix[:, rows] * factors, values, 1)
        return table

    def propagate(
        self,
        table: Table,
        coefficients: Sequence[float] = (0, 1),
        momentum: float = 0,
        before: Table | None = None,
        after: Table | None = None,
        each: Table | None = None,
    ) -> Table:
        table = table if before is None else (table.T * before).T
        older = latest = np.zeros(table.shape)
        for coefficient in reversed(coefficients):
            means = self.means(latest, np.arange(len(self)))
            step = (1 + momentum) * (means if each is None else (means.T * each).T)
            older, latest = latest, step - momentum * older + coefficient * table
        return np.ascontiguousarray(latest if after is None else (latest.T * after).T)

    def visits(self, seed_sets: Sequence[Rows], length: int) -> Table:
        return betweenness(self.matrix, seed_sets, length) * self.inverse_degrees[:, None]

    def triangles(self) -> Table:
        links = np.sign(self.matrix)
        return np.diag(links @ links @ links / 2)

    def extend(self, table: Table) -> None:
        for run in table.swapaxes(0, 1):
            hops = self.hops(np.flatnonzero(run.any(axis=1)))
            for ring in range(1, hops.max() + 1):
                inward = self.matrix[hops == ring] * (hops < ring)
                run[hops == ring] = inward @ run / inward.sum(axis=1, keepdims=True)

    def softmax(self, logits: Table, offsets: Table) -> None:
        odds = np.exp(logits + offsets - (logits + offsets).max(axis=2, keepdims=True))
        logits[:] = odds / odds.sum(axis=2, keepdims=True)

    def sharpen(
        self, table: Table, scales: Table, smoothing: Table, powers: Table, offsets: Table
    ) -> Table:
        totals = (table * scales).sum(axis=2, keepdims=True)
        logits: Table = powers * np.log(
            table * scales / np.where(totals > 0, totals, 1) + smoothing
        )
        self.softmax(logits, offsets)
        logits[totals[:, :, 0] == 0] = 0
        return logits
