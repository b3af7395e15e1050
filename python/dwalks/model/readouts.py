"""Readouts turn signals into log odds for each class. Saved models hold their fields.

Each is called with its signals at some rows and with the fold of each run, and returns rows x
runs x classes.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from dwalks.model.network import Table
from dwalks.model.short_rows import by_column, outer

SMOOTHING = 0.1
"""Added to a ratio before its log is taken: no evidence is then merely a tenth of the usual."""


class Readout(Protocol):
    def __call__(self, signals: Sequence[Any], folds: Table) -> Table: ...


@dataclass(frozen=True)
class Log:
    """The log of probabilities over the classes' shares."""

    shares: Table

    def __call__(self, signals: Sequence[Table], folds: Table) -> Table:
        ratios = by_column(np.multiply, signals[0], 1 / self.shares)
        ratios += SMOOTHING
        return np.log(ratios, out=ratios)


@dataclass(frozen=True)
class SizedLog:
    """The same times the log degree, since many neighbours are surer than few."""

    shares: Table
    sizes: Table
    """The least, the mean and the greatest among the seeds. The fit knows nothing beyond them."""

    def __call__(self, signals: Sequence[Table], folds: Table) -> Table:
        least, mean, most = self.sizes
        logs = Log(self.shares)(signals, folds)
        logs *= outer(signals[1].clip(least, most) - mean, np.ones_like(self.shares))
        return logs


@dataclass(frozen=True)
class Plain:
    def __call__(self, signals: Sequence[Table], folds: Table) -> Table:
        return signals[0]


@dataclass(frozen=True)
class Lift:
    """For a regression on the labels less their shares, whose answers may fall below 0."""

    shares: Table

    def __call__(self, signals: Sequence[Table], folds: Table) -> Table:
        ratios = by_column(np.multiply, signals[0], 1 / self.shares)
        ratios += 1
        floored = np.square(ratios)
        floored += SMOOTHING
        ratios += np.sqrt(floored, out=floored)
        ratios += SMOOTHING
        return np.log(ratios, out=ratios)
