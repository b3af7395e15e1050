"""Each command as a whole process, from files to a written table, beside `script.py`."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl
from generate import hide, planted
from scipy import sparse

from cases import Case, fresh, names

CLASSES = 10


def python(*arguments: object, writes: Path | None = None) -> Callable[[], object]:
    def run() -> None:
        command = [sys.executable, *arguments, *([fresh(writes)] if writes else [])]
        subprocess.run(command, check=True, capture_output=True, cwd=Path(__file__).parents[1])

    return run


def commands(nodes: int, folder: Path) -> Iterator[Case]:
    matrix, truth = planted(nodes, 20 * nodes, CLASSES)
    pairs, rng = sparse.triu(matrix, format="coo"), np.random.default_rng(0)
    order, linked = rng.permutation(pairs.nnz), np.diff(matrix.indptr) > 0
    seeds = np.flatnonzero((hide(truth, 0.1) >= 0) & linked)
    edges, labels, sets, out = (folder / f"{name}.csv" for name in ("e", "l", "s", "out"))

    def case(name: str, *arguments: object, writes: Path | None = out) -> Case:
        command = name.split("`")[1].split()[1]
        ours = python("-m", "dwalks", command, edges, *arguments, writes=writes)
        groups = sets if command == "rank" else labels
        theirs = python("script.py", command, edges, groups, writes=writes or out)
        return name, ours, "a script", theirs

    for kind, ids in [
        ("text", pl.Series(list(names(nodes)))),
        ("numeric", pl.Series(range(nodes))),
    ]:
        ends = {"source": ids[pairs.row[order]], "target": ids[pairs.col[order]]}
        pl.DataFrame(ends).write_csv(edges)
        pl.DataFrame({"node": ids[seeds], "label": truth[seeds]}).write_csv(labels)
        yield case(f"`dwalks classify`, {kind} ids", labels, "-o")
    members = rng.choice(np.flatnonzero(linked), 64 * 20)
    pl.DataFrame({"node": members, "set": np.arange(len(members)) % 64}).write_csv(sets)
    yield case("`dwalks rank`", sets, "-o")
    yield case("`dwalks evaluate`", labels, writes=None)
    node = np.setdiff1d(np.flatnonzero(linked), seeds)[0]
    yield case("`dwalks explain`", labels, str(node), writes=None)
    yield case("`dwalks convert`", writes=folder / "graph.npz")


def imports(*_: object) -> Iterator[Case]:
    numpy = "`import numpy`", python("-c", "import numpy")
    yield "`import dwalks`", python("-c", "import dwalks"), *numpy
    yield "`dwalks --help`", python("-m", "dwalks", "--help"), *numpy
