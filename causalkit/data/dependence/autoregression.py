"""Regressing each column on the past of all: how far back it matters, and by how much.

Taking out the means of short series biases such a regression (Nickell 1981). The bias is a known
function of the coefficients, so it is solved for (Breitung, Kripfganz and Hayakawa 2022).
"""

import math
from collections.abc import Callable
from typing import Self

import attrs
import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.dependence.evidence import group_scores, in_any, squares
from causalkit.data.dependence.timeline import Timeline
from causalkit.data.groups import Projection

ROWS_A_COEFFICIENT = 3
_MOST_CELLS = 4_000_000  # of the copies that the order is judged on
_REACH = 60  # steps over which the bias is summed; in longer series it is under 1/60
_MOST_ROUNDS = 40
# The correction feeds on itself, which multiplies the variance by about 1 / (1 - gain). Near a unit
# root the gain tends to 1, but in simulated series of 4 to 20 steps the factor stays under 3.7.
_MOST_GAIN = 0.73
_WITH_TRENDS = 1.5  # the power of that factor where each series has a slope, by simulation


def past_of(columns: Floats, rows: Ints, lags: int) -> Floats:
    """The columns one step before these rows, then two steps before, and so on."""
    return np.hstack([columns[rows, :0], *(columns[rows - lag] for lag in range(1, lags + 1))])


@attrs.frozen(eq=False)
class Autoregression:
    """Coefficients are indexed [lagged column, column].

    Attributes:
        slopes: Free of the bias.
        bias: What least squares adds to them.
        scores: Each slope over its standard error.
        inflation: Their variance over that of least squares.
    """

    slopes: Floats
    bias: Floats
    scores: Floats
    inflation: float

    @classmethod
    def of(cls, columns: Floats, line: Timeline, rows: Ints, lags: int, given: Projection) -> Self:
        now, past = given.residuals(columns[rows]), given.residuals(past_of(columns, rows, lags))
        gram = past.T @ past
        inverse = np.linalg.inv(gram + 1e-9 * len(rows) * np.eye(len(gram)))
        plain = inverse @ (past.T @ now)
        left, freedom = now - past @ plain, max(len(rows) - given.rank - len(gram), 1)
        slopes, gain = plain, 0.0
        if given.widest.any():
            shares = _shares(line.position[rows], given)
            products = left.T @ left

            def corrected(guess: Floats) -> Floats:
                noise = (products + (guess - plain).T @ gram @ (guess - plain)) / freedom
                return np.asarray(plain + inverse @ _leak(guess, noise, shares))

            slopes, gain = _fixed_point(corrected, plain)
        inflation = (1 - gain) ** -(1 if given.slope is None else _WITH_TRENDS)
        variance = np.outer(inverse.diagonal(), squares(left) / freedom + 1e-9) * inflation
        return cls(slopes, plain - slopes, slopes / np.sqrt(variance), inflation)


def _shares(position: Floats, given: Projection) -> Floats:
    """For each distance, the sum of the hat matrix over the pairs of a group that far apart."""
    groups, shares = given.widest, np.zeros(_REACH + 1)
    weights = 1 / np.bincount(groups)[groups]
    for apart in range(1, min(_REACH + 1, len(groups))):
        same = groups[apart:] == groups[:-apart]
        distance = (position[apart:] - position[:-apart]).round().astype(np.int64)
        near = same & (distance > 0) & (distance <= _REACH)
        hat = weights[apart:]
        if given.slope is not None:
            hat = hat + given.slope[apart:] * given.slope[:-apart]
        shares += np.bincount(distance[near], hat[near], _REACH + 1)
    return np.trim_zeros(shares, "b")


def _leak(slopes: Floats, noise: Floats, shares: Floats) -> Floats:
    """The expected products of the past with its group's mean noise, as [lagged column, column]."""
    p = slopes.shape[1]
    response, leak = np.zeros(slopes.shape), np.zeros(slopes.shape)
    response[:p] = noise  # of the lagged columns, to the noise so many steps before
    for share in shares[1:]:
        leak += share * response
        response = np.vstack([slopes.T @ response, response[:-p]])
    return leak


def _fixed_point(corrected: Callable[[Floats], Floats], start: Floats) -> tuple[Floats, float]:
    """Where the steps end or stop shrinking, and the mean gain of a step there."""
    guess, moved = start, np.inf
    with np.errstate(all="ignore"):
        for _ in range(_MOST_ROUNDS):
            better = corrected(guess)
            if not (move := float(np.linalg.norm(better - guess))) < moved:
                break
            guess, moved = better, move
            if move < 1e-4:
                break
        nudge = 1e-3 * np.eye(*start.shape)
        gain = np.trace(corrected(guess + nudge) - corrected(guess)) / np.trace(nudge)
    return guess, float(np.clip(np.nan_to_num(gain), 0, _MOST_GAIN))


def order_of(
    columns: Floats, line: Timeline, given: Callable[[Ints], Projection], most: int
) -> int:
    """The deepest lag with a coefficient that shortens the message, given all nearer lags.

    To state one takes half the logarithm of the rows, and that of the choices of lag and columns.
    """
    p, order, usable = columns.shape[1], 0, len(line.reaching(1))
    for lags in range(1, most + 1) if p else ():
        rows = line.reaching(lags)
        if 2 * len(rows) < usable or not len(rows):
            break
        rows = rows[: max(_MOST_CELLS // (p * lags), 4 * p * lags)]
        projection = given(rows)
        if len(rows) - projection.rank >= ROWS_A_COEFFICIENT * p * lags + 10:
            scores = Autoregression.of(columns, line, rows, lags, projection).scores[-p:]
            freedom = len(rows) - projection.rank - p * lags
        elif (freedom := len(rows) - projection.rank - p * max(order, 1)) > len(rows) / 3 + 10:
            projection.add(past_of(columns, rows, min(max(order, 1), lags - 1)))
            scores = _one_by_one(columns[rows], columns[rows - lags], projection)
        else:
            break
        saved = freedom / 2 * math.log1p(float(np.square(scores).max()) / freedom)
        if saved > math.log(len(rows)) / 2 + math.log(p * p * lags * (lags + 1)):
            order = lags
    return order


def _one_by_one(now: Floats, then: Floats, given: Projection) -> Floats:
    """The t of each earlier column on its own, where there are too many to fit together."""
    a, b = (x / np.sqrt(squares(x) + 1e-9) for x in map(given.residuals, (then, now)))
    partial = a.T @ b
    return np.asarray(partial * np.sqrt((len(now) - given.rank - 1) / (1 + 1e-9 - partial**2)))


def has_levels(columns: Floats, line: Timeline, rows: Ints, lags: int, time: Floats) -> bool:
    """Whether the series differ in level by more than their own past explains.

    If they do, a regression that pools them leaves residuals that are not independent.
    """
    pooled = Projection(len(rows), None, np.hstack([past_of(columns, rows, lags), time]))
    left = pooled.residuals(columns[rows])
    scores = [np.abs(group_scores(left, line.series[rows], []))]
    if len(later := np.flatnonzero(line.run[rows] > lags)):
        products = left[later] * left[later - 1]
        scores.append(np.abs(products.sum(axis=0)) / np.sqrt(squares(products) + 1e-9))
    return in_any(np.concatenate(scores))
