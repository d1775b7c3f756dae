import numpy as np
import pytest
from scipy import optimize, stats

import causalkit as ck
from causalkit.evaluation import random_model, shd
from oracles.tables import assert_moments, by_name, chain, residuals, said, with_holes


def test_em_reaches_the_maximum_of_the_likelihood():
    table = with_holes(chain(200, 3), 0.25)
    patterns = [seen for seen in np.unique(~np.isnan(table), axis=0) if seen.any()]
    parts = [(seen, table[(np.isnan(table) != seen).all(axis=1)][:, seen]) for seen in patterns]

    def unpack(x):
        lower = np.zeros((3, 3))
        lower[np.tril_indices(3)] = x[3:]
        return x[:3], lower @ lower.T

    def cost(x):
        mean, cov = unpack(x)
        return -sum(
            stats.multivariate_normal.logpdf(rows, mean[seen], cov[seen][:, seen]).sum()
            for seen, rows in parts
        )

    mean, covariance = unpack(optimize.minimize(cost, [0, 0, 0, 1, 0, 1, 0, 0, 1]).x)
    data = ck.Data.read(table)
    np.testing.assert_allclose(data.mean, mean, atol=2e-3)
    np.testing.assert_allclose(data.correlation * data.sd * data.sd[:, None], covariance, atol=4e-3)


def test_holes_that_depend_on_a_seen_column_leave_no_bias():
    rows = chain(20_000, 3)
    table = rows.copy()
    table[rows[:, 0] > 0, 1] = np.nan
    data = ck.Data.read(table)
    np.testing.assert_allclose(data.correlation, np.corrcoef(rows.T), atol=0.02)
    assert abs(data.mean[1]) < 0.03
    assert abs(ck.Data.read(table, missing="complete").mean[1]) > 0.5


def test_the_sample_size_is_honest_about_a_true_independence():
    z = []
    for seed in range(150):
        data = ck.Data.read(with_holes(chain(150, 3, seed), 0.25, seed))
        partial = data.precision[0, 2] / np.sqrt(data.precision[0, 0] * data.precision[2, 2])
        z.append(np.arctanh(partial) * np.sqrt(data.n - 4))
    assert 0.8 < np.std(z) < 1.12


def test_the_sample_size_follows_what_is_missing():
    table = chain(500)
    table[0, 0] = np.nan
    assert ck.Data.read(table).n == 499
    table[:400, 0] = np.nan
    data = ck.Data.read(table)
    assert data.n == 100
    assert "Missing cells: 400 (20.0%), most in 'x0' (80.0%)" in said(data)
    scattered = with_holes(chain(500, 12))
    seen = ~np.isnan(scattered) * 1
    assert 200 < ck.Data.read(scattered).n < 0.95 * (seen.T @ seen).min()


def test_the_default_beats_complete_rows_and_mean_filling():
    errors, false = {}, {}
    for seed in range(8):
        model = random_model(12, degree=3, seed=seed)
        rows, true = model.sample(600, seed), model.graph
        table = with_holes(rows, 0.2, seed)
        ways = {
            "full": rows,
            "default": table,
            "complete": ck.Data.read(table, missing="complete"),
            "mean": np.where(np.isnan(table), np.nanmean(table, axis=0), table),
        }
        for way, data in ways.items():
            found = ck.discover(data, "boss").graph
            errors[way] = errors.get(way, 0) + shd(true.cpdag(), found)
            false[way] = false.get(way, 0) + sum(not true.edge(a, b) for a, b, _ in found.edges)
    assert errors["default"] < min(errors["complete"], errors["mean"])
    assert false["default"] <= max(2 * false["full"], false["full"] + 1)


def test_filled_rows_keep_the_seen_cells_and_the_correlations():
    table = with_holes(chain(5000), 0.3)
    table = table[~np.isnan(table).all(axis=1)]
    data = ck.Data.read(table)
    assert (data.filled == np.isnan(table)).all()
    np.testing.assert_allclose(data.rows.T @ data.rows / len(table), data.correlation, atol=0.025)
    seen = ~data.filled[:, 1]
    assert np.corrcoef(data.rows[seen, 1], table[seen, 1])[0, 1] == pytest.approx(1)
    assert "Gaussian draw" in data.row_notes[0]


def test_holes_and_a_grouping_together():
    site = np.arange(3000) % 3
    rows = chain(3000) + 4 * site[:, None]
    data = ck.Data.read(
        by_name(with_holes(rows)) | {"site": np.take(list("xyz"), site)}, adjust="site"
    )
    expected = np.corrcoef(residuals(rows, site).T)
    np.testing.assert_allclose(data.correlation, expected, atol=0.03)
    np.testing.assert_allclose(np.corrcoef(data.rows.T), expected, atol=0.04)


def test_pairs_never_seen_together_are_named_and_do_not_shrink_the_sample():
    table = chain(600)
    table[:300, 0] = table[302:, 3] = np.nan
    data = ck.Data.read(by_name(table))
    assert data.unmeasured == (("a", "d"),)
    assert "'a and d'" in said(data)
    assert 250 < data.n <= 300
    assert data.select(["a", "b"]).unmeasured == ()


def test_complete_rows_only():
    table = with_holes(chain(100))
    complete = table[~np.isnan(table).any(axis=1)]
    data = ck.Data.read(table, missing="complete")
    assert_moments(data, complete)
    assert f"{len(complete)} of 100" in said(data)
    with pytest.raises(ck.DataError, match="Too few complete rows"):
        ck.Data.read(with_holes(chain(50, 40)), missing="complete")


def test_holes_in_a_wide_table():
    rows = chain(40, 60)
    data = ck.Data.read(with_holes(rows, 0.05))
    assert 20 < data.n < 40
    assert np.abs(data.correlation - np.corrcoef(rows.T)).mean() < 0.05


@pytest.mark.parametrize("seed", range(4))
def test_incomplete_rows_never_count_against_the_complete_ones(seed):
    table = chain(200, 8, seed)
    table[:100, ::2] = np.nan
    assert ck.Data.read(table).n == 100


def test_em_settles_when_no_row_is_complete_and_columns_crowd_the_rows():
    data = ck.Data.read(with_holes(chain(70, 40)))
    assert "did not settle" not in said(data)
    assert np.linalg.eigvalsh(data.correlation)[0] > 0.003


def test_no_edge_joins_a_pair_that_was_never_seen_together():
    table = chain(600)
    table[:300, 1] = table[301:, 2] = np.nan
    assert not ck.discover(by_name(table), "boss").graph.edge("b", "c")
