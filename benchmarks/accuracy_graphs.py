"""Labelled graphs and seed draws for the accuracy benchmark.

Files are read with pandas and SciPy, so that what the peers are given owes nothing to dwalks.
"""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import io, sparse
from sklearn import datasets, neighbors, preprocessing


@dataclass(frozen=True)
class Labelled:
    """An undirected, unweighted graph with each node's class, or -1 where nobody knows it."""

    name: str
    adjacency: sparse.csr_matrix
    truth: np.ndarray


def undirected(source: np.ndarray, target: np.ndarray, nodes: int) -> sparse.csr_matrix:
    arcs = sparse.csr_matrix((np.ones(len(source)), (source, target)), shape=(nodes, nodes))
    return sparse.csr_matrix((arcs + arcs.T) > 0, dtype=np.float64)


def read_table(path: Path) -> pd.DataFrame:
    """A .csv file has a header; any other is split at spaces and has none."""
    if ".csv" in path.suffixes:
        return pd.read_csv(path)
    return pd.read_csv(path, sep=r"\s+", header=None)


def read_folder(folder: Path) -> Iterator[Labelled]:
    """Each subfolder with `edges.*` and `labels.*`: integer ids first, the class last."""
    for labels_path in sorted(folder.glob("*/labels.*")):
        edges_path = next(labels_path.parent.glob("edges.*"))
        if ".mtx" in edges_path.suffixes:
            edges = np.column_stack(io.mmread(edges_path).nonzero()) + 1
        else:
            edges = read_table(edges_path).iloc[:, :2].to_numpy()
        labels = read_table(labels_path).dropna(how="any")
        ids = np.union1d(edges, labels.iloc[:, 0])
        truth = np.full(len(ids), -1)
        truth[ids.searchsorted(labels.iloc[:, 0])] = pd.factorize(labels.iloc[:, -1], sort=True)[0]
        source, target = ids.searchsorted(edges).T
        yield Labelled(labels_path.parent.name, undirected(source, target, len(ids)), truth)


def nearest_neighbours(features: np.ndarray, truth: np.ndarray) -> tuple:
    return *neighbors.kneighbors_graph(features, 10).nonzero(), truth


def planted(shares: list[float], degree: float, inside: float, shift: int = 0) -> tuple:
    """Heavy-tailed degrees; a share `inside` of the edges goes to the class `shift` further on."""
    rng = np.random.default_rng(0)
    nodes = 5000
    truth = rng.choice(len(shares), nodes, p=np.divide(shares, sum(shares)))
    pull = rng.pareto(2.5, nodes) + 1
    source, target = rng.choice(nodes, (2, int(nodes * degree / 2)), p=pull / pull.sum())
    aimed = rng.random(len(source)) < inside
    for label in range(len(shares)):
        members = np.flatnonzero(truth == (label + shift) % len(shares))
        chosen = aimed & (truth[source] == label)
        target[chosen] = rng.choice(members, chosen.sum(), p=pull[members] / pull[members].sum())
    return source, target, truth


def grid(side: int = 70) -> tuple:
    """Five regions, each the cells nearest to a random centre."""
    cells = np.arange(side * side).reshape(side, side)
    source = np.concatenate([cells[:-1].ravel(), cells[:, :-1].ravel()])
    target = np.concatenate([cells[1:].ravel(), cells[:, 1:].ravel()])
    places = np.column_stack(np.divmod(cells.ravel(), side))
    centres = np.random.default_rng(0).uniform(0, side, (5, 1, 2))
    return source, target, ((places - centres) ** 2).sum(axis=2).argmin(axis=0)


def chain(nodes: int = 3000) -> tuple:
    return np.arange(nodes - 1), np.arange(1, nodes), np.arange(nodes) // 500 % 3


def tumours() -> tuple:
    features, truth = datasets.load_breast_cancer(return_X_y=True)
    return nearest_neighbours(preprocessing.scale(features), truth)


GENERATORS: dict[str, Callable[[], tuple]] = {
    "digits": lambda: nearest_neighbours(*datasets.load_digits(return_X_y=True)),
    "tumours": tumours,
    "planted": lambda: planted([1] * 6, degree=10, inside=0.5),
    "unequal": lambda: planted([85, 10, 4, 1], degree=10, inside=0.6),
    "bipartite": lambda: planted([1, 1], degree=8, inside=0.8, shift=1),
    "noise": lambda: planted([6, 3, 1], degree=10, inside=0),
    "grid": grid,
    "chain": chain,
}


def generated() -> Iterator[Labelled]:
    """Shapes that a folder of social and citation graphs lacks."""
    for name, generate in GENERATORS.items():
        source, target, truth = generate()
        yield Labelled(name, undirected(source, target, len(truth)), truth)


def draw_seeds(graph: Labelled, rate: str, draw: int) -> np.ndarray:
    """Labels with -1 for the hidden. "10%" is stratified, at least 2 a class; "5" is 5 a class."""
    rng = np.random.default_rng([zlib.crc32(f"{graph.name} {rate}".encode()), draw])
    seeds = np.full_like(graph.truth, -1)
    for label in range(graph.truth.max() + 1):
        members = np.flatnonzero(graph.truth == label)
        if rate.endswith("%"):
            count = max(2, round(len(members) * float(rate[:-1]) / 100))
        else:
            count = int(rate)
        seeds[rng.permutation(members)[:count]] = label
    return seeds
