"""The same independences for any table, by the generalised covariance measure.

If a is independent of b given its parents, what they leave of a is uncorrelated with what they
leave of b (Shah and Peters 2020). A category has one residual for each level.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from causalkit.analysis.effects.design import group_dummies
from causalkit.analysis.effects.features import CURVE, LINE, basis_of, product
from causalkit.analysis.effects.variance import sampling_variance
from causalkit.analysis.fit.independences import Independence, implied_pairs, worst_once
from causalkit.analysis.fit.mechanisms import Mechanisms
from causalkit.arrays import Floats
from causalkit.data.data import Data
from causalkit.data.groups import adjusted
from causalkit.graph.pattern import Pair

_ROWS_A_FEATURE = 10
_MOST_ROWS = 50_000
_MOST_WORK = 300_000_000  # rows times pairs: some seconds
_WIDEST = 150  # products of two categories' levels; beyond, Pillai's trace is the test


def spacing(data: Data) -> int:
    """One variable in so many is tested against all the others."""
    return -(-min(data.row_count, _MOST_ROWS) * data.p**2 // _MOST_WORK)


def by_residuals(model: Mechanisms, most: int, spouses: Sequence[Pair] = ()) -> list[Independence]:
    data, dag = model.data, model.dag
    blocks = [np.nan_to_num(basis_of(data, at).block(LINE)) for at in range(data.p)]
    features, starts = np.hstack(blocks), np.cumsum([0, *(each.shape[1] for each in blocks)])
    pattern = dag.to_pattern()
    tested = implied_pairs(data, pattern.parents, pattern.causal_order(), spouses)
    tested[np.arange(data.p) % spacing(data) > 0] = False
    found = [
        each
        for a in np.flatnonzero(tested.any(axis=1)).tolist()
        for each in _tests(
            model, a, np.flatnonzero(tested[a]).tolist(), features, starts.tolist(), most
        )
    ]
    return worst_once(found, int(tested.sum()), most)


def _tests(
    model: Mechanisms, a: int, others: list[int], features: Floats, starts: list[int], most: int
) -> Iterator[tuple[float, Independence]]:
    from scipy.special import chdtrc

    data, names = model.data, model.data.names
    given = tuple(model.dag.parents(names[a]))
    parents = list(map(model.dag.index, given))
    rows = np.asarray(~np.isnan(data.values[:, [a, *parents]]).any(axis=1))
    rows &= np.arange(len(rows)) % -(-len(rows) // _MOST_ROWS) == 0
    values, own = data.values[:, parents][rows], data.values[rows, a]
    if rows.sum() < _ROWS_A_FEATURE:
        return
    predicted = model[names[a]].predict(values)
    if names[a] in data.unordered:
        residuals = ((own[:, None] == np.arange(predicted.shape[1])) - predicted)[:, 1:]
    else:
        mean = predicted @ np.arange(predicted.shape[1]) if predicted.ndim == 2 else predicted
        residuals = (own - mean)[:, None]
    lines, curves = (
        [basis_of(data, at).block(grade)[rows] for at in parents] for grade in (LINE, CURVE)
    )
    cells = np.unique(values, axis=0, return_inverse=True)[1].ravel()
    if (cells.max() + 1) * _ROWS_A_FEATURE <= len(cells):
        curves = [(cells[:, None] == np.arange(cells.max() + 1)).astype(float)]
    roomy = sum(each.shape[1] for each in lines + curves) * _ROWS_A_FEATURE <= 2 * len(cells)
    both = np.hstack([residuals / (residuals.std(axis=0) + 1e-300), features[rows]])
    held = np.hstack([data.view(group_dummies)[rows], *lines, *curves * roomy])
    if data.adjusted_for is not None:
        both, held = (adjusted(each, data.adjusted_for[:, rows]) for each in (both, held))
    axes = _axes(held)
    residuals, left = np.hsplit(both - axes @ (axes.T @ both), [residuals.shape[1]])
    residuals = _axes(residuals)
    # Correlations pick the few pairs that get the exact test.
    shares = np.square(residuals.T @ left).sum(axis=0) / (np.square(left).sum(axis=0) + 1e-9)
    excess = np.add.reduceat(np.append(shares * len(left) - residuals.shape[1], 0), starts[:-1])
    for b in sorted(others, key=lambda at: -excess[at])[: 2 * most]:
        first, second = residuals, _axes(left[:, starts[b] : starts[b + 1]])
        if not first.shape[1] * second.shape[1]:
            continue
        sizes = np.linalg.svd(first.T @ second, compute_uv=False)
        sign = math.copysign(1, both[:, 0] @ left[:, starts[b]])
        partial = float(sizes[0]) * (sign if first.shape[1] * second.shape[1] == 1 else 1)
        if (freedom := first.shape[1] * second.shape[1]) > _WIDEST:
            statistic = len(left) * float(sizes @ sizes)
        else:
            if not (scores := _axes(product([first, second]))).size:
                continue  # the two never vary in the same row
            variance = sampling_variance(data, rows, scores.T)[0]
            statistic, freedom = float(scores.sum(axis=0) ** 2 @ (1 / variance)), scores.shape[1]
        statistic *= 1 - axes.shape[1] / len(left)
        p_value = float(chdtrc(max(freedom, 1), statistic))
        size = -math.log(p_value) if p_value else statistic
        yield size, Independence(names[a], names[b], given, partial, p_value)


def _axes(columns: Floats) -> Floats:
    """Orthonormal columns with the same span."""
    sizes, turn = np.linalg.eigh(columns.T @ columns)
    kept = sizes > 1e-10 * max(sizes.max(initial=0), 1e-3)
    return np.asarray(columns @ (turn[:, kept] / np.sqrt(sizes[kept])))
