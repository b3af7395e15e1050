"""What the tables of labels, sets and features share: a column of nodes, to match with a graph."""

from __future__ import annotations

from collections.abc import Container
from typing import Any, TypeAlias
from unicodedata import normalize

import numpy as np

from dwalks.errors import InputError
from dwalks.graph.columns import Column, as_objects, object_array
from dwalks.graph.ids import Ids
from dwalks.graph.matching import are_nodes, node_numbers, respelled
from dwalks.inputs.faults import ReadError
from dwalks.inputs.markers import warn_of_look_alikes
from dwalks.inputs.source import Source
from dwalks.inputs.tables.dialect import SPACES, Sample, is_number
from dwalks.inputs.tables.fields import Choice, Field, Fields
from dwalks.inputs.tables.header import Kind
from dwalks.inputs.tables.parquet import ParquetTable
from dwalks.inputs.tables.scan import Pairs
from dwalks.inputs.tables.text import TextTable, sample_of
from dwalks.words import examples

Table: TypeAlias = TextTable | ParquetTable


def open_table(file: Source, kind: Kind, ids: Ids | None, sample: Sample | None = None) -> Table:
    if file.format == "parquet":
        return ParquetTable(file)
    sample = sample or sample_of(file, kind)
    if sample.dialect.separator == SPACES and file.reading.sep is None and kind != "features":
        # With one cell a line, `Neural Networks` is one label, and `New York` one member.
        lines = sample_of(file, kind, "tab")
        if kind == "labels":
            are_words = not any(is_number(cell) for row in sample.rows for cell in row.cells)
            are_whole = are_words and node_numbers(ids) is not None
        else:
            firsts = [row.cells[0] for row in lines.plain]
            are_whole = bool(2 * are_nodes(ids, firsts).sum() > len(firsts))
            are_whole |= 2 * sum(row.width > 1 for row in sample.plain) < len(sample.plain)
        sample = lines if are_whole else sample
    return TextTable(file, kind, sample, ids)


def find_node(fields: Fields, ids: Ids | None, *taken: Field | None) -> Field:
    """Under a header that does not say which column has the nodes, the graph may."""
    node = fields.find_node(*taken)
    if node.title is None or node.name.node_rank() or are_nodes(ids, node.values).any():
        return node
    # Classes may be numbers that are nodes too, but there are fewer of them.
    least = 0 if node.is_index else len(node.distinct)
    others = (f for f in fields.besides(*taken) if are_nodes(ids, f.distinct).sum() > least)
    return next(others, node)


def read_pairs(table: Table, choice: Choice) -> Pairs:
    if not (pairs := table.read(choice)).nodes:
        raise InputError("the file has no rows of data")
    return pairs


def composed(file: Source, classes: Column, unlabelled: Container[Any] = ()) -> Column:
    """Each class in its first spelling. An accent may be stored with its letter or after it."""
    firsts: dict[Any, Any] = {}
    spellings = {
        name: firsts.setdefault(normalize("NFC", name) if isinstance(name, str) else name, name)
        for name in as_objects(classes.values)
        if name not in unlabelled
    }
    warn_of_look_alikes(firsts, file.warn)
    names = object_array(firsts.values())
    codes = Ids(names).find_values(object_array(map(spellings.get, as_objects(classes.values))))
    return Column(names, classes.per_row(codes))


def match_nodes(pairs: Pairs, ids: Ids, *, must_match: bool) -> None:
    """Respells the nodes for the graph. Refuses a table whose columns are the wrong way round."""
    pairs.nodes = respelled(ids, pairs.nodes)
    rows = np.flatnonzero(pairs.classes.positions() >= 0)
    # Looking up every node would take as long as reading the file.
    for some in (rows[:100], rows[:10_000], rows):
        if are_nodes(ids, named := pairs.nodes.take(some)).any():
            return
    if named and ((is_swapped := are_nodes(ids, pairs.classes.values).mean() > 0.5) or must_match):
        raise ReadError(
            f"no node matches the graph: the file has {examples(dict.fromkeys(named))}, "
            f"and the graph has {ids.examples()}",
            option="node",
            advice="the columns may be the other way round; " * bool(is_swapped)
            + "--node and --label choose columns",
        )


def refuse_false_nodes(node: Field, rows: int, ids: Ids | None) -> None:
    """With a row for each numbered node, a column may only seem to name them."""
    if ids is None or rows != len(ids) or node.name.node_rank() or not node.is_numeric:
        return
    counts = [list(map(str, range(start, start + len(node.values)))) for start in (0, 1)]
    counts_rows = node.is_index and node.values in counts
    numbers = (counts_rows or 2 * len(node.distinct) <= len(node.values)) and node_numbers(ids)
    if numbers and not (counts_rows and int(node.values[0]) == numbers[0]):
        how = f"counts from {node.values[0]}" if counts_rows else "repeats its values"
        problem = f"there is a row for each node from {numbers[0]} to {numbers[-1]}, but {node} "
        raise ReadError(problem + how, "", "node", f"say --node {node.at + 1} if it names nodes")
