"""Asking more of an edge where the model fits only roughly."""

from typing import NamedTuple

import attrs
import numpy as np

import causalkit as ck
from causalkit.kernels import RULED_OUT, Handles, kernel, price_by, toggled


class _Workspace(NamedTuple):
    base: Handles
    power: float
    prices: ck.Floats
    members: ck.Ints


def coarsened(scorer: ck.BoundScorer, power: float, misfits: ck.Floats) -> ck.Compiled:
    """Each family's marginal likelihood to a `power`. The cost of the edge count stays whole.

    An edge also pays the larger of its ends' `misfits`, in nits, since it may only be standing in
    for what a mechanism lacks. It pays that whichever way it points.
    """
    assert isinstance(scorer.part, ck.Compiled)
    prices, members = power * misfits, scorer.data.p + 1
    screen = None
    if scorer.screen is not scorer:
        screen = ck.BoundScorer(scorer.name, coarsened(scorer.screen, power, misfits), scorer.data)
    return attrs.evolve(
        scorer.part,
        kernel=_coarsened,
        workspace=lambda base: _Workspace(base, power, prices, np.zeros(members, dtype=np.int64)),
        parts=[scorer],
        screen=screen,
    )


@kernel
def _coarsened(
    work: _Workspace, child: int, parents: ck.Ints, toggles: ck.Ints, costs: ck.Floats
) -> None:
    price_by(work.base, 0, child, parents, toggles)
    for i in range(len(costs)):
        costs[i] = work.base.costs[i] * (work.power if work.base.costs[i] < RULED_OUT else 1.0)
        for parent in work.members[: toggled(parents, toggles, i, work.members)]:
            costs[i] += max(work.prices[child], work.prices[parent])
