"""From each plan's estimates to one answer."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from causalkit.analysis.effects.answer import ZERO, Estimate, Range
from causalkit.analysis.effects.plans import AdjustmentPlan
from causalkit.analysis.effects.variance import Estimates, mixture_interval
from causalkit.graph.draws import thinned

# The share of graphs with the other direction, in which the effect is 0. Under the first bound it
# is only mentioned; from there the interval allows for it; past the second the estimate is 0 too.
IN_DOUBT, _LIKELY_REVERSED = 0.15, 2 / 3


class Pooled(NamedTuple):
    totals: list[Estimate]  # of each target
    parts: dict[str, Estimate]  # of the first
    if_first: Estimate | None


def fewer(plans: Counter[AdjustmentPlan], most: int) -> Counter[AdjustmentPlan]:
    """At most so many plans, with about the same mixture."""
    if len(plans) <= most:
        return plans
    ranked, weights = zip(*plans.most_common(), strict=True)
    return +Counter(dict(zip(ranked, thinned(weights, most).tolist(), strict=True)))


def pooled(
    found: Estimates, weights: Sequence[int], first: float, split: bool, level: float
) -> Pooled:
    """`found` supposes that the cause comes first, as it does with the probability `first`."""
    shares = np.array(weights) / sum(weights)
    means, scales = (np.hstack([each[:, 0], each[:, 1:, 0]]) for each in found)
    centre = shares @ means
    supposing = ends = mixture_interval(means, scales, shares, 0.0, level)
    if 1 - first >= IN_DOUBT:
        ends = mixture_interval(means, scales, shares, 1 - first, level)
    values = centre * (1 - first <= _LIKELY_REVERSED) + 0.0
    *totals, direct, indirect = map(_estimate, values.tolist(), *ends.tolist())
    if_first = _estimate(float(centre[0]), *supposing[:, 0].tolist())
    return Pooled(totals, {"direct": direct, "indirect": indirect} if split else {}, if_first)


def beyond_chance(found: Estimate) -> float:
    """An estimate shrunk by its margin of error, so that a vague one cannot top a ranking."""
    margin = (found.interval.high - found.interval.low) / 2
    return math.copysign(math.sqrt(max(found.estimate**2 - margin**2, 0)), found.estimate)


def nothing(targets: int) -> Pooled:
    zero = Estimate(0.0, ZERO)
    return Pooled([zero] * targets, {"direct": zero, "indirect": zero}, None)


def _estimate(value: float, low: float, high: float) -> Estimate:
    return Estimate(value, Range(min(low, value) + 0.0, max(high, value) + 0.0))
