import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import causalkit as ck
from causalkit.data.views.completion import chain, completed, regression
from causalkit.data.views.completion.columns import Features
from causalkit.evaluation import random_network

TYPES = ["number", "category", "scale", "count", "flag", "amount"]


def read(columns, holes, categorical=(), **options):
    """`holes` holds a mask of rows by column name."""
    frame = pl.DataFrame(columns)
    emptied = (pl.when(pl.Series(~at)).then(name).alias(name) for name, at in holes.items())
    return ck.Data.read(frame.with_columns(emptied), categorical=list(categorical), **options)


def filled(data):
    return dict(zip(data.names, data.view(completed).T, strict=True))


def noisy_copy(codes, levels, faults, rng):
    return np.where(rng.random(len(codes)) < faults, rng.integers(levels, size=len(codes)), codes)


def g_squared(x, y, z):
    """Of x and y given z, with its degrees of freedom."""
    tables = (stats.contingency.crosstab(x[z == each], y[z == each]).count for each in set(z))
    tests = [stats.chi2_contingency(each, correction=False, lambda_=0) for each in tables]
    return sum(test.statistic for test in tests), sum(test.dof for test in tests)


def mixed_table(seed, rows=150):
    frame = random_network(6, types=TYPES, degree=2, weights=(1, 2), seed=seed).sample(rows, seed)
    rng = np.random.default_rng(seed)
    return frame.cast({"x1": pl.String}), {name: rng.random(rows) < 0.2 for name in frame.columns}


def test_a_table_without_holes_is_not_copied():
    data = ck.Data.read(ck.example())
    assert data.view(completed) is data.values


@settings(max_examples=8)
@given(st.integers(0, 999), st.sampled_from([40, 150]))
def test_draws_are_of_their_columns_kind_and_the_rest_stays(seed, rows):
    data = read(*mixed_table(seed, rows), ["x1"])
    after, seen = data.view(completed), ~np.isnan(data.values)
    assert np.isfinite(after).all()
    assert (after[seen] == data.values[seen]).all()
    for name, before, column in zip(data.names, data.values.T, after.T, strict=True):
        if name in ("x1", "x2", "x4"):
            assert np.isin(column, before).all()
        assert name != "x3" or (column % 1 == 0).all()
        assert name == "x0" or column.min() >= 0


@settings(max_examples=8)
@given(st.integers(0, 999))
def test_the_layout_and_the_labels_change_nothing(seed):
    frame, holes = mixed_table(seed)
    frame = frame.with_columns(tied=pl.Series(list("abc") * 50))  # equally common levels
    swap = dict(zip("abcde", "edcba", strict=True))
    labels, order = ["x1", "tied"], np.random.default_rng(seed).permutation(len(frame))
    other = frame.with_columns(pl.col(labels).replace(swap))[order].select(frame.columns[::-1])
    first = read(frame, holes, labels)
    second = read(other, {name: at[order] for name, at in holes.items()}, labels)

    def rows(data, label):
        columns = filled(data)
        for name in labels:
            columns[name] = [label(data.levels[name][int(code)]) for code in columns[name]]
        return sorted(zip(*(columns[name] for name in sorted(columns)), strict=True))

    assert rows(first, swap.get) == rows(second, str)


@pytest.mark.parametrize("faults", [0.5, 0.05])
def test_a_category_missing_by_its_cause_still_separates(faults):
    rng = np.random.default_rng(0)
    x = rng.integers(3, size=5000)
    z = noisy_copy(x, 3, faults, rng)
    y = noisy_copy(z, 3, faults, rng)
    holes = {"z": rng.random(len(x)) < 0.6 * (x == 0)}
    drawn = filled(read({"x": x, "y": y, "z": z}, holes, "xyz"))["z"]
    statistic, freedom = g_squared(x, y, drawn)
    assert statistic < 3 * freedom  # where a random fill gives hundreds


def test_the_units_of_a_number_change_nothing():
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((200, 3)).cumsum(axis=1)
    rows[rng.random(rows.shape) < 0.1] = np.nan
    first, second = (ck.Data.from_rows(each).view(completed) for each in (rows, 1000 * rows + 50))
    assert 1000 * first + 50 == pytest.approx(second)


def test_a_number_missing_beyond_all_that_was_seen_still_separates():
    x, *noise = np.random.default_rng(0).standard_normal((3, 20_000))
    z = x + noise[0]
    data = read({"x": x, "y": z + noise[1], "z": z}, {"z": x > np.quantile(x, 0.8)})
    precision = np.linalg.inv(np.cov(data.view(completed).T))
    assert precision == pytest.approx(np.array([[2, 0, -1], [0, 1, -1], [-1, -1, 2]]), abs=0.06)


def test_a_mostly_empty_unrelated_column_stays_unrelated():
    largest = []
    for seed in range(20):
        rows = np.random.default_rng(seed).standard_normal((300, 11))
        rows[36:, 0] = np.nan
        after = ck.Data.from_rows(rows).view(completed)
        largest.append(300 * (np.corrcoef(after.T)[0, 1:] ** 2).max())
    assert np.mean(largest) < 5  # the largest of ten chi-squares is 3.8 on average
    assert max(largest) < stats.chi2.isf(0.01 / 200, 1)


def test_causes_that_interact_are_followed():
    a, b = np.random.default_rng(0).choice(3, (2, 2000), p=[0.6, 0.3, 0.1])
    hole = np.arange(len(a)) % 5 == 0
    drawn = filled(read({"a": a, "b": b, "c": (a + b) % 3}, {"c": hole}, "abc"))["c"]
    assert (drawn == (a + b) % 3)[hole].mean() > 0.98


def test_hundreds_of_levels_predict_and_are_predicted():
    rng = np.random.default_rng(0)
    town = rng.integers(400, size=6000)
    truth = {"town": town, "county": town // 8, "state": town // 80}
    truth["height"] = rng.standard_normal(400)[town] + rng.normal(0, 0.1, len(town))
    holes = {name: np.arange(len(town)) % 20 == at for at, name in enumerate(truth)}
    drawn = filled(read(truth, holes, ["town", "county", "state"]))
    assert (drawn["town"] // 8 == truth["county"])[holes["town"]].mean() > 0.97
    for name in ("county", "state"):
        assert (drawn[name] == truth[name])[holes[name]].mean() > 0.97
    assert (drawn["height"] - truth["height"])[holes["height"]].std() < 0.3


def test_an_adjusted_column_predicts_too():
    rng = np.random.default_rng(0)
    site, (x, other) = rng.integers(4, size=400), rng.standard_normal((2, 400))
    columns = {"site": site, "x": 10 * site + x, "other": other}
    data = read(columns, {"x": rng.random(400) < 0.3}, adjust=["site"])
    assert (filled(data)["x"] - 10 * site).std() == pytest.approx(1, abs=0.15)


def test_a_long_table_is_fitted_on_a_sample_whatever_its_order(monkeypatch):
    monkeypatch.setattr(chain, "_FITTED_ROWS", (200, 200))
    x, noise = np.random.default_rng(0).standard_normal((2, 3000))
    rows = np.c_[x, np.where(np.arange(len(x)) % 10, x + noise / 10, np.nan)]
    after = ck.Data.from_rows(rows).view(completed)
    assert np.abs(after[:, 1] - x).max() < 0.5
    assert (ck.Data.from_rows(rows[::-1]).view(completed)[::-1] == after).all()


def test_a_column_with_nothing_left_is_named():
    rows = np.random.default_rng(0).standard_normal((40, 2))
    rows[:20, 1] = np.nan
    with pytest.raises(ck.DataError, match="'x1' is empty"):
        ck.Data.from_rows(rows).take(range(20)).view(completed)


def test_the_logits_evidence_agrees_with_quadrature():
    rng = np.random.default_rng(0)
    x = rng.standard_normal(200)
    target = (x + rng.logistic(size=200) > 0).astype(int)
    block = regression.Regressors(Features(np.zeros(200, dtype=int), x, 1), 1, 0.6)
    grid, step = np.linspace(-6, 6, 2001, retstep=True)
    logs = stats.logistic.logcdf(np.sqrt(2) * grid[:, None] * x * (2 * target - 1)).sum(axis=1)
    exact = np.log((np.exp(logs) * stats.norm.pdf(grid, scale=0.6**-0.5)).sum() * step)
    assert regression.logit(target, 2, [block], None).evidence == pytest.approx(exact, abs=0.1)


def test_the_same_variables_in_another_order_are_not_drawn_again(monkeypatch):
    data = read(*mixed_table(0), ["x1"])
    first = data.view(completed)
    monkeypatch.setattr(chain, "_fill", None)
    assert (data.select(data.names[::-1]).view(completed)[:, ::-1] == first).all()
