"""Formats that name themselves, and files that only split like an edge list."""

import gzip
import io
import os

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy import sparse

import dwalks
from dwalks import DwalksWarning, InputError
from dwalks.inputs.faults import NoEdgesError

pytestmark = pytest.mark.filterwarnings("error::dwalks.DwalksWarning")

NAMES = ["Old Town", "b", "Zoë", "d"]
MATRIX = np.array([[0, 2, 0, 0], [0, 1, 9.5, 0], [3, 0, 0, 0], [0, 0, 0, 0]])


def arcs(graph):
    matrix, nodes = graph.to_scipy().tocoo(), graph.nodes.tolist()
    cells = zip(matrix.row, matrix.col, matrix.data, strict=True)
    return {(nodes[row], nodes[column]): weight for row, column, weight in cells}


def named(text, name="edges.txt"):
    file = io.StringIO(text)
    file.name = name
    return file


def read(text, name="edges.txt", **options):
    return dwalks.read_graph(named(text, name), **{"directed": True} | options)


def lines(rows):
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.sif", "lone\n1 pp 2 3\n3 pd 2\n"),
        ("a.SIF", "lone\t\r\n1\tacts on\t2\t3\r\n3\tpd\t2\r\n"),
        ("a.sif", "source\tinteraction\ttarget\nlone\n1\tpp\t2\n1\tpp\t3\n3\tpp\t2\n"),
        ("a.adjlist", "#a comment\nlone\n1 2 3\n3 2\n2\n"),
        ("a.adjlist", "lone\n1,2,3\n3,2\n"),
        ("a.txt", "#script.py\n# GMT Mon Jan  1 00:00:00 2024\n# \nlone\n1 2 3\n3 2\n2\n"),
    ],
)
def test_lists_of_neighbours(name, text):
    graph = read(text, name)
    assert graph.nodes.tolist() == ["lone", "1", "2", "3"]
    assert arcs(graph) == {("1", "2"): 1, ("1", "3"): 1, ("3", "2"): 1}


def test_konect_has_any_white_space_and_an_optional_count():
    graph = read("% asym positive\n% 3 3 3\n1\t2\n2 3\t4 1300000001\n3  1 1\n")
    assert arcs(graph) == {("1", "2"): 1, ("2", "3"): 4, ("3", "1"): 1}
    assert arcs(read("% bip positive\n1 1 2\n", bipartite=False, weight="none")) == {("1", "1"): 1}


@pytest.mark.parametrize("write", [nx.write_edgelist, nx.write_weighted_edgelist, nx.write_adjlist])
def test_networkx_tuples_and_nested_attributes(write, tmp_path):
    graph = nx.grid_2d_graph(2, 3)
    for number, (_, _, edge) in enumerate(graph.edges(data=True)):
        edge.update(note="it's {'weight': 8}", more={"weight": 9, "tags": [1, 2]})
        edge["weight"] = 1 if write is nx.write_adjlist else number + 0.5
    write(graph, tmp_path / "graph")
    expected = arcs(dwalks.Graph(nx.relabel_nodes(graph, str)))
    assert arcs(dwalks.read_graph(tmp_path / "graph")) == expected


@pytest.mark.parametrize("suffix", ["graphml", "gml", "gexf", "pajek"])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_markup_from_networkx(suffix, kind, tmp_path):
    graph = kind([("Old Town", "b", {"weight": 2.5}), ("b", "Zoë")])
    graph.add_node("lone")
    getattr(nx, f"write_{suffix}")(graph, tmp_path / "graph")
    (tmp_path / "graph.gz").write_bytes(gzip.compress((tmp_path / "graph").read_bytes()))
    found = dwalks.read_graph(tmp_path / "graph.gz")
    assert (found.nodes.tolist(), found.directed) == (list(graph), graph.is_directed())
    assert arcs(found) == arcs(dwalks.Graph(graph))
    assert not dwalks.read_graph(tmp_path / "graph", weight="none").weighted


@pytest.mark.parametrize("suffix", ["graphml", "gml", "net"])
def test_markup_from_igraph(suffix, tmp_path):
    graph = igraph.Graph.TupleList([("a", "b", 2.5), ("b", "c", 1)], weights=True)
    graph.write(str(path := tmp_path / f"graph.{suffix}"))
    assert arcs(dwalks.read_graph(path)) == arcs(dwalks.Graph(graph))


@pytest.mark.parametrize("names", [NAMES, ["0", "1", "2", "3"], ["7", "3", "5", "9"]])
@pytest.mark.parametrize(
    "style",
    [
        {},
        {"sep": "\t"},
        {"sep": ";", "decimal": ","},
        {"index_label": "id"},
        {"index_label": False},
    ],
)
def test_a_matrix_with_names(names, style):
    frame = pd.DataFrame(MATRIX, names, names)
    for table in (frame, frame[names[::-1]]):
        graph = read(table.to_csv(**style), directed=None)
        assert (graph.nodes.tolist(), graph.directed) == (names, True)
        assert graph.to_scipy().toarray().tolist() == MATRIX.tolist()


@pytest.mark.parametrize(("header", "index"), [(True, False), (False, True), (False, False)])
def test_a_matrix_with_fewer_names_needs_its_format(header, index):
    text = pd.DataFrame(MATRIX, NAMES, NAMES).to_csv(header=header, index=index)
    with pytest.raises(InputError, match="--format matrix"):
        read(text)
    graph = read(text, format="matrix")
    assert graph.nodes.tolist() == (NAMES if header or index else list("0123"))
    assert graph.to_scipy().toarray().tolist() == MATRIX.tolist()


def test_a_matrix_wider_than_the_sample():
    matrix, names = np.roll(np.eye(400, dtype=int), 1, 1), [f"n{at}" for at in range(400)]
    assert (read(pd.DataFrame(matrix, names, names).to_csv()).to_scipy() == matrix).all()


def test_an_empty_pajek_section_sets_no_direction():
    assert read("*Vertices 2\n*Arcs\n1 2\n*Edges\n", directed=None).directed


def test_half_a_matrix():
    text = ",a,b,c\na,,,\nb,2,,\nc,0,1,\n"
    with pytest.raises(InputError, match="--undirected"):
        read(text, directed=None)
    assert read(text, directed=False).to_scipy().sum() == 6


def test_rectangular_matrices_have_two_sides(tmp_path):
    matrix = sparse.coo_array([[0, 2, 0], [1, 0, 0]])
    scipy.io.mmwrite(tmp_path / "a.mtx", matrix)
    sparse.save_npz(tmp_path / "a.npz", matrix)
    np.savetxt(tmp_path / "a.txt", matrix.toarray())
    for name, first, format in [("a.mtx", 1, None), ("a.npz", 0, None), ("a.txt", 0, "matrix")]:
        with pytest.raises(InputError, match=r"2 by 3.*--bipartite"):
            dwalks.read_graph(tmp_path / name, format=format)
        graph = dwalks.read_graph(tmp_path / name, format=format, bipartite=True)
        assert (graph.node_count, graph.edge_count, graph.directed) == (5, 2, False)
        assert arcs(graph)[f"row:{first}", f"column:{first + 1}"] == 2


@pytest.mark.parametrize("header", ["account_id,device_id", "user,item", "Kunde,Ware"])
def test_two_kinds_numbered_alike(header, tmp_path):
    text, (first, second) = f"{header}\n1,7\n2,7\n3,1\n", header.split(",")
    pd.read_csv(io.StringIO(text)).to_parquet(tmp_path / "edges.parquet")
    for file in (lambda: named(text), lambda: tmp_path / "edges.parquet"):
        with pytest.raises(InputError, match=r"--bipartite.*--no-bipartite"):
            dwalks.read_graph(file())
        assert dwalks.read_graph(file(), bipartite=False).node_count == 4
        graph = dwalks.read_graph(file(), bipartite=True)
        assert (graph.node_count, arcs(graph)[f"{first}:3", f"{second}:1"]) == (5, 1)
    labels = dwalks.read_labels(io.StringIO(f"{first},label\n1,fraud\n"), graph=graph)
    assert labels == {f"{first}:1": "fraud"}
    assert read(f"{header}\n1,7\n2,8\n").node_count == 4


@pytest.mark.parametrize("header", ["user_id,friend_id", "x,y", "from_account,to_account", "V1,V2"])
def test_two_roles_of_one_kind(header):
    assert read(f"{header}\n1,7\n2,7\n3,1\n").node_count == 4


def test_a_dash_for_no_id():
    text = "gene_a,gene_b\n11,12\n13,-\n"
    with pytest.raises(InputError, match=r"line 3.*--missing"):
        read(text)
    graph = read(text, missing="-")
    assert (graph.nodes.tolist(), arcs(graph)) == (["11", "12", "13"], {("11", "12"): 1})
    assert ("13", "-") in arcs(read(text, missing=""))


RANDOM = np.random.default_rng(0).integers(0, 200, (600, 3))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 pp 2\n3 pp 4\n", "--source and --target"),
        ("r1 binds g1\nr2 binds g2\nb1 blocks g3\n", "--source and --target"),
        (lines((a, b % 5, c) for a, b, c in RANDOM), "--source and --target"),
        (lines(("e", a, b) for a, b, _ in RANDOM), "--source and --target"),
        (lines((at, *row[:2]) for at, row in enumerate(RANDOM)), "--source and --target"),
        (lines((at, *row) for at, row in enumerate(RANDOM[:200])), "--format adjlist"),
        ("a b c\nb d\nc e f\n", "--format adjlist"),
        ("r1,g1,g2\nr2,g3,g4\nb1,g5\n", "--format adjlist"),
        ("6 4\n0 1\n0 2\n3 4\n3 5\n", "line 1.*numbers of nodes and edges"),
        ("3 3 2\n1 2 0.5\n2 3 0.5\n", "line 1.*numbers of nodes and edges"),
        ("4 2\n1 2\n2 1\n3 4\n4 3\n", "line 1.*numbers of nodes and edges"),
        ("3 2\n1 2 0.5\n2 3 0.5\n", "line 1"),
        ("a b {}\nOld Town b {}\n", "line 2: an id has a space"),
        ("Old Town r1 1.5\nNew Town b1 2.5\n", "--weight|--source"),
        ("Ann Lee E1\nAnn Lee E2\nBob Ray E1\nCy Doe E2\n", "--source and --target"),
        ("a: b\nb: c\n", "final colon"),
        ("10 3\n0 1\n1 2\n8 9\n", "line 1.*numbers of nodes"),
        (",i1,i2\nu1,0,1\nu2,1,0\nu3,1,1\n", "--format matrix"),
        ("[1,2]\n[2,3]\n", "unbalanced brackets"),
        (
            "Symbol A\tSymbol B\tSynonym Symbol A\tAlias Gene A\tAlias Gene B\na\tb\tc\td\te\n",
            "--source",
        ),
        ("1 1 0\n1 1 1\n0 1 1\n", "--format matrix"),
        ("1 2 3 4\n2 1 5 6\n3 7 1 8\n4 6 8 1\n", "--format matrix"),
        ("*Vertices 2\n*Arcs\n1 2\n*Edges\n2 1\n", "both directed and undirected"),
        ("<gexf><graph>", "not sound GEXF"),
    ],
)
def test_what_is_no_plain_edge_list_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    "rows",
    [
        RANDOM + 1,
        [(at, at // 2, RANDOM[at, 0] % 50 + 1) for at in range(1, 600)],
        [(f"u{a}", f"film{b}", c % 5 + 1) for a, b, c in RANDOM],
        [(a, "hub" if at < 1000 else f"n{a}", a % 7 + 1) for at, a in enumerate(RANDOM.flat)],
        [("a", "x", {"weight": 2}), ("b", "x", {"weight": 3})],
        [(1, 7), (2, 7), (3, 7)],
        [("#tea", 101), ("#milk", 102), (101, 103), (102, 104)],
    ],
)
def test_plain_edge_lists_that_come_close_are_read(rows):
    assert set(arcs(read(lines(rows)))) == {(str(row[0]), str(row[1])) for row in rows}


def test_ids_that_look_alike_get_a_warning():
    with pytest.warns(DwalksWarning, match="'Alice' and 'alice'"):
        assert read("Alice,bob\nalice,bob\n").node_count == 3


def test_a_workbook(tmp_path):
    pytest.importorskip("openpyxl")
    edges = pd.DataFrame({"From": [1, "007"], "To": [2, "a\tb"], "Weight": [1.2, 3]})
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        edges.to_excel(book, sheet_name="Links", index=False, startrow=2, startcol=1)
        pd.DataFrame({"node": [1, 2], "label": ["x", None]}).to_excel(book, sheet_name="Nodes")
    with pytest.raises(InputError, match=r"'Links', 'Nodes'.*--sheet"):
        dwalks.read_graph(path)
    graph = dwalks.read_graph(path, sheet="links", directed=True)
    assert arcs(graph) == {("1", "2"): 1.2, ("007", "a\tb"): 3}
    assert dwalks.read_labels(path, graph=graph, sheet=2) == {"1": "x", "2": None}
    with pytest.raises(InputError, match="not a sound spreadsheet"):
        dwalks.read_graph(io.BytesIO(path.read_bytes()[:-50]))


def test_open_text_is_decoded_once(tmp_path):
    (tmp_path / "edges.csv").write_text("Zoë,b\n", "latin-1")
    with (tmp_path / "edges.csv").open(encoding="latin-1") as file:
        assert dwalks.read_graph(file, encoding="latin-1").nodes.tolist() == ["Zoë", "b"]


def test_zeros_after_gzip_data_are_no_damage():
    assert dwalks.read_graph(io.BytesIO(gzip.compress(b"a,b\n") + bytes(999))).edge_count == 1


@pytest.mark.parametrize("size", [0, 600_000, 600_001, 2_000_000])
def test_a_file_that_changes_while_it_is_read(size, tmp_path):
    (path := tmp_path / "edges.csv").write_text("1,2\n" * 400_000)
    with pytest.raises(InputError, match=r"edges\.csv: the file changed"):
        dwalks.read_graph(path, progress=lambda *_: os.truncate(path, size))


CLUB = nx.karate_club_graph()


@pytest.mark.parametrize("weight", ["weight", None])
def test_a_matrix_in_parquet_is_no_edge_list(tmp_path, weight):
    frame = nx.to_pandas_adjacency(CLUB, weight=weight).rename(columns=str)
    frame.to_parquet(tmp_path / "a.parquet")
    with pytest.raises(InputError, match="adjacency matrix; pass its dataframe"):
        dwalks.read_graph(tmp_path / "a.parquet")


def test_a_matrix_with_the_column_names_of_r_is_no_edge_list():
    frame = nx.to_pandas_adjacency(CLUB, dtype=int).rename(columns=lambda at: f"V{at + 1}")
    with pytest.raises(InputError, match="adjacency matrix"):
        read(frame.to_csv())
    assert arcs(read('"","V1","V2","V3"\n"1",5,6,2\n"2",6,7,1\n')) == {("5", "6"): 2, ("6", "7"): 1}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "node,n1,n2,n3\n1,2,3,4\n2,1,3,4\n", "ends of an edge"),
        ("a.csv", 'node,friends\n1,"2,3"\n2,"1,3"\n3,"1,2"\n', "several nodes in one cell"),
        ("a.csv", 'node,friends\n1,"[2, 3]"\n2,"[1, 3]"\n3,[1]\n', "several nodes in one cell"),
        ("a.txt", "a\tb,c\nb\ta,c\nc\ta,b\n", "several nodes in one cell"),
        ("a.sif", lines((at, "pp", at + 1, 0.5) for at in range(4)), "may be an attribute"),
        ("a.adjlist", "Old Town,New Town\nNew Town\nLow Town\nUp Town\n", "spaces in them"),
        ("a.lgl", "# a\nb 1\nc 2\n# b\nc 1\n", "LGL"),
        ("a.tgf", "1 ann\n2 bo\n#\n1 2\n", "TGF"),
        ("a.txt", "/* Created by igraph */\ngraph {\n  0 -- 1;\n}\n", "DOT"),
        ("a.txt", "[[0,1,2],[1,2,2]]", "JSON"),
    ],
)
def test_what_only_splits_like_edges_names_its_cause(name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, name)


@pytest.mark.parametrize("header", ["h,r,t", "s,p,o"])
def test_the_letters_of_triples_name_the_ends(header):
    graph = read(f"{header}\n1,0,2\n2,1,3\n", weight="none")
    assert arcs(graph) == {("1", "2"): 1, ("2", "3"): 1}


def test_tabs_at_the_ends_of_sif_lines_separate_nothing():
    assert arcs(read("a pp b\t\nb pp c\t\n", "a.sif")) == {("a", "b"): 1, ("b", "c"): 1}


def test_an_adjacency_list_from_networkx_does_not_cut_ids(tmp_path):
    nx.write_adjlist(nx.davis_southern_women_graph(), path := tmp_path / "a.txt")
    with pytest.raises(InputError, match="'Jefferson' may be no id"):
        dwalks.read_graph(path)
    nx.write_adjlist(nx.davis_southern_women_graph(), path, delimiter=",")
    assert dwalks.read_graph(path, sep=",").edge_count == 89


@pytest.mark.parametrize("weights", [(1, 2), (1, 2.5)])
def test_graphml_from_networkx_keeps_its_ids_and_weights(tmp_path, weights):
    expected = dict(zip([("n0", "n1"), ("n1", "R&D")], weights, strict=True))
    graph = nx.DiGraph((*ends, {"weight": weight}) for ends, weight in expected.items())
    nx.set_node_attributes(graph, dict(zip(graph, "abc", strict=True)), "name")
    nx.write_graphml(graph, tmp_path / "a.graphml")
    assert arcs(dwalks.read_graph(tmp_path / "a.graphml")) == expected


@pytest.mark.parametrize("header", ["u,i", "user,object", "account,account_device"])
def test_more_names_of_two_kinds(header):
    with pytest.raises(InputError, match="two kinds"):
        read(f"{header}\n1,2\n2,3\n")


@pytest.mark.parametrize("header", ["winner,loser", "pre_id,post_id", "paper,cited_paper"])
def test_opposite_roles_are_one_kind(header):
    assert read(f"{header}\n1,2\n2,3\n").nodes.tolist() == ["1", "2", "3"]


@pytest.mark.parametrize("count", [2, 20_000])
@pytest.mark.parametrize(("encoding", "bad"), [("cp1252", b"\x81"), ("utf-16be", b"\xdc\0")])
def test_a_byte_outside_a_named_encoding_has_its_line(count, encoding, bad):
    data = ("1,2\r\n" * count).encode(encoding) + bad + ",3\r\n".encode(encoding)
    with pytest.raises(InputError, match=f"line {count + 1}: the text is not {encoding}"):
        dwalks.read_graph(io.BytesIO(data), encoding=encoding)


def test_a_file_that_was_opened_in_the_wrong_encoding():
    with pytest.raises(InputError, match="opened in the wrong encoding"):
        dwalks.read_graph(io.TextIOWrapper(io.BytesIO(b"Zo\xeb,b\n"), "utf-8"))


@pytest.mark.parametrize("text", ["3\n1 2\n2 3\n", "3 3 2\n1 2\n2 3\n", "3 2\n1 2 1\n2 3 1\n"])
def test_a_first_line_of_counts_of_another_width(text):
    with pytest.raises(InputError, match="numbers of nodes and edges; say --header"):
        read(text)
    assert arcs(read(text, header=True)) == {("1", "2"): 1, ("2", "3"): 1}


def test_an_empty_edge_list_has_an_error_of_its_own(tmp_path):
    pd.DataFrame({"source": [1], "target": [2]})[:0].to_parquet(tmp_path / "a.parquet")
    for file in (named(""), named("source,target\n"), tmp_path / "a.parquet"):
        with pytest.raises(NoEdgesError):
            dwalks.read_graph(file)


def test_a_model_is_no_graph(tmp_path):
    dwalks.classify(CLUB, {0: "a", 33: "b"}).model.save(tmp_path / "a.npz")
    with pytest.raises(InputError, match="this is a model"):
        dwalks.read_graph(tmp_path / "a.npz")


@pytest.mark.parametrize(
    "text",
    [
        "0 2\n3 0\n",
        "0,1,2\n0,2,1\n2,0,5\n1,5,0\n",
        "5 3 0 1\n4 0 0 1\n1 1 0 5\n",
        "0,0.5\n0.5,0\n",
        "1 1\n1 0\n",
        "1.5 2\n2 1\n",
        "1 2 0.0\n3 1 1\n1 4 2\n",
    ],
)
def test_a_narrow_square_of_numbers_may_be_a_matrix(text):
    with pytest.raises(InputError, match="--format matrix"):
        read(text)
    assert read(text, format="matrix", bipartite=True).nodes[0] == "row:0"


def test_a_matrix_below_the_numbers_that_pandas_gives_columns():
    graph = read(pd.DataFrame(MATRIX).to_csv(index=False), format="matrix")
    assert graph.to_scipy().toarray().tolist() == MATRIX.tolist()


@pytest.mark.parametrize("text", ["1 2\n3 4\n", "5,2\n2,7\n", "2 1\n1 3\n", "3\t0\n0\t4\n"])
def test_two_rows_of_two_numbers_are_not_read_in_silence(text):
    edges = arcs(read(text, source=1, target=2))
    with pytest.warns(DwalksWarning, match=r"list of edges.*--format matrix"):
        assert arcs(read(text)) == edges == {(row[0], row[2]): 1 for row in text.splitlines()}
    assert read(text, format="matrix").nodes.tolist() == ["0", "1"]


@pytest.mark.parametrize("text", ["0 1\n1 2\n", "1 2\n1 3\n", "0 1\n1 0\n", "u,v\n5,2\n2,7\n"])
def test_two_ordinary_edges_need_no_warning(text):
    assert read(text).edge_count == 2


def test_a_small_square_in_parquet_is_not_read_in_silence(tmp_path):
    pd.DataFrame({"0": [5, 2], "1": [2, 7]}).to_parquet(tmp_path / "a.parquet")
    with pytest.warns(DwalksWarning, match=r"list of edges.*dwalks.Graph"):
        assert dwalks.read_graph(tmp_path / "a.parquet").nodes.tolist() == [2, 5, 7]


def test_three_rows_of_three_numbers_are_not_read_in_silence():
    with pytest.warns(DwalksWarning, match=r"list of edges.*--format matrix"):
        assert read("1 2 3\n4 5 6\n7 8 9\n").edge_count == 3
    assert read("1 2 3\n4 5 6\n7 8 9\n", source=1, target=2).edge_count == 3


@pytest.mark.parametrize(
    "text",
    [
        "a pp b red\n",
        "a b pp\nb c pd\n",
        "a b 0.5\nc d 2\n",
        "lone\na pp b 5\nb pp c 7\n",
        "a pp b\nb pp c 0.5\n",
    ],
)
def test_a_tiny_sif_file_with_an_attribute(text):
    with pytest.raises(InputError, match=r"may be an attribute.*--format sif"):
        read(text, "a.sif")
    assert read(text, "a.sif", format="sif").edge_count > 1


def test_ids_that_have_lost_digits_are_refused(tmp_path):
    pytest.importorskip("openpyxl")
    edges = pd.DataFrame({"from": [2**53, 2**53 + 1], "to": [1, 2], "time": [2**60] * 2})
    edges.to_excel(path := tmp_path / "a.xlsx", index=False)
    for file in (
        path,
        named(edges.astype(float).mul(10).to_csv()),
        named("1.23457E+11,7\n8,9\n7,8\n"),
    ):
        with pytest.raises(InputError, match=r"has lost digits.*as text"):
            dwalks.read_graph(file)
    edges.astype({"from": str}).to_excel(path, index=False)
    assert dwalks.read_graph(path).nodes.tolist() == [str(2**53), "1", str(2**53 + 1), "2"]


def test_a_symmetric_matrix_market_file_may_have_two_sides():
    text = "%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 1 5\n2 1 3\n"
    assert arcs(read(text, bipartite=True)) == {
        ("row:1", "column:1"): 5,
        ("row:2", "column:1"): 3,
        ("row:1", "column:2"): 3,
    }


def test_the_other_end_of_a_skipped_edge_stays_in_parquet(tmp_path):
    pd.DataFrame({"source": ["a", "c"], "target": ["b", "-"]}).to_parquet(tmp_path / "a.parquet")
    graph = dwalks.read_graph(tmp_path / "a.parquet", missing="-")
    assert (graph.nodes.tolist(), graph.edge_count) == (["a", "b", "c"], 1)


def test_an_adjacency_list_with_weights_is_refused(tmp_path):
    (tmp_path / "a.adjlist").write_text("1 2:0.5 3:1.5\n2 3:0.25\n")
    with pytest.raises(dwalks.InputError, match="a neighbour with a weight"):
        dwalks.read_graph(tmp_path / "a.adjlist")
