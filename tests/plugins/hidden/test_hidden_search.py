import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings

import causalkit as ck
from causalkit import testing
from causalkit.cli import commands
from causalkit.evaluation import Model, random_model, shd
from causalkit_plugins.searches.confounding.graphs import Mixed, Pags
from causalkit_plugins.searches.confounding.model import misfit, new_districts
from causalkit_plugins.searches.confounding.prior import code_for
from causalkit_plugins.searches.hidden.decision import decide, shares_of
from oracles import hidden
from oracles.constraint import written

CONFOUNDED = [("x", "a", 0.8), ("y", "b", 0.8), ("u", "a", 0.8), ("u", "b", 0.8)]
CORRELATION = [
    [1.0, 0.01, 0.69, -0.58, -0.79, 0.34],
    [0.01, 1.0, -0.02, -0.02, 0.21, -0.53],
    [0.69, -0.02, 1.0, -0.85, -0.75, 0.41],
    [-0.58, -0.02, -0.85, 1.0, 0.62, -0.21],
    [-0.79, 0.21, -0.75, 0.62, 1.0, -0.47],
    [0.34, -0.53, 0.41, -0.21, -0.47, 1.0],
]


def table(edges, rows=3000):
    model = Model.from_edges(edges, hidden=["u"])
    return dict(zip(model.names, model.sample(rows).T, strict=True))


@pytest.fixture(scope="module")
def result():
    return ck.discover(table([*CONFOUNDED, ("b", "c", 0.8)]), hidden=True)


@pytest.mark.parametrize(
    ("links", "chi_square"),  # by lavaan 0.7.2, with 500 rows and fixed.x=FALSE
    [
        ("01 32 1~2", 1360.16241),
        ("01 12 34 1~3 2~4 3~5 1~5", 1348.29519),
        ("02 23 2~3 14 45 1~5", 748.980019),
        ("0~1 1~2 2~3 0~3 40 52", 692.747551),
    ],
)
def test_the_likelihood_of_the_districts_is_lavaans(links, chi_square):
    moments = np.array(CORRELATION)
    edges = [(int(e[0]), int(e[-1]), "<->" if "~" in e else "-->") for e in links.split()]
    code = code_for(moments, 500, np.zeros(0))
    _, model = hidden.fitted(code, [hidden.as_links(6, edges)])
    districts = new_districts(6)
    total = sum(misfit(model, districts, moments, v) / districts.size[0] for v in range(6))
    assert 500 * (total - np.linalg.slogdet(moments)[1]) == pytest.approx(chi_square, abs=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_the_best_of_all_graphs_is_found_and_the_pag_is_legal(seed):
    rows = random_model(4, degree=1.5, hidden=1, reach=3, seed=seed).sample(2000)
    found, shortfall = hidden.shortfall(rows)
    assert shortfall < 0.01 and hidden.is_legal(found.graph)


def test_a_hidden_cause_is_drawn_with_its_probability(result):
    assert written(result.graph) == {"x o-> a", "a <-> b", "y o-> b", "b --> c"}
    assert result.marks("a", "b")["<->"] > 0.9 and result.marks("c", "b")["<--"] > 0.8
    assert result.probability("b", "c").forward == result.marks("b", "c")["-->"]
    assert result.probability("a", "b").adjacent == pytest.approx(1, abs=1e-3)
    assert f"1.00  {result.marks('a', 'b')['<->']:.2f}" in result.summary()
    assert "for a <-> b" in result.explain("b", "a") and "collider" in result.explain("b", "a")


def test_the_marks_are_saved(result, tmp_path):
    result.save(tmp_path / "result.json")
    loaded = ck.Result.load(tmp_path / "result.json")
    assert loaded.marks("x", "a") == result.marks("x", "a")
    assert loaded.summary() == result.summary()


def test_the_command_takes_a_flag(tmp_path):
    columns = table(CONFOUNDED)
    rows = np.column_stack(list(columns.values()))
    np.savetxt(tmp_path / "t.csv", rows, delimiter=",", header=",".join(columns), comments="")
    done = CliRunner().invoke(commands, ["discover", str(tmp_path / "t.csv"), "--hidden"])
    assert done.exit_code == 0 and "a <-> b" in done.stdout


def test_a_hidden_cause_beside_an_arrow_and_one_of_three_are_found():
    shared = [("u", name, 0.8) for name in "abc"]
    edges = [*shared, ("x", "a", 0.8), ("y", "b", 0.8), ("z", "c", 0.8), ("a", "b", 0.8)]
    truth = ck.true_pag(Model.from_edges(edges).full_graph, "abcxyz")
    assert ck.discover(table(edges, 10_000), hidden=True).graph == truth


def test_one_cause_of_five_is_found():
    edges = [edge for name in "abcde" for edge in [("u", name, 0.8), (name.upper(), name, 0.8)]]
    truth = ck.true_pag(Model.from_edges(edges).full_graph, "abcdeABCDE")
    assert ck.discover(table(edges), hidden=True).graph == truth


def test_skewed_noise_is_still_weighed_by_lines():
    model = Model.from_edges(CONFOUNDED, hidden=["u"], noise="exponential")
    found = ck.discover(dict(zip(model.names, model.sample(3000).T, strict=True)), hidden=True)
    assert found.details["method"] == "likelihood" and found.graph.mark("a", "b") == "<->"


def test_a_curve_that_no_line_shows_keeps_its_edge():
    x, noise = np.random.default_rng(0).normal(size=(2, 500))
    found = ck.discover({"x": x, "y": x**2 + noise / 2}, hidden=True)
    assert found.details["method"] == "tests" and found.graph.mark("x", "y") == "o-o"


def test_it_makes_far_fewer_errors_than_the_pag_of_a_dag():
    errors = np.zeros(2)
    for seed in range(1000, 1003):
        model = random_model(20, degree=3, hidden=4, reach=3, standardised=True, seed=seed)
        rows, truth = model.sample(10_000), ck.true_pag(model.full_graph, model.names)
        found = ck.discover(rows, hidden=True).graph, ck.true_pag(ck.discover(rows, "boss").dag())
        errors += [shd(truth, graph) for graph in found]
    assert errors[0] <= 0.55 * errors[1]


def test_an_exogenous_column_is_not_confounded():
    graph = ck.discover(table(CONFOUNDED), hidden=True, exogenous=["x"]).graph
    assert written(graph) == {"x --> a", "a <-> b", "y o-> b"}


def test_a_required_arrow_may_still_be_confounded():
    known = ck.Knowledge(required=[("a", "b")])
    found = ck.discover(table([*CONFOUNDED, ("a", "b", 0.8)]), hidden=True, knowledge=known)
    with pytest.raises(ck.GraphError, match="not identified"):
        found.effect("a", "b")


@settings(max_examples=10)
@given(knowledge=testing.knowledge(["a", "b", "x", "y"]))
def test_any_knowledge_is_obeyed_even_by_the_edges_that_a_hidden_cause_induces(knowledge):
    bow = table([*CONFOUNDED, ("a", "b", 0.8)])
    found = ck.discover(bow, hidden=True, knowledge=knowledge, effort=0.3)
    assert knowledge.violation(found.graph) is None
    assert not any(found.marks(a, b) for a, b in knowledge.nonadjacent)


def test_categories_are_searched_by_targeted_tests():
    labels = np.array(["low", "mid", "high"])
    columns = table(CONFOUNDED)
    columns["a"] = labels[np.digitize(columns["a"], [-0.7, 0.7])]
    found = ck.discover(columns, hidden=True, categorical=["a"])
    assert written(found.graph) == {"x o-> a", "a <-> b", "y o-> b"}
    assert any("tested for a hidden cause" in note for note in found.notes)


def test_environments_are_refused():
    columns = table(CONFOUNDED, 200) | {"site": ["north", "south"] * 100}
    with pytest.raises(ck.OptionError, match="across environments"):
        ck.discover(columns, hidden=True, environment="site")


@pytest.mark.parametrize(("odds", "mark"), [(1.1, "o-o"), (3.0, "o->")])
def test_a_toss_up_between_two_colliders_is_drawn_as_neither(odds, mark):
    def search(problem):
        pags = Pags(problem)
        colliders = [{(0, 1), (2, 1), (2, 3)}, {(1, 0), (1, 2), (3, 2)}]
        shown = [pags.of(Mixed(frozenset(each), frozenset())) for each in colliders]
        draws = [(shown[0], odds / (1 + odds)), (shown[1], 1 / (1 + odds))]
        pag = decide(pags, draws, shares_of(draws))
        return ck.Graph(
            list("abcd"), [("abcd"[a], "abcd"[b], x) for (a, b), x in pag.items()], "pag"
        )

    data = ck.Data.from_correlation(np.eye(4), n=100, names=list("abcd"))
    assert ck.discover(data, ck.Algorithm(search)).graph.mark("c", "b") == mark
