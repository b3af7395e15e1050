from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dwalks._core.graph import CoreGraph
from dwalks.inputs.sets import SeedSets
from dwalks.options import Options

__all__ = ["betweenness", "choices", "instruction_sets", "shortest_walks", "visits_by_node"]

_Reals: TypeAlias = NDArray[np.floating[Any]]

def betweenness(graph: CoreGraph, sets: SeedSets, length: int, options: Options) -> _Reals: ...
def choices(
    graph: CoreGraph,
    sets: SeedSets,
    priors: list[float],
    nodes: list[list[int]],
    lengths: list[int],
    options: Options,
) -> tuple[list[NDArray[np.int32]], list[list[float]]]: ...
def instruction_sets() -> list[str]: ...
def shortest_walks(
    graph: CoreGraph, sets: SeedSets, nodes: NDArray[np.int64], options: Options
) -> NDArray[np.int32]: ...
def visits_by_node(
    graph: CoreGraph, sets: SeedSets, length: int, spare_rows: int, reserved: int, options: Options
) -> tuple[_Reals, list[tuple[float, float, float]]] | None: ...
