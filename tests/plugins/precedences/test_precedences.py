import numpy as np
import pytest

import causalkit as ck
from causalkit_plugins.filters.ranking import ranks
from oracles import cohen

ROWS = cohen.table(5, 50, 1)
LINKS = cohen.all_links(ROWS)


def values(part):
    return ck.bind("precedence", part, LINKS.data)(LINKS)


def test_statistics_equal_those_of_the_rows():
    expected = []
    for cause, effect in zip(LINKS.cause, LINKS.effect, strict=True):
        others = [each for each in range(5) if each != effect]
        beta, r2 = cohen.regress(ROWS, effect, others)
        r, omega = cohen.correlation(ROWS, cause, effect), cohen.omega(ROWS, cause, effect, others)
        expected.append([r2, abs(beta[cause]), abs(r), 1 - omega])
    found = [values(name) for name in ("r2", "beta", "r", "omega")]
    assert np.transpose(found) == pytest.approx(np.array(expected))


@pytest.mark.parametrize(
    "scorer", ["bic", "mml", "bge", lambda families: (families.residuals**4).sum(axis=1)]
)
def test_gain_is_what_a_lone_parent_saves(scorer):
    bound = ck.bind("scorer", scorer, LINKS.data)
    alone = bound.costs(LINKS.effect, [[]] * len(LINKS))
    joined = bound.costs(LINKS.effect, [[cause] for cause in LINKS.cause])
    assert values(ck.part("gain", scorer=scorer)) == pytest.approx(alone - joined)


def test_a_family_that_is_ruled_out_goes_last():
    gain = values(ck.part("gain", scorer=lambda families: np.where(families.child, 0, np.inf)))
    assert list(gain) == [-np.inf] * 4 + [0] * 16


def test_ranks_ignore_rounding_but_not_small_values():
    given = [0.5, np.inf, 0.5 + 1e-9, 1e-30, 2e-30, -np.inf, -np.inf, 900.0001, 900, 0.50001]
    assert list(ranks(np.array(given))) == [4, 0, 4, 6, 5, 7, 7, 1, 2, 3]
