from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

__all__ = ["unpack"]

def unpack(
    members: Sequence[tuple[NDArray[np.uint8], bool, int, int]],
) -> list[NDArray[np.uint8] | None]: ...
