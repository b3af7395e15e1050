"""One set as its members and their weights, from a collection of ids or from a score for each."""

from __future__ import annotations

from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwalks.errors import InputError
from dwalks.graph.columns import is_from, read_column
from dwalks.graph.graph import Graph

_FEW = 5
"""A list of so few integers may just repeat its ids."""


class Scored(NamedTuple):
    """A set whose ids may repeat, each with a score."""

    ids: list[Any]
    scores: list[Any]


def read_members(graph: Graph, members: Any) -> tuple[Any, NDArray[np.float64] | None]:
    """A list or array of ids, and their weights if they have any. Zero is no member."""
    if isinstance(members, Scored):
        return _weighted(*members)
    if not isinstance(members, list | tuple):
        if isinstance(members, str | bytes) or not hasattr(members, "__iter__"):
            raise InputError(
                f"each set must be a collection of ids, but one is just {members!r:.60}: "
                "write a single set as [[id, ...]], or as [{id: weight, ...}]"
            )
        if len(shape := getattr(members, "shape", [0])) != 1:
            raise InputError(f"a set must have one dimension, but one has the shape {shape}")
        if isinstance(members, Mapping):
            # NetworkX's views of nodes map them to their attributes.
            if all(isinstance(value, Mapping) for value in members.values()):
                return list(members), None
            return _weighted(list(members), list(members.values()))
        if is_from(members, "pandas", "Series"):
            if _has_scores_by_index(graph, members):
                return _weighted(members.index.tolist(), members.tolist())
            return _as_list(members), None
        members = members if isinstance(members, np.ndarray) else _as_list(members)
    if _has_score_for_each_node(graph, members):
        positions = np.flatnonzero(members)
        return _weighted(graph._ids.take(positions), np.asarray(members)[positions])
    return members, None


def _as_list(members: Any) -> list[Any]:
    # NumPy would give their dates and UUIDs other types.
    if is_from(members, "polars", "Series"):
        return list(members.to_list())
    if is_from(members, "pyarrow", "Array", "ChunkedArray"):
        return list(members.to_pylist())
    return read_column(members, "a set").take() if hasattr(members, "__array__") else list(members)


def _weighted(ids: Any, values: Any) -> tuple[list[Any], NDArray[np.float64]]:
    ids = list(ids) if isinstance(ids, list) else ids.tolist()
    for node, value in zip(ids, values, strict=True):
        if not isinstance(value, Real | Decimal | np.bool_) or not 0 <= float(value) < np.inf:
            raise InputError(
                f"a member's weight must be a number from 0 up, but {node!r:.60} has "
                f"{value!s:.60}: drop missing scores, and take the size of signed ones"
            )
    weights = np.array(values, np.float64)
    return [ids[slot] for slot in np.flatnonzero(weights)], weights[weights > 0]


def _cannot_be_ids(graph: Graph, values: NDArray[Any]) -> bool:
    """Whether these are flags, fractions or mostly zeros, as no list of this graph's ids is."""
    if values.ndim != 1 or values.dtype.kind not in "biuf":
        return False
    if values.dtype.kind == "b" or (np.isfinite(values) & (values != values.round())).any():
        return graph._ids.kind != "object" or bool((graph._ids.find(values) < 0).any())
    is_flags = ((values == 0) | (values == 1)).all()
    return len(values) > 2 and bool(is_flags or 2 * np.count_nonzero(values) < len(values))


def _has_score_for_each_node(graph: Graph, members: Any) -> bool:
    if len(members) != graph.node_count:
        is_array = isinstance(members, np.ndarray) and members.dtype.kind in "iuf"
        if is_array and len(members) > 2 and members.max() <= 1 and np.isin(members, (0, 1)).all():
            raise InputError(
                f"a set is an array of {len(members):,} zeros and ones, but a mask needs one for "
                f"each of the {graph.node_count:,} graph.nodes"
            )
        return False
    if not isinstance(members, np.ndarray):
        if not all(isinstance(value, Real | np.bool_) for value in members):
            return False
        if len(members) <= _FEW and set(map(type, members)) == {int}:
            return False
    if _cannot_be_ids(graph, values := np.asarray(members)):
        return True
    if values.dtype.kind in "iuf" and len(values) > max(_FEW, len(np.unique(values))):
        raise InputError(
            f"a set has a whole number for each of the {len(values):,} nodes, which could be ids "
            "or scores: pass set(ids), or dict(zip(graph.nodes, scores))"
        )
    return False


def _has_scores_by_index(graph: Graph, series: Any) -> bool:
    """A Series is either a column of ids, or a score for each id in its index."""
    if series.dtype.kind not in "biuf" or not len(series):
        return False
    if _cannot_be_ids(graph, np.array(series.dropna().tolist())):
        return True
    if not (graph._ids.find(series.index.tolist()) >= 0).any():
        return False
    if series.index.dtype.kind not in "iu":
        return True
    is_column = series.name is not None or is_from(series.index, "pandas", "RangeIndex")
    if series.dtype.kind != "f" and is_column and series.index.name is None:
        return False
    raise InputError(
        "a set is a Series of whole numbers, which could be its members or their scores: "
        "pass series.tolist() for members, or series.to_dict() for scores"
    )
