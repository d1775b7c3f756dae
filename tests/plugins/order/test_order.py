import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import causalkit as ck
from causalkit.evaluation import Model, random_model, random_network
from causalkit_plugins.searches.order import store
from causalkit_plugins.searches.shared.optimum import Optimum, best_of_both, in_causal_order
from oracles.score_searches import cost_of_every_dag, least_cost, random_knowledge, table


@pytest.fixture(autouse=True)
def compiled(monkeypatch):
    monkeypatch.setenv("CAUSALKIT_COMPILE", "always")


def aic(families):
    return families.n / 2 * np.log(families.residual_variance) + families.size


def by_hand(families):
    return families.n / 2 * np.log(families.residual_variance) + families.size * np.log(families.n)


@pytest.mark.parametrize("scorer", ["bic", "bge", "mml", aic])
@pytest.mark.parametrize("p", [2, 3, 4, 5])
def test_the_score_is_the_least_of_every_dag(scorer, p):
    for seed, rows in enumerate([20, 50, 200, 1000, 5000] * 3):
        data = table(p, seed, rows)
        found = ck.discover(data, ck.Algorithm("order", scorer=scorer), n_jobs=1)
        assert found.score == pytest.approx(
            cost_of_every_dag(ck.bind("scorer", scorer, data)).min()
        )


@pytest.mark.parametrize("seed", range(15))
def test_the_score_is_the_least_that_the_knowledge_allows(seed):
    data, knowledge = table(6, seed), random_knowledge(6, seed)
    found = ck.discover(data, "boss", knowledge=knowledge, n_jobs=1)
    assert found.score == pytest.approx(least_cost(ck.bind("scorer", "bic", data), knowledge))


@pytest.mark.parametrize("seed", range(4))
def test_it_reaches_the_exact_search_at_15_variables(seed):
    data = table(15, seed, 500, degree=5)
    assert ck.discover(data, "boss").score == pytest.approx(ck.discover(data, "exact").score)


@pytest.mark.parametrize("algorithm", ["boss", ck.Algorithm("order", scorer="mml")])
def test_threads_do_not_change_the_answer(algorithm):
    data = table(60, 0, 100, degree=4)
    assert len({ck.discover(data, algorithm, n_jobs=jobs).graph for jobs in (1, 2, 5)}) == 1


def test_neither_compiling_nor_a_scorer_in_python_changes_the_path(monkeypatch):
    data, search = table(12, 1, 40, degree=5), ck.part("order", restarts=3)
    graph = ck.discover(data, ck.Algorithm(search, scorer="bic")).graph
    assert ck.discover(data, ck.Algorithm(search, scorer=by_hand)).graph == graph
    monkeypatch.setenv("CAUSALKIT_COMPILE", "never")
    assert ck.discover(data, ck.Algorithm(search, scorer="bic")).graph == graph


def test_a_memo_that_keeps_filling_changes_nothing(monkeypatch):
    data = table(40, 2, 100, degree=5)
    roomy = ck.discover(data, "boss", restarts=8)
    monkeypatch.setattr(store, "_ROOMY", 2**8)
    assert ck.discover(data, "boss", restarts=8).graph == roomy.graph


@pytest.mark.parametrize("inward", [True, False])
def test_a_hub_keeps_its_hundred_edges(inward):
    pairs = [(f"x{i}", "x0") if inward else ("x0", f"x{i}") for i in range(1, 101)]
    model = Model.from_edges([(a, b, 0.8) for a, b in pairs])
    data = ck.Data.from_covariance(model.covariance(), n=5000, names=model.names)
    assert ck.discover(data, "boss", restarts=0).graph == model.graph.cpdag()


def test_a_variable_with_almost_no_noise_is_no_trouble():
    a, b, c, d = np.random.default_rng(0).normal(size=(4, 1000))
    rows = np.column_stack([a, b, a + b + 1.5e-4 * c, a + d])
    edges = {("x0", "x2", "-->"), ("x1", "x2", "-->"), ("x0", "x3", "---")}
    for algorithm in ("boss", "auto", ck.Algorithm("order", scorer="mml")):
        assert set(ck.discover(rows, algorithm).graph.edges) == edges


def test_a_discount_never_makes_edges_nearly_free():
    sizes = []

    def cheap(families):
        sizes.append(families.size.max())
        return families.n / 2 * np.log(families.residual_variance) + 3 * families.size

    rows = np.random.default_rng(0).normal(size=(100_000, 40))
    ck.discover(rows, ck.Algorithm(ck.part("order", restarts=8), scorer=cheap))
    assert max(sizes) < 10


def test_a_precedence_gives_the_starting_order():
    first = []

    def watchful(families):
        first.append(int(families.child[0]))
        return by_hand(families)

    search = ck.part("order", restarts=0)
    for sign, expected in ((1, 0), (-1, 5)):
        first.clear()
        parts = {"precedence": lambda links, sign=sign: sign * links.effect, "scorer": watchful}
        ck.discover(table(6, 0), ck.Algorithm(search, **parts), n_jobs=1)
        assert first[0] == expected


def test_a_scorer_can_rule_families_out():
    def one_parent(families):
        return np.where(families.size > 1, np.inf, by_hand(families))

    dag = ck.discover(table(8, 0), ck.Algorithm("order", scorer=one_parent)).dag()
    assert max(len(dag.parents(node)) for node in dag.nodes) == 1


def test_a_time_limit_returns_a_marked_graph():
    def slow(families):
        time.sleep(0.001)
        return by_hand(families)

    endless = ck.Algorithm(ck.part("order", restarts=10**6), scorer=slow)
    result = ck.discover(table(30, 0), endless, time_limit=0.5)
    assert not result.complete and result.graph.edges


def test_wide_noise_collects_no_false_edges_under_mml():
    rows = np.random.default_rng(0).normal(size=(200, 150))
    assert len(ck.discover(rows, ck.Algorithm("order", scorer="mml")).graph.edges) <= 1
    even_odds = ck.Algorithm(ck.part("order", restarts=0), scorer=ck.part("mml", density=0.5))
    assert len(ck.discover(rows, even_odds).graph.edges) > 50


@settings(max_examples=60)
@given(st.integers(0, 10_000))
def test_the_best_of_two_is_a_dag_that_beats_both(seed):
    rng, both = np.random.default_rng(seed), []
    for other in (seed, seed + 1):
        dag = random_model(12, degree=1.5, seed=other).graph.to_pattern()
        costs = [np.sin(seed + v + sum(parents) ** 2) for v, parents in enumerate(dag.parents)]
        both.append(Optimum.of(dag.causal_order(), list(map(sorted, dag.parents)), np.array(costs)))
    edge_cost = rng.normal(size=70).__getitem__
    best = best_of_both(*both, edge_cost)
    assert best.total(edge_cost) <= min(each.total(edge_cost) for each in both) + 1e-6
    place = np.argsort(best.order)
    assert all(place[a] < place[b] for a, b in best.pattern().arrows())


def test_separate_gains_are_combined():
    first = Optimum.of([0, 1, 2, 3], [[], [0], [], [2]], np.array([0.0, 0, 5, 5]))
    second = Optimum.of([1, 0, 3, 2], [[1], [], [3], []], np.array([4.0, 4, 0, 0]))
    assert best_of_both(first, second, lambda edges: 0).families == [[], [0], [3], []]
    assert in_causal_order([[1], [2], [0]], [0, 1, 2]) == []


def test_threads_that_only_fill_the_memo_leave_the_answer_alone():
    table = random_network(110, types=["category"], degree=2, seed=0).sample(200, seed=0)
    one, three = (ck.discover(table, "boss", restarts=0, n_jobs=jobs) for jobs in (1, 3))
    assert one.graph == three.graph and len(one.graph.edges) > 10
