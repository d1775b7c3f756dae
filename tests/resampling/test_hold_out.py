import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

import causalkit as ck
from causalkit.evaluation import Model

MODEL = Model.from_edges([("x0", "x2", 0.8), ("x1", "x2", -0.5), ("x2", "x3", 2.0)])


def returning(graph, seen):
    def search(problem):
        seen.append(problem.data.rows[:, 0] * problem.data.rows[:, 1])
        return graph

    return ck.Algorithm(search)


def held_rows(rows, seed, share=0.3):
    return np.random.default_rng(seed).permutation(len(rows))[-round(share * len(rows)) :]


def test_held_rows_have_no_say_in_the_graph_and_searched_rows_none_in_the_fit():
    rows, seen = MODEL.sample(100), []
    held = held_rows(rows, seed=3)
    changed = [rows.copy(), rows.copy()]
    changed[0][held] **= 2
    changed[1][np.setdiff1d(range(100), held)] **= 2
    fits = [ck.hold_out(each, returning(MODEL.graph, seen), seed=3) for each in (rows, *changed)]
    assert len(seen[0]) == 70
    assert seen[1] == pytest.approx(seen[0])
    assert fits[2].intervals == fits[0].intervals != fits[1].intervals


def test_thirty_held_rows_give_the_ordinary_jackknife():
    rows = MODEL.sample(60)
    fit = ck.hold_out(rows, returning(MODEL.graph, []), share=0.5, level=0.9)
    held = rows[held_rows(rows, 0, 0.5)]
    ols = sm.OLS(held[:, 2], sm.add_constant(held[:, :2])).fit()
    error = np.sqrt(29 * np.var(ols.get_influence().params_not_obsi[:, 1]))
    assert fit.standard_errors["x0", "x2"] == pytest.approx(error)
    assert fit.intervals["x0", "x2"] == pytest.approx(
        stats.t.interval(0.9, 29, ols.params[1], error)
    )
    assert fit.to_dict()["coefficients"][0]["low"] == fit.intervals["x0", "x2"].low
    assert "90% confidence interval" in str(fit)


def test_intervals_cover_when_the_noise_is_uneven_and_cells_are_missing():
    graph, covered = ck.Graph.from_edges([("x0", "x1")]), 0
    for seed in range(40):
        x, noise, chance = np.random.default_rng(seed).normal(size=(3, 300))
        y = np.where(chance > 1, np.nan, x + x**2 * noise)
        fit = ck.hold_out(np.c_[x, y], returning(graph, []), share=0.7, seed=seed)
        covered += fit.intervals["x0", "x1"].low < 1 < fit.intervals["x0", "x1"].high
    assert covered >= 35  # least squares' own errors would cover about 25


def test_a_lagged_table_is_cut_in_time_with_a_gap():
    data = ck.Data.read(np.random.default_rng(0).normal(size=(102, 2)), lags=2)
    fit = ck.hold_out(data, "boss")
    assert fit.data.correlation == pytest.approx(data.take(np.arange(70, 100)).correlation)
    assert fit.result.data.correlation == pytest.approx(data.take(np.arange(68)).correlation)


def test_options_reach_the_search():
    knowledge = ck.Knowledge(required=[("x0", "x1")])
    fit = ck.hold_out(MODEL.sample(200), "boss", knowledge=knowledge, seed=5)
    assert ("x0", "x1") in fit.intervals
    assert fit.result.seed == 5


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (MODEL.sample(100), {"share": 30}, "share must be above 0 and below 1"),
        (MODEL.sample(100), {"level": 1}, "level must be above 0 and below 1"),
        (MODEL.sample(100), {"seed": -1}, "seed"),
        (MODEL.sample(20), {}, "6 of 20 rows"),
        (ck.Data.from_covariance(np.eye(2), n=100), {}, "needs the rows"),
        (np.c_[MODEL.sample(100), np.arange(100) == 7], {}, "cannot stand alone.*'x4'"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(ck.CausalKitError, match=message):
        ck.hold_out(data, "boss", **options)
