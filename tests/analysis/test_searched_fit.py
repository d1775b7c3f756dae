import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

import causalkit as ck
from causalkit.analysis.fit.searched import least_mean


@pytest.mark.parametrize("z", [3.0, 3.2, 4.0, 6.0, 50.0])
def test_the_limit_leaves_its_tail_of_the_truncated_normal(z):
    normal = stats.norm(least_mean(np.array([z]), 3.0)[0])
    assert normal.sf(z) / (normal.sf(3) + normal.cdf(-3)) == pytest.approx(0.025, abs=1e-6)


def test_a_strong_link_has_the_textbook_interval():
    x, e = np.random.default_rng(0).normal(size=(2, 60))
    fit = ck.discover({"x": x, "y": e - 3 * x}, "boss", exogenous=["x"]).fit()
    expected = sm.OLS(e - 3 * x, sm.add_constant(x)).fit().conf_int()[1]
    assert fit.intervals["x", "y"] == pytest.approx(expected)
    assert "standard error" not in str(fit)
    assert {"low", "high", "standard_error"} <= fit.to_dict()["coefficients"][0].keys()


def test_links_that_were_kept_by_luck_are_covered():
    rng, held, plain = np.random.default_rng(0), [], []
    for _ in range(250):
        x, e = rng.normal(size=(2, 200))
        fit = ck.discover({"x": x, "y": 0.1 * x + e}, "pc", exogenous=["x"]).fit()
        for arrow, (low, high) in fit.intervals.items():
            held.append(low <= 0.1 <= high)
            plain.append(abs(fit.coefficients[arrow] - 0.1) <= 1.96 * fit.standard_errors[arrow])
    assert len(held) > 15 and np.mean(plain) < 0.9 < np.mean(held)


def test_the_links_among_a_series_past_are_no_misfit():
    rows = np.random.default_rng(0).normal(size=(600, 2))
    for step in range(1, len(rows)):
        rows[step] += [0.7 * rows[step - 1, 0], 0.6 * rows[step - 1].sum()]
    fit = ck.discover(dict(zip("ab", rows.T, strict=True)), "boss", lags=2).fit()
    column = dict(zip(fit.data.names, fit.data.rows.T, strict=True))
    past = ["a:1", "a:2", "b:1", "b:2"]

    def deviance(**parents):
        given = {
            name: [np.ones(len(column["a"])), *map(column.get, x)] for name, x in parents.items()
        }
        squares = [sm.OLS(column[name], np.transpose(x)).fit().ssr for name, x in given.items()]
        return fit.n * np.log(squares).sum()

    full = deviance(a=past, b=[*past, "a"])
    chi2 = deviance(a=["a:1"], b=["a:1", "b:1"]) - full
    assert (fit.chi2, fit.df) == (pytest.approx(chi2, rel=1e-4), 6)
    assert fit.cfi == pytest.approx(1 - max(chi2 - 6, 0) / (deviance(a=[], b=[]) - full - 9))
    assert fit.srmr < 0.02 and all(each.a in "ab" for each in fit.contradictions(99))
