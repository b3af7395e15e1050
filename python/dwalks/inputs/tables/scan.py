"""Has the core read every row of a text, once it is known what they look like."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwalks._core.ids import first_seen
from dwalks._core.read import Scanner
from dwalks.errors import InputError
from dwalks.graph.columns import Column
from dwalks.graph.ids import Ids, StringIds
from dwalks.graph.numbering import renumbered
from dwalks.inputs.source import Source
from dwalks.inputs.tables.dialect import Dialect
from dwalks.threads import map_ahead

_ROUNDED = rb"\d[.,]\d+(E\+1[1-4]|[eE]\+(1[5-9]|[2-9]\d))"
"""What a spreadsheet or a column of floats leaves of a long number."""


class Layout(NamedTuple):
    """Columns count from 0."""

    dialect: Dialect
    pair: tuple[int, int] | None
    """The columns of ids: a source and a target, or a node and its class."""
    numbers: Sequence[int] = ()
    """The columns of weights."""
    start: int = 0
    """The offset of the first row."""
    least: int = 1
    width: int = sys.maxsize
    """A row has from `least` to this many cells."""
    least_if_marked: int = sys.maxsize
    numeric_if_marked: Sequence[int] = ()
    """A row that starts with # or % is a comment, unless it has so many cells, and numbers."""
    headers: Sequence[list[str]] = ()
    """Rows to skip, which joined files repeat."""
    is_list: bool = False
    """Whether each cell after the pair makes another pair with its first."""
    required: Sequence[str] = ()
    """The roles of the pair's cells, as far as they must not be empty."""
    refuses_dash: bool = False
    attribute: str | None = None
    """The key of the weight, if its cell is a dictionary."""
    absent: float | None = None
    """What an empty number stands for, if it is no error."""
    signed: bool = False
    """Whether any number will do, and not just a weight."""
    keeps_lines: bool = False
    expected_rows: int = 0
    expected_ids: int = 0
    """Guesses, for which room is made at once."""
    decimal: str | None = None


@dataclass
class Pairs:
    """The rows of a file of labels or of sets."""

    nodes: Column
    classes: Column
    """Its values are distinct Python objects, in the order first seen. An empty cell is missing."""
    weights: Column | None
    lines: Any
    line_count: int
    """Of the whole file, with the blank lines at its end."""
    unit: str = "line"

    def place(self, row: int) -> str:
        return f"{self.unit} {self.lines[row]}"


class Scan:
    """The pairs and numbers of a whole file, by the arguments of `Layout`. See `core` too."""

    def __init__(self, file: Source, *layout: Any, **more: Any) -> None:
        given = Layout(*layout, **{"decimal": file.reading.decimal, **more})
        self.options = options = replace(file.reading.options, progress=False)
        self.core = Scanner(given, len(file.head[: given.start].splitlines()))
        # This thread reads on, and sees Ctrl-C, while the core takes in the last piece.
        for _ in map_ahead(partial(self.core.feed, control=options), file.text(given.start)):
            pass
        texts, self.pair_count, self.line_count, self.has_commas = self.core.finish(options)
        self.ids = StringIds(texts)
        refuse_rounded(self.ids.state[0])

    def columns(self) -> list[Column]:
        """The firsts of the pairs, and the seconds."""
        return [Column(self.ids.values, self.core.codes(side), True) for side in (0, 1)]

    def weights(self) -> Any:
        """The numbers, or None. They can be taken once."""
        return numbers if len(numbers := self.core.take_numbers()) else None

    def pairs(self, node_side: int = 0) -> Pairs:
        classes = as_classes(self.ids, self.core.codes(1 - node_side))
        weights = None if (numbers := self.weights()) is None else Column(numbers)
        nodes = Column(self.ids.values, self.core.codes(node_side), are_distinct=True)
        return Pairs(nodes, classes, weights, self.core.lines(), self.line_count)


def as_classes(ids: Ids, codes: NDArray[np.int32]) -> Column:
    """The ids at these positions, in the form of `Pairs.classes`."""
    used = first_seen([codes], len(ids))
    names = ids.take(used).astype(object)
    return Column(names[names != ""], *renumbered([codes], used[names != ""], len(ids)))


def refuse_rounded(ids: NDArray[np.uint8]) -> None:
    """`ids` has their bytes, end to end."""
    if ord("+") in ids and (found := re.search(_ROUNDED, ids.tobytes())):
        raise InputError(
            f"an id such as {found[0].decode()} has lost digits, as a long number does in a "
            "spreadsheet or a column of floats: store the ids as text, and export them again"
        )
