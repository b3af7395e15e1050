"""A file's ids as a graph spells them: the text `7` is the node 7 if the graph has integers."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwalks.graph.columns import Column, Texts, object_array
from dwalks.graph.ids import Ids
from dwalks.graph.sides import sides_of, spelled


def spelled_as(ids: Ids, values: list[Any]) -> list[Any]:
    """Each value as the graph would spell it. One that has no such spelling stays as it is."""
    if ids.kind == "text":
        are_texts = set(map(type, values)) <= {str, type(None)}
        if are_texts:
            return values
        # Text that was written from floats has `7.0`.
        spell = str if (ids.find(list(map(str, values[:100]))) >= 0).any() else spelled
        return [None if it is None else spell(it) for it in values]
    if ids.kind == "integer":
        with suppress(TypeError, ValueError):
            # The usual case, several times as fast as a pattern for each.
            if (digits := "".join(values)).isascii() and digits.isdigit():
                return list(map(int, values))
        whole = re.compile(r"([-+]?[0-9]{1,40})(?:\.0*)?").fullmatch
        return [int(m[1]) if isinstance(v, str) and (m := whole(v)) else v for v in values]
    nodes = ids.to_array().tolist()
    spellings = {str(node): node for node in nodes} | {node: node for node in nodes}
    return [spellings.get(value, spellings.get(str(value), value)) for value in values]


def respelled(ids: Ids, nodes: Column) -> Column:
    """`spelled_as` for a column. Text for a graph of text needs no Python string."""
    if ids.kind == "text" and isinstance(nodes.values, Texts):
        return nodes
    return Column(object_array(spelled_as(ids, nodes.take())))


def are_nodes(ids: Ids | None, values: Any) -> NDArray[np.bool_]:
    """Whether each value names a node, with or without the prefix of its side."""
    if ids is None:
        return np.zeros(len(values), bool)
    values, sides = spelled_as(ids, list(values)), sides_of(ids)
    everywhere = [ids, *(sides.ids.values() if sides else ())]
    return np.asarray(np.max([own.find(values) for own in everywhere], axis=0) >= 0)


def node_numbers(ids: Ids | None) -> range | None:
    """From 0 or 1 to the largest id, if the nodes are numbered."""
    if not ids or not str(ids.take(np.arange(1))[0]).isdecimal():
        return None
    nodes = list(map(str, ids.to_array().tolist()))
    if not all(node.isdecimal() and len(node) < 19 for node in nodes):
        return None
    return range(0 if "0" in nodes else 1, max(map(int, nodes)) + 1)


def split_members(cell: str, joints: str) -> list[str]:
    """The ids in a cell, between any of `joints`. pandas writes a list as `['a', 'b']`."""
    edges = "[]{}'\" " if cell[:1] + cell[-1:] in ("[]", "{}") else None
    return [bare for part in re.split(f"[{joints}]", cell) if (bare := part.strip(edges))]
