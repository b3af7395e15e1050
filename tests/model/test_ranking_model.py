"""The fitted score: its primitive, its cohesion and its fit."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from strategies import hubby_graph, path_graph, planted, problems, random_sets

import dwalks
from dwalks._core import rank as core
from dwalks._core.walks import instruction_sets
from dwalks.inputs.sets import resolve_sets
from dwalks.model import ranking_reference
from dwalks.model.hiding import scramble
from dwalks.model.ranking import Ranker, Spread
from dwalks.model.ranking_fit import STARTS, draw_rivals, hide_members
from dwalks.options import Options


def prepared(matrix, sets, length=8):
    graph = dwalks.Graph(matrix)
    return Ranker(graph._core, None, length, 1.0, Options()), resolve_sets(graph, sets)[
        0
    ].distinct()


def scores_of(graph, sets, **options):
    rows = dwalks.rank(graph, sets, top=None, **options).to_pandas()
    return rows.set_index(["set", "node"])["score"].sort_index()


def classes_as_sets(truth, size=40):
    return [np.flatnonzero(truth == label)[:size] for label in range(truth.max() + 1)]


def precision(ranking, truth):
    rows = ranking.to_pandas()
    return np.mean(truth[rows["node"]] == rows["set"])


@given(
    problems(max_sets=20),
    st.sets(st.integers(1, 6), min_size=1, max_size=4).map(sorted),
    st.booleans(),
    st.sampled_from(instruction_sets()),
)
def test_spread_equals_its_twin(problem, steps, double, instructions):
    matrix, rng = np.maximum(problem[0], problem[0].T), np.random.default_rng(0)
    graph, count = dwalks.Graph(matrix), len(matrix)
    sets = resolve_sets(graph, problem[1])[0].distinct()
    everyone = resolve_sets(graph, [range(count)] * len(sets))[0]
    starts, chances = rng.uniform(1, 9, (len(sets.members), 2)), rng.dirichlet([3] * count)
    weights = rng.uniform(0.2, 2, (len(steps), 2))
    by_row = chances[dwalks._core.primitives.order(graph._core)[0]]
    question = Spread(sets, starts, everyone, steps, weights.tolist(), by_row, count)
    options = Options(double=double, instructions=instructions)
    (offsets, nodes, scores), arrivals = core.spread(graph._core, question, 0, options)
    for index, values in enumerate(arrivals.reshape(len(sets), count, -1, 2)):
        own, listed = sets.span(index), slice(*offsets[index : index + 2])
        expected = ranking_reference.spread(
            matrix, sets.members[own], starts[own], steps, weights, chances
        )
        found = np.bincount(nodes[listed], scores[listed], count)
        np.testing.assert_allclose(found, expected[0], rtol=1e-9 if double else 1e-4)
        np.testing.assert_allclose(values, expected[1], rtol=1e-9 if double else 1e-5)


@pytest.mark.parametrize("length", [2, 4, 8, 14])
def test_the_fit_sees_the_terms_that_the_core_scores_by(length):
    matrix = hubby_graph(70_000, 2, directed=True, weighted=True)
    ranker, sets = prepared(matrix, random_sets(70_000, 12, 5), length)
    weights = np.array(STARTS[len(ranker.steps)]) + 0.1
    lists = ranker.top(sets, weights, 20, 0, Options())
    best = type(sets)(lists.offsets, lists.positions.astype(np.int64))
    gaps = np.log(lists.scores) - ranker.terms(sets, best, 0, Options()) @ weights
    np.testing.assert_allclose(gaps, gaps[lists.offsets[best.owners]], atol=1e-3)


@pytest.mark.parametrize("nodes", [20, 5000])
def test_the_rivals_stand_for_all_nodes_but_the_visible_members(nodes):
    ranker, sets = prepared(hubby_graph(nodes, 3), random_sets(nodes, 100, 8))
    keys = scramble(np.arange(nodes, dtype=np.uint64), 0)
    visible, hidden = hide_members(sets, keys)
    rivals = draw_rivals(ranker, np.array(STARTS[4]), visible, hidden, keys, Options())
    counts = np.exp(rivals.offsets)
    assert counts.sum() == pytest.approx((nodes - visible.sizes).sum(), rel=0.03)
    assert rivals.targets.sum(axis=1).tolist() == hidden.sizes.tolist()
    for example, row in enumerate(rivals.nodes):
        assert not np.isin(row[counts[example] > 0], visible.members[visible.span(example)]).any()


def test_cohesion_leaves_each_member_out():
    rng = np.random.default_rng(1)
    matrix = np.triu(rng.uniform(1, 3, (30, 30)) * (rng.random((30, 30)) < 0.15), 1)
    matrix += matrix.T
    members, degrees = np.array([1, 2, 3, 5, 8, 13]), matrix.sum(axis=1)
    steps, lifts = matrix / degrees[:, None], []
    for member in members:
        start = np.isin(np.arange(30), members[members != member]) / np.sqrt(degrees)
        arrived = (steps @ start + steps @ steps @ start) / 2
        lifts.append(arrived[member] / np.average(start, weights=degrees))
    shares = np.linspace(0, 1, 1001)
    likelihood = np.prod(1 - shares + np.outer(lifts, shares), axis=0)
    ranker, sets = prepared(matrix, [members, [4]])
    expected = [np.average(shares, weights=likelihood), 0.5]
    np.testing.assert_allclose(ranker.cohesion(sets, Options()), expected, atol=2e-3)


@pytest.mark.parametrize("shift", [0, 1])
def test_finds_classes_whether_links_join_like_or_unlike(shift):
    matrix, truth, _ = planted(2000, (1, 1), inside=0.9, shift=shift)
    sets = classes_as_sets(truth, 100)
    assert precision(dwalks.rank(matrix, sets, 50), truth) > 0.85
    assert precision(dwalks.rank(matrix, sets[:1], 50), truth) > 0.8


def test_a_random_set_scores_far_below_a_real_one():
    matrix, truth, _ = planted(2000, (1,) * 20, inside=0.7)
    rng = np.random.default_rng(0)
    sets = classes_as_sets(truth, 30) + [rng.choice(2000, 30, replace=False) for _ in range(20)]
    best = dwalks.rank(matrix, sets, 1).to_pandas()["score"].to_numpy()
    assert best[:20].min() > best[20:].max()
    assert scores_of(matrix, sets).groupby("set").sum().max() < 1


@pytest.mark.parametrize("length", [4, 6, 8])
def test_a_lone_member_of_a_large_graph_ranks_far_nodes_last(length):
    nodes = dwalks.rank(path_graph(100_000), [[500]], length=length).to_pandas()["node"]
    assert len(nodes) == length
    assert abs(nodes - 500).tolist()[-2:] == [length // 2] * 2


@pytest.mark.parametrize("nodes", range(3, 12))
def test_a_lone_member_of_a_path_ranks_its_neighbours_first(nodes):
    for member in range(nodes):
        best = dwalks.rank(path_graph(nodes), [[member]], 1).to_pandas()["node"][0]
        assert abs(best - member) == 1


def test_arcs_count_both_ways():
    payments = dwalks.Graph.from_edges(["bad", "payer"], ["mule", "bad"], directed=True)
    assert set(dwalks.rank(payments, [["bad"]]).to_pandas()["node"]) == {"mule", "payer"}


def test_weights_of_members_count_whatever_their_unit():
    fork = dwalks.Graph.from_edges(["a", "b", "x", "y"], ["x", "y", "hub", "hub"])
    heavy_a, heavy_b = (scores_of(fork, [{"a": a, "b": b}])[0] for a, b in ((9, 1), (1, 9)))
    assert heavy_a["x"] > heavy_a["y"]
    assert heavy_b["x"] < heavy_b["y"]
    np.testing.assert_allclose(scores_of(fork, [{"a": 9e300, "b": 1e300}])[0], heavy_a, rtol=1e-4)
    assert scores_of(fork, [{"a": 7, "b": 7, "y": 0}]).equals(scores_of(fork, [["a", "b"]]))


def test_weights_of_arcs_are_dropped_only_where_they_mislead():
    matrix, truth, _ = planted(2000, (1,) * 10, inside=0.25)
    edges, sets = sparse.triu(matrix, 1).tocoo(), classes_as_sets(truth, 60)

    def with_weights(weights):
        graph = dwalks.Graph.from_edges(edges.row, edges.col, weights)
        return precision(dwalks.rank(graph, sets, 50), truth)

    noise = np.random.default_rng(0).lognormal(0, 3, edges.nnz)
    assert with_weights(noise) == pytest.approx(with_weights(None), abs=0.01)
    assert with_weights(1 + 9 * (truth[edges.row] == truth[edges.col])) > with_weights(None) + 0.05


def test_the_order_of_sets_members_and_edges_changes_little():
    matrix, truth, _ = planted(1000, (1,) * 8)
    edges, sets = sparse.triu(matrix, 1).tocoo(), dict(enumerate(classes_as_sets(truth)))
    ends = np.char.mod("n%d", [edges.row, edges.col])
    sets = {name: [f"n{node}" for node in members] for name, members in sets.items()}
    graph = dwalks.Graph.from_edges(*ends)
    expected = scores_of(graph, sets)
    backwards = {name: sets[name][::-1] for name in reversed(sets)}
    assert scores_of(graph, backwards).equals(expected)
    shuffled = scores_of(dwalks.Graph.from_edges(*ends[:, ::-1]), sets)
    np.testing.assert_allclose(shuffled, expected, rtol=1e-3)


@given(problems(), st.integers(2, 12))
def test_any_graph_gets_chances(problem, length):
    matrix, sets = problem[0], [members for members in problem[1] if members]
    scores = scores_of(matrix, sets, length=length)
    assert (scores > 0).all()
    assert (scores.groupby("set").sum() < 1).all()
    links = np.maximum(matrix, matrix.T)
    for index, members in enumerate(sets):
        listed = {node for name, node in scores.index if name == index}
        assert not listed & set(members)
        assert listed >= set(np.flatnonzero(links[members].any(axis=0))) - set(members)


def test_shuffled_edges_give_the_same_scores_where_many_nodes_tie():
    edges = sparse.triu(hubby_graph(3000, 2), 1).tocoo()
    ends = np.char.mod("n%d", [edges.row, edges.col])
    sets = [ends[0, members] for members in random_sets(edges.nnz, 60, 4)]
    scores = [scores_of(dwalks.Graph.from_edges(*own), sets) for own in (ends, ends[:, ::-1])]
    np.testing.assert_allclose(*scores, rtol=1e-4)


def test_hubs_and_leaves_each_get_their_own_kind_in_one_call():
    matrix, rng = hubby_graph(4000, 4), np.random.default_rng(0)
    by_degree = np.argsort(matrix.sum(axis=0), kind="stable")
    kinds = by_degree[:1200], by_degree[-1200:]
    sets = [rng.choice(kind, 60, replace=False) for kind in kinds]
    rows = dwalks.rank(matrix, sets, 50).to_pandas()
    for index, kind in enumerate(kinds):
        assert rows["node"][rows["set"] == index].isin(kind).mean() > 0.7


@pytest.mark.parametrize("size", [1, 3, 30])
def test_a_set_on_one_side_lists_that_side_first(size):
    ends = np.random.default_rng(0).integers(500, size=(2, 3000))
    graph = dwalks.Graph.from_edges(*ends, bipartite=(sides := ("user", "device")))
    sets = {
        side: [f"{side}:{node}" for node in own[:size]]
        for side, own in zip(sides, ends, strict=True)
    }
    for side, nodes in dwalks.rank(graph, sets, 20).to_pandas().groupby("set")["node"]:
        assert nodes.str.startswith(side).all()


def test_two_prefixes_are_no_sides_if_edges_join_like_ones():
    source, target = np.array([["a:1", "a:1", "a:2", "b:1"], ["a:2", "b:1", "a:3", "b:2"]])
    with_colons = scores_of(dwalks.Graph.from_edges(source, target), [["a:1"]])
    plain = dwalks.Graph.from_edges(*np.char.replace([source, target], ":", ""))
    np.testing.assert_allclose(with_colons, scores_of(plain, [["a1"]]))


def test_huge_sets_are_fitted_and_scored_a_few_at_a_time():
    graph, sets = dwalks.Graph(hubby_graph(6000, 2)), random_sets(6000, 80, 6000)
    within = dwalks.rank(graph, sets, 5, max_memory="40MB").to_polars()
    assert within.equals(dwalks.rank(graph, sets, 5).to_polars())
