"""Makes the signals that no label enters, once it is known that the whole job fits in memory."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from dwalks._core.primitives import require_memory
from dwalks.model.embedding import Embedding
from dwalks.model.evidence.features import features, own_features
from dwalks.model.evidence.shape import shape
from dwalks.model.hiding import Keys
from dwalks.model.network import Table
from dwalks.model.posing import Task
from dwalks.model.problem import Problem
from dwalks.model.signals import Signal

# The features are scaled and cut down by this many rows.
_EMBEDDING_SAMPLE = 10_000


def prepare(
    task: Task, problem: Problem, embedding: Embedding | None = None, kept: bool = False
) -> Embedding | None:
    """Gives the problem its fixed signals. Returns the embedding of any features."""
    given, nodes = task.features, problem.nodes
    require_memory(_bytes_needed(task, problem, kept), task.options.max_memory)
    problem.fixed.update((signal.name, signal) for signal in shape(problem, bool(given)))
    if not given:
        return None
    if not embedding:
        sample = _least(problem.node_keys, given.present & (problem.rows >= 0), _EMBEDDING_SAMPLE)
        thorough = problem.effort.thorough
        embedding = Embedding.learn(given.matrix[sample], given.is_indicator, thorough)
    dtype = problem.network.dtype
    own = own_features(embedding, given.matrix, given.present, nodes, problem.workers, dtype)
    problem.fixed.update((signal.name, signal) for signal in own)
    problem.fixed.update((signal.name, signal) for signal in features(problem, embedding))
    return embedding


@dataclass
class Prepared:
    """The signals that no label enters, kept for calls that differ only in their seeds."""

    depends_on: tuple[object, ...] = ()
    signals: dict[str, Signal] = field(default_factory=dict)
    embedding: Embedding | None = None

    def prepare(self, task: Task, problem: Problem) -> Embedding | None:
        """As the function of that name, with the same answer."""
        rows = problem.nodes.tobytes(), problem.reached.tobytes()
        if (depends_on := (problem.power, problem.effort.thorough, *rows)) != self.depends_on:
            self.signals, self.depends_on = problem.fixed, depends_on
            self.embedding = prepare(task, problem)
        problem.fixed = self.signals
        return self.embedding


def _least(keys: Keys, is_wanted: Table, count: int) -> Table:
    """The places of the least of the wanted keys, in order. Keys are even over their range."""
    share = min(2 * count / np.count_nonzero(is_wanted), 1)
    places = np.flatnonzero(is_wanted & (keys <= np.uint64(int(share * 2**64) - 1)))
    return places[np.argsort(keys[places])[:count]]


def _bytes_needed(task: Task, problem: Problem, kept: bool) -> int:
    """An upper bound on the peak. If `kept`, every signal of the final run stays."""
    network, effort, graph = problem.network, problem.effort, task.graph
    given, classes = task.features, len(task.priors)
    tables = (6 + 4 * kept) * problem.batch_size
    lattice = (effort.length // 2 + 1) * min(2 * classes * problem.batch_size + 2, 16)
    columns = lattice + (300 if effort.thorough else 20)
    hidden = len(problem.seeds) * effort.folds // effort.parts
    cells = hidden * (60 * classes + 2000 * effort.thorough)
    # A graph with directions or weights is copied for each power that is tried.
    copies = 4 if graph.weighted or problem.arcs else network.arc_count != graph._core.arc_count
    if given:
        width = min(given.matrix.shape[1], 2 * Embedding.most_columns(effort.thorough))
        tables, copies = tables + 7 * (effort.folds + 4 * kept), copies + 3
        columns += width * (5 if effort.thorough else 3)
        cells += width * (10 * min(len(network), _EMBEDDING_SAMPLE) + 4 * given.matrix.shape[1])
        cells += 6 * given.matrix.size if hasattr(given.matrix, "nnz") else given.matrix.size
    cells += len(network) * (tables * classes + columns)
    cells += graph.node_count * (8 + classes * (len(network) < graph.node_count))
    return int(cells * network.dtype.itemsize + 8 * copies * network.arc_count)
