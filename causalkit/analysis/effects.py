"""What happens to one variable when another is moved."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np

from causalkit.analysis.equations import equations_of
from causalkit.analysis.graph_data import data_for, refuse_categories, refuse_left_out
from causalkit.analysis.identification import Paths
from causalkit.analysis.parent_sets import MOST_SETS, closed, parent_sets, with_parents
from causalkit.analysis.wording import aligned, figure, unit_notes
from causalkit.arrays import Floats
from causalkit.data.data import Data
from causalkit.errors import GraphError, listed
from causalkit.graph.formats import GraphLike, as_graph
from causalkit.graph.graph import Graph
from causalkit.graph.names import in_name_order
from causalkit.graph.pattern import Pattern
from causalkit.output import printable
from causalkit.parts.least_squares import regress_each

ROUNDING = 1e-12  # in standard units, an effect this small is a zero that arithmetic has blurred
_MOST_SHOWN = 8
_NO_PATH = "No path of the graph lets {} cause {}."


class Range(NamedTuple):
    """The least and the greatest value over the DAGs that the graph stands for."""

    low: float
    high: float

    def __str__(self) -> str:
        return " to ".join(dict.fromkeys(map(figure, self)))


_ZERO = Range(0.0, 0.0)


class Adjustment(NamedTuple):
    """One set of variables to hold fixed, and the total effect in the DAGs where it is right."""

    given: tuple[str, ...]
    total: float
    regression: float  # the plain regression on the cause and `given`, which checks the graph


@attrs.frozen(repr=False)
class Effect:
    """The change in `effect`, in its own units, when `cause` is raised by one of its units.

    Attributes:
        total: Its least and greatest value over the DAGs that the graph stands for.
        direct: The same for the part along their own edge, or None if the graph cannot tell.
        indirect: The same for the rest.
        adjustments: Each set of variables to hold fixed, with the total that it gives.
        notes: What to know before trusting the answer.

    Example:
        >>> graph = ck.Graph.from_edges([("bmi", "bp", "---")])
        >>> print(ck.effect(ck.example(), graph, "bmi", "bp").total)
        0 to 1.238
    """

    cause: str
    effect: str
    total: Range
    direct: Range | None
    indirect: Range | None
    adjustments: tuple[Adjustment, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def low(self) -> float:
        return self.total.low

    @property
    def high(self) -> float:
        return self.total.high

    def to_dict(self) -> dict[str, Any]:
        """The effect as JSON values."""
        return {
            "cause": self.cause,
            "effect": self.effect,
            **self.total._asdict(),
            "direct": self.direct and self.direct._asdict(),
            "indirect": self.indirect and self.indirect._asdict(),
            "adjustments": [
                {**each._asdict(), "given": list(each.given)} for each in self.adjustments
            ],
            "notes": list(self.notes),
        }

    def summary(self) -> str:
        """The effect as text."""
        parts = {"total": self.total, "direct": self.direct, "indirect": self.indirect}
        usable = shown = [each for each in self.adjustments if self.effect not in each.given]
        if len(shown) > _MOST_SHOWN:
            shown = shown[: _MOST_SHOWN // 2] + shown[-_MOST_SHOWN // 2 :]
        sets = [[", ".join(given) or "nothing", *map(figure, rest)] for given, *rest in shown]
        if len(usable) < len(self.adjustments):
            sets.insert(0, [f"(where {self.effect} causes {self.cause})", "0", ""])
        more = len(usable) - len(shown)
        lines = [
            printable(f"Raising {self.cause} by 1 changes {self.effect} by:"),
            *aligned([[name, str(part or "unknown")] for name, part in parts.items()]),
            "",
        ]
        if sets:
            lines += aligned([["adjusting for", "total", "by plain regression"], *sets])
            lines += [f"  and {more:,} more sets between these", ""] if more else [""]
        return "\n".join([*lines, *map(printable, self.notes)]).rstrip()

    __repr__ = summary


def effect(
    data: Any, graph: GraphLike, cause: str, effect: str, ties: Iterable[tuple[str, str]] = ()
) -> Effect:
    """The effect of one variable on another, over all the DAGs that a graph stands for.

    Args:
        data: A table, in any form that `discover` takes.
        graph: A `Graph`, a graph file or a networkx graph.
        cause: The variable that is raised by one of its units.
        effect: The variable whose change is wanted.
        ties: Arrows that only a tie decided. A note names any that the answer rests on.

    Raises:
        GraphError: The graph is a PAG that does not identify the effect.
        DataError: A category of over two levels is, or may cause, one of the two variables.

    Example:
        >>> graph = ck.Graph.from_edges([("bmi", "bp"), ("bp", "progression")])
        >>> print(ck.effect(ck.example(), graph, "bmi", "progression").total)
        3.046
    """
    found, table = as_graph(graph), Data.read(data)
    refuse_left_out(table, (name for name in (cause, effect) if name not in found.nodes))
    found.check_pair(cause, effect)
    table = data_for(table, found)
    answer = (_among_categories if table.unordered else _among_numbers)(table, found, cause, effect)
    notes = [*answer.notes, *unit_notes(table, (cause, effect))]
    if doubtful := _bearing_on(found, list(ties), cause, effect):
        notes.insert(0, f"This rests on {listed(doubtful)}, whose direction only a tie decided.")
    return attrs.evolve(answer, notes=tuple(notes))


def slopes(covariance: Floats, x: int, given: Sequence[Sequence[int]], y: int) -> Floats:
    """For each set, the coefficient of x when y is regressed on x and the set."""
    values = np.zeros(len(given))
    for fitted in regress_each(covariance, np.full(len(given), y), [[x, *each] for each in given]):
        values[fitted.at] = fitted.coefficients[:, 0] * (fitted.parents != y).all(axis=1)
    return np.where(np.abs(values) < ROUNDING, 0.0, values)


def _among_numbers(data: Data, graph: Graph, cause: str, effect: str) -> Effect:
    if graph.kind == "pag":
        return _in_pag(data, graph, cause, effect)
    return _in_dags(data, graph, graph.index(cause), graph.index(effect))


def _among_categories(data: Data, graph: Graph, cause: str, effect: str) -> Effect:
    """An effect depends only on the two variables and their possible ancestors."""
    paths, answer = Paths(graph), f"The effect of {cause!r} on {effect!r}"
    refuse_categories(data.select([cause, effect]), answer)
    if not paths.first_steps(cause, effect):
        return _no_effect(cause, effect)
    needed = paths.upstream([cause, effect])
    data = data.select([name for name in graph.nodes if name in needed])
    refuse_categories(data, answer)
    if graph.kind != "pag":  # there, other variables can show that an edge hides no common cause
        edges = [edge for edge in graph.edges if needed.issuperset(edge[:2])]
        graph = Graph(data.names, edges, "pdag")
    return _among_numbers(data, graph, cause, effect)


def _no_effect(cause: str, effect: str) -> Effect:
    return Effect(cause, effect, _ZERO, _ZERO, _ZERO, notes=(_NO_PATH.format(cause, effect),))


def _in_dags(data: Data, graph: Graph, x: int, y: int) -> Effect:
    # On the covariances that the fitted equations imply, adjusting for a DAG's parents of x gives
    # exactly that DAG's sum over paths, so the effects agree with the coefficients of `fit`.
    implied = equations_of(data, graph.dag()).implied
    pattern, unit = closed(graph), data.sd[y] / data.sd[x]
    sets = parent_sets(pattern, x, data.names[x])
    totals = slopes(implied, x, sets, y) * unit
    adjustments = _adjustments(data, x, y, sets, totals)
    direct: Range | None = _ZERO
    indirect: Range | None = _range(totals)
    if y in pattern.children[x] | pattern.undecided[x]:
        direct, indirect = _split(data, implied, pattern, x, y, sets, totals)
    notes = []
    if len(sets) > 1 and totals.min() != totals.max():
        notes.append("The range covers the directions that the graph leaves open, not chance.")
    if indirect is None:
        notes.append("Too many edges are undecided to split the effect into its parts.")
    names = data.names[x], data.names[y]
    if not totals.any() and not Paths(graph).first_steps(*names):
        notes.append(_NO_PATH.format(*names))
    return Effect(*names, _range(totals), direct, indirect, adjustments, tuple(notes))


def _split(
    data: Data,
    implied: Floats,
    pattern: Pattern,
    x: int,
    y: int,
    sets: list[list[int]],
    totals: Floats,
) -> tuple[Range | None, Range | None]:
    """The direct and indirect effects, which depend on the parents of x and of y together."""
    name, unit = data.names[y], data.sd[y] / data.sd[x]
    try:
        families = parent_sets(pattern, y, name)
    except GraphError:
        return None, None
    others = [[each for each in family if each != x] for family in families]
    values = slopes(implied, x, others, y) * unit * [x in family for family in families]
    if len(sets) > 1 < len(families) and len(sets) * len(families) > MOST_SETS:
        return _range(values), None
    direct, gaps = dict(zip(map(tuple, families), values.tolist(), strict=True)), []
    for parents, total in zip(sets, totals.tolist(), strict=True):
        decided = with_parents(pattern, x, parents) if len(families) > 1 else pattern
        gaps += [total - direct[tuple(family)] for family in parent_sets(decided, y, name)]
    return _range(values), _range(gap * (abs(gap) >= ROUNDING * unit) + 0.0 for gap in gaps)


def _in_pag(data: Data, graph: Graph, cause: str, effect: str) -> Effect:
    paths = Paths(graph)
    steps = paths.first_steps(cause, effect)
    if not steps:
        return _no_effect(cause, effect)
    given, slope = identified(data, paths, cause, effect)
    value = slope * float(data.sd[data.names.index(effect)] / data.sd[data.names.index(cause)])
    total = Range(value, value)
    adjustments = (Adjustment(tuple(given), value, value),)
    if effect not in steps:
        return Effect(cause, effect, total, _ZERO, total, adjustments)
    if steps == [effect]:
        return Effect(cause, effect, total, total, _ZERO, adjustments)
    # Beside another causal path, an edge of a PAG may stand for hidden causes and no direct effect.
    return Effect(cause, effect, total, None, None, adjustments)


def identified(data: Data, paths: Paths, cause: str, effect: str) -> tuple[list[str], float]:
    """What a PAG says to adjust for, and the total effect in standard units."""
    given, at = paths.adjustment(cause, effect), dict(zip(data.names, range(data.p), strict=True))
    if len(given) + 3 > data.n:
        raise GraphError(f"{data.n} rows are too few to adjust for {len(given)} variables.")
    return given, slopes(data.correlation, at[cause], [[at[x] for x in given]], at[effect]).item()


def _adjustments(
    data: Data, x: int, y: int, sets: list[list[int]], totals: Floats
) -> tuple[Adjustment, ...]:
    plain = slopes(data.correlation, x, sets, y) * data.sd[y] / data.sd[x]
    found = (
        Adjustment(tuple(in_name_order(data.names[each] for each in given)), float(total), slope)
        for given, total, slope in zip(sets, totals, plain.tolist(), strict=True)
    )
    return tuple(sorted(found, key=lambda each: (float(f"{each.total:.9g}"), each.given)))


def _range(values: Iterable[float]) -> Range:
    ordered = sorted(map(float, values))
    return Range(ordered[0], ordered[-1])


def _bearing_on(graph: Graph, arrows: list[tuple[str, str]], cause: str, effect: str) -> list[str]:
    """The arrows that touch the cause, or lie on a path between the two variables."""
    if not arrows:
        return []
    paths = Paths(graph)
    between = paths.downstream([cause]) & paths.upstream([effect])
    between |= paths.downstream([effect]) & paths.upstream([cause])
    return [f"{a} --> {b}" for a, b in arrows if cause in (a, b) or between >= {a, b}]
