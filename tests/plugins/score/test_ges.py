import attrs
import numpy as np
import pytest

import causalkit as ck
from causalkit.kernels import runner
from causalkit_plugins.scorers.bic import Bic
from causalkit_plugins.scorers.edge_code import EdgeCode
from causalkit_plugins.searches.ges import steps as ges_steps
from causalkit_plugins.searches.ges.classes import ARROW, LINE, complete, new_class
from oracles.score_searches import ges_by_definition, random_knowledge, table


@pytest.mark.parametrize("knows", [False, True])
def test_each_step_is_the_best_of_all_neighbouring_classes(knows):
    for seed in range(25):
        data = table(7, seed, rows=400, degree=2 + seed % 3)
        knowledge = random_knowledge(7, seed) if knows else ck.Knowledge()
        wanted = ges_by_definition(ck.bind("scorer", "bic", data), knowledge)
        assert ck.discover(data, "ges", knowledge=knowledge).score == pytest.approx(wanted), seed


def test_the_cost_of_the_edge_count_is_paid_at_each_step():
    for seed in range(12):
        data = table(6, seed, rows=60)
        scorer = attrs.evolve(Bic(0.3).prepare(data), edge_cost=EdgeCode(6))
        wanted = ges_by_definition(ck.bind("scorer", scorer, data), ck.Knowledge())
        assert ck.discover(data, ck.Algorithm("ges", scorer=scorer)).score == pytest.approx(wanted)


def test_kept_operators_equal_those_found_afresh_at_every_step(monkeypatch):
    monkeypatch.setenv("CAUSALKIT_COMPILE", "always")
    cases = [(table(16, seed, degree=5), random_knowledge(16, seed)) for seed in range(12)]
    cases += [(data, None) for data, _ in cases]
    kept = [ck.discover(data, "ges", knowledge=known).graph for data, known in cases]

    def forgetful(phase, prices, inserting, pricings, edge_prices, ceiling):
        advance = runner(ges_steps.advance, 0)
        phase.stale[:], phase.operators.change[:] = True, np.inf
        edges = phase.graph.parents.size.sum()
        while phase.graph.parents.size.sum() == edges:
            if advance(phase, prices, inserting, 1, edge_prices, ceiling):
                return True
        return False

    monkeypatch.setattr("causalkit_plugins.searches.ges.phases.runner", lambda *_: forgetful)
    assert kept == [ck.discover(data, "ges", knowledge=known).graph for data, known in cases]


def test_the_kernel_completes_a_class_as_the_host_does():
    rng = np.random.default_rng(0)
    for _ in range(400):
        order = rng.permutation(6)
        linked = np.triu(rng.random((6, 6)) < rng.uniform(0.4, 0.95), 1)[order][:, order]
        required = linked & (rng.random((6, 6)) < 0.2)
        dag = ck.Pattern(6, np.argwhere(linked).tolist())
        wanted = dag.equivalence_class()
        for a, b in np.argwhere(required).tolist():
            wanted.orient(a, b)
        wanted.propagate()
        graph = new_class(dag, np.ones((6, 6), dtype=bool), required)
        complete(graph)
        assert list(map(tuple, np.argwhere(graph.marks == ARROW))) == list(wanted.arrows())
        assert list(map(tuple, np.argwhere(np.triu(graph.marks == LINE)))) == list(wanted.lines())


def test_scores_at_least_as_well_as_causal_learn(public_data):
    folder = public_data / "causal-learn-linear" / "10"
    data = ck.Data.from_rows(np.loadtxt(folder / "data_linear_10.txt", skiprows=1))
    ends = np.loadtxt(folder / "expected" / "linear_10_ges_local_score_BIC_none_none.txt")
    theirs = ck.Graph.from_adjacency(ends == -1, data.names).dag().to_pattern(data.names)
    assert len(list(theirs.arrows())) >= 30
    for penalty in (1, 2):
        scorer = ck.bind("scorer", ck.part("bic", penalty=penalty), data)
        assert ck.discover(data, "ges", penalty=penalty).score <= scorer.total(theirs) + 1e-6


def test_a_complete_graph_ends_soon_and_says_what_was_skipped():
    covariance = np.eye(13) + 1
    result = ck.discover(ck.Data.from_covariance(covariance, n=10**6), "ges")
    assert len(result.graph.edges) == 13 * 12 // 2
    assert any("tried only some" in note for note in result.notes)
