"""A child's fitted distribution given its parents."""

from typing import Protocol

import attrs
import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.data import Data
from causalkit.parts.families import Families


class Mechanism(Protocol):
    """What a scorer's `mechanism(data, child, parents)` returns. `str` names it in a few words.

    `parents` has one row a case and one column a parent, in rising order of position. Values are
    as in `Data.values`: numbers in the table's units, and levels by their positions.

    Example:
        >>> import numpy as np, causalkit as ck
        >>> line = ck.bind("scorer", "bic", ck.Data.read(ck.example())).mechanism(10, [2])
        >>> str(line), line.predict(np.array([[30.0]])).round().tolist()
        ('a linear regression', [189.0])
    """

    def predict(self, parents: Floats, /) -> Floats:
        """For each case, a number's mean, or a row with the probability of each level."""

    def sample(self, parents: Floats, rng: "np.random.Generator", /) -> Floats:
        """A draw of the child for each case."""


@attrs.frozen(eq=False)
class Line:
    """The regression behind `Families.residual_variance`, with Gaussian noise."""

    intercept: float
    slopes: Floats
    noise: float

    @classmethod
    def of(cls, data: Data, child: int, parents: Ints) -> "Line":
        family = Families.of(data, [child], [parents.tolist()])
        mean = np.zeros(data.p) if data.mean is None else data.mean
        slopes = family.coefficients[0] * data.sd[child] / data.sd[parents]
        noise = data.sd[child] * family.residual_variance[0] ** 0.5
        return cls(float(mean[child] - slopes @ mean[parents]), slopes, float(noise))

    def predict(self, parents: Floats) -> Floats:
        return self.intercept + parents @ self.slopes

    def sample(self, parents: Floats, rng: "np.random.Generator") -> Floats:
        return self.predict(parents) + self.noise * rng.standard_normal(len(parents))

    def __str__(self) -> str:
        return "a linear regression"
