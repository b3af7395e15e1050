"""Tables with an edge in each row, as text, in a spreadsheet or as Parquet."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from dwalks.graph.edges import Edges, number_edges
from dwalks.graph.ids import ids_from
from dwalks.graph.names import name_two_kinds
from dwalks.graph.objects import Converted
from dwalks.inputs.faults import NoEdgesError, ReadError
from dwalks.inputs.graphs import matrices, plausible
from dwalks.inputs.graphs.ends import choose_columns
from dwalks.inputs.reading import Reading
from dwalks.inputs.source import Source
from dwalks.inputs.tables.dialect import SPACES, TAB, Dialect
from dwalks.inputs.tables.fields import Choice, Field, Fields
from dwalks.inputs.tables.header import starts_with_counts
from dwalks.inputs.tables.parquet import ParquetTable
from dwalks.inputs.tables.scan import Scan
from dwalks.inputs.tables.text import TextTable, sample_of

_ROLES = "source", "target"


def read_table(file: Source) -> tuple[Converted, str]:
    sample, reading = sample_of(file, "edges"), file.reading
    if reading.source is reading.target is None and matrices.find_names(sample) is not None:
        return matrices.read_matrix(file, sample)
    table = TextTable(file, "edges", sample)
    try:
        choice, scan = _scan_edges(file, table)
    except ReadError as error:
        if error.option in ("sep", "source") and not table.has_header:
            error.advice += "; an adjacency list needs --format adjlist"
        raise
    _refuse_two_kinds(choice, reading, lambda: Edges(scan.ids, *map(scan.core.codes, (0, 1))))
    graph = from_scan(scan, reading, _sides(choice, reading), reading.missing or None)
    header = "with a header" if table.has_header else "without a header"
    commas = ", decimal commas" * scan.has_commas
    return graph, f"{table} {header}{commas}; {table.fields.describe(choice, *_ROLES)}"


def _scan_edges(file: Source, table: TextTable) -> tuple[Choice, Scan]:
    reading = file.reading
    plausible.refuse_matrix(table.fields, reading)
    if table.top_is == "likely data" and starts_with_counts(table.rows):
        advice = "say --header to skip it, or else complete the row"
        raise table.doubt(table.top, "a header with the numbers of nodes and edges", advice)
    key = _find_attribute(table, reading)
    choice = choose_columns(table.fields, replace(reading, weight=3) if key else reading)
    weights = {"attribute": key, "absent": 1.0 if key else None}
    scan = table.scan(choice, required=_ROLES, refuses_dash=reading.missing is None, **weights)
    plausible.check_edges(file, table, choice, scan)
    return choice, scan


def read_konect(file: Source) -> tuple[Converted, str]:
    """Two ids, and perhaps a weight and a time. Any white space separates them."""
    reading, separator = file.reading, sample_of(file, "edges").dialect.separator
    fields = Fields(Field(at, None, ["1"]) for at in range(4))
    source, target, weight = choose_columns(fields, reading)
    is_bipartite = reading.bipartite
    if is_bipartite is None and (is_bipartite := file.head.lstrip(b"% \t\r\n").startswith(b"bip")):
        file.warn("each side is numbered on its own, so the nodes are named left:1, right:1, ...")
    pair, numbers = (source.at, target.at), [weight.at] if weight else []
    dialect = Dialect(SPACES if separator == TAB else separator)
    scan = Scan(file, dialect, pair, numbers, least=2, required=_ROLES, absent=1.0)
    return from_scan(scan, reading, ("left", "right") if is_bipartite else None), "KONECT"


def read_parquet(file: Source) -> tuple[Converted, str]:
    reading, table = file.reading, ParquetTable(file)
    plausible.refuse_matrix(table.fields, reading, advice := "pass its dataframe to dwalks.Graph")
    source, target, weight = table.columns(choice := choose_columns(table.fields, reading))
    if not len(source):
        raise NoEdgesError("the file has no rows")
    for end in (source, target) if reading.missing is None else ():
        if (is_dash := ids_from(["-"]).find(end) >= 0).any():
            raise ReadError("an end is '-'", f"row {is_dash.argmax() + 1}", "missing")
    sides, no_id = _sides(choice, reading), reading.missing or None
    edges = number_edges(source, target, weight, sides=sides, no_id=no_id)
    _refuse_two_kinds(choice, reading, lambda: edges)
    plausible.warn_of_square(file, table.fields, len(source), advice)
    return _from_edges(edges, reading), f"Parquet; {table.fields.describe(choice, *_ROLES)}"


def from_scan(
    scan: Scan, reading: Reading, sides: Any = None, no_id: str | None = None
) -> Converted:
    """A row that has `no_id` for one end only names the other."""
    if sides or not scan.pair_count or scan.ids.find([no_id])[0] >= 0:
        source, target = scan.columns()
        return _from_edges(
            number_edges(source, target, scan.weights(), None, sides, no_id), reading
        )
    core = scan.core.take_graph(len(scan.ids), bool(reading.directed), scan.options)
    return Converted(core, scan.ids)


def _from_edges(edges: Edges, reading: Reading) -> Converted:
    if not ((edges.sources >= 0) & (edges.targets >= 0)).any():
        raise NoEdgesError
    return Converted(edges.to_core(bool(reading.directed)), edges.ids)


def _find_attribute(table: TextTable, reading: Reading) -> str | None:
    """The weight's key, if the rows end in dictionaries as NetworkX writes them."""
    rows = [row for row in table.rows if row.cells[-1][0] + row.cells[-1][-1] == "{}"]
    if 2 * len(rows) <= len(table.rows):
        return None
    for row in rows:
        if row.width > 3 and table.dialect.separator == SPACES:
            problem = "an id has a space in it, so nothing tells where it ends"
            raise ReadError(problem, row.place, advice="write the file with another delimiter")
    if reading.ignores_weights or table.width != 3:
        return None
    if (key := reading.weight) in (None, 3, "3", table.fields[2].title):
        return "weight"
    if not any(f"{quote}{key}{quote}:" in row.cells[2] for row in rows for quote in "'\""):
        raise ReadError(f"{key!r} matches no attribute of the first edges", "", "weight")
    return str(key)


def _sides(choice: Choice, reading: Reading) -> list[Any] | None:
    return [choice.first.title, choice.second.title] if reading.bipartite else None


def _refuse_two_kinds(choice: Choice, reading: Reading, edges: Callable[[], Edges]) -> None:
    source, target, _ = choice
    are_kinds = reading.bipartite is None and name_two_kinds(source.name, target.name)
    for node in () if are_kinds is False else edges().shared_ids():
        # Under two names that we do not know, only numbers are likely to meet by chance.
        if node != reading.missing and (are_kinds or str(node).isdigit()):
            raise ReadError(
                f"{source} and {target} may be two kinds of thing, and both have {node!r:.60}",
                option="bipartite",
                advice="say --bipartite to keep them apart, or --no-bipartite if that is one node",
            )
