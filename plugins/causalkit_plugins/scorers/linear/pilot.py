"""Choosing, from a first DAG, the model of the noise that `mml-adaptive` goes on with."""

import numpy as np

import causalkit as ck
from causalkit_plugins.scorers.edge_code import EdgeCode
from causalkit_plugins.scorers.encoding.ranks import ranked_rows
from causalkit_plugins.scorers.linear.noise import checks, learning
from causalkit_plugins.scorers.linear.noise.columns import Columns
from causalkit_plugins.scorers.linear.noise.model import Noise
from causalkit_plugins.scorers.linear.refined import refined
from causalkit_plugins.scorers.linear.sizes.learning import learn_weights
from causalkit_plugins.scorers.linear.sizes.prior import SizePrior

_LEAST_WORTH = 1000  # rows that the worst fit leaves an endless table
SHAPED = "The noise is not Gaussian, so its shape counts as evidence on directions."
_NOTES = {
    "moments": "Only covariances are known, so the noise is taken to be Gaussian: its shape cannot "
    "direct any edge.",
    "shaped": SHAPED,
    "skew": "The columns look like distorted Gaussian ones, so the search used their ranks (normal "
    "scores). The noise's shape directs no edge. Coefficients and effects are still straight "
    "lines in the table's units; the rank transform gives them in ranks too.",
    "dependence": "The residuals depend on the causes, a sign of curvature, outliers or hidden "
    "causes. The noise's shape directs no edge, and the graph deserves caution.",
}


def adapted(problem: ck.Problem, dag: ck.Pattern, shapes: bool) -> ck.BoundScorer:
    data, noise = problem.data, None
    if not data.has_rows and problem.details.get("noise", "moments") not in ("gaussian", "moments"):
        raise ck.DataError("The search read the rows, so give the table too: data=, or --data.")
    model = "gaussian" if data.has_rows or not shapes else "moments"
    if shapes and data.has_rows and not data.ranked:
        model, data, noise = _noise_model(problem, dag)
        for note in data.row_notes if model != "gaussian" else ():
            problem.note(note)
    problem.details["noise"] = model
    if model in _NOTES:
        problem.note(_NOTES[model])
    if data.n < 0.9 * problem.data.n:
        problem.note(
            f"A linear model fits only roughly, so an edge had to stand out above the misfit: the "
            f"{problem.data.n:,} rows count as {data.n:,}."
        )
    sizes = SizePrior.of(data, learn_weights(data, dag, problem.candidates))
    rough = ck.Formula(
        variance=data.n / 2, constant=sizes.price * np.arange(data.p), edge_cost=EdgeCode(data.p)
    )
    name = problem.scorer.name
    return ck.BoundScorer(name, refined(ck.BoundScorer(name, rough, data), sizes, noise), data)


def _noise_model(problem: ck.Problem, dag: ck.Pattern) -> tuple[str, ck.Data, Noise | None]:
    data = problem.data
    columns, reversible = Columns.of(data), problem.candidates.T & ~problem.required
    verdict, dag, noise = learning.shapes_in(columns, dag, reversible)
    if verdict in ("gaussian", "shaped"):
        return verdict, data, noise
    if verdict == "skew":
        scores = checks.standardised(ranked_rows(data))
        columns = Columns.of(data, scores)
        data = data.with_moments(correlation=scores.T @ scores / len(scores))
    return verdict, _discounted(data, checks.misfit_share(columns, dag)), None


def _discounted(data: ck.Data, misfit: float) -> ck.Data:
    """The table with as many rows as the model's errors leave it worth (Miller and Dunson 2019).

    Two effects of one cause, each fitted with this misfit, keep a partial correlation of about the
    misfit itself. However many rows there are, a link that weak is not evidence of an edge.
    """
    doubt = min(misfit**2, 1 / _LEAST_WORTH)
    return data.with_moments(n=max(round(1 / (1 / data.n + doubt)), min(data.n, 2 * data.p)))
