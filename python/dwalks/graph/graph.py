"""The graph that every computing call takes."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from dwalks._core.graph import CoreGraph
from dwalks.graph.ids import Ids


class Graph:
    """An immutable weighted graph whose nodes have ids."""

    _core: CoreGraph
    _ids: Ids
    _directed: bool

    def __init__(self, adjacency: Any, *, directed: bool | None = None) -> None:
        matrix = adjacency.tocsr()
        offsets = matrix.indptr.astype(np.int64)
        self._core = CoreGraph.from_csr(offsets, matrix.indices, matrix.data, directed is not False)
        self._ids = Ids(self._core.node_count)
        self._directed = bool(directed) or not self._core.symmetric

    @classmethod
    def _from_core(cls, core: CoreGraph, ids: Ids, directed: bool) -> Self:
        graph = cls.__new__(cls)
        graph._core, graph._ids, graph._directed = core, ids, directed
        return graph

    @property
    def nodes(self) -> NDArray[Any]:
        """The ids, in row order."""
        return self._ids.to_array()

    @property
    def directed(self) -> bool:
        return self._directed


def as_graph(graph: Any) -> Graph:
    return graph if isinstance(graph, Graph) else Graph(graph)
