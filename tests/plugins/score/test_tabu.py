import attrs
import numpy as np
import pytest

import causalkit as ck
from causalkit_plugins.scorers.bic import Bic
from causalkit_plugins.searches.tabu.ancestry import new_dag, reaches, toggle
from oracles.score_searches import neighbours, obeys, random_knowledge, table


def as_directed(scorer, data):
    """The same costs, declared `directed`, so that the DAG itself is reported."""
    prepared = ck.bind("scorer", scorer, data).part

    class Directed(ck.Formula):
        directed = True

    return Directed(
        **{each.name: getattr(prepared, each.name) for each in attrs.fields(ck.Formula)}
    )


@pytest.mark.parametrize("patience", [0, None])
@pytest.mark.parametrize("scorer", ["bic", "mml", "mml-full"])
def test_no_single_move_improves_the_answer(scorer, patience):
    for seed in range(8):
        data, knowledge = table(7, seed, rows=80), random_knowledge(7, seed)
        directed = as_directed(scorer, data)
        algorithm = ck.Algorithm(ck.part("tabu", patience=patience), scorer=directed)
        result = ck.discover(data, algorithm, knowledge=knowledge)
        dag = frozenset(result.graph.to_pattern().arrows())
        total = ck.bind("scorer", directed, data).total
        near = [total(ck.Pattern(7, each)) for each in neighbours(7, dag) if obeys(knowledge, each)]
        assert min(near) > result.score - 1e-5


def test_detours_never_lose_and_often_gain():
    tables = [table(15, seed, rows=500) for seed in range(20)]
    gains = [
        ck.discover(data, "tabu", patience=0).score - ck.discover(data, "tabu").score
        for data in tables
    ]
    assert min(gains) > -1e-6
    assert sum(gain > 1 for gain in gains) >= 12


def test_a_cost_of_the_whole_dag_can_rule_graphs_out():
    def at_most_two_neighbours(dag):
        return np.inf if max(len(dag.neighbours(node)) for node in range(len(dag))) > 2 else 0.0

    data = table(8, 0, degree=4)
    scorer = attrs.evolve(Bic().prepare(data), dag_cost=at_most_two_neighbours)
    for search in ("tabu", "ges"):
        graph = ck.discover(data, ck.Algorithm(search, scorer=scorer)).graph
        assert graph.edges
        assert at_most_two_neighbours(graph.to_pattern()) == 0


def test_descendants_follow_every_change():
    rng, p = np.random.default_rng(0), 70
    dag, pattern = new_dag(p), ck.Pattern(p)
    for _ in range(300):
        arrows = list(pattern.arrows())
        a, b = rng.permutation(p)[:2].tolist()
        if arrows and rng.random() < 0.3:
            a, b = arrows[rng.integers(len(arrows))]
        if pattern.path(b, a) is None:
            (pattern.remove if pattern.adjacent(a, b) else pattern.orient)(a, b)
            toggle(dag, a, b, np.zeros(p, dtype=bool))
    for a in range(p):
        wanted = [a == b or pattern.path(a, b) is not None for b in range(p)]
        assert [reaches(dag, a, b) for b in range(p)] == wanted
