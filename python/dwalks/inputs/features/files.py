"""Features from a table or a NumPy file."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.lib import format as npy

from dwalks.errors import InputError
from dwalks.graph.columns import read_column
from dwalks.graph.graph import as_graph
from dwalks.graph.ids import Ids, whole_numbers
from dwalks.graph.matching import are_nodes, node_numbers, spelled_as
from dwalks.graph.sides import rows_of_side, with_sides
from dwalks.inputs.archive import BAD_ARRAY, Arrays
from dwalks.inputs.features.columns import as_csr
from dwalks.inputs.features.rows import LEAST_DISTINCT, KeyedMatrix
from dwalks.inputs.features.text import read_text
from dwalks.inputs.node_tables import open_table, refuse_false_nodes
from dwalks.inputs.reading import Pick, Reading
from dwalks.inputs.source import LOG, PathOrFile, Source, opened
from dwalks.inputs.tables.fields import Field, Fields
from dwalks.inputs.tables.parquet import ParquetTable, with_arrow
from dwalks.inputs.tables.scan import refuse_rounded
from dwalks.words import counted, examples


def read_features(
    path: PathOrFile,
    *,
    graph: Any = None,
    node: Pick = None,
    sep: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: Pick = None,
) -> Any:
    """Reads the nodes' features, for `features=`.

    A table comes back as an Arrow table, whose first column is "node". A `.npy` file or SciPy's
    `.npz` comes back as a pair of `nodes` and `matrix`, or without `graph` as just the matrix.

    Args:
        path: A file as for `read_labels`, and so are `sep`, `header`, `encoding` and `sheet`.
        graph: Gives the nodes the type of this graph's ids, and helps to find their column. If the
            file names no nodes, and these are numbered from 0 or 1, row i is node i.
        node: The column of nodes, by its name or its position from 1.
        decimal: "." or ",". The other mark may then separate thousands.

    >>> import io
    >>> read_features(io.StringIO("id;size;land\\n007;1,5;FR\\n7;;DE\\n")).to_pydict()
    {'node': ['007', '7'], 'size': [1.5, None], 'land': ['FR', 'DE']}
    """
    options = {"sep": sep, "header": header, "decimal": decimal, "encoding": encoding}
    return read_new_features(path, (), graph, node=node, sheet=sheet, **options)


def read_new_features(path: PathOrFile, columns: Collection[str], graph: Any, **how: Any) -> Any:
    """`columns` are those that a model knows. If there are any, a table without rows is None."""
    reading = Reading(**how)
    ids = None if graph is None else as_graph(graph)._ids
    with opened(path, reading) as file:
        if file.format in ("npy", "npz"):
            reading.refuse_picks("a matrix")
            matrix = _read_matrix(file)
            nodes = _nodes_in_order(file, ids, matrix.shape[0])
            return matrix if nodes is None else KeyedMatrix(nodes, matrix)
        return with_arrow(lambda arrow: _read_table(arrow, file, ids, columns), "table", "features")


def _read_matrix(file: Source) -> Any:
    if file.format == "npy":
        try:
            matrix = npy.read_array(file.binary(), allow_pickle=False)
        except BAD_ARRAY as error:
            raise InputError(f"the file is damaged, or holds no numbers ({error})") from None
    elif len(arrays := Arrays(file.binary())) == 1:
        (matrix,) = arrays.values()
    elif "format" in arrays:
        matrix = as_csr(arrays.sparse())
    else:
        raise InputError("it must hold one array, or a matrix from scipy.sparse.save_npz")
    if not matrix.ndim:
        raise InputError("it holds one value, not a row for each node")
    return matrix


def _nodes_in_order(file: Source, ids: Ids | None, count: int) -> Any:
    """The node of each row of a file that names none."""
    if ids is None:
        return None
    if (numbers := node_numbers(ids)) and len(numbers) == count:
        return np.array(numbers) if ids.kind == "integer" else spelled_as(ids, list(numbers))
    if (positions := rows_of_side(ids, count)) is not None:
        return ids.take(positions)
    if count != len(ids):
        nodes = f"the nodes {numbers[0]} to {numbers[-1]}" if numbers else counted(len(ids), "node")
        raise InputError(f"it names no nodes, and has {counted(count, 'row')} for {nodes}")
    file.warn(f"it names no nodes, so its rows are taken in the graph's order: {ids.examples()}")
    return ids.to_array()


def _read_table(arrow: Any, file: Source, ids: Ids | None, known: Collection[str]) -> Any:
    if file.format not in ("table", "parquet"):
        raise InputError(f"features must be a table, .npy or .npz, and this is {file.format}")
    # word2vec and node2vec start with the numbers of rows and of columns.
    counts = file.format == "table" and re.match(rb"\d+ (\d+) *\r?\n(.*)", file.head)
    if counts and len(counts[2].split()) == int(counts[1]) + 1 > 2:
        file.head = b"# " + file.head
    table = open_table(file, "features", ids)
    fields, pick = table.fields, file.reading.node
    # New nodes are not in the graph, so it cannot show their column.
    unknown = [f for f in fields if not f.is_index and _name(f) not in known] if known else []
    node = unknown[0] if len(unknown) == 1 and pick is None else _find_node(fields, ids, pick)
    if isinstance(table, ParquetTable):
        columns = [*map(arrow.array, table.spans.values()), *table.file.read().columns]
    else:
        columns = read_text(file, table, node)
    if not (count := len(columns[0])):
        if known:
            return None
        raise InputError("the file has no rows of data")
    if node is not None:
        refuse_rounded(np.frombuffer(" ".join(node.values).encode(), np.uint8))
    if node is not None and file.reading.node is None:
        refuse_false_nodes(node, count, ids)
    nodes = _nodes_in_order(file, ids, count) if node is None else columns[node.at]
    if node is not None and ids is not None:
        if nodes.null_count:
            raise InputError(f"row {nodes.to_pylist().index(None) + 1}: the node is missing")
        nodes = with_sides(ids, spelled_as(ids, nodes.to_pylist()), "the features", node.title)
        if ids.kind != "text":
            nodes = _as_integers(ids, nodes)
    kept = [field for field in fields if field is not node and not field.is_index]
    kept = [field for field in kept if field.title or columns[field.at].null_count < count]
    names = list(map(_name, kept))
    LOG.info("%s: %s (%s; node %s)", file.name, counted(count, "row"), table, node or "by row")
    columns = [columns[field.at] for field in kept]
    if nodes is None:
        return arrow.table(columns, names)
    return arrow.table([nodes, *columns], ["node", *names])


def _name(field: Field) -> str:
    return field.title if field.title and field.title != "node" else f"column {field.at + 1}"


def _as_integers(ids: Ids, nodes: list[Any]) -> Any:
    """A column of a table has one type, so a row such as "Total" cannot be kept as a node."""
    if (integers := whole_numbers(read_column(nodes, "the nodes").values)) is not None:
        return integers
    strangers = [node for node in nodes if not isinstance(node, int) or abs(node) >= 2**63]
    if ids.kind == "object" and all(isinstance(node, str) for node in nodes):
        return nodes
    raise InputError(
        f"the nodes must be all text or all integers, and the graph's are {ids.examples()}, "
        f"but the file has {examples(strangers)}"
    )


def _find_node(fields: Fields, ids: Ids | None, pick: Pick) -> Field | None:
    """As for labels, but the graph may show a better column, and there may be none."""
    if picked := fields.pick(pick, "node"):
        return picked
    likely = fields.find_node()
    # Fractions are measurements, and values that repeat are categories.
    keys = [field for field in fields if field.is_whole or not field.is_numeric]
    keys = [f for f in keys if len(f.distinct) >= LEAST_DISTINCT * len(f.values) > 0]
    is_named = likely.name.node_rank() > 0
    if ids is not None:
        if (is_named or not likely.is_numeric) and are_nodes(ids, likely.values).any():
            return likely
        for field in sorted(keys, key=lambda field: (field is not likely, field.is_index)):
            if are_nodes(ids, field.values).mean() > 0.5:
                return field
    return likely if is_named or likely in keys else None
