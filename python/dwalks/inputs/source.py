"""A file to read, and what the user said about it."""

from __future__ import annotations

import io
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO, Any, TypeAlias

import numpy as np

from dwalks.errors import InputError
from dwalks.words import warn

PathOrFile: TypeAlias = str | os.PathLike[str] | IO[str] | IO[bytes]
Pick: TypeAlias = str | int | None
"""A column's name, or its position from 1."""

_BINARY = {b"PK\x03\x04": ".npz", b"PAR1": ".parquet"}
"""The first bytes of the formats that a stream without a name may hold besides text."""
_LOG = logging.getLogger("dwalks")
_SPELLING = "In Python, an option such as --weight 3 is the keyword weight=3."


@dataclass(frozen=True)
class Reading:
    """Checked options, in the form that the Rust reader takes."""

    first: str | None
    second: str | None
    weight: str | None = None
    sep: str | None = None
    header: bool | None = None
    decimal: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.header, bool | np.bool_ | None):
            raise InputError(f"header must be True, False or None, not {self.header!r}")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal must be '.' or ',', not {self.decimal!r}")
        for name in ("sep", "encoding"):
            if not isinstance(value := getattr(self, name), str | None):
                raise InputError(f"{name} must be text, not {value!r}")


def column_pick(option: str, pick: Pick) -> str | None:
    if isinstance(pick, bool) or not isinstance(pick, str | int | np.integer | None):
        raise InputError(f"{option} must be a column's name or its position from 1, not {pick!r}")
    return None if pick is None else str(pick)


class Source:
    """A path, "-" for standard input, or an open file."""

    def __init__(self, file: PathOrFile) -> None:
        self.file: Any = file
        """A path, or else a binary file."""
        self._stdin_start: bytes | None = None
        if isinstance(file, str | bytes | os.PathLike):
            self.file = self.name = os.fsdecode(file)
        elif hasattr(file, "read"):
            self.name = str(getattr(file, "name", "the file"))
        else:
            raise InputError(f"expected a path or an open file, not {file!r:.60}")
        self.suffix = PurePath(self.name.lower().removesuffix(".gz")).suffix
        if self.file == "-":
            self.name = "standard input"
            self._open_stdin()
        elif not isinstance(self.file, str):
            self._hold(self.file.read())

    @property
    def is_parquet(self) -> bool:
        return self.suffix in (".parquet", ".pq")

    def for_core(self) -> str | tuple[bytes, bool]:
        """A path, or bytes and whether standard input has more."""
        if self._stdin_start is not None:
            return self._stdin_start, True
        return self.file if isinstance(self.file, str) else (self.file.getvalue(), False)

    def _open_stdin(self) -> None:
        """Leaves text in the stream, for Rust to read piece by piece."""
        if sys.stdin is None:
            raise InputError("standard input is closed")
        stream: Any = getattr(sys.stdin, "buffer", sys.stdin)
        if sys.stdin is not sys.__stdin__:
            self._hold(stream.read())
        elif (start := stream.read1()) and not start.startswith(tuple(_BINARY)):
            self._stdin_start = start
        else:
            self._hold(start and start + stream.read())

    def _hold(self, content: str | bytes) -> None:
        data = content.encode() if isinstance(content, str) else bytes(content)
        self.file = io.BytesIO(data)
        self.suffix = _BINARY.get(data[:4], self.suffix) if b"\0" in data[:100] else self.suffix

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        try:
            if isinstance(self.file, str) and self._stdin_start is None:
                os.stat(self.file)  # noqa: PTH116 - raises the usual error for a missing file
            yield
        except (InputError, MemoryError) as error:
            named = type(error)(self._about(str(error)))
            if " --" in str(error):
                named.add_note(_SPELLING)
            raise named from None
        except OSError as error:
            if error.filename is None:
                raise type(error)(self._about(str(error))) from None
            raise

    @property
    def is_logged(self) -> bool:
        return _LOG.isEnabledFor(logging.INFO)

    def log(self, message: str) -> None:
        _LOG.info("%s", self._about(message))

    def warn(self, message: str) -> None:
        warn(self._about(message))

    def _about(self, message: str) -> str:
        return f"{self.name}{', ' if message.startswith(('line ', 'row ')) else ': '}{message}"
