"""Fits the layers on hidden seeds. Each sees the evidence of a run that did not know its label."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from dwalks.model.effort import Effort
from dwalks.model.layers import Head, Term
from dwalks.model.network import Table
from dwalks.model.problem import FINAL, Problem, Runs
from dwalks.model.regression import Lesson
from dwalks.model.signals import Signal
from dwalks.model.support import Trust, example_weights
from dwalks.model.terms import Kind, Stage
from dwalks.model.weighing import Learnt, Weighing

# Readouts learn from at most this many seeds, besides the hidden ones.
_MOST_TAUGHT = 10_000
# Nothing is learnt from the links alone unless this many hidden seeds, besides those of the largest
# class, can vouch for it.
_LEAST_VOUCHING = 4
# A further layer seldom takes more than this share off the loss.
_MOST_GAIN = 0.15
# Less doubt than this is not worth a pass over a large graph's logits.
_NEGLIGIBLE_DOUBT = 0.02


@dataclass
class Hidden:
    """The seeds that are hidden, and what is known of them while they are."""

    folds: Table
    """Of every seed."""
    batches: list[Runs]
    signals: dict[str, Table] = field(default_factory=dict)
    """At the hidden seeds, each from the run that hid it."""
    support: Table = field(default_factory=lambda: np.zeros(0))

    @property
    def seeds(self) -> Table:
        """Indices into the problem's."""
        return np.flatnonzero(self.folds != FINAL)

    def observe(self, stage: Stage, keep: bool) -> list[list[Signal]]:
        """Sets `signals`. Returns each batch's signals at all rows, or none unless `keep`."""
        seeds, kept, self.signals = self.seeds, [], {}
        for runs in self.batches:
            slots, run = np.nonzero(self.folds[seeds, None] == runs.folds)
            rows, whole = runs.problem.seeds[seeds[slots]], []
            runs.watched = None if runs.problem.effort.thorough else rows
            for name, values, recipe in signals_of(stage, runs):
                empty = np.empty((len(seeds), 1, values.shape[2]), values.dtype)
                places = rows if len(values) == runs.shape[0] else np.arange(len(rows))
                self.signals.setdefault(name, empty)[slots, 0] = values[places, run]
                whole += [Signal(name, values)] * keep
                del values, recipe
            runs.watched = None
            kept.append(whole)
        self.support = self.signals.get("support", self.support).ravel()
        return kept


def signals_of(stage: Stage, runs: Runs) -> Iterator[Signal]:
    for evidence in stage.evidence:
        yield from evidence(runs)
        runs.problem.workers.advance()


def train(
    problem: Problem, stages: Sequence[Stage], hidden: Hidden, others: Table
) -> Head | Effort:
    """`others` is the support of some unlabelled nodes. The priors are the seeds' shares.

    If the hidden seeds call for a greater effort, that is returned in place of a head.
    """
    thorough, workers = problem.effort.thorough, problem.workers
    workers.expect(len(hidden.batches) * sum(len(stage.evidence) for stage in stages))
    weighing, layers = Weighing(problem, problem.codes[hidden.seeds]), []
    for depth, stage in enumerate(stages, 1):
        is_last = depth == len(stages) or not hidden.batches
        kept = hidden.observe(stage, keep=thorough and not is_last)
        weights = example_weights(hidden.support, others)
        vouching = np.sort(np.bincount(problem.codes[hidden.seeds], weights))[:-1].sum()
        kinds = stage.kinds if vouching >= _LEAST_VOUCHING else _unvouched(stage.kinds)
        found = workers.each(partial(_learn, problem, hidden, is_last), kinds)
        loss, layer = weighing.loss, weighing.add_layer([one for one in found if one], weights)
        if depth == 1 and (greater := _called_for(problem.effort, weighing)):
            return greater
        # Few seeds cannot show what a first refinement gains, and on a small graph it costs little.
        if depth > 1 + thorough and not weighing.is_worth(loss - weighing.loss):
            break
        layers.append(layer)
        may_gain = weighing.trusts_features and weighing.is_worth(weighing.loss * _MOST_GAIN)
        if is_last or not may_gain:
            break
        for runs in hidden.batches:
            layer.apply(runs, kept.pop(0) or signals_of(stage, runs))
    doubt = weighing.doubt if thorough or weighing.doubt > _NEGLIGIBLE_DOUBT else 0
    trust = Trust.learn(hidden.support, others)
    return Head(layers, weighing.alone, doubt, trust, problem.shares, problem.classes)


def _called_for(effort: Effort, weighing: Weighing) -> Effort | None:
    """More of whichever kind of evidence has paid: rounds of voting, or the graph's shape."""
    if effort.patient and weighing.hangs_on(lambda kind: kind.name == "last_vote"):
        return effort.patient
    if effort.deepened and weighing.hangs_on(lambda kind: kind.costly and kind.uses == "links"):
        return effort.deepened
    return None


def _unvouched(kinds: Sequence[Kind]) -> list[Kind]:
    """Without the links' learnt readouts, whose half of the evidence goes to the others."""
    kept = [kind for kind in kinds if kind.readout or kind.uses != "links"]
    return [kind._replace(start=kind.start * (1 + (kind.uses == "links"))) for kind in kept]


def _learn(problem: Problem, hidden: Hidden, is_last: bool, kind: Kind) -> Learnt | None:
    """None if the problem lacks what this kind needs."""
    fixed, seeds, wanted = problem.fixed, hidden.seeds, kind.signals.split()
    if kind.readout and not len(seeds):
        term = Term(kind.name, kind.shown, wanted, kind.readout(problem), kind.start)
        return Learnt(kind, term, np.zeros((0, len(problem.shares))))
    names = [name for name in wanted if name in hidden.signals or name in fixed]
    if wanted[0] not in names:
        return None
    # Signals that no label enters can teach at any seed, and not only at the hidden ones.
    taught, thorough = seeds, problem.effort.thorough
    if kind.learner and fixed.keys() >= set(names) and (thorough or kind.uses != "links"):
        first = min(len(hidden.folds), _MOST_TAUGHT)
        taught = np.append(np.arange(first), seeds[seeds >= first])
    rows = problem.seeds[taught]
    signals = [
        fixed[name].values[rows] if name in fixed else hidden.signals[name] for name in names
    ]
    if kind.readout:
        readout = kind.readout(problem)
        values = readout(signals, np.array([FINAL]))[:, 0]
    else:
        labels = problem.codes[taught, None] == np.arange(len(problem.shares))
        lesson = Lesson(
            signals=signals,
            labels=labels.astype(problem.network.dtype),
            folds=hidden.folds[taught],
            fold_count=0 if is_last else problem.effort.folds,
            shares=problem.shares,
            thorough=thorough,
            nodes=len(problem.network),
            workers=problem.workers,
        )
        if not (kind.learner and (found := kind.learner(lesson))):
            return None
        readout, values = found[0], found[1][taught.searchsorted(seeds)]
    return Learnt(kind, Term(kind.name, kind.shown, names, readout, kind.start), values)
