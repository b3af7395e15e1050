"""Formats with a line for each node: its id, and then its neighbours, if it has any."""

from __future__ import annotations

import re
from itertools import compress
from typing import Any

import numpy as np

from dwalks.graph.objects import Converted
from dwalks.inputs.faults import ReadError
from dwalks.inputs.graphs.edge_lists import from_scan
from dwalks.inputs.graphs.plausible import refuse_cut_ids
from dwalks.inputs.reading import Reading
from dwalks.inputs.signatures import find_format
from dwalks.inputs.source import Source
from dwalks.inputs.tables.dialect import SPACES, TAB, Dialect, Row, Sample
from dwalks.inputs.tables.header import has_expected_names
from dwalks.inputs.tables.scan import Scan
from dwalks.inputs.tables.text import sample_of


def read_sif(file: Source) -> tuple[Converted, str]:
    """Cytoscape's format has a relation after the id. If it has tabs, ids may have spaces."""
    dialect = Dialect(TAB if re.search(rb"\t *\S", file.head) else SPACES)
    sample, reading = Sample(file.head, dialect), file.reading
    if reading.format is None and (row := _find_attribute(sample.plain)):
        advice = "say --format sif if it is a target, or else --format table"
        raise ReadError(f"{row.cells[-1]!r:.60} may be an attribute", row.place, "format", advice)
    headers = [r.cells for r in sample.rows[:1] if has_expected_names(r.cells, "edges", reading)]
    return _build(_scan(file, dialect, (0, 2), least_if_marked=3, headers=headers), reading), "SIF"


def _find_attribute(rows: list[Row]) -> Row | None:
    """A row whose last cell may describe its edge, if the file is really a table."""
    rows = [row for row in rows if len(row.cells) > 2]
    sources, relations, targets = ({row.cells[at] for row in rows} for at in range(3))
    widths, has_fraction = {len(row.cells) for row in rows}, re.compile(r"-?\d*\.\d").match
    is_swapped = not sources.isdisjoint(relations) and sources.isdisjoint(targets)
    is_table = len(widths) == 1 and (widths != {3} or is_swapped)
    has_score = (has_fraction(row.cells[-1]) and not has_fraction(row.cells[0]) for row in rows)
    return rows[0] if is_table else next(compress(rows, has_score), None)


def read_adjacency_list(file: Source) -> tuple[Converted, str]:
    sample = sample_of(file, "edges")
    refuse_cut_ids(sample.plain, file.reading)
    for row in sample.plain:
        if row.cells[-1].startswith("{"):
            problem = "this is a multiline adjacency list, with attributes"
            raise ReadError(problem, row.place, advice="write it as an edge list or as GraphML")
        for cell in filter(re.compile(r"[^:]+:\d*\.\d+").fullmatch, row.cells[1:]):
            if ":" not in row.cells[0]:
                problem = f"{cell!r:.60} looks like a neighbour with a weight"
                raise ReadError(problem, row.place, advice="write the graph as an edge list")
    scan = _scan(file, sample.dialect, (0, 1))
    if sample.dialect.separator == SPACES and file.reading.sep is None:
        _refuse_pieces(scan, sample, is_from_networkx=find_format(file.head) == "adjlist")
    return _build(scan, file.reading), "adjacency list"


def _refuse_pieces(scan: Scan, sample: Sample, is_from_networkx: bool) -> None:
    """Spaces may have cut ids that hold them. NetworkX gives every node a line of its own."""
    pieces = [cell for row in sample.plain for cell in row.cells if re.match(r"[^(]+[,;]", cell)]
    if is_from_networkx:
        has_no_line = np.bincount(scan.core.codes(0), minlength=len(scan.ids)) == 0
        pieces += scan.ids.take(np.flatnonzero(has_no_line)[:2]).tolist()
    for piece in filter(None, pieces):
        problem = f"{piece!r:.60} may be no id, but what is left if ids have spaces in them"
        raise ReadError(problem, "", "sep", "name the separator with --sep")


def _scan(file: Source, *layout: Any, **more: Any) -> Scan:
    file.reading.refuse_picks("a list of neighbours")
    return Scan(file, *layout, is_list=True, required=["source"], **more)


def _build(scan: Scan, reading: Reading) -> Converted:
    return from_scan(scan, reading, ["", ""] if reading.bipartite else None, no_id="")
