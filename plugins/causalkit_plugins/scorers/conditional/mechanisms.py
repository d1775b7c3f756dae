"""The conditional Gaussian model of one family, fitted to predict and to draw from.

Any columns that the table is adjusted for are averaged over.
"""

from collections.abc import Callable

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.scorers.conditional.costs import Terms
from causalkit_plugins.scorers.discrete.outcome import Discrete, log_table
from causalkit_plugins.scorers.encoding.column import Column, Scale, design
from causalkit_plugins.scorers.encoding.table import Encoding


def _least_squares(encoding: Encoding, x: ck.Floats, y: ck.Floats) -> tuple[ck.Floats, ck.Floats]:
    """The slopes of centred `y` on `x` given the adjusted columns, and the residuals."""
    if (groups := encoding.adjusted_for) is not None:
        x, y = ck.adjusted(x, groups), ck.adjusted(y.reshape(len(y), -1), groups).reshape(y.shape)
    slopes = np.asarray(np.linalg.lstsq(x, y)[0], dtype=float)
    return slopes, y - x @ slopes


@attrs.frozen(eq=False)
class Regression:
    words: str
    mean: Callable[[ck.Floats], ck.Floats]  # on the `scale`
    noise: float
    scale: Scale

    def predict(self, parents: ck.Floats) -> ck.Floats:
        # The mean of a log-normal lies half a variance beyond its median.
        lift = 0 if self.scale.origin is None else np.sign(self.scale.unit) * self.noise**2 / 2
        return self.scale.inverse(self.mean(parents) + lift)

    def sample(self, parents: ck.Floats, rng: np.random.Generator) -> ck.Floats:
        return self.scale.inverse(self.mean(parents) + self.noise * rng.normal(size=len(parents)))

    def __str__(self) -> str:
        return self.words


def fit_conditional(
    encoding: Encoding,
    terms: Terms,
    bins: int | None,
    fine: bool,
    pseudo_count: float,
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
        centre = own.scaled.mean()
        slopes, left = _least_squares(encoding, design(columns, whole, values), own.scaled - centre)
        by_level = ", ".join(data.names[at] for at in parents[whole])
        words = "a linear regression" + " of its logarithm" * (own.scale.origin is not None)
        words += f", with a term for each level of {by_level}" * any(whole)
        line = Regression(
            words, lambda new: centre + design(columns, whole, new) @ slopes, left.std(), own.scale
        )
        if not own.discrete:
            return line
        spread = 2 * max(line.noise**2, ck.LEAST_VARIANCE)
        return Discrete(
            words,
            own,
            own.fine,
            levels,
            lambda new: -((line.mean(new)[:, None] - own.scale(own.distinct)) ** 2) / spread,
        )
    cuts, tabled = own.fine if fine else own.coarse, terms.margins[parents]
    margins = [
        (at, each.cuts(bins) if bins else each.coarse)
        for at, each in enumerate(columns)
        if tabled[at]
    ]
    table = log_table(own.codes(cuts), margins, values, np.full(len(cuts) + 1, pseudo_count))
    if tabled.all():
        cut = ", ".join(
            data.names[parents[at]]
            for at, each in margins
            if len(each) + 1 < len(columns[at].distinct)
        )
        words = "a table of probabilities" + f", over bins of {cut}" * bool(cut)
        return Discrete(words, own, cuts, levels, table)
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
