"""Tabu search over DAGs (Glover 1986), and hill climbing as its simplest setting."""

import math

import attrs

import causalkit as ck
from causalkit.kernels import RULED_OUT, Pricer, runner
from causalkit_plugins.searches.shared.bursts import bursts
from causalkit_plugins.searches.shared.lists import as_dag
from causalkit_plugins.searches.tabu import moves

_STEEPEST_DETOUR = 4.0  # nits
_HOPED_SAVING = 5.0  # nits, in the whole DAG's cost, from a deletion or reversal not yet tried


def improve(
    problem: ck.Problem,
    allowed: ck.Bools,
    start: ck.Pattern,
    patience: int | None = None,
    tenure: int | None = None,
) -> ck.Pattern:
    """The best DAG found from `start`. No single move improves it, unless time ran out."""
    p, scorer = problem.data.p, problem.scorer
    tenure = min(tenure or 4 + p // 4, p * p)
    patience = 100 + p if patience is None else patience
    if scorer.has_dag_cost and scorer.dag_cost(start) == math.inf:  # no slope leads out
        start = ck.Pattern(p, ck.pairs_in(problem.required))
    walk = moves.new_walk(start, problem.required, tenure, scorer.has_dag_cost)
    pricer, dag_costs = Pricer(scorer, allowed, problem.max_parents), _DagCosts(scorer, walk)
    ceiling, restarted_at = -math.inf, _restart(walk)
    for burst in bursts(problem, "Tabu search: edges", walk.dag.parents.size):
        if ceiling < _STEEPEST_DETOUR - burst.cheapest_edge:
            ceiling = _STEEPEST_DETOUR - burst.cheapest_edge
            walk.unpriced[:] = True
        # A walk that stops to ask for the DAG's cost does little in each burst.
        advance = runner(moves.advance, burst.steps / (20 if scorer.has_dag_cost else 1))
        state = advance(
            walk,
            pricer.prices,
            burst.pricings,
            burst.edge_prices,
            ceiling,
            _STEEPEST_DETOUR,
            patience,
        )
        pricer.check()
        if state == moves.ASKING:
            dag_costs.update()
        elif state == moves.DONE:
            stale = scorer.has_dag_cost and walk.counts[moves.MOVES] > restarted_at
            if not (patience or stale):
                break
            # A tabu or an old answer may have hidden a way down from the best DAG.
            patience, restarted_at = 0, _restart(walk)
    return as_dag(walk.best)


def _restart(walk: moves.Walk) -> int:
    """Send the walk back to its best DAG, which counts as a move. Returns the count of moves."""
    walk.counts[moves.MOVES] += 1
    walk.counts[moves.RETURNING] = 1
    walk.unranked[:] = True
    walk.dag_changes[: moves.ADD], walk.dag_changes[moves.ADD :] = -_HOPED_SAVING, 0.0
    return int(walk.counts[moves.MOVES])


@attrs.define
class _DagCosts:
    """Tells the walk what its chosen move changes in the cost of the whole DAG.

    That cost is too slow to ask of every move, so moves are ranked by their last answer, and one
    is made only on a fresh one.
    """

    scorer: ck.BoundScorer
    walk: moves.Walk
    known: dict[int, float] = attrs.Factory(dict)

    def update(self) -> None:
        walk = self.walk
        kind, x, y = walk.counts[moves.KIND :].tolist()
        dag = as_dag(walk.dag.parents)
        before = self._cost(dag)
        (dag.remove if kind == moves.DELETE else dag.orient)(x, y)
        walk.dag_changes[kind, y, x] = self._cost(dag) - before
        walk.asked_at[kind, y, x], walk.unranked[y] = walk.counts[moves.MOVES], True

    def _cost(self, dag: ck.Pattern) -> float:
        key = hash(tuple(dag.arrows()))
        if key not in self.known:
            self.known[key] = min(self.scorer.dag_cost(dag), RULED_OUT)
        return self.known[key]
