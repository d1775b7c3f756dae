"""The exact cost of an additive family: interactions, then the noise's variance, then its shape."""

import math
from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit.kernels import kernel, toggled
from causalkit_plugins.scorers.additive.basis import ORDERS
from causalkit_plugins.scorers.additive.design import Terms
from causalkit_plugins.scorers.additive.stepwise import (
    DEPTH,
    END,
    FIRST,
    FOR_PARENTS,
    GROUP_PRICE,
    GROUPS,
    NEXT,
    OFFERED,
    ROOM,
    SLOPES,
    STEP,
    Fit,
    new_fit,
    offer,
    price_of,
    select,
)
from causalkit_plugins.scorers.noise.gain import Shapes, residual_gain
from causalkit_plugins.scorers.vectors import add, dot, exp

RESIDUALS, SCRATCH, LOG_SDS = range(3)  # rows of `Workspace.rows`
_TRIED = 3  # degrees of a pair's products, to see whether it is worth going on
_VARIANCE_ORDERS = 3  # of a parent's polynomials, for the noise variance: up to the cubic
_SPARE = 1  # features of a curve that may pay once an interaction has lowered the noise
_SWEEPS = 3  # of Fisher scoring for the noise variance; a fourth gains under a nit


class Workspace(NamedTuple):
    terms: Terms
    fit: Fit
    shapes: Shapes
    shaped: ck.Bools  # the children whose noise may be heteroscedastic and non-Gaussian
    rows: ck.Floats
    products: ck.Floats  # [product, row], standardised
    factors: ck.Ints  # [product, :]: its two smooth features
    sources: ck.Ints  # of each feature on offer: its row in `features`, or -1 - that in `products`
    gram: ck.Floats  # of those features, once some are products
    sd_slopes: ck.Floats  # of each smooth feature, on the log standard deviation of the noise
    on_variance: ck.Bools  # for each parent, whether it has any


def new_workspace(terms: Terms, shapes: Shapes, shaped: ck.Bools) -> Workspace:
    p, n, most = len(shaped), terms.features.shape[1], ROOM - FOR_PARENTS
    return Workspace(
        terms=terms,
        fit=new_fit(p),
        shapes=shapes,
        shaped=shaped,
        rows=np.zeros((3, n)),
        products=np.zeros((most, n)),
        factors=np.zeros((most, 2), dtype=np.int64),
        sources=np.zeros(ROOM + 1, dtype=np.int64),
        gram=np.zeros((ROOM + 1, ROOM + 1)),
        sd_slopes=np.zeros(len(terms.smooth)),
        on_variance=np.zeros(p + 1, dtype=bool),
    )


@kernel
def exact_costs(
    work: Workspace, child: int, parents: ck.Ints, toggles: ck.Ints, costs: ck.Floats
) -> None:
    """The last family's fit stays in the workspace."""
    terms, fit = work.terms, work.fit
    for i in range(len(costs)):
        size = toggled(parents, toggles, i, fit.members)
        costs[i] = offer(terms, fit, child, size)
        if costs[i] == math.inf:
            continue
        for v in range(fit.sizes[OFFERED] + 1):
            work.sources[v] = fit.at[v]
        gram, variance, price = terms.gram, 1.0, 0.0
        for again in range(2):
            variance, price = select(terms, fit, gram, size)
            _residuals(work, variance)
            if again or not _offer_products(work, size):
                break
            gram = work.gram
        costs[i] += terms.rows / 2 * math.log(variance) + price
        if work.shaped[child]:
            costs[i] -= _variance_gain(work, size)
            costs[i] -= residual_gain(work.shapes, work.rows[RESIDUALS])


@kernel
def _residuals(work: Workspace, variance: float) -> None:
    fit, residuals, scale = work.fit, work.rows[RESIDUALS], 1 / math.sqrt(variance)
    features = work.terms.features
    own = features[work.sources[fit.sizes[OFFERED]]]
    for i in range(len(own)):
        residuals[i] = own[i] * scale
    for d in range(fit.sizes[DEPTH]):
        at = work.sources[fit.chosen[d]]
        feature = features[at] if at >= 0 else work.products[-1 - at]
        add(residuals, -scale * fit.vectors[SLOPES, d], feature, len(feature))


@kernel
def _offer_products(work: Workspace, size: int) -> bool:
    """Add a group for each pair of parents whose products the residuals follow."""
    fit, smooth, made = work.fit, work.terms.smooth, 0
    for second in range(size):
        for first in range(second):
            a, b = fit.members[first], fit.members[second]
            room = min(len(work.products) - made, max(len(work.products) // size, 6))
            end = _list_products(work, a, b, made, made + room)
            if end > made:
                g, groups = fit.sizes[GROUPS], fit.groups
                groups[FIRST, g], groups[END, g], made = made, end, end
                groups[STEP, g], fit.sizes[GROUPS] = (
                    work.terms.fixed[a] * work.terms.fixed[b],
                    g + 1,
                )
    for k in range(made):
        _multiply(smooth[work.factors[k, 0]], smooth[work.factors[k, 1]], work.products[k])
    if made:
        _gather(work, size, made)
    return made > 0


@kernel(reorder_sums=True)
def _multiply(x: ck.Floats, y: ck.Floats, product: ck.Floats) -> None:
    """And standardise."""
    total, squares = 0.0, 0.0
    for i in range(len(x)):
        total, squares = total + x[i] * y[i], squares + (x[i] * y[i]) ** 2
    mean = total / len(x)
    scale = 1 / math.sqrt(max(squares / len(x) - mean * mean, 1e-9))
    for i in range(len(x)):
        product[i] = (x[i] * y[i] - mean) * scale


@kernel(reorder_sums=True)
def _list_products(work: Workspace, a: int, b: int, count: int, most: int) -> int:
    """List a pair's products from `count` on, the smoothest first. Returns where those that may
    pay end. An ordered parent's smooth features are one a degree, and a category's all the first.
    """
    terms, residuals, starts = work.terms, work.rows[RESIDUALS], work.terms.smooth_starts
    wide_a, wide_b, worth, best, end = terms.fixed[a], terms.fixed[b], 0.0, GROUP_PRICE, count
    for degree in range(ORDERS + 1):
        if degree == _TRIED and best <= GROUP_PRICE:
            break
        for own in range(degree + 1):
            from_a, from_b = starts[a] + own * wide_a, starts[b] + (degree - own) * wide_b
            inside = from_a + wide_a <= starts[a + 1] and from_b + wide_b <= starts[b + 1]
            if not inside or count + wide_a * wide_b > most:
                continue
            for k in range(wide_a * wide_b):
                f, g = from_a + k // wide_b, from_b + k % wide_b
                x, y, cross = terms.smooth[f], terms.smooth[g], 0.0
                for i in range(len(x)):
                    cross += x[i] * y[i] * residuals[i]
                worth += terms.rows / 2 * (cross / len(x)) ** 2 - 1
                work.factors[count, 0], work.factors[count, 1], count = f, g, count + 1
        if worth > best:
            best, end = worth, count
    return end


@kernel
def _gather(work: Workspace, size: int, made: int) -> None:
    """Put on offer just the parents' features that were near to being chosen, and the products."""
    terms, fit, sources, groups, count = work.terms, work.fit, work.sources, work.fit.groups, 0
    own = sources[fit.sizes[OFFERED]]
    for g in range(size):
        first, end = groups[FIRST, g], min(groups[NEXT, g] + _SPARE, groups[END, g])
        groups[FIRST, g], groups[END, g] = count, count + end - first
        for j in range(first, end):
            sources[count], count = sources[j], count + 1
    for g in range(size, fit.sizes[GROUPS]):
        groups[FIRST, g] += count
        groups[END, g] += count
    for k in range(made):
        sources[count + k] = -1 - k
    sources[count + made], fit.sizes[OFFERED] = own, count + made
    last = count + made
    for u in range(count, last + 1, 3):
        for v in range(0, min(u + 3, last + 1), 3):
            _nine_covariances(work, u, v, last)
    for u in range(last + 1):
        fit.at[u] = u
        for v in range(u + 1):
            if min(sources[u], sources[v]) >= 0:
                work.gram[u, v] = terms.gram[sources[u], sources[v]]
            work.gram[v, u] = work.gram[u, v]


@kernel(reorder_sums=True)
def _nine_covariances(work: Workspace, u: int, v: int, last: int) -> None:
    """Of three features from u on with three from v on. Each row is then read once for three."""
    at, gram, features, products = work.sources, work.gram, work.terms.features, work.products
    u1, u2, v1, v2 = min(u + 1, last), min(u + 2, last), min(v + 1, last), min(v + 2, last)
    a = features[at[u]] if at[u] >= 0 else products[-1 - at[u]]
    b = features[at[u1]] if at[u1] >= 0 else products[-1 - at[u1]]
    c = features[at[u2]] if at[u2] >= 0 else products[-1 - at[u2]]
    x = features[at[v]] if at[v] >= 0 else products[-1 - at[v]]
    y = features[at[v1]] if at[v1] >= 0 else products[-1 - at[v1]]
    z = features[at[v2]] if at[v2] >= 0 else products[-1 - at[v2]]
    ax = ay = az = 0.0
    bx = by = bz = 0.0
    cx = cy = cz = 0.0
    n = len(a)
    for i in range(n):
        p, q, r, s, t, w = a[i], b[i], c[i], x[i], y[i], z[i]
        ax, ay, az = ax + p * s, ay + p * t, az + p * w
        bx, by, bz = bx + q * s, by + q * t, bz + q * w
        cx, cy, cz = cx + r * s, cy + r * t, cz + r * w
    gram[u, v], gram[u, v1], gram[u, v2] = ax / n, ay / n, az / n
    gram[u1, v], gram[u1, v1], gram[u1, v2] = bx / n, by / n, bz / n
    gram[u2, v], gram[u2, v1], gram[u2, v2] = cx / n, cy / n, cz / n


@kernel(reorder_sums=True)
def _variance_gain(work: Workspace, size: int) -> float:
    """Let the noise's log standard deviation add up over the parents for which that pays.

    It is fitted to the residuals' absolute values, which heavy tails sway less than their squares.
    The residuals are left standardised by it.
    """
    terms, slopes, members = work.terms, work.sd_slopes, work.fit.members
    residuals, absolute, logs = work.rows[RESIDUALS], work.rows[SCRATCH], work.rows[LOG_SDS]
    n, starts, price = len(residuals), terms.smooth_starts, 0.0
    share = 1 / n
    for i in range(n):
        logs[i], absolute[i] = 0.0, abs(residuals[i])
    for sweep in range(_SWEEPS):
        for g in range(size):
            first, end = starts[members[g]], starts[members[g] + 1]
            if sweep == 0:
                work.on_variance[g] = False
                for f in range(first, end):
                    slopes[f] = 0.0
            elif not (work.on_variance[g] or sweep == 1):
                continue
            end = min(end, first + _VARIANCE_ORDERS * terms.fixed[members[g]])
            mean, square, gain = 0.0, 0.0, 0.0
            for i in range(n):
                mean, square = (
                    mean + absolute[i] * share,
                    square + absolute[i] * absolute[i] * share,
                )
            steps, mean = work.fit.factor[0], max(mean, 1e-12)
            for f in range(first, end):
                steps[f - first] = dot(absolute, terms.smooth[f], n) * share / mean
                gain += terms.rows / 2 * steps[f - first] ** 2 / max(square / mean**2 - 1, 0.1)
            if not work.on_variance[g]:
                if end == first or not gain > price_of(gain, end - first):
                    continue
                work.on_variance[g], price = True, price + price_of(gain, end - first)
            for f in range(first, end):
                slopes[f] += steps[f - first]
                add(logs, steps[f - first], terms.smooth[f], n)
            for i in range(n):
                absolute[i] = abs(residuals[i]) * exp(-logs[i])
        if price == 0:
            return 0.0
    mean, square = 0.0, 0.0
    for i in range(n):
        residuals[i] = value = math.copysign(absolute[i], residuals[i])
        mean, square = mean + value * share, square + value * value * share
    variance = max(square - mean * mean, 1e-12)
    scale = 1 / math.sqrt(variance)
    for i in range(n):
        residuals[i] = (residuals[i] - mean) * scale
    return -terms.rows / 2 * math.log(variance) - price
