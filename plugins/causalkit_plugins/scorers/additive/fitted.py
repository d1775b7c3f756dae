"""One additive family as it was fitted: to predict and draw from, and to check."""

import math
from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.scorers.additive.design import Design
from causalkit_plugins.scorers.additive.residuals import RESIDUALS, Workspace
from causalkit_plugins.scorers.additive.stepwise import DEPTH, SLOPES, price_of
from causalkit_plugins.scorers.noise.columns import outlying_cells
from causalkit_plugins.scorers.noise.marginal import marginal_gains

# Random Fourier features for each parent, as many as a curve has, and in all.
_FOURIER, _MOST_FOURIER = 12, 64
_STAM = 1.5  # how far skewed and heavy-tailed noise is above Stam's bound, in simulations
_EXCEPTION = 3.0  # nits to state an outlier's value, once its row is named
_QUANTILES = (np.arange(64) + 0.5) / 64


@attrs.frozen(eq=False)
class Fitted:
    """Features are numbered as in the design's `terms`."""

    design: Design
    names: Sequence[str]
    child: int
    parents: ck.Ints
    features: ck.Ints
    factors: ck.Ints  # [product, :]: its two smooth features
    slopes: ck.Floats  # of the features, and then of the products
    sd_slopes: ck.Floats  # of each smooth feature, on the log standard deviation of the noise
    residuals: ck.Floats  # divided by that standard deviation

    @classmethod
    def of(
        cls, design: Design, names: Sequence[str], work: Workspace, child: int, parents: ck.Ints
    ) -> Self:
        """From a workspace in which this family was the last to be priced."""
        terms, fit = design.terms, work.fit
        depth = fit.sizes[DEPTH]
        sources, slopes = work.sources[fit.chosen[:depth]], fit.vectors[SLOPES, :depth]
        plain, factors = sources >= 0, work.factors[-1 - sources[sources < 0]]
        spreads = terms.smooth[factors].prod(axis=1).std(axis=1)
        sd_slopes = np.zeros(len(terms.smooth))
        on_variance = fit.members[: len(parents)][work.on_variance[: len(parents)]]
        for parent in on_variance if work.shaped[child] else ():
            own = slice(*terms.smooth_starts[parent : parent + 2])
            sd_slopes[own] = work.sd_slopes[own]
        slopes = np.append(slopes[plain], slopes[~plain] / spreads)
        found = sources[plain], factors, slopes, sd_slopes, work.rows[RESIDUALS].copy()
        return cls(design, names, child, parents, *found)

    @property
    def is_linear(self) -> bool:
        """Whether it has no curve and no interaction, and noise of constant variance."""
        return not (self._spline_features() or len(self.factors) or self.sd_slopes.any())

    def _spline_features(self) -> list[int]:
        return sorted({*self.features.tolist()} - {*self.design.linear_features(self.parents)})

    # As a mechanism

    def predict(self, parents: ck.Floats) -> ck.Floats:
        mean, sd, noise = self._parts(parents)
        if self.design.transforms[self.child] is None:
            return self._in_units(mean + sd * noise.mean())
        draws = mean[:, None] + sd[:, None] * np.quantile(noise, _QUANTILES)
        return np.asarray(self._in_units(draws).mean(axis=1))

    def sample(self, parents: ck.Floats, rng: np.random.Generator) -> ck.Floats:
        mean, sd, noise = self._parts(parents)
        return self._in_units(mean + sd * rng.choice(noise, len(mean)))

    def _parts(self, values: ck.Floats) -> tuple[ck.Floats, ck.Floats, ck.Floats]:
        """The mean and the noise's relative SD at these values, and the table's own noise."""
        design, terms = self.design, self.design.terms
        features, smooth = (
            {
                starts[parent] + at: row
                for parent, column in zip(self.parents, values.T, strict=True)
                for at, row in enumerate(blocks[parent](column))
            }
            for blocks, starts in (
                (design.blocks, terms.starts),
                (design.smooth, terms.smooth_starts),
            )
        )
        used = [features[f] for f in self.features] + [
            smooth[a] * smooth[b] for a, b in self.factors
        ]
        logs = sum((self.sd_slopes[f] * row for f, row in smooth.items()), np.zeros(len(values)))
        left = terms.features[terms.starts[self.child]] - self.slopes @ self._own_design()
        mean = left.mean() + self.slopes @ np.reshape(used, (len(used), len(values)))
        return mean, np.exp(logs), (left - left.mean()) * np.exp(-self.sd_slopes @ terms.smooth)

    def _own_design(self) -> ck.Floats:
        terms = self.design.terms
        return np.vstack([terms.features[self.features], terms.smooth[self.factors].prod(axis=1)])

    def _in_units(self, standardised: ck.Floats) -> ck.Floats:
        block, transform = self.design.blocks[self.child], self.design.transforms[self.child]
        scaled: ck.Floats = standardised / block.weights[0, 0] + block.centre[0]
        return scaled if transform is None else transform.inverse(scaled)

    def __str__(self) -> str:
        terms = self.design.terms

        def named(features: ck.Ints, starts: ck.Ints) -> list[str]:
            owners = starts.searchsorted(features, side="right") - 1
            return [self.names[each] for each in np.unique(owners)]

        curved = named(np.array(self._spline_features(), dtype=np.int64), terms.starts)
        pairs = sorted({" × ".join(named(each, terms.smooth_starts)) for each in self.factors})
        on_variance = named(np.flatnonzero(self.sd_slopes), terms.smooth_starts)
        extras = [
            f"{words} {', '.join(names)}"
            for words, names in (
                ("a curve in" if len(curved) == 1 else "curves in", curved),
                ("the interaction" + "s" * (len(pairs) > 1), pairs),
                ("noise whose variance depends on", on_variance),
            )
            if names
        ]
        ranked = any(self.design.transforms[each] for each in (self.child, *self.parents))
        words = "an additive model" if curved or pairs else "a linear regression"
        return words + " on normal scores" * ranked + f", with {'; '.join(extras)}" * bool(extras)

    # As a model to check

    def efficiency_loss(self) -> float:
        """About the nits that least squares loses, where noise is heteroscedastic or not Gaussian.

        A coefficient loses (J - 1) / 2 for a Fisher information J, which is at least what a row
        gains over Gaussian noise (Stam 1959).
        """
        logs = self.sd_slopes @ self.design.terms.smooth
        by_shape = marginal_gains(self.residuals[None], np.ones(1, dtype=bool))[0] / len(logs)
        return float(_STAM * len(self.slopes) * (by_shape + math.log(np.exp(2 * logs).mean()) / 2))

    def outlier_misfit(self) -> float:
        """The nits at stake where the child does not follow a parent's outlier.

        That cell may be an error of measurement, which no mechanism here allows for.
        """
        terms, columns = self.design.terms, self.design.encoding.columns
        numbers = [columns[at].values for at in self.parents if not columns[at].discrete]
        lines = self.design.linear_features(self.parents)
        if not numbers or (any(self.design.transforms) and self.is_linear):
            return 0.0  # a linear model of normal scores hardly notices them
        own, x = terms.features[terms.starts[self.child]], terms.features[lines]
        left = own - np.linalg.lstsq(x @ x.T, x @ own)[0] @ x
        spread = max(np.quantile(abs(left), 0.68), ck.LEAST_VARIANCE)
        surprise = (left[outlying_cells(np.array(numbers)).any(axis=0)] / spread) ** 2 / 2 - 0.5
        return float(max(np.minimum(surprise, math.log(len(own)) + _EXCEPTION).sum(), 0))

    def misfit(self) -> float:
        """The nits that the residuals' dependence on the parents would save, beyond chance."""
        terms, e = self.design.terms, np.clip(self.residuals, -4, 4)
        spans = [
            (range(*terms.smooth_starts[a : a + 2]), terms.fixed[a]) for a in self.parents.tolist()
        ]
        # Up to the cubic of an ordered parent, and every contrast of a category.
        smooth = terms.smooth[[f for span, fixed in spans for f in span[: max(fixed, 3)]]]
        places = terms.smooth[[f for span, fixed in spans for f in span[:fixed]]]
        count = min(_FOURIER * len(self.parents), _MOST_FOURIER, len(e) // 10)
        if not count or not len(smooth):
            return 0.0
        # Random Fourier features span smooth functions of all the parents (Rahimi and Recht 2007).
        rng = np.random.default_rng(0)
        angles = rng.standard_normal((count, len(places))) @ places
        fourier = np.cos((angles + rng.uniform(0, 2 * math.pi, (count, 1))).astype(np.float32))
        # With a mean slope of zero, errors in the coefficients do not move these.
        odd, even = np.tanh(e), np.exp(-e * e / 2)
        shapes = np.array([odd - (1 - odd * odd).mean() * e, even + (e * even).mean() * e])
        share = terms.rows / len(e)
        by_mean = _beyond_chance(e[None], fourier, self._own_design(), share)
        return by_mean + _beyond_chance(shapes, smooth, smooth[:0], share)


def _beyond_chance(
    responses: ck.Floats, features: ck.Floats, given: ck.Floats, share: float
) -> float:
    """What the features explain, as far as stating their coefficients is likely to pay."""
    rows = np.vstack([given, features, responses])
    rows -= rows.mean(axis=1, keepdims=True)
    gram, k, r = rows @ rows.T / rows.shape[1], len(given), len(responses)
    gram = gram[k:, k:] - gram[k:, :k] @ np.linalg.solve(
        gram[:k, :k] + 1e-8 * np.eye(k), gram[:k, k:]
    )
    left, right = _whitening(gram[:-r, :-r]), _whitening(gram[-r:, -r:])
    if not (count := left.shape[1] * right.shape[1]):
        return 0.0
    gain = share * (rows.shape[1] - k) / 2 * np.square(left.T @ gram[:-r, -r:] @ right).sum()
    odds = max(gain - price_of(gain, count), -50)
    return float(max(gain - count / 2, 0) / (1 + math.exp(-odds)))


def _whitening(gram: ck.Floats) -> ck.Floats:
    sizes, axes = np.linalg.eigh(gram)
    return np.asarray(axes[:, sizes > 1e-4] / np.sqrt(sizes[sizes > 1e-4]))
