"""A column that is being filled, and the forms in which it predicts others."""

from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import attrs
import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.ranks import normal_quantiles

Form: TypeAlias = Literal["line", "ranks", "levels"]

FEW = 12  # the most values for a logit, whose cost grows with their square. Scales have up to 11
_SKEWED = 0.95  # values correlate less with their normal scores. Exponential ones reach 0.90
_ROWS_PER_VALUE = 5  # fewer, and a number's values are not levels but a small sample
_BINS = 4


class Features(NamedTuple):
    """A block of `size` features, of which each row has one: number `codes`, worth `scales`."""

    codes: Ints
    scales: Floats
    size: int

    def times(self, other: "Features") -> "Features":
        codes = self.codes * other.size + other.codes
        return Features(codes, self.scales * other.scales, self.size * other.size)


@attrs.define(slots=False, eq=False)
class Column:
    """`values` holds NaN until a hole's first draw, and then its latest."""

    values: Floats
    kind: str

    def __attrs_post_init__(self) -> None:
        self.seen = ~np.isnan(self.values)
        self.support, self.counts = np.unique(self.values[self.seen], return_counts=True)
        size, rows = len(self.support), self.counts.sum()
        self.ordered = self.kind != "category" and size > 2
        self.has_levels = not self.ordered or size <= min(FEW, rows / _ROWS_PER_VALUE)

    @cached_property
    def forms(self) -> list[Form]:
        """The first is the one in which it is best predicted."""
        if not self.ordered:
            return [] if len(self.support) < 2 else ["line" if len(self.support) == 2 else "levels"]
        if self.has_levels:
            return ["line", "levels"]
        agreement = np.average(self._line * self._ranks, weights=self.counts)
        return ["ranks", "line"] if agreement < _SKEWED else ["line"]

    def codes(self, rows: Ints | slice) -> Ints:
        """Positions in `support`. An empty cell is 0."""
        values = self.values[rows]
        return np.where(np.isnan(values), 0, np.searchsorted(self.support, values))

    def groups(self, rows: Ints) -> Ints:
        """Its levels, or its quartiles. An empty cell is a group."""
        values = self.values[rows]
        if self.has_levels:
            return np.searchsorted(self.support, values)
        shares = np.arange(1, _BINS + 1) / _BINS
        at = np.searchsorted(self.counts.cumsum(), shares * self.counts.sum())
        return np.searchsorted(np.append(self.support[at[:-1]], np.inf), values)

    def features(self, form: Form, rows: Ints | slice) -> Features:
        """An empty cell has no feature."""
        values = self.values[rows]
        empty = np.isnan(values)
        if form == "levels":
            return Features(self.codes(rows), 1.0 - empty, len(self.support))
        if form == "ranks":
            scales = np.interp(values, self.support, self._ranks)
        else:
            scales = (values - self.support[0]) * self.slope + self._line[0]
        scales[empty] = 0
        return Features(np.zeros(len(values), dtype=np.int64), scales, 1)

    @cached_property
    def slope(self) -> float:
        """Of the form "line", for each unit of the values."""
        return float((self._line[-1] - self._line[0]) / (self.support[-1] - self.support[0]))

    @cached_property
    def _line(self) -> Floats:
        unit = (self.support - self.support[0]) / (self.support[-1] - self.support[0])
        if self.ordered:
            return self._standardised(unit)
        centred: Floats = unit - np.average(unit, weights=self.counts)  # a rare flag stays small
        return centred

    @cached_property
    def _ranks(self) -> Floats:
        middles = (self.counts.cumsum() - self.counts / 2) / self.counts.sum()
        return self._standardised(normal_quantiles(middles))

    def _standardised(self, scores: Floats) -> Floats:
        centred = scores - np.average(scores, weights=self.counts)
        scaled: Floats = centred / np.sqrt(np.average(centred**2, weights=self.counts))
        return scaled
