"""The first rows of a text, and the separator that they use."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from dwalks._core.read import split_rows
from dwalks.errors import InputError
from dwalks.inputs.faults import ReadError

SAMPLE_ROWS = 1000
HEADER_ROWS = 30
"""A header is among this many rows, not counting comments and blank rows."""
# In order of preference: ids such as UniProt's contain `|`. A space is any run of spaces and tabs.
TAB, SEMICOLON, COMMA, SPACES, PIPE = b"\t;, |"
SEPARATORS = {TAB: "tab", SEMICOLON: "semicolon", COMMA: "comma", SPACES: "space", PIPE: "pipe"}

_SAMPLE_CELLS = 100_000
_TRIAL_ROWS, _TRIAL_CELLS = 100, 10_000
_SPELLINGS = {"\\t": TAB, "\\s+": SPACES, "spaces": SPACES, "whitespace": SPACES}
_RULE = re.compile(rb"[:+|\t ,;]*[-=]")
_LITERAL = re.compile(rb"(^|[ \t,;|\r\n])(\([^(),\r\n]{1,99}, |\{['\"}])")

is_number = re.compile(
    r"[-+−$€£%( ]*+(?!\d+\.\d\d?\.\d*$)[.,]?\d[\d.,' \xa0\u202f]*+([eE][-+]?\d+)?[-−$€£%) ]*$",  # noqa: RUF001
    re.ASCII,
).match
"""Whether a cell is meant as a number, even if as one that we would refuse. Dates are not."""


class Dialect(NamedTuple):
    separator: int
    has_literals: bool = False
    """Whether a cell in brackets is a tuple or a dictionary, as NetworkX prints them."""


class Row(NamedTuple):
    cells: list[str]
    """Up to the last that is not empty."""
    width: int
    line: int
    start: int
    end: int
    is_marked: bool
    """It starts with `#` or `%`, so it is a comment unless it fits the table."""
    is_torn: bool
    """The separator has cut a cell between its quotes."""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def place(self) -> str:
        return f"line {self.line}"


class Sample:
    def __init__(
        self, text: bytes, dialect: Dialect, rows: int = SAMPLE_ROWS, cells: int = _SAMPLE_CELLS
    ) -> None:
        self.text, self.dialect = text, dialect
        self.rows = list(map(Row._make, split_rows(text, dialect, rows, cells)))
        self._may_tear = dialect.has_literals or b'"' in text
        self.plain = [row for row in self.rows if not row.is_marked] or self.rows
        """The rows that cannot be comments, unless there are none."""
        widths = Counter(row.width for row in self.plain if row.width > 1)
        self.width = max(widths, key=lambda width: (widths[width], width), default=1)
        self.is_even = self.width > 1 and all(row.width == self.width for row in self.plain[1:])

    @property
    def is_cut(self) -> bool:
        """Whether the text goes on."""
        return bool(self.rows) and self.rows[-1].end < len(self.text.rstrip())

    def is_underlined(self, at: int) -> bool:
        """Whether a rule such as `---` or `|:--|--:|` follows this row. It is no row itself."""
        return any(
            _RULE.match(self.text, self.rows[at].end, r.start) for r in self.rows[at + 1 :][:1]
        )

    def score(self) -> int:
        """How many rows the separator splits. A title above them counts too."""
        are_split = [row.width > 1 and not self._is_torn(row) for row in self.plain]
        split, titles = sum(are_split), [*are_split, True].index(True)
        return split + (titles if titles < split else 0)

    def doubt(self, row: Row, what: str = "a header or data", advice: str = "") -> ReadError:
        text = self.text[row.start : row.end].strip().decode()
        return ReadError(f"{text!r:.62} could be {what}", row.place, "header", advice)

    def has_stray_commas(self) -> bool:
        """Whether there are commas other than in numbers after the second cell."""
        cells = (pair for row in self.plain if len(row.cells) > 1 for pair in enumerate(row.cells))
        return any("," in cell and not (at > 1 and _is_decimal(cell)) for at, cell in cells)

    def _is_torn(self, row: Row) -> bool:
        if self.dialect.separator == SPACES and "|" in row.cells:
            return True
        cells = row.cells if self._may_tear else []
        has_cut_literal = self.dialect.has_literals and not all(map(is_balanced, cells))
        return row.is_torn or has_cut_literal or any(' "' in c and c.count('"') == 1 for c in cells)


def are_numbered(cells: list[str]) -> bool:
    """As pandas numbers the columns that have no names."""
    return cells == list(map(str, range(len(cells))))


def is_balanced(cell: str) -> bool:
    return all(cell.count(left) == cell.count(right) for left, right in ("()", "[]", "{}"))


def split_members(cell: str, joints: str) -> list[str]:
    """The ids in a cell, between any of `joints`. pandas writes a list as `['a', 'b']`."""
    edges = "[]{}'\" " if cell[:1] + cell[-1:] in ("[]", "{}") else None
    return [bare for part in re.split(f"[{joints}]", cell) if (bare := part.strip(edges))]


def find_dialect(text: bytes, sep: str | None, is_header: Callable[[list[str]], bool]) -> Dialect:
    """`sep` is the user's choice, and `is_header` knows a row of the expected names."""
    has_literals = bool(_LITERAL.search(text, 0, 1 << 13))
    if sep is not None:
        return Dialect(_parse_separator(sep), has_literals)
    dialects = (Dialect(byte, has_literals) for byte in SEPARATORS)
    trials = [Sample(text, dialect, _TRIAL_ROWS, _TRIAL_CELLS) for dialect in dialects]
    tab, semicolon, comma, spaces, pipe = trials
    # A Markdown table has a pipe before its first cell.
    if pipe.is_even and not any(row.cell(0) for row in pipe.plain):
        return pipe.dialect
    scores = {trial: trial.score() for trial in trials}

    def has_header(trial: Sample) -> bool:
        rows = (row.cells for row in trial.rows[:HEADER_ROWS] if abs(row.width - trial.width) <= 1)
        return 2 * scores[trial] > len(trial.plain) and any(map(is_header, rows))

    def merit(trial: Sample) -> tuple[int, int, bool]:
        return scores[trial], sum(len(row.cells) > 1 for row in trial.plain), trial.is_even

    named = next(filter(has_header, trials), None)
    chosen = named or max([tab, semicolon, comma], key=merit)
    if not named and 4 * scores[chosen] < 3 * max(scores.values()):
        chosen = max([spaces, pipe], key=scores.__getitem__)
    if chosen is tab and _are_tabs_padding(tab, spaces):
        return spaces.dialect
    is_close = not named and comma.is_even and merit(comma)[:2] >= merit(semicolon)[:2]
    # As in `P1;P2,Q1`. The commas of `9,5` and of `Curie, Marie` are no rivals to a semicolon.
    is_prose = any(", " in cell for row in semicolon.plain for cell in row.cells)
    if chosen is semicolon and is_close and semicolon.has_stray_commas() and not is_prose:
        problem = "every row has both ',' and ';', and either could separate the cells"
        raise ReadError(problem, option="sep", advice="pass --sep ',' or --sep ';'")
    if not named and chosen is comma:
        for rival in (tab, semicolon, spaces):
            if scores[rival] >= scores[comma] and merit(rival)[1] and not rival.has_stray_commas():
                return rival.dialect
    return chosen.dialect


def _is_decimal(cell: str) -> bool:
    return bool(is_number(cell) and re.fullmatch(r"[^,]+,\d+([eE].+)?|[\d,]+\.\d+", cell))


def _are_tabs_padding(tab: Sample, spaces: Sample) -> bool:
    """Whether tabs only line up columns that any blank separates."""
    if not spaces.is_even or spaces.plain[0].width != spaces.width:
        return False
    if all(row.filled == len(row.cells) == spaces.width for row in tab.plain):
        return False
    # As in `1 2<tab>0.5`. Longer runs of numbers, or ones with a plus, are telephone numbers.
    cells = (cell for row in spaces.plain for cell in row.cells)
    has_single = any(" " not in cell for cell in tab.plain[0].cells)
    is_short = spaces.width == 3 or (spaces.width == 4 and has_single)
    are_numbers = is_short and all(is_number(cell) and cell[0] != "+" for cell in cells)
    return are_numbers or max(row.filled for row in tab.plain) == spaces.width


def _parse_separator(sep: str) -> int:
    names = _SPELLINGS | {name: byte for byte, name in SEPARATORS.items()}
    if sep not in names and (len(sep) != 1 or not sep.isascii() or sep in '"\r\n\0'):
        raise InputError(f"a separator must be one ASCII character, 'tab' or 'space', not {sep!r}")
    return names.get(sep) or ord(sep)
