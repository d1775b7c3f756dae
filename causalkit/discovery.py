"""One run, from a user's table to a result."""

import os
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from causalkit.algorithm import Algorithm, AlgorithmLike, Part, as_algorithm, name_of
from causalkit.data.data import Data
from causalkit.data.reading import READING_OPTIONS
from causalkit.defaults import DEFAULT_ALGORITHM
from causalkit.errors import KnowledgeError, OptionError, listed
from causalkit.graph.knowledge import Knowledge
from causalkit.graph.lagged import Window
from causalkit.graph.names import in_name_order
from causalkit.options import parameters
from causalkit.output import PathLike
from causalkit.parts.kinds import CategoryError
from causalkit.parts.run import Progress, Run
from causalkit.parts.trace import Trace
from causalkit.registry import registry
from causalkit.result import Result
from causalkit.running.plan import Plan
from causalkit.running.progress import progress_display
from causalkit.storage.tables import options_of

_NO_KNOWLEDGE = Knowledge()


def discover(
    data: Any,
    algorithm: AlgorithmLike = DEFAULT_ALGORITHM,
    *,
    knowledge: Knowledge | PathLike | None = None,
    exogenous: Sequence[str] = (),
    outcomes: Sequence[str] = (),
    seed: int = 0,
    n_jobs: int | None = None,
    time_limit: float | None = None,
    progress: bool | Progress = False,
    **options: Any,
) -> Result:
    """Find which variables drive which.

    Args:
        data: A path, a 2-D array, a data frame or a `Data`.
        algorithm: A name that `causalkit plugins` lists, a `part` or an `Algorithm`.
        knowledge: What is known beforehand: a `Knowledge`, or its file.
        exogenous: Columns that no others cause, such as age. They are added to the knowledge.
        outcomes: Columns that cause no others. They are added too.
        seed: Fixes every random choice.
        n_jobs: The number of threads: by default, one a core. The graph does not depend on it.
        time_limit: After so many seconds of search, the best graph so far is returned, marked as
            incomplete.
        progress: True for a progress bar, or a function of `(stage, done, total)`.
        **options: Those of a named algorithm, and those of `Data.read`.

    Example:
        >>> result = ck.discover(ck.example(), "ges", penalty=1)
        >>> result.graph.mark("bmi", "progression") is not None
        True
    """
    reading = take_table_options(algorithm, options)
    chosen = with_options(algorithm, options)
    composed = as_algorithm(chosen)
    read = Data.read(data, **reading)
    table, plan, knowledge_notes = staged(read, composed, knowledge, exogenous, outcomes)
    ordered, known = plan.data, plan.knowledge
    with progress_display(progress) as report, Run(seed, n_jobs, time_limit, report) as run:
        graph, trace = plan.solve(run)
    trace.notes = [*table.notes, *knowledge_notes, *trace.notes, *_closing_notes(trace, ordered)]
    graph = graph.reordered(table.names)
    adjust = (*read.reading.adjust, *table.adjusted_names[len(read.adjusted_names) :])
    table_options = options_of(attrs.evolve(read.reading, adjust=adjust))
    return Result(graph, chosen, plan.stage.algorithm, run.seed, known, table, trace, table_options)


def staged(
    table: Data,
    algorithm: Algorithm,
    knowledge: Knowledge | PathLike | None,
    exogenous: Sequence[str] = (),
    outcomes: Sequence[str] = (),
) -> tuple[Data, Plan, list[str]]:
    """The table that is searched, the algorithm made ready for it, and notes on the knowledge.

    A part that takes only numbers cannot have an unordered category in its graph. If the knowledge
    says that nothing causes that column, adjusting for it loses no edge and invents none.
    """
    known, notes = knowledge_for(table, knowledge, exogenous, outcomes)
    try:
        plan = Plan(algorithm, table.select(in_name_order(table.names)), known)
    except CategoryError as error:
        refused = np.isin(table.names, error.columns)
        if refused.all() or known.constraints(table.names).allowed[~refused][:, refused].any():
            raise
        kept = [arrow for arrow in known.required if not set(arrow).intersection(error.columns)]
        rest = attrs.evolve(known, required=kept).without(error.columns)
        return staged(table.adjusting_for(error.columns), algorithm, rest)
    if table.environments and "scorer" not in plan.stage.parts:
        raise OptionError(
            f"The search {plan.stage.search.name!r} has no scorer, so it cannot use environments. "
            "Use the default algorithm, or adjust for the column instead."
        )
    return table, plan, notes


def take_table_options(algorithm: AlgorithmLike, options: dict[str, Any]) -> dict[str, Any]:
    """Take out the options that say how to read the table, unless the algorithm has their names."""
    names = [name for name in options if name in READING_OPTIONS]
    if names and isinstance(algorithm, str | Part):
        own = parameters(registry().find("algorithm", name_of(algorithm)).factory)
        names = [name for name in names if name not in own]
    return {name: options.pop(name) for name in names}


def with_options(algorithm: AlgorithmLike, options: dict[str, Any]) -> AlgorithmLike:
    """An algorithm's name joined to its options."""
    if isinstance(algorithm, str):
        return Part(algorithm, options)
    if isinstance(algorithm, Part):
        return Part(algorithm.name, {**algorithm.options, **options})
    if options:
        raise OptionError(
            f"Unknown option {listed(options)}: options go with an algorithm's name. In a "
            "ck.Algorithm, give each part its own with ck.part."
        )
    return algorithm


def _read_knowledge(data: Data, given: Knowledge | PathLike | None) -> Knowledge:
    if isinstance(given, str | os.PathLike):
        from causalkit.graph.formats.knowledge import read_knowledge

        return read_knowledge(given, data.names + data.left_out)
    if not isinstance(given, Knowledge | None):
        raise KnowledgeError(f"knowledge is a ck.Knowledge or a file's path, not {given!r}.")
    return given or _NO_KNOWLEDGE


def _with_roles(data: Data, given: Knowledge, roles: Knowledge) -> Knowledge:
    """The knowledge, with more exogenous columns and outcomes. Lagged copies share their role."""

    def with_copies(*names: str) -> list[str]:
        return [*names, *(name for name, (series, _) in data.copies.items() if series in names)]

    exogenous = with_copies(*given.exogenous, *roles.exogenous)
    outcomes = with_copies(*given.outcomes, *roles.outcomes)
    if not (exogenous or outcomes):
        return given
    return attrs.evolve(given, exogenous=exogenous, outcomes=outcomes)


def knowledge_for(
    data: Data,
    knowledge: Knowledge | PathLike | None,
    exogenous: Sequence[str] = (),
    outcomes: Sequence[str] = (),
) -> tuple[Knowledge, list[str]]:
    """The user's knowledge fitted to a table, with notes on what that changed."""
    roles = Knowledge(exogenous=exogenous, outcomes=outcomes)
    given, notes = _with_roles(data, _read_knowledge(data, knowledge), roles), []
    if gone := sorted(set(data.left_out).intersection(given.names)):
        given = given.without(set(gone))
        notes.append(f"The knowledge about {listed(gone)} is unused: left out of the search.")
    if data.tiers:
        given = Window(data.copies).at_every_lag(given, data.tiers)
    joined = {frozenset(arrow) for arrow in given.required}
    if unseen := [pair for pair in data.unmeasured if frozenset(pair) not in joined]:
        given = attrs.evolve(given, nonadjacent=(*given.nonadjacent, *unseen))
    if given.required:
        arrows = listed(f"{a} --> {b}" for a, b in given.required)
        notes.append(f"Imposed by the knowledge, not found in the data: {arrows}.")
    return given, notes


def _closing_notes(trace: Trace, data: Data) -> list[str]:
    notes = []
    if trace.ties:
        arrows = listed(f"{data.names[a]} --> {data.names[b]}" for a, b in trace.ties)
        notes.append(f"Only a tie decided the direction of {arrows}: the data do not support it.")
    if not trace.complete:
        notes.append("The time limit stopped the search early. This is the best graph so far.")
    return notes
