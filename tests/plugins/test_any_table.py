"""The searches that consult a scorer or a test take any table."""

import numpy as np
import pytest

import causalkit as ck
from oracles import mixed as literal
from oracles.markov_classes import every_dag
from oracles.mixed import categories, mixed, words

ALGORITHMS = ["boss", "ges", "tabu", "exact", "pc", "ic", "fci"]
every_algorithm = pytest.mark.parametrize("algorithm", ALGORITHMS)
TABLES = {
    "text": (categories(400, levels=(2, 2, 3, 2)), "ac bc cd"),
    "mixed": (mixed(), "ab ay xy yz"),
}


@pytest.fixture(autouse=True)
def _plain_python(monkeypatch):
    monkeypatch.setenv("CAUSALKIT_COMPILE", "never")


def find(table, algorithm, **options):
    return ck.discover(table, algorithm, n_jobs=1, **options).graph


def skeleton(graph):
    return " ".join(sorted("".join(sorted(edge[:2])) for edge in graph.edges))


def with_holes(table):
    rng = np.random.default_rng(1)
    return {
        name: [None if rng.random() < 0.04 else cell for cell in column.tolist()]
        for name, column in table.items()
    }


def relabelled(table):
    """The columns reversed, and the levels of each in another alphabetical order."""
    return {
        name: words((np.unique(column, return_inverse=True)[1] * 3 + 5) % 7, "other")
        if column.dtype.kind == "U"
        else column
        for name, column in reversed(table.items())
    }


@every_algorithm
@pytest.mark.parametrize("kind", TABLES)
def test_the_graph_is_found_under_any_labels_and_with_holes(algorithm, kind):
    table, truth = TABLES[kind]
    graph, (cause, effect) = find(table, algorithm), "ac" if kind == "text" else "xy"
    assert skeleton(graph) == truth and graph.mark(cause, effect) in ("-->", "o->")
    assert find(relabelled(table), algorithm) == graph
    assert skeleton(find(with_holes(table), algorithm)) == truth


@every_algorithm
def test_adjusting_for_a_common_cause_parts_its_effects(algorithm):
    table = mixed()
    assert "by" in skeleton(find(table, algorithm, exclude=["a"]))
    assert skeleton(find(table, algorithm, adjust=["a"])) == "xy yz"


@every_algorithm
def test_knowledge_holds_among_categories(algorithm):
    knowledge = ck.Knowledge(required=[("b", "a")], forbidden=[("y", "z"), ("z", "y")])
    graph = find(mixed(), algorithm, knowledge=knowledge)
    assert graph.mark("b", "a") == "-->" and graph.mark("y", "z") in (None, "<->")


@every_algorithm
def test_a_sum_of_few_valued_columns_is_joined_to_its_terms(algorithm):
    a, b, c = np.random.default_rng(0).integers(2, size=(3, 200))
    graph = find({"a": a, "b": b, "c": c, "s": a + b}, algorithm)
    assert {"as", "bs"} <= set(skeleton(graph).split()) and "c" not in skeleton(graph)


@every_algorithm
def test_a_category_of_300_levels_has_its_own_edge_and_no_other(algorithm):
    rng = np.random.default_rng(0)
    site, (x, y) = rng.permutation(1800) % 300, rng.normal(size=(2, 1800))
    table = {"s": words(site), "f": words(rng.integers(3, size=1800)), "x": x}
    table["y"] = y + 5 * rng.normal(size=300)[site]
    assert skeleton(find(table, algorithm, categorical=["s"])) == "sy"


@every_algorithm
def test_resamples_may_lack_a_level_or_have_only_one(algorithm):
    table = with_holes(mixed(200))
    table["b"][:2] = ["scarce"] * 2
    table["r"] = ["yes"] + ["no"] * 199
    del table["z"]
    data = ck.Data.read(table, categorical=["b", "r"])
    stability = ck.bootstrap(data, algorithm, resamples=4, fraction=0.6, n_jobs=2)
    assert stability.adjacent("a", "y") == stability.adjacent("x", "y") == 1
    assert stability.adjacent("r", "y") == 0
    absent = data.take(np.arange(2, 200))
    assert {"ay", "xy"} <= set(skeleton(find(absent, algorithm)).split())


@every_algorithm
def test_two_columns_are_enough(algorithm):
    data = ck.Data.read(mixed(100))
    assert skeleton(find(data.select(["a", "b"]), algorithm)) == "ab"
    assert skeleton(find(data.select(["a", "y"]), algorithm)) == "ay"


@pytest.mark.parametrize(
    ("scorer", "formula"), [("bdeu", literal.bdeu), (ck.part("bic", penalty=1), literal.bic)]
)
@pytest.mark.parametrize("seed", range(2))
def test_exact_finds_the_cheapest_of_all_dags_of_categories(scorer, formula, seed):
    table, names = categories(100, seed), "abcd"
    cost = {each: formula(table, *each) for each in literal.families(names)}
    least = min(
        sum(cost[names[b], tuple(names[a] for a in range(4) if (a, b) in dag)] for b in range(4))
        for dag in every_dag(4)
    )
    result = ck.discover(table, ck.Algorithm("exact", scorer=scorer))
    dag = result.dag()
    assert result.score == pytest.approx(least)
    assert sum(cost[b, tuple(sorted(dag.parents(b)))] for b in names) == pytest.approx(least)
