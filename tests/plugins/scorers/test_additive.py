"""The additive mechanism, against scipy, least squares and known entropies."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import interpolate, stats

import causalkit as ck
from causalkit.evaluation import random_network
from causalkit_plugins.scorers.additive import basis
from causalkit_plugins.scorers.additive.scorer import scales_of
from causalkit_plugins.scorers.noise.marginal import marginal_gains

AS_DRAWN = {"keep_wild": True, "keep_codes": True}


@pytest.fixture(autouse=True)
def compiled(monkeypatch):
    monkeypatch.setenv("CAUSALKIT_COMPILE", "always")


def bound(*columns):
    return ck.bind(
        "scorer", "mml-additive", ck.Data.from_rows(np.column_stack(columns), **AS_DRAWN)
    )


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(2, 12))
def test_curves_are_uncorrelated_cubic_splines(seed, count):
    x = np.random.default_rng(seed).gamma(2, size=300)
    features = basis.curves(x, basis.position(x), count)(x)
    assert count <= (width := features.shape[1]) <= count + 1  # a span may hold too few rows
    assert np.corrcoef(features.T) == pytest.approx(np.eye(width), abs=1e-6)
    knots = np.pad(basis.position(x).inverse(np.linspace(0, 1, count)), 3, mode="edge")
    splines = interpolate.BSpline.design_matrix(x, knots, 3).toarray()
    assert splines @ np.linalg.lstsq(splines, features)[0] == pytest.approx(features, abs=1e-6)


@pytest.mark.parametrize("law", [stats.norm(), stats.lognorm(1), stats.gamma(3), stats.t(5)])
def test_a_column_gains_what_its_true_density_would(law):
    columns = law.rvs((10, 4000), random_state=0)
    true = law.logpdf(columns).mean(axis=1) + stats.norm(0, columns.std(axis=1)).entropy()
    gains = marginal_gains(stats.zscore(columns, axis=1), np.ones(10, dtype=bool)) / 4000
    assert gains == pytest.approx(true, abs=0.01)


def test_the_fit_is_least_squares_on_the_features_that_it_chose():
    a, b, e = np.random.default_rng(0).normal(size=(3, 800))
    y = np.sin(2 * a) + a * b + e / 2
    model = scales_of(ck.Data.from_rows(np.column_stack([a, b, y]), **AS_DRAWN))[0]
    fitted, terms = model.fitted(2, [0, 1]), model.design.terms
    products = terms.smooth[fitted.factors].prod(axis=1)
    x = np.vstack([np.ones(800), terms.features[fitted.features], products]).T
    assert len(products) and not fitted.sd_slopes.any()
    assert fitted.predict(np.column_stack([a, b])) == pytest.approx(x @ np.linalg.lstsq(x, y)[0])


MECHANISMS = {
    "a linear regression": (lambda a, b: a - b, lambda a, b: 0.5 + 0 * a),
    "a curve in x0": (lambda a, b: a**2 + b, lambda a, b: 0.5 + 0 * a),
    "the interaction x0 × x1": (lambda a, b: a * b, lambda a, b: 0.5 + 0 * a),
    "noise whose variance depends on x1": (lambda a, b: a, lambda a, b: np.exp(b / 2)),
}


@pytest.mark.parametrize("words", MECHANISMS)
def test_a_family_costs_about_its_true_code_length(words):
    a, b, e = np.random.default_rng(1).normal(size=(3, 2000))
    mean, size = (each(a, b) for each in MECHANISMS[words])
    scorer = bound(a, b, y := mean + size * e)
    ideal = -stats.norm(mean, size).logpdf(y).sum() - 2000 * np.log(y.std())
    assert 0 < scorer.costs([2], [[0, 1]])[0] - ideal < 60
    mechanism, values = scorer.mechanism(2, [0, 1]), np.column_stack([a, b])
    assert words in str(mechanism) and scorer.misfit(2, [0, 1]) < 5
    assert np.median(abs(mechanism.predict(values) - mean)) < 0.06
    draws = (mechanism.sample(values, np.random.default_rng(0)) - mean) / size
    assert stats.kstest(draws, "norm").statistic < 0.05


def test_a_distorted_line_costs_the_same_either_way():
    a, e = np.random.default_rng(2).normal(size=(2, 1000))
    costs = bound(np.exp(a), (a + e) ** 3).costs([0, 1, 1, 0], [[], [0], [], [1]])
    assert costs @ [1, 1, -1, -1] == pytest.approx(0, abs=1)


def test_a_model_that_lacks_the_mechanism_says_how_much_it_misses():
    a, b, c, e = np.random.default_rng(3).normal(size=(4, 2000))
    assert bound(a, b, c, np.tanh(2 * a * b * c) + e / 3).misfit(3, [0, 1, 2]) > 50


def test_a_batch_costs_what_its_families_do_alone():
    rows = random_network(6, types=["number"], curves="interacting", seed=0).values(300)
    scorer, rng = bound(*rows.T), np.random.default_rng(0)
    families = [rng.permutation(6)[: rng.integers(1, 6)] for _ in range(20)]
    together = scorer.costs([each[0] for each in families], [each[1:] for each in families])
    again = bound(*(3 - 2 * rows.T))  # in other units, and with the parents in another order
    alone = [again.costs([each[0]], [each[:0:-1]])[0] for each in families]
    assert together == pytest.approx(alone, abs=1e-3)
