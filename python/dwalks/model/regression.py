"""Readouts that are learnt from the seeds by ridge regression, straight or through a kernel."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from dwalks.model.algebra import centred, conjugate_gradients, product, visible_mean
from dwalks.model.network import Table
from dwalks.model.readouts import Lift
from dwalks.model.short_rows import by_column
from dwalks.model.workers import Workers

# The penalties that are tried, in units of an example's mean squared length.
_PENALTIES = np.array([0.03, 0.1, 0.3, 1, 3, 10, 30])
_WORD_PENALTY = 3.0
# A seed's mean squared distance from the centre, in the units of the kernel.
_REACH = 0.6


class Lesson(NamedTuple):
    """The seeds that a readout learns from, in the order of their keys."""

    signals: Sequence[Any]
    labels: Table
    """Seeds x classes, with a 1 in each row."""
    folds: Table
    fold_count: int
    """The readout must serve the runs of this many folds, besides the final one."""
    shares: Table
    thorough: bool
    nodes: int
    """The number that it will be asked about."""
    workers: Workers


def join(signals: Sequence[Table]) -> Table:
    """Side by side, with those that all runs share repeated for each."""
    runs = max(signal.shape[1] for signal in signals)
    wide = [np.broadcast_to(one, (len(one), runs, one.shape[2])) for one in signals]
    return wide[0] if len(wide) == 1 else np.concatenate(wide, axis=2)


@dataclass(frozen=True)
class Ridge:
    shares: Table
    coefficients: Table
    """Folds x columns x classes. Each is learnt without its fold, and the last from all."""
    intercepts: Table

    def __call__(self, signals: Sequence[Table], folds: Table) -> Table:
        shape, start, parts = (len(signals[0]), len(folds), len(self.shares)), 0, []
        for columns in signals:
            own = self.coefficients[folds, start : (start := start + columns.shape[2])]
            if columns.shape[1] == 1:
                parts.append((columns[:, 0] @ np.concatenate(own, axis=1)).reshape(shape))
            else:
                parts.append(np.stack([columns[:, run] @ own[run] for run in range(len(folds))], 1))
        scores = by_column(np.add, sum(parts[1:], parts[0]), self.intercepts[folds])
        return Lift(self.shares)([scores], folds)


@dataclass(frozen=True)
class Kernel:
    """A ridge regression on the likeness of a node to each of some seeds (Nyström's method)."""

    centre: Table
    scales: Table
    landmarks: Table
    ridge: Ridge

    def __call__(self, signals: Sequence[Table], folds: Table) -> Table:
        return self.ridge(
            [_likeness((join(signals) - self.centre) * self.scales, self.landmarks)], folds
        )


def ridge(lesson: Lesson, whitening: Table | None = None) -> tuple[Ridge, Table]:
    """The readout, and what it says of each seed when learnt without it.

    Those answers have a closed form, so they also choose the penalty.
    """
    columns, dtype = join(lesson.signals)[:, 0], lesson.shares.dtype
    count, centre = len(columns), columns.mean(axis=0)
    targets = lesson.labels - lesson.labels.mean(axis=0)
    columns = columns - centre if whitening is None else (columns - centre) @ whitening
    values, axes = _principal_axes(columns)
    scores = columns @ axes
    moments, squares = scores.T @ targets, np.square(scores)
    unit = max(float(values.sum()) / count, 1e-12)

    def leave_one_out(penalty: float) -> Table:
        shrink = (1 / (values + penalty * unit)).astype(dtype)
        kept = np.maximum(1 - squares @ shrink - 1 / count, 1e-3)
        errors: Table = (targets - scores @ (moments * shrink[:, None])) / kept[:, None]
        return errors

    # A weak pull towards the middle settles what few seeds cannot.
    losses = [np.square(leave_one_out(penalty)).sum() for penalty in _PENALTIES]
    best = float(_PENALTIES[np.argmin(losses * (1 + np.log(_PENALTIES) ** 2 / (8 * count)))])
    gram, solutions = values + best * unit, []
    for fold in range(lesson.fold_count):
        own, wanted = scores[lesson.folds == fold], targets[lesson.folds == fold]
        solutions.append(_solve_without(gram, own, moments - own.T @ wanted))
    solutions.append(moments / gram[:, None])
    coefficients = (axes if whitening is None else whitening @ axes) @ np.array(solutions, dtype)
    # Without a seed, the mean of the labels leans away from its class. That is no evidence.
    answers = targets - leave_one_out(best) + targets / max(count - 1, 1)
    readout = Ridge(lesson.shares, coefficients, -centre @ coefficients)
    return readout, Lift(lesson.shares)([answers], lesson.folds)


def _solve_without(diagonal: Table, rows: Table, moments: Table) -> Table:
    """(diagonal - rows' x rows) x = moments. With few rows, Woodbury's identity is quicker."""
    if len(rows) >= len(diagonal):
        return np.linalg.solve(np.diag(diagonal) - rows.T @ rows, moments)
    scaled = rows / diagonal
    correction = np.linalg.solve(np.eye(len(rows)) - scaled @ rows.T, scaled @ moments)
    return np.asarray(moments / diagonal[:, None] + scaled.T @ correction)


def _principal_axes(columns: Table) -> tuple[Table, Table]:
    """The eigenvalues and eigenvectors of columns' x columns, from the smaller Gram matrix."""
    is_wide = columns.shape[1] > len(columns)
    gram = columns @ columns.T if is_wide else columns.T @ columns
    values, vectors = np.linalg.eigh(gram.astype(np.float64))
    kept = values > max(values[-1] * 1e-6, 1e-20)
    values, vectors = values[kept], vectors[:, kept]
    return values, (columns.T @ (vectors / np.sqrt(values)) if is_wide else vectors).astype(
        columns.dtype
    )


def kernel(lesson: Lesson, landmarks: int = 256) -> tuple[Kernel, Table]:
    """As `ridge`. A column counts by how much it, or its spread, differs between the classes."""
    columns, labels = join(lesson.signals)[:, 0], lesson.labels
    centre = columns.mean(axis=0)
    columns = columns - centre
    # The floor keeps a column that differs only by rounding from being blown up.
    spreads = np.sqrt(np.square(columns).mean(axis=0) + 1e-6)
    relevance = np.full(len(centre), 4 * labels.shape[1] / len(labels))
    for values in (columns / spreads, np.abs(columns) / spreads):
        values = values - values.mean(axis=0)
        between = (np.square(labels.T @ values) / np.maximum(labels.sum(axis=0), 1)[:, None]).sum(0)
        relevance += between / (np.square(values).sum(axis=0) + 1e-3)
    scales = (np.sqrt(_REACH * relevance / relevance.sum()) / spreads).astype(columns.dtype)
    points = (columns * scales)[:, None]
    chosen = points[: landmarks if lesson.thorough else landmarks // 3, 0]
    among = _likeness(chosen[:, None].astype(np.float64), chosen.astype(np.float64))[:, 0]
    root = np.linalg.cholesky(among + 1e-3 * np.eye(len(chosen)))
    likeness = lesson._replace(signals=[_likeness(points, chosen)])
    readout, answers = ridge(likeness, np.linalg.inv(root).T.astype(columns.dtype))
    return Kernel(centre, scales, chosen, readout), answers


def _likeness(points: Table, landmarks: Table) -> Table:
    """Cauchy's kernel: 1 / (1 + d²) at a distance d. One product gives every denominator."""
    flat = points.reshape(-1, points.shape[2])
    squares, own = (np.einsum("pc,pc->p", rows, rows) for rows in (flat, landmarks))
    left = np.column_stack([flat, squares, np.ones_like(squares)])
    likeness: Table = left @ np.vstack([-2 * landmarks.T, np.ones_like(own), 1 + own])
    return np.divide(1, likeness, out=likeness).reshape(*points.shape[:2], len(landmarks))


@dataclass(frozen=True)
class SparseRidge:
    shares: Table
    coefficients: Table
    """Columns x folds x classes."""
    intercepts: Table

    def __call__(self, signals: Sequence[Any], folds: Table) -> Table:
        wanted = (
            self.coefficients if self.coefficients.shape[1] == 1 else self.coefficients[:, folds]
        )
        scores = product(signals[0], wanted.reshape(len(wanted), -1))
        scores = scores.reshape(len(scores), len(folds), -1) + self.intercepts[folds]
        return Lift(self.shares)([scores], folds)


def sparse_ridge(lesson: Lesson, steps: int = 15) -> tuple[SparseRidge, Table]:
    """As `ridge`, on a sparse matrix with rows of length 1. Its answers are from the folds."""
    words, hidden = lesson.signals[0], np.arange(lesson.folds.max() + 1)
    is_seen = np.append(lesson.folds[:, None] != hidden, np.ones((len(lesson.folds), 1), bool), 1)
    visible = is_seen[:, :, None].astype(lesson.shares.dtype).repeat(len(lesson.shares), axis=2)
    by_word, workers = words.T.tocsr(), lesson.workers

    def solution(dual: Table) -> tuple[Table, Table]:
        coefficients = product(by_word, dual.reshape(len(dual), -1), workers)
        return coefficients, product(words, coefficients, workers).reshape(dual.shape)

    def system(dual: Table) -> Table:
        return centred(solution(dual)[1], visible) + _WORD_PENALTY * dual

    dual = conjugate_gradients(system, centred(lesson.labels[:, None] * visible, visible), steps)
    coefficients, scores = solution(dual)
    intercepts = -visible_mean(scores, visible)
    answers = (scores + intercepts)[np.arange(len(scores)), lesson.folds]
    kept = np.append(hidden[: lesson.fold_count], -1)
    coefficients = coefficients.reshape(-1, *dual.shape[1:]).take(kept, axis=1)
    readout = SparseRidge(lesson.shares, coefficients, intercepts[kept])
    return readout, Lift(lesson.shares)([answers], lesson.folds)
