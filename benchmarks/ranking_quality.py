"""Mean average precision of `rank`, by length, beside personalised PageRank over degree.

python benchmarks/ranking_quality.py FOLDER...   (each has a file edges.* and a file sets.*)
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from peers import transitions
from sklearn.metrics import average_precision_score
from timing import print_header, print_row

import dwalks
from dwalks.compute.rank import DEFAULT_LENGTH

DAMPING = 0.85
LENGTHS = (3, 4, 6, 8, 10, 12, 16, 32)


def rankings(graph: dwalks.Graph, seeds: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Each method's scores, nodes by sets. The graph's ids are its row numbers."""
    matrix = graph.to_scipy()
    degrees = np.maximum(matrix.sum(axis=0), 1e-30)[:, None]
    restart = pagerank = seeds / seeds.sum(axis=0)
    step = transitions(matrix, np.float64).T.tocsr()
    for _ in range(80):
        pagerank = DAMPING * (step @ pagerank) + (1 - DAMPING) * restart
    yield "PageRank / degree", pagerank / degrees
    sets = [np.flatnonzero(column) for column in seeds.T]
    for length in LENGTHS:
        rows, scores = dwalks.rank(graph, sets, None, length).to_polars(), np.zeros(seeds.shape)
        scores[rows["node"], rows["set"]] = rows["score"]
        yield f"`rank`, L = {length}", scores
    betweenness = dwalks.betweenness(graph, sets, DEFAULT_LENGTH)
    yield f"betweenness, L = {DEFAULT_LENGTH}", betweenness
    yield f"betweenness / degree^0.85, L = {DEFAULT_LENGTH}", betweenness / degrees**0.85


def precisions(folder: Path, draws: int) -> dict[str, np.ndarray]:
    """For each method, in percent: over all nodes outside the set, and over the hidden ones."""
    named = dwalks.read_graph(next(folder.glob("edges.*")))
    sets = dwalks.read_sets(next(folder.glob("sets.*")), graph=named)
    members = np.column_stack([np.isin(named.nodes.astype(str), ids) for ids in sets.values()])
    graph, found = dwalks.Graph(named.to_scipy()), {}
    for draw in range(draws):
        hidden = np.random.default_rng(draw).permutation(len(members)) < len(members) // 2
        truth = members[:, members[hidden].any(axis=0) & members[~hidden].any(axis=0)]
        seeds = truth & ~hidden[:, None]
        for method, scores in rankings(graph, seeds):
            for positive, seed, score in zip(truth.T, seeds.T, scores.T, strict=True):
                pair = [average_precision_score(positive[n], score[n]) for n in (~seed, hidden)]
                found.setdefault(method, []).append(pair)
    return {method: 100 * np.mean(pairs, axis=0) for method, pairs in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--draws", type=int, default=10)
    arguments = parser.parse_args()
    tables = {folder.name: precisions(folder, arguments.draws) for folder in arguments.folders}
    print_header("score", *(f"{name}, {part}" for name in tables for part in ("full", "hidden")))
    for method in next(iter(tables.values())):
        print_row(method, *(f"{value:.2f}" for table in tables.values() for value in table[method]))


if __name__ == "__main__":
    main()
