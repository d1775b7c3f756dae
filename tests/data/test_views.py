"""Values are kept as they were read, and the moments are made only on demand."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import causalkit as ck
from causalkit.data.views.moments import Moments
from oracles.tables import NAMES, assert_moments, by_name, chain, residuals, with_holes

ROWS = chain(90)
SITE = list("xyz") * 30


@pytest.fixture
def estimates(monkeypatch):
    """The names of the variables, each time that moments are estimated."""
    made, estimate = [], Moments.of
    monkeypatch.setattr(Moments, "of", lambda *given: made.append(given[1]) or estimate(*given))
    return made


def test_a_total_and_holes_stop_nothing_until_moments_are_asked_for(estimates):
    table = with_holes(np.c_[ROWS, ROWS[:, 0] + ROWS[:, 1]], 0.05)
    data = ck.Data.from_rows(table)
    np.testing.assert_array_equal(
        data.take(range(50)).select(["x4", "x0"]).values, table[:50, [4, 0]]
    )
    assert (data.notes, data.unmeasured, data.moments_made, estimates) == ((), (), False, [])
    assert (data.n, data.has_moments, data.moment_notes) == (90, False, ())
    assert data.select(["x4", "x0"]).has_moments
    with pytest.raises(ck.DataError, match="collinear"):
        _ = data.correlation


def test_values_are_locked_and_the_users_array_is_not():
    rows = ROWS.copy()
    assert not ck.Data.read(rows).values.flags.writeable
    assert rows.flags.writeable


@pytest.mark.parametrize("moment", ["correlation", "precision", "sd", "mean", "rows", "filled"])
def test_an_unordered_category_has_no_moments(moment):
    data = ck.Data.read(by_name(with_holes(ROWS)) | {"site": SITE})
    with pytest.raises(ck.DataError, match=r"'site'.*--ordinal.*--adjust.*--exclude"):
        getattr(data, moment)
    assert (data.n, data.unmeasured, data.row_notes) == (90, (), ())


def test_the_numbers_beside_a_category_have_moments():
    assert_moments(ck.Data.read(by_name(ROWS) | {"site": SITE}).select(NAMES), ROWS)


def test_adjusting_for_is_least_squares_and_leaves_the_values_alone():
    site, arm = [None, None, *SITE[2:]], ["p", "q"] * 45
    data = ck.Data.read(by_name(ROWS) | {"site": site, "arm": arm}, adjust="arm")
    adjusted = data.adjusting_for(["site"])
    expected = residuals(ROWS, list(map(str, site)), arm)
    np.testing.assert_allclose(adjusted.correlation, np.corrcoef(expected.T), atol=1e-12)
    np.testing.assert_array_equal(adjusted.values, ROWS)
    assert (adjusted.n, adjusted.adjusted_names) == (86, ("arm", "site"))
    assert adjusted.take([0, 2, 3]).adjusted_for.tolist() == [[0, 0, 1], [3, 2, 0]]
    assert adjusted.left_out_because == {"arm": "adjusted for", "site": "adjusted for"}
    assert "adjusted for 'site' (4 levels)" in adjusted.notes[-1]
    with pytest.raises(ck.OptionError, match="'a' has 90 values"):
        data.adjusting_for(["a"])


def test_a_resample_keeps_a_level_that_it_lacks():
    part = ck.Data.read(by_name(ROWS) | {"site": SITE}).take(range(2, 90, 3))
    assert (part.levels["site"], set(part.values[:, -1])) == (("x", "y", "z"), {2})


def test_a_table_and_its_reorderings_and_pickles_share_one_estimate(estimates):
    data = ck.Data.read(by_name(with_holes(ROWS)))
    backwards = data.select(NAMES[::-1])
    np.testing.assert_array_equal(backwards.correlation, data.correlation[::-1, ::-1])
    assert pickle.loads(pickle.dumps(backwards)).select(["a", "b"]).n == data.n
    assert len(estimates) == 1


def test_a_selection_does_not_depend_on_what_was_asked_before():
    early, late = (ck.Data.read(by_name(with_holes(ROWS))) for _ in range(2))
    assert late.has_moments
    assert (early.select("ab").correlation == late.select("ab").correlation).all()


def test_a_view_is_made_once_for_each_table():
    calls = []

    def spread(data):
        calls.append(data)
        return np.sort(data.values, axis=0)

    data = ck.Data.read(ROWS)
    with ThreadPoolExecutor(4) as pool:
        assert len({id(each) for each in pool.map(data.view, [spread] * 8)}) == 1
    assert len(data.take(range(9)).view(spread)) == 9
    assert len(calls) == 2
    assert pickle.loads(pickle.dumps(data)).names == data.names  # though `spread` cannot be pickled
