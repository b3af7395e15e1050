"""The arguments and options that several commands share, as decorators."""

from __future__ import annotations

import functools
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import click

import dwalks
from dwalks.cli import types
from dwalks.cli.reporting import be_quiet, say
from dwalks.outputs.atomic import check_writable, refuse_overwriting
from dwalks.outputs.formats import format_of, picture_format

if TYPE_CHECKING:
    from dwalks.graph.graph import Graph

__all__ = [
    "INPUT_FILE",
    "GraphFile",
    "LabelsFile",
    "check_output",
    "compute_options",
    "graph_options",
    "labels_options",
    "model_options",
    "output_options",
    "present",
    "presentation_options",
    "say",
    "sets_options",
]

Command: TypeAlias = Callable[..., Any]

INPUT_FILE = click.Path(exists=True, dir_okay=False, allow_dash=True)


@dataclass(frozen=True)
class GraphFile:
    path: str
    options: dict[str, Any]

    def read(self) -> Graph:
        graph: Graph = dwalks.read_graph(self.path, **self.options)
        return graph


@dataclass(frozen=True)
class LabelsFile:
    """The file of labels, or that of sets."""

    kind: str
    path: str
    options: dict[str, Any]

    def read(self, graph: Graph) -> Any:
        read: Command = dwalks.read_labels if self.kind == "labels" else dwalks.read_sets
        try:
            return read(self.path, graph=graph, **self.options)
        except dwalks.InputError as error:
            # The reader names its options as they are spelled for EDGES.
            message = re.sub(r"--(no-)?(header|sep)\b", rf"--\1{self.kind}-\2", str(error))
            if "--encoding" in message:
                message += f" (--{self.kind}-encoding sets it for this file alone)"
            raise dwalks.InputError(message) from None


def _bundle(
    gather: Callable[[dict[str, Any]], None], *parameters: Callable[[Command], Command]
) -> Callable[[Command], Command]:
    """A decorator that adds the parameters, and lets `gather` rework their values in place."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**values: Any) -> Any:
            gather(values)
            return command(**values)

        decorated: Command = run
        for parameter in reversed(parameters):
            decorated = parameter(decorated)
        return decorated

    return decorate


def _take(values: dict[str, Any], *names: str, prefix: str = "") -> dict[str, Any]:
    """Removes these options, and returns those that were given."""
    taken = {name: values.pop(prefix + name) for name in names}
    return {name: value for name, value in taken.items() if value not in (None, ())}


def _input_paths() -> list[str]:
    context = click.get_current_context()
    files = [file for file in context.command.params if file.type is INPUT_FILE]
    return [context.params[file.name] for file in files if file.name]


def check_output(path: str) -> None:
    """Refuses, before the work starts, a file that cannot or must not be written."""
    check_writable(path)
    for source in _input_paths():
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


def _gather_graph(values: dict[str, Any]) -> None:
    if values.pop("quiet"):
        be_quiet()
    if _input_paths().count("-") > 1:
        raise click.UsageError("only one file can come from standard input")
    options = _take(values, "directed", "source", "target", "weight", "min_weight")
    options |= _take(values, "sep", "header", "decimal", "encoding")
    if threads := click.get_current_context().params.get("threads"):
        options["threads"] = threads
    values["edges"] = GraphFile(values["edges"], options | {"progress": _wants_progress()})


def _labels_bundle(
    kind: str, groups: str, *more: Callable[[Command], Command]
) -> Callable[[Command], Command]:
    def gather(values: dict[str, Any]) -> None:
        options = _take(dict(click.get_current_context().params), "sep", "encoding")
        options |= _take(values, "sep", "header", "encoding", prefix=f"{kind}_")
        options |= _take(values, "node", "label", prefix="column_")
        if "unlabelled" in values:
            options |= _take(values, "unlabelled")
        values[kind] = LabelsFile(kind, values[kind], options)

    file = kind.upper()
    return _bundle(
        gather,
        click.argument(kind, type=INPUT_FILE),
        click.option("--node", "column_node", metavar="COLUMN", help=f"The nodes in {file}."),
        click.option("--label", "column_label", metavar="COLUMN", help=f"The {groups} in {file}."),
        *more,
        click.option(f"--{kind}-sep", metavar="CHAR", help=f"As --sep, for {file} alone."),
        click.option(
            f"--{kind}-header/--no-{kind}-header", default=None, help=f"As --header, for {file}."
        ),
        click.option(
            f"--{kind}-encoding", metavar="NAME", help=f"As --encoding, for {file} alone."
        ),
    )


def _gather_compute(values: dict[str, Any]) -> None:
    values["progress"] = _wants_progress()
    values["compute"] = _take(values, "dtype", "threads", "max_memory", "progress")


def _wants_progress() -> bool:
    given = click.get_current_context().params
    if given.get("progress") is None:
        return sys.stderr.isatty() and not given.get("quiet")
    return bool(given["progress"])


def _gather_output(values: dict[str, Any]) -> None:
    if values["output"] == "-":
        values["output"] = None
    if values["output"] is not None:
        format_of(values["output"])
        check_output(values["output"])


graph_options = _bundle(
    _gather_graph,
    click.argument("edges", type=INPUT_FILE),
    click.option(
        "--directed/--undirected",
        default=None,
        help="By default an edge list is undirected, and a matrix keeps its direction.",
    ),
    click.option(
        "--source", metavar="COLUMN", help="The edges' sources: a name, or a number from 1."
    ),
    click.option("--target", metavar="COLUMN", help="The edges' targets."),
    click.option("--weight", metavar="COLUMN", help="The edges' weights, or 'none'."),
    click.option(
        "--min-weight", type=float, metavar="W", help="Drop edges that weigh less than W."
    ),
    click.option("--sep", metavar="CHAR", help="The separator in text files. [default: detected]"),
    click.option(
        "--header/--no-header",
        default=None,
        help="Whether the first row of EDGES names the columns. [default: detected]",
    ),
    click.option(
        "--decimal", type=click.Choice([".", ","]), help="In weights. [default: detected]"
    ),
    click.option(
        "--encoding", metavar="NAME", help="Of text files, such as latin1. [default: UTF-8]"
    ),
    click.option("-q", "--quiet", is_flag=True, help="Report only warnings and errors."),
)

labels_options = _labels_bundle(
    "labels",
    "classes",
    click.option(
        "--unlabelled",
        metavar="TEXT",
        multiple=True,
        help="A class that means unlabelled, such as NA. Repeat it for several; with '', every "
        "class is a real one.",
    ),
)

sets_options = _labels_bundle("sets", "sets' names")

model_options = _bundle(
    lambda values: None,
    click.option(
        "--length",
        type=types.length,
        metavar="N|auto",
        default="auto",
        show_default=True,
        help="The most steps in a walk. 'auto' blends several lengths, as the seeds suggest.",
    ),
    click.option(
        "--priors",
        type=types.priors,
        metavar="empirical|uniform|LIST",
        default="empirical",
        show_default=True,
        help="How common each class is: as among the seeds, equal, or as in red=0.9,blue=0.1.",
    ),
    click.option(
        "--random-state",
        type=click.IntRange(min=0),
        metavar="N",
        default=0,
        show_default=True,
        help="Decides which seeds are hidden together, to tune or to test.",
    ),
)

compute_options = _bundle(
    _gather_compute,
    click.option(
        "--dtype",
        type=click.Choice(["float32", "float64"]),
        default="float32",
        show_default=True,
        help="The precision of the walks.",
    ),
    click.option("--threads", type=click.IntRange(min=1), metavar="N", help="[default: all cores]"),
    click.option(
        "--max-memory",
        metavar="SIZE",
        help="Memory beyond the graph, such as 4GB. [default: a safe share of what is free]",
    ),
    click.option(
        "--progress/--no-progress", default=None, help="Progress bars. [default: on a terminal]"
    ),
)

presentation_options = _bundle(
    _gather_presentation,
    click.option(
        "--plot",
        type=click.Path(dir_okay=False, readable=False),
        help="Draw it in a .png, .svg or .pdf file.",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print JSON, with every figure in full."),
)

output_options = _bundle(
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
