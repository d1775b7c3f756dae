"""What one graph says to adjust for."""

from collections.abc import Collection, Sequence, Set
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from causalkit.analysis.identification import Paths
from causalkit.errors import GraphError
from causalkit.graph.adjustment import BackDoor, reached
from causalkit.graph.draws import Dag
from causalkit.graph.pattern import Pattern

Given = tuple[int, ...]


class Plan(NamedTuple):
    given: Given  # for the total effect: confounders, and the outcome's other predictors
    direct: Given  # those and the mediators, for the direct part
    split: bool = True  # whether that part is identified
    reverse: bool = False  # the effect is 0, and the sets are for supposing otherwise


def plan_of(given: Collection[int], mediators: Collection[int] = (), **rest: bool) -> Plan:
    return Plan(tuple(sorted(given)), tuple(sorted({*given, *mediators})), **rest)


def in_dag(dag: Dag, x: int, y: int, below: Set[int], after: Set[int]) -> Plan:
    """The cause's parents, and the optimal set of Henckel, Perkovic and Maathuis (2022).

    Either would do if the DAG were right. Together they survive a weak edge that it lacks, and
    where it has no path at all they are what the arrow x --> y would need. `below` and `after` are
    what x and y reach.
    """
    if x in after:
        return plan_of({*dag.parents[x], *dag.parents[y]} - after, reverse=True)
    if y not in below:
        return _apart(dag.parents[x], dag.parents[y])
    given, causal, queue = set(dag.parents[x]), {x, y}, [y]
    for node in queue:
        for parent in dag.parents[node]:
            if parent not in below:
                given.add(parent)
            elif parent not in causal:
                causal.add(parent)
                queue.append(parent)
    return plan_of(given, set(dag.parents[y]) - {x})


@lru_cache(maxsize=256)  # most of the likely DAGs agree on two variables' parents
def _apart(first: Given, second: Given) -> Plan:
    return plan_of({*first, *second})


def in_dag_with_hidden(dag: Pattern, x: int, y: int, names: Sequence[str], seen: int) -> Plan:
    """A minimal valid set, and whatever predicts the outcome and keeps it valid."""
    door = BackDoor(dag, x, y, seen)
    if x in reached(dag.children, [y]):
        return plan_of((), reverse=True, split=False)
    if (given := door.minimal()) is None:
        if not door.has_path:
            return plan_of((), reverse=True, split=False)
        path = _in_words(dag, door.open_path(door.canonical) or (), names)
        raise GraphError(
            f"The effect of {names[x]!r} on {names[y]!r} is not identified by adjustment: the path "
            f"{path} stays open, or another opens, whichever variables are held fixed."
        )
    for node in sorted({a for b in door.causal for a in dag.parents[b]} & door.allowed - given):
        given = given | {node} if door.admits(given | {node}) else given
    mediators = (dag.parents[y] & door.causal) - {x}
    cut = dag.copy()
    cut.remove(x, y)
    held = given | mediators
    split = all(node < seen for node in mediators) and y not in cut.d_connected(x, held)
    return plan_of(given, mediators if split else (), split=split)


def _in_words(dag: Pattern, path: Sequence[int], names: Sequence[str]) -> str:
    """A node that has no name stands for a `<->` edge."""
    words = [names[path[0]]]
    for before, node in pairwise(path):
        if node < len(names):
            arrow = "-->" if node in dag.children[before] else "<--"
            words += [arrow if before < len(names) else "<->", names[node]]
    return " ".join(words)


def in_pag(paths: Paths, names: Sequence[str], x: int, y: int) -> Plan:
    cause, effect = names[x], names[y]
    if not (steps := paths.first_steps(cause, effect)):
        if paths.graph.edge(cause, effect) or effect in paths.upstream([cause]):
            return plan_of((), reverse=True, split=False)
        given = list(paths.upstream([cause, effect]) - {cause, effect})
    else:
        given = paths.adjustment(cause, effect)
    return plan_of(list(map(names.index, given)), split=steps == [effect])
