"""What the evidence is made from: the graph, the seeds, and which of them each run may see."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwalks.cached import cached_property
from dwalks.model.effort import Effort
from dwalks.model.hiding import Keys, stratify
from dwalks.model.network import Network, Rows, Table
from dwalks.model.short_rows import put_rows
from dwalks.model.signals import Side, Signal
from dwalks.model.workers import Workers

FINAL = -1
"""The fold of the run that hides nothing, and of a seed that is never hidden."""

# On a small graph, runs share a pass over the arcs until they fill this many columns.
_SHARED_COLUMNS = 48


@dataclass
class Problem:
    network: Network
    """Undirected, and without self-loops."""
    arcs: Network | None
    """The same with its directions, if it has any."""
    node_keys: Keys
    """A number for each of the user's nodes, from its id."""
    reached: NDArray[np.bool_]
    """Whether each row is connected to a seed, or has features."""
    volume: float
    """The sum of their degrees."""
    sample: Rows
    """Some of those that are no seeds."""
    seeds: Rows
    seed_keys: Keys
    """They ascend."""
    codes: NDArray[np.intp]
    """Their classes."""
    shares: Table
    """Each class's share of the seeds. The fit assumes these, whatever the priors are."""
    effort: Effort
    workers: Workers
    nodes: NDArray[Any]
    """The user's node in each row."""
    rows: NDArray[Any]
    """The row of each of the user's nodes, or -1 if it was left out as unreachable."""
    classes: NDArray[np.intp]
    """The user's code of each class. Here the seeds' ids order them, so that names cannot count."""
    power: float
    """To which the weights were raised."""
    unit: float
    """What a weight of 1 was before that, in the user's units."""
    fixed: dict[str, Signal] = field(default_factory=dict)
    """The signals that no label enters, which all runs share."""
    regressors: dict[str, tuple[Table, ...]] = field(default_factory=dict)
    """Some of those, made ready for a regression that every run and layer repeats."""

    def keys(self, rows: Rows | slice) -> Keys:
        return self.node_keys.take(self.nodes[rows])

    @property
    def batch_size(self) -> int:
        fitting = _SHARED_COLUMNS // len(self.shares) if self.effort.thorough else 1
        return max(min(fitting, self.effort.folds), 1)

    def sides(self) -> list[tuple[Side, Network]]:
        """The arcs that come in and those that go out, unless they are the same."""
        return [] if self.arcs is None else [("in", self.arcs.reversed()), ("out", self.arcs)]

    def folds(self, keys: Keys) -> NDArray[np.intp]:
        """Each seed's. The only seed of a class stays, since nothing could be learnt from it."""
        folds = stratify(keys, self.codes, self.effort.parts)
        is_hidden = (folds < self.effort.folds) & (np.bincount(self.codes)[self.codes] > 1)
        return np.where(is_hidden & (len(self.shares) > 1), folds, FINAL)

    def hidden_runs(self, folds: NDArray[np.intp]) -> list[Runs]:
        used = np.flatnonzero(np.bincount(folds[folds != FINAL]))
        size = self.batch_size
        batches = (used[start : start + size] for start in range(0, len(used), size))
        return [Runs(self, batch, folds[:, None] != batch) for batch in batches]

    def final_run(self) -> Runs:
        return Runs(self, np.array([FINAL]), np.ones((len(self.seeds), 1), bool))


@dataclass
class Walks:
    proba: Table
    """Each class's share of the walks at each row."""
    support: Table
    """How dense they are there, on average 1."""
    first_vote: tuple[Table, Table] | None = None
    """The ballots and their means, once a run has made them from these walks."""


class Runs:
    """Runs that go side by side, each without the seeds of one fold."""

    def __init__(self, problem: Problem, folds: NDArray[np.intp], visible: Table) -> None:
        self.problem, self.network, self.folds = problem, problem.network, folds
        self.visible = visible
        """Seeds x runs."""
        self.shape = len(problem.network), len(folds), len(problem.shares)
        self.logits: Table | None = None
        """What the evidence so far says, without the prior."""
        self.watched: Rows | None = None
        """If given, the only rows at which the signals will be read."""
        self.walked: list[Walks] = []
        """The walks, if they were needed early. They are taken out when they are used."""

    @cached_property
    def labels(self) -> Table:
        """Seeds x runs x classes: 1 at a visible seed's class."""
        labels = np.zeros((len(self.visible), *self.shape[1:]), self.network.dtype)
        labels[np.arange(len(labels)), :, self.problem.codes] = self.visible
        return labels

    def zeros(self) -> Table:
        table = np.empty(self.shape, self.network.dtype)
        self.each_block(lambda rows: table[rows].fill(0))
        return table

    def at_seeds(self, values: Table) -> Table:
        """A table with these rows at the seeds, and zeros elsewhere."""
        table = self.zeros()
        self.put(table, self.problem.seeds, values)
        return table

    def around_seeds(self, values: Table, total: bool = False) -> Table:
        """The neighbours' mean of that table, or their weighted `total`."""
        return self.network.add_means(self.zeros(), self.problem.seeds, values, total)

    def clamp(self, proba: Table) -> None:
        """Makes each visible seed sure of its class."""
        self.put(proba.reshape(-1, self.shape[2]), *self._sure)

    def put(self, table: Table, rows: Rows, values: Table) -> None:
        """`table[rows] = values`. Each row misses the cache, and so costs as a whole line does."""
        self.problem.workers.map(
            lambda part: put_rows(table, rows[part], values[part]), len(rows), 16
        )

    @cached_property
    def _sure(self) -> tuple[Table, Table]:
        """The visible seeds' rows in a table with one for each row and run; and their labels."""
        rows = self.problem.seeds[:, None] * self.shape[1] + np.arange(self.shape[1])
        labels = self.labels.reshape(-1, self.shape[2])
        return rows[self.visible], labels.compress(self.visible.ravel(), axis=0)

    def volumes(self, table: Table) -> Table:
        """Each column's sum, weighted by degree. Votes would amplify the rounding of float32."""
        flat, degrees = table.reshape(len(table), -1), self.network.degrees
        sums = self.each_block(lambda rows: np.dot(degrees[rows].astype(np.float64), flat[rows]))
        return np.reshape(np.sum(sums, axis=0), table.shape[1:])

    def each_block(self, work: Any) -> list[Any]:
        return self.problem.workers.map(work, self.shape[0], self.shape[1] * self.shape[2])
