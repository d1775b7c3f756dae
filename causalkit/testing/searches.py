"""The trials of searches and whole algorithms."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import attrs
import numpy as np

from causalkit.algorithm import Algorithm, bind
from causalkit.data.data import Data
from causalkit.discovery import discover
from causalkit.errors import CausalKitError, DataError
from causalkit.graph.graph import Graph
from causalkit.running.stage import Stage
from causalkit.testing.case import Case
from causalkit.testing.kinds import bound_in
from causalkit.testing.rules import Breach, Trial, unchanged


def search_trials(algorithm: Algorithm, case: Case) -> Iterator[Trial]:
    """The rules for a search. `discover` itself checks each graph's kind and the knowledge."""

    def find(data: Data, algorithm: Algorithm = algorithm, **changes: Any) -> Graph:
        settings: dict[str, Any] = {"knowledge": case.knowledge, "seed": case.seed, "n_jobs": 1}
        return discover(data, algorithm, **settings | changes).graph

    def untouched() -> None:
        with unchanged(data := case.table()):
            find(data)

    def same(graph: Graph, how: str) -> None:
        if graph != first():
            raise Breach(f"It finds {first()}, but {graph} {how}.")

    def filtered() -> None:
        closed = attrs.evolve(algorithm, filters=lambda links: np.zeros(len(links), dtype=bool))
        for edge in find(case.data, closed).edges:
            if edge[:2] not in case.knowledge.required:
                raise Breach(f"It finds {edge}, though a filter drops every link.")

    @cache
    def first() -> Graph:
        return find(case.data)

    search = bind("search", algorithm.search, case.data)
    if case.data.unordered and not hasattr(search.part, "kinds") and _is_refused(first):
        return  # it never claimed to take categories, and its user is told of the column
    yield "untouched inputs", untouched
    yield "valid output", lambda: find(case.data, knowledge=None)
    yield "knowledge", first
    yield "repeatability", lambda: same(find(case.data, n_jobs=2), "when run again, in 2 threads")
    yield "relabelling", lambda: same(find(case.reordered()), "with the columns in reverse")
    yield "units", lambda: same(find(case.table(rescaled=True)), "in other units")
    if case.named("category"):
        yield "labels", lambda: same(find(case.table(relabelled=True)), "with other labels")
    stage = _without_rows(algorithm, case) if case.is_plain else None
    if stage and any(each.traits.prefers_rows for each in bound_in(stage)):
        yield "rows", lambda: find(case.moments())
    elif stage:
        yield "rows", lambda: same(find(case.moments()), "without the rows")
    if "filters" in (search.traits.uses or ()) and not case.data.unordered:
        yield "filters", filtered
    yield "time limit", lambda: find(case.data, time_limit=0)


def _is_refused(run: Callable[[], Graph]) -> bool:
    try:
        run()
    except CausalKitError as error:
        return isinstance(error, DataError)
    return False


def _without_rows(algorithm: Algorithm, case: Case) -> Stage | None:
    """The algorithm made ready for a covariance matrix, unless it is refused one."""
    try:
        return Stage(algorithm, case.moments(), case.knowledge)
    except DataError:
        return None
