"""Which format a file's name asks for."""

from __future__ import annotations

from pathlib import Path
from typing import Literal, NamedTuple

from dwalks.errors import InputError
from dwalks.extras import require
from dwalks.outputs.atomic import PathLike

# Programs would fail to open CSV under these names.
_UNSUPPORTED = {
    *(".xlsx", ".xls", ".ods", ".json", ".jsonl", ".feather", ".arrow", ".npz", ".npy", ".pkl"),
    *(".zip", ".bz2", ".xz", ".zst"),
}


class Format(NamedTuple):
    name: Literal["csv", "tsv", "parquet"]
    gzip: bool = False


def format_of(path: PathLike) -> Format:
    """Parquet, TSV or, for any other extension, CSV. Fails if that cannot be written here."""
    name = Path(path).name.lower()
    gzip, suffix = name.endswith(".gz"), Path(name.removesuffix(".gz")).suffix
    is_parquet = suffix in (".parquet", ".pq")
    if suffix in _UNSUPPORTED or (is_parquet and gzip):
        raise InputError(f"cannot write {path}: use .csv, .tsv, .csv.gz, .tsv.gz or .parquet")
    if is_parquet:
        require("pyarrow.parquet", extra="parquet")
        return Format("parquet")
    return Format("tsv" if suffix in (".tsv", ".tab") else "csv", gzip)


def picture_format(path: PathLike) -> str:
    """PNG, SVG or PDF, in lower case. Fails if pictures cannot be drawn here."""
    name = Path(path).suffix.lower().removeprefix(".")
    if name not in ("png", "svg", "pdf"):
        raise InputError(f"cannot draw {path}: use .png, .svg or .pdf")
    require("matplotlib", extra="plot")
    require("networkx", extra="plot")
    return name
