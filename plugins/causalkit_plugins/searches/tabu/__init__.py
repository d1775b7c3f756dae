"""Tabu search over DAGs."""

from typing import ClassVar

import attrs

import causalkit as ck
from causalkit_plugins.searches.shared.assumptions import NO_HIDDEN_CAUSES


@attrs.frozen
class Tabu:
    """Add, delete or reverse the best arrow, and walk on past a local optimum.

    A detour is a move that does not lower the cost. It may not be undone for about `tenure`
    more, and the search ends when `patience` detours bring no better DAG. Both follow the
    number of variables by default. A `patience` of 0 is plain hill climbing.
    """

    patience: int | None = ck.bounded(None, at_least=0)
    tenure: int | None = ck.bounded(None, at_least=1)

    uses: ClassVar = frozenset({"filters", "scorer", "start"})
    defaults: ClassVar = {"scorer": "bic"}
    assumptions: ClassVar = (NO_HIDDEN_CAUSES,)

    def __call__(self, problem: ck.Problem) -> ck.Graph:
        from causalkit_plugins.searches.tabu import walk

        allowed = problem.allowed_to_score
        dag = walk.improve(problem, allowed, problem.start(allowed), self.patience, self.tenure)
        return problem.scored_graph(dag)


def tabu(
    penalty: float = 2.0, patience: int | None = None, tenure: int | None = None
) -> ck.Algorithm:
    """Tabu search over DAGs, with BIC. A patience of 0 is plain hill climbing."""
    search = ck.part("tabu", patience=patience, tenure=tenure)
    return ck.Algorithm(search, scorer=ck.part("bic", penalty=penalty))
