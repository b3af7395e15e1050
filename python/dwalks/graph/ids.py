"""Node ids: the map between the user's names and the positions 0..n-1."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Ids:
    """The ids 0..n-1."""

    def __init__(self, count: int) -> None:
        self.count = count

    def __len__(self) -> int:
        return self.count

    def to_array(self) -> NDArray[Any]:
        """Every id, in order."""
        return np.arange(self.count)

    def take(self, positions: NDArray[np.integer[Any]]) -> NDArray[Any]:
        """The ids at these positions."""
        return positions.astype(np.int64)

    def find(self, ids: Sequence[Any] | NDArray[Any]) -> NDArray[np.int64]:
        """The position of each id, or -1 where it is no node."""
        ids = np.asarray(ids, dtype=np.int64)
        return np.where((ids >= 0) & (ids < self.count), ids, -1)
