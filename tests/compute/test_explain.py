"""Explanations against every walk enumerated, and against `classify`."""

import json
import math
import pickle
from collections import defaultdict
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from brute_force import d_walks
from conftest import ROOT
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import dijkstra, shortest_path
from strategies import adjacencies, hubby_graph, path_graph, planted

import dwalks
from dwalks.model.evidence.walks import MOMENTUM
from dwalks.model.network import Network
from dwalks.options import Options

pytestmark = pytest.mark.filterwarnings("ignore:no walk reaches")

SEVEN = {0: "a", 1: "a", 2: "a", 3: "a", 5: "b", 6: "b"}


@st.composite
def questions(draw, max_nodes):
    """A matrix, labels, and a node that is no seed."""
    matrix = draw(adjacencies(max_nodes).filter(lambda matrix: len(matrix) > 2))
    node, *others = draw(st.permutations(range(len(matrix))))
    seeds = others[: draw(st.integers(1, min(len(others), 5)))]
    return matrix, {seed: draw(st.sampled_from("abc")) for seed in seeds}, node


def seeds_of(labels, label):
    return [seed for seed in labels if labels[seed] == label]


def sample_labels(nodes, count, classes=2):
    seeds = np.random.default_rng(count).choice(nodes, count, replace=False).tolist()
    return {seed: index % classes for index, seed in enumerate(seeds)}


def assert_terms_add_up(why):
    if why.runner_up:
        with np.errstate(divide="ignore"):
            odds = np.log(np.divide(why.winner.probability, why.runner_up.probability))
        assert sum(why.terms.values()) == pytest.approx(odds, abs=2e-3)


def grid(side):
    return sparse.csr_array(sparse.kronsum(path_graph(side), path_graph(side)))


@given(questions(max_nodes=7), st.integers(2, 6), st.integers(1, 12))
def test_shares_and_walks_match_enumeration(question, length, top):
    matrix, labels, node = question
    why = dwalks.explain(matrix, labels, node, length, top=top, dtype="float64")
    for evidence in why.classes:
        walks = dict(d_walks(matrix, seeds_of(labels, evidence.label), length))
        returned = sum(walks.values())
        through = {walk: chance for walk, chance in walks.items() if node in walk}
        shares = {walk: chance * walk.count(node) / returned for walk, chance in through.items()}
        starts, ends = defaultdict(float), defaultdict(float)
        for walk, share in shares.items():
            starts[walk[0]] += share
            ends[walk[-1]] += share
        assert evidence.betweenness == pytest.approx(sum(shares.values()), rel=1e-11)
        assert dict(evidence.starts) == pytest.approx(starts, rel=1e-11)
        assert dict(evidence.ends) == pytest.approx(ends, rel=1e-11)
        assert list(evidence.starts.values()) == sorted(evidence.starts.values(), reverse=True)

        best = sorted(through.values(), reverse=True)[:top]
        assert [walk.probability for walk in evidence.walks] == pytest.approx(best, rel=1e-8)
        assert len({walk.path for walk in evidence.walks}) == len(best)
        for path, probability, share in evidence.walks:
            assert (probability, share) == pytest.approx((through[path], shares[path]), rel=1e-11)


def best_walks_by_layers(matrix, seeds, node, length, top):
    """The `top` highest log probabilities, from a table of the best for each step and node."""
    arcs = sparse.coo_array(matrix)
    logs = np.log(arcs.data) - np.log(matrix.sum(axis=1)[arcs.row])
    size = matrix.shape[0]
    # The states are the nodes before the walk has visited `node`, and then the nodes after.
    tails = np.concatenate([arcs.row, arcs.row + size])
    heads = np.concatenate([arcs.col + size * (arcs.col == node), arcs.col + size]).repeat(top)
    best, finished = np.full((2 * size, top), -np.inf), []
    best[seeds, 0] = -math.log(len(seeds))
    for _ in range(length):
        values = (best[tails] + np.tile(logs, 2)[:, None]).ravel()
        values, targets = values[np.isfinite(values)], heads[np.isfinite(values)]
        order = np.lexsort((-values, targets))
        values, targets = values[order], targets[order]
        ranks = np.arange(len(targets)) - np.searchsorted(targets, targets)
        best.fill(-np.inf)
        best[targets[ranks < top], ranks[ranks < top]] = values[ranks < top]
        finished += best[np.add(seeds, size)].ravel().tolist()
        best[seeds] = best[np.add(seeds, size)] = -np.inf
    return sorted(filter(math.isfinite, finished), reverse=True)[:top]


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("seeds", "length"), [(4, 4), (4, 7), (60, 3), (1500, 5)])
def test_larger_graphs_where_the_searches_must_meet(directed, weighted, seeds, length):
    matrix = hubby_graph(3000, 4, directed=directed, weighted=weighted)
    labels = sample_labels(3000, seeds)
    result = dwalks.classify(matrix, labels, length, dtype="float64")
    nodes = np.flatnonzero(result.status == "predicted")
    nodes = nodes[np.argsort(np.diff(matrix.indptr)[nodes], kind="stable")]
    for node in nodes[[0, len(nodes) // 2, -1]].tolist():
        for evidence in result.explain(node).classes:
            expected = result.betweenness[node, evidence.label]
            assert sum(evidence.starts.values()) == pytest.approx(expected, rel=1e-10, abs=0)
            assert sum(evidence.ends.values()) == pytest.approx(expected, rel=1e-10, abs=0)
            best = best_walks_by_layers(matrix, seeds_of(labels, evidence.label), node, length, 5)
            assert [math.log(walk.probability) for walk in evidence.walks] == pytest.approx(best)


def test_the_length_binds_where_longer_walks_are_likelier():
    rng = np.random.default_rng(2)
    upper = sparse.triu(grid(25), format="csr")
    upper.data = 10 ** rng.uniform(-12, 0, upper.nnz)
    matrix, seeds, node = sparse.csr_array(upper + upper.T), [0, 24], 12 * 25 + 12
    found = {}
    for length in (48, 56, 80):
        walks = dwalks.explain(matrix, dict.fromkeys(seeds, "a"), node, length).winner.walks
        found[length] = [math.log(walk.probability) for walk in walks]
        assert found[length] == pytest.approx(best_walks_by_layers(matrix, seeds, node, length, 5))
    assert found[48][0] < found[56][0]


def test_countless_tied_walks_and_a_long_length():
    matrix, node = grid(60), 30 * 60 + 30
    walks = dwalks.explain(matrix, {610: "a"}, node, 2000, top=50).winner.walks
    costs = sparse.csr_array(matrix.multiply(np.log(matrix.sum(axis=1))[:, None]))
    distances = dijkstra(costs, indices=[610, node])
    assert len({walk.path for walk in walks}) == 50
    for walk in walks:
        assert -math.log(walk.probability) == pytest.approx(distances[0, node] + distances[1, 610])
        assert all(matrix[step] for step in pairwise(walk.path))


def test_many_walks_through_a_lattice_take_little_memory():
    why = dwalks.explain(grid(100), {1010: "a"}, 5050, 200, top=200, max_memory="100MB")
    assert len({walk.path for walk in why.winner.walks}) == 200


def test_a_cycle_that_is_all_but_certain_is_not_followed_for_ever():
    edges = ["s", "q", "x", "x"], ["q", "x", "q", "s"], [1, 1, 1, 1e-20]
    graph = dwalks.Graph.from_edges(*edges, directed=True)
    walks = dwalks.explain(graph, {"s": "a"}, "q", 20_000, top=3).winner.walks
    assert ["".join(walk.path) for walk in walks] == ["sqxs", "sqxqxs", "sqxqxqxs"]


def test_a_hub_counts_every_seed():
    graph = dwalks.Graph.from_edges(np.zeros(10_000, int), np.arange(1, 10_001))
    why = dwalks.explain(graph, {leaf: leaf % 3 > 0 for leaf in range(1, 9001)}, 0, 6)
    assert (why.label, len(why.winner.starts), len(why.runner_up.ends)) == (True, 6000, 3000)
    assert [walk.probability for walk in why.winner.walks] == pytest.approx([1 / 6e7] * 5)
    assert "(5,995 other seeds)" in str(why)
    assert len(str(why).splitlines()) < 60


@given(questions(max_nodes=24), st.integers(2, 6))
def test_the_shortest_walk_of_a_node_without_a_label(question, length):
    matrix, labels, node = question
    why = dwalks.explain(matrix, labels, node, length)
    hops = shortest_path(sparse.csr_array(matrix), unweighted=True)
    classes = [seeds_of(labels, label) for label in set(labels.values())]
    needed = min(hops[seeds, node].min() + hops[node, seeds].min() for seeds in classes)
    assert (why.label is None) == (needed > length)
    if why.status == "too_far":
        walk = why.shortest_walk
        assert why.needed_length == needed
        assert labels[walk[0]] == labels[walk[-1]]
        assert node in walk
        assert all(matrix[step] for step in pairwise(walk))
        assert f"takes length {why.needed_length}, not {length}" in why.reason
    elif why.status == "unreachable":
        assert (needed, why.nearest_seed) == (np.inf, None)
        assert "no walk of any length" in why.reason


@pytest.mark.parametrize(
    ("edges", "words"),
    [
        (["aq", "bx"], "No path leads from it to a seed"),
        (["qa", "bx"], "No path leads to it from a seed"),
        (["aq", "qb"], "are of different classes"),
    ],
)
def test_why_direction_keeps_walks_away(edges, words):
    graph = dwalks.Graph.from_edges(*zip(*edges, strict=True), directed=True)
    why = dwalks.explain(graph, {"a": 1, "b": 2}, "q", 4)
    assert words in why.reason
    assert "--undirected" in why.reason


def test_the_two_nearest_seeds_may_be_of_different_classes():
    edges = ["aq", "qb", "qx", "xy", "yc", "dz", "zq"]
    graph = dwalks.Graph.from_edges(*zip(*edges, strict=True), directed=True)
    why = dwalks.explain(graph, {"a": 1, "c": 1, "b": 2, "d": 2}, "q", 2)
    assert (why.shortest_walk, why.nearest_seed) == (tuple("dzqb"), "b")


@given(
    questions(max_nodes=24),
    st.sampled_from([2, 5]),
    st.sampled_from(["empirical", "uniform", {"a": 1, "b": 2, "c": 5}]),
)
def test_it_agrees_with_classify_and_hides_a_seed_as_if_it_had_no_label(question, length, priors):
    matrix, labels, node = question
    result = dwalks.classify(matrix, labels, length, priors)
    why = result.explain(node)
    assert why == dwalks.explain(matrix, labels, node, length, priors)
    assert (why.label, why.status) == (result.labels[node], result.status[node])
    assert [evidence.probability for evidence in why.classes] == pytest.approx(
        sorted(result.proba[node], reverse=True)[: len(why.classes)], rel=1e-4
    )
    for evidence in why.classes:
        expected = dwalks.betweenness(matrix, [seeds_of(labels, evidence.label)], why.length)
        assert evidence.betweenness == pytest.approx(expected[node, 0], rel=1e-4, abs=0)
    assert_terms_add_up(why)

    more = {**labels, node: "b"}
    from_result = dwalks.classify(matrix, more, length, priors).explain(node)
    for seed in (from_result, dwalks.explain(matrix, more, node, length, priors)):
        assert (seed.status, seed.label, seed.hidden.label) == ("seed", "b", why.label)
        assert seed.hidden.confidence == pytest.approx(why.confidence)
        assert json.loads(seed.to_json())["hidden"]["status"] == why.status
        assert "seed of class 'b'" in str(seed)


@given(questions(max_nodes=24), st.sampled_from(["empirical", {"a": 1, "b": 2, "c": 5}]))
def test_under_auto_the_terms_add_up_and_a_seed_has_its_held_out_scores(question, priors):
    matrix, labels, node = question
    assume(len(set(labels.values())) > 1)
    result = dwalks.classify(matrix, labels, priors=priors)
    why, seed = result.explain(node), next(iter(labels))
    assert (why.label, why.status) == (result.labels[node], result.status[node])
    hidden = result.explain(seed).hidden
    for found, row in ((why, result.proba[node]), (hidden, result.held_out_proba[seed])):
        assert_terms_add_up(found)
        for evidence in found.classes:
            assert evidence.probability == row[result.classes == evidence.label]
        assert json.loads(found.to_json())["terms"] == found.terms


def test_under_auto_the_walks_are_those_that_the_model_took():
    matrix, _, labels = planted(600)
    arcs = sparse.csr_array(sparse.triu(matrix) + sparse.eye_array(600))
    result = dwalks.classify(dwalks.Graph(arcs), labels)
    walked = sparse.csr_array(sparse.triu(matrix, 1) + sparse.tril(matrix, -1))
    node = int(np.flatnonzero(labels < 0)[300])
    why = result.explain(node, top=100)
    assert (why.length, why.directed) == (result.blend.lengths[-1], False)
    seeds = np.flatnonzero(labels == why.label)
    expected = dwalks.betweenness(walked, [seeds], why.length)[node, 0]
    assert why.winner.betweenness == pytest.approx(expected, rel=1e-4)
    network = Network(dwalks.Graph(walked)._core, Options(double=True))
    rows, steps = network.order()[1], [1] * (result.blend.diffusion_steps + 1)
    from_seeds = network.propagate(
        np.eye(600)[:, rows[seeds]], steps, MOMENTUM, network.inverse_degrees
    )
    arrived = from_seeds[rows[node]].clip(0)
    free = [why.winner.free.get(seed, 0) for seed in seeds]
    assert free == pytest.approx(arrived / arrived.sum(), abs=1e-5)

    assert sorted(near.node for near in why.neighbours) == sorted(walked[[node]].indices)
    for near in why.neighbours:
        assert near.arcs == ("out" if near.node > node else "in")
        assert (near.is_seed, near.label) == (labels[near.node] >= 0, result.labels[near.node])
        assert near.winner == result.proba[near.node, why.label]
    pulls = [abs(near.winner - near.runner_up) for near in why.neighbours]
    assert pulls == sorted(pulls, reverse=True)
    assert all(f"  {name}: " in str(why) for name in why.terms)


def test_a_result_is_not_fitted_again(monkeypatch):
    matrix, _, labels = planted(600)
    result = dwalks.classify(matrix, labels, random_state=3)
    seed, node = int(labels.argmax()), int(labels.argmin())
    assert result.explain(seed) == dwalks.explain(matrix, labels, seed, random_state=3)
    assert "hidden in a fold with" in str(result.explain(seed))
    stored = pickle.loads(pickle.dumps(result)).explain(node)
    monkeypatch.delattr("dwalks.model.classifier.train")
    assert result.explain(node) == stored


def test_a_result_of_0_1_0_has_walks_but_no_terms():
    if not (path := ROOT.parent / "shared/released/result.pickle").exists():
        pytest.skip("needs ../shared")
    result = pickle.loads(path.read_bytes())
    why = result.explain(result.nodes[3])
    assert (why.confidence, why.length, why.terms) == (result.confidence[3], result.length, {})
    assert why.winner.betweenness == pytest.approx(result.betweenness[3].max())


def test_beyond_the_d_walks_free_walks_name_the_seeds():
    result = dwalks.classify(path_graph(120), {0: "a", 1: "a", 118: "b", 119: "b"})
    why = result.explain(8)
    assert (why.label, why.winner.betweenness, why.length) == ("a", 0, result.blend.lengths[-1])
    assert (why.nearest_seed, why.needed_length, set(why.winner.free)) == (1, 14, {0, 1})
    assert "free  seed" in str(why)


def test_removing_the_named_seeds_moves_the_answer_most():
    matrix, _, labels = planted(800, shares=[1, 1])
    result, losses = dwalks.classify(matrix, labels), []
    for node in np.flatnonzero(labels < 0)[:6]:
        why = result.explain(node)
        seeds = why.winner.leading_seeds(1000)
        for removed in (seeds[:3], seeds[15:18]):
            fewer = np.where(np.isin(np.arange(800), removed), -1, labels)
            losses.append(why.confidence - dwalks.classify(matrix, fewer).proba[node, why.label])
    assert np.mean(losses[::2]) > 4 * np.abs(losses[1::2]).mean()


def test_features_have_terms_and_the_telling_column_is_named():
    matrix, truth, labels = planted(800, shares=[1, 1], inside=0, seed_share=0.3)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(800, 3)), columns=list("xyz"))
    table["y"] += 2 * truth
    node = int(table["y"][labels < 0].idxmax())
    why = dwalks.explain(matrix, labels, node, features=table.rename_axis("node").reset_index())
    assert_terms_add_up(why)
    assert (why.label, next(iter(why.columns))) == (1, "y")
    assert "features" in next(iter(why.terms))
    assert why.columns["y"] > 3 * max(abs(why.columns.get(name, 0)) for name in "xz")
    assert str(why).index("The columns that counted") < str(why).index("Betweenness")


def test_the_known_answer(seven_nodes):
    why = dwalks.explain(seven_nodes, SEVEN, 4, 4, dtype="float64")
    assert [evidence.betweenness for evidence in why.classes] == pytest.approx([90 / 497, 22 / 211])
    assert dict(why.winner.starts) == pytest.approx(dict.fromkeys([0, 1, 2], 30 / 497))
    assert why.terms == pytest.approx({"prior": np.log(2), "walks": np.log(90 / 497 * 211 / 22)})
    assert why.runner_up.walks[0][:2] == ((5, 4, 5), pytest.approx(1 / 16))


def test_a_tie_names_both_classes():
    why = dwalks.explain(path_graph(3), {0: "y", 2: "x"}, 1, 4)
    assert (why.status, why.label, why.runner_up.label) == ("tie", "x", "y")
    assert "tied between classes 'x' and 'y', at 50% each" in str(why)


def test_a_single_class_has_no_runner_up():
    why = dwalks.explain(path_graph(3), {0: "x"}, 1, 2)
    assert (why.label, why.confidence, why.runner_up) == ("x", 1, None)
    assert why.winner.betweenness == pytest.approx(1)


def test_a_wrong_label_is_found_and_its_class_is_still_shown():
    matrix = sparse.block_diag([np.ones((5, 5))] * 3).tolil()
    matrix[0, 5] = matrix[5, 0] = matrix[5, 10] = matrix[10, 5] = 1
    why = dwalks.explain(matrix, {0: "c", 1: "a", 2: "a", 6: "b", 11: "c"}, 0, 8)
    assert (why.status, why.label, why.confidence) == ("seed", "c", 1)
    assert [evidence.label for evidence in why.hidden.classes] == ["a", "b", "c"]
    assert list(why.hidden.classes[2].starts) == [11]
    assert "the graph disagrees" in str(why)


@pytest.mark.parametrize("priors", ["empirical", "uniform", [1, 2, 3], {"a": 1, "b": 2, "c": 3}])
def test_the_only_seed_of_its_class(priors):
    why = dwalks.explain(path_graph(5), {0: "b", 1: "a", 4: "c"}, 1, 6, priors)
    assert [evidence.label for evidence in why.hidden.classes] == ["b", "c"]
    assert "only seed of its class" in str(why)


def test_the_only_seed_of_all():
    why = dwalks.explain(path_graph(3), {1: "a"}, 1, 4)
    assert (why.label, why.hidden.label, why.hidden.status) == ("a", None, "unreachable")


@pytest.mark.filterwarnings("ignore:.*not in the graph")
def test_nodes_that_only_the_labels_name():
    labels = {0: "a", 2: "b", 7: "b", 8: None, 9: "c"}
    seed, other = (dwalks.explain(path_graph(3), labels, node, 4) for node in (7, 8))
    assert (seed.status, seed.label, seed.hidden.status) == ("seed", "b", "unreachable")
    assert (other.status, other.label) == ("unreachable", None)
    assert "Only the labels name it" in str(seed)
    assert dwalks.explain(path_graph(3), labels, 2, 4).hidden.label == "a"
    lone = dwalks.explain(path_graph(3), {0: "a", 9: "c"}, 1, 4)
    assert (lone.label, lone.runner_up, lone.terms) == ("a", None, {})


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("tiny", [1e-30, 1e-120, 1e-300])
def test_tiny_weights(directed, tiny):
    matrix = np.zeros((5, 5))
    matrix[0, 1], matrix[2, 3], matrix[0, 4], matrix[2, 4] = 1, 1, 3 * tiny, tiny
    matrix += matrix.T
    matrix[1, 0] += directed
    why = dwalks.explain(matrix, {0: "a", 2: "b"}, 4, 2)
    expected = [3 * tiny * 3 / 4, tiny / 4]
    assert [evidence.betweenness for evidence in why.classes] == pytest.approx(
        expected, abs=0, rel=1e-6
    )
    assert why.winner.walks[0].share == pytest.approx(expected[0], abs=0, rel=1e-6)


def test_walks_far_below_the_range_of_float32():
    why = dwalks.explain(path_graph(402), {0: "a"}, 400, 800)
    (walk,) = why.winner.walks
    assert walk.probability == pytest.approx(0.5**799, abs=0, rel=1e-9)
    assert walk.share == pytest.approx(why.winner.betweenness, abs=0, rel=1e-9)
    assert "(777 nodes)" in str(why)


def test_little_memory_changes_nothing():
    matrix, labels = hubby_graph(2000), sample_labels(2000, 1900, classes=3)
    node = min(set(range(2000)) - set(labels))
    ample = dwalks.explain(matrix, labels, node, 400)
    scarce = dwalks.explain(matrix, labels, node, 400, max_memory="1500kB", threads=1)
    for one, other in zip(ample.classes, scarce.classes, strict=True):
        assert dict(one.ends) == pytest.approx(dict(other.ends), rel=1e-12)
        assert [walk.path for walk in one.walks] == [walk.path for walk in other.walks]


@pytest.mark.parametrize(
    ("node", "words"),
    [
        ("nobody", "there is no node 'nobody': the graph has 'Ann', 'bob', '7'"),
        ("ann", "did you mean 'Ann'"),
        (" bob", "did you mean 'bob'"),
        ("007", "did you mean '7'"),
        (None, "there is no node None"),
        (["Ann", "bob"], "there is no node"),
    ],
)
def test_an_unknown_node(node, words):
    graph = dwalks.Graph.from_edges(["Ann", "bob"], ["bob", "7"])
    with pytest.raises(dwalks.InputError, match=words):
        dwalks.explain(graph, {"Ann": 1}, node, 4)


@pytest.mark.parametrize("top", [0, 1001, 2.5])
def test_top_is_checked(seven_nodes, top):
    with pytest.raises(dwalks.InputError, match="top must be"):
        dwalks.explain(seven_nodes, SEVEN, 4, 4, top=top)


@pytest.mark.parametrize(
    ("ids", "asked"),
    [
        ([10, -3, 2**62], "-3"),
        ([10, -3, 2**62], np.int8(-3)),
        (["a", "7", "c"], 7),
        ([(0, 0), (0, 1), (1, 1)], (0, 1)),
        ([frozenset([1]), frozenset([2]), 3], frozenset([2])),
    ],
)
def test_ids_come_back_as_they_went_in(ids, asked):
    why = dwalks.explain(dwalks.Graph(path_graph(3), nodes=ids), {ids[0]: 1.5}, asked, 2)
    assert why.winner.walks[0].path == (ids[0], ids[1], ids[0])
    assert (why.node, type(why.node), list(why.winner.ends)) == (ids[1], type(ids[1]), [ids[0]])
    assert json.loads(why.to_json())["label"] == 1.5
    assert pickle.loads(pickle.dumps(why)) == why
