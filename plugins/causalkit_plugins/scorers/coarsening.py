"""Asking more of an edge where the model fits only roughly."""

import math
from typing import NamedTuple

import attrs
import numpy as np

import causalkit as ck
from causalkit.kernels import RULED_OUT, Handles, kernel, price_by, toggled

_NEAR = 30  # variables; in a wider table, few of the rest bear on an arrow


class _Workspace(NamedTuple):
    base: Handles
    power: float
    prices: ck.Floats
    members: ck.Ints


def coarsened(
    scorer: ck.BoundScorer, power: float, proxy_gains: ck.Floats, typical: float
) -> ck.Compiled:
    """The likelihood to a `power`, with a parent paying about as it would on so many rows.

    An edge also pays the larger of its ends' `proxy_gains`, in nits, since it may only be a proxy
    for what a mechanism lacks. It pays that whichever way it points. A family's misfit counts as at
    least the `typical` one: where most mechanisms fail, one that passes its check may be lucky.
    """
    assert isinstance(scorer.part, ck.Compiled)
    n, members, screen = scorer.data.row_count, scorer.data.p + 1, None
    prices = power * proxy_gains + (math.log(max(power * n, 1)) - power * math.log(n)) / 2
    if scorer.screen is not scorer:
        cheap = coarsened(scorer.screen, power, proxy_gains, typical)
        screen = ck.BoundScorer(scorer.name, cheap, scorer.data)

    def misfit(child: int, parents: ck.Ints) -> float:
        # Each small partial correlation that was taken for zero is a misfit too, of nτ² / 2 nits.
        ignored = (1 - power) / 2 * min(scorer.data.p - 1 - len(parents), _NEAR)
        return max(power * max(scorer.misfit(child, parents.tolist()), typical), ignored)

    return attrs.evolve(
        scorer.part,
        kernel=_coarsened,
        workspace=lambda base: _Workspace(base, power, prices, np.zeros(members, dtype=np.int64)),
        parts=[scorer],
        screen=screen,
        misfit=misfit,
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
