"""Kinds and levels: one result from every container, and the options that override the guess."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import causalkit as ck
from oracles.tables import assert_moments, by_name, chain, said

N = 240
RNG = np.random.default_rng(0)
X = chain(N, 1)[:, 0]
CODES = RNG.integers(0, 3, N)
SIZES = ["small", "medium", "large"]
SIZE = np.take(SIZES, CODES).tolist()


def labels(data, name):
    column = data.values[:, data.names.index(name)]
    return [None if np.isnan(code) else data.levels[name][int(code)] for code in column]


def saved(method):
    def save(frame, folder):
        getattr(frame, method)(folder / "table")
        return folder / "table"

    return save


def dask_frame(frame, _):
    return pytest.importorskip("dask.dataframe").from_pandas(frame, npartitions=3)


KEEPING_ORDER = {
    "pandas": lambda frame, _: frame,
    "dict": lambda frame, _: dict(frame.items()),
    "arrow": lambda frame, _: pa.table(frame),
    "parquet": saved("to_parquet"),
    "feather": saved("to_feather"),
    "dask": dask_frame,
}


@pytest.mark.parametrize("container", KEEPING_ORDER.values(), ids=KEEPING_ORDER)
def test_every_container_gives_one_table(container, tmp_path):
    holed = [None, *SIZE[1:]]
    frame = pd.DataFrame(
        {
            "x": X,
            "text": holed,
            "unordered": pd.Categorical(holed, [*SIZES, "unused"]),
            "ordered": pd.Categorical(holed, SIZES, ordered=True),
            "site": pd.Categorical(np.take([10, 9, 1], CODES)),
            "grade": pd.Categorical(CODES + 1, ordered=True),
            "flag": CODES == 0,
            "band": pd.arrays.IntervalArray.from_arrays(4.0 * CODES + 2, 4.0 * CODES + 6),
            "since": pd.period_range("2001", periods=N, freq="Q"),
        }
    )
    data = ck.Data.read(container(frame, tmp_path))
    assert {name: (data.kinds[name], data.levels[name]) for name in data.names} == {
        "x": ("number", ()),
        "text": ("category", ("large", "medium", "small")),
        "unordered": ("category", ("large", "medium", "small")),
        "ordered": ("ordinal", tuple(SIZES)),
        "site": ("category", ("1", "9", "10")),
        "grade": ("ordinal", ("1", "2", "3")),
        "flag": ("category", ("False", "True")),
        "band": ("ordinal", ("(2.0, 6.0]", "(6.0, 10.0]", "(10.0, 14.0]")),
    }
    assert data.left_out_because == {"since": "a date or time"}
    assert data.unordered == ("text", "unordered", "site")
    assert labels(data, "text") == labels(data, "unordered") == labels(data, "ordered") == holed
    np.testing.assert_array_equal(data.values[:, [0, 4, 5, 7]], np.c_[X, 2 - CODES, CODES, CODES])


@pytest.mark.parametrize("kind", [pl.Enum(["3", "1", "2"]), pl.Categorical])
def test_polars_site_codes_are_a_category_and_never_a_line(kind, tmp_path):
    frame = pl.DataFrame({"x": X, "site": pl.Series((CODES + 1).astype(str), dtype=kind)})
    frame.write_parquet(tmp_path / "table")
    for source in (frame, frame.lazy(), frame.to_dict(), frame.to_arrow(), tmp_path / "table"):
        data = ck.Data.read(source)
        assert (data.unordered, data.levels["site"]) == (("site",), ("1", "2", "3"))
    order = ck.Data.read(frame, ordinal=["site"]).levels["site"]
    assert order == (("1", "2", "3") if kind == pl.Categorical else ("3", "1", "2"))


def test_without_pyarrow_a_lost_order_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("causalkit.data.io.columnar.find_spec", lambda name: None)
    pd.DataFrame({"x": X, "size": pd.Categorical(SIZE, SIZES, True)}).to_parquet(tmp_path / "t")
    data = ck.Data.read(tmp_path / "t")
    assert data.unordered == ("size",)
    assert "order of the levels of 'size' could not be read" in said(data)


def test_a_chain_cut_into_quantiles_is_found_from_a_frame_and_from_its_csv(read):
    frame = pd.DataFrame(by_name(chain(1000, 3), "abc")).apply(pd.qcut, q=5)
    for data in (ck.Data.read(frame), read(frame.to_csv(index=False))):
        assert set(data.kinds.values()) == {"ordinal"}
        assert_moments(data, np.column_stack([frame[name].cat.codes for name in "abc"]) * 1.0)
        found = ck.discover(data, "pc", alpha=1e-4).graph
        assert list(map(str, found.edges)) == ["a --- b", "b --- c"]


WORDS = ["yes", "No", "NO", "n", "EU", "NA", "a, b", 'x"y', "é", " pad ", "", "none", "7", "1.50"]


@given(
    st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=4), max_size=3), st.booleans()
)
def test_a_frame_and_its_csv_are_one_table(vocabularies, long):
    rng, n = np.random.default_rng(0), 2100 if long else 40
    columns = {f"w{at}": rng.choice(words, n).tolist() for at, words in enumerate(vocabularies)}
    columns |= {"x": rng.random(n), "flag": rng.random(n) < 0.5}
    frame, outcomes = pd.DataFrame(columns), []
    for source in (frame, pl.DataFrame(columns), columns, io.StringIO(frame.to_csv(index=False))):
        try:
            data = ck.Data.read(source)
        except ck.DataError as error:
            outcomes.append(str(error).partition(", but also")[0])
        else:
            values = np.nan_to_num(data.values, nan=-1).tolist()
            outcomes.append((data.kinds, data.levels, data.left_out_because, values))
    assert outcomes[1:] == outcomes[:-1]


def test_the_options_override_the_guess():
    table = {"x": X, "arm": CODES * 5, "dose": CODES**2, "size": SIZE, "id": RNG.permutation(N)}
    table |= {
        "flag": CODES > 0,
        "answer": np.where(X > 0, "yes", "no"),
        "kids": ["0", "1", "2+"] * 80,
    }
    numeric = ["id", "flag", "answer"]
    orders = {"dose": None, "size": [*SIZES, "huge"]}
    data = ck.Data.read(table, categorical=["arm", "kids"], ordinal=orders, numeric=numeric)
    kinds = "number category ordinal ordinal number number number category"
    assert list(data.kinds.values()) == kinds.split()
    assert (data.levels["dose"], data.levels["size"]) == (("0", "1", "4"), (*SIZES, "huge"))
    assert data.declared_numeric == tuple(numeric)
    np.testing.assert_array_equal(data.values[:, 1:4], np.c_[CODES, CODES, CODES])
    np.testing.assert_array_equal(data.values[:, 5:7], np.c_[CODES > 0, X > 0])


def test_none_is_a_level_of_a_declared_column(read):
    table = pd.DataFrame({"x": X, "falls": np.take(["none", "1", "2"], CODES)})
    options = {"ordinal": {"falls": ["none", 1, 2]}}
    for data in (ck.Data.read(table, **options), read(table.to_csv(index=False), **options)):
        np.testing.assert_array_equal(data.values[:, 1], CODES)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ordinal": ["size"]}, "order of .* in 'size' is unknown"),
        ({"ordinal": {"size": SIZES[:2]}}, "also holds 'large'"),
        ({"ordinal": {"size": [*SIZES, "Small"]}}, "names a level twice"),
        ({"ordinal": {"size": "small"}}, "must be a list"),
        ({"numeric": ["size"]}, "'size' holds numbers, but also"),
        ({"numeric": ["x"], "categorical": ["x"]}, "'x' only once"),
        ({"categorical": ["Size"]}, "Did you mean 'size'"),
    ],
)
def test_declarations_that_cannot_hold(options, message):
    with pytest.raises(ck.CausalKitError, match=message):
        ck.Data.read({"x": X, "size": SIZE}, **options)


def test_the_limit_on_levels(read, small_chunks):
    table = {f"c{most}": [f"v{at % most}" for at in range(3000)] for most in (1000, 1001, 3000)}
    data = ck.Data.read(table)
    assert (data.names, len(data.levels["c1000"])) == (("c1000",), 1000)
    assert data.left_out_because == {
        "c1001": "text with too many values: over 1,000",
        "c3000": "an identifier",
    }
    with pytest.raises(ck.OptionError, match="'c1001' has over 1,000 values"):
        ck.Data.read(table, categorical="c1001")
    lines = "".join(f"{at}.5,{at % 7}\n" for at in range(20_000))
    with pytest.raises(ck.OptionError, match="over 1,000"):  # before the broken line is reached
        read(f"a,b\n{lines}1,2,3\n", categorical="a")


def test_one_unknown_among_yes_and_no_stops_no_method_of_numbers():
    a, b, noise = np.random.default_rng(0).standard_normal((3, 1000))
    severe = np.where(a + b + noise > 0, "yes", "no").tolist()
    table = {"a": a, "b": b, "severe": ["unknown", *severe[1:]]}
    result = ck.discover(table, "pc")
    assert list(map(str, result.graph.edges)) == ["a --> severe", "b --> severe"]
    assert labels(result.data, "severe") == [None, *severe[1:]]
    assert "read as missing: 'unknown'" in "".join(result.notes)
    assert ck.Data.read(table, categorical="severe").levels["severe"] == ("no", "unknown", "yes")


def test_a_small_third_level_and_a_rare_fourth_are_kept():
    third = ck.Data.read({"x": X, "c": ["maybe"] * 6 + ["yes", "no"] * 117})
    assert third.levels["c"] == ("maybe", "no", "yes")
    fourth = ck.Data.read({"x": X, "size": ["lrage", *SIZE[1:]]})
    assert len(fourth.levels["size"]) == 4
    assert "'lrage' in 'size'" in said(fourth)


def test_a_level_goes_by_its_commonest_spelling():
    data = ck.Data.read({"x": X, "size": ["LARGE", "Small ", *SIZE[2:]]})
    assert labels(data, "size") == ["large", "small", *SIZE[2:]]
    assert "'LARGE' is read as 'large', 'Small' is read as 'small'" in said(data)


@pytest.mark.parametrize(
    ("others", "is_level"),
    [("EU APAC", True), ("DE ZA US", True), ("M F", False), ("Americas Asia", False)],
)
def test_na_is_a_place_only_among_places(others, is_level, read):
    cells = RNG.choice(["NA", *others.split()], N).tolist()
    text = pd.DataFrame({"x": X, "where": cells}).to_csv(index=False)
    assert labels(read(text), "where") == [c if is_level or c != "NA" else None for c in cells]
    assert "NA" not in read(text, missing_values="NA").levels["where"]


@pytest.mark.parametrize("n", [60, 2400])
def test_a_per_cent_sign_is_on_every_number_or_none(n):
    shares = [f"{at % 50}%" for at in range(n)]
    table = pl.DataFrame({"x": chain(n, 1)[:, 0], "share": ["0", *shares[1:]]})
    np.testing.assert_allclose(ck.Data.read(table).values[:, 1], np.arange(n) % 50 / 100)
    for mixed in (["30", *shares[1:]], ["30%"] + ["30", "41"] * (n // 2 - 1) + ["7"]):
        with pytest.raises(ck.DataError, match=r"(?s)'share'.*%' in row.*per cent sign"):
            ck.Data.read(table.with_columns(share=pl.Series(mixed)))


def test_wide_integers_and_decimals():
    frame = pl.DataFrame(
        {"x": X, "big": pl.Series([2**100 * int(c) for c in CODES], dtype=pl.Int128)}
    )
    np.testing.assert_array_equal(ck.Data.read(frame).values[:, 1], 2.0**100 * CODES)
    priced = frame.with_columns(big=pl.Series(CODES).cast(pl.Decimal(9, 2)) / 4)
    np.testing.assert_array_equal(ck.Data.read(priced).values[:, 1], CODES / 4)


def test_categories_are_lagged_and_never_ranked():
    data = ck.Data.read({"x": X, "size": SIZE}, lags=1, transform="rank", numeric="x")
    assert (data.unordered, data.declared_numeric) == (("size", "size:1"), ("x", "x:1"))
    assert (labels(data, "size"), labels(data, "size:1")) == (SIZE[1:], SIZE[:-1])
    np.testing.assert_allclose(data.values[:, 0], ck.normal_scores(X[:, None])[1:, 0])


def test_levels_that_turn_up_late_in_a_file_keep_their_codes(read, small_chunks):
    sizes = sorted(SIZE * 10, reverse=True)
    data = read(pd.DataFrame({"x": chain(10 * N, 1)[:, 0], "size": sizes}).to_csv(index=False))
    assert labels(data, "size") == sizes


@pytest.mark.parametrize("form", ["Decile {}", "Market-1{}", "Marker 200{}", "Junior {}"])
def test_a_word_that_only_starts_like_a_month_is_no_date(form):
    words = [form.format(at % 4 + 1) for at in range(len(X))]
    months = [f"{('Jan', 'Sept.', 'March', 'Juli')[at % 4]} {at % 28 + 1}" for at in range(len(X))]
    data = ck.Data.read({"x": X, "group": words, "seen": months})
    assert len(data.levels["group"]) == 4
    assert data.left_out_because == {"seen": "a date or time"}
