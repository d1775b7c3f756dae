"""Several scorers as one, each used where it pays."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import attrs
import numpy as np

import causalkit as ck
from causalkit.kernels import RULED_OUT, Handles, kernel, price_by


class _Workspace(NamedTuple):
    scorers: Handles
    names: ck.Floats  # minus the log weight of each one


@attrs.frozen
class Mixture:
    """Each family takes whichever of `scorers` costs least, and pays to say which.

    Their costs must be whole message lengths: minus the log probability of a category, or of a
    standardised number's density. A family costs -ln Σ weight exp(-cost), and a scorer passes one
    over by ruling it out. `weights` are equal by default. The first scorer's cost of the edge count
    holds. `screen` is a cheap scorer that comes close, with its `slack`.
    """

    scorers: Sequence[ck.ScorerLike]
    weights: Sequence[float] | None = None
    screen: ck.ScorerLike | None = None
    slack: float = ck.bounded(0.0, at_least=0)

    def prepare(self, data: ck.Data) -> ck.Compiled:
        count = len(self.scorers)
        shares = np.ones(count) if self.weights is None else np.array(self.weights, dtype=float)
        if not count or len(shares) != count or not (np.isfinite(shares) & (shares > 0)).all():
            raise ck.OptionError(
                "A mixture needs a scorer or more, and a positive weight for each."
            )
        parts = [ck.bind("scorer", each, data) for each in self.scorers]
        screen = None if self.screen is None else ck.bind("scorer", self.screen, data)
        return mixed(parts, (shares / shares.sum()).tolist(), screen, self.slack)


def mixed(
    parts: Sequence[ck.BoundScorer],
    weights: Sequence[float] | None = None,
    screen: ck.BoundScorer | None = None,
    slack: float = 0.0,
) -> ck.Compiled:
    """The weights are taken as they are: parts that take different families may each have 1."""
    names = -np.log(np.full(len(parts), 1 / len(parts)) if weights is None else np.array(weights))
    by_moments = all(each.reads_moments for each in parts)
    return ck.Compiled(
        kernel=_mixture,
        workspace=lambda scorers: _Workspace(scorers, names),
        steps=sum(each.seconds for each in parts) * 1e9,
        parts=parts,
        kinds=("number",) if by_moments else ck.ANY_KIND,
        needs_rows=any(each.needs_rows for each in parts),
        prefers_rows=any(each.traits.prefers_rows for each in parts),
        edge_cost=parts[0].traits.edge_cost,
        telling=partial(_telling, parts, names),
        grounds=lambda *family: _best(parts, names, *family).grounds(*family),
        misfit=(lambda *family: _best(parts, names, *family).misfit(*family))
        if any(each.traits.misfit for each in parts)
        else None,
        mechanism=partial(_mechanism, parts, names),
        screen=screen,
        slack=slack,
    )


@kernel
def _mixture(
    work: _Workspace, child: int, parents: ck.Ints, toggles: ck.Ints, costs: ck.Floats
) -> None:
    for i in range(len(costs)):
        costs[i] = RULED_OUT
    for part in range(len(work.names)):
        price_by(work.scorers, part, child, parents, toggles)
        for i in range(len(costs)):
            cost = work.scorers.costs[i] + work.names[part]
            costs[i] = min(costs[i], cost) - math.log1p(math.exp(-abs(costs[i] - cost)))


def _telling(parts: Sequence[ck.BoundScorer], names: ck.Floats, dag: ck.Pattern) -> ck.Bools:
    """A variable's directions rest on evidence if they do by the scorer that fits it best."""
    telling = np.array([each.telling(dag) for each in parts])
    if not telling.any():
        return np.zeros(len(dag), dtype=bool)
    costs = np.array([each.costs(range(len(dag)), dag.parents) for each in parts])
    return np.asarray(telling[(costs + names[:, None]).argmin(axis=0), range(len(dag))])


def _mechanism(
    parts: Sequence[ck.BoundScorer], names: ck.Floats, data: ck.Data, child: int, parents: ck.Ints
) -> ck.Mechanism | None:
    return _best(parts, names, child, parents).mechanism(child, parents.tolist())


def _best(
    parts: Sequence[ck.BoundScorer], names: ck.Floats, child: int, parents: ck.Ints
) -> ck.BoundScorer:
    costs = np.array([each.costs([child], [parents.tolist()])[0] for each in parts]) + names
    return parts[int(np.argmax(costs < costs.min() + ck.MARGIN))]
