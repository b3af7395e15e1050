"""An explanation as text, HTML, JSON and a picture, and the command that gives them."""

import json
import pickle
import subprocess
import sys
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.colors import to_hex
from matplotlib.patches import Rectangle
from strategies import adjacencies, path_graph

import dwalks
from dwalks.cli import main
from dwalks.outputs.explanation_scene import Scene

pytestmark = pytest.mark.filterwarnings("ignore:no walk reaches")

EXAMPLES = Path(__file__).parents[2] / "examples"
FILES = [str(EXAMPLES / "edges.csv"), str(EXAMPLES / "labels.csv")]
AWKWARD = ["$x^$", "<b>&amp;", "[red]a[/red]", "中文", "_a\\b"]


@pytest.fixture
def awkward():
    graph = dwalks.Graph(path_graph(5), nodes=AWKWARD)
    return dwalks.explain(graph, {AWKWARD[0]: "$a_$", AWKWARD[4]: "_<i>"}, AWKWARD[2], 4)


def run(*arguments):
    return CliRunner().invoke(main, ["explain", *map(str, arguments)], catch_exceptions=False)


def assert_legible(figure):
    """All text is inside the figure, and none lies over another."""
    (axes,) = figure.axes
    figure.canvas.draw()
    extents = [artist.get_window_extent() for artist in [*axes.texts, axes.get_legend()]]
    assert all(figure.bbox.contains(*corner) for box in extents for corner in box.corners())
    assert not any(one.overlaps(other) for one, other in combinations(extents, 2))


def test_ids_are_shown_as_they_are(awkward, tmp_path):
    awkward.plot(tmp_path / "why.svg")
    picture = "".join(ElementTree.parse(tmp_path / "why.svg").getroot().itertext())
    page = "".join(ElementTree.fromstring(awkward._repr_html_()).itertext())
    for text in (str(awkward), page, picture):
        assert all(name in text for name in [*AWKWARD, "$a_$", "_<i>"])


def test_ids_cannot_steer_a_terminal_or_break_a_picture(tmp_path):
    graph = dwalks.Graph(path_graph(2), nodes=["a\x1b[2J", "b\n\x00"])
    why = dwalks.explain(graph, {"a\x1b[2J": "\x07"}, "b\n\x00", 2)
    assert not set(str(why)) & set("\x1b\x00\x07")
    why.plot(tmp_path / "why.svg")
    assert r"b\n\x00" in ElementTree.parse(tmp_path / "why.svg").getroot().itertext()


def test_a_character_that_no_font_has_is_spelled_out(monkeypatch, awkward):
    monkeypatch.setattr("dwalks.outputs.lettering._installed_fonts", list)
    with pytest.warns(dwalks.DwalksWarning, match="save it as .svg"):
        figure = awkward.plot()
    assert r"\u4e2d\u6587" in [text.get_text() for text in figure.axes[0].texts]


def test_a_hub_stays_legible():
    leaves = [f"{'a long name ' * 20}{leaf}" for leaf in range(10_000)]
    graph = dwalks.Graph.from_edges(["hub"] * len(leaves), leaves)
    labels = {leaf: index % 4 > 0 for index, leaf in enumerate(leaves)}
    figure = dwalks.explain(graph, labels, "hub", 4, top=1000).plot()
    names = [text.get_text() for text in figure.axes[0].texts if "long" in text.get_text()]
    assert 4 <= len(set(names)) == len(names) <= 48
    assert_legible(figure)
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_a_long_walk_is_abridged():
    why = dwalks.explain(path_graph(300), {0: "a"}, 299, 4)
    assert "(295 nodes)" in [text.get_text() for text in why.plot().axes[0].texts]


@settings(max_examples=15)
@given(adjacencies(12).filter(lambda matrix: len(matrix) > 4), st.integers(0, 4))
def test_any_explanation_can_be_drawn(matrix, node):
    assert_legible(dwalks.explain(matrix, {0: "a", 1: "b", 2: "a"}, node).plot())


def test_lines_are_as_thick_as_their_share():
    graph = dwalks.Graph.from_edges(["q"] * 20, range(20), [10, 6] + [1] * 18)
    why = dwalks.explain(graph, {leaf: leaf == 1 for leaf in range(20)}, "q", 2, top=1)
    shares = {str(link.source): share for link, share in Scene(why).links.items()}
    assert set(shares) == {"0", "1", "(18 other seeds)"}
    assert shares["1"] == pytest.approx(why.runner_up.probability)
    assert shares["0"] == pytest.approx(why.confidence * (1 / 19 + 10 / 28) / 2)
    assert sum(shares.values()) == pytest.approx(1)
    lines = [patch for patch in why.plot().axes[0].patches if not patch.get_fill()]
    widths = np.array([line.get_linewidth() for line in lines])
    assert widths[0] / widths[1] == pytest.approx(shares["0"] / shares["(18 other seeds)"])


def test_the_terms_come_first_and_an_infinite_one_is_valid_json():
    why = dwalks.explain(path_graph(9), {0: "a", 7: "b", 8: "b"}, 1, 2)
    assert why.terms == {"prior": pytest.approx(-np.log(2)), "walks": np.inf}
    assert json.loads(why.to_json())["terms"]["walks"] is None
    for text in (str(why), why._repr_html_()):
        assert text.index("-0.69") < text.index("betweenness")
    figure = why.plot()
    assert {"prior", "-0.69", "infinite"} < {text.get_text() for text in figure.axes[0].texts}
    assert_legible(figure)


def test_a_class_has_one_colour_in_every_picture():
    graph, labels = path_graph(140), {node: f"c{node // 10:02}" for node in range(0, 140, 2)}
    result, colours = dwalks.classify(graph, labels, 4), {}
    for node in [*range(9, 130, 10), 10]:
        why = result.explain(node)
        handles = why.plot().axes[0].get_legend().legend_handles[1:]
        for evidence, handle in zip((why.hidden or why).classes, handles, strict=False):
            colour = to_hex(handle.get_edgecolor())
            assert colours.setdefault(evidence.label, colour) == colour
    assert len(set(colours.values())) == 14
    curves = dwalks.evaluate(graph, labels, 4).plot().axes[0].lines[:20:2]
    assert [to_hex(line.get_color()) for line in curves] == [colours[f"c{k:02}"] for k in range(10)]


def test_long_class_names_stay_apart():
    names = [f"{'the same words ' * 20}{kind}{' and again' * 20}" for kind in ("one", "two")]
    figure = dwalks.explain(path_graph(3), {0: names[0], 2: names[1]}, 1, 2).plot()
    _, first, second = (text.get_text() for text in figure.axes[0].get_legend().get_texts())
    assert ("one" in first, "two" in second) == (True, True)
    assert_legible(figure)


def test_explanations_pickled_by_0_1_0_open():
    data = Path(__file__).parents[1] / "data" / "explanations-0.1.0.pickle"
    why, seed = pickle.loads(data.read_bytes())
    assert why.winner.starts == pytest.approx({"a": 0.4681 / 2, "b": 0.4681 / 2}, abs=1e-4)
    assert "f -> d -> c -> d -> f" in str(why)
    assert (seed.label, seed.hidden.blended, seed.to_dict()["hidden"]["terms"]) == ("red", True, {})
    for old in (why, seed):
        assert_legible(old.plot())
        assert pickle.loads(pickle.dumps(old)) == old


def test_a_pickle_holds_one_versioned_state(awkward):
    assert pickle.dumps(awkward).count(b"dwalks") == 1
    with pytest.raises(dwalks.InputError, match="later dwalks"):
        object.__new__(type(awkward)).__setstate__({"version": 2})


def test_the_command_prints_json_that_agrees_with_the_known_answer():
    why = json.loads(run(*FILES, 5, "--length", 4, "--json", "--top", 2).stdout)
    winner = why["classes"][0]
    assert (why["node"], why["label"], why["length"], len(winner["walks"])) == ("5", "1", 4, 2)
    for end in ("starts", "ends"):
        assert sum(row["share"] for row in winner[end]) == pytest.approx(90 / 497)


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml")])
def test_the_command_draws(tmp_path, name, start):
    result = run(*FILES, 5, "--plot", tmp_path / name)
    assert result.stdout.startswith("Node '5' gets class '1'")
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["9"], "there is no node '9'"),
        (["\udcff"], "there is no node"),
        (["5", "--plot", "why.docx"], "use .png, .svg or .pdf"),
        (["5", "--plot", "no/such/why.png"], "No such file"),
    ],
)
def test_the_command_refuses(arguments, words):
    result = run(*FILES, *arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert words in result.stderr


@pytest.mark.parametrize(("typed", "node"), [("30", 30), ("030", 30), ("-2", -2)])
def test_a_typed_id_finds_an_integer_node(tmp_path, typed, node):
    dwalks.Graph.from_edges([1, -2], [-2, 30]).save(tmp_path / "graph.npz")
    (tmp_path / "labels.csv").write_text("node,label\n1,a\n30,b\n")
    result = run(tmp_path / "graph.npz", tmp_path / "labels.csv", "--json", "--", typed)
    assert json.loads(result.stdout)["node"] == node


def test_the_command_explains_several_nodes_on_one_fit_with_features(tmp_path, monkeypatch):
    (tmp_path / "nodes.csv").write_text(
        "node,size\n" + "".join(f"{k},{k % 3}.5\n" for k in range(1, 9))
    )
    fits, classify = [], dwalks.classify
    monkeypatch.setattr(dwalks, "classify", lambda *a, **k: fits.append(k) or classify(*a, **k))
    found = json.loads(run(*FILES, 5, 8, "--json", "--features", tmp_path / "nodes.csv").stdout)
    assert ([why["node"] for why in found], len(fits)) == (["5", "8"], 1)
    assert all("own features" in why["terms"] for why in found)


def test_a_missing_extra_is_named_before_any_work(monkeypatch, awkward):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    result = run(*FILES, 5, "--plot", "why.png")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "[plot]" in result.stderr
    with pytest.raises(ImportError, match=r"\[plot\]"):
        awkward.plot()


def test_the_example_draws_the_picture_in_the_readme(tmp_path):
    command = [sys.executable, EXAMPLES / "explain.py", tmp_path / "why.png"]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert "gets class 'fraud'" in printed
    assert (tmp_path / "why.png").read_bytes().startswith(b"\x89PNG")


def test_a_node_without_edges_is_explained_by_its_features_and_no_empty_walks():
    graph = dwalks.Graph.from_edges([0, 2], [1, 3], nodes=range(5))
    sizes = np.array([[0], [0.1], [5], [5.1], [0.2]])
    text = str(dwalks.explain(graph, {0: "small", 2: "large"}, 4, features=sizes))
    assert "own features" in text
    assert "is connected to it" in text
    assert "betweenness" not in text


def test_a_candidates_explanation_speaks_of_members(tmp_path):
    star = dwalks.Graph.from_edges([0] * 20, range(1, 21))
    why = dwalks.rank(star, {"leaves": range(1, 21)}).explain("leaves", 0)
    why.plot(tmp_path / "why.svg")
    for text in (str(why), (tmp_path / "why.svg").read_text()):
        assert "other members)" in text
        assert "other seeds" not in text


def test_a_column_that_hardly_counts_has_a_short_bar():
    why = dwalks.explain(path_graph(4), {0: "a", 3: "b"}, 1)
    figure = replace(why, terms={"walks": 2.0}, columns={"age": 0.01}, neighbours=()).plot()
    walks, age = (bar.get_width() for bar in figure.axes[0].patches if type(bar) is Rectangle)
    assert age < walks / 50
