"""The rows of a table with the means of many groups taken out."""

import attrs
import numpy as np

from causalkit.arrays import Bools, Floats
from causalkit.data.cases import Cases
from causalkit.data.groups import Projection, compact, group_means, steady_within

# Up to here the groups' dummies are columns like any other, which EM fits exactly.
_MOST_DUMMIES = 50
_ROUNDS = 3  # each shrinks the error in a group's mean by the share of its cells that are missing


def has_many_groups(cases: Cases) -> bool:
    """Whether the groups are too many for dummies, or some columns are constant within them."""
    if cases.groups is None or cases.totals:
        return False
    return bool(cases.groups.max() >= _MOST_DUMMIES or _fixed(cases).any())


def within_groups(cases: Cases) -> tuple[Cases, Floats, float]:
    """The rows, which then need no adjusting; the share of variance that each column keeps; and the
    share of the rows that it cost.

    A column that is constant within each subject stays, and so does what it explains of the
    subjects' means. A regression then gives slopes within subjects for the columns that vary, and
    between subjects for the others (Hausman and Taylor 1981).
    """
    values, fixed = cases.values().astype(float), _fixed(cases)
    centre, scale = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
    values = (values - centre) / scale
    given = Projection(len(values), cases.groups)
    means = _means(values, given)
    if fixed.any():
        means = Projection(len(values), None, np.nan_to_num(values[:, fixed])).residuals(means)
    left = np.where(fixed, values, values - means)
    rest = attrs.evolve(cases.holding(centre + scale * left), groups=None)
    return rest, np.nanvar(left, axis=0), (given.rank - 1) / len(values)


def _fixed(cases: Cases) -> Bools:
    values, subjects = cases.values(), cases.dependence.subjects
    if subjects is None:
        return np.zeros(values.shape[1], dtype=bool)
    return steady_within(values, subjects)


def _means(values: Floats, given: Projection) -> Floats:
    """What the groups predict, with each hole counted as what the rest of its row predicts."""
    holes = np.isnan(values)
    if not holes.any():
        return values - given.residuals(values)
    from causalkit.data.views.em import Gaussian

    codes = compact(given.widest)
    means = np.nan_to_num(group_means(values, codes))[codes]
    for _ in range(_ROUNDS):
        left = values - means
        spread = np.nanstd(left, axis=0)
        varies = spread > 1e-6
        standard, filled = left[:, varies] / spread[varies], np.nan_to_num(left)
        if varies.any():
            guess = Gaussian.fit(standard).completed(standard, np.zeros(standard.shape))
            filled[:, varies] = guess * spread[varies]
        means = means + filled - given.residuals(means + filled)
    return means
