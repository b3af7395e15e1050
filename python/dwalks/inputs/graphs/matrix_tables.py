"""An adjacency matrix as a table, with or without names for its rows and its columns."""

from __future__ import annotations

from dwalks.errors import InputError
from dwalks.graph.ids import ids_from
from dwalks.graph.matrices import Sparse
from dwalks.graph.objects import Converted
from dwalks.inputs.faults import ReadError
from dwalks.inputs.graphs.build import from_matrix
from dwalks.inputs.source import Source
from dwalks.inputs.tables.dialect import HEADER_ROWS, Row, Sample, are_numbered, is_number
from dwalks.inputs.tables.scan import Scan
from dwalks.inputs.tables.text import sample_of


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
