import numpy as np
import pytest

import causalkit as ck
from causalkit.evaluation import Model, random_model, shd


@pytest.fixture(autouse=True)
def compiled(monkeypatch):
    monkeypatch.setenv("CAUSALKIT_COMPILE", "always")


def chain(noise, rows=1000, seed=0):
    edges = [("x0", "x1", 0.8), ("x1", "x2", -0.7), ("x2", "x3", 0.9)]
    return Model.from_edges(edges, noise=noise).sample(rows, seed=seed)


def by_shape(rows):
    return ck.discover(rows, n_jobs=1).details["directed_by_shape"]


@pytest.mark.parametrize("noise", ["uniform", "exponential", "laplace"])
@pytest.mark.parametrize("p", [8, 25])
def test_the_noise_gives_the_whole_dag(noise, p):
    model = random_model(p, degree=2, noise=noise, seed=1)
    assert shd(model.graph, model.graph.cpdag()) >= 2
    graph = ck.discover(model.sample(1500)).graph
    # About one true edge in 150 fails the check of its residuals, and is then left undirected.
    assert shd(model.graph, graph) == sum(edge.mark == "---" for edge in graph.edges) <= 1


def test_a_chance_misfit_does_not_undo_the_arrows_of_a_hub():
    for seed in (1, 2, 7):
        model = random_model(50, graph="scale-free", noise="uniform", seed=seed)
        assert shd(model.graph, ck.discover(model.sample(500, seed=seed), effort=0.5).graph) <= 2


def test_explain_says_what_gave_each_direction():
    shaped = ck.discover(chain("uniform"))
    assert "the noise of x0 is not Gaussian; the noise of x1 is" in shaped.explain("x0", "x1")
    known = ck.discover(chain("gaussian"), knowledge=ck.Knowledge(forbidden=[("x1", "x0")]))
    assert "Knowledge gives its direction" in known.explain("x0", "x1")
    assert "follows from x0 --> x1" in known.explain("x1", "x2")
    a, b, c = np.random.default_rng(0).normal(size=(3, 500))
    collider = ck.discover(np.column_stack([a, b, a + b + c]))
    assert "collider x0 --> x2 <-- x1" in collider.explain("x0", "x2")
    assert "nits" in collider.explain("x0", "x2") and "hidden=True" in collider.summary()


def test_gaussian_noise_leaves_a_chain_undirected():
    for seed in range(10):
        graph = ck.discover(chain("gaussian", seed=seed)).graph
        assert [edge.mark for edge in graph.edges] == ["---"] * 3


def test_one_shaped_variable_directs_only_what_it_can():
    graph = ck.discover(
        chain({"x0": "gaussian", "x1": "gaussian", "x2": "gaussian", "x3": "uniform"}, 3000)
    ).graph
    assert [edge.mark for edge in graph.edges] == ["---", "---", "-->"]


def test_a_covariance_matrix_gets_the_gaussian_part_and_a_note():
    result = ck.discover(ck.Data.from_covariance(np.cov(chain("uniform").T), n=1000))
    assert [edge.mark for edge in result.graph.edges] == ["---"] * 3
    assert "taken to be Gaussian" in result.notes[0]


@pytest.mark.parametrize("distort", [np.exp, lambda x: x**3, np.tanh])
def test_monotone_transforms_give_no_arrows_and_the_right_skeleton(distort):
    for seed in range(4):
        rows = chain("gaussian", 500, seed)
        result = ck.discover(distort(rows / rows.std(axis=0)))
        assert result.details["noise"] == "skew"
        assert list(map(str, result.graph.edges)) == ["x0 --- x1", "x1 --- x2", "x2 --- x3"]


def test_outliers_give_no_arrows():
    for seed in range(6):
        rng, rows = np.random.default_rng(seed), chain("gaussian", seed=seed)
        assert not by_shape(
            rows + 10 * rng.normal(size=rows.shape) * (rng.random(rows.shape) < 0.01)
        )


def test_one_stray_row_is_not_a_shape():
    for seed in range(6):
        rows = chain("gaussian", 60, seed)
        rows[0, 3] += 12
        assert ck.discover(rows).details["noise"] == "gaussian"


@pytest.mark.parametrize("levels", [2, 5])
def test_few_valued_columns_give_no_arrows(levels):
    for seed in range(4):
        rows = chain("gaussian", seed=seed)
        rows[:, 1] = np.digitize(rows[:, 1], np.linspace(-2, 2, levels + 1)[1:-1])
        assert not by_shape(rows)


def test_a_hidden_common_cause_gives_no_arrow():
    for seed in range(6):
        hidden, a, b = np.random.default_rng(seed).exponential(size=(3, 2000))
        assert not by_shape(np.column_stack([hidden + a, hidden + b]))


def test_missing_cells_do_not_hide_the_shape():
    rows = chain("uniform", 2000)
    rows[np.random.default_rng(0).random(rows.shape) < 0.1] = np.nan
    assert len(by_shape(rows)) == 3


def test_noise_whose_size_follows_the_cause_directs_the_edge():
    rng = np.random.default_rng(0)
    x, *noise = rng.uniform(-1, 1, size=(3, 2000))
    result = ck.discover(np.column_stack([x, *(x + each * (1.2 + x) for each in noise)]))
    assert list(map(str, result.graph.edges)) == ["x0 --> x1", "x0 --> x2"]
    assert "noise whose variance depends on x0" in result.explain("x0", "x1")


@pytest.mark.parametrize(("rows", "p"), [(50, 100), (1000, 100), (30, 10), (1000, 10)])
def test_pure_noise_gives_almost_no_edges(rows, p):
    tables = np.random.default_rng(0).normal(size=(3, rows, p))
    assert sum(len(ck.discover(each, effort=0.5).graph.edges) for each in tables) <= 1


@pytest.mark.parametrize("shape", [(5, 2), (4, 6), (200, 2)])
def test_tiny_tables_run(shape):
    assert (
        len(ck.discover(np.random.default_rng(0).exponential(size=shape)).graph.nodes) == shape[1]
    )
