"""Where one linear Gaussian family changes, and what saying so saves.

Most environments share the child's regression. Any other may pay for its own intercept (a shift);
for its own noise too (a rescaling); for its own slopes as well; or to have no parents (a cut).
Changes are added and dropped while the cost falls. Costs are in nits, less ln(2 pi e) / 2 a row.
"""

import math
from typing import NamedTuple

import numpy as np

from causalkit.arrays import LEAST_VARIANCE, Floats, Ints
from causalkit.experiments.moments import Grouped, scatter_in
from causalkit.kernels.compile import kernel

SAME, SHIFTED, CUT, RESCALED, ALTERED = range(5)
KINDS = ("unchanged", "shifted", "cut", "rescaled", "altered")
COMMON_KIND, RARE_KIND = math.log(3), math.log(6)  # shifts and cuts are a third of changes each
ENTROPY = math.log(2 * math.pi * math.e) / 2  # which every row's cost leaves out
_CAUCHY = math.log(math.pi) - ENTROPY
_MOST_ROUNDS = 12
_NOW, _NEXT, BEST = range(3)  # rows of `Weighing.kinds`
_ODDS, BEST_ODDS, WEIGHT, OFFSET, _BEST_OFFSET = range(5)  # rows of `Weighing.figures`


class Weighing(NamedTuple):
    """Room to weigh one family in some environments."""

    local: Floats  # for each: the family's means, and its scatter's lower triangle
    factor: Floats
    slopes: Floats  # the residual is these times the parents and the child
    kinds: Ints
    figures: Floats


class Verdict(NamedTuple):
    """For each environment: the likeliest change, its log odds, and the mean residual."""

    kinds: Ints
    odds: Floats
    offsets: Floats
    saved: float  # nits, by all the changes


def new_weighing(environments: int, columns: int) -> Weighing:
    local = np.empty(environments * columns * (columns + 3) // 2)
    kinds = np.zeros((3, environments), dtype=np.int64)
    factor, slopes = np.zeros((columns, columns)), np.zeros(columns)
    return Weighing(local, factor, slopes, kinds, np.zeros((5, environments)))


def verdict_in(work: Weighing, watched: Ints, environments: int, saved: float) -> Verdict:
    """What the last `weigh` found."""
    kinds, (odds, offsets) = np.zeros(environments, np.int64), np.zeros((2, environments))
    odds[:] = -np.inf
    kinds[watched], odds[watched] = work.kinds[BEST], work.figures[BEST_ODDS]
    offsets[watched] = work.figures[_BEST_OFFSET]
    return Verdict(kinds, odds, offsets, saved)


@kernel
def weigh(
    moments: Grouped, members: Ints, watched: Ints, prices: Floats, tails: float, work: Weighing
) -> float:
    """The nits that changes save. `members` are the parents and then the child.

    Only the `watched` environments may change, each at its price. `tails` is half the noise's
    excess kurtosis: a sample's variance is that much less sure than a Gaussian one's.
    """
    width, total, kinds, figures = len(members), moments.starts[-1], work.kinds, work.figures
    gather(moments, members, watched, work.local)
    for j in range(len(watched)):
        kinds[_NOW, j] = SAME
    unchanged = total / 2 * math.log(_shared_fit(moments, members, watched[:0], work)[0])
    room = total - 2 * width - 2  # the rows that may leave the shared regression
    for j in range(len(watched)):
        if prices[j] < 0 and rows_in(moments, watched[j]) <= room:
            kinds[_NOW, j], room = CUT, room - rows_in(moments, watched[j])
    best = math.inf
    for _ in range(_MOST_ROUNDS):
        cost = _assess(moments, members, watched, prices, tails, work)
        if cost > best - 1e-7:
            break
        best = cost
        for j in range(len(watched)):
            kinds[BEST, j], figures[BEST_ODDS, j] = kinds[_NEXT, j], figures[_ODDS, j]
            figures[_BEST_OFFSET, j] = figures[OFFSET, j]
            if kinds[_NOW, j] == SAME:  # whatever it promises, it has not paid yet
                figures[BEST_ODDS, j] = min(figures[_ODDS, j], 0.0)
        if not _move(moments, watched, width, work):
            break
    return float(unchanged - best)


@kernel(inline=True)
def rows_in(moments: Grouped, environment: int) -> int:
    return int(moments.starts[environment + 1] - moments.starts[environment])


@kernel
def gather(moments: Grouped, members: Ints, watched: Ints, local: Floats) -> None:
    """Fill `Weighing.local`."""
    width = len(members)
    stride, at = width * (width + 3) // 2, width
    for a in range(width):
        for j in range(len(watched)):
            local[j * stride + a] = moments.means[members[a], watched[j]]
        for b in range(a + 1):
            for j in range(len(watched)):
                local[j * stride + at] = scatter_in(moments, members[a], members[b], watched[j])
            at += 1


@kernel
def leftover(factor: Floats, width: int, floor: float) -> float:
    """Factorise a scatter in place as L D L'. Returns the child's residual sum of squares."""
    for a in range(width):
        for b in range(a + 1):
            entry = factor[a, b]
            for c in range(b):
                entry -= factor[a, c] * factor[b, c] * factor[c, c]
            if b == a:
                factor[a, b] = max(entry, floor)
            else:  # a parent with nothing but rounding error left gets no slope
                factor[a, b] = entry / factor[b, b] if factor[b, b] > 1e3 * floor else 0.0
    return float(factor[width - 1, width - 1])


@kernel
def _shared_fit(
    moments: Grouped, members: Ints, watched: Ints, work: Weighing
) -> tuple[float, float, int]:
    """The weighted sum of squares over the rows, the intercept, and the unchanged rows.

    A shifted or rescaled environment helps to fit the slopes, about its own means.
    """
    width, total = len(members), moments.starts[-1]
    local, factor, slopes, stride = work.local, work.factor, work.slopes, width * (width + 3) // 2
    for a in range(width):
        slopes[a] = 0.0  # for now, the sums over the unchanged rows
        for b in range(a + 1):
            factor[a, b] = moments.pooled[members[a], members[b]]
    left = total
    for j in range(len(watched)):
        kind = work.kinds[_NOW, j]
        if kind != SAME:
            n, first, at = rows_in(moments, watched[j]), j * stride, j * stride + width
            dropped = 1.0 * (kind != SHIFTED) - (kind == RESCALED) * work.figures[WEIGHT, j]
            left -= n
            for a in range(width):
                slopes[a] -= n * local[first + a]
                for b in range(a + 1):
                    factor[a, b] -= dropped * local[at] + n * local[first + a] * local[first + b]
                    at += 1
    for a in range(width):
        for b in range(a + 1):
            factor[a, b] -= slopes[a] * slopes[b] / left
    squares = leftover(factor, width, LEAST_VARIANCE * total)
    return squares / total, solve(work, width) / left, left


@kernel
def solve(work: Weighing, width: int) -> float:
    """Replace the columns' sums in `slopes` by the factor's slopes. Returns the residuals' sum."""
    total = 0.0
    for a in range(width - 1, -1, -1):
        slope = 1.0 * (a == width - 1)
        for b in range(a + 1, width):
            slope -= work.factor[b, a] * work.slopes[b]
        total += slope * work.slopes[a]
        work.slopes[a] = slope
    return total


@kernel(inline=True)
def residuals_in(work: Weighing, j: int, width: int) -> tuple[float, float]:
    """An environment's mean residual before the intercept, and its sum of squares about that."""
    first = j * (width * (width + 3) // 2)
    mean, squares, at = 0.0, 0.0, first + width
    for a in range(width):
        mean += work.slopes[a] * work.local[first + a]
        row = work.local[at + a] * work.slopes[a]
        for b in range(a):
            row += 2 * work.local[at + b] * work.slopes[b]
        squares += row * work.slopes[a]
        at += a + 1
    return mean, max(squares, 0.0)


@kernel(inline=True)
def own_mean(mean: float, n: int) -> float:
    """Under a Cauchy prior as wide as the child's own spread."""
    return _CAUCHY + math.log((1 + mean * mean) * math.sqrt(n))


@kernel(inline=True)
def own_noise(squares: float, n: int) -> float:
    """By Laplace's method, with the log variance about uniform over a range of 5."""
    if n < 2:
        return 0.0
    return ((n - 1) * math.log(max(squares / (n - 1), LEAST_VARIANCE)) + math.log(2 * n - 2)) / 2


@kernel
def _assess(
    moments: Grouped, members: Ints, watched: Ints, prices: Floats, tails: float, work: Weighing
) -> float:
    """The cost with the changes as they are now. Leaves each one's best kind and its odds."""
    width, kinds, figures = len(members), work.kinds, work.figures
    share, intercept, left = _shared_fit(moments, members, watched, work)
    shared, freedom, stride = share * moments.starts[-1], left, width * (width + 3) // 2
    for j in range(len(watched)):
        if kinds[_NOW, j] == SHIFTED:
            freedom += rows_in(moments, watched[j]) - 1
        elif kinds[_NOW, j] == RESCALED:
            shared -= figures[WEIGHT, j] * residuals_in(work, j, width)[1]
    variance = max(shared / freedom, LEAST_VARIANCE)
    log_variance = math.log(variance)
    cost = freedom / 2 * log_variance
    for j in range(len(watched)):
        n, now, first = rows_in(moments, watched[j]), kinds[_NOW, j], j * stride
        mean, squares = residuals_in(work, j, width)
        mean -= intercept
        spread = (n - 1) / 2 * (log_variance - 1) + squares / variance / 2
        same = spread + (log_variance - 1 + n * mean * mean / variance) / 2
        doubt, moved = tails * max(prices[j] + 3, 0.0), own_mean(mean, n)
        shifted = COMMON_KIND + moved + spread
        cut = COMMON_KIND + doubt + own_mean(work.local[first + width - 1], n)
        cut += own_noise(work.local[first + stride - 1], n)
        rescaled, altered = RARE_KIND + doubt + moved + own_noise(squares, n), math.inf
        least = min(shifted, cut, rescaled)
        if width > 1 and n > 2 * width + 3 and (now != SAME or least < same):
            altered = RARE_KIND + doubt + moved + _own_slopes(work, first + width, width, n)
        best = SHIFTED if shifted <= least else CUT if cut <= least else RESCALED
        kinds[_NEXT, j] = ALTERED if altered < least else best
        if now != SAME:
            own = cut if now == CUT else rescaled if now == RESCALED else altered
            cost += prices[j] + (shifted - spread if now == SHIFTED else own)
        # An environment hides its change in a fit that it is part of, and overstates it in another.
        misfit = max(same - n / 2 * log_variance, 0.0) if prices[j] > 0 else 0.0
        leverage = n / max(left - n, 1) if now == SAME else -n / (left + n)
        figures[_ODDS, j] = same + leverage * misfit - min(least, altered) - prices[j]
        figures[WEIGHT, j] = min(variance * n / max(squares, LEAST_VARIANCE), 1e4)
        figures[OFFSET, j] = mean
    return float(cost)


@kernel
def _own_slopes(work: Weighing, at: int, width: int, n: int) -> float:
    """With the small-sample correction of Hurvich and Tsai (1989)."""
    unpack(work, at, width)
    squares = leftover(work.factor, width, LEAST_VARIANCE * n)
    return own_noise(squares, n) + (width - 1) * (math.log(n) / 2 + width / (n - width - 1))


@kernel
def unpack(work: Weighing, at: int, width: int) -> None:
    """Copy the scatter that starts `at` a place in `local` to `factor`."""
    for a in range(width):
        for b in range(a + 1):
            work.factor[a, b] = work.local[at]
            at += 1


@kernel
def _move(moments: Grouped, watched: Ints, width: int, work: Weighing) -> bool:
    """Add the clearest changes that would pay, or else drop those that do not."""
    kinds, odds = work.kinds, work.figures[_ODDS]
    room, moved, clearest = moments.starts[-1] - 2 * width - 2, False, -1
    for j in range(len(watched)):
        if kinds[_NOW, j] == SAME and odds[j] > 0:
            # Of two environments, only a cut says which one changed. Otherwise the first is named.
            mutual = len(moments.starts) == 3 and (width == 1 or kinds[_NEXT, j] != CUT)
            if clearest < 0 or (odds[j] > odds[clearest] + 1e-7 and not mutual):
                clearest = j
    for j in range(len(watched)):
        if kinds[_NOW, j] != SAME:
            # It may only seem usual beside another that changed alike, and has yet to be let go.
            kind = kinds[_NEXT, j] if odds[j] > 0 or clearest >= 0 else SAME
            moved |= kind != kinds[_NOW, j]
            kinds[_NOW, j] = kind
            room -= rows_in(moments, watched[j]) * (kind != SAME)
    for step in range(len(watched) * (clearest >= 0)):
        j = (clearest + step) % len(watched)
        n = rows_in(moments, watched[j])
        # The rest look changed beside a large environment that is, so they wait for a new fit.
        wanted = odds[j] > odds[clearest] / 2 and (step == 0 or 4 * n <= room)
        if kinds[_NOW, j] == SAME and wanted and n <= room:
            kinds[_NOW, j], room, moved = kinds[_NEXT, j], room - n, True
    return moved
