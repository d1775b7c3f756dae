"""The search with hidden causes as a part."""

from typing import ClassVar

import attrs

import causalkit as ck
from causalkit_plugins.searches.shared.assumptions import NO_SELECTION


@attrs.frozen
class Hidden:
    """Average over graphs with hidden common causes, giving a PAG and each mark's probability.

    It starts from the order search's best DAG. Where the scorer finds the table linear, `chains`
    walks score hidden causes by their own likelihood and message length. Otherwise it draws the
    scorer's DAGs, and tests each triangle for a hidden cause. `effort` multiplies the draws.
    """

    effort: float = ck.bounded(1.0, above=0)
    chains: int = ck.bounded(4, at_least=2, at_most=256)

    uses: ClassVar = frozenset({"scorer", "start"})
    defaults: ClassVar = {"scorer": "mml"}
    assumptions: ClassVar = (NO_SELECTION,)

    def __call__(self, problem: ck.Problem) -> ck.Graph:
        from causalkit_plugins.searches.hidden.posterior import draw_graphs
        from causalkit_plugins.searches.hidden.report import reported

        if problem.data.environments is not None:
            raise ck.OptionError(
                "Hidden causes cannot be weighed across environments. Leave out hidden=True, or "
                "search the rows of one environment."
            )
        return reported(problem, *draw_graphs(problem, self.effort, self.chains), self.chains)
