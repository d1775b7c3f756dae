"""Choosing, from a first DAG, the account of the table that `mml-adaptive` goes on with."""

import numpy as np

import causalkit as ck
from causalkit_plugins.scorers.density import EdgeCode
from causalkit_plugins.scorers.noise import checks, learning
from causalkit_plugins.scorers.noise.columns import Columns
from causalkit_plugins.scorers.noise.model import Noise
from causalkit_plugins.scorers.refined import Refined
from causalkit_plugins.scorers.sizes.learning import learn_weights
from causalkit_plugins.scorers.sizes.prior import SizePrior

_LEAST_WORTH = 1000  # rows that the worst fit leaves an endless table
_NOTES = {
    "moments": "Only covariances are known, so the noise is taken to be Gaussian: its shape cannot "
    "direct any edge.",
    "shaped": "The noise is not Gaussian, so its shape counts as evidence on directions.",
    "skew": "The columns look like distorted Gaussian ones, so the search used their ranks (normal "
    "scores). The noise's shape directs no edge. Coefficients and effects are still straight "
    "lines in the table's units; the rank transform gives them in ranks too.",
    "dependence": "The residuals depend on the causes, a sign of curvature, outliers or hidden "
    "causes. The noise's shape directs no edge, and the graph deserves caution.",
}


def adapted(problem: ck.Problem, dag: ck.Pattern, shapes: bool) -> ck.BoundScorer:
    data, noise = problem.data, None
    account = "gaussian" if data.has_rows or not shapes else "moments"
    if shapes and data.has_rows and not data.ranked:
        account, data, noise = _account_of_noise(problem, dag)
        for note in data.row_notes if account != "gaussian" else ():
            problem.note(note)
    problem.details["noise"] = account
    if account in _NOTES:
        problem.note(_NOTES[account])
    if data.n < 0.9 * problem.data.n:
        problem.note(
            f"A linear model fits only roughly, so an edge had to stand out above the misfit: the "
            f"{problem.data.n:,} rows count as {data.n:,}."
        )
    sizes = SizePrior.of(data, learn_weights(data, dag, problem.candidates))
    rough = ck.Formula(
        variance=data.n / 2, constant=sizes.price * np.arange(data.p), edge_cost=EdgeCode(data.p)
    )
    return ck.BoundScorer(problem.scorer.name, Refined(rough, sizes, noise), data)


def _account_of_noise(problem: ck.Problem, dag: ck.Pattern) -> tuple[str, ck.Data, Noise | None]:
    data = problem.data
    columns = Columns.of(data)
    noise = Noise.uninformed(columns)
    if not learning.has_shape(noise, dag):
        return "gaussian", data, None
    dag = learning.turned(noise, dag, problem.candidates.T & ~problem.required)
    objection = checks.objection(columns, dag)
    if objection is None:
        return "shaped", data, learning.fitted(noise, dag)
    if objection == "skew":
        scores = checks.normal_scores(data.rows)
        columns = Columns.of(data, scores)
        data = data.with_moments(correlation=scores.T @ scores / len(scores))
    return objection, _discounted(data, checks.misfit_share(columns, dag)), None


def _discounted(data: ck.Data, misfit: float) -> ck.Data:
    """The table with as many rows as the model's errors leave it worth (Miller and Dunson 2019).

    Two effects of one cause, each fitted with this misfit, keep a partial correlation of about the
    misfit itself. However many rows there are, a link that weak is not evidence of an edge.
    """
    doubt = min(misfit**2, 1 / _LEAST_WORTH)
    return data.with_moments(n=max(round(1 / (1 / data.n + doubt)), min(data.n, 2 * data.p)))
