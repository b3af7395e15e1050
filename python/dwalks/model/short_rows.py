"""NumPy is slow on tables whose rows have a few cells. These do the same in longer strides."""

from __future__ import annotations

import math

import numpy as np

from dwalks.model.network import Table


def by_column(operation: np.ufunc, table: Table, values: Table) -> Table:
    """`operation(table, values)`, where `values` is like a row."""
    if len(table) < 64 or not table.flags.c_contiguous:
        return np.asarray(operation(table, values))
    joined = math.gcd(table.size // values.size, 64)
    wide = table.reshape(-1, joined * values.size)
    result: Table = operation(wide, np.tile(values.ravel(), joined))
    return result.reshape(table.shape)


def put_rows(table: Table, rows: Table, values: Table) -> None:
    """`table[rows] = values`, for a contiguous table."""
    row = np.dtype((np.void, table.itemsize * math.prod(table.shape[1:])))
    table.reshape(-1).view(row)[rows] = np.ascontiguousarray(values, table.dtype).ravel().view(row)


def column_sums(table: Table) -> Table:
    """`table.sum(axis=0)`."""
    sums: Table = np.tensordot(np.ones(len(table), table.dtype), table, 1)
    return sums


def outer(column: Table, row: Table) -> Table:
    """`column * row`, where the last axis of `column` has one cell."""
    cells: Table = np.dot(column.reshape(-1, 1), row[None])
    return cells.reshape(*column.shape[:-1], len(row))
