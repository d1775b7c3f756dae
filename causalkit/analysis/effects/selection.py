"""Which curves and interactions a regression needs, by forward score tests."""

from collections.abc import Sized
from itertools import combinations, groupby

import attrs
import numpy as np

from causalkit.analysis.effects import logit
from causalkit.analysis.effects.design import Design, among
from causalkit.analysis.effects.features import CURVE, DETAIL, LINE, Term, basis_of, side_by_side
from causalkit.arrays import Floats, Ints
from causalkit.data.groups import compact, group_sums

# A term of the cause alone is let in easily, since leaving it out biases the estimate at once. The
# others share their level. One that is let in by chance costs only a little precision.
_LEVEL_OF_CAUSE, _LEVEL_OF_OTHERS = 0.02, 0.02
_ROWS_A_FEATURE = 15  # Harrell's rule of thumb
_MOST_TERMS, _MOST_CROSSED, _WIDEST = 16, 10, 16  # bounds on the work
_MOST_COEFFICIENTS = 200
_MOST_ROWS = 20_000  # a term that so many rows cannot find is too small to matter


def selected(design: Design) -> tuple[Term, ...]:
    """The further terms for a design that has none, from the rows that have cause and outcome."""
    data, x, y = design.data, design.question.x, design.question.y
    features, outcome = next(design.filled())
    seen = ~(basis_of(data, x).holes | basis_of(data, y).holes)[design.rows]
    classes = len(design.classes) or 1
    if (every := -(-len(seen) * classes // _MOST_ROWS)) > 1:
        seen &= np.arange(len(seen)) % every == 0
    features, outcome = among(features, seen), among(outcome, seen)
    clusters = None if data.clusters is None else compact(data.clusters[design.rows][seen])
    room = min((len(features) - design.absorbed) // _ROWS_A_FEATURE, _MOST_COEFFICIENTS // classes)

    def ready(blocks: list[Floats]) -> Floats:
        """Side by side, as one pass over many is much the quickest."""
        found = among(design.within_groups(among(side_by_side(blocks), design.rows)), seen)
        if design.filling_count:
            found[np.isnan(found)] = 0
        return found

    waiting, chosen = {term: design.block(term) for term in _candidates(design)}, list[Term]()
    while len(chosen) < _MOST_TERMS:
        most = min(room - features.shape[1], _WIDEST)
        if not (waiting := {t: each for t, each in waiting.items() if 0 < each.shape[1] <= most}):
            break
        widths = [each.shape[1] for each in waiting.values()]
        columns = ready([*waiting.values()])
        p_values = _score_tests(features, outcome, columns, widths, design.classes, clusters)
        own = np.array([len(term) == 1 and term[0][0] == x for term in waiting])
        margins = p_values / np.where(own, _LEVEL_OF_CAUSE, _LEVEL_OF_OTHERS / len(own))
        if margins.min() > 1:
            break
        chosen.append(term := list(waiting)[margins.argmin()])
        features = side_by_side([features, ready([waiting.pop(term)])])
        waiting |= {each: design.block(each) for each in _refinements(term)}
    return tuple(chosen)


def with_terms(design: Design, sets: list[tuple[int, ...]]) -> Design:
    """The design with every term that adjusting for one of these sets needs."""
    found = (selected(design.over(given)) for given in dict.fromkeys(sets))
    terms = tuple(dict.fromkeys(term for each in found for term in each))
    return attrs.evolve(design, terms=terms) if terms else design


def _candidates(design: Design) -> list[Term]:
    x, others = design.question.x, design.variables
    pairs = [(x, at) for at in others]
    pairs += combinations(others, 2) if len(others) <= _MOST_CROSSED else ()
    curves: list[Term] = [((at, CURVE),) for at in (x, *others)]
    return curves + [((a, LINE), (b, LINE)) for a, b in pairs]


def _refinements(term: Term) -> list[Term]:
    """What becomes worth a test once a term is in: more knots, or a curve that varies."""
    if len(term) == 1:
        return [((term[0][0], DETAIL),)] if term[0][1] == CURVE else []
    (a, first), (b, second) = term
    if first == second == LINE:
        return [((a, CURVE), (b, LINE)), ((a, LINE), (b, CURVE))]
    return []


def _score_tests(
    features: Floats,
    outcome: Floats,
    columns: Floats,
    widths: list[int],
    classes: Sized,
    clusters: Ints | None,
) -> Floats:
    """The p-value of adding each block of `columns`, by a variance that allows uneven noise."""
    from scipy.special import chdtrc

    inverse = np.linalg.inv(features.T @ features + 1e-8 * np.eye(features.shape[1]))

    def left(columns: Floats) -> Floats:
        """[column, row]: what the features leave of them."""
        fitted = columns.T @ features @ inverse @ features.T
        return np.asarray(np.subtract(columns.T, fitted, out=fitted))

    residuals = (
        (outcome - logit.Logit.of(features, outcome).chances).T if classes else left(outcome)
    )
    residuals = residuals / (outcome.std(axis=0)[:, None] + 1e-300)
    scores = left(columns)[:, None]
    scores = np.multiply(scores, residuals, out=scores if len(residuals) == 1 else None)
    scores = scores.reshape(-1, len(features))  # [block and feature and outcome, row]
    if clusters is not None:
        scores = group_sums(scores.T, clusters).T
    totals, statistics, start = scores @ np.ones(scores.shape[1]), [], 0
    for width, run in groupby(widths):
        shape = len(list(run)), width * len(residuals), -1
        here = slice(start, start := start + shape[0] * shape[1])
        own, sums = scores[here].reshape(shape), totals[here].reshape(shape)
        spread = np.vecdot(own[:, :, None], own[:, None]) + 1e-9 * np.eye(shape[1])
        statistics.append((sums * np.linalg.solve(spread, sums)).sum((1, 2)))
    return np.asarray(chdtrc(np.multiply(widths, len(residuals)), np.concatenate(statistics)))
