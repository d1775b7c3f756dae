"""The rules that tell codes for missing and wild values from data."""

import numpy as np
import pytest

import causalkit as ck
from causalkit.data.cleaning.dirt import find_dirt
from causalkit.data.cleaning.screen import suspects
from causalkit.data.cleaning.wild import ENOUGH, wild_tail
from causalkit.evaluation import random_model


def set_aside(table):
    """Which cells the rules make missing."""
    dirt = find_dirt(table, range(table.shape[1]), suspects(table))
    return np.isnan(dirt.blanked(table)) & ~np.isnan(table)


def linear(rng, n):
    table = np.array(random_model(10, degree=2, seed=int(rng.integers(99))).sample(n, seed=1))
    return table / table.std(axis=0)


def mixing(rng):
    """The effect of each noise term on each column, in a dense model."""
    return np.linalg.inv(np.eye(10) - np.triu(rng.random((10, 10)) < 0.4, 1) * 0.8)


def scale(rng, n):
    return np.clip(np.round(3 + 1.1 * linear(rng, n)), 1, 5)


def measured(rng, n):
    return np.round(27 + 4 * linear(rng, n), 1)


def skewed(rng, n):
    return rng.lognormal(3, 0.5, (n, 10))


@pytest.mark.parametrize("n, share", [(60, 0.05), (1000, 0.002), (1000, 0.03), (1000, 0.4)])
@pytest.mark.parametrize(
    "make, codes",
    [
        *((linear, codes) for codes in ([-999], [-999, -998], [9998], [-99, 999], [-999.25])),
        *((scale, codes) for codes in ([9], [-9], [98, 99], [-1], [-8, -9, 77])),
        *((skewed, codes) for codes in ([9999], [-9], [99999.9])),
    ],
)
def test_codes_and_nothing_else_are_found(make, codes, n, share):
    rng = np.random.default_rng(n)
    table = make(rng, n)
    coded = rng.random(table.shape) < share
    table[coded] = rng.choice(codes, coded.sum())
    assert (set_aside(table) == coded).all()
    assert (set_aside(table.astype(np.float32)) == coded).all()


def test_any_value_is_a_code_if_it_repeats_far_out():
    table = linear(np.random.default_rng(0), 500)
    table[::20, 3] = -1234.5
    assert (set_aside(table) == (table == -1234.5)).all()


def test_a_code_is_followed_into_a_column_that_surrounds_it():
    table = linear(np.random.default_rng(0), 500) * np.r_[100, np.ones(9)]
    table[::25, :2] = 99
    assert (set_aside(table) == (table == 99)).all()


DATA = {
    "zero income": lambda r, s: (r.random(s) < 0.9) * r.normal(5e4, 4e3, s).round(),
    "mostly zero": lambda r, s: (r.random(s) < 0.2) * r.lognormal(0, 1.5, s),
    "top code": lambda r, s: np.minimum(r.lognormal(3.7, 0.6, s).round(), 99),
    "detection limit": lambda r, s: np.where((x := r.lognormal(0, 1, s)) < 0.5, 0.25, x),
    "rare flags": lambda r, s: (r.random(s) < 0.01) * r.choice([1.0, 99], s[1]),
    "counts": lambda r, s: r.poisson(r.uniform(0.1, 4, s[1]), s) * 1.0,
    "long counts": lambda r, s: r.negative_binomial(0.3, 0.1, s) * 1.0,
    "two modes": lambda r, s: r.normal(size=s) + 30 * (r.random(s) < 0.1),
    "doses": lambda r, s: r.choice([0.0, 1, 10, 100, 1000], s),
    "tripled doses": lambda r, s: r.choice([0.0, 1, 3, 9], s),
    "years": lambda r, s: r.choice([92.0, 95, 99], s),
    "times from a baseline": lambda r, s: r.choice([-1.0, 0, 2, 4, 6], s),
    "centred years": lambda r, s: r.choice([-6.0, -2, 0, 1, 2, 3, 4], s),
    "partners": lambda r, s: r.choice([0.0, 1, 8], s, p=[0.2, 0.4, 0.4]),
    "cylinders": lambda r, s: r.choice([4.0, 5, 6, 8], s),
    "log-normal": lambda r, s: r.lognormal(0, r.uniform(0.2, 2, s[1]), s),
    "log-normal noise": lambda r, s: r.lognormal(0, 1, s) @ mixing(r),
    "t3": lambda r, s: r.standard_t(3, s),
    "t2 noise": lambda r, s: r.standard_t(2, s) @ mixing(r),
    "sizes": lambda r, s: r.lognormal(0, 2, (s[0], 1)) * r.lognormal(0, 0.3, s),
}


@pytest.mark.parametrize("kind", DATA)
def test_data_loses_nothing(kind):
    rng = np.random.default_rng(0)
    for n in (40, 200, 200, 1000, 1000, 5000):
        assert not set_aside(DATA[kind](rng, (n, 10))).any()


@pytest.mark.parametrize("typed", [0.321, 3.21, 321, 3210, -321])
def test_a_slip_in_the_diabetes_table(typed):
    table = np.loadtxt(ck.example(), delimiter=",", skiprows=1)
    assert table[0, 2] == 32.1 and not set_aside(table).any()
    table[0, 2] = typed
    assert np.argwhere(set_aside(table)).tolist() == [[0, 2]]


@pytest.mark.parametrize("n", [30, 300, 30_000])
@pytest.mark.parametrize("make, factor", [(measured, 10), (measured, 0.01), (skewed, 1000)])
def test_several_slips(make, factor, n):
    table = make(np.random.default_rng(n), n)
    wrong = np.zeros(table.shape, dtype=bool)
    wrong[[1, 5, 9, 9, 20], [2, 2, 2, 7, 4]] = True
    table[wrong] *= factor
    assert (set_aside(table) == wrong).all()


def test_a_wild_value_does_not_hide_a_code():
    table = scale(np.random.default_rng(0), 500)
    table[::30, 0], table[1, 0] = 9, 4444
    assert (set_aside(table) == (table > 5)).all()


@pytest.mark.parametrize("n", [100, 1000])
@pytest.mark.parametrize("factor", [100, 1000])
@pytest.mark.parametrize("make", [linear, measured, scale, skewed])
def test_multiplied_rows(make, factor, n):
    table = make(np.random.default_rng(n), n)
    table[[7, 50]] *= factor
    lost = set_aside(table)
    assert lost[[7, 50]].all() and lost.sum() == 20


@pytest.mark.parametrize("cause", [0, 1, 3, 5])
def test_a_far_cause_that_carries_its_effects_is_data(cause):
    rng = np.random.default_rng(3)
    effects = mixing(rng)
    table = rng.normal(size=(1000, 10)) @ effects
    alone = table.copy()
    table[4] += 60 * effects[cause]
    alone[4, cause] += 60
    assert not set_aside(table).any()
    assert np.argwhere(set_aside(alone)).tolist() == [[4, cause]]


def test_a_run_in_a_series_is_data():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(2000, 3))
    table[:2, 0] = table[8:10, 1] = [-40, -20]
    table[2:, 0] = np.convolve(rng.normal(size=1999), [0.7, 0.7], "valid")
    assert np.argwhere(set_aside(table)).tolist() == [[8, 1], [9, 1]]


def test_heavy_tails_pass_the_odds_as_rarely_as_stated():
    rng = np.random.default_rng(0)
    columns = np.sort(rng.standard_t(3, (3000, 100)))
    assert sum(wild_tail(column, 1).log_odds >= ENOUGH for column in columns) <= 3


@pytest.mark.parametrize("n", [50, 1003, 200_001])
@pytest.mark.parametrize("order", "CF")
def test_the_screen_sees_one_cell_anywhere_and_clears_the_rest(n, order):
    rng = np.random.default_rng(0)
    table = np.asarray(rng.uniform(-1, 1, (n, 6)), order=order)
    table[:, 4] = rng.integers(1, 8, n)
    table[rng.random(n) < 0.3, 1] = np.nan
    assert suspects(table) == []
    table[0, 0], table[n // 2 + 1, 1], table[-1, 2], table[-2, 4] = 30, -30, 30, 9
    assert suspects(table) == [0, 1, 2, 4]
