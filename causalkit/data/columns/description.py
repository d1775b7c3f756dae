"""A description of each column of a table, for a user to read before any search."""

from collections.abc import Iterator

import attrs
import numpy as np

from causalkit.data.cleaning.rows import MAD_TO_SD
from causalkit.data.columns.roles import NUMBER, Verdict
from causalkit.data.columns.scan import Columns
from causalkit.data.reading import option
from causalkit.data.words import percent
from causalkit.errors import listed

SKEWED = 2.0  # the skew of an exponential distribution
FAR = 5.0  # robust standard deviations from the median, past which a value is an outlier
_MOST_LEVELS = 12  # enough for a scale of 0 to 10, or for months
_MOST_SHOWN = 6  # levels
_KEYS = {"subject": "groups the rows", "time": "orders the rows", "weights": "counts the rows"}


@attrs.frozen
class Shape:
    """A variable's values, summarised."""

    mean: float
    sd: float
    skew: float
    outliers: int
    distinct: int  # values


@attrs.frozen
class Description:
    name: str
    verdict: Verdict
    missing: float  # the share of its cells
    shape: Shape | None
    set_aside: int  # cells, which count among the missing

    def cells(self) -> list[str]:
        """Its line under `HEADINGS`."""
        figures = [""] * 4
        if shape := self.shape:
            figures = [
                f"{shape.mean:.4g}",
                f"{shape.sd:.4g}",
                f"{shape.skew:.1f}",
                f"{shape.outliers:,}",
            ]
        use = self._use() + (f", with {self.set_aside:,} set aside" if self.set_aside else "")
        return [self.name, percent(self.missing) if self.missing else "", *figures, use]

    def _use(self) -> str:
        verdict, levels = self.verdict, self.verdict.levels
        if verdict.role == "grouping":
            return f"adjusted for: {len(verdict.groups):,} levels"
        if verdict.role in _KEYS:
            return _KEYS[verdict.role]
        if not verdict.searched:
            return ": ".join(filter(None, [verdict.role, verdict.reason]))
        if levels is None:
            return "number"
        kind = "number" if verdict.as_number else "ordinal" if levels.ordered else "category"
        shown = [label if len(label) <= 24 else label[:21] + "..." for label in levels.labels]
        more = f" and {len(shown) - _MOST_SHOWN:,} more" if len(shown) > _MOST_SHOWN else ""
        return f"{kind}: {(' < ' if levels.ordered else ', ').join(shown[:_MOST_SHOWN])}{more}"


HEADINGS = ["Column", "Missing", "Mean", "SD", "Skew", "Outliers", "Use"]


def describe(columns: Columns, verdicts: dict[int, Verdict]) -> list[Description]:
    return [
        Description(
            name,
            verdicts.get(at, NUMBER),
            columns.scan.missing[at] / columns.scan.count,
            None if at in verdicts else _shape(columns, at),
            columns.set_aside.get(at, 0),
        )
        for at, name in enumerate(columns.names)
    ]


def _shape(columns: Columns, at: int) -> Shape:
    values = columns.seen(at)
    distance = np.abs(values - np.median(values))
    # Where most values are equal, as in a rare event's column, the rest are not outliers.
    spread = MAD_TO_SD * np.median(distance) or np.inf
    with np.errstate(all="ignore"):
        mean, sd = values.mean(), values.std()
        skew = np.mean(((values - mean) / sd) ** 3)
        sd *= np.sqrt(np.divide(len(values), len(values) - 1))
    outliers = int(np.count_nonzero(distance > FAR * spread))
    return Shape(mean, sd, skew, outliers, len(np.unique(values)))


def continuous(descriptions: list[Description]) -> set[str]:
    """The numbers with too many values to be taken as levels."""
    return {x.name for x in descriptions if x.shape and x.shape.distinct > _MOST_LEVELS}


def cautions(descriptions: list[Description]) -> Iterator[str]:
    """What about these columns' shapes may mislead a linear model."""
    shapes = {each.name: each.shape for each in descriptions if each.shape}
    # No transform changes a column of two values.
    if skewed := [x for x, each in shapes.items() if abs(each.skew) > SKEWED and each.distinct > 2]:
        yield (
            f"Strongly skewed: {listed(skewed)}. If their relations are curved, take logarithms "
            f"or set {option('transform')} to rank."
        )
    if far := [name for name, shape in shapes.items() if shape.outliers]:
        yield (
            f"Outliers, over {FAR:g} robust standard deviations from the median, are in "
            f"{listed(far)}. They may be a long tail, so they are kept."
        )
