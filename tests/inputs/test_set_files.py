"""Sets from files."""

import gzip
import io

import pandas as pd
import pytest

import dwalks
from dwalks import InputError

pytestmark = pytest.mark.filterwarnings("error::dwalks.DwalksWarning")

GRAPH = dwalks.Graph.from_edges([*"abcd", "New York"], [*"bcde", "Lyon, FR"])


def sets(text, graph=GRAPH, name="genes.txt", **options):
    file = io.StringIO(text)
    file.name = name
    return dwalks.read_sets(file, graph=graph, **options)


SETS = {"repair": ["b", "a"], "growth": ["a", "z"]}
GMT = "repair\tna\tb\ta\tb\t\ngrowth\thttps://example.org/x\ta\t\tz\n"


@pytest.mark.parametrize(
    "text",
    [
        "b repair\na growth\na repair\nz growth\nb repair\n",
        "node,set\nb,repair\na,growth\nc,\na,repair\nz,growth\n",
        "pathway\tgene\nrepair\tb\nrepair\ta\ngrowth\ta\ngrowth\tz\n",
        "suspect,case\nb,repair\na,growth\na,repair\nz,growth\n",
        "Details,,Values\ngene,set,pvalue\nb,repair,0.1\na,growth,0.2\na,repair,0.3\nz,growth,0.4\n",
        GMT,
        "repair,b,a,b\ngrowth,a,z\n",
        "repair\tb\ta\ngrowth\ta\tz\n",
        "repair\tDNA repair\tb\ta\ngrowth\tCell growth\ta\tz\n",
        "repair\tb,a\ngrowth\ta, z\n",
        'set,members\nrepair,"b,a"\ngrowth,"a,z"\n',
        "Term\tCombined Score\tGenes\nrepair\t2.5\tb;a\ngrowth\t0.5\ta;z\n",
        "gene,set,pvalue\nb,repair,0.1\na,growth,0.2\na,repair,0.3\nz,growth,0.4\n",
        "repair\t\tb\ta\ngrowth\t\ta\tz\n",
    ],
)
def test_forms_of_sets(text):
    assert list(sets(text).items()) == list(SETS.items())


def test_gmt_files(tmp_path):
    path = tmp_path / "sets.GMT.gz"
    path.write_bytes(gzip.compress(b"# note\nNA\tx\t1\t2\r\nempty\tx\r\n#tag\tx\t9\r\n"))
    graph = dwalks.Graph.from_edges([1], [2])
    assert dwalks.read_sets(path, graph=graph) == {"NA": [1, 2], "empty": [], "#tag": [9]}
    path.write_text("one,two,three\n")
    with pytest.raises(InputError, match=r"sets.GMT.gz, line 1.*tabs"):
        dwalks.read_sets(path)


def test_sets_that_are_refused():
    with pytest.raises(InputError, match="line 3: the set 'repair' is also on line 1"):
        sets(GMT + "repair\tna\tc\n")
    with pytest.raises(InputError, match="other way round"):
        sets("repair,a\nrepair,b\n")


@pytest.mark.parametrize("graph", [GRAPH, None])
@pytest.mark.parametrize("top", ["", "gene\n", "# my list\n", "Gene Symbol\r\n\r\n"])
def test_one_id_a_line_is_one_set(top, graph):
    assert sets(top + "b\nNew York\na\nb\n", graph) == {"genes": ["b", "New York", "a"]}


def test_one_set_as_pandas_writes_it():
    assert sets(pd.Series(["b", "a"]).to_csv()) == {"genes": ["b", "a"]}


def test_ids_with_commas_stay_whole():
    for graph in (GRAPH, None):
        assert sets("node\tset\nLyon, FR\tx\n", graph) == {"x": ["Lyon, FR"]}
    assert sets("set\tmembers\nx\ta,b\n", None) == {"x": ["a", "b"]}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("genes.tsv", "gene\tscore\na\t0.5\nb\t2\n"),
        ("genes.csv", "a;0,5\nb;2\n"),
        ("x.csv", "set,node,weight\ngenes,a,0.5\ngenes,b,2\n"),
        ("x.txt", "a genes 0.5\nb genes 2\n"),
        ("x.gmt", "genes\t\ta,0.5\tb,2.0\t\n"),
        ("x.txt", "genes\t\ta,0.5\tb,2.0\n"),
        ("x.gmt", "genes\ta,0.5\tb,2\n"),
    ],
)
def test_scores_are_weights(name, text):
    assert sets(text, name=name) == {"genes": {"a": 0.5, "b": 2}}
    assert sets(text, name=name, weight="none") == {"genes": ["a", "b"]}


def test_scores_in_parquet(tmp_path):
    pd.DataFrame({"gene": ["a", "b"], "score": [3, 2]}).to_parquet(tmp_path / "genes.parquet")
    assert dwalks.read_sets(tmp_path / "genes.parquet") == {"genes": {"a": 3, "b": 2}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gene,pvalue\na,0.01\nb,1e-5\n", "'pvalue'.*--weight 2 or --weight none"),
        ("a 5\nb 3\nc 9\n", "a set of its own.*--label 2.*--weight 2"),
        ("gene,score\na,-0.5\nb,1\n", "line 2.*negative"),
        ("gene,score\na,0.5\na,1\n", "line 3: 'a' has the weights 0.5 and 1.0"),
    ],
)
def test_doubtful_scores_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        sets(text)


def test_a_description_that_names_the_set_is_no_member():
    assert sets("a\ta\tb\nc\tc\td\n", name="targets.gmt") == {"a": ["b"], "c": ["d"]}


@pytest.mark.parametrize("graph", [GRAPH, None])
def test_members_as_pandas_writes_lists(graph):
    frame = pd.DataFrame({"set": list(SETS), "members": list(SETS.values())})
    assert sets(frame.to_csv(index=False), graph) == SETS


@pytest.mark.parametrize(
    "text", ["a\n\nb\nc\n", "Hits\n\na\nb\nc\n", '"x"\na\nb\nc\n', "0\na\nb\nc\n"]
)
def test_one_id_a_line_has_all_its_members_and_no_header(text):
    assert sets(text) == {"genes": ["a", "b", "c"]}


def test_a_table_whose_last_column_holds_the_members_is_no_gmt():
    assert sets("score,set,gene\n0.5,repair,a\n2,repair,b\n") == {"repair": {"a": 0.5, "b": 2}}


@pytest.mark.parametrize("nodes", [50, 10_000])
@pytest.mark.parametrize("kind", [int, str])
def test_many_rows_and_sets_with_repeats(nodes, kind):
    rows = [(kind(at * at % nodes), f"set {at * 7 % 300}") for at in range(20_000)]
    expected = {}
    for node, name in rows:
        expected.setdefault(name, {})[node] = None
    graph = dwalks.Graph.from_edges([kind(0)], [kind(1)])
    found = sets("node,set\n" + "".join(f"{node},{name}\n" for node, name in rows), graph)
    assert list(found.items()) == [(name, list(own)) for name, own in expected.items()]


def test_a_name_that_is_merged_down_its_rows_holds_for_them_all(tmp_path):
    table = pd.DataFrame({"set": list("aaabb"), "gene": list("vwxyz"), "note": "none"})
    table.set_index(["set", "gene"]).to_excel(path := tmp_path / "sets.xlsx")
    assert dwalks.read_sets(path) == {"a": ["v", "w", "x"], "b": ["y", "z"]}
    with pytest.warns(dwalks.DwalksWarning, match="merged cell"):
        dwalks.read_sets(io.StringIO("set,gene\na,v\n,w\n,x\nb,y\n,z\n"))
