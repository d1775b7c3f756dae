"""The DAG that costs least of all."""

import math
import os

import numpy as np

import causalkit as ck
from causalkit.kernels import RULED_OUT
from causalkit_plugins.searches.exact.every_dag import MOST_ENUMERATED, best_by_enumeration
from causalkit_plugins.searches.exact.sinks import best_by_sinks
from causalkit_plugins.searches.tabu import walk

MOST_VARIABLES = 25
_INSTEAD = "Use fewer columns, or the 'boss' algorithm."


def check_size(data: ck.Data) -> None:
    """Refuse a table that is too wide."""
    if data.p > MOST_VARIABLES:
        raise ck.DataError(
            f"Exact search takes at most {MOST_VARIABLES} columns, and the table has "
            f"{data.p}. {_INSTEAD}"
        )
    if _bytes_needed(data.p) > _physical_memory() * 0.75:
        raise _too_large(data.p)


def best_dag(problem: ck.Problem) -> ck.Pattern:
    allowed = problem.allowed_to_score
    if problem.data.p <= MOST_ENUMERATED:
        fallback = problem.start(allowed)
        dag = best_by_enumeration(problem, _family_costs(problem, allowed, 0.0))
    else:
        prices = _edge_prices(problem)
        fallback = walk.improve(problem, allowed, problem.start(allowed))
        try:
            dag = _best_for_any_edge_count(problem, allowed, prices, fallback)
        except MemoryError:
            raise _too_large(problem.data.p) from None
    if dag is None and not problem.expired():
        raise problem.scorer.fault("gives every allowed DAG an infinite cost.")
    return dag or fallback


def _bytes_needed(p: int) -> int:
    return 8 * (p + 2) << p - 1


def _physical_memory() -> float:
    if not hasattr(os, "sysconf"):
        return math.inf
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def _too_large(p: int) -> ck.DataError:
    return ck.DataError(
        f"Exact search on {p} columns needs {_bytes_needed(p) / 1e9:.1f} GB of memory, which this "
        f"machine cannot spare. {_INSTEAD}"
    )


def _family_costs(problem: ck.Problem, allowed: ck.Bools, edge_price: float) -> ck.Floats:
    """Costs indexed [child, mask of parents]. They are unfinished if time is up."""
    p = problem.data.p
    costs, done = np.full((p, 1 << p - 1), math.inf), 0
    families = problem.scorer.every_family(allowed, problem.required, problem.max_parents)
    for children, masks, batch in families:
        problem.progress("Exact search: families scored", done := done + len(masks), costs.size)
        batch = batch + edge_price * np.bitwise_count(masks) if edge_price else batch
        costs.put(children << p - 1 | masks, batch)
        if problem.expired():
            break
    return costs


def _edge_prices(problem: ck.Problem) -> ck.Floats:
    """The price of one more edge at each count. A cost that would spoil the proof is refused."""
    p, scorer = problem.data.p, problem.scorer
    prices = np.diff(np.minimum(scorer.edge_cost(np.arange(p * (p - 1) // 2 + 1)), RULED_OUT))
    if scorer.has_dag_cost or np.diff(prices).max() > ck.MARGIN:
        cost = "a cost of the whole DAG" if scorer.has_dag_cost else "a rising price for an edge"
        raise ck.OptionError(
            f"The scorer {scorer.name!r} has {cost}, which exact search can honour on at most "
            f"{MOST_ENUMERATED} variables. Use the search 'tabu'."
        )
    return prices


def _best_for_any_edge_count(
    problem: ck.Problem, allowed: ck.Bools, prices: ck.Floats, best: ck.Pattern
) -> ck.Pattern | None:
    """Solve with one fixed price for an edge after another, until no count could do better.

    Each solution bounds what DAGs of every count can cost. As prices never rise with the count,
    solving at a count's own price settles that count.
    """
    scorer, counts = problem.scorer, np.arange(len(prices) + 1)
    edge_costs, floors = scorer.edge_cost(counts), np.full(len(counts), -math.inf)
    lowest, count = scorer.total(best), sum(map(len, best.parents))
    while floors[count] < lowest - ck.MARGIN:
        price = prices[min(count, len(prices) - 1)]
        dag = best_by_sinks(problem, _family_costs(problem, allowed, price))
        if dag is None:
            return best if lowest < math.inf else None
        total, edges = scorer.total(dag), sum(map(len, dag.parents))
        if total < lowest - ck.MARGIN:
            lowest, best = total, dag
        bounds = total + edge_costs - edge_costs[edges] - price * (counts - edges)
        floors = np.maximum(floors, bounds)
        floors[count] = math.inf
        count = int(floors.argmin())
    return best
