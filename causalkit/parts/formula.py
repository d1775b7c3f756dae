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
    """The cost of child i with k parents:

        variance[k] * ln(residual_variance + shift) + logdet[k] * ln|R + ridge[i] I|
            + constant[k] + k * per_parent[i]

    where R is the parents' correlation matrix. Each array has one entry a variable (so k runs from
    0 to p - 1), or is a single number. The other fields are those of any `Scorer`.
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
