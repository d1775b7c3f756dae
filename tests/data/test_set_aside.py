"""A dirty table gives the clean table's result, and says what was set aside."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import causalkit as ck
from causalkit.evaluation import random_model, shd
from oracles.tables import said

NAMES = [*"abcdefghij"]


def model_rows(n=1000, seed=0):
    rows = np.array(random_model(10, degree=2, seed=seed).sample(n, seed=seed))
    return pd.DataFrame((rows / rows.std(axis=0)).round(3), columns=NAMES)


def with_codes(frame, codes, share, seed=0):
    """The table with codes in some cells, and with those cells empty."""
    rng = np.random.default_rng(seed)
    hit = rng.random(frame.shape) < share
    return frame.mask(hit, rng.choice(codes, frame.shape)), frame.mask(hit)


def as_file(frame):
    return io.StringIO(frame.to_csv(index=False))


def assert_same(data, expected, tolerance=1e-9, rows=0):
    assert abs(data.n - expected.n) <= rows
    for field in ("correlation", "mean", "sd"):
        np.testing.assert_allclose(getattr(data, field), getattr(expected, field), atol=tolerance)


@pytest.mark.parametrize("form", [as_file, pd.DataFrame, pl.from_pandas, np.array])
def test_codes_are_empty_cells_in_every_container(form):
    coded, empty = with_codes(model_rows(), [-999, -998], 0.03)
    source = form(coded)
    data = ck.Data.read(source)
    np.testing.assert_allclose(data.values, empty)
    assert_same(data, ck.Data.read(empty))
    assert form is as_file or not np.isnan(np.asarray(source)).any()


def test_whole_numbers_and_scales_that_are_declared():
    frame = (model_rows() + 3).round().clip(1, 5).astype(int)
    coded, empty = with_codes(frame, [9], 0.03)
    np.testing.assert_array_equal(ck.Data.read(coded.to_numpy(int)).values, empty)
    data = ck.Data.read(coded, ordinal=["a"], categorical=["b"])
    assert (data.levels["a"], data.levels["b"]) == ((*"12345",), (*"123459",))


def test_the_notes_give_the_line_and_the_column():
    frame = model_rows().assign(patient_id=[*range(100, 1099), 99999])
    frame.loc[[3, 8], "a"], frame.loc[20, "b"] = -999, 250
    frame.loc[40, NAMES] *= 100
    data = ck.Data.read(as_file(frame))
    assert "code for missing: -999 in 'a' (2 cells, as on line 5)." in said(data)
    assert "wild: 250 in 'b' on line 22." in said(data)
    assert "wild: every number on line 42." in said(data)
    assert data.rows_used == 999


def test_each_option_keeps_its_own_kind():
    frame = model_rows()
    frame.loc[3, "a"], frame.loc[20, "b"] = -999, 250
    for options, lost in [
        ({}, [[3, 0], [20, 1]]),
        ({"keep_codes": True}, [[20, 1]]),
        ({"keep_wild": True}, [[3, 0]]),
        ({"keep_codes": True, "keep_wild": True}, []),
    ]:
        for data in ck.Data.read(frame, **options), ck.Data.from_rows(frame, **options):
            assert np.argwhere(np.isnan(data.values)).tolist() == lost


def test_a_column_that_is_nearly_all_codes_is_left_out():
    frame = model_rows()
    frame.loc[50:, "c"] = -999
    assert ck.Data.read(frame).left_out_because == {"c": "over 90% empty"}


@pytest.mark.parametrize("typed", ["321", "3.21", "0.321"])
def test_one_slip_leaves_the_effect_of_bmi_as_it_was(typed):
    text = ck.example().read_text(encoding="utf-8")
    clean, slipped = (
        ck.discover(io.StringIO(each), "boss", knowledge=ck.example().with_suffix(".toml"))
        for each in (text, text.replace("32.1", typed, 1))
    )
    assert f"{typed} in 'bmi' on line 2." in " ".join(slipped.notes)
    effects = [each.effect("bmi", "progression").total.low for each in (slipped, clean)]
    assert effects[0] == pytest.approx(effects[1], rel=0.02)


def codes(frame, rng):
    if rng.random() < 0.5:
        frame = (frame + 3).round().clip(1, 5)
        choices = [[9], [-9], [98, 99]]
    else:
        choices = [[-999], [-999, -998], [9998], [-99]]
    share = rng.choice([0.002, 0.03, 0.1])
    return with_codes(frame, choices[rng.integers(len(choices))], share, rng.integers(99))


def wild_cells(frame, rng):
    clean = (27 + 4 * frame).round(1)
    dirty = clean.copy()
    for row in rng.choice(len(frame), rng.integers(1, 6), replace=False):
        dirty.iloc[row, rng.integers(10)] *= rng.choice([10, 100, 1000, 0.01])
    return dirty, clean


def wild_rows(frame, rng):
    clean = frame + rng.choice([0, 10])
    dirty = clean.copy()
    dirty.iloc[rng.choice(len(frame), rng.integers(1, 3), replace=False)] *= rng.choice([100, 1000])
    return dirty, clean


def summary_rows(frame, rng):
    clean = (frame + rng.choice([0, 10])).set_axis([f"P{at}" for at in frame.index])
    wanted = [["sum"], ["mean", "std", "count"], ["sum", "mean"]][rng.integers(3)]
    more = clean.agg(wanted).round(3).rename({"sum": "Total", "std": "SD", "count": "N"})
    parts = [clean, more][:: rng.choice([1, -1])]
    if rng.random() < 0.5:
        parts.append(pd.DataFrame(np.nan, ["Source: clinic"], NAMES))
    return pd.concat(parts).reset_index(names="id"), clean


@pytest.mark.parametrize("dirt", [codes, wild_cells, wild_rows, summary_rows])
@settings(max_examples=10, derandomize=True, deadline=None)
@given(seed=st.integers(0, 10**6), n=st.sampled_from([300, 1000]))
def test_dirt_moves_the_graph_by_at_most_one_edge(dirt, seed, n):
    tables = dirt(model_rows(n, seed), np.random.default_rng(seed))
    dirty, clean = (ck.discover(as_file(each), "boss").graph for each in tables)
    assert len({*map(frozenset, pairs(dirty))} ^ {*map(frozenset, pairs(clean))}) <= 1
    assert dirt is not codes or shd(dirty, clean) == 0


def pairs(graph):
    return [edge[:2] for edge in graph.edges]


# Tables that are too long to hold


LONG = model_rows(6000)


@pytest.fixture(params=["to_csv", "to_parquet", "dask"])
def stream(request, tmp_path, small_chunks):
    def read(frame, **options):
        if request.param == "dask":
            source = pytest.importorskip("dask.dataframe").from_pandas(frame, npartitions=7)
        else:
            getattr(frame, request.param)(source := tmp_path / "table", index=False)
        return ck.Data.read(source, **{"max_rows": 500} | options)

    return read


def test_a_stream_loses_the_same_cells_wherever_they_are(stream):
    frame = LONG.copy()
    frame.loc[[5, 4000], "a"], frame.loc[5999, "b"], frame.loc[2500, "c"] = -999, 321, np.nan
    frame.loc[3000] *= 100
    data = stream(frame)
    assert_same(data, ck.Data.read(frame), 1e-5, rows=1)
    assert data.row_count <= 500 and data.n > 5990 and np.abs(data.rows).max() < 6
    assert "321 in 'b'" in said(data) and "-999 in 'a' (2 cells" in said(data)
    assert stream(frame, keep_wild=True).sd[1] > 4


@pytest.mark.parametrize("options", [{}, {"adjust": "site"}, {"missing": "complete"}])
def test_holes_in_a_stream_give_the_moments_of_the_whole_table(stream, options):
    frame = LONG.assign(a=LONG.a.mask(LONG.b > 1.5), flag=np.where(LONG.c > 0, "yes", "no"))
    frame.loc[::500, "flag"] = None
    if "adjust" in options:
        frame["site"] = np.resize(["north", "south", "east"], len(frame))
    data, whole = stream(frame, max_rows=600, **options), ck.Data.read(frame, **options)
    np.testing.assert_allclose(data.correlation, whole.correlation, atol=1e-3)
    np.testing.assert_allclose(data.mean[:11], whole.mean[:11], atol=1e-3)
    assert data.n == pytest.approx(whole.n, rel=0.03) and data.rows_used == whole.rows_used


def test_more_codes_than_can_be_held_still_leave_more_than_the_sample(stream):
    coded, empty = with_codes(LONG, [-999], 0.03)
    data, whole = stream(coded), ck.Data.read(empty)
    assert 4 * data.row_count < data.n < whole.n and data.rows_used == len(LONG)
    assert np.abs(data.correlation - whole.correlation).max() < 4 / data.n**0.5
    assert np.nanmin(data.values) > -6 and "-999 in 'a' (about " in said(data)


def test_a_stream_with_heavy_tails_loses_nothing(stream):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(np.c_[rng.standard_t(2, (6000, 3)), rng.lognormal(0, 1.5, (6000, 3))])
    frame = frame.set_axis(NAMES[:6], axis=1)
    assert_same(stream(frame, max_rows=2000), ck.Data.read(frame, keep_wild=True))


def test_a_total_in_a_stream_with_holes_is_still_refused(stream):
    frame = LONG.assign(total=LONG.a + LONG.b, c=LONG.c.mask(LONG.d > 2))
    with pytest.raises(ck.DataError, match="'total' follows from 'a', 'b'"):
        _ = stream(frame).correlation


def test_a_long_array_is_searched_as_its_moments_are_made():
    rows = np.random.default_rng(0).normal(size=(110_003, 10))
    rows[77_777, 3], rows[-1, 5] = 500, -999
    assert np.argwhere(np.isnan(ck.Data.read(rows).values)).tolist() == [[77_777, 3], [110_002, 5]]
