"""A graph from a file in any format."""

from __future__ import annotations

import logging
from importlib import import_module
from typing import Literal

from dwalks._core.read import drop_lighter
from dwalks.errors import InputError
from dwalks.graph.graph import Graph
from dwalks.graph.look_alikes import warn_of_look_alike_ids
from dwalks.inputs.reading import Pick, Reading
from dwalks.inputs.source import LOG, PathOrFile, opened
from dwalks.options import Options, Progress
from dwalks.words import examples

_READERS = {
    "table": "edge_lists.read_table",
    "konect": "edge_lists.read_konect",
    "parquet": "edge_lists.read_parquet",
    "sif": "neighbour_lists.read_sif",
    "adjlist": "neighbour_lists.read_adjacency_list",
    "matrix": "matrices.read_matrix",
    "mtx": "matrices.read_matrix_market",
    "npz": "npz.read_npz",
} | dict.fromkeys(["graphml", "gml", "pajek", "gexf"], "markup.read_markup")
"""Each format's function in `graphs/`, which loads when a file needs it."""


def read_graph(
    path: PathOrFile,
    *,
    directed: bool | None = None,
    bipartite: bool | None = None,
    source: Pick = None,
    target: Pick = None,
    weight: Pick | Literal[False] = None,
    min_weight: float | None = None,
    missing: str | None = None,
    format: str | None = None,
    sep: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: Pick = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Graph:
    """Reads a graph from an edge list, a matrix, or a file in any format of docs/files.md.

    Whatever is None is worked out from the file. Ids from a text file are text.

    Args:
        path: A path, "-" for standard input, or an open file. Text may be gzipped.
        directed: By default an edge list is undirected, and a matrix keeps its direction.
        bipartite: Whether sources and targets, or a matrix's rows and columns, are two kinds of
            node. Their ids then start with their column's name, as in "user:7".
        source: The column of sources, by its name or its position from 1.
        target: The column of targets.
        weight: The column of weights. "none" or False ignores weights.
        min_weight: Drops the edges that weigh less, once repeats are added up. Their nodes stay.
        missing: The text that stands for no id, such as "-". Such an edge is skipped.
        format: For text that does not name its format: "table", "matrix", "adjlist", "sif", ...
        sep: The separator. " " stands for any run of spaces and tabs.
        header: Whether the first row names the columns.
        decimal: "." or ",". The other mark may then separate thousands.
        encoding: For text that is not UTF-8 and has no byte-order mark.
        sheet: The sheet of a workbook that has several, by its name or its position from 1.
        threads: By default, one for each core.
        progress: True for a bar, or a function of (done, expected).

    >>> import io
    >>> read_graph(io.StringIO("from;to;weight\\n007;7;9,5\\n7;NA;1\\n")).nodes.tolist()
    ['007', '7', 'NA']
    """
    reading = Reading(
        directed=directed, bipartite=bipartite, source=source, target=target, weight=weight,
        min_weight=min_weight, missing=missing, format=format, sep=sep, header=header,
        decimal=decimal, encoding=encoding, sheet=sheet,
        options=Options.parse(threads=threads, progress=progress),
    )  # fmt: skip
    with opened(path, reading) as file:
        if file.format not in _READERS:
            raise InputError(
                f"a graph's format is one of {examples(_READERS, 20)}, not {file.format!r}"
            )
        module, _, name = _READERS[file.format].partition(".")
        read = getattr(import_module(f"dwalks.inputs.graphs.{module}"), name)
        (core, ids, is_declared), description = read(file)
        directed = (is_declared or not core.symmetric) if directed is None else bool(directed)
        if min_weight is not None:
            core = drop_lighter(core, min_weight, reading.options)
            if not core.arc_count:
                raise InputError(f"no edge weighs {min_weight:g} or more")
    graph = Graph._from_core(core, ids, directed)
    if file.format != "npz":
        warn_of_look_alike_ids(ids, file.warn)
    if LOG.isEnabledFor(logging.INFO):
        LOG.info("%s: %s (%s)", file.name, graph, description)
    return graph
