"""A scorer standing as a test."""

from typing import ClassVar

import attrs
import numpy as np

import causalkit as ck


@attrs.frozen
class Scored:
    """A `scorer` as a test: x and y are dependent if their link is worth its price.

    The gain is what x saves as a further parent of y, averaged with what y saves for x. In place
    of a p-value stands the probability of independence, 1 / (1 + exp(gain)). Costs of the whole
    graph play no part.
    """

    scorer: ck.ScorerLike = "bic"

    def prepare(self, data: ck.Data) -> "_Gain":
        return _Gain(ck.bind("scorer", self.scorer, data))


@attrs.frozen
class _Gain:
    scorer: ck.BoundScorer
    alpha: ClassVar[float] = 0.5  # no gain: the scorer's own verdict

    @property
    def kinds(self) -> frozenset[str]:
        return frozenset({"number"}) if self.scorer.reads_moments else self.scorer.traits.kinds

    @property
    def needs_rows(self) -> bool:
        return self.scorer.needs_rows

    def __call__(self, queries: ck.Queries) -> ck.Floats:
        given = [each.tolist() for each in queries.given]
        gain = np.zeros(len(queries))
        for child, parent in ((queries.x, queries.y), (queries.y, queries.x)):
            more = [[*each, one] for each, one in zip(given, parent.tolist(), strict=True)]
            costs = [self.scorer.costs(child, parents) for parents in (given, more)]
            with np.errstate(invalid="ignore"):
                saved = costs[0] - costs[1]
            # A family that the scorer rules out is no evidence of independence.
            gain += np.where(np.isfinite(saved), saved, np.inf) / 2
        return np.exp(-np.logaddexp(0.0, gain))
