"""The message length of a model with hidden causes.

It states the arrows, the hidden causes and their children, each weight, and then the rows. Spouses
that form a clique are stated as the children of one cause, which is shorter than a cause a pair.
"""

import math
from typing import NamedTuple

import causalkit as ck
from causalkit.kernels import kernel
from causalkit_plugins.searches.confounding.model import Districts, Model, find, misfit

ARROW, CAUSE = range(2)
NITS = 2  # the columns of `Model.totals` are ARROW, CAUSE and this
TINY = 1e-12  # a product of covariances below this is zero but for rounding


class Code(NamedTuple):
    """The table's moments, and what each thing in a model costs in nits."""

    moments: ck.Floats
    rows: float
    slots: float  # pairs of variables, and those that the prior has already seen non-adjacent
    weights: ck.Floats  # of an ARROW's weight and a CAUSE's, on a grid of size / (1 + size)
    children: ck.Floats  # of a hidden cause's having so many, beyond the place of one pair


@kernel
def weight_cost(model: Model, code: Code, link: int, weight: float, variance: float) -> float:
    """The nits that state a link's weight, in an equation whose error has this variance."""
    p, steps = len(model.size), code.weights.shape[1] - 1
    kind = ARROW if link < p else CAUSE
    size = abs(weight) / math.sqrt(variance if link < p else variance * model.variance[link - p])
    position = steps * size / (1.0 + size)
    at = int(position) if position < steps else steps - 1
    low, high = code.weights[kind, at], code.weights[kind, at + 1]
    return float(low + (position - at) * (high - low))


@kernel
def _siblings(model: Model, v: int, at: int) -> int:
    """How many children the cause of v and this spouse has: all their shared spouses, or two."""
    p, size, links = len(model.size), 2, model.links
    u = links[v, at] - p
    for k in range(model.size[v]):
        shared = find(model, u, links[v, k]) if links[v, k] >= p else -1
        if shared < 0:
            continue
        size += 1
        if model.weights[v, at] * model.weights[v, k] * model.weights[u, shared] < TINY:
            return 2  # one cause makes each such product positive
        for j in range(k):
            also = links[v, j] >= p and find(model, u, links[v, j]) >= 0
            if also and find(model, links[v, j] - p, links[v, k]) < 0:
                return 2
    return size


@kernel
def _precision(model: Model, districts: Districts, u: int, v: int) -> float:
    """The further nits for a covariance, if the district nearly determines one of its errors.

    It must then be stated more finely, just as an arrow's weight must where the noise is small.
    """
    most = 1.0
    for each in (u, v):
        inflation = -districts.inverse[districts.place[each], districts.place[each]]
        if inflation * model.variance[each] > most:
            most = inflation * model.variance[each]
    return math.log(most) / 2


@kernel
def measure(model: Model, districts: Districts, code: Code, start: int) -> None:
    """Bring one district's totals up to date, and leave that district in `districts`."""
    p, whole = len(model.size), code.rows / 2 * misfit(model, districts, code.moments, start)
    for i in range(districts.size[0]):
        v = districts.members[i]
        arrows, causes, nits = 0.0, 0.0, whole / districts.size[0]
        for at in range(model.size[v]):
            link = model.links[v, at]
            if link < p + v:
                nits += weight_cost(model, code, link, model.weights[v, at], model.variance[v])
            if link < p:
                arrows += 1
            elif link < p + v:
                nits += _precision(model, districts, v, link - p)
                size = _siblings(model, v, at)
                causes += 2 / (size * (size - 1))
                nits += 2 / (size * (size - 1)) * code.children[size]
        model.totals[v, ARROW], model.totals[v, CAUSE], model.totals[v, NITS] = arrows, causes, nits


@kernel
def message_length(model: Model, code: Code, prices: ck.Floats) -> float:
    """The nits beyond those of a graph with no edges. `prices` gets those of one more of each kind.

    Arrows and hidden causes each have a density with a beta prior, as in `EdgeCode`. So the first
    hidden cause costs more than the next.
    """
    length = 0.0
    for kind in range(NITS + 1):
        count = 0.0
        for v in range(len(model.size)):
            count += model.totals[v, kind]
        if kind == NITS:
            length += count
        else:
            free = code.slots - count
            length += math.lgamma(code.slots) - math.lgamma(1 + count) - math.lgamma(free)
            prices[kind] = math.log(free / max(count + 0.5, 1.0))
    return length
