"""Weights for the kinds of evidence, from examples whose answer is known.

Each example has several alternatives (the classes of a hidden seed, or the candidates for a hidden
member), and the chance of each is the softmax of

    offset + bias of the alternative + Σ weight x term.

The fit maximises the likelihood times a Gaussian prior around a start, by Newton's method. The
problem is convex, so the answer depends on the examples alone.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dwalks.model.short_rows import column_sums

Array: TypeAlias = NDArray[Any]

_MOST_STEPS = 50
_TOLERANCE = 1e-5


class Prior(NamedTuple):
    """What the weights are believed to be before any example is seen."""

    start: Array
    deviation: Array
    least: Array | float = -np.inf
    bias_deviation: float = 0.0
    """With 0, the alternatives have no biases."""
    scale_deviation: float = 0.0
    """Of a factor on the whole start, which few examples can tell better than any one weight."""


@dataclass(frozen=True)
class Examples:
    terms: Array
    """Examples x alternatives x terms."""
    targets: Array
    """Examples x alternatives: how often each was the answer. A row's sum is its weight."""
    offsets: Array | float = 0.0

    def log_proba(self, weights: Array, biases: Array | float = 0.0) -> Array:
        logits = self.terms.reshape(-1, len(weights)) @ weights.astype(self.terms.dtype)
        return log_softmax(logits.reshape(self.targets.shape) + (self.offsets + biases))


def log_softmax(logits: Array) -> Array:
    # NumPy is slow along short rows, so few alternatives are stored one after another.
    logs: Array = np.array(logits, order="F" if logits.shape[-1] < 8 else "C")
    logs -= logs.max(axis=-1, keepdims=True)
    logs -= np.log(np.exp(logs).sum(axis=-1, keepdims=True))
    return logs


def fit(examples: Examples, prior: Prior) -> tuple[Array, Array]:
    """The weights of the terms, and the biases of the alternatives.

    >>> terms = np.array([[[1.0], [0.0]]] * 4)
    >>> three_of_four = Examples(terms, np.eye(2)[[0, 0, 0, 1]])
    >>> weights, _ = fit(three_of_four, Prior(np.zeros(1), np.full(1, 1e6)))
    >>> np.exp(weights).round(3).tolist()
    [3.0]
    """
    count, alternatives = len(prior.start), examples.targets.shape[1]
    biased = alternatives if prior.bias_deviation else 0
    start = np.append(prior.start, np.zeros(biased))
    precision = np.diag(np.append(prior.deviation, np.full(biased, prior.bias_deviation)) ** -2.0)
    common = prior.scale_deviation * precision @ start
    precision -= np.outer(common, common) / (1 + prior.scale_deviation * common @ start)
    least = np.append(np.broadcast_to(prior.least, count), np.full(biased, -np.inf))

    def split(point: Array) -> tuple[Array, Array]:
        return point[:count], point[count:] if biased else np.zeros(alternatives)

    def assess(point: Array) -> tuple[float, Array]:
        log_proba = examples.log_proba(*split(point))
        penalty = (point - start) @ precision @ (point - start) / 2
        return penalty - np.vdot(examples.targets, log_proba), log_proba

    point = start
    loss, log_proba = assess(point)
    for _ in range(_MOST_STEPS):
        gradient, hessian = _derivatives(examples, np.exp(log_proba), bool(biased))
        gradient += precision @ (point - start)
        step = _bounded_step(gradient, hessian + precision, least - point)
        if -gradient @ step < _TOLERANCE:
            return split(point + step)
        while (tried := assess(point + step))[0] > loss and np.abs(step).max() > _TOLERANCE:
            step /= 2
        if tried[0] >= loss:
            break
        point, (loss, log_proba) = point + step, tried
    return split(point)


def appraise(
    examples: Examples, prior: Prior, weights: Array, biases: Array
) -> tuple[float, float]:
    """By Laplace's approximation at the fit: the log evidence of the examples under this prior, and
    the variance that is left in a logit, as a share of its square.
    """
    log_proba, is_free = examples.log_proba(weights, biases), weights > prior.least
    covariance = np.diag(prior.deviation**2) + prior.scale_deviation**2 * np.outer(
        prior.start, prior.start
    )
    hessian = _derivatives(examples, np.exp(log_proba), False)[1]
    gained = covariance @ (hessian * np.outer(is_free, is_free))
    shift = weights - prior.start
    penalty = (
        shift @ np.linalg.solve(covariance, shift)
        + biases @ biases / (prior.bias_deviation or 1) ** 2
    )
    narrowing = np.eye(len(shift)) + gained
    evidence = (
        np.vdot(examples.targets, log_proba) - (penalty + np.linalg.slogdet(narrowing)[1]) / 2
    )
    # The number of weights that the examples decided, against the strength of what they say.
    doubt = np.trace(np.linalg.solve(narrowing, gained)) / (weights @ hessian @ weights + 1)
    return float(evidence), float(doubt)


def _derivatives(examples: Examples, proba: Array, biased: bool) -> tuple[Array, Array]:
    """The gradient and the Hessian of minus the log likelihood."""
    terms, sizes = examples.terms, examples.targets.sum(axis=1, keepdims=True)
    expected = sizes * proba
    errors = expected - examples.targets
    centred = terms - proba.astype(terms.dtype)[:, None, :] @ terms
    weighted = centred * expected.astype(terms.dtype)[:, :, None]
    flat = centred.reshape(-1, terms.shape[2])
    gradient = (errors.ravel().astype(terms.dtype) @ flat).astype(np.float64)
    hessian = (weighted.reshape(flat.shape).T @ flat).astype(np.float64)
    if not biased:
        return gradient, hessian
    across, among = column_sums(weighted), np.diag(expected.sum(axis=0)) - expected.T @ proba
    return np.append(gradient, errors.sum(axis=0)), np.block([[hessian, across.T], [across, among]])


def _bounded_step(gradient: Array, hessian: Array, least: Array) -> Array:
    """The minimum of the quadratic with no entry below `least`, by Lawson and Hanson's method."""
    step, is_free = np.zeros(len(gradient)), (least < 0) | (gradient < 0)
    for _ in range(4 * len(step)):
        goal = np.where(is_free, 0, least)
        pull = (gradient + hessian @ goal)[is_free]
        goal[is_free] = -np.linalg.solve(hessian[np.ix_(is_free, is_free)], pull)
        if len(blocked := np.flatnonzero(goal < least)):
            shares = (least - step)[blocked] / (goal - step)[blocked]
            step += shares.min() * (goal - step)
            is_free[blocked[shares.argmin()]] = False
            continue
        step, slopes = goal, np.where(is_free, 0, gradient + hessian @ goal)
        if slopes.min() > -_TOLERANCE:
            break
        is_free[slopes.argmin()] = True
    return np.maximum(step, least)
