"""Random curves for a simulated number to follow."""

import math
from typing import Literal, TypeAlias

import attrs
import numpy as np
from numpy.random import Generator

from causalkit.arrays import Floats
from causalkit.evaluation.mechanisms import Columns, Curved, Mechanisms

Form: TypeAlias = Literal["smooth", "saturating", "threshold", "interacting", "spread"]

# These describe the simulation, and are in docs/comparing.md.
_WAVES = 12  # for each parent, which makes about a Gaussian process (Rahimi and Recht 2007)
_STEEPNESS, _MIDDLE = (1.0, 3.0), (-1.0, 1.0)
_SPREAD = (0.4, 1.0)


def random_curves(
    form: Form,
    noise: str,
    parents: list[str],
    sizes: tuple[float, float],
    causes: Mechanisms,
    pilot: Columns,
    rng: Generator,
) -> Curved:
    """With mean 0 and variance 1 on the `pilot` rows. `sizes` bounds each parent's effect."""
    waves, k = form not in ("saturating", "threshold"), len(parents)
    own = np.repeat(np.arange(k), 1 + waves * _WAVES)  # the parent that each sum belongs to
    first = np.diff(own, prepend=-1) > 0  # whose sum is an S-shaped curve
    joint = ~first & (form == "interacting")
    weights: dict[str, Floats] = {}
    for at, name in enumerate(parents):
        drawn = rng.standard_normal((len(causes[name].levels) or 1, len(own)))
        if not causes[name].levels:
            drawn[0, first] = rng.uniform(*_STEEPNESS, k)
        weights[name] = drawn * ((own == at) | joint)
    offsets = rng.uniform(0, 2 * math.pi, len(own))
    steepness = np.array(
        [abs(weights[name][:, first][:, at]).max() for at, name in enumerate(parents)]
    )
    offsets[first] = steepness * rng.uniform(*_MIDDLE, k) / (1 + waves)
    heights = rng.standard_normal(len(own)) * (first != waves)
    spreads = rng.uniform(*_SPREAD, len(own)) * rng.choice([-1, 1], len(own))
    spreads *= first * (form == "spread") / math.sqrt(max(k, 1))
    function = "cos" if waves else "tanh" if form == "saturating" else "step"
    curved = Curved(function, weights, offsets, heights, spreads, shape=noise)
    if not parents:
        return curved
    bent, bounded = curved.terms(causes, pilot, len(pilot[parents[0]]))
    for at in range(k):
        spread = (bent @ (heights * (own == at))).std()
        heights[own == at] *= rng.uniform(*sizes) / spread if spread > 1e-9 else 0.0
    signal, level = bent @ heights, math.sqrt(np.exp(2 * bounded @ spreads).mean())
    scale = 1 / math.sqrt(signal.var() + 1)
    return attrs.evolve(
        curved, heights=scale * heights, intercept=-scale * signal.mean(), noise=scale / level
    )
