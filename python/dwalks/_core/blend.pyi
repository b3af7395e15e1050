from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from dwalks._core.graph import CoreGraph
from dwalks._core.walks import _Verdict
from dwalks.inputs.sets import SeedSets
from dwalks.options import Options

__all__ = ["choices", "classify", "deal"]

_Chosen: TypeAlias = tuple[list[int], int, int, list[tuple[str, float]]]

def classify(
    graph: CoreGraph, sets: SeedSets, priors: list[float], random_state: int, options: Options
) -> tuple[_Verdict, _Chosen]: ...
def choices(
    graph: CoreGraph,
    sets: SeedSets,
    priors: list[float],
    nodes: list[list[int]],
    lengths: list[int],
    options: Options,
) -> tuple[list[NDArray[np.int32]], list[list[float]]]: ...
def deal(
    graph: CoreGraph, sets: SeedSets, parts: int, random_state: int, options: Options
) -> NDArray[np.int32]: ...
