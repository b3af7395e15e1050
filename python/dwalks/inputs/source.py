"""A path, standard input or an open file, as its format and its bytes or text."""

from __future__ import annotations

import codecs
import gzip
import io
import logging
import os
import re
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path, PurePath
from typing import IO, Any, TypeAlias

from dwalks.errors import InputError
from dwalks.inputs import signatures
from dwalks.inputs.excel import sheet_as_text
from dwalks.inputs.faults import ReadError, named_in_errors
from dwalks.inputs.reading import Reading
from dwalks.words import warn

PathOrFile: TypeAlias = str | os.PathLike[str] | IO[str] | IO[bytes]

LOG = logging.getLogger("dwalks")

_FIRST_PIECE, _LARGEST_PIECE = 1 << 15, 1 << 22
_HEAD_LINES, _HEAD_BYTES = 2000, 1 << 24
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_LE: "utf-16", codecs.BOM_BE: "utf-16"}


class Source:
    """An open file. Unless its format is binary, its text is read once, as UTF-8."""

    def __init__(self, name: str, stream: Any, reading: Reading) -> None:
        self.name, self.reading, self._raw, self._stream = name, reading, stream, stream
        self.size = (_size_and_time(stream) or [0])[0]
        """In bytes, or 0 if it is not known."""
        path = PurePath(re.sub(r"(?i)\.gz$", "", name))
        self.stem = path.stem
        if stream.peek(2).startswith(signatures.GZIP):
            self._stream = gzip.GzipFile(fileobj=stream)
        start, extension = self._stream.peek(4096), path.suffix.lower()[1:]
        self.format = signatures.find_format(start, extension)
        if self.format in ("npz", "npy", "parquet"):
            return
        if self.format == "excel":
            start = sheet_as_text(self.binary(), reading.sheet)
            self._stream = io.BytesIO(start)
            self.reading = replace(reading, sep="\t", encoding=None)
        self._pieces = self._decoded(start)
        self.head, self._open_line = self._read_head()
        """The first lines: enough for a sample, however long the comments are."""
        self.format = reading.format or signatures.find_format(self.head, extension) or "table"
        if self.format == "table":
            signatures.refuse_unreadable(self.head, extension)

    def binary(self) -> IO[bytes]:
        """The bytes, in a file that can seek."""
        is_plain = self._stream is self._raw and self._raw.seekable()
        return self._raw if is_plain else io.BytesIO(self._stream.read())

    def text(self, start: int = 0) -> Iterator[bytes]:
        """The text from this offset in `head` on, in pieces that end anywhere."""
        yield self.head[start:] + self._open_line
        with self.reading.options.showing("reading") as options:
            for piece in self._pieces:
                if options.on_progress and self.size:
                    options.on_progress(self._raw.tell(), self.size)
                yield piece

    def warn(self, message: str) -> None:
        warn(f"{self.name}: {message}")

    def _decoded(self, start: bytes) -> Iterator[bytes]:
        marked = (name for mark, name in _MARKS.items() if start.startswith(mark))
        encoding = next(marked, self.reading.encoding or "utf-8")
        # UTF-8 passes through untouched, so that a bad byte can be reported with its line.
        if encoding == "utf-8":
            yield from self._read_pieces()
            return
        line = 1
        try:
            "".encode(encoding)
            for text in codecs.iterdecode(self._read_pieces(), encoding):
                line += text.count("\n") or text.count("\r")
                yield text.encode()
        except LookupError:
            raise ReadError(f"the encoding {encoding} is unknown", option="encoding") from None
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                text = error.object[: error.start].decode(error.encoding, "replace")
                line += text.count("\n") or text.count("\r")
            raise ReadError(f"the text is not {encoding}", f"line {line}", "encoding") from None

    def _read_pieces(self) -> Iterator[bytes]:
        # At first most ids are new, and are added by one thread. So pieces start small.
        size = _FIRST_PIECE
        while len(piece := self._stream.read(size)) == size:
            yield piece
            size = min(2 * size, _LARGEST_PIECE)
        yield piece

    def _read_head(self) -> tuple[bytes, bytes]:
        head, lines = next(self._pieces, b"").removeprefix(codecs.BOM_UTF8), 0
        for piece in self._pieces:
            head += piece
            lines += len(re.findall(rb"\n[^#%\n]", piece.replace(b"\r", b"\n")))
            if lines > _HEAD_LINES or len(head) > _HEAD_BYTES:
                end = max(head.rfind(b"\n"), head.rfind(b"\r", 0, -1)) + 1
                end = end if len(head) - end < _HEAD_BYTES // 2 else len(head)
                return head[:end], head[end:]
        return head, b""


@contextmanager
def opened(path: PathOrFile, reading: Reading | None = None) -> Iterator[Source]:
    """The file, named in any error from the block. It must not change before the block ends."""
    file: Any = path
    reading = reading or Reading()
    if isinstance(file, str | bytes | os.PathLike):
        file = name = os.fsdecode(file)
    elif hasattr(file, "read"):
        name = str(getattr(file, "name", "the file"))
    else:
        raise InputError(f"expected a path or an open file, not {file!r:.60}")
    with named_in_errors("standard input" if file == "-" else name), ExitStack() as stack:
        if file == "-":
            if sys.stdin is None:
                raise InputError("it is closed")
            name, file = "standard input", getattr(sys.stdin, "buffer", sys.stdin)
        elif isinstance(file, str):
            file = stack.enter_context(Path(file).open("rb"))
        before = _size_and_time(file)
        try:
            stream = file
            if not isinstance(file, io.BufferedReader) or (before and file.tell()):
                if isinstance(content := file.read(), str):
                    content = content.encode(errors="surrogatepass")
                    reading = replace(reading, encoding=None)
                stream = io.BufferedReader(io.BytesIO(content))
            yield Source(name, stream, reading)
        except UnicodeDecodeError as error:
            raise InputError(f"it was opened in the wrong encoding ({error})") from None
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"the gzip data is cut off or damaged ({error})") from None
        finally:
            if _size_and_time(file) != before and isinstance(sys.exception(), Exception | None):
                raise InputError("the file changed while it was read; try again once it is written")


def _size_and_time(file: Any) -> tuple[int, int] | None:
    """Of a regular file."""
    with suppress(OSError, AttributeError):
        if stat.S_ISREG((status := os.fstat(file.fileno())).st_mode):
            return status.st_size, status.st_mtime_ns
    return None
