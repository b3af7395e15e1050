"""Gives positions to the ids in columns: integers ascend, and others go in the order first seen."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwalks._core import ids as core
from dwalks.errors import InputError
from dwalks.graph.columns import Column, Texts, as_objects
from dwalks.graph.ids import Ids, Positions, StringIds, ids_from, integer_ids, whole_numbers

_TABLE_PER_CELL = 4
"""Integers that span up to this many times their number index a table, and others are hashed."""


def number(columns: Sequence[Column]) -> tuple[Ids, list[Positions]]:
    """The distinct ids of equally long columns, read row by row, and the position of every cell.

    A missing cell has the position -1.
    """
    if all(column.codes is None for column in columns):
        return _number_values([column.values for column in columns], is_coded=False)
    ids, positions = _shared_codes(columns)
    codes = [np.require(own, np.int32, ["C", "A"]) for own in positions]
    # Categories come in an order of their own, and some may be unused.
    used = core.first_seen(codes, len(ids))
    used = np.sort(used) if ids.kind == "integer" else used
    return ids.subset(used), renumbered(codes, used, len(ids))


def renumbered(codes: Sequence[Any], order: NDArray[Any], count: int) -> list[Any]:
    """With `order[i]`, one of `count` old codes, as the new code `i`, and any other as -1."""
    new = np.full(count, -1, np.int32)
    new[order] = np.arange(len(order))
    return [core.recode(old, new) for old in codes]


def grouped(codes: Positions, count: int) -> tuple[NDArray[np.intp], list[slice]]:
    """The rows that have a code, in a stable order by it, and each code's span among them."""
    # On 8- and 16-bit keys, NumPy's stable sort is a radix sort.
    order = np.argsort(codes.astype(np.min_scalar_type(-count - 1)), kind="stable")
    ends = np.cumsum(np.bincount(codes + 1, minlength=count + 1))
    return order[ends[0] :], [slice(*span) for span in pairwise((ends - ends[0]).tolist())]


def _shared_codes(columns: Sequence[Column]) -> tuple[Ids, list[Positions]]:
    """Ids for all the values of these columns, even unused ones, and each cell's position."""
    texts = [c.values for c in columns if c.are_distinct and isinstance(c.values, Texts)]
    if len(texts) == len(columns) and all(map(texts[0].equals, texts[1:])):
        return StringIds(core.TextIds(texts[0].arrays)), [column.positions() for column in columns]
    ids, positions = _number_values([column.values for column in columns], is_coded=True)
    return ids, list(map(Column.per_row, columns, positions))


def _number_values(columns: list[Any], is_coded: bool) -> tuple[Ids, list[Positions]]:
    if all(isinstance(values, Texts) for values in columns):
        texts, positions = core.number([values.arrays for values in columns])
        return StringIds(texts), list(positions)
    integers = [whole for values in columns if (whole := whole_numbers(values)) is not None]
    if len(integers) == len(columns):
        least = min(int(whole.min(initial=0)) for whole in integers)
        most = max(int(whole.max(initial=0)) for whole in integers)
        if least >= 0 or most < 2**63:
            return _number_integers([whole.view(np.int64) for whole in integers], least, most)
    objects = list(map(as_objects, columns))
    cells = chain.from_iterable(objects if is_coded else zip(*objects, strict=True))
    try:
        ids = ids_from(list(dict.fromkeys(cells)))
    except TypeError as error:
        raise InputError(f"ids and classes must be hashable: {error}") from None
    return ids, list(map(ids.find_values, columns))


def _number_integers(columns: list[Any], least: int, most: int) -> tuple[Ids, list[Positions]]:
    if most - least > _TABLE_PER_CELL * sum(map(len, columns)):
        texts, positions = core.number(columns)
        ids = np.sort(texts.to_arrays()[0].view(np.int64 if most < 2**63 else np.uint64))
        return integer_ids(ids), renumbered(positions, texts.find(ids.view(np.int64)), len(ids))
    is_used = np.zeros(most - least + 1, bool)
    for column in (columns := [column - least if least else column for column in columns]):
        is_used[column] = True
    if not is_used.all():
        columns = list(map((np.cumsum(is_used, dtype=np.int32) - 1).take, columns))
    return integer_ids(np.flatnonzero(is_used) + least), columns
