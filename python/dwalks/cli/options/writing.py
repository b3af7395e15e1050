"""Where a result goes, checked before the work starts."""

from __future__ import annotations

import sys
from typing import Any

import click

from dwalks.cli.options.bundle import bundle
from dwalks.cli.options.reading import input_paths
from dwalks.cli.reporting import say
from dwalks.outputs.atomic import check_writable, refuse_overwriting
from dwalks.outputs.formats import format_of, picture_format


def check_output(path: str) -> None:
    """Refuses, before the work starts, a file that cannot or must not be written."""
    check_writable(path)
    for source in input_paths():
        refuse_overwriting(path, source)


def present(result: Any, as_json: bool, plot: str | None) -> None:
    """Prints a report or an explanation, and draws it if asked."""
    text = result.to_json(indent=2) if as_json else str(result)
    encoding = sys.stdout.encoding or "utf-8"
    click.echo(text.encode(encoding, "backslashreplace").decode(encoding))
    if plot is not None:
        result.plot(plot)
        say(f"Drew {plot}")


def _gather_presentation(values: dict[str, Any]) -> None:
    if values["plot"] is not None:
        picture_format(values["plot"])
        check_output(values["plot"])


def _gather_output(values: dict[str, Any]) -> None:
    if values["output"] == "-":
        values["output"] = None
    if values["output"] is not None:
        format_of(values["output"])
        check_output(values["output"])


presentation_options = bundle(
    _gather_presentation,
    click.option(
        "--plot",
        type=click.Path(dir_okay=False, readable=False),
        help="Draw it in a .png, .svg or .pdf file.",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print JSON, with every figure in full."),
)

output_options = bundle(
    _gather_output,
    click.option(
        "-o",
        "--output",
        type=click.Path(dir_okay=False, readable=False, allow_dash=True),
        help="A .csv, .tsv, .csv.gz, .tsv.gz or .parquet file. [default: CSV on standard output]",
    ),
    click.option(
        "--escape/--no-escape",
        default=True,
        help="Put ' before text that a spreadsheet would run as a formula. [default: on]",
    ),
)
