"""Lists, arrays and dataframe columns in one form, with no Python object per row if avoidable."""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dwalks._core.ids import pack, unpack
from dwalks.errors import InputError
from dwalks.extras import require
from dwalks.words import examples


class Texts:
    """Strings end to end as UTF-8, and their offsets. It can be indexed as an array can."""

    dtype = np.dtype(str)

    def __init__(self, arrays: tuple[NDArray[np.uint8], NDArray[np.uint64]]) -> None:
        self.arrays = arrays

    @classmethod
    def of(cls, strings: Iterable[str]) -> Texts:
        if not (packed := pack(strings)):
            raise InputError("an id or a class is not valid Unicode")
        return cls(packed[0])

    def __len__(self) -> int:
        return len(self.arrays[1]) - 1

    def equals(self, other: Texts) -> bool:
        (text, offsets), (other_text, other_offsets) = self.arrays, other.arrays
        return np.array_equal(offsets, other_offsets) and np.array_equal(text, other_text)

    def __getitem__(self, positions: NDArray[Any]) -> NDArray[Any]:
        return unpack(self.arrays, np.ascontiguousarray(positions, np.int64))


Values: TypeAlias = NDArray[Any] | Texts


@dataclass(eq=False)
class Column:
    """Row `i` holds `values[i]`, or with codes `values[codes[i]]`, where -1 is a missing value."""

    values: Values
    codes: NDArray[np.integer[Any]] | None = None
    are_distinct: bool = False
    """Whether the values are known to differ, so that only rows with one code are equal."""

    def __len__(self) -> int:
        return len(self.values if self.codes is None else self.codes)

    def per_row(self, per_value: NDArray[Any]) -> NDArray[Any]:
        """Spreads a number per value over the rows, with -1 in the missing ones."""
        if self.codes is None:
            return per_value
        return np.append(per_value, np.array(-1, per_value.dtype)).take(self.codes)

    def objects(self, rows: Any = slice(None)) -> NDArray[Any]:
        """These rows as Python objects, with None in the missing ones."""
        picks = self.positions()[rows]
        if (present := picks >= 0).all():
            return as_objects(self.values[picks])
        objects = np.full(len(picks), None, object)
        objects[present] = as_objects(self.values[picks[present]])
        return objects

    def take(self, rows: Any = slice(None)) -> list[Any]:
        """`objects`, as a list."""
        objects: list[Any] = self.objects(rows).tolist()
        return objects

    def positions(self) -> NDArray[np.integer[Any]]:
        """Each row's place in `values`, or -1."""
        return np.arange(len(self)) if self.codes is None else self.codes

    def first_missing(self) -> int | None:
        if self.codes is None or self.codes.min(initial=0) >= 0:
            return None
        return int(np.argmax(self.codes < 0))


def is_from(value: object, library: str, *types: str) -> bool:
    """Whether `value` has one of a library's types, which never imports the library."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, name) for name in types))


def is_sparse(value: object) -> bool:
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(value))


def as_array(value: Any) -> Any:
    """As `numpy.asanyarray`, but for PyTorch tensors on any device too. A sparse one stays so."""
    if not is_from(value, "torch", "Tensor"):
        return np.asanyarray(value)
    # NumPy has no bfloat16.
    tensor = (value.float() if str(value.dtype) == "torch.bfloat16" else value).detach().cpu()
    if str(tensor.layout) == "torch.strided":
        return tensor.numpy()
    cells, sparse = tensor.to_sparse_coo().coalesce(), require("scipy.sparse", extra="features")
    return sparse.coo_array((cells.values().numpy(), cells.indices().numpy()), tuple(cells.shape))


def column_names(table: Any) -> list[Any] | None:
    """Those of a pandas, polars or Arrow table or a structured array, and else None."""
    if isinstance(table, np.ndarray):
        return list(table.dtype.names or ()) or None
    if is_from(table, "pyarrow", "Table", "RecordBatch"):
        return list(table.column_names)
    return list(table.columns) if hasattr(table, "__len__") and hasattr(table, "columns") else None


def object_array(items: Iterable[Any]) -> NDArray[Any]:
    """A one-dimensional array, even of tuples."""
    return np.fromiter(items, object)


def as_objects(values: Values) -> NDArray[Any]:
    if isinstance(values, Texts):
        return values[np.arange(len(values))]
    # astype would turn nanosecond times into plain integers.
    return object_array(values) if values.dtype.kind in "mM" else values.astype(object, copy=False)


def named_columns(table: Any, first: str, second: str) -> tuple[Any, Any]:
    """Two columns of a pandas, polars or Arrow table."""
    if not {first, second} <= {*(names := column_names(table) or [])}:
        needs = f'a table of {second}s needs the columns "{first}" and "{second}"'
        raise InputError(f"{needs}, but has {examples(names, 6)}")
    return table[first], table[second]


def read_column(column: Any, name: str) -> Column:
    """`column` as a `Column`. None, NaN, null and masked entries are missing."""
    if isinstance(column, Column):
        return column
    if isinstance(column, range):
        return Column(np.arange(column.start, column.stop, column.step))
    is_extension = is_from(column, "pandas.api.extensions", "ExtensionArray")
    if is_extension or is_from(column, "pandas", "Series", "Index"):
        return _from_pandas(column, name)
    if is_from(column, "polars", "Series"):
        return _from_polars(column, name)
    if is_from(column, "pyarrow", "Array", "ChunkedArray"):
        return _from_arrow(sys.modules["pyarrow"], column, name)
    if hasattr(column, "__array__"):
        return _from_numpy(as_array(column), name)
    if isinstance(column, set | frozenset):
        raise InputError(f"{name} must have an order, and a set has none: pass a list")
    if isinstance(column, str | bytes) or not isinstance(column, Iterable):
        raise InputError(f"{name} must be a list, an array or a column, not {column!r:.60}")
    return _from_objects(column if isinstance(column, Collection) else list(column))


def _with_gaps(column: Column, present: NDArray[np.bool_]) -> Column:
    """Puts the rows of `column` where `present` is set."""
    if present.all():
        return column
    codes = np.full(len(present), -1)
    codes[present] = column.positions()
    return Column(column.values, codes)


def _from_objects(items: Collection[Any]) -> Column:
    if packed := pack(items):
        texts = Texts(packed[0])
        return _with_gaps(Column(texts if len(texts) else np.zeros(0, np.int64)), packed[1])
    items = items if isinstance(items, np.ndarray) else object_array(items)
    types = set(map(type, items))
    if np.str_ in types:
        return read_column((str(item) if type(item) is np.str_ else item for item in items), "")
    if len(types) == 1 and issubclass(kind := type(items[0]), np.number | np.bool_ | bool | float):
        return _from_numpy(items.astype(kind), "")
    # Subclasses of int, such as enums, stay what they are.
    if all(kind is int or issubclass(kind, np.integer) for kind in types):
        for dtype in (np.int64, np.uint64):
            if np.iinfo(dtype).min <= int(items.min()) and int(items.max()) <= np.iinfo(dtype).max:
                return Column(items.astype(dtype))
    blank = {kind for kind in types if kind.__name__ in ("NoneType", "NAType", "NaTType")}
    inexact = {kind for kind in types if issubclass(kind, float | np.floating)}
    gaps = np.array([type(it) in blank or (type(it) in inexact and it != it) for it in items])
    return _with_gaps(_from_objects(items[~gaps]), ~gaps) if gaps.any() else Column(items)


def _from_numpy(array: NDArray[Any], name: str) -> Column:
    if array.shape[1:] == (1,):
        array = array.A1 if isinstance(array, np.matrix) else array[:, 0]
    if array.ndim != 1:
        raise InputError(f"{name} must have one dimension, but its shape is {array.shape}")
    if hasattr(array, "mask"):
        present = ~np.broadcast_to(array.mask, array.shape)
        return _with_gaps(_from_numpy(np.asarray(array)[present], name), present)
    if array.dtype.kind not in "biufmM":
        return _from_objects(np.require(array, object, "A"))
    if array.dtype.kind in "fmM" and (gaps := np.isnan(array)).any():
        return _with_gaps(Column(array[~gaps]), ~gaps)
    return Column(array)


def _from_pandas(column: Any, name: str) -> Column:
    if isinstance(column.dtype, np.dtype):
        return _from_numpy(column.to_numpy(), name)
    array = getattr(column, "array", column)
    if is_from(array, "pandas", "Categorical"):
        return Column(_from_pandas(array.categories, name).values, array.codes, are_distinct=True)
    if is_from(array, "pandas.arrays", "ArrowExtensionArray"):
        return read_column(sys.modules["pyarrow"].array(array), name)
    present, dtype = ~np.asarray(array.isna()), getattr(array.dtype, "numpy_dtype", None)
    return _with_gaps(_from_numpy(np.asarray(array[present], dtype), name), present)


def _from_polars(column: Any, name: str) -> Column:
    kind, filled = str(column.dtype.base_type()), column.drop_nulls()
    if kind in ("String", "Categorical", "Enum") and find_spec("pyarrow"):
        return read_column(column.cast(str).to_arrow(), name)
    is_exotic = column.dtype.is_nested() or kind in ("Int128", "UInt128")
    values = read_column(filled.to_list() if is_exotic else filled.to_numpy(), name)
    return _with_gaps(values, column.is_not_null().to_numpy())


def _from_arrow(arrow: Any, column: Any, name: str) -> Column:
    chunks, kind = getattr(column, "chunks", [column]), column.type
    kind = kind.value_type if (is_coded := arrow.types.is_dictionary(kind)) else kind
    kind = arrow.large_string() if str(kind) in ("string", "string_view") else kind
    # Each chunk has a dictionary of its own, which may hold nulls and repeats.
    chunks = [c.dictionary.cast(kind).take(c.indices) if is_coded else c.cast(kind) for c in chunks]
    column = chunks[0] if len(chunks) == 1 else arrow.chunked_array(chunks, kind).combine_chunks()
    if column.null_count:
        present = column.is_valid().to_numpy(zero_copy_only=False)
        return _with_gaps(_from_arrow(arrow, column.drop_null(), name), present)
    if kind != arrow.large_string() or not len(column):
        return _from_numpy(column.to_numpy(zero_copy_only=False), name)
    _, offsets, text = column.buffers()
    offsets = np.frombuffer(offsets, np.uint64, len(column) + 1, 8 * column.offset)
    text = np.frombuffer(text or b"", np.uint8)[offsets[0] : offsets[-1]]
    return Column(Texts((text, offsets - offsets[0])))
