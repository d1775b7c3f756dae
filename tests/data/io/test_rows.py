"""Rows that are not cases are left out and named, and cases stay."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import causalkit as ck
from oracles.tables import said

NAMES = [*"abcde"]
STATISTICS = {
    "Total": lambda x: x.sum(axis=0),
    "Mean": lambda x: x.mean(axis=0),
    "SD": lambda x: x.std(axis=0, ddof=1),
    "N": lambda x: np.full(x.shape[1], len(x)),
    "Median": lambda x: np.median(x, axis=0),
    "Min": lambda x: x.min(axis=0),
    "Max": lambda x: x.max(axis=0),
}
WORDINGS = {"english": str, "foreign": lambda name: f"ke{name[::-1]}", "blank": lambda name: ""}


def cases(n=400, centre=50, seed=0):
    return np.random.default_rng(seed).normal(centre, 1 + centre / 5, (n, 5)).round(2)


def rows_of(values, start=0):
    return [[f"P{at}", *row] for at, row in enumerate(values.tolist(), start)]


def summaries(values, names, wording=str):
    return [[wording(name), *STATISTICS[name](values).round(3).tolist()] for name in names.split()]


def grouped(values, names, wording, size=40, above=False):
    rows = []
    for start in range(0, len(values), size):
        group = values[start : start + size]
        parts = [rows_of(group, start), summaries(group, names, wording)]
        rows += parts[above] + parts[not above]
    return rows


def text(rows, header=("id", *NAMES)):
    return "".join(",".join(map(str, row)) + "\n" for row in [header, *rows])


def nested(x, w):
    halves = (grouped(half, "Total", w) + summaries(half, "Total", w) for half in np.split(x, 2))
    return [row for half in halves for row in half] + summaries(x, "Total", w)


LAYOUTS = {
    "foot": lambda x, w: rows_of(x) + summaries(x, "Mean SD N", w),
    "long foot": lambda x, w: rows_of(x) + summaries(x, "Median Min Max SD Mean N Total", w),
    "extremes": lambda x, w: rows_of(x) + summaries(x, "Min Max", w),
    "source": lambda x, w: [*rows_of(x), *summaries(x, "Total", w), [], ["Source: clinic"]],
    "top": lambda x, w: summaries(x, "Total", w) + rows_of(x),
    "both ends": lambda x, w: summaries(x, "N", w) + rows_of(x) + summaries(x, "Mean SD", w),
    "subtotals": lambda x, w: grouped(x, "Total", w),
    "subtotals and total": lambda x, w: grouped(x, "Total", w) + summaries(x, "Total", w),
    "total and subtotals": lambda x, w: summaries(x, "Total", w) + grouped(x, "Total", w),
    "group means": lambda x, w: grouped(x, "Mean SD N", w),
}
WHOLE = {
    "median": lambda x, w: rows_of(x) + summaries(x, "Median", w),
    "top run": lambda x, w: summaries(x, "Mean SD N", w) + rows_of(x),
    "middle": lambda x, w: rows_of(x[:150]) + summaries(x, "Total", w) + rows_of(x[150:], 150),
    "middle run": lambda x, w: rows_of(x[:99]) + summaries(x, "Mean SD N", w) + rows_of(x[99:], 99),
    "pivot": lambda x, w: grouped(x, "Total", w, above=True) + summaries(x, "Total", w),
    "nested": nested,
}


def assert_cases(data, values):
    assert data.names == tuple(NAMES)
    np.testing.assert_array_equal(data.values, values)


@pytest.mark.parametrize("centre", [0, 50])
@pytest.mark.parametrize("wording", WORDINGS)
@pytest.mark.parametrize("layout", LAYOUTS | WHOLE)
def test_summaries_are_left_out(layout, wording, centre, read):
    values = cases(centre=centre)
    data = read(text((LAYOUTS | WHOLE)[layout](values, WORDINGS[wording])))
    assert_cases(data, values)
    assert "Rows that are not cases were left out" in said(data)


@pytest.mark.parametrize("wording", ["english", "foreign"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_and_from_a_streamed_file(layout, wording, read, small_chunks, monkeypatch):
    monkeypatch.setattr("causalkit.data.io.files._HEAD_BYTES", 8192)
    values = cases(1000)
    content = text(LAYOUTS[layout](values, WORDINGS[wording]))
    assert_cases(read(content), values)
    sampled = read(content, max_rows=100)
    assert sampled.n == 1000
    np.testing.assert_allclose(sampled.correlation, np.corrcoef(values.T), atol=1e-9)


def test_five_independent_columns_get_no_edge_and_the_rows_are_named(read):
    values = cases()
    data = read(text([*rows_of(values), *summaries(values, "Mean SD N"), ["Source: clinic"]]))
    assert (
        "'Mean' on line 402, 'SD' on line 403, 'N' on line 404, 'Source: clinic' on line 405."
        in said(data)
    )
    assert ck.discover(data, "pc", alpha=0.001).graph.edges == ()


@pytest.mark.parametrize("container", ["pandas", "polars", "lazy", "dict", "parquet", "category"])
def test_every_container(container, small_chunks):
    values = cases()
    rows = grouped(values, "Total", str) + summaries(values, "Mean SD N")
    frame = pd.DataFrame(rows, columns=["id", *NAMES])
    source = {
        "pandas": lambda: frame.set_index("id"),
        "polars": lambda: pl.from_pandas(frame),
        "lazy": lambda: pl.from_pandas(frame).lazy(),
        "dict": lambda: frame.to_dict("list"),
        "parquet": lambda: io.BytesIO(frame.to_parquet()),
        "category": lambda: frame.astype({"id": "category"}),
    }[container]()
    assert_cases(ck.Data.read(source), values)


@pytest.mark.parametrize("layout", ["foot", "top", "subtotals"])
def test_a_dask_frame(layout):
    dask_frames = pytest.importorskip("dask.dataframe")
    frame = pd.DataFrame(LAYOUTS[layout](cases(), WORDINGS["foreign"]), columns=["id", *NAMES])
    assert_cases(ck.Data.read(dask_frames.from_pandas(frame, npartitions=3)), cases())


def test_a_frame_with_its_own_description():
    frame = pd.DataFrame(cases(), columns=NAMES)
    assert_cases(ck.Data.read(pd.concat([frame, frame.describe()])), cases())


def test_labels_leave_no_trace_in_a_category_or_a_column_of_numbers(read):
    values = cases(120)
    rows = [[("north", "south")[at % 2], at % 7, *row] for at, row in enumerate(values.tolist())]
    foot = [["Total", "", *values.sum(axis=0)], ["", "Mittel", *values.mean(axis=0)]]
    data = read(text([["", "points", *"gggg", "1"], *rows, *foot], ["site", "score", *NAMES]))
    assert (data.levels["site"], data.kinds["score"]) == (("north", "south"), "number")
    np.testing.assert_array_equal(data.values[:, 2:], values)


def test_holes_rates_and_blanks_in_a_summary(read):
    values = np.where(cases(seed=1) < 35, np.nan, cases())
    sums, means = np.nansum(values, axis=0).round(), np.nanmean(values, axis=0).round(1)
    for foot in (["", *sums[:3], *means[3:]], ["Total", "", "", "", sums[3]], ["", *means]):
        assert_cases(read(text([*rows_of(values), foot])), values)


def test_summaries_sorted_in_among_the_names(read):
    values = cases(104)
    rows = [[f"{chr(65 + at // 4)}x{at:03}", *row] for at, row in enumerate(values.tolist())]
    assert_cases(read(text(sorted(rows + summaries(values, "Mean SD N Total")))), values)


@pytest.mark.parametrize("layout", LAYOUTS | WHOLE)
def test_summaries_of_a_few_ratings(layout, read):
    values = np.random.default_rng(0).integers(1, 6, (160, 3))
    data = read(text((LAYOUTS | WHOLE)[layout](values, str), ["id", *"abc"]))
    np.testing.assert_array_equal(data.values, values)


def test_a_result_of_format_1_loses_only_its_labelled_foot(read):
    rows = rows_of(cases()) + summaries(cases(), "SD Total")
    assert read(text(rows), categories="adjust").row_count == 401


def test_large_groups(read):
    values = cases(7500, centre=0)
    assert_cases(read(text(grouped(values, "Total", WORDINGS["blank"], size=2500))), values)


@pytest.mark.parametrize(
    "footer",
    ["Source: clinic,2024", "* estimated", "(120 rows)", "End of report,,,,", "Confidential"],
)
def test_footers_under_numbers(footer, read):
    data = read(text(cases(120).tolist(), NAMES) + footer + "\n")
    assert_cases(data, cases(120))
    assert f"{footer.rstrip(',')!r} on line 122" in said(data)


def test_files_that_were_joined_with_their_headers(read):
    assert_cases(read(text(rows_of(cases()[:90])) + text(rows_of(cases()[90:], 90))), cases())
    words = "x,y\n" + "red,big\nblue,big\nred,small\n" * 5
    assert read(words * 2).row_count == 30


@pytest.mark.parametrize("name", ["Mean", "Total", "Max", "N", "Total Energies"])
@pytest.mark.parametrize("at", [0, 77, -1])
def test_a_case_with_the_name_of_a_statistic_stays(name, at, read):
    values = cases()
    rows = rows_of(values)
    rows[at][0] = name
    assert_cases(read(text(rows)), values)
    assert_cases(read(text(rows + summaries(values, "Total SD"))), values)


def test_a_case_that_waits_for_the_end_of_a_stream_comes_back(read, small_chunks):
    rows = rows_of(cases())
    rows[0][0] = "Max"
    assert sorted(read(text(rows)).values.tolist()) == sorted(cases().tolist())


CLEAN = {
    "ratings": lambda r, n, p: (
        np.clip(r.normal(3, 1, (n, 1)) + r.normal(0, 0.5, (n, p)), 1, 5) // 1
    ),
    "flags": lambda r, n, p: r.random((n, p)) < 0.2,
    "counts": lambda r, n, p: r.poisson(r.exponential(3, (n, 1)), (n, p)),
    "mostly zeros": lambda r, n, p: r.lognormal(3, 1, (n, p)) * (r.random((n, 1)) < 0.3),
    "sizes": lambda r, n, p: (r.lognormal(5, 2, (n, 1)) * r.lognormal(0, 0.2, (n, p))).round(),
    "running totals": lambda r, n, p: (r.poisson(50, (n, p)) * (r.random((n, 1)) < 0.5)).cumsum(0),
    "repeated": lambda r, n, p: r.normal(size=(n, p)).round(2).repeat(3, axis=0),
    "copies": lambda r, n, p: r.integers(200, 700, (n, 1)) * r.random(p).round(2),
    "walks": lambda r, n, p: r.normal(size=(n, p)).cumsum(0).round(1),
}


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(sorted(CLEAN)), st.integers(20, 300), st.integers(2, 9), st.integers(0, 999))
def test_clean_tables_lose_no_row(kind, n, p, seed):
    from causalkit.data.io.sources import opened
    from causalkit.data.reading import DEFAULTS

    values = CLEAN[kind](np.random.default_rng(seed), n, p).astype(float)
    with opened({f"x{at}": column for at, column in enumerate(values.T)}, DEFAULTS) as table:
        (block,) = table.blocks(list(range(p)))
    np.testing.assert_array_equal(block.values, values)


def test_a_cut_off_row_and_a_typing_error_are_still_errors(read):
    for last, message in [("P400,3.5", "has 2 cells"), ("P400,oops,2,3,4,5", "'oops' on line 402")]:
        with pytest.raises(ck.DataError, match=message):
            read(text(rows_of(cases())) + last)
