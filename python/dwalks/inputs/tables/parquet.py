"""A Parquet file as a table, whose ids and classes keep their types."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from dwalks.errors import InputError
from dwalks.extras import require
from dwalks.graph.columns import as_objects, object_array, read_column
from dwalks.graph.numbering import number
from dwalks.inputs.faults import ReadError
from dwalks.inputs.source import Source
from dwalks.inputs.tables.dialect import SAMPLE_ROWS
from dwalks.inputs.tables.fields import Choice, Field, Fields
from dwalks.inputs.tables.scan import Pairs, as_classes

Result = TypeVar("Result")


def with_arrow(
    read: Callable[[Any], Result], what: str = "Parquet file", extra: str = "parquet"
) -> Result:
    """Calls `read(pyarrow)`, whose errors become ours."""
    from concurrent.futures import ThreadPoolExecutor

    arrow = require("pyarrow", extra=extra)
    try:
        # pyarrow may import pandas at any point, and would swallow a signal that came meanwhile.
        # Only the main thread gets signals.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(read, arrow).result()
    except arrow.ArrowMemoryError:
        raise
    except (arrow.ArrowException, OSError) as error:
        raise InputError(f"this is not a sound {what} ({error})") from None


class ParquetTable:
    top_is, has_header, top_line = "header", True, 0
    """As for a text: the names of the columns stand above row 1."""

    def __init__(self, file: Source) -> None:
        self.fields = with_arrow(lambda _: self._open(file))
        """One for each of `spans`, and then for each column."""

    def __str__(self) -> str:
        return "Parquet"

    def columns(self, choice: Choice) -> list[Any]:
        """A `Column` for each field that is not None."""

        def read(arrow: Any) -> list[Any]:
            names = [str(field.title) for field in choice if field and field.at >= len(self.spans)]
            table = self.file.read(names)
            for name in names:
                if table.column_names.count(name) != 1 or arrow.types.is_nested(table[name].type):
                    raise InputError(
                        f"the column {name!r} must occur once, and hold text or numbers"
                    )
            columns = self.spans | {name: table[name] for name in names}
            return [field and read_column(columns[str(field.title)], "") for field in choice]

        return with_arrow(read)

    def read(self, choice: Choice) -> Pairs:
        nodes, classes, weights = self.columns(choice)
        if choice.first is not choice.second and (row := nodes.first_missing()) is not None:
            raise ReadError("the node is missing", f"row {row + 1}")
        ids, (codes,) = number([classes])
        named = as_classes(ids, codes.astype(np.int32))
        if classes.values.dtype.kind == "f":
            # As ids, whole numbers have become integers.
            named.values = object_array(map(float, as_objects(named.values)))
        return Pairs(nodes, named, weights, range(1, len(codes) + 1), len(codes), "row")

    def _open(self, file: Source) -> Fields:
        self.file = require("pyarrow.parquet", extra="parquet").ParquetFile(file.binary())
        count, schema = self.file.metadata.num_rows, self.file.schema_arrow
        self.spans: dict[str, range] = {}
        """pandas keeps an index of consecutive integers in the metadata alone."""
        for index in (indices := (schema.pandas_metadata or {}).get("index_columns", [])):
            if isinstance(index, dict) and index.get("kind") == "range":
                span = range(index["start"], index["stop"], index["step"])
                if len(span) == count and (index["name"] is not None or span != range(count)):
                    self.spans[str(index["name"] or "")] = span
        sample = next(self.file.iter_batches(SAMPLE_ROWS), None) or schema.empty_table()
        cells = [*self.spans.values(), *(column.to_pylist() for column in sample.columns)]
        fields = Fields(
            Field(at, name, [str(cell) for cell in cells[at][:SAMPLE_ROWS] if cell is not None])
            for at, name in enumerate([*self.spans, *schema.names])
        )
        for field in fields:
            field.is_key = field.title in indices and not field.name.is_index()
        return fields
