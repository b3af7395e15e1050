"""`dwalks explain`."""

from __future__ import annotations

from typing import Any

import click

import dwalks
from dwalks.cli.options import computing, reading, writing


@click.command(short_help="Say why a node gets its class, and draw the walks.")
@writing.presentation_options
@click.option(
    "--top",
    type=click.IntRange(min=1),
    default=5,
    show_default=True,
    metavar="N",
    help="The seeds and the walks to show for each class.",
)
@computing.model_options
@reading.graph_options
@reading.labels_options
@click.argument("node")
@computing.compute_options
def explain(
    edges: reading.GraphFile,
    labels: reading.LabelsFile,
    node: str,
    length: Any,
    priors: Any,
    random_state: int,
    top: int,
    as_json: bool,
    plot: str | None,
    compute: dict[str, Any],
) -> None:
    """Say why NODE gets its class: by which seeds, and along which walks.

    EDGES, LABELS and their options are those of `dwalks classify`, and the answer agrees with it.
    If NODE is a seed, its label is hidden, to show whether the graph bears it out. Put -- before an
    id that starts with a minus sign.
    """
    graph = edges.read()
    options = {"top": top, "random_state": random_state, **compute}
    why = dwalks.explain(graph, labels.read(graph), node, length, priors, **options)
    writing.present(why, as_json, plot)
