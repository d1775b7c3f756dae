import json
import math

import numpy as np
import pandas
import pytest
import statsmodels.api as sm
from scipy import stats

import causalkit as ck
from oracles.linear import random_dag

DIABETES = pandas.read_csv(ck.example())
CAUSES = {
    "bp": ["age", "bmi"],
    "progression": ["bmi", "bp", "ltg"],
    "tc": ["ldl", "hdl", "ltg"],
    "hdl": ["sex", "bmi"],
    "tch": ["hdl", "ldl"],
    "ltg": ["bmi"],
}
DAG = ck.Graph.from_edges([(a, b) for b in CAUSES for a in CAUSES[b]], DIABETES.columns)


def from_triangle(names, triangle, n):
    matrix = np.zeros((len(names),) * 2)
    matrix[np.tril_indices(len(names), -1)] = triangle
    return ck.Data.from_covariance(matrix + matrix.T + np.eye(len(names)), n=n, names=names)


@pytest.mark.parametrize("effect", CAUSES)
def test_equations_equal_statsmodels(effect):
    fit, causes = ck.fit(DIABETES, DAG), CAUSES[effect]
    ols = sm.OLS(DIABETES[effect], sm.add_constant(DIABETES[causes])).fit()
    for cause in causes:
        scale = DIABETES[cause].std() / DIABETES[effect].std()
        assert fit.coefficients[cause, effect] == pytest.approx(ols.params[cause], rel=1e-9)
        assert fit.standard_errors[cause, effect] == pytest.approx(ols.bse[cause], rel=1e-9)
        assert fit.standardised[cause, effect] == pytest.approx(ols.params[cause] * scale)
    assert fit.r2[effect] == pytest.approx(ols.rsquared)
    assert fit.intercepts[effect] == pytest.approx(ols.params["const"])


def test_indices_equal_lavaan():
    # From fitMeasures(sem(model, data)) in lavaan 0.7-2, on our own export of this DAG.
    fit = ck.fit(ck.example(), DAG)
    assert fit.df == 42
    assert [fit.chi2, fit.rmsea, fit.cfi, fit.srmr, fit.bic] == pytest.approx(
        [612.088131745, 0.175240797141, 0.845617322917, 0.211069217211, 30159.9800223], rel=1e-7
    )
    fit = ck.fit(DIABETES, DAG, wishart=True)  # and with likelihood = "wishart"
    assert [fit.chi2, fit.rmsea, fit.cfi] == pytest.approx(
        [610.703316966, 0.175226158793, 0.84563790046], rel=1e-8
    )


def test_rodgers_and_maranto():
    names = ["ABILITY", "GPQ", "PREPROD", "QFJ", "SEX", "CITES", "PUBS"]
    triangle = [0.62, 0.25, 0.09, 0.16, 0.28, 0.07, -0.1, 0, 0.03, 0.1, 0.29, 0.25, 0.34, 0.37]
    data = from_triangle(names, [*triangle, 0.13, 0.18, 0.15, 0.19, 0.41, 0.43, 0.55], 162)
    arrows = [("ABILITY", each) for each in ("GPQ", "PREPROD", "CITES")] + [("GPQ", "QFJ")]
    arrows += [(each, "CITES") for each in ("PREPROD", "QFJ", "PUBS")]
    arrows += [(each, "PUBS") for each in ("QFJ", "SEX", "PREPROD")]
    fit = ck.fit(data, ck.Graph.from_edges(arrows), wishart=True)
    assert (fit.chi2, fit.df) == (pytest.approx(13.58, abs=0.005), 11)
    assert fit.p_value == pytest.approx(stats.chi2.sf(13.58, 11), abs=1e-3)
    assert fit.intercepts == {}
    without = ck.fit(data, ck.Graph.from_edges(arrows[:-1]), wishart=True)
    assert without.chi2 == pytest.approx(19.2, abs=0.05)


def test_blau_and_duncan():
    triangle = [0.516, 0.453, 0.438, 0.332, 0.417, 0.538, 0.322, 0.405, 0.596, 0.541]
    data = from_triangle(["FE", "FO", "ED", "J1", "OCC"], triangle, 20_700)
    published = {("FE", "ED"): 0.309, ("FO", "ED"): 0.278, ("FO", "J1"): 0.224}
    published |= {("ED", "J1"): 0.440, ("FO", "OCC"): 0.115, ("ED", "OCC"): 0.395}
    published |= {("J1", "OCC"): 0.281, ("FE", "FO"): 0.516}
    fit = ck.fit(data, ck.Graph.from_edges(published))
    assert dict(fit.standardised) == pytest.approx(published, abs=0.001)


def test_message_length_is_the_full_scorers_in_any_column_order():
    data = ck.Data.read(DIABETES)
    total = ck.bind("scorer", "mml-full", data).total(DAG.to_pattern())
    assert ck.fit(data, DAG).message_length == pytest.approx(total)
    assert ck.fit(data, ck.Graph(DAG.nodes[::-1], DAG.edges)).message_length == pytest.approx(total)


@pytest.mark.parametrize("seed", range(5))
def test_contradictions_equal_a_test_of_every_local_independence(seed):
    rng = np.random.default_rng(seed)
    dag, rows = random_dag(6, 0.4, rng), rng.normal(size=(40, 6)) @ (np.eye(6) + 0.15)
    tests = []
    for a in dag.nodes:
        given = dag.parents(a)
        for b in set(dag.nodes) - {a, *given}:
            if not dag.path(a, b):
                k = np.linalg.inv(np.cov(rows[:, [dag.index(each) for each in (a, b, *given)]].T))
                r = -k[0, 1] / math.sqrt(k[0, 0] * k[1, 1])
                tests.append((abs(math.atanh(r)) * math.sqrt(37 - len(given)), {a, b}, given, r))
    tests.sort(key=lambda test: -test[0])
    once = [test for at, test in enumerate(tests) if all(test[1] != t[1] for t in tests[:at])]
    found = ck.fit(rows, dag).contradictions(4)
    for each, (z, pair, given, r) in zip(found, once[:4], strict=True):
        assert ({each.a, each.b}, list(each.given)) == (pair, given)
        assert each.partial == pytest.approx(r)
        assert each.p_value == pytest.approx(min(1, 2 * stats.norm.sf(z) * len(tests)))


def test_a_complete_graph_fits_exactly():
    fit = ck.fit(DIABETES, ck.Graph.from_edges([("bmi", "bp"), ("bmi", "tc"), ("bp", "tc")]))
    assert (fit.chi2, fit.df, fit.rmsea, fit.cfi, fit.contradictions()) == (0, 0, 0, 1, [])
    assert fit.srmr == pytest.approx(0, abs=1e-12)
    assert fit.to_dict()["p_value"] is None
    assert "no pair is left to test" in str(fit)


def test_indices_stay_in_range_at_either_extreme():
    fit = ck.fit(
        from_triangle(list("abc"), [0.5, 0.25, 0.5], 100),
        ck.Graph("abc", [*zip("ab", "bc", strict=True)]),
    )
    assert (fit.rmsea, fit.cfi) == (0, 1)
    useless = ck.Graph("abc", [("a", "b")])
    assert ck.fit(from_triangle(list("abc"), [0, 0, 0.17], 100), useless).cfi == 0


def test_a_class_is_fitted_by_a_member_and_says_so():
    dag = ck.Graph.from_edges([("bp", "bmi"), ("bmi", "age")])
    fit = ck.fit(DIABETES, dag.cpdag())
    assert fit.chi2 == pytest.approx(ck.fit(DIABETES, dag).chi2)
    assert "leaves some directions open" in str(fit)
    assert "leaves some directions open" not in str(ck.fit(DIABETES, dag))


@pytest.mark.parametrize("seed", range(4))
def test_a_wide_table_has_equations_but_no_chi_square(seed):
    rows = np.random.default_rng(seed).normal(size=(8, 8))
    fit = ck.fit(rows, ck.Graph([f"x{i}" for i in range(8)], [("x0", "x1")]))
    assert all(map(math.isnan, (fit.chi2, fit.p_value, fit.rmsea, fit.cfi)))
    assert fit.coefficients["x0", "x1"] == pytest.approx(np.polyfit(rows[:, 0], rows[:, 1], 1)[0])
    assert "more rows than variables" in str(fit)
    assert json.loads(json.dumps(fit.to_dict(), allow_nan=False))["chi2"] is None
    with pytest.raises(ck.DataError, match="'x7' has 7 causes"):
        ck.fit(rows, ck.Graph.from_edges([(f"x{i}", "x7") for i in range(7)]))


def test_in_sample_figures_are_not_offered_as_intervals():
    fit = ck.fit(DIABETES, DAG)
    assert not hasattr(fit, "intervals")
    assert "standard errors are too small" in str(fit)


def test_mistakes_are_named():
    with pytest.raises(ck.DataError, match="Did you mean 'bmi'"):
        ck.fit(DIABETES, ck.Graph.from_edges([("BMI", "bp")]))
    with pytest.raises(ck.DataError, match="'one', left out"):
        ck.fit(DIABETES.assign(one=1), ck.Graph.from_edges([("one", "bp")]))
    with pytest.raises(ck.GraphError, match="not list"):
        ck.fit(DIABETES, [("bmi", "bp")])
    with pytest.raises(ck.GraphError, match="bmi --> bp, not the reverse"):
        ck.fit(DIABETES, DAG).coefficients["bp", "bmi"]
    with pytest.raises(KeyError, match="no arrow"):
        ck.fit(DIABETES, DAG).coefficients["bp", "glu"]


def test_names_cannot_command_a_terminal():
    table = DIABETES.rename(columns={"bmi": "\x1b[2J"})
    graph = ck.Graph.from_edges([("\x1b[2J", "bp", "---")], ["\x1b[2J", "bp", "tc"])
    assert "\x1b" not in f"{ck.fit(table, graph)} {ck.effect(table, graph, 'bp', graph.nodes[0])}"
