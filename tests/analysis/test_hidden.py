"""A user's own DAG with hidden variables."""

from itertools import combinations

import numpy as np
import pytest

import causalkit as ck
from causalkit.evaluation import Model
from causalkit.graph.formats import parse_graph
from oracles.linear import regression

EDGES = [("Z", "X", 1), ("X", "Y", 2), ("Z", "Y", 1), ("U", "W", 1), ("U", "Y", 1)]
MODEL = Model.from_edges(EDGES, hidden=["U"])
DATA = ck.Data.from_covariance(MODEL.covariance(), n=1000, names=MODEL.names)


@pytest.mark.parametrize("rest", ["W <-> Y", "U [latent] W <- U -> Y"])
def test_a_hidden_cause_elsewhere_is_no_obstacle(rest):
    graph = parse_graph(f"dag {{ Z -> X -> Y  Z -> Y  {rest} }}")
    answer = ck.effect(DATA, graph, "X", "Y")
    assert [each.given for each in answer.adjustments] == [("Z",)]
    assert [answer.estimate, answer.low] == pytest.approx([2, 2])
    assert ck.total_effects(DATA, graph)["Z", "Y"] == pytest.approx((3, 3))
    assert ck.effect(DATA, graph, "W", "Y").total == (0, 0)
    for form in ("dagitty", "json"):
        assert parse_graph(ck.write_graph(graph, format=form)) == graph


@pytest.mark.parametrize(
    ("rest", "path"),
    [
        ("X <-> Y", "X <-> Y"),
        ("U [latent] X <- U -> Y", "X <-- U --> Y"),
        ("X <-> Z <-> Y  Z -> Y", "X <-> Z <-> Y"),
    ],
)
def test_a_refusal_names_the_open_path(rest, path):
    with pytest.raises(ck.GraphError, match=f"not identified.*the path {path} stays open"):
        ck.effect(DATA, parse_graph(f"dag {{ X -> Y  {rest} }}"), "X", "Y")


def test_mistakes_are_named():
    with pytest.raises(ck.DataError, match=r"\[latent\]"):
        ck.effect(DATA, parse_graph("dag { U -> X -> Y }"), "X", "Y")
    with pytest.raises(ck.GraphError, match="'U' is hidden"):
        ck.effect(DATA, ck.Graph.from_edges([("U", "Y")], hidden="U"), "U", "Y")
    with pytest.raises(ck.GraphError, match="X <-> Y beside an arrow"):
        ck.write_graph(parse_graph("dag { X -> Y  X <-> Y }"), format="tetrad")


def test_an_effect_is_given_just_where_some_regression_gives_the_truth():
    answered = refused = 0
    for seed in range(150):
        rng, names = np.random.default_rng(seed), list("abcdefgh")
        weights = np.triu(rng.uniform(0.5, 1.5, (8, 8)) * (rng.random((8, 8)) < 0.45), 1)
        total = np.linalg.inv(np.eye(8) - weights)
        covariance, seen = total.T @ total, sorted(rng.permutation(8)[:5])
        x, y = sorted(rng.choice(seen, 2, replace=False))
        if total[x, y] < 1e-9:
            continue
        rest = [at for at in seen if at not in (x, y)]
        sets = (each for size in range(4) for each in combinations(rest, size))
        valid = [
            {names[at] for at in each}
            for each in sets
            if np.isclose(regression(covariance, y, [x, *each])[0], total[x, y], rtol=1e-9)
        ]
        arrows = [(names[a], names[b]) for a, b in np.argwhere(weights)]
        shown = [names[at] for at in seen]
        graph = ck.Graph(names, arrows, hidden=set(names) - set(shown))
        data = ck.Data.from_covariance(covariance[np.ix_(seen, seen)], n=100, names=shown)
        if not valid:
            refused += 1
            with pytest.raises(ck.GraphError, match="not identified"):
                ck.effect(data, graph, names[x], names[y])
            continue
        answered += 1
        answer = ck.effect(data, graph, names[x], names[y])
        given = set(answer.adjustments[0].given)
        assert given in valid and not any(each < given for each in valid)
        assert answer.estimate == pytest.approx(total[x, y])
    assert min(answered, refused) > 15
