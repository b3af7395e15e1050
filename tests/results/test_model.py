"""Saved models, and new nodes."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from strategies import planted

import dwalks
from dwalks.model import effort

pytestmark = pytest.mark.filterwarnings("ignore:.*much further from the seeds")

DATA = Path(__file__).parents[1] / "data"


def split(kind):
    """A model of nine tenths of a graph, the rest as arguments, and a full fit's accuracy there."""
    matrix, truth, labels = planted(2000, seed_share=0.15)
    rng, labels[1800:] = np.random.default_rng(0), -1
    edges = np.argwhere(sparse.triu(matrix))
    weights = (
        1 + 3.0 * np.equal(*truth[edges.T]) * rng.random(len(edges)) if kind == "weighted" else None
    )
    features = None
    if kind == "numbers":
        features = rng.normal(size=(2000, 6)) + np.eye(4, 6)[truth]
    elif kind == "words":
        features = sparse.csr_array(rng.poisson(3 * rng.dirichlet(np.ones(200), 4)[truth]))

    def fit(rows, count):
        part = None if weights is None else weights[rows]
        graph = dwalks.Graph.from_edges(
            *edges[rows].T, part, kind == "directed", nodes=range(count)
        )
        return dwalks.classify(
            graph, labels[:count], features=None if features is None else features[:count]
        )

    is_new = edges.max(axis=1) >= 1800
    batch = (
        *edges[is_new].T,
        None if weights is None else weights[is_new],
        None if features is None else features[1800:],
    )
    return fit(~is_new, 1800).model, batch, truth[1800:], fit(slice(None), 2000).labels[1800:]


@pytest.mark.parametrize("lean", [False, True])
@pytest.mark.parametrize("kind", ["plain", "directed", "weighted", "numbers", "words"])
def test_new_nodes_fare_as_in_a_refit_and_the_same_from_a_file(kind, lean, tmp_path, monkeypatch):
    monkeypatch.setattr(effort, "_THOROUGH_NODES", 0 if lean else 10_000)
    model, batch, truth, refitted = split(kind)
    result = model.predict(*batch)
    assert result.nodes.tolist() == list(range(1800, 2000))
    assert (result.labels == truth).mean() > (refitted == truth).mean() - 0.04
    assert abs(result.confidence.mean() - (result.labels == truth).mean()) < 0.07
    model.save(tmp_path / "model.npz")
    for copy in (dwalks.load_model(tmp_path / "model.npz"), pickle.loads(pickle.dumps(model))):
        assert np.array_equal(copy.predict(*batch).proba, result.proba)


@pytest.fixture
def small():
    return dwalks.classify(
        dwalks.Graph.from_edges(list("abcp"), list("bcdq")), {"a": "red", "d": "blue"}
    ).model


def test_new_nodes_are_reached_through_each_other_or_not_at_all(small):
    result = small.predict(["x", "y", "u", "w", "a"], ["a", "x", "v", "p", "d"])
    found = dict(zip(result.nodes, zip(result.labels, result.status, strict=True), strict=True))
    assert found == dict.fromkeys("xy", ("red", "predicted")) | dict.fromkeys(
        "uvw", (None, "unreachable")
    )
    assert pickle.loads(pickle.dumps(result)).to_pandas("proba").equals(result.to_pandas("proba"))
    assert small.predict(["a"], ["b"]).labels.tolist() == []


def test_the_only_neighbour_of_an_unlike_seed_gets_probabilities():
    matrix, truth, labels = planted(600, shares=[1, 1], inside=0.3, seed_share=0.3)
    features = np.random.default_rng(0).normal(size=(601, 2)) + 3 * np.eye(2)[np.append(truth, 0)]
    graph = sparse.block_diag([matrix, [[0]]])
    model = dwalks.classify(graph, np.append(labels, 0), features=features).model
    proba = model.predict([601], [600], features=[[-3, 6]]).proba
    assert proba.min() >= 0
    assert proba.sum() == pytest.approx(1)


def test_weights_of_another_kind_than_the_models_are_ignored():
    graph = dwalks.Graph.from_edges(list("aabc"), list("bbcd"))
    model, edges = dwalks.classify(graph, {"a": "red", "d": "blue"}).model, (["x"] * 3, list("abd"))
    assert model.predict(*edges, [1, 1, 9]).labels.tolist() == ["blue"]
    with pytest.warns(dwalks.DwalksWarning, match="weights are ignored"):
        amounts = model.predict(*edges, [1e3, 1e3, 9e3])
    assert np.array_equal(amounts.proba, model.predict(*edges).proba)


@pytest.mark.parametrize("kind", ["directed", "weighted", "words"])
def test_blocks_threads_and_the_order_of_edges_change_nothing(kind, monkeypatch):
    model, (*edges, features), _, _ = split(kind)
    whole = model.predict(*edges, features)
    model._predictor.block_size = 7
    monkeypatch.setattr("dwalks.model.newcomers._KEPT_CELLS", 0)
    blocked = model.predict(*edges, features, threads=1)
    np.testing.assert_allclose(blocked.proba, whole.proba, atol=1e-5)
    backwards = [None if column is None else column[::-1] for column in edges]
    assert np.array_equal(model.predict(*backwards, features, threads=3).proba, blocked.proba)


def test_threads_share_a_model(small):
    with ThreadPoolExecutor(4) as pool:
        labels = pool.map(lambda end: small.predict(["new"], [end]).labels[0], "ad" * 20)
        assert list(labels) == ["red", "blue"] * 20


def test_a_bipartite_model_knows_its_sides():
    graph = dwalks.Graph.from_edges([1, 2], [2, 1], bipartite=("account", "device"))
    result = dwalks.classify(graph, {"account:1": "bad", "account:2": "ok"}).model.predict([3], [2])
    assert (result.nodes.tolist(), result.labels.tolist()) == (["account:3"], ["bad"])


def test_columns_titled_in_any_case_say_which_side_they_are():
    graph = dwalks.Graph.from_edges([1, 2], [2, 1], bipartite=("account", "device"))
    model = dwalks.classify(graph, {"account:1": "bad", "account:2": "ok"}).model
    result = model.predict(pd.Series([2], name="Device"), pd.Series([3], name="Account"))
    assert (result.nodes.tolist(), result.labels.tolist()) == (["account:3"], ["bad"])


def test_wrong_arguments_are_named(small):
    with pytest.raises(dwalks.InputError, match="without features"):
        small.predict(["x"], ["a"], features=[[1.0]])
    with pytest.raises(dwalks.InputError, match="fixed length"):
        _ = dwalks.classify(np.ones((3, 3)), {0: "a", 1: "b"}, 4).model
    with pytest.raises(dwalks.InputError, match="text"):
        dwalks.classify(np.ones((3, 3)), {0: "a", 1: "b"}).model.predict(["new"], ["0"])


def test_damaged_newer_and_foreign_files_are_refused(small, tmp_path):
    small.save(path := tmp_path / "model.npz")
    whole, arrays = path.read_bytes(), dict(np.load(path))
    path.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(dwalks.InputError, match="damaged"):
        dwalks.load_model(path)
    cut = {name: array[:1] for name, array in arrays.items() if name.startswith("array")}
    for changes, words in [
        ({"dwalks_model_version": 2}, "later dwalks"),
        (cut, "damaged"),
        ({"model": np.zeros(3)}, "damaged"),
    ]:
        np.savez(path, **arrays | changes)
        with pytest.raises(dwalks.InputError, match=words):
            dwalks.load_model(path)
    dwalks.Graph([[0, 1], [1, 0]]).save(path)
    with pytest.raises(dwalks.InputError, match="no model"):
        dwalks.load_model(path)


def test_a_file_of_version_1_gives_the_answers_that_it_gave():
    model, stored = (
        dwalks.load_model(DATA / "model-version-1.npz"),
        pd.read_csv(DATA / "model-version-1.csv"),
    )
    features = stored.filter(regex="^(node|amount|land)$")
    result = model.predict(stored.node, stored.neighbour, stored.weight, features)
    np.testing.assert_allclose(result.proba, stored.filter(like="proba_"), atol=1e-4)
    with pytest.raises(dwalks.InputError, match="amount"):
        model.predict(
            stored.node, stored.neighbour, features=features.rename(columns={"amount": "sum"})
        )


def test_one_heavy_edge_leaves_the_weights_of_the_others():
    graph = dwalks.Graph.from_edges([0, 1, 2], [1, 2, 3], [5, 1, 5])
    model = dwalks.classify(graph, {0: "a", 3: "b"}).model
    alone = model.predict([9, 9], [0, 3], [5, 1])
    for source in (1, 10):
        beside = model.predict([9, 9, source], [0, 3, 2], [5, 1, 1e7])
        np.testing.assert_allclose(beside.proba[:1], alone.proba, atol=1e-6)


def test_support_falls_along_a_chain_of_new_nodes():
    matrix, _, labels = planted(600)
    chain = np.arange(600, 630)
    found = dwalks.classify(matrix, labels).model.predict(chain, [labels.argmax(), *chain[:-1]])
    assert found.support[-1] < 1e-6 < 0.1 < found.support[0]
    assert found.confidence[-1] < found.confidence[1]
