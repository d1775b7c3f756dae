"""Minimum message length for any mix of columns."""

from typing import ClassVar, Literal

import attrs

import causalkit as ck
from causalkit_plugins.scorers.edge_code import EdgeCode
from causalkit_plugins.scorers.linear.wallace import linear_message


@attrs.frozen
class Mml:
    """Message length: what it takes to state the edges, the parameters and then the data.

    Each coefficient has the prior N(0, (strength * sigma)^2), where sigma is the child's noise.
    The paper's strength is 1; by default it adapts to each child. `density` is each pair's prior
    chance of an edge; by default the message states it. Categories have Dirichlet tables, which
    are joined to numbers as in the conditional Gaussian model.
    """

    strength: float | None = ck.bounded(None, above=0)
    density: float | None = ck.bounded(None, above=0, below=1)
    code: Literal["lattice", "exact"] = "lattice"

    kinds: ClassVar = ck.ANY_KIND

    def prepare(self, data: ck.Data) -> ck.Formula | ck.Compiled:
        from causalkit_plugins.scorers.encoding.table import is_linear

        if is_linear(data, nonlinear=True):
            return linear_message(data, self.strength, self.density, self.code)
        from causalkit_plugins.scorers.conditional.scorer import by_message
        from causalkit_plugins.scorers.encoding.holes import allowing_for_holes

        model = by_message(data, self.strength).compiled(EdgeCode(data.p, self.density))
        return allowing_for_holes("mml", model, data)
