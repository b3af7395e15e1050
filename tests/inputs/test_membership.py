"""The forms that one set may take."""

from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from strategies import path_graph

import dwalks
from dwalks.inputs.sets import resolve_named_sets

NUMBERED = dwalks.Graph(path_graph(6))
NAMED = dwalks.Graph(path_graph(6), nodes=list("abcdef"))
FLAGS = [0, 0, 1, 0, 0, 1]


def read(graph, sets):
    found = resolve_named_sets(graph, sets)[1].distinct()
    weights = np.ones(len(found.members)) if found.weights is None else found.weights
    return dict(zip(found.members.tolist(), weights.tolist(), strict=True))


@pytest.mark.parametrize(
    ("graph", "members", "expected"),
    [
        (NUMBERED, {0: 1, 4: 0}, {0: 1}),
        (NUMBERED, {2: True, 4: False}, {2: 1}),
        (NAMED, {"b": 0.5, "c": 3}, {1: 0.5, 2: 3}),
        (NAMED, {"b": Decimal("0.5")}, {1: 0.5}),
        (NUMBERED, FLAGS, {2: 1, 5: 1}),
        (NAMED, np.array(FLAGS), {2: 1, 5: 1}),
        (NAMED, np.array(FLAGS, bool), {2: 1, 5: 1}),
        (NUMBERED, np.array(FLAGS, float), {2: 1, 5: 1}),
        (NUMBERED, pl.Series(FLAGS), {2: 1, 5: 1}),
        (NUMBERED, np.array([0, 0, 0.5, 0, 0, 2]), {2: 0.5, 5: 2}),
        (NUMBERED, np.array([0, 0, 4, 0, 0, 2]), {2: 4, 5: 2}),
        (NUMBERED, pd.Series(FLAGS, name="bad"), {2: 1, 5: 1}),
        (NUMBERED, pd.Series({4: 0.5, 2: 3.0}), {2: 3, 4: 0.5}),
        (NUMBERED, pd.Series({4: True, 2: False}), {4: 1}),
        (NAMED, pd.Series({"b": 2, "c": 1}), {1: 2, 2: 1}),
        (NAMED, pd.Series({"b": 2, "c": 0}, dtype="Int64"), {1: 2}),
        (NUMBERED, pd.Series([4, 2]), {2: 1, 4: 1}),
        (NUMBERED, pd.Series([4, 2], index=[1, 3], name="node"), {2: 1, 4: 1}),
        (NUMBERED, pd.Series([4, 2], index=["x", "y"]), {2: 1, 4: 1}),
        (NAMED, pd.Series(["b", "c"]), {1: 1, 2: 1}),
        (NUMBERED, np.arange(6)[::-1], dict.fromkeys(range(6), 1)),
        (NUMBERED, [0, 1, 1], {0: 1, 1: 1}),
        (NUMBERED, nx.path_graph(2).nodes, {0: 1, 1: 1}),
    ],
)
def test_members_and_weights(graph, members, expected):
    assert read(graph, [members]) == expected


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({1: -2.0}, "from 0 up, but 1 has -2.0"),
        (pd.Series({1: 0.5, 2: np.nan}), "2 has nan"),
        ({1: "high"}, "1 has high"),
        (pd.Series({4: 1, 2: 0}), r"tolist\(\) for members"),
        (pd.Series([3, 4], pd.Index([1, 2], name="account"), name="count"), "to_dict"),
        (np.array([0, 1, 1, 0]), "4 zeros and ones"),
        (np.array([3, 1, 3, 2, 0, 0]), "could be ids or scores"),
        ([True, False], "mask of all 6"),
    ],
)
def test_what_is_unclear_is_refused(members, message):
    with pytest.raises(dwalks.InputError, match=message):
        dwalks.rank(NUMBERED, [members])


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("column", ["weight", "score", "Score"])
def test_a_table_with_weights(frame, column):
    table = frame({"node": list("abbc"), "set": ["x"] * 4, column: [1.0, 5.0, 2.0, 0.0]})
    assert read(NAMED, table) == {0: 1, 1: 5}


@pytest.mark.parametrize(
    ("sets", "message"),
    [
        (pd.DataFrame({"node": ["a", "a"], "set": 0, "score": [-3, 1]}), "'a' has -3"),
        (pd.DataFrame({"node": ["a"], "set": 0, "score": 1, "weight": 2}), "keep one"),
        (pd.Series([["a"], ["b"]], ["x", "x"]), "several of them 'x'"),
        ({"x": {"a": 0}}, "weight above 0"),
    ],
)
def test_no_set_or_weight_is_dropped_in_silence(sets, message):
    with pytest.raises(dwalks.InputError, match=message):
        dwalks.rank(NAMED, sets)


def test_one_side_of_a_bipartite_graph_needs_no_prefix():
    graph = dwalks.Graph.from_edges(["ann", "bob"], ["pen", "pen"], bipartite=("user", "item"))
    rows = dwalks.rank(graph, [{"ann": 2}]).to_pandas()
    assert set(rows["node"]) == {"user:bob", "item:pen"}


def test_unfitted_scores_drop_zeros_and_say_that_they_ignore_weights():
    expected = dwalks.betweenness(NUMBERED, [[0, 2]], 4)
    assert np.array_equal(dwalks.betweenness(NUMBERED, [{0: 3, 2: 3, 4: 0}], 4), expected)
    with pytest.warns(dwalks.DwalksWarning, match="counts all members alike"):
        dwalks.rank(NUMBERED, [{0: 1, 2: 3}], score="per_degree")
