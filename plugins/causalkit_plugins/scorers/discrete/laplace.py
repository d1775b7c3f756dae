"""The marginal likelihood of a logit model, by Newton's method and Laplace's approximation.

The child's level k has the log odds

    ln share[k] + Σ_s scores[s, k] (weights[s] · x)

where x starts with a 1. The first scores are contrasts, which free each level's intercept. The
slopes act through those too (plain labels), or through one further score (a line or an order).
Every weight has a Gaussian prior. Rows that share their parents' values are fitted as one group,
and the groups run along the last axis so that sums over them are vectorised.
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
_TOLERANCE, _MOST_STEPS = 1e-5, 60  # nits that a further step would save
_WEIGHTS, _STEP, _GRADIENT, _SCALE, _PRECISION = range(5)  # rows of `Fit.vectors`
_TOTAL, _FIRST, _SECOND = range(3)  # rows of `Fit.sums`
FROM, TO, AT = range(3)  # rows of `Fit.spans`: each score's features, and where its weights start


class Fit(NamedTuple):
    """One thread's room for a fit."""

    design: ck.Floats  # [feature, group]
    observed: ck.Floats  # [level, group]
    scores: ck.Floats
    offsets: ck.Floats  # ln share
    spans: ck.Ints
    chances: ck.Floats
    means: ck.Floats  # of each score
    sums: ck.Floats
    vectors: ck.Floats
    hessian: ck.Floats
    factor: ck.Floats
    places: ck.Ints


def new_fit(rows: int, levels: int, features: int) -> Fit:
    return Fit(
        design=np.empty((min(features, MOST_WEIGHTS) + 1, rows)),
        observed=np.empty((levels, rows)),
        scores=np.zeros((levels, levels)),
        offsets=np.zeros(levels),
        spans=np.zeros((3, levels + 1), dtype=np.int64),
        chances=np.empty((levels, rows)),
        means=np.empty((levels, rows)),
        sums=np.empty((3, rows)),
        vectors=np.zeros((5, MOST_WEIGHTS)),
        hessian=np.zeros((MOST_WEIGHTS, MOST_WEIGHTS)),
        factor=np.zeros((MOST_WEIGHTS, MOST_WEIGHTS)),
        places=np.arange(MOST_WEIGHTS),
    )


@kernel
def laplace_cost(fit: Fit, levels: int, scores: int, groups: int, slope_sd: float) -> float:
    """Minus the log marginal likelihood. The best weights are left in `fit.vectors[0]`."""
    weights, step, precision = fit.vectors[_WEIGHTS], fit.vectors[_STEP], fit.vectors[_PRECISION]
    size = fit.spans[AT, scores]
    fill(weights, 0.0, size)
    fill(precision, slope_sd**-2, size)
    for s in range(levels - 1):
        precision[fit.spans[AT, s]] = INTERCEPT_SD**-2
    fill(fit.sums[_TOTAL], 0.0, groups)
    for k in range(levels):
        add(fit.sums[_TOTAL], 1.0, fit.observed[k], groups)
    cost, saving, logdet = math.inf, 0.0, 0.0
    for _ in range(_MOST_STEPS):
        now = _misfit(fit, levels, scores, groups)
        for i in range(size):
            now += precision[i] * weights[i] ** 2 / 2
        if now > cost + _TOLERANCE:  # the step overshot, so take half of it back
            for i in range(size):
                step[i] /= 2
                weights[i] -= step[i]
            continue
        cost = now
        _differentiate(fit, levels, scores, groups)
        saving, logdet = _newton_step(fit, size)
        add(weights, 1.0, step, size)
        if saving < _TOLERANCE:
            break
    for i in range(size):
        logdet -= math.log(precision[i])
    return cost - saving + logdet / 2


@kernel(reorder_sums=True)
def _misfit(fit: Fit, levels: int, scores: int, groups: int) -> float:
    """Minus the log likelihood, leaving each level's `chances`."""
    chances, spans, weights = fit.chances, fit.spans, fit.vectors[_WEIGHTS]
    highest, total, cost = fit.sums[_FIRST], fit.sums[_SECOND], 0.0
    for k in range(levels):
        fill(chances[k], fit.offsets[k], groups)
    for s in range(scores):
        fill(total, 0.0, groups)
        for j in range(spans[FROM, s], spans[TO, s]):
            add(total, weights[spans[AT, s] + j - spans[FROM, s]], fit.design[j], groups)
        for k in range(levels):
            add(chances[k], fit.scores[s, k], total, groups)
    fill(highest, -math.inf, groups)
    fill(total, 0.0, groups)
    for k in range(levels):
        own = chances[k]
        cost -= dot(fit.observed[k], own, groups)
        for i in range(groups):
            highest[i] = own[i] if own[i] > highest[i] else highest[i]
    for k in range(levels):
        own = chances[k]
        for i in range(groups):
            own[i] = exp(own[i] - highest[i])
            total[i] += own[i]
    rows = fit.sums[_TOTAL]
    for i in range(groups):
        cost += rows[i] * (highest[i] + log(total[i]))
        total[i] = 1 / total[i]
    for k in range(levels):
        own = chances[k]
        for i in range(groups):
            own[i] *= total[i]
    return cost


@kernel
def _differentiate(fit: Fit, levels: int, scores: int, groups: int) -> None:
    """The log likelihood's gradient, and the lower triangle of the information."""
    spans, means, rows = fit.spans, fit.means, fit.sums[_TOTAL]
    first, second = fit.sums[_FIRST], fit.sums[_SECOND]
    for s in range(scores):
        mean, at = means[s], spans[AT, s] - spans[FROM, s]
        fill(mean, 0.0, groups)
        fill(first, 0.0, groups)
        for k in range(levels):
            add(mean, fit.scores[s, k], fit.chances[k], groups)
            add(first, fit.scores[s, k], fit.observed[k], groups)
        for i in range(groups):
            first[i] -= rows[i] * mean[i]
        for j in range(spans[FROM, s], spans[TO, s]):
            fit.vectors[_GRADIENT, at + j] = dot(first, fit.design[j], groups)
        for t in range(s + 1):
            other, beside = means[t], spans[AT, t] - spans[FROM, t]
            fill(first, 0.0, groups)
            for k in range(levels):
                add(first, fit.scores[s, k] * fit.scores[t, k], fit.chances[k], groups)
            for i in range(groups):  # the two scores' covariance
                first[i] = rows[i] * (first[i] - mean[i] * other[i])
            alike = spans[FROM, s] == spans[FROM, t] and spans[TO, s] == spans[TO, t]
            for j in range(spans[FROM, s], spans[TO, s]):
                feature = fit.design[j]
                for i in range(groups):
                    second[i] = first[i] * feature[i]
                for m in range(spans[FROM, t], j + 1 if alike else spans[TO, t]):
                    entry = fit.hessian[at + j, beside + m] = dot(second, fit.design[m], groups)
                    if alike:
                        fit.hessian[at + m, beside + j] = entry


@kernel
def _newton_step(fit: Fit, size: int) -> tuple[float, float]:
    """Leave the step in its row. Returns what it should save, and the log determinant."""
    hessian, factor, vectors = fit.hessian, fit.factor, fit.vectors
    step, scale, saving, logdet = vectors[_STEP], vectors[_SCALE], 0.0, 0.0
    for i in range(size):
        scale[i] = 1 / math.sqrt(hessian[i, i] + vectors[_PRECISION, i])
        step[i] = (vectors[_GRADIENT, i] - vectors[_PRECISION, i] * vectors[_WEIGHTS, i]) * scale[i]
        for j in range(i):
            hessian[i, j] *= scale[i] * scale[j]
        logdet += math.log(extend_factor(hessian, fit.places, i, factor, i, 0.0) / scale[i] ** 2)
        step[i] = (step[i] - dot(factor[i], step, i)) * factor[i, i]
        saving += step[i] ** 2 / 2
    for i in range(size - 1, -1, -1):
        step[i] *= factor[i, i]
        add(step, -step[i], factor[i], i)
        step[i] *= scale[i]
    return saving, logdet
