"""Explains one node's class by the walks through it."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from dwalks._core import explain as core
from dwalks.compute.classify import classify
from dwalks.errors import InputError
from dwalks.graph.graph import Graph, as_graph
from dwalks.graph.ids import Ids
from dwalks.graph.numbering import find_twin
from dwalks.inputs.columns import object_array
from dwalks.inputs.labels import Labels, resolve_labels
from dwalks.inputs.priors import Priors, resolve_priors
from dwalks.inputs.sets import SeedSets
from dwalks.options import Progress, whole_number
from dwalks.outputs.explanation_text import quoted
from dwalks.results.classification import STATUSES, Classification
from dwalks.results.evidence import Evidence, Shares, Walk
from dwalks.results.explanation import Explanation
from dwalks.words import counted, examples


def explain(
    graph: Any,
    labels: Any,
    node: Any,
    length: int,
    priors: Priors = "empirical",
    *,
    top: int = 5,
    random_state: int = 0,
    dtype: DTypeLike = "float32",
    threads: int | None = None,
    max_memory: int | str | None = None,
    progress: Progress = False,
) -> Explanation:
    """Says why `classify` gives a node its class: by which seeds, and along which walks.

    A seed is classified with its label hidden. `top` is the number of walks to find, and of seeds
    to print, for each class. The other options are those of `classify`. To explain several nodes,
    classify once and call `result.explain(node)`.

    >>> import dwalks
    >>> path = dwalks.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"])
    >>> why = dwalks.explain(path, {"a": "red", "d": "blue"}, "b", length=4)
    >>> why.label, list(why.winner.starts), why.winner.walks[0].path
    ('red', ['a'], ('a', 'b', 'a'))
    """
    graph = as_graph(graph)
    labels = resolve_labels(graph, labels)
    if not isinstance(priors, str):
        priors = dict(zip(labels.classes.tolist(), resolve_priors(labels, priors), strict=True))
    options = {"dtype": dtype, "threads": threads, "max_memory": max_memory, "progress": progress}
    fit = partial(
        classify, graph, length=length, priors=priors, random_state=random_state, **options
    )
    return explain_node(graph, labels, node, top, fit)


def explain_node(
    graph: Graph, labels: Labels, node: Any, top: int, fit: Callable[[Labels], Classification]
) -> Explanation:
    """`fit` gives the result for these labels, or for them without a seed."""
    top = whole_number("top", top, least=1)
    if top > core.MAX_WALKS:
        raise InputError(f"top must be at most {core.MAX_WALKS}, not {top}")
    position, node = _locate(graph._ids, labels, node)
    blank = Explanation(node=node, status="unreachable", directed=graph.directed, top=top)
    if position >= graph.node_count:
        code = int(labels.extra_codes[position - graph.node_count])
        found = replace(blank, reason="Only the labels name it: it has no edge for a walk to take.")
        return found if code < 0 else _as_seed(found, labels, code)
    code = int(_codes_at(labels, [position])[0])
    if code < 0:
        return _from_result(blank, fit(labels), position, -1)
    others, own = _without(labels, position, code)
    if len(others.positions):
        hidden = _from_result(blank, fit(others), position, own)
    else:
        hidden = replace(blank, reason="The graph has no other seed.")
    return _as_seed(hidden, labels, code, is_alone=own not in others.codes)


def _locate(ids: Ids, labels: Labels, node: Any) -> tuple[int, Any]:
    """The node's row in a result, and its id as the graph spells it. 3 will do for "3"."""
    asked = object_array([node])
    if (position := int(ids.find(asked)[0])) < 0:
        ids = ids.extended(labels.extra_ids)
        if (position := int(ids.find(asked)[0])) < 0 and (twins := find_twin(ids, asked)):
            position = int(ids.find([twins[1]])[0])
    if position < 0:
        raise InputError(f"there is no node {node!r:.80}: {_suggest(ids, node)}")
    return position, ids.take(np.array([position])).tolist()[0]


def _suggest(ids: Ids, node: Any) -> str:
    if isinstance(node, str):
        bare = node.strip()
        forms = [bare, bare.lower(), bare.upper(), bare.title(), bare.lstrip("0")]
        forms += [unicodedata.normalize("NFC", bare), unicodedata.normalize("NFD", bare)]
        if len(known := np.flatnonzero(ids.find(forms) >= 0)):
            return f"did you mean {forms[known[0]]!r:.80}?"
    return f"the graph has {examples(ids.take(np.arange(min(len(ids), 4))).tolist())}"


def _codes_at(labels: Labels, positions: list[int]) -> Any:
    """The class of each of these nodes, or -1 where it is no seed."""
    slots = np.searchsorted(labels.positions, positions).clip(max=len(labels.positions) - 1)
    return np.where(labels.positions[slots] == positions, labels.codes[slots], -1)


def _without(labels: Labels, position: int, code: int) -> tuple[Labels, int]:
    """The labels without one seed, and the code of its class there, or -1 if that has gone too."""
    kept = labels.positions != position
    rest = replace(labels, positions=labels.positions[kept], codes=labels.codes[kept])
    if code in rest.codes or code in rest.extra_codes:
        return rest, code
    codes, extra_codes = (codes - (codes > code) for codes in (rest.codes, rest.extra_codes))
    classes = np.delete(labels.classes, code)
    return replace(rest, classes=classes, codes=codes, extra_codes=extra_codes), -1


def _as_seed(hidden: Explanation, labels: Labels, code: int, is_alone: bool = False) -> Explanation:
    alone = "It is the only seed of its class in the graph, so no other can speak for that class."
    return Explanation(
        node=hidden.node,
        label=labels.classes[[code]].tolist()[0],
        confidence=1.0,
        status="seed",
        length=hidden.length,
        blended=hidden.blended,
        hidden=hidden,
        reason=alone if is_alone else None,
        directed=hidden.directed,
        top=hidden.top,
    )


def _from_result(
    blank: Explanation, result: Classification, position: int, own: int
) -> Explanation:
    """For a node that is no seed in `result`. `own` is a class to explain in any case, or -1."""
    verdict, used = result._verdict, result._walks
    found = replace(blank, status=STATUSES[verdict.statuses[position]], length=result.length)
    if (winner := int(verdict.codes[position])) < 0:
        return _with_shortest_walk(found, result, position, used.labels.seed_sets())
    ranking = np.argsort(-verdict.proba[position], kind="stable")[:2].tolist()
    codes = list(dict.fromkeys([winner, *ranking]))[:2]
    codes += [own] * (own >= 0 and own not in codes)
    returned = [used.returned[code] for code in codes]
    found = _with_evidence(found, result, position, codes, returned)
    if found.classes[0].betweenness:
        return found
    return _with_shortest_walk(found, result, position, _sets(used.labels, [winner]))


def _with_evidence(
    found: Explanation, result: Classification, position: int, codes: list[int], returned: Any
) -> Explanation:
    graph, labels, ids = result._walks.graph, result._walks.labels, result._walks.graph._ids
    assert found.length
    sets, options = _sets(labels, codes), result._walks.options
    traced = core.evidence(graph._core, sets, returned, position, found.length, found.top, options)
    classes = [
        Evidence(
            label,
            float(result.proba[position, code]),
            whole,
            Shares(ids, starts[0], starts[1] * whole),
            Shares(ids, ends[0], ends[1] * whole),
            tuple(Walk(_path(ids, path), chance, part * whole) for path, chance, part in walks),
        )
        for code, label, (whole, starts, ends, walks) in zip(
            codes, labels.classes[codes].tolist(), traced, strict=True
        )
    ]
    visited = (node for *_, walks in traced for path, _, _ in walks for node in path)
    return replace(
        found,
        label=classes[0].label,
        confidence=classes[0].probability,
        classes=tuple(classes),
        seed_labels=_seed_labels(ids, labels, visited),
    )


def _with_shortest_walk(
    found: Explanation, result: Classification, position: int, sets: SeedSets
) -> Explanation:
    graph, labels = result._walks.graph, result._walks.labels
    walk, from_seed, to_seed = core.nearest(graph._core, sets, position, result._walks.options)
    seed = f"seed of class {quoted(found.label)}" if found.classes else "seed"
    if walk is None:
        return replace(found, reason=_why_unreachable(graph, seed, from_seed, to_seed))
    seed_labels = {**found.seed_labels, **_seed_labels(graph._ids, labels, walk)}
    found = replace(found, shortest_walk=_path(graph._ids, walk), seed_labels=seed_labels)
    steps, there = len(walk) - 1, walk.index(position)
    nearest = found.nearest_seed
    reason = (
        f"The nearest {seed}{' on a round trip' * (not graph._core.symmetric)} is {quoted(nearest)}"
        f"{f', of class {quoted(seed_labels[nearest])}' * (not found.classes)}, "
        f"{counted(min(there, steps - there), 'step')} away. A walk must come from a seed and go "
        f"back to one, which takes length {steps}"
    )
    if found.length and steps > found.length:
        return replace(found, reason=f"{reason}, not {found.length}.")
    return replace(found, reason=f"{reason}, and is too unlikely to be shared out in float64.")


def _why_unreachable(graph: Graph, seed: str, from_seed: bool, to_seed: bool) -> str:
    if not (from_seed or to_seed) and graph._core.symmetric:
        return f"No {seed} is connected to it, so no walk of any length can reach it."
    if from_seed and to_seed:
        cause = "The seeds that lead to it and those that it leads to are of different classes"
    elif from_seed:
        cause = f"No path leads from it to a {seed}"
    else:
        cause = f"No path leads to it from a {seed}"
    return (
        f"{cause}, so no walk of any length can pass through it. To let walks go against the "
        "edges, read the graph as undirected (--undirected, or directed=False)."
    )


def _sets(labels: Labels, codes: list[int]) -> SeedSets:
    members = [labels.positions.compress(labels.codes == code) for code in codes]
    return SeedSets(np.cumsum([0, *map(len, members)], dtype=np.int64), np.concatenate(members))


def _path(ids: Ids, positions: list[int]) -> tuple[Any, ...]:
    return tuple(ids.take(np.array(positions, np.int64)).tolist())


def _seed_labels(ids: Ids, labels: Labels, visited: Iterable[int]) -> dict[Any, Any]:
    positions = list(dict.fromkeys(visited))
    codes = _codes_at(labels, positions)
    seeds = _path(ids, np.compress(codes >= 0, positions).tolist())
    return dict(zip(seeds, labels.classes[codes[codes >= 0]].tolist(), strict=True))
