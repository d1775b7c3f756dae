"""What one graph says to adjust for."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from causalkit.analysis.identification import Paths
from causalkit.errors import GraphError
from causalkit.graph.adjustment import BackDoor, reached
from causalkit.graph.pattern import Pattern

Given = tuple[int, ...]


class AdjustmentPlan(NamedTuple):
    given: Given  # for the total effect: confounders, and the outcome's other predictors
    direct: Given  # those and the mediators, for the direct part
    split: bool = True  # whether that part is identified
    reverse: bool = False  # the effect is 0, and the sets are for supposing otherwise


def plan_of(
    given: Collection[int], mediators: Collection[int] = (), **rest: bool
) -> AdjustmentPlan:
    return AdjustmentPlan(tuple(sorted(given)), tuple(sorted({*given, *mediators})), **rest)


def in_dag_with_hidden(
    dag: Pattern, x: int, y: int, names: Sequence[str], seen: int
) -> AdjustmentPlan:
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


def in_pag(paths: Paths, names: Sequence[str], x: int, y: int) -> AdjustmentPlan:
    cause, effect = names[x], names[y]
    if not (steps := paths.first_steps(cause, effect)):
        if paths.graph.edge(cause, effect) or effect in paths.upstream([cause]):
            return plan_of((), reverse=True, split=False)
        given = list(paths.upstream([cause, effect]) - {cause, effect})
    else:
        given = paths.adjustment(cause, effect)
    return plan_of(list(map(names.index, given)), split=steps == [effect])
