import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import causalkit as ck
from oracles.tables import chain, with_holes


def named_sets(rows, names=None):
    with pytest.raises(ck.DataError, match="collinear") as refusal:
        _ = ck.Data.from_rows(rows, names).correlation
    lines = [line for line in str(refusal.value).splitlines() if "follows from" in line]
    return [set(re.findall(r"'(\w+)'", line)) for line in lines]


@pytest.mark.parametrize("algorithm", ["pc", "ftc", "boss", "lingam"])
def test_noiseless_copies_get_one_early_diagnosis(algorithm):
    x, z = chain(100, 2).T
    with pytest.raises(ck.DataError, match=r"(?s)'W' follows from 'X'.*'Y' follows from 'X'"):
        ck.discover({"X": x, "Z": z, "W": 0.5 * x, "Y": 0.8 * x}, algorithm)


def test_dummies_that_sum_to_one_are_named_without_a_bystander():
    dummies = np.eye(3)[np.random.default_rng(0).integers(0, 3, 90)]
    assert named_sets(np.c_[dummies[:, :2], chain(90, 1), dummies[:, 2]], "abzc") == [set("abc")]


@given(st.integers(0, 999), st.sampled_from([6, 90]), st.sampled_from([0, 1e9]), st.booleans())
def test_each_dependent_set_is_named_in_any_order(seed, p, offset, tiny):
    rows = chain(200, p, seed)
    totals = np.c_[rows[:, 0] + (1e-4 if tiny else 1) * rows[:, 1], rows[:, 2:5].sum(axis=1)]
    names = np.array([*"abcde", *(f"x{at}" for at in range(p - 5)), "s", "t"])
    order = np.random.default_rng(seed).permutation(p + 2)
    found = named_sets(np.c_[rows, totals][:, order] + offset, names[order])
    assert sorted(map(sorted, found)) == [list("abs"), list("cdet")]


@pytest.mark.parametrize("p", [3, 100])
@pytest.mark.parametrize(("share", "valid"), [(1e-8, True), (1e-9, True), (1e-11, False)])
def test_the_stated_tolerance(p, share, valid):
    rows = np.random.default_rng(0).standard_normal((1000, p))
    rows[:, 0] = rows[:, 1] + rows[:, 2] + (2 * share) ** 0.5 * rows[:, 0]
    if valid:
        assert 1 / ck.Data.from_rows(rows).precision[0, 0] == pytest.approx(share, rel=0.3)
    else:
        assert named_sets(rows) == [{"x0", "x1", "x2"}]


def test_a_wide_table_is_refused_only_for_duplicates():
    rows = chain(20, 100)
    rows[:, 5] = rows[:, 3] + rows[:, 4]
    assert ck.Data.from_rows(rows).has_moments
    rows[:, 90] = 7 - 2 * rows[:, 10]
    assert named_sets(rows) == [{"x10", "x90"}]


@pytest.mark.parametrize(("n", "p"), [(400, 4), (150, 40)])
def test_holes_do_not_hide_a_total(n, p):
    rows = chain(n, p)
    table = with_holes(np.c_[rows, rows[:, 0] + rows[:, 2]])
    assert named_sets(table) == [{"x0", "x2", f"x{p}"}]


def test_a_dependence_is_found_even_when_no_pivot_shows_it():
    rows = np.random.default_rng(0).standard_normal((300, 150))
    rows[:, 1] = rows[:, 0] + 3e-3 * rows[:, 1]
    rows[:, 149] = (rows[:, 1] - rows[:, 0]) / 3e-3 + 1e-3 * rows[:, 149]
    assert named_sets(rows) == [{"x0", "x1", "x149"}]


def test_columns_that_agree_only_in_the_complete_rows_are_not_collinear():
    rows = chain(300, 3)
    rows[:, 1] = rows[:, 0]
    rows[:3, 1] += 1
    rows[:3, 2] = np.nan
    assert ck.Data.from_rows(rows).has_moments
