"""Each variable regressed on its parents, in standard units."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

import numpy as np

from causalkit.arrays import Floats
from causalkit.data.data import Data
from causalkit.errors import DataError
from causalkit.graph.graph import Graph
from causalkit.graph.pattern import Pattern
from causalkit.parts.least_squares import regress_each

_BLOCK = 2**23  # covariances that are held at once: 64 MB


class Equations:
    """The least-squares equations of a graph. Each list has one entry a variable."""

    def __init__(self, correlation: Floats, parents: Sequence[Collection[int]]) -> None:
        self.parents = [sorted(each) for each in parents]
        self.beta: list[Floats] = [np.empty(0)] * len(parents)
        self.inverse: list[Floats] = [np.empty(0)] * len(parents)  # of the parents' correlations
        self.unexplained = np.ones(len(parents))
        self.fits = list(regress_each(correlation, np.arange(len(parents)), self.parents))
        for fitted in self.fits:
            self.unexplained[fitted.child] = fitted.residual_variance
            for row, child in enumerate(fitted.child.tolist()):
                self.beta[child], self.inverse[child] = (
                    fitted.coefficients[row],
                    fitted.inverse[row],
                )

    @cached_property
    def order(self) -> list[int]:
        arrows = ((a, b) for b, parents in enumerate(self.parents) for a in parents)
        return Pattern(len(self.parents), arrows).causal_order()

    @cached_property
    def total(self) -> Floats:
        """At [cause, effect], the sum over directed paths of the product of their coefficients."""
        return self._solved(np.eye(len(self.parents))).T

    @cached_property
    def implied(self) -> Floats:
        """The covariances that the equations imply. Equivalent DAGs imply the same ones."""
        return self._solved(np.multiply(self.total, self.unexplained[:, None], order="C"))

    def implied_columns(self) -> Iterator[tuple[slice, Floats]]:
        """`implied`, a block of columns at a time, so that the whole is never held."""
        size = len(self.parents)
        for start in range(0, size, step := max(_BLOCK // size, 1)):
            columns = np.eye(size, min(step, size - start), -start)
            for child in reversed(self.order):  # to each variable's total effects on the block
                if self.parents[child] and columns[child].any():
                    columns[self.parents[child]] += self.beta[child][:, None] * columns[child]
            columns *= self.unexplained[:, None]
            yield slice(start, start + step), self._solved(columns)

    def _solved(self, rows: Floats) -> Floats:
        """Add to each variable's row what its equation carries over from its parents' rows."""
        for child in self.order:
            if parents := self.parents[child]:
                rows[child] += self.beta[child] @ rows[parents]
        return rows


def equations_of(data: Data, dag: Graph) -> Equations:
    """The equations of a DAG whose nodes are in the order of the data."""
    parents = dag.to_pattern().parents
    for name, causes in zip(data.names, parents, strict=True):
        if len(causes) + 2 > data.n:
            raise DataError(f"{name!r} has {len(causes)} causes, too many for {data.n} rows.")
    return Equations(data.correlation, parents)
