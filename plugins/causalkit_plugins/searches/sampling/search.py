"""The sampling search as a part."""

from typing import ClassVar

import attrs

import causalkit as ck
from causalkit_plugins.searches.shared.assumptions import NO_HIDDEN_CAUSES

# Exact draws price every family. Past a few variables, a scorer for which that would take longer
# than this is better served by chains.
_ALWAYS_EXACT, _MOST_SECONDS = 9, 2.5


@attrs.frozen
class Sample:
    """Average over graphs, giving each pair's probabilities and a graph with few expected errors.

    Up to `exact_up_to` variables it draws from sums over all orders, and needs no start. A scorer
    with a screen keeps only the 3,000 likeliest families in those sums, and a slow one has them
    only up to 9 variables. Otherwise `chains` Markov chains start from the order search's best DAG;
    `effort` multiplies their length.

    Every causal order is equally likely beforehand, so a DAG's prior is in proportion to its count
    of linear extensions, whatever the scorer. That stands in for a scorer's cost of the whole DAG;
    its cost of the edge count is honoured.
    """

    effort: float = ck.bounded(1.0, above=0)
    chains: int = ck.bounded(4, at_least=2, at_most=256)
    exact_up_to: int = ck.bounded(13, at_least=1, at_most=16)

    uses: ClassVar = frozenset({"filters", "scorer", "start"})
    defaults: ClassVar = {"scorer": "mml"}
    assumptions: ClassVar = (NO_HIDDEN_CAUSES,)

    def __call__(self, problem: ck.Problem) -> ck.Graph:
        from causalkit_plugins.searches.sampling import posterior, precompiling, report

        p = problem.data.p
        affordable = (p << min(p, 20) - 1) * problem.scorer.screen.seconds <= _MOST_SECONDS
        exact = p <= min(self.exact_up_to, _ALWAYS_EXACT) or (p <= self.exact_up_to and affordable)
        with precompiling.in_background(problem, chains=not exact):
            if exact:
                found = posterior.exactly(problem, self.effort)
            else:
                found = posterior.by_chains(problem, self.effort, self.chains)
        if isinstance(found, ck.Pattern):
            problem.note("There was no time to average over graphs, so there are no probabilities.")
            return problem.equivalence_class(found)
        return report.reported(problem, found)
