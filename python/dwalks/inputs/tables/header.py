"""Finds where a table starts: below any title, and with or without a header."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice, pairwise
from typing import Literal, TypeAlias

from dwalks.graph.ids import Ids
from dwalks.graph.matching import are_nodes
from dwalks.graph.names import Name, Pairing, find_ends, is_called, name_two_kinds, names_of
from dwalks.graph.sides import side_names
from dwalks.inputs.reading import Reading
from dwalks.inputs.tables.dialect import (
    HEADER_ROWS,
    SPACES,
    Dialect,
    Row,
    Sample,
    are_numbered,
    is_number,
    split_members,
)

Kind: TypeAlias = Literal["edges", "labels", "sets", "features"]
Top: TypeAlias = Literal["header", "likely header", "likely data", "data"]
"""What the first row of a table is. The rest of an edge list may overturn a guess."""

# Nothing, a dash, or a unit such as `[kg]`.
_is_ornament = re.compile(r"\[.*\]|\(.*\)|[-=:_\u2013\u2014]*").fullmatch


def has_expected_names(cells: list[str], kind: Kind, reading: Reading) -> bool:
    """Whether these cells can only be a header."""
    picks = [pick for pick in reading.picks if not pick.isdigit()]
    if len(cells) > 1 and picks and all(any(is_called(c, pick) for c in cells) for pick in picks):
        return True
    names = names_of(cell for cell in cells[:1000] if not cell[:1].isdigit())
    if kind == "edges":
        return any(ends.pairing == Pairing.PLAIN for ends in find_ends(names))
    has_class = any(name.class_rank() and not name.has_number for name in names)
    return has_class and any(name.node_rank() > 1 for name in names)


class Body:
    """The rows below `top`, taken to be data, with which to compare a row above them."""

    def __init__(self, top: Row, below: list[Row], marked_width: int | None = None) -> None:
        self.top, self.below = top, below
        self.marked_width = marked_width
        """The width at which a row that starts with `#` is data, if ids like that occur."""

    def rows(self) -> Iterator[Row]:
        """Without comments, and without copies of the top."""
        rows = (row for row in self.below if not row.is_marked or row.width == self.marked_width)
        return (row for row in rows if row.cells != self.top.cells)

    def values(self, column: int) -> Iterator[str]:
        return filter(None, (row.cell(column) for row in self.rows()))

    def holds(self, column: int, test: Callable[[str], object]) -> bool:
        return any(self.values(column)) and all(map(test, self.values(column)))

    def is_numeric(self, column: int) -> bool:
        """Ids must all be numbers, but a column further right may have a bad cell."""
        if column < 2:
            return self.holds(column, is_number)
        first = [bool(is_number(cell)) for cell in islice(self.values(column), 20)]
        return 2 * sum(first) > len(first)

    def repeats(self, row: Row) -> bool:
        """Whether one of the row's first two cells occurs again, as an id or a class would."""
        ids = set(row.cells[:2]) - {""}
        return any(
            not ids.isdisjoint(other.cells[:2]) and other.cells != self.top.cells
            for other in self.below
        )

    def shares_numbers(self, row: Row) -> bool:
        return any(is_number(cell) and self.is_numeric(at) for at, cell in enumerate(row.cells[:3]))

    def is_word_above_numbers(self, row: Row, column: int) -> bool:
        cell = row.cell(column)
        return bool(cell) and not is_number(cell) and self.is_numeric(column)

    def differs(self, row: Row) -> bool:
        """Whether the row has words above numbers, or above ids of another style, like `C1042`."""
        first, second, *more = (self.is_word_above_numbers(row, column) for column in range(20))
        if any(more) or (first and second):
            return True

        def is_above_codes(column: int) -> bool:
            style = _word_style(row.cell(column))
            return bool(style) and self.holds(column, lambda cell: _word_style(cell) != style)

        return len(list(islice(self.rows(), 3))) == 3 and (
            (first and not row.is_marked) or second or all(map(is_above_codes, (0, 1)))
        )

    def starts_with_ornaments(self) -> bool:
        """Whether the first row has no number, and has ornaments where no other row does."""
        if not self.below or not _is_ornament((first := self.below[0]).cell(0)):
            return False

        def is_unique(at: int, own: str) -> bool:
            # An empty cell below does not make a line of dashes ordinary.
            cells = (row.cell(at) for row in Body(first, self.below[1:]).rows())
            rivals = (_is_ornament(cell) and (cell or not own) for cell in cells)
            return bool(_is_ornament(own)) and not any(rivals)

        is_wordy = not any(map(is_number, first.cells))
        return is_wordy and sum(map(is_unique, range(3), first.cells)) > 1

    def starts_with_units(self) -> bool:
        """Whether the first row only gives the units of the top, or a dash for each column."""
        words = (not _is_ornament(cell) for row in self.below[:1] for cell in row.cells)
        return self.starts_with_ornaments() and sum(words) < 2

    def has_row_names(self, text: bytes) -> bool:
        """R's `write.table` quotes its row names, and gives them no column name."""
        fits = (r.width == self.top.width + 1 and text[r.start] == ord('"') for r in self.below)
        return bool(self.below) and all(fits)


class Finder:
    """The one guesser of headers. The graph's `ids` help with a table that names its nodes."""

    def __init__(self, sample: Sample, kind: Kind, reading: Reading, ids: Ids | None) -> None:
        self.sample, self.kind, self.reading, self.ids = sample, kind, reading, ids
        self.rows, self.width, self.separator = sample.rows, sample.width, sample.dialect.separator
        marked = [row for row in self.rows if row.is_marked and row.width == self.width]
        bodies = [Body(row, self.rows) for row in marked[:20]]
        recur = (body.repeats(body.top) and not body.is_numeric(0) for body in bodies)
        are_all = len(self.rows) > 1 and marked[1 - len(self.rows) :] == self.rows[1:]
        self.has_marked_ids = are_all or any(recur)
        """Whether ids such as `#python` occur, which then deserve the benefit of the doubt."""

    def find(self) -> tuple[int, Top, list[str] | None]:
        """The row where the table starts, what it is, and the names of the columns."""
        header = self.reading.header
        if header and self.kind == "edges" and starts_with_counts(self.rows):
            return 1, "data", None
        candidates = range(0 if header in [False] else min(len(self.rows), HEADER_ROWS))
        for at in candidates:
            if self._is_sure_header(at) and self._has_only_titles_above(at, is_sure=True):
                return at, "header", None
        for at in candidates:
            if self._has_only_titles_above(at, is_sure=False) and self._is_likely_header(at):
                return (at, "header", None) if header else self._settle(at, "likely header")
        at = self._after_titles()
        if header is not None or at == len(self.rows):
            return at, "header" if header else "data", None
        names = self._commented_header(self.rows[at])
        return (at, "data", names) if names else self._settle(at, "likely data")

    def headers(self, at: int, top_is: Top) -> list[Row]:
        """The header, and any units under it. Another second header is refused."""
        top = self.rows[at]
        body = Body(top, [row for row in self.rows[at:] if row.cells != top.cells])
        # Two dashes are too few for a rule, but enough to underline `id`.
        is_underlined = any(row.cells == ["-" * len(top.cells[0])] for row in body.below[:1])
        if top_is == "header" and (is_underlined or body.starts_with_units()):
            return [top, body.below[0]]
        if not body.below or (first := body.below[0]).is_marked or self.reading.header:
            return [top]
        rest = Body(first, body.below[1:])
        if self.kind == "edges":
            is_odd = all(rest.is_word_above_numbers(first, column) for column in (0, 1))
            is_odd = is_odd or body.starts_with_ornaments()
        else:
            # As pandas writes columns that have two levels.
            is_odd = self.kind == "features" and not any(map(is_number, first.cells))
            is_odd = is_odd and self._is_node(first) is False and rest.differs(first)
        if is_odd:
            advice = "put '# ' before it, or say --header to keep it"
            raise self.sample.doubt(first, "a second header or data", advice)
        return [top]

    def _settle(self, at: int, guess: Top) -> tuple[int, Top, None]:
        """Skips a title or merged cells that stand right above a table of nodes."""
        row, is_title = self.rows[at], len(self.rows[at].cells) == 1
        is_sparser = any(row.filled < below.filled for below in self.rows[at + 1 : at + 2])
        if is_sparser and not (is_number(row.cells[-1]) or self._is_node(row)):
            top = self._judge(at + 1, "data")
            is_header = top == "header" and (is_title or self._is_likely_header(at + 1))
            if is_header or (is_title and self.kind == "features"):
                return at + 1, top, None
        return at, self._judge(at, guess), None

    def _judge(self, at: int, guess: Top) -> Top:
        """Above nodes, a header names no node, and has no value of the rows below it."""
        row, body, are_features = self.rows[at], self._body(at), self.kind == "features"
        if is_node := self._is_node(row):
            return "data"
        if self.kind == "edges" or any(c in body.values(at) for at, c in enumerate(row.cells)):
            return guess
        if not are_features and all(len(row.cells) == 1 for row in self.rows[at:]):
            return "header" if self._names_one_column(at) else guess
        # A class may be any whole number, and so may the name of its column.
        numbers = [(at, c) for at, c in enumerate(row.cells[:20]) if is_number(c)]
        numbers = [(at, c) for at, c in numbers if at == 0 or are_features or not c.isdecimal()]
        if any(body.is_numeric(at) for at, _ in numbers) or row.filled == 1 < self.width:
            return guess
        if is_node is False or are_features:
            return "header"
        # Without a graph, the only sign is a class of its own where such classes are rare.
        sizes = Counter(body.values(len(row.cells) - 1))
        is_odd = len(sizes) > 1 and 100 * [*sizes.values()].count(1) < sizes.total()
        is_word = re.fullmatch(r"\D\D+", row.cells[-1])
        if is_odd and is_word and guess == "likely data" and not self.ids:
            advice = "pass graph=, or say which with header=True or False"
            raise self.sample.doubt(row, advice=advice)
        return guess

    def _is_node(self, row: Row) -> bool | None:
        """Whether the row has a node in the first column that has any. None if none has."""

        def has_node(rows: list[Row], column: int) -> bool:
            cells = [row.cell(column) for row in rows]
            joined = cells[:20] if self.kind == "sets" else []
            parts = [part for cell in joined for part in split_members(cell, ",;|/ ")]
            return bool(are_nodes(self.ids, cells).any() or are_nodes(self.ids, parts).sum() > 1)

        columns = range(min(self.width, 20) if self.ids else 0)
        return next((has_node([row], at) for at in columns if has_node(self.rows, at)), None)

    def _names_one_column(self, at: int) -> bool:
        row, cell = self.rows[at], self.rows[at].cells[0]
        name, has_gap = Name(cell), any(row.end < r.start for r in self.rows[at + 1 : at + 2])
        is_usual = name.node_rank() if self.kind == "sets" else name.class_rank()
        # R and pandas call a column without a name `x` and `0`, and a title has a gap below it.
        is_title = self.kind == "sets" and (cell == "0" or has_gap)
        is_odd = is_title or cell in ("x", *side_names(self.ids))
        is_odd = is_odd or self._body(at).is_word_above_numbers(row, 0)
        return bool((is_usual and not name.has_number) or (self.ids and is_odd))

    def _is_sure_header(self, at: int) -> bool:
        row, body = self.rows[at], self._body(at)
        if row.is_marked and row.width != self.width:
            return False
        # In a graph of words, `from to` is an edge like any other.
        if has_expected_names(row.cells, self.kind, self.reading):
            return at == 0 or self.kind != "edges" or not body.repeats(row)
        if len(row.cells) > 1 and are_numbered(row.cells[not row.cells[0] :]):
            is_above_text = body.holds(0, lambda cell: not cell.isdecimal()) and len(body.below) > 1
            return not row.cells[0] or is_above_text
        # R's `write.table` leaves the row names, here the nodes, without a column name.
        text, is_alone = self.sample.text, at == 0 and row.width == 1
        if self.kind != "edges" and is_alone and body.has_row_names(text):
            return text[row.start] == ord('"')
        if any(map(is_number, row.cells)) or not self._is_first_of_table(at):
            return False
        is_ruled = self.sample.is_underlined(at) and (row.width > 1) == (self.width > 1)
        return (is_ruled or body.starts_with_units()) and not body.repeats(row)

    def _is_first_of_table(self, at: int) -> bool:
        """Whether no row that is as full stands right above this one."""
        above, row = self.rows[at - 1], self.rows[at]
        return at == 0 or above.is_marked or above.end < row.start or above.filled < row.filled

    def _is_likely_header(self, at: int) -> bool:
        row, body = self.rows[at], self._body(at)
        fits = len(row.cells) > 1 and abs(row.width - self.width) <= (not row.is_marked)
        if not fits or body.shares_numbers(row) or body.repeats(row):
            return False
        names = names_of(row.cells)
        if self.kind == "edges":
            is_named = _has_edge_names(row, names, body)
        else:
            is_named = any((n.node_rank() or n.class_rank()) and not n.has_number for n in names)
        has_index = not row.cells[0] and (len(row.cells) > 2 or self.kind != "edges")
        may_differ = not row.is_marked and not self._has_gap_after(at)
        return has_index or is_named or (may_differ and body.differs(row))

    def _has_only_titles_above(self, at: int, is_sure: bool) -> bool:
        """Whether nothing that could be data would be lost, were the header at `at`."""
        header, body = self.rows[at], self._body(at)

        def is_title(above: int, row: Row) -> bool:
            is_short = row.filled < min(header.filled, self.width)
            # In a labels file, a node without a label is as short as a title.
            is_long = len(row.cells) > max(header.width, self.width)
            if is_long or (is_short and self.kind == "edges"):
                return True
            is_comment = row.is_marked and row.width != body.marked_width
            if not (is_sure or is_comment or any(map(self._has_gap_after, range(above, at)))):
                return False
            fits = body.repeats(row) or body.shares_numbers(row)
            return is_short or not fits or body.differs(row)

        return all(map(is_title, range(at), self.rows))

    def _after_titles(self) -> int:
        """Without a header to stop at, a title needs a blank line below it."""

        def is_comment(at: int) -> bool:
            row, body = self.rows[at], self._body(at)
            if not row.is_marked or row.width != self.width:
                return row.is_marked
            is_count = Name(row.cells[0]).mentions("nodes vertices edges arcs links n m")
            is_remark = self.separator == SPACES and is_count and body.is_numeric(0)
            return is_remark or (body.differs(row) and not body.repeats(row))

        def is_title(at: int, last: int) -> bool:
            row, body = self.rows[at], self._body(last)
            is_odd = row.filled < 2 or row.width != self.width or (last == 0 and body.differs(row))
            is_odd = is_odd and not body.repeats(row) and not body.shares_numbers(row)
            return is_odd or is_comment(at)

        gaps = filter(self._has_gap_after, range(HEADER_ROWS))
        ends = [last + 1 for last in gaps if all(is_title(at, last) for at in range(last + 1))]
        rest = range(max(ends, default=0), len(self.rows))
        return next((at for at in rest if not is_comment(at)), len(self.rows))

    def _commented_header(self, first: Row) -> list[str] | None:
        """A comment above the data that names its columns, as SNAP's `# FromNodeId ToNodeId`."""
        comment = b"".join(self.sample.text[: first.start].rstrip().splitlines()[-1:])
        for separator in (self.separator, SPACES) if comment.startswith((b"#", b"%")) else ():
            for row in Sample(comment[1:].strip(), Dialect(separator), 1).rows:
                is_first = any(0 in ends[2:] for ends in find_ends(names_of(row.cells))[:1])
                is_header = is_first or has_expected_names(row.cells, self.kind, self.reading)
                if is_header and len(row.cells) == self.width:
                    return row.cells
        return None

    def _has_gap_after(self, at: int) -> bool:
        """Whether a blank line sets this row apart. Some files have one after every row."""
        gaps = [a.end < b.start for a, b in pairwise(self.rows[at : at + 3])]
        # In a single column, nothing else tells a title from data.
        return self.width > 1 and gaps in ([True], [True, False])

    def _body(self, at: int) -> Body:
        return Body(self.rows[at], self.rows[at + 1 :], self.width if self.has_marked_ids else None)


def starts_with_counts(rows: list[Row]) -> bool:
    """Whether a few whole numbers stand above rows that all have another width."""
    widths = {row.width for row in rows[1:]}
    is_apart = len(rows) > 2 and len(widths) == 1 and rows[0].width not in widths
    return is_apart and rows[0].width < 4 and all(map(str.isdecimal, rows[0].cells))


def _has_edge_names(row: Row, names: list[Name], body: Body) -> bool:
    """Whether the row reads like the names of an edge list's columns, more than like an edge."""
    for ends in find_ends(names)[:1]:
        cell, stem = row.cells[ends.source], names[ends.source].words[:-1]
        values = list(body.values(ends.source))
        # `drug1 drug2` are names, but `Brca1 Brca2` among other genes are not.
        is_code = re.compile(r"[^\W\d].*\d").fullmatch
        is_like_others = is_code(cell) and any(map(is_code, values))
        is_noun = len(cell) > 4 and not cell.isupper() and not is_like_others
        # `user1 user2` is an edge if `user3` comes later, and `u v` is one if `w` does.
        if stem:
            has_siblings = any(Name(value).words[:-1] == stem for value in values)
        else:
            has_siblings = len(cell) == 1 and any(len(v) == 1 and not v.isdigit() for v in values)
        if (ends.pairing == Pairing.USUAL or is_noun) and not has_siblings:
            return True

    def names_a_detail(column: int) -> bool:
        name, cell = names[column], row.cells[column]
        is_detail = (name.is_detail() and len(cell) > 2) or name.weight_rank() == 3
        return is_detail and not name.has_number and cell not in body.values(column)

    has_details = len(names) > 2 and any(map(names_a_detail, range(1, len(names))))
    are_kinds = name_two_kinds(*names[:2]) and not re.search(r"\d", "".join(row.cells[:2]))
    are_kinds = are_kinds and all(len(name.words) == 1 for name in names[:2])
    return has_details or are_kinds or all(name.is_familiar() for name in names)


def _word_style(cell: str) -> tuple[bool, bool] | None:
    """For a word, whether it starts with a capital and whether it has small letters."""
    is_word = sum(map(str.isalpha, cell)) > 2 and not any(map(str.isnumeric, cell))
    return (cell[0].isupper(), any(map(str.islower, cell))) if is_word else None
