"""Standardisation (Robins' g-formula): fit the outcome, then average it under each setting."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from causalkit.analysis.effects.design import Design, among
from causalkit.analysis.effects.features import product
from causalkit.analysis.effects.logit import Logit, chances_of
from causalkit.analysis.effects.plans import AdjustmentPlan, Given
from causalkit.analysis.effects.question import Question
from causalkit.analysis.effects.variance import Estimates, sampling_variance, scale_of
from causalkit.arrays import Floats, Ints
from causalkit.data.data import Data
from causalkit.errors import GraphError

_RIDGE = 1e-10  # a cause that the others determine then gets a huge variance, and no error
_MOST_CELLS = 2**22  # of the influences that are held at once
_ENOUGH_ROWS = 2000  # over the fillings, which give the variance within them to about 3%


class _Fitted(NamedTuple):
    """A target is a sum of the question at a level of the outcome.

    `errors` gives each row's influence, [set, target, row], and the variances by the model.
    """

    values: Floats  # [set, target]
    errors: Callable[[], tuple[Floats, Floats]]


def from_rows(design: Design, plans: Sequence[AdjustmentPlan], errors: bool = True) -> Estimates:
    """Each plan's estimates, with no scales unless `errors`. Rubin's rules pool the fillings."""
    question, rows = design.question, int(np.count_nonzero(design.rows))
    sets = {each: design.columns(each) for each in _distinct(plans)[0]}
    widths = np.array([len(sets[plan.direct]) for plan in plans]) + design.absorbed
    _check_rows(rows, int(widths.max()) - 2)
    targets = len(question.sums) * design.readout.shape[1]
    step = max(_MOST_CELLS // (3 * rows * targets), 1)
    fit = partial(_by_logit, {}) if design.classes else _by_least_squares
    means, variances, units = [], list[Floats](), rows
    for features, outcome in design.filled():
        mean, variance = np.zeros((2, len(plans), 3, targets))
        measured = errors and len(variances) * rows < _ENOUGH_ROWS
        for start in range(0, len(plans), step):
            some, here = plans[start : start + step], slice(start, start + step)
            own, total, direct = _distinct(some)
            values, own_errors = fit(design, features, outcome, [sets[each] for each in own])
            mean[here, 0], mean[here, 1] = values[total], values[direct]
            if not measured:
                continue
            influence, classical = own_errors()
            sandwich, units = sampling_variance(design.data, design.rows, influence)
            # The sandwich is too small by chance in small samples (Angrist and Pischke 2009).
            inflation = rows / (rows - design.absorbed - np.array([[len(sets[s])] for s in own]))
            larger = np.maximum(sandwich * inflation, classical)
            variance[here, 0], variance[here, 1] = larger[total], larger[direct]
            if len(mediated := np.flatnonzero(total != direct)):
                gap = influence[total[mediated]]
                gap -= influence[direct[mediated]]
                rest, _ = sampling_variance(design.data, design.rows, gap)
                variance[start + mediated, 2] = rest * inflation[direct[mediated]]
        mean[:, 2] = mean[:, 0] - mean[:, 1]
        means.append(mean)
        variances += [variance] * measured
    if not errors:
        return Estimates(np.mean(means, axis=0), np.empty(0))
    variance = np.mean(variances, axis=0)
    freedom = np.minimum(rows - widths, units - 1)[:, None, None]
    if (count := len(means)) > 1:
        between = (1 + 1 / count) * np.var(means, axis=0, ddof=1)
        variance = variance + between
        lost = between / np.maximum(variance, 1e-300)
        freedom = 1 / (1 / freedom + lost**2 / (count - 1))
    return Estimates(np.mean(means, axis=0), scale_of(variance, freedom, question.confidence))


def _distinct(plans: Sequence[AdjustmentPlan]) -> tuple[list[Given], Ints, Ints]:
    """The sets that plans adjust for, and which of them each total and each direct part takes."""
    at: dict[Given, int] = {}
    places = np.array([[at.setdefault(each, len(at)) for each in plan[:2]] for plan in plans])
    return list(at), places[:, 0], places[:, 1]


def _check_rows(rows: int, adjusted: int) -> None:
    if adjusted + 3 > rows:
        raise GraphError(f"{rows} rows are too few to adjust for {adjusted} variables.")


def _by_least_squares(design: Design, x: Floats, y: Floats, sets: list[Ints]) -> _Fitted:
    (places, moved, defined), sums = design.moved, design.question.sums
    (rows, width), levels, whole = x.shape, y.shape[1], sums.sum(axis=1)
    average = np.zeros((len(sums), width))  # in a contrast, all but the cause's features cancel
    if whole.any():
        average += whole[:, None] * among(x, defined).mean(axis=0)
    average[:, places] = sums @ moved.mean(axis=1)
    y = y - (centre := y.mean(axis=0))
    gram, right = x.T @ x + _RIDGE * rows * np.eye(width), np.hstack([x.T @ y, average.T])
    solved = _solved_within(gram, right, sets).transpose(0, 2, 1)
    beta, weights = solved[:, :levels], solved[:, levels:]  # [set, level or sum, feature]

    def by_row(coefficients: Floats, features: Floats = x) -> Floats:
        flat = coefficients.reshape(-1, features.shape[1]) @ features.T
        return flat.reshape(len(sets), -1, len(features))

    def errors() -> tuple[Floats, Floats]:
        residuals = y.T - by_row(beta)
        influence = by_row(weights)[:, :, None] * residuals[:, None]  # [set, sum, level, row]
        if design.terms or whole.any():  # the rows' own effects differ, and the rows are a sample
            others = beta.copy()
            others[..., places] = 0
            staying = by_row(others, among(x, defined))[:, None] * whole[:, None, None]
            changes = np.tensordot(sums, moved.transpose(0, 2, 1), 1)  # [sum, feature, row]
            effects = np.einsum("slf,tfr->stlr", beta[..., places], changes) + staying
            effects -= effects.mean(axis=3, keepdims=True)
            influence[..., slice(None) if defined.all() else defined] += effects / len(moved[0])
        freedom = rows - design.absorbed - np.array([[len(own)] for own in sets])
        noise = np.einsum("slr,slr->sl", residuals, residuals) / freedom
        classical = (weights * average).sum(axis=2)[..., None] * noise[:, None]
        return influence.reshape(len(sets), -1, rows), classical.reshape(len(sets), -1)

    values = average @ beta.transpose(0, 2, 1) + whole[:, None] * centre
    return _Fitted(values.reshape(len(sets), -1), errors)


def _solved_within(gram: Floats, right: Floats, sets: list[Ints]) -> Floats:
    """[set, feature, column]: the solution that uses only each set's features, and 0 elsewhere."""
    # Shorter sets are filled up with features that are unrelated to all, so that one call serves.
    width, longest = len(gram), max(map(len, sets))
    own = np.tile(np.arange(width, width + longest), (len(sets), 1))
    for row, each in zip(own, sets, strict=True):
        row[: len(each)] = each
    padded, solved = np.eye(width + longest), np.zeros((len(sets), width + longest, right.shape[1]))
    padded[:width, :width] = gram
    blocks = padded.take(own[:, :, None] * len(padded) + own[:, None])
    solved[np.arange(len(sets))[:, None], own] = np.linalg.solve(
        blocks, right.take(own, 0, mode="clip")
    )
    return solved[:, :width]


def _by_logit(
    starts: dict[bytes, Floats], design: Design, x: Floats, y: Floats, sets: list[Ints]
) -> _Fitted:
    """`starts` keeps each set's coefficients, as a guess for the next filling of the holes."""
    (places, moved, defined), sums, readout = design.moved, design.question.sums, design.readout
    settings = np.repeat(among(x, defined).T[None], len(moved), axis=0)  # [setting, feature, row]
    settings[:, places] = moved.transpose(0, 2, 1)
    models, effects = [], []
    for own in sets:
        models.append(model := Logit.of(x[:, own], y, starts.get(own.tobytes())))
        starts[own.tobytes()] = model.coefficients
        chances = chances_of(settings[:, own].transpose(0, 2, 1) @ model.coefficients)
        effects.append((chances, np.einsum("ts,srl->tlr", sums, chances @ readout)))

    def errors_of(at: int) -> tuple[Floats, Floats]:
        own, model, (chances, by_row) = sets[at], models[at], effects[at]
        read = chances @ readout  # [setting, row, level]
        slopes = chances[..., None] * (readout - read[:, :, None])  # [setting, row, class, level]
        gradient = settings[:, own] @ slopes.reshape(*read.shape[:2], -1) / defined.sum()
        gradient = np.tensordot(sums, gradient, 1).reshape(len(sums), -1, readout.shape[1])
        gradient = gradient.transpose(1, 0, 2).reshape(gradient.shape[1], -1)
        weights = np.linalg.solve(model.information, gradient)
        influence = weights.T @ product([x[:, own], y - model.chances]).T
        by_row = by_row.reshape(len(influence), -1)
        influence[:, defined] += (by_row - by_row.mean(axis=1, keepdims=True)) / defined.sum()
        return influence, (gradient * weights).sum(axis=0)

    def errors() -> tuple[Floats, Floats]:
        influence, classical = zip(*map(errors_of, range(len(sets))), strict=True)
        return np.array(influence), np.array(classical)

    return _Fitted(np.array([each.mean(axis=2).ravel() for _, each in effects]), errors)


def from_moments(
    data: Data, question: Question, plans: Sequence[AdjustmentPlan], unit: float
) -> Estimates:
    """The same for straight lines with even noise. A slope of 1 is an effect of `unit`."""
    x, y, known = question.x, question.y, {}
    for given in _distinct(plans)[0]:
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
    variances = np.transpose([*own_variances, gap]) * unit**2
    scale = scale_of(variances, direct[3][:, None], question.confidence)
    return Estimates(mean[..., None], scale[..., None])
