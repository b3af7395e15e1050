"""Finds the nodes that labels, features or a question name, however a file spells them."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwalks.errors import InputError
from dwalks.graph.columns import Column, object_array, read_column
from dwalks.graph.ids import Ids, is_whole
from dwalks.graph.sides import sides_of, spelled, with_sides

_TWIN_SAMPLE = 10_000


def match(
    ids: Ids, nodes: Any, what: str, side: Any = None
) -> tuple[NDArray[np.int64], NDArray[Any]]:
    """The position of each of `nodes`, and the extra nodes, which are not among `ids`.

    Extra nodes take the positions after the graph's, in the order first seen. `what` names the
    input in messages, and `side` is as for `with_sides`.
    """
    column = read_column(with_sides(ids, nodes, what, side), f"the nodes of {what}")
    if (row := column.first_missing()) is not None:
        raise InputError(f"{what} have no node (None or NaN) at position {row}")
    positions = ids.find(column)
    absent = np.flatnonzero(positions < 0)
    extra: dict[Any, int] = {}
    try:
        positions[absent] = [
            extra.setdefault(n, len(ids) + len(extra)) for n in column.take(absent)
        ]
    except TypeError as error:
        raise InputError(f"node ids must be hashable: {error}") from None
    refuse_twins(ids, list(extra), what)
    return positions, object_array(extra)


def locate(ids: Ids, node: Any) -> tuple[int, Any]:
    """One node's position, and its id as the graph spells it. 3 will do for "3"."""
    (asked,) = with_sides(ids, [node], "the node")
    for position in ids.find([asked, _twin(asked)]).tolist():
        if position >= 0:
            return position, ids.take(np.array([position])).tolist()[0]
    hint = f"the graph has {ids.examples()}"
    if isinstance(node, str):
        bare = node.strip()
        forms = [bare, bare.lower(), bare.upper(), bare.title(), bare.lstrip("0")]
        forms += [unicodedata.normalize("NFC", bare), unicodedata.normalize("NFD", bare)]
        if len(known := np.flatnonzero(ids.find(forms) >= 0)):
            hint = f"did you mean {forms[known[0]]!r:.80}?"
    raise InputError(f"there is no node {node!r:.80}: {hint}")


def find_twin(ids: Ids, others: Any) -> tuple[Any, Any] | None:
    """One of `others` and the id that is its twin, as 3 and "3" are, if there is such a pair."""
    sample = [it.item() if isinstance(it, np.number) else it for it in others[:_TWIN_SAMPLE]]
    matches = np.flatnonzero(ids.find(list(map(_twin, sample))) >= 0)
    return (sample[matches[0]], _twin(sample[matches[0]])) if len(matches) else None


def refuse_twins(ids: Ids, missing: Any, what: str) -> None:
    """Refuses ids that miss the graph only by being numbers in place of text, or the reverse."""
    if pair := find_twin(ids, missing):
        given, node = pair
        kinds = ("text", "a number") if isinstance(given, str) else ("a number", "text")
        raise InputError(
            f"{what} name the node {given!r} ({kinds[0]}), but the graph's id is {node!r} "
            f"({kinds[1]}): convert them with {type(node).__name__}()"
        )


def _twin(item: Any) -> str | int | None:
    if isinstance(item, str):
        digits = item.removeprefix("-")
        return int(item) if digits.isascii() and digits.isdigit() and len(digits) <= 20 else None
    return str(int(item)) if is_whole(item) else None


def spelled_as(ids: Ids, values: list[Any]) -> list[Any]:
    """Each value as the graph would spell it, if it can: the text `7` may be the integer 7."""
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
    """`spelled_as` for a column. One of the graph's own kind needs no Python object."""
    if (ids.kind, nodes.values.dtype.kind) in [("text", "U"), ("integer", "i")]:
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
