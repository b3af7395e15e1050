"""Lines that are only drawn, as in Markdown, are never data."""

import io

import pytest

import dwalks

pytestmark = pytest.mark.filterwarnings("error::dwalks.DwalksWarning")

GRAPH = dwalks.Graph.from_edges(list("abc"), list("bcd"))
LISTS = [
    "|gene|\n|---|\n|a|\n|b|\n|c|\n",
    "| Hits |\n|:--|\n| a |\n| b |\n| c |\n",
    "|gene|\n|-|\n|a|\n|b|\n|c|\n",
    "id\n--\na\nb\nc\n",
    "gene\n---\na\nb\nc\n",
    "Hits\n====\na\nb\nc\n",
    "a\nb\n---\nc\n",
]
TABLES = [
    "| who | what |\n|:-:|--:|\n| a | x |\n| b | x |\n| c | y |\n",
    "who | what\n--- | ---\na | x\nb | x\nc | y\n",
    " who | what\n-----+-----\n a   | x\n b   | x\n c   | y\n",
    "+-----+------+\n| who | what |\n+=====+======+\n| a | x |\n| b | x |\n| c | y |\n+---+---+\n",
    "| who | what |\n|---|---|\n| a | x |\n| b | x |\n\n| who | what |\n|-|--|\n| c | y |\n",
    "Report\n======\n\nwho,what\n---,---\na,x\nb,x\nc,y\n",
    "who,what\r\n---,---\r\na,x\r\nb,x\r\n---,---\r\nc,y\r\n---,---",
]


@pytest.mark.parametrize("graph", [GRAPH, None])
@pytest.mark.parametrize("text", LISTS)
def test_one_set(text, graph):
    assert [*dwalks.read_sets(io.StringIO(text), graph=graph).values()] == [["a", "b", "c"]]


@pytest.mark.parametrize("text", TABLES)
def test_every_kind_of_table(text):
    assert dwalks.read_sets(io.StringIO(text), graph=GRAPH) == {"x": ["a", "b"], "y": ["c"]}
    assert dwalks.read_labels(io.StringIO(text), graph=GRAPH) == {"a": "x", "b": "x", "c": "y"}
    assert dwalks.read_graph(io.StringIO(text)).nodes.tolist() == ["a", "x", "b", "c", "y"]
    features = dwalks.read_features(io.StringIO(text), graph=GRAPH)
    assert features.to_pydict() == {"node": ["a", "b", "c"], "what": ["x", "x", "y"]}


def test_a_rule_between_rows_makes_no_title_of_those_above():
    text = "gene,set\na,x\nb,x\n---,---\nc,y\n"
    assert dwalks.read_sets(io.StringIO(text), graph=GRAPH) == {"x": ["a", "b"], "y": ["c"]}
    assert dwalks.read_graph(io.StringIO("a,b\nb,c\n---,---\nx,y\n")).edge_count == 3


def test_one_label_a_line():
    text, graph = "|label|\n|---|\n|x|\n|y|\n", [[0, 1], [1, 0]]
    assert dwalks.read_labels(io.StringIO(text), graph=graph) == {0: "x", 1: "y"}


def test_dashes_beside_an_id_are_an_id():
    assert dwalks.read_graph(io.StringIO("a,b\n---,a\n")).nodes.tolist() == ["a", "b", "---"]


def test_markdown_keeps_an_escaped_pipe_in_its_cell():
    text = "| from | to |\n|---|---|\n| sp\\|P1 | a \\| b |\n|\\|x|c\\||\n"
    assert dwalks.read_graph(io.StringIO(text)).nodes.tolist() == ["sp|P1", "a | b", "|x", "c|"]


@pytest.mark.parametrize("read", [dwalks.read_graph, dwalks.read_labels, dwalks.read_sets])
def test_markdown_with_a_cell_too_many_is_refused(read):
    text = "| node | label |\n|---|---|\n| a | x |\n| b | y | z |\n| c | x |\n"
    with pytest.raises(dwalks.InputError, match=r"line 4: .* cells"):
        read(io.StringIO(text))
