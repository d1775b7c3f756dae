"""Greedy equivalence search."""

from typing import ClassVar

import attrs

import causalkit as ck
from causalkit_plugins.searches.shared.assumptions import NO_HIDDEN_CAUSES


@attrs.frozen
class Ges:
    """Greedy equivalence search: insert the best edge while that pays, then delete the worst.

    The two phases repeat while the cost falls. Operators cannot choose among the DAGs of a class,
    so tabu search follows if the scorer can: by `directed`, `settles` or a cost of the whole DAG.
    """

    uses: ClassVar = frozenset({"filters", "scorer", "start"})
    defaults: ClassVar = {"scorer": "bic"}
    assumptions: ClassVar = (NO_HIDDEN_CAUSES,)

    def __call__(self, problem: ck.Problem) -> ck.Graph:
        from causalkit_plugins.searches.ges import phases
        from causalkit_plugins.searches.tabu import walk

        allowed = problem.allowed_to_score
        dag = phases.improve(problem, allowed, problem.start(allowed))
        if problem.scorer.directed or problem.scorer.has_dag_cost or problem.scorer.traits.settles:
            dag = walk.improve(problem, allowed, dag)
        return problem.scored_graph(dag)


def ges(penalty: float = 2.0) -> ck.Algorithm:
    """Greedy equivalence search, with BIC."""
    return ck.Algorithm("ges", scorer=ck.part("bic", penalty=penalty))
