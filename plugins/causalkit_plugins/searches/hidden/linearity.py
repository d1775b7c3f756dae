"""Whether straight lines can stand for a scorer's mechanisms."""

import numpy as np

import causalkit as ck

# Shares of a line's residual variance that curves explain: on average, and in the worst family. A
# hidden cause with skewed noise bends a linear model's regressions, by up to 0.014 and 0.14 in
# simulation. Mild true curves gave at least 0.10 and 0.23.
_MEAN_BEND, _WORST_BEND = 0.04, 0.2


def linear_moments(
    problem: ck.Problem, scorer: ck.BoundScorer, dag: ck.Pattern
) -> tuple[ck.Floats, float] | None:
    """The correlations and the rows that they are worth, unless the table needs more than lines."""
    if formula := scorer.screen.formula:
        data = scorer.screen.data  # a tempered scorer counts fewer rows
        return data.correlation, min(2 * float(formula.variance[0]), data.n)
    data = problem.data
    if set(data.kinds.values()) != {"number"} or not data.has_rows or not data.has_moments:
        return None
    bends = [_bend(scorer, v, sorted(parents)) for v, parents in enumerate(dag.parents) if parents]
    if bends and (np.mean(bends) > _MEAN_BEND or max(bends) > _WORST_BEND):
        return None
    return data.correlation, min(problem.details.get("effective_rows", data.n), data.n)


def _bend(scorer: ck.BoundScorer, child: int, parents: list[int]) -> float:
    values = scorer.data.view(ck.completed)
    mechanism, x, y = scorer.mechanism(child, parents), values[:, parents], values[:, child]
    if mechanism is None or (predicted := mechanism.predict(x)).ndim > 1:
        return 1.0
    x, centred = (x - x.mean(axis=0)) / x.std(axis=0), y - y.mean()
    residual = centred - x @ np.linalg.lstsq(x, centred)[0]
    return abs(1 - float(np.var(y - predicted) / max(residual.var(), ck.LEAST_VARIANCE * y.var())))
