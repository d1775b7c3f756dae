"""DirectLiNGAM as a part."""

from typing import ClassVar

import attrs

import causalkit as ck
from causalkit_plugins.searches.shared.assumptions import NO_HIDDEN_CAUSES


@attrs.frozen
class Lingam:
    """DirectLiNGAM: directions from the shape of the noise, for linear non-Gaussian data.

    The scorer chooses each variable's parents among those before it. Between two variables whose
    noise passes as Gaussian the order means nothing, so GES decides those pairs. `alpha` is the
    share of Gaussian variables to tolerate among those called non-Gaussian. The table as a
    whole must first differ from a Gaussian one at a tenth of that level.
    """

    alpha: float = ck.bounded(0.01, above=0, at_most=1)

    kinds: ClassVar = ("number",)
    needs_rows: ClassVar = True
    uses: ClassVar = frozenset({"filters", "scorer"})
    defaults: ClassVar = {"scorer": "bic"}
    assumptions: ClassVar = (NO_HIDDEN_CAUSES, "Assumes linear effects and independent noise.")

    def prepare(self, data: ck.Data) -> "Lingam":
        if data.n <= data.p:
            raise ck.DataError(
                f"LiNGAM needs more rows than columns, but the table has {data.n} rows and "
                f"{data.p} columns. The 'auto' algorithm runs on such a table."
            )
        if data.ranked:
            raise ck.DataError(
                "LiNGAM reads directions from the shape of the noise, which ranking the columns "
                "destroys. Give it the columns as they are, or use the 'auto' algorithm."
            )
        return self

    def __call__(self, problem: ck.Problem) -> ck.Graph:
        from causalkit_plugins.searches.lingam.direct import direct_lingam

        return direct_lingam(problem, self.alpha)
