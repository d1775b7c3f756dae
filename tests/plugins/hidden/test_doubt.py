import pytest

import causalkit as ck
from causalkit.evaluation import Model, random_model
from causalkit_plugins.searches.confounding.doubt import doubts

CONFOUNDED = [("x", "a", 0.8), ("y", "b", 0.8), ("u", "a", 0.8), ("u", "b", 0.8)]


def doubted(model, arrows, **options):
    found = {}

    def search(problem):
        names = problem.data.names
        dag = ck.Graph(names, arrows).to_pattern()
        found.update({(names[a], names[b]): x for (a, b), x in doubts(problem, dag).items()})
        return ck.Graph(names, [])

    table = dict(zip(model.names, model.sample(3000).T, strict=True))
    ck.discover(table, ck.Algorithm(search), **options)
    return found


@pytest.mark.parametrize("first", ["xa", "ax"])
def test_the_arrows_that_imitate_a_hidden_cause_are_doubted(first):
    model = Model.from_edges(CONFOUNDED, hidden=["u"])
    found = doubted(model, map(tuple, [first, "ab", "xb", "yb"]))
    assert found["a", "b"].confounded > 0.5 > found["a", "b"].cause
    assert found["x", "b"].cause < 0.5 < found["y", "b"].cause


def test_knowledge_can_rule_a_hidden_cause_out():
    model = Model.from_edges(CONFOUNDED, hidden=["u"])
    found = doubted(model, map(tuple, ["xa", "ab", "xb", "yb"]), exogenous=["x", "a"])
    assert found["a", "b"] == (1, 0)


@pytest.mark.parametrize("seed", range(3))
def test_true_arrows_lose_little_when_nothing_is_hidden(seed):
    model = random_model(40, degree=3, standardised=True, seed=seed)
    found = doubted(model, model.graph.edges)
    assert sum(each.cause < 0.9 for each in found.values()) <= 1 and len(found) == 60
