"""Several fillings of the holes among some features, so that an interval can allow for them.

Dummies, curves and products are each "just another variable" of a joint normal (von Hippel 2009).
That keeps a regression on them consistent whatever their true distribution, if cells are missing
completely at random; for straight lines, missing at random is enough.
"""

import math

import numpy as np

from causalkit.arrays import Floats

# With half the information missing, more than the most would narrow an interval by under 3%. With
# 40 for each share of incomplete rows, chance moves an estimate by a sixth of its standard error.
_FEWEST, _MOST, _PER_SHARE = 4, 16, 40
_SPACING = 2  # sweeps between two fillings
_RIDGE = 1e-7  # of standardised features, for those that others determine


def filling_count(incomplete: float) -> int:
    """How many fillings suit this share of rows with a hole (White, Royston and Wood 2011)."""
    return min(max(math.ceil(_PER_SHARE * incomplete), _FEWEST), _MOST)


def fillings(features: Floats) -> list[Floats]:
    """Draws of the cells that are NaN, in row order, by data augmentation (Tanner and Wong 1987).

    Each sweep takes its mean and covariance from a Bayesian bootstrap of the filled rows.
    """
    holes, rng = np.isnan(features), np.random.default_rng(0)
    filled, seen = np.where(holes, 0, features), len(holes) - holes.sum(axis=0)
    centre = filled.sum(axis=0) / seen
    filled = np.where(holes, 0, filled - centre)
    spread = np.sqrt(np.square(filled).sum(axis=0) / seen)
    spread[spread == 0] = 1
    filled /= spread
    incomplete = holes.any(axis=1)
    complete, filled, holes = filled[~incomplete], filled[incomplete], holes[incomplete]
    filled[holes] = rng.standard_normal(holes.sum())
    counts, groups = holes.sum(axis=1), []
    for count in np.unique(counts).tolist():
        rows = np.flatnonzero(counts == count)
        places = np.nonzero(holes[rows])[1].reshape(-1, count)
        patterns, which = np.unique(places, axis=0, return_inverse=True)
        groups.append((rows[:, None], places, patterns, which.ravel()))
    found, wanted = list[Floats](), filling_count(incomplete.mean())
    burn_in = wanted + wanted // 4  # the more is missing, the slower the chain forgets its start
    for sweep in range(burn_in + wanted * _SPACING):
        weights = np.split(rng.dirichlet(np.ones(len(features))), [len(filled)])
        mean = weights[0] @ filled + weights[1] @ complete
        covariance = _RIDGE * np.eye(len(mean)) - np.outer(mean, mean)
        for part, own in zip((filled, complete), weights, strict=True):
            weighted = part * np.sqrt(own)[:, None]
            covariance += weighted.T @ weighted
        root = np.linalg.inv(np.linalg.cholesky(covariance))
        precision = root.T @ root
        # The noise has the precision as its covariance, so solving gives it the conditional one.
        pulls = (filled - mean) @ precision + rng.standard_normal(filled.shape) @ root
        for at, places, patterns, which in groups:
            inverses = np.linalg.inv(precision[patterns[:, :, None], patterns[:, None, :]])
            filled[at, places] -= np.einsum("ijk,ik->ij", inverses[which], pulls[at, places])
        if sweep >= burn_in and (sweep - burn_in) % _SPACING:
            found.append((filled * spread + centre)[holes])
    return found
