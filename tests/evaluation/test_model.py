import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import causalkit as ck
from causalkit.evaluation import Model, cohen_model, random_model

CHAIN = [("a", "b", 2.0), ("b", "c", -0.5)]


def by_inversion(model):
    """The observed covariance as the textbook has it: (I - B)^-T D (I - B)^-1."""
    nodes = model.full_graph.nodes
    direct = np.zeros((len(nodes),) * 2)
    for (a, b), value in model.coefficients.items():
        direct[nodes.index(a), nodes.index(b)] = value
    total = np.linalg.inv(np.eye(len(nodes)) - direct)
    seen = [nodes.index(name) for name in model.names]
    return (total.T @ np.diag([model.variances[name] for name in nodes]) @ total)[seen][:, seen]


@given(
    st.integers(2, 12),
    st.sampled_from([0, 1, 3, 4.5, 30]),
    st.sampled_from(["random", "scale-free"]),
    st.integers(0, 3),
    st.booleans(),
    st.integers(0, 99),
)
def test_a_random_model_is_as_asked(variables, degree, graph, hidden, standardised, seed):
    model = random_model(
        variables, degree=degree, graph=graph, hidden=hidden, standardised=standardised, seed=seed
    )
    assert model.names == model.graph.nodes == tuple(f"x{i}" for i in range(variables))
    assert len(model.graph.edges) == min(
        round(variables * degree / 2), variables * (variables - 1) // 2
    )
    assert [len(model.full_graph.children(name)) for name in model.hidden] == [2] * hidden
    assert model.covariance() == pytest.approx(by_inversion(model))
    if standardised:
        assert model.covariance().diagonal() == pytest.approx(1)


def test_parameters_fill_their_ranges_with_either_sign():
    model = random_model(300, weights=(0.3, 0.4), variances=(2, 3))
    values = np.array(list(model.coefficients.values()))
    assert (abs(values).min(), abs(values).max()) == pytest.approx((0.3, 0.4), abs=0.002)
    assert (values > 0).mean() == pytest.approx(0.5, abs=0.06)
    variances = model.variances.values()
    assert (min(variances), max(variances)) == pytest.approx((2, 3), abs=0.03)


def test_every_arrow_is_as_likely_as_any_other():
    counts = sum(random_model(4, degree=1.5, seed=s).graph.to_adjacency() * 1 for s in range(600))
    assert counts[~np.eye(4, dtype=bool)] == pytest.approx(150, abs=40)


@pytest.mark.parametrize(("hubs", "axis"), [("causes", 1), ("effects", 0)])
def test_scale_free_graphs_have_hubs(hubs, axis):
    linked = random_model(1000, graph="scale-free", hubs=hubs).graph.to_adjacency()
    assert linked.sum(axis=axis).max() > 40
    assert linked.sum(axis=1 - axis).max() <= 3


@pytest.mark.parametrize(
    ("noise", "skew", "kurtosis"),
    [("gaussian", 0, 3), ("uniform", 0, 1.8), ("exponential", 2, 9), ("laplace", 0, 6)],
)
def test_rows_have_the_models_moments_and_its_noise(noise, skew, kurtosis):
    model = Model.from_edges(CHAIN, variances={"a": 4}, noise=noise, intercepts={"b": 3})
    rows = model.sample(200_000)
    assert rows.mean(axis=0) == pytest.approx([0, 3, -1.5], abs=0.04)
    assert np.cov(rows.T) == pytest.approx(by_inversion(model), rel=0.03)
    moments = [np.mean((rows[:, 0] / 2) ** power) for power in (3, 4)]
    assert moments == pytest.approx([skew, kurtosis], rel=0.06, abs=0.06)


def test_mixed_noise_is_gaussian_half_the_time():
    noises = list(random_model(400, noise="mixed").noise.values())
    assert len(set(noises)) == 4
    assert noises.count("gaussian") == pytest.approx(200, abs=30)


def test_the_seed_alone_decides():
    model = random_model(5, seed=3)
    assert model == random_model(5, seed=3) != random_model(5, seed=4)
    assert (model.sample(9, seed=1) == model.sample(9, seed=1)).all()
    assert (model.sample(9, seed=1) != model.sample(9, seed=2)).all()


@pytest.mark.parametrize(("standardised", "low", "high"), [(False, 0.6, 1), (True, 0.45, 0.55)])
def test_standardising_removes_the_rise_of_r2_along_arrows(standardised, low, high):
    rises = []
    for seed in range(20):
        model = random_model(30, standardised=standardised, seed=seed)
        covariance = model.covariance()
        inflation = np.linalg.inv(covariance).diagonal() * covariance.diagonal()
        arrows = model.graph.to_adjacency()
        causes, effects = np.nonzero(arrows @ arrows)
        rises += list(inflation[effects] > inflation[causes])
    assert low < np.mean(rises) < high


def test_the_first_papers_generator():
    models = [cohen_model(9, seed=seed) for seed in range(150)]
    links = [len(model.graph.edges) + len(model.hidden) for model in models]
    assert (min(links), max(links)) == (8, 24)
    assert sum(len(model.hidden) for model in models) / sum(links) == pytest.approx(0.3, abs=0.03)
    sizes = [value for model in models for value in model.coefficients.values()]
    assert np.quantile(sizes, [0, 0.25, 0.5, 1]) == pytest.approx([-1, -0.5, 0, 1], abs=0.05)
    for model in models:
        variance = dict(zip(model.names, model.covariance().diagonal(), strict=True))
        childless = [name for name in model.names if not model.graph.children(name)]
        assert "x0" in childless
        assert variance["x0"] == pytest.approx(max(map(variance.get, childless)))


def test_hidden_causes_have_from_two_children_to_their_reach():
    model = random_model(10, hidden=30, reach=4)
    assert {len(model.full_graph.children(name)) for name in model.hidden} == {2, 3, 4}


def test_a_chain_through_a_hidden_variable_is_one_arrow():
    model = Model.from_edges(CHAIN, hidden=["b"])
    assert model.graph == ck.Graph.from_edges([("a", "c")])
    assert model.sample(3).shape == (3, 2)


def test_a_model_comes_back_from_its_file(tmp_path):
    model = random_model(6, hidden=1, noise="mixed")
    (tmp_path / "m.json").write_text(json.dumps(model.to_dict()), encoding="utf-8-sig")
    assert (Model.load(tmp_path / "m.json").sample(5) == model.sample(5)).all()


def test_a_published_network(public_data):
    model = Model.load(public_data / "ecoli70" / "network.json")
    assert (len(model.names), len(model.graph.edges)) == (46, 70)
    root = model.sample(20_000)[:, model.names.index("cspG")]
    assert root.var() == pytest.approx(1.0755, rel=0.03)
    assert root.mean() == pytest.approx(model.intercepts["cspG"], abs=0.03)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("a,b\n1,2", "not JSON"),
        ("[]", "no 'edges'"),
        ('{"edges": 3}', "not a valid model"),
        ('{"edges": [["a", "b"]]}', "cause, effect, coefficient"),
        ('{"edges": [["a", "b", "big"]]}', "finite number"),
        ('{"edges": [["a", "b", 1], ["a", "b", 2]]}', "twice"),
        ('{"edges": [["a", "b", 1], ["b", "a", 1]]}', "Two edges"),
        ('{"edges": [["a", "b", 1]], "variances": 2}', "Did you mean 'variance'"),
        ('{"edges": [["a", "b", 1]], "variance": {"a": -1}}', "negative"),
        ('{"edges": [["a", "b", 1]], "variance": {"c": 1}}', "Unknown variable 'c'"),
        ('{"edges": [["a", "b", 1]], "noise": "cauchy"}', "Unknown noise"),
        ('{"edges": [["a", "b", 1]], "nodes": ["a", "b"], "hidden": ["c"]}', "Unknown variable"),
    ],
)
def test_a_faulty_model_file_is_named(tmp_path, content, said):
    (tmp_path / "m.json").write_text(content)
    with pytest.raises(ck.DataError, match=f"m.json.*{said}"):
        Model.load(tmp_path / "m.json")


@pytest.mark.parametrize(
    "wrong",
    [
        {"variables": 1},
        {"variables": 10**9},
        {"degree": -1},
        {"graph": "tree"},
        {"noise": "normal"},
        {"weights": (1, 0.5)},
        {"variances": 1},
        {"hidden": -1},
        {"seed": -1},
    ],
)
def test_a_wrong_option_is_named(wrong):
    with pytest.raises(ck.OptionError, match=next(iter(wrong))):
        random_model(**{"variables": 5} | wrong)


@pytest.mark.parametrize("rows", [0, 2.5, 10**12])
def test_a_wrong_number_of_rows_is_refused(rows):
    with pytest.raises(ck.OptionError, match="rows"):
        random_model(5).sample(rows)
