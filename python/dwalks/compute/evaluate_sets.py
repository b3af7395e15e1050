"""Measures how well the graph predicts each set, by hiding its members in turn."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from dwalks.compute.rank import DEFAULT_LENGTH, batch_size, check_score
from dwalks.errors import InputError
from dwalks.graph.graph import as_graph
from dwalks.inputs.sets import SeedSets, resolve_named_sets
from dwalks.model.fit import Array
from dwalks.model.hiding import id_keys, scramble
from dwalks.model.network import Network
from dwalks.model.ranking_nodes import first_side, side_signs
from dwalks.model.ranking_scores import Score, Scorer
from dwalks.options import Options, Progress, whole_number
from dwalks.results.set_report import SetReport, SetScore

_DAMPING, _PAGERANK_STEPS = 0.85, 20
_FEWEST_ALIKE = 50
"""Nodes of about one degree stand in for each other, in groups of at least this many."""
_BYTES_PER_CELL, _BYTES_PER_NODE = 32, 96


def evaluate_sets(
    graph: Any,
    sets: Any,
    top: int = 100,
    length: int = DEFAULT_LENGTH,
    *,
    score: Score = "auto",
    folds: int = 5,
    random_state: int = 0,
    dtype: DTypeLike = "float32",
    threads: int | None = None,
    max_memory: int | str | None = None,
    progress: Progress = False,
) -> SetReport:
    """Hides each set's members, a fold at a time, and reports where `rank` then puts them.

    The score is fitted anew without each fold. Recall counts the members among the first `top`.
    The other arguments are those of `rank`.

    >>> import dwalks
    >>> ring = dwalks.Graph.from_edges(range(200), [*range(1, 200), 0])
    >>> report = dwalks.evaluate_sets(ring, {"arc": range(30), "dots": range(0, 200, 10)})
    >>> report.unpredictable
    ['dots']
    """
    options = Options.parse(dtype, threads, max_memory, progress)
    top, length = whole_number("top", top, least=1), whole_number("length", length, least=2)
    folds = whole_number("folds", folds, least=2)
    random_state = whole_number("random_state", random_state, least=0)
    graph = as_graph(graph)
    names, members, missing = resolve_named_sets(graph, sets)
    check_score(score, members)
    members = members.distinct()
    members = members.sorted_by(scramble(id_keys(graph._ids, members.members, random_state), 2))
    # A set's folds depend on that set alone. A lone member has none to be found from.
    assigned = np.where(members.sizes[members.owners] > 1, members.places % folds, -1)
    if assigned.max() < 0:
        raise InputError("no set has two members in the graph, so none can be hidden and found")

    quiet = replace(options, progress=False)
    network = Network(graph._core, quiet).derive(undirected=True, power=1)
    judge = _Judge(network, side_signs(network, first_side(graph._ids)), top)
    size, rounds = batch_size(graph.node_count, options.max_memory), int(assigned.max()) + 1
    reserved = network._graph.nbytes * (network._graph is not graph._core)
    reserved += graph.node_count * (_BYTES_PER_NODE + _BYTES_PER_CELL * min(size, len(names)))
    sums = np.zeros((len(names), 7))
    with options.showing("Evaluating") as options:
        for fold in range(rounds):
            visible, hidden = members.where(assigned != fold), members.where(assigned == fold)
            scorer, tested = (
                Scorer.fit(graph, visible, score, length, quiet),
                np.flatnonzero(hidden.sizes),
            )
            for start in range(0, len(tested), size):
                batch = tested[start : start + size]
                sums[batch] += judge.measure(
                    scorer, visible.take(batch), hidden.take(batch), reserved
                )
                if options.on_progress:
                    options.on_progress(
                        fold * len(tested) + start + len(batch), rounds * len(tested)
                    )
            del scorer

    p_values = np.array(list(map(_p_value, sums[:, -1], members.sizes)))
    means = sums[:, :-1] / members.sizes.clip(1)[:, None]
    figures = np.column_stack([means, p_values, _adjusted(p_values)]).tolist()
    lacking = np.split(missing.ids, missing.sets.searchsorted(np.arange(1, len(names))))
    rows = (
        SetScore(name, size, tuple(dict.fromkeys(absent)), *(own if size > 1 else ()))
        for name, size, absent, own in zip(
            names, members.sizes.tolist(), lacking, figures, strict=True
        )
    )
    return SetReport(tuple(rows), top, folds)


class _Judge:
    """Finds hidden members in a ranking and in its two peers. Its tables are in the rows' order."""

    def __init__(self, network: Network, sides: Array, top: int) -> None:
        self.network, self.sides, self.top, self.rows = network, sides, top, network.order()[1]
        by_degree = np.argsort(network.counts, kind="stable")
        degrees = network.counts[by_degree]
        # From the hubs down, each group takes whole degrees until it is large enough.
        end = len(degrees)
        starts: list[int] = []
        while end >= 2 * _FEWEST_ALIKE:
            if (end := int(degrees.searchsorted(degrees[end - _FEWEST_ALIKE]))) >= _FEWEST_ALIKE:
                starts.insert(0, end)
        self.alike = np.split(by_degree, starts)
        self.groups = degrees[starts].searchsorted(network.counts, "right")

    def measure(self, scorer: Scorer, visible: SeedSets, hidden: SeedSets, reserved: int) -> Array:
        """Each set's sums over its hidden members: three precisions and recalls, and surprise."""
        network, count = self.network, len(self.rows)
        lists = scorer.top(visible, count, reserved, scorer.options)
        restarts = np.zeros((count, len(visible)), network.dtype)
        restarts[self.rows[visible.members], visible.owners] = visible.relative_weights()
        series = (_DAMPING ** np.arange(_PAGERANK_STEPS + 1)).tolist()
        # In its symmetric form: the plain one puts hubs first, and would be too easy to beat.
        roots = np.sqrt(network.inverse_degrees), np.sqrt(network.degrees)
        pagerank = network.propagate(restarts, series, 0, *roots)
        sums = []
        for index, listed in enumerate(lists.spans()):
            known, wanted = (
                self.rows[part.members[part.span(index)]] for part in (visible, hidden)
            )
            tables = np.zeros(count), network.degrees.copy(), pagerank[:, index].copy()
            tables[0][self.rows[lists.positions[listed]]] = lists.scores[listed]
            # To know a set's side of a bipartite graph is no achievement.
            is_out = ~np.isin(self.sides, self.sides[np.append(known, wanted)], kind="table")
            is_out[known] = True
            figures = []
            for table in tables:
                table[is_out] = -1
                figures += _precision_and_recall(table, wanted, self.top)
            sums.append([*figures, sum(self._surprise(tables[0], row) for row in wanted)])
        return np.array(sums)

    def _surprise(self, scores: Array, row: int) -> float:
        """Minus the logarithm of the chance that a node of this degree scores as well."""
        rivals = scores[self.alike[self.groups[row]]]
        return -math.log(np.count_nonzero(rivals >= scores[row]) / np.count_nonzero(rivals >= 0))


def _precision_and_recall(scores: Array, wanted: Array, top: int) -> list[float]:
    """Sums over the wanted nodes. Those that tie are spread evenly among all that tie with them."""
    own = np.sort(-scores[wanted])
    ordered = np.sort(-scores.compress(scores >= -own[-1]))
    above, level = (ordered.searchsorted(own, side) for side in ("left", "right"))
    found, before = np.arange(1, len(own) + 1), own.searchsorted(own)
    spacing = (level - above + 1) / (own.searchsorted(own, "right") - before + 1)
    ranks = above + (found - before) * spacing
    return [(found / ranks).sum(), np.clip((top - above) / (level - above), 0, 1).sum()]


def _p_value(surprise: float, members: int) -> float:
    """Fisher's method, halved: two members that find each other are one coincidence."""
    if members < 2:
        return math.nan
    if surprise <= 0:
        return 1.0
    # The tail of a gamma distribution of whole shape is the start of a Poisson series.
    half, shape = surprise / 2, (members + 1) // 2
    logs = np.append(0, np.cumsum(np.log(half / np.arange(1, shape)))) - half
    return min(math.exp(np.logaddexp.reduce(logs)), 1.0)


def _adjusted(p_values: Array) -> Array:
    """Benjamini and Hochberg's q-values. NaN is no test."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    scaled = p_values[order] * len(order) / np.arange(1, len(order) + 1)
    q_values = p_values.copy()
    q_values[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q_values
