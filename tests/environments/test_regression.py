"""The kernel that weighs a family's changes, against the same costs worked out from the rows."""

import math

import numpy as np
import pytest

import causalkit as ck
from causalkit.evaluation import experiments, random_model
from causalkit.experiments.linear import weighed
from causalkit.experiments.moments import grouped
from causalkit.experiments.regression import KINDS
from causalkit.experiments.study import Study

COUNTS = np.array([1, 5, 150, 150, 400])
CODES = np.arange(5).repeat(COUNTS)


def table(change, where=2):
    rng = np.random.default_rng(0)
    x, noise = rng.standard_normal((len(CODES), 2)), rng.standard_normal(len(CODES)) / 2
    signal = x @ [0.8, -0.5]
    changed = {
        "unchanged": signal + noise,
        "shifted": signal + noise + 6,
        "cut": noise + 1,
        "rescaled": signal + 3 * noise,
        "altered": x @ [-0.8, -0.5] + noise,
    }[change]
    rows = np.column_stack([x, np.where(where == CODES, changed, signal + noise)])
    return (rows - rows.mean(axis=0)) / rows.std(axis=0)


def weigh(rows, price=3.0):
    return weighed(grouped(rows, COUNTS), np.arange(3), np.arange(4), np.full(4, price), 0.0)


def regress(x, y):
    slopes = np.linalg.lstsq(x, y)[0]
    return slopes, np.square(y - x @ slopes).sum()


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_found_where_it_is(kind):
    found = weigh(table(kind))
    named = {at: KINDS[found.kinds[at]] for at in np.flatnonzero(found.odds > 0)}
    assert named == ({} if kind == "unchanged" else {2: kind})


@pytest.mark.parametrize("where", [0, 1, 2])
def test_a_shift_saves_what_a_dummy_does_less_its_price(where):
    rows = table("shifted", where)
    x, y, n, own = (
        np.column_stack([np.ones(len(rows)), rows[:, :2]]),
        rows[:, 2],
        len(rows),
        COUNTS[where],
    )
    slopes, squares = regress(np.column_stack([x, where == CODES]), y)
    # The environment's mean has a Cauchy prior, in place of the noise.
    mean = math.log(math.pi * (1 + slopes[-1] ** 2) * own**0.5) - math.log(2 * math.pi * math.e) / 2
    cost = (n - 1) / 2 * math.log(squares / (n - 1)) + mean + math.log(3) + 3.0
    saved = weigh(rows).saved
    exact = n / 2 * math.log(regress(x, y)[1] / n) - cost
    assert saved == pytest.approx(
        exact, abs=1e-6 if own > 1 else 0.5
    )  # one row may be called a cut


def test_screened_additions_are_exact_wherever_they_clearly_pay(mode):
    drawn = experiments(random_model(36, degree=3), 3, rows=200, rows_each=60)
    data = ck.Data.read(drawn.table, environment="environment")
    study = Study("bic", ck.bind("scorer", "bic", data))
    scorer = study.scorer(study.first(), None)
    pricer = ck.kernels.Pricer(scorer, ~np.eye(36, dtype=bool), 35)
    paying = 0
    for child in (0, 5, 9):
        cost, count = ck.kernels.price_changes(pricer.prices, child, np.array([1]), 1, np.inf)
        moves, deltas = pricer.prices.moves[:count].tolist(), pricer.prices.deltas[:count]
        exact = scorer.costs([child] * count, [{1} ^ {each} for each in moves]) - cost
        idle = np.isclose(deltas, math.log(data.n))  # the price of a parent that gains nothing
        np.testing.assert_allclose(deltas[~idle], exact[~idle], atol=1e-6)
        assert idle.any() and exact[idle].min() > -3
        paying += (exact < -3).sum()
    assert paying > 2
