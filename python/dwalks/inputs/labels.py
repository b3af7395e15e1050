"""Labels in any form, as the seeds of each class.

Every form becomes a column of classes and the position of each row's node. From there all go one
way: `encode_classes`, then `assemble_labels`.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from dwalks.errors import InputError
from dwalks.graph.columns import Column, column_names, is_from, named_columns, read_column
from dwalks.graph.graph import Graph
from dwalks.graph.ids import Ids, ids_from
from dwalks.graph.matching import find_twin, match
from dwalks.graph.numbering import grouped, number
from dwalks.graph.sides import rows_of_side, side_names
from dwalks.inputs.markers import are_signs, find_markers, warn_of_look_alikes
from dwalks.inputs.sets import SeedSets
from dwalks.words import counted, examples, warn


@dataclass(frozen=True)
class Labels:
    """Checked labels, for one graph."""

    classes: NDArray[Any]
    """Sorted, with the values that went in."""
    positions: NDArray[np.int64]
    """The seeds' positions in the graph, ascending."""
    codes: NDArray[np.int64]
    """Each seed's index into `classes`."""
    extra_ids: NDArray[Any]
    """The nodes that only the labels name, in their order there."""
    extra_codes: NDArray[np.int64]
    """Each extra node's index into `classes`, or -1 if it is unlabelled."""

    def seed_sets(self) -> SeedSets:
        """One set for each class."""
        order, spans = grouped(self.codes, len(self.classes))
        return SeedSets(np.array([0, *(span.stop for span in spans)]), self.positions[order])


def resolve_labels(graph: Graph, labels: Any, quiet: bool = False) -> Labels:
    """Checks labels in any form against the graph. `quiet` leaves out `warn_of_extra_nodes`."""
    if isinstance(labels, Labels):
        return labels
    ids, extra_ids = graph._ids, np.zeros(0, object)
    if is_from(labels, "pandas", "DataFrame") and labels.shape[1] == 1:
        labels = labels.iloc[:, 0]
    if isinstance(labels, Mapping):
        positions, extra_ids = match(ids, labels.keys(), "the labels")
        classes, codes = encode_classes(labels.values(), "mapping")
    elif is_from(labels, "pandas", "Series"):
        _refuse_row_numbers(ids, labels.index)
        positions, extra_ids = match(ids, labels.index, "the labels", labels.index.name)
        classes, codes = encode_classes(labels, "table")
    elif names := column_names(labels):
        key = next((name for name in ["node", *side_names(ids)] if name in names), "node")
        nodes, column = named_columns(labels, key, "label")
        positions, extra_ids = match(ids, nodes, "the labels", key)
        classes, codes = encode_classes(column, "table")
    else:
        column = _read_array(labels)
        positions = _rows_of_array(ids, len(column))
        if column.codes is None and column.values.dtype.kind == "i" and len(column):
            # Most rows are -1, and one of those says as much about the classes as all.
            is_kept = np.asarray(column.values) != -1
            is_kept[is_kept.argmin()] = True
            rows = np.flatnonzero(is_kept)
            positions, column = positions[rows], Column(column.values[rows])
        classes, codes = encode_classes(column, "array")
    resolved = assemble_labels(ids, positions, extra_ids, classes, codes)
    if not quiet:
        warn_of_extra_nodes(resolved)
    return resolved


def warn_of_extra_nodes(labels: Labels) -> None:
    if count := len(labels.extra_ids):
        nodes = f"{counted(count, 'node')} in the labels {'is' if count == 1 else 'are'}"
        warn(f"{nodes} not in the graph: {examples(labels.extra_ids)}")


def _refuse_row_numbers(ids: Ids, index: Any) -> None:
    """With the ids 1..n, a bare column of a table would give each node its neighbour's label."""
    is_default = is_from(index, "pandas", "RangeIndex") and index.name is None and index.start == 0
    if is_default and len(index) == len(ids) and ids.find(index).min(initial=0) < 0:
        raise InputError(
            f"the labels' index is just the row numbers, but the nodes are {ids.examples()}: "
            "index the labels by node, as with set_index"
        )


def _read_array(labels: Any) -> Column:
    if isinstance(labels, str | Set) or not hasattr(labels, "__len__"):
        hint = ": to open a file, use dwalks.read_labels" * isinstance(labels, str | os.PathLike)
        raise InputError(f"labels must map nodes to classes, not be {labels!r:.60}{hint}")
    is_list = isinstance(labels, list | tuple) and len(labels)
    if is_list and all(isinstance(item, tuple) and len(item) == 2 for item in labels):
        if len({repr(first) for first, _ in labels}) == len(labels):
            raise InputError("the labels look like (node, class) pairs: pass dict(labels)")
    elif is_list and all(isinstance(item, list) and len(item) == 1 for item in labels):
        labels = [item for (item,) in labels]
    return read_column(labels, "labels")


def _rows_of_array(ids: Ids, count: int) -> NDArray[np.int64]:
    if (positions := rows_of_side(ids, count)) is not None:
        return positions
    if not ids.are_positions:
        raise InputError(
            f"an array of labels needs the nodes 0..n-1, but these are {ids.examples()}: "
            "pass a mapping, such as dict(zip(graph.nodes, labels))"
            + ", or keep nodes without an edge by from_edges(..., nodes=range(n))"
            * (ids.kind == "integer")
        )
    if count != len(ids):
        raise InputError(
            f"there are {counted(count, 'label')} for {counted(len(ids), 'node')}: give "
            "each node one, with -1 or None for unlabelled, or pass a mapping of node to class"
        )
    return np.arange(count)


def encode_classes(
    labels: Any, form: Literal["mapping", "table", "array", "samples"]
) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """The sorted classes, and each row's index into them, or -1 if it is unlabelled.

    In a mapping, every marker is a class. In an array, and for scikit-learn's samples, the number
    -1 means unlabelled. Any other marker is refused.
    """
    column = read_column(labels, "labels")
    dtype = column.values.dtype
    if dtype.kind == "b":
        column = Column(np.asarray(column.values).view(np.uint8), column.codes)
    ids, (codes,) = number([column])
    found = ids.to_array().astype(dtype) if dtype.kind in "biuf" else ids.to_array()
    names = {code: name for code, name in enumerate(found.tolist()) if name != ""}
    if not are_signs(list(names.values())):
        if form in ("array", "samples"):
            names = {code: name for code, name in names.items() if name != -1}
    elif form == "array":
        raise InputError(
            "an array of just -1 and 1 is ambiguous, since -1 may be a class or mean unlabelled: "
            "if it is a class, rename it, or pass a mapping of node to class"
        )
    kept = _sorted(names)
    if form != "mapping":
        if markers := find_markers(list(names.values())):
            raise InputError(
                f"{examples(markers, 5)} may be a class or mean that the node has no label: for no "
                "label use None, as labels.where(labels != marker) does in pandas; for a class, "
                + ("rename it" if form == "samples" else "pass a dict of node to class")
            )
        warn_of_look_alikes(names.values(), warn)
    recoded = np.full(len(found) + 1, -1, np.int32)
    recoded[kept] = np.arange(len(kept))
    return found[kept], recoded[codes]


def _sorted(names: dict[int, Any]) -> list[int]:
    try:
        return sorted(names, key=names.__getitem__)
    except TypeError:
        if pair := find_twin(ids_from(names.values()), list(names.values())):
            message = f"the labels hold both {pair[0]!r} and {pair[1]!r}: give the classes one type"
            raise InputError(message) from None
        return sorted(names, key=lambda code: (isinstance(names[code], str), str(names[code])))


def assemble_labels(
    ids: Ids,
    positions: NDArray[np.int64],
    extra_ids: NDArray[Any],
    classes: NDArray[Any],
    codes: NDArray[np.int32],
) -> Labels:
    """From the results of `match` and `encode_classes`."""
    positions, codes = positions.compress(codes >= 0), codes.compress(codes >= 0)
    if not len(codes):
        raise InputError("there are no seeds: no node has a label")
    if positions.min() >= len(ids):
        raise InputError(
            "no labelled node is in the graph: the labels name "
            f"{examples(extra_ids[positions[:4] - len(ids)])} and the graph has {ids.examples()}"
        )
    by_node = np.full(len(ids) + len(extra_ids), -1, np.int32)
    by_node[positions] = codes
    for row in np.flatnonzero(by_node[positions] != codes)[:1]:
        (node,) = ids.extended(extra_ids).take(positions[[row]]).tolist()
        one, other = classes[[codes[row], by_node[positions[row]]]].tolist()
        raise InputError(f"node {node!r} is labelled both {one!r} and {other!r}")
    seeds = np.flatnonzero(by_node[: len(ids)] >= 0)
    own, extra = (part.astype(np.int64) for part in (by_node[seeds], by_node[len(ids) :]))
    return Labels(classes, seeds, own, extra_ids, extra)
