"""The message lengths that go beyond Gaussian noise and a fixed prior."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

import attrs

import causalkit as ck
from causalkit_plugins.scorers.linear.wallace import linear_message


@attrs.frozen
class NoiseMml:
    """Message length with a noise model for each variable, which can direct more edges.

    Each variable names one of some fifty shapes, or the Gaussian, as its residuals' density.
    An edge gets a direction from this only where the residuals are independent of the causes.
    """

    strength: float | None = ck.bounded(None, above=0)
    density: float | None = ck.bounded(None, above=0, below=1)

    needs_rows: ClassVar = True

    def prepare(self, data: ck.Data) -> ck.Scorer:
        from causalkit_plugins.scorers.linear.refined import refined
        from causalkit_plugins.scorers.noise.columns import Columns
        from causalkit_plugins.scorers.noise.model import Noise

        gaussian = ck.bind("scorer", linear_message(data, self.strength, self.density), data)
        return refined(gaussian, noise=Noise.uninformed(Columns.of(data), checked=data))


@attrs.frozen
class AdditiveMml:
    """Message length with curves, which can direct more edges. It needs no first DAG.

    Each parent of a continuous child acts linearly or by a spline, whichever costs less. Where it
    pays, pairs of parents interact, and the noise is heteroscedastic or non-Gaussian.
    A discrete child mixes `mml-table` and `mml-logit`.
    """

    kinds: ClassVar = ck.ANY_KIND
    needs_rows: ClassVar = True

    def prepare(self, data: ck.Data) -> ck.Compiled:
        from causalkit_plugins.scorers.additive.scorer import scales_of
        from causalkit_plugins.scorers.conditional.selection import mixture_of

        return mixture_of(data, None, scales_of(data), [])


@attrs.frozen
class AdaptiveMml:
    """Message length whose priors are learnt from the table. On numbers it starts as `mml`.

    From a first DAG, which the search `sample` gives it, it learns how large the coefficients are,
    and the effective sample size that the model's misfit leaves. With `shapes`, a continuous child
    may have curves, interactions, and heteroscedastic or non-Gaussian noise, on its own scale or on
    normal scores. A discrete child mixes `mml-table` and `mml-logit`. The scorers in `also` join
    that mixture, and are used where they pay: see `mixture`.
    """

    shapes: bool = True
    also: Sequence[ck.ScorerLike] = ()

    kinds: ClassVar = ck.ANY_KIND

    @property
    def prefers_rows(self) -> bool:
        return self.shapes

    @property
    def needs_rows(self) -> bool:
        return bool(self.also)

    def prepare(self, data: ck.Data) -> ck.Scorer:
        from causalkit_plugins.scorers.encoding.table import is_linear

        if not self.also and is_linear(data, nonlinear=True):
            return linear_message(data)
        from causalkit_plugins.scorers.conditional.screen import joining, screen

        return screen(data, joining(self.also, data))

    def adapt(self, problem: ck.Problem, pilot: ck.Pattern) -> ck.BoundScorer:
        if not problem.scorer.formula:
            return self._any_kind(None if self.shapes else False, problem, pilot)
        from causalkit_plugins.scorers.linear.pilot import adapted

        return adapted(partial(self._any_kind, True) if self.shapes else None, problem, pilot)

    def general(
        self, problem: ck.Problem, pilot: ck.Pattern, usual: ck.Data, rows: int
    ) -> ck.ScorerLike:
        from causalkit_plugins.scorers.conditional.settled import settled

        return settled(self.also, self.shapes, problem, pilot, usual, rows)

    def _any_kind(
        self, curves: bool | None, problem: ck.Problem, pilot: ck.Pattern
    ) -> ck.BoundScorer:
        from causalkit_plugins.scorers.conditional.selection import adapted

        return adapted(self.also, curves, problem, pilot)
