"""Estimates and intervals, against statsmodels, known models and published trials."""

import json
from contextlib import suppress
from itertools import product

import causaldata
import numpy as np
import pandas
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import causalkit as ck
from causalkit.analysis.effects import Estimator, Graphs
from causalkit.analysis.effects.variance import mixture_interval
from causalkit.graph.draws import Draws
from oracles.structural import Structural

TRIANGLE = ck.Graph.from_edges([("z", "x"), ("z", "y"), ("x", "y")])


def noise(columns, rows=1000, seed=0):
    return np.random.default_rng(seed).normal(size=(columns, rows))


def holds(answer, value):
    return answer.interval.low <= value <= answer.interval.high


def test_uneven_noise_gets_the_sandwich_interval():
    z, e, u = noise(3)
    table = pandas.DataFrame({"z": z, "x": z + e, "y": 2 * z + e + u * np.abs(e)})
    ols = smf.ols("y ~ x + z", table).fit(cov_type="HC1", use_t=True)
    answer = ck.effect(ck.Data.read(table, keep_wild=True), TRIANGLE, "x", "y")
    assert [answer.estimate, *answer.interval] == pytest.approx(
        [ols.params["x"], *ols.conf_int().loc["x"]]
    )


@pytest.mark.parametrize("kind", ["copy", "dummies"])
def test_a_cause_that_its_adjusters_determine_is_refused(kind):
    z, e = noise(2)
    x = np.arange(1000) % 3
    twins = {"c": 2.0 * x} if kind == "copy" else {"a": 1.0 * (x == 1), "b": 1.0 * (x == 2)}
    table = {"x": np.array(["pear", "plum", "sloe"])[x].tolist(), "y": x + z + e, "z": z, **twins}
    graph = ck.Graph.from_edges([*((each, "x") for each in twins), ("x", "y"), ("z", "y")])
    with pytest.raises(ck.GraphError, match="'x' follows from") as refusal:
        ck.effect(table, graph, "x", "y")
    assert all(f"'{each}'" in str(refusal.value) for each in twins)
    assert "'z'" not in str(refusal.value)


def test_moments_get_the_classical_interval():
    table = pandas.DataFrame(noise(3).T @ (np.eye(3) + 1), columns=list("xyz"))
    answer = ck.effect(ck.Data.from_covariance(table.cov(), n=1000), TRIANGLE, "x", "y")
    assert answer.interval == pytest.approx(
        list(smf.ols("y ~ x + z", table).fit().conf_int().loc["x"])
    )


@pytest.mark.parametrize("levels", [2, 3])
def test_a_change_in_probability_is_the_logits(levels):
    z, e = noise(2)
    x = (z + e > 0).astype(float)
    odds = np.outer(z + x, range(levels)) + np.random.default_rng(1).gumbel(size=(1000, levels))
    y = odds.argmax(axis=1)
    table = {"z": z, "x": x, "y": np.array(["pear", "plum", "sloe"])[y].tolist()}
    model = sm.MNLogit(y, np.column_stack([np.ones(1000), x, z])).fit(disp=0)
    before, after = (np.column_stack([np.ones(1000), np.full(1000, at), z]) for at in (0, 1))
    changes = (model.predict(after) - model.predict(before)).mean(axis=0)
    answer = ck.effect(table, TRIANGLE, "x", "y")
    found = answer.contrasts[::-1]
    assert [each.estimate for each in found] == pytest.approx(changes[-len(found) :], abs=1e-3)
    first = ck.effect(table, TRIANGLE, "x", "y", outcome="pear")
    assert first.estimate == pytest.approx(changes[0], abs=1e-3) and first.low < 0
    assert "the probability that y is pear" in str(first)
    if levels == 2:
        binary = sm.Logit(y, model.model.exog).fit(disp=0).get_margeff(dummy=True)
        assert answer.interval == pytest.approx(binary.conf_int()[0], abs=0.005)


def test_a_stated_change_follows_the_curve():
    z, e, u = noise(3)
    x = z + e
    table = {"z": z, "x": x, "y": x**2 + 2 * np.cos(z) + u}
    for change, truth in [((0, 2), 4), ((-2, 0), -4), ((-1, 1), 0), (None, 1)]:
        answer = ck.effect(table, TRIANGLE, "x", "y", change=change)
        assert answer.estimate == pytest.approx(truth, abs=0.3) == answer.low
        assert "outside the data" not in str(answer)
    assert "follows a curve" in str(answer)
    assert "outside the data" in str(ck.effect(table, TRIANGLE, "x", "y", change=(0, 9)))


def test_groups_that_do_not_overlap_are_named():
    z, e, u = noise(3)
    for blur, warned in [(0.1, True), (3, False)]:
        table = {"z": z, "x": z + blur * e > 0, "y": z + u}
        assert ("do not overlap" in str(ck.effect(table, TRIANGLE, "x", "y"))) == warned


def test_a_text_mediator_is_part_of_the_total():
    e, u, v = noise(3)
    job = np.digitize((male := e > 0) * 1.5 + u, [0, 1.2])
    income = male + np.array([0, 4, 2])[job] + v
    jobs = np.array(["clerk", "smith", "baker"])[job].tolist()
    table = {"sex": np.where(male, "m", "f").tolist(), "job": jobs, "income": income}
    known = ck.Knowledge(tiers=[["sex"], ["job"], ["income"]])
    result = ck.discover(table, knowledge=known)
    answer = result.effect("sex", "income")
    assert answer.estimate == pytest.approx(income[male].mean() - income[~male].mean())
    assert answer.low == pytest.approx(answer.estimate) and holds(answer.parts["direct"], 1)
    assert sum(part.estimate for part in answer.parts.values()) == pytest.approx(answer.estimate)
    with pytest.raises(ck.DataError, match="Give the table too"):
        ck.Result.from_dict(result.to_dict()).effect("sex", "income")


def test_holes_that_depend_on_the_outcome_bias_nothing():
    z, e, u = noise(3, 3000)
    y = (x := z + e) + z + 2 * u
    whole = ck.effect({"z": z, "x": x, "y": y}, TRIANGLE, "x", "y")
    holed = ck.effect({"z": z, "x": np.where(y > 1, np.nan, x), "y": y}, TRIANGLE, "x", "y")
    assert (
        holds(holed, 1)
        and smf.ols("y ~ x + z", {"x": x[y < 1], "y": y[y < 1], "z": z[y < 1]}).fit().params["x"]
        < 0.75
    )
    assert np.ptp(holed.interval) > 1.1 * np.ptp(whole.interval)


@pytest.mark.parametrize("sites", [5, 100])
def test_adjusted_groups_are_held_fixed(sites):
    site, (e, u) = np.arange(1000) % sites, noise(2)
    table = pandas.DataFrame({"g": site, "x": np.sin(site) + e, "y": 3 * np.sin(site) + e + u})
    answer = ck.effect(ck.Data.read(table, adjust=["g"]), ck.Graph("xy", [("x", "y")]), "x", "y")
    ols = smf.ols("y ~ x + C(g)", table).fit()
    assert answer.interval == pytest.approx(list(ols.conf_int().loc["x"]), abs=0.01)


def test_a_direction_in_doubt_gives_both_answers():
    x, e = noise(2)
    table = {"x": x, "y": x + e}
    answer = ck.discover(table).effect("x", "y")
    assert (answer.first, answer.interval.low) == (0.5, 0) and holds(answer.if_first, 1)
    assert answer.if_first.interval.low > 0.9 and "The direction is in doubt" in str(answer)
    known = ck.discover(table, exogenous=["x"])
    assert known.effect("x", "y").interval == pytest.approx(answer.if_first.interval)
    backwards = known.effect("y", "x")
    assert (backwards.estimate, backwards.interval, backwards.if_first) == (0, (0, 0), None)


def test_an_algorithm_with_no_posterior_resamples():
    z, e, u = noise(3, 200, seed=3)
    table = {"z": z, "x": 0.2 * z + e, "y": 0.5 * e + 2 * z + u}
    result = ck.discover(table, "pc", outcomes=["y"])
    assert len(result._estimator.graphs.drawn.counts) == 20
    unknown = result.to_dict()
    unknown["recipe"] = json.loads(
        json.dumps(unknown["recipe"]).replace("likelihood-ratio", "gone")
    )
    assert "cannot be repeated" in str(ck.Result.from_dict(unknown).effect("x", "y"))
    assert "cannot be repeated" not in str(result.effect("x", "y"))


@pytest.mark.parametrize("options", [{"curves": True}, {"categories": 0.5}, {"weights": (0, 0.2)}])
def test_intervals_cover_on_the_true_graph(options):
    covered = []
    for seed in range(6):
        model = Structural(seed, variables=6, **options)
        data = ck.Data.read(model.sample(400, seed))
        for cause, effect, _ in model.dag.edges[:5]:
            answer = ck.effect(data, model.dag, cause, effect)
            covered.append(
                holds(answer, model.effect(cause, effect, answer.change, answer.outcome))
            )
    assert np.mean(covered) > 0.85


@settings(max_examples=30, derandomize=True)
@given(
    st.lists(st.tuples(st.floats(-5, 5), st.floats(0.1, 3), st.floats(0.1, 1)), min_size=1),
    st.sampled_from([0, 0.2, 1]),
)
def test_the_ends_are_the_mixtures_quantiles(normals, zero):
    means, scales, weights = np.transpose(normals)
    for end, tail in zip(
        mixture_interval(means, scales, weights, zero), (0.025, 0.975), strict=True
    ):
        below = (1 - zero) * np.average(stats.norm.cdf(end, means, scales), weights=weights)
        assert below + zero * (end > 0) - 1e-6 <= tail <= below + zero * (end >= 0) + 1e-6


def test_the_readme_example_holds_its_toss_ups():
    result = ck.discover(ck.example(), knowledge=ck.example().with_suffix(".toml"))
    answer = result.effect("bmi", "progression")
    assert answer.interval.low < 6.4 and answer.interval.high > 9.6
    assert answer.low < 6.4 and answer.high > 9.6
    assert result.total_effects()["bmi", "progression"] == pytest.approx(answer.total)
    assert "not chi-square" not in str(result.fit())
    saved = ck.Result.from_dict(json.loads(json.dumps(result.to_dict())))
    assert saved.effect("bmi", "progression").interval == pytest.approx(answer.interval, rel=0.05)
    ranking = result.total_effects("progression")
    sizes = {each.cause: each.size for each in ranking}
    assert list(sizes.values()) == sorted(sizes.values(), reverse=True)
    assert sizes["bmi"] > 0.3 > sizes["ltg"] > 0.1 > sizes["sex"]  # ltg's curve flattens


def test_the_range_covers_every_way_to_direct_toss_ups():
    data = ck.Data.read(ck.example(), columns=["bmi", "bp", "ltg", "hdl", "progression"])
    lines = [("bmi", "bp"), ("bmi", "ltg"), ("bp", "ltg"), ("hdl", "bmi")]
    arrows = [(name, "progression") for name in data.names if name != "progression"]
    totals = []
    for turns in product((1, -1), repeat=4):
        with suppress(ck.GraphError):  # a cycle
            dag = ck.Graph(data.names, arrows + [a[::t] for a, t in zip(lines, turns, strict=True)])
            totals.append(ck.total_effects(data, dag)["bmi", "progression"].low)

    def search(problem):
        at = problem.data.names.index
        problem.report_probabilities({(at(a), at(b)): (0.5, 0.5, 0) for a, b in lines})
        return ck.Graph(data.names, arrows + [(*line, "---") for line in lines], "pdag")

    answer = ck.discover(data, ck.Algorithm(search)).effect("bmi", "progression")
    assert answer.total == pytest.approx((min(totals), max(totals)))
    assert answer.interval.low <= min(totals) and max(totals) <= answer.interval.high


@pytest.mark.parametrize("known", [{}, {"outcomes": ["re78"]}])
def test_lalondes_trial(known):
    table = causaldata.nsw_mixtape.load_pandas().data
    answer = ck.discover(table, **known).effect("treat", "re78")
    assert [answer.estimate, *answer.interval] == pytest.approx([1794, 500, 3100], abs=200)


def test_quitting_smoking_in_nhefs():
    table = causaldata.nhefs.load_pandas().data
    before = [
        "sex",
        "race",
        "age",
        "education",
        "smokeintensity",
        "smokeyrs",
        "exercise",
        "active",
        "wt71",
    ]
    known = ck.Knowledge(tiers=[before, ["qsmk"], ["wt82_71"]])
    answer = ck.discover(table[list(known.names)], knowledge=known).effect("qsmk", "wt82_71")
    assert [answer.estimate, *answer.interval] == pytest.approx([3.4, 2.5, 4.3], abs=0.25)


@pytest.mark.parametrize(
    ("cause", "options", "message"),
    [
        ("x", {"change": 3}, "a pair of values"),
        ("x", {"change": (1, 1)}, "two different values"),
        ("x", {"change": (0, "far")}, "'x' is a number"),
        ("x", {"change": (0, np.inf)}, "'x' is a number"),
        ("z", {"change": ("no", "yess")}, "Did you mean 'yes'"),
        ("x", {"outcome": 1}, "'y' is a number with many values"),
    ],
)
def test_mistakes_are_named(cause, options, message):
    x, y, z = noise(3, 50)
    table = {"x": x, "y": y, "z": np.where(z > 0, "yes", "no").tolist()}
    with pytest.raises(ck.OptionError, match=message):
        ck.effect(table, TRIANGLE, cause, "y", **options)


def test_a_toss_up_may_make_a_category_a_parent():
    from causalkit.analysis.effects import Estimator, Graphs

    x, e, f = np.random.default_rng(0).normal(size=(3, 2000))
    band = np.digitize(x + f, [-0.5, 0.5])
    data = ck.Data.read({"band": np.array(list("bca"))[band], "x": x, "y": x + e})
    graph = ck.Graph.from_edges([("x", "band"), ("x", "y")], nodes=data.names)
    answer = Estimator(data, Graphs(graph, toss_ups=[("x", "band")])).effect("x", "y")
    assert {each.given for each in answer.adjustments} == {(), ("band",)}
    assert (answer.low, answer.high) == pytest.approx((1, 1), abs=0.08)


def test_no_path_is_no_certain_zero_where_most_likely_pags_cannot_tell():
    names = ("x", "y")
    own, other = (ck.Graph(names, [("x", "y", mark)], "pag") for mark in ("<->", "o-o"))
    data = ck.Data.read(dict(zip(names, noise(2), strict=True)))

    def effect(doubt):
        draws = Draws.of(names, [(own, 1 - doubt), (other, doubt)])
        return Estimator(data, Graphs(own, alternatives=lambda: draws)).effect("x", "y")

    assert effect(0.01).estimate == 0
    with pytest.raises(ck.GraphError, match="of the likely graphs hidden causes leave it unknown"):
        effect(0.7)
