"""The Bayesian Gaussian equivalent score."""

import math

import attrs
import numpy as np

import causalkit as ck


@attrs.frozen
class Bge:
    """Minus the log marginal likelihood under a normal-Wishart prior (BGe).

    This is Geiger and Heckerman's score as corrected by Kuipers, Moffa and Heckerman (2014), on
    standardised data with the prior mean at the sample mean. The Wishart prior has p + `degrees`
    degrees of freedom, and the mean's prior is worth `mean_weight` rows.
    """

    mean_weight: float = ck.bounded(1.0, above=0)
    degrees: float = ck.bounded(2.0, above=1)

    def prepare(self, data: ck.Data) -> ck.Formula:
        n, k = data.n, np.arange(data.p)
        scale = self.mean_weight * (self.degrees - 1) / (self.mean_weight + 1)
        prior = (self.degrees + k + 1) / 2
        gammas = np.array([math.lgamma(each + n / 2) - math.lgamma(each) for each in prior])
        constant = (n * math.log(math.pi) + math.log1p(n / self.mean_weight)) / 2 - gammas
        constant += (prior + k / 2) * math.log(n / scale) + n / 2 * math.log(n)
        return ck.Formula(
            variance=prior + n / 2,
            logdet=0.5,
            constant=constant,
            ridge=scale / n,
            shift=scale / n,
            score_equivalent=True,
        )
