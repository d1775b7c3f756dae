"""The functions of one column from which its curves are made."""

from collections.abc import Callable
from typing import TypeAlias

import attrs
import numpy as np

import causalkit as ck

Features: TypeAlias = Callable[[ck.Floats], ck.Floats]  # one row for each value

ORDERS = 5  # of the polynomials for interactions: up to 19 products of a pair
_QUANTILES = np.linspace(0, 1, 33)  # that outline a column


@attrs.frozen(eq=False)
class Polyline:
    """An increasing, piecewise linear function, constant beyond its ends."""

    x: ck.Floats
    y: ck.Floats

    def __call__(self, values: ck.Floats) -> ck.Floats:
        return np.asarray(np.interp(values, self.x, self.y))

    def inverse(self, heights: ck.Floats) -> ck.Floats:
        return np.asarray(np.interp(heights, self.y, self.x))


def position(values: ck.Floats) -> Polyline:
    """From 0 to 1, half by rank and half by value, so that the bulk and the tails both get room."""
    points, where = np.unique(np.quantile(values, _QUANTILES), return_inverse=True)
    ranks = np.bincount(where, _QUANTILES) / np.bincount(where)
    both = sum((each - each[0]) / max(each[-1] - each[0], 1e-300) for each in (points, ranks))
    return Polyline(points, np.asarray(both) / 2)


def polynomials(place: Polyline) -> Features:
    """Of a column's `position`. They are bounded, so that no outlying row decides."""
    return lambda new: (2 * place(new)[:, None] - 1) ** np.arange(1, ORDERS + 1)


def curves(values: ck.Floats, place: Polyline, count: int) -> Features:
    """The linear term, then up to `count` cubic splines with knots by `place`, smoothest first.

    These are Demmler and Reinsch's (1975) eigenfunctions, under Eilers and Marx's (1996) penalty on
    second differences. So any leading few make a smooth curve.
    """
    inner = np.unique(place.inverse(np.linspace(0, 1, max(count, 2))))
    knots = np.pad(inner, 3, mode="edge")
    splines = _cubic_splines(knots, values)
    gram = splines.T @ splines / len(values)
    # The coefficients of a constant and of the linear term, which the curves must leave out.
    straight = np.vander((knots[1:-3] + knots[2:-2] + knots[3:-1]) / 3 - values.mean(), 2)
    rest = np.linalg.qr(gram @ straight, mode="complete").Q[:, 2:]
    sizes, axes = np.linalg.eigh(rest.T @ gram @ rest)
    kept = sizes > 1e-9
    white = rest @ (axes[:, kept] / np.sqrt(sizes[kept]))
    nonlinear = np.diff(white, 2, axis=0)
    weights = white @ np.linalg.eigh(nonlinear.T @ nonlinear).eigenvectors[:, :count]
    return lambda new: np.column_stack([new, _cubic_splines(knots, new) @ weights])


def _cubic_splines(knots: ck.Floats, values: ck.Floats) -> ck.Floats:
    """By de Boor's recursion. Beyond the knots they keep their last heights."""
    x = np.clip(values, knots[0], knots[-1])
    span = np.clip(knots.searchsorted(x, side="right") - 1, 3, len(knots) - 5)
    heights = [np.ones(len(x))]
    for degree in range(1, 4):
        raised = [np.zeros(len(x))]
        for j, height in enumerate(heights):
            left, right = knots[span + j + 1 - degree], knots[span + j + 1]
            rising = height * (x - left) / (right - left)
            raised[-1] += height - rising
            raised.append(rising)
        heights = raised
    splines = np.zeros((len(x), len(knots) - 4))
    for j, height in enumerate(heights):
        splines[np.arange(len(x)), span + j - 3] = height
    return splines
