"""A noise model for each variable, which it pays to name."""

from collections.abc import Collection, Sequence

import attrs
import numpy as np
from numpy.typing import ArrayLike

import causalkit as ck
from causalkit_plugins.scorers.noise import shapes
from causalkit_plugins.scorers.noise.columns import Columns
from causalkit_plugins.scorers.noise.curvature import nonlinear_variables
from causalkit_plugins.scorers.noise.gain import Shapes, ShapeTable
from causalkit_plugins.scorers.noise.marginal import TELLING, marginal_gains

_CELLS = 100_000  # of residuals at a time, which keeps them in the processor's cache


@attrs.frozen(eq=False)
class Noise:
    """Shapes that noise may take, with their prior weights. The last weight is the Gaussian's."""

    columns: Columns
    log_densities: ck.Floats
    log_weights: ck.Floats
    checked: ck.Data | None = None  # the table, if nothing else checks that it is linear

    @classmethod
    def uninformed(cls, columns: Columns, checked: ck.Data | None = None) -> "Noise":
        return cls(columns, shapes.log_densities(max(columns.rows, 1)), shapes.even_odds(), checked)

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

    def table(self) -> ShapeTable:
        columns, depth = self.columns, self.columns.moments.p + 2
        arrays = columns.values, columns.shaped, columns.correlation
        room = np.empty((depth, depth)), np.empty((3, max(columns.rows, depth)))
        return ShapeTable(*arrays, Shapes.of(self.log_densities, self.log_weights), *room)

    def telling(self, dag: ck.Pattern) -> ck.Bools:
        """The variables whose noise is clearly not Gaussian, and whose edges bear the model out."""
        telling = self.gains(range(len(dag)), dag.parents) > self.log_weights[-1] + TELLING
        for edge in dag.arrows():
            telling[list(edge)] &= self.columns.shaped[list(edge)].all()
        if self.checked and telling.any():
            curved = nonlinear_variables(self.checked, dag, ~np.eye(len(dag), dtype=bool))
            telling &= ~curved & (not self.looks_nonparanormal(dag))
        return np.asarray(telling)

    def looks_nonparanormal(self, dag: ck.Pattern) -> bool:
        """Whether Gaussian data seen through monotone transforms make the shorter message.

        Variables with no parents cost the same either way.
        """
        columns = self.columns
        children = [v for v in range(len(dag)) if columns.shaped[v] and dag.parents[v]]
        if not children:
            return False
        parents = [dag.parents[v] for v in children]
        scores = ck.normal_scores(columns.values.T)
        scores /= np.maximum(scores.std(axis=0), 1e-12)
        correlation = scores.T @ scores / columns.rows
        np.fill_diagonal(correlation, 1.0)
        ranked = ck.Data.from_correlation(correlation, n=columns.rows, names=columns.moments.names)
        left, ranked_left = (
            ck.Families.of(each, children, parents).residual_variance
            for each in (columns.moments, ranked)
        )
        by_ranks = marginal_gains(columns.values[children], columns.shaped[children])
        by_ranks += columns.rows / 2 * np.log(left / ranked_left)
        return bool(by_ranks.sum() > (self.gains(children, parents) + np.log(2)).sum())
