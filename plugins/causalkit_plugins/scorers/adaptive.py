"""The message lengths that go beyond Gaussian noise and a fixed prior."""

from collections.abc import Sequence
from typing import ClassVar

import attrs

import causalkit as ck
from causalkit_plugins.scorers.linear.wallace import linear_message


@attrs.frozen
class NoiseMml:
    """Message length with a noise model for each variable, which can direct more edges.

    Each variable names one of some fifty shapes, or the Gaussian, and states its residuals in it.
    An edge gets a direction from this only where the residuals are independent of the causes.
    """

    strength: float | None = ck.bounded(None, above=0)
    density: float | None = ck.bounded(None, above=0, below=1)

    needs_rows: ClassVar = True

    def prepare(self, data: ck.Data) -> ck.Scorer:
        from causalkit_plugins.scorers.linear.noise.columns import Columns
        from causalkit_plugins.scorers.linear.noise.model import Noise
        from causalkit_plugins.scorers.linear.refined import refined

        gaussian = ck.bind("scorer", linear_message(data, self.strength, self.density), data)
        return refined(gaussian, noise=Noise.uninformed(Columns.of(data)))


@attrs.frozen
class AdaptiveMml:
    """Message length whose priors are learnt from the table. It starts as `mml`.

    From a first DAG, which the search `sample` gives it, it learns how large the coefficients are.
    With `shapes`, it also takes whichever makes the shortest message: Gaussian noise, noise of
    other shapes, or Gaussian data seen through monotone transforms. A discrete child mixes
    `mml-table` and `mml-logit`. The scorers in `also` join that mixture, and are used where they
    pay: see `mixture`.
    """

    shapes: bool = True
    also: Sequence[ck.ScorerLike] = ()

    kinds: ClassVar = ("number", "ordinal", "category")

    @property
    def prefers_rows(self) -> bool:
        return self.shapes

    @property
    def needs_rows(self) -> bool:
        return bool(self.also)

    def prepare(self, data: ck.Data) -> ck.Scorer:
        from causalkit_plugins.scorers.encoding.table import is_linear

        if not self.also and is_linear(data, bends=True):
            return linear_message(data)
        from causalkit_plugins.scorers.conditional.screen import screen

        return screen(data, self._others(data))

    def adapt(self, problem: ck.Problem, pilot: ck.Pattern) -> ck.BoundScorer:
        if problem.scorer.formula:
            from causalkit_plugins.scorers.linear.pilot import adapted

            return adapted(problem, pilot, self.shapes)
        from causalkit_plugins.scorers.conditional import selection

        scorer = selection.adapted(problem, pilot, self._others(problem.data), self.shapes)
        return ck.BoundScorer(problem.scorer.name, scorer, problem.data)

    def _others(self, data: ck.Data) -> list[ck.BoundScorer]:
        return [ck.bind("scorer", each, data) for each in self.also]
