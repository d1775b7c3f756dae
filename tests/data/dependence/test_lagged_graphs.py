"""Searches with lags, and effects through time."""

import json

import numpy as np
import pandas as pd
import pytest
from statsmodels.datasets import macrodata
from statsmodels.tsa.api import VAR

import causalkit as ck
from oracles.panels import days, short_panel
from oracles.saved_result import run
from oracles.series import errors, random_series


def own(names):
    return {f"{name} --> {name}  lag 1" for name in names}


TRUTH = own("abcde") | {"a --> b  lag 1", "b --> c  lag 0"}


def links(table, algorithm="boss", lags=1, **options):
    return set(map(str, ck.discover(table, algorithm, lags=lags, **options).summary_graph().edges))


@pytest.fixture(scope="module")
def daily():
    table = short_panel(np.random.default_rng(0), 1, 1500)
    return table[list("abcde")].assign(date=days(1500))


@pytest.fixture(scope="module")
def result(daily):
    return ck.discover(daily, lags=2)


def test_newest_first_is_the_same_as_oldest_first(daily, tmp_path):
    daily[::-1].to_csv(tmp_path / "t.csv", index=False)
    assert links(tmp_path / "t.csv", "auto") == links(daily, "auto") == TRUTH


def test_no_pair_of_rows_spans_a_gap(daily, tmp_path):
    kept = np.random.default_rng(1).random(1500) > 0.4
    assert links(daily[kept], "auto") == TRUTH
    numbers = daily.drop(columns="date")
    blank = numbers.where(pd.Series(kept), axis=0)
    blank.to_csv(tmp_path / "blank.csv", index=False)
    numbers[kept].to_csv(tmp_path / "labelled.csv")
    masked = np.ma.masked_invalid(blank.to_numpy())
    for table in (daily[kept], numbers[kept], blank, masked, *tmp_path.iterdir()):
        assert ck.Data.read(table, lags=1).row_count == (kept[1:] & kept[:-1]).sum()


@pytest.mark.parametrize("memory", [0, 0.5])
def test_short_panels_with_their_own_levels(memory):
    table = short_panel(np.random.default_rng(0), memory=memory).sample(frac=1, random_state=0)
    assert links(table, "auto") == (TRUTH if memory else TRUTH - own("abcde"))


def test_the_bias_of_short_series_is_removed():
    table = short_panel(np.random.default_rng(1), 3000, 5)
    fit = ck.discover(table.set_index(["firm", "year"]), "boss", lags="auto").fit()
    assert len(fit.coefficients) == 7
    np.testing.assert_allclose([*fit.coefficients.values()], 0.5, atol=0.05)


def test_so_is_that_of_short_series_with_trends_of_their_own():
    rng = np.random.default_rng(1)
    table = short_panel(rng, 1000, 10)
    slopes = 0.5 * (rng.normal(size=(1000, 1, 5)) + rng.normal(size=(1000, 1, 1)))
    table[list("abcde")] += (slopes * np.arange(10)[:, None]).reshape(-1, 5)
    fit = ck.discover(table, "boss", lags=1).fit()
    assert len(fit.coefficients) == 7
    np.testing.assert_allclose([*fit.coefficients.values()], 0.5, atol=0.07)


def test_random_walks_follow_only_their_own_past():
    walks = np.random.default_rng(0).normal(size=(500, 6)).cumsum(axis=0)
    assert links(pd.DataFrame(walks, columns=list("abcdef")), "auto") == own("abcdef")


def test_macrodata_runs_and_each_level_follows_its_past():
    table = macrodata.load_pandas().data
    graph = ck.discover(table, lags=1).graph
    levels = table.columns.difference(["year", "quarter", "infl", "realint"])  # those two are rates
    assert [name for name in levels if not graph.edge(f"{name}:1", name)] == []
    assert len(graph.children("pop") + graph.children("pop:1")) <= 3  # itself among them


def test_a_list_of_frames_is_a_panel():
    table = short_panel(np.random.default_rng(2), 4, 300)
    frames = [each[list("abcde")].set_index(days(300))[::-1] for _, each in table.groupby("firm")]
    assert ck.Data.read(frames, lags=1).row_count == 4 * 299
    assert links(frames) == TRUTH


@pytest.mark.parametrize("lag", [1, 3, 7])
def test_the_message_length_chooses_the_lags(lag):
    x, y, z = np.random.default_rng(lag).normal(size=(3, 400))
    assert ck.Data.read({"x": x, "y": y + 0.4 * np.roll(x, lag), "z": z}, lags="auto").lags == lag


def test_and_does_so_where_all_the_copies_cannot_be_fitted_at_once():
    assert ck.Data.read(random_series(30, 170, (0.3, 0.6), seed=0)[0], lags="auto").lags == 2


@pytest.mark.parametrize("algorithm", ["auto", "pc", "ges", "fci", "ftc"])
def test_the_graph_repeats_at_every_step(algorithm):
    table, arrows = random_series(5, 600, (0.3, 0.7), seed=3)
    graph = ck.discover(table, algorithm, lags=2).graph

    def split(name):
        return name[:2], int(name[3:] or 0)

    steps = {}
    for a, b, mark in graph.edges:
        (a, first), (b, second) = split(a), split(b)
        steps.setdefault((a, b, mark, first - second), set()).add(second)
    assert all(found == set(range(3 - link[-1])) for link, found in steps.items())
    assert algorithm != "auto" or errors(graph.edges, arrows) == 0


def test_copies_share_probabilities_and_reasons_even_once_saved(result, tmp_path):
    result.save(tmp_path / "r.json")
    for each in (result, ck.Result.load(tmp_path / "r.json")):
        assert each.probability("a:2", "b:1") == each.probability("a:1", "b")
        assert "a:1 --> b is in the graph" in each.explain("a:2", "b:1")
        assert set(map(str, each.summary_graph().edges)) == TRUTH
        assert "a:2 --> b:1" not in each.summary()


def test_tiers_and_bans_hold_at_every_lag(daily):
    for rules in ({"tiers": [["b"], ["a"]]}, {"forbidden": [("a", "b")]}, {"outcomes": ["a"]}):
        found = links(daily, lags=2, knowledge=ck.Knowledge(**rules))
        assert "a --> a  lag 1" in found
        assert not any(each.startswith("a --> b") for each in found)
    found = links(daily, lags=2, knowledge=ck.Knowledge(forbidden=[("a:1", "b")]))
    assert "a --> b  lag 2" in found or "a --> b  lags 0, 2" in found


def test_a_fit_is_of_the_present_given_the_past(result):
    fit = result.fit()
    assert fit.df == 5 * 10 + 10 - 7
    assert fit.p_value > 0.01
    assert fit.contradictions()[0].p_value > 0.01


def test_an_effect_over_a_horizon_is_the_impulse_response(daily, result):
    # Nothing precedes a within a step, so it comes first in the oracle's order.
    oracle = VAR(daily[list("abcde")].to_numpy()).fit(2).irf(6)
    size = oracle.orth_irfs[0, 0, 0]
    found = result.effect("a", "c", horizon=6)
    steps = [each.estimate for each in found.steps]
    np.testing.assert_allclose(steps, oracle.orth_irfs[:, 2, 0] / size, atol=0.01)
    assert found.estimate == pytest.approx(sum(steps))
    widths = [each.interval.high - each.interval.low for each in found.steps]
    np.testing.assert_allclose(widths, 3.92 * oracle.stderr(orth=True)[:, 2, 0] / size, rtol=0.3)
    assert result.effect("a:2", "c").interval == found.steps[2].interval
    assert result.effect("a", "c", (0, -2), horizon=6).estimate == pytest.approx(-2 * sum(steps))


def test_the_commands(daily, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    daily.to_csv("t.csv", index=False)
    assert run("discover t.csv --algorithm boss --lags auto --time date -o r.json").exit_code == 0
    answer = run("effect r.json a b --horizon 1 --format json")
    low, high = json.loads(answer.stdout)["steps"][1]["interval"]
    assert 0.4 < low < 0.5 < high < 0.6


def test_a_horizon_needs_lags_and_series(daily, result):
    with pytest.raises(ck.OptionError, match="needs a search with lags"):
        ck.discover(daily, "boss").effect("a", "b", horizon=2)
    with pytest.raises(ck.GraphError, match="series"):
        result.effect("a:1", "b", horizon=2)
