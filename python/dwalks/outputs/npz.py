"""Saves a graph as an `.npz` file. See docs/graph-format.md."""

from __future__ import annotations

import io
import struct
import zipfile
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from dwalks.errors import InputError
from dwalks.graph.graph import Graph
from dwalks.graph.ids import Ids, StringIds
from dwalks.inputs.archive import LOCAL_HEADER
from dwalks.inputs.npz import VERSION
from dwalks.outputs.atomic import PathLike, replacing

_ALIGNMENT = 64
_PADDING_FIELD = 0xD935
_ZIP64_FIELD_BYTES = 20
_BYTES_BETWEEN_SIGNALS = 1 << 24


def write_npz(graph: Graph, path: PathLike) -> None:
    if Path(path).suffix.lower() != ".npz":
        raise InputError(f"a graph is saved as .npz, so {path} must end in that")
    ids = _id_arrays(graph._ids)
    offsets, targets, weights = graph._to_arrays()
    arrays = {
        "dwalks_version": np.array(VERSION),
        "directed": np.array(graph.directed),
        "format": np.array(b"csr"),
        "_is_array": np.array(True),
        "shape": np.array([graph.node_count] * 2),
        "indptr": offsets,
        "indices": targets,
        "data": np.ones(len(targets), bool) if weights is None else weights,
    }
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, array in (arrays | ids).items():
            _add(archive, file, name, array)


def _id_arrays(ids: Ids) -> dict[str, NDArray[Any]]:
    if isinstance(ids, StringIds):
        return dict(zip(("node_text", "node_offsets"), ids.core.to_arrays(), strict=True))
    if ids.kind == "integer":
        return {"nodes": ids.to_array()}
    raise InputError(
        "only a graph whose ids are all integers or all text can be saved: rename them, as in "
        "Graph(graph, nodes=[str(node) for node in graph.nodes]), or use pickle"
    )


def _add(archive: zipfile.ZipFile, file: BinaryIO, name: str, array: NDArray[Any]) -> None:
    """Like `numpy.savez`, but aligned, so that the array can be used where it is mapped."""
    member = zipfile.ZipInfo(f"{name}.npy")
    member.external_attr = 0o644 << 16
    if file.seekable():
        start = file.tell() + LOCAL_HEADER.size + len(member.filename) + _ZIP64_FIELD_BYTES + 4
        padding = -start % _ALIGNMENT
        member.extra = struct.pack("<HH", _PADDING_FIELD, padding) + bytes(padding)
    header, data = io.BytesIO(), array.reshape(-1).view(np.uint8)
    npy.write_array_header_1_0(header, npy.header_data_from_array_1_0(array))
    with archive.open(member, "w", force_zip64=True) as stream:
        stream.write(header.getvalue())
        for start in range(0, len(data), _BYTES_BETWEEN_SIGNALS):
            stream.write(data[start : start + _BYTES_BETWEEN_SIGNALS].data)
