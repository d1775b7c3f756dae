"""Where one linear family changes, if its level, noise and slopes drift a little everywhere.

Real batches are never exactly alike. Taken as exact, each of their differences is a change, or is
put down to a false parent. Here they are random effects (Laird and Ware 1982), and a change must
stand out above them. Costs are those of `regression`.
"""

import math
from typing import NamedTuple

from causalkit.arrays import LEAST_VARIANCE, Floats, Ints
from causalkit.experiments.moments import Grouped
from causalkit.experiments.regression import (
    ALTERED,
    BEST,
    BEST_ODDS,
    COMMON_KIND,
    CUT,
    ENTROPY,
    OFFSET,
    RARE_KIND,
    RESCALED,
    SHIFTED,
    WEIGHT,
    Weighing,
    gather,
    leftover,
    own_mean,
    own_noise,
    residuals_in,
    rows_in,
    solve,
    unpack,
)
from causalkit.kernels.compile import kernel

_STUDENT = math.log(8 / 3)  # minus the log density at 0, with four degrees of freedom
_RANGE = math.log(5)  # what `own_noise` charges for a log variance
_FAINT = 0.02  # a partial correlation by which any slope may drift, however small it is
_MOST_STEPS, _SETTLED = 10, 0.01  # of EM, and the nits that a step must gain
_SLOPES, _LEVEL = WEIGHT, OFFSET  # here these rows hold an environment's weights in the shared fit


class Drift(NamedTuple):
    """How much a mechanism differs from one environment to the next, with no intervention."""

    level: float  # in standard deviations of the noise
    size: float  # of the noise, as a share
    slopes: float  # as a share


@kernel
def weigh_drifting(
    moments: Grouped, members: Ints, watched: Ints, prices: Floats, drift: Drift, work: Weighing
) -> float:
    """As `weigh`, with every environment watched. The shared mechanism is fitted by EM."""
    width, total, weights = len(members), moments.starts[-1], work.figures
    gather(moments, members, watched, work.local)
    for a in range(width):
        for b in range(a + 1):
            work.factor[a, b] = moments.pooled[members[a], members[b]]
    pooled = total / 2 * math.log(leftover(work.factor, width, LEAST_VARIANCE * total) / total)
    for j in range(len(watched)):  # at first the slopes hardly heed the levels, which may be far
        weights[_SLOPES, j] = 1 / (1 + math.exp(-prices[j]))
        weights[_LEVEL, j] = 1e-4 * weights[_SLOPES, j]
    best, variance = math.inf, 0.0
    for step in range(_MOST_STEPS):
        intercept, fitted = _shared_fit(moments, width, len(watched), drift, work)
        variance = variance if step else fitted
        cost, variance = _assess(moments, width, prices, drift, intercept, variance, work)
        if cost > best - _SETTLED:
            break
        best = cost
    return float(pooled - min(best, cost))


@kernel
def _shared_fit(
    moments: Grouped, width: int, count: int, drift: Drift, work: Weighing
) -> tuple[float, float]:
    """The intercept, and about the variance. Drift limits what any one environment is worth."""
    local, factor, sums, stride = work.local, work.factor, work.slopes, width * (width + 3) // 2
    for a in range(width):
        sums[a] = 0.0
        for b in range(a + 1):
            factor[a, b] = 0.0
    rows, levels = 1e-9, 0.0
    for j in range(count):
        n, first, at = rows_in(moments, j), j * stride, j * stride + width
        within = work.figures[_SLOPES, j] / (1 + n * drift.slopes**2 / 2)
        between = work.figures[_LEVEL, j] / (1 / n + drift.level**2) + 1e-12
        rows, levels = rows + within * (n - 1), levels + between
        for a in range(width):
            sums[a] += between * local[first + a]
            for b in range(a + 1):
                factor[a, b] += within * local[at] + between * local[first + a] * local[first + b]
                at += 1
    for a in range(width):
        for b in range(a + 1):
            factor[a, b] -= sums[a] * sums[b] / levels
    variance = leftover(factor, width, LEAST_VARIANCE * rows) / rows
    return solve(work, width) / levels, variance


@kernel(inline=True)
def _student(value: float, variance: float) -> tuple[float, float]:
    """Its cost, and its weight in estimating the centre."""
    excess = 1 + value * value / variance / 4
    return _STUDENT + math.log(variance) / 2 + 2.5 * math.log(excess), 1.25 / excess


@kernel
def _random_slopes(
    work: Weighing, at: int, width: int, n: int, share: float, variance: float
) -> tuple[float, float]:
    """An environment's cost about its means, and its sum of squares, by a ridge regression.

    Each slope is normal about the shared one, with that `share` of it as its standard deviation.
    """
    factor, slopes, cost = work.factor, work.slopes, 0.0
    unpack(work, at, width)
    for a in range(width - 1):
        spread = factor[a, a] / n + LEAST_VARIANCE
        ridge = 1 / ((share * slopes[a]) ** 2 / variance + _FAINT**2 / spread)
        factor[a, a] += ridge
        factor[width - 1, a] -= ridge * slopes[a]
        factor[width - 1, width - 1] += ridge * slopes[a] ** 2
        cost -= math.log(ridge) / 2
    squares = leftover(factor, width, LEAST_VARIANCE * n)
    for a in range(width - 1):
        cost += math.log(factor[a, a]) / 2
    return cost + own_noise(squares, n), squares


@kernel
def _assess(
    moments: Grouped,
    width: int,
    prices: Floats,
    drift: Drift,
    intercept: float,
    variance: float,
    work: Weighing,
) -> tuple[float, float]:
    """The cost, summed over each environment's kinds of change, and a better variance."""
    stride, cost, step, worth = width * (width + 3) // 2, 0.0, 0.0, 1e-12
    for j in range(len(prices)):
        n, first = rows_in(moments, j), j * stride
        mean = residuals_in(work, j, width)[0] - intercept
        level, by_level = _student(mean, variance * (drift.level**2 + 1 / n))
        spread, squares = _random_slopes(work, first + width, width, n, drift.slopes, variance)
        size, by_size, ratio = 0.0, 0.0, math.log(squares / max(n - 1, 1) / variance)
        if n > 1:
            unsure = 4 * drift.size**2 + 2 / (n - 1)
            size, by_size = _student(ratio, unsure)
            size, by_size = size - _RANGE, by_size / unsure
        same, moved = level + math.log(n) / 2 - ENTROPY + spread + size, own_mean(mean, n)
        shifted, rescaled = COMMON_KIND + moved + spread + size, RARE_KIND + moved + spread
        altered = RARE_KIND + moved + _random_slopes(work, first + width, width, n, 1, variance)[0]
        cut = COMMON_KIND + own_mean(work.local[first + width - 1], n)
        cut += own_noise(work.local[first + stride - 1], n)
        least = min(shifted, cut, rescaled, altered)
        kind = RESCALED if rescaled <= least else ALTERED
        work.kinds[BEST, j] = SHIFTED if shifted <= least else CUT if cut <= least else kind
        of_shift, of_rescaling = math.exp(least - shifted), math.exp(least - rescaled)
        of_any = of_shift + of_rescaling + math.exp(least - cut) + math.exp(least - altered)
        work.figures[BEST_ODDS, j] = odds = same - least + math.log(of_any) - prices[j]
        cost += same - max(odds, 0.0) - math.log1p(math.exp(-abs(odds)))
        cost += math.log1p(math.exp(-prices[j]))
        usual = 1 / (1 + math.exp(min(odds, 25.0)))
        work.figures[_LEVEL, j] = usual * by_level
        work.figures[_SLOPES, j] = usual + (1 - usual) * (of_shift + of_rescaling) / of_any
        by_size *= usual + (1 - usual) * of_shift / of_any
        step, worth = step + by_size * ratio, worth + by_size
    return cost, variance * math.exp(step / worth)
