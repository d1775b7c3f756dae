"""What becomes of each kind of column, from a file and from each kind of frame."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import causalkit as ck
from oracles.tables import NAMES, assert_moments, by_name, chain, csv_text, residuals, said

N = 180
ROWS = chain(N)
RNG = np.random.default_rng(1)
SITE = RNG.choice(["north", "south", "east"], N).tolist()
ARM = RNG.choice(["None", "low", "high", "mixed"], N).tolist()
FLAG = (RNG.random(N) < 0.4).tolist()
DAYS = [datetime.date(2024, 1, 1) + datetime.timedelta(int(x)) for x in RNG.integers(0, 5, N)]
SHUFFLED = RNG.permutation(N) + 1


@pytest.fixture(params=["csv", "dict", "pandas", "polars", "lazy", "arrow"])
def load(request, read):
    make = {
        "dict": dict,
        "pandas": pd.DataFrame,
        "polars": pl.DataFrame,
        "lazy": pl.LazyFrame,
        "arrow": pa.table,
    }

    def with_columns(more, **options):
        columns = by_name(ROWS) | more
        if request.param == "csv":
            return read(csv_text(columns), **options)
        return ck.Data.read(make[request.param](columns), **options)

    return with_columns


def test_what_is_no_variable_is_left_out_by_name(load):
    useless = {
        "when": (DAYS, "a date or time"),
        "day": ([f"{day:%d %b %Y}" for day in DAYS], "a date or time"),
        "period": ([f"{1900 + x} Jan" for x in SHUFFLED], "a date or time"),
        "visit_date": ([45000 + day.day for day in DAYS], "a date or time"),
        "who": ([f"P{at}" for at in range(N)], "an identifier"),
        "patient_id": ((SHUFFLED * 7).tolist(), "an identifier"),
        "HouseholdID": ((SHUFFLED // 3).tolist(), "an identifier"),
        "sample no": (list(range(100, 100 + 2 * N, 2)), "an identifier"),
        "i": (list(range(N)), "a row counter"),
        "j": (list(range(1, N + 1)), "a row counter"),
        "remark": ([f"said {x // 2}" for x in SHUFFLED], "text with too many"),
        "admitted": ([45000.5 + day.day for day in DAYS], "a date or time"),
        "StartDate": ([45000 + day.day for day in DAYS], "a date or time"),
        "same": ([0.1] * N, "constant"),
        "rounded": ([0.3, 0.1 + 0.2] * (N // 2), "constant"),
        "word": (["x"] * N, "constant"),
        "nothing": ([np.nan] * N, "empty"),
        "scarce": ([1.0, 2.0, 4.0] + [np.nan] * (N - 3), "over 90% empty"),
    }
    data = load({name: cells for name, (cells, _) in useless.items()})
    assert data.left_out == tuple(useless)
    assert_moments(data, ROWS)
    for name, (_, reason) in useless.items():
        assert any(reason in note and repr(name) in note for note in data.notes), name
        assert data.left_out_because[name].startswith(reason)


def test_numbers_are_not_identifiers_just_for_being_unique_or_sorted(load):
    real = {
        "rank": SHUFFLED.tolist(),
        "income": np.cumsum(SHUFFLED).tolist(),
        "year": list(range(1800, 1800 + N)),
        "acid": (SHUFFLED**2).tolist(),
        "copy number": (SHUFFLED**3).tolist(),
        "patient": [int(flag) for flag in FLAG],
        "days to date": (SHUFFLED % 30).tolist(),
        "salary": (45000 + SHUFFLED % 41).tolist(),
        "day": (SHUFFLED % 7).tolist(),
        "rare": [0] * 50 + [1] + [0] * (N - 51),
    }
    data = load(real)
    assert (data.names, data.notes) == ((*NAMES, *real), ())


def test_columns_and_exclude_choose(load):
    more = {"i": list(range(N)), "broken": ["1"] * (N - 1) + ["x"]}
    assert load(more, columns=["i", "b"]).names == ("b", "i")
    data = load(more, exclude=["broken", "a"])
    assert (data.names, data.left_out) == (("b", "c", "d"), ("a", "i", "broken"))


@pytest.mark.parametrize("labels", [(False, True), ("no", "Yes"), ("-", "+"), ("None", "drug")])
def test_two_values_become_0_and_1(labels, load):
    data = load({"flag": [labels[flag] for flag in FLAG]})
    assert_moments(data, np.c_[ROWS, FLAG])
    assert "'flag'" in said(data)


def test_spellings_of_one_word_are_merged_aloud_but_codes_are_not(load):
    data = load(
        {"flag": [("no", "YES ", "yes.")[flag * (1 + at % 2)] for at, flag in enumerate(FLAG)]}
    )
    assert_moments(data, np.c_[ROWS, FLAG])
    assert "is read as" in said(data)
    assert load({"gene": ["AA", "Aa", "aa"] * (N // 3)}).levels["gene"] == ("AA", "Aa", "aa")


@pytest.mark.parametrize("asked", [{"categories": "adjust"}, {"adjust": ["site", "arm", "again"]}])
def test_groupings_are_adjusted_for_as_least_squares_would(asked, load):
    data = load({"site": SITE, "arm": ARM, "again": [each.upper() for each in SITE]}, **asked)
    expected = residuals(ROWS, SITE, ARM)
    assert (data.names, data.n) == (tuple(NAMES), N - 2 - 3)
    np.testing.assert_allclose(data.correlation, np.corrcoef(expected.T), atol=1e-12)
    np.testing.assert_allclose(data.rows, expected / expected.std(axis=0), atol=1e-10)
    np.testing.assert_allclose(data.mean, ROWS.mean(axis=0))
    assert "adjusted for 'site' (3 levels)" in said(data)


def test_coded_groupings():
    codes = np.unique(SITE, return_inverse=True)[1]
    expected = np.corrcoef(residuals(ROWS, SITE).T)
    frame = pd.DataFrame(by_name(ROWS))
    for data in (
        ck.Data.read(frame.assign(site=codes), adjust="site"),
        ck.Data.read(frame.assign(site_id=codes), categories="adjust"),
        ck.Data.read(frame.assign(site_id=codes)).adjusting_for(["site_id"]),
        ck.Data.read(frame.assign(site=pd.Categorical(codes)), categories="adjust"),
    ):
        np.testing.assert_allclose(data.correlation, expected, atol=1e-12)


def test_a_column_that_a_grouping_fixes_is_left_out(load):
    data = load({"site": SITE, "height": [len(each) for each in SITE]}, adjust="site")
    assert "Left out (constant within each 'site'): 'height'" in said(data)


def test_a_site_that_is_adjusted_for_does_not_become_a_hidden_cause():
    site = np.random.default_rng(0).integers(0, 4, 1000)
    rows = np.random.default_rng(1).standard_normal((1000, 4)) + 2 * site[:, None]
    table = by_name(rows) | {"site": [f"s{each}" for each in site]}
    assert not ck.discover(table, "pc", adjust="site").graph.edges
    assert ck.discover(ck.Data.read(table, exclude="site"), "pc").graph.edges


@pytest.mark.parametrize("words", [1, N // 2 + 20])
def test_a_word_among_numbers_is_never_dropped_or_retyped(words, load):
    cells = [str(x) for x in ROWS[:, 0] ** 2]
    cells[9 : 9 + words] = ["<LOD"] * words
    with pytest.raises(ck.DataError, match=r"'level' holds numbers.*'<LOD' (on line 11|in row 9)"):
        load({"level": cells})


def test_an_infinity_in_an_array_is_named():
    rows = ROWS.copy()
    rows[5, 2] = np.inf
    with pytest.raises(ck.DataError, match="'x2' holds numbers, but also 'inf' in row 5"):
        ck.Data.read(rows)


def test_pandas_types():
    frame = pd.DataFrame(ROWS).assign(
        count=pd.array([None, *SHUFFLED[1:]], dtype="Int64"),
        flag=pd.array([None, *FLAG[1:]], dtype="boolean"),
        text=pd.array([None, *np.where(SHUFFLED % 2, "y", "n")[1:]], dtype="string"),
        wait=pd.to_timedelta(SHUFFLED**2, unit="s"),
        at=pd.date_range("2024", periods=N, tz="UTC"),
        naive=pd.date_range("2024", periods=N),
    )
    data = ck.Data.read(frame)
    assert data.names == ("0", "1", "2", "3", "count", "flag", "text", "wait")
    assert np.argwhere(data.filled).tolist() == [[0, 4], [0, 5], [0, 6]]
    assert data.mean[-1] == pytest.approx(np.mean(SHUFFLED**2))


def test_arrays_of_every_kind():
    whole = (ROWS * 20).astype(np.int8)
    for source in (
        whole,
        whole.tolist(),
        whole.astype(object),
        whole.astype(str),
        whole * np.float32(1),
    ):
        assert_moments(ck.Data.read(source), whole.astype(float))
    assert_moments(ck.Data.read(ROWS > 0), (ROWS > 0) * 1.0)
    assert ck.Data.read(np.rec.fromarrays(ROWS.T, names=NAMES)).names == tuple(NAMES)
    assert ck.Data.read(np.ma.masked_greater(ROWS, 3)).filled.sum() == (ROWS > 3).sum()
    assert ck.Data.read(np.c_[ROWS, np.ones(N)]).left_out == ("x4",)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "not NoneType"),
        (ROWS[0], r"shape \(4,\)"),
        ([[1, 2], [3]], "differ in length"),
        ({"a": [1, 2], "b": [1]}, "one length"),
        (ROWS * 1j, "complex"),
        (ROWS[:0], "Too few rows: 0"),
        (ROWS[:, :0], "no columns"),
        (ROWS * 1e200, "too large"),
        (np.where(ROWS > 3, np.nan, ROWS * 1e-200), "too large or small"),
        (np.ones((9, 2)), "No column is left"),
        (pd.DataFrame(ROWS, columns=[*"abca"]), "Duplicate column names: 'a'"),
        (np.corrcoef(ROWS.T), "looks like a covariance"),
    ],
)
def test_bad_sources(source, message):
    with pytest.raises(ck.DataError, match=message):
        _ = ck.Data.read(source).correlation


def test_from_rows_keeps_what_read_would_take_for_bookkeeping():
    rows, names = np.c_[ROWS[:, 0], np.arange(N), SHUFFLED], ("Unnamed: 0", "i", "id")
    assert ck.Data.from_rows(rows, names).names == names
