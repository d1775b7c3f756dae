import itertools
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import causalkit as ck
from causalkit.evaluation import Model, Network, mixed_errors, random_network
from causalkit.evaluation.mechanisms import Additive, Table
from oracles.networks import standard_bif

TYPES = ["number", "category", "scale", "count", "flag", "amount"]
DECLARED = """network "a lawn" { property "a; b"; }
variable rain { type discrete [ 2 ] { no, yes }; property position = (1, 2) // here; }
/* The keywords may be names. */
variable property { type discrete[3] { <5, 5-12, a/b }; }
variable "wet grass" { type discrete [ 2 ] { "not at all" table }; } // no comma
probability ( rain ) { table 0.7, 0.3; }
probability ( property ) { table .2 .3 5e-1; }
"""
BY_ROW = """probability ( "wet grass" | rain, property ) {
  (yes, a/b) 0, 1; default 0.9, 0.1; (no, 5-12) 0.5, 0.5; }"""
WHOLE = 'probability ("wet grass" rain property) { table .9 .5 .9 .9 .9 0 .1 .5 .1 .1 .1 1; }'


@pytest.mark.parametrize("block", [BY_ROW, WHOLE])
def test_rows_follow_the_tables(block):
    network, rows = Network.from_bif(DECLARED + block), 100_000
    frame = network.sample(rows, seed=1)
    assert frame.columns == ["rain", "property", "wet grass"]
    seen = {row[:3]: row[3] for row in frame.group_by(frame.columns).len().rows()}
    for (rain, a), (size, b) in itertools.product(
        {"no": 0.7, "yes": 0.3}.items(), {"<5": 0.2, "5-12": 0.3, "a/b": 0.5}.items()
    ):
        wet = {("yes", "a/b"): 1, ("no", "5-12"): 0.5}.get((rain, size), 0.1)
        assert seen[rain, size, "table"] / rows == pytest.approx(a * b * wet, abs=0.004)
    assert ("yes", "a/b", "not at all") not in seen


def test_pgmpy_reads_the_same_network_from_its_file_and_from_ours():
    reader = pytest.importorskip("pgmpy.readwrite").BIFReader
    network = Network.from_bif(text := standard_bif("child"))
    for each in (text, network.to_bif()):
        theirs = reader(string=each).get_model()
        assert set(theirs.edges) == {edge[:2] for edge in network.graph.edges}
        for child, table in network.mechanisms.items():
            cpd = theirs.get_cpds(child)
            assert (cpd.variables, cpd.state_names[child]) == (
                [child, *table.parents],
                list(table.levels),
            )
            assert pytest.approx(table.probabilities) == cpd.get_values().T


def test_read_graph_gives_the_dag(tmp_path):
    (tmp_path / "lawn.bif").write_text(DECLARED + BY_ROW)
    graph = ck.read_graph(tmp_path / "lawn.bif")
    assert graph == ck.Graph.from_edges([("rain", "wet grass"), ("property", "wet grass")])
    with pytest.raises(ck.OptionError, match="which a graph lacks"):
        ck.write_graph(graph, tmp_path / "other.bif")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("(yes, a/b)", "(yes, a/c)", "Line 9: Unknown level of 'property': 'a/c'"),
        ("(yes, a/b)", "(yes)", "one level for each parent"),
        ("default 0.9, 0.1;", "", "lacks 4 of its rows"),
        ("0.7, 0.3", "0.7", "Line 6: Expected 2 probabilities, not 1"),
        ("0.7, 0.3", "0.7, 0.7", "'rain' is not valid. Each row"),
        ("0.7, 0.3", "1.5, -0.5", "'rain' is not valid. Each row"),
        ("0.7, 0.3", "0.7, nan", "not a finite number"),
        ("0.7, 0.3", "0.7, x", "not a number"),
        ("no, yes", "no, no", "2 different levels"),
        ("| rain,", "| rian,", "Did you mean 'rain'"),
        ("probability ( rain ) { table 0.7, 0.3; }", "", "'rain' has no probabilities"),
        ("( rain ) { table", '( rain | "wet grass" ) { default', "Two edges join one pair"),
        ("0.5, 0.5; }", "0.5, 0.5;", "the end of the file"),
    ],
)
def test_a_fault_in_a_bif_file_is_named(tmp_path, old, new, said):
    (tmp_path / "lawn.bif").write_text((DECLARED + BY_ROW).replace(old, new))
    with pytest.raises(ck.DataError, match=f"lawn.bif.*{said}"):
        Network.load(tmp_path / "lawn.bif")


def test_a_huge_table_is_refused_before_it_is_made():
    names = [f"v{i}" for i in range(60)]
    text = "".join(f"variable {name} {{ type discrete [2] {{a, b}}; }}" for name in names)
    with pytest.raises(ck.GraphError, match="limit"):
        Network.from_bif(text + f"probability ({' '.join(names)}) {{ default 1 0; }}")


@settings(max_examples=15)
@given(st.lists(st.sampled_from(TYPES), min_size=1), st.integers(0, 2), st.integers(0, 99))
def test_a_network_survives_its_file(tmp_path_factory, columns, hidden, seed):
    network = random_network(6, types=columns, hidden=hidden, seed=seed)
    network.save(path := tmp_path_factory.mktemp("network") / "network.json")
    back = Network.load(path)
    assert back.full_graph == network.full_graph
    assert back.sample(20, seed).equals(network.sample(20, seed))


def test_only_tables_of_categories_go_into_bif(tmp_path):
    network = random_network(8, types=["category"], tables=1)
    network.save(tmp_path / "network.bif")
    assert Network.load(tmp_path / "network.bif").sample(50).equals(network.sample(50))
    with pytest.raises(ck.OptionError, match="'x0' is not one"):
        random_network(8).save(tmp_path / "network.bif")
    (tmp_path / "linear.json").write_text(json.dumps(Model.from_edges([("a", "b", 1)]).to_dict()))
    with pytest.raises(ck.DataError, match=r"Model\.load"):
        Network.load(tmp_path / "linear.json")


def test_each_type_has_its_documented_distribution():
    by_group = {"group": [[0], [1]]}
    network = Network(
        {
            "group": Table("ab", (), [[0, 1]]),
            "number": Additive("number", by_group, [1], 2),
            "category": Additive("category", {"group": [[0, 0], [0, 1]]}, [0, 1], levels="cd"),
            "scale": Additive("scale", by_group, [0], 1, [0, 1]),
            "count": Additive("count", by_group, [0]),
            "flag": Additive("flag", by_group, [0], 1, [2]),
            "amount": Additive("amount", by_group, [0], 1, [2]),
            "cut": Table("ef", ["number"], [[1, 0], [0, 1]], {"number": [4]}),
        }
    )
    tail = stats.norm.sf(1)
    expected = [1, 2, 1 / (1 + np.exp(-2)), 2.5 - tail, np.e, tail, tail * np.exp(1.5), tail]
    assert network.values(200_000).mean(axis=0) == pytest.approx(expected, rel=0.03)


def test_random_columns_are_standardised_and_of_their_types():
    network = random_network(60, types=TYPES, degree=4, seed=3)
    values = network.values(20_000).T
    number, category, scale, count, flag, amount = (values[at::6] for at in range(6))
    assert number.mean(axis=1) == pytest.approx(0, abs=0.07)
    assert number.std(axis=1) == pytest.approx(1, abs=0.07)
    assert {len(set(column)) for column in category} <= {2, 3, 4, 5}
    assert all(set(column) == {1, 2, 3, 4, 5} for column in scale)
    assert (count % 1 == 0).all()
    assert flag.mean(axis=1) == pytest.approx(0.06, abs=0.05)
    assert (amount > 0).mean(axis=1) == pytest.approx(0.2, abs=0.12)
    links = {(network.types[a], network.types[b]) for a, b, _ in network.graph.edges}
    assert {("number", "category"), ("category", "number")} <= links


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"types": ["categry"]}, "Did you mean 'category'"),
        ({"types": []}, "Choose from"),
        ({"levels": (1, 3)}, "levels must be"),
        ({"tables": 2}, "tables must be"),
        ({"types": ["category"], "tables": 1, "degree": 29}, "size of a table"),
    ],
)
def test_bad_options_are_refused(options, said):
    with pytest.raises(ck.OptionError, match=said):
        random_network(30, **options)


def test_a_pair_may_match_the_dag_or_its_class():
    truth = ck.Graph.from_edges([("a", "c"), ("b", "c"), ("d", "a"), ("e", "b"), ("f", "d")])
    found = [("a", "c", "---"), ("b", "c"), ("d", "a"), ("e", "b", "---"), ("d", "f"), ("e", "f")]
    errors = mixed_errors(truth, ck.Graph.from_edges(found))
    assert (errors.shd, errors.extra, errors.arrowhead_precision) == (3, 1, 0.5)


def test_compare_counts_mixed_columns_against_either():
    network = random_network(6, types=["number", "count"], degree=2)

    def answering(graph):
        return ck.Algorithm(lambda problem: graph.reordered(problem.data.names))

    entrants = {"dag": answering(network.graph), "class": answering(network.graph.cpdag())}
    comparison = ck.compare(entrants, model=network, repeats=1)
    assert network.graph.edges != network.graph.cpdag().edges
    assert [trial.errors.shd for trial in comparison.trials] == [0, 0]
    assert "against the true DAG or its class" in comparison.summary()
