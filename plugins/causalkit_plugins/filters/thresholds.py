"""The four filter conditions of Cohen, Gregory, Ballesteros and St. Amant (1994).

The paper gives no thresholds. The defaults are ours, calibrated as in docs/methods/filters.md.
"""

import math
from statistics import NormalDist
from typing import ClassVar

import attrs
import numpy as np

import causalkit as ck

_ROUNDING = 1e-9  # a value this near its threshold is on it, whatever the columns' units


def omega(links: ck.Links) -> ck.Floats:
    """|1 - beta / r|, the indirect share of a cause's influence. It is infinite where r is 0."""
    ratio: ck.Floats = np.full(len(links), np.inf)
    np.divide(links.beta, links.r, out=ratio, where=abs(links.r) > _ROUNDING)
    return np.abs(1 - ratio)


def _least_correlation(data: ck.Data) -> float:
    """What chance exceeds, by Fisher's z, for one variable in five among all its partners."""
    level = min(0.2 / max(data.p - 1, 1), 0.05)
    return math.tanh(NormalDist().inv_cdf(1 - level / 2) / math.sqrt(max(data.n - 3, 1)))


def _least_r2(links: ck.Links) -> ck.Floats:
    """Two standard deviations above the R² that chance gives so many candidates.

    They are taken on the scale of ln(1 - R²), so that the threshold stays under 1.
    """
    freedom = np.maximum(links.n - links.size - 1, 1)
    spread = np.sqrt(2 * links.size / freedom / (links.n + 1))
    least: ck.Floats = 1 - freedom / (links.n - 1) * np.exp(-2 * spread)
    return least


def _survives_one(links: ck.Links, least: float) -> ck.Bools:
    """Whether the partial correlation given the first variable reaches `least`.

    That drops most links, and spares each of them a pass over all the other variables.
    """
    with_cause, with_effect = map(links.data.correlation[0].take, (links.cause, links.effect))
    covariance = links.r - with_cause * with_effect
    reaches = abs(covariance) >= least * np.sqrt(abs((1 - with_cause**2) * (1 - with_effect**2)))
    survives: ck.Bools = reaches | (links.cause == 0) | (links.effect == 0)
    return survives


def _against(what: str, values: ck.Floats, thresholds: float | ck.Floats) -> list[str]:
    """Each value beside its threshold, with enough digits to tell the two apart."""
    phrases = []
    for value, threshold in np.broadcast(values, thresholds):
        digits = next((d for d in range(3, 10) if f"{value:.{d}g}" != f"{threshold:.{d}g}"), 0)
        side = "at" if not digits else "over" if value > threshold else "under"
        shown = f".{digits or 3}g"
        phrases.append(f"{what} is {value:{shown}}, {side} the threshold {threshold:{shown}}")
    return phrases


@attrs.frozen
class Omega:
    """Keeps a link when at most `threshold` of its influence is indirect: |1 - beta / r|."""

    threshold: float = ck.bounded(1.0, at_least=0)
    one_by_one: ClassVar[bool] = True

    def __call__(self, links: ck.Links) -> ck.Bools:
        return omega(links) <= self.threshold + _ROUNDING

    def describe(self, links: ck.Links) -> list[str]:
        return _against("omega", omega(links), self.threshold)


@attrs.frozen
class Beta:
    """Keeps a link when its standardised coefficient is at least `threshold` in size."""

    threshold: float | None = ck.bounded(None, at_least=0)
    one_by_one: ClassVar[bool] = True

    def _least(self, data: ck.Data) -> float:
        # The floor keeps ample rows from admitting every faint link between two causes of a third.
        return max(_least_correlation(data) / 2, 0.05) if self.threshold is None else self.threshold

    def __call__(self, links: ck.Links) -> ck.Bools:
        return abs(links.beta) >= self._least(links.data) - _ROUNDING

    def describe(self, links: ck.Links) -> list[str]:
        return _against("|beta|", abs(links.beta), self._least(links.data))


@attrs.frozen
class R2:
    """Keeps a link when its effect's R² is at least `threshold`, and it adds at least `unique`."""

    threshold: float | None = ck.bounded(None, at_least=0, at_most=1)
    unique: float = ck.bounded(0.0, at_least=0, at_most=1)
    one_by_one: ClassVar[bool] = True

    def _least(self, links: ck.Links) -> float | ck.Floats:
        return _least_r2(links) if self.threshold is None else self.threshold

    def __call__(self, links: ck.Links) -> ck.Bools:
        keep = links.r2 >= self._least(links) - _ROUNDING
        return keep & (links.unique >= self.unique - _ROUNDING) if self.unique else keep

    def describe(self, links: ck.Links) -> list[str]:
        whole = _against("the effect's R2", links.r2, self._least(links))
        if not self.unique:
            return whole
        own = _against("the cause's unique share", links.unique, self.unique)
        return [f"{first}, and {second}" for first, second in zip(whole, own, strict=True)]


@attrs.frozen
class Partial:
    """Keeps a link unless one other variable brings its partial correlation under `threshold`."""

    threshold: float | None = ck.bounded(None, at_least=0, at_most=1)
    one_by_one: ClassVar[bool] = True

    def _least(self, data: ck.Data) -> float:
        return _least_correlation(data) if self.threshold is None else self.threshold

    def __call__(self, links: ck.Links) -> ck.Bools:
        least = self._least(links.data) - _ROUNDING
        keep = _survives_one(links, least)
        keep[np.flatnonzero(keep)] = abs(links.subset(keep).partial) >= least
        return keep

    def describe(self, links: ck.Links) -> list[str]:
        what = "the least |partial correlation| given one other variable"
        return _against(what, abs(links.partial), self._least(links.data))
