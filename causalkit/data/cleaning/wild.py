"""Wild values: a few that lie beyond a gap, where no tail that fits the rest could put them.

Two accounts of the far values are weighed. In one they are data, from a Student-t tail of unknown
weight and scale, in the values or in their logarithms. That covers normal, log-normal and Pareto
columns. In the other they are mistakes, mostly slips of the decimal point. If they are data, the
odds for a mistake pass K with a chance of at most 1 / K (Markov's inequality).
"""

from functools import lru_cache
from math import lgamma, log, pi
from typing import NamedTuple

import numpy as np

from causalkit.arrays import Bools, Floats, Ints

FEWEST_VALUES = 10  # five on each side of the median
ENOUGH = log(1000)  # the odds for a mistake at which a value is wild
GAP = 1.75  # a wild value is at least this many times as far from the median as the last tame one
_REACH = 2.5  # and the farthest this many: nearer, even a normal column does not give the odds
LOW_GAP = 1.4  # GAP towards zero, if it is also under half of the last tame one
LONGEST_SCALE = 12  # with more distinct values than a scale of 0 to 11, a column is an amount
_FURTHER = log(100)  # the odds that each further wild value of a column must add
SLIPS = np.array([-3, -2, -1, 1, 2, 3])  # places by which a decimal point moves
_STEPS = 10.0 ** np.arange(-6, 7)  # to which a column may be rounded
_OTHER = 0.25 / log(1e6)  # a quarter as many mistakes are no slips, and fall in any of six decades
_WINDOW = 1.25  # a slip is undone if that brings it within this factor of other values

_FREEDOM = np.array([0.5, 1, 1.5, 2, 3, 5, 8, 15, 30])[:, None, None]
_PRIOR = np.log([0.001, 0.004, 0.01, 0.025, 0.08, 0.13, 0.2, 0.25, 0.3])[:, None]
# In logarithms, even 15 degrees of freedom give a tail heavier than any power.
_PRIOR_IN_LOGS = np.where(_FREEDOM[:, 0] < 15, -np.inf, _PRIOR)
_HEIGHT = np.reshape(
    [lgamma((df + 1) / 2) - lgamma(df / 2) - log(df * pi / 4) / 2 for df in _FREEDOM.flat],
    _FREEDOM.shape,
)
_SCALES = np.exp(np.linspace(-1, 1, 21))[:, None]  # times the median distance
_SYMMETRIC = 0.99  # the prior chance that both sides of the median have one shape
_SUMMARY = 32  # the nearer distances enter the likelihood as this many groups


class Tail(NamedTuple):
    """The far values at one end of a column."""

    size: int
    log_odds: float  # that they are mistakes


def _most_wild(count: int) -> int:
    """How many of so many values may be wild. More are a group of their own."""
    return max(min(3, count // 10), count // 50)


def gaps_towards_zero(outer: Floats, inner: Floats, median: Floats | float) -> Bools:
    """Positive values have little room below them, so a slip downwards leaves a narrower gap."""
    return (outer > 0) & (inner >= 2 * outer) & (median - outer >= LOW_GAP * (median - inner))


def gaps(values: Floats, side: int, share: float = 1.0) -> list[int]:
    """How many sorted values lie beyond each wide gap at the top (`side` 1) or the bottom (-1)."""
    n = len(values)
    if n < FEWEST_VALUES:
        return []
    median = values[::side][n // 2]
    inside = int(np.searchsorted(values, median, "right" if side > 0 else "left"))
    most = min(_most_wild(int(n / share)), ((n - inside if side > 0 else inside) - 1) // 2)
    if most < 1:
        return []
    ends = values[::side][-most - 1 :]
    distances = np.abs(ends - median)
    wide = (distances[1:] >= GAP * distances[:-1]) & (distances[-1] >= _REACH * distances[:-1])
    if side < 0:
        wide |= gaps_towards_zero(ends[1:], ends[:-1], median)
    return [
        count
        for count in (most - np.flatnonzero(wide)).tolist()
        if not (
            _on_a_power_law(values[::side][:-count], ends[-1], median) or _is_level(ends[-count:])
        )
    ]


def _is_level(far: Floats) -> bool:
    """Whether these are mostly one value, thrice or more. That is a level or a code, not slips."""
    return len(far) > 2 and np.unique(far, return_counts=True)[1].max() >= max(len(far) / 2, 3)


@np.errstate(all="ignore")
def wild_tail(values: Floats, side: int, share: float = 1.0) -> Tail:
    """The likeliest wild values at the top (`side` 1) or the bottom (-1) of sorted values.

    If these are a sample with the farthest values added, `share` is the rate of sampling.
    """
    best, n = Tail(0, -np.inf), len(values)
    for count in gaps(values, side, share):
        outwards, cut = values[::side], n - count
        rest, median = outwards[:cut], outwards[n // 2]
        if _are_doses(rest) or not _outdoes_other_end(outwards, cut, median):
            continue
        odds = _as_mistakes(outwards[cut:], rest, median) - _as_data(outwards, cut, median)
        odds -= (count - 1) * _FURTHER + _log_choose(n / share, count)
        if odds > best.log_odds:
            best = Tail(count, odds)
    return best


def _on_a_power_law(rest: Floats, farthest: float, median: float) -> bool:
    """Whether the tail, carried on at Hill's estimate of its slope, may well get this far.

    Such a value would not earn the odds, and this spares working them out. The estimate is too
    heavy for a light tail, so there the chance must be higher.
    """
    if (count := len(rest) // 40) < 10 or 0 < farthest / median < 1:
        return False
    base, *tail = np.log(np.abs(rest[-count - 1 :] - median)).tolist()
    slope = sum(tail) / count - base
    return bool(
        np.log(abs(farthest - median)) - base < slope * log(count * (500 if slope > 1 / 4 else 50))
    )


def _are_doses(values: Floats) -> bool:
    """Whether sorted values are a few levels in unequal steps, which say nothing of the next."""
    steps = np.abs(np.diff(values))
    steps = steps[steps > 0]
    few = 0 < len(steps) < min(LONGEST_SCALE, len(values) / 3)
    return bool(few and steps.mean() > 2 * steps.min())


def _outdoes_other_end(values: Floats, cut: int, median: float) -> bool:
    """A few debts among a long tail of credits are no farther out than the credits."""
    others = values[: _most_wild(len(values)) + 1]
    distances = np.abs(others - median)
    gaps = np.flatnonzero(distances[:-1] >= GAP * distances[1:])
    other, far = others[gaps[-1] + 1 if len(gaps) else 0], values[cut]
    if min(far / median, other / median) > 0 and abs(log(far / median)) > abs(log(other / median)):
        return True
    return bool(abs(far - median) > abs(other - median))


def _log_choose(n: float, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


def _as_mistakes(far: Floats, rest: Floats, median: float) -> float:
    """The log density of far values, if each is a slip of a value like the rest, or anything."""
    density = _OTHER / np.abs(far - median)
    rest = rest if rest[0] <= rest[-1] else rest[::-1]
    undone = far[:, None] / 10.0**SLIPS
    ends = np.searchsorted(rest, [undone / _WINDOW, undone * _WINDOW])
    share = np.abs(ends[1] - ends[0]) / len(rest) * _digits(far, rest)
    density += np.nan_to_num(share.mean(axis=1) / (2 * log(_WINDOW) * np.abs(far)), posinf=0)
    return float(np.log(density).sum())


def _digits(far: Floats, rest: Floats) -> Floats:
    """How much likelier each slip makes the last digits of each far value.

    Among values of one decimal place, a slip gives 321.0 or 3.21, and never 321.4.
    """
    some = rest[:: max(len(rest) // 200, 1)]
    steps = _STEPS[1e-6 * np.abs(some).mean() < _STEPS]  # a finer grid is lost in rounding
    if not len(steps := steps[_on_grid(some, steps[:, None]).all(axis=1)]):
        return np.ones((len(far), len(SLIPS)))
    step = steps[-1]
    possible = _on_grid(far[:, None] / 10.0**SLIPS, step)
    # A real value leaves the grid with a chance of about 1 / n, as none of the rest did. Large
    # real values are often rounded, so more zeros than one say no more.
    surprise = np.where(_on_grid(far, step)[:, None], np.where(SLIPS > 0, 10, 0.1), len(some))
    return np.asarray(possible * surprise, dtype=float)


def _on_grid(values: Floats, step: Floats) -> Bools:
    steps = values / step
    return np.abs(steps - np.rint(steps)) <= 2e-7 * np.abs(steps)  # the rounding of float32


def _as_data(values: Floats, cut: int, median: float) -> float:
    """The log density of the values from `cut` on, given those before, if all are data."""
    side = np.sign(values[-1] - median)
    rest, everything = _marginals(side * (values - median), cut, _PRIOR)
    near = values[side * (values - median) > 0]
    if (near / median > 0).all():
        count = len(values) - cut
        logs = np.log(values / median)
        logs = np.sign(logs[-1]) * logs
        in_logs = _marginals(logs, cut, _PRIOR_IN_LOGS) - np.cumsum(
            [np.log(np.abs(near[:-count])).sum(), np.log(np.abs(near[-count:])).sum()]
        )
        rest, everything = np.logaddexp([rest, everything], in_logs)
    return float(everything - rest)


def _marginals(distances: Floats, cut: int, weights: Floats) -> Floats:
    """The log likelihood of the positive distances before `cut`, and of them all."""
    near, far = distances[:cut], distances[cut:]
    own, other = near[near > 0], -near[near < 0][::-1]
    scales = own[len(own) // 2] * _SCALES
    prior = weights - log(len(scales)) + np.zeros(len(scales))
    # The other side may have wild values of its own.
    other = other[other < distances[cut] / GAP]
    if len(other):
        informed = prior + _likelihood(other, scales)
        informed += log(_SYMMETRIC) - _log_sum(informed)
        prior = np.logaddexp(informed, prior + log(1 - _SYMMETRIC))
    rest = prior + _likelihood(own, scales)
    everything = rest + _likelihood(far, scales) + len(far) * log(len(own) / cut)
    return np.array([_log_sum(rest), _log_sum(everything)])


def _likelihood(distances: Floats, scales: Floats) -> Floats:
    """Of sorted distances under a half-t law, by degrees of freedom and scale."""
    starts, sizes = _groups(len(distances))
    squares = np.add.reduceat(np.square(distances / scales[0]), starts) / sizes
    terms = np.log1p(squares * np.square(scales[0] / scales) / _FREEDOM) * (_FREEDOM + 1) / -2
    total: Floats = (terms + _HEIGHT - np.log(scales)) @ sizes
    return total


@lru_cache(64)
def _groups(n: int) -> tuple[Ints, Ints]:
    """The starts and sizes of groups that shrink towards the far end, where each value tells."""
    starts = np.unique(n - np.rint(float(n) ** np.linspace(0, 1, _SUMMARY)).astype(np.int64))
    return starts, np.diff(starts, append=n)


def _log_sum(logs: Floats) -> float:
    top = logs.max()
    return float(top + np.log(np.exp(logs - top).sum()))
