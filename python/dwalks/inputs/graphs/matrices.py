"""A graph from a matrix in text: a table, with or without names, or Matrix Market."""

from __future__ import annotations

import re
import sys
from dataclasses import replace
from typing import Any

import numpy as np

from dwalks._core.graph import CoreGraph
from dwalks.errors import InputError
from dwalks.graph.columns import Column
from dwalks.graph.ids import Ids, ids_from
from dwalks.graph.matrices import Sparse
from dwalks.graph.objects import Converted
from dwalks.graph.sides import join_sides
from dwalks.inputs.faults import ReadError
from dwalks.inputs.reading import Reading
from dwalks.inputs.source import Source
from dwalks.inputs.tables.dialect import (
    HEADER_ROWS,
    SPACES,
    Dialect,
    Row,
    Sample,
    are_numbered,
    is_number,
)
from dwalks.inputs.tables.scan import Scan
from dwalks.inputs.tables.text import sample_of

_BANNER = re.compile(
    r"\s*%[% ]*matrixmarket\s+matrix\s+(coordinate|array)\s+"
    r"(real|double|integer|unsigned-integer|pattern)\s+(general|symmetric)\s"
)
# A header may claim this many nodes, or more if it has the entries to go with them.
_UNQUESTIONED_NODES, _NODES_PER_ENTRY = 10_000_000, 100


def find_names(sample: Sample) -> int | None:
    """The row whose names come again before the rows below it, with numbers in between."""
    for at, top in enumerate(sample.rows[:HEADER_ROWS]):
        rows = sample.rows[at + 1 :]
        if not 2 <= len(rows) <= len(top.cells):
            continue
        names, sides = _names(top, rows[0]), {row.cells[0] for row in rows}
        count = min(len(names), len(rows)) if sample.is_cut else len(names)
        # A slip in a name is better reported for a matrix, but numbers must match exactly.
        slips = 0 if is_number(top.cells[-1]) or count < 3 else 1
        has_corner = len(names) < len(top.cells) and is_number(top.cells[0])
        if not has_corner and len(sides.intersection(names)) >= max(count, len(rows)) - slips:
            return at if all(is_number(row.cell(1) or "0") for row in rows[1:]) else None
    return None


def read_matrix(file: Source, sample: Sample | None = None) -> tuple[Converted, str]:
    reading, sample = file.reading, sample or sample_of(file, "edges")
    reading.refuse_picks("a matrix")
    at = find_names(sample)
    rows = [row for row in sample.plain if row.width > 1] if at is None else sample.rows[at:]
    if len(rows) < 2:
        raise InputError("a matrix needs two rows or more")
    top = rows[0]
    has_side = at is not None or not (top.cells[0] and is_number(rows[1].cells[0]))
    has_words = not top.cells[0] or not all(map(is_number, top.cells[1:]))
    is_numbered = are_numbered(top.cells) and (sample.is_cut or len(rows) == len(top.cells) + 1)
    is_header = has_words or is_numbered or at is not None
    has_header = is_header if reading.header is None else reading.header
    names = _names(top, rows[1]) if has_side else top.cells
    size = len(names) if has_header else max(len(row.cells) for row in rows) - has_side
    pair, start = (0, 0) if has_side else None, top.end if has_header else top.start
    width, shape = has_side + size, {"least_if_marked": 2, "absent": 0.0, "required": ["name"]}
    numbers, signed = range(has_side, width), reading.ignores_weights
    scan = Scan(file, sample.dialect, pair, numbers, start, width, width, signed=signed, **shape)
    matrix = scan.core.take_numbers().reshape(-1, max(size, 1))
    if has_side and len(scan.ids) != len(matrix):
        raise InputError("two rows of the matrix have the same name")
    given = [scan.ids if has_side else None, names if has_header else None]
    shared = (given[0] or given[1]) if len(matrix) == size else None
    row_ids, column_ids = (
        ids_from(own or shared or map(str, range(count)))
        for own, count in zip(given, matrix.shape, strict=True)
    )
    down, across, values = Sparse.of(matrix).entries()
    has_blanks = any(row.filled < size for row in rows)
    is_half = has_blanks and not ((down < across).any() and (down > across).any())
    if is_half and reading.directed is reading.bipartite is None:
        advice = "say --undirected if it stands for both, or else --directed"
        raise ReadError("only one triangle of the matrix is filled", "", "directed", advice)
    if len(matrix) == size and not reading.bipartite:
        if (places := row_ids.find(column_ids.to_array())).min() < 0:
            problem = f"the column {column_ids.to_array()[places.argmin()]!r:.60} has no row"
            raise ReadError(
                problem, "", "bipartite", "give both the same names, or say --bipartite"
            )
        across = places[across]
    entries = Sparse.coo(matrix.shape, down, across, values != 0 if signed else values)
    return from_matrix(entries, row_ids, column_ids, reading), "matrix"


def _names(top: Row, below: Row) -> list[str]:
    """R, and spaces as separators, leave no cell in the corner."""
    return top.cells if top.cells[0] and top.width < below.width else top.cells[1:]


def read_matrix_market(file: Source) -> tuple[Converted, str]:
    """Sparse or dense. The nodes are named 1 to n, as the file numbers them."""
    reading = file.reading
    reading.refuse_picks("a Matrix Market file")
    if not (banner := _BANNER.match(file.head[:4096].decode(errors="replace").lower())):
        problem = "a graph needs %%MatrixMarket and a real, integer or pattern matrix that is "
        problem += f"general or symmetric, not {file.head.strip()[:60].splitlines()[:1]!r:.70}"
        advice = "if this is a plain edge list, say --format table"
        raise ReadError(problem, "line 1", "format", advice)
    is_dense, is_symmetric = banner[1] == "array", banner[3] == "symmetric"
    start, height, width, count = _read_size(file, is_dense, is_symmetric)
    cells = 1 if is_dense else 2 if banner[2] == "pattern" else 3
    pair, numbers = (None, [0]) if is_dense else ((0, 1), range(2, cells))
    shape = {"least": cells, "width": cells, "signed": reading.ignores_weights, "decimal": "."}
    scan = Scan(file, Dialect(SPACES), pair, numbers, start, **shape)
    values = scan.core.take_numbers() if numbers else np.ones(scan.pair_count)
    if len(values) != count:
        problem = "is cut off" if len(values) < count else "is too long"
        raise InputError(f"the file {problem}: it has {len(values)} entries, and announces {count}")
    axes = [ids_from(map(str, range(1, size + 1))) for size in dict.fromkeys([height, width])]
    if is_dense:
        # Values go down each column, and start at the diagonal if the matrix is symmetric.
        ends: Any = np.nonzero(np.tri(height, width, 0 if is_symmetric else width, bool).T)[::-1]
    else:
        ends = list(map(_find_indices, (axes[0], axes[-1]), scan.columns()))
    if is_symmetric and reading.bipartite:
        is_mirrored = ends[0] != ends[1]
        values = np.append(values, values[is_mirrored])
        ends = [np.append(own, other[is_mirrored]) for own, other in (ends, ends[::-1])]
    elif is_symmetric:
        reading = replace(reading, directed=False)
    values = values != 0 if reading.ignores_weights else values
    graph = from_matrix(Sparse.coo((height, width), *ends, values), axes[0], axes[-1], reading)
    return graph, f"Matrix Market, {' '.join(banner.groups())}"


def _find_indices(axis: Ids, column: Column) -> Any:
    positions = axis.find(column)
    for at in np.flatnonzero(positions < 0)[:1]:
        problem = f"{column.take([at])[0]!r:.60} is not an index from 1 to {len(axis)}"
        raise ReadError(problem, f"entry {at + 1}")
    return positions


def _read_size(file: Source, is_dense: bool, is_symmetric: bool) -> tuple[int, int, int, int]:
    """Where the entries start, and the numbers of rows, columns and entries."""
    text = re.sub(rb"%[^\r\n]*", lambda comment: b" " * len(comment[0]), file.head)
    if not (rows := Sample(text, Dialect(SPACES), 1).rows):
        raise InputError("the file ends before it gives the size of its matrix")
    size = [int(cell) if cell.isdecimal() and len(cell) < 99 else -1 for cell in rows[0].cells]
    is_sound = len(size) == 3 - is_dense and min(size) >= 0 and 0 not in size[:2]
    if not is_sound or (is_symmetric and size[0] != size[1]):
        problem = f"{' '.join(rows[0].cells)!r:.60} is not the size of a matrix"
        raise ReadError(problem, rows[0].place)
    height, width, count = size[0], size[1], size[-1]
    if is_dense:
        count = (height + 1) * width // 2 if is_symmetric else height * width
    refuse_oblong(height, width, file.reading)
    if (nodes := max(height, width)) > max(_UNQUESTIONED_NODES, _NODES_PER_ENTRY * count):
        problem = f"{nodes} nodes are too many for {count} entries"
        raise ReadError(f"{problem}; the limit is {_NODES_PER_ENTRY} nodes an entry", rows[0].place)
    CoreGraph.check_size(min(nodes, sys.maxsize))
    return rows[0].end, height, width, count


def from_matrix(matrix: Sparse, rows: Ids, columns: Ids, reading: Reading) -> Converted:
    """Unless it is bipartite, its columns are in the order of its rows."""
    refuse_oblong(*matrix.shape, reading)
    core = matrix.to_core(reading.directed, not reading.ignores_weights, bool(reading.bipartite))
    return Converted(core, join_sides([rows, columns]) if reading.bipartite else rows)


def refuse_oblong(height: int, width: int, reading: Reading) -> None:
    if height != width and not reading.bipartite:
        advice = "if its rows and columns are two kinds of node, say --bipartite"
        raise ReadError(f"the matrix is {height} by {width}, not square", "", "bipartite", advice)
