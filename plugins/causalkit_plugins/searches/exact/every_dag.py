"""The best of all DAGs on a few variables, whatever the scorer charges for the graph as a whole."""

import math
from functools import cache
from itertools import combinations, permutations

import numpy as np

import causalkit as ck

MOST_ENUMERATED = 5  # variables, which have 29,281 DAGs; six have 3.8 million


@cache
def _every_dag(p: int) -> tuple[ck.Ints, ck.Ints]:
    """Each DAG's parents, as masks indexed [child, DAG], and its edge count. Sparse DAGs lead."""
    pairs = p * (p - 1) // 2
    chosen = np.arange(1 << pairs)[:, None] >> np.arange(pairs) & 1
    arrows = [
        [1 << b * (p - 1) + a - (a > b) for a, b in combinations(order, 2)]
        for order in permutations(range(p))
    ]
    codes = np.sort(chosen @ np.array(arrows, dtype=np.int64).T, axis=None)
    codes = codes[np.diff(codes, prepend=-1) > 0]
    codes = codes[np.argsort(np.bitwise_count(codes), kind="stable")]
    masks = codes >> (p - 1) * np.arange(p)[:, None] & (1 << p - 1) - 1
    return masks, np.bitwise_count(codes).astype(np.int64)


def best_by_enumeration(problem: ck.Problem, costs: ck.Floats) -> ck.Pattern | None:
    """The cheapest DAG, given each family's cost, or None if all are ruled out or time is up."""
    if problem.expired():
        return None
    p, scorer = problem.data.p, problem.scorer
    masks, edges = _every_dag(p)
    totals = scorer.edge_cost(np.arange(edges[-1] + 1))[edges]
    for child in range(p):
        totals += costs[child][masks[child]]

    def dag(index: int) -> ck.Pattern:
        sets = enumerate(masks[:, index].tolist())
        return ck.Pattern(p, ((a, b) for b, mask in sets for a in ck.parents_in(mask, b)))

    least = getattr(scorer.traits.dag_cost, "least", -math.inf) if scorer.has_dag_cost else 0.0
    first = int(totals.argmin())
    if totals[first] == math.inf:
        return None
    lowest = totals[first] + scorer.dag_cost(dag(first))
    rivals = np.flatnonzero(totals < lowest - least + ck.MARGIN)
    full = {}
    for index in rivals[totals[rivals].argsort()].tolist():
        if totals[index] + least > lowest + ck.MARGIN or problem.expired():
            break
        full[index] = totals[index] + scorer.dag_cost(dag(index))
        lowest = min(lowest, full[index])
    tied = [index for index, total in full.items() if total < lowest + ck.MARGIN]
    return dag(min(tied, default=first)) if lowest < math.inf else None
