from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dwalks._core.ids import TextIds

__all__ = ["format_rows"]

def format_rows(
    columns: Sequence[
        NDArray[np.float32 | np.float64 | np.int64 | np.uint64] | tuple[TextIds, NDArray[np.int64]]
    ],
    separator: str,
    escape: bool,
    gzip: bool,
) -> list[NDArray[np.uint8]]: ...
