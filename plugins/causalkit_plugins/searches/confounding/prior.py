"""The prior behind the message: how large the weights are, learnt from the table's own arrows.

A hidden cause is taken to act as strongly as the measured ones do. What it leaves between two of
its children is then a product of two such weights, and so tends to be weaker than an arrow.
"""

import math
from functools import lru_cache

import numpy as np

import causalkit as ck
from causalkit_plugins.scorers.edge_code import NON_ADJACENT
from causalkit_plugins.searches.confounding.message import Code
from causalkit_plugins.searches.confounding.model import ROOM

_LOG_SIZES, _STEP = np.linspace(math.log(0.005), math.log(50), 65, retstep=True)
_SIZES = np.exp(_LOG_SIZES)
_SMOOTHING = 0.6  # two thirds of Silverman's, which blurs the edge between strong and weak
_VAGUE_ARROWS = 1  # the weight of the vague prior, beside the arrows that were seen
_DETECTED = 3.5  # standard errors: about what an arrow needs in order to pay for itself
_GRID = 200
# Pairs already seen to share no cause, as `NON_ADJACENT` is for arrows; and the nits for a free
# covariance. With less, cliques of hidden causes replace the arrows of a small table. Both were
# tuned on tables of 5 to 20 variables.
_UNCONFOUNDED, _FREED = 240, 1.5
_LOADINGS = np.log(_SIZES / np.hypot(1, _SIZES))  # of a standardised hidden cause on an error
_PRODUCTS = np.rint((_LOADINGS[:, None] + _LOADINGS - _LOG_SIZES[0]) / _STEP).clip(0)
_PRODUCTS = _PRODUCTS.astype(np.int64).ravel()  # the size nearest to each product of two


def code_for(moments: ck.Floats, rows: float, sizes: ck.Floats) -> Code:
    """The code that suits arrows of these `sizes`, each a coefficient over its error's SD."""
    p, arrows = len(moments), _distribution(sizes, rows)
    products = np.bincount(_PRODUCTS, np.outer(arrows, arrows).ravel(), len(_SIZES))
    weights = -np.log(np.stack([arrows / 2, products]) @ _likelihoods(rows) + 1e-12)  # 2 directions
    return Code(moments, float(rows), p * (p - 1) / 2 + NON_ADJACENT, weights, _children(p))


def _distribution(sizes: ck.Floats, rows: float) -> ck.Floats:
    """The probability of each of `_SIZES`: a kernel density, mixed with a half-Cauchy."""
    mass = _SIZES / (1 + _SIZES**2)
    mass *= _VAGUE_ARROWS / mass.sum()
    sizes = sizes[sizes * math.sqrt(rows) > _DETECTED]
    if len(sizes):
        logs = np.log(sizes.clip(_SIZES[0], _SIZES[-1]))
        spread = math.sqrt((len(logs) * logs.var() + _VAGUE_ARROWS) / (len(logs) + _VAGUE_ARROWS))
        width = max(_SMOOTHING * spread * len(logs) ** -0.2, _STEP)
        normals = np.exp(-0.5 * ((_LOG_SIZES[:, None] - logs) / width) ** 2)
        mass += (normals / normals.sum(axis=0)).sum(axis=1)
    # Weaker arrows could not have been seen, so their density is that of the weakest that could.
    edge = np.searchsorted(_SIZES[:-1], _DETECTED / math.sqrt(rows))
    mass[:edge] = np.maximum(mass[:edge], mass[edge] * _SIZES[:edge] / _SIZES[edge])
    return np.asarray(mass / mass.sum())


@lru_cache(maxsize=2)
def _likelihoods(rows: float) -> ck.Floats:
    """The likelihood about each size, of either sign, over its peak at each estimate."""
    shares, sizes = np.linspace(0, 1 - 0.5 / _GRID, _GRID + 1), _SIZES[:, None]
    # The last size stands for all larger ones, as of a variable with almost no noise.
    estimates, error = np.minimum(shares / (1 - shares), _SIZES[-1]), 1 / math.sqrt(rows)
    spread = np.hypot(error, _STEP * sizes)
    normals = sum(np.exp(-0.5 * ((estimates + sign * sizes) / spread) ** 2) for sign in (1, -1))
    return np.asarray(normals * error / spread / 2)


@lru_cache(maxsize=2)
def _children(p: int) -> ck.Floats:
    """The nits for a hidden cause of so many children, beyond those for the place of an arrow.

    Each child past the second must be named. From the fourth on it is half as likely as the last,
    and pays for the covariances that are fitted freely though one cause would fix them.
    """
    pairs = p * (p - 1) / 2
    variables = 0.5 + math.sqrt(0.25 + 2 * (pairs + NON_ADJACENT))  # that would have so many pairs
    k = np.arange(ROOM + 2)
    named = np.log(np.maximum((variables - k + 1) / k.clip(1), 1)) * (k > 2)
    rarer = math.log((pairs + _UNCONFOUNDED) / (pairs + NON_ADJACENT))
    return np.asarray(rarer + np.cumsum(named + (math.log(2) + _FREED * (k - 2)) * (k > 3)))


def costs_at(costs: ck.Floats, sizes: ck.Floats) -> ck.Floats:
    """A row of `Code.weights` at these sizes."""
    return np.asarray(np.interp(sizes / (1 + sizes), np.linspace(0, 1, len(costs)), costs))
