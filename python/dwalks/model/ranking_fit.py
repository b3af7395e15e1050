"""The weights of a ranking's terms, from members that a sample of the sets hides from itself."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from dwalks._core.primitives import require_memory
from dwalks.graph.graph import Graph
from dwalks.inputs.sets import SeedSets
from dwalks.memory import release_freed_memory
from dwalks.model.fit import Array, Examples, Prior, fit
from dwalks.model.hiding import Keys, id_keys, scramble, stratify
from dwalks.model.ranking import Lists, Ranker
from dwalks.model.ranking_nodes import NODE_TERMS
from dwalks.options import Options

STARTS = {
    1: [-0.26, -0.08, 0.0, 0.0, 0.01, 0.77, 10.0, 0.8, 0.47],
    2: [-0.41, -0.11, 0.0, 0.0, -0.02, 0.64, 10.0, 0.17, 0.02, 1.15, 0.6],
    3: [-0.23, -0.06, 0.0, 0.0, -0.05, 0.62, 10.0, 0.65, 0.05, 2.08, 0.0, -1.83, 0.61],
    4: [-0.1, -0.02, 0.0, 0.0, -0.04, 0.61, 10.0, 0.22, 0.0, 3.72, 0.0, 0.21, 0.0, -3.62, 0.62],
}
"""By the number of steps. `python benchmarks/ranking_quality.py SUITE starts` derives them."""
_DEVIATION, _START_MEMBERS = 2.0, 20
"""The start counts as much as this many hidden members that follow it exactly."""
_POWERS, _CLEAR_GAIN, _POWER_EXAMPLES = (1.0, 0.5, 0.0), 3.0, 64
"""The arcs' weights go down a power while that gains so much log likelihood on so many examples."""

_FOLDS, _MOST_EXAMPLES, _MOST_MEMBERS, _MOST_HIDDEN = 4, 256, 1 << 16, 8192
# A hidden member competes with a draw from the listed candidates, and one from all other nodes.
_LISTED, _DRAWN, _OTHERS = 256, 48, 24
_MOST_SCALE, _CLEARLY = 4, 1.001
_BYTES_PER_SLOT = 440
"""A third is what the allocator keeps for the threads that listed the rivals."""
_BYTES_PER_MEMBER = 64
_ABSENT = -1e9


def fit_ranking(
    graph: Graph, first_side: Array | None, sets: SeedSets, length: int, options: Options
) -> tuple[Ranker, Array]:
    """The graph as a ranker, and the weights for it."""
    keys = id_keys(graph._ids, np.arange(graph.node_count))
    visible, hidden = hide_members(sets, keys)
    prepare = partial(Ranker, graph._core, first_side, length, options=options)
    # Weights such as amounts paid may say less than the links alone. One draw of rivals serves
    # every power, so it is made at the middle one.
    ranker = middle = prepare(_POWERS[1] if graph.weighted and len(hidden) else 1.0)
    start = np.array(STARTS[len(ranker.steps)])
    if not len(hidden):
        return ranker, start
    rivals = draw_rivals(ranker, start, visible, hidden, keys, options)
    if graph.weighted:
        best = -np.inf
        for power in _POWERS:
            tried = middle if power == middle.power else prepare(power, reserved=middle.nbytes)
            weights, likelihood = _fitted(rivals.examples(tried, _POWER_EXAMPLES, options), start)
            if likelihood < best + _CLEAR_GAIN:
                break
            best, ranker, chosen = likelihood, tried, weights
        if len(hidden) <= _POWER_EXAMPLES:
            return ranker, chosen
    return ranker, _fitted(rivals.examples(ranker, len(hidden), options), start)[0]


def _fitted(examples: Examples, start: Array) -> tuple[Array, float]:
    """The weights, and the log likelihood of the examples under them."""
    imagined = np.exp(examples.log_proba(start)) * _START_MEMBERS / len(examples.targets)
    weights, _ = fit(replace(examples, targets=examples.targets + imagined), prior(start))
    return weights, float(np.vdot(examples.targets, examples.log_proba(weights)))


def prior(start: Array) -> Prior:
    """D-walks never count against a node. Else a far node could outrank a near one."""
    least = np.full(len(start), -np.inf)
    least[NODE_TERMS + 1 :: 2] = 0
    return Prior(start, np.full(len(start), _DEVIATION), least)


def hide_members(sets: SeedSets, keys: Keys) -> tuple[SeedSets, SeedSets]:
    """The visible and the hidden members of each example. Neither names nor order play a part."""
    usable = np.flatnonzero(sets.sizes > 1)
    set_keys = np.array([keys[sets.members[sets.span(index)]].sum() for index in usable.tolist()])
    sample = sets.take(_affordable(usable[np.argsort(set_keys, kind="stable")], sets))
    sample = sample.sorted_by(keys[sample.members])
    folds = stratify(keys[sample.members], sample.owners, _FOLDS)
    rounds = range(min(_FOLDS, -(-_MOST_EXAMPLES // max(len(sample), 1))))
    visible = SeedSets.join([sample.where(folds != fold) for fold in rounds])
    hidden = SeedSets.join([sample.where(folds == fold) for fold in rounds])
    kept = _affordable(np.flatnonzero(hidden.sizes), visible)
    return visible.take(kept), hidden.take(kept)


def _affordable(indices: Array, sets: SeedSets) -> Array:
    """The first of these sets: fewer if they are large, but enough for one set's folds."""
    fitting = np.count_nonzero(np.cumsum(sets.sizes[indices]) <= _MOST_MEMBERS)
    return indices[: np.clip(fitting, _FOLDS, _MOST_EXAMPLES)]


class Rivals(NamedTuple):
    """Each example's hidden members and their rivals, each of which stands for e^offset nodes."""

    visible: SeedSets
    nodes: Array
    """Examples x slots, as are the next two."""
    targets: Array
    offsets: Array

    def examples(self, ranker: Ranker, count: int, options: Options) -> Examples:
        """The first `count`, with their terms."""
        nodes, visible = self.nodes[:count], self.visible.slice(0, count)
        candidates = SeedSets(np.arange(0, nodes.size + 1, nodes.shape[1]), nodes.ravel())
        terms = ranker.terms(visible, candidates, _BYTES_PER_SLOT * nodes.size // 2, options)
        release_freed_memory(options.max_memory)
        return Examples(terms.reshape(*nodes.shape, -1), self.targets[:count], self.offsets[:count])


def draw_rivals(
    ranker: Ranker, start: Array, visible: SeedSets, hidden: SeedSets, keys: Keys, options: Options
) -> Rivals:
    """The higher a node's score under `start`, the likelier it is to be drawn."""
    # Few examples can afford more rivals each.
    count, scale = len(visible), min(_MOST_EXAMPLES // len(visible), _MOST_SCALE)
    hidden = replace(hidden, weights=hidden.relative_weights())
    hidden = hidden.where(hidden.places < _MOST_HIDDEN // count)
    slots = min(int(hidden.sizes.max()) + scale * (_DRAWN + _OTHERS), len(keys))
    needed = ranker.nbytes + 4 * keys.nbytes + _BYTES_PER_SLOT * count * slots
    require_memory(needed + _BYTES_PER_MEMBER * len(visible.members), options.max_memory)

    parts = -(-len(keys) // (scale * _OTHERS))
    pool = _dealt(keys, parts, count)
    listed, chances = _listed(ranker.top(visible, start, scale * _LISTED, 0, options), scale)
    chances = chances.clip(1 / parts, 1)
    is_drawn = scramble(keys[listed.members], listed.owners + 2) < chances * 2.0**64

    # Of these groups, the first that has a node says how many it stands for.
    groups, stands_for = (visible, hidden, listed, pool), (0.0, 1.0, is_drawn / chances, parts)
    cells = np.concatenate([sets.owners * len(keys) + sets.members for sets in groups])
    sizes = (len(sets.members) for sets in groups)
    worth = np.concatenate(list(map(np.full, sizes, stands_for)))
    targets = np.zeros(len(cells))
    targets[len(visible.members) :][: len(hidden.members)] = hidden.weights
    kept = np.unique(cells, return_index=True)[1]
    kept = kept[worth[kept] > 0]
    examples, nodes = np.divmod(cells[kept], len(keys))
    slot = np.arange(len(kept)) - examples.searchsorted(examples)
    shape = count, slot.max() + 1
    rivals = Rivals(visible, np.zeros(shape, np.int64), np.zeros(shape), np.full(shape, _ABSENT))
    rivals.nodes[examples, slot], rivals.targets[examples, slot] = nodes, targets[kept]
    rivals.offsets[examples, slot] = np.log(worth[kept])
    return rivals


def _dealt(keys: Keys, parts: int, count: int) -> SeedSets:
    """All nodes are dealt into parts at random, and each of `count` examples takes one in turn."""
    dealt = (scramble(keys, 1) % np.uint64(parts)).astype(np.int64)
    nodes = np.flatnonzero(dealt < count)
    nodes = nodes[np.argsort(dealt[nodes])]
    offsets = dealt[nodes].searchsorted(np.arange(count + 1))
    return SeedSets(offsets, nodes).take(np.arange(count) % parts)


def _listed(lists: Lists, scale: int) -> tuple[SeedSets, Array]:
    """Each example's candidates, and their chances of being drawn, which may be above 1."""
    listed = SeedSets(lists.offsets, lists.positions.astype(np.int64))
    # Those that tie with the last of a full list are left out, since the nodes' order chose them.
    last = lists.scores[lists.offsets[listed.owners + 1] - 1]
    is_clear = (lists.scores > last * _CLEARLY) | (listed.sizes < scale * _LISTED)[listed.owners]
    listed, roots = listed.where(is_clear), np.sqrt(lists.scores[is_clear])
    return listed, scale * _DRAWN * roots / listed.totals(roots)[listed.owners]
