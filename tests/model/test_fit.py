"""The fit, the ridge regression and the folds, against slower ways to the same answers."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from dwalks.graph.ids import ids_from
from dwalks.model.fit import Examples, Prior, fit
from dwalks.model.hiding import id_keys, stratify
from dwalks.model.readouts import Lift
from dwalks.model.regression import Lesson, ridge
from dwalks.model.workers import ALONE

seeds = st.integers(0, 2**32)


@given(seeds, st.integers(0, 30), st.integers(2, 5))
def test_the_fit_finds_the_best_weights_within_their_bounds(seed, count, classes):
    rng = np.random.default_rng(seed)
    targets = np.eye(classes)[rng.integers(classes, size=count)] * rng.random((count, 1))
    examples = Examples(rng.normal(size=(count, classes, 3)) * 3, targets, rng.normal(size=classes))
    prior = Prior(rng.random(3), rng.uniform(0.2, 2, 3), np.array([0, 0, -np.inf]), 0.5, 0.4)
    covariance = np.diag(prior.deviation**2) + 0.16 * np.outer(prior.start, prior.start)

    def loss(point):
        shift, biases = point[:3] - prior.start, point[3:]
        penalty = shift @ np.linalg.solve(covariance, shift) + 4 * biases @ biases
        return penalty / 2 - np.vdot(targets, examples.log_proba(point[:3], biases))

    best = minimize(
        loss, np.ones(3 + classes), bounds=[(0, None)] * 2 + [(None, None)] * (1 + classes)
    )
    found = np.concatenate(fit(examples, prior))
    assert found[:2].min() >= 0
    assert loss(found) <= best.fun + 1e-4


def test_ridge_answers_each_seed_as_if_it_had_been_left_out():
    rng = np.random.default_rng(0)
    codes = rng.integers(3, size=200)
    columns, shares = rng.normal(size=(200, 1, 8)) + np.eye(3, 8)[codes, None], np.full(3, 1 / 3)
    lesson = Lesson([columns], np.eye(3)[codes], np.arange(200), 200, shares, True, 200, ALONE)
    readout, answers = ridge(lesson)
    each = readout([columns], np.arange(200))[np.arange(200), np.arange(200)]
    learnt = readout([columns], np.array([-1]))[:, 0]
    assert np.abs(answers - each).mean() < 0.3 * np.abs(answers - learnt).mean()
    assert (answers.argmax(axis=1) == codes).mean() > 0.5
    assert np.isfinite(Lift(shares)([np.full((1, 1, 3), -1e6)], codes)).all()


@given(seeds, st.integers(2, 7))
def test_folds_are_even_and_follow_the_ids_alone(seed, count):
    rng = np.random.default_rng(seed)
    numbers, groups, order = (
        rng.choice(999, 40, replace=False),
        rng.integers(3, size=40),
        rng.permutation(40),
    )
    folds = stratify(id_keys(ids_from(numbers), np.arange(40)), groups, count)
    texts = ids_from([str(number) for number in numbers[order]])
    assert np.array_equal(
        stratify(id_keys(texts, np.arange(40)), 2 - groups[order], count), folds[order]
    )
    for chosen in (groups == 0, groups == 1, groups >= 0):
        assert np.ptp(np.bincount(folds[chosen], minlength=count)) <= 1
