import io
import re
from itertools import combinations, pairwise
from urllib.parse import unquote

import networkx
import numpy as np
import pandas
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import causalkit as ck
from causalkit.graph.edges import MARKS
from causalkit.graph.formats import parse_graph
from causalkit.graph.formats.files import FORMATS

READ = [name for name, each in FORMATS.items() if each.read and name != "bif"]
HOSTILE = [
    *("", " ", "a b", "a.b", " a", "a\nb", "a\r", "a;b", "a,b", "(a)", "[a]", 'a"b', "a\\", "'"),
    *("=1+1", "'=1", "-->", "1.", "0", "1", "NA", "graph", "%20", '\'"a"', "\ufeffa", "größe"),
    *("Graph Edges:", "source", "target", "}", "x:1", "&amp;", "<b>", "\x00", "#", "//", "日本"),
]
NAMES = st.lists(
    st.sampled_from(HOSTILE) | st.text(max_size=5), min_size=1, max_size=6, unique=True
)
CHAIN = ck.Graph.from_edges([("a", "b"), ("b", "c")])
EVERY_MARK = ck.Graph.from_edges([*zip("abcd", "bcde", MARKS["pag"], strict=True)])


@st.composite
def graphs(draw):
    names, kind = draw(NAMES), draw(st.sampled_from(list(MARKS)))
    marks = st.sampled_from([None, *MARKS["dag" if kind == "cpdag" else kind]])
    edges = [(a, b, mark) for a, b in combinations(names, 2) if (mark := draw(marks))]
    return ck.Graph(names, edges).cpdag() if kind == "cpdag" else ck.Graph(names, edges, kind)


ALL_HOSTILE = ck.Graph(HOSTILE, pairwise(HOSTILE[:-1]))


@pytest.mark.parametrize("format", READ)
@given(graph=graphs())
@example(graph=ALL_HOSTILE)
def test_round_trip_through_a_file(format, graph, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "graph"
    try:
        ck.write_graph(graph, path, format)
    except ck.GraphError as error:
        assert graph.kind != "dag" and f"A {format} matrix cannot hold" in str(error)
        return
    back = ck.read_graph(path, None if FORMATS[format].recognise else format)
    assert (set(back.nodes), back.edges) == (set(graph.nodes), graph.edges)
    if format in ("json", "tetrad") or (format == "dagitty" and graph.kind != "pdag"):
        assert (back.nodes, back.kind) == (graph.nodes, graph.kind)


@given(graphs())
@example(ALL_HOSTILE)
def test_networkx_reads_the_graphml_back(graph):
    text = ck.write_graph(graph, format="graphml")
    read = networkx.read_graphml(io.BytesIO(text.encode()))
    originals = {node: unquote(name) for node, name in read.nodes(data="original") if name}
    assert ck.Graph.from_networkx(networkx.relabel_nodes(read, originals)) == graph


@given(graphs())
@example(ALL_HOSTILE)
def test_names_stay_text_in_drawings(graph):
    dot = re.sub(r'"(\\.|[^"\\])*"', "N", ck.write_graph(graph, format="dot")).splitlines()
    assert [re.sub(r" \[.*\]", "", line) for line in dot[2:-1]] == (
        ["  N;"] * len(graph.nodes) + ["  N -> N;"] * len(graph.edges)
    )
    labels = re.findall(r'n\d+\["([\w #;]+)"\]\n', ck.write_graph(graph, format="mermaid"))
    names = [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) for label in labels]
    assert names == [name or " " for name in graph.nodes]


def test_drawings_tell_the_marks_apart():
    assert ck.write_graph(EVERY_MARK, format="dot").splitlines()[-5:-1] == [
        '  "a" -> "b";',
        '  "b" -> "c" [dir=both];',
        '  "c" -> "d" [dir=both, arrowtail=odot];',
        '  "d" -> "e" [dir=both, arrowtail=odot, arrowhead=odot];',
    ]
    assert '"a" -> "b" [dir=none]' in ck.write_graph(CHAIN.cpdag(), format="dot")
    links = [
        line.split()[1] for line in ck.write_graph(EVERY_MARK, format="mermaid").splitlines()[-4:]
    ]
    assert links == ["-->", "<-->", '-.->|"o-#62;"|', "o--o"]


def test_a_dot_label_shows_the_name_as_it_is():
    assert r'[label="&amp;lt;\\N"]' in ck.write_graph(ck.Graph([r"&lt;\N"], []), format="dot")


def test_a_pag_of_arrows_alone_stays_a_pag():
    assert ck.read_graph([[0, 2], [3, 0]], "pcalg-pag").kind == "pag"


def test_no_cell_is_a_formula():
    for format in ("edges", "pcalg"):
        text = ck.write_graph(ck.Graph.from_edges([("=A1", "@b"), ("+c", "-d")]), format=format)
        assert not re.search(r"(^|,)[=@+-]\w", text, re.MULTILINE)


def test_lavaan_states_the_dag_and_nothing_else():
    graph = ck.Graph.from_edges(
        [("a b", "y"), ("NA", "y"), ("NA", "2nd")], ["a b", "NA", "y", "2nd", "a.b"]
    )
    lines = ck.write_graph(graph, format="lavaan").splitlines()
    assert '# a.b.1 is the column "a b"' in lines
    assert [line for line in lines if line[0] != "#"] == [
        "y ~ NA. + a.b.1",
        "X2nd ~ NA.",
        "a.b.1 ~~ a.b.1 + 0*NA. + 0*a.b",
        "NA. ~~ NA. + 0*a.b",
        "a.b ~~ a.b",
        "y ~~ y + 0*X2nd",
        "X2nd ~~ X2nd",
    ]
    assert "b ~~" not in ck.write_graph(CHAIN, format="lavaan")
    assert "a choice, not a finding" in ck.write_graph(CHAIN.cpdag(), format="lavaan")


def test_names_stay_text_in_lavaan():
    lines = ck.write_graph(ALL_HOSTILE, format="lavaan").splitlines()
    assert all(re.fullmatch(r"[\w. ~+*]+|#[^'\\;]*", line) for line in lines)
    renamed = {unquote(name) for name in re.findall(r'is the column "(.*)"', "\n".join(lines))}
    assert renamed == set(HOSTILE) - {"a.b", "graph", "größe", "source", "target", "日本"}


@pytest.mark.parametrize("format", ["networkx", "gcastle", "lingam", "pcalg"])
def test_a_pag_is_refused_where_a_dag_is_needed(format):
    with pytest.raises(ck.GraphError, match="hidden causes"):
        ck.write_graph(ck.Graph("ab", [("a", "b")], "pag"), format=format)


@pytest.mark.parametrize(
    ("convention", "mark", "there", "back"),
    [
        ("networkx", "-->", 1, 0),
        ("gcastle", "---", 1, 1),
        ("flopsearch", "-->", 1, 0),
        ("flopsearch", "---", 2, 2),
        ("lingam", "-->", 0, 1),
        ("pcalg", "-->", 0, 1),
        ("pcalg-pag", "-->", 2, 3),
        ("pcalg-pag", "o->", 2, 1),
        ("pcalg-pag", "<->", 2, 2),
        ("causal-learn", "-->", -1, 1),
        ("causal-learn", "---", -1, -1),
        ("causal-learn", "o->", 2, 1),
        ("causal-learn", "<->", 1, 1),
    ],
)
def test_matrix_conventions(convention, mark, there, back):
    graph, matrix = ck.Graph.from_edges([("b", "a", mark)], "ba"), [[0, there], [back, 0]]
    assert ck.to_matrix(graph, convention).tolist() == matrix
    assert ck.read_graph(matrix, convention, nodes="ba").edges == graph.edges
    assert ck.read_graph(pandas.DataFrame(matrix, columns=[*"ba"]), convention).edges == graph.edges


@pytest.mark.parametrize(
    ("format", "text"),
    [
        (None, "Graph Nodes:\n(a),b,[c]\n\nGraph Edges:\nb <-- a dd nl\n2. b --> c\n3. a ... c"),
        (None, "Graph Nodes:\na;b\nGraph Edges:\n1. a --> b [a --> b]:0.7;[no edge]:0.3\n\n"
         "2. b --> c\n\nAmbiguous triples (about which\nwe know nothing):\n<a, b, c>"),
        (None, 'strict DAG "my model" { bb="0,0,1,1" a [exposure,pos="1,2"] c <- b <- a }'),
        (None, "dag{a->b[beta=-0.3];b->c}"),
        (None, "dag{a -> {b} {{b} -> c}}"),
        ("dagitty", "a->b b->c"),
        (None, "From,To\na,b\n\nb, c\n"),
        (None, "My graph;\n;\nweight;effect;cause;\n0,5;b;a;\n1;c;b;\n"),
        (None, '"","from","to"\n"1","a","b"\n"2","b","c"\n'),
        (None, "source\ttarget\ttype\nb\ta\t<-\nb\tc\tDirected\n"),
        ("networkx", "a,b,c\n0,-0.5,0\n0,0,2\n0,0,0\n"),
        ("networkx", "Weights;;;\n;a;b;c\nb;0;0;1,5\nc;0;0;0\na;0;0,5;0,0\n;;;\n"),
        ("networkx", "a b c\na 0 1 0\nb 0 0 1\nc 0 0 0\n"),
        ("pcalg", '"";"a";"b";"c"\n"1";FALSE;FALSE;FALSE\n"2";TRUE;FALSE;FALSE\n"3";0;1;0\n'),
        (None, '{"edges": [{"source": "a", "target": "b"}, {"source": "b", "target": "c"}]}'),
    ],
)  # fmt: skip
def test_files_as_others_write_them(format, text):
    assert parse_graph(text, format) == CHAIN


def test_dagitty_groups_and_marks():
    graph = parse_graph("dag { a -> { b c -> d } e }")
    assert graph == ck.Graph("abcde", [*zip("aaac", "bcdd", strict=True)])
    assert parse_graph("pag { a -> b <-> c d <-@ c d @-@ e }") == EVERY_MARK
    assert parse_graph("mag { a -> b }").kind == "pag"


def test_a_pair_listed_both_ways_is_undirected():
    assert parse_graph("from,to\na,b\nb,a\nb,c\nc,b") == CHAIN.cpdag()


def test_a_bare_matrix_from_numpy(tmp_path):
    np.savetxt(tmp_path / "m.txt", [[0, 0], [-0.7, 0]])
    assert ck.read_graph(tmp_path / "m.txt", "lingam").edges == (("x0", "x1", "-->"),)
    assert ck.read_graph(tmp_path / "m.txt", "lingam", kind="pdag").kind == "pdag"


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        (None, "0,1\n0,0", "name its convention"),
        (None, "Graph Nodes:\na;b\n\nGraph Edges:\n1. a --> blood pressure", "Line 5: expected"),
        (None, "Graph Nodes:\na;b\n\nGraph Edges:\n\na -> b", "Line 6: expected"),
        (None, "Graph Nodes:\na;b\n\nGraph Edges:\n1. a o-- b", "selection bias"),
        (None, "Graph Nodes:\na;b\n", "'Graph Edges:'"),
        (None, "dag { a -> b -> a }", "Two edges"),
        (None, "dag { a -> b -> c -> a }", "cycle"),
        (None, "mag { a -- b }", "selection bias"),
        (None, "dag {\na -> b\n-> }", "Line 3: expected a name"),
        (None, "dag { a -> b", "not the end"),
        (None, "digraph { a -> b [dir=none] }", "DOT"),
        (None, "dag " + "{" * 101 + "a" + "}" * 101, "nested over 100"),
        (None, "dag{{%s}->{%s}}" % ((" ".join(map(str, range(1500))),) * 2), "over 2,000,000"),
        (None, '{"edges": ' + "[" * 100_000, "nested too deeply"),
        (None, '{"edges": [1]}', "'source' and a 'target'"),
        (None, "from,to\na,b,c", "Line 2: the header has 2 cells"),
        (None, "from,to\na,b\nA footnote", "Line 3: the header has 2 cells"),
        (None, "from,to\n", "no variables"),
        ("lingam", "0,nan\n0,0", "NaN"),
        (None, "from,to,mark\na,b,=>", "Line 2: Unknown mark"),
        (None, "from,to\n,b", "Line 2: an edge needs both"),
        ("edges", "a,b\nb,c", "needs a header"),
        ("pcalg", ",a,b\nB,0,1\na,0,0", "same names. See 'B', 'b'"),
        ("pcalg", "a,b\n0,2\n0,0", "entries 2 and 0 between 'a' and 'b'"),
        ("pcalg", "a,b\n1,0\n0,0", "to itself"),
        ("pcalg", "a,a\n0,0\n0,0", "listed twice"),
        ("pcalg", "a,b\n0,x\n0,0", "Line 2.*'x'"),
        ("pcalg", "a,b\n0\n0,0", "Line 2: 1 numbers"),
        ("networkx", "a,b\n0,1\n1,0", "entries 1 and 1"),
        ("dot", "digraph {}", "written, but not read"),
        ("tetrod", "", "Did you mean 'tetrad'"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals_name_the_cause(format, text, message):
    with pytest.raises(ck.CausalKitError, match=message):
        parse_graph(text, format)


def test_nesting_up_to_the_limit_is_read():
    assert parse_graph("dag " + "{" * 100 + "a" + "}" * 100).nodes == ("a",)


@pytest.mark.parametrize("format", ["json", "tetrad", "dagitty", "edges", "causal-learn"])
@settings(max_examples=150)
@given(st.data())
def test_damaged_files_raise_only_our_errors(format, data):
    text = ck.write_graph(EVERY_MARK, format=format)
    pieces = st.sampled_from([*HOSTILE, *'{}[]",=\n', "null", "1e999", "nan"]) | st.text(max_size=2)
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(text)))
        text = text[:start] + data.draw(pieces) + text[start + data.draw(st.integers(0, 30)) :]
    try:
        graph = parse_graph(text, format)
    except ck.CausalKitError as error:
        assert str(error).startswith("The text: ")
    else:
        assert parse_graph(ck.write_graph(graph, format="json")) == graph


def test_public_graphs(public_data):
    folder = public_data / "causal-learn-linear" / "10"
    truth = ck.read_graph(folder / "graph.10.txt")
    assert (len(truth.edges), truth.edges) == (30, ck.read_graph(folder / "truth.csv").edges)
    found = ck.read_graph(folder / "expected" / "linear_10_fci_fisherz_0.05.txt", "causal-learn")
    assert (found.kind, len(found.nodes)) == ("pag", 20)
    assert ck.read_graph(public_data / "causal-learn-fci/1/PAG1.txt").mark("X1", "X13") == "o->"
