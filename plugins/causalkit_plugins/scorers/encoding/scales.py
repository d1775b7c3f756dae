"""Choosing the scale on which a skewed column is linear: its own, or one nearer the logarithm."""

import math
from collections.abc import Sequence

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.scorers.encoding.column import Column, Scale
from causalkit_plugins.scorers.thinning import thinned

_SHIFTS = (4.0, 1.0, 1 / 4, 1 / 16)  # of the logarithm, in typical distances from the column's end
_SKEWED = 0.5  # under this, the scales correlate above 0.98 and the choice is idle
_MOST_ROWS = 5000  # enough to tell five scales apart


def rescaled(columns: Sequence[Column]) -> list[Column]:
    """Each skewed column on the scale that saves the most nits, summed over its relations.

    This is Breiman and Friedman's (1985) criterion, on a grid of shifted logarithms. A relation
    counts only if the two columns' ranks show it, so that no pair of outliers decides. A
    column with no relation takes its most symmetric scale.
    """
    rows = thinned(len(columns[0].values), _MOST_ROWS)
    grids = [_candidates(each) for each in columns]
    if all(len(each) == 1 for each in grids):
        return list(columns)
    blocks, ranked = [], []
    for column, grid in zip(columns, grids, strict=True):
        values = column.values[rows]
        if column.unordered:
            ranked.append(_unit(column.features(values)[:, : 0 if column.wide else None]))
            blocks.append(ranked[-1])
        else:
            ranked.append(_unit(ck.normal_scores(values[:, None])))
            blocks.append(np.hstack([_unit(each(values)[:, None]) for each in grid]))
    n, found = len(ranked[0]), list(columns)
    for at in (at for at, each in enumerate(grids) if len(each) > 1):
        saved = np.zeros(len(grids[at]))
        for other, column in enumerate(columns):
            price = ranked[other].shape[1] * math.log(n) / 2 + math.log(len(columns))
            if other != at and n / 2 * np.square(ranked[at].T @ ranked[other]).sum() > price:
                shared = np.square(blocks[at].T @ blocks[other])
                best = shared.sum(axis=1) if column.unordered else shared.max(axis=1)
                saved -= n / 2 * np.log1p(ck.LEAST_VARIANCE - np.minimum(best, 1))
        saved -= abs((blocks[at] ** 3).sum(axis=0)) * n**0.5  # the skewness, as a nit or so
        found[at] = attrs.evolve(columns[at], scale=grids[at][int(saved.round(6).argmax())])
    return found


def _candidates(column: Column) -> list[Scale]:
    if column.unordered or column.numeric or column.kind != "number":
        return [Scale()]
    centred = column.values - column.values.mean()
    skew = np.mean(centred**3) / np.mean(centred**2) ** 1.5
    if abs(skew) < _SKEWED:
        return [Scale()]
    end = column.distinct[0 if skew > 0 else -1]
    unit = float(np.median(column.values[column.values != end] - end))
    return [Scale(), *(Scale(end - shift * unit, unit) for shift in _SHIFTS)]


def _unit(features: ck.Floats) -> ck.Floats:
    """An orthonormal basis of what varies in the features."""
    basis, sizes, _ = np.linalg.svd(features - features.mean(axis=0), full_matrices=False)
    return np.asarray(basis * (sizes > 1e-9 * sizes.max(initial=0)))
