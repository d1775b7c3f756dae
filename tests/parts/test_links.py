from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import causalkit as ck
from oracles import cohen

VALUES = ("cause", "effect", "size", "r", "beta", "r2", "unique", "standard_error", "partial")


def check_regressions(rows, links):
    for group in links.by_effect():
        (effect,), causes = set(links.effect[group].tolist()), links.cause[group].tolist()
        beta, r2 = cohen.regress(rows, effect, causes)
        without = cohen.regress(rows, effect, causes[1:])[1]
        assert links.beta[group] == pytest.approx(list(beta.values()), abs=1e-8)
        assert links.r2[group] == pytest.approx(r2, abs=1e-8)
        assert links.unique[group][0] == pytest.approx(r2 - without, abs=1e-8)
        assert set(links.size[group]) == {len(causes)}


@given(st.integers(0, 999), st.integers(2, 9), st.sampled_from([0.2, 0.6, 0.9, 1.0]))
def test_values_equal_least_squares_on_the_rows(seed, variables, share):
    rows, rng = cohen.table(variables, 30, seed), np.random.default_rng(seed)
    effects = rng.permutation(variables)[: rng.integers(1, variables + 1)]
    candidates = rng.random((len(effects), variables)) < share
    candidates[np.arange(len(effects)), effects] = False
    links = ck.Links(ck.Data.from_rows(rows), effects, candidates)
    pairs = [(cause, effects[row]) for row, cause in np.argwhere(candidates)]
    assert list(zip(links.cause, links.effect, strict=True)) == pairs
    assert sum(group.stop - group.start for group in links.by_effect()) == len(links)
    check_regressions(rows, links)
    r = [cohen.correlation(rows, *pair) for pair in pairs]
    nearest = [
        min(cohen.partials(rows, *pair), key=abs, default=plain)
        for pair, plain in zip(pairs, r, strict=True)
    ]
    assert links.r == pytest.approx(r)
    assert links.partial == pytest.approx(nearest)


@pytest.mark.parametrize(("tiers", "closed"), [(2, False), (3, True), (60, False)])
def test_tiers_and_bans_share_a_few_inversions(tiers, closed, monkeypatch):
    rows, rng = cohen.table(60, 100, 1, density=0.05), np.random.default_rng(0)
    tier = rng.permutation(60) % tiers
    candidates = (tier < tier[:, None]) if closed else (tier <= tier[:, None])
    candidates &= ~np.eye(60, dtype=bool) & (rng.random((60, 60)) > 0.01)
    links, work = ck.Links(ck.Data.from_rows(rows), np.arange(60), candidates), []
    _ = links.data.precision  # the table's own inversion is not the links' work
    for name in ("inv", "solve"):
        spy = Mock(side_effect=getattr(np.linalg, name))
        monkeypatch.setattr(np.linalg, name, spy)
        work.append(spy.call_args_list)
    assert len(links.beta) == candidates.sum()
    inverted, solved = (sum(len(call.args[0]) ** 3 for call in calls) for calls in work)
    assert 3 * inverted + solved < 6.5 * 60**3
    check_regressions(rows, links)


def test_partial_correlations_span_blocks():
    rows = cohen.table(40, 60, 2, density=0.1)
    links = cohen.all_links(rows)
    for at in (0, 700, len(links) - 1):
        expected = min(cohen.partials(rows, links.cause[at], links.effect[at]), key=abs)
        assert links.partial[at] == pytest.approx(expected)


def test_t_statistics_equal_those_of_scipy():
    from scipy.stats import linregress

    rows = cohen.table(3, 25, 3)
    links = ck.Links(ck.Data.from_rows(rows), np.array([2]), np.array([[False, True, False]]))
    line = linregress(rows[:, 1], rows[:, 2])
    assert links.beta / links.standard_error == pytest.approx([line.slope / line.stderr])
    every = cohen.all_links(rows)
    f = every.unique / (1 - every.r2) * (25 - 3)
    assert (every.beta / every.standard_error) ** 2 == pytest.approx(f)


def test_a_subset_keeps_its_values_and_a_refit_does_not():
    rows = cohen.table(6, 40, 4)
    links = cohen.all_links(rows)
    keep = (np.arange(len(links)) % 3 > 0) & (links.effect != 2)
    for name in VALUES:
        assert np.array_equal(getattr(links.subset(keep), name), getattr(links, name)[keep])
        assert len(getattr(links.refit(np.zeros(len(links), dtype=bool)), name)) == 0
    refitted = links.refit(keep)
    assert np.array_equal(refitted.cause, links.cause[keep])
    check_regressions(rows, refitted)


@pytest.mark.parametrize("name", VALUES)
def test_values_are_read_only(name):
    with pytest.raises(ValueError, match="read-only"):
        getattr(cohen.all_links(cohen.table(4, 20, 5)), name)[0] = 0


def test_a_wide_table_is_refused_only_when_a_regression_is_too_large():
    rows = cohen.table(30, 20, 6, density=0.05)
    links = cohen.all_links(rows)
    with pytest.raises(ck.DataError, match=r"29 candidate.*31 rows.*are 20.*default"):
        _ = links.beta
    gap = (links.cause - links.effect) % 30
    check_regressions(rows, links.refit(gap <= 18))
    with pytest.raises(ck.DataError, match="19 candidate"):
        _ = links.refit(gap <= 19).r2
