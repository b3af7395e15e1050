"""Goes back from a result to the evidence for one node."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwalks._core import explain as core
from dwalks.graph.columns import object_array
from dwalks.graph.matching import locate
from dwalks.inputs.sets import SeedSets
from dwalks.model import account
from dwalks.model.evidence.walks import MOMENTUM
from dwalks.model.network import Network
from dwalks.model.verdict import SEED, STATUSES, Verdict
from dwalks.results.evidence import Neighbour, Tracer, by_seed, check_top
from dwalks.results.explanation import Explanation
from dwalks.results.walks import Blend, Walks, decide, without
from dwalks.words import counted, quoted

_ARCS = {(True, True): "both", (True, False): "in", (False, True): "out"}


def explain_node(used: Walks, verdict: Verdict, node: Any, top: int) -> Explanation:
    graph, labels = used.task.graph, used.task.labels
    position, node = locate(graph._ids.extended(labels.extra_ids), node)
    why = Explanation(
        node=node,
        status="unreachable",
        blended=isinstance(used.rule, Blend),
        directed=graph.directed,
        top=check_top(top),
        _labels=tuple(labels.classes.tolist()),
    )
    is_seed, code, notes = verdict.statuses[position] == SEED, int(verdict.codes[position]), []
    if position >= graph.node_count:
        found = replace(why, reason="Only the labels name it: it has no edge for a walk to take.")
    elif not is_seed:
        found = _Inquiry(used, verdict, position, why).explain(None)
    elif len(labels.positions) == 1:
        found = replace(why, reason="The graph has no other seed.")
    else:
        hidden = labels.positions == position
        if why.blended:
            hidden = used.folds == used.folds[hidden]
        again = decide(without(used.task, hidden), used.asked_length)
        found = _Inquiry(*again, position, why).explain(code)
        if others := int(hidden.sum()) - 1:
            notes.append(f"It was hidden in a fold with {counted(others, 'other seed')}.")
        if code not in labels.codes[~hidden]:
            cause = "That left no" if others else "It is the only"
            notes += [cause, "seed of its class in the graph, so none can speak for that class."]
    if not is_seed:
        return found
    seed = replace(why, label=why._labels[code], confidence=1.0, status="seed", length=found.length)
    return replace(seed, hidden=found, reason=" ".join(notes) or None)


class _Inquiry:
    """Into a node of the graph that is no seed in this run."""

    def __init__(self, used: Walks, verdict: Verdict, position: int, blank: Explanation) -> None:
        self.used, self.task, self.verdict, self.position = used, used.task, verdict, position
        self.why = replace(blank, status=STATUSES[verdict.statuses[position]])
        graph, self.network = self.task.graph._core, None
        # A result that 0.1.0 stored has no power, and its model is gone.
        if isinstance(used.rule, Blend) and used.rule.weight_power is not None:
            self.network = Network(graph, self.task.options).derive(True, used.rule.weight_power)
            graph, self.why = self.network._graph, replace(self.why, directed=False)
        self.tracer = Tracer(graph, self.task.graph._ids, position, blank.top, self.task.options)

    def explain(self, own: int | None) -> Explanation:
        """`own` is a class to explain in any case."""
        rule, why, proba = self.used.rule, self.why, self.verdict.proba[self.position]
        seed_sets = self.task.labels.seed_sets()
        if (winner := int(self.verdict.codes[self.position])) < 0:
            why = replace(why, length=None if why.blended else self.used.single.length)
            return self._with_shortest_walk(why, seed_sets)
        present = np.flatnonzero(seed_sets.sizes)
        ranked = present[np.argsort(-proba[present], kind="stable")]
        rivals = ranked[ranked != winner].tolist()
        codes = [winner, *rivals[:1], *(code for code in rivals[1:] if code == own)]
        sets = seed_sets.take(np.array(codes))
        chances = [(why._labels[code], float(proba[code])) for code in codes]
        if self.network and isinstance(rule, Blend):
            length = rule.lengths[-1]
            free = self._free_walks(self.network, sets, rule.diffusion_steps)
            traced = zip(self.tracer.evidence(sets, chances, length), free, strict=True)
            classes = [replace(evidence, free=shares) for evidence, shares in traced]
        else:
            length, returned = self.used.single
            returned = [returned[code] for code in codes]
            classes = list(self.tracer.evidence(sets, chances, length, returned))
        on_walks = [node for one in classes for walk in one.walks for node in walk.path]
        why = replace(why, label=classes[0].label, confidence=classes[0].probability, length=length)
        why = replace(why, classes=tuple(classes), seed_labels=self._seed_labels(on_walks))
        why = self._with_terms(why, winner, rivals[0]) if rivals else why
        return why if classes[0].betweenness else self._with_shortest_walk(why, sets.slice(0, 1))

    def _with_terms(self, why: Explanation, winner: int, other: int) -> Explanation:
        if self.network:
            asked = self.used.fitted, self.position, winner, other
            columns = [(name, part) for name, part in account.columns(*asked).items() if part]
            why = replace(why, terms=account.terms(*asked), columns=dict(columns[: why.top]))
            return replace(why, neighbours=self._neighbours(self.network, winner, other))
        if why.blended:
            return why
        rows = np.array([self.task.priors, self.verdict.proba[self.position]], np.float64)
        with np.errstate(divide="ignore"):
            prior, odds = np.log(rows[:, winner] / rows[:, other]).tolist()
        return replace(why, terms={"prior": prior, "walks": odds - prior})

    def _free_walks(
        self, network: Network, sets: SeedSets, steps: int
    ) -> Iterator[dict[Any, float]]:
        """Free walks are symmetric, so those from the node say what each seed's bring to it."""
        rows, start = network.order()[1], np.zeros((len(network), 1))
        start[rows[self.position]] = 1
        arrivals = network.propagate(start, [1] * (steps + 1), MOMENTUM, network.inverse_degrees)
        for seeds in np.split(sets.members, sets.offsets[1:-1]):
            seeds = seeds[arrivals[rows[seeds], 0] > 0]
            parts = arrivals[rows[seeds], 0].astype(np.float64)
            yield by_seed(self.tracer.ids, seeds, parts / parts.sum())

    def _neighbours(self, network: Network, winner: int, other: int) -> tuple[Neighbour, ...]:
        ends, weights = _edges(network, self.position)
        shares = weights / weights.sum()
        chances = self.verdict.proba[ends[:, None], [winner, other]]
        kept = np.lexsort((ends, -np.abs(shares * (chances[:, 0] - chances[:, 1]))))[: self.why.top]
        given = Network(self.task.graph._core, self.task.options)
        sides = [] if given.symmetric else [given.reversed(), given]
        arcs = [_edges(side, self.position)[0] for side in sides]
        return tuple(
            Neighbour(
                node,
                float(shares[slot]),
                _ARCS[end in arcs[0], end in arcs[1]] if arcs else None,
                bool(self.verdict.statuses[end] == SEED),
                (*self.why._labels, None)[self.verdict.codes[end]],
                *chances[slot].tolist(),
            )
            for slot, end, node in zip(kept, ends[kept], self.tracer.path(ends[kept]), strict=True)
        )

    def _with_shortest_walk(self, why: Explanation, sets: SeedSets) -> Explanation:
        graph, position = self.tracer.graph, self.position
        walk, from_seed, to_seed = core.nearest(graph, sets, position, self.task.options)
        of_class = f" of class {quoted(why.label)}" if why.classes else ""
        if walk is None:
            reason = _why_unreachable(of_class, graph.symmetric, from_seed, to_seed)
            return replace(why, reason=reason)
        path = self.tracer.path(walk)
        seed_labels = {**why.seed_labels, **self._seed_labels(list(path))}
        why = replace(why, shortest_walk=path, seed_labels=seed_labels)
        steps, there, seed = len(walk) - 1, walk.index(position), why.nearest_seed
        which = of_class if graph.symmetric else f"{of_class} on a round trip"
        name = quoted(seed) if of_class else f"{quoted(seed)}, of class {quoted(seed_labels[seed])}"
        distance, fault = min(there, steps - there), f"not {why.length}"
        if why.length and steps <= why.length:
            fault = "and is too unlikely to be shared out in float64"
        reason = (
            f"The nearest seed{which} is {name}, {counted(distance, 'step')} away. "
            f"A D-walk must come from a seed and go back to one, which takes length {steps}, "
            f"{fault}."
        )
        return replace(why, reason=reason + " Other evidence sees further." * why.blended)

    def _seed_labels(self, nodes: list[Any]) -> dict[Any, Any]:
        positions = self.tracer.ids.find(object_array(nodes))
        statuses, codes = self.verdict.statuses[positions], self.verdict.codes[positions]
        rows = zip(nodes, statuses, codes, strict=True)
        return {node: self.why._labels[code] for node, status, code in rows if status == SEED}


def _why_unreachable(of_class: str, symmetric: bool, from_seed: bool, to_seed: bool) -> str:
    effect = f"so no walk{of_class} of any length can pass through it."
    if symmetric:
        return f"No seed{of_class} is connected to it, {effect}"
    if from_seed and to_seed:
        cause = "The seeds that lead to it and those that it leads to are of different classes"
    elif from_seed:
        cause = f"No path leads from it to a seed{of_class}"
    else:
        cause = f"No path leads to it from a seed{of_class}"
    return (
        f"{cause}, {effect} To let walks go against the edges, read the graph as undirected "
        "(--undirected, or directed=False)."
    )


def _edges(network: Network, position: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The positions of a node's neighbours, and the weights."""
    nodes, rows = network.order()
    _, ends, weights = network.neighbours(rows[[position]])
    return nodes[ends], weights
