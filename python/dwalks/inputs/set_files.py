"""A file's rows as sets of nodes, whose members may have weights."""

from __future__ import annotations

import re
from typing import Any, Literal

import numpy as np

from dwalks.errors import InputError
from dwalks.graph.columns import Column, as_objects, object_array, read_column
from dwalks.graph.graph import as_graph
from dwalks.graph.ids import Ids
from dwalks.graph.matching import are_nodes
from dwalks.graph.numbering import grouped
from dwalks.graph.sides import side_names, with_sides
from dwalks.inputs.faults import ReadError
from dwalks.inputs.gmt import has_tabs_of_gmt, is_gmt_as_csv, read_gmt
from dwalks.inputs.node_tables import composed, find_node, match_nodes, open_table, read_pairs
from dwalks.inputs.reading import Pick, Reading
from dwalks.inputs.source import LOG, PathOrFile, Source, opened
from dwalks.inputs.tables.dialect import TAB, Dialect, is_number, split_members
from dwalks.inputs.tables.fields import Choice, Field, Fields, doubt_about_weight, find_named_weight
from dwalks.inputs.tables.scan import Pairs
from dwalks.inputs.tables.text import sample_of
from dwalks.words import counted


def read_sets(
    path: PathOrFile,
    *,
    graph: Any = None,
    node: Pick = None,
    label: Pick = None,
    weight: Pick | Literal[False] = None,
    sep: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    sheet: Pick = None,
) -> dict[Any, Any]:
    """Reads sets of nodes, which may overlap, from a `node,set` table, a list of ids or a GMT file.

    Sets and members keep the order of the file, and members that are not in the graph stay. The
    options are those of `read_labels`; `label` is the column that names the set. A set is a list,
    or, if its members have scores, a mapping of node to weight. `weight` picks their column.

    >>> import io
    >>> read_sets(io.StringIO("node,set\\nx,repair\\ny,repair\\nx,growth\\n"))
    {'repair': ['x', 'y'], 'growth': ['x']}
    """
    dialect: dict[str, Any] = {"sep": sep, "header": header, "encoding": encoding, "sheet": sheet}
    given = Reading(node=node, label=label, weight=weight, **dialect)
    ids = None if graph is None else as_graph(graph)._ids
    with opened(path, given) as file:
        pairs, description = _read_pairs(file, ids)
        sets = _group(file, pairs)
    noun = "weighted member" if pairs.weights else "member"
    members = counted(sum(map(len, sets.values())), noun)
    LOG.info("%s: %s, %s (%s)", file.name, counted(len(sets), "set"), members, description)
    return sets


def _group(file: Source, pairs: Pairs) -> dict[Any, Any]:
    """The distinct members of each set."""
    nodes, classes = pairs.nodes, composed(file, pairs.classes)
    if not (names := as_objects(classes.values).tolist()):
        raise InputError("no node is in a set")
    rows, spans = grouped(classes.positions(), len(names))
    # A node that is in many sets is still one string.
    is_shared = len(rows) > 2 * len(nodes.values)
    members = (Column(as_objects(nodes.values), nodes.codes) if is_shared else nodes).objects(rows)
    if pairs.weights:
        weights = pairs.weights.objects(rows)
        sets = [_weighted(pairs, rows[span], members[span], weights[span]) for span in spans]
    elif _may_repeat(nodes, classes):
        sets = [list(dict.fromkeys(members[span])) for span in spans]
    else:
        sets = [members[span].tolist() for span in spans]
    return dict(zip(names, sets, strict=True))


def _may_repeat(nodes: Column, classes: Column) -> bool:
    """Whether a set may have a node twice. Sorting codes is faster than hashing strings."""
    cells = nodes.positions().astype(np.int64) * len(classes.values) + classes.positions()
    cells = cells[classes.positions() >= 0]
    is_rising = (cells[1:] > cells[:-1]).all()
    return not (nodes.are_distinct and (is_rising or np.diff(np.sort(cells)).all()))


def _weighted(pairs: Pairs, rows: Any, nodes: Any, weights: Any) -> Any:
    if len(members := dict(zip(nodes, weights, strict=True))) == len(rows):
        return members
    firsts: dict[Any, Any] = {}
    for row, node, weight in zip(rows, nodes, weights, strict=True):
        if firsts.setdefault(node, weight) != weight:
            problem = f"{node!r:.60} has the weights {firsts[node]} and {weight} in one set"
            raise ReadError(problem, pairs.place(row), "weight")
    return members


def _read_pairs(file: Source, ids: Ids | None) -> tuple[Pairs, str]:
    if has_tabs_of_gmt(file, ids):
        return read_gmt(file, Dialect(TAB), ids)
    sample = None if file.format == "parquet" else sample_of(file, "sets")
    if sample and is_gmt_as_csv(file, sample.dialect, ids):
        return read_gmt(file, sample.dialect, ids)
    table = open_table(file, "sets", ids, sample)
    node, label, _ = choice = _choose(table.fields, file.reading, ids)
    pairs, description = read_pairs(table, choice), table.fields.describe(choice, "node", "set")
    if label is node:
        pairs.classes = Column(object_array([file.stem]), np.zeros(len(pairs.nodes), np.int32))
        description = f"one set, from {node}"
    named = np.count_nonzero(pairs.classes.positions() >= 0)
    if label.at < node.at and len(pairs.nodes) > named == len(pairs.classes.values):
        file.warn(
            "each set is named once, and the rows that name none are skipped: if a name stands "
            "for the rows below it, as a merged cell does, fill it in"
        )
    if joint := _find_joint(node, ids):
        pairs = _with_row_for_each_member(pairs, joint)
    if ids is not None:
        match_nodes(pairs, ids, must_match=False)
        if node.title in side_names(ids):
            pairs.nodes = read_column(with_sides(ids, pairs.nodes, "the sets", node.title), "")
    if not (joint or label is node or file.reading.label or label.name.class_rank()):
        _refuse_lone_members(pairs, label, ids)
    return pairs, f"{table}; {description}"


def _with_row_for_each_member(pairs: Pairs, joint: str) -> Pairs:
    cells = [split_members(cell or "", joint) for cell in pairs.nodes.take()]
    rows = np.repeat(np.arange(len(cells)), list(map(len, cells)))
    nodes = read_column([member for members in cells for member in members], "the members")
    classes = Column(pairs.classes.values, pairs.classes.positions()[rows])
    weights = pairs.weights and Column(pairs.weights.objects(rows))
    return Pairs(nodes, classes, weights, np.take(pairs.lines, rows), pairs.line_count, pairs.unit)


def _refuse_lone_members(pairs: Pairs, label: Field, ids: Ids | None) -> None:
    """A column that gives each member a set of its own more likely holds scores or captions."""
    sets, rows = len(pairs.classes.values), np.count_nonzero(pairs.classes.positions() >= 0)
    if 2 * sets > rows > 1 and not label.is_numeric and are_nodes(ids, label.values).mean() > 0.5:
        problem = f"{label} holds nodes too, as if each column were a set"
        advice = f"give each member a row with its set, or say --label {label.at + 1}"
        raise ReadError(problem, "", "label", advice)
    may_be_scores = label.is_numeric and not label.distinct <= {"0", "1", "2"}
    if sets == rows > 2 or (may_be_scores and (sets == rows > 1 or 2 * sets > rows > 20)):
        problem = f"by {label}, nearly every member has a set of its own"
        advice = f"say --label {label.at + 1} for sets, or --weight {label.at + 1} for scores"
        raise ReadError(problem, "", "weight", advice)


def _choose(fields: Fields, reading: Reading, ids: Ids | None) -> Choice:
    label, weight = fields.pick(reading.label, "label"), fields.pick(reading.weight_pick, "weight")
    if (node := fields.pick(reading.node, "node")) is None:
        node = find_node(fields, ids, label, weight)
        if not (node.name.node_rank() or are_nodes(ids, node.values).any()):
            node = next((f for f in fields.besides(label, weight) if _find_joint(f, ids)), node)
    # A column of scores is never a column of names.
    scores = [field for field in fields.besides(node, label) if _holds_scores(field)]
    if label is None:
        label = fields.find_label(node, weight, *scores)
        counts_rows = label.is_index and len(label.distinct) == len(label.values)
        is_idle = counts_rows or label.name.is_remark() or not (label.values or label.title)
        label = node if is_idle and (scores or label.title is not None) else label
    if reading.weight is None and scores and not _find_joint(node, ids):
        weight = find_named_weight(scores)
        are_codes = 2 * len(scores[0].distinct) < len(scores[0].values) > 10
        if not fields.are_named and len(scores) == 1 and not (are_codes and label is node):
            weight = scores[0]
        elif not weight and label is node:
            raise doubt_about_weight(scores, "could be scores to weigh the members by, or not")
    return Choice(node, label, weight)


def _holds_scores(field: Field) -> bool:
    has_fractions = re.search(r"[.,]\d*[1-9]|[eE]-", " ".join(field.distinct))
    is_named = not field.name.class_rank() and bool(has_fractions or field.name.weight_rank())
    return is_named and field.is_numeric


def _find_joint(field: Field, ids: Ids | None) -> str | None:
    """The character that joins several members in a cell, as in `TP53,BRCA1`."""
    cells = field.values
    if ids is None:
        # `Curie, Marie` is one id.
        are_lists = any(re.search(r",\S|,.*,|', '", cell) and not is_number(cell) for cell in cells)
        return "," if are_lists and 2 * sum("," in cell for cell in cells) > len(cells) else None
    for joint in ",;|/ ":
        if not (joined := [cell for cell in cells if joint in cell][:20]):
            continue
        parts = [part for cell in joined for part in split_members(cell, joint)]
        if are_nodes(ids, parts).sum() > len(joined) and not are_nodes(ids, joined).any():
            return joint
    return None
