"""A graph as the models see it, and the primitives that Rust runs on it.

Tables have a row for each of the graph's *rows*, an order that it chooses for speed. Most are
rows x runs x classes, where each *run* sees other seeds.
`dwalks.reference.Network` has the same methods in a few lines of NumPy each.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dwalks._core import primitives as core
from dwalks._core.graph import CoreGraph
from dwalks.cached import cached_property
from dwalks.options import Options

Table: TypeAlias = NDArray[Any]
Rows: TypeAlias = NDArray[np.int64]


class Network:
    def __init__(self, graph: CoreGraph, options: Options, reverse: bool = False) -> None:
        self._graph, self._options, self._reverse = graph, options, reverse
        self.dtype = np.dtype(np.float64 if options.double else np.float32)
        self.arc_count, self.symmetric = graph.arc_count, graph.symmetric
        self.weighted = graph.weighted

    def __len__(self) -> int:
        return self._graph.node_count

    @cached_property
    def counts(self) -> Table:
        """The number of arcs of each row."""
        return self._degrees(weighted=False)

    @cached_property
    def degrees(self) -> Table:
        """Their total weight."""
        return self._degrees(weighted=True) if self.weighted else self.counts

    @cached_property
    def inverse_degrees(self) -> Table:
        """0 for a row without arcs."""
        return self._degrees(self.weighted, inverse=True)

    def weight_scale(self) -> tuple[float, float]:
        """What a weight of 1 is in the user's units, and the highest power that `derive` takes."""
        return core.weight_scale(self._graph)

    def order(self) -> list[NDArray[Any]]:
        """The node in each row, and the row of each node."""
        return core.order(self._graph)

    def derive(self, undirected: bool, power: float) -> Network:
        """Without self-loops, with the weights to a `power` from 0 to 1, and perhaps both ways."""
        graph = core.derive(self._graph, undirected, power, self._options)
        return self if graph is None else Network(graph, self._options)

    def reversed(self) -> Network:
        """For `propagate` and `neighbours` along the arcs that come in."""
        return Network(self._graph, self._options, not self._reverse)

    def neighbours(self, rows: Rows) -> tuple[Rows, Rows, Table]:
        """For each arc of these rows: the index of its row among them, its end, and its weight."""
        return core.neighbours(self._graph, np.asarray(rows, np.int64), self._reverse)

    def hops(self, rows: Rows) -> NDArray[np.int32]:
        """For each row, the arcs on a shortest path from any of these, or -1."""
        return core.hops(self._graph, rows, self._options)

    def propagate(
        self,
        table: Table,
        coefficients: Sequence[float] = (0, 1),
        momentum: float = 0,
        before: Table | None = None,
        after: Table | None = None,
        each: Table | None = None,
    ) -> Table:
        """after x Σ coefficients[t] (each x P)^t (before x table). P takes the neighbours' mean.

        With `momentum`, each step repeats that share of the last change, so few act as many.
        """
        gains = self.inverse_degrees if each is None else self.inverse_degrees * each
        flat, factors = self._flat(table), (before, gains, after)
        return core.propagate(
            self._graph, flat, coefficients, momentum, factors, self._reverse, self._options
        ).reshape(table.shape)

    def means(self, table: Table, rows: Rows) -> Table:
        """The neighbours' mean at just these rows."""
        few = self._graph, self._reverse, rows, self.inverse_degrees
        return core.means(few, self._flat(table), self._options).reshape(-1, *table.shape[1:])

    def add_means(self, table: Table, rows: Rows, values: Table, total: bool = False) -> Table:
        """Adds in place the neighbours' mean or `total` of a table that is 0 but at these rows."""
        factors = np.zeros(0, self.dtype) if total else self.inverse_degrees
        few = self._graph, not self._reverse, rows, factors
        core.add_means(few, self._flat(values), table.reshape(len(table), -1), self._options)
        return table

    def visits(self, seed_sets: Sequence[Rows], length: int) -> Table:
        """Betweenness over degree, with a column for each set."""
        return core.visits(self._graph, seed_sets, length, self._options)

    def triangles(self) -> Table:
        """The number at each row, if the graph is symmetric and has no self-loops."""
        return core.triangles(self._graph, self._options).astype(self.dtype)

    def extend(self, table: Table) -> None:
        """In each run, gives a row of zeros the mean of its neighbours nearer in, in place."""
        core.extend(self._graph, table, self._options)

    def softmax(self, logits: Table, offsets: Table) -> None:
        """Turns each run's logits, plus an offset for each class, into probabilities, in place."""
        core.softmax(logits, offsets.tolist(), self._options)

    def sharpen(
        self, table: Table, scales: Table, smoothing: Table, powers: Table, offsets: Table
    ) -> Table:
        """softmax(powers x log(shares of scales x row + smoothing) + offsets). Zeros stay so."""
        by_column = [
            np.broadcast_to(values, table.shape[1:]).ravel().tolist()
            for values in (scales, smoothing, powers, offsets)
        ]
        return core.sharpen(table, by_column, self._options).reshape(table.shape)

    def _degrees(self, weighted: bool, inverse: bool = False) -> Table:
        return core.degrees(self._graph, self._reverse, weighted, inverse, self._options)

    def _flat(self, table: Table) -> Table:
        return np.ascontiguousarray(table, self.dtype).reshape(-1, math.prod(table.shape[1:]))
