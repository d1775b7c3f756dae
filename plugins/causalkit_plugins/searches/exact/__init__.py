"""Searches that find the cheapest DAG of all."""

from typing import ClassVar

import attrs

import causalkit as ck
from causalkit_plugins.searches.shared.assumptions import NO_HIDDEN_CAUSES
from causalkit_plugins.searches.tabu import Tabu


@attrs.frozen
class Exact:
    """The DAG that costs least of all, for up to 25 variables.

    Time and memory double with each variable. If time runs out, the answer is tabu search's.
    """

    uses: ClassVar = frozenset({"filters", "scorer", "start"})
    defaults: ClassVar = {"scorer": "bic"}
    assumptions: ClassVar = (NO_HIDDEN_CAUSES,)

    def prepare(self, data: ck.Data) -> "Exact":
        from causalkit_plugins.searches.exact import optimum

        optimum.check_size(data)
        return self

    def __call__(self, problem: ck.Problem) -> ck.Graph:
        from causalkit_plugins.searches.exact import optimum

        return problem.scored_graph(optimum.best_dag(problem))


@attrs.frozen
class ExactOrTabu:
    """Exact search on up to five variables, whatever the scorer, and tabu search on more."""

    def prepare(self, data: ck.Data) -> Exact | Tabu:
        from causalkit_plugins.searches.exact.every_dag import MOST_ENUMERATED

        return Exact() if data.p <= MOST_ENUMERATED else Tabu()


def exact(penalty: float = 2.0) -> ck.Algorithm:
    """The DAG with the best BIC of all, for up to 25 variables."""
    return ck.Algorithm("exact", scorer=ck.part("bic", penalty=penalty))


def mml_ci(strength: float | None = None, density: float | None = None) -> ck.Algorithm:
    """The DAG with the shortest message, and its equivalents (Wallace, Korb and Dai 1996).

    The options are those of `mml`, whose priors adapt to the table. The paper's are a `strength`
    of 1 and a `density` of 0.5.
    """
    # The search counts the extensions of hundreds of DAGs, so each count gets a small budget.
    scorer = ck.part("mml-full", strength=strength, density=density, states=500, draws=500)
    # Each edge rules out orders, so the shortest message is sparser than a fixed density implies.
    start = ck.Algorithm(ck.part("order", restarts=4), scorer=ck.part("mml", strength=strength))
    return ck.Algorithm("exact-or-tabu", scorer=scorer, start=start)
