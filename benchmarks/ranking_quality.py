"""How well `rank` finds hidden members, beside PageRank, shared neighbours and a regression.

python benchmarks/ranking_quality.py SUITE [genes] [fraud] [random] [starts]

SUITE/sets/*.npz have the arrays source, target, set, node and hidden. SUITE/classes/*.npz have
source, target, directed, labels, and masks `seeds` with their `rates`.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from timing import print_header, print_row

import dwalks
from dwalks.inputs.sets import resolve_sets
from dwalks.model import ranking_fit
from dwalks.model.fit import Examples, fit
from dwalks.model.hiding import id_keys
from dwalks.model.ranking import Ranker
from dwalks.options import Options

# Graphs whose classes give `starts` some sets that are no genes.
CLASS_GRAPHS = ("lastfm", "cora-ml", "uai", "facebook", "amherst", "chameleon", "actor")
MOST_SLOTS = 640


def load(path: Path) -> tuple[dwalks.Graph, dict[str, np.ndarray]]:
    file = dict(np.load(path))
    count = (
        len(file["labels"])
        if "labels" in file
        else max(file["source"].max(), file["target"].max()) + 1
    )
    directed = bool(file.get("directed", False))
    return dwalks.Graph.from_edges(
        file["source"], file["target"], None, directed, nodes=range(count)
    ), file


def set_graphs(suite: Path) -> Iterator[tuple[str, dwalks.Graph, np.ndarray, np.ndarray]]:
    """Each graph with its visible and its hidden members, as masks of nodes by sets."""
    for path in sorted(suite.glob("sets/*.npz")):
        graph, file = load(path)
        seeds, hidden = np.zeros((2, graph.node_count, file["set"].max() + 1), bool)
        seeds[file["node"], file["set"]] = ~file["hidden"]
        hidden[file["node"], file["set"]] = file["hidden"]
        yield path.stem, graph, seeds, hidden


def pageranks(matrix: sparse.csr_array, seeds: np.ndarray) -> Iterator[np.ndarray]:
    """Plain, over the degree and symmetric, each with two chances of restart."""
    degree = np.maximum(matrix.sum(1), 1)[:, None]
    for restart in (0.15, 0.5):
        for power in (0, 0.5):
            scores = start = seeds * degree**power
            for _ in range(30):
                scores = (1 - restart) * (matrix @ (scores / degree)) + restart * start
            yield from [scores / degree**0.5] if power else [scores, scores / degree]


def peers(graph: dwalks.Graph, seeds: np.ndarray) -> dict[str, list[np.ndarray]]:
    matrix = graph.to_scipy().astype("f4")
    matrix, seeds = matrix.maximum(matrix.T).tocsr(), seeds.astype("f4")
    root = np.sqrt(np.maximum(matrix.sum(1), 1))[:, None]
    fits = (LogisticRegression(solver="liblinear", tol=1e-3).fit(matrix, own) for own in seeds.T)
    return {
        "best PageRank": list(pageranks(matrix, seeds)),
        "shared neighbours": [matrix @ (matrix @ (seeds / root) / root) / root],
        "regression": [np.column_stack([model.decision_function(matrix) for model in fits])],
    }


def ours(graph: dwalks.Graph, seeds: np.ndarray, **options: str) -> np.ndarray:
    rows = dwalks.rank(graph, list(seeds.T), None, **options).to_polars()
    scores = np.zeros(seeds.shape)
    scores[rows["node"], rows["set"]] = rows["score"]
    return scores


def singly(graph: dwalks.Graph, seeds: np.ndarray) -> np.ndarray:
    return np.hstack([ours(graph, own[:, None]) for own in seeds.T])


def measure(tables: list[np.ndarray], seeds: np.ndarray, hidden: np.ndarray) -> str:
    """Mean average precision / recall at 100 in percent, each of the table that does best."""
    shuffle = np.random.default_rng(0).permutation(len(seeds))
    figures = np.zeros((len(tables), seeds.shape[1], 2))
    for table, column in np.ndindex(figures.shape[:2]):
        rivals = shuffle[~seeds[shuffle, column]]
        order = rivals[np.argsort(-tables[table][rivals, column], kind="stable")]
        ranks = 1 + np.flatnonzero(hidden[order, column])
        figures[table, column] = (
            np.mean(np.arange(1, len(ranks) + 1) / ranks),
            np.mean(ranks <= 100),
        )
    return "{:.1f} / {:.1f}".format(*100 * figures.mean(axis=1).max(axis=0))


def genes(suite: Path) -> None:
    names = "best PageRank", "shared neighbours", "regression"
    print_header("graph", "`rank`", "one set at a time", '`"per_degree"`', *names)
    for name, graph, seeds, hidden in set_graphs(suite):
        own = ours(graph, seeds), singly(graph, seeds), ours(graph, seeds, score="per_degree")
        methods = [[scores] for scores in own] + list(peers(graph, seeds).values())
        print_row(name, *(measure(tables, seeds, hidden) for tables in methods))


def fraud(suite: Path) -> None:
    """The set is the known nodes of the rarer class. Average precision alone."""
    names = "best PageRank", "shared neighbours", "regression"
    print_header("graph", "known", "`rank`", '`"per_degree"`', *names)
    for name in ("amlsim", "tolokers"):
        graph, file = load(suite / "classes" / f"{name}.npz")
        is_bad = (file["labels"] == np.bincount(file["labels"]).argmin())[:, None]
        for rate in np.unique(file["rates"]):
            seeds = file["seeds"][file["rates"] == rate].T & is_bad
            own = singly(graph, seeds), ours(graph, seeds, score="per_degree")
            methods = [[scores] for scores in own] + list(peers(graph, seeds).values())
            cells = (measure(tables, seeds, is_bad & ~seeds).split()[0] for tables in methods)
            print_row(name, f"{rate:.0%}", *cells)


def random_sets(suite: Path) -> None:
    """Each set, whole, beside one whose nodes are drawn from those next to them in degree."""
    print_header(
        "graph", "the real set's best score is higher", "real sets predictable", "random ones"
    )
    rng = np.random.default_rng(0)
    for name, graph, seeds, hidden in set_graphs(suite):
        real, count = [np.flatnonzero(own) for own in (seeds | hidden).T], graph.node_count
        order = np.lexsort((rng.random(count), graph.to_scipy().sum(1)))
        places = [np.argsort(order)[own] + rng.integers(-25, 26, len(own)) for own in real]
        sets = real + [order.take(own, mode="clip") for own in places]
        best = dwalks.rank(graph, sets, 1).to_pandas().set_index("set")["score"]
        best = best.reindex(range(len(sets)), fill_value=0).to_numpy().reshape(2, -1)
        found = dwalks.evaluate_sets(graph, sets).to_pandas()["predictable"].to_numpy()
        shares = np.mean(best[0] > best[1]), *found.reshape(2, -1).mean(axis=1)
        print_row(name, *(f"{share:.0%}" for share in shares))


def starts(suite: Path) -> None:
    """The weights that suit all the graphs at once, each counting alike. Those of terms that
    these graphs lack, such as the side, stay as they are."""
    problems = [(graph, list((seeds | hidden).T)) for _, graph, seeds, hidden in set_graphs(suite)]
    rng = np.random.default_rng(0)
    for name in CLASS_GRAPHS:
        graph, file = load(suite / "classes" / f"{name}.npz")
        classes = (
            np.flatnonzero(file["labels"] == k % (file["labels"].max() + 1)) for k in range(64)
        )
        # The start matters most for small sets.
        sizes = rng.permutation(np.geomspace(3, 150, 64).astype(int))
        sets = [rng.permutation(nodes)[:size] for nodes, size in zip(classes, sizes, strict=True)]
        problems.append((dwalks.Graph(graph, directed=False), sets))
    for steps, start in ranking_fit.STARTS.items():
        parts = []
        for graph, sets in problems:
            keys = id_keys(graph._ids, np.arange(graph.node_count))
            members = ranking_fit.hide_members(resolve_sets(graph, sets)[0], keys)
            ranker = Ranker(graph._core, None, 2 * steps, 1.0, Options())
            rivals = ranking_fit.draw_rivals(ranker, np.array(start), *members, keys, Options())
            own = rivals.examples(ranker, len(rivals.nodes), Options())
            targets = own.targets / own.targets.sum(axis=1, keepdims=True) * 300 / len(own.targets)
            padding = [(0, 0), (0, MOST_SLOTS - targets.shape[1])]
            offsets = np.pad(own.offsets, padding, constant_values=-1e9)
            parts.append((np.pad(own.terms, [*padding, (0, 0)]), np.pad(targets, padding), offsets))
        pooled = Examples(*map(np.concatenate, zip(*parts, strict=True)))
        weights, _ = fit(pooled, ranking_fit.prior(np.array(start)))
        print(f"{steps}: {(weights.round(2) + 0).tolist()},")


def main() -> None:
    parts = {"genes": genes, "fraud": fraud, "random": random_sets, "starts": starts}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path)
    parser.add_argument("parts", nargs="*", help="all but `starts`, by default")
    arguments = parser.parse_args()
    for name in arguments.parts or list(parts)[:-1]:
        parts[name](arguments.suite)


if __name__ == "__main__":
    main()
