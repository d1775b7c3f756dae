import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import causalkit as ck
from causalkit.evaluation import random_model
from causalkit_plugins.scorers.linear.extensions import linear_extensions
from oracles.markov_classes import every_dag
from oracles.score_searches import all_dags, count_orders, table


def count(dag, states=10_000, draws=2000, seed=0):
    return linear_extensions(dag, states, draws, seed)


@pytest.mark.parametrize("p", [3, 4, 5])
def test_counts_equal_brute_force_on_every_dag(p):
    data = table(p, 0)
    dag_cost = ck.bind("scorer", "mml-full", data).part.dag_cost
    costs = np.array([dag_cost(ck.Pattern(p, dag)) for dag in every_dag(p)])
    orders = all_dags(p)[2]
    assert np.allclose(math.factorial(p) * np.exp(-costs), orders)
    assert costs.min() > dag_cost.least - 1e-12


@pytest.mark.parametrize("p", [3, 4, 5])
@pytest.mark.parametrize("density", [0.5, 0.2, None])
def test_the_structure_code_sums_to_one(p, density):
    scorer = ck.bind("scorer", ck.part("mml-full", density=density), table(p, 0))
    _, edges, orders = all_dags(p)
    by_count = scorer.edge_cost(np.arange(edges.max() + 1))
    assert (np.exp(-by_count[edges]) * orders / math.factorial(p)).sum() == pytest.approx(1)


def test_the_reported_structure_part_sums_to_one():
    length = ck.bind("scorer", "mml-full", table(3, 0)).part.length
    shares = [math.exp(-length(ck.Pattern(3, dag)).structure) for dag in every_dag(3)]
    assert sum(shares) == pytest.approx(1)


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_counts_on_seven_variables_equal_brute_force(seed, degree):
    dag = random_model(7, degree=degree, seed=seed).graph.to_pattern()
    assert count(dag) == (pytest.approx(math.log(count_orders(7, list(dag.arrows())))), True)


@pytest.mark.parametrize("graph", ["random", "scale-free"])
def test_the_estimate_is_close_seeded_and_says_what_it_is(graph):
    dag = random_model(26, degree=4, graph=graph, seed=1).graph.to_pattern()
    exact, estimates = count(dag), [count(dag, states=5, seed=seed) for seed in (0, 1, 2, 0)]
    assert exact.exact
    assert not any(each.exact for each in estimates)
    assert [each.log for each in estimates] == pytest.approx([exact.log] * 4, abs=0.08)
    assert estimates[3] == estimates[0] != estimates[1]


def test_a_large_tree_has_the_count_of_the_hook_length_formula():
    p = 1500
    tree, below = ck.Pattern(p, [((b - 1) // 3, b) for b in range(1, p)]), np.ones(p)
    for b in range(p - 1, 0, -1):
        below[(b - 1) // 3] += below[b]
    assert count(tree, draws=64).log == pytest.approx(math.lgamma(p + 1) - np.log(below).sum())
    assert count(ck.Pattern(p, [(b - 1, b) for b in range(1, p)]), draws=8).log == pytest.approx(
        0, abs=1e-6
    )


@pytest.mark.parametrize("strength", [1.0, 0.3])
def test_the_three_parts_from_the_rows(strength):
    data, dag = table(3, 0, rows=100), ck.Pattern(3, [(0, 2), (1, 2)])
    scorer = ck.bind("scorer", ck.part("mml-full", strength=strength), data)
    length, wanted = scorer.part.length(dag), 0.0
    for child in range(3):
        x, y = data.rows[:, sorted(dag.parents[child])], data.rows[:, child]
        a = np.linalg.solve(x.T @ x + np.eye(x.shape[1]) / strength**2, x.T @ y)
        variance = (y @ y - y @ x @ a) / 100
        wanted += (np.log(2 * np.pi * variance) + (y - x @ a) ** 2 / variance).sum() / 2
    assert length.structure == pytest.approx(math.log(6 * 8 / 2))
    assert length.data == pytest.approx(wanted)
    assert length.total == pytest.approx(scorer.total(dag))
    assert length.exact
    assert "estimated" not in str(length)


def test_an_estimated_length_says_so_and_only_a_dag_has_one():
    message = ck.bind("scorer", ck.part("mml-full", states=0), table(3, 0)).part
    assert "(estimated)" in str(message.length(ck.Pattern(3, [(0, 1), (1, 2)])))
    for bad in (ck.Pattern(2), ck.Pattern(3, lines=[(0, 1)]), ck.Pattern(3, [(0, 1), (1, 0)])):
        with pytest.raises(ck.GraphError, match="needs a DAG"):
            message.length(bad)
