"""What a result offers after the fit, and its pickles."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from strategies import planted

import dwalks

RELEASED = Path(__file__).parents[1] / "data" / "released"


@pytest.mark.parametrize("length", ["auto", 4])
def test_a_held_out_row_does_not_know_its_own_label(length):
    matrix, _, labels = planted(600, seed_share=0.4)
    seed, result = int(labels.argmax()), dwalks.classify(matrix, labels, length)
    assert np.array_equal(result.held_out_proba[labels < 0], result.proba[labels < 0])
    assert (result.held_out_proba.argmax(axis=1) == labels)[labels >= 0].mean() > 0.7
    labels[seed] = 0
    assert np.array_equal(
        dwalks.classify(matrix, labels, length).held_out_proba[seed], result.held_out_proba[seed]
    )


def test_folds_that_share_their_preparation_answer_as_they_would_alone():
    matrix, truth, labels = planted(400, seed_share=0.6)
    features = np.random.default_rng(0).normal(truth[:, None], 2, (400, 70))
    result = dwalks.classify(matrix, labels, features=features)
    hidden = np.flatnonzero(labels >= 0)[result._walks.folds == 2]
    labels[hidden] = -1
    alone = dwalks.classify(matrix, labels, features=features)
    np.testing.assert_array_equal(result.held_out_proba[hidden], alone.proba[hidden])


def test_random_labels_are_held_out_no_better_than_chance_nor_disputed():
    matrix = planted(800)[0]
    labels = np.random.default_rng(5).integers(2, size=800)
    result = dwalks.classify(matrix, labels)
    assert (result.held_out_proba.argmax(axis=1) == labels).mean() < 0.54
    audit = result.audit()
    assert (audit.suggested != audit.labels).mean() < 0.05


def test_the_audit_puts_flipped_labels_first_and_suggests_the_truth():
    matrix, truth, labels = planted(1500, inside=0.7, seed_share=0.3)
    flipped = np.flatnonzero(labels >= 0)[:30]
    labels[flipped] = (labels[flipped] + 1) % 4
    audit = dwalks.classify(matrix, labels).audit()
    table = audit.to_pandas()
    assert table.columns.tolist() == ["node", "label", "suggested", "label_probability"]
    assert table.node[:30].isin(flipped).mean() > 0.85
    assert (audit.suggested == truth[audit.nodes]).mean() > 0.97
    assert pickle.loads(pickle.dumps(audit)).to_pandas().equals(table)


def test_the_audit_allows_for_a_rare_class():
    matrix, _, labels = planted(3000, shares=[95, 5], inside=0.15, seed_share=0.3)
    audit = dwalks.classify(matrix, labels).audit()
    is_rare = audit.labels == 1
    assert (audit.label_probability[is_rare] < 0.5).mean() > 0.6
    assert (audit.suggested[is_rare] == 0).mean() < 0.35


def test_a_queue_has_the_likeliest_unlabelled_nodes_first():
    matrix, _, labels = planted(500)
    result = dwalks.classify(matrix, labels)
    queue = result.queue(2, 10).to_pandas()
    assert queue.proba_2.tolist() == sorted(result.proba[labels < 0, 2], reverse=True)[:10]
    assert np.array_equal(result.proba[queue.node, 2], queue.proba_2)
    with pytest.raises(dwalks.InputError, match="no class 7"):
        result.queue(7)


@pytest.mark.parametrize("length", ["auto", 4])
def test_a_pickle_names_only_public_classes(length):
    matrix, _, labels = planted(300)
    result = dwalks.classify(matrix, labels, length)
    stored = pickle.dumps(result)
    assert stored.count(b"dwalks.") == 2  # Classification and Graph
    copy, node = pickle.loads(stored), int(labels.argmin())
    assert copy.to_pandas("support").equals(result.to_pandas("support"))
    assert (copy.blend, copy.explain(node).terms) == (result.blend, result.explain(node).terms)


def test_a_pickle_keeps_its_fit(monkeypatch):
    matrix, truth, labels = planted(300, seed_share=0.4)
    features = np.random.default_rng(0).normal(truth[:, None], 2, (300, 4))
    result, node = dwalks.classify(matrix, labels, features=features), int(labels.argmin())
    copy = pickle.loads(pickle.dumps(result))
    monkeypatch.delattr("dwalks.model.classifier.train")
    assert copy.explain(node).terms == result.explain(node).terms


def test_a_pickle_without_its_fit_still_explains_its_own_answers():
    result = pickle.loads((RELEASED.parent / "words-without-fit.pickle").read_bytes())
    for node in np.flatnonzero(result.status == "predicted")[:10].tolist():
        why = result.explain(node)
        odds = np.log(why.winner.probability / why.runner_up.probability)
        assert sum(why.terms.values()) == pytest.approx(odds, abs=0.01)


def test_a_result_of_0_1_0_opens_whole(tmp_path):
    old = pickle.loads((RELEASED / "result.pickle").read_bytes())
    for result in (old, pickle.loads(pickle.dumps(old))):
        result.write(tmp_path / "result.csv", scores="proba")
        pd.testing.assert_frame_equal(
            pd.read_csv(tmp_path / "result.csv"), pd.read_csv(RELEASED / "result.csv")
        )
        assert "length_4" in result.blend.weights
        assert result.betweenness.shape == result.proba.shape
        node = result.nodes[result.status == "predicted"][0]
        assert result.explain(node).label == result.labels[result.nodes == node][0]
