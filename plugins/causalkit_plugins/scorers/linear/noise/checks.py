"""Signs that non-Gaussian residuals come from a wrong model, and so say nothing of direction."""

import math
from statistics import NormalDist, median
from typing import Literal

import numpy as np

import causalkit as ck
from causalkit_plugins.scorers.linear.noise.columns import Columns

Arrow = tuple[int, int]

# In standard errors, for the largest of an edge's six statistics
_SUSPECT, _SIGNIFICANT = 2.5, 3.3
_FALSE_ALARMS = 0.01  # share of true models in which some edge misfits glaringly
_NOTICEABLE = 0.05  # a correlation; below it, many rows would fail any real table
_TOLERATED = 0.2  # share of edges that may misfit before the whole model is doubted


def objection(columns: Columns, dag: ck.Pattern) -> Literal["skew", "dependence"] | None:
    """Why a linear model with independent noise is not to be believed, if it is not."""
    if skew_explains_more(columns, dag):
        return "skew"
    judged = sum(bool(columns.shaped[a] and columns.shaped[b]) for a, b in dag.arrows())
    return "dependence" if len(misfits(columns, dag)) > _TOLERATED * judged else None


def doubted(columns: Columns, dag: ck.Pattern) -> set[int]:
    """The variables whose noise must direct no edge, though the model holds on the whole.

    Among many edges a few misfit by chance, and cast doubt on their own ends only. A misfit that
    chance cannot explain makes milder ones credible, and doubt then spreads along the edges that a
    Gaussian model leaves undecided, because their directions stand or fall together.
    """
    dependence = _dependence(columns, dag)

    def ends(errors: float) -> list[int]:
        return [v for edge in _beyond(dependence, errors, columns.rows) for v in edge]

    glaring = -NormalDist().inv_cdf(_FALSE_ALARMS / (12 * max(len(dependence), 1)))
    wary = bool(ends(glaring))
    found = ends(_SIGNIFICANT) if wary else []
    undecided, reached = dag.equivalence_class().undecided, set(found)
    for v in found:
        found += undecided[v] - reached
        reached |= undecided[v]
    reached.update(ends(_SUSPECT if wary else _SIGNIFICANT))
    return reached | {
        v for edge in dag.arrows() if not columns.shaped[list(edge)].all() for v in edge
    }


def misfits(columns: Columns, dag: ck.Pattern) -> list[Arrow]:
    """The arrows whose effect's residuals depend on the cause.

    Hidden causes, outliers, curvature and a wrong direction all show up so.
    """
    return _beyond(_dependence(columns, dag), _SIGNIFICANT, columns.rows)


def _beyond(dependence: dict[Arrow, ck.Floats], errors: float, rows: int) -> list[Arrow]:
    limit = max(errors / math.sqrt(max(rows, 1)), _NOTICEABLE)
    return [arrow for arrow, each in dependence.items() if abs(each).max() > limit]


def misfit_share(columns: Columns, dag: ck.Pattern) -> float:
    """How much of a residual's variation the linear model misses, at a typical edge."""
    shares = [
        float(each @ each) - len(each) / columns.rows for each in _dependence(columns, dag).values()
    ]
    return max(median(shares), 0.0) if shares else 0.0


def _dependence(columns: Columns, dag: ck.Pattern) -> dict[Arrow, ck.Floats]:
    """For each arrow, six correlations that independent noise would make zero.

    An odd and an even function of the cause each meet the residual and two functions of it.
    """
    arrows = [(a, b) for a, b in dag.arrows() if columns.shaped[a] and columns.shaped[b]]
    if not arrows:
        return {}
    residuals, found = columns.residuals(range(len(dag)), dag.parents), {}
    of_cause, of_residual = _of_cause(columns.values), _of_residual(residuals)
    for a, b in arrows:
        products = of_cause[a] @ of_residual[b].T
        found[a, b] = np.append(products[:2, :2], products[2:, 2])
    return found


def _of_cause(x: ck.Floats) -> ck.Floats:
    """An odd and an even function, and what a straight line leaves of each."""
    plain = np.stack([np.tanh(x), np.exp(-x * x / 2)], axis=1)
    curved = plain - (plain * x[:, None]).mean(axis=2, keepdims=True) * x[:, None]
    return _unit(np.concatenate([plain, curved], axis=1))


def _of_residual(e: ck.Floats) -> ck.Floats:
    """Two functions with a mean slope of zero, which errors in coefficients cannot move, and e."""
    odd, even = np.tanh(e), np.exp(-e * e / 2)
    odd -= (1 - odd * odd).mean(axis=1, keepdims=True) * e
    even += (e * even).mean(axis=1, keepdims=True) * e
    return _unit(np.stack([odd, even, e], axis=1))


def _unit(features: ck.Floats) -> ck.Floats:
    features -= features.mean(axis=2, keepdims=True)
    lengths = np.sqrt(np.einsum("ijk,ijk->ij", features, features))
    return np.asarray(features / np.maximum(lengths, 1e-12)[..., None])


def skew_explains_more(columns: Columns, dag: ck.Pattern) -> bool:
    """Whether Gaussian data seen through monotone transforms make the shorter message.

    One model states each variable's residuals, the other each column's own distribution and
    then the normal scores. Both use the same estimate of entropy, so its bias cancels.
    """
    children = [v for v in range(len(dag)) if columns.shaped[v] and dag.parents[v]]
    if not children:
        return False
    parents = [dag.parents[v] for v in children]
    scores = standardised(ck.normal_scores(columns.values.T))
    correlation = scores.T @ scores / columns.rows
    np.fill_diagonal(correlation, 1.0)
    ranked = ck.Data.from_correlation(correlation, n=columns.rows, names=columns.moments.names)
    left, ranked_left = (
        ck.Families.of(each, children, parents).residual_variance
        for each in (columns.moments, ranked)
    )
    linear = _entropy(columns.residuals(children, parents)) + np.log(left) / 2
    return bool((_entropy(columns.values[children]) + np.log(ranked_left) / 2 - linear).sum() < 0)


def _entropy(values: ck.Floats) -> ck.Floats:
    """Of each row, up to a constant, from the gaps between its sorted values (Vasicek 1976)."""
    ordered, m = np.sort(values, axis=1), max(round(values.shape[1] ** 0.4), 2)
    padded = np.pad(ordered, [(0, 0), (m, m)], mode="edge")
    gaps = padded[:, 2 * m :] - padded[:, : -2 * m]
    step = np.where(gaps > 1e-9, gaps, np.inf).min(axis=1, keepdims=True)  # of rounded values
    return np.asarray(np.log(np.maximum(gaps, step)).mean(axis=1))


def standardised(scores: ck.Floats) -> ck.Floats:
    """A column that is constant stays zero. This overwrites `scores`."""
    scores -= scores.mean(axis=0)
    return np.asarray(scores / np.maximum(scores.std(axis=0), 1e-12))
