"""The small graph that carries an explanation's walks, laid out in columns around the node."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from dwalks.extras import require

if TYPE_CHECKING:
    from dwalks.results.explanation import Explanation

MOST_WALKS = 12
"""For each class. More would not be legible."""

# Of a long way to or from the node, only this many nodes at either end are drawn.
_KEPT_AT_ENDS = 2


@dataclass(frozen=True)
class Gap:
    """Nodes in a row that are drawn as one."""

    ends: frozenset[Any]
    count: int


class Link(NamedTuple):
    source: Any
    target: Any
    label: Any
    """The class whose walks take it."""


@dataclass(frozen=True)
class Scene:
    places: dict[Any, tuple[int, float]]
    """Each node's column, and its row from the middle up. The explained node is in column 0."""
    links: dict[Link, float]
    """The share of the evidence that the drawn walks carry along each link."""


def arrange(explanation: Explanation) -> Scene:
    links: dict[Link, float] = defaultdict(float)
    for label, path, share in _walks(explanation):
        steps = []
        for source, target in pairwise(_abridged(path, explanation.node)):
            is_reverse = not explanation.directed and Link(target, source, label) in links
            steps.append(Link(target, source, label) if is_reverse else Link(source, target, label))
            links[steps[-1]] += 0
        for link in set(steps):
            links[link] += share
    return Scene(_places(explanation.node, list(links)), dict(links))


def _walks(explanation: Explanation) -> Iterator[tuple[Any, tuple[Any, ...], float]]:
    """A class's probability is shared among its walks as its betweenness is."""
    if walk := explanation.shortest_walk:
        yield explanation.seed_labels[walk[0]], walk, 0.0
    for evidence in explanation.classes:
        for path, _, share in evidence.walks[:MOST_WALKS] if evidence.betweenness else ():
            yield evidence.label, path, evidence.probability * share / evidence.betweenness


def _abridged(path: tuple[Any, ...], node: Any) -> Iterator[Any]:
    for is_node, group in groupby(path, lambda step: step == node):
        run = list(group)
        left_out = len(run) - 2 * _KEPT_AT_ENDS
        if left_out > 1 and not is_node:
            ends = frozenset([run[_KEPT_AT_ENDS - 1], run[-_KEPT_AT_ENDS]])
            run[_KEPT_AT_ENDS:-_KEPT_AT_ENDS] = [Gap(ends, left_out)]
        yield from run


def _places(node: Any, links: list[Link]) -> dict[Any, tuple[int, float]]:
    """A column for each number of hops. The first class's branches go left, and others right."""
    nx = require("networkx", extra="plot")
    graph = nx.Graph(link[:2] for link in links)
    graph.add_node(node)
    hops = nx.single_source_shortest_path_length(graph, node)
    sides = {node: 0}
    branches = list(nx.connected_components(graph.subgraph(set(graph) - {node})))
    for branch in branches:
        classes = Counter(link.label for link in links if {link.source, link.target} & branch)
        is_first = classes.most_common(1)[0][0] == links[0].label
        sides |= dict.fromkeys(branch, -1 if is_first else 1)
    # In depth-first order, the links of a tree do not cross.
    columns = defaultdict(list)
    for member in nx.dfs_preorder_nodes(nx.bfs_tree(graph, node), node):
        columns[sides[member] * hops[member]].append(member)
    layout = nx.multipartite_layout(graph, dict(columns))
    fullest = max(columns.values(), key=len)
    pitch = layout[fullest[0]][1] - layout[fullest[1]][1] if len(fullest) > 1 else 1.0
    return {
        member: (column, float((layout[member][1] - layout[node][1]) / pitch))
        for column, members in columns.items()
        for member in members
    }
