"""Counts and examples for messages."""

import inspect
import warnings
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from dwalks.errors import DwalksWarning


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "node"), counted(1200, "class")
    ('1 node', '1,200 classes')
    """
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def examples(items: Iterable[object], limit: int = 3) -> str:
    """
    >>> examples(["a", 2, 3, 4])
    "'a', 2, 3, ..."
    """
    first = [f"{item!r:.60}" for item in islice(items, limit + 1)]
    return ", ".join(first[:limit] + ["..."] * (len(first) > limit))


def warn(message: str) -> None:
    """Warns, and points at the user's line, however deep in dwalks the call is."""
    package, level, frame = Path(__file__).parent, 1, inspect.currentframe()
    while frame and Path(frame.f_code.co_filename).is_relative_to(package):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, DwalksWarning, stacklevel=level)


def harmless(text: object) -> str:
    r"""The text with control characters spelled out, so that it cannot steer a terminal.

    >>> print(harmless("red\x1b[2J\n"))
    red\x1b[2J\n
    """
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in str(text))
