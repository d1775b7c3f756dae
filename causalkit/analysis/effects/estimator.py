"""One effect, from the question to the answer."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import Any

import attrs

from causalkit.analysis.effects import pooling
from causalkit.analysis.effects.answer import Contrast, Effect, Range, Value
from causalkit.analysis.effects.cautions import cautions
from causalkit.analysis.effects.dependent import table_for, through_time
from causalkit.analysis.effects.graphs import Graphs
from causalkit.analysis.effects.horizon import Horizon, horizon_of
from causalkit.analysis.effects.model import OutcomeModel
from causalkit.analysis.effects.plans import AdjustmentPlan, plan_of
from causalkit.analysis.effects.question import Question
from causalkit.analysis.effects.ranges import LinearRanges, Ranges, by_adjustment, by_one_set
from causalkit.analysis.effects.variance import LEVEL
from causalkit.analysis.graph_data import NEEDS_TABLE, observed_data, refuse_left_out
from causalkit.analysis.wording import unit_notes
from causalkit.data.data import Data
from causalkit.errors import DataError, GraphError, listed
from causalkit.experiments.changes import Change
from causalkit.experiments.usual import usual, usual_notes
from causalkit.graph.adjustment import BackDoor
from causalkit.graph.draws import MOST_DRAWS
from causalkit.graph.formats import GraphLike, as_graph
from causalkit.graph.graph import Graph

_MOST_WHOLE = 1000  # variables; in a larger graph, only the ancestors' equations are fitted
_WORTH_A_NOTE = 0.025  # the share of graphs that a tail of the interval leaves out


def effect(
    data: Any,
    graph: GraphLike,
    cause: str,
    effect: str,
    ties: Iterable[tuple[str, str]] = (),
    *,
    change: tuple[Value, Value] | None = None,
    outcome: Value | None = None,
) -> Effect:
    """The effect of one variable on another in a graph of your own, with a 95% interval.

    The interval allows for sampling error and for undecided directions. `Result.effect` allows for
    the choice of graph too.

    Args:
        data: A table, in any form that `discover` takes.
        graph: A `Graph`, a graph file or a networkx graph. A DAG may have hidden variables.
        cause: The variable that is moved.
        effect: The variable whose change is wanted.
        ties: Arrows that only a tie decided. A note names any that the answer rests on.
        change: The values to move the cause from and to. By default a number is raised by 1, and
            a category goes from its first level to each of the others.
        outcome: The level of `effect` whose probability is wanted. By default, a category's last.

    Raises:
        GraphError: Hidden causes leave no set of variables that identifies the effect.

    Example:
        >>> graph = ck.Graph.from_edges([("bmi", "bp"), ("bp", "progression")])
        >>> print(ck.effect(ck.example(), graph, "bmi", "bp", change=(25, 30)).interval)
        4.737 to 7.641
    """
    graphs = Graphs(as_graph(graph), ties=list(ties))
    return Estimator(Data.read(data), graphs).effect(cause, effect, change, outcome)


@attrs.frozen(slots=False, eq=False)
class Estimator:
    """Answers any number of questions about one table and its likely graphs."""

    table: Data
    graphs: Graphs
    changes: Sequence[Change] | None = None  # that a search found between environments
    cause: str | None = None  # whose own experiments count too
    level: float = LEVEL
    _by_cause: dict[str, "Estimator"] = attrs.field(factory=dict, init=False)

    @cached_property
    def data(self) -> Data:
        whole = observed_data(self.table, self.graphs.graph).select(self.graphs.names)
        return usual(whole, self.changes, self.cause)

    def effect(
        self, cause: str, effect: str, change: object = None, outcome: object = None
    ) -> Effect:
        if self.table.environments and self.cause is None and cause in self.graphs.at:
            own = self._by_cause.setdefault(cause, attrs.evolve(self, cause=cause))
            return own.effect(cause, effect, change, outcome)
        graphs, question = self.graphs, self.question(cause, effect, change, outcome)
        has_path = bool(graphs.paths.first_steps(cause, effect))
        ruled_out = graphs.knowledge.precedes(effect, cause) and not has_path
        plans = Counter[AdjustmentPlan]() if ruled_out else graphs.plans(question.x, question.y)
        usable = Counter({plan: count for plan, count in plans.items() if not plan.reverse})
        first = (
            1.0 if graphs.knowledge.precedes(cause, effect) and usable else _share(usable, plans)
        )
        # An interval of just 0 would claim 95% of the graphs.
        if not usable and (unknown := round(self._unknown(plans), 6)) > 0.05:
            raise GraphError(
                f"The effect of {cause!r} on {effect!r} is not identified: the graph has no path, "
                f"but in {unknown:.0%} of the likely graphs hidden causes leave it unknown."
            )
        if not usable and not (graphs.is_pag or graphs.has_hidden):
            usable = plans
        if first and not self.data.has_rows and (curved := graphs.curves_between(cause, effect)):
            raise DataError(
                f"This effect needs the rows, for the curves of {listed(curved)}. {NEEDS_TABLE}"
            )
        model = OutcomeModel.of(table_for(self.data, question), question, usable)
        found = model.pooled(first)
        ranges = self._ranges(model)
        if ranges.total.low < ranges.total.high:  # nothing tells these DAGs apart, however many
            low, high = found.totals[0].interval
            ends = Range(min(low, ranges.total.low), max(high, ranges.total.high))
            found.totals[0] = found.totals[0]._replace(interval=ends)
        asked = product(question.changes, question.outcomes)
        contrasts = [Contrast(*what, *each) for what, each in zip(asked, found.totals, strict=True)]
        notes = [
            *graphs.tie_notes(cause, effect),
            *self._on_direction(question, has_path, ruled_out, first, found),
            *self._on_graphs(plans, ranges),
            *(cautions(self.data, question, model.likeliest) if first else ()),
            *(model.notes if first else ()),
            *usual_notes(self.data),
            *unit_notes(self.data, [cause] * (change is None) + [effect] * (not question.levels)),
        ]
        answer = Effect(
            cause=cause,
            effect=effect,
            **contrasts[0]._asdict(),
            contrasts=tuple(contrasts),
            parts=found.parts,
            first=first,
            if_first=found.if_first,
            size=model.size(list(map(pooling.beyond_chance, found.totals))),
            **ranges._asdict(),
            notes=tuple(notes),
        )
        return through_time(answer, self.data, graphs, question)

    def over_time(self, cause: str, effect: str, horizon: int, change: object = None) -> Horizon:
        refuse_left_out(self.table, (cause, effect))
        x, y = (self.graphs.at.get(name) for name in (cause, effect))
        size = 1.0 if x is None or y is None else Question.of(self.data, x, y, change, None).step
        return horizon_of(self.data, self.graphs, cause, effect, horizon, size)

    def total(self, cause: str, effect: str) -> Range:
        """Only the range over the one graph's DAGs, by straight lines if the table allows them."""
        question = self.question(cause, effect)
        if not self.data.has_moments:
            return self.effect(cause, effect).total
        return self._ranges(OutcomeModel(self.data, question, Counter(), None)).total

    def question(
        self, cause: str, effect: str, change: object = None, outcome: object = None
    ) -> Question:
        graph = self.graphs.graph
        refuse_left_out(self.table, (name for name in (cause, effect) if name not in graph.nodes))
        graph.check_pair(cause, effect)
        if hidden := [name for name in (cause, effect) if name in graph.hidden]:
            raise GraphError(f"{hidden[0]!r} is hidden, so the table says nothing of it.")
        at = self.graphs.at
        asked = Question.of(self.data, at[cause], at[effect], change, outcome)
        return attrs.evolve(asked, confidence=self.level)

    def _ranges(self, model: OutcomeModel) -> Ranges:
        """What the one graph says, if it is taken as certain."""
        graphs, names, x, y = self.graphs, self.graphs.names, model.question.x, model.question.y
        if graphs.is_pag or graphs.has_hidden:
            return self._despite_hidden(model)
        lines = self._lines(names[x], names[y])
        if lines is None or (unit := model.unit) is None or not model.is_straight(lines.data):
            return by_adjustment(graphs.equivalent, names, x, y, model.solve)
        if not graphs.in_conflict and not graphs.toss_ups:
            return lines.ranges(names[x], names[y], unit)
        if lines.data.p == len(names):
            others = lines.refitted(graphs.own, x, y, unit)
        else:  # turning an edge may bring in a variable that has no line
            others = by_adjustment(graphs.equivalent, names, x, y, model.solve)
        if graphs.in_conflict:
            return others
        return lines.ranges(names[x], names[y], unit).with_those(others)

    def _despite_hidden(self, model: OutcomeModel) -> Ranges:
        graphs, names, x, y = self.graphs, self.graphs.names, model.question.x, model.question.y
        if not (steps := graphs.paths.first_steps(names[x], names[y])):
            return Ranges()
        if graphs.is_pag:
            sets = {tuple(map(graphs.at.__getitem__, graphs.paths.adjustment(names[x], names[y])))}
        else:
            doors = (BackDoor(dag, x, y, len(names)) for dag, _ in graphs.own_patterns)
            sets = {tuple(sorted(door.minimal() or ())) for door in doors if door.has_path}
        values = model.solve([plan_of(given) for given in sets])[:, 0].tolist()
        ways = names[y] in steps, steps != [names[y]]
        ranges, *rest = (
            by_one_set([names[at] for at in given], value, *ways)
            for given, value in zip(sets, values, strict=True)
        )
        if graphs.has_hidden and not all(dag.path(x, y) for dag, _ in graphs.own_patterns):
            rest.append(Ranges())
        for other in rest:
            ranges = ranges.with_those(other)
        return ranges

    @cached_property
    def _all_lines(self) -> LinearRanges | None:
        if self.data.p > _MOST_WHOLE or not self.data.has_moments:
            return None
        return LinearRanges(self.data, self.graphs.graph.reordered(self.data.names))

    def _lines(self, cause: str, effect: str) -> LinearRanges | None:
        """An effect depends only on the two variables and their possible ancestors."""
        if self._all_lines:
            return self._all_lines
        needed = self.graphs.paths.upstream([cause, effect])
        data = self.data.select([name for name in self.data.names if name in needed])
        if not data.has_moments:
            return None
        edges = [edge for edge in self.graphs.graph.edges if needed.issuperset(edge[:2])]
        return LinearRanges(data, Graph(data.names, edges, "pdag"))

    def _on_direction(
        self, question: Question, path: bool, ruled_out: bool, first: float, found: pooling.Pooled
    ) -> Iterator[str]:
        cause, effect = self.data.names[question.x], self.data.names[question.y]
        if ruled_out:
            yield f"By the knowledge, {effect} comes before {cause}."
            return
        if not path and not first:
            yield f"No path of the graph lets {cause} cause {effect}."
        elif not path and first > 1 / 2:
            yield (
                f"The graph has no path from {cause} to {effect}, but a missing edge is weak "
                "evidence, so this is estimated by adjustment."
            )
        if 1 - first < _WORTH_A_NOTE or not found.if_first or not (first or self.graphs.drawn):
            return
        other = f"{1 - first:.0%} of the likely graphs have the other direction, and so no effect"
        if 1 - first < pooling.IN_DOUBT:
            yield f"These figures suppose that {cause} comes first: {other}."
        else:
            yield (
                f"{'The direction is in doubt' if first else 'Mind the direction'}: {other}. "
                f"Supposing that {cause} comes first, the effect is {found.if_first}. If you know "
                "that it does, say so with exogenous=, outcomes= or tiers."
            )

    def _unknown(self, plans: Counter[AdjustmentPlan]) -> float:
        """The share of the likely graphs that gave no plan."""
        return 1 - plans.total() / MOST_DRAWS if self.graphs.is_pag and plans else 0.0

    def _on_graphs(self, plans: Counter[AdjustmentPlan], ranges: Ranges) -> Iterator[str]:
        if plans and isinstance(self.graphs.drawn, str):
            yield self.graphs.drawn
        if (lost := self._unknown(plans)) > _WORTH_A_NOTE:
            yield f"In {lost:.0%} of the likely graphs, hidden causes leave the effect unknown."
        if ranges.indirect is None and not (self.graphs.is_pag or self.graphs.has_hidden):
            yield "Too many edges are undecided to give the range of the indirect part."


def _share(some: Counter[AdjustmentPlan], whole: Counter[AdjustmentPlan]) -> float:
    return some.total() / whole.total() if whole else 0.0
