"""The independences that a DAG implies, tested against the data."""

import math
from typing import NamedTuple

import numpy as np

from causalkit.analysis.equations import Equations
from causalkit.arrays import LEAST_VARIANCE
from causalkit.data.data import Data
from causalkit.graph.names import in_name_order


class Independence(NamedTuple):
    """The graph says that `a` and `b` are independent `given` some others; the data say this."""

    a: str
    b: str
    given: tuple[str, ...]
    partial: float  # their partial correlation
    p_value: float  # by Fisher's z, times the number of independences that were tested

    def __str__(self) -> str:
        return f"{self.a} and {self.b}" + (f" given {', '.join(self.given)}" if self.given else "")


def most_contradicted(data: Data, equations: Equations, most: int) -> list[Independence]:
    """The worst failures of "given its parents, a variable is independent of its non-descendants".

    Together those statements imply every other independence of the DAG. A pair is listed once.
    """
    r, names = data.correlation, data.names
    spare = np.array([max(data.n - len(parents) - 3, 0) for parents in equations.parents])
    tested = ~np.eye(data.p, dtype=bool)  # at [a, b]: b is not downstream of a
    for child in reversed(equations.order):
        tested[equations.parents[child]] &= tested[child]
    z = np.zeros(r.shape)
    for fitted, row in ((each, row) for each in equations.fits for row in range(len(each.at))):
        child, (shared, left) = fitted.child[row], fitted.partial_out(row)
        tested[child, fitted.parents[row]] = False
        partial = shared / np.sqrt(left * equations.unexplained[child])
        partial = partial.clip(LEAST_VARIANCE - 1, 1 - LEAST_VARIANCE)
        z[child] = np.arctanh(partial) * math.sqrt(spare[child]) * tested[child]
    size = np.abs(z)
    least = np.sort(np.partition(size.ravel(), -min(2 * most, size.size))[-2 * most :])[0]
    rank = {name: place for place, name in enumerate(in_name_order(names))}
    worst = np.argwhere((size >= least) & (size > 0)).tolist()
    worst.sort(key=lambda at: (-round(size[*at], 9), rank[names[at[0]]], rank[names[at[1]]]))
    count, found = int(tested.sum()), dict[frozenset[int], Independence]()
    for a, b in worst:
        given = tuple(in_name_order(names[parent] for parent in equations.parents[a]))
        p_value = min(1.0, count * math.erfc(size[a, b] / math.sqrt(2)))
        strength = math.tanh(z[a, b] / math.sqrt(spare[a]))
        found.setdefault(
            frozenset((a, b)), Independence(names[a], names[b], given, strength, p_value)
        )
    return list(found.values())[:most]
