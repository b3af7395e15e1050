"""`evaluate`, its report and its command."""

import json
import pickle

import numpy as np
import pytest
from click.testing import CliRunner
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from strategies import adjacencies, hubby_graph, path_graph, planted

import dwalks
from dwalks.cli import main

pytestmark = pytest.mark.filterwarnings("ignore:no walk reaches")


@pytest.fixture(scope="module")
def problem():
    return planted(shares=[4, 2, 1], seed_share=0.2)


@pytest.fixture(scope="module")
def report(problem):
    return dwalks.evaluate(problem[0], problem[2])


@given(adjacencies(max_nodes=12), st.data(), st.sampled_from(["auto", 3]))
def test_leaving_one_out_is_classify_without_that_node(matrix, data, length):
    labels = {node: data.draw(st.integers(0, 2)) for node in range(len(matrix))}
    if min(np.bincount(list(labels.values()))) < 2 or max(labels.values()) == 0:
        return
    report = dwalks.evaluate(matrix, labels, length, folds=100)

    def answers(length):
        others = ({k: v for k, v in labels.items() if k != node} for node in labels)
        found = [dwalks.classify(matrix, rest, length).labels[i] for i, rest in enumerate(others)]
        return np.array([-1 if label is None else label for label in found])

    truth, found = list(labels.values()), answers(length)
    classes = sorted(set(truth))
    assert (report.folds, report.coverage) == (len(truth), (found >= 0).mean())
    assert report.accuracy == metrics.accuracy_score(truth, found)
    assert report.baseline == np.bincount(truth).max() / len(truth)
    confusion = metrics.confusion_matrix(truth, found, labels=[*classes, -1])[:-1]
    assert report.confusion.tolist() == confusion.tolist()
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        truth, found, labels=classes, zero_division=0
    )
    assert [score.precision or 0 for score in report.per_class] == pytest.approx(precision)
    assert [score.recall for score in report.per_class] == pytest.approx(recall)
    assert report.macro_f1 == pytest.approx(f1.mean())
    for score in report.by_length[:3]:
        assert score.accuracy == (answers(score.length) == truth).mean()


@pytest.mark.parametrize("directed", [False, True])
def test_each_length_scores_as_it_would_alone(directed):
    graph = dwalks.Graph(hubby_graph(900, 5, directed=directed, weighted=True))
    labels = {node: node % 19 for node in range(0, 900, 2)}
    report = dwalks.evaluate(graph, labels, 2, folds=2)
    for score in report.by_length:
        alone = dwalks.evaluate(graph, labels, score.length, folds=2)
        assert (score.accuracy, score.coverage) == (alone.accuracy, alone.coverage)
    assert dwalks.evaluate(graph, labels, 2, folds=2, max_memory="600kB") == report


def test_foretells_the_accuracy_on_unlabelled_nodes(problem, report):
    matrix, truth, labels = problem
    actual = (dwalks.classify(matrix, labels).labels == truth)[labels < 0].mean()
    assert abs(report.accuracy - actual) < report.margin
    assert report.beats_baseline
    assert report.calibration_error < 0.05
    fixed = dwalks.evaluate(matrix, labels, report.best_length)
    assert fixed.accuracy == max(score.accuracy for score in report.by_length) < report.accuracy


@pytest.mark.parametrize("shares", [[1, 1], [5, 2, 1]])
def test_says_when_the_graph_tells_nothing(shares):
    matrix, _, labels = planted(shares=shares, inside=0, seed_share=0.2)
    report = dwalks.evaluate(matrix, labels)
    assert not report.beats_baseline
    assert "does no better than always giving the largest class" in str(report)


def test_a_class_of_one_and_a_class_outside_the_graph():
    with pytest.warns(dwalks.DwalksWarning):
        report = dwalks.evaluate(path_graph(9), {0: "b", 1: "b", 2: "b", 8: "c", 99: "a"})
    assert [(score.label, score.recall) for score in report.per_class] == [("b", 1), ("c", 0)]
    assert report.confusion.tolist() == [[3, 0, 0], [1, 0, 0]]


def test_needs_two_classes():
    with pytest.raises(dwalks.InputError, match="two classes"):
        dwalks.evaluate(path_graph(9), {0: "a", 1: "a"})


def test_is_repeatable_and_pickles(problem, report):
    assert report == pickle.loads(pickle.dumps(dwalks.evaluate(problem[0], problem[2], threads=1)))
    assert report != dwalks.evaluate(problem[0], problem[2], random_state=1)


def test_class_names_stay_text(tmp_path):
    names = ["$x^{$", "<b>\x1b[2J"]
    report = dwalks.evaluate(path_graph(20), {node: names[node // 10] for node in range(20)})
    assert "\x1b" not in str(report)
    assert "<b>" not in report._repr_html_()
    report.plot(tmp_path / "report.svg")
    assert ">$x^{$<" in (tmp_path / "report.svg").read_text()


def test_draws_a_report_without_answers():
    figure = dwalks.evaluate(np.zeros((4, 4)), [0, 0, 1, 1]).plot()
    assert "No answers" in [axes.get_title() for axes in figure.axes]


def test_the_command(tmp_path):
    files = [str(ROOT / "examples" / name) for name in ("edges.csv", "labels.csv")]
    graph = dwalks.read_graph(files[0])
    expected = dwalks.evaluate(graph, dwalks.read_labels(files[1], graph=graph), folds=3)
    command = ["evaluate", *files, "--folds", "3"]
    assert CliRunner().invoke(main, command).stdout == f"{expected}\n"
    run = CliRunner().invoke(main, [*command, "--json", "--plot", str(tmp_path / "a.png")])
    assert json.loads(run.stdout) == expected.to_dict()
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_with_many_labels_some_folds_measure_the_fixed_lengths():
    # In each pair of nodes, one gives the other its class unless both are hidden.
    pairs = np.arange(60_000).reshape(-1, 2)
    report = dwalks.evaluate(dwalks.Graph.from_edges(*pairs.T), np.arange(60_000) // 2 % 2, 2)
    assert report.nodes == 60_000
    for score in report.by_length:
        assert score.accuracy == score.coverage == pytest.approx(report.accuracy, abs=0.02)
