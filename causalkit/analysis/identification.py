"""Which total effects a PAG identifies by adjustment (Perkovic, Textor, Kalisch, Maathuis 2018)."""

from collections.abc import Callable, Iterable

from causalkit.errors import GraphError
from causalkit.graph.graph import Graph
from causalkit.graph.names import in_name_order

_IF_DRAWN = " If this is your own DAG and no PAG, give it in dagitty, or with kind='dag'."
_ENDS = {"-": "tail", "<": "head", ">": "head", "o": "circle"}


class Paths:
    """A graph's marks, and the paths that they allow."""

    def __init__(self, graph: Graph, exogenous: Iterable[str] = ()) -> None:
        self.graph, self.exogenous = graph, set(exogenous)
        self.end: dict[str, dict[str, str]] = {name: {} for name in graph.nodes}  # [at][towards]
        for a, b, mark in graph.edges:
            self.end[a][b], self.end[b][a] = _ENDS[mark[0]], _ENDS[mark[2]]

    def may_cause(self, a: str, b: str) -> bool:
        return self.end[a][b] != "head"

    def downstream(self, starts: Iterable[str], avoiding: str | None = None) -> set[str]:
        """`starts` and whatever they may cause."""
        return self._reach(starts, lambda a, b: b != avoiding and self.may_cause(a, b))

    def upstream(self, starts: Iterable[str], avoiding: str | None = None) -> set[str]:
        """`starts` and whatever may cause them."""
        return self._reach(starts, lambda a, b: b != avoiding and self.may_cause(b, a))

    def first_steps(self, cause: str, effect: str) -> list[str]:
        """The neighbours of `cause` through which it may move `effect`."""
        onward = self.upstream([effect], avoiding=cause)
        return [each for each in self.end[cause] if each in onward and self.may_cause(cause, each)]

    def adjustment(self, cause: str, effect: str) -> list[str]:
        """A set whose regression gives the total effect, whatever is hidden; else an error."""
        refusal = f"The effect of {cause!r} on {effect!r} is not identified by adjustment:"
        steps = self.first_steps(cause, effect)
        for step in steps:
            if not self._visible(cause, step):
                raise GraphError(
                    f"{refusal} a hidden cause or the reverse direction may account for "
                    f"{self.graph.edge(cause, step)}." + _IF_DRAWN * self._has_no_circles
                )
        mediators = self.downstream(steps, cause) & self.upstream([effect], cause)
        relevant = self.upstream([cause, effect])
        given = relevant - self.downstream(mediators) - {cause}
        if entry := self._back_door(cause, steps, relevant, given):
            raise GraphError(
                f"{refusal} a path that starts with {self.graph.edge(cause, entry)} may stay open, "
                "whichever variables are held fixed."
            )
        return in_name_order(given)

    @property
    def _has_no_circles(self) -> bool:
        return all("o" not in edge.mark for edge in self.graph.edges)

    def _visible(self, a: str, b: str) -> bool:
        """Whether the graph rules out a hidden common cause beside a --> b (Zhang 2008)."""

        def into_b(node: str) -> bool:
            return self.end[node].get(b) == "tail"

        if a in self.exogenous and b not in self.exogenous and into_b(a):
            return True
        colliders = self._reach(
            [a], lambda x, y: self.end[x][y] == self.end[y][x] == "head" and into_b(y)
        )
        return into_b(a) and any(
            end == "head" and other != b and other not in self.end[b]
            for node in colliders
            for other, end in self.end[node].items()
        )

    def _back_door(
        self, cause: str, steps: list[str], relevant: set[str], given: set[str]
    ) -> str | None:
        """The first variable of a path that may be open and not causal, if there is one.

        Circles are read in whichever way opens the path, so the answer is safe even for a graph
        whose marks are not as full as FCI's.
        """
        queue = [(cause, each, each) for each in self.end[cause] if each not in steps]
        seen = {(before, node) for before, node, _ in queue}
        for before, node, entry in queue:
            if node in relevant and node not in given:  # the effect, or a variable on the way to it
                return entry
            for after, end in self.end[node].items() if node in given else ():
                ends = {self.end[node][before], end}
                unshielded = ends == {"circle"} and after not in self.end[before]
                passes = "tail" not in ends and not unshielded  # it may be a collider
                if passes and after not in (before, cause) and (node, after) not in seen:
                    seen.add((node, after))
                    queue.append((node, after, entry))
        return None

    def _reach(self, starts: Iterable[str], step: Callable[[str, str], bool]) -> set[str]:
        reached = set(starts)
        queue = list(reached)
        for node in queue:
            new = [other for other in self.end[node] if other not in reached and step(node, other)]
            reached.update(new)
            queue += new
        return reached
