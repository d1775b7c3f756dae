"""Dates, trends and serial dependence, in tables that are searched without lags."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import causalkit as ck
from causalkit.data.dates import date_code, days_of
from oracles.panels import Model, autoregressive, days
from oracles.tables import said

STEPS = np.arange(1000)[:, None]
FORMS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y", "%B %d, %Y", "%d%b%Y"]
FORMS += ["%Y-%m-%dT%H:%M:%S", "%m/%d/%Y %I:%M %p", "%a, %d %b %Y %H:%M", "%Y/%m/%d %H:%M:%S+00:00"]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.sampled_from(FORMS), st.integers(0, 20_000))
def test_dates_are_read_as_pandas_wrote_them(form, start):
    hours = 7 if "%M" in form else 24
    stamps = pd.Timestamp(0) + pd.to_timedelta(24 * start + hours * np.arange(120), "h")
    codes = np.array([date_code(each) for each in stamps.strftime(form)])
    np.testing.assert_allclose(days_of(codes), start + np.arange(120) * hours / 24)


@pytest.mark.parametrize("word", ["P01", "1.2.3", "north", "2024", "13/13/2020", "3-5", "May"])
def test_other_words_are_no_dates(word):
    assert date_code(word) is None


def test_trends_link_nothing():
    model = Model(1)
    table = model.frame(model.noise(1000), STEPS / 300 * model.noise(1), day=STEPS + 1)
    result = ck.discover(table)
    assert model.mistakes(result.graph) == (0, 0)
    assert result.data.structure.removed == ("a trend",)
    assert model.mistakes(ck.discover(table, "boss", exclude="day").graph)[0] > 3


@pytest.mark.parametrize(
    "pattern", [np.sin(STEPS / 5.3), STEPS % 7 == 0, STEPS > 370, np.exp(STEPS / 400)]
)
def test_nor_do_seasons_and_shifts(pattern):
    model = Model(2)
    table = model.frame(model.noise(1000), 2 * pattern * model.noise(1), date=days(1000))
    assert model.mistakes(ck.discover(table.sample(frac=1, random_state=0), "boss").graph) == (0, 0)


def test_random_walks_keep_their_same_step_links_and_get_a_note():
    model = Model(1)
    result = ck.discover(model.frame(model.noise(1000).cumsum(axis=0), date=days(1000)))
    assert model.mistakes(result.graph) == (0, 0)
    assert result.graph.nodes == tuple(model.names)
    assert "--lags" in " ".join(result.notes)


def test_uneven_waits_do_not_link_the_sizes_of_the_steps():
    model = Model(1)
    table = model.frame(model.noise(6000).cumsum(axis=0), date=days(6000))
    assert model.mistakes(ck.discover(table[model.rng.random(6000) < 0.15]).graph) == (0, 0)


def test_more_random_walks_than_can_be_regressed_on_each_other():
    walks = np.random.default_rng(0).normal(size=(90, 32)).cumsum(axis=0)
    data = ck.Data.read(pd.DataFrame(walks, days(90)))
    assert np.abs(np.triu(data.correlation, 1)).max() < 4 / 90**0.5


def test_a_row_number_is_not_time():
    model = Model(3)
    table = model.frame(model.noise(1000)).sort_values("x3")
    for more in ({"row": STEPS + 1}, {"id": STEPS + 1}, {"date": np.tile(days(100), 10)}):
        np.testing.assert_array_equal(ck.Data.read(table.assign(**more)).values, table)


def test_a_series_with_no_time_column_is_pointed_out():
    model = Model(3)
    table = model.frame(model.noise(200).cumsum(axis=0))
    assert "--lags" in said(ck.Data.read(table))
    assert ck.Data.read(table.sample(frac=1, random_state=0)).notes == ()
    flags = model.frame(model.noise(200), a=STEPS[:200] // 100, b=STEPS[:200] // 50)
    assert ck.Data.read(flags).notes == ()


@pytest.mark.parametrize("algorithm", ["auto", "pc"])
def test_a_series_with_slow_flags_can_be_explained(algorithm, tmp_path):
    slow = autoregressive(np.random.default_rng(1).normal(size=(400, 3)), 0.9)
    table = pd.DataFrame(slow[:, :2] > 0, columns=list("ab")).assign(date=days(400))
    table["y"] = slow[:, 2] / 3 + 2 * table.a
    result = ck.discover(table, algorithm)
    result.save(path := tmp_path / "result.json")
    for pair in ("ay", "ab"):
        assert "cannot be asked" not in (told := result.explain(*pair))
        assert ck.Result.load(path, data=table).explain(*pair) == told
        assert "damaged" not in ck.Result.load(path).explain(*pair)
    assert algorithm == "pc" or "Removing it would cost" in result.explain("a", "y")


def test_a_survival_time_is_a_variable():
    rng = np.random.default_rng(0)
    times = rng.choice(3000, 200, replace=False)
    table = {"time": times, "a": times / 900 + rng.normal(size=200), "b": times + rng.random(200)}
    assert ck.Data.read(table).names == ("time", "a", "b")


def test_slow_flags_are_not_linked_by_their_memory():
    slow = autoregressive(np.random.default_rng(1).normal(size=(1000, 5)), 0.95)
    table = pd.DataFrame(slow[:, :4] > 0, columns=list("abcd")).assign(date=days(1000))
    table["y"] = slow[:, 4] / 3 + table.a
    assert [{*edge[:2]} for edge in ck.discover(table, "pc").graph.edges] == [{"a", "y"}]
    assert len(ck.discover(table, "pc", exclude="date").graph.edges) > 2


def test_an_effect_of_a_slow_flag_under_tiers():
    noise = autoregressive(np.random.default_rng(1000).normal(size=(400, 3)), 0.8)
    z, x, y = (noise + STEPS[:400] / 200).T
    flag = x + 0.6 * z > np.median(x + 0.6 * z)
    table = {"date": days(400), "z": z, "x": flag, "y": y + 0.5 * flag + 0.6 * z}
    result = ck.discover(table, knowledge=ck.Knowledge(tiers=[["z"], ["x"], ["y"]]))
    low, high = result.effect("x", "y").interval
    assert 0 < low < 0.5 < high < 1.2


@pytest.mark.parametrize("lags", [0, 1])
def test_a_weekend_flag_keeps_what_it_explains(lags):
    noise, weekend = np.random.default_rng(0).normal(size=(2, 700)), days(700).day_of_week > 4
    table = {
        "date": days(700),
        "weekend": weekend,
        "a": noise[0] + weekend,
        "b": noise[1] + weekend,
    }
    found = ck.discover(table, "boss", lags=lags).graph.edges
    assert set(map(str, found)) == {"weekend --> a", "weekend --> b"}


def test_rows_that_share_a_date_are_compared_within_it():
    model = Model(4)
    table = model.grouped(100, 10, "date")
    table["date"] = days(201)[table.date]
    assert model.mistakes(ck.discover(table, "boss").graph) == (0, 0)


def spellings(periods):
    stamps = periods.to_timestamp()
    yield lambda table: table.set_index(periods)
    yield lambda table: table.set_index(stamps)
    yield lambda table: table.assign(period=periods)
    yield lambda table: table.assign(when=periods.astype(str))
    yield lambda table: table.assign(when=stamps.strftime("%d/%m/%Y"))
    yield lambda table: table.assign(date=stamps.strftime("%Y%m%d").astype(int))
    yield lambda table: table.assign(year=periods.year, month=stamps.strftime("%b"))
    yield lambda table: pl.from_pandas(table.assign(when=periods.to_timestamp(how="end")))
    if periods.freqstr.startswith("Q"):
        yield lambda table: table.assign(Year=periods.year, Quarter=periods.quarter)


@pytest.mark.parametrize("frequency", ["M", "Q"])
def test_every_spelling_of_time_gives_the_same_pairs(frequency):
    periods = pd.period_range("1990-01", periods=80, freq=frequency)
    whole = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 2)), columns=["a", "b"])
    kept = np.random.default_rng(1).permutation(80)[:65]
    present = whole.loc[kept].reindex(whole.index)
    pairs = pd.concat([present, present.shift()], axis=1).dropna()
    for spelt in spellings(periods[kept]):
        data = ck.Data.read(spelt(whole.loc[kept].reset_index(drop=True)), lags=1)
        np.testing.assert_array_equal(data.values, pairs)


def test_a_date_and_its_hour_are_one_time():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(96, 2))).assign(
        day=days(4).repeat(24)
    )
    hours = np.arange(96) % 24
    for more in ({"hr": hours}, {"clock": [f"{hour}:30" for hour in hours]}):
        assert ck.Data.read(table.assign(**more), lags=1).row_count == 95


def test_monday_follows_friday_and_summer_time_is_no_gap():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)))
    for index in (
        pd.bdate_range("2024-01-01", periods=200),
        pd.date_range("2024-01-01", periods=200, tz="Europe/Paris"),
        pd.date_range("2024-03-28", periods=200, freq="h", tz="Europe/Paris"),
    ):
        assert ck.Data.read(table.set_index(index), lags=1).row_count == 199
        assert ck.Data.read(table.assign(at=index.astype(str)), lags=1).row_count == 199


@pytest.mark.parametrize(
    ("cells", "message"),
    [(["soon"] + ["2024-01-02"] * 39, "no number or date in row 0"), ([1, 2] * 20, "the same 't'")],
)
def test_times_that_cannot_order_the_rows(cells, message):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2))).assign(t=cells)
    with pytest.raises(ck.DataError, match=message):
        ck.Data.read(table, time="t", lags=1)


def test_a_column_that_only_counts_time_is_left_out():
    model = Model(5, 3)
    table = model.grouped(30, 6).assign(year=np.tile(range(2001, 2007), 30))
    data = ck.Data.read(table.assign(age=table.year - table.patient_id))
    assert "(counts time): 'age'" in said(data)
