"""Learning how large coefficients tend to be, from one good DAG and the edges that it lacks.

A coefficient's size is its standardised value over the standard deviation of the child's noise.
The prior is a mixture of narrow normals on a grid of sizes, and either sign is as likely.
"""

import math
from statistics import NormalDist

import numpy as np

import causalkit as ck

SIZE_GRID = np.geomspace(0.015, 40, 28)
_WIDTH = 0.17  # of a component, relative to its size

# Sizes are log-normal, with any of these medians and log-scale SDs as likely as another.
_MEDIANS, _SDS = np.log(np.geomspace(0.04, 8, 22)), np.array([0.35, 0.5, 0.7, 1.0, 1.4])
_VAGUE_EDGES = 0.5  # a pseudo-count, spread over the grid, so that no size is ever ruled out


def component_densities(t: ck.Floats, error: ck.Floats) -> ck.Floats:
    """For each component, the density of an estimate `t` standard errors from zero."""
    centres = SIZE_GRID / error[..., None]
    variances = 1 + (_WIDTH * centres) ** 2
    near, far = (
        np.exp(-((t[..., None] + side) ** 2) / (2 * variances)) for side in (-centres, centres)
    )
    return np.asarray((near + far) / np.sqrt(8 * math.pi * variances))


def learn_weights(data: ck.Data, dag: ck.Pattern, candidates: ck.Bools) -> ck.Floats:
    """The weight of each component, averaged over the posterior of the median and the SD.

    Each pair is an edge or not, as in Efron's two-group model. Pairs that the DAG lacks count too,
    or the weak edges that it missed would seem not to exist.
    """
    pairs = int((candidates | candidates.T).sum()) // 2
    floor = NormalDist().inv_cdf(1 - min(0.025, 1 / data.p))  # weaker pairs are only counted
    t, evidence, error = _strong_pairs(data, dag, candidates, floor)
    shapes = _log_normal(_MEDIANS[:, None, None], _SDS[:, None]).reshape(-1, len(SIZE_GRID))
    steps = (np.arange(8) + 0.5) / 8 * floor
    weak = 2 * floor * component_densities(steps, np.full(8, data.n**-0.5)).mean(axis=0) @ shapes.T
    linked = component_densities(t, error) @ shapes.T + 1e-12
    unlinked = np.exp(-evidence)[:, None] / math.sqrt(2 * math.pi)
    edges, quiet = sum(map(len, dag.parents)) + 1, 2 * NormalDist().cdf(floor) - 1
    logs = [
        np.log(q * linked + (1 - q) * unlinked).sum(axis=0)
        + (pairs - len(t)) * np.log(q * weak + (1 - q) * quiet)
        for q in 1 - np.exp(-edges / (pairs + 1) * np.geomspace(0.8, 4, 8))
    ]
    posterior = np.logaddexp.reduce(logs, axis=0)
    posterior = np.exp(posterior - posterior.max())
    weights = edges * (posterior / posterior.sum()) @ shapes + _VAGUE_EDGES / len(SIZE_GRID)
    return np.asarray(weights / weights.sum())


def _log_normal(median: ck.Floats, sd: ck.Floats) -> ck.Floats:
    weights = np.exp(-(((np.log(SIZE_GRID) - median) / sd) ** 2) / 2)
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def _strong_pairs(
    data: ck.Data, dag: ck.Pattern, candidates: ck.Bools, floor: float
) -> tuple[ck.Floats, ck.Floats, ck.Floats]:
    """For each pair, as an edge along the DAG's order: t, the nits it saves, its standard error."""
    rank, found = np.argsort(dag.causal_order()), []
    groups = ck.Families.of(data, range(data.p), dag.parents).regressions
    for fitted, row in ((each, row) for each in groups for row in range(len(each.at))):
        child, parents, variance = (
            fitted.child[row],
            fitted.parents[row],
            fitted.residual_variance[row],
        )
        inflation, (shared, left) = fitted.inverse[row].diagonal(), fitted.partial_out(row)
        # The last condition leaves out the parents themselves.
        fresh = (rank < rank[child]) & candidates[:, child] & (left > 1e-9)
        shares = shared[fresh] ** 2 / left[fresh] / variance
        own = fitted.coefficients[row] ** 2 / inflation / variance
        odds = np.append(own, shares / np.maximum(1 - shares, 1e-12))
        left = np.append(1 / inflation, left[fresh])
        evidence = max(data.n - len(parents) - 2.5, 1) / 2 * np.log1p(odds)
        strong = evidence > floor**2 / 2
        found.append(
            [np.sqrt(data.n * odds[strong]), evidence[strong], (data.n * left[strong]) ** -0.5]
        )
    t, evidence, error = np.concatenate(found, axis=1)
    return t, evidence, error
