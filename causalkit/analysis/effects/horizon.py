"""An effect through time: the impulse response of a vector autoregression (Lütkepohl 2005, 3.7).

Every lagged coefficient is estimated, whether or not the graph has its edge, so the interval does
not rest on the search having found each weak link. The graphs say only what precedes the cause
within a step.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from causalkit.analysis.effects.answer import Estimate, Range
from causalkit.analysis.effects.graphs import Graphs
from causalkit.analysis.effects.variance import LEVEL, mixture_interval, sampling_variance, scale_of
from causalkit.analysis.graph_data import refuse_categories
from causalkit.analysis.wording import aligned, figure
from causalkit.arrays import Floats
from causalkit.data.data import Data
from causalkit.errors import DataError, GraphError, OptionError, unknown
from causalkit.graph.lagged import Window
from causalkit.options import check_count
from causalkit.output import printable

MOST_STEPS = 200
_ROWS_A_COEFFICIENT = 3


@attrs.frozen(repr=False)
class Horizon:
    """What follows when one series is raised for one step, and then left to itself.

    Attributes:
        size: How far `cause` is raised.
        steps: The change in `effect` at that step, one step later and so on. Each has an
            `estimate` and a 95% `interval`.
        estimate, interval: Those of the sum over all the steps.

    Example:
        >>> import numpy as np, causalkit as ck
        >>> noise = np.random.default_rng(0).standard_normal((2, 500))
        >>> series = {"rain": noise[0], "river": noise[1] + np.roll(noise[0], 1)}
        >>> found = ck.discover(series, lags=1).effect("rain", "river", horizon=2)
        >>> [round(step.estimate) for step in found.steps]
        [0, 1, 0]
    """

    cause: str
    effect: str
    size: float
    steps: tuple[Estimate, ...]
    estimate: float
    interval: Range

    def to_dict(self) -> dict[str, Any]:
        """The effect as JSON values."""
        whole = Estimate(self.estimate, self.interval).to_dict()
        steps = [each.to_dict() for each in self.steps]
        return {
            "cause": self.cause,
            "effect": self.effect,
            "size": self.size,
            **whole,
            "steps": steps,
        }

    def summary(self) -> str:
        """The effect as text."""
        lead = (
            f"Raising {self.cause} by {self.size:g} for one step changes {self.effect} by "
            f"{Estimate(self.estimate, self.interval)} in all, up to step {len(self.steps) - 1}."
        )
        rows = [[str(at), figure(value), str(ends)] for at, (value, ends) in enumerate(self.steps)]
        table = aligned([["steps later", "estimate", "95% interval"], *rows])
        return "\n".join([printable(lead), "", *table, "", "This takes every link to be a line."])

    __repr__ = summary


def horizon_of(
    data: Data,
    graphs: Graphs,
    cause: str,
    effect: str,
    steps: int,
    size: float = 1.0,
    level: float = LEVEL,
) -> Horizon:
    """`data` has the variables of `graphs`, in their order."""
    check_count("horizon", steps, 0, MOST_STEPS)
    window = Window(data.copies)
    if not window.lags:
        raise OptionError("A horizon needs a search with lags: set lags=, or --lags.")
    if graphs.graph.kind == "pag":
        raise GraphError("An effect over time needs a graph with no hidden causes, not a PAG.")
    for name in (cause, effect):
        if name not in window.series:
            raise GraphError(unknown("series", name, window.series))
    model = _Autoregression(data.select(_needed(data, graphs, window, [cause, effect])), window)
    before = Counter[tuple[str, ...]]()
    for dag, count in graphs.dags.items():
        parents = (graphs.names[at] for at in dag.parents[graphs.at[cause]])
        before[tuple(name for name in parents if name in model.present)] += count
    found = [model.response(cause, effect, given, steps, level) for given in before]
    means, scales = np.stack(found, axis=1)
    shares = np.array([*before.values()]) / before.total()
    ends = np.sort(size * mixture_interval(means, scales, shares, 0.0, level), axis=0)
    *each, whole = (
        Estimate(value, Range(min(low, value), max(high, value)))
        for value, (low, high) in zip(
            (size * shares @ means).tolist(), ends.T.tolist(), strict=True
        )
    )
    return Horizon(cause, effect, size, tuple(each), *whole)


def _needed(data: Data, graphs: Graphs, window: Window, ends: list[str]) -> list[str]:
    """Every variable, or if they cannot all be fitted, the series that lead to the two."""
    names = list(data.names)
    if data.unordered or data.n < _ROWS_A_COEFFICIENT * data.p:
        held, more = set[str](), set(ends)
        while more:
            held |= more
            more = {data.copies.get(x, (x, 0))[0] for x in graphs.paths.upstream(more)} - held
        names = [name for name in names if data.copies.get(name, (name, 0))[0] in held]
        refuse_categories(data.select(names), "An effect over time")
    if data.n < len(names) + 10:
        raise DataError(f"{data.n:,} rows are too few to follow {len(names):,} variables in time.")
    return names


class _Autoregression:
    """The present variables regressed on all the others. Each series is in its own deviations."""

    def __init__(self, data: Data, window: Window) -> None:
        self.data, names = data, data.names
        self.present = [name for name in names if name in window.series]
        past = [name for name in names if name not in window.series]
        self._order = [*map(names.index, self.present + past)]
        own = [names.index(data.copies.get(names[at], (names[at], 0))[0]) for at in self._order]
        self._scale = data.sd[self._order] / data.sd[own]
        both = data.correlation[np.ix_(self._order, self._order)] * np.outer(*[self._scale] * 2)
        p = len(self.present)
        self._inverse = np.linalg.inv(both[p:, p:])
        self._slopes = self._inverse @ both[p:, :p]
        self._noise = both[:p, :p] - both[:p, p:] @ self._slopes
        self._freedom = data.n - len(past) - 1
        # Where each lagged copy is among the series, and its lag; a fixed variable never moves.
        copies = [data.copies.get(name) for name in past]
        self._lag = np.array([each[1] if each else MOST_STEPS + 1 for each in copies])
        self._series = np.array([self.present.index(each[0]) if each else 0 for each in copies])

    @cached_property
    def _rows(self) -> tuple[Floats, Floats]:
        """The residuals, and the past weighted by the inverse of its products."""
        now, past = np.hsplit(self.data.rows[:, self._order] * self._scale, [len(self.present)])
        return now - past @ self._slopes, past @ self._inverse / len(past)

    def response(
        self, cause: str, effect: str, given: Sequence[str], steps: int, level: float
    ) -> Floats:
        """[mean or scale, step]: the effect of a rise of 1 at each step, and then its sum."""
        x, y = self.present.index(cause), self.present.index(effect)
        own = [x, *map(self.present.index, given)]
        inverse = np.linalg.inv(self._noise[np.ix_(own, own)])
        fitted = inverse @ self._noise[own]  # its first row is the impact on each series
        leftover = np.eye(len(self.present))
        leftover[own] -= fitted
        # What each series does after a rise in each, as [step, raised, series].
        paths = np.zeros((steps + 1, *self._noise.shape))
        paths[0], states = np.eye(len(self.present)), np.zeros((steps + 1, len(self._lag)))
        for step in range(1, steps + 1):
            state = paths[np.maximum(step - self._lag, 0), :, self._series].T * (self._lag <= step)
            paths[step], states[step] = state @ self._slopes, fitted[0] @ state
        pulls = paths[:, :, y]
        # The gradients of each step's effect, by the slopes and by the impact.
        by_slopes = np.array([states[: at + 1].T @ pulls[at::-1] for at in range(steps + 1)])
        by_slopes, pulls = (
            np.concatenate([each, each.sum(0)[None]]) for each in (by_slopes, pulls)
        )
        by_impact = pulls @ leftover.T
        variance = np.einsum("sfp,sfp->s", self._inverse @ by_slopes, by_slopes @ self._noise)
        variance += inverse[0, 0] * np.einsum("sp,sp->s", by_impact, by_impact @ self._noise)
        variance, units = variance / self._freedom, self._freedom + 1
        if self.data.has_rows:
            noise, past = self._rows
            influence = np.array([((past @ each) * noise).sum(axis=1) for each in by_slopes])
            influence += noise[:, own] @ inverse[0] / len(noise) * (by_impact @ noise.T)
            robust, units = sampling_variance(self.data, np.ones(len(noise), bool), influence)
            variance = np.maximum(variance, robust * self.data.n / self._freedom)
        # In short series, the correction magnifies the error in a series' own memory once more.
        variance /= self.data.dependence.worth
        scale = scale_of(variance, min(self._freedom, units - 1), level)
        unit = self.data.sd[self._order[y]] / self.data.sd[self._order[x]]
        return np.asarray(np.array([pulls @ fitted[0], scale]) * unit)
