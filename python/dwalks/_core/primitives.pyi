from collections.abc import Sequence
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from dwalks._core.graph import CoreGraph
from dwalks.options import Options

__all__ = [
    "Forest",
    "add_means",
    "degrees",
    "derive",
    "extend",
    "hops",
    "means",
    "neighbours",
    "order",
    "propagate",
    "require_memory",
    "sharpen",
    "softmax",
    "text_keys",
    "thread_count",
    "triangles",
    "visits",
    "weight_scale",
]

_Table: TypeAlias = NDArray[Any]
_Rows: TypeAlias = NDArray[np.int64]
_FewRows: TypeAlias = tuple[CoreGraph, bool, _Rows, _Table]

@final
class Forest:
    def __new__(cls, text: str) -> Forest: ...
    def scores(self, table: NDArray[np.float64], outputs: int) -> NDArray[np.float64]: ...

def add_means(few: _FewRows, values: _Table, table: _Table, options: Options) -> None: ...
def degrees(
    graph: CoreGraph, reverse: bool, weighted: bool, inverse: bool, options: Options
) -> _Table: ...
def derive(
    graph: CoreGraph, undirected: bool, power: float, options: Options
) -> CoreGraph | None: ...
def extend(graph: CoreGraph, table: _Table, options: Options) -> None: ...
def hops(graph: CoreGraph, rows: _Rows, options: Options) -> NDArray[np.int32]: ...
def means(few: _FewRows, table: _Table, options: Options) -> _Table: ...
def neighbours(graph: CoreGraph, rows: _Rows, reverse: bool) -> tuple[_Rows, _Rows, _Table]: ...
def order(graph: CoreGraph) -> list[NDArray[np.uint32]]: ...
def propagate(
    graph: CoreGraph,
    table: _Table,
    coefficients: Sequence[float],
    momentum: float,
    factors: tuple[_Table | None, _Table, _Table | None],
    reverse: bool,
    options: Options,
) -> _Table: ...
def require_memory(needed: int, limit: int | None) -> None: ...
def sharpen(table: _Table, by_column: Sequence[Sequence[float]], options: Options) -> _Table: ...
def softmax(table: _Table, offsets: Sequence[float], options: Options) -> None: ...
def text_keys(text: NDArray[np.uint8], offsets: NDArray[np.uint64]) -> NDArray[np.uint64]: ...
def thread_count(options: Options) -> int: ...
def triangles(graph: CoreGraph, options: Options) -> NDArray[np.uint64]: ...
def visits(graph: CoreGraph, sets: Sequence[_Rows], length: int, options: Options) -> _Table: ...
def weight_scale(graph: CoreGraph) -> tuple[float, float]: ...
