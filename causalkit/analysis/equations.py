"""Each variable regressed on its parents, in standard units."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.data import Data
from causalkit.errors import DataError
from causalkit.graph.graph import Graph
from causalkit.graph.pattern import Pattern
from causalkit.parts.families import LEAST_VARIANCE

_BATCH = 2**21  # entries of the blocks that are inverted at once


def inverses(
    covariance: Floats, sets: Sequence[Sequence[int]]
) -> Iterator[tuple[Ints, Ints, Floats]]:
    """For sets of one size at a time: their places, their members and their blocks' inverses."""
    by_size = defaultdict(list)
    for place, members in enumerate(sets):
        by_size[len(members)].append(place)
    for size, places in by_size.items():
        step = _BATCH // (size * size + 1) + 1
        for start in range(0, len(places), step):
            at = places[start : start + step]
            given = np.array([sets[place] for place in at], dtype=np.int64)
            blocks = covariance[given[:, :, None], given[:, None, :]]
            inverse = np.linalg.inv(blocks + LEAST_VARIANCE * np.eye(size))
            yield np.array(at), given, np.asarray(inverse, dtype=float)


class Equations:
    """The least-squares equations of a graph. Each list has one entry a variable."""

    def __init__(self, correlation: Floats, parents: Sequence[Collection[int]]) -> None:
        self.parents = [sorted(each) for each in parents]
        self.beta: list[Floats] = [np.empty(0)] * len(parents)
        self.inverse: list[Floats] = [np.empty(0)] * len(parents)  # of the parents' correlations
        self.unexplained = np.ones(len(parents))
        for children, given, inverse in inverses(correlation, self.parents):
            r = correlation[children[:, None], given]
            beta = (inverse @ r[..., None])[..., 0]
            self.unexplained[children] = np.maximum(1 - (beta * r).sum(axis=1), LEAST_VARIANCE)
            for row, child in enumerate(children.tolist()):
                self.beta[child], self.inverse[child] = beta[row], inverse[row]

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
