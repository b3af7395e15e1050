"""Labels from files."""

import io

import networkx as nx
import pandas as pd
import pytest

import dwalks
from dwalks import DwalksWarning, InputError

pytestmark = pytest.mark.filterwarnings("error::dwalks.DwalksWarning")

GRAPH = dwalks.Graph.from_edges(list("abcd"), list("bcde"))
LABELS = {"a": "red", "b": "red", "c": "blue", "d": "blue"}


def labels(text, graph=GRAPH, **options):
    return dwalks.read_labels(io.StringIO(text), graph=graph, **options)


def table(template, header=""):
    rows = enumerate(LABELS.items())
    return header + "".join(template.format(i=i, n=node, c=name) for i, (node, name) in rows)


CSV = table("{n},{c}\n")
FORMS = {
    "no header": CSV,
    "spaces": table("{n}  {c}\n"),
    "usual names": "Node ID,Class\n" + CSV,
    "one usual name": "id,year\n" + CSV,
    "unusual names": "customer,segment\n" + CSV,
    "another order": table("{c},{n}\n", "label,node\n"),
    "another order, one usual name": table("{c},{n}\n", "colour,node\n"),
    "another order, unusual names": table("{c},{n}\n", "segment,Kunde\n"),
    "padded title": "Report,\n,\ncustomer,segment\n" + CSV,
    "title with no blank line": "Report,\ncustomer,segment\n" + CSV,
    "underlined": "customer,segment\n--------,-------\n" + CSV,
    "markdown with an empty cell": table("|{n}|{c}|\n", "|node|label|\n|---|---|\n") + "|a||\n",
    "units": "node,label\n[id],[text]\n" + CSV,
    "remarks": table("{n},{c},checked\n", "account,segment,Remarks\n"),
    "a header in a comment": table("{c}\t{n}\n", "# class\tnode\n"),
    "a comment as wide as the rows": table("{n} {c}\n", "#my labels\n"),
    "a blank line after the first row": CSV.replace("\n", "\n\n", 1),
    "pandas": table("{i},{n},{c}\n", ",node,label\n"),
    "pandas with unusual names": table("{i},{n},{c}\n", ",customer,segment\n"),
    "pandas series": ",0\n" + CSV,
    "pandas series with a name": ",segment\n" + CSV,
    "pandas with the nodes as its index": table("{n},{c},0.5\n", ",label,confidence\n"),
    "r write.table": table('"{i}" "{n}" "{c}"\n', '"customer" "segment"\n'),
    "r with the nodes as row names": table('"{n}" "{c}"\n', '"segment"\n'),
    "our own output": table("{n},{c},1.0,seed\n", "node,label,confidence,status\n"),
    "repeated rows": CSV + "a,red\nc,\n",
}


@pytest.mark.parametrize("text", FORMS.values(), ids=FORMS)
def test_forms(text):
    assert list(labels(text).items()) == list(LABELS.items())


@pytest.mark.parametrize("row", ["e,", "e\t", "e ", "e"])
def test_an_empty_label_is_none(row):
    sep = row[1:] or "\t"
    assert labels(CSV.replace(",", sep) + row + "\n") == LABELS | {"e": None}


def test_nodes_that_look_like_comments():
    found = labels("#once;give\n@nodes;give\n#bits;7024\n", None)
    assert found == {"#once": "give", "@nodes": "give", "#bits": "7024"}


def test_labels_may_start_far_down():
    blanks = {f"John Smith {number}": None for number in range(3000)}
    assert labels("".join(f"{node},\n" for node in blanks) + CSV) == blanks | LABELS


def test_a_first_row_is_data_if_its_node_or_its_class_is_known():
    assert labels("e,green\n" + CSV)["e"] == "green"
    assert labels("user,red\n" + CSV)["user"] == "red"
    assert labels("z,\n" + CSV)["z"] is None
    assert labels("z,green\n" + CSV, header=False)["z"] == "green"
    assert labels("e,red\n" + CSV, header=True) == LABELS


def test_a_first_row_without_a_graph():
    assert labels(CSV, None) == labels("id,year\n" + CSV, None) == LABELS
    assert labels("page,topic\n1,x\n2,y\n3,z\n", None) == {"1": "x", "2": "y", "3": "z"}
    assert labels("a,red\nb,blue\n", None) == {"a": "red", "b": "blue"}
    with pytest.raises(InputError, match=r"line 1.*graph=.*header=True"):
        labels("customer,segment\n" + CSV, None)


@pytest.mark.parametrize("marker", ["unknown", "NA", "?", "-1", "-1.0", "N/A", "None", "Unlabeled"])
def test_a_marker_is_ambiguous_until_it_is_settled(marker):
    text = f"{CSV}e,{marker}\n"
    with pytest.raises(InputError, match=r"line 5.*--unlabelled") as raised:
        labels(text)
    assert marker in str(raised.value)
    assert labels(text, unlabelled=marker) == LABELS | {"e": None}
    for none in ("", [], [""]):
        assert labels(text, unlabelled=none) == LABELS | {"e": marker}


def test_any_classes_can_be_markers():
    assert labels("a,0\nb,-1\nc,2\n", unlabelled=[0, -1]) == {"a": None, "b": None, "c": "2"}


def test_minus_one_and_one_are_classes():
    assert labels("a,-1\nb,+1\nc,\n") == {"a": "-1", "b": "+1", "c": None}


def test_classes_that_look_alike():
    assert set(labels("a,caf\u00e9\nb,cafe\u0301\n").values()) == {"caf\u00e9"}
    with pytest.warns(DwalksWarning, match="'red' and 'Red'"):
        assert labels(CSV + "e,Red\n")["e"] == "Red"


def test_nodes_take_the_type_of_the_graph():
    numbered = dwalks.Graph.from_edges([-3, 7], [7, 2**53 + 1])
    found = labels(f"-3,x\n7.0,y\n{2**53 + 1},y\nstray,x\n", numbered)
    assert found == {-3: "x", 7: "y", 2**53 + 1: "y", "stray": "x"}
    assert labels('"(0, 1)",x\n2,y\n', nx.Graph([((0, 1), 2)])) == {(0, 1): "x", 2: "y"}
    assert labels("7,1\n007,2\n", None) == {"7": "1", "007": "2"}
    with pytest.raises(InputError, match="node 7 is labelled 'y', but 'x'"):
        labels("7,x\n007,y\n", numbered)


def test_columns_can_be_chosen():
    text = table("{i},{c},Oslo,{n}\n", "id,team,city,who\n")
    assert labels(text, node="who", label="Team") == labels(text, node=4, label=2) == LABELS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("node,label\n", "no rows"),
        ("a,\nb,\n", "two columns|no node has a label"),
        ("node,label\na,\n", "no node has a label"),
        (CSV + "a,blue\n", "line 5: node 'a' is labelled 'blue', but 'red' on line 1"),
        (CSV + ",blue\n", "line 5.*no node"),
        (CSV + "e", "line 5.*1 cell"),
        ("a red\nb deep blue\nc red\n", "line 2.*quotes"),
        ("n_a,red\nn_b,blue\n", "'n_a', 'n_b'.*'a', 'b'"),
        (table("{c},{n}\n"), "other way round.*--node"),
        (table("{n},Oslo,{c}\n", "id,city,team\n"), "'city' and 'team'.*--label"),
        (table("{n},Oslo,{c}\n"), "column 2 and column 3.*--label"),
        (table("{n},Name {i},{c}\n", "Id,Label,team\n"), "'Label' and 'team'"),
        (table("{n},Mill,,{c}\n", "Id,Label,timeset,Group\n"), "'Group'.*--label"),
        (table("{n},Name {i}\n", "Id,Label\n"), "captions.*--label"),
        (table("{n},,{i}\n", "Id,Label,modularity_class\n"), "'Label' and 'modularity_class'"),
    ],
)
def test_refusals_name_their_cause(text, message):
    with pytest.raises(InputError, match=message):
        labels(text)


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("kind", [int, str])
@pytest.mark.parametrize(
    ("text", "classes"),
    [
        ("5\n5\n8\n", ["5", "5", "8"]),
        ("label\nred\nred\nblue\n\n", ["red", "red", "blue"]),
        ("topic\n5\n5\n8\n", ["5", "5", "8"]),
        ("Deep Sea\nDeep Sea\nLand\n", ["Deep Sea", "Deep Sea", "Land"]),
        ("\nred\n\n", [None, "red", None]),
    ],
)
def test_one_label_a_line(first, kind, text, classes):
    nodes = [kind(first + at) for at in range(3)]
    found = labels(text, dwalks.Graph.from_edges(nodes[:0:-1], nodes[1::-1]))
    assert [found.get(node) for node in nodes] == classes


def test_one_label_a_line_needs_a_line_for_each_numbered_node():
    with pytest.raises(InputError, match="4 labels, one a line, for the nodes 1 to 3"):
        labels("5\n5\n8\n8\n", dwalks.Graph.from_edges([1, 2], [2, 3]))
    with pytest.raises(InputError, match="two columns"):
        labels("5\n5\n8\n8\n8\n")


@pytest.mark.parametrize(
    "index", [pd.RangeIndex(1, 4, name="node"), pd.RangeIndex(1, 4), pd.RangeIndex(3)]
)
def test_a_parquet_index_that_is_only_in_the_metadata(index, tmp_path):
    pd.DataFrame({"label": ["x", None, "y"]}, index).to_parquet(tmp_path / "labels.parquet")
    graph = dwalks.Graph.from_edges(index[:2], index[1:])
    found = dwalks.read_labels(tmp_path / "labels.parquet", graph=graph)
    assert found == dict(zip(index, ["x", None, "y"], strict=True))


PATH = dwalks.Graph.from_edges(range(5), range(1, 6))


@pytest.mark.parametrize("header", ["", "label\n"])
def test_a_first_label_above_a_blank_line_is_no_title(header):
    assert labels(header + "green\n\n\n\nblue\nblue\n", PATH) == {0: "green", 4: "blue", 5: "blue"}


def test_an_unusual_header_does_not_make_up_for_a_blank_line():
    text = "club\nblue\nred\nblue\n\nred\nred\n"
    with pytest.raises(InputError, match="--header"):
        labels(text, PATH)
    assert labels(text, PATH, header=True) == {0: "blue", 1: "red", 2: "blue", 4: "red", 5: "red"}


def test_row_numbers_from_one_do_not_shift_nodes_from_zero():
    text = '"","x"\n' + "".join(f'"{at + 1}",{"ab"[at // 3]}\n' for at in range(6))
    with pytest.raises(InputError, match="from 0 to 5, but column 1 counts from 1"):
        labels(text, PATH)
    assert labels(text, PATH, node=1)[3] == "a"
    assert labels(text.replace('"6"', '"0"'), PATH)[0] == "b"


def test_one_hot_labels_name_no_nodes():
    with pytest.raises(InputError, match="column 1 repeats its values"):
        labels("1 0\n0 1\n" * 3, PATH)


def test_minus_one_as_numpy_writes_it_is_a_marker():
    text = "".join(f"{label:.18e}\n" for label in [0, -1, -1, -1, 1, 1])
    with pytest.raises(InputError, match="may be a class"):
        labels(text, PATH)
    assert [node for node, name in labels(text, PATH, unlabelled=-1).items() if name] == [0, 4, 5]


@pytest.mark.parametrize(
    "classes", [[2.0, None, 1.0], [0.5, None, 1.0], [True, None, False], [9, 7, 9], ["b", "", "a"]]
)
def test_classes_in_parquet_keep_their_type_and_order(classes, tmp_path):
    pd.DataFrame({"node": [0, 1, 2], "label": classes}).to_parquet(path := tmp_path / "a.parquet")
    expected = [None if name == "" else name for name in classes]
    assert repr(dwalks.read_labels(path, graph=PATH)) == repr(dict(enumerate(expected)))
    names = [name for name in dict.fromkeys(expected) if name is not None]
    assert repr([*dwalks.read_sets(path, graph=PATH, label="label", weight="none")]) == repr(names)
