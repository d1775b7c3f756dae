"""A scorer stated as numbers, which compiled searches evaluate without calling Python."""

from collections.abc import Callable

import attrs
import numpy as np
from numpy.typing import ArrayLike

from causalkit.arrays import Floats, Ints
from causalkit.graph.pattern import Pattern
from causalkit.parts.families import Families


def _floats(values: ArrayLike) -> Floats:
    return np.atleast_1d(np.array(values, dtype=float))


def _pick(values: Floats, at: Ints) -> Floats:
    return values if len(values) == 1 else values[at]


@attrs.frozen(kw_only=True, eq=False)
class Formula:
    """What a scorer's `prepare` returns if child i with k parents costs

        variance[k] * ln(residual_variance + shift) + logdet[k] * ln|R + ridge[i] I|
            + constant[k] + k * per_parent[i]

    where R is the parents' correlation matrix. Searches evaluate it in compiled code.

    Args:
        variance, logdet, constant: One number, or one for each k from 0 to p - 1.
        per_parent, ridge: One number, or one a child.
        shift: One number.
        score_equivalent, edge_cost, dag_cost: As in `Traits`. None leaves it to the scorer.

    Example:
        >>> data = ck.Data.read(ck.example())
        >>> aic = ck.Formula(variance=data.n / 2, per_parent=1)
        >>> ck.bind("scorer", aic, data).costs([10], [[2]]).round().tolist()
        [-92.0]
    """

    variance: Floats = attrs.field(converter=_floats)
    logdet: Floats = attrs.field(default=0.0, converter=_floats)
    constant: Floats = attrs.field(default=0.0, converter=_floats)
    per_parent: Floats = attrs.field(default=0.0, converter=_floats)
    ridge: Floats = attrs.field(default=0.0, converter=_floats)
    shift: float = 0.0
    score_equivalent: bool | None = None
    edge_cost: Callable[[Ints], ArrayLike] | None = None
    dag_cost: Callable[[Pattern], float] | None = None

    def faulty_term(self, variables: int) -> str | None:
        """The name of a term that cannot serve for so many variables."""
        for name in ("variance", "logdet", "constant", "per_parent", "ridge"):
            values = getattr(self, name)
            if values.shape not in ((1,), (variables,)) or np.isnan(values).any():
                return name
        return None

    def __call__(self, families: Families) -> Floats:
        size = families.size
        cost = _pick(self.variance, size) * np.log(families.residual_variance + self.shift)
        if self.logdet.any():
            cost += _pick(self.logdet, size) * families.logdet
        return cost + _pick(self.constant, size) + size * _pick(self.per_parent, families.child)
