"""A file's rows as the class of each node."""

from __future__ import annotations

import shlex
from collections.abc import Iterable
from typing import Any

import numpy as np

from dwalks.errors import InputError
from dwalks.graph.columns import as_objects, read_column
from dwalks.graph.graph import as_graph
from dwalks.graph.ids import Ids
from dwalks.graph.matching import node_numbers
from dwalks.graph.sides import with_sides
from dwalks.inputs.faults import ReadError
from dwalks.inputs.markers import find_markers, plain
from dwalks.inputs.node_tables import (
    Table,
    composed,
    find_node,
    match_nodes,
    open_table,
    read_pairs,
    refuse_false_nodes,
)
from dwalks.inputs.reading import Pick, Reading
from dwalks.inputs.source import LOG, PathOrFile, Source, opened
from dwalks.inputs.tables.fields import Choice
from dwalks.inputs.tables.scan import Pairs
from dwalks.words import counted, examples


def read_labels(
    path: PathOrFile,
    *,
    graph: Any = None,
    node: Pick = None,
    label: Pick = None,
    unlabelled: str | int | Iterable[str | int] | None = None,
    sep: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    sheet: Pick = None,
) -> dict[Any, Any]:
    """Reads a table of nodes and their classes. A node with an empty label gets None.

    Args:
        path: A table as for `read_graph`, and so are `sep`, `header`, `encoding` and `sheet`.
        graph: Gives the nodes the type of this graph's ids, and helps to tell a header from data.
            If its nodes are numbered from 0 or 1, the file may have just one label a line.
        node: The column of nodes, by its name or its position from 1.
        label: The column of classes.
        unlabelled: The class, or classes, that mean "no label". Without it, a class such as
            "unknown" or "NA" is refused as ambiguous. With "", every class is a real one.

    >>> import io
    >>> read_labels(io.StringIO("node,label\\nx,red\\ny,\\nz,?\\n"), unlabelled="?")
    {'x': 'red', 'y': None, 'z': None}
    """
    given = Reading(node=node, label=label, sep=sep, header=header, encoding=encoding, sheet=sheet)
    ids = None if graph is None else as_graph(graph)._ids
    with opened(path, given) as file:
        return _read(file, ids, unlabelled)


def _read(file: Source, ids: Ids | None, unlabelled: Any) -> dict[Any, Any]:
    reading, table = file.reading, open_table(file, "labels", ids)
    label = table.fields.pick(reading.label, "label")
    node = table.fields.pick(reading.node, "node") or find_node(table.fields, ids, label)
    if node is label and len(table.fields) > 1:
        raise InputError("the nodes and the labels must be different columns")
    choice = Choice(node, label := label or table.fields.find_label(node))
    pairs = read_pairs(table, choice)
    if label is node:
        pairs.nodes = read_column(_nodes_by_line(table, pairs, ids), "the nodes")
    elif reading.node is None:
        refuse_false_nodes(node, len(pairs.nodes), ids)
    if ids is not None:
        match_nodes(pairs, ids, must_match=True)
        pairs.nodes = read_column(with_sides(ids, pairs.nodes, "the labels", node.title), "")
    pairs.classes = composed(file, pairs.classes, _unlabelled_classes(pairs, unlabelled))
    if not (class_count := len(pairs.classes.values)):
        raise InputError("no node has a label")
    labels, count = _by_node(pairs)
    is_all = node.title == "Id" or (ids is not None and class_count > max(3, 0.9 * len(ids)))
    if class_count == count > 2 and is_all and reading.label is None:
        problem = f"each node has a label of its own, so {label} may hold captions, not classes"
        raise ReadError(problem, option="label", advice="choose the column with --label")
    found = f"{counted(count, 'label')} in {counted(class_count, 'class')}"
    columns = table.fields.describe(choice, "node", "label")
    LOG.info("%s: %s (%s; %s)", file.name, found, table, columns)
    return labels


def _by_node(pairs: Pairs) -> tuple[dict[Any, Any], int]:
    """Each node's class, and the number of nodes that have one."""
    nodes, classes = pairs.nodes.objects(), pairs.classes.objects()
    # Once a dict has had a key that is no string, it stores its keys' hashes, and grows faster.
    labels: dict[Any, Any] = {None: None}
    labels.update(zip(nodes, classes, strict=True))
    del labels[None]
    if len(labels) == len(nodes):
        return labels, int(np.count_nonzero(pairs.classes.positions() >= 0))
    firsts: dict[Any, int] = {}
    for row, (node, name) in enumerate(zip(nodes, classes, strict=True)):
        if name is not None:
            first = firsts.setdefault(node, row)
            if (other := classes[first]) != name:
                problem = f"node {node!r:.60} is labelled {name!r:.60}, but {other!r:.60} on "
                problem += f"{pairs.place(first)}; a node can have only one class"
                raise ReadError(problem, pairs.place(row))
            labels[node] = name
    return labels, len(firsts)


def _nodes_by_line(table: Table, pairs: Pairs, ids: Ids | None) -> Any:
    """One label a line, for numbered nodes. A blank line may stand for a node without a label."""
    if not (numbers := node_numbers(ids)):
        problem = "two columns are needed, a node and its label, unless a graph numbers its nodes"
        raise ReadError(problem, option="sep")
    start = table.top_line + 1 if table.has_header else 1
    # With one line too many, a blank one may be a node, and the first a header.
    may_be_header = table.top_is == "likely data" and pairs.line_count == len(numbers) + 1
    if len(codes := pairs.classes.positions()) == len(numbers):
        if not (may_be_header and np.count_nonzero(codes == codes[0]) == 1):
            return numbers
    elif pairs.line_count + 1 - start == len(numbers):
        return numbers.start + np.asarray(pairs.lines) - start
    raise ReadError(
        f"there are {counted(len(pairs.lines), 'label')}, one a line, for the nodes "
        f"{numbers[0]} to {numbers[-1]}",
        option="header",
        advice="give each label its node, or say --header if the first line is no label",
    )


def _unlabelled_classes(pairs: Pairs, unlabelled: Any) -> set[Any]:
    """Those that mean "no label". Only the user can say that a class does."""
    classes = as_objects(pairs.classes.values).tolist()
    if unlabelled is not None:
        is_many = isinstance(unlabelled, Iterable) and not isinstance(unlabelled, str)
        named = {plain(name) for name in (unlabelled if is_many else [unlabelled]) if name != ""}
        return {name for name in classes if plain(name) in named}
    if markers := find_markers(classes):
        options = " ".join(f"--unlabelled {shlex.quote(str(name))}" for name in markers[:5])
        raise ReadError(
            f"{examples(markers, 5)} may be a class or mean that the node has no label",
            pairs.place(pairs.classes.take().index(markers[0])),
            "unlabelled",
            f"say {options} for no label, or --unlabelled '' for a class",
        )
    return set()
