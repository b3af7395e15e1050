from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from dwalks._core.graph import CoreGraph
from dwalks.inputs.sets import SeedSets
from dwalks.options import Options

__all__ = ["MAX_WALKS", "evidence", "nearest"]

MAX_WALKS: int

_Shares: TypeAlias = tuple[NDArray[np.uint32], NDArray[np.float64]]
_Walk: TypeAlias = tuple[list[int], float, float]

def evidence(
    graph: CoreGraph,
    sets: SeedSets,
    returned: list[float | None],
    node: int,
    length: int,
    walks: int,
    options: Options,
) -> list[tuple[float, _Shares, _Shares, list[_Walk]]]: ...
def nearest(
    graph: CoreGraph, sets: SeedSets, node: int, options: Options
) -> tuple[list[int] | None, bool, bool]: ...
