import json
from itertools import combinations, permutations

import numpy as np
import pytest

import causalkit as ck
from causalkit.evaluation import Model
from oracles.linear import coefficients, members, random_dag, regression, summed_over_paths


def exact(model):
    return ck.Data.from_covariance(model.covariance(), n=1000, names=model.names)


def partly_directed(rng):
    """A class, a class with some directions known, or a DAG with some forgotten."""
    dag = random_dag(5, 0.6, rng)
    base, way = dag.cpdag(), rng.integers(3)
    if way == 0:
        return base
    edges = [
        (*edge[:2], "---")
        if rng.random() < 0.6 and (way == 1 or base.mark(*edge[:2]) == "---")
        else edge
        for edge in dag.edges
    ]
    return ck.Graph(dag.nodes, edges, "pdag")


@pytest.mark.parametrize("seed", range(60))
def test_ranges_equal_brute_force_over_the_dags(seed):
    rng = np.random.default_rng(seed)
    graph, rows = partly_directed(rng), rng.normal(size=(60, 5)) @ rng.normal(size=(5, 5))
    data, dags, names = ck.Data.from_rows(rows), list(members(graph)), graph.nodes
    if not dags:
        with pytest.raises(ck.GraphError, match=r"No DAG fits.*x\d --- x\d"):
            ck.effect(data, graph, "x0", "x1")
        return
    direct = np.array([coefficients(np.cov(rows.T), names, dag) for dag in dags])
    total = np.array([summed_over_paths(each) for each in direct])
    everything = ck.total_effects(data, graph)
    assert everything.low == pytest.approx(total.min(axis=0), abs=1e-7)
    assert everything.high == pytest.approx(total.max(axis=0), abs=1e-7)
    for x, y in permutations(range(5), 2):
        effect = ck.effect(data, graph, names[x], names[y])
        found = [(effect.low, effect.high), effect.direct, effect.indirect]
        for ends, values in zip(found, (total, direct, total - direct), strict=True):
            assert ends == pytest.approx((values[:, x, y].min(), values[:, x, y].max()), abs=1e-7)
        parents = {tuple(sorted(a for a, b in dag if b == names[x])) for dag in dags}
        assert sorted(each.given for each in effect.adjustments) == sorted(parents)
        for given, _, plain in effect.adjustments:
            slope = regression(np.cov(rows.T), y, [x, *map(names.index, given)])[0]
            assert plain == pytest.approx(slope, abs=1e-7)


def test_a_triangle_by_hand():
    model = Model.from_edges([("x", "m", 2), ("m", "y", 3), ("x", "y", -1), ("z", "x", 1)])
    effect = ck.effect(exact(model), model.graph, "x", "y")
    assert [*effect.total, *effect.direct, *effect.indirect] == pytest.approx([5, 5, -1, -1, 6, 6])
    assert json.loads(json.dumps(effect.to_dict()))["adjustments"][0]["given"] == ["z"]
    assert str(effect).startswith("Raising x by 1 changes y by 5 (95% interval 4.8")
    assert ck.total_effects(exact(model), model.graph)["z", "y"] == pytest.approx((5, 5))


def test_no_path_gives_exactly_zero():
    rows = np.random.default_rng(0).normal(size=(30, 4)) @ (np.eye(4) + 1)
    graph = ck.Graph.from_edges([("x0", "x1"), ("x1", "x2"), ("x2", "x3")])
    assert ck.effect(rows, graph, "x2", "x0").total == (0, 0)
    assert ck.effect(rows, graph, "x1", "x2").indirect == (0, 0)
    assert not ck.total_effects(rows, graph.cpdag()).low[~np.eye(4, dtype=bool)].any()


def test_a_near_copy_that_may_be_the_cause_gives_exactly_zero():
    model = Model.from_edges([("a", "b", 1)], variances={"b": 1e-7})
    data, graph = exact(model), model.graph.cpdag()
    assert ck.effect(data, graph, "a", "b").low == ck.total_effects(data, graph)["a", "b"].low == 0


def test_a_long_chain_and_a_clique_are_not_listed_dag_by_dag():
    chain = Model.from_edges([(f"x{i}", f"x{i + 1}", 1) for i in range(200)])
    assert ck.effect(exact(chain), chain.graph.cpdag(), "x0", "x200").total == pytest.approx((0, 1))
    clique = Model.from_edges([(f"x{a}", f"x{b}", 0.1) for a, b in combinations(range(12), 2)])
    effect = ck.effect(exact(clique), clique.graph.cpdag(), "x0", "x11")
    assert len(effect.adjustments) == 2**11
    assert (effect.low, effect.indirect) == (0, None)
    assert "1,016 more sets" in str(effect) and "(where x11 causes x0)" in str(effect)


def test_too_many_parent_sets_are_refused():
    clique = Model.from_edges([(f"x{a}", f"x{b}", 0.1) for a, b in combinations(range(19), 2)])
    with pytest.raises(ck.GraphError, match="18 undecided edges of 'x0'"):
        ck.effect(exact(clique), clique.graph.cpdag(), "x0", "x1")


@pytest.mark.parametrize(
    ("cause", "effect", "flagged"),
    [("a", "d", True), ("d", "a", True), ("c", "d", True), ("a", "b", False), ("d", "e", False)],
)
def test_a_tie_is_flagged_where_it_matters(cause, effect, flagged):
    model = Model.from_edges([(a, b, 1) for a, b in ("ab", "bc", "cd", "de")])
    answer = ck.effect(exact(model), model.graph, cause, effect, ties=[("b", "c")])
    assert ("'b --> c', whose direction only a tie" in str(answer)) == flagged


def test_mistakes_are_named():
    model = Model.from_edges([("dose", "pain", 1)])
    with pytest.raises(ck.GraphError, match="Did you mean 'pain'"):
        ck.effect(exact(model), model.graph, "dose", "pian")
    with pytest.raises(ck.GraphError, match="twice"):
        ck.effect(exact(model), model.graph, "dose", "dose")


def test_a_zero_says_when_no_path_is_the_reason():
    model = Model.from_edges([("a", "b", 0.5), ("b", "c", 0.5), ("a", "c", -0.25)])
    backwards = ck.effect(exact(model), model.graph, "c", "a")
    assert backwards.notes == ("No path of the graph lets c cause a.",)
    cancelled = ck.effect(exact(model), model.graph, "a", "c")
    assert cancelled.total == (0, 0) and not cancelled.notes
