"""What holds for every score search, and for LiNGAM."""

from itertools import permutations

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import causalkit as ck
from oracles.score_searches import random_knowledge, table

SCORED = ["ges", "tabu", "exact"]
every_algorithm = pytest.mark.parametrize("name", [*SCORED, "mml-ci", "lingam"])


def edges(data, algorithm, **settings):
    return {str(edge) for edge in ck.discover(data, algorithm, **settings).graph.edges}


def named(**columns):
    return ck.Data.from_rows(np.column_stack(list(columns.values())), list(columns))


def noise(count, rows=1000):
    return np.random.default_rng(1).normal(size=(count, rows))


@every_algorithm
def test_independent_columns_give_an_empty_graph(name):
    graph = ck.discover(noise(10).T, name).graph
    assert len(graph.nodes) == 10
    assert not graph.edges


@every_algorithm
def test_two_columns(name):
    x, e = noise(2)
    assert edges(named(A=x, B=x + e), name) == {"A --- B"}


@every_algorithm
def test_units_and_offsets_change_nothing(name):
    rows = table(7, 2, rows=500, noise="laplace").rows
    assert edges(rows, name) == edges(rows + 1e9, name) == edges(rows * [1e-8, *[1] * 6], name)


@every_algorithm
def test_compiled_and_plain_python_agree(name, monkeypatch):
    data, found = table(8, 4, noise="mixed"), []
    for mode in ("always", "never"):
        monkeypatch.setenv("CAUSALKIT_COMPILE", mode)
        found.append(edges(data, name, knowledge=random_knowledge(8, 4)))
    assert found[0] == found[1]


@every_algorithm
def test_strong_collider_under_every_naming_of_the_columns(name):
    a, b, *rest = noise(5, 10_000)
    c = a + b + 0.25 * rest[0]
    rows = np.column_stack([a, b, c, c + 0.25 * rest[1], c + 0.25 * rest[2]])
    for names in permutations("ABCDE"):
        a, b, c, d, e = names
        wanted = {f"{a} --> {c}", f"{b} --> {c}", f"{c} --> {d}", f"{c} --> {e}"}
        assert edges(ck.Data.from_rows(rows, names), name) == wanted


@every_algorithm
@pytest.mark.parametrize("draw", ["normal", "laplace"])
def test_knowledge_shapes_the_graph(name, draw):
    a, e, f = getattr(np.random.default_rng(0), draw)(size=(3, 1000))
    required, pair = ck.Knowledge(required=[("A", "B")]), named(A=a, B=a + e)
    assert edges(named(A=a, B=e), name, knowledge=required) == {"A --> B"}
    assert edges(pair, name, knowledge=ck.Knowledge(forbidden=[("A", "B")])) == {"B --> A"}
    assert edges(pair, name, knowledge=ck.Knowledge(nonadjacent=[("A", "B")])) == set()
    chain, tiers = named(A=a, B=a + e, C=a + e + f), ck.Knowledge(tiers=[["A"], ["B"]])
    assert edges(chain, name, knowledge=tiers) == {"A --> B", "B --> C"}


@given(st.sampled_from([*SCORED, "lingam"]), st.integers(0, 10**6), st.integers(3, 9))
def test_any_knowledge_holds_in_the_graph_and_in_its_member(name, seed, p):
    knowledge = random_knowledge(p, seed)
    result = ck.discover(table(p, seed, noise="mixed"), name, knowledge=knowledge)
    assert knowledge.violation(result.graph) is None
    assert knowledge.violation(result.graph.dag()) is None


@every_algorithm
def test_a_filter_removes_a_pair_but_never_orients_one(name):
    a, e = noise(2)
    pair, algorithm = named(A=a, B=a + e), ck.Algorithm.named(name)
    assert not edges(pair, attrs.evolve(algorithm, filters=lambda links: abs(links.r) > 0.9))
    assert edges(pair, attrs.evolve(algorithm, filters=lambda links: links.cause == 0)) == {
        "A --- B"
    }


@pytest.mark.parametrize("search", [*SCORED, "lingam"])
def test_a_plain_function_gives_what_its_formula_does(search, mode):
    def bic(families):
        return families.n / 2 * np.log(families.residual_variance) + families.size * np.log(200)

    data = table(8, 1, noise="uniform")
    assert edges(data, ck.Algorithm(search, scorer=bic)) == edges(data, search)


@pytest.mark.parametrize("search", SCORED)
def test_a_scorer_that_raises_is_named(search, mode):
    def broken(families):
        if families.size.max() > 1:
            raise KeyError("oops")
        return 100 * np.log(families.residual_variance)

    with pytest.raises(ck.PartError, match="'broken' raised KeyError"):
        ck.discover(table(6, 0), ck.Algorithm(search, scorer=broken))


@pytest.mark.parametrize("search", SCORED)
def test_a_directed_scorer_decides_within_a_class(search):
    def later_causes(families):
        bonus = [(each > b).sum() for b, each in zip(families.child, families.parents, strict=True)]
        return 500 * np.log(families.residual_variance) + 9 * families.size - np.array(bonus)

    later_causes.directed = True
    a, e, f = noise(3)
    chain = named(A=a, B=a + e, C=a + e + f)
    assert edges(chain, ck.Algorithm(search, scorer=later_causes)) == {"C --> B", "B --> A"}


@pytest.mark.parametrize("search", ["ges", "tabu"])
def test_a_start_is_kept_when_nothing_is_better(search):
    data = table(12, 1, rows=1000, degree=5)
    best = ck.discover(data, "exact")
    assert ck.discover(data, search).score > best.score + 1
    assert ck.discover(data, ck.Algorithm(search, start="exact")).graph == best.graph


@pytest.mark.parametrize("name", ["ges", "tabu", "lingam"])
@pytest.mark.parametrize("outward", [False, True])
def test_a_hub_with_100_neighbours(name, outward):
    covariance = np.eye(101)
    if outward:
        covariance += 1
        covariance[0, 0] = 1
    else:
        covariance[0, :] = covariance[:, 0] = 1
        covariance[0, 0] = 101
    white = np.linalg.qr(np.column_stack([np.ones(3000), noise(101, 3000).T]))[0][:, 1:]
    graph = ck.discover(white @ np.linalg.cholesky(covariance).T, name).graph
    spokes = [graph.mark(f"x{i}", "x0") for i in range(1, 101)]
    assert spokes == ["---" if outward else "-->"] * 100
    assert len(graph.edges) == 100


@pytest.mark.parametrize(("name", "p", "n"), [("ges", 30, 20), ("tabu", 30, 20), ("exact", 12, 8)])
def test_a_wide_table_gets_bounded_parent_sets(name, p, n):
    result = ck.discover(table(p, 0, rows=n), name, penalty=0.1)
    assert max(map(len, result.dag().to_pattern().parents)) == (n - 2) // 2


@every_algorithm
@pytest.mark.parametrize("p", [4, 9])
def test_no_time_still_gives_a_valid_graph_marked_as_such(name, p):
    knowledge = ck.Knowledge(required=[("x1", "x0")])
    result = ck.discover(table(p, 0, noise="uniform"), name, knowledge=knowledge, time_limit=0)
    assert result.graph.mark("x1", "x0") == "-->"
    assert any("time limit" in note for note in result.notes)
