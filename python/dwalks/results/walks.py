"""The walks behind a classification, and what chose them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dwalks._core import walks as core
from dwalks.cached import cached_property
from dwalks.inputs.priors import resolve_priors
from dwalks.model.classifier import Fitted, classify
from dwalks.model.fixed_length import classify_at
from dwalks.model.hiding import id_keys
from dwalks.model.posing import Task
from dwalks.model.preparing import Prepared
from dwalks.model.verdict import Verdict
from dwalks.words import counted

Length: TypeAlias = int | Literal["auto"]

# Seeds are held out in this many folds, or in twice as many while that costs little.
_FOLDS, _FEW_SEEDS = 5, 200
_LEAST_SEARCHED = 32


class SingleLength(NamedTuple):
    length: int
    returned: list[float]
    """Each class's Z at that length."""


@dataclass(frozen=True)
class Blend:
    """What `length="auto"` chose."""

    lengths: list[int]
    """The lengths of the D-walks that were blended."""
    diffusion_steps: int
    hidden_seeds: int
    """The number of seeds that the weights were fitted on; with none, they are the defaults."""
    weights: dict[str, float]
    random_state: int
    _nodes: NDArray[np.int64] = field(repr=False, compare=False)
    """A sample of the predicted nodes."""
    _proba: NDArray[Any] = field(repr=False, compare=False)
    """Their rows of the result."""

    weight_power: float | None = None
    """The edges' weights count to this power: 1, 0.5 or 0. None in a result of 0.1.0."""
    class_shares: list[float] | None = None
    """How common it took each class to be."""

    def __str__(self) -> str:
        if not self.hidden_seeds:
            return "with default weights"
        return f"with weights fitted on {counted(self.hidden_seeds, 'hidden seed')}"


@dataclass(frozen=True)
class Walks:
    """What it takes to go back to the walks behind a result."""

    task: Task
    rule: SingleLength | Blend

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle has the rule beside the task's fields, of which 0.1.0 lacked the features."""
        rule = state.pop("rule")
        given: dict[str, Any] = {"features": None, "random_state": getattr(rule, "random_state", 0)}
        given |= {name: state[name] for name in Task._fields if name in state}
        vars(self).update(task=Task(**given), rule=rule)

    @property
    def asked_length(self) -> Length:
        return "auto" if isinstance(self.rule, Blend) else self.rule.length

    @cached_property
    def fitted(self) -> Fitted:
        """The default model. It is fitted here only at a fixed length, or if a pickle lacked it."""
        return classify(self.task)[0]

    @cached_property
    def folds(self) -> NDArray[np.intp]:
        """The fold in which each seed is held out. No label enters that choice."""
        keys = id_keys(self.task.graph._ids, self.task.labels.positions, self.task.random_state)
        count = 2 * _FOLDS if len(keys) < _FEW_SEEDS else _FOLDS
        return np.argsort(np.argsort(keys)) % count

    @cached_property
    def single(self) -> SingleLength:
        """For a blend, the length whose labels it expects to be right most often."""
        task, rule = self.task, self.rule
        if isinstance(rule, SingleLength):
            return rule
        longest = max(_LEAST_SEARCHED, 2 * rule.diffusion_steps)
        lengths = [2 << power for power in range((longest - 1).bit_length())]
        sets, priors = task.labels.seed_sets(), task.priors.tolist()
        (codes,), returned = core.choices(
            task.graph._core, sets, priors, [rule._nodes.tolist()], lengths, task.options
        )
        chances = np.where(codes >= 0, rule._proba[np.arange(len(rule._nodes)), codes], 0)
        best = int(chances.sum(axis=1, dtype=np.float64).argmax())
        return SingleLength(lengths[best], returned[best])


def decide(task: Task, length: Length, prepared: Prepared | None = None) -> tuple[Walks, Verdict]:
    """`classify`, for arguments that have been checked."""
    if length == "auto":
        fitted, verdict = classify(task, prepared)
        shares = np.bincount(fitted.head.classes, fitted.head.priors, len(task.priors))
        blend = Blend(
            lengths=[fitted.effort.length],
            diffusion_steps=fitted.effort.diffusion_steps,
            hidden_seeds=fitted.hidden_seeds,
            weights=fitted.head.weights,
            random_state=task.random_state,
            _nodes=fitted.sample,
            _proba=verdict.proba[fitted.sample],
            weight_power=fitted.power,
            class_shares=shares.tolist(),
        )
        walks = Walks(fitted.task, blend)
        vars(walks)["fitted"] = fitted
    else:
        verdict, returned, double = classify_at(task, length)
        used = task._replace(options=replace(task.options, double=double, progress=False))
        walks = Walks(used._replace(random_state=0), SingleLength(length, returned))
    extra = task.graph.node_count + np.arange(len(task.labels.extra_ids))
    verdict.settle(extra, task.labels.extra_codes, task.priors)
    return walks, verdict


def without(task: Task, hidden: NDArray[np.bool_]) -> Task:
    """The same task without some of the seeds, but not all. It keeps every class."""
    labels = task.labels
    kept = replace(labels, positions=labels.positions[~hidden], codes=labels.codes[~hidden])
    priors = resolve_priors(kept, "empirical").clip(1e-30) if task.empirical else task.priors
    return task._replace(labels=kept, priors=priors)


class HeldOut(NamedTuple):
    """What was said about each of some seeds while it was hidden."""

    codes: NDArray[np.int32]
    proba: NDArray[Any]
    support: NDArray[np.float64]
    """Under "auto"."""


def hold_out(
    task: Task, length: Length, folds: NDArray[np.intp]
) -> tuple[HeldOut, NDArray[Any] | None]:
    """Classifies without each fold of the seeds. One in fold -1 is never hidden, and has no row.

    Under "auto", it also returns every node's support in the last run.
    """
    nodes, dtype = task.labels.positions[folds >= 0], "f8" if task.options.double else "f4"
    proba = np.empty((len(nodes), len(task.priors)), dtype, order="F")
    held, support = HeldOut(np.empty(len(nodes), np.int32), proba, np.empty(len(nodes))), None
    prepared = Prepared()
    for fold, options in enumerate(task.options.stages([100] * (int(folds.max()) + 1))):
        walks, verdict = decide(
            without(task._replace(options=options), folds == fold), length, prepared
        )
        rows = folds[folds >= 0] == fold
        held.codes[rows], held.proba[rows] = verdict.codes[nodes[rows]], verdict.proba[nodes[rows]]
        if length == "auto":
            support = walks.fitted.support
            held.support[rows] = support[nodes[rows]]
        del walks, verdict
    return held, support
