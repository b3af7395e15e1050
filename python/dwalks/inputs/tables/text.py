"""Delimited text as a table, whose first rows give its dialect, its header and its fields."""

from __future__ import annotations

import re
from functools import partial
from typing import Any

from dwalks.errors import InputError
from dwalks.graph.ids import Ids
from dwalks.inputs.faults import NoEdgesError
from dwalks.inputs.source import Source
from dwalks.inputs.tables.dialect import PIPE, SEPARATORS, SPACES, TAB, Sample, find_dialect
from dwalks.inputs.tables.fields import Choice, Field, Fields
from dwalks.inputs.tables.header import Body, Finder, Kind, has_expected_names
from dwalks.inputs.tables.scan import Pairs, Scan

_MOST_EXPECTED_IDS = 1 << 20


def sample_of(file: Source, kind: Kind, sep: str | None = None) -> Sample:
    if kind != "edges" and file.format in ("npz", "npy", "mtx", "graphml", "gexf", "gml", "pajek"):
        raise InputError(f"{kind} must be a table, and this is {file.format}")
    text, sep = file.head, sep or file.reading.sep
    if told := re.match(rb'(?i)sep=([^"\r\n\x80-\xff])[\r\n]', text):
        # Excel's first line becomes a comment, so that offsets and line numbers hold.
        text, sep = b"# " + text[2:], sep or told[1].decode()
    is_header = partial(has_expected_names, kind=kind, reading=file.reading)
    return Sample(text, find_dialect(text, sep, is_header))


class TextTable:
    def __init__(self, file: Source, kind: Kind, sample: Sample, ids: Ids | None = None) -> None:
        self._file, self._kind, self.dialect, self.width = file, kind, sample.dialect, sample.width
        self.doubt, finder = sample.doubt, Finder(sample, kind, file.reading, ids)
        at, self.top_is, names = finder.find()
        if at == len(sample.rows):
            if b'"' in file.head:
                raise InputError("the file has no rows, or a quote is never closed")
            raise (NoEdgesError if kind == "edges" else InputError)("the file has no rows")
        self.top, rows = sample.rows[at], sample.rows[at:]
        """The header, or else the first row of data."""
        self.top_line = self.top.line
        self._has_titles = any(not row.is_marked for row in sample.rows[:at])
        self._has_marked_ids = finder.has_marked_ids
        self.has_header = self.top_is in ("header", "likely header")
        self._headers = finder.headers(at, self.top_is) if self.has_header else []
        if self.has_header:
            tops = [top.cells for top in self._headers]
            rows = [row for row in rows if row.cells not in tops]
            has_row_names = Body(self.top, rows).has_row_names(file.head)
            names = [""] * has_row_names + self.top.cells
            self.width = self.top.width + has_row_names
        self.start = self._headers[-1].end if self._headers else self.top.start
        self.rows = [row for row in rows if not row.is_marked] or rows
        """The first rows of data, which begin at the offset `start`."""
        # Nothing may follow the pipe that closes a Markdown row.
        is_framed = not self.top.cell(0) and not self.top.cell(self.width - 1)
        self._most_cells = self.width - (is_framed and self.dialect.separator == PIPE)
        count = min(self._most_cells, max(len(row.cells) for row in sample.rows) + 1)
        titles = [*names, *[""] * count] if names else [None] * count
        self.fields = Fields(
            Field(at, titles[at], [row.cell(at) for row in self.rows]) for at in range(count)
        )

    def __str__(self) -> str:
        name = SEPARATORS.get(self.dialect.separator, repr(chr(self.dialect.separator)))
        return f"{name}-separated" + f" from {self.top.place}" * self._has_titles

    def scan(self, choice: Choice, **more: Any) -> Scan:
        """Reads these columns from the rows below the header."""
        pair, numbers = (choice.first.at, choice.second.at), [f.at for f in choice[2:] if f]
        separator, least = self.dialect.separator, max(*pair, *numbers) + 1
        # Editors strip the blank after a node that has no label.
        if separator in (SPACES, TAB) and self._kind != "edges" and pair[1] == self.width - 1:
            least = self.width - 1
        elif separator == SPACES:
            least = self.width
        chosen = [*numbers, *([] if self._has_marked_ids else pair[1:])] * (separator == SPACES)
        more["expected_rows"] = int(1.25 * self._guess_row_count())
        more["numeric_if_marked"] = [at for at in chosen if at and self.fields[at].is_numeric]
        more |= {"least": least, "width": self._most_cells, "least_if_marked": min(2, self.width)}
        headers = [row.cells for row in self._headers]
        return Scan(self._file, self.dialect, pair, numbers, self.start, headers=headers, **more)

    def read(self, choice: Choice) -> Pairs:
        # Most rows name a new node.
        count = min(self._guess_row_count(), _MOST_EXPECTED_IDS)
        return self.scan(choice, required=["node"], keeps_lines=True, expected_ids=count).pairs()

    def _guess_row_count(self) -> int:
        row_bytes = (self.rows[-1].end - self.start) / len(self.rows) if self.rows else 1
        return int(self._file.size / max(row_bytes, 4))
