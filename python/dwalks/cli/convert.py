"""`dwalks convert`."""

from __future__ import annotations

import click

from dwalks.cli import shared


@click.command(short_help="Save a graph in a file that reopens at once.")
@shared.graph_options
@click.argument("graph", metavar="GRAPH.npz", type=click.Path(dir_okay=False, readable=False))
def convert(edges: shared.GraphFile, graph: str) -> None:
    """Read EDGES once, and save it as GRAPH.npz, which every command opens at the disk's speed.

    The file keeps the ids, the weights and the direction. SciPy's load_npz opens it too.
    """
    if not graph.lower().endswith(".npz"):
        raise click.BadParameter("the name must end in .npz", param_hint="GRAPH.npz")
    shared.check_output(graph)
    loaded = edges.read()
    loaded.save(graph)
    shared.say(f"Saved {graph}.")
