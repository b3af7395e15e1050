"""Ridge regression on each node's row of the adjacency matrix.

Nodes with the same neighbours tend to share a class, even where links join unlike nodes. The
regression is solved in its dual, where the kernel between two nodes counts their shared
neighbours, over the roots of their degrees: D^-1/2 A A D^-1/2.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from dwalks.model.algebra import centred, conjugate_gradients, dot, line_search, visible_mean
from dwalks.model.network import Table
from dwalks.model.problem import Runs
from dwalks.model.short_rows import by_column
from dwalks.model.signals import Recipe, Signal, gather

# In units of a typical seed's kernel with itself.
_RIDGE = 0.7
_SAMPLE = 2000


def rows(runs: Runs) -> Iterator[Signal]:
    problem, network, seeds = runs.problem, runs.network, runs.problem.seeds
    # In the shape of the labels, since NumPy is slow to broadcast along short rows.
    roots, inverse_roots = (
        np.sqrt(degrees.take(seeds)).repeat(runs.labels[0].size).reshape(runs.labels.shape)
        for degrees in (network.degrees, network.inverse_degrees)
    )
    visible = runs.visible[:, :, None].astype(network.dtype).repeat(runs.shape[2], axis=2)
    owners, _, weights = network.neighbours(seeds[:_SAMPLE])
    ridge = (
        _RIDGE * float(weights**2 @ network.inverse_degrees[seeds[owners]]) / len(seeds[:_SAMPLE])
    )

    def coefficients(dual: Table) -> Table:
        return runs.around_seeds(dual * inverse_roots, total=True)

    def system(dual: Table) -> Table:
        return centred(network.means(coefficients(dual), seeds) * roots, visible) + ridge * dual

    dual = targets = centred(runs.labels, visible)
    if steps := problem.effort.gradient_steps:
        dual = conjugate_gradients(system, targets, steps)
    table, visible = coefficients(dual), visible[:_SAMPLE]
    known = network.means(table, seeds[:_SAMPLE]) * roots[:_SAMPLE]
    if not steps:
        # One step along the gradient, whose stride some of the seeds can tell.
        product = centred(known, visible) + ridge * targets[:_SAMPLE]
        stride = line_search(targets[:_SAMPLE], product, dot(targets[:_SAMPLE], targets[:_SAMPLE]))
        known *= stride
        runs.each_block(
            lambda rows: np.copyto(table[rows], by_column(np.multiply, table[rows], stride))
        )
    offset = -visible_mean(known, visible)
    values = gather("rows", network, table, scale="root", at=runs.watched).values
    values = by_column(np.add, values, offset)
    yield Signal("rows", values, Recipe(table, scale="root", offset=offset))
