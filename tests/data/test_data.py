"""Scatter, rows, and parts of a table."""

import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import causalkit as ck
from causalkit.data import limits
from causalkit.data.scatter import Scatter
from oracles.tables import NAMES, assert_moments, by_name, chain, residuals, said, with_holes


@given(st.integers(0, 99), st.lists(st.integers(1, 59), max_size=5, unique=True))
def test_merged_moments_are_those_of_the_whole_at_any_offset(seed, cuts):
    rows = (chain(seed=seed) + 1e9) - 1e9  # so that the offset can be added exactly
    first, *rest = map(Scatter.of, np.split(rows + 1e9, sorted(cuts)))
    for part in rest:
        first = first.merged(part)
    np.testing.assert_allclose(first.products / 59, np.cov(rows.T), atol=1e-6)
    np.testing.assert_allclose(first.mean - 1e9, rows.mean(axis=0), atol=1e-6)


@given(st.permutations(range(4)), st.booleans(), st.booleans())
def test_order_units_and_offsets_change_nothing(order, holes, grouped):
    rows = with_holes(chain(90)) if holes else chain(90)
    more = {"site": list("xyz") * 30} if grouped else {}
    plain = ck.Data.read(by_name(rows) | more, adjust=list(more))
    moved = by_name((rows * [1, 1e-8, 1e8, 1] + [1e9, 0, 0, 0])[:, order], np.take(NAMES, order))
    other = ck.Data.read(more | moved, adjust=list(more)).select(NAMES)
    assert other.n == plain.n
    np.testing.assert_allclose(other.correlation, plain.correlation, atol=1e-6)
    np.testing.assert_allclose(other.rows, plain.rows, atol=1e-5)


@pytest.mark.parametrize("shape", [(40_000, 4), (400, 150)])
def test_moments_rows_and_precision(shape):
    rows = chain(*shape)
    data = ck.Data.from_rows(rows)
    assert_moments(data, rows)
    assert (data.correlation == data.correlation.T).all()
    np.testing.assert_allclose(data.rows, (rows - rows.mean(axis=0)) / rows.std(axis=0), atol=1e-12)
    np.testing.assert_allclose(data.precision, np.linalg.inv(np.corrcoef(rows.T)), atol=1e-9)
    assert not any(each.flags.writeable for each in (data.rows, data.correlation, data.precision))


def test_one_factorisation_serves_the_check_and_the_precision_in_any_order(monkeypatch):
    calls, cholesky = [], np.linalg.cholesky
    monkeypatch.setattr(np.linalg, "cholesky", lambda matrix: calls.append(1) or cholesky(matrix))
    data, rng = ck.Data.from_rows(chain(300, 100)), np.random.default_rng(0)
    for _ in range(2):
        data = data.select(rng.permutation(data.names).tolist())
    np.testing.assert_allclose(data.precision @ data.correlation, np.eye(100), atol=1e-9)
    assert len(calls) == 1
    np.testing.assert_allclose(data.with_moments(correlation=np.eye(100)).precision, np.eye(100))


def test_select():
    rows = chain()
    data = ck.Data.from_rows(rows, NAMES).select(["d", "a", "b"]).select(["b", "d"])
    assert_moments(data, rows[:, [1, 3]])
    assert_moments(data.take(range(30)), rows[:30, [1, 3]])
    np.testing.assert_allclose(data.rows.T @ data.rows / 60, data.correlation)
    np.testing.assert_allclose(data.precision, np.linalg.inv(data.correlation))
    with pytest.raises(ck.DataError, match="Unknown variable 'a'"):
        data.select(["a"])


def test_take_estimates_afresh_from_those_rows_alone():
    at = np.random.default_rng(0).integers(0, 90, 70)
    rows, site = chain(90), np.array(list("xyz") * 30)
    assert_moments(ck.Data.from_rows(rows).take(at), rows[at])
    taken = ck.Data.read(by_name(rows) | {"site": site}, adjust="site").take(at)
    assert taken.n == 68
    np.testing.assert_allclose(taken.correlation, np.corrcoef(residuals(rows[at], site[at]).T))
    holed = with_holes(rows)
    taken, direct = ck.Data.from_rows(holed).take(at), ck.Data.from_rows(holed[at])
    assert taken.n == direct.n < taken.row_count == 70
    np.testing.assert_allclose(taken.correlation, direct.correlation)
    assert (taken.filled == np.isnan(holed[at])).all()


def test_take_survives_losing_a_level():
    data = ck.Data.read(by_name(chain(90)) | {"site": np.repeat(list("xyz"), 30)}, adjust="site")
    assert (data.take(range(60)).n, data.take(range(30)).n) == (59, 30)


@pytest.mark.parametrize(
    ("at", "message"),
    [
        (range(1, 60), "No variation is left in 'x4'"),
        ([0, 1, 2] * 5, "collinear"),
        ([0, 1], "Too few rows"),
        ([], "rows"),
        ([0, 1, 2, 60], "Cannot take"),
    ],
)
def test_a_degenerate_resample_has_no_moments(at, message):
    data = ck.Data.from_rows(np.c_[chain(), np.arange(60) == 0])
    with pytest.raises(ck.DataError, match=message):
        _ = data.take(at).correlation


def test_rows_outlive_the_array_the_file_and_a_pickle(read, tmp_path):
    rows = chain()
    expected = (rows - rows.mean(axis=0)) / rows.std(axis=0)
    sources = [ck.Data.read(rows), read("\n".join(",".join(map(str, row)) for row in rows))]
    rows[:] = 0
    (tmp_path / "table.csv").unlink()
    for data in sources:
        np.testing.assert_allclose(pickle.loads(pickle.dumps(data)).rows, expected)


@pytest.mark.parametrize("change", [np.negative, np.flipud, np.fliplr, lambda rows: rows * np.nan])
def test_a_large_array_is_not_copied_so_a_change_to_it_is_refused(change, monkeypatch):
    for module in ("cases", "columns.scan"):
        monkeypatch.setattr(f"causalkit.data.{module}.COPIED_CELLS", 0)
    rows = chain(200_000, 10) + 1e6
    tracemalloc.start()
    data = ck.Data.read(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < rows.nbytes / 2
    assert_moments(data.take(range(5, 999, 2)), rows[5:999:2])
    rows[:] = change(rows)
    for use in (lambda: data.rows, lambda: data.take(range(50))):
        with pytest.raises(ck.DataError, match="changed after it was read"):
            use()


def test_clean_numbers_need_no_heavy_library():
    code = (
        "import sys, numpy, causalkit as ck\n"
        "ck.Data.read(numpy.random.default_rng(0).random((300, 99))).precision\n"
        "ck.Data.read(ck.example()).rows\n"
        "assert not {'polars', 'scipy', 'pandas', 'numba'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_matrix_that_cannot_fit_is_refused_before_it_is_made(monkeypatch):
    monkeypatch.setattr(limits, "_memory", lambda: 8e9)
    with pytest.raises(ck.DataError, match=r"30,000 variables need about 21\.6 GB"):
        ck.Data.read(chain(5, 30_000))
    limits.check_names([str(at) for at in range(20_000)])


def test_moments_alone():
    data = ck.Data.from_correlation(np.array([[1, 0.5], [0.5, 1]]), n=50, names="ab")
    assert (data.has_rows, data.filled, data.row_notes) == (False, None, ())
    assert data.precision[0, 0] == pytest.approx(4 / 3)
    with pytest.raises(ck.DataError, match="only its covariances"):
        data.take([0, 1])


def test_more_columns_than_rows():
    data = ck.Data.read(chain(20, 30))
    assert "30 variables and only 20 rows" in said(data)
    with pytest.raises(ck.DataError, match="20 rows and 30 columns"):
        _ = data.precision
    assert len(ck.discover(data, "boss").graph.nodes) == 30
    with pytest.raises(ck.CausalKitError, match=r"rows.*columns.*default algorithm"):
        ck.discover(data, "ftc")
