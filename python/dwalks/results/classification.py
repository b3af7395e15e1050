"""The result of `classify`."""

from __future__ import annotations

from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from dwalks._core import walks
from dwalks.cached import cached_property
from dwalks.errors import InputError
from dwalks.inputs.features import Features
from dwalks.inputs.labels import Labels
from dwalks.model.hiding import id_keys
from dwalks.model.verdict import Verdict as Verdict  # Pickles of 0.1.0 look for it here.
from dwalks.options import Options, Progress
from dwalks.results.audit import Audit
from dwalks.results.labelling import Labelling, Reals, summary
from dwalks.results.walks import Blend, SingleLength, Walks, hold_out

# These load on first use, since most runs of the command need neither.
if TYPE_CHECKING:
    from dwalks.results.explanation import Explanation
    from dwalks.results.model import Model


class Classification(Labelling):
    """A label, a confidence and a status for every node.

    Every array has a row for each of `nodes`: the graph's nodes, then those that only the labels
    name.
    """

    _SCORES = ("proba", "betweenness", "held-out", "support")

    def __init__(self, walks: Walks, verdict: Verdict) -> None:
        self._walks, self._verdict, self.classes = walks, verdict, walks.task.labels.classes
        self._ids = walks.task.graph._ids.extended(walks.task.labels.extra_ids)

    @property
    def length(self) -> int:
        """The length given or, under "auto", the best single one, found when first asked for."""
        return self._walks.single.length

    @property
    def blend(self) -> Blend | None:
        """What "auto" chose: its lengths and weights. None at a fixed length."""
        rule = self._walks.rule
        return rule if isinstance(rule, Blend) else None

    @property
    def needed_length(self) -> int | None:
        """The length that would reach every node that is too far, if there are any."""
        return self._verdict.needed_length or None

    @cached_property
    def betweenness(self) -> Reals:
        """Nodes by classes, at `length`. It is computed when first asked for."""
        task = self._walks.task
        sets = task.labels.seed_sets()
        scores = walks.betweenness(task.graph._core, sets, self.length, task.options)
        extra = len(self) - len(scores)
        return np.pad(scores, ((0, extra), (0, 0))) if extra else scores

    @cached_property
    def support(self) -> Reals:
        """How densely the seeds' walks cover each node: about 1 for a typical seed, 0 for none."""
        support = self._walks.fitted.support
        return np.pad(support, (0, len(self) - len(support)))

    @cached_property
    def held_out_proba(self) -> Reals:
        """As `proba`, but a seed's row comes from a run that did not know its label.

        It classifies again for each of five folds, or ten if there are under 200 seeds.
        """
        return self._hold_out(False)

    def _hold_out(self, progress: Progress) -> Reals:
        used, task, proba = self._walks, self._walks.task, self.proba.copy()
        seeds = task.labels.positions
        proba[seeds] = proba[task.graph.node_count :] = task.priors
        if len(seeds) > 1:
            size = proba.nbytes + len(seeds) * proba[0].nbytes
            with (
                replace(task.options, progress=progress).showing("Holding out") as shown,
                shown.setting_aside(size, "the held-out scores") as options,
            ):
                held, _ = hold_out(task._replace(options=options), used.asked_length, used.folds)
            proba[seeds] = held.proba
        return proba

    def explain(self, node: Any, *, top: int = 5) -> Explanation:
        """As `dwalks.explain`. Only a seed, whose label has to be hidden, is classified again."""
        from dwalks.results.tracing import explain_node

        return explain_node(self._walks, self._verdict, node, top)

    def audit(self, *, progress: Progress = False) -> Audit:
        """The seeds, most suspect first, by `held_out_proba`."""
        if "held_out_proba" not in vars(self):
            vars(self)["held_out_proba"] = self._hold_out(progress)
        ids, labels = self._walks.task.graph._ids, self._walks.task.labels
        proba = self.held_out_proba[labels.positions]
        return Audit._of(ids, labels, proba, id_keys(ids, labels.positions))

    @cached_property
    def model(self) -> Model:
        """What was fitted, to save or to label new nodes with."""
        from dwalks.model.memory import Memory
        from dwalks.model.newcomers import Predictor
        from dwalks.results.model import Model

        if not self.blend:
            raise InputError('a fixed length fits no model: leave length at "auto"')
        task = self._walks.task
        predictor = Predictor(Memory.of(self._walks.fitted), task.priors)
        schema = task.features and task.features.schema
        return Model(self.classes, task.graph.directed, task.graph._ids, predictor, schema)

    def __str__(self) -> str:
        text = summary(
            self.counts, len(self.classes), f", {self.blend or f'at length {self.length}'}"
        )
        if self.needed_length:
            text += f" Length {self.needed_length} would reach all that can be reached."
        return text

    def _plain(self) -> dict[str, Any]:
        from dwalks.model.storage import flatten_fit

        task, rule, fitted = self._walks.task, self._walks.rule, vars(self._walks).get("fitted")
        return task._asdict() | {
            "labels": _fields(task.labels),
            "features": task.features and _fields(task.features),
            "options": _fields(task.options),
            "rule": _fields(rule) if isinstance(rule, Blend) else tuple(rule),
            "verdict": tuple(self._verdict),
            "fit": fitted and flatten_fit(fitted),
        }

    def _restore(self, state: dict[str, Any], version: int) -> None:
        from dwalks.model.storage import restore_fit

        if not version:
            return Classification.__init__(self, state["_walks"], state["_verdict"])
        rule, features, used = state["rule"], state["features"], object.__new__(Walks)
        state["labels"], state["options"] = Labels(**state["labels"]), Options(**state["options"])
        state["features"] = features and Features(**features)
        state["rule"] = Blend(**rule) if isinstance(rule, dict) else SingleLength(*rule)
        used.__setstate__(state)
        if fit := state.get("fit"):
            vars(used)["fitted"] = restore_fit(used.task, *fit)
        Classification.__init__(self, used, Verdict(*state["verdict"]))


def _fields(record: Any) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(record)}
