import re
import subprocess
import sys
from itertools import combinations, pairwise

import attrs
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import causalkit as ck
from oracles import cohen

THRESHOLDS = st.fixed_dictionaries(
    {
        "omega": st.sampled_from([0.5, 1.0, 50.0]),
        "beta": st.sampled_from([0.0, 0.1, 0.2]),
        "r2": st.sampled_from([0.0, 0.3]),
        "partial": st.sampled_from([0.0, 0.1]),
    }
)
LOOSE = {"omega": 2.0, "beta": 0.1, "r2": 0.1, "partial": 0.05}
BOTH = pytest.mark.parametrize("algorithm", ["ftc", ck.part("fbd", sink="x0")], ids=["ftc", "fbd"])
NOTHING = ck.Knowledge()


def arrows(result):
    return {edge[:2] for edge in result.graph.edges}


@given(st.integers(0, 9999), THRESHOLDS, st.integers(3, 7))
def test_both_equal_a_literal_reading_of_the_paper(seed, thresholds, variables):
    rows = cohen.table(variables, 50, seed)
    assert arrows(ck.discover(rows, "ftc", **thresholds)) == cohen.ftc(rows, thresholds, NOTHING)
    found = ck.discover(rows, "fbd", sink="x1", **thresholds)
    assert arrows(found) == cohen.fbd(rows, 1, thresholds, NOTHING)


@given(st.integers(0, 9999), THRESHOLDS, cohen.knowledge(6))
def test_so_they_do_with_knowledge(seed, thresholds, drawn):
    rows, (knowledge, order) = cohen.table(6, 50, seed), drawn
    found = ck.discover(rows, "ftc", knowledge=knowledge, **thresholds)
    assert found.ties or arrows(found) == cohen.ftc(rows, thresholds, knowledge)
    found = ck.discover(rows, "fbd", sink=order[-1], knowledge=knowledge, **thresholds)
    assert arrows(found) == cohen.fbd(rows, int(order[-1][1:]), thresholds, knowledge)


@BOTH
@given(seed=st.integers(0, 9999), order=st.permutations(range(6)))
def test_column_order_units_and_offsets_change_nothing(algorithm, seed, order):
    rows = cohen.table(6, 80, seed)
    moved = (rows * [1e-8, -3, 1, 1e6, 1, 1] + [0, 0, 1e9, 0, -5, 0])[:, order]
    other = ck.Data.from_rows(moved, [f"x{at}" for at in order])
    assert ck.discover(other, algorithm).graph == ck.discover(rows, algorithm).graph


@BOTH
@pytest.mark.parametrize("rows", [30, 200, 5000])
def test_independent_columns_give_a_nearly_empty_graph(algorithm, rows):
    tables = np.random.default_rng(rows).normal(size=(30, rows, 10))
    graphs = [ck.discover(table, algorithm).graph for table in tables]
    assert {len(graph.nodes) for graph in graphs} == {10}
    assert np.mean([len(graph.edges) for graph in graphs]) < 0.6


def test_an_arrow_that_only_a_tie_decided_is_flagged():
    pair = ck.Data.from_rows(cohen.table(2, 500, 0, density=1), ["b", "a"])
    result = ck.discover(pair, "ftc")
    assert result.ties == [("a", "b")]
    assert "Only a tie" in result.notes[-1] and "Only a tie" in result.explain("b", "a")
    for knowledge in (ck.Knowledge(forbidden=[("a", "b")]), ck.Knowledge(required=[("b", "a")])):
        settled = ck.discover(pair, "ftc", knowledge=knowledge)
        assert arrows(settled) == {("b", "a")} and not settled.ties
    assert [link[:2] for link in settled.details["links"]] == [["a", "b"]]


def test_a_symmetric_precedence_ties_only_what_could_go_either_way():
    rows = cohen.table(7, 200, 1)
    assert not ck.discover(rows, "ftc").ties
    by_r = attrs.evolve(ck.Algorithm.named("ftc"), precedence="r")
    result = ck.discover(rows, by_r, knowledge=ck.Knowledge(forbidden=[("x5", "x2")]))
    passed = {(a, b) for a, b, *_ in result.details["links"]}
    assert result.ties and set(result.ties) < arrows(result)
    assert {(a, b) for a, b in arrows(result) if (b, a) in passed} <= set(result.ties)


def test_fbd_flags_the_link_between_two_equal_causes():
    data = ck.Data.from_covariance([[1, 0.6, 0.6], [0.6, 1, 0.6], [0.6, 0.6, 1]], n=500)
    result = ck.discover(data, "fbd", sink="x0")
    assert arrows(result) == {("x1", "x0"), ("x2", "x0"), ("x2", "x1")}
    assert result.ties == [("x2", "x1")]


@BOTH
@pytest.mark.parametrize("seed", range(4))
def test_every_link_is_explained_truly_and_alike_once_loaded(algorithm, seed, tmp_path):
    rows = cohen.table(7, 60, seed)
    result = ck.discover(rows, algorithm, **LOOSE)
    result.save(tmp_path / "saved.json")
    loaded, found = ck.Result.load(tmp_path / "saved.json"), arrows(result)
    for pair in combinations(result.graph.nodes, 2):
        text = result.explain(*pair)
        assert loaded.explain(*pair) == text
        for a, b in (pair, pair[::-1]):
            about = [
                line
                for line in text.splitlines()[1:]
                if re.match(rf"(The filter '\w+' drops )?{a} --> {b}", line)
            ]
            reasons = re.findall("drops|closed the cycle|never reached", " ".join(about))
            assert about and bool(reasons) != ((a, b) in found)
        for cycle in re.findall(r"cycle ((?:x\d --> )+x\d)", text):
            steps = cycle.split(" --> ")
            assert steps[0] == steps[-1] and set(pairwise(steps[1:])) <= found


@pytest.mark.parametrize("seed", range(4))
def test_fbd_explains_with_the_regression_that_it_used(seed):
    rows = cohen.table(8, 60, seed)
    result = ck.discover(rows, "fbd", sink="x0", **LOOSE)
    so_far, checked = nx.empty_graph(result.graph.nodes, nx.DiGraph), 0
    for effect in result.details["expanded"]:
        candidates = [at for at in range(8) if not nx.has_path(so_far, effect, f"x{at}")]
        for cause, beta in cohen.regress(rows, int(effect[1:]), candidates)[0].items():
            if abs(beta) < 0.1:
                said = f"'beta' drops x{cause} --> {effect}: |beta| is {abs(beta):.3g}, under"
                assert said in result.explain(f"x{cause}", effect)
                checked += 1
        so_far.add_edges_from((cause, effect) for cause in result.graph.parents(effect))
    assert checked


def test_the_cycle_named_is_one_that_stood_at_the_time():
    turn = {(0, 1): 4, (1, 2): 3, (2, 0): 2, (0, 2): 1}

    def listed(links):
        return [turn.get(link, 0) for link in zip(links.cause, links.effect, strict=True)]

    algorithm = ck.Algorithm(
        "ftc", filters=lambda links: np.array(listed(links)) > 0, precedence=listed
    )
    text = ck.discover(cohen.table(3, 30, 0), algorithm).explain("x0", "x2")
    assert "came 3 of 4" in text and "cycle x2 --> x0 --> x1 --> x2." in text


def test_fbd_blames_no_cycle_that_arose_only_later():
    def chosen(links):
        return (links.effect == 0) | (links.cause == 1)

    algorithm = ck.Algorithm(
        ck.part("fbd", sink="x0"), filters=chosen, precedence=lambda links: -links.cause
    )
    text = ck.discover(cohen.table(3, 30, 0), algorithm).explain("x1", "x2")
    assert "x1 --> x2 is in" in text and "'chosen' drops x2 --> x1" in text


def test_fbd_says_what_it_never_reached():
    rows = np.hstack([cohen.table(2, 500, 0, density=1), cohen.table(2, 500, 4, density=1)])
    result = ck.discover(rows, "fbd", sink="x0")
    assert arrows(result) == {("x1", "x0")}
    assert "never reached 2 of the 4" in result.notes[-1]
    assert "never reached x3" in result.explain("x2", "x3")


def test_fbd_needs_a_real_sink_and_suggests_one():
    rows = np.random.default_rng(0).normal(size=(200, 4))
    rows[:, 2] += rows[:, 0] + 2 * rows[:, 1] + rows[:, 3]
    with pytest.raises(ck.OptionError, match=r"needs a sink.*likeliest is 'x2'"):
        ck.discover(rows, "fbd")
    for rules in ({"tiers": [["x2"], ["x1"]]}, {"required": [("x2", "x0")]}):
        with pytest.raises(ck.OptionError, match="likeliest is 'x1'"):
            ck.discover(rows, "fbd", knowledge=ck.Knowledge(**rules))
    with pytest.raises(ck.OptionError, match="Did you mean 'x2'"):
        ck.discover(rows, "fbd", sink="X2")
    with pytest.raises(ck.KnowledgeError, match="'x2' is not a sink"):
        ck.discover(rows, "fbd", sink="x2", knowledge=ck.Knowledge(required=[("x2", "x0")]))


@BOTH
def test_a_wide_table_is_refused_in_plain_words(algorithm):
    with pytest.raises(ck.DataError, match=r"rows.*columns.*default algorithm"):
        ck.discover(cohen.table(30, 20, 0, density=0.05), algorithm)


@BOTH
def test_a_time_limit_returns_a_valid_graph_marked_as_such(algorithm):
    knowledge = ck.Knowledge(required=[("x1", "x2")])
    result = ck.discover(cohen.table(6, 80, 0), algorithm, knowledge=knowledge, time_limit=0)
    assert not result.complete and arrows(result) == {("x1", "x2")}


@BOTH
def test_a_hub_keeps_all_its_hundred_parents(algorithm):
    covariance = np.eye(101)
    covariance[0] = covariance[:, 0] = 1
    covariance[0, 0] = 101
    result = ck.discover(ck.Data.from_covariance(covariance, n=100_000), algorithm)
    assert arrows(result) == {(f"x{at}", "x0") for at in range(1, 101)}


def test_a_small_table_imports_neither_numba_nor_scipy():
    script = (
        "import sys, numpy, causalkit as ck\n"
        "rows = numpy.random.default_rng(0).normal(size=(200, 12)).cumsum(axis=1)\n"
        "ck.discover(rows, 'ftc').explain('x0', 'x5'), ck.discover(rows, 'fbd', sink='x11')\n"
        "print(sorted({'numba', 'scipy'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
