"""The computing calls, on graphs and labellings that nothing was tuned to."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from generate import class_sets, hide, planted
from peers import ScipyRanks, ScipyWalks, diffusion
from scipy import sparse
from scipy.spatial import KDTree
from timing import accuracy

import dwalks
from cases import Case, names

Labelled = tuple[sparse.csr_array, np.ndarray, np.ndarray]
"""A graph, each node's class, and the labels that are given."""


def labelled(matrix: sparse.csr_array, truth: np.ndarray, share: float) -> Labelled:
    return matrix, truth, hide(truth, share, seed=1)


def undirected(sources: np.ndarray, targets: np.ndarray, weights: object = 1) -> sparse.csr_array:
    size = max(sources.max(), targets.max()) + 1
    values = np.broadcast_to(weights, sources.shape).astype(np.float32)
    ends = sources.astype(np.int32), targets.astype(np.int32)
    matrix = sparse.csr_array((values, ends), shape=(size, size))
    return matrix.maximum(matrix.T)


def grid(nodes: int) -> Labelled:
    side = int(nodes**0.5)
    cells = np.arange(side * side).reshape(side, side)
    sources = np.r_[cells[:-1].ravel(), cells[:, :-1].ravel()]
    targets = np.r_[cells[1:].ravel(), cells[:, 1:].ravel()]
    truth = 2 * (cells // side > side // 2) + (cells % side > side // 2)
    return labelled(undirected(sources, targets), truth.ravel(), 0.01)


def chain(nodes: int) -> Labelled:
    links = np.arange(nodes - 1)
    return labelled(undirected(links, links + 1), np.arange(nodes) // 1000 % 3, 0.02)


def star(nodes: int) -> Labelled:
    leaves = np.arange(1, nodes * 5 // 3 + 1)
    return labelled(undirected(0 * leaves, leaves), np.arange(len(leaves) + 1) % 3, 0.1)


def nearest_neighbours(nodes: int) -> Labelled:
    points = np.random.default_rng(0).random((nodes, 3))
    distances, found = KDTree(points).query(points, range(2, 12), workers=-1)
    weights = np.exp(-((distances / distances.mean()) ** 2)).ravel()
    truth = (points > 0.5) @ [1, 2, 4]
    matrix = undirected(np.repeat(np.arange(nodes), 10), found.ravel(), weights)
    return labelled(matrix, truth, 0.02)


def bipartite(nodes: int) -> Labelled:
    rng, items = np.random.default_rng(0), nodes // 50 * 5
    users = np.repeat(np.arange(items, nodes), 6)
    tastes = np.where(rng.random(len(users)) < 0.7, users, rng.integers(5, size=len(users))) % 5
    bought = (rng.random(len(users)) ** 3 * (items // 5)).astype(int) * 5 + tastes
    matrix, truth, labels = labelled(undirected(users, bought), np.arange(nodes) % 5, 0.1)
    labels[:items] = -1
    return matrix, truth, labels


def power_law(nodes: int, classes: int = 6, seeds: float = 0.1, directed: bool = False) -> Labelled:
    matrix, truth = planted(nodes, 12 * nodes, classes, directed=directed)
    labels = hide(truth, seeds)
    labels[np.unique(truth, return_index=True)[1]] = range(classes)  # No class lacks a seed.
    return matrix, truth, labels


SHAPES = {
    "grid": grid,
    "chain": chain,
    "star": star,
    "nearest neighbours": nearest_neighbours,
    "bipartite": bipartite,
    "directed": partial(power_law, directed=True),
    "90% labelled": partial(power_law, seeds=0.9),
    "1,000 classes": lambda nodes: power_law(max(nodes // 10, 3000), classes=1000, seeds=0.3),
}


def labels_of(*arguments: object, **options: object) -> np.ndarray:
    return dwalks.classify(*arguments, **options).labels


def scorer(truth: np.ndarray, labels: np.ndarray) -> Callable[[np.ndarray], str]:
    return partial(accuracy, truth=truth, labels=labels)


def shapes(nodes: int, _: Path) -> Iterator[Case]:
    for shape, make in SHAPES.items():
        matrix, truth, labels = make(nodes)
        sets = class_sets(labels)
        ours = partial(dwalks.betweenness, dwalks.Graph(matrix), sets, 10)
        yield f"`betweenness`, {shape}", ours, "SciPy", partial(ScipyWalks(matrix), sets, 10)
        ours, score = partial(labels_of, matrix, labels), scorer(truth, labels)
        yield f"`classify`, {shape}", ours, "Diffusion", diffusion(matrix, labels), score


def calls(nodes: int, _: Path) -> Iterator[Case]:
    matrix, truth, labels = power_law(nodes)
    graph, walks, sets = dwalks.Graph(matrix), ScipyWalks(matrix), class_sets(labels)
    ours = partial(dwalks.betweenness, graph, sets, 100)
    yield "`betweenness`, L = 100", ours, "SciPy", partial(walks, sets, 100)
    ours = partial(dwalks.betweenness, graph, sets, 10, dtype="float64")
    yield "`betweenness`, float64", ours, "SciPy", partial(ScipyWalks(matrix, np.float64), sets, 10)
    ours, score = partial(labels_of, graph, labels, 10), scorer(truth, labels)
    yield "`classify`, L = 10", ours, "SciPy", lambda: walks(sets, 10).argmax(axis=1), score

    ids = names(nodes)
    known = pd.Series(names(labels.max() + 1)[labels], ids)[labels >= 0]

    def diffuse_named() -> pd.Series:
        codes, classes = pd.factorize(known)
        array = np.full(nodes, -1)
        array[ids.get_indexer(known.index)] = codes
        return pd.Series(classes[diffusion(matrix, array)()], ids)

    yield (
        "`classify` and `to_pandas`, text ids",
        lambda: dwalks.classify(dwalks.Graph(matrix, nodes=ids), known).to_pandas(),
        "pandas + Diffusion",
        diffuse_named,
    )
    folds = [np.where(np.arange(nodes) % 5 == fold, -1, labels) for fold in range(5)]
    yield (
        "`evaluate`",
        partial(dwalks.evaluate, graph, labels),
        "5 folds of Diffusion",
        lambda: [diffusion(matrix, fold)() for fold in folds],
    )
    small = list(np.random.default_rng(0).integers(nodes, size=(64, 20)))
    ours = partial(dwalks.rank, graph, small, 100, 8, score="per_degree")
    yield (
        '`rank`, 64 sets, `"per_degree"`',
        ours,
        "SciPy",
        partial(ScipyRanks(matrix), small, 8, 100),
    )
    node = int(np.flatnonzero((labels < 0) & (np.diff(matrix.indptr) > 5))[0])
    ours = partial(dwalks.classify(graph, labels).explain, node)
    ours()  # The first explanation runs the model again.
    yield "`result.explain`, after the first", ours, "SciPy, two sets", partial(walks, sets[:2], 10)

    from dwalks.sklearn import DWalksClassifier

    seeds = np.flatnonzero(labels >= 0)
    yield (
        "`DWalksClassifier`",
        lambda: DWalksClassifier(graph).fit(seeds, labels[seeds]).predict(np.arange(nodes)),
        "Diffusion",
        diffusion(matrix, labels),
        score,
    )
