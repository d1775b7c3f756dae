"""Several fillings of the holes among some features, so that an interval can allow for them.

Dummies, curves and products are each "just another variable" of a joint normal (von Hippel 2009).
That keeps a regression on them consistent whatever their true distribution, if cells are missing
completely at random; for straight lines, missing at random is enough.
"""

import numpy as np

from causalkit.arrays import Floats

FILLINGS = 16  # with half the information missing, more would narrow an interval by under 3%
_BURN_IN, _SPACING = 20, 2
_RIDGE = 1e-7  # of standardised features, for those that others determine


def fillings(features: Floats) -> list[Floats]:
    """Draws of the cells that are NaN, in row order, by data augmentation (Tanner and Wong 1987).

    Each sweep takes its mean and covariance from a Bayesian bootstrap of the filled rows.
    """
    holes, rng = np.isnan(features), np.random.default_rng(0)
    centre, spread = np.nanmean(features, axis=0), np.nanstd(features, axis=0)
    spread[spread == 0] = 1
    filled = np.where(holes, rng.standard_normal(holes.shape), (features - centre) / spread)
    counts, groups = holes.sum(axis=1), []
    for count in np.unique(counts[counts > 0]).tolist():
        rows = np.flatnonzero(counts == count)
        places = np.nonzero(holes[rows])[1].reshape(-1, count)
        patterns, which = np.unique(places, axis=0, return_inverse=True)
        groups.append((rows[:, None], places, patterns, which.ravel()))
    found = []
    for sweep in range(_BURN_IN + FILLINGS * _SPACING):
        weights = rng.dirichlet(np.ones(len(filled)))
        gaps = filled - weights @ filled
        covariance = gaps.T @ (gaps * weights[:, None]) + _RIDGE * np.eye(len(centre))
        root = np.linalg.inv(np.linalg.cholesky(covariance))
        precision = root.T @ root
        # The noise has the precision as its covariance, so solving gives it the conditional one.
        pulls = gaps @ precision + rng.standard_normal(gaps.shape) @ root
        for at, places, patterns, which in groups:
            inverses = np.linalg.inv(precision[patterns[:, :, None], patterns[:, None, :]])
            filled[at, places] -= np.einsum("ijk,ik->ij", inverses[which], pulls[at, places])
        if sweep >= _BURN_IN and sweep % _SPACING:
            found.append((filled * spread + centre)[holes])
    return found
