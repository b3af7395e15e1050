import numpy as np
from numpy.typing import NDArray

from dwalks._core.graph import CoreGraph
from dwalks.inputs.sets import SeedSets
from dwalks.options import Options

__all__ = ["top_nodes"]

def top_nodes(
    graph: CoreGraph, sets: SeedSets, length: int, top: int, per_degree: bool, options: Options
) -> tuple[NDArray[np.int64], NDArray[np.uint32], NDArray[np.float64]]: ...
