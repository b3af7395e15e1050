"""Graphs, labels and sets from files."""

from __future__ import annotations

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any, Literal

from dwalks._core.graph import CoreGraph
from dwalks._core.read import drop_lighter, read_edges
from dwalks.errors import InputError
from dwalks.graph.graph import Graph, as_graph, check_direction
from dwalks.graph.ids import ids_from
from dwalks.inputs.classes import to_labels, to_sets
from dwalks.inputs.pairs import read_pairs
from dwalks.inputs.source import PathOrFile, Pick, Reading, Source, column_pick
from dwalks.options import Options, Progress
from dwalks.words import counted


def read_graph(
    path: PathOrFile,
    *,
    directed: bool | None = None,
    source: Pick = None,
    target: Pick = None,
    weight: Pick | Literal[False] = None,
    min_weight: float | None = None,
    sep: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Graph:
    """Reads an edge list, or a Matrix Market, `.npz` or `.parquet` file.

    Whatever is None is worked out from the file. Ids from a text file are text.

    Args:
        path: A path, "-" for standard input, or an open file. Text may be gzipped.
        directed: By default an edge list is undirected, and a matrix keeps its direction.
        source: The column of sources, by its name or its position from 1.
        target: The column of targets.
        weight: The column of weights. "none" or False ignores weights.
        min_weight: Drops the edges that weigh less, once repeats are added up. Their nodes stay.
        sep: The separator. " " stands for any run of spaces and tabs.
        header: Whether the first row names the columns.
        decimal: "." or ",". The other mark may then separate thousands.
        encoding: For text that is not UTF-8 and has no byte-order mark.
        threads: By default, one for each core.
        progress: True for a bar, or a function of (done, expected).

    >>> import io
    >>> read_graph(io.StringIO("from;to;weight\\n007;7;9,5\\n7;NA;1\\n")).nodes.tolist()
    ['007', '7', 'NA']
    """
    check_direction(directed)
    if min_weight is not None and not (isinstance(min_weight, Real) and math.isfinite(min_weight)):
        raise InputError(f"min_weight must be a finite number, not {min_weight!r}")
    ends = column_pick("source", source), column_pick("target", target)
    weight = "none" if weight is False else column_pick("weight", weight)
    reading = Reading(*ends, weight, sep, header, decimal, encoding)
    file, options = Source(path), Options.parse(threads=threads, progress=progress)
    if file.suffix == ".npz" or file.is_parquet:
        graph, description = _read_binary(file, reading, directed)
        if min_weight is not None:
            core = drop_lighter(graph._core, min_weight, options)
            graph = Graph._from_core(core, graph._ids, graph.directed)
    else:
        with file.named_in_errors(), options.showing("reading") as options:
            core, ids, description, warnings = read_edges(
                file.for_core(), reading, directed, min_weight, options
            )
        if file.suffix == ".mtx" and not description.startswith("Matrix Market"):
            raise InputError(
                f"{file.name}: the first line must start with %%MatrixMarket; if this is a plain "
                "edge list, give it another extension"
            )
        graph = Graph._from_core(core, ids_from(ids), bool(directed) or not core.symmetric)
        for warning in warnings:
            file.warn(warning)
    if min_weight is not None and graph._core.arc_count == 0:
        raise InputError(f"{file.name}: no edge weighs --min-weight {min_weight:g} or more")
    if file.is_logged:
        file.log(f"{graph} ({description})")
    return graph


def _read_binary(file: Source, reading: Reading, directed: bool | None) -> tuple[Graph, str]:
    if file.is_parquet:
        from dwalks.inputs import parquet

        with file.named_in_errors():
            return parquet.read_graph(file, reading, bool(directed))
    if (reading.first, reading.second) != (None, None) or reading.weight not in (None, "none"):
        raise InputError(f"{file.name}: a matrix has no columns to choose")
    from dwalks.inputs.npz import read_npz

    graph = read_npz(file, directed=directed)
    if reading.weight == "none":
        core = CoreGraph.from_csr(*graph._to_arrays()[:2], None, True)
        graph = Graph._from_core(core, graph._ids, graph.directed)
    return graph, "NumPy archive"


def read_labels(
    path: PathOrFile,
    *,
    graph: Any = None,
    node: Pick = None,
    label: Pick = None,
    unlabelled: str | int | Iterable[str | int] | None = None,
    sep: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
) -> dict[Any, Any]:
    """Reads a table of nodes and their classes. A node with an empty label gets None.

    Args:
        path: A text or `.parquet` file, as for `read_graph`; so are `sep`, `header` and `encoding`.
        graph: Gives the nodes the type of this graph's ids, and helps to tell a header from data.
        node: The column of nodes, by its name or its position from 1.
        label: The column of classes.
        unlabelled: The class, or classes, that mean "no label". Without it, a class such as
            "unknown" or "NA" is refused as ambiguous. With "", every class is a real one.

    >>> import io
    >>> read_labels(io.StringIO("node,label\\nx,red\\ny,\\nz,?\\n"), unlabelled="?")
    {'x': 'red', 'y': None, 'z': None}
    """
    file, ids = Source(path), None if graph is None else as_graph(graph)._ids
    picks = column_pick("node", node), column_pick("label", label)
    reading = Reading(*picks, sep=sep, header=header, encoding=encoding)
    with file.named_in_errors():
        pairs = read_pairs(file, reading, ids, "labels")
        labels, summary = to_labels(pairs, unlabelled, file.warn)
    file.log(f"{summary} ({pairs.description})")
    return labels


def read_sets(
    path: PathOrFile,
    *,
    graph: Any = None,
    node: Pick = None,
    label: Pick = None,
    sep: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
) -> dict[Any, list[Any]]:
    """Reads sets of nodes, which may overlap, from a `node,set` table or a GMT file.

    Sets and members keep the order of the file, and members that are not in the graph stay. The
    options are those of `read_labels`; `label` is the column that names the set.

    >>> import io
    >>> read_sets(io.StringIO("node,set\\nx,repair\\ny,repair\\nx,growth\\n"))
    {'repair': ['x', 'y'], 'growth': ['x']}
    """
    file, ids = Source(path), None if graph is None else as_graph(graph)._ids
    picks = column_pick("node", node), column_pick("label", label)
    reading = Reading(*picks, sep=sep, header=header, encoding=encoding)
    with file.named_in_errors():
        pairs = read_pairs(file, reading, ids, "gmt" if file.suffix == ".gmt" else "sets")
        sets = to_sets(pairs, file.warn)
    members = counted(sum(map(len, sets.values())), "member")
    file.log(f"{counted(len(sets), 'set')}, {members} ({pairs.description})")
    return sets
