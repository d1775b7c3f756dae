"""Running several algorithms on the same tables."""

import time
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeAlias, get_args

import attrs

from causalkit.algorithm import AlgorithmLike, Part, as_algorithm, name_of
from causalkit.data.data import Data
from causalkit.discovery import knowledge_for
from causalkit.errors import CausalKitError, OptionError, listed, unknown
from causalkit.evaluation.reference_graph import Against, Reference, confounded
from causalkit.evaluation.scoreboard import Comparison, Trial
from causalkit.evaluation.workloads import (
    ROWS,
    Given,
    ModelLike,
    Simulated,
    Truth,
    model_maker,
    plan_in,
)
from causalkit.graph.graph import Graph
from causalkit.graph.knowledge import Knowledge
from causalkit.options import check_count
from causalkit.output import PathLike
from causalkit.parts.run import Progress, Run
from causalkit.recipe import Recipe
from causalkit.resampling.workers import share_out

Entrant: TypeAlias = AlgorithmLike | Recipe

_REPEATS, _MOST_REPEATS = 10, 100_000
# A first run may spend its time on importing and compiling. Among few repeats the median does not
# hide that, so the run is timed again unless it is too long for that to matter.
_FEW_REPEATS, _LONG_RUN = 5, 30.0


class _Outcome(NamedTuple):
    graph: Graph | None
    seconds: float
    cpu_seconds: float
    complete: bool
    refusal: str | None


def compare(
    algorithms: Iterable[Entrant] | Mapping[str, Entrant],
    data: Any = None,
    truth: Any = None,
    *,
    model: ModelLike | None = None,
    rows: int | None = None,
    repeats: int | None = None,
    against: Against | None = None,
    knowledge: Knowledge | PathLike | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    scheduler: object = None,
    time_limit: float | None = None,
    progress: bool | Progress = False,
    **simulation: Any,
) -> Comparison:
    """Measure algorithms on tables whose graph is known.

    An algorithm that refuses a table is reported, and the others go on.

    Args:
        algorithms: A list of them, or a mapping from labels.
        data, truth: A table and its true graph. Without them, tables are simulated.
        model: What to draw tables from: a `Model`, a `Network`, its file, or a function of a seed.
            By default, a new random one in each repeat.
        rows: Of each simulated table, or of each subsample of `data`.
        repeats: The number of tables.
        against: Count errors against the true "class", the "dag", or "either". The default suits
            what the tables can reveal.
        knowledge, time_limit: As for `discover`, in each run.
        seed: Fixes the tables and the searches.
        n_jobs, scheduler, progress: As for `bootstrap`.
        **simulation: Options of `random_model`, or with `types` of `random_network`.
            `experiments` is a number of them to add, with `rows_each`, `intervention` and
            `unknown_targets`.

    Example:
        >>> ck.compare(["pc", "ges"], variables=4, degree=1, repeats=2, n_jobs=1).algorithms
        ['pc', 'ges']
    """
    seed = Run(seed, n_jobs, time_limit).seed
    recipes = _recipes(algorithms)
    if against not in (None, *get_args(Against)):
        raise OptionError(unknown("value of against:", against, get_args(Against)))
    data = None if data is None else Data.read(data)
    workload = _workload(data, truth, model, rows, seed, simulation)
    if repeats is None:
        repeats = 1 if data is not None and rows is None else _REPEATS
    check_count("repeats", repeats, 1, _MOST_REPEATS)
    first = workload.table(0) if data is None else data
    known, knowledge_notes = knowledge_for(first, knowledge)
    known.constraints(first.names)
    truths = [workload.truth(repeat) for repeat in range(repeats)]
    tested = first.environments and truths[0].graph.kind == "dag"
    against = against or ("dag" if tested else _revealed(truths))
    references = [Reference(each, against, known) for each in truths]
    references[0].graph  # noqa: B018  (refuses a truth of the wrong kind before any search)

    entrants = [
        attrs.evolve(each, knowledge=known if knowledge else each.knowledge, seed=each.seed + seed)
        for each in recipes.values()
    ]
    run = partial(_run, workload, entrants, time_limit, repeats < _FEW_REPEATS)
    outcomes = iter(
        share_out(run, repeats * len(entrants), "comparing", n_jobs, scheduler, progress)
    )
    trials = []
    for repeat, reference in enumerate(references):
        for label in recipes:
            outcome = next(outcomes)
            counted = reference.errors(outcome.graph) if outcome.graph else None
            trials.append(Trial(label, repeat, reference.graph, counted, *outcome))
    return Comparison(tuple(trials), against, workload.rows, (*workload.notes, *knowledge_notes))


def _revealed(truths: list[Truth]) -> Against:
    """How much of the DAG the rows can reveal, beyond its class."""
    if any(map(confounded, truths)):
        return "class"
    if any(each.mixed for each in truths):
        return "either"
    return "class" if all(each.gaussian for each in truths) else "dag"


def _recipes(algorithms: Iterable[Entrant] | Mapping[str, Entrant]) -> dict[str, Recipe]:
    """The algorithms by label. A wrong name or option is refused now."""
    if isinstance(algorithms, Mapping):
        labelled = [(str(label), each) for label, each in algorithms.items()]
    elif isinstance(algorithms, Iterable) and not isinstance(algorithms, str):
        labelled = [(_label(each), each) for each in algorithms]
    else:
        labelled = [(_label(algorithms), algorithms)]
    if not labelled:
        raise OptionError("Name at least one algorithm to compare.")
    recipes: dict[str, Recipe] = {}
    for number, (label, given) in enumerate(labelled, 1):
        recipe = given if isinstance(given, Recipe) else Recipe(given)
        as_algorithm(recipe.algorithm)
        recipes[f"{label} ({number})" if label in recipes else label] = recipe
    return recipes


def _label(given: object) -> str:
    if isinstance(given, Recipe):
        return _label(given.algorithm)
    if isinstance(given, Part) and given.options:
        return f"{given.name}:{','.join(f'{key}={value}' for key, value in given.options.items())}"
    return name_of(given)


def _workload(
    data: Data | None,
    truth: Any,
    model: ModelLike | None,
    rows: int | None,
    seed: int,
    simulation: dict[str, Any],
) -> Given | Simulated:
    if (data is None) != (truth is None):
        raise OptionError("A table and its true graph go together: give both, or neither.")
    if data is None:
        plan = plan_in(simulation)
        return Simulated(model_maker(model, simulation), ROWS if rows is None else rows, seed, plan)
    if unused := [*simulation, *["model"] * (model is not None)]:
        raise OptionError(f"{listed(unused)} would be ignored, as a table is given.")
    return Given.of(data, truth, rows, seed)


def _run(
    workload: Given | Simulated,
    recipes: list[Recipe],
    time_limit: float | None,
    warm_up: bool,
    index: int,
) -> _Outcome:
    repeat, entrant = divmod(index, len(recipes))
    table, recipe = workload.table(repeat), recipes[entrant]

    def timed() -> _Outcome:
        graph, complete, refusal = None, True, None
        start, cpu_start = time.perf_counter(), time.thread_time()
        try:
            result = recipe.run(table, seed=recipe.seed + repeat, n_jobs=1, time_limit=time_limit)
            graph, complete = result.graph, result.complete
        except CausalKitError as error:
            refusal = str(error)
        seconds = time.perf_counter() - start, time.thread_time() - cpu_start
        return _Outcome(graph, *seconds, complete, refusal)

    outcome = timed()
    again = warm_up and not repeat and outcome.graph and outcome.seconds < _LONG_RUN
    return timed() if again else outcome
