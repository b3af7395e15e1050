"""The default classifier, from start to finish.

pose      the graph and the seeds become a problem
prepare   the signals that no label enters: shape and features
train     runs that hide some seeds give the weights of the terms, or call for more effort
apply     a run with all the seeds gives each node its logits
conclude  those become probabilities, less decided where no hidden seed was like the node
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from dwalks._core.primitives import require_memory
from dwalks.cached import cached_property
from dwalks.graph.graph import Graph
from dwalks.inputs.features import Features
from dwalks.inputs.labels import Labels
from dwalks.model.class_sizes import estimate_shares
from dwalks.model.effort import Effort
from dwalks.model.embedding import Embedding
from dwalks.model.evidence.features import features, own_features
from dwalks.model.evidence.shape import shape
from dwalks.model.evidence.walks import walk
from dwalks.model.hiding import Keys, scramble
from dwalks.model.layers import Head
from dwalks.model.network import Table
from dwalks.model.posing import pose
from dwalks.model.problem import Problem, Runs
from dwalks.model.signals import Signal
from dwalks.model.support import example_weights
from dwalks.model.terms import Stage, stages
from dwalks.model.training import Hidden, signals_of, train
from dwalks.model.verdict import Verdict
from dwalks.model.workers import Workers, working
from dwalks.options import Options

# The features are scaled and cut down by this many rows.
_EMBEDDING_SAMPLE = 10_000
# Hiding one part of the seeds in this many leaves the walks much as they are.
_AMPLE_PARTS = 8


class Task(NamedTuple):
    graph: Graph
    labels: Labels
    features: Features | None
    """With a row for each of the graph's nodes, and no others."""
    priors: Table
    empirical: bool
    """Whether the user left the classes' sizes to the seeds, which `priors` then count."""
    random_state: int
    options: Options


@dataclass(frozen=True)
class Fitted:
    task: Task
    head: Head
    embedding: Embedding | None
    effort: Effort
    power: float
    hidden_seeds: int
    sample: Table
    """Some of the nodes that were predicted."""
    support: Table
    """For each node of the graph."""

    @cached_property
    def replay(self) -> tuple[Problem, list[dict[str, Signal]]]:
        """The final run again, with each layer's signals kept, to explain it or to save it."""
        with working(self.task.options) as workers:
            problem = replace(_posed(self.task, workers), effort=self.effort)
            _prepare(self.task, problem, self.embedding, kept=True)
            run, seen = _runs(problem, self.task.random_state)[1], []
            for layer, stage in zip(self.head.layers, stages(bool(self.embedding)), strict=False):
                seen.append({signal.name: signal for signal in signals_of(stage, run)})
                layer.apply(run, seen[-1].values())
        return problem, [problem.fixed | signals for signals in seen]


@dataclass
class Prepared:
    """The signals that no label enters, kept for calls that differ only in their seeds."""

    depends_on: tuple[object, ...] = ()
    signals: dict[str, Signal] = field(default_factory=dict)
    embedding: Embedding | None = None


def classify(task: Task, prepared: Prepared | None = None) -> tuple[Fitted, Verdict]:
    """The verdict has rows to spare for the nodes that only the labels name."""
    with working(task.options) as workers:
        plan = stages(bool(task.features))
        workers.expect(sum(len(stage.evidence) for stage in plan) + 1)
        embedding, head, hidden, run = _trained(task, _posed(task, workers), plan, prepared)
        problem, support = run.problem, run.walked[0].support.ravel()
        logits = head.apply(run, (signals_of(stage, run) for stage in plan))
        priors = task.priors[problem.classes]
        if task.empirical:
            priors = estimate_shares(np.bincount(problem.codes), logits[problem.sample, 0])
        head = replace(head, priors=priors.astype(support.dtype))
        head.conclude(logits, support, problem.network.counts, problem.network.softmax)
        # A seed's own walks cover it, so it is given what it had while hidden.
        support[problem.seeds] = head.trust.typical
        support[problem.seeds[hidden.seeds]] = hidden.support
        verdict, support = _by_node(task, problem, logits[:, 0], support, head.trust.typical)
        workers.finish()
    fitted = Fitted(
        task=task._replace(options=replace(task.options, progress=False)),
        head=head,
        embedding=embedding,
        effort=problem.effort,
        power=problem.power,
        hidden_seeds=len(hidden.seeds),
        sample=np.sort(problem.nodes[problem.sample]),
        support=support,
    )
    return fitted, verdict


def _posed(task: Task, workers: Workers) -> Problem:
    present = task.features.present if task.features else None
    return pose(task.graph, task.labels, present, task.options, workers)


def _trained(
    task: Task, problem: Problem, plan: list[Stage], prepared: Prepared | None
) -> tuple[Embedding | None, Head, Hidden, Runs]:
    """With as much effort as the hidden seeds call for. The final run has yet to be made."""
    while True:
        embedding = _reuse(task, problem, prepared) if prepared else _prepare(task, problem)
        hidden, run = _runs(problem, task.random_state)
        outcome = train(problem, plan, hidden, run.walked[0].support[problem.sample].ravel())
        hidden.batches.clear()
        if isinstance(outcome, Head):
            return embedding, outcome, hidden, run
        del run
        problem = replace(problem, effort=outcome, fixed={})


def _reuse(task: Task, problem: Problem, prepared: Prepared) -> Embedding | None:
    """As `_prepare`, with the same answer."""
    rows = problem.nodes.tobytes(), problem.reached.tobytes()
    if (depends_on := (problem.power, problem.effort.thorough, *rows)) != prepared.depends_on:
        prepared.signals, prepared.depends_on = problem.fixed, depends_on
        prepared.embedding = _prepare(task, problem)
    problem.fixed = prepared.signals
    return prepared.embedding


def _prepare(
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
        embedding = Embedding.learn(
            given.matrix[sample], given.is_indicator, thorough, problem.workers
        )
    dtype = problem.network.dtype
    own = own_features(embedding, given.matrix, given.present, nodes, problem.workers, dtype)
    problem.fixed.update((signal.name, signal) for signal in own)
    problem.fixed.update((signal.name, signal) for signal in features(problem, embedding))
    return embedding


def _least(keys: Keys, is_wanted: Table, count: int) -> Table:
    """The places of the least of the wanted keys, in order. Keys are even over their range."""
    share = min(2 * count / np.count_nonzero(is_wanted), 1)
    places = np.flatnonzero(is_wanted & (keys <= np.uint64(int(share * 2**64) - 1)))
    return places[np.argsort(keys[places])[:count]]


def _runs(problem: Problem, random_state: int) -> tuple[Hidden, Runs]:
    """The runs that hide seeds, and the final run, with its walks made."""
    folds = problem.folds(scramble(problem.seed_keys, random_state))
    batches, final = problem.hidden_runs(folds), problem.final_run()
    if not problem.effort.thorough and problem.effort.parts >= _AMPLE_PARTS and len(batches) == 1:
        # Where few are hidden, and others lie as near to them as to any node, the walks do not
        # miss them. The votes of the final run still see them.
        batches[0].walked.append(walked := walk(batches[0]))
        hidden, others = (
            walked.support[rows].ravel() for rows in (problem.seeds[folds == 0], problem.sample)
        )
        if example_weights(hidden, others).mean() > 0.95:
            final.walked.append(walked)
    final.walked = final.walked or [walk(final)]
    return Hidden(folds, batches), final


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


def _by_node(
    task: Task, problem: Problem, proba: Table, support: Table, typical: float
) -> tuple[Verdict, Table]:
    """Back in the user's order of nodes and of classes, with a `typical` support as 1."""
    labels, count, classes = task.labels, task.graph.node_count, len(task.priors)
    verdict = Verdict.blank(count + len(labels.extra_ids), classes, proba.dtype)
    supports = np.empty(count, proba.dtype)
    columns = np.zeros(classes, np.intp)
    columns[problem.classes] = np.arange(len(problem.classes))
    absent = np.delete(np.arange(classes), problem.classes)

    def fill(nodes: slice) -> None:
        rows = problem.rows[nodes].astype(np.intp)
        nodes = slice(nodes.start, nodes.start + len(rows))
        proba.take(rows, axis=0).take(columns, axis=1, out=verdict.proba[nodes], mode="clip")
        verdict.proba[nodes, absent] = 0
        verdict.decide(nodes)
        supports[nodes] = support.take(rows) / typical
        lost = nodes.start + np.flatnonzero((rows < 0) | ~problem.reached.take(rows))
        verdict.settle(lost, np.full(len(lost), -1), task.priors)
        supports[lost] = 0
        seeds = slice(*labels.positions.searchsorted([nodes.start, nodes.stop]))
        verdict.settle(labels.positions[seeds], labels.codes[seeds], task.priors)

    problem.workers.map(fill, count, classes)
    return verdict, supports
