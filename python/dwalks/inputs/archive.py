"""The arrays in an `.npz` file, mapped in place. Nothing is unpickled, and no size is trusted."""

from __future__ import annotations

import io
import math
import mmap
import struct
import zipfile
from tokenize import TokenError
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from dwalks._core.archive import unpack
from dwalks.errors import InputError

LOCAL_HEADER = struct.Struct("<26xHH")
"""A member's header, which ends with the lengths of the name and the extra field."""

_LONGEST_NPY_HEADER = 10_000


class Archive:
    def __init__(self, file: BinaryIO) -> None:
        try:
            contents = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            self._bytes = np.frombuffer(contents, np.uint8)
        except (OSError, ValueError):  # A pipe, or an empty file.
            file = io.BytesIO(file.read())
            self._bytes = np.frombuffer(file.getbuffer(), np.uint8)
        try:
            with zipfile.ZipFile(file) as archive:
                self._members = {m.filename.removesuffix(".npy"): m for m in archive.infolist()}
        except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
            raise InputError("the file is cut short, damaged, or not an .npz file") from None

    @property
    def names(self) -> list[str]:
        return list(self._members)

    def read(self, *names: str) -> list[NDArray[Any]]:
        """These arrays, once their checksums are verified."""
        packed = [self._locate(name) for name in names]
        return [
            _parse(name, stored if inflated is None else inflated)
            for name, (stored, *_), inflated in zip(names, packed, unpack(packed), strict=True)
        ]

    def _locate(self, name: str) -> tuple[NDArray[np.uint8], bool, int, int]:
        if name not in self._members:
            raise InputError(f"the file is damaged: it lacks the array {name!r}")
        member = self._members[name]
        known = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if not known or not 0 <= member.header_offset <= len(self._bytes) - LOCAL_HEADER.size:
            raise InputError(f"the file is damaged: the array {name!r} cannot be unpacked")
        lengths = LOCAL_HEADER.unpack_from(self._bytes.data, member.header_offset)
        start = member.header_offset + LOCAL_HEADER.size + sum(lengths)
        stored = self._bytes[start : start + member.compress_size]
        return stored, member.compress_type == zipfile.ZIP_DEFLATED, member.file_size, member.CRC


def _parse(name: str, contents: NDArray[np.uint8]) -> NDArray[Any]:
    header = io.BytesIO(contents[:_LONGEST_NPY_HEADER].tobytes())
    try:
        is_first = npy.read_magic(header) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
        shape, is_fortran, dtype = read_header(header)
    except (ValueError, SyntaxError, TokenError):
        raise InputError(f"the file is damaged: {name!r} is not a NumPy array") from None
    if dtype.hasobject:
        raise InputError(f"the array {name!r} holds pickled objects, which are never loaded")
    data = contents[header.tell() :]
    try:
        if math.prod(shape) * dtype.itemsize == len(data):
            return data.view(dtype).reshape(shape, order="F" if is_fortran else "C")
    except ValueError:
        pass
    raise InputError(f"the file is damaged: {name!r} claims the shape {shape} in {len(data)} bytes")
