"""`mml-adaptive` while a linear model fits: with learnt effect sizes, and non-Gaussian noise."""

from collections.abc import Callable
from functools import partial

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.scorers import background
from causalkit_plugins.scorers.edge_code import EdgeCode
from causalkit_plugins.scorers.linear.refined import refined
from causalkit_plugins.scorers.linear.sizes.learning import learn_weights
from causalkit_plugins.scorers.linear.sizes.prior import SizePrior
from causalkit_plugins.scorers.noise import learning
from causalkit_plugins.scorers.noise.curvature import nonlinear_variables

Adapt = Callable[[ck.Problem, ck.Pattern], ck.BoundScorer]
_NOTES = {
    "moments": "Only covariances are known, so the noise is taken to be Gaussian: its shape cannot "
    "direct any edge.",
    "shaped": "The noise is not Gaussian, so its shape counts as evidence on directions.",
}


def adapted(
    richer: Adapt | None, problem: ck.Problem, dag: ck.Pattern, again: bool = False
) -> ck.BoundScorer:
    """Hands over to `richer` if no linear model fits. With none, the rows are not read."""
    data, noise, unsure = problem.data, None, False
    if not data.has_rows and problem.details.get("noise", "moments") not in ("gaussian", "moments"):
        raise ck.DataError("The search read the rows, so give the table too: data=, or --data.")
    model = "gaussian" if data.has_rows or not richer else "moments"
    if richer and data.has_rows and not data.ranked:
        noise, dag = learning.non_gaussian(data, dag, problem)
        shaped = noise is not None
        curved = nonlinear_variables(data, dag, problem.candidates, outliers=shaped)
        # Under non-Gaussian noise a reversed edge looks curved, so a few such get a second try.
        unsure = shaped and not again and 0 < curved.mean() < 0.5
        if (curved.any() and not unsure) or (noise and noise.looks_nonparanormal(dag)):
            return richer(problem, dag)
        if noise:
            noise, model = learning.fitted(noise, dag), "shaped"
    if not unsure:
        problem.details["noise"] = model
        for note in [*(data.row_notes if noise else ()), *filter(None, [_NOTES.get(model)])]:
            problem.note(note)
        power = background.power_of_moments(data, dag, problem.candidates)
        rows = background.effective_rows(data, power)
        background.report(problem, data.n, rows / data.n)
        data = data.with_moments(n=rows)
    sizes = SizePrior.of(data, learn_weights(data, dag, problem.candidates))
    rough = ck.Formula(
        variance=data.n / 2, constant=sizes.price * np.arange(data.p), edge_cost=EdgeCode(data.p)
    )
    name = problem.scorer.name
    scorer = refined(ck.BoundScorer(name, rough, data), sizes, noise)
    if unsure:
        scorer = attrs.evolve(scorer, adapt=partial(adapted, richer, again=True))
    return ck.BoundScorer(name, scorer, data)
