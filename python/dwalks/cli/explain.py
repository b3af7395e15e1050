"""`dwalks explain`."""

from __future__ import annotations

from typing import Any

import click

import dwalks
from dwalks.cli import shared


@click.command(short_help="Say why a node gets its class, and draw the walks.")
@shared.presentation_options
@click.option(
    "--top",
    type=click.IntRange(min=1),
    default=5,
    show_default=True,
    metavar="N",
    help="The seeds and the walks to show for each class.",
)
@shared.model_options
@shared.graph_options
@shared.labels_options
@click.argument("node")
@shared.compute_options
def explain(
    edges: shared.GraphFile,
    labels: shared.LabelsFile,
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
    shared.present(why, as_json, plot)
