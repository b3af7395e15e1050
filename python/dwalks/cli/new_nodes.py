"""Reads the files of `dwalks predict`, with ids of the kind that the model has."""

from __future__ import annotations

import re
from functools import partial
from itertools import filterfalse
from typing import Any

import click
import numpy as np

from dwalks.cli.call import Call
from dwalks.errors import InputError
from dwalks.graph.columns import read_column
from dwalks.graph.edges import Edges
from dwalks.graph.graph import Graph
from dwalks.graph.numbering import number
from dwalks.graph.sides import sides_of
from dwalks.inputs.faults import NoEdgesError
from dwalks.inputs.features.files import read_new_features
from dwalks.results.labelling import Predictions
from dwalks.results.model import Model

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,19}")


def predictions(model: Model, call: Call) -> Predictions:
    if call.get("directed", model.directed) != model.directed:
        raise click.UsageError(f"the model's graph was {'un' * (not model.directed)}directed")
    call.update(model._reading | call)
    sides = sides_of(model._ids)
    try:
        # Read as arcs, the rows keep their ends apart, and the model joins them its own way.
        batch = call.read_graph(directed=True, bipartite=bool(sides))
    except NoEdgesError:
        batch = Graph.from_edges([], [])
    offsets, targets, weights = batch._to_arrays()
    ids, positions = batch._ids, np.arange(batch.node_count, dtype=np.int32)
    if sides or ids.kind != model._ids.kind:
        nodes = _typed(batch.nodes, model._ids.kind)
        nodes = _on_sides(nodes, model) if sides else nodes
        ids, (positions,) = number([read_column(nodes, "the nodes")])
    # A table's ids take the type of the model's. A bare matrix has a row for each new node.
    known = Graph._from_core(batch._core, model._ids, model.directed)
    is_matrix = str(call["features"]).lower().endswith((".npy", ".npz"))
    read = partial(read_new_features, columns=model._schema["account"] if model._schema else ())
    features = call.read_features(None if is_matrix else known, read)
    sources = np.repeat(positions, np.diff(offsets))
    return model._predictions(
        Edges(ids, sources, positions[targets], weights), features, call["threads"]
    )


def _on_sides(nodes: Any, model: Model) -> list[str]:
    """The reader has prefixed each id with its column's title, and here it gets its side."""
    parts = [node.partition(":") for node in nodes]
    titles = list(dict.fromkeys(title for title, _, _ in parts))
    sides = model._sides_titled(titles)
    side_of, prefixes = dict(zip(titles, sides, strict=False)), tuple(f"{side}:" for side in sides)
    return [
        bare if bare.startswith(prefixes) else f"{side_of[title]}:{bare}"
        for title, _, bare in parts
    ]


def _typed(nodes: Any, kind: str) -> Any:
    """A text file's ids are text and a Parquet file's may be numbers, whatever the model's are."""
    if kind == "text":
        return nodes if nodes.dtype == object else nodes.astype(str).astype(object)
    if nodes.dtype != object:
        return nodes
    for node in filterfalse(_INTEGER.fullmatch, nodes):
        raise InputError(
            f"the model's ids are whole numbers, but {node!r:.60} is not written as one"
        )
    return list(map(int, nodes))
