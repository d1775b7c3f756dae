"""Charging each family for its own missing cells.

A filled cell repeats what the seen rows showed. So where only a share f of a family's rows were
seen whole, chance makes a parent gain about 1 / f times what it would (Rubin 1987), and its price
rises in step. Families without that column pay nothing for it.
"""

import math
from typing import NamedTuple, cast

import attrs
import numpy as np

import causalkit as ck
from causalkit.kernels import Handles, kernel, price_by, toggled
from causalkit_plugins.scorers.encoding.table import encoding_of, observed_shares


class _Workspace(NamedTuple):
    base: Handles
    shares: ck.Floats
    freedom: ck.Floats
    price: float  # of an edge with one degree of freedom, by BIC and a sparse graph's code
    members: ck.Ints


def allowing_for_holes(name: str, scorer: ck.Compiled, data: ck.Data) -> ck.Compiled:
    """The scorer, which reads filled rows, with that surcharge."""
    shares = data.view(observed_shares)
    if shares.min() == 1:
        return scorer
    base, columns = (
        ck.BoundScorer(name, attrs.evolve(scorer, screen=None), data),
        data.view(encoding_of).columns,
    )
    freedom = np.array([len(each.coarse) if each.tabled else 1.0 for each in columns])
    price = math.log(data.row_count) / 2 + math.log(data.p)
    return attrs.evolve(
        scorer,
        kernel=_surcharged,
        workspace=lambda held: _Workspace(held, shares, freedom, price, np.zeros(data.p + 1, int)),
        parts=[base],
        score_equivalent=False,
    )


def without_surcharge(scorer: ck.BoundScorer) -> ck.BoundScorer:
    """For a scorer that joins a mixture, which pays the surcharge as a whole."""
    part = scorer.part
    if not isinstance(part, ck.Compiled) or part.kernel is not _surcharged:
        return scorer
    base = cast(ck.BoundScorer, part.parts[0]).part
    screen = None if scorer.screen is scorer else without_surcharge(scorer.screen)
    return ck.BoundScorer(scorer.name, attrs.evolve(base, screen=screen), scorer.data)


@kernel
def _surcharged(
    work: _Workspace, child: int, parents: ck.Ints, toggles: ck.Ints, costs: ck.Floats
) -> None:
    price_by(work.base, 0, child, parents, toggles)
    for i in range(len(costs)):
        share, price = 1.0, 0.0
        for parent in work.members[: toggled(parents, toggles, i, work.members)]:
            share = min(share, work.shares[parent])
            # Each further degree of freedom gains half a nit by chance.
            price += work.price + (work.freedom[child] * work.freedom[parent] - 1) / 2
        costs[i] = work.base.costs[i] + price * (1 / (share * work.shares[child]) - 1)
