"""Sampling variance, and the interval of a mixture of estimates."""

from typing import NamedTuple

import numpy as np

from causalkit.arrays import Bools, Floats
from causalkit.data.data import Data
from causalkit.data.groups import compact, group_sums

_TAIL = 0.025
_HALVINGS = 30  # of the span that holds a quantile


def sampling_variance(data: Data, rows: Bools, influence: Floats) -> tuple[Floats, int]:
    """The sandwich variance of some estimates, and the number of independent units behind it.

    `influence` is [row, ...]: how far each of the table's `rows` moves each estimate.
    """
    if data.clusters is not None:
        sums = group_sums(influence.reshape(len(influence), -1), compact(data.clusters[rows]))
        influence = (
            sums.reshape(-1, *influence.shape[1:]) * (len(sums) / max(len(sums) - 1, 1)) ** 0.5
        )
    return np.einsum("i...,i...->...", influence, influence) / data.dependence.worth, len(influence)


def scale_of(variance: Floats, freedom: Floats | int) -> Floats:
    """The standard deviation of the normal whose 95% interval is Student's."""
    from scipy.special import ndtri, stdtrit

    stretch = stdtrit(np.maximum(freedom, 1), _TAIL) / ndtri(_TAIL)
    return np.asarray(np.sqrt(np.maximum(variance, 0)) * stretch)


class Estimates(NamedTuple):
    """Each is [plan, part, target]. The parts are the total, the direct and the indirect."""

    mean: Floats
    scale: Floats


def mixture_interval(means: Floats, scales: Floats, weights: Floats, zero: float = 0.0) -> Floats:
    """[end, ...]: the 95% interval of a mixture of normals, [normal, ...], and of a share at 0."""
    from scipy.special import ndtr, ndtri

    shape, weights = means.shape[1:], weights / weights.sum() * (1 - zero)
    means, scales = means.reshape(len(means), -1), scales.reshape(len(means), -1)
    tails = np.array([[_TAIL], [1 - _TAIL]])
    if len(means) == 1 and not zero:
        return np.asarray(means + scales * ndtri(tails)).reshape(2, *shape)
    exact = zero + weights @ ((scales == 0) & (means == 0))
    scales = np.maximum(scales, 1e-300)

    def below(ends: Floats) -> Floats:
        with np.errstate(over="ignore"):
            shares: Floats = weights @ ndtr((ends[:, None] - means) / scales)
        return np.asarray(shares + zero * (1 + np.sign(ends)) / 2)

    low = np.tile(np.minimum((means - 2 * scales).min(axis=0), 0), (2, 1))
    high = np.tile(np.maximum((means + 2 * scales).max(axis=0), 0), (2, 1))
    at_zero = np.abs(below(np.zeros_like(low)) - tails) <= exact / 2
    for _ in range(_HALVINGS):
        short = below(middle := (low + high) / 2) < tails
        low, high = np.where(short, middle, low), np.where(short, high, middle)
    return np.where(at_zero, 0.0, (low + high) / 2).reshape(2, *shape)
