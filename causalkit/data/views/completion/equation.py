"""One column's regression on a few others: choosing them, and drawing from it."""

import itertools
import math
from functools import cached_property, reduce
from typing import NamedTuple, TypeAlias

import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.views.completion import regression
from causalkit.data.views.completion.columns import FEW, Column, Features, Form
from causalkit.data.views.completion.regression import Fit, Regressors
from causalkit.data.views.completion.screen import PRECISIONS, Screen, gains

Factors: TypeAlias = tuple[tuple[int, Form], ...]  # none, one column, or two that interact

# Limits on the work, which a sparse graph's Markov blankets stay within.
_MOST_TERMS, _MOST_WEIGHTS, _MOST_CELLS = 20, 600, 20_000_000
_SHORTLIST, _INTERACTING, _MOST_FAILURES = 8, 6, 3
_PROMISING = 1.0  # nats. The quick estimate is low for a column that resembles a chosen one
_DONORS = 10  # Morris, White and Royston (2014) advise this pool for predictive mean matching


class Term(NamedTuple):
    factors: Factors
    outputs: int
    precision: float


def price(choices: int, rows: int, seen: int) -> float:
    """The nats that a predictor must earn: to name it, and for how its draws would repeat a fluke.

    Draws carry what `seen` rows show into all the `rows`, where a search takes it as evidence.
    """
    return math.log(choices) + 2 * math.log(rows / max(seen, 1))


class Equation:
    """A logit for a column with levels, and else a line. It is fitted where the column was seen."""

    def __init__(self, screen: Screen, at: int, rows: Ints, all_rows: int) -> None:
        self.all_rows = all_rows  # those it is fitted on, and its holes
        self.screen, self.columns, self.at, self.rows = screen, screen.columns, at, rows
        self.column = column = self.columns[at]
        self.outputs = len(column.support) - 1 if column.has_levels else 1
        self.terms = [Term((), self.outputs, PRECISIONS[0])]
        self.weights: Floats | None = None
        self.evidence = 0.0  # over that of no predictors, less their prices
        self._made: dict[Factors, Features] = {}

    @property
    def predictors(self) -> set[int]:
        return {other for term in self.terms for other, _ in term.factors}

    def choose(self) -> None:
        """Add the most promising term while one pays."""
        fit, tried = self._fit(self.terms), set[Factors]()
        self.weights = fit.weights
        while len(self.terms) < _MOST_TERMS:
            before, failures = len(self.terms), 0
            shortlist = self._shortlist(fit, tried)
            promising = self._promising(fit, shortlist)
            while promising and failures < _MOST_FAILURES and len(self.terms) < _MOST_TERMS:
                term = promising.pop(0)
                better = self._if_it_pays(fit, term)
                if not better or term.outputs == self.outputs:
                    shortlist.remove(term.factors)
                    tried.add(term.factors)
                if better:
                    fit, self.weights = better, better.weights
                    self.terms.append(term)
                    promising = self._promising(fit, shortlist)
                else:
                    failures += 1
            if len(self.terms) == before:
                break
        self._made.clear()

    def refit(self) -> None:
        """Follow the other columns' latest values."""
        self.weights = self._fit(self.terms).weights
        self._made.clear()

    def draw(self, holes: Ints, rng: np.random.Generator) -> Floats:
        """A value for each hole."""
        column = self.column
        sums = self._predicted(holes)
        if not column.has_levels:
            return self._matched(sums[:, 0], rng)
        logits = sums @ regression.contrasts(self.outputs + 1).T
        drawn: Floats = column.support[(logits + rng.gumbel(size=logits.shape)).argmax(axis=1)]
        return drawn

    def _matched(self, wanted: Floats, rng: np.random.Generator) -> Floats:
        """The value of a row with a like prediction, moved along the line if the column allows."""
        column, fitted = self.column, self._predicted(self.rows)[:, 0]
        order = np.argsort(fitted, kind="stable")
        low, high = (np.searchsorted(fitted[order], wanted, side) for side in ("left", "right"))
        if len(self.terms) > 1:
            reach = np.where(high - low < _DONORS, _DONORS // 2, 0)
            low, high = np.maximum(low - reach, 0), np.minimum(high + reach, len(order))
        donors = order[rng.integers(low, high)]
        values: Floats = column.values[self.rows[donors]]
        if column.kind != "number" or column.forms[0] == "ranks" or len(column.support) <= FEW:
            return values
        # Where holes lie beyond all that was seen, matching alone would flatten the line.
        if (outside := (wanted < fitted.min()) | (wanted > fitted.max())).any():
            donors[outside] = rng.integers(len(order), size=outside.sum())
            values = column.values[self.rows[donors]]
        moved = values + (wanted - fitted[donors]) / column.slope
        if (column.support % 1 == 0).all():
            moved = np.floor(moved + rng.random(len(moved)))
        return np.where((column.support[0] < 0) | ((moved > 0) & (values > 0)), moved, values)

    def _shortlist(self, fit: Fit, tried: set[Factors]) -> list[Factors]:
        estimates, factors = self.screen.gains(fit, self.rows), self.screen.factors
        ranked = np.argsort(-estimates.round(6), kind="stable")[: (estimates > _PROMISING).sum()]
        singles = ((factors[i],) for i in ranked if factors[i][0] != self.at)
        chosen = dict.fromkeys(term.factors[0] for term in self.terms[1:])
        pairs = itertools.combinations(list(chosen)[:_INTERACTING], 2)
        return [
            *itertools.islice((each for each in singles if each not in tried), _SHORTLIST),
            *(pair for pair in pairs if pair[0][0] != pair[1][0] and pair not in tried),
        ]

    def _promising(self, fit: Fit, shortlist: list[Factors]) -> list[Term]:
        """The best term of each of these that may pay, the most promising first."""
        found = []
        room = min(_MOST_WEIGHTS // self.outputs, _MOST_CELLS // len(self.rows)) - len(fit.weights)
        for factors in shortlist:
            if (features := self._features(factors)).size > room:
                continue
            estimates = gains(fit, features)
            outputs, by_precision = self.outputs, estimates.sum(axis=1)
            is_new = self.column.ordered and all(term.factors != factors for term in self.terms)
            if is_new and estimates[:, 0].max() > by_precision.max() + 1e-6:
                outputs, by_precision = 1, estimates[:, 0]
            if (gain := round(float(by_precision.max()), 6)) > _PROMISING:
                found.append((gain, Term(factors, outputs, PRECISIONS[by_precision.argmax()])))
        return [term for _, term in sorted(found, key=lambda each: -each[0])]

    def _if_it_pays(self, fit: Fit, term: Term) -> Fit | None:
        seen = np.logical_and.reduce([self.columns[at].seen[self.rows] for at, _ in term.factors])
        choices = len(self.screen.factors) * len(PRECISIONS)
        cost = price(choices, self.all_rows, int(seen.sum()))
        trial = self._fit([*self.terms, term], fit.evidence + cost)
        # A predictor's own draws may have come from this column, so they are no evidence.
        echo = max((trial.likelihoods - fit.likelihoods)[~seen].sum(), 0)
        gain = trial.evidence - fit.evidence
        if gain - echo <= cost:
            return None
        self.evidence += gain - cost
        return trial

    def _fit(self, terms: list[Term], wanted: float = -np.inf) -> Fit:
        blocks = [Regressors(self._features(t.factors), t.outputs, t.precision) for t in terms]
        if self.column.has_levels:
            return regression.logit(self._codes, self.outputs + 1, blocks, self.weights, wanted)
        return regression.linear(self._scales, blocks)

    @cached_property
    def _codes(self) -> Ints:
        return self.column.codes(self.rows)

    @cached_property
    def _scales(self) -> Floats:
        return self.column.features(self.column.forms[0], self.rows).scales

    def _predicted(self, rows: Ints) -> Floats:
        assert self.weights is not None
        blocks = [_features(self.columns, term.factors, rows) for term in self.terms]
        return regression.predicted(blocks, self.weights)

    def _features(self, factors: Factors) -> Features:
        if factors not in self._made:
            self._made[factors] = _features(self.columns, factors, self.rows)
        return self._made[factors]


def _features(columns: list[Column], factors: Factors, rows: Ints) -> Features:
    if not factors:
        return Features(np.zeros(len(rows), dtype=np.int64), np.ones(len(rows)), 1)
    return reduce(Features.times, (columns[at].features(form, rows) for at, form in factors))
