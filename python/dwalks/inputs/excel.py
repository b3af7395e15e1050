"""A sheet of a workbook as text, so that its titles, headers and columns follow the same rules."""

from __future__ import annotations

import csv
import io
from contextlib import suppress
from typing import IO, Any

from dwalks.errors import InputError
from dwalks.extras import require
from dwalks.inputs.faults import ReadError
from dwalks.inputs.reading import Pick
from dwalks.words import examples


def sheet_as_text(file: IO[bytes], pick: Pick) -> bytes:
    """Tab-separated UTF-8, a line for each row."""
    calamine = require("python_calamine", extra="excel")
    try:
        book = calamine.load_workbook(file)
        names = _choose(book.sheet_names, pick)
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except calamine.CalamineError as error:
        raise InputError(f"this is not a sound spreadsheet ({error})") from None
    if len(sheets := [sheet for sheet in sheets if sheet.start is not None]) > 1:
        problem = f"the table could be on any of {examples((sheet.name for sheet in sheets), 12)}"
        raise ReadError(problem, option="sheet", advice="choose with --sheet")
    text = io.StringIO()
    for sheet in sheets:
        rows = sheet.to_python(skip_empty_area=False)
        # Looking for merged cells takes a second pass, and OpenDocument files do not allow it.
        with suppress(calamine.MergedCellsNotSupported):
            if any("" in row for row in rows):
                merged = book.get_sheet_by_name(sheet.name, load_merged_cells=True)
                _fill_down(rows, merged.merged_cell_ranges)
        csv.writer(text, "excel-tab").writerows(map(_as_typed, row) for row in rows)
    return text.getvalue().encode()


def _choose(names: list[str], pick: Pick) -> list[str]:
    keys = {str(at): name for at, name in enumerate(names, 1)} | {n.lower(): n for n in names}
    if pick is not None and str(pick).lower() not in keys:
        problem = f"there is no sheet {pick!r} among {examples(names, 12)}"
        raise ReadError(problem, option="sheet", advice="give --sheet a name or a position from 1")
    return names if pick is None else [keys[str(pick).lower()]]


def _fill_down(rows: list[list[Any]], ranges: list[Any]) -> None:
    """A cell that is merged down a column belongs to each of its rows."""
    for (top, left), (bottom, right) in ranges:
        for row in rows[top + 1 : bottom + 1] if left == right < len(rows[0]) else ():
            row[left] = rows[top][left]


def _as_typed(cell: Any) -> Any:
    """A spreadsheet holds the id 7 as 7.0. A longer one than that can hold shows as rounded."""
    if not (isinstance(cell, float) and cell.is_integer()):
        return cell
    return int(cell) if abs(cell) < 2**53 else f"{cell:.16e}"
