"""The graphs that an effect is averaged over."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

import attrs

from causalkit.analysis.effects import plans
from causalkit.analysis.effects.dags import Dags
from causalkit.analysis.effects.plans import AdjustmentPlan
from causalkit.analysis.identification import Paths
from causalkit.errors import GraphError, listed
from causalkit.graph.adjustment import with_hidden_causes
from causalkit.graph.draws import MOST_DRAWS, Dag, Draws, members
from causalkit.graph.graph import Graph
from causalkit.graph.knowledge import Knowledge
from causalkit.graph.names import in_name_order
from causalkit.graph.pattern import Pattern

Pairs = Sequence[tuple[str, str]]
_DRAWS_A_LINE = 12  # undirected edges that are few have few DAGs, which need no hundred draws


@attrs.frozen(slots=False, eq=False)
class Graphs:
    """One graph, and what is known of how far to trust it. Variables are positions in `names`.

    `alternatives` gives other likely graphs, or a note that says why there are none.
    """

    graph: Graph
    knowledge: Knowledge = attrs.Factory(Knowledge)
    ties: Pairs = ()
    toss_ups: Pairs = ()
    alternatives: Callable[[], Draws | str] | None = None
    curved: Sequence[str] = ()  # the variables whose mechanisms the search found to be curves

    @cached_property
    def names(self) -> list[str]:
        return in_name_order(set(self.graph.nodes).difference(self.graph.hidden))

    @cached_property
    def at(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def paths(self) -> Paths:
        return Paths(self.graph, self.knowledge.exogenous)

    @property
    def has_hidden(self) -> bool:
        """Whether it is a drawn DAG with hidden variables."""
        return bool(self.graph.confounded) or (bool(self.graph.hidden) and self.graph.kind != "pag")

    @property
    def is_pag(self) -> bool:
        return self.graph.kind == "pag" and not self.has_hidden

    @cached_property
    def drawn(self) -> Draws | str | None:
        return self.alternatives() if self.alternatives else None

    @cached_property
    def own(self) -> Counter[Dag]:
        """Random DAGs of the one graph."""
        pattern = with_hidden_causes(self.graph, self.names)
        toss_ups = [(self.at[a], self.at[b]) for a, b in self.toss_ups]
        for a, b in toss_ups:
            pattern.join(a, b)
        lines = list(pattern.lines())
        count = min(MOST_DRAWS, _DRAWS_A_LINE * len(lines) * (1 + bool(toss_ups)) or 1)
        return members([(pattern, count)], lines if self.in_conflict else toss_ups)

    @cached_property
    def member(self) -> Graph | None:
        """One of the graph's DAGs. For none to fit is an error in a user's own graph."""
        try:
            return None if self.graph.kind == "pag" else self.graph.dag()
        except GraphError:
            if self.alternatives is None:
                raise
            return None

    @property
    def in_conflict(self) -> bool:
        """Whether no DAG fits a search's graph."""
        return self.member is None and self.graph.kind != "pag"

    @cached_property
    def own_patterns(self) -> list[tuple[Pattern, int]]:
        return [(dag.pattern(), count) for dag, count in self.own.items()]

    @cached_property
    def dags(self) -> Counter[Dag]:
        return members(self.drawn.patterns()) if isinstance(self.drawn, Draws) else self.own

    @cached_property
    def likely(self) -> Dags:
        return Dags(self.dags)

    @cached_property
    def equivalent(self) -> Dags:
        return Dags(self.own)

    @cached_property
    def _pags(self) -> list[tuple[Paths, int]]:
        found = self.drawn.pags() if isinstance(self.drawn, Draws) else ()
        return [(Paths(graph, self.knowledge.exogenous), count) for graph, count in found]

    def plans(self, x: int, y: int) -> Counter[AdjustmentPlan]:
        """What the likely graphs say to adjust for, and in how many draws."""
        found = Counter[AdjustmentPlan]()
        if self.has_hidden:
            names = [*self.names, *self.graph.hidden]
            for pattern, count in self.own_patterns:
                found[plans.in_dag_with_hidden(pattern, x, y, names, len(self.names))] += count
        elif self.is_pag:
            own = plans.in_pag(self.paths, self.names, x, y)
            for paths, count in self._pags:
                with suppress(GraphError):
                    found[plans.in_pag(paths, self.names, x, y)] += count
            found[own] += 1 if self._pags else MOST_DRAWS
        else:
            for plan, draws in self.likely.plans(x, y):
                found[plan] += draws.bit_count()
        return found

    def possible_causes(self, effect: str) -> list[str]:
        """Its possible ancestors in the one graph, and its parents in any likely DAG."""
        found = self.paths.upstream([effect])
        if self.graph.kind != "pag" and not self.has_hidden:
            found |= {self.names[at] for at in self.likely.parents(self.at[effect])}
        return [name for name in self.names if name in found]

    def curves_between(self, cause: str, effect: str) -> list[str]:
        """The curved mechanisms on the way to an effect. Adjusting makes the others irrelevant."""
        below = self.paths.downstream([cause]) | {effect}
        bearing = below & self.paths.upstream([effect], avoiding=cause)
        return [name for name in self.curved if name in bearing]

    def tie_notes(self, cause: str, effect: str) -> list[str]:
        """On the tied arrows that touch the cause, or lie on a path between the two variables."""
        if not self.ties:
            return []
        paths = self.paths
        between = paths.downstream([cause]) & paths.upstream([effect])
        between |= paths.downstream([effect]) & paths.upstream([cause])
        arrows = [f"{a} --> {b}" for a, b in self.ties if cause in (a, b) or between >= {a, b}]
        note = f"This rests on {listed(arrows)}, whose direction only a tie decided."
        return [note] if arrows else []
