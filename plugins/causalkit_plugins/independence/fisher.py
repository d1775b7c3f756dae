"""Fisher's z test of a partial correlation, on a table's values or on their ranks."""

import math
from statistics import NormalDist
from typing import ClassVar

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.scorers.encoding.ranks import ranked_rows

_LEAST_ROWS = 4


@attrs.frozen
class FisherZ:
    """Fisher's z: is the partial correlation zero? For linear links with Gaussian noise.

    Under independence given k variables, atanh(r) * sqrt(n - k - 3) is nearly standard normal.
    """

    def prepare(self, data: ck.Data) -> ck.Threshold:
        if data.n < _LEAST_ROWS:
            raise ck.DataError(f"Fisher's z needs {_LEAST_ROWS} rows or more, not {data.n}.")

        def scale(size: ck.Ints) -> ck.Floats:
            freedom: ck.Floats = np.maximum(data.n - 3.0 - size, 0.0)
            return np.sqrt(freedom)

        def p_value(strength: ck.Floats, size: ck.Ints) -> ck.Floats:
            z = np.arctanh(strength) * scale(size)
            return np.fromiter(map(math.erfc, (z / math.sqrt(2)).tolist()), float, len(z))

        def critical(alpha: float, size: ck.Ints) -> ck.Floats:
            return np.tanh(-NormalDist().inv_cdf(alpha / 2) / scale(size))

        return ck.Threshold(p_value=p_value, critical=critical)


@attrs.frozen
class Rank:
    """Fisher's z on ranks: for variables that are monotone distortions of linear Gaussian ones.

    Each value becomes the normal quantile of its rank, and tied values share their middle rank.
    Unlike a transformed Spearman matrix, the correlations of these scores are never indefinite.
    """

    needs_rows: ClassVar[bool] = True

    def prepare(self, data: ck.Data) -> ck.Threshold:
        try:
            scores = ck.Data.from_rows(
                ranked_rows(data), data.names, keep_codes=True, keep_wild=True
            )
            _ = scores.correlation
        except ck.DataError as error:
            raise ck.DataError(f"The rank test sees only each column's order. {error}") from error
        return attrs.evolve(FisherZ().prepare(data), data=scores)
