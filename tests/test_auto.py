"""`length="auto"`."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from strategies import adjacencies, hubby_graph, path_graph, planted

import dwalks
from dwalks._core import walks
from dwalks.compute.classify import decide
from dwalks.inputs.labels import resolve_labels
from dwalks.options import Options

pytestmark = pytest.mark.filterwarnings("ignore:no walk reaches")


def accuracy(result, truth, labels):
    return (result.labels == truth)[labels < 0].mean()


def calibration_error(result, truth, labels):
    confidence, correct = result.confidence[labels < 0], (result.labels == truth)[labels < 0]
    bins = np.minimum(confidence * 10, 9).astype(int)
    return np.abs(np.bincount(bins, correct - confidence)).sum() / len(bins)


@pytest.mark.parametrize("scale", [1, 1e-300, 1e60])
def test_is_not_fooled_by_walks_lost_in_another_class(scale):
    ends = ["r1", "r2", "x", "b1", "r1"], ["x", "x", "b1", "b2", "r2"]
    graph = dwalks.Graph.from_edges(*ends, np.array([1, 1, 9.5, 1, 1]) * scale)
    labels = {"r1": "red", "r2": "red", "b1": "blue", "b2": "blue"}
    x = graph.nodes.tolist().index("x")
    result = dwalks.classify(graph, labels)
    assert dwalks.classify(graph, labels, 8).labels[x] == "red"
    assert result.labels[x] == dwalks.classify(graph, labels, result.length).labels[x] == "blue"


@given(adjacencies(), st.data(), st.sampled_from(["float32", "float64"]))
def test_labels_just_the_nodes_that_some_length_would(matrix, data, dtype):
    nodes = st.integers(0, len(matrix) - 1)
    labels = data.draw(st.dictionaries(nodes, st.integers(0, 3), min_size=1, max_size=20))
    result = dwalks.classify(matrix, labels, dtype=dtype)
    longest = dwalks.classify(matrix, labels, 2 * len(matrix))
    for status in ("seed", "too_far", "unreachable"):
        assert ((result.status == status) == (longest.status == status)).all()
    assert result.proba.dtype == dtype
    np.testing.assert_allclose(result.proba.sum(axis=1), 1, rtol=4 * np.finfo(dtype).eps)
    settled = np.isin(result.status, ["seed", "unreachable"])
    np.testing.assert_allclose(result.proba[settled], longest.proba[settled], rtol=1e-6)
    predicted = result.status == "predicted"
    assert (result.labels == result.classes[result.proba.argmax(axis=1)])[predicted].all()


@pytest.mark.parametrize("nodes", [3, 41, 301, 5001, 400_001])
def test_a_path_splits_in_the_middle_however_long(nodes):
    result = dwalks.classify(path_graph(nodes), {0: "a", nodes - 1: "b"})
    half = nodes // 2
    assert (result.labels[: half + 1] == "a").all()
    assert (result.labels[half + 1 :] == "b").all()
    assert np.flatnonzero(result.status == "tie").tolist() == [half]


@pytest.mark.parametrize("weak", [1e-10, 1e-100])
def test_evidence_that_float32_loses_still_decides(weak):
    # Node 0 is as far from one seed as from the other, but the path to "b" leaks a little less.
    def arm(first, weight):
        path = [0, *range(first, first + 3)]
        steps = [(path[i], path[i + 1], weight) for i in range(3)]
        return steps + [(node, node, 1.0) for node in path[1:]]

    graph = dwalks.Graph.from_edges(*zip(*arm(1, weak), *arm(4, 3 * weak), strict=True))
    assert dwalks.classify(graph, {3: "a", 6: "b"}).labels[0] == "b"


def test_beats_every_single_length_and_is_calibrated():
    matrix, truth, labels = planted(seed_share=0.1)
    result = dwalks.classify(matrix, labels)
    singles = [accuracy(dwalks.classify(matrix, labels, n), truth, labels) for n in (4, 8, 16, 32)]
    assert accuracy(result, truth, labels) > max(singles) + 0.02
    assert calibration_error(result, truth, labels) < 0.04


def test_learns_that_neighbours_differ():
    matrix, truth, labels = planted(shares=[1, 1], inside=0.8, shift=1, seed_share=0.1)
    assert accuracy(dwalks.classify(matrix, labels), truth, labels) > 0.85


def test_hidden_labels_do_not_leak_into_their_features():
    # With a leak, the fit would trust walks that say nothing here.
    matrix, truth, labels = planted(shares=[2, 1, 1], inside=0, seed_share=0.3)
    result = dwalks.classify(matrix, labels)
    assert np.quantile(result.confidence[labels < 0], 0.9) < 0.6
    assert accuracy(result, truth, labels) > 0.47


@pytest.mark.parametrize("seeds", [1, 2, 3])
def test_very_few_seeds_are_not_overfitted(seeds):
    matrix, truth, _ = planted(shares=[1] * 6, inside=0.9)
    labels = np.full_like(truth, -1)
    for label in range(6):
        labels[np.flatnonzero(truth == label)[:seeds]] = label
    assert accuracy(dwalks.classify(matrix, labels), truth, labels) > 0.9


def test_a_rare_class_is_found():
    matrix, truth, labels = planted(shares=[95, 4, 1], inside=0.8, seed_share=0.1)
    found = dwalks.classify(matrix, labels).labels
    assert all((found[truth == label] == label).mean() > 0.7 for label in range(3))


def test_one_class_and_a_class_outside_the_graph():
    assert dwalks.classify(path_graph(4), {0: "a"}).confidence.tolist() == [1] * 4
    with pytest.warns(dwalks.DwalksWarning):
        result = dwalks.classify(path_graph(4), {0: "b", 9: "a"})
    assert result.labels.tolist() == ["b", "b", "b", "b", "a"]


def test_priors_reweigh_the_probabilities():
    matrix, _, labels = planted(shares=[5, 2, 1], seed_share=0.1)
    usual = dwalks.classify(matrix, labels).proba / np.bincount(labels[labels >= 0])
    uniform = dwalks.classify(matrix, labels, priors="uniform").proba
    reached = matrix.sum(axis=1) > 0
    expected = usual / usual.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(uniform[reached], expected[reached], atol=1e-5)


@pytest.mark.parametrize("classes", [2, 5, 19, 70])
@pytest.mark.parametrize("directed", [False, True])
def test_threads_and_memory_change_no_bit(classes, directed):
    graph = dwalks.Graph(hubby_graph(directed=directed, weighted=directed))
    labels = {node: node % classes for node in range(0, 6000, 11)}
    proba = dwalks.classify(graph, labels, threads=1).proba
    assert np.array_equal(proba, dwalks.classify(graph, labels, threads=3).proba)
    for megabytes in range(1, 40):
        try:
            lean = dwalks.classify(graph, labels, max_memory=megabytes * 10**6).proba
            break
        except MemoryError:
            continue
    assert megabytes > 1
    assert np.array_equal(proba, lean)


@pytest.mark.parametrize("classes", [3, 7, 19])
@pytest.mark.parametrize("double", [False, True])
def test_instruction_sets_change_no_bit(classes, double):
    graph = dwalks.Graph(hubby_graph(1500, weighted=True))
    labels = resolve_labels(graph, {node: node % classes for node in range(0, 1500, 5)})
    priors = np.full(classes, 1 / classes)
    best, *others = (
        decide(graph, labels, "auto", priors, 0, Options(double, instructions=name)).proba
        for name in walks.instruction_sets()
    )
    assert all(np.array_equal(best, other) for other in others)


@pytest.mark.parametrize("classes", [3, 70])
def test_on_a_directed_graph_a_walk_needs_one_class_at_both_ends(classes):
    # Each class has a long shuffled cycle, from which a short path leads on to the next cycle.
    names = np.random.default_rng(0).permutation(classes * 42).reshape(classes, 42)
    cycles, bridges = names[:, :40], np.c_[names[:-1, 7], names[:-1, 40:], names[1:, 20]]
    sources = np.r_[cycles.ravel(), bridges[:, :-1].ravel()]
    targets = np.r_[np.roll(cycles, 1, axis=1).ravel(), bridges[:, 1:].ravel()]
    graph = dwalks.Graph.from_edges(sources, targets, directed=True, nodes=range(names.size))
    result = dwalks.classify(graph, dict(zip(cycles[:, 0], range(classes), strict=True)))
    assert (result.status[names[:, 40:]] == "unreachable").all()
    assert (result.status[cycles] != "unreachable").all()


def test_precisions_agree():
    matrix, _, labels = planted(seed_share=0.1)
    double = dwalks.classify(matrix, labels, dtype="float64").proba
    np.testing.assert_allclose(dwalks.classify(matrix, labels).proba, double, atol=1e-3)


@pytest.mark.parametrize("nodes", [60_000, 120_000])
def test_a_larger_graph_takes_a_leaner_route_and_stays_calibrated(nodes):
    matrix, truth, labels = planted(nodes, seed_share=0.05)
    result = dwalks.classify(matrix, labels)
    assert result.blend.hidden_seeds < 0.25 * (labels >= 0).sum()
    best = dwalks.classify(matrix, labels, result.length)
    assert accuracy(result, truth, labels) > accuracy(best, truth, labels) + 0.02
    assert calibration_error(result, truth, labels) < 0.05


def test_reports_what_it_chose_and_follows_random_state():
    matrix, _, labels = planted(seed_share=0.1)
    result = dwalks.classify(matrix, labels)
    assert result.blend.hidden_seeds == (labels >= 0).sum()
    assert f"lengths 2 to {result.blend.lengths[-1]}" in str(result)
    assert result.blend == dwalks.classify(matrix, labels, random_state=0).blend
    assert result.blend.weights != dwalks.classify(matrix, labels, random_state=1).blend.weights
    fixed = dwalks.classify(matrix, labels, result.length)
    assert fixed.blend is None
    assert np.array_equal(pickle.loads(pickle.dumps(result)).betweenness, fixed.betweenness)


def test_a_graph_without_edges():
    result = dwalks.classify(sparse.csr_array((40, 40)), {node: node % 2 for node in range(30)})
    assert result.counts["unreachable"] == 10
    assert result.betweenness.max() == 0


@pytest.mark.parametrize("options", [{"length": "best"}, {"random_state": -1}])
def test_bad_options(options):
    with pytest.raises(dwalks.InputError, match=next(iter(options))):
        dwalks.classify(path_graph(3), {0: "a"}, **options)


@pytest.mark.parametrize("nodes", [20_000, 150_000])
def test_progress_stays_in_range_and_can_stop_the_work(nodes):
    matrix, _, labels = planted(nodes, shares=[1] * 48)
    graph, shares = dwalks.Graph(matrix), []

    def note(done, expected):
        shares.append(done / max(expected, 1))

    dwalks.classify(graph, labels, threads=1, progress=note)
    assert max(shares, default=0) <= 1

    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        dwalks.classify(graph, labels, threads=1, dtype="float64", progress=interrupt)
