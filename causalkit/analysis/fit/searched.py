"""The fit of a graph on the rows that chose it."""

import math
from collections import Counter
from functools import cached_property

import attrs
import numpy as np

from causalkit.analysis.effects.answer import Range
from causalkit.analysis.effects.variance import LEVEL, scale_of
from causalkit.analysis.fit.fitted import Fit, ends_of
from causalkit.analysis.fit.linear import ByArrow
from causalkit.arrays import Floats

_TAIL, _Z = (1 - LEVEL) / 2, 1.959963984540054
_FAR = 6.0  # standard errors past the bar, from where passing it was certain
_HALVINGS = 30


@attrs.frozen(slots=False, eq=False, repr=False)
class SearchedFit(Fit):
    """A `Fit` whose graph a search found in the same rows. `Result.fit` makes one."""

    @cached_property
    def intervals(self) -> ByArrow[Range]:
        """Each coefficient's 95% interval, given that its link looked strong enough to keep."""
        if not (arrows := list(self.coefficients)):
            return ByArrow()
        values, errors = (
            np.array([*x.values()]) for x in (self.coefficients, self.standard_errors)
        )
        parents = Counter(effect for _, effect in arrows)
        freedom = np.array([self.n - parents[effect] - 1.0 for _, effect in arrows])
        scales = np.copysign(np.maximum(scale_of(errors**2, freedom), 1e-300), values)
        # Twice BIC's price for a link, which is the highest bar that searches commonly set.
        inner = scales * least_mean(values / scales, math.sqrt(2 * math.log(self.n)))
        ends = np.sort([inner, values + _Z * scales], axis=0).T.tolist()
        return ByArrow((arrow, Range(*each)) for arrow, each in zip(arrows, ends, strict=True))

    def _caveat(self) -> str:
        allowance = (
            "Each coefficient's 95% interval allows for the search having kept only the links that "
            "look strong. "
        )
        flattery = "These rows chose the graph, so the indices flatter it."
        return allowance * bool(self.coefficients) + flattery

    def _spread(self) -> dict[str, ByArrow[float]]:
        return ends_of(self.intervals)


def least_mean(z: Floats, bar: float) -> Floats:
    """The lower confidence limit of a unit normal's mean, from `z`, given that |z| passed `bar`.

    It inverts the truncated normal (Zhong and Prentice 2008). A lower `z` is taken as its own bar.
    """
    from scipy.special import ndtr

    bars, near = np.minimum(z, bar), np.minimum(z, bar + _FAR)
    low, high = np.full(len(z), -_Z), near
    for _ in range(_HALVINGS):
        mean = (low + high) / 2
        short = ndtr(mean - near) < _TAIL * (ndtr(mean - bars) + ndtr(-mean - bars))
        low, high = np.where(short, mean, low), np.where(short, high, mean)
    return np.asarray(low + z - near)
