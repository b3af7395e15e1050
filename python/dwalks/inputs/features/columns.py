"""How one column of a table, or a whole matrix, becomes numbers.

It is read as a `Block`. A *recipe* is then chosen for it: plain data, from which `encode` makes the
same columns of any block, now or for new nodes.
"""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dwalks.errors import InputError
from dwalks.extras import require
from dwalks.graph.columns import Column, is_sparse, read_column
from dwalks.graph.matrices import Sparse
from dwalks.graph.numbering import number
from dwalks.graph.sides import spelled
from dwalks.inputs.markers import find_markers
from dwalks.words import examples

Recipe: TypeAlias = dict[str, Any]

_MOST_CATEGORIES = 100
# In a column of numbers, this share of the cells may be words such as "<5", which count as missing.
_MOST_WORDS = 0.05
# Fewer whole numbers may be distinct and consecutive by chance.
_LEAST_COUNTER = 20
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|key|uuid|code|zip))$|[a-z]I[dD]$|^(index$|Unnamed: )")
# Python would read both "007" and "12_3" as numbers.
_CODE = re.compile(r"0\d|.*_")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_TIMES = "times, as days"
_FLOAT32_MAX = float(np.finfo(np.float32).max)


class Block(NamedTuple):
    values: Any
    """Two-dimensional numbers with NaN for a missing cell, or a CSR array."""
    levels: list[str] | None = None
    """The categories, which the one column of `values` numbers."""
    note: str = ""


class UnusableError(Exception):
    """Says why a column is left out."""


def read_block(name: str, given: Any, as_categories: bool | None = None) -> Block:
    """Reads a matrix or a column. By default its type, name and values say what it holds."""
    if is_sparse(given):
        return Block(as_csr(Sparse.of(given)))
    if isinstance(given, np.ndarray) and given.ndim == 2:
        return Block(given)
    column = read_column(given, f"the column {name!r}")
    values: Any = column.values
    kind = values.dtype.kind
    if kind == "O" and len(values) and isinstance(values[0], list | tuple | np.ndarray):
        return Block(_per_row(column, _as_vectors(values)))
    if as_categories is None and _are_categories(name, given, column, kind):
        as_categories = True
    if kind in "mM" and not as_categories:
        days = (values - np.zeros(1, values.dtype)) / np.timedelta64(1, "D")
        return Block(_per_row(column, days[:, None]), note=_TIMES)
    if kind in "biuf" and not as_categories:
        return Block(_per_row(column, values[:, None]))
    try:
        distinct, (codes,) = number([column])
    except InputError:
        raise UnusableError("its cells are neither numbers nor categories") from None
    levels = [
        unicodedata.normalize("NFC", spelled(it).strip()) for it in distinct.to_array().tolist()
    ]
    if not as_categories and (block := _parse_numbers(levels, codes, as_categories is False)):
        return block
    names = sorted(set(levels) - {""})
    places = dict(zip(names, range(len(names)), strict=True))
    numbered = np.array([places.get(level, np.nan) for level in [*levels, ""]], np.float64)
    return Block(numbered[codes][:, None], names)


def _are_categories(name: str, given: Any, column: Column, kind: str) -> bool:
    """Whether a column holds categories, even if they are written as numbers."""
    declared = str(getattr(given, "dtype", getattr(given, "type", ""))).lower()
    if declared.startswith(("categor", "dictionary", "enum")):
        return True
    values: Any = column.values
    if kind not in "biuf":
        return kind == "U" and bool(_ID_NAME.search(name))
    if column.first_missing() is not None and len(np.unique(values)) == 1:
        # All that it says is which cells are filled in.
        return True
    is_code = _ID_NAME.search(name) and (kind != "f" or (values == np.floor(values)).all())
    return bool(is_code) or (kind in "iu" and _is_counter(values))


def as_csr(matrix: Sparse) -> Any:
    """Checked, with no repeated entry, and with the user's arrays if they need no change."""
    (layout, shape, part), sparse = matrix, require("scipy.sparse", extra="features")
    if part("data").dtype.kind not in "biuf":
        raise InputError(f"features must be real numbers, not {part('data').dtype}")
    if layout == "csr":
        with suppress(ValueError, TypeError):
            csr = sparse.csr_array((part("data"), part("indices"), part("indptr")), shape)
            csr.check_format()
            if csr.has_canonical_format and not np.isnan(csr.data).any():
                return csr
    rows, columns, values = matrix.entries()
    kept = ~np.isnan(values)
    return sparse.csr_array((values[kept], (rows[kept], columns[kept])), shape)


def _as_vectors(cells: NDArray[Any]) -> NDArray[Any]:
    with suppress(ValueError, TypeError):
        vectors = np.array(cells.tolist(), np.float64)
        if vectors.ndim == 2:
            return vectors
    raise UnusableError("it holds lists that are not equally many numbers")


def _per_row(column: Column, values: NDArray[Any]) -> NDArray[Any]:
    if column.codes is None:
        return values
    gap = np.full(values.shape[1], np.nan, np.float32)
    return np.vstack([values, gap]).take(column.codes, axis=0)


def _is_counter(values: NDArray[Any]) -> bool:
    if len(values) < _LEAST_COUNTER or int(values.max()) - int(values.min()) != len(values) - 1:
        return False
    return len(np.unique(values)) == len(values)


def _parse_numbers(levels: list[str], codes: NDArray[Any], expected: bool) -> Block | None:
    """Text such as "12" and "n/a" as numbers. Codes such as "007" are none, unless `expected`."""
    counts = np.bincount(codes + 1, minlength=len(levels) + 1)[1:]
    numbers, words = np.full(len(levels) + 1, np.nan), []
    word_cells, most_words = 0, _MOST_WORDS * len(codes)
    for code, level in enumerate(levels):
        try:
            numbers[code] = _as_number(level, expected)
        except ValueError:
            if not find_markers([level]):
                words.append(level)
                if (word_cells := word_cells + counts[code]) > most_words:
                    break
    if word_cells > _MOST_WORDS * (word_cells + counts[~np.isnan(numbers[:-1])].sum()):
        if expected:
            raise UnusableError(f"it must hold numbers, not {examples(words)}")
        return None
    notes = [_TIMES] * any(map(_DATE.match, levels))
    notes += [f"{examples(sorted(words))} taken as missing"] * bool(words)
    return Block(numbers[codes][:, None], note="; ".join(notes))


def _as_number(text: str, expected: bool) -> float:
    if _DATE.match(text):
        time = datetime.fromisoformat(text)
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp() / (24 * 60 * 60)
    if _CODE.match(text) and not expected:
        raise ValueError(text)
    return float({"true": 1, "false": 0}.get(text.lower(), text))


def choose_recipe(block: Block) -> Recipe:
    """A matrix with some constant columns keeps them, since losing them would take a copy."""
    values = block.values
    if block.levels is not None:
        return {"levels": _common_levels(block.levels, values[:, 0])}
    lowest, highest = _column_ranges(values)
    if not (lowest < highest).any():
        raise UnusableError("constant")
    return {
        "width": values.shape[1],
        "sparse": is_sparse(values),
        "indicators": np.flatnonzero(_are_indicators(values, lowest, highest)).tolist(),
        "rescaled": [] if values.dtype == np.float32 else _rescalings(lowest, highest),
        "skipped": [],
    }


def _common_levels(levels: list[str], codes: NDArray[Any]) -> list[str]:
    """A category that occurs once cannot be learnt from."""
    counts = np.bincount(codes[~np.isnan(codes)].astype(np.int64), minlength=len(levels))
    if not counts.any() or counts.max() == len(codes):
        raise UnusableError("constant")
    if 2 * counts[counts > 1].sum() < counts.sum():
        if re.match(r"\d{1,4}([-/.])\w{1,9}\1\d\d|(\d\d? \w+|\w+ \d\d?,?) \d{4}$", levels[0]):
            raise UnusableError(f"it has dates such as {levels[0]!r:.60}; write them as 2024-01-31")
        raise UnusableError("it looks like an id or free text, since most of its values occur once")
    commonest = np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]
    return [levels[code] for code in np.sort(commonest) if counts[code] > 1]


def _column_ranges(values: Any) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each column's least and greatest value, or NaN. A sparse column's range includes 0."""
    if not is_sparse(values):
        return _down_columns(np.fmin, values), _down_columns(np.fmax, values)
    lowest, highest = np.zeros((2, values.shape[1]), values.dtype)
    np.minimum.at(lowest, values.indices, values.data)
    np.maximum.at(highest, values.indices, values.data)
    return lowest.astype(np.float64), highest.astype(np.float64)


def _down_columns(operation: np.ufunc, values: NDArray[Any]) -> NDArray[np.float64]:
    """NumPy is slow on short rows, so many are first taken as one."""
    if values.flags.c_contiguous and (whole := len(values) // 64 * 64):
        joined = operation.reduce(values[:whole].reshape(whole // 64, -1))
        values = np.vstack([joined.reshape(64, -1), values[whole:]])
    return np.asarray(operation.reduce(values), np.float64)


def _are_indicators(values: Any, lowest: NDArray[Any], highest: NDArray[Any]) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = np.isin(lowest, (0, 1)) & (highest == 1)
    if is_sparse(values):
        found[values.indices[(values.data > 0) & (values.data < 1)]] = False
    elif found.any():
        found &= ~((values > 0) & (values < 1)).any(axis=0)
    return found


def _rescalings(lowest: NDArray[Any], highest: NDArray[Any]) -> list[list[float]]:
    """The column, offset and unit for each one whose differences float32 would lose."""
    peak = np.maximum(np.abs(lowest), np.abs(highest))
    offsets = np.where(highest / 2 - lowest / 2 < 1e-4 * peak, lowest, 0)
    peak = np.maximum(np.abs(lowest - offsets), np.abs(highest - offsets))
    units = np.where((peak > 1e15) | ((peak < 1e-15) & (peak > 0)), peak, 1)
    changed = np.flatnonzero((lowest < highest) & ((offsets != 0) | (units != 1))).tolist()
    return [[place, float(offsets[place]), float(units[place])] for place in changed]


def encode(recipe: Recipe, block: Block) -> Any:
    """The block's rows as float32. That is the block's own array, if it needs no change."""
    values = block.values
    if block.levels is not None:
        places = {level: place for place, level in enumerate(recipe["levels"])}
        by_code = np.array([places.get(level, -1) for level in block.levels] + [-1])
        codes = by_code[np.nan_to_num(values[:, 0], nan=-1).astype(np.int64)]
        one_hot = (codes[:, None] == np.arange(len(places))).astype(np.float32)
        # With one category, a gap is the other.
        one_hot[np.isnan(values[:, 0])] = np.nan if len(places) > 1 else 0
        return one_hot
    if is_sparse(values) != recipe["sparse"]:
        sparse = require("scipy.sparse", extra="features")
        values = sparse.csr_array(np.nan_to_num(values)) if recipe["sparse"] else values.toarray()
    if recipe["rescaled"]:
        offsets, units = np.zeros(recipe["width"]), np.ones(recipe["width"])
        for place, offset, unit in recipe["rescaled"]:
            offsets[place], units[place] = offset, unit
        values = values.astype(np.float64)
        cells = values.data if recipe["sparse"] else values
        cells -= 0 if recipe["sparse"] else offsets
        cells /= units[values.indices] if recipe["sparse"] else units
    if recipe["skipped"]:
        values = values[:, np.delete(np.arange(recipe["width"]), recipe["skipped"])]
    with np.errstate(over="ignore"):
        narrow = values.astype(np.float32, copy=False)
    if values.dtype.itemsize > 4:
        # A new node may lie far outside the range that chose the units.
        cells = narrow.data if recipe["sparse"] else narrow
        np.clip(cells, -_FLOAT32_MAX, _FLOAT32_MAX, out=cells)
    return narrow
