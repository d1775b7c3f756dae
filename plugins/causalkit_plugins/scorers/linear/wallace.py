"""Minimum message length for linear Gaussian families (Wallace, Korb and Dai 1996)."""

import math
from statistics import median
from typing import Literal

import numpy as np

import causalkit as ck
from causalkit_plugins.scorers.edge_code import EdgeCode


def linear_message(
    data: ck.Data,
    strength: float | None = None,
    density: float | None = None,
    code: Literal["lattice", "exact"] = "lattice",
) -> ck.Formula:
    """The options are those of `mml`."""
    m, k = data.n, np.arange(data.p)
    strengths = _adaptive_strength(data) if strength is None else strength
    if code == "exact":
        constant = np.array(m / 2 * math.log(math.pi * m) - math.lgamma(m / 2) + math.log(2))
    else:
        constant = m / 2 * math.log(2 * math.pi * math.e) + k / 2 * math.log(2 * math.pi)
        constant += math.log(2 * m) / 2 + _lattice(k + 1)
    return ck.Formula(
        variance=m / 2,
        logdet=0.5,
        constant=constant + k / 2 * math.log(m),
        # One price for all, since a price for each child would favour some directions.
        per_parent=math.log(median(np.ravel(strengths).tolist())),
        ridge=1 / (m * strengths**2),
        edge_cost=EdgeCode(data.p, density),
    )


def _adaptive_strength(data: ck.Data) -> ck.Floats:
    """For each child, its standard deviation over that of what the other variables leave of it.

    A nearly determined variable has coefficients that dwarf its noise. A fixed strength would
    rather spread them over correlated false parents than believe them.
    """
    if data.n > 1.2 * data.p + 5:
        inflation = data.precision.diagonal() * (data.n - data.p) / (data.n - 1)
    else:  # too few rows to regress on all the others, so on the best one
        nearest = [np.partition(abs(row), -2)[-2] if data.p > 1 else 0 for row in data.correlation]
        inflation = 1 / np.maximum(1 - np.square(nearest), ck.LEAST_VARIANCE)
    return np.asarray(np.sqrt(np.maximum(inflation, 1.0)))


def _lattice(dimensions: ck.Ints) -> ck.Floats:
    """What is saved by rounding the parameters together, on the best lattice."""
    logs = np.log(dimensions * math.pi) - dimensions * math.log(2 * math.pi)
    return np.asarray(logs / 2 - np.euler_gamma)
