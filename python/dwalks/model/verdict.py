"""An answer for every node."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwalks.model.network import Table
from dwalks.model.short_rows import put_rows

STATUSES = np.array(["seed", "predicted", "tie", "too_far", "unreachable"], dtype=object)
SEED, PREDICTED, TIE, TOO_FAR, UNREACHABLE = range(5)

# Probabilities that are this close differ by rounding alone.
_TIE = 1 - 2e-5


class Verdict(NamedTuple):
    """A code indexes the classes, and is -1 for none."""

    proba: Table
    codes: NDArray[np.int32]
    confidence: Table
    statuses: NDArray[np.uint8]
    needed_length: int = 0

    @classmethod
    def blank(cls, nodes: int, classes: int, dtype: Any) -> Verdict:
        arrays = np.empty(nodes, np.int32), np.empty(nodes, dtype), np.empty(nodes, np.uint8)
        return cls(np.zeros((nodes, classes), dtype), *arrays)

    def decide(self, rows: slice, by_class: Table | None = None, tie: float = _TIE) -> None:
        """Labels these rows by their probabilities. Of level classes, the first is given.

        `by_class` has them unrounded, as classes x rows.
        """
        # With the classes first, NumPy's loops run along the rows.
        proba = self.proba[rows].T.copy() if by_class is None else by_class
        self.confidence[rows] = best = proba.max(axis=0)
        is_level, classes = proba >= best * tie, len(proba)
        countdown = np.arange(classes, 0, -1, dtype=np.min_scalar_type(classes))[:, None]
        self.codes[rows] = codes = classes - (is_level * countdown).max(axis=0)
        self.statuses[rows] = PREDICTED
        if np.count_nonzero(is_level) > len(best):
            self.statuses[rows][is_level.sum(axis=0) > 1] = TIE
            self.confidence[rows] = proba[codes, np.arange(len(best))]

    def settle(self, rows: Table, codes: Table, priors: Table) -> None:
        """Makes each of these rows a seed or, where its code is -1, unreachable."""
        is_seed = codes >= 0
        sure = codes[:, None] == np.arange(len(priors))
        put_rows(
            self.proba, rows, np.where(is_seed[:, None], sure, priors.astype(self.proba.dtype))
        )
        self.codes[rows], self.confidence[rows] = codes, np.where(is_seed, 1, np.nan)
        self.statuses[rows] = np.where(is_seed, SEED, UNREACHABLE)
