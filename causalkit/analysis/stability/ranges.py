"""The range of a total effect over resamples, each with its own graph and coefficients."""

from collections.abc import Iterable
from functools import partial

import attrs
import numpy as np

from causalkit.analysis.effects import Estimator, Graphs, Range
from causalkit.analysis.stability.resamples import Resampler
from causalkit.data.data import Data
from causalkit.errors import DataError, GraphError
from causalkit.graph.graph import Graph
from causalkit.options import check_share
from causalkit.output import printable


@attrs.frozen(repr=False)
class EffectRange:
    """A stability range, in the data's units. It is no confidence interval."""

    cause: str
    effect: str
    low: float
    high: float
    level: float
    answered: float  # the share of the resamples whose graph identifies the effect or its range

    def __repr__(self) -> str:
        text = (
            f"Total effect of {self.cause} on {self.effect}: {Range(self.low, self.high)} "
            f"({self.level * 100:g}% stability range)."
        )
        if self.answered < 1:
            text += f" It rests on the {self.answered:.0%} of the resamples that give an answer."
        return printable(text)


def _total(graphs: Graphs, cause: str, effect: str, data: Data) -> Range:
    return Estimator(data, graphs).total(cause, effect)


def effect_range(
    resampler: Resampler, graphs: Iterable[Graph], cause: str, effect: str, level: float
) -> EffectRange:
    """From a low quantile of each resample's least effect to a high quantile of its greatest."""
    check_share("level", level)
    ends, refusals = [], []
    for index, graph in enumerate(graphs):
        estimate = partial(_total, Graphs(graph), cause, effect)
        try:
            whole, part = estimate(resampler.data), resampler.apply(index, estimate)
        except (DataError, GraphError) as error:  # not identified, or too few rows
            refusals.append(error)
            continue
        # A subsample shares its rows with the table, so it strays less than a new table would.
        centre = np.array([whole.low, whole.high])
        ends.append(np.sort(centre + resampler.scheme.stretch * ([part.low, part.high] - centre)))
    total = len(ends) + len(refusals)
    if len(refusals) > len(ends):
        raise type(refusals[0])(
            f"{len(refusals)} of the {total} resamples give no answer. In the first: {refusals[0]}"
        )
    lows, highs = np.transpose(ends)
    # Of the usual quantiles, only this one is unbiased for the share that lies beyond it.
    low = np.quantile(lows, (1 - level) / 2, method="weibull")
    high = np.quantile(highs, (1 + level) / 2, method="weibull")
    return EffectRange(cause, effect, float(low), float(high), level, len(ends) / total)
