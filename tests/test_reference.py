"""The NumPy reference, against the published answers and against listing every walk."""

from fractions import Fraction

import numpy as np
import pytest
from brute_force import betweenness_by_enumeration
from hypothesis import given
from hypothesis import strategies as st
from strategies import problems

import dwalks
from dwalks import reference

KNOWN = [
    (2, Fraction(9, 61), Fraction(1, 13), 1e-14),
    (3, Fraction(9, 61), Fraction(1, 13), 1e-14),
    (4, Fraction(90, 497), Fraction(22, 211), 1e-14),
    (10, 0.22922822, 0.21091550, 1e-7),
]


@pytest.mark.parametrize(("length", "first", "second", "tolerance"), KNOWN)
def test_known_answers(seven_nodes, length, first, second, tolerance):
    expected = pytest.approx([float(first), float(second)], rel=tolerance)
    sets = [[0, 1, 2, 3], [5, 6]]
    assert reference.betweenness(seven_nodes, sets, length)[4].tolist() == expected
    assert dwalks.betweenness(seven_nodes, sets, length, dtype="float64")[4].tolist() == expected


@given(problems(max_nodes=5, max_sets=2), st.integers(2, 5))
def test_reference_counts_the_visits_of_every_walk(problem, length):
    adjacency, sets = problem
    expected = np.column_stack([betweenness_by_enumeration(adjacency, s, length) for s in sets])
    np.testing.assert_allclose(reference.betweenness(adjacency, sets, length), expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("adjacency", "sets", "length", "message"),
    [
        ([[0, 1, 0], [1, 0, 1]], [[0]], 2, "square"),
        ([[0, -1], [1, 0]], [[0]], 2, "negative"),
        ([[0, 1], [1, 0]], [[2]], 2, "seed 2"),
        ([[0, 1], [1, 0]], [[0]], 1, "at least 2"),
    ],
)
def test_reference_refuses_bad_input(adjacency, sets, length, message):
    with pytest.raises(dwalks.InputError, match=message):
        reference.betweenness(adjacency, sets, length)
