"""How far a table is from the exact independences that any DAG claims.

In a real table nearly every pair is related a little: Meehl's (1990) crud. With enough rows all of
that would show as edges, and would decide their directions. So an absent edge stands for a partial
correlation near zero, with a standard deviation τ. A pair's t then has the variance 1 + nτ², just
as if the table had n / (1 + nτ²) rows. That is Miller and Dunson's (2019) coarsened posterior.
"""

import numpy as np

import causalkit as ck
from causalkit_plugins.scorers.encoding.column import MOST_CONTRASTS, Column
from causalkit_plugins.scorers.encoding.table import encoding_of
from causalkit_plugins.scorers.thinning import thinned

_MOST_VARIABLES = 100  # their 5,000 pairs fix τ well enough
_MOST_ROWS = 20_000
_WORTH_SAYING = 0.9  # of the rows
_KEEP_ZERO = 0.25  # τ is taken to be 0 unless its posterior probability is below this
# The prior has even odds on τ = 0. A larger τ than these would take in the edges that matter.
_TAUS = np.array([0, 0.005, 0.007, 0.01, 0.014, 0.02, 0.028])
_EDGE_SIZES = np.geomspace(0.1, 3.2, 6)  # standard deviations of a true edge's size, all as likely
_DENSITIES = np.geomspace(0.01, 0.9, 12)


def power_of_moments(data: ck.Data, dag: ck.Pattern, tested: ck.Bools) -> float:
    """The effective share of the rows, for a linear model. `tested` is indexed [cause, effect]."""
    order = dag.causal_order()[:_MOST_VARIABLES]
    gram = data.correlation[np.ix_(order, order)]
    return _power(gram, np.arange(len(order) + 1), order, dag, tested, data.n, data.n)


def power_of_rows(data: ck.Data, dag: ck.Pattern, tested: ck.Bools, misfit: float) -> float:
    """The same, for columns of any kind and relations of any form.

    Two effects of one cause keep a partial correlation of about the share that their mechanisms
    miss. So the `misfit` of a typical family, in nits, gives a least τ.
    """
    encoding, order = data.view(encoding_of), dag.causal_order()[:_MOST_VARIABLES]
    rows = thinned(encoding.rows, _MOST_ROWS)
    groups = None if encoding.adjusted_for is None else encoding.adjusted_for[:, rows]
    blocks = ck.Blocks.of([_features(encoding.columns[at], rows) for at in order], groups)
    power = _power(blocks.gram, blocks.starts, order, dag, tested, blocks.n, encoding.rows)
    least = min(2 * misfit / encoding.rows, float(_TAUS[-1]))
    return min(power, 1 / (1 + encoding.rows * least**2))


def effective_rows(data: ck.Data, power: float) -> int:
    """The sample size for a linear model, which needs twice as many rows as variables."""
    return max(round(power * data.n), min(data.n, 2 * data.p))


def report(problem: ck.Problem, rows: int, power: float) -> None:
    problem.details["effective_rows"] = round(power * rows)
    if power < _WORTH_SAYING:
        problem.note(
            "Many non-adjacent pairs have small partial correlations, so an edge or an arrow had "
            f"to stand out above those: the effective sample size is {round(power * rows):,} of "
            f"the {rows:,} rows."
        )


def _features(column: Column, rows: slice) -> ck.Floats:
    """The first of them stands for the column in a pair. All are held fixed when it is a parent."""
    values = column.values[rows]
    if column.unordered:
        common = column.distinct[column.frequency_ranks.argsort()]
        kept = common[: max(min(len(common) - 1, MOST_CONTRASTS), 1)]
        return np.asarray(values[:, None] == kept, dtype=float)
    scores = ck.normal_scores(values[:, None])
    return np.column_stack([scores ** np.arange(1, min(len(column.distinct), 4)), values])


def _power(
    gram: ck.Floats,
    starts: ck.Ints,
    order: list[int],
    dag: ck.Pattern,
    tested: ck.Bools,
    rows: int,
    all_rows: int,
) -> float:
    """The posterior mean of 1 / (1 + nτ²), when each pair is an edge or not (Efron 2004)."""
    place, found = {v: at for at, v in enumerate(order)}, [np.zeros(0)]
    for at, child in enumerate(order):
        parents = sorted(place[each] for each in dag.parents[child])
        given = [f for each in parents for f in range(starts[each], starts[each + 1])]
        if rows < 2 * len(given) + 4:
            continue
        others = starts[
            [b for b in range(at) if b not in parents and tested[order[b], child]] + [at]
        ]
        inverse = np.linalg.inv(gram[np.ix_(given, given)] + 1e-7 * np.eye(len(given)))
        shared = gram[given][:, others]
        slopes = inverse @ shared
        left = np.maximum(1 - (shared * slopes).sum(axis=0), 1e-7)
        partial = (
            (gram[others, starts[at]] - shared[:, -1] @ slopes)[:-1] ** 2 / left[:-1] / left[-1]
        )
        # An arrow is judged by its parent's whole block, so that no curve passes for a weak slope.
        gains = []
        for each in parents:
            own = [given.index(f) for f in range(starts[each], starts[each + 1])]
            explained = slopes[own, -1] @ np.linalg.solve(
                inverse[np.ix_(own, own)], slopes[own, -1]
            )
            gains.append(max(explained / left[-1] - (len(own) - 1) / rows, 0.0))
        found.append((rows - len(given) - 2) * np.append(-np.log1p(-partial.clip(0, 0.99)), gains))
    squares = np.concatenate(found)[:, None]

    def densities(sds: ck.Floats) -> ck.Floats:
        variances = 1 + rows * sds**2
        return np.asarray(np.exp(-squares / variances / 2) / np.sqrt(variances))

    absent, present = (
        densities(_TAUS),
        densities(_EDGE_SIZES).mean(axis=1, keepdims=True) + 1e-12,
    )
    logs = np.logaddexp.reduce(
        [np.log((1 - q) * absent + q * present).sum(axis=0) for q in _DENSITIES]
    )
    weights = np.exp(logs - logs.max()) * np.where(_TAUS > 0, 1, len(_TAUS) - 1)
    if weights[0] > _KEEP_ZERO * weights.sum():
        return 1.0
    return float(weights @ (1 / (1 + all_rows * _TAUS**2)) / weights.sum())
