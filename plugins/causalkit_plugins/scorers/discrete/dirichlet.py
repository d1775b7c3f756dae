"""What a table of counts costs: by BIC, or under Dirichlet priors of uncertain concentration.

Under a prior with the weights a_k, which sum to A, a configuration with the counts n_k, which sum
to N, costs

    ln Γ(N + A) - ln Γ(A) - Σ_k [ln Γ(n_k + a_k) - ln Γ(a_k)]

(Cooper and Herskovits 1992). Here the weights follow the child's own distribution.
"""

import math
from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit.kernels import Counter, kernel, log

# A for each level of the child: from tables that are nearly deterministic, to those whose rows
# barely differ. Eight fill one line of the processor's cache.
CONCENTRATIONS = np.geomspace(1 / 32, 32, 8)
_RUNGS = len(CONCENTRATIONS)
_TABULATED = 64  # counts; past this, Stirling's series is right to 1e-8


class TableCosts(NamedTuple):
    """BIC if there are no `log_weights`. An entry is one level of one variable, or its total."""

    price: float  # BIC's, for a parameter
    xlogx: ck.Floats
    log_weights: ck.Floats  # of each concentration
    first: ck.Ints  # each variable's entry for its total, which those of its levels follow
    starts: ck.Ints  # of each entry in `rising`
    rising: ck.Floats  # ln Γ(n + a) - ln Γ(a), by n
    priors: ck.Floats  # each entry's a
    offsets: ck.Floats  # what Stirling's series for n + a leaves of `rising`
    evidence: ck.Floats  # the last table's log likelihood, by concentration

    def own(self) -> "TableCosts":
        """A copy for one thread."""
        return self._replace(evidence=np.zeros(_RUNGS))


def bic_costs(rows: int, price: float) -> TableCosts:
    counts, none = np.arange(rows + 1.0), np.zeros((0, _RUNGS))
    places = np.zeros(0, dtype=np.int64)
    xlogx = counts * np.log(np.maximum(counts, 1))
    return TableCosts(price, xlogx, np.zeros(0), places, places, none, none, none, np.zeros(0))


def dirichlet_costs(codes: ck.Codes) -> TableCosts:
    """With each concentration equally likely."""
    rows, counts, sizes = codes.values.shape[1], [], codes.levels + 1
    for column, levels in zip(codes.values, codes.levels.tolist(), strict=True):
        counts += [rows, *np.bincount(column, minlength=levels)[:levels].tolist()]
    most = np.array(counts)
    priors = np.maximum(codes.levels.repeat(sizes), 1)[:, None] * CONCENTRATIONS
    priors *= np.maximum(most, 1)[:, None] / rows
    steps = np.arange(-1.0, _TABULATED)[:, None]
    logs = np.log(np.where(steps < 0, 1, priors[:, None] + steps)).cumsum(axis=1)
    top, kept = priors + _TABULATED, most[:, None] > steps.T
    offsets = logs[:, -1] - ((top - 0.5) * np.log(top) - top + 1 / (12 * top))
    starts, first = kept.sum(axis=1).cumsum() - kept.sum(axis=1), sizes.cumsum() - sizes
    uniform = np.full(_RUNGS, -math.log(_RUNGS))
    return TableCosts(
        0.0, np.zeros(0), uniform, first, starts, logs[kept], priors, offsets, uniform
    )


@kernel(inline=True)
def _add(costs: TableCosts, entry: int, count: int, sign: float) -> None:
    evidence = costs.evidence
    if count <= _TABULATED:
        terms = costs.rising[costs.starts[entry] + count]
        for rung in range(_RUNGS):
            evidence[rung] += sign * terms[rung]
    else:
        priors, offsets = costs.priors[entry], costs.offsets[entry]
        for rung in range(_RUNGS):
            x = count + priors[rung]
            evidence[rung] += sign * ((x - 0.5) * log(x) - x + 1 / (12 * x) + offsets[rung])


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
    evidence, first = costs.evidence, costs.first[child]
    for rung in range(_RUNGS):
        evidence[rung] = costs.log_weights[rung]
    for i in range(found):
        _add(costs, first, counter.total[i], -1.0)
    for i in range(cells):
        _add(costs, first + 1 + counter.level[i], counter.size[i], 1.0)
    best, total = -math.inf, 0.0
    for rung in range(_RUNGS):
        best = max(best, evidence[rung])
    for rung in range(_RUNGS):
        if evidence[rung] > best - 25:  # the rest add under 1e-10
            total += math.exp(evidence[rung] - best)
    return -best - math.log(total)
