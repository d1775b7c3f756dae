"""The regression baselines of Cohen et al. (1994): stepwise and best-subset selection."""

import math
from itertools import combinations, islice

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.filters.ranking import best_first

MOST_SUBSETS = 20_000_000  # over all effects
_BLOCK = 20_000  # subsets at a time


@attrs.frozen
class Stepwise:
    """Stepwise regression: causes enter, and leave again, by F tests at level `alpha`."""

    alpha: float = ck.bounded(0.05, above=0, below=1)

    def __call__(self, links: ck.Links) -> ck.Bools:
        return self._select(links)[0]

    def describe(self, links: ck.Links) -> list[str]:
        return [
            f"beside the chosen causes its p-value is {f'{p:.3g}' if p else 'under 1e-16'}, "
            f"at a level of {self.alpha:g}"
            for p in self._select(links)[1]
        ]

    def _select(self, links: ck.Links) -> tuple[ck.Bools, ck.Floats]:
        chosen, p = np.zeros(len(links), dtype=bool), np.ones(len(links))
        for group in links.by_effect():
            effect, causes = links.effect[group.start], links.cause[group]
            chosen[group], p[group] = self._steps(links.data, effect, causes)
        return chosen, p

    def _steps(self, data: ck.Data, effect: int, causes: ck.Ints) -> tuple[ck.Bools, ck.Floats]:
        """Efroymson's (1960) procedure. It ends, since causes enter and leave at the same level."""
        from scipy.special import fdtrc

        chosen = np.zeros(len(causes), dtype=bool)
        while True:
            f = _f_statistics(data, effect, causes, chosen)
            freedom = data.n - chosen.sum() - 2 + chosen
            p = fdtrc(1, np.maximum(freedom, 1), f)
            leaving = np.flatnonzero(chosen & (p > self.alpha * (1 + ck.MARGIN)))
            entering = np.flatnonzero(~chosen & (p < self.alpha))
            if len(leaving):
                chosen[leaving[best_first(f[leaving])[-1]]] = False
            elif len(entering):
                chosen[entering[best_first(f[entering])[0]]] = True
            else:
                return chosen, p


def _f_statistics(data: ck.Data, effect: int, causes: ck.Ints, chosen: ck.Bools) -> ck.Floats:
    """F to remove each chosen cause, and F to enter each of the others."""
    (fitted,) = ck.Families.of(data, [effect], [causes[chosen].tolist()]).regressions
    beta, residual = fitted.coefficients[0], fitted.residual_variance[0]
    shared, unshared = (each[causes] for each in fitted.partial_out(0))
    gain, freedom = shared**2 / np.maximum(unshared, 1e-10), data.n - len(beta) - 1
    f: ck.Floats = gain / np.maximum(residual - gain, ck.LEAST_VARIANCE) * (freedom - 1)
    f[chosen] = beta**2 / fitted.inverse[0].diagonal() / residual * freedom
    return f


@attrs.frozen
class BestSubset:
    """Keeps the `k` causes of each effect that give the highest R², by trying every subset."""

    k: int = ck.bounded(3, at_least=1)

    def __call__(self, links: ck.Links) -> ck.Bools:
        keep = np.zeros(len(links), dtype=bool)
        for group in links.by_effect():
            best = self._best(links.data, links.effect[group.start], links.cause[group])
            keep[group.start + best] = True
        return keep

    def describe(self, links: ck.Links) -> list[str]:
        keep, phrases = self(links), []
        for group in links.by_effect():
            best = ", ".join(links.data.names[cause] for cause in links.cause[group][keep[group]])
            phrases += [f"the best {self.k} causes are {best}"] * (group.stop - group.start)
        return phrases

    def _best(self, data: ck.Data, effect: int, causes: ck.Ints) -> ck.Ints:
        """The places among `causes` of the best subset; of tied subsets, the first."""
        if len(causes) <= self.k:
            return np.arange(len(causes))
        self._refuse_if_hopeless(data, len(causes))
        subsets = combinations(range(len(causes)), self.k)
        best, highest = np.arange(self.k), -math.inf
        while len(block := np.fromiter(islice(subsets, _BLOCK), (np.int64, self.k))):
            places, children = np.arange(len(block)), np.full(len(block), effect)
            fitted = ck.Regressions(data.correlation, places, children, causes[block])
            r2 = 1 - fitted.residual_variance
            if r2.max() > highest + ck.MARGIN:
                highest = r2.max()
                best = block[np.argmax(r2 > highest - ck.MARGIN)]
        return best

    def _refuse_if_hopeless(self, data: ck.Data, candidates: int) -> None:
        if self.k > data.n - 2:
            raise ck.DataError(f"{data.n} rows are too few to choose the best {self.k} causes.")
        if math.comb(candidates, self.k) * data.p > MOST_SUBSETS:
            raise ck.OptionError(
                f"The filter 'best-subset' tries at most {MOST_SUBSETS:,} subsets, and choosing "
                f"{self.k} of {candidates:,} candidates for each variable takes more. Lower k, or "
                "use 'stepwise' or 'batch'."
            )
