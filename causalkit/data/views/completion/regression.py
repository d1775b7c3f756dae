"""Ridge regressions of one column on blocks of features, with their marginal likelihoods."""

import sys
from functools import cache
from typing import NamedTuple

import numpy as np

from causalkit.arrays import Bools, Floats, Ints
from causalkit.data.views.completion.columns import Features

_SETTLED = 0.05  # nats that a further Newton step may promise
_OVER_PROMISE = 1.5  # a predictor that separates even odds gains ln 2 a row, and promises a half
_MOST_STEPS, _MOST_HALVINGS = 30, 20


class Regressors(NamedTuple):
    """Features that act on the first `outputs` contrasts, under a normal prior."""

    features: Features
    outputs: int
    precision: float


class Fit(NamedTuple):
    weights: Floats  # [feature, contrast]
    evidence: float  # the log marginal likelihood
    likelihoods: Floats  # the log-likelihood of each row
    # Its slope and minus its curvature in the linear predictors, as [row, contrast].
    slopes: Floats
    curvatures: Floats


@cache
def contrasts(levels: int) -> Floats:
    """An orthonormal basis [level, contrast] of the logits. The first contrast is linear."""
    grid = np.linspace(-1, 1, levels)
    return np.linalg.qr(np.polynomial.legendre.legvander(grid, levels - 1))[0][:, 1:]


def predicted(blocks: list[Features], weights: Floats) -> Floats:
    """The linear predictors, as [row, contrast]."""
    sums, start = np.zeros((len(blocks[0].codes), weights.shape[1])), 0
    for codes, scales, size in blocks:
        sums += scales[:, None] * weights[start : start + size].take(codes, axis=0)
        start += size
    return sums


def linear(target: Floats, blocks: list[Regressors]) -> Fit:
    """With the prior in units of the noise, whose variance is integrated out."""
    design, rows = _design([block.features for block in blocks]), len(target)
    precisions = _by_feature(blocks, [block.precision for block in blocks])
    gram = design @ design.T + np.diag(precisions)
    weights = np.linalg.solve(gram, design @ target).astype(np.float64)
    residuals = target - weights @ design
    variance = max(
        float(residuals @ residuals + precisions @ weights**2) / rows, sys.float_info.min
    )
    occam = (np.linalg.slogdet(gram)[1] - np.log(precisions).sum()) / 2
    likelihoods = -(residuals**2 / variance + np.log(variance)) / 2
    slopes = residuals[:, None] / np.sqrt(variance)
    evidence = -rows / 2 * np.log(variance) - occam
    return Fit(weights[:, None], evidence, likelihoods, slopes, np.ones((rows, 1)))


def logit(
    target: Ints,
    levels: int,
    blocks: list[Regressors],
    start: Floats | None,
    wanted: float = -np.inf,
) -> Fit:
    """By Newton's method from the weights `start`, with Laplace's approximation of the evidence.

    It stops early once the evidence is all but sure to fall short of `wanted`.
    """
    basis, features = contrasts(levels), [block.features for block in blocks]
    first, pattern = _patterns(features)
    design = _design([Features(codes[first], scales[first], n) for codes, scales, n in features])
    counts = np.bincount(target * len(first) + pattern, minlength=levels * len(first))
    counts = counts.reshape(levels, -1)
    totals = counts.sum(axis=0)
    free = np.arange(levels - 1)[:, None] < _by_feature(blocks, [b.outputs for b in blocks])
    precisions = free * _by_feature(blocks, [block.precision for block in blocks])
    weights = np.zeros(free.shape)
    if start is not None:
        weights[:, : len(start)] = start.T

    def assess(weights: Floats) -> tuple[float, Floats]:
        logs = basis @ (weights @ design)
        logs -= logs.max(axis=0)
        logs -= np.log(np.exp(logs).sum(axis=0))
        return np.vdot(counts, logs) - np.vdot(precisions, weights**2) / 2, logs

    objective, logs = assess(weights)
    for _ in range(_MOST_STEPS):
        chances = np.exp(logs)
        means = basis.T @ chances
        hessian = _hessian(design, free, basis, chances, totals) + np.diag(precisions[free])
        gradient = (basis.T @ counts - means * totals) @ design.T - precisions * weights
        step = np.zeros(free.shape)
        step[free] = np.linalg.solve(hessian, gradient[free])
        promised = np.vdot(step, gradient) / 2
        occam = (np.linalg.slogdet(hessian)[1] - np.log(precisions[free]).sum()) / 2
        if promised < _SETTLED or objective + _OVER_PROMISE * promised - occam < wanted:
            break
        for _ in range(_MOST_HALVINGS):
            if (trial := assess(weights + step))[0] > objective:
                weights, (objective, logs) = weights + step, trial
                break
            step /= 2
    slopes = basis[target] - means.T[pattern]
    curvatures = (basis.T**2 @ chances - means**2).T[pattern]
    return Fit(weights.T, objective - occam, logs[target, pattern], slopes, curvatures)


def _hessian(design: Floats, free: Bools, basis: Floats, chances: Floats, totals: Ints) -> Floats:
    """Of the negative log-likelihood, in the free weights, one contrast after another."""
    used, means = [design if each.all() else design[each] for each in free], basis.T @ chances
    ends = np.cumsum([0, *map(len, used)])
    hessian = np.empty((ends[-1], ends[-1]))
    for a, left in enumerate(used):
        covariances = ((basis.T * basis[:, a]) @ chances - means * means[a]) * totals
        for b, right in enumerate(used[a:], a):
            block = left @ (right * covariances[b]).T
            hessian[ends[a] : ends[a + 1], ends[b] : ends[b + 1]] = block
            hessian[ends[b] : ends[b + 1], ends[a] : ends[a + 1]] = block.T
    return hessian


def _patterns(blocks: list[Features]) -> tuple[Ints, Ints]:
    """One row of each distinct pattern of features, and each row's pattern. Categories have few."""
    key = np.zeros(len(blocks[0].codes))
    for at, (codes, scales, _) in enumerate(blocks):
        key += np.sin(at + 1) * scales * np.sqrt(codes + np.pi + np.cos(at))  # no two sums agree
    distinct, pattern = np.unique(key, return_inverse=True)
    first = np.empty(len(distinct), dtype=np.int64)
    first[pattern] = np.arange(len(key))
    return first, pattern


def _design(blocks: list[Features]) -> Floats:
    """[feature, row]"""
    rows = np.arange(len(blocks[0].codes))
    design, start = np.zeros((sum(block.size for block in blocks), len(rows))), 0
    for codes, scales, size in blocks:
        if size == 1:
            design[start] = scales
        else:
            design[start + codes, rows] = scales
        start += size
    return design


def _by_feature(blocks: list[Regressors], values: list[float]) -> Floats:
    return np.repeat(values, [block.features.size for block in blocks])
