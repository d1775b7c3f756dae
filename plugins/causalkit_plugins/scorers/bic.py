"""The Bayesian information criterion."""

import math
from typing import ClassVar

import attrs
import numpy as np

import causalkit as ck


@attrs.frozen
class Bic:
    """The Bayesian information criterion, with `penalty` times its usual price for a parent.

    In nits, a family costs minus its log likelihood, plus penalty (ln n) / 2 for each parameter.
    Numbers are Gaussian and categories have full tables, joined as in the conditional Gaussian
    model. On numbers alone, k parents cost (n ln(residual variance) + penalty k ln n) / 2.
    """

    penalty: float = ck.bounded(2.0, at_least=0)

    kinds: ClassVar = ck.ANY_KIND

    def prepare(self, data: ck.Data) -> ck.Formula | ck.Compiled:
        from causalkit_plugins.scorers.encoding.table import is_linear

        if not is_linear(data):
            from causalkit_plugins.scorers.conditional.scorer import by_bic

            return by_bic(data, self.penalty)
        price = self.penalty * math.log(data.n) / 2
        return ck.Formula(
            variance=data.n / 2, constant=price * np.arange(data.p), score_equivalent=True
        )
