"""The small graph of an explanation's walks, laid out in columns."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from dwalks.extras import require
from dwalks.words import counted

# More walks of a class than this would not be legible.
_MOST_DRAWN = 12
# Of a long way to or from the node, only this many nodes at either end are drawn.
_KEPT_AT_ENDS = 2


@dataclass(frozen=True)
class OtherSeeds:
    """Stands for the seeds of a class that have a share but are not shown."""

    label: Any
    count: int
    noun: str

    def __str__(self) -> str:
        return f"({counted(self.count, f'other {self.noun}')})"


@dataclass(frozen=True)
class Gap:
    """The nodes between two others, drawn as one. The count is that of the likeliest walk."""

    ends: frozenset[Any]
    count: int = field(compare=False)

    def __str__(self) -> str:
        return f"({counted(self.count, 'node')})"


class Link(NamedTuple):
    source: Any
    target: Any
    label: Any
    """The class whose walks take it."""


class Scene:
    """A class's probability is shared among its seeds, by the walks that they start and end. Each
    seed's share runs along the drawn walks that join it to the node."""

    def __init__(self, why: Any) -> None:
        """`why` has the fields of an `Explanation`."""
        self._why = why
        self.links: dict[Link, float] = {}
        """The share that runs along each."""
        self.fractions: dict[Any, tuple[float, ...]] = {}
        """Of its class's walks through the node, those that each seed starts and ends."""
        if walk := why.shortest_walk:
            self._add(walk, why.seed_labels[walk[0]], 0.0)
        for evidence in why.classes:
            self._add_class(evidence)

    def columns(self) -> dict[int, list[Any]]:
        """The nodes by their hops. The first class's branches go left of 0, and others right."""
        nx, node, links = require("networkx", extra="plot"), self._why.node, list(self.links)
        graph = nx.Graph([link[:2] for link in links])
        graph.add_node(node)
        hops, sides = nx.single_source_shortest_path_length(graph, node), {node: 0}
        for branch in nx.connected_components(graph.subgraph(set(graph) - {node})):
            classes = Counter(link.label for link in links if {link.source, link.target} & branch)
            is_first = classes.most_common(1)[0][0] == links[0].label
            sides |= dict.fromkeys(branch, -1 if is_first else 1)
        # In depth-first order, the links of a tree do not cross.
        columns = defaultdict(list)
        for member in nx.dfs_preorder_nodes(nx.bfs_tree(graph, node), node):
            columns[sides[member] * hops[member]].append(member)
        return dict(sorted(columns.items()))

    def _add_class(self, evidence: Any) -> None:
        node, legs = self._why.node, defaultdict(list)
        for path, _, share in evidence.walks[:_MOST_DRAWN]:
            visit = path.index(node)
            legs[path[0]].append((path[: visit + 1], share))
            legs[path[-1]].append((path[visit:], share))
        # The lines are D-walks alone, and so are the other seeds beside them.
        noun = "member" if self._why.title else "seed"
        for seed, (starts, ends, _) in replace(evidence, free={})._fractions(legs, noun).items():
            self.fractions[seed] = starts, ends
            own = legs.get(seed, [((seed, node), 1.0)])
            total = sum(share for _, share in own)
            for leg, share in own:
                part = share / total if total else 1 / len(own)
                self._add(leg, evidence.label, evidence.probability * (starts + ends) / 2 * part)

    def _add(self, path: tuple[Any, ...], label: Any, share: float) -> None:
        taken = set()
        for source, target in pairwise(_abridged(path, self._why.node)):
            link, reverse = Link(source, target, label), Link(target, source, label)
            if not self._why.directed and reverse in self.links:
                link = reverse
            if link not in taken:
                self.links[link] = self.links.get(link, 0.0) + share
            taken.add(link)


def _abridged(path: tuple[Any, ...], node: Any) -> Iterator[Any]:
    for is_node, group in groupby(path, lambda step: step == node):
        run = list(group)
        left_out = len(run) - 2 * _KEPT_AT_ENDS
        if left_out > 1 and not is_node:
            ends = frozenset([run[_KEPT_AT_ENDS - 1], run[-_KEPT_AT_ENDS]])
            run[_KEPT_AT_ENDS:-_KEPT_AT_ENDS] = [Gap(ends, left_out)]
        yield from run
