"""Labels nodes that the graph lacked, a block at a time, from the rows that their neighbours hold.

Each signal has a recipe, so a new node's is its neighbours' mean of a stored table, or is made from
its own edges and features. A new neighbour holds no row, and gets a *stand-in*, made from its own
known neighbours. The terms that were fitted then read those signals as they read any others.

A node of the graph also hears its own opinion back from its neighbours, and the weights were fitted
with that echo. So a new node is labelled twice, the second time with the echo of the first.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from dwalks._core.newcomers import add_sums
from dwalks.inputs.features import Features
from dwalks.model.evidence.features import own_features
from dwalks.model.evidence.shape import own_shape
from dwalks.model.layers import Term
from dwalks.model.memory import Memory
from dwalks.model.neighbourhood import Arcs, Batch, neighbourhoods
from dwalks.model.network import Table
from dwalks.model.problem import FINAL
from dwalks.model.signals import unit_rows
from dwalks.model.verdict import Verdict
from dwalks.model.workers import ALONE, Workers, working
from dwalks.options import Options

# The signals that are probabilities, and by how much neighbours sharpen an echo in them.
_ECHOING, _ECHO_GAIN = {"walks", "first_vote", "later_vote", "last_vote", "vote", "wide_vote"}, 1.3
# What comes back is the node's ballot, which is more decided than its probabilities.
_ECHO_SHARPNESS = 2
# The share of its support that a chain of new nodes keeps at each hop.
_SUPPORT_KEPT = 0.5
# The cells in a block, and the blocks that are worked on before any is handed over.
_BLOCK_CELLS, _WAVE = 1 << 18, 32
# Sums that are needed twice are kept if there are no more than this, and else made again.
_KEPT_CELLS = 1 << 24
# For fewer new nodes than this, seeing to threads would take longer than the work.
_FEW = 16
_FINAL_RUN = np.array([FINAL])


class Predictor:
    def __init__(self, memory: Memory, priors: Table) -> None:
        """`priors` are those of an unreachable node, in the user's order of classes."""
        self.memory, self.priors, self.dtype = memory, priors, memory.head.priors.dtype
        # The layers as one sum, in which only some terms have to be read again with the echo.
        self.steady: list[tuple[int, Term]] = []
        self.echoing: list[tuple[int, Term]] = []
        self.biases, carried = np.zeros_like(memory.head.priors), 1.0
        for index, layer in reversed(list(enumerate(memory.head.layers))):
            self.biases += carried * layer.biases
            for term in filter(lambda term: term.weight, layer.terms):
                terms = self.steady if _ECHOING.isdisjoint(term.signals) else self.echoing
                terms.append((index, replace(term, weight=carried * term.weight)))
            carried *= layer.carried
        width = sum(table.shape[1] for table in memory.tables.values())
        self.block_size = max(_BLOCK_CELLS // max(width, 1), 256)

    def predict(
        self, batch: Batch, count: int, features: Features | None, options: Options
    ) -> Iterator[tuple[Verdict, Table]]:
        """The verdict and the support of each block of the `count` new nodes, in order."""
        if not count:
            yield Verdict.blank(0, len(self.priors), self.dtype), np.zeros(0, self.dtype)
            return
        with nullcontext(ALONE) if count < _FEW else working(options) as workers:
            nodes = _Newcomers(self, batch, count, features, options, workers)
            for start in range(0, len(nodes.blocks), _WAVE):
                yield from workers.each(nodes.label, nodes.blocks[start : start + _WAVE])

    def answers(self) -> bool:
        """Whether one new node, linked to a known one, gets probabilities."""
        ends, weights = np.arange(2), np.array(self.memory.usual_weights[:1])
        batch = Batch(ends[:1], ends[1:], weights, np.array([-1, self.memory.rows.argmin()]))
        with np.errstate(all="ignore"):
            ((verdict, _),) = self.predict(batch, 1, None, Options.parse(self.dtype))
        return bool(np.isfinite(verdict.proba).all())

    def logits(self, layers: list[dict[str, Any]]) -> Table:
        """From each layer's signals at some new nodes."""
        head, is_alone = self.memory.head, layers[0]["degree"] == 0
        steady = np.empty((len(is_alone), 1, len(head.priors)), self.dtype, "F")
        steady[:] = self.biases
        proba = _add(_add(steady, self.steady, layers).copy("F"), self.echoing, layers)
        proba *= _ECHO_SHARPNESS
        _softmax(proba, np.log(head.priors))
        echoes = np.minimum(_ECHO_GAIN * layers[0]["echo"], 1)
        for values in layers:
            for name in _ECHOING & values.keys():
                values[name] += echoes * (proba - values[name])
        logits = _add(steady, self.echoing, layers)
        if head.alone and is_alone.any():
            np.copyto(logits, sum(part for _, part in head.alone.parts(layers[0])), where=is_alone)
        return logits


class _Newcomers:
    """One batch. Only the nodes that are linked to other new ones have a row of a table here."""

    def __init__(
        self,
        predictor: Predictor,
        batch: Batch,
        count: int,
        features: Features | None,
        options: Options,
        workers: Workers,
    ) -> None:
        memory, size = predictor.memory, predictor.block_size
        self.predictor, self.memory, self.options = predictor, memory, options
        self.blocks = [slice(start, start + size) for start in range(0, count, size)]
        self.sides = neighbourhoods(memory, batch, count, options)
        self.both = both = self.sides["both"]
        triangles = both.triangles(memory.links, options) if memory.links else None
        directions = [self.sides[side].counts for side in ("in", "out") if memory.directed]
        self.own = list(own_shape(both.counts, triangles, directions))
        present = features.present if features else np.zeros(count, bool)
        if embedding := memory.embedding:
            matrix = features.matrix if features else embedding.no_rows(count)
            rows = np.arange(count)
            self.own += own_features(embedding, matrix, present, rows, workers, predictor.dtype)
        self.is_reached = (both.known_degrees > 0) | present
        self.hops = np.zeros(count, np.int8)
        """From a new node that has a known neighbour."""
        self.stand_ins: dict[str, Table] = {}
        self.kept: dict[tuple[str, int], Table] = {}
        if len(both.new.ends):
            self._make_stand_ins(workers)

    def label(self, block: slice) -> tuple[Verdict, Table]:
        means = {}
        for side, table in self.memory.tables.items():
            arcs, sums = self.sides[side], self.kept.pop((side, block.start), None)
            sums = self._sums(arcs.known, block, table) if sums is None else sums
            if self.stand_ins:
                add_sums(arcs.new.of(block), self.stand_ins[side], sums, self.options)
            # A column at a time in memory, since NumPy is slow along rows as short as these.
            means[side] = np.asfortranarray(sums)
            means[side] /= np.maximum(arcs.degrees[block, None], 1e-30)
        layers, head, priors = self._signals(means, block), self.memory.head, self.predictor.priors
        proba, support = self.predictor.logits(layers), layers[0]["support"].ravel()
        support = support * proba.dtype.type(_SUPPORT_KEPT) ** self.hops[block]
        head.conclude(proba, support, self.both.counts[block], _softmax)
        verdict = Verdict.blank(len(proba), len(priors), proba.dtype)
        verdict.proba[:, head.classes] = proba[:, 0]
        verdict.decide(slice(None))
        if len(lost := np.flatnonzero(~self.is_reached[block])):
            verdict.settle(lost, np.full(len(lost), -1), priors)
        return verdict, support / head.trust.typical

    def _sums(self, arcs: Arcs, block: slice, table: Table) -> Table:
        sums = np.zeros((len(self.is_reached[block]), table.shape[1]), table.dtype)
        add_sums(arcs.of(block), table, sums, self.options)
        return sums

    def _signals(self, means: dict[str, Table], nodes: Any) -> list[dict[str, Any]]:
        """Each layer's, for some nodes, from their neighbours' means of each side's table."""
        own = {signal.name: signal.values[nodes] for signal in self.own}
        layers = [dict(own) for _ in self.memory.steps]
        for values, steps in zip(layers, self.memory.steps, strict=True):
            for step in steps:
                source, side, scale, projection, offset = step.recipe
                if projection is None:
                    signal = means[side][:, None, slice(*step.columns)]
                else:
                    signal = (values[str(source)][:, 0] @ projection)[:, None]
                if scale == "root":
                    signal = signal * np.sqrt(self.both.degrees[nodes, None, None])
                values[step.name] = offset + (unit_rows(signal) if scale == "unit" else signal)
        return layers

    def _make_stand_ins(self, workers: Workers) -> None:
        both, tables = self.both, self.memory.tables
        is_linked = np.diff(both.new.offsets) > 0
        linked, slots = np.flatnonzero(is_linked), np.cumsum(is_linked, dtype=np.uint32) - 1
        rows = {
            side: np.empty((len(linked), own.shape[1]), own.dtype) for side, own in tables.items()
        }

        def average(block: slice) -> None:
            span = slice(*linked.searchsorted([block.start, block.stop]))
            degrees = np.maximum(both.known_degrees[linked[span], None], 1e-30)
            for side, table in tables.items():
                sums = self._sums(both.known, block, table)
                if side == "both" and len(is_linked) * table.shape[1] <= _KEPT_CELLS:
                    self.kept[side, block.start] = sums
                np.divide(sums.compress(is_linked[block], axis=0), degrees, out=rows[side][span])

        def correct(span: slice) -> None:
            """Where a table is a signal, the node's own is better than its neighbours' mean."""
            layers = self._signals({side: own[span] for side, own in rows.items()}, linked[span])
            for values, steps in zip(layers, self.memory.steps, strict=True):
                for step in steps:
                    if step.columns and (source := str(step.recipe.source)) not in ("", step.name):
                        rows[step.recipe.side][span, slice(*step.columns)] = values[source][:, 0]

        workers.each(average, self.blocks)
        if chains := both.chains(self.options):
            network, nodes = chains
            self.is_reached[nodes] = network.hops(np.flatnonzero(self.is_reached[nodes])) >= 0
            self.hops[nodes] = network.hops(np.flatnonzero(both.known_degrees[nodes])).clip(0, 60)
            for own in rows.values():
                network.extend(chained := own[slots[nodes], None])
                own[slots[nodes]] = chained[:, 0]
        workers.each(correct, [block for block in self.blocks if block.start < len(linked)])
        for arcs in self.sides.values():
            arcs.new.ends[:] = slots.take(arcs.new.ends)
        self.stand_ins = rows


def _add(logits: Table, terms: list[tuple[int, Term]], layers: list[dict[str, Any]]) -> Table:
    for layer, term in terms:
        logits += term.weight * term.read(layers[layer], slice(None), _FINAL_RUN)
    return logits


def _softmax(logits: Table, offsets: Table) -> None:
    logits += offsets
    logits -= logits.max(axis=2, keepdims=True)
    np.exp(np.maximum(logits, -50, out=logits), out=logits)
    logits /= logits.sum(axis=2, keepdims=True)
