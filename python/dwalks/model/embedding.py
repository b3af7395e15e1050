"""Brings features of any kind and scale to a few hundred dense columns. No label enters it.

Many columns that are mostly 0 and never negative are *words*: they are weighted by inverse document
frequency, scaled to rows of length 1 and cut down by an SVD. The other columns are *numbers*.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dwalks.extras import require
from dwalks.model.algebra import product
from dwalks.model.network import Table
from dwalks.model.signals import unit_rows

TABLE_COLUMNS = 64
"""Features with at most this many numbers are a table, whose columns mean something each."""
_PAIRED = 12
# In spreads: where a tail counts as heavy, and beyond which no value may go.
_HEAVY_TAIL, _LIMIT = 5, 20
_LEAST_SPREAD = 1e-36


@dataclass(frozen=True)
class Numbers:
    """Each is centred and scaled. asinh tames a heavy tail, and a missing cell becomes the mean."""

    columns: Table
    centres: Table
    scales: Table
    tamed: Table
    """The columns with heavy tails."""
    means: Table
    gains: Table
    """Those two centre and scale them again."""
    gaps: Table
    """The columns with missing cells, each of which gets an indicator."""
    axes: Table | None

    @classmethod
    def learn(cls, sample: Any, columns: Table, size: int) -> Numbers:
        values = _dense(sample, columns).T.copy()
        is_missing = np.isnan(values)
        values[is_missing.all(axis=1)] = 0
        # Sorting puts the missing cells last.
        ranked, counts = np.sort(values), np.count_nonzero(~np.isnan(values), axis=1)
        least, low, middle, high, most = (
            ranked[np.arange(len(ranked)), ((counts - 1) * share).round().astype(int)].astype(float)
            for share in (0, 0.1, 0.5, 0.9, 1)
        )
        reach = np.maximum(most - middle, middle - least)
        spreads = np.where(high > low, high - low, reach) / 2
        spreads = np.where(spreads > _LEAST_SPREAD, spreads, np.inf)
        tamed = np.flatnonzero((reach > _HEAVY_TAIL * spreads) | (len(columns) <= TABLE_COLUMNS))
        tails = np.arcsinh((values[tamed].T - middle[tamed]) / spreads[tamed])
        # A rare indicator is not blown up to the variance of a common one.
        again = np.nanmean(tails, axis=0), 1 / np.maximum(np.nanstd(tails, axis=0), 0.5)
        centres, scales, means, gains = (
            part.astype(np.float32) for part in (middle, 1 / spreads, *again)
        )
        gaps = np.flatnonzero(is_missing.any(axis=1) & ~is_missing.all(axis=1))
        whole = cls(columns, centres, scales, tamed, means, gains, gaps, None)
        return (
            whole
            if len(columns) <= size
            else replace(whole, axes=_leading_axes(whole(sample), size))
        )

    @property
    def width(self) -> int:
        return len(self.columns) + len(self.gaps) if self.axes is None else int(self.axes.shape[1])

    def __call__(self, matrix: Any, blanked: Table | None = None) -> Table:
        with np.errstate(over="ignore", invalid="ignore"):
            values: Table = _dense(matrix, self.columns) - self.centres
            gaps = np.isnan(values[:, self.gaps])
            values *= self.scales
            if len(self.tamed):
                tamed = self.tamed if len(self.tamed) < len(self.columns) else slice(None)
                values[:, tamed] = (np.arcsinh(values[:, tamed]) - self.means) * self.gains
            if not -_LIMIT <= values.min(initial=0) <= values.max(initial=0) <= _LIMIT:
                np.nan_to_num(values.clip(-_LIMIT, _LIMIT, out=values), copy=False)
        if blanked is not None:
            values[:, blanked[self.columns]] = 0
        values = np.concatenate([values, gaps], axis=1) if len(self.gaps) else values
        return values if self.axes is None else values @ self.axes


@dataclass(frozen=True)
class Words:
    columns: Table
    weights: Table
    axes: Table
    common: Table
    """The commonest few, which can mean more together than apart."""

    @classmethod
    def learn(cls, sample: Any, columns: Table, size: int) -> Words:
        counts = np.bincount(_sparse(sample, columns).indices, minlength=len(columns))
        weights = np.sqrt(np.log((1 + sample.shape[0]) / (1 + counts)) + 1).astype(np.float32)
        words = cls(columns, weights, np.zeros(0), np.argsort(-counts, kind="stable")[:_PAIRED])
        return replace(words, axes=_leading_axes(words.weigh(sample), size))

    def with_pairs(self, words: Any) -> Any:
        common, (left, right) = words[:, self.common].toarray(), np.triu_indices(len(self.common))
        pairs = type(words)(2 * common[:, left] * common[:, right])
        return require("scipy.sparse", extra="features").hstack([words, pairs], "csr")

    def weigh(self, matrix: Any) -> Any:
        words = _sparse(matrix, self.columns)
        # The root keeps a word that is repeated from drowning the rest, at any scale of counts.
        values = np.sqrt(np.abs(words.data, dtype=np.float64))
        values *= np.sign(words.data) * self.weights[words.indices]
        owners = np.repeat(np.arange(words.shape[0]), np.diff(words.indptr))
        values /= np.sqrt(np.bincount(owners, values**2) + 1e-300)[owners]
        return type(words)((values.astype(np.float32), words.indices, words.indptr), words.shape)


@dataclass(frozen=True)
class Embedding:
    width: int
    numbers: Numbers | None
    words: Words | None

    @staticmethod
    def most_columns(thorough: bool) -> int:
        """Of each of the two parts."""
        return 256 if thorough else 128

    @classmethod
    def learn(cls, sample: Any, is_indicator: Table, thorough: bool) -> Embedding:
        """`sample` has some of the rows."""
        (rows, width), size = sample.shape, cls.most_columns(thorough)
        if isinstance(sample, np.ndarray):
            filled, negative = (sample != 0).sum(axis=0), (sample < 0).any(axis=0)
        else:
            filled = np.bincount(sample.indices, minlength=width)
            negative = np.bincount(sample.indices, sample.data < 0, width) > 0
        is_word = filled < rows / 2
        if 2 * is_indicator.sum() > is_word.sum():
            is_word = is_indicator.copy()
        elif isinstance(sample, np.ndarray) or np.count_nonzero(negative) < size:
            is_word &= ~negative
        is_word &= is_word.sum() > TABLE_COLUMNS and filled[is_word].any()
        numbers, words = np.flatnonzero(~is_word), np.flatnonzero(is_word & (filled > 0))
        return cls(
            width,
            Numbers.learn(sample, numbers, size) if len(numbers) else None,
            Words.learn(sample, words, size) if len(words) else None,
        )

    def no_rows(self, count: int) -> Any:
        """A matrix for nodes that were given no features."""
        return require("scipy.sparse", extra="features").csr_array(
            (count, self.width), dtype=np.float32
        )

    def __call__(self, matrix: Any, blanked: Table | None = None) -> tuple[Table, Any]:
        """The dense columns, and any weighted words. `blanked` columns count as ordinary."""
        parts = [self.numbers(matrix, blanked)] if self.numbers else []
        if not self.words:
            return parts[0], None
        words = self.words.weigh(matrix)
        if blanked is not None:
            words.data[blanked[self.words.columns[words.indices]]] = 0
        # Together the words weigh as much as a table of numbers.
        parts.append(unit_rows(product(words, self.words.axes)) * TABLE_COLUMNS**0.5)
        return np.concatenate(parts, axis=1), self.words.with_pairs(words)


def _leading_axes(matrix: Any, size: int) -> Table:
    extmath = require("sklearn.utils.extmath", extra="features")
    _, values, axes = extmath.randomized_svd(
        matrix, min(size, *matrix.shape), n_iter=2, random_state=0
    )
    # Strong directions count for more, since few seeds can tell only those apart.
    strengths = np.sqrt(values / max(values[len(values) // 8], 1e-30)).clip(max=1.5)
    return np.ascontiguousarray(axes.T * strengths, np.float32)


def _dense(matrix: Any, columns: Table) -> Table:
    part = matrix if len(columns) == matrix.shape[1] else matrix[:, columns]
    return part if isinstance(part, np.ndarray) else np.asarray(part.toarray())


def _sparse(matrix: Any, columns: Table) -> Any:
    part = matrix if len(columns) == matrix.shape[1] else matrix[:, columns]
    is_dense = isinstance(part, np.ndarray)
    return (
        require("scipy.sparse", extra="features").csr_array(np.nan_to_num(part))
        if is_dense
        else part
    )
