"""Mechanisms for any table, and the model that they make."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas
import pytest
import statsmodels.formula.api as smf

import causalkit as ck
from causalkit.analysis import equations
from causalkit.evaluation import Network
from oracles.saved_result import run
from oracles.structural import Structural

RAIN = Network.from_bif("""
    variable sky { type discrete [ 3 ] { clear, cloudy, stormy }; }
    variable hose { type discrete [ 2 ] { closed, open }; }
    variable grass { type discrete [ 2 ] { dry, wet }; }
    probability ( sky ) { table 0.4, 0.3, 0.3; }
    probability ( hose | sky ) { (clear) 0.3, 0.7; (cloudy) 0.5, 0.5; (stormy) 0.8, 0.2; }
    probability ( grass | hose, sky ) {
        (closed, clear) 0.9, 0.1; (closed, cloudy) 0.2, 0.8; (closed, stormy) 0.6, 0.4;
        (open, clear) 0.2, 0.8; (open, cloudy) 0.7, 0.3; (open, stormy) 0.1, 0.9; }
""")
ROWS = RAIN.sample(3000)


@pytest.fixture(scope="module")
def fit():
    return ck.fit(ROWS, RAIN.graph)


def test_a_discrete_model_shows_its_tables_and_writes_them_as_bif(fit):
    assert not fit.has_indices and np.isnan([fit.chi2, fit.rmsea, fit.cfi, fit.srmr, fit.bic]).all()
    assert "hose = open, sky = stormy" in str(fit) and "Chi-square" not in str(fit)
    assert len(json.loads(json.dumps(fit.to_dict(), allow_nan=False))["mechanisms"]) == 2
    assert pickle.loads(pickle.dumps(fit)).to_bif() == fit.to_bif()
    for name, table in Network.from_bif(fit.to_bif()).mechanisms.items():
        assert table.parents == RAIN.mechanisms[name].parents
        assert table.probabilities == pytest.approx(RAIN.mechanisms[name].probabilities, abs=0.06)


def test_rows_are_drawn_with_a_variable_set_or_not(fit):
    assert (fit.sample(20_000)["hose"] == "open").mean() == pytest.approx(0.49, abs=0.03)
    forced = fit.sample(20_000, do={"hose": "open"})
    assert (forced["grass"] == "wet").mean() == pytest.approx(0.68, abs=0.03)
    assert forced["sky"].equals(fit.sample(20_000)["sky"]) and set(forced["hose"]) == {"open"}
    with pytest.raises(ck.OptionError, match="Did you mean 'open'"):
        fit.sample(5, do={"hose": "opem"})


def test_the_command_draws_rows_and_saves_the_model(fit):
    ROWS.write_csv("rows.csv")
    ck.write_graph(RAIN.graph, "dag.txt")
    run("fit dag.txt --data rows.csv --draw 9 --do sky=clear -o new.csv --save-model m.bif")
    assert Path("new.csv").read_text() == fit.sample(9, do={"sky": "clear"}).write_csv()
    assert Path("m.bif").read_text() == fit.to_bif()
    assert run("fit dag.txt --data rows.csv --draw 9 -o rows.csv").exit_code == 2


def test_a_missing_edge_is_found_among_categories():
    (worst,) = ck.fit(
        ROWS, ck.Graph.from_edges([("sky", "hose"), ("sky", "grass")])
    ).contradictions()
    assert ({worst.a, worst.b}, worst.given) == ({"hose", "grass"}, ("sky",))
    assert worst.p_value < 1e-6


def test_a_true_graph_is_seldom_contradicted():
    rejected = 0
    for seed in range(8):
        model = Structural(seed, variables=5, degree=2, categories=0.6)
        worst = ck.fit(model.sample(400, seed), model.dag).contradictions(1)
        rejected += any(each.p_value < 0.05 for each in worst)
    assert rejected <= 1


def test_odds_ratios_are_the_logits():
    x, z, e = np.random.default_rng(0).logistic(size=(3, 2000))
    table = pandas.DataFrame({"x": x, "z": z, "y": np.where(x / 2 - z + e > 0, "yes", "no")})
    found = ck.fit(table, ck.Graph.from_edges([("x", "y"), ("z", "y")]))
    logit = smf.logit("y ~ x + z", table.assign(y=1 * (table.y == "yes"))).fit(disp=0)
    ratios = [float(text.split()[2]) for _, text in found.equation("y")]
    assert ratios == pytest.approx(list(np.exp(logit.params[1:])), rel=0.03)
    band = found.response("x", "y")
    truth = [logit.predict(table.assign(x=at)).mean() for at in band.grid]
    assert band.levels == ("yes",) and band.mean[:, 0] == pytest.approx(truth, abs=0.002)
    assert (band.low < band.mean).all() and (band.mean < band.high).all()


def test_a_users_own_mechanism_is_shown_and_drawn_from():
    class Square:
        def predict(self, parents):
            return (parents**2).sum(axis=1)

        def sample(self, parents, rng):
            return self.predict(parents)

        def __str__(self):
            return "a square"

    def scorer(families):
        return np.zeros(len(families))

    scorer.mechanism = lambda data, child, parents: Square()
    x = np.linspace(-2, 2, 101)
    table = ck.Data.from_rows(np.column_stack([x, x**2 + np.sin(99 * x)]), "xy")
    known = ck.Knowledge(required=[("x", "y")])
    found = ck.discover(table, ck.Algorithm("tabu", scorer=scorer), knowledge=known).fit()
    assert "y ~ a square" in str(found) and ("x = 1", "mean 1") in found.equation("y")
    assert found.sample(1, do={"x": 3})["y"][0] == 9
    with pytest.raises(ck.DataError, match="'x' is a number"):
        found.to_bif()


def test_lines_from_moments_draw_rows_with_those_moments():
    data = ck.Data.from_covariance([[4, 3], [3, 9]], n=100, names="ab")
    rows = ck.fit(data, ck.Graph("ab", [("a", "b")])).sample(50_000).to_numpy()
    assert np.cov(rows.T) == pytest.approx(np.array([[4, 3], [3, 9]]), rel=0.03)


def test_srmr_is_the_same_in_blocks(monkeypatch):
    dag = ck.Graph.from_edges([("age", "bp"), ("bmi", "bp"), ("bp", "glu"), ("glu", "tc")])
    whole = ck.fit(ck.example(), dag).srmr
    monkeypatch.setattr(equations, "_BLOCK", 10)
    assert ck.fit(ck.example(), dag).srmr == pytest.approx(whole)


def test_a_saved_result_asks_for_the_table_where_there_was_a_curve():
    x, e, u = np.random.default_rng(0).uniform(-2, 2, size=(3, 400))
    table = {"x": x, "y": x**2 + e / 4, "w": x + u}
    result = ck.discover(table, exogenous=["x"])
    assert result.fit().curved == ["y"] and len(result.fit().equation("y")) == 5
    saved = ck.Result.from_dict(result.to_dict())
    assert saved.effect("x", "w").estimate == pytest.approx(1, abs=0.15)
    assert "Straight lines misstate 'y'" in str(saved.fit())
    assert "x --&gt; w; direct effect" in (svg := saved.plot().svg) and "need the table" in svg
    assert "x --&gt; y; direct effect" not in svg
    for ask in (
        lambda: saved.effect("x", "y"),
        lambda: saved.fit().sample(1),
        lambda: saved.fit().response("x", "y"),
    ):
        with pytest.raises(ck.DataError, match="Give the table too"):
            ask()
    again = ck.Result.from_dict(saved.to_dict(), table).effect("x", "y", change=(0, 1.5))
    assert again.interval == result.effect("x", "y", change=(0, 1.5)).interval


def test_bif_has_only_words_that_other_tools_read():
    table = {"a b": ["x y", "x_y", "<5"] * 20, "a_b": ["no", "no", "yes", "yes"] * 15}
    text = ck.fit(table, ck.Graph.from_edges([("a b", "a_b")])).to_bif()
    assert Network.from_bif(text).levels == {"a_b_": ("<5", "x_y_", "x_y"), "a_b": ("no", "yes")}


def test_a_response_holds_the_first_level_and_a_flag_s_own_values():
    rng = np.random.default_rng(0)
    arm, kind, flag = rng.integers(2, size=300), rng.integers(3, size=300), rng.integers(1, 3, 300)
    table = {"arm": np.array(["a", "b"])[arm], "kind": np.array([*"xyz"])[kind], "flag": flag}
    found = ck.fit(table, ck.Graph.from_edges([("arm", "kind"), ("arm", "flag")]))
    shares = [[np.mean(kind[arm == each] == level) for level in range(3)] for each in range(2)]
    assert found.response("arm", "kind").mean == pytest.approx(np.array(shares), abs=0.01)
    means = [flag[arm == each].mean() for each in range(2)]
    assert found.response("arm", "flag").mean[:, 0] == pytest.approx(means, abs=0.01)
