"""Node ids: the map between the user's names and the positions 0..n-1."""

from __future__ import annotations

from itertools import repeat
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dwalks._core.ids import TextIds
from dwalks.cached import cached_property
from dwalks.errors import InputError
from dwalks.graph.columns import Texts, Values, as_objects, read_column
from dwalks.words import examples

Positions: TypeAlias = NDArray[np.integer[Any]]


class Ids:
    """Distinct ids in a fixed order. Ids match as Python compares them: 3 is 3.0, but not "3".

    This class holds any hashable values. The others are faster for integers and for text.
    """

    kind: ClassVar[Literal["integer", "text", "object"]] = "object"

    def __init__(self, state: Any) -> None:
        self.state = state
        """Plain data, from which `restore_ids` makes the same ids."""

    def __len__(self) -> int:
        return len(self.state)

    def __reduce__(self) -> tuple[Any, ...]:
        return restore_ids, (self.state,)

    def take(self, positions: Positions) -> NDArray[Any]:
        """The ids at these positions."""
        return np.asarray(self.state[positions])

    def find(self, ids: Any) -> NDArray[np.int64]:
        """The position of each id of a list, an array or a column, or -1 where it is no node."""
        column = read_column(ids, "the ids")
        return column.per_row(self.find_values(column.values)).astype(np.int64, copy=False)

    def find_values(self, values: Values) -> Positions:
        """`find` for the values of a `Column`."""
        try:
            return np.fromiter(map(self._index.get, as_objects(values), repeat(-1)), np.int64)
        except TypeError as error:
            raise InputError(f"node ids must be hashable: {error}") from None

    def to_array(self) -> NDArray[Any]:
        """Every id, in order. The array is shared, and read-only."""
        return self._array

    @property
    def values(self) -> Values:
        """Every id, with no Python string for each."""
        return Texts(self.state) if self.kind == "text" else self.to_array()

    def examples(self) -> str:
        """The first few, for a message."""
        return examples(self.take(np.arange(min(len(self), 4))).tolist()) or "no nodes"

    def subset(self, positions: Positions) -> Ids:
        """The ids at these positions, which should be distinct."""
        return (integer_ids if self.kind == "integer" else ids_from)(self.take(positions))

    def extended(self, extra: NDArray[Any]) -> Ids:
        """These ids, and then some new ones."""
        if not len(extra):
            return self
        more = ids_from(extra)
        if self.kind == more.kind == "text":
            (text, offsets), (more_text, more_offsets) = self.state, more.state
            offsets = np.append(offsets, more_offsets[1:] + offsets[-1])
            return StringIds(TextIds((np.append(text, more_text), offsets)))
        own, new = self.to_array(), more.to_array()
        dtype = own.dtype if own.dtype == new.dtype else object
        return ids_from(np.concatenate([own, new], dtype=dtype))

    @property
    def are_positions(self) -> bool:
        """Whether the ids are 0..n-1, in order."""
        return isinstance(self, RangeIds) and self.state.start == 0

    @cached_property
    def _array(self) -> NDArray[Any]:
        array = self.take(np.arange(len(self)))
        array.flags.writeable = False
        return array

    @cached_property
    def _index(self) -> Any:
        return dict(zip(self.state, range(len(self)), strict=True))


class RangeIds(Ids):
    """Consecutive integers, which need no memory."""

    kind = "integer"

    def take(self, positions: Positions) -> NDArray[Any]:
        return np.add(positions, int(self.state.start), dtype=np.int64)

    def find_values(self, values: Values) -> Positions:
        integers, valid = _as_integers(values, np.int64)
        inside = (integers >= self.state.start) & (integers < self.state.stop) & valid
        return np.where(inside, integers - self.state.start, -1)


class IntegerIds(Ids):
    """An array of any int64 or uint64 values."""

    kind = "integer"

    def find_values(self, values: Values) -> Positions:
        integers, valid = _as_integers(values, self.state.dtype.type)
        return np.where(valid, self._index.find(integers.view(np.int64)), -1)

    @cached_property
    def _index(self) -> Any:
        return TextIds(np.require(self.state.view(np.int64), None, "A"))


class StringIds(Ids):
    """Text, which stays in Rust until Python strings are asked for."""

    kind = "text"

    def __init__(self, core: TextIds) -> None:
        self.core = core

    def __len__(self) -> int:
        return len(self.core)

    @property
    def state(self) -> Any:
        return self.core.to_arrays()

    def take(self, positions: Positions) -> NDArray[Any]:
        return self.values[positions]

    def find_values(self, values: Values) -> Positions:
        if isinstance(values, Texts):
            return self.core.find(values.arrays)
        if values.dtype != object:
            return np.full(len(values), -1)
        texts = [str.__str__(item) if _is_text(item) else None for item in values]
        return self.find(texts)

    def subset(self, positions: Positions) -> StringIds:
        return StringIds(self.core.pick(np.ascontiguousarray(positions, np.int64)))


def _restore_strings(text: NDArray[np.uint8], offsets: NDArray[np.uint64]) -> StringIds:
    return StringIds(TextIds((np.ascontiguousarray(text), np.require(offsets, None, ["C", "A"]))))


ObjectIds = Ids
"""Pickles of 0.1.0 name this, `_restore_strings`, `RangeIds` and `IntegerIds`."""


def restore_ids(state: Any) -> Ids:
    if isinstance(state, np.ndarray):
        return Ids(state) if state.dtype == object else IntegerIds(state)
    return RangeIds(state) if isinstance(state, range) else _restore_strings(*state)


def ids_from(ids: Any) -> Ids:
    """A range, or a list, array or column of distinct hashable values, as `Ids`."""
    if isinstance(ids, Ids):
        return ids
    if isinstance(ids, range) and ids.step == 1 and max(abs(ids.start), abs(ids.stop)) < 2**62:
        return RangeIds(ids)
    column = read_column(ids, "nodes")
    if (row := column.first_missing()) is not None:
        raise InputError(f"nodes has no id (None or NaN) at position {row}")
    values = column.values if column.codes is None else read_column(column.take(), "nodes").values
    if isinstance(values, Texts):
        result: Ids = StringIds(TextIds(values.arrays))
    elif (integers := whole_numbers(values)) is not None:
        result = integer_ids(integers.copy())
    else:
        result = Ids(as_objects(values).copy())
    if len(repeats := np.flatnonzero(result.find_values(values) != np.arange(len(values)))):
        raise InputError(f"the node {column.take(repeats[:1])[0]!r:.60} is named twice")
    return result


def integer_ids(values: NDArray[Any]) -> Ids:
    """Takes over an array of distinct int64 or uint64 values."""
    span = range(int(values[0]), int(values[-1]) + 1) if len(values) else range(0)
    is_range = span.stop - span.start == len(values) and abs(span.start) < 2**62
    return RangeIds(span) if is_range and (values[1:] > values[:-1]).all() else IntegerIds(values)


def whole_numbers(values: Values) -> NDArray[Any] | None:
    """The values as int64, or as uint64 if they need it. None unless they are whole numbers."""
    for dtype in (np.int64, np.uint64) if values.dtype.kind in "iuf" else ():
        integers, valid = _as_integers(values, dtype)
        if np.all(valid):
            return integers
    return None


def _as_integers(values: Any, dtype: Any) -> tuple[NDArray[Any], NDArray[np.bool_] | bool]:
    """The values as `dtype`, and which of them it holds exactly."""
    kind, least, end = values.dtype.kind, int(np.iinfo(dtype).min), int(np.iinfo(dtype).max) + 1
    if kind in "iu":
        integers = np.require(values, dtype, ["C", "A"])
        # Of a signed and an unsigned type, both hold just the values that have no sign bit.
        return integers, np.can_cast(values.dtype, dtype) or integers.view(np.int64) >= 0
    integers, valid = np.zeros(len(values), dtype), np.zeros(len(values), bool)
    if kind == "f":
        values = values.astype(np.float64, copy=False)
        valid = (values >= least) & (values < float(end)) & (values == np.floor(values))
    elif kind == "O":
        valid[:] = [is_whole(item) and least <= int(item) < end for item in values]
    if valid.any():
        integers[valid] = values[valid]
    return integers, valid


def is_whole(item: object) -> bool:
    if isinstance(item, float | np.floating):
        return float(item).is_integer()
    return isinstance(item, int | np.integer)


def _is_text(item: object) -> bool:
    """A lone surrogate has no UTF-8."""
    return isinstance(item, str) and item.encode(errors="ignore").decode() == item
