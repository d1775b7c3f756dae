"""A linear formula, refined by terms that cost more to work out."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import attrs
import numpy as np

import causalkit as ck
from causalkit.kernels import Handles, kernel, price_by, toggled
from causalkit_plugins.scorers.linear.sizes.prior import SizePrior, SizeTable, no_sizes, size_gain
from causalkit_plugins.scorers.noise.gain import ShapeTable, no_shapes, shape_gain
from causalkit_plugins.scorers.noise.model import Noise

# The noise's shape can make a parent pay that misses by a little under Gaussian noise.
_SHAPE_SLACK = 1.0  # nits
_CALLS_BEFORE_THE_KERNEL = 1000  # about a second of them


class _Workspace(NamedTuple):
    base: Handles
    sizes: SizeTable
    shapes: ShapeTable
    members: ck.Ints


@attrs.frozen(kw_only=True, eq=False)
class Refined(ck.Compiled):
    """`base`, less what a prior on the coefficients' sizes and a model of the noise save."""

    base: ck.BoundScorer
    sizes: SizePrior | None
    noise: Noise | None
    _calls: Iterator[int] = attrs.field(factory=count, init=False, repr=False)

    def __call__(self, families: ck.Families) -> ck.Floats:
        if next(self._calls) >= _CALLS_BEFORE_THE_KERNEL:
            return ck.Compiled.__call__(self, families)
        # Whole-array work, so that a small table never waits for the compiler.
        children, parents = families.child, list(families.parents)
        gains = [each.gains(children, parents) for each in (self.sizes, self.noise) if each]
        return self.base.costs(children, parents) - sum(gains, np.zeros(len(children)))


def refined(
    base: ck.BoundScorer, sizes: SizePrior | None = None, noise: Noise | None = None
) -> Refined:
    p = base.data.p

    def workspace(handles: Handles) -> _Workspace:
        tables = sizes.table() if sizes else no_sizes(), noise.table() if noise else no_shapes()
        return _Workspace(handles, *tables, np.zeros(p + 1, dtype=np.int64))

    return Refined(
        kernel=_refined,
        workspace=workspace,
        steps=200 + (5 * noise.columns.rows + noise.log_densities.size if noise else 0),
        parts=[base],
        kinds=("number",),
        edge_cost=base.traits.edge_cost,
        telling=noise.telling if noise else None,
        grounds=lambda child, _: f"the noise of {base.data.names[child]} is not Gaussian",
        screen=base.screen,
        slack=_SHAPE_SLACK if noise else 0.0,
        base=base,
        sizes=sizes,
        noise=noise,
    )


@kernel
def _refined(
    work: _Workspace, child: int, parents: ck.Ints, toggles: ck.Ints, costs: ck.Floats
) -> None:
    price_by(work.base, 0, child, parents, toggles)
    for i in range(len(costs)):
        size = toggled(parents, toggles, i, work.members)
        costs[i] = work.base.costs[i] - size_gain(work.sizes, child, work.members, size)
        costs[i] -= shape_gain(work.shapes, child, work.members, size)
