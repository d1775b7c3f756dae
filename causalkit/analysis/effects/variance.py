"""Sampling variance, and the interval of a mixture of estimates."""

from typing import NamedTuple

import numpy as np

from causalkit.arrays import Bools, Floats
from causalkit.data.data import Data
from causalkit.data.groups import compact, group_sums

LEVEL = 0.95  # of an interval, unless another is asked for
# A span that holds a quantile is halved until it is this share of a standard error. A straight
# line through it is then right to a millionth of one.
_NARROW, _MOST_HALVINGS = 0.002, 60


def sampling_variance(data: Data, rows: Bools, influence: Floats) -> tuple[Floats, int]:
    """The sandwich variance of some estimates, and the number of independent units behind it.

    `influence` is [..., row]: how far each of the table's `rows` moves each estimate.
    """
    if data.clusters is not None:
        sums = group_sums(
            influence.reshape(-1, influence.shape[-1]).T, compact(data.clusters[rows])
        )
        influence = (
            sums.T.reshape(*influence.shape[:-1], -1) * (len(sums) / max(len(sums) - 1, 1)) ** 0.5
        )
    return np.vecdot(influence, influence) / data.dependence.worth, influence.shape[-1]


def scale_of(variance: Floats, freedom: Floats | int, level: float = LEVEL) -> Floats:
    """The standard deviation of the normal whose interval is Student's."""
    from scipy.special import ndtri, stdtrit

    stretch = stdtrit(np.maximum(freedom, 1), (1 + level) / 2) / ndtri((1 + level) / 2)
    return np.asarray(np.sqrt(np.maximum(variance, 0)) * stretch)


class Estimates(NamedTuple):
    """Each is [plan, part, target]. The parts are the total, the direct and the indirect."""

    mean: Floats
    scale: Floats


def mixture_interval(
    means: Floats, scales: Floats, weights: Floats, zero: float = 0.0, level: float = LEVEL
) -> Floats:
    """[end, ...]: the interval of a mixture of normals, [normal, ...], and of a share at 0."""
    from scipy.special import ndtr, ndtri

    shape, weights = means.shape[1:], weights / weights.sum() * (1 - zero)
    means, scales = means.reshape(len(means), -1), scales.reshape(len(means), -1)
    tails = np.array([[1 - level], [1 + level]]) / 2
    if len(means) == 1 and not zero:
        return np.asarray(means + scales * ndtri(tails)).reshape(2, *shape)
    exact = zero + weights @ ((scales == 0) & (means == 0))
    own = means + scales * ndtri(tails)[:, None]  # the mixture's quantile lies among these and 0
    narrow = _NARROW * np.where(scales > 0, scales, np.inf).min(axis=0)
    scales = np.maximum(scales, 1e-300)

    def excess(ends: Floats) -> Floats:
        return np.asarray(weights @ ndtr((ends[:, None] - means) / scales) - wanted)

    with np.errstate(over="ignore"):
        wanted = tails - zero / 2
        at_zero = excess(np.zeros_like(own[:, 0]))
        wanted = tails - zero * (at_zero < 0)
        low, high = own.min(axis=1), own.max(axis=1)
        if zero:
            low = np.where(at_zero < 0, 0, np.minimum(low, 0))
            high = np.where(at_zero < 0, np.maximum(high, 0), 0)
        for _ in range(_MOST_HALVINGS):
            if (high - low <= narrow).all():
                break
            short = excess(middle := (low + high) / 2) < 0
            low, high = np.where(short, middle, low), np.where(short, high, middle)
        under, over = -excess(low), excess(high)
    ends = low + (high - low) * np.clip(under / np.maximum(under + over, 1e-300), 0, 1)
    return np.where(np.abs(at_zero) <= exact / 2, 0.0, ends).reshape(2, *shape)
