"""A signal is one thing that is known about every node, with the way to know it of a new node."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from dwalks.model.network import Network, Rows, Table

Side: TypeAlias = Literal["both", "in", "out"]
Scale: TypeAlias = Literal["mean", "root", "unit"]


class Recipe(NamedTuple):
    """A node's signal is the mean of a table over its neighbours, or else a product."""

    source: Table | str
    """The table, or the name of the signal that serves as one."""
    side: Side = "both"
    scale: Scale = "mean"
    """Or that mean times the root of the degree, or brought to length 1."""
    projection: Table | None = None
    """If given, the signal is the node's own `source` times this."""
    offset: Table | float = 0.0
    """It is added last."""


class Signal(NamedTuple):
    name: str
    values: Any
    """Rows x runs x columns, with one run if no label enters it; or a sparse matrix.
    Where a run watches only a few rows, it may have just those."""
    recipe: Recipe | None = None
    """None for what a node brings itself, such as its degree."""


def gather(
    name: str,
    network: Network,
    source: Table | Signal,
    side: Side = "both",
    scale: Scale = "mean",
    at: Rows | None = None,
) -> Signal:
    """The signal that is the neighbours' mean of `source`, at all rows or `at` a few.

    `network` has the arcs of that side.
    """
    table, origin = (source.values, source.name) if isinstance(source, Signal) else (source, source)
    roots = np.sqrt(network.degrees[slice(None) if at is None else at]) if scale == "root" else None
    if at is None:
        means = network.propagate(table, after=roots)
    else:
        means = network.means(table, at) * (1 if roots is None else roots[:, None, None])
    return Signal(name, unit_rows(means) if scale == "unit" else means, Recipe(origin, side, scale))


def unit_rows(table: Table) -> Table:
    lengths: Table = np.sqrt(np.einsum("...c,...c", table, table))[..., None]
    return table / np.maximum(lengths, 1e-12)
