"""The independences that a DAG implies, tested against the data."""

import heapq
import math
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from causalkit.analysis.equations import Equations
from causalkit.analysis.graph_data import past_of
from causalkit.arrays import LEAST_VARIANCE, Bools
from causalkit.data.data import Data
from causalkit.graph.names import in_name_order
from causalkit.graph.pattern import Pair


class Independence(NamedTuple):
    """The graph says that `a` and `b` are independent `given` some others; the data say this."""

    a: str
    b: str
    given: tuple[str, ...]
    partial: float  # their partial correlation; with an unordered category, the canonical one
    p_value: float  # times the number of independences that were tested

    def __str__(self) -> str:
        return f"{self.a} and {self.b}" + (f" given {', '.join(self.given)}" if self.given else "")


def most_contradicted(
    data: Data, equations: Equations, most: int, spouses: Sequence[Pair] = ()
) -> list[Independence]:
    """The worst failures of "given its parents, a variable is independent of its non-descendants".

    Together those statements imply every other independence of the DAG. A pair is listed once.
    """
    tested, names = implied_pairs(data, equations.parents, equations.order, spouses), data.names
    found, least = [], [0.0] * (2 * most)  # a heap of the greatest z, as each pair may come twice
    for fitted, row in ((each, row) for each in equations.fits for row in range(len(each.at))):
        a, (shared, left) = int(fitted.child[row]), fitted.partial_out(row)
        if (spare := data.n - len(equations.parents[a]) - 3) <= 0:
            continue
        partial = shared * tested[a] / np.sqrt(left * equations.unexplained[a])
        floor = max(math.tanh((least[0] - 1e-9) / math.sqrt(spare)), 1e-300)
        near = np.flatnonzero(np.abs(partial) >= floor)
        for b in near[np.argsort(-np.abs(partial[near]).round(12), kind="stable")[:most]].tolist():
            r = min(max(float(partial[b]), LEAST_VARIANCE - 1), 1 - LEAST_VARIANCE)
            heapq.heappushpop(least, z := abs(math.atanh(r)) * math.sqrt(spare))
            given = tuple(in_name_order(names[parent] for parent in equations.parents[a]))
            found.append((z, Independence(names[a], names[b], given, r, math.erfc(z / 2**0.5))))
    return worst_once(found, int(np.count_nonzero(tested)), most)


def implied_pairs(
    data: Data, parents: Sequence[Collection[int]], order: Sequence[int], spouses: Sequence[Pair]
) -> Bools:
    """At [a, b]: b is no parent of a, and is not downstream of it or of a spouse of it.

    A lagged copy has causes outside the table, so it is never `a`.
    """
    tested = np.ones((len(parents),) * 2, dtype=bool)
    np.fill_diagonal(tested, False)
    for child in reversed(order):
        for parent in parents[child]:
            tested[parent] &= tested[child]
    beside = tested.copy() if spouses else tested
    for a, b in spouses:
        tested[a] &= beside[b]
        tested[b] &= beside[a]
    for child in order:
        tested[child, list(parents[child])] = False
    tested[past_of(data)] = False
    return tested


def worst_once(
    found: Iterable[tuple[float, Independence]], tests: int, most: int
) -> list[Independence]:
    """From each test's strength and finding, with Bonferroni's correction."""
    once: dict[frozenset[str], Independence] = {}
    for _, each in sorted(found, key=lambda test: (-round(test[0], 9), test[1][:2])):
        corrected = each._replace(p_value=min(1.0, tests * each.p_value))
        once.setdefault(frozenset(each[:2]), corrected)
    return list(once.values())[:most]
