"""The maximum likelihood of linear equations whose errors are correlated in some pairs."""

from collections.abc import Sequence

import numpy as np

from causalkit.analysis.equations import Equations
from causalkit.arrays import Floats
from causalkit.graph.adjustment import reached
from causalkit.graph.pattern import Pair, Pattern

_TOLERANCE, _MOST_SWEEPS = 1e-10, 1000


def correlated_errors(
    correlation: Floats, equations: Equations, spouses: Sequence[Pair]
) -> tuple[Floats, Floats]:
    """The matrix that turns variables into errors, and the errors' covariance.

    This is iterative conditional fitting (Drton and Richardson 2004), from least squares.
    """
    p = len(correlation)
    to_errors, covariance = np.eye(p), np.diag(equations.unexplained)
    for child, parents in enumerate(equations.parents):
        to_errors[child, parents] = -equations.beta[child]
    shared = Pattern(p, lines=spouses).undecided
    waiting = {v for v in range(p) if shared[v]}
    while waiting:
        district = sorted(reached(shared, [min(waiting)]))
        waiting.difference_update(district)
        for _ in range(_MOST_SWEEPS):
            before = covariance[np.ix_(district, district)]
            for v in district:
                others, parents = [u for u in district if u != v], equations.parents[v]
                at = [others.index(u) for u in sorted(shared[v])]
                inverse = np.linalg.inv(covariance[np.ix_(others, others)])[at]
                regressors = np.zeros((len(parents) + len(at), p))
                regressors[range(len(parents)), parents] = 1
                regressors[len(parents) :] = inverse @ to_errors[others]
                moments = regressors @ correlation
                weights = np.linalg.lstsq(moments @ regressors.T, moments[:, v])[0]
                slopes, across = np.split(weights, [len(parents)])
                to_errors[v, parents] = -slopes
                covariance[v, sorted(shared[v])] = covariance[sorted(shared[v]), v] = across
                covariance[v, v] = 1 - weights @ moments[:, v] + across @ inverse[:, at] @ across
            if abs(covariance[np.ix_(district, district)] - before).max() < _TOLERANCE:
                break
    return to_errors, covariance
