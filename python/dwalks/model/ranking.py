"""The default score of `rank`: the chance that a node is a set's next member, times its cohesion.

Arcs count both ways. A member starts with its weight over the root of its degree, so that a hub
says less about each neighbour, and each step takes the neighbours' mean. After t steps a node has

    free     what walks of t steps find at their end, times the node's neighbours: in effect,
             how many of those are members, neighbours of members, and so on;
    stopped  what they find at the first member that they meet, against a random node's share.
             Its square counts the D-walks through the node with up to t steps on either side.

The chance is a softmax, over all nodes outside the set, of Σ weight x term. The terms are
log(1 + value) for those two at four values of t, and those of `ranking_nodes`.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwalks._core import rank as core
from dwalks._core.graph import CoreGraph
from dwalks._core.primitives import require_memory
from dwalks.inputs.sets import SeedSets
from dwalks.memory import release_freed_memory
from dwalks.model.fit import Array, log_softmax
from dwalks.model.network import Network
from dwalks.model.ranking_nodes import NODE_TERMS, node_terms, ratio, tastes
from dwalks.options import Options

_HALF_A_NEIGHBOUR = 0.5
"""The free value at which its term turns from linear to logarithmic."""
_COHESIONS = np.linspace(0.025, 0.975, 20)
_BYTES_PER_NODE = 72
_BYTES_PER_MEMBER = 192
_MEMBER_BYTES_AT_ONCE = 1 << 26
_ARCS_AT_ONCE = 1 << 15


class Lists(NamedTuple):
    """Set `k` has the entries `offsets[k]:offsets[k + 1]`, best first."""

    offsets: NDArray[np.int64]
    positions: NDArray[np.uint32]
    scores: NDArray[np.float64]

    def spans(self) -> list[slice]:
        return [slice(*ends) for ends in pairwise(self.offsets.tolist())]


class Spread(NamedTuple):
    """A question for the core. `src/kernel/spread.rs` says what each part means."""

    sets: SeedSets
    starts: Array
    watched: SeedSets
    steps: list[int]
    weights: list[Any]
    chances: Array
    top: int


class Ranker:
    """A graph, made ready to score sets whose members are distinct."""

    def __init__(
        self,
        graph: CoreGraph,
        first_side: Array | None,
        length: int,
        power: float,
        options: Options,
        reserved: int = 0,
    ) -> None:
        """`power` is that of the arcs' weights. `reserved` bytes of the budget are taken."""
        self.power = power
        self.steps = sorted({min(step, length // 2) for step in (1, 2, 3, length)})
        self.nbytes = _BYTES_PER_NODE * graph.node_count
        is_copied = not graph.symmetric or power < 1 or graph.count_loops() > 0
        # A copy is made in pieces, which are then joined.
        require_memory(self.nbytes + 2 * is_copied * graph.nbytes + reserved, options.max_memory)
        given = Network(graph, replace(options, double=True, progress=False))
        self.network = network = given.derive(undirected=True, power=power)
        self.nbytes += 0 if network is given else network._graph.nbytes
        release_freed_memory(options.max_memory)
        self.rows = network.order()[1]
        self._node_terms = node_terms(given, network, first_side)

    def top(
        self, sets: SeedSets, weights: Array, top: int, reserved: int, options: Options
    ) -> Lists:
        """The best scores for each set. Those of one taste go together, so many members at once."""
        allowed = min(_MEMBER_BYTES_AT_ONCE, (options.max_memory or np.inf) / 4)
        blocks = sets.offsets[:-1] * _BYTES_PER_MEMBER // max(allowed, 1)
        kinds = np.column_stack([self._tastes(sets), blocks])
        kinds, groups = np.unique(kinds, axis=0, return_inverse=True)
        parts: list[tuple[Array, Array]] = []
        pairs = weights[NODE_TERMS:].reshape(-1, 2).tolist()
        for group, own in enumerate(options.stages(np.bincount(groups.ravel()).tolist())):
            alike = sets.take(np.flatnonzero(groups == group))
            scoring = pairs, self._chances(weights[:NODE_TERMS] * kinds[group, :-1]), top
            lists, arrivals = self._spread(alike, alike, reserved, own, scoring)
            lists.scores[:] *= np.repeat(self._cohesion(alike, arrivals), np.diff(lists.offsets))
            reserved += lists.positions.nbytes + lists.scores.nbytes
            parts += [(lists.positions[span], lists.scores[span]) for span in lists.spans()]
        places = np.argsort(np.argsort(groups.ravel(), kind="stable"))
        positions, scores = zip(*(parts[place] for place in places), strict=True)
        offsets = np.cumsum([0, *map(len, scores)], dtype=np.int64)
        return Lists(offsets, np.concatenate(positions), np.concatenate(scores))

    def cohesion(self, sets: SeedSets, options: Options) -> Array:
        return self._cohesion(sets, self._spread(sets, sets, 0, options)[1])

    def terms(self, sets: SeedSets, candidates: SeedSets, reserved: int, options: Options) -> Array:
        """A row for each candidate of each set: the node's terms, then a pair for each step."""
        rows = self.rows[candidates.members]
        arrivals = self._spread(sets, candidates, reserved, options)[1]
        arrivals[:, :, 0] *= self.network.counts[rows, None]
        terms = np.empty((len(rows), NODE_TERMS + 2 * len(self.steps)), np.float32)
        np.log1p(arrivals.reshape(len(rows), -1), out=terms[:, NODE_TERMS:])
        del arrivals
        terms[:, :NODE_TERMS] = self._node_terms[rows]
        terms[:, :NODE_TERMS] *= self._tastes(sets)[candidates.owners]
        return terms

    def _chances(self, weights: Array) -> Array:
        """Each row's, before any walk."""
        logits = np.einsum("ij,j", self._node_terms, weights.astype(np.float32))
        odds: Array = np.exp(logits - logits.max()).astype(np.float64)
        odds /= odds.sum()
        return odds

    def _tastes(self, sets: SeedSets) -> Array:
        return tastes(sets, self._node_terms, self.rows[sets.members])

    def _spread(
        self,
        sets: SeedSets,
        watched: SeedSets,
        reserved: int,
        options: Options,
        scoring: tuple[list[Any], Array, int] | None = None,
    ) -> tuple[Lists, Array]:
        """The best chances, given the end of a `Spread`, and values at watched x steps x 2."""
        stopped, to_free = self._starts(sets)
        starts = np.column_stack([stopped * to_free, stopped])
        question = Spread(sets, starts, watched, self.steps, *scoring or ([], np.zeros(0), 1))
        reserved += self.nbytes + _BYTES_PER_MEMBER * len(sets.members)
        release_freed_memory(options.max_memory)
        lists, arrivals = core.spread(self.network._graph, question, reserved, options)
        return Lists(*lists), arrivals.reshape(-1, len(self.steps), 2)

    def _starts(self, sets: SeedSets) -> tuple[Array, Array]:
        """Each member's stopped value, and the factor that makes it the free one."""
        rows, weights = self.rows[sets.members], sets.relative_weights()
        degrees = self.network.degrees[rows]
        shares = degrees / (self.network.degrees.sum() or 1)
        starts = weights * np.sqrt(self.network.inverse_degrees[rows])
        mean, share = (sets.totals(values * shares)[sets.owners] for values in (starts, weights))
        return ratio(starts, mean, 0), share / _HALF_A_NEIGHBOUR

    def _cohesion(self, sets: SeedSets, arrivals: Array) -> Array:
        """The share of each set's members that the others account for, within two steps.

        A member's lift is what the others send it, over what a random node of its degree gets. If a
        share c of the members was drawn in proportion to that lift, and the rest by degree alone,
        each has the likelihood 1 - c + c x lift. This is the posterior mean of c.
        """
        rows, (starts, to_free) = self.rows[sets.members], self._starts(sets)
        lifts = arrivals[:, 0, 1]
        if len(self.steps) > 1:
            others = ratio(arrivals[:, 1, 0], to_free, 0) - starts * self._returns(rows)
            lifts = (lifts + np.maximum(others, 0)) / 2
        own = starts * self.network.degrees[rows]
        lifts = ratio(lifts, 1 - ratio(own, sets.totals(own)[sets.owners], 1), 1)
        weights = sets.relative_weights()
        logs = [sets.totals(weights * np.log1p(share * (lifts - 1))) for share in _COHESIONS]
        cohesion: Array = (np.exp(log_softmax(np.column_stack(logs))) * _COHESIONS).sum(axis=1)
        return cohesion

    def _returns(self, rows: Array) -> Array:
        """The chance that a walk from each of these rows is back after two steps."""
        network, (distinct, slots) = self.network, np.unique(rows, return_inverse=True)
        blocks = np.cumsum(network.counts[distinct]) // _ARCS_AT_ONCE
        sums = []
        for block in np.split(distinct, np.flatnonzero(np.diff(blocks)) + 1):
            owners, ends, weights = network.neighbours(block)
            sums.append(np.bincount(owners, weights**2 * network.inverse_degrees[ends], len(block)))
        returns: Array = np.concatenate(sums)[slots] * network.inverse_degrees[rows]
        return returns
