"""Matrix Market files, sparse or dense. The nodes are named 1 to n, as the file numbers them."""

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
from dwalks.inputs.faults import ReadError
from dwalks.inputs.graphs.build import from_matrix, refuse_oblong
from dwalks.inputs.source import Source
from dwalks.inputs.tables.dialect import SPACES, Dialect, Sample
from dwalks.inputs.tables.scan import Scan

_BANNER = re.compile(
    r"\s*%[% ]*matrixmarket\s+matrix\s+(coordinate|array)\s+"
    r"(real|double|integer|unsigned-integer|pattern)\s+(general|symmetric)\s"
)
# A header may claim this many nodes, or more if it has the entries to go with them.
_UNQUESTIONED_NODES, _NODES_PER_ENTRY = 10_000_000, 100


def read_matrix_market(file: Source) -> tuple[Converted, str]:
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
