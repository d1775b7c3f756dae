"""Deciding from one good Gaussian DAG whether the noise has a shape, and which."""

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.scorers.constants import DECISIVE
from causalkit_plugins.scorers.em import expected_counts
from causalkit_plugins.scorers.noise.columns import Columns
from causalkit_plugins.scorers.noise.model import Noise
from causalkit_plugins.scorers.noise.shapes import histogram

_OUTLIER_SHARE = 0.02
_KEPT_SHAPES = 12
_MOST_PASSES = 30


def non_gaussian(
    data: ck.Data, dag: ck.Pattern, problem: ck.Problem
) -> tuple[Noise | None, ck.Pattern]:
    """The noise model if it pays, and an equivalent DAG that suits it."""
    noise = Noise.uninformed(Columns.of(data))
    if not _has_shape(noise, dag, problem.candidates):
        return None, dag
    return noise, _reoriented(noise, dag, problem.candidates.T & ~problem.required)


def _has_shape(noise: Noise, dag: ck.Pattern, candidates: ck.Bools) -> bool:
    """Whether it pays to say that some variables' noise is not Gaussian, outliers apart.

    The shape of one that nothing may cause, such as a lagged copy, could direct no edge.
    """
    if not (judged := noise.columns.shaped & candidates.any(axis=0)).any():
        return False
    residuals = noise.columns.residuals(range(len(dag)), dag.parents)[judged]
    return _pays(noise, residuals) and _pays(noise, _winsorised(residuals))


def _winsorised(residuals: ck.Floats) -> ck.Floats:
    """With each variable's few largest pulled in to where a Gaussian's largest would be."""
    rows, sizes = residuals.shape[1], np.sort(abs(residuals), axis=1)
    usual = sizes[:, : -max(2, round(_OUTLIER_SHARE * rows))]
    spread = np.sqrt(np.square(usual).mean(axis=1, keepdims=True))
    limit = np.maximum(spread * np.sqrt(2 * np.log(rows) - 1), usual[:, -1:])
    winsorised = np.clip(residuals, -limit, limit)
    winsorised -= winsorised.mean(axis=1, keepdims=True)
    return np.asarray(winsorised / np.maximum(winsorised.std(axis=1, keepdims=True), 1e-12))


def _pays(noise: Noise, residuals: ck.Floats) -> bool:
    """The models tried: a tenth, half or all of the variables have one shape, or each its own."""
    saved = histogram(residuals) @ noise.log_densities.T
    own = np.logaddexp.reduce(saved, axis=1, keepdims=True) - np.log(saved.shape[1])
    models = [
        np.logaddexp(np.log(share) + each, np.log1p(-share)).sum(axis=0) - np.log(6 * each.shape[1])
        for share in (0.1, 0.5, 0.99)
        for each in (saved, own)
    ]
    return bool(np.logaddexp.reduce(np.concatenate(models)) > DECISIVE)


def _reoriented(noise: Noise, dag: ck.Pattern, reversible: ck.Bools) -> ck.Pattern:
    """An equivalent DAG that suits the noise better, by reversing covered edges while that pays."""
    dag = dag.copy()
    known: dict[tuple[int, frozenset[int]], float] = {}  # each family's gain
    for _ in range(_MOST_PASSES):
        covered = [
            (a, b)
            for a, b in dag.arrows()
            if reversible[a, b] and dag.parents[b] == dag.parents[a] | {a}
        ]
        options = [
            [
                (child, frozenset(dag.parents[a] | extra))
                for child, extra in ((a, {b}), (b, set()), (a, set()), (b, {a}))
            ]
            for a, b in covered
        ]
        if fresh := list(dict.fromkeys(f for option in options for f in option if f not in known)):
            gains = noise.gains([child for child, _ in fresh], [parents for _, parents in fresh])
            known.update(zip(fresh, gains.tolist(), strict=True))
        worth = [round(known[a] + known[b] - known[c] - known[d], 5) for a, b, c, d in options]
        touched: set[int] = set()
        for gain, (a, b) in sorted(zip(worth, covered, strict=True), reverse=True):
            if gain > 0 and touched.isdisjoint((a, b)):
                dag.orient(b, a)
                touched |= {a, b}
        if not touched:
            break
    return dag


def fitted(noise: Noise, dag: ck.Pattern) -> Noise:
    """The model with the shapes weighted as this table has them, by EM, and the rare dropped."""
    saved = noise.evidence(range(len(dag)), dag.parents)[noise.columns.shaped]
    weights = expected_counts(saved, noise.log_weights)
    kept = np.sort(np.argsort(-weights[:-1].round(6), kind="stable")[:_KEPT_SHAPES])
    weights = np.append(weights[kept], weights[-1])
    log_weights = np.log(weights / weights.sum())
    return attrs.evolve(noise, log_densities=noise.log_densities[kept], log_weights=log_weights)
