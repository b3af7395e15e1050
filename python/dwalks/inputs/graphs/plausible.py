"""Signs that a file which splits like an edge list is something else."""

from __future__ import annotations

import re
from itertools import permutations
from operator import lt

import numpy as np

from dwalks.graph.names import Pairing, find_ends
from dwalks.inputs.faults import ReadError
from dwalks.inputs.graphs.ends import doubt_about_ends
from dwalks.inputs.reading import Reading
from dwalks.inputs.source import Source
from dwalks.inputs.tables.dialect import SPACES, Row, are_numbered, is_balanced, split_members
from dwalks.inputs.tables.fields import Choice, Field, Fields
from dwalks.inputs.tables.scan import Scan
from dwalks.inputs.tables.text import TextTable
from dwalks.words import examples

_MANY_COLUMNS, _MANY_VALUES = 10, 20
_MATRIX_ADVICE = "say --format matrix, which numbers nodes without names from 0"
_EITHER_WAY = [["0", "1"], ["1", "0"]]
"""As edges or as a matrix, this joins 0 and 1."""


def refuse_matrix(fields: Fields, reading: Reading, advice: str = _MATRIX_ADVICE) -> None:
    """Refuses too many numbers or zeros for edges, ends that are all 0 or 1, and a square."""
    if len(fields) < 2 + (fields[0].title is not None) or reading.source or reading.target:
        return
    advice += ", or choose an edge list's columns with --source and --target"
    doubt = ReadError("this could be an adjacency matrix", "", "format", advice)
    titles = {field.title for field in fields}
    lists_titles = any(field.distinct == titles - {field.title} for field in fields)
    if lists_titles and len(titles) > 3 and (fields.are_named or len(titles) > 4):
        raise doubt
    has_row_names = fields[0].title == "" and bool(fields[0].values) and not fields[0].is_numeric
    is_full = len(fields[0].values) == len(fields) > 3 and all(f.is_numeric for f in fields)
    for ends in find_ends([field.name for field in fields[:9]])[:1]:
        if fields.are_named and (
            ends.pairing != Pairing.NUMBERED or not (has_row_names or is_full)
        ):
            return
    cells = [f.values for f in fields if f.is_numeric and not f.is_index]
    if (size := len(cells)) < max(min(3 - has_row_names, len(fields)), len(fields.besides()) - 1):
        return
    if size > 2 and len(cells[0]) > size and are_numbered([column[0] for column in cells]):
        cells = [column[1:] for column in cells]
    is_square = {*map(len, cells)} == {size} and (size > 3 or not _are_edges(cells))
    first = [cell for column in cells[:3] for cell in column]
    are_flags = size > 2 and len(cells[0]) > 4 and {*first} in ({"0", "1"}, {"0.0", "1.0"})
    has_zeros = size > 3 and any(map(_is_zero, cells[2]))
    is_sparse = has_zeros and 4 * sum(map(_is_zero, first)) > len(first)
    is_matrix = has_row_names or size >= _MANY_COLUMNS or is_square or are_flags or is_sparse
    if is_matrix and not any(field.holds_times for field in fields[:9]):
        raise doubt


def warn_of_square(file: Source, fields: Fields, count: int, advice: str = _MATRIX_ADVICE) -> None:
    """Two or three rows of as many numbers are read as edges, but would make a matrix too."""
    if fields.are_named or file.reading.picks or not all(field.is_numeric for field in fields):
        return
    columns = [[cell.removesuffix(".0") for cell in field.values] for field in fields]
    if len(fields) == 2:
        # The smallest graph that people write by hand is a path through 0, 1, 2 or 1, 2, 3.
        is_path = {*columns[0], *columns[1]} in ({*"012"}, {*"123"}) and all(map(lt, *columns))
        is_square = count == 2 and not is_path and columns != _EITHER_WAY
    else:
        has_header = are_numbered([column[0] for column in columns])
        is_square = len(fields) == 3 and 3 in (count, count - has_header)
    if is_square:
        file.warn(
            "it was read as a list of edges, which --source 1 --target 2 confirms; if it is an "
            f"adjacency matrix, {advice}"
        )


def _are_edges(square: list[list[str]]) -> bool:
    """Whether two or three columns of as many numbers make more sense as an edge list."""
    is_hollow = all(_is_zero(column[at]) for at, column in enumerate(square))
    if len(square) == 2:
        ids = {*square[0], *square[1]}
        has_fractions = any(re.search(r"[.,]\d*[1-9]|e", id) for id in ids)
        is_matrix = is_hollow or has_fractions or ids <= {"0", "1"}
        return not is_matrix or square == _EITHER_WAY
    is_symmetric = square == list(map(list, zip(*square, strict=True)))
    has_odd_ids = any(re.fullmatch(r"\d*[.,][\de+-]+", cell) for cell in square[0] + square[1])
    return not (is_symmetric or is_hollow or has_odd_ids or any(map(_is_zero, square[2])))


def _is_zero(cell: str) -> bool:
    return not cell.strip("0.,e+")


def refuse_cut_ids(rows: list[Row], reading: Reading) -> None:
    """Refuses ids with a piece of the file's own syntax, as in `[1,2]` or `a: b`."""

    def is_cut(row: Row) -> bool:
        is_torn = is_balanced("".join(row.cells)) and not all(map(is_balanced, row.cells[:2]))
        return is_torn or row.cells[0].endswith(":")

    cut = list(filter(is_cut, rows[:_MANY_VALUES]))
    if reading.sep is None and 2 * len(cut) > len(rows[:_MANY_VALUES]):
        problem = f"the ids {examples(cut[0].cells[:2])} have unbalanced brackets or a final colon"
        raise ReadError(problem, cut[0].place, "sep")


def check_edges(file: Source, table: TextTable, choice: Choice, scan: Scan) -> None:
    """Tests what the first rows suggested against the whole file."""
    (source, target, _), reading, fields = choice, file.reading, table.fields
    _check_first_row(file, table, choice, scan)
    if reading.target is None:
        _refuse_joined_targets(target, scan)
    if not table.has_header:
        refuse_cut_ids(table.rows, reading)
    # Without a header or the user's word, nothing says that the first two columns are ends.
    others = fields.besides(source, target)
    if others and not (fields.are_named or reading.picks or "{" in table.top.cell(2)):
        if len({row.width for row in table.rows}) > 1 and not choice.weight:
            problem = "the rows differ in length, so the ends of an edge are unclear"
            raise ReadError(problem, option="source")
        if not others[0].is_index and _holds_ids(table, others, choice, scan):
            raise doubt_about_ends(fields.besides())
    warn_of_square(file, fields, scan.pair_count)
    # A dataframe writes the ids of a column with gaps as `7.0`, and those of the other as `7`.
    whole = [c[:-2] for c in source.values + target.values if c.endswith(".0") and c[:-2].isdigit()]
    for at in np.flatnonzero(scan.ids.find(whole) >= 0)[:1]:
        file.warn(f"ids are text, so '{whole[at]}' and '{whole[at]}.0' are two nodes")


def _check_first_row(file: Source, table: TextTable, choice: Choice, scan: Scan) -> None:
    ends = [table.top.cell(choice.first.at), table.top.cell(choice.second.at)]
    if table.top_is == "likely header" and (scan.ids.find(ends) >= 0).any():
        raise table.doubt(table.top)
    if table.top_is != "likely data" or scan.pair_count < 2:
        return
    if _counts_the_rest(table.top.cells, scan):
        raise table.doubt(table.top, "an edge, or a header with the numbers of nodes and edges")
    # Two words that no other edge touches may be names of columns. In a tiny file it means little
    # that an id such as `user1` occurs only once.
    others = {*choice.first.values[1:], *choice.second.values[1:]}
    shortest = min((len(other) * other[0].isalnum() for other in others), default=0)
    are_letters = all(end[:1].isalpha() and len(end) < shortest for end in ends)
    are_words = are_letters or all(sum(map(str.isalpha, end)) > 2 for end in ends)
    are_words = are_words and ends[0] != ends[1]
    is_tiny = scan.pair_count < 4 and any(map(str.isnumeric, "".join(ends)))
    if choice.weight or not are_words or is_tiny or others & {*ends}:
        return
    sources, targets = scan.core.codes(0), scan.core.codes(1)
    is_leaf = np.bincount(np.append(sources, targets)) == 1
    if (is_alone := is_leaf[sources] & is_leaf[targets])[0]:
        if not is_alone[1:].any():
            raise table.doubt(table.top)
        file.warn(f"{table.doubt(table.top)} (it was read as data)")


def _counts_the_rest(cells: list[str], scan: Scan) -> bool:
    """Whether one number counts the edges below, listed once or both ways, and one their nodes."""
    rest = scan.pair_count - 1
    numbers = [int(cell) for cell in cells[:3] if cell.isdecimal() and len(cell) < 19]
    for nodes, edges in permutations(numbers, 2) if len(numbers) == len(cells) else ():
        if rest in (edges, 2 * edges) and rest > 1:
            used = np.unique([scan.core.codes(0)[1:], scan.core.codes(1)[1:]])
            largest = max(float(node) if node.isdecimal() else 0 for node in scan.ids.take(used))
            if nodes == largest + 1 or max(largest, len(used)) <= nodes < 2 * len(used):
                return True
    return False


def _refuse_joined_targets(target: Field, scan: Scan) -> None:
    """Refuses a list of neighbours in one cell, as in `1,"2,3"`."""
    cells = target.values[:_MANY_VALUES]
    joined = [cell for cell in cells if re.search("[,;|]", cell)]
    parts = [part for cell in joined for part in split_members(cell, ",;|")]
    if 2 * len(joined) > len(cells) and 2 * (scan.ids.find(parts) >= 0).sum() > len(parts):
        problem = f"{target} has several nodes in one cell, as in {joined[0]!r:.60}"
        advice = "give each edge a row, or name the column with --target if that is one id"
        raise ReadError(problem, "", "target", advice)


def _holds_ids(table: TextTable, others: list[Field], choice: Choice, scan: Scan) -> bool:
    (first, second, _), (third, *more) = choice, others

    def count(side: int) -> int:
        return int(np.count_nonzero(np.bincount(scan.core.codes(side))))

    def has_relation(times: float) -> bool:
        """As in `alice knows bob`, the middle has fewer values than the third has in its start."""
        most = len(third.distinct) / times
        return len(second.distinct) < most and count(1) < most

    if not third.is_numeric:
        are_dates = re.match(r"\d+[-/.:]\d", third.values[0] if third.values else "")
        # Between spaces, the first two may also be one id, as in `Ann Lee Oslo`.
        times = 0.5 if table.dialect.separator == SPACES else 1
        return not are_dates and not first.overlaps(second) and has_relation(times)
    if not third.is_whole or first.is_whole is second.is_whole is False:
        return False
    if not second.is_whole:
        return not first.overlaps(second) and has_relation(1)
    if not first.is_whole:
        # As in DIMACS's `e 1 2`.
        return len(first.distinct) == 1 and third.overlaps(second) and count(0) == 1
    are_many = len(third.distinct) > (2 if more else _MANY_VALUES)
    if not are_many or (scan.ids.find([*third.distinct]) >= 0).mean() < 0.5:
        return False
    # A list of neighbours, or edges after a row's number.
    is_as_large = 2 * max(map(float, third.distinct)) > max(map(float, second.distinct))
    is_counter = len(first.distinct) == len(first.values) and count(0) == scan.pair_count
    return (is_as_large and is_counter) or has_relation(2)
