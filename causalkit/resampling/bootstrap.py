"""Searching many resamples of one table."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from causalkit.algorithm import AlgorithmLike, as_algorithm, name_of
from causalkit.analysis.stability.resamples import Resampler, Scheme
from causalkit.analysis.stability.stability import Found, Stability
from causalkit.data.data import Data
from causalkit.defaults import DEFAULT_ALGORITHM
from causalkit.discovery import staged, take_table_options, with_options
from causalkit.graph.graph import Graph
from causalkit.graph.knowledge import Knowledge
from causalkit.options import check_count
from causalkit.output import PathLike
from causalkit.parts.run import Progress, Run
from causalkit.resampling.workers import share_out
from causalkit.running.resample import search_resample

_MOST_RESAMPLES = 100_000
_NEARLY_ALL = 0.9  # of the rows


def bootstrap(
    data: Any,
    algorithm: AlgorithmLike = DEFAULT_ALGORITHM,
    resamples: int = 200,
    seed: int = 0,
    *,
    knowledge: Knowledge | PathLike | None = None,
    exogenous: Sequence[str] = (),
    outcomes: Sequence[str] = (),
    fraction: float | None = None,
    replace: bool = False,
    n_jobs: int | None = None,
    scheduler: object = None,
    time_limit: float | None = None,
    progress: bool | Progress = False,
    **options: Any,
) -> Stability:
    """Find how often each edge comes back when the rows are resampled.

    The answer depends on neither `n_jobs` nor the cluster.

    Args:
        data: A table, in any form that `discover` takes.
        algorithm: A name, a `part` or an `Algorithm`.
        resamples: How many to search.
        seed: Of the resamples and of their searches.
        knowledge: A `Knowledge` or its file, which holds in every resample.
        exogenous, outcomes: Added to the knowledge, as in `discover`.
        fraction: The share of the rows in a resample: by default three quarters, or all if they
            are drawn with replacement.
        replace: Draw with replacement. This is the classical bootstrap, which inflates false edges.
        n_jobs: The number of threads. By default, one a core.
        scheduler: The address of a Dask cluster to search on, or its `Client`.
        time_limit: Seconds for each search.
        progress: True for a bar, or a function of (stage, done, total).
        **options: Those of the algorithm and of `Data.read`.

    Example:
        >>> stability = ck.bootstrap(ck.example(), "pc", resamples=5, columns=["bmi", "bp"])
        >>> stability.adjacent("bmi", "bp")
        1.0
    """
    check_count("resamples", resamples, 1, _MOST_RESAMPLES)
    seed = Run(seed, n_jobs, time_limit).seed
    table_options = take_table_options(algorithm, options)
    chosen = with_options(algorithm, options)
    composed = as_algorithm(chosen)
    read = Data.read(data, **table_options)
    table, plan, knowledge_notes = staged(read, composed, knowledge, exogenous, outcomes)
    ordered, known = plan.data, plan.knowledge
    known.constraints(ordered.names)  # refuses now what no resample could run
    scheme = Scheme.of(ordered, fraction, bool(replace), seed)
    search = partial(search_resample, Resampler(ordered, scheme), composed, known, time_limit)
    work = partial(_search, search)
    answers = share_out(work, resamples, "resampling", n_jobs, scheduler, progress)
    found, complete = zip(*answers, strict=True)
    notes = [*table.notes, *plan.stage.view_notes(), *knowledge_notes]
    if not table.has_rows:
        notes.append(
            "Only covariances are known, so the resamples are those of Gaussian rows with these "
            "covariances. Outliers and skew in the real rows go unseen."
        )
    elif table.rows_used > table.row_count:
        notes.append(
            f"Only a sample of the {table.rows_used:,} rows is held, so weak edges look less "
            "steady than they are. Raise max_rows to hold more."
        )
    if scheme.replace:
        notes.append("Drawing with replacement makes false edges look steadier than they are.")
    elif scheme.size > _NEARLY_ALL * scheme.rows:
        notes.append("Each resample has nearly all the rows, so the shares overstate stability.")
    if stopped := complete.count(False):
        notes.append(f"The time limit stopped {stopped} of the {resamples} searches early.")
    return Stability(name_of(chosen), table.names, known, notes, scheme, found, ordered)


def _search(search: Callable[[int], tuple[Graph, bool]], index: int) -> tuple[Found, bool]:
    graph, complete = search(index)
    return Found(graph.kind, graph.edges), complete
