"""Columns of edges, as ids and positions."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from dwalks._core.graph import CoreGraph
from dwalks.errors import InputError
from dwalks.graph.columns import Column, read_column
from dwalks.graph.ids import Ids, ids_from
from dwalks.graph.matching import find_twin, refuse_twins
from dwalks.graph.matrices import from_entries
from dwalks.graph.numbering import number
from dwalks.graph.sides import join_sides


class Edges(NamedTuple):
    """A row whose source or target has the position -1 only names its other end."""

    ids: Ids
    sources: Any
    targets: Any
    weights: Any = None

    def shared_ids(self) -> list[Any]:
        """The first few ids that are both a source and a target."""
        is_end = np.zeros((2, len(self.ids) + 1), bool)
        is_end[0][self.sources] = is_end[1][self.targets] = True
        return list(self.ids.take(np.flatnonzero(is_end[:, :-1].all(axis=0))[:100]).tolist())

    def to_core(self, directed: bool) -> CoreGraph:
        _, *ends, weights = self
        if min(end.min(initial=0) for end in ends) < 0:
            kept = np.minimum(*ends) >= 0
            ends, weights = [end[kept] for end in ends], None if weights is None else weights[kept]
        return from_entries(len(self.ids), ends, weights, directed)


def number_edges(
    source: Any, target: Any, weight: Any, nodes: Any = None, sides: Any = None, no_id: Any = None
) -> Edges:
    """With the names of two `sides`, sources and targets are different nodes."""
    given = {"source": source, "target": target} | ({} if weight is None else {"weight": weight})
    columns = {name: read_column(column, name) for name, column in given.items()}
    if len({len(column) for column in columns.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(column)}" for name, column in columns.items())
        raise InputError(f"the columns must be equally long, but {lengths}")
    for name, column in columns.items():
        if (row := column.first_missing()) is not None:
            raise InputError(f"{name} has no value (None, null or NaN) at position {row}")
    ends = [columns["source"], columns["target"]]
    for end in ends:
        _refuse_rounded(end.values)
    if no_id is not None:
        gaps = ids_from([no_id])
        ends = [replace(e, codes=np.where(gaps.find(e) < 0, e.positions(), -1)) for e in ends]
    if sides:
        (first, (sources,)), (second, (targets,)) = number(ends[:1]), number(ends[1:])
        ids = join_sides([first, second], sides, ("source", "target"))
        targets = np.where(targets < 0, -1, targets + len(first))
        ends = [Column(ids.values, sources), Column(ids.values, targets)]
    elif nodes is None:
        ids, (sources, targets) = number(ends)
        _refuse_mixed_types(ids)
    if nodes is not None:
        ids = ids_from(nodes)
        sources, targets = (_find_all(ids, column) for column in ends)
    if weight is not None:
        weight = columns["weight"]
        weight = weight.values if weight.codes is None else weight.values[weight.codes]
    return Edges(ids, sources, targets, weight)


def _refuse_rounded(values: Any) -> None:
    if values.dtype.kind == "f" and len(values):
        largest = np.abs(values).max()
        if np.spacing(largest) > 1:
            raise InputError(
                f"an id such as {largest} may have lost digits, as a long number does in a column "
                "of floats: keep the ids as integers or text"
            )


def _refuse_mixed_types(ids: Ids) -> None:
    if ids.kind == "object":
        numbers = [node for node in ids.to_array() if isinstance(node, int | float | np.number)]
        if pair := find_twin(ids, numbers):
            raise InputError(
                f"the edges name both the number {pair[0]!r} and the text {pair[1]!r}: "
                "give source and target one type"
            )


def _find_all(ids: Ids, column: Column) -> Any:
    positions = ids.find(column)
    if missing := column.take(np.flatnonzero(positions < 0)[:1]):
        refuse_twins(ids, missing, "the edges")
        raise InputError(f"an edge names {missing[0]!r}, which is not in nodes")
    return positions
