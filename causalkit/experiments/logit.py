"""Where a discrete child's logit model changes: by new intercepts, or by losing its parents."""

import math

import numpy as np

from causalkit.arrays import Bools, Floats, Ints
from causalkit.experiments.design import Design
from causalkit.experiments.regression import COMMON_KIND, CUT, SHIFTED, Verdict

_RIDGE = 0.1  # the prior precision of a slope on a standardised feature: it only keeps fits finite
_FLOOR = 1e-3  # of any probability, so that no one row is proof of a change
_MOST_WORK = 20_000_000  # rows times the square of the parameters, in one of Newton's steps
_MOST_ROUNDS, _MOST_STEPS = 5, 10


def weigh_logit(
    features: Floats, classes: Ints, design: Design, child: int
) -> tuple[float, Verdict]:
    """The cost of a family with its changes, and those. Rows are in the design's order."""
    from scipy.special import gammaln

    counts, prices, starts = design.counts, design.prices[child], design.starts[:-1]
    seen = np.eye(levels := int(classes.max()) + 1)[classes]
    tallies = np.add.reduceat(seen, starts)
    cut = gammaln(counts + levels / 2) - math.lgamma(levels / 2)
    cut -= (gammaln(tallies + 0.5) - math.lgamma(0.5)).sum(axis=1)
    rows = np.column_stack([np.ones(len(features)), features])
    slopes, changed = np.zeros((rows.shape[1], levels - 1)), prices < 0
    changed[-1] &= not changed.all()
    costs = []
    for _ in range(_MOST_ROUNDS):
        shared = np.flatnonzero(~changed[design.codes])
        shared = shared[:: -(-len(shared) * (slopes.size + 30) ** 2 // _MOST_WORK)]
        slopes = _fitted(rows[shared], seen[shared], slopes)
        chances = _chances(rows @ slopes) * (1 - _FLOOR) + _FLOOR / levels
        same = -np.add.reduceat(np.log((chances * seen).sum(axis=1)), starts)
        shifted = _shifted(chances, seen, tallies, design)
        shifted += (levels - 1) / 2 * np.log1p(counts)
        own = np.minimum(cut, shifted) + COMMON_KIND + prices
        costs.append(float(np.where(changed, own, same).sum()) + 1.5 * slopes.size)
        if (wanted := _wanted(same - own, changed)) is None:
            break
        changed = wanted
    kinds = np.where((cut < shifted) & (features.shape[1] > 0), CUT, SHIFTED)
    odds = np.where(changed, same - own, np.minimum(same - own, 0))
    return costs[-1], Verdict(kinds, odds, np.zeros(len(counts)), costs[0] - costs[-1])


def _wanted(odds: Floats, changed: Bools) -> Bools | None:
    """The changes that pay, with the clearest new ones. None if those are the same."""
    wanted = odds > np.where(changed, 0, max(odds[~changed].max() / 2, 0))
    wanted[np.where(changed, np.inf, odds).argmin()] &= not wanted.all()
    return None if (wanted == changed).all() else wanted


def _chances(logits: Floats) -> Floats:
    """The first class has the logit 0."""
    whole = np.column_stack([np.zeros(len(logits)), logits])
    odds = np.exp(whole - whole.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _fitted(rows: Floats, seen: Floats, slopes: Floats) -> Floats:
    """By Newton's method, in steps that move no row's logit far."""
    for _ in range(_MOST_STEPS if slopes.size else 0):
        chances = _chances(rows @ slopes)[:, 1:]
        gradient = rows.T @ (seen[:, 1:] - chances) - _RIDGE * slopes
        spread = (chances[:, :, None] * rows[:, None, :]).reshape(len(rows), -1)
        curvature, width = _RIDGE * np.eye(slopes.size) - spread.T @ spread, rows.shape[1]
        for at in range(0, slopes.size, width):
            curvature[at : at + width, at : at + width] += rows.T @ spread[:, at : at + width]
        step = np.linalg.solve(curvature, gradient.T.ravel()).reshape(-1, width).T
        slopes = slopes + step / max(np.quantile(np.abs(rows @ step), 0.99) / 4, 1)
        if (gradient * step).sum() < 0.1:  # twice the nits that the step should gain
            break
    return slopes


def _shifted(chances: Floats, seen: Floats, tallies: Floats, design: Design) -> Floats:
    """Each environment's cost with intercepts of its own, fitted by iterative scaling."""
    starts, codes = design.starts[:-1], design.codes
    for _ in range(_MOST_STEPS):
        chances = chances * ((tallies + 0.5) / (np.add.reduceat(chances, starts) + 0.5))[codes]
        chances /= chances.sum(axis=1, keepdims=True)
    return np.asarray(-np.add.reduceat(np.log((chances * seen).sum(axis=1)), starts))
