"""Why a link is in a graph, or is not."""

from collections.abc import Iterator, Sequence
from typing import Any

from causalkit.algorithm import Algorithm, build
from causalkit.errors import DataError
from causalkit.graph.graph import Graph
from causalkit.graph.knowledge import Knowledge
from causalkit.graph.pattern import Pattern
from causalkit.parts.bound_scorer import BoundScorer
from causalkit.parts.run import Run
from causalkit.parts.trace import Trace
from causalkit.parts.traits import Traits
from causalkit.running.stage import Stage


def recorded_reasons(
    graph: Graph, knowledge: Knowledge, trace: Trace, names: list[str], a: int, b: int
) -> Iterator[str]:
    """What can be said about a pair without the data. Positions are in `names`."""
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


def recalled_reasons(
    algorithm: Algorithm, trace: Trace, names: list[str], a: int, b: int
) -> Iterator[str]:
    """What the search can say about a pair from its saved details alone."""
    if recall := Traits.of("search", build("search", algorithm.search)).recall:
        try:
            yield from recall(trace.details, names, a, b)
        except (AttributeError, ArithmeticError, LookupError, TypeError, ValueError) as error:
            raise DataError(f"The search's saved details are damaged: {error!r}.") from error


def computed_reasons(stage: Stage, graph: Graph, trace: Trace, a: int, b: int) -> Iterator[str]:
    """What the search, its filters and its scorer say about a pair."""
    scratch = Trace(details=dict(trace.details))
    problem = stage.problem(Run(), scratch, {"within": trace.within} if trace.within else {})
    names = stage.data.names
    adjacent = graph.edge(names[a], names[b]) is not None
    objections = []
    if trace.screened and not adjacent:
        objections = [problem.objections(a, b), problem.objections(b, a)]
        yield from objections[0] + objections[1]
    if explain := stage.search.traits.explain:
        with stage.search.blamed():
            yield from explain(problem, graph, a, b)
    if problem.has("scorer") and graph.kind != "pag":
        dag = _priced_dag(graph, trace, names, a, b)
        scorer = adapted_scorer(stage, trace)
        for cause, effect in ((a, b), (b, a)):
            if cause in dag.parents[effect] or (not adjacent and problem.candidates[cause, effect]):
                yield _price(scorer, dag, cause, effect)
            fitted = cause in dag.parents[effect] and scorer.traits.mechanism is not None
            if fitted and (mechanism := scorer.mechanism(effect, dag.parents[effect])):
                parents = ", ".join(names[each] for each in sorted(dag.parents[effect]))
                yield f"Given {parents}: {names[effect]} is best stated by {mechanism}."


def adapted_scorer(stage: Stage, trace: Trace) -> BoundScorer:
    """The scorer that decided. That of a result that was saved is made again."""
    if trace.scorer is not None:
        return trace.scorer
    scratch = Trace(details=dict(trace.details))
    problem = stage.problem(Run(), scratch, {"within": trace.within} if trace.within else {})
    for pilot in trace.details.get("pilots", ()):
        trace.scorer = problem.adapt(_saved(pilot, stage.data.p), trace.scorer)
    return trace.scorer or problem.scorer


def _priced_dag(graph: Graph, trace: Trace, names: Sequence[str], a: int, b: int) -> Pattern:
    """The search's best DAG, if it kept one that agrees with the graph on this pair."""
    drawn = graph.to_pattern(names)
    if arrows := trace.details.get("dag") or trace.details.get("best"):
        dag = _saved(arrows, len(names))
        turned = any(x in dag.parents[y] and y in drawn.parents[x] for x, y in ((a, b), (b, a)))
        if dag.adjacent(a, b) == drawn.adjacent(a, b) and not turned:
            return dag
    return drawn.extended()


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
