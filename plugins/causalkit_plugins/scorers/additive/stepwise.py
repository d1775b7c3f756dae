"""Choosing a family's features by message length, from their Gram matrix alone.

This is forward selection. Every parent enters with its linear term. A few further features at a
time then join, of whichever parent gains most by them, for as long as that shortens the message.
"""

import math
from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit.kernels import kernel, toggled
from causalkit_plugins.scorers.additive.design import REDUNDANT, Terms

ROOM = 240  # features on offer to one family
FOR_PARENTS = 144  # of them; the rest are for interactions
FIRST, NEXT, END, STEP = range(4)  # rows of `Fit.groups`
LEFT, CROSS, SLOPES = range(3)  # rows of `Fit.vectors`
GROUPS, OFFERED, DEPTH = range(3)  # entries of `Fit.sizes`
# To say that a group has more features, how many, and how large they are: about e² choices.
GROUP_PRICE = 2.0
_A_FEATURE = 1.5  # nits; what `price_of` comes to for a feature that only just pays
_LEAST_LEFT = 1e-7  # of the child's variance, as in `regress_blocks`
_NEARLY = 1.5  # nits short of paying, within which an addition is worked out in full


class Fit(NamedTuple):
    """One thread's workspace. The child comes just after the features on offer."""

    at: ck.Ints  # of each in the Gram matrix
    groups: ck.Ints
    factor: ck.Floats  # [depth, feature]: a Cholesky factor's columns
    chosen: ck.Ints
    vectors: ck.Floats
    sizes: ck.Ints
    members: ck.Ints


def new_fit(variables: int) -> Fit:
    def ints(*shape: int) -> ck.Ints:
        return np.zeros(shape, dtype=np.int64)

    size = ROOM + 1
    factor, vectors = np.zeros((size, size)), np.zeros((3, size))
    return Fit(ints(size), ints(4, size), factor, ints(size), vectors, ints(3), ints(variables + 1))


@kernel(inline=True)
def price_of(gain: float, count: int) -> float:
    """Of so many coefficients, under the normal prior that suits them (Hansen and Yu 2001)."""
    return GROUP_PRICE + count / 2 * (1 + math.log(max(2 * gain / count, 1.0)))


@kernel
def offer(terms: Terms, fit: Fit, child: int, size: int) -> float:
    """Make a group of each of the first `size` members, in `fit_order`. Returns their price."""
    members, groups, price, spare = fit.members, fit.groups, terms.constant[child], FOR_PARENTS
    for i in range(size):
        price, spare = price + terms.prices[members[i]], spare - terms.fixed[members[i]]
        while i > 0 and terms.fit_order[members[i - 1]] > terms.fit_order[members[i]]:
            members[i - 1], members[i] = members[i], members[i - 1]
            i -= 1
    if spare < 0 or FOR_PARENTS - spare > terms.rows - 3:
        return math.inf
    count = 0
    for g in range(size):
        first, fixed = terms.starts[members[g]], terms.fixed[members[g]]
        width = min(terms.starts[members[g] + 1] - first, fixed + spare // size)
        groups[FIRST, g], groups[END, g], groups[STEP, g] = count, count + width, 1
        for j in range(width):
            fit.at[count + j] = first + j
        count += width
    fit.at[count], fit.sizes[GROUPS], fit.sizes[OFFERED] = terms.starts[child], size, count
    return float(price)


@kernel(reorder_sums=True)
def _enter(gram: ck.Floats, fit: Fit, first: int, end: int) -> None:
    """Regress on these features too."""
    count, left, cross = fit.sizes[OFFERED] + 1, fit.vectors[LEFT], fit.vectors[CROSS]
    for j in range(first, end):
        if left[j] < REDUNDANT:
            continue
        depth = fit.sizes[DEPTH]
        row, source, scale = fit.factor[depth], gram[fit.at[j]], 1 / math.sqrt(left[j])
        for v in range(count):
            row[v] = source[fit.at[v]] * scale
        for d in range(depth):
            earlier = fit.factor[d]
            weight = earlier[j] * scale
            for v in range(count):
                row[v] -= weight * earlier[v]
        shared = row[count - 1]
        for v in range(count):
            left[v] -= row[v] * row[v]
            cross[v] -= row[v] * shared
        fit.chosen[depth], fit.sizes[DEPTH] = j, depth + 1


@kernel
def select(terms: Terms, fit: Fit, gram: ck.Floats, parents: int) -> tuple[float, float]:
    """The residual variance, and the price of the features that joined the parents' fixed ones.

    Their coefficients are left in `fit`. Groups after the parents' own have no fixed features.
    """
    groups, count, rows = fit.groups, fit.sizes[OFFERED], terms.rows
    left, cross, slopes = fit.vectors[LEFT], fit.vectors[CROSS], fit.vectors[SLOPES]
    for v in range(count + 1):
        left[v], cross[v] = 1.0, gram[fit.at[count], fit.at[v]]
    fit.sizes[DEPTH] = 0
    for g in range(fit.sizes[GROUPS]):
        groups[NEXT, g] = groups[FIRST, g] + (terms.fixed[fit.members[g]] if g < parents else 0)
        _enter(gram, fit, groups[FIRST, g], groups[NEXT, g])
    variance, price, depth = max(left[count], _LEAST_LEFT), 0.0, fit.sizes[DEPTH]
    while True:
        best, group, end, scale = GROUP_PRICE, -1, 0, (rows - depth) / (2 * variance)
        for g in range(fit.sizes[GROUPS]):
            worth, first = 0.0, groups[NEXT, g]
            for j in range(first, min(groups[END, g], first + int(rows / 4) - depth)):
                worth += scale * cross[j] ** 2 / max(left[j], REDUNDANT) - _A_FEATURE
                if worth > best and (j + 1 - first) % groups[STEP, g] == 0:
                    best, group, end = worth, g, j + 1
        if group < 0:
            break
        _enter(gram, fit, groups[NEXT, group], end)
        after, added = max(left[count], _LEAST_LEFT), max(fit.sizes[DEPTH] - depth, 1)
        gain = rows / 2 * math.log(variance / after)
        if gain < price_of(gain, added):
            break
        variance, price = after, price + price_of(gain, added)
        depth, groups[NEXT, group] = fit.sizes[DEPTH], end
    fit.sizes[DEPTH] = depth
    for d in range(depth - 1, -1, -1):
        slope = fit.factor[d, count]
        for later in range(d + 1, depth):
            slope -= fit.factor[d, fit.chosen[later]] * slopes[later]
        slopes[d] = slope / fit.factor[d, fit.chosen[d]]
    return variance, price


class Screen(NamedTuple):
    terms: Terms
    fit: Fit
    bonuses: ck.Floats  # [child, parent]: for a parent that may act only on the noise variance
    sums: ck.Floats  # two rows, one entry a feature


@kernel(reorder_sums=True)
def screen_costs(
    work: Screen, child: int, parents: ck.Ints, toggles: ck.Ints, costs: ck.Floats
) -> None:
    """With Gaussian noise. A hopeless addition is only estimated, from the family's residuals."""
    terms, fit, last = work.terms, work.fit, len(toggles)
    cross, shared, variance = work.sums[0], work.sums[1], 1.0
    for turn in range(last + 1):
        i = last if turn == 0 else turn - 1
        size = toggled(parents, toggles, i, fit.members)
        if size > len(parents) and costs[last] < math.inf:
            new, best, worth = toggles[i], 0.0, 0.0
            for f in range(terms.starts[new], terms.starts[new + 1]):
                worth += terms.rows / (2 * variance) * cross[f] ** 2 / max(1 - shared[f], 0.005)
                further = f + 1 - terms.starts[new] - terms.fixed[new]
                best = max(best, worth - _A_FEATURE * max(further, 0) - GROUP_PRICE * (further > 0))
            costs[i] = costs[last] + terms.prices[new] - best - work.bonuses[child, new]
            if costs[i] > costs[last] + _NEARLY:
                continue
        costs[i] = offer(terms, fit, child, size)
        if costs[i] == math.inf:
            continue
        left, price = select(terms, fit, terms.gram, size)
        costs[i] += terms.rows / 2 * math.log(left) + price
        for member in fit.members[:size]:
            costs[i] -= work.bonuses[child, member]
        if turn == 0 and last:
            variance, own = left, terms.gram[terms.starts[child]]
            for f in range(len(cross)):
                cross[f], shared[f] = own[f], 0.0
            for d in range(fit.sizes[DEPTH]):
                row, slope = terms.gram[fit.at[fit.chosen[d]]], fit.vectors[SLOPES, d]
                for f in range(len(cross)):
                    cross[f] -= slope * row[f]
                    shared[f] += row[f] * row[f]
