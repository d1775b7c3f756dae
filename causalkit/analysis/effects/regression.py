"""Standardisation (Robins' g-formula): fit the outcome, then average it under each setting."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from causalkit.analysis.effects.design import Design
from causalkit.analysis.effects.logit import Logit, chances_of
from causalkit.analysis.effects.plans import Plan
from causalkit.analysis.effects.question import Question
from causalkit.analysis.effects.variance import Estimates, sampling_variance, scale_of
from causalkit.arrays import Floats, Ints
from causalkit.data.data import Data
from causalkit.errors import GraphError

_RIDGE = 1e-10  # a cause that the others determine then gets a huge variance, and no error
_MOST_CELLS = 2**22  # of the influences that are held at once


class _Fitted(NamedTuple):
    """A target is a sum of the question at a level of the outcome."""

    values: Floats  # [set, target]
    influence: Floats  # [row, set, target]
    classical: Floats  # [set, target]: the variance if the model is right


def from_rows(design: Design, plans: Sequence[Plan]) -> Estimates:
    """Each plan's estimates. Fillings of holes are pooled by Rubin's rules."""
    question, rows = design.question, int(design.rows.sum())
    sets = {each: design.columns(each) for plan in plans for each in (plan.given, plan.direct)}
    widths = np.array([len(sets[plan.direct]) for plan in plans]) + design.absorbed
    _check_rows(rows, int(widths.max()) - 2)
    targets = len(question.sums) * design.readout.shape[1]
    step = max(_MOST_CELLS // (3 * rows * targets), 1)
    fit = partial(_by_logit, {}) if design.classes else _by_least_squares
    means, variances, units = [], [], rows
    for features, outcome in design.filled():
        mean, variance = np.zeros((2, len(plans), 3, targets))
        for start in range(0, len(plans), step):
            some, here = plans[start : start + step], slice(start, start + step)
            own = list(dict.fromkeys(each for plan in some for each in (plan.given, plan.direct)))
            values, influence, classical = fit(design, features, outcome, [sets[s] for s in own])
            total, direct = np.transpose([(own.index(a), own.index(b)) for a, b, *_ in some])
            sandwich, units = sampling_variance(design.data, design.rows, influence)
            # The sandwich is too small by chance in small samples (Angrist and Pischke 2009).
            inflation = rows / (rows - design.absorbed - np.array([[len(sets[s])] for s in own]))
            larger = np.maximum(sandwich * inflation, classical)
            gap = influence[:, total] - influence[:, direct]
            rest = sampling_variance(design.data, design.rows, gap)[0] * inflation[direct]
            parts = values[total], values[direct], values[total] - values[direct]
            mean[here] = np.stack(parts, axis=1)
            variance[here] = np.stack([larger[total], larger[direct], rest], axis=1)
        means.append(mean)
        variances.append(variance)
    variance = np.mean(variances, axis=0)
    freedom = np.minimum(rows - widths, units - 1)[:, None, None]
    if (count := len(means)) > 1:
        between = (1 + 1 / count) * np.var(means, axis=0, ddof=1)
        variance = variance + between
        lost = between / np.maximum(variance, 1e-300)
        freedom = 1 / (1 / freedom + lost**2 / (count - 1))
    return Estimates(np.mean(means, axis=0), scale_of(variance, freedom))


def _check_rows(rows: int, adjusted: int) -> None:
    if adjusted + 3 > rows:
        raise GraphError(f"{rows} rows are too few to adjust for {adjusted} variables.")


def _by_least_squares(design: Design, x: Floats, y: Floats, sets: list[Ints]) -> _Fitted:
    (places, moved, defined), sums = design.moved, design.question.sums
    (rows, width), levels = x.shape, y.shape[1]
    contrasts = sums.sum(axis=1)[:, None, None] * x[defined]  # [sum, row, feature]
    contrasts[:, :, places] = np.tensordot(sums, moved, 1)
    average, centre = contrasts.mean(axis=1), y.mean(axis=0)
    y = y - centre
    gram, right = x.T @ x + _RIDGE * rows * np.eye(width), np.hstack([x.T @ y, average.T])
    solved = np.zeros((width, len(sets), right.shape[1]))
    for at, own in enumerate(sets):
        solved[own, at] = np.linalg.solve(gram[own[:, None], own], right[own])
    beta, weights = solved[:, :, :levels], solved[:, :, levels:]
    residuals = y[:, None] - np.tensordot(x, beta, 1)  # [row, set, level]
    influence = np.tensordot(x, weights, 1)[..., None] * residuals[:, :, None]
    if design.terms or sums.sum():  # the rows' own effects differ, and the rows are a sample
        own_effects = np.tensordot(contrasts - average[:, None], beta, 1)
        influence[defined] += own_effects.transpose(1, 2, 0, 3) / defined.sum()
    freedom = rows - design.absorbed - np.array([[len(own)] for own in sets])
    noise = np.einsum("isl,isl->sl", residuals, residuals) / freedom
    classical = np.einsum("tf,fst->st", average, weights)[..., None] * noise[:, None]
    values = np.einsum("tf,fsl->stl", average, beta) + sums.sum(axis=1)[:, None] * centre
    shape = len(sets), -1
    return _Fitted(values.reshape(shape), influence.reshape(rows, *shape), classical.reshape(shape))


def _by_logit(
    starts: dict[bytes, Floats], design: Design, x: Floats, y: Floats, sets: list[Ints]
) -> _Fitted:
    """`starts` keeps each set's coefficients, as a guess for the next filling of the holes."""
    (places, moved, defined), sums, readout = design.moved, design.question.sums, design.readout
    settings = np.repeat(x[None, defined], len(moved), axis=0)
    settings[:, :, places] = moved
    found = []
    for own in sets:
        model, set_to = Logit.of(x[:, own], y, starts.get(own.tobytes())), settings[:, :, own]
        starts[own.tobytes()] = model.coefficients
        chances = chances_of(set_to @ model.coefficients)  # [setting, row, class]
        read = chances @ readout
        slopes = chances[..., None] * (readout - read[:, :, None])  # [setting, row, class, level]
        gradient = set_to.transpose(0, 2, 1) @ slopes.reshape(*read.shape[:2], -1) / defined.sum()
        gradient = np.tensordot(sums, gradient, 1).reshape(len(sums), -1, readout.shape[1])
        gradient = gradient.transpose(1, 0, 2).reshape(gradient.shape[1], -1)
        weights = np.linalg.solve(model.information, gradient)
        scores = x[:, own, None] * (y - model.chances)[:, None]
        influence = scores.reshape(len(x), -1) @ weights
        own_effects = np.tensordot(sums, read, 1).transpose(1, 0, 2).reshape(defined.sum(), -1)
        values = own_effects.mean(axis=0)
        influence[defined] += (own_effects - values) / defined.sum()
        found.append((values, influence, (gradient * weights).sum(axis=0)))
    all_values, influences, classical = map(np.array, zip(*found, strict=True))
    return _Fitted(all_values, influences.transpose(1, 0, 2), classical)


def from_moments(data: Data, question: Question, plans: Sequence[Plan], unit: float) -> Estimates:
    """The same for straight lines with even noise. A slope of 1 is an effect of `unit`."""
    x, y, known = question.x, question.y, {}
    for given in {each for plan in plans for each in (plan.given, plan.direct)}:
        _check_rows(data.n, len(given))
        own = np.array([x, *given])
        inverse = np.linalg.inv(data.correlation[own[:, None], own] + _RIDGE * np.eye(len(own)))
        beta = inverse @ data.correlation[y, own]
        noise = max(1 - beta @ data.correlation[y, own], 0) / (data.n - len(own) - 1)
        known[given] = beta[0], noise, inverse[0, 0], data.n - len(own) - 1
    total = np.transpose([known[plan.given] for plan in plans])
    direct = np.transpose([known[plan.direct] for plan in plans])
    own_variances = total[1] * total[2], direct[1] * direct[2]
    gap = sum(own_variances) - 2 * direct[1] * total[2]  # Clogg, Petkova and Haritou (1995)
    unit *= data.sd[y] / data.sd[x]
    mean = np.transpose([total[0], direct[0], total[0] - direct[0]]) * unit
    scale = scale_of(np.transpose([*own_variances, gap]) * unit**2, direct[3][:, None])
    return Estimates(mean[..., None], scale[..., None])
