"""The complete adjustment criterion for a DAG with hidden nodes.

A set identifies the total effect of x on y by adjustment if, and only if, it holds nothing on or
below a causal path and blocks every other path (Shpitser, VanderWeele and Robins 2010). If any
observed set does, the observed ancestors that are not forbidden do (van der Zander, Liskiewicz and
Textor 2014).
"""

from collections.abc import Collection, Iterable, Sequence, Set

from causalkit.graph.graph import Graph
from causalkit.graph.pattern import Pattern


def reached(steps: Sequence[Collection[int]], starts: Iterable[int]) -> set[int]:
    """`starts`, and all that follows from them by `steps`, such as each node's children."""
    found = set(starts)
    queue = list(found)
    for node in queue:
        for other in steps[node]:
            if other not in found:
                found.add(other)
                queue.append(other)
    return found


def with_hidden_causes(graph: Graph, names: Sequence[str]) -> Pattern:
    """The graph over `names`, then its hidden nodes, then one more for each confounded pair."""
    pattern = graph.to_pattern([*names, *graph.hidden])
    at = {name: index for index, name in enumerate([*names, *graph.hidden])}
    causes = [(len(at) + k, at[name]) for k, pair in enumerate(graph.confounded) for name in pair]
    return Pattern(len(at) + len(graph.confounded), [*pattern.arrows(), *causes], pattern.lines())


class BackDoor:
    """Which sets identify the effect of `x` on `y` in a DAG whose first `observed` nodes are seen.

    Where no causal path joins the two, it judges as if the arrow x --> y were there.
    """

    def __init__(self, dag: Pattern, x: int, y: int, observed: int) -> None:
        self.dag, self.x, self.y = dag, x, y
        below = reached(dag.children, [x])
        self.has_path = y in below
        self.causal = (below & reached(dag.parents, [y])) - {x} | {y}
        forbidden = reached(dag.children, self.causal) | {x}
        self.allowed = set(range(observed)) - forbidden
        self.canonical = reached(dag.parents, [x, y]) & self.allowed

    def admits(self, given: Set[int]) -> bool:
        return given <= self.allowed and self.open_path(given) is None

    def minimal(self) -> set[int] | None:
        """A valid set from which nothing can be taken, or None if no observed set is valid."""
        if not self.admits(given := self.canonical):
            return None
        # Those that x meets first go first, as the ones nearer to y give the smaller variance.
        for node in sorted(given, key=lambda node: (node not in self.dag.parents[self.x], node)):
            if self.admits(given - {node}):
                given = given - {node}
        return given

    def open_path(self, given: Set[int]) -> list[int] | None:
        """A shortest open route from x to y that is not causal, by the Bayes ball."""
        dag, x = self.dag, self.x
        queue = [(x, True)]  # a node, and whether the ball came from a child
        came_from = {queue[0]: queue[0]}
        for state in queue:
            node, from_child = state
            if node == self.y:
                path = [node]
                while state != queue[0]:
                    state = came_from[state]
                    path.append(state[0])
                return path[::-1]
            up = dag.parents[node] if from_child != (node in given) else set()
            down = set() if node in given else dag.children[node]
            down = down - self.causal if node == x else down
            for step in [*((a, True) for a in sorted(up)), *((b, False) for b in sorted(down))]:
                if step[0] != x and step not in came_from:
                    came_from[step] = state
                    queue.append(step)
        return None
