"""The marginal likelihood of a logit model, by Newton's method and Laplace's approximation.

With x the parents' centred features, the child's level k has the log odds

    ln share[k] + intercept[k] + slopes[k] · x            for plain labels
    ln share[k] + intercept[k] + score[k] (slopes · x)    for ordered levels

Every coefficient has its own Gaussian prior. Only differences between levels matter, so those are
the weights that are fitted: each level's from the last. Rows that share their parents' values are
fitted as one group, and the groups run along the last axis so that sums over them are vectorised.
"""

import math
from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit.kernels import extend_factor, kernel, log
from causalkit_plugins.scorers.vectors import add, dot, exp, fill

MOST_WEIGHTS = 160  # in one model; the work grows as their square
# A level's log odds, where the parents are at their means, stray from those of its overall share
# by about this much.
INTERCEPT_SD = 2.0
# The nits a row that a further step would save. It leaves a cost right to about 0.01 nits.
_TOLERANCE, _MOST_STEPS = 1e-6, 60
_CHUNK = 256  # groups whose sums fit the processor's first cache
WEIGHTS, _STEP, _GRADIENT, _OBSERVED, _SCALE = range(5)  # rows of `Fit.vectors`
_MEAN, _SQUARE, _FIRST, _SECOND, _THIRD = range(5)  # rows of `Fit.sums`


class Fit(NamedTuple):
    """One thread's room for a fit."""

    design: ck.Floats  # [feature, group]; the first feature is 1
    observed: ck.Floats  # [level, group]: counts; or, if ordered, in row 0 the sum of the scores
    totals: ck.Floats  # the rows in each group
    chances: ck.Floats  # [level, group of one chunk]
    sums: ck.Floats
    means: ck.Floats  # [level, feature]
    vectors: ck.Floats
    hessian: ck.Floats
    factor: ck.Floats
    places: ck.Ints


class Model(NamedTuple):
    """The weights are `width` for each level but the last, and then any shared slopes."""

    shares: ck.Floats  # of each level
    scores: ck.Floats  # of each level: standardised if ordered, or else zero
    ordered: bool
    slope_sd: float
    rows: int
    groups: int
    features: int
    width: int
    size: int  # of all the weights


def new_fit(rows: int, levels: int, features: int) -> Fit:
    return Fit(
        design=np.empty((min(features, MOST_WEIGHTS) + 1, rows)),
        observed=np.empty((levels, rows)),
        totals=np.empty(rows),
        chances=np.empty((levels, _CHUNK)),
        sums=np.empty((5, _CHUNK)),
        means=np.empty((levels, MOST_WEIGHTS)),
        vectors=np.zeros((5, 2 * MOST_WEIGHTS)),
        hessian=np.zeros((MOST_WEIGHTS, MOST_WEIGHTS)),
        factor=np.zeros((MOST_WEIGHTS, MOST_WEIGHTS)),
        places=np.arange(MOST_WEIGHTS),
    )


@kernel
def laplace_cost(fit: Fit, model: Model) -> float:
    """Minus the log marginal likelihood. The best weights are left in `fit.vectors[WEIGHTS]`."""
    weights, step, gradient = fit.vectors[WEIGHTS], fit.vectors[_STEP], fit.vectors[_GRADIENT]
    entropy, size, tolerance = 0.0, model.size, _TOLERANCE * model.rows
    for share in model.shares:
        entropy -= model.rows * share * log(share)
    _start(fit, model)
    cost, saving, logdet = entropy, 0.0, 0.0
    for _ in range(_MOST_STEPS):
        for i in range(size):
            weights[i] += step[i]
        now, prior_logdet = _prior(fit, model)
        now += entropy
        for first in range(0, model.groups, _CHUNK):
            count = min(_CHUNK, model.groups - first)
            now += _predict(fit, model, first, count)
            _differentiate(fit, model, first, count)
        if now > cost + tolerance:  # the step overshot, so go half as far
            for i in range(size):
                weights[i] -= step[i]
                step[i] /= 2
            continue
        cost, logdet = now, _factorise(fit, size) - prior_logdet
        saving = _solve(fit, gradient, size) / 2
        if saving < tolerance:
            break
    add(weights, 1.0, step, size)
    return cost - saving + logdet / 2


@kernel
def _start(fit: Fit, model: Model) -> None:
    """Sum what was observed, and make the first step one from zero to the linear discriminant."""
    means, within, observed = fit.means, fit.hessian, fit.vectors[_OBSERVED]
    last, slopes, rarest = len(model.shares) - 1, model.features - 1, 1.0
    for j in range(slopes):
        fill(within[j], 0.0, slopes)
    for first in range(0, model.groups, _CHUNK):
        count = min(_CHUNK, model.groups - first)
        _add_gram(fit, fit.totals[first:], first, count, 1, model.features, -1, -1)
    for k in range(last + 1):
        rows = model.rows * model.shares[k]
        observed[k * model.width] = rows
        rarest = rarest if model.ordered else min(rarest, model.shares[k])
        for j in range(slopes):
            if model.ordered and k:
                means[k, j] = model.scores[k] * means[0, j] / model.scores[0]
                continue
            total = dot(fit.observed[k], fit.design[j + 1], model.groups)
            means[k, j] = model.scores[k] * total / model.rows if model.ordered else total / rows
            if not model.ordered:
                observed[k * model.width + j + 1] = total
    for j in range(slopes):
        if model.ordered:
            observed[last + j] = model.rows * means[0, j] / model.scores[0]
        for k in range(last + 1):
            add(within[j], -model.rows * model.shares[k] * means[k, j], means[k], j + 1)
        within[j, j] += 1 / rarest
    _factorise(fit, slopes)
    step, target = fit.vectors[_STEP], fit.vectors[_GRADIENT]
    fill(target, 0.0, model.size)
    for k in range(last + 1):
        intercept = -model.rows * _solve(fit, means[k], slopes) / 2
        for s in range(last):
            sign = (s == k) - 1.0 * (k == last)
            target[s * model.width] += sign * intercept
            add(target[s * model.width + 1 :], sign * model.rows, step, model.width - 1)
        add(target[last:], model.rows * model.shares[k] * model.scores[k], step, slopes)
    for i in range(model.size):
        fit.vectors[WEIGHTS, i], step[i] = 0.0, target[i]


@kernel
def _prior(fit: Fit, model: Model) -> tuple[float, float]:
    """Begin the gradient and the information with what needs no pass over the groups.

    Returns that part of the cost, and the log determinant of the prior's precision.
    """
    weights, observed, levels = fit.vectors[WEIGHTS], fit.vectors[_OBSERVED], len(model.shares)
    own, width = (levels - 1) * model.width, model.width
    cost, logdet = 0.0, -width * math.log(levels)
    for i in range(model.size):
        precision = INTERCEPT_SD**-2 if i < own and i % width == 0 else 1 / model.slope_sd**2
        row = fit.hessian[i]
        fill(row, 0.0, model.size)
        for other in range(i % width, own * (i < own), width):
            row[other] = -precision / levels
        row[i] += precision
        pull = dot(row, weights, model.size)
        fit.vectors[_GRADIENT, i] = observed[i] - pull
        cost, logdet = cost + weights[i] * (pull / 2 - observed[i]), logdet + log(precision)
    return cost, logdet


@kernel(reorder_sums=True)
def _predict(fit: Fit, model: Model, first: int, count: int) -> float:
    """Leave one chunk's `chances`, and its moments of the score. Returns the log normalisers."""
    weights, last, width = fit.vectors[WEIGHTS], len(model.shares) - 1, model.width
    line, highest, total = fit.sums[_FIRST], fit.sums[_SECOND], fit.sums[_THIRD]
    mean, square, rows, cost = fit.sums[_MEAN], fit.sums[_SQUARE], fit.totals[first:], 0.0
    for i in range(count):
        line[i] = total[i] = mean[i] = square[i] = 0.0
    fill(highest, -math.inf, count)
    for j in range(width, model.features):
        add(line, weights[last + j - 1], fit.design[j][first:], count)
    for k in range(last + 1):
        own, score = fit.chances[k], model.scores[k]
        fill(own, log(model.shares[k]) + (weights[k * width] if k < last else 0.0), count)
        for j in range(1, width * (k < last)):
            add(own, weights[k * width + j], fit.design[j][first:], count)
        for i in range(count):
            own[i] = odds = own[i] + score * line[i]
            highest[i] = odds if odds > highest[i] else highest[i]
    for k in range(last + 1):
        own = fit.chances[k]
        for i in range(count):
            own[i] = odds = exp(own[i] - highest[i])
            total[i] += odds
    for i in range(count):
        cost += rows[i] * (highest[i] + log(total[i]))
        total[i] = 1 / total[i]
    for k in range(last + 1):
        own, score = fit.chances[k], model.scores[k]
        for i in range(count):
            own[i] = chance = own[i] * total[i]
            mean[i] += score * chance
            square[i] += score * score * chance
    return cost


@kernel
def _differentiate(fit: Fit, model: Model, first: int, count: int) -> None:
    """Add one chunk to the log likelihood's gradient, and to the information's lower triangle."""
    expected, weight, mean = fit.sums[_FIRST], fit.sums[_SECOND], fit.sums[_MEAN]
    rows, gradient = fit.totals[first:], fit.vectors[_GRADIENT]
    last, width, features = len(model.shares) - 1, model.width, model.features
    for s in range(last):
        own = fit.chances[s]
        for i in range(count):
            expected[i] = -rows[i] * own[i]
        _add_dots(fit, expected, first, count, 0, width, gradient[s * width :])
        for t in range(s + 1):
            other, same = fit.chances[t], 1.0 * (s == t)
            for i in range(count):
                weight[i] = expected[i] * (other[i] - same)
            _add_gram(fit, weight, first, count, 0, width, s * width, t * width)
        if width < features:
            score, crossed = model.scores[s], fit.means[0]
            for i in range(count):
                weight[i] = expected[i] * (mean[i] - score)
            fill(crossed, 0.0, features - 1)
            _add_dots(fit, weight, first, count, 1, features, crossed)
            for j in range(features - 1):
                fit.hessian[last + j, s] += crossed[j]
    if width < features:
        square = fit.sums[_SQUARE]
        for i in range(count):
            expected[i], weight[i] = -rows[i] * mean[i], rows[i] * (square[i] - mean[i] * mean[i])
        _add_dots(fit, expected, first, count, 1, features, gradient[last:])
        _add_gram(fit, weight, first, count, 1, features, last - 1, last - 1)


@kernel
def _add_gram(
    fit: Fit, weight: ck.Floats, first: int, count: int, low: int, high: int, top: int, left: int
) -> None:
    """Add the weighted products of features `low` to `high` to a block of the Hessian, in which
    feature 0 would be at [top, left]."""
    weighted, products = fit.sums[_THIRD], fit.vectors[_SCALE]
    for j in range(low, high):
        feature = fit.design[j][first:]
        for i in range(count * (j > 0)):
            weighted[i] = weight[i] * feature[i]
        fill(products, 0.0, j + 1 - low)
        _add_dots(fit, weighted if j else weight, first, count, low, j + 1, products)
        for m in range(low, j + 1):
            fit.hessian[top + j, left + m] += products[m - low]
            if m < j and top > left:
                fit.hessian[top + m, left + j] += products[m - low]


@kernel(reorder_sums=True)
def _add_dots(
    fit: Fit, vector: ck.Floats, first: int, count: int, low: int, high: int, sums: ck.Floats
) -> None:
    """Add to `sums` a vector's products with features `low` to `high`. Three share one pass."""
    design, whole = fit.design, (high - low) // 3 * 3
    for at in range(0, whole, 3):
        j = low + at
        x, y, z = design[j][first:], design[j + 1][first:], design[j + 2][first:]
        a = b = c = 0.0
        for i in range(count):
            a, b, c = a + vector[i] * x[i], b + vector[i] * y[i], c + vector[i] * z[i]
        sums[at], sums[at + 1], sums[at + 2] = sums[at] + a, sums[at + 1] + b, sums[at + 2] + c
    for at in range(whole, high - low):
        sums[at] += dot(vector, design[low + at][first:], count)


@kernel
def _factorise(fit: Fit, size: int) -> float:
    """Factorise the Hessian, scaled to a unit diagonal. Returns its log determinant."""
    hessian, scale, logdet = fit.hessian, fit.vectors[_SCALE], 0.0
    for i in range(size):
        scale[i] = 1 / math.sqrt(hessian[i, i])
        for j in range(i):
            hessian[i, j] *= scale[i] * scale[j]
        logdet += log(extend_factor(hessian, fit.places, i, fit.factor, i, 0.0) / scale[i] ** 2)
    return logdet


@kernel
def _solve(fit: Fit, vector: ck.Floats, size: int) -> float:
    """Leave the Hessian's inverse times `vector` as the step. Returns their product."""
    factor, step, scale, product = fit.factor, fit.vectors[_STEP], fit.vectors[_SCALE], 0.0
    for i in range(size):
        step[i] = (vector[i] * scale[i] - dot(factor[i], step, i)) * factor[i, i]
        product += step[i] ** 2
    for i in range(size - 1, -1, -1):
        step[i] *= factor[i, i]
        add(step, -step[i], factor[i], i)
        step[i] *= scale[i]
    return product
