"""A noise model for each variable, which it pays to name."""

from collections.abc import Collection, Sequence

import attrs
import numpy as np
from numpy.typing import ArrayLike

import causalkit as ck
from causalkit_plugins.scorers.linear.noise import checks, shapes
from causalkit_plugins.scorers.linear.noise.columns import Columns
from causalkit_plugins.scorers.linear.noise.gain import ShapeTable

_CELLS = 100_000  # of residuals at a time, which keeps them in the processor's cache
_TELLING = 3.0  # nits by which a variable's shape must beat the Gaussian


@attrs.frozen(eq=False)
class Noise:
    """Shapes that noise may take, with their prior weights. The last weight is the Gaussian's."""

    columns: Columns
    log_densities: ck.Floats
    log_weights: ck.Floats

    @classmethod
    def uninformed(cls, columns: Columns) -> "Noise":
        """Even odds on the Gaussian, and the rest shared among all the shapes."""
        densities = shapes.log_densities(max(columns.rows, 1))
        weights = np.append(np.full(len(densities), 0.5 / len(densities)), 0.5)
        return cls(columns, densities, np.log(weights))

    def evidence(self, children: ArrayLike, parents: Sequence[Collection[int]]) -> ck.Floats:
        """For each family and shape, the nits saved by stating its residuals in that shape."""
        children = np.asarray(children, dtype=np.int64)
        saved = np.zeros((len(children), len(self.log_weights)))
        step = max(_CELLS // max(self.columns.rows, 1), 1)
        for first in range(0, len(children) * self.columns.shaped.any(), step):
            batch = slice(first, first + step)
            residuals = self.columns.residuals(children[batch], parents[batch])
            saved[batch, :-1] = shapes.histogram(residuals) @ self.log_densities.T
        return np.asarray(saved * self.columns.shaped[children, None])

    def gains(self, children: ArrayLike, parents: Sequence[Collection[int]]) -> ck.Floats:
        """What each family saves over Gaussian noise, once it has paid to name its shape."""
        weighted = self.evidence(children, parents) + self.log_weights
        return np.asarray(np.logaddexp.reduce(weighted, axis=1))

    def table(self, max_parents: int) -> ShapeTable:
        columns, depth = self.columns, max_parents + 2
        work = np.empty((4, max(columns.rows, len(shapes.GRID), depth)))
        arrays = columns.values, columns.shaped, columns.correlation, self.log_densities
        return ShapeTable(*arrays, self.log_weights, np.empty((depth, depth)), work)

    def telling(self, dag: ck.Pattern) -> ck.Bools:
        """The variables whose noise is clearly not Gaussian, and whose edges bear the model out."""
        columns = self.columns
        telling = self.gains(range(len(dag)), dag.parents) > self.log_weights[-1] + _TELLING
        if not telling.any() or checks.objection(columns, dag):
            return np.zeros(len(dag), dtype=bool)
        telling[list(checks.doubted(columns, dag))] = False
        return np.asarray(telling)
