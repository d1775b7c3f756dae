"""Why a link is in a graph, or is not."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import attrs

from causalkit.algorithm import Algorithm, build
from causalkit.analysis.graph_data import NEEDS_TABLE, NO_DATA
from causalkit.data.data import Data
from causalkit.errors import DataError, OptionError
from causalkit.graph.graph import Graph
from causalkit.graph.knowledge import Knowledge
from causalkit.graph.names import in_name_order
from causalkit.graph.pattern import Pattern
from causalkit.parts.bound_scorer import BoundScorer
from causalkit.parts.problem import Problem
from causalkit.parts.run import Run
from causalkit.parts.trace import Trace
from causalkit.parts.traits import Traits
from causalkit.running.plan import Plan
from causalkit.running.stage import Stage


@attrs.frozen(slots=False, eq=False)
class Explainer:
    """Gives the reasons for any number of pairs. The search's parts are made ready only once."""

    graph: Graph
    algorithm: Algorithm
    knowledge: Knowledge
    trace: Trace
    data: Data | None

    def __reduce__(self) -> tuple[Any, ...]:
        return Explainer, attrs.astuple(self, recurse=False)

    def recorded(self, x: str, y: str) -> list[str]:
        """What can be said about a pair without asking the search's parts."""
        a, b = self._at[x], self._at[y]
        return list(_recorded(self.graph, self.knowledge, self.trace, self._names, a, b))

    def reasons(self, x: str, y: str) -> list[str]:
        """That, and what the parts say."""
        lines, a, b = self.recorded(x, y), self._at[x], self._at[y]
        if self.data and {x, y}.intersection(self.data.structure.fixed):
            return lines  # the parts never saw such a pair
        try:
            lines += self._recalled(a, b)
            lines += self._computed(a, b)
        except (DataError, OptionError) as error:
            lines.append(f"The search's parts cannot be asked for more. {error}")
        return lines

    def scorer(self) -> BoundScorer | None:
        """The scorer that decided, if there was one. That of a saved result is made again."""
        if self.trace.scorer is None and self.algorithm.scorer is not None:
            for pilot in self.trace.details.get("pilots", ()):
                dag = _saved(pilot, len(self._searched))
                self.trace.scorer = self._problem.adapt(dag, self.trace.scorer)
            return self.trace.scorer or self._problem.scorer
        return self.trace.scorer

    def _recalled(self, a: int, b: int) -> Iterator[str]:
        """What the search can say from its saved details alone."""
        if recall := self._search.recall:
            try:
                yield from recall(self.trace.details, self._searched, a, b)
            except (AttributeError, ArithmeticError, LookupError, TypeError, ValueError) as error:
                raise DataError(f"The search's saved details are damaged: {error!r}.") from error

    def _computed(self, a: int, b: int) -> Iterator[str]:
        """What the search, its filters and its scorer say."""
        search, problem, names = self._stage.search, self._problem, self._searched
        adjacent = self._drawn.adjacent(a, b)
        if self.trace.screened and not adjacent:
            yield from problem.objections(a, b) + problem.objections(b, a)
        if explain := search.traits.explain:
            with search.blamed():
                yield from explain(problem, self.graph, a, b)
        if problem.has("scorer") and self.graph.kind != "pag":
            dag, scorer = self._priced_dag(a, b), self.scorer() or problem.scorer
            for cause, effect in ((a, b), (b, a)):
                given = dag.parents[effect]
                if cause in given or (not adjacent and problem.candidates[cause, effect]):
                    yield _price(scorer, dag, cause, effect)
                fitted = cause in given and scorer.traits.mechanism is not None
                if fitted and (mechanism := scorer.mechanism(effect, given)):
                    parents = ", ".join(names[each] for each in sorted(given))
                    yield f"Given {parents}: {names[effect]} is best stated by {mechanism}."

    def _priced_dag(self, a: int, b: int) -> Pattern:
        """The search's best DAG, if it kept one that agrees with the graph on this pair."""
        if (best := self._best) is not None:
            drawn, both = self._drawn, ((a, b), (b, a))
            turned = any(x in best.parents[y] and y in drawn.parents[x] for x, y in both)
            if best.adjacent(a, b) == drawn.adjacent(a, b) and not turned:
                return best
        return self._member

    @cached_property
    def _names(self) -> list[str]:
        return in_name_order(self.graph.nodes)

    @cached_property
    def _searched(self) -> list[str]:
        """The variables, and after them any that the search was given besides."""
        return [*self._names, *self.trace.details.get("covariates", ())]

    @cached_property
    def _at(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self._names)}

    @cached_property
    def _search(self) -> Traits:
        return Traits.of("search", build("search", self.algorithm.search))

    @cached_property
    def _stage(self) -> Stage:
        if self.data is None:
            raise DataError(NO_DATA)
        alone = attrs.evolve(self.algorithm, start=None, within=None)
        stage = Plan(alone, self.data.select(self._names), self.knowledge).stage
        if stage.data.p < len(self._searched):
            raise DataError(f"They were given what time predicts for each row. {NEEDS_TABLE}")
        return stage

    @cached_property
    def _problem(self) -> Problem:
        scratch, within = Trace(details=dict(self.trace.details)), self.trace.within
        return self._stage.problem(Run(), scratch, {"within": within} if within else {})

    @cached_property
    def _drawn(self) -> Pattern:
        return self.graph.to_pattern(self._searched)

    @cached_property
    def _member(self) -> Pattern:
        member = self._drawn.extended()
        for cause, effect in self._best.arrows() if self._best else ():
            if cause >= len(self._names):  # the graph does not show the covariates
                member.orient(cause, effect)
        return member

    @cached_property
    def _best(self) -> Pattern | None:
        arrows = self.trace.details.get("dag") or self.trace.details.get("best")
        return _saved(arrows, len(self._searched)) if arrows else None


def _recorded(
    graph: Graph, knowledge: Knowledge, trace: Trace, names: list[str], a: int, b: int
) -> Iterator[str]:
    x, y = names[a], names[b]
    edge = graph.edge(x, y)
    yield f"{edge} is in the graph." if edge else f"{x} and {y} are not adjacent."
    for cause, effect in ((x, y), (y, x)):
        if (cause, effect) in knowledge.required:
            yield f"Knowledge requires {cause} --> {effect}: it is imposed, not found."
        if ban := knowledge.ban(cause, effect):
            yield f"Knowledge rules out {cause} --> {effect}: {ban}."
    if trace.within and not trace.within.edge(x, y):
        yield "The search kept within an earlier search's graph, where the pair is not adjacent."
    if (a, b) in trace.ties or (b, a) in trace.ties:
        yield "Only a tie decided its direction: the data do not support this arrow."
    pair, toss_up = (min(a, b), max(a, b)), False
    if trace.marks is not None:
        yield _chances(trace.marks.get(pair, {}), names[pair[0]], names[pair[1]])
    elif trace.probabilities is not None:
        there, back, line = trace.probabilities.get(pair, (0.0, 0.0, 0.0))
        first, second, toss_up = names[pair[0]], names[pair[1]], there + back > line
        yield (
            f"The probability that they are adjacent is {there + back + line:.2f}: {there:.2f} for "
            f"{first} --> {second}, {back:.2f} for {second} --> {first}, and {line:.2f} for a "
            "direction that the data cannot tell."
        )
    yield from trace.remarks.get(pair, ())
    if edge and graph.kind in ("cpdag", "pdag") and pair not in trace.remarks:
        yield from _orientation(graph, knowledge, toss_up, *edge)


def _chances(marks: dict[str, float], x: str, y: str) -> str:
    ranked = sorted(marks.items(), key=lambda item: (-item[1], item[0]))
    each = ", ".join(f"{share:.2f} for {x} {mark} {y}" for mark, share in ranked if share >= 0.005)
    linked = f"The probability that they are adjacent is {sum(marks.values()):.2f}"
    return f"{linked}: {each}." if each else f"{linked}."


def _orientation(
    graph: Graph, knowledge: Knowledge, toss_up: bool, x: str, y: str, mark: str
) -> Iterator[str]:
    if mark == "---" and toss_up:
        yield "Its direction is a toss-up: the likely graphs direct it, but not all the same way."
    elif mark == "---":
        yield "Its direction is undecided: either way fits data like these equally well."
    elif (x, y) in knowledge.required or knowledge.ban(y, x):
        yield "Knowledge gives its direction."
    elif others := [z for z in graph.parents(y) if z != x and not graph.edge(x, z)]:
        yield f"Its direction comes from the collider {x} --> {y} <-- {others[0]}."
    elif before := [z for z in graph.parents(x) if not graph.edge(z, y)]:
        yield (
            f"Its direction follows from {before[0]} --> {x}: the reverse would make a collider "
            "that the data do not show."
        )
    else:
        yield "Its direction follows from other arrows: the reverse forces a cycle or a collider."


def _saved(arrows: Any, variables: int) -> Pattern:
    try:
        dag = Pattern(variables, arrows)
    except (LookupError, TypeError, ValueError) as error:
        raise DataError(f"A DAG in the search's saved details is damaged: {error!r}.") from error
    if dag.cycle():
        raise DataError("A DAG in the search's saved details is damaged: it has a cycle.")
    return dag


def _price(scorer: BoundScorer, dag: Pattern, cause: int, effect: int) -> str:
    names = scorer.data.names
    arrow = f"{names[cause]} --> {names[effect]}"
    if cause not in dag.parents[effect] and (path := dag.path(effect, cause)):
        cycle = " --> ".join(names[node] for node in [cause, *path])
        return f"Adding {arrow} to the best DAG would close the cycle {cycle}."
    changed = dag.copy()
    if cause in dag.parents[effect]:
        changed.remove(cause, effect)
        change = "Removing it"
    else:
        changed.orient(cause, effect)
        change = f"Adding {arrow}"
    both = changed, dag  # they differ in one family, so the others need no pricing
    costs = scorer.costs([effect, effect], [each.parents[effect] for each in both])
    costs = costs + scorer.edge_cost([sum(map(len, each.parents)) for each in both])
    extra = costs[0] - costs[1] + scorer.dag_cost(changed) - scorer.dag_cost(dag)
    verb = "cost" if extra >= 0 else "save"
    return f"{change} would {verb} {abs(extra):.2f} nits, by the scorer {scorer.name!r}."
