"""The conditional Gaussian model of one family, fitted to predict and to draw from.

Any columns that the table is adjusted for are averaged over.
"""

from collections.abc import Callable, Sequence

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.scorers.conditional.costs import Terms
from causalkit_plugins.scorers.discrete.outcome import Discrete, log_table
from causalkit_plugins.scorers.encoding.column import Column
from causalkit_plugins.scorers.encoding.table import Encoding


def design(columns: Sequence[Column], whole: Sequence[bool], values: ck.Floats) -> ck.Floats:
    """The features of some parents, for rows of their values."""
    blocks = [
        column.features(values[:, at])[:, : None if whole[at] else 1]
        for at, column in enumerate(columns)
    ]
    return np.hstack([np.zeros((len(values), 0)), *blocks])


def _least_squares(encoding: Encoding, x: ck.Floats, y: ck.Floats) -> tuple[ck.Floats, ck.Floats]:
    """The slopes of centred `y` on `x` given the adjusted columns, and the residuals."""
    groups = () if encoding.adjusted_for is None else encoding.adjusted_for
    both = np.hstack([x, *(each[:, None] == np.unique(each) for each in groups)])
    slopes = np.linalg.lstsq(both, y)[0]
    return np.asarray(slopes[: x.shape[1]], dtype=float), y - both @ slopes


@attrs.frozen(eq=False)
class Regression:
    words: str
    mean: Callable[[ck.Floats], ck.Floats]
    noise: float

    def predict(self, parents: ck.Floats) -> ck.Floats:
        return self.mean(parents)

    def sample(self, parents: ck.Floats, rng: np.random.Generator) -> ck.Floats:
        return self.mean(parents) + self.noise * rng.standard_normal(len(parents))

    def __str__(self) -> str:
        return self.words


def fit_conditional(
    encoding: Encoding,
    terms: Terms,
    fine: bool,
    data: ck.Data,
    child: int,
    parents: ck.Ints,
) -> ck.Mechanism:
    own, columns = encoding.columns[child], [encoding.columns[at] for at in parents]
    values = np.array([each.values for each in columns]).reshape(len(columns), encoding.rows).T
    whole, levels = (
        (terms.freedom[child, parents] > 1).tolist(),
        len(data.levels[data.names[child]]),
    )
    if not terms.tabled[child]:
        centre = own.values.mean()
        slopes, left = _least_squares(encoding, design(columns, whole, values), own.values - centre)
        by_level = ", ".join(data.names[at] for at in parents[whole])
        words = "a linear regression" + (f", with a mean for each level of {by_level}" * any(whole))
        line = Regression(
            words, lambda new: centre + design(columns, whole, new) @ slopes, left.std()
        )
        if not own.discrete:
            return line
        spread = 2 * max(line.noise**2, ck.LEAST_VARIANCE)
        return Discrete(
            words,
            own,
            own.fine,
            levels,
            lambda new: -((line.mean(new)[:, None] - own.distinct) ** 2) / spread,
        )
    cuts, tabled = own.fine if fine else own.coarse, terms.tabled[parents]
    margins = [
        (at, each.fine if fine else each.coarse) for at, each in enumerate(columns) if tabled[at]
    ]
    # BIC takes the counts as they are. A message adds one row of the child's own distribution.
    prior = np.bincount(own.codes(cuts)) / encoding.rows * (1 if terms.unbiased else 1e-12)
    table = log_table(own.codes(cuts), margins, values, prior)
    if tabled.all():
        return Discrete("a table of probabilities", own, cuts, levels, table)
    shift = _discriminant(encoding, own.codes(cuts), columns, whole, tabled, values)
    words = "a linear discriminant" + " within a table of probabilities" * bool(tabled.any())
    return Discrete(words, own, cuts, levels, lambda new: table(new) + shift(new))


def _discriminant(
    encoding: Encoding,
    codes: ck.Ints,
    columns: list[Column],
    whole: list[bool],
    tabled: ck.Bools,
    values: ck.Floats,
) -> Callable[[ck.Floats], ck.Floats]:
    """The log density of the untabled parents at each of the child's codes, up to a constant."""

    def features(rows: ck.Floats, which: ck.Bools) -> ck.Floats:
        at = np.flatnonzero(which)
        return design([columns[i] for i in at], [whole[i] for i in at], rows[:, at])

    levels = codes.max() + 1
    dummies = np.eye(levels) - np.bincount(codes) / len(codes)
    given = np.hstack([dummies[codes], features(values, tabled)])
    slopes, left = _least_squares(encoding, given, features(values, ~tabled))
    means = dummies @ slopes[:levels]
    weights = np.linalg.pinv(left.T @ left / len(left), hermitian=True) @ means.T
    offsets = np.einsum("kj,jk->k", means, weights) / 2
    return lambda rows: np.asarray(
        (features(rows, ~tabled) - features(rows, tabled) @ slopes[levels:]) @ weights - offsets
    )
