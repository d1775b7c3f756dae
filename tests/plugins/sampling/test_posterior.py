from functools import cache
from itertools import combinations

import numpy as np
import pytest

import causalkit as ck
from causalkit.evaluation import Model, random_model
from causalkit_plugins.searches.sampling.decision import decide, likely
from oracles.markov_classes import every_class, every_dag, shared
from oracles.score_searches import all_dags, cost_of_every_dag, obeys, random_knowledge, table

EXACT = "sample"
CHAINS = ck.part("sample", exact_up_to=1, effort=20)


@pytest.fixture(autouse=True)
def compiled(monkeypatch):
    monkeypatch.setenv("CAUSALKIT_COMPILE", "always")


@cache
def classes(p, knowledge=None):
    """For each class: where its DAGs are in `every_dag`, its arrows and its undirected edges."""
    place = {dag: index for index, dag in enumerate(every_dag(p))}
    kept = ([d for d in each if not knowledge or obeys(knowledge, d)] for each in every_class(p))
    return [([place[dag] for dag in members], *shared(members)) for members in kept if members]


def class_shares(data, scorer, knowledge=None):
    costs = cost_of_every_dag(ck.bind("scorer", scorer, data))
    weights = np.exp(costs.min() - costs) * all_dags(data.p)[2]
    shares = np.array([weights[places].sum() for places, _, _ in classes(data.p, knowledge)])
    return shares / shares.sum()


def worst_gap(result, data, scorer, knowledge=None):
    arrow, line = np.zeros((2, data.p, data.p))
    shares = class_shares(data, scorer, knowledge)
    for share, (_, arrows, lines) in zip(shares, classes(data.p, knowledge), strict=True):
        for matrix, pairs in ((arrow, arrows), (line, lines)):
            for pair in pairs:
                matrix[pair] += share
    return max(
        abs(
            np.subtract(
                result.probability(f"x{a}", f"x{b}"), [arrow[a, b], arrow[b, a], line[a, b]]
            )
        ).max()
        for a, b in combinations(range(data.p), 2)
    )


def aic(families):
    return families.n / 2 * np.log(families.residual_variance) + families.size


@pytest.mark.parametrize("search", [EXACT, CHAINS], ids=["exact", "chains"])
@pytest.mark.parametrize(
    ("p", "rows", "scorer"), [(4, 15, "mml"), (4, 100, aic), (5, 30, "bge"), (5, 200, "mml")]
)
def test_probabilities_are_those_of_enumeration(search, p, rows, scorer):
    data = table(p, rows, rows, degree=2.5)
    if search is CHAINS and rows == 200:  # they mix slowly here: 8,000 draws are off by 0.03
        search = ck.part("sample", exact_up_to=1, effort=150)
    assert worst_gap(ck.discover(data, ck.Algorithm(search, scorer=scorer)), data, scorer) < 0.02


@pytest.mark.parametrize("search", [EXACT, CHAINS], ids=["exact", "chains"])
@pytest.mark.parametrize("seed", range(3))
def test_and_under_knowledge(search, seed):
    data, knowledge = table(4, seed, 40), random_knowledge(4, seed)
    result = ck.discover(data, ck.Algorithm(search), knowledge=knowledge)
    assert worst_gap(result, data, "mml", knowledge) < 0.02


def test_the_two_routes_agree_on_a_refined_scorer():
    rows = random_model(7, degree=3, noise="exponential", seed=1).sample(80)
    exact, chains = (
        ck.discover(rows, ck.Algorithm(s, scorer="mml-adaptive")) for s in (EXACT, CHAINS)
    )
    assert exact.details["noise"] == chains.details["noise"] == "shaped"
    for pair in combinations(exact.graph.nodes, 2):
        assert chains.probability(*pair) == pytest.approx(exact.probability(*pair), abs=0.05)


def test_the_likeliest_classes_come_with_their_shares():
    data = table(4, 5, 60)
    shares = class_shares(data, "mml")
    found = ck.discover(data, "mml-average").details["classes"]
    assert [each["share"] for each in found] == pytest.approx(np.sort(shares)[:-6:-1], abs=0.01)
    _, arrows, lines = classes(4)[shares.argmax()]
    edges = {(int(a[1]), int(b[1]), mark) for a, b, mark in found[0]["edges"]}
    assert edges == {(*e, "-->") for e in arrows} | {(*e, "---") for e in lines}


@pytest.mark.parametrize("seed", range(12))
def test_the_graph_always_has_a_member(seed):
    data = table(10 + seed, seed, 25, degree=4)
    result = ck.discover(data, "mml-average", effort=0.3)
    assert len(result.dag().edges) == len(result.graph.edges) > 0
    for a, b, mark in result.graph.edges:
        chance = result.probability(a, b)
        assert chance.adjacent >= 0.5 and (mark == "---" or chance.forward > chance.backward)


def test_a_sure_edge_with_a_toss_up_direction_stays_as_a_line():
    shares = np.array([[0.56, 0.44, 0, 0], [1, 0, 0, 0]])
    pattern = decide(3, np.array([1, 5]), shares, likely(shares), ~np.eye(3, dtype=bool))
    assert (list(pattern.lines()), list(pattern.arrows())) == ([(0, 1)], [(1, 2)])


def test_chains_give_one_answer_whatever_the_threads_or_compilation(monkeypatch):
    rows = random_model(6, noise="uniform", seed=0).sample(60)
    short = ck.Algorithm(ck.part("sample", exact_up_to=1, effort=0.02), scorer="mml-adaptive")
    answers = [ck.discover(rows, short, n_jobs=jobs).to_dict() for jobs in (1, 3)]
    monkeypatch.setenv("CAUSALKIT_COMPILE", "never")
    assert answers[0] == answers[1] == ck.discover(rows, short).to_dict()


def test_chains_that_disagree_run_longer_and_then_say_so():
    vague = table(25, 0, 30, degree=6)
    hurried = ck.discover(vague, "mml-average", effort=0.02)
    assert not hurried.details["agree"] and "still disagree" in " ".join(hurried.notes)
    clear = ck.discover(table(25, 0, 100_000, degree=1), "mml-average")
    assert clear.details["agree"] and clear.details["draws"] == 4 * 80 and not clear.notes
    assert hurried.details["draws"] == 4 * (4 * 2)  # doubled twice


def test_a_chain_makes_room_for_more_parents_than_it_began_with():
    def greedy(families):  # only a jump to three parents shows the way
        return np.where((families.child == 0) & (families.size >= 3), -3.0, 1.0) * families.size

    search = ck.part("sample", effort=0.3, exact_up_to=1)
    graph = ck.discover(table(12, 0), ck.Algorithm(search, scorer=greedy)).graph
    assert len(graph.parents("x0")) == 11


@pytest.mark.parametrize("inward", [True, False])
def test_a_hub_keeps_its_hundred_edges(inward):
    pairs = [(f"x{i}", "x0") if inward else ("x0", f"x{i}") for i in range(1, 101)]
    model = Model.from_edges([(a, b, 0.8) for a, b in pairs])
    data = ck.Data.from_covariance(model.covariance(), n=5000, names=model.names)
    assert ck.discover(data, effort=0.2).graph == model.graph.cpdag()


@pytest.mark.parametrize("p", [6, 30])
def test_no_time_still_gives_a_marked_graph(p):
    result = ck.discover(table(p, 0), ck.Algorithm("sample", scorer=aic), time_limit=0)
    assert len(result.graph.nodes) == p and (p == 6 or not result.complete)
