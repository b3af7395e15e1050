"""The default classifier, from start to finish.

pose      the graph and the seeds become a problem
prepare   the signals that no label enters: shape and features
train     runs that hide some seeds give the weights of the terms, or call for more effort
apply     a run with all the seeds gives each node its logits
conclude  those become probabilities, less decided where no hidden seed was like the node
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from dwalks.cached import cached_property
from dwalks.model.class_sizes import estimate_shares
from dwalks.model.effort import Effort
from dwalks.model.embedding import Embedding
from dwalks.model.evidence.walks import walk
from dwalks.model.hiding import scramble
from dwalks.model.layers import Head
from dwalks.model.network import Table
from dwalks.model.posing import Task, pose
from dwalks.model.preparing import Prepared, prepare
from dwalks.model.problem import Problem, Runs
from dwalks.model.signals import Signal
from dwalks.model.support import example_weights
from dwalks.model.terms import Stage, stages
from dwalks.model.training import Hidden, signals_of, train
from dwalks.model.verdict import Verdict
from dwalks.model.workers import working

# Hiding one part of the seeds in this many leaves the walks much as they are.
_AMPLE_PARTS = 8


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
            problem = replace(pose(self.task, workers), effort=self.effort)
            prepare(self.task, problem, self.embedding, kept=True)
            run, seen = _runs(problem, self.task.random_state)[1], []
            for layer, stage in zip(self.head.layers, stages(bool(self.embedding)), strict=False):
                seen.append({signal.name: signal for signal in signals_of(stage, run)})
                layer.apply(run, seen[-1].values())
        return problem, [problem.fixed | signals for signals in seen]


def classify(task: Task, prepared: Prepared | None = None) -> tuple[Fitted, Verdict]:
    """The verdict has rows to spare for the nodes that only the labels name."""
    with working(task.options) as workers:
        plan = stages(bool(task.features))
        workers.expect(sum(len(stage.evidence) for stage in plan) + 1)
        embedding, head, hidden, run = _trained(task, pose(task, workers), plan, prepared)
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


def _trained(
    task: Task, problem: Problem, plan: list[Stage], prepared: Prepared | None
) -> tuple[Embedding | None, Head, Hidden, Runs]:
    """With as much effort as the hidden seeds call for. The final run has yet to be made."""
    while True:
        embedding = prepared.prepare(task, problem) if prepared else prepare(task, problem)
        hidden, run = _runs(problem, task.random_state)
        outcome = train(problem, plan, hidden, run.walked[0].support[problem.sample].ravel())
        hidden.batches.clear()
        if isinstance(outcome, Head):
            return embedding, outcome, hidden, run
        del run
        problem = replace(problem, effort=outcome, fixed={})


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
