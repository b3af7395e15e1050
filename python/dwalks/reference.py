"""D-walks in plain NumPy, for reading and for checking the fast version.

It follows the definition in `docs/method.md` term by term, on a dense matrix, so it suits graphs
of up to a few thousand nodes.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwalks.errors import InputError


def betweenness(
    adjacency: Any, seed_sets: Iterable[Iterable[int]], length: int
) -> NDArray[np.float64]:
    """The expected visits to each node (rows) by a D-walk of each seed set (columns).

    `adjacency` is a square array or SciPy matrix, and seeds are its row numbers.

    >>> path = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    >>> betweenness(path, [[0]], length=2).ravel().tolist()
    [0.0, 1.0, 0.0]
    """
    dense = adjacency.toarray() if hasattr(adjacency, "toarray") else adjacency
    weights = np.asarray(dense, dtype=np.float64)
    if weights.ndim != 2 or weights.shape[0] != weights.shape[1]:
        raise InputError(f"the adjacency matrix must be square, not of shape {weights.shape}")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError("weights must be finite and not negative")
    if length < 2:
        raise InputError(f"length must be at least 2, not {length}")

    degrees = weights.sum(axis=1, keepdims=True)
    transitions = np.divide(weights, degrees, out=np.zeros_like(weights), where=degrees > 0)
    sets = [set(seeds) for seeds in seed_sets]
    scores = np.zeros((len(weights), len(sets)))
    for column, seeds in enumerate(sets):
        if unknown := seeds.difference(range(len(weights))):
            raise InputError(f"seed {unknown.pop()!r} is not a row of the matrix")
        is_seed = np.isin(np.arange(len(weights)), list(seeds))
        scores[:, column] = _one_set(transitions, is_seed.astype(np.float64), length)
    return scores


def _one_set(
    transitions: NDArray[np.float64], seeds: NDArray[np.float64], length: int
) -> NDArray[np.float64]:
    mask = 1 - seeds
    # forward[t]: the chance of being at a node after t steps, with no seed met on the way.
    # backward[t]: the chance that a walk from a node first meets a seed after t steps.
    forward = {1: transitions.T @ seeds / max(seeds.sum(), 1)}
    backward = {1: transitions @ seeds}
    for t in range(2, length + 1):
        forward[t] = transitions.T @ (mask * forward[t - 1])
        backward[t] = transitions @ (mask * backward[t - 1])

    returned = sum(seeds @ forward[steps] for steps in range(1, length + 1))
    visits = np.zeros_like(seeds)
    for steps in range(2, length + 1):
        for t in range(1, steps):
            visits += mask * forward[t] * backward[steps - t]
    return visits / returned if returned > 0 else visits
