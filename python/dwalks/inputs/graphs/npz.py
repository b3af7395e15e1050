"""Opens SciPy's sparse `.npz` files, and ours, which add ids. See docs/graph-format.md."""

from __future__ import annotations

import numpy as np

from dwalks._core.read import require_memory
from dwalks.errors import InputError
from dwalks.graph.columns import Column
from dwalks.graph.ids import Ids, ids_from, restore_ids
from dwalks.graph.objects import Converted
from dwalks.inputs.archive import GRAPH_VERSION, Arrays
from dwalks.inputs.graphs.matrices import from_matrix, refuse_oblong
from dwalks.inputs.source import Source
from dwalks.words import examples

# The most that building a graph takes besides the file's arrays, as measured.
_BYTES_PER_NODE, _BYTES_PER_ENTRY, _BYTES_PER_PLAIN_ARC = 48, 42, 10


def read_npz(file: Source) -> tuple[Converted, str]:
    reading = file.reading
    reading.refuse_picks("a matrix")
    if "dwalks_model_version" in (arrays := Arrays(file.binary())):
        raise InputError("this is a model: use dwalks predict, or dwalks.load_model")
    # Any one of these marks the file as ours, so that damage to a name cannot lose the ids.
    is_ours = bool({"dwalks_version", "directed"} & {*arrays})
    if is_ours and (version := arrays.scalar("dwalks_version", "iu")) != GRAPH_VERSION:
        raise InputError(
            f"the file has format version {version}, and this dwalks reads version "
            f"{GRAPH_VERSION}: upgrade dwalks, or convert the edges again"
        )
    if not is_ours and "format" not in arrays:
        raise InputError(
            "no sparse matrix is in it, as Graph.save and scipy.sparse.save_npz write one; "
            f"its arrays are {examples(arrays, 6) or 'none'}"
        )
    height, width = (matrix := arrays.sparse()).shape
    refuse_oblong(height, width, reading)
    # Under a limit on address space, an allocation that fails in the core would abort.
    is_plain = matrix.format == "csr" and arrays["data"].dtype == bool
    is_plain = is_plain and reading.directed is not False and not reading.bipartite
    needed = arrays["data"].size * (_BYTES_PER_PLAIN_ARC if is_plain else _BYTES_PER_ENTRY)
    node_count = height + width if reading.bipartite else height
    require_memory(needed + _BYTES_PER_NODE * node_count, "the graph")
    rows, columns = [read_ids(arrays)] * 2 if is_ours else map(ids_from, map(range, matrix.shape))
    if (len(rows), len(columns)) != matrix.shape:
        raise InputError(f"the file is damaged: it has {len(rows)} ids for {height} nodes")
    core, ids, _ = from_matrix(matrix, rows, columns, reading)
    return Converted(core, ids, is_ours and arrays.scalar("directed", "b")), "NumPy archive"


def read_ids(arrays: Arrays) -> Ids:
    if "node_text" not in arrays:
        return ids_from(arrays["nodes"])
    text, offsets = arrays["node_text"], arrays["node_offsets"]
    if text.dtype != np.uint8 or offsets.dtype.kind not in "iu" or {text.ndim, offsets.ndim} != {1}:
        raise InputError("the file is damaged: its ids are not bytes with integer offsets")
    require_memory(3 * text.size + _BYTES_PER_NODE * offsets.size, "the ids")
    # The table that finds a repeated id is needed for the labels anyway.
    return ids_from(Column(restore_ids((text, offsets.astype(np.uint64, copy=False))).values))
