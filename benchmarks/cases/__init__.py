"""The rows of `paths.py`. A group is a function of a node count and a scratch folder."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

Case = tuple[str, Callable[[], object], str, Callable[[], object]]
"""A path and its call, then a peer and its call."""

CLASSES = 16


def names(count: int) -> pd.Index:
    return pd.Index([f"account-{node:07}" for node in range(count)])


def fresh(path: Path) -> Path:
    """dwalks syncs a file to disk before it replaces another, and its peers do not."""
    path.unlink(missing_ok=True)
    return path
