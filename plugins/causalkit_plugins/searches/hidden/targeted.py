"""Hidden causes for any scorer: targeted tests on its DAG, after Ramsey and Andrews's FCIT.

A DAG imitates x --> a <-> b by a --> b, and an arrow x --> b that makes up for it. So in each such
triangle, the scorer is asked whether x still matters to b when a is left out.
"""

import math
from functools import cache

import numpy as np

import causalkit as ck
from causalkit_plugins.searches.confounding.graphs import Mixed, confoundable
from causalkit_plugins.searches.shared.edge_prices import edge_costs, edge_price

_ODDS = 3  # of an arrow against a hidden cause, beforehand: the mean of the prior in `doubt`


class TriangleTests:
    """Turns DAGs into graphs with hidden causes. Each family is priced once."""

    def __init__(self, problem: ck.Problem, scorer: ck.BoundScorer) -> None:
        self.problem, self._confoundable = problem, confoundable(problem) & ~problem.required
        self._cost = cache(lambda child, parents: float(scorer.costs([child], [parents])[0]))
        self._edge_cost = edge_costs(scorer)

    def mixed(self, dag: ck.Pattern, rng: np.random.Generator) -> Mixed:
        """A draw: each hidden cause is taken as often as the tests make it probable."""
        dag, spouses = dag.copy(), ck.Pattern(len(dag))
        price = edge_price(self._edge_cost, sum(map(len, dag.parents)), len(dag))
        order = dag.causal_order()
        rank = {v: at for at, v in enumerate(order)}
        for b in order:
            for a in sorted(dag.parents[b], key=rank.__getitem__, reverse=True):
                shielded = dag.parents[b] & (dag.neighbours(a) | spouses.undecided[a])
                if shielded and a in dag.parents[b] and self._confoundable[a, b]:
                    self._try(dag, spouses, a, b, price, rng)
        return Mixed(frozenset(dag.arrows()), frozenset(spouses.lines()))

    def _try(
        self,
        dag: ck.Pattern,
        spouses: ck.Pattern,
        a: int,
        b: int,
        price: float,
        rng: np.random.Generator,
    ) -> None:
        """Weigh a <-> b against a --> b, and change the graph if it is drawn."""
        problem, parents = self.problem, frozenset(dag.parents[b])
        turned = {x for x in parents & dag.children[a] if self._is_reversible(dag, spouses, a, x)}
        if len(turned) > 1 or any(dag.path(a, x) for x in parents - turned - {a}):
            return  # a would still be a cause of b
        witnesses = (dag.parents[a] | spouses.undecided[a] | turned) - spouses.undecided[b]
        given, alone = (
            {x: self._gain(b, x, others) for x in sorted(witnesses)}
            for others in (parents | witnesses, (parents | witnesses) - {a})
        )
        saved = sum(min(given[x], price) - min(alone[x], price) for x in given)
        needed = {x for x in witnesses if alone[x] > price or problem.required[x, b]}
        if not needed < parents & witnesses or saved - math.log(_ODDS) < rng.logistic():
            return
        for x in turned:
            dag.orient(x, a)
        for x in (parents & witnesses) - needed | {a}:
            dag.remove(x, b)
        spouses.join(a, b)

    def _is_reversible(self, dag: ck.Pattern, spouses: ck.Pattern, a: int, x: int) -> bool:
        """Whether x --> a would show the same independences as a --> x, and is allowed."""
        covered = dag.parents[x] == dag.parents[a] | {a}
        free = self.problem.candidates[x, a] and not self.problem.required[a, x]
        return bool(covered and free and spouses.undecided[a] == spouses.undecided[x])

    def _gain(self, child: int, x: int, parents: frozenset[int]) -> float:
        """The nits that x saves as one of these parents. A family ruled out shows nothing."""
        gain = self._cost(child, parents - {x}) - self._cost(child, parents)
        return gain if math.isfinite(gain) else math.inf
