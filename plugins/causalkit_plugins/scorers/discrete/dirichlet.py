"""What a table of counts costs: by BIC, or under Dirichlet priors of uncertain concentration.

Under a prior that gives each of r levels the weight a, a configuration with the counts n_k, which
sum to N, costs

    ln Γ(N + r a) - ln Γ(r a) - Σ_k [ln Γ(n_k + a) - ln Γ(a)]

(Cooper and Herskovits 1992). Each table has an a of its own, which is averaged over. A table with
no parents may have a far larger a too. Or else hundreds of equally common levels would be cheaper
with any parent that splits the rows so finely that the prior alone states them.
"""

import math
from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit.kernels import Counter, kernel, log

# The values of a: from tables that are nearly deterministic, to those whose rows barely differ.
# Eight fill one line of the processor's cache.
CONCENTRATIONS = np.geomspace(1 / 64, 8, 8)
_POINTS = len(CONCENTRATIONS)
_LARGER = 4  # the largest a of a table with no parents stands for this many, each 8 times the last
_TABULATED = 2047  # counts; past this, Stirling's series is right to rounding error


class TableCosts(NamedTuple):
    """BIC if there are no `log_weights`. An entry is a multiple of a: first 1, then each r."""

    price: float  # BIC's, for a parameter
    xlogx: ck.Floats
    log_weights: ck.Floats  # of each concentration
    entry: ck.Ints  # for each variable's r
    rising: ck.Floats  # [entry, n, concentration]: ln Γ(n + r a) - ln Γ(r a)
    priors: ck.Floats  # [entry, concentration]: r a
    offsets: ck.Floats  # what Stirling's series for n + r a leaves of `rising`
    evidence: ck.Floats  # the last table's log likelihood, by concentration

    def own(self) -> "TableCosts":
        """A copy for one thread."""
        return self._replace(evidence=np.zeros(_POINTS))


def bic_costs(rows: int, price: float) -> TableCosts:
    counts, none = np.arange(rows + 1.0), np.zeros((1, 1))
    xlogx, entry = counts * np.log(np.maximum(counts, 1)), np.zeros(0, dtype=np.int64)
    return TableCosts(price, xlogx, np.zeros(0), entry, none[None], none, none, np.zeros(0))


def dirichlet_costs(codes: ck.Codes) -> TableCosts:
    """With each concentration equally likely."""
    sizes, entry = np.unique(np.append(1, np.maximum(codes.levels, 1)), return_inverse=True)
    priors, steps = sizes[:, None] * CONCENTRATIONS, np.arange(-1.0, _TABULATED)[:, None]
    rising = np.log(np.where(steps < 0, 1, priors[:, None] + steps)).cumsum(axis=1)
    top, uniform = priors + _TABULATED, np.full(_POINTS, -math.log(_POINTS))
    offsets = rising[:, -1] - ((top - 0.5) * np.log(top) - top + 1 / (12 * top))
    return TableCosts(0.0, np.zeros(0), uniform, entry[1:], rising, priors, offsets, uniform)


@kernel(inline=True)
def _add(costs: TableCosts, entry: int, counts: ck.Ints, sign: float) -> None:
    """Add ln Γ(n + r a) - ln Γ(r a), for each of some counts n, to the evidence."""
    evidence, rising = costs.evidence, costs.rising[entry]
    e0 = e1 = e2 = e3 = e4 = e5 = e6 = e7 = 0.0  # which stay in registers
    for count in counts:
        if count <= _TABULATED:
            t = rising[count]
            e0, e1, e2, e3 = e0 + t[0], e1 + t[1], e2 + t[2], e3 + t[3]
            e4, e5, e6, e7 = e4 + t[4], e5 + t[5], e6 + t[6], e7 + t[7]
        else:
            for point in range(_POINTS):
                x = count + costs.priors[entry, point]
                stirling = (x - 0.5) * log(x) - x + 1 / (12 * x)
                evidence[point] += sign * (stirling + costs.offsets[entry, point])
    for point, total in enumerate((e0, e1, e2, e3, e4, e5, e6, e7)):
        evidence[point] += sign * total


@kernel
def _nearly_uniform(counts: ck.Ints, rows: int, levels: int) -> float:
    """The log likelihood of one configuration, averaged over the larger values of a."""
    weight, mean = CONCENTRATIONS[-1], -math.inf
    for _ in range(_LARGER):
        each = math.lgamma(levels * weight) - math.lgamma(rows + levels * weight)
        for count in counts:
            each += math.lgamma(count + weight) - math.lgamma(weight)
        mean = max(mean, each) + math.log1p(math.exp(-abs(mean - each)))
        weight *= 8
    return mean - math.log(_LARGER)


@kernel
def table_cost(
    costs: TableCosts, counter: Counter, child: int, cells: int, found: int, possible: float
) -> float:
    """Of the table just counted, which has `found` of its `possible` configurations."""
    if not len(costs.log_weights):
        cost: float = costs.price * (counter.levels[child] - 1) * possible
        for i in range(found):
            cost += costs.xlogx[counter.total[i]]
        for i in range(cells):
            cost -= costs.xlogx[counter.size[i]]
        return cost
    evidence = costs.evidence
    for point in range(_POINTS):
        evidence[point] = costs.log_weights[point]
    _add(costs, costs.entry[child], counter.total[:found], -1.0)
    _add(costs, 0, counter.size[:cells], 1.0)
    if found == 1:
        even = _nearly_uniform(counter.size[:cells], counter.total[0], counter.levels[child])
        evidence[-1] = costs.log_weights[-1] + even
    best, total = -math.inf, 0.0
    for point in range(_POINTS):
        best = max(best, evidence[point])
    for point in range(_POINTS):
        if evidence[point] > best - 25:  # the rest add under 1e-10
            total += math.exp(evidence[point] - best)
    return -best - math.log(total)
