"""The columns of a delimited text. Its dialect is found as for labels, and Arrow types it."""

from __future__ import annotations

import io
import re
from typing import Any

from dwalks.errors import InputError
from dwalks.extras import require
from dwalks.inputs.faults import ReadError
from dwalks.inputs.source import Source
from dwalks.inputs.tables.dialect import SEMICOLON, SPACES
from dwalks.inputs.tables.fields import Field
from dwalks.inputs.tables.text import TextTable

_BLOCK_BYTES = 1 << 24
_NEGATIVE = "^(?:\u2212(.+)|[(]([0-9.]+)[)]|([0-9.]+)-)$"
"""As typesetters and accountants write it."""
_is_code = re.compile(r"0\d").match


def read_text(file: Source, table: TextTable, node: Field | None) -> list[Any]:
    """An Arrow column for each of the table's fields."""
    arrow, compute = (require(name, extra="features") for name in ("pyarrow", "pyarrow.compute"))
    fields, decimal = table.fields, file.reading.decimal or _decimal_mark(table)
    # Arrow would read the code 007 as the number 7.
    texts = [f for f in fields if f is node or any(map(_is_code, f.distinct))]
    types = {str(field.at): arrow.string() for field in texts}
    body = _body(file, table)
    columns, misfits = _parse(body, table, types, decimal)
    if misfits:
        # Mended rows go last, which only a column of nodes makes harmless.
        mended = [_mend(row, table, may_move=node is not None) for row in misfits]
        columns, _ = _parse(b"\n".join([body, *mended]), table, types, decimal)
    last_row = [str(cell) for column in columns for cell in column[-1:].to_pylist()]
    if body.count(b'"') % 2 and any("\n" in cell for cell in last_row):
        raise InputError("a quote is never closed")
    for field in fields:
        if columns[field.at].type == arrow.binary():
            raise ReadError(f"{field} is not UTF-8 text", option="encoding")
        if columns[field.at].type == arrow.string():
            cells = compute.utf8_trim_whitespace(columns[field.at])
            cells = compute.replace_substring_regex(cells, r"^'('*[-=+@])", r"\1")
            if field.is_numeric and field is not node:
                marks = f"[{'.' if decimal == ',' else ','}$€£% '\xa0\u202f]"
                cells = compute.replace_substring_regex(cells, marks, "")
                cells = compute.replace_substring(cells, ",", ".")
                cells = compute.replace_substring_regex(cells, _NEGATIVE, r"-\1\2\3")
            columns[field.at] = compute.if_else(compute.equal(cells, ""), None, cells)
    if node is not None and columns[node.at].null_count:
        # A spreadsheet writes a blank row as bare separators.
        is_filled = columns[node.at].is_valid()
        for column in columns:
            is_filled = compute.or_(is_filled, column.is_valid())
        columns = [column.filter(is_filled) for column in columns]
    return columns


def _parse(
    body: bytes, table: TextTable, types: dict[str, Any], decimal: str
) -> tuple[list[Any], list[Any]]:
    """The columns, and the rows that have another number of cells but are no comments."""
    csv, misfits = require("pyarrow.csv", extra="features"), []

    def on_misfit(row: Any) -> str:
        if row.text.strip() and not row.text.startswith(("#", "%")):
            misfits.append(row)
        return "skip"

    names, separator = list(map(str, range(table.width))), chr(table.dialect.separator)
    found = csv.read_csv(
        io.BytesIO(body),
        csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
        csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, invalid_row_handler=on_misfit
        ),
        csv.ConvertOptions(column_types=types, decimal_point=decimal),
    )
    return found.columns, sorted(misfits, key=lambda row: row.text)


def _mend(row: Any, table: TextTable, may_move: bool) -> bytes:
    """Some programs end a row with a separator, and editors strip the tabs at its end."""
    separator, surplus = chr(table.dialect.separator), row.actual_columns - table.width
    if may_move and surplus < 0 and separator == "\t":
        return str(row.text + separator * -surplus).encode()
    if may_move and surplus > 0 and row.text.endswith(separator * surplus):
        return str(row.text[:-surplus]).encode()
    raise ReadError(f"the row {row.text!r:.60} does not have {table.width} cells", option="sep")


def _decimal_mark(table: TextTable) -> str:
    """The mark that some number proves, as 1,5 does and 1,500 does not; else the usual one."""
    numbers = "\n".join(cell for f in table.fields if f.is_numeric for cell in f.distinct)
    usual, other = ",." if table.dialect.separator == SEMICOLON else ".,"
    for mark in (usual, other):
        proof = rf"(?m)^-?0[{mark}]|^[^{mark}\n]*[{mark}](\d\d?|\d{{4,}})([eE].*|\D*)$"
        if re.search(proof, numbers):
            return mark
    return usual


def _body(file: Source, table: TextTable) -> bytes:
    """The rows of data, without comments, rules or copies of the header."""
    drawn = rb"[-=:+| %s]*" % re.escape(bytes([table.dialect.separator]))
    skipped = [rb"[#%][ \t].*", rb"(?=\||%s[-=:]{3})%s" % (drawn, drawn)]
    if table.has_header:
        skipped.append(re.escape(file.head[table.top.start : table.top.end].strip(b"\r\n")))
    text = b"".join([b"\n", *file.text(table.start)])
    text = re.sub(rb"\n(?:%s)(?![^\r\n])" % b"|".join(skipped), b"", text)
    if table.dialect.separator == SPACES:
        text = b"\n".join(b" ".join(line.split()) for line in text.splitlines())
    return text
