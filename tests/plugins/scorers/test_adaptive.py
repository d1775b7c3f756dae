"""The mixture that `auto` weighs: what it charges, what it reports, and scorers that join it."""

import numpy as np
import pytest
from scipy import special, stats

import causalkit as ck
from causalkit_plugins.scorers import background
from oracles.toy_parts import problem_of

LEVELS = np.array(list("abcdef"))


def adapted(scorer, data, arrows):
    """The problem, and the scorer once it has finished adapting to this DAG."""
    problem = problem_of(data, {"scorer": scorer})
    bound = problem.adapt(dag := ck.Pattern(data.p, arrows))
    return problem, problem.adapt(dag, bound) if bound.traits.adapt else bound


def test_the_spelling_of_levels_changes_no_cost_and_no_misfit():
    rng = np.random.default_rng(0)
    g, x = rng.integers(6, size=1500), rng.normal(size=1500)
    y = x**2 + g / 3 + np.where(g == 5, -1, 1) * (rng.exponential(size=1500) - 1)
    found = []
    for levels in (LEVELS, LEVELS[::-1]):
        scorer = ck.bind("scorer", "mml-additive", ck.Data.read({"g": levels[g], "x": x, "y": y}))
        costs = [each.costs([2], [[0, 1]])[0] for each in (scorer, scorer.screen)]
        found.append([*costs, scorer.misfit(2, [0, 1])])
    assert found[0] == pytest.approx(found[1]) and found[0][-1] > 20


def test_missing_cells_are_charged_once_to_a_scorer_that_joins():
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    y = LEVELS[(rng.random(300) < special.expit(2 * x)).astype(int)]
    data = ck.Data.read({"x": np.where(rng.random(300) < 0.3, np.nan, x), "y": y})
    alone = ck.bind("scorer", "mml-logit", data).costs([1], [[0]])[0]
    _, joined = adapted(ck.part("mml-adaptive", also=["mml-logit"] * 9, shapes=False), data, [])
    assert joined.costs([1], [[0]])[0] == pytest.approx(alone, abs=0.15)


@pytest.mark.parametrize("slack", [np.nan, -1.0])
def test_a_mixture_refuses_a_slack_that_would_stop_every_edge(slack):
    with pytest.raises(ck.OptionError, match="slack"):
        part = ck.part("mixture", scorers=["mml"], screen="bic", slack=slack)
        ck.bind("scorer", part, ck.Data.read(ck.example()))


def test_ratings_keep_all_their_rows_where_no_curve_is_fitted():
    rng = np.random.default_rng(0)
    x, y = rng.binomial(4, 0.5, (2, 6000))
    z = x + y + (rng.random(6000) < 0.05 + 0.06 * (x == 2))  # a curve that shows only given y
    data = ck.Data.read({"x": x, "y": y, "z": z})
    problem, scorer = adapted("mml-adaptive", data, [(0, 2), (1, 2)])
    assert problem.scorer.formula and not scorer.screen.formula
    assert not any("Curves" in note for note in problem._trace.notes)
    truth = -stats.binom.logpmf(x, 4, 0.5).sum() - 6000 * np.log(x.std())
    assert scorer.costs([0], [[]])[0] == pytest.approx(truth, abs=25)


def test_a_fitted_table_pools_the_bins_that_the_score_pooled():
    rng = np.random.default_rng(0)
    x = np.concatenate([-rng.uniform(1, 2, 3), np.zeros(600), rng.uniform(1, 2, 400)])
    y = np.append([1, 1, 1], rng.random(1000) < np.where(x[3:] > 0, 0.8, 0.1)).astype(int)
    mechanism = ck.bind("scorer", "mml", ck.Data.read({"x": x, "y": LEVELS[y]})).mechanism(1, [0])
    assert mechanism.predict(x[:3, None])[:, 1] == pytest.approx(y[:603].mean(), abs=0.02)


def test_the_effective_sample_size_that_is_reported_is_the_one_used(monkeypatch):
    monkeypatch.setattr(background, "power_of_moments", lambda *_: 0.1)
    problem, scorer = adapted("mml-adaptive", ck.Data.from_covariance(np.eye(20), n=100), [])
    assert problem.details["effective_rows"] == scorer.data.n == 40


@pytest.mark.parametrize("rate", [4, 5, 8, 20])
def test_no_density_beats_the_true_probabilities_of_counts(rate):
    y = np.random.default_rng(1).poisson(rate, 2000)
    data = ck.Data.read({"y": y, "z": np.random.default_rng(2).normal(size=2000)})
    truth = -stats.poisson.logpmf(y, rate).sum() - 2000 * np.log(y.std())
    assert -3 < ck.bind("scorer", "mml-additive", data).costs([0], [[]])[0] - truth < 20


def test_a_family_that_a_joining_scorer_fits_has_no_misfit():
    rng = np.random.default_rng(0)
    a, b, c, e = rng.normal(size=(4, 600))
    mean = np.tanh(2 * a * b * c)
    y = mean + e / 5

    @ck.each_family
    def truth(family):
        nits = -stats.norm(mean, 0.2).logpdf(y).sum() - 600 * np.log(y.std())
        return nits if family.child == 3 and len(family.parents) == 3 else np.inf

    data = ck.Data.read({"a": a, "b": b, "c": c, "y": y})
    problem, scorer = adapted(ck.part("mml-adaptive", also=[truth]), data, [(0, 3), (1, 3), (2, 3)])
    assert scorer.misfit(3, [0, 1, 2]) == 0 and problem.details["effective_rows"] == 600
    assert "The scorer 'truth' gives the best fit to y." in problem._trace.notes
