"""The default model on links."""

import itertools
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from strategies import adjacencies, hubby_graph, path_graph, planted

import dwalks
from dwalks._core import walks
from dwalks.inputs.labels import resolve_labels
from dwalks.model import effort, posing
from dwalks.model.posing import Task
from dwalks.options import Options
from dwalks.results.walks import decide

pytestmark = pytest.mark.filterwarnings("ignore:.*much further from the seeds")


@pytest.fixture(params=["thorough", "lean"])
def any_effort(request, monkeypatch):
    if request.param == "lean":
        monkeypatch.setattr(effort, "_THOROUGH_NODES", 0)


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


@st.composite
def labelled(draw, max_nodes=24):
    matrix = draw(adjacencies(max_nodes).filter(lambda matrix: len(matrix) > 1))
    nodes = st.integers(0, len(matrix) - 1)
    return matrix, draw(st.dictionaries(nodes, st.integers(0, 3), max_size=20)) | {0: 0, 1: 1}


@given(labelled(), st.sampled_from(["float32", "float64"]))
def test_labels_just_the_nodes_that_are_connected_to_a_seed(problem, dtype):
    matrix, labels = problem
    result = dwalks.classify(matrix, labels, dtype=dtype)
    longest = dwalks.classify(np.maximum(matrix, matrix.T), labels, 2 * len(matrix))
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


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
def test_agrees_with_itself_on_the_reference_primitives(
    directed, weighted, any_effort, monkeypatch
):
    matrix, _, labels = planted(300, seed_share=0.3)
    matrix = matrix.toarray()
    matrix *= np.random.default_rng(0).uniform(0.5, 2, matrix.shape) if weighted else 1
    matrix = np.triu(matrix) if directed else np.maximum(matrix, matrix.T)
    fast = dwalks.classify(matrix, labels, dtype="float64")
    monkeypatch.setattr(posing, "Network", lambda *_: dwalks.reference.Network(matrix))
    slow = dwalks.classify(matrix, labels, dtype="float64")
    np.testing.assert_allclose(fast.proba, slow.proba, atol=1e-5)
    np.testing.assert_allclose(fast.support, slow.support, atol=1e-5)


def test_row_order_class_names_and_unconnected_nodes_change_nothing(any_effort):
    matrix, _, labels = planted(1500)
    edges = np.char.add("n", np.argwhere(matrix).astype(str))
    seeds = {f"n{node}": labels[node] for node in np.flatnonzero(labels >= 0)}
    usual = dwalks.classify(dwalks.Graph.from_edges(*edges.T), seeds)
    strangers = [(f"x{node}", f"x{node + 1}") for node in range(4000)]
    edges = np.random.default_rng(0).permutation(np.r_[edges, strangers])
    other = dwalks.classify(
        dwalks.Graph.from_edges(*edges.T), {node: 9 - code for node, code in seeds.items()}
    )
    rows = other._ids.find(usual.nodes)
    np.testing.assert_allclose(other.proba[rows, ::-1], usual.proba, atol=1e-3)


def test_the_only_seed_of_a_community_is_believed(any_effort):
    pairs = [
        (10 * c + i, 10 * c + j) for c in range(30) for i, j in itertools.combinations(range(10), 2)
    ]
    pairs += [(10 * c + 9, 10 * ((c + 1) % 30) + 8) for c in range(30)]
    truth = np.arange(300) // 10 % 2
    graph = dwalks.Graph.from_edges(*zip(*pairs, strict=True))
    assert (
        dwalks.classify(graph, {node: truth[node] for node in range(0, 300, 10)}).labels == truth
    ).all()


@pytest.mark.parametrize("draw", range(8))
def test_the_only_seed_of_a_loose_community_is_believed(draw):
    rng, sources = np.random.default_rng(draw), np.arange(15_000) % 3000
    inside = sources // 50 * 50 + rng.integers(50, size=15_000)
    targets = np.where(rng.random(15_000) < 0.95, inside, rng.integers(3000, size=15_000))
    # A few stragglers lie as far from a seed as a hidden one does.
    graph = dwalks.Graph.from_edges([*sources, *range(2999, 3006)], [*targets, *range(3000, 3007)])
    truth = rng.integers(4, size=60).repeat(50)
    result = dwalks.classify(graph, {node: truth[node] for node in range(0, 3000, 50)})
    assert (result.labels[:3000] == truth).mean() > 0.97


def test_a_lone_seed_far_from_a_crowd_of_others_wins_its_own_end():
    result = dwalks.classify(path_graph(100), dict.fromkeys(range(30), "a") | {99: "b"})
    assert set(result.labels[:60]) == {"a"}
    assert set(result.labels[75:]) == {"b"}


def test_self_loops_change_nothing():
    matrix, _, labels = planted(1500)
    matrix.setdiag(0)
    looped = matrix + sparse.diags_array(100.0 * (labels >= 0))
    usual, other = (dwalks.classify(graph, labels).proba for graph in (matrix, looped))
    np.testing.assert_allclose(other, usual, atol=1e-3)


def test_weights_count_as_far_as_they_help():
    matrix, truth, labels = planted(3000, inside=0.4)
    ends, rng = np.argwhere(sparse.triu(matrix)).T, np.random.default_rng(0)
    plain = accuracy(dwalks.classify(matrix, labels), truth, labels)
    noisy = dwalks.classify(
        dwalks.Graph.from_edges(*ends, rng.lognormal(0, 2, ends.shape[1])), labels
    )
    telling = dwalks.classify(
        dwalks.Graph.from_edges(*ends, 1 + 4 * np.equal(*truth[ends])), labels
    )
    assert (noisy.blend.weight_power, telling.blend.weight_power) == (0, 1)
    assert accuracy(noisy, truth, labels) > plain - 0.01
    assert accuracy(telling, truth, labels) > plain + 0.1


def test_arcs_in_and_out_are_separate_evidence(any_effort):
    # Each class pays the next. Without directions, that looks the same as being paid by it.
    rng = np.random.default_rng(0)
    truth, sources = np.arange(3000) % 3, rng.integers(3000, size=9000)
    targets = rng.integers(1000, size=9000) * 3 + (sources + 1) % 3
    labels = np.where(rng.random(3000) < 0.2, truth, -1)
    directed = dwalks.classify(
        dwalks.Graph.from_edges(sources, targets, None, True, nodes=range(3000)), labels
    )
    assert min(directed.blend.weights["arcs_in"], directed.blend.weights["arcs_out"]) > 0.1
    assert accuracy(directed, truth, labels) > 0.85


def test_a_large_graph_gets_the_thorough_fit_if_its_shape_tells_the_classes(monkeypatch):
    monkeypatch.setattr(effort, "_THOROUGH_NODES", 1000)
    # Fraud goes in rings of three, which also raises its degree a little.
    rng = np.random.default_rng(0)
    rings = rng.permutation(6000)[:1800].reshape(-1, 3)
    edges = rng.integers(6000, size=(2, 12_000)), [rings.ravel(), np.roll(rings, 1, 1).ravel()]
    graph = dwalks.Graph.from_edges(*np.hstack(edges), nodes=range(6000))
    truth, is_seed = np.isin(np.arange(6000), rings).astype(int), rng.random(6000) < 0.2
    result = dwalks.classify(graph, labels := np.where(is_seed, truth, -1))
    assert accuracy(result, truth, labels) > 0.97
    assert result.explain(int(labels.argmin())).label == result.labels[labels.argmin()]
    noise = dwalks.classify(graph, np.where(is_seed, rng.permutation(truth), -1))
    assert "position" in result.blend.weights.keys() - noise.blend.weights.keys()


def test_a_large_graph_votes_for_longer_if_its_communities_are_faint(monkeypatch):
    monkeypatch.setattr(effort, "_THOROUGH_NODES", 0)
    matrix, truth, labels = planted(40_000, seed_share=0.01)
    assert accuracy(dwalks.classify(matrix, labels), truth, labels) > 0.88


def test_a_node_that_only_receives_gets_a_label():
    graph = dwalks.Graph.from_edges(["f", "g"], ["mule", "shop"], directed=True)
    assert dwalks.classify(graph, {"f": "bad", "g": "ok"}).labels.tolist() == [
        "bad",
        "bad",
        "ok",
        "ok",
    ]


def test_triangles_tell_a_ring_of_accounts_from_the_rest():
    rng = np.random.default_rng(0)
    rings = [
        (a, b)
        for first in range(0, 300, 3)
        for a, b in itertools.combinations(range(first, first + 3), 2)
    ]
    edges = np.r_[rings, rng.integers(3000, size=(6000, 2))]
    truth = (np.arange(3000) < 300).astype(int)
    labels = np.where(rng.random(3000) < 0.1, truth, -1)
    result = dwalks.classify(dwalks.Graph.from_edges(*edges.T, nodes=range(3000)), labels)
    assert (result.labels == 1)[(truth == 1) & (labels < 0)].mean() > 0.8


def test_equally_many_seeds_do_not_make_the_classes_equal():
    matrix, truth, _ = planted(shares=[85, 10, 5], inside=0.6)
    seeds = np.concatenate([np.flatnonzero(truth == label)[:10] for label in range(3)])
    result = dwalks.classify(matrix, {node: truth[node] for node in seeds})
    assert result.blend.class_shares[0] > 0.6
    assert (result.labels == truth).mean() > 0.9


def test_a_class_without_seeds_has_low_support_low_confidence_and_a_warning():
    matrix, truth, labels = planted(3000, inside=0.97, seed_share=0.2)
    labels[truth == 3] = -1
    with pytest.warns(dwalks.DwalksWarning, match="class without seeds"):
        result = dwalks.classify(matrix, labels)
    assert np.median(result.support[labels >= 0]) == pytest.approx(1, abs=0.01)
    assert np.median(result.support[truth == 3]) < 0.2
    assert (
        np.median(result.confidence[truth == 3])
        < 0.6
        < 0.9
        < np.median(result.confidence[truth < 3])
    )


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


def test_one_class_is_refused_and_a_class_outside_the_graph_wins_nothing():
    with pytest.raises(dwalks.InputError, match="use rank"):
        dwalks.classify(path_graph(4), {0: "a", 1: "a"})
    with pytest.warns(dwalks.DwalksWarning):
        result = dwalks.classify(path_graph(4), {0: "b", 3: "c", 9: "a"})
    assert result.labels.tolist() == ["b", "b", "c", "c", "a"]
    assert result.proba[:, 0].tolist() == [0, 0, 0, 0, 1]


def test_priors_reweigh_the_probabilities():
    matrix, _, labels = planted(shares=[5, 2, 1], seed_share=0.1)
    usual = dwalks.classify(matrix, labels).proba / np.bincount(labels[labels >= 0])
    uniform = dwalks.classify(matrix, labels, priors="uniform").proba
    reached = matrix.sum(axis=1) > 0
    expected = usual / usual.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(uniform[reached], expected[reached], atol=1e-5)


@pytest.mark.parametrize(("classes", "directed"), [(2, False), (5, True), (19, False), (70, True)])
def test_threads_and_memory_change_no_bit(classes, directed, any_effort):
    graph = dwalks.Graph(hubby_graph(directed=directed, weighted=directed))
    labels = {node: node % classes for node in range(0, 6000, 11)}
    proba = dwalks.classify(graph, labels, threads=1).proba
    with pytest.raises(MemoryError, match="needs") as refusal:
        dwalks.classify(graph, labels, max_memory="100kB")
    needed = str(refusal.value).split("needs ")[1].split(" of")[0]
    assert np.array_equal(proba, dwalks.classify(graph, labels, threads=3, max_memory=needed).proba)


@pytest.mark.parametrize("classes", [3, 19])
@pytest.mark.parametrize("double", [False, True])
def test_instruction_sets_change_no_bit(classes, double):
    graph = dwalks.Graph(hubby_graph(1500, weighted=True))
    labels = resolve_labels(graph, {node: node % classes for node in range(0, 1500, 5)})
    priors = np.full(classes, 1 / classes)
    task = Task(graph, labels, None, priors, False, 0, Options())
    best, *others = (
        decide(task._replace(options=Options(double, instructions=name)), "auto")[1].proba
        for name in walks.instruction_sets()
    )
    assert all(np.array_equal(best, other) for other in others)


def test_precisions_agree():
    matrix, _, labels = planted(seed_share=0.1)
    double = dwalks.classify(matrix, labels, dtype="float64").proba
    np.testing.assert_allclose(dwalks.classify(matrix, labels).proba, double, atol=1e-3)


@pytest.mark.parametrize("share", [0.01, 0.1])
def test_a_large_graph_takes_a_leaner_route_and_stays_calibrated(share):
    matrix, truth, labels = planted(160_000, seed_share=share)
    result = dwalks.classify(matrix, labels)
    assert result.blend.hidden_seeds < 0.6 * (labels >= 0).sum()
    best = dwalks.classify(matrix, labels, result.length)
    assert accuracy(result, truth, labels) > accuracy(best, truth, labels) + 0.02
    assert calibration_error(result, truth, labels) < 0.05


def test_reports_what_it_chose_and_follows_random_state():
    matrix, _, labels = planted(seed_share=0.1)
    result = dwalks.classify(matrix, labels)
    assert result.blend.hidden_seeds == (labels >= 0).sum()
    assert f"{result.blend.hidden_seeds} hidden seeds" in str(result)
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


def test_progress_rises_to_the_end_and_can_stop_the_work(any_effort):
    graph, _, labels = planted(2000)
    shares = []
    dwalks.classify(graph, labels, progress=lambda done, expected: shares.append(done / expected))
    assert len(set(shares)) > 3
    assert shares == sorted(shares)
    assert shares[-1] == 1

    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        dwalks.classify(graph, labels, threads=1, dtype="float64", progress=interrupt)
