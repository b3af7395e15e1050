from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dwalks._core.graph import CoreGraph
from dwalks._core.ids import TextIds
from dwalks.inputs.source import Reading
from dwalks.options import Options

__all__ = ["choose_columns", "drop_lighter", "read_edges", "read_pairs"]

_Source: TypeAlias = str | tuple[bytes, bool]
_Coded: TypeAlias = tuple[TextIds, NDArray[np.uint32]]
_FirstRow: TypeAlias = Literal["data", "likely data", "likely header"]

def read_edges(
    source: _Source,
    reading: Reading,
    directed: bool | None,
    min_weight: float | None,
    control: Options,
) -> tuple[CoreGraph, TextIds, str, list[str]]: ...
def drop_lighter(graph: CoreGraph, min_weight: float, control: Options) -> CoreGraph: ...
def read_pairs(
    source: _Source, reading: Reading, format: Literal["labels", "sets", "gmt"]
) -> tuple[_Coded, _Coded, NDArray[np.uint64], _FirstRow, bool, str]: ...
def choose_columns(
    columns: Sequence[tuple[str, Sequence[str]]], reading: Reading, roles: tuple[str, str]
) -> tuple[int, int, int | None, str]: ...
