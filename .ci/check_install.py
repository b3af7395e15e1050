"""Checks an installed dwalks on the example, with none of the optional dependencies.

It prints a digest of the kernel's results on a larger graph, which must be the same on every
processor. All runs in this one process, since a child would escape an emulator.
"""

import csv
import hashlib
import math
import sys
import tempfile
from importlib.metadata import entry_points
from pathlib import Path

import numpy as np

import dwalks
from dwalks._core.walks import instruction_sets

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


def classify_node_5(*options):
    (command,) = entry_points(group="console_scripts", name="dwalks")
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "result.csv")
        files = [str(EXAMPLES / "edges.csv"), str(EXAMPLES / "labels.csv"), "-o", str(output)]
        command.load()(["classify", *files, "--quiet", *options], standalone_mode=False)
        rows = csv.DictReader(output.read_text().splitlines())
    return next(row for row in rows if row["node"] == "5")


def check_example():
    row = classify_node_5()
    assert (row["label"], row["status"]) == ("1", "predicted"), row
    row = classify_node_5("--length", "3", "--dtype", "float64", "--scores", "betweenness")
    assert row["label"] == "1", row
    assert math.isclose(float(row["betweenness_1"]), 0.147540983606557, rel_tol=1e-14), row


def kernel_digest():
    """Covers each width of vector, both precisions, and each kind of graph."""
    # Integer arithmetic gives the same graph in every NumPy, which its generators do not promise.
    nodes, edge = 2003, np.arange(20_000, dtype=np.int64)
    source, target = edge * edge // 7 % nodes, edge * 7919 % 20_011 % (1 + edge % nodes)
    digest = hashlib.sha256()
    for directed in (False, True):
        for weight in (None, (1 + edge % 13) / 3):
            graph = dwalks.Graph.from_edges(source, target, weight, directed=directed)
            for columns in (1, 3, 7, 20):
                sets = [graph.nodes[column::50] for column in range(columns)]
                for dtype in ("float32", "float64"):
                    scores = dwalks.betweenness(graph, sets, 9, dtype=dtype)
                    assert scores.any(axis=0).all()
                    digest.update(scores.tobytes())
    return digest.hexdigest()[:16]


if __name__ == "__main__":
    check_example()
    print(
        f"dwalks {dwalks.__version__} on Python {sys.version.split()[0]}, NumPy {np.__version__}",
        f"instructions: {instruction_sets()[0]}",
        f"digest: {kernel_digest()}",
        sep="\n",
    )
