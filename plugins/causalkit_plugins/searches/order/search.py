"""The order search as a part."""

from typing import ClassVar

import attrs

import causalkit as ck
from causalkit_plugins.searches.shared.assumptions import NO_HIDDEN_CAUSES

_EXACT_RESTARTS = 2  # the screen's restarts have done the rest


@attrs.frozen
class Order:
    """Search over causal orders by sliding one variable at a time, with annealed restarts.

    By default it restarts until 24 in a row gain nothing, up to 80 times; or 24 times if there are
    over 100 variables. A precedence gives the starting order: the higher a variable's incoming
    links, the later it starts. A scorer's cost of the edge count is honoured, and its cost of the
    whole DAG is left out. A scorer with a screen is searched by that first.
    """

    restarts: int | None = ck.bounded(None, at_least=0)

    uses: ClassVar = frozenset({"filters", "precedence", "scorer", "start"})
    defaults: ClassVar = {"scorer": "mml"}
    assumptions: ClassVar = (NO_HIDDEN_CAUSES,)

    def __call__(self, problem: ck.Problem) -> ck.Graph:
        from causalkit_plugins.searches.order.restarts import best_dag

        if problem.scorer.has_dag_cost:
            problem.note("The order search leaves out the scorer's cost of the whole DAG.")
        scorer, restarts = problem.scorer, self.restarts
        dag = best_dag(problem, scorer.screen, problem.start(problem.allowed_to_score), restarts)
        if scorer.screen is not scorer:
            dag = best_dag(problem, scorer, dag, _EXACT_RESTARTS if restarts is None else restarts)
        return problem.scored_graph(dag)
