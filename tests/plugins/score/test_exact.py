import math

import attrs
import numpy as np
import pytest

import causalkit as ck
from causalkit_plugins.scorers.bic import Bic
from causalkit_plugins.searches.exact import optimum as exact
from oracles.markov_classes import every_dag
from oracles.score_searches import (
    all_dags,
    cost_of_every_dag,
    least_cost,
    obeys,
    random_knowledge,
    table,
)


def rugged(families):
    """No regression at all, so no greedy search can find its optimum."""
    pairs = zip(families.child, families.parents, strict=True)
    return [9 * math.sin(1e3 * child + 77.7 * (2.0**parents).sum()) for child, parents in pairs]


@pytest.mark.parametrize("scorer", ["bic", "bge", "mml", rugged])
def test_equals_the_best_of_every_dag(scorer):
    for seed in range(6):
        data, knowledge = table(4, seed, rows=40), random_knowledge(4, seed)
        costs = cost_of_every_dag(ck.bind("scorer", scorer, data))
        wanted = costs[[obeys(knowledge, dag) for dag in every_dag(4)]].min()
        algorithm = ck.Algorithm("exact", scorer=scorer)
        assert ck.discover(data, algorithm, knowledge=knowledge).score == pytest.approx(wanted)


@pytest.mark.parametrize("scorer", ["bic", "bge", "mml", rugged])
def test_dynamic_programming_finds_the_optimum(scorer, mode):
    for seed in range(4):
        data = table(7, seed, rows=50, degree=4)
        knowledge = random_knowledge(7, seed) if seed % 2 else ck.Knowledge()
        wanted = least_cost(ck.bind("scorer", scorer, data), knowledge)
        algorithm = ck.Algorithm("exact", scorer=scorer)
        assert ck.discover(data, algorithm, knowledge=knowledge).score == pytest.approx(wanted)


def test_a_falling_price_for_edges_is_honoured_exactly():
    for seed in range(8):
        data = table(6, seed, rows=60, degree=4)
        scorer = attrs.evolve(Bic(0).prepare(data), edge_cost=lambda edges: 30 * np.sqrt(edges))
        wanted = least_cost(ck.bind("scorer", scorer, data), ck.Knowledge())
        result = ck.discover(data, ck.Algorithm("exact", scorer=scorer))
        assert result.score == pytest.approx(wanted)


def test_any_cost_of_the_whole_dag_is_honoured_on_few_variables():
    data = table(4, 0)
    scorer = attrs.evolve(Bic().prepare(data), dag_cost=lambda dag: -40.0 * len(dag.children[2]))
    bound = ck.bind("scorer", scorer, data)
    wanted = min(bound.total(ck.Pattern(4, dag)) for dag in every_dag(4))
    assert ck.discover(data, ck.Algorithm("exact", scorer=scorer)).score == pytest.approx(wanted)


@pytest.mark.parametrize("p", [4, 5])
def test_mml_ci_finds_the_shortest_message_in_every_one_of_100_runs(p):
    orders = all_dags(p)[2]
    for seed in range(100):
        data = table(p, seed, rows=[10, 50, 200, 1000, 5000][seed % 5], degree=2)
        scorer = ck.bind("scorer", ck.part("mml", strength=1.0, density=0.5), data)
        lengths = cost_of_every_dag(scorer) + np.log(math.factorial(p) / orders)
        result = ck.discover(data, "mml-ci", strength=1, density=0.5, n_jobs=1)
        assert result.score == pytest.approx(lengths.min(), abs=1e-5)
        assert (
            result.graph
            == ck.Graph.from_pattern(
                ck.Pattern(p, every_dag(p)[lengths.argmin()]), data.names
            ).cpdag()
        )


def test_mml_ci_shortens_the_message_of_its_start_on_more_variables():
    data = table(12, 3, rows=100)
    start = ck.discover(data, ck.Algorithm.named("mml-ci").start).graph.dag().to_pattern()
    scorer = ck.bind("scorer", ck.Algorithm.named("mml-ci").scorer, data)
    assert ck.discover(data, "mml-ci").score < scorer.total(start) - 0.1


def test_mml_ci_adapts_its_density_of_edges_to_a_wide_table():
    rows = np.random.default_rng(0).normal(size=(100, 25))
    assert len(ck.discover(rows, "mml-ci").graph.edges) <= 1


def test_past_the_batch_size_it_beats_or_equals_the_greedy_searches():
    data = table(17, 1, rows=300, degree=5)
    knowledge = ck.Knowledge(required=[("x3", "x9")], forbidden=[("x1", "x2")])
    scores = {
        name: ck.discover(data, name, knowledge=knowledge).score
        for name in ("exact", "boss", "ges", "tabu")
    }
    assert scores["exact"] <= min(scores.values()) + 1e-6
    assert scores["exact"] < scores["tabu"] - 1


def test_what_cannot_be_proved_best_is_refused():
    data = table(6, 0)
    with pytest.raises(ck.OptionError, match=r"'mml-full' has a cost of the whole DAG.*'tabu'"):
        ck.discover(data, ck.Algorithm("exact", scorer="mml-full"))
    rising = attrs.evolve(Bic().prepare(data), edge_cost=lambda edges: edges**2)
    with pytest.raises(ck.OptionError, match="rising price"):
        ck.discover(data, ck.Algorithm("exact", scorer=rising))


@pytest.mark.parametrize("p", [3, 6])
def test_a_scorer_that_rules_everything_out_is_named(p):
    def never(families):
        return np.full(len(families), np.inf)

    with pytest.raises(ck.PartError, match="'never' gives every allowed DAG an infinite cost"):
        ck.discover(table(p, 0), ck.Algorithm("exact", scorer=never))


def test_too_many_columns_or_too_little_memory_is_refused(monkeypatch):
    with pytest.raises(ck.DataError, match=r"at most 25 columns, and the table has 26.*'boss'"):
        ck.discover(table(26, 0), "exact")
    monkeypatch.setattr(exact, "_physical_memory", lambda: 1e9)
    with pytest.raises(ck.DataError, match=r"24 columns needs 1\.7 GB"):
        ck.discover(table(24, 0), "exact")
