"""One column as codes to count, and as features to regress on."""

from collections.abc import Sequence
from functools import cache, cached_property

import attrs
import numpy as np

import causalkit as ck

FEW_VALUES = 12  # enough for a scale of 0 to 10, or for months
MOST_CONTRASTS = 24  # a category with more levels is too wide for a logit model
# Once one value fills half of a column, a few rows carry its variance, and a correlation with
# another such column is far from Gaussian: one shared row can make it 1.
_SPIKE = 0.5
_ROWS_A_BIN = 20  # the fewest, beside the spike, for which a cut is worth its parameters
# A regression on bins with fewer rows than this can fit them exactly, by coincidence.
_LEAST_ROWS = 5
COARSE_BINS = 3  # the fewest that show a nonlinear effect
_FINE_BINS = 6  # beside the spike; they keep over 90% of what a Gaussian value says


@cache
def contrasts(levels: int) -> ck.Floats:
    """Helmert's orthonormal contrasts. A round prior on them treats every level alike."""
    k = np.arange(1, levels)
    rows = np.arange(levels)[:, None]
    return np.asarray(((rows < k) - k * (rows == k)) / np.sqrt(k * (k + 1.0)))


@attrs.frozen
class Scale:
    """An increasing transform: the logarithm of the distance from `origin`, if there is one."""

    origin: float | None = None
    unit: float = 1.0  # negative if the values lie below the origin

    def __call__(self, values: ck.Floats) -> ck.Floats:
        if self.origin is None:
            return values
        distances = np.maximum((values - self.origin) / self.unit, ck.LEAST_VARIANCE)
        return np.asarray(np.sign(self.unit) * np.log(distances))

    def inverse(self, scaled: ck.Floats) -> ck.Floats:
        if self.origin is None:
            return scaled
        return np.asarray(self.origin + self.unit * np.exp(np.sign(self.unit) * scaled))

    def log_slopes(self, values: ck.Floats) -> ck.Floats:
        return np.zeros(len(values)) if self.origin is None else -np.log(abs(values - self.origin))


@attrs.frozen(slots=False, eq=False)
class Column:
    """A complete column, with its distinct values in rising order and their counts."""

    values: ck.Floats
    distinct: ck.Floats
    counts: ck.Ints
    kind: str
    numeric: bool  # the user declared it so
    scale: Scale = Scale()  # on which it acts, and is acted on, linearly

    @classmethod
    def of(cls, values: ck.Floats, kind: str, numeric: bool) -> "Column":
        if kind == "number":
            distinct, counts = np.unique(values, return_counts=True)
            return cls(values, distinct, counts, kind, numeric)
        counts = np.bincount(values.astype(np.int64))
        return cls(values, np.flatnonzero(counts).astype(float), counts[counts > 0], kind, numeric)

    @cached_property
    def unordered(self) -> bool:
        return not self.numeric and (self.kind == "category" or len(self.distinct) <= 2)

    @cached_property
    def tabled(self) -> bool:
        """Whether it is counted in contingency tables, as no Gaussian describes it even roughly."""
        return self.unordered or (
            not self.numeric and self.counts.max() > _SPIKE * len(self.values)
        )

    @cached_property
    def exact_codes(self) -> bool:
        """Whether each of its values has a code of its own among the `fine` ones."""
        few = len(self.distinct) <= min(FEW_VALUES, len(self.values) / 2)
        return self.unordered or (few and not self.numeric)

    @property
    def discrete(self) -> bool:
        return self.tabled or self.exact_codes

    @property
    def wide(self) -> bool:
        """Whether it is a category of too many levels to regress on."""
        return self.unordered and len(self.distinct) > MOST_CONTRASTS + 1

    # Codes. A cut parts the values up to it from those above.

    @cached_property
    def coarse(self) -> ck.Floats:
        """The cuts of a tabled column."""
        cuts = self.cuts(COARSE_BINS)
        return cuts if self.unordered else self._pooled(cuts)

    @cached_property
    def fine(self) -> ck.Floats:
        """The cuts of a discrete column."""
        return self.distinct[:-1] if self.exact_codes else self._around_spike(_FINE_BINS)

    def cuts(self, bins: int) -> ck.Floats:
        """Into at most so many bins of about equal counts. Unordered levels all stay apart."""
        if self.unordered or len(self.distinct) <= bins:
            return self.distinct[:-1]
        if self.tabled:
            return self._around_spike(bins - 1)
        shares = self.counts.cumsum()[:-1] / len(self.values)
        targets = np.arange(1, bins) / bins
        nearest = abs(shares[:, None] - targets).round(9).argmin(axis=0)
        return np.asarray(self.distinct[np.unique(nearest)])

    def _around_spike(self, bins: int) -> ck.Floats:
        mode = int(self.counts.argmax())
        rest = np.where(np.arange(len(self.counts)) == mode, 0, self.counts).cumsum()
        bins = max(min(bins, rest[-1] // _ROWS_A_BIN), 1)
        cuts = np.union1d(rest.searchsorted(np.arange(1, bins) * rest[-1] / bins), [mode - 1, mode])
        return np.asarray(self.distinct[cuts[(cuts >= 0) & (cuts < len(self.distinct) - 1)]])

    def _pooled(self, cuts: ck.Floats) -> ck.Floats:
        """With each bin of very few rows joined to its smaller neighbour, while three remain."""
        while len(cuts) > 1:
            sizes = np.bincount(cuts.searchsorted(self.distinct), self.counts)
            if sizes[least := int(sizes.argmin())] >= _LEAST_ROWS:
                break
            below, _, above = np.pad(sizes, 1, constant_values=np.inf)[least : least + 3]
            cuts = np.delete(cuts, least - int(below <= above))
        return cuts

    @cached_property
    def _steps(self) -> ck.Floats:
        """The cuts between the values that may each have an effect of their own."""
        return self._pooled(self.fine)

    def codes(self, cuts: ck.Floats, values: ck.Floats | None = None) -> ck.Ints:
        if values is None and self.kind != "number" and len(cuts) == self.distinct[-1]:
            return self.values.astype(np.int64)
        return cuts.searchsorted(self.values if values is None else values)

    def shares_within(self, cuts: ck.Floats) -> ck.Floats:
        """Each distinct value's share of the rows in its bin."""
        bins = cuts.searchsorted(self.distinct)
        return np.asarray(self.counts / np.bincount(bins, self.counts)[bins])

    def remainder(self, cuts: ck.Floats) -> float:
        """The nits that go from its codes to its values, which no parent changes.

        A number is stated as a standardised density, so each value stands for one step around it.
        """
        if self.kind != "number" and len(cuts) == len(self.distinct) - 1:
            return 0.0
        nits = -self.counts @ np.log(self.shares_within(cuts))
        if self.kind == "number" and len(self.distinct) > 1:
            nits += len(self.values) * np.log(np.diff(self.distinct).min() / self.values.std())
        return float(nits)

    @cached_property
    def scaled(self) -> ck.Floats:
        return self.scale(self.values)

    def jacobian(self) -> float:
        """The nits that go from a density of its standardised scale to one of its own values."""
        if self.scale.origin is None:
            return 0.0
        spread = len(self.values) * np.log(self.scaled.std() / self.values.std())
        return float(spread - self.scale.log_slopes(self.values).sum())

    # Features

    @cached_property
    def frequency_ranks(self) -> ck.Ints:
        """Of an unordered column's levels. Ties go by first row, so that no spelling matters."""
        firsts = np.full(len(self.distinct), len(self.values))
        np.minimum.at(firsts, self.codes(self.fine), np.arange(len(self.values)))
        return np.lexsort((firsts, -self.counts)).argsort()

    def features(self, values: ck.Floats | None = None) -> ck.Floats:
        """Its centred block as a parent. That of an ordered column starts with its linear term."""
        return self._uncentred(self.values if values is None else values) - self._centre

    @cached_property
    def _centre(self) -> ck.Floats:
        return np.asarray(self.counts @ self._uncentred(self.distinct) / len(self.values))

    def _uncentred(self, values: ck.Floats) -> ck.Floats:
        if self.unordered:
            return contrasts(len(self.distinct))[
                self.frequency_ranks[self.codes(self.fine, values)]
            ]
        line = (self.scale(values)[:, None] - self.scaled.mean()) / self.scaled.std()
        if self.tabled:
            return np.column_stack([line, values != self.distinct[self.counts.argmax()]])
        if not self.exact_codes or len(self._steps) < 2:
            return np.asarray(line)
        if len(self._steps) < len(self.fine):
            steps = contrasts(len(self._steps) + 1)[self.codes(self._steps, values)]
            return np.hstack([line, steps])
        points = np.vander(self.scale(self.distinct) - self.scaled.mean(), 2)
        nonlinear = np.linalg.qr(points, mode="complete").Q[:, 2:]
        return np.hstack([line, nonlinear[self.codes(self.fine, values)]])


def design(columns: Sequence[Column], whole: Sequence[bool], values: ck.Floats) -> ck.Floats:
    """The features of some parents, for rows of their values."""
    blocks = [
        column.features(values[:, at])[:, : None if whole[at] else 1]
        for at, column in enumerate(columns)
    ]
    return np.hstack([np.zeros((len(values), 0)), *blocks])
