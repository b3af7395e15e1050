"""Dense and sparse matrices as graphs.

SciPy's own conversions trust a matrix's indices, and crash on corrupt ones. So each format is
taken apart here, and every index is checked.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain
from typing import Any, NamedTuple, NoReturn, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dwalks._core.graph import CoreGraph
from dwalks.errors import InputError
from dwalks.graph.columns import as_array, is_sparse

Entries: TypeAlias = tuple[NDArray[Any], NDArray[Any], NDArray[Any]]
"""Rows, columns and values."""


class Sparse(NamedTuple):
    """A sparse matrix of unknown quality, which needs no SciPy."""

    format: str
    shape: tuple[int, int]
    part: Callable[[str], Any]
    """Fetches its arrays by SciPy's names for them."""

    @classmethod
    def of(cls, matrix: Any) -> Sparse:
        """From a SciPy matrix, or a two-dimensional array."""
        if not is_sparse(matrix):
            if matrix.dtype.kind not in "biuf":
                matrix = as_weights(matrix.ravel()).reshape(matrix.shape)
            # Much faster than a two-dimensional nonzero() of numbers.
            cells, (height, width) = np.flatnonzero(matrix != 0), matrix.shape
            offsets = np.searchsorted(cells, np.arange(height + 1) * width)
            parts = {
                "indptr": offsets,
                "indices": cells % max(width, 1),
                "data": matrix.flat[cells],
            }
        elif matrix.format == "lil":
            if (counts := list(map(len, matrix.rows))) != list(map(len, matrix.data)):
                _corrupt("its rows and their values differ in length")
            parts = {
                "indptr": np.cumsum([0, *counts]),
                "indices": np.fromiter(chain.from_iterable(matrix.rows), np.int64),
                "data": np.fromiter(chain.from_iterable(matrix.data), matrix.dtype),
            }
        else:
            matrix = matrix.tocoo() if matrix.format == "dok" else matrix
            return cls(matrix.format, matrix.shape, matrix.__getattribute__)
        return cls("csr", matrix.shape, parts.__getitem__)

    @classmethod
    def coo(cls, shape: Any, *entries: NDArray[Any]) -> Sparse:
        """From rows, columns and values."""
        return cls(
            "coo", shape, dict(zip(["row", "col", "data"], entries, strict=True)).__getitem__
        )

    def to_core(self, directed: bool | None, weighted: bool, bipartite: bool) -> CoreGraph:
        """Repeated entries add up, as in SciPy. The columns of a bipartite one follow its rows.

        By default it keeps its direction, unless it is bipartite.
        """
        size, data = self.shape[0] + bipartite * self.shape[1], np.asarray(self.part("data"))
        CoreGraph.check_size(size)
        directed = not bipartite if directed is None else bool(directed)
        is_signed = data.dtype.kind in "if" and data.min(initial=0) < 0
        if self.format in ("csr", "csc") and not bipartite and not is_signed:
            offsets, indices = self._indices("indptr"), self._indices("indices")
            if len(offsets) != size + 1 or data.shape != indices.shape:
                _corrupt("its offsets, indices and values do not match")
            # Widening on one thread would take longer than many threads take to build the graph.
            dtype = np.float32 if data.dtype == np.float32 else np.float64
            weights = None if data.dtype == bool and data.all() else as_weights(data, dtype)
            core = CoreGraph.from_csr(offsets, indices, weights, directed, self.format == "csc")
        else:
            rows, columns, values = self.entries()
            if is_signed:
                # The core refuses any negative entry, but only a negative sum is wrong.
                cells = rows.astype(np.int64) * size + columns
                cells, repeats = np.unique(cells, return_inverse=True)
                rows, columns = divmod(cells, size)
                values = np.bincount(repeats, as_weights(values))
                values = values if weighted else np.abs(values)
            columns = columns.astype(np.int64) + self.shape[0] if bipartite else columns
            core = from_entries(size, (rows, columns), values, directed)
        if data.dtype == bool:
            # True and True is True, so the core's sums stand only if nothing was repeated.
            weighted = directed and core.arc_count == np.count_nonzero(data)
        return core if weighted else without_weights(core)

    def entries(self) -> Entries:
        """They are checked to lie within the shape."""
        data = np.asarray(self.part("data"))
        if self.format == "coo":
            rows, columns = self._indices("row"), self._indices("col")
        elif self.format == "dia":
            rows, columns, data = self._diagonals(data)
        elif self.format in ("csr", "csc", "bsr"):
            rows, columns, data = self._blocks(data)
            rows, columns = (columns, rows) if self.format == "csc" else (rows, columns)
        else:
            raise InputError(f"the sparse format {self.format!r} is unknown")
        for indices, count in zip((rows, columns), self.shape, strict=True):
            if indices.shape != data.shape:
                _corrupt("its indices and values differ in number")
            if len(indices) and not 0 <= indices.min() <= indices.max() < count:
                _corrupt(f"an index lies outside its shape {self.shape}")
        return rows, columns, data

    def _indices(self, name: str) -> NDArray[Any]:
        return _as_indices(np.asarray(self.part(name)))

    def _blocks(self, data: NDArray[Any]) -> Entries:
        blocks = data if self.format == "bsr" else data[..., None, None]
        offsets, indices = self._indices("indptr"), self._indices("indices")
        if blocks.ndim != 3 or len(blocks) != len(indices) or not len(offsets):
            _corrupt("its values and indices do not match")
        (count, height, width), sizes = blocks.shape, np.diff(offsets)
        is_rising = offsets[0] == 0 and (offsets[1:] >= offsets[:-1]).all() and offsets[-1] <= count
        if not is_rising or len(sizes) * height != self.shape[self.format == "csc"]:
            _corrupt("its offsets must rise from 0 to its number of values")
        block, row, column = np.nonzero(blocks[: offsets[-1]])
        rows = np.repeat(np.arange(len(sizes)), sizes)[block] * height + row
        # Clipped, a wild index stays out of range and cannot wrap round into it.
        columns = indices.astype(np.int64).clip(-1, 2**32)[block] * width + column
        return rows, columns, blocks[block, row, column]

    def _diagonals(self, diagonals: NDArray[Any]) -> Entries:
        if diagonals.ndim != 2 or len(diagonals) != len(offsets := self._indices("offsets")):
            _corrupt("its diagonals and offsets do not match")
        diagonal, columns = np.nonzero(diagonals[:, : self.shape[1]])
        rows = columns - offsets[diagonal]
        inside = (rows >= 0) & (rows < self.shape[0])
        return rows[inside], columns[inside], diagonals[diagonal[inside], columns[inside]]


def is_matrix(value: Any) -> bool:
    return is_sparse(value) or isinstance(value, list | tuple) or hasattr(value, "__array__")


def as_matrix(matrix: Any, masked: float) -> Any:
    """A SciPy matrix, or a plain array with this value in any cells that were masked."""
    try:
        matrix = matrix if is_sparse(matrix) else as_array(matrix)
    except ValueError:
        raise InputError("the rows of a matrix must be equally long") from None
    if hasattr(matrix, "mask"):
        return np.where(matrix.mask, masked, matrix.data)
    return matrix if is_sparse(matrix) else np.asarray(matrix)


def from_entries(size: int, ends: Any, values: Any, directed: bool) -> CoreGraph:
    """`ends` has the positions of the sources, and those of the targets."""
    sources, targets = map(_as_indices, ends)
    weights = None if values is None else as_weights(values)
    return CoreGraph.from_edges(size, sources, targets, weights, directed)


def without_weights(core: CoreGraph) -> CoreGraph:
    offsets, targets, weights = core.to_csr()
    if weights is None:
        return core
    return CoreGraph.from_csr(offsets.view(np.int64), targets.view(np.int32), None, True)


def as_weights(values: NDArray[Any], dtype: type = np.float64) -> NDArray[Any]:
    """The values as the core reads them, with no copy if they are so already."""
    if values.dtype.kind not in "biufO":
        kind = "text" if values.dtype.kind == "U" else values.dtype
        raise InputError(f"weights must be real numbers, not {kind}")
    try:
        return np.require(values, dtype, ["C", "A"])
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"weights must be real numbers: {error}") from None


def _as_indices(indices: NDArray[Any]) -> NDArray[Any]:
    if indices.ndim != 1 or indices.dtype.kind not in "iu":
        _corrupt("its indices are not a list of integers")
    return np.require(indices, np.int32 if indices.dtype == np.int32 else np.int64, ["C", "A"])


def _corrupt(how: str) -> NoReturn:
    raise InputError(f"the matrix is corrupt: {how}")
