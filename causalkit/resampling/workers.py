"""Sharing numbered tasks among threads, processes or the machines of a Dask cluster."""

import os
import pickle
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeVar

import attrs

from causalkit.errors import CausalKitError, PartError
from causalkit.parts.run import Progress, thread_count
from causalkit.registry import LocalParts, load_plugin, registry
from causalkit.running.progress import progress_display
from causalkit.threads import one_blas_thread

_Answer = TypeVar("_Answer")
_opening = threading.Lock()


def share_out(
    work: Callable[[int], _Answer],
    count: int,
    stage: str,
    n_jobs: int | None,
    scheduler: object,
    progress: bool | Progress,
) -> list[_Answer]:
    """`work` on 0 to `count - 1`, with the answers in order.

    Threads do it, as kernels release the GIL, unless `scheduler` or an enclosing
    `joblib.parallel_config` says otherwise.
    """
    import joblib

    task, answers, backend = _Task(work), [], None
    with ExitStack() as stack:
        if scheduler is not None:
            from causalkit.resampling.cluster import cluster

            backend = stack.enter_context(cluster(scheduler, count))
        report = stack.enter_context(progress_display(progress))
        stack.enter_context(one_blas_thread())  # the cores are the tasks'
        parallel = joblib.Parallel(
            thread_count(n_jobs), backend, prefer="threads", return_as="generator"
        )
        for answer in parallel(joblib.delayed(task)(index) for index in range(count)):
            answers.append(answer)
            if report:
                report(stage, len(answers), count)
    return answers


@attrs.frozen(slots=False, eq=False)
class _Task:
    """Work that takes the user's own parts along, if it is sent to another process.

    It travels inside each batch. Data that Dask scatters beforehand would die with its worker.
    """

    work: Callable[[int], object]

    def __call__(self, index: int) -> object:
        return self.work(index)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Parcel, attrs.astuple(self._parcel, recurse=False)

    @cached_property
    def _parcel(self) -> "_Parcel":
        local = LocalParts()
        parts = tuple((each.name, _pack(LocalParts((), (each,)))) for each in local.entries)
        return _Parcel(os.urandom(16), local.files, parts, _pack(self.work))


@attrs.frozen
class _Parcel:
    """A task as it reaches another process."""

    token: bytes
    files: tuple[Path, ...] = attrs.field(eq=False)
    parts: tuple[tuple[str, bytes | str], ...] = attrs.field(eq=False)
    work: bytes | str = attrs.field(eq=False)

    def __call__(self, index: int) -> object:
        with _opening:
            work = _open(self)
        return work(index)


@lru_cache(maxsize=1)
def _open(parcel: _Parcel) -> Any:
    for file in parcel.files:  # afresh for each task, as a worker outlives edits to the file
        with _if_possible(str(file)):
            load_plugin(file)
    for name, packed in parcel.parts:
        with _if_possible(name):
            _unpack(packed).restore()
    return _unpack(parcel.work)


@contextmanager
def _if_possible(name: str) -> Iterator[None]:
    """A part that cannot be had matters only if the work asks for it, and is named then."""
    try:
        yield
    except CausalKitError as error:
        registry().broken[name] = str(error)


def _pack(thing: object) -> bytes | str:
    """A pickle, or the reason for none. The worker reports it: no backend loses that error."""
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(thing))
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def _unpack(packed: bytes | str) -> Any:
    if isinstance(packed, str):
        raise PartError(f"A part cannot be sent to another process. {packed}")
    try:
        return pickle.loads(packed)
    except Exception as error:
        raise PartError(
            f"A worker lacks code that a part needs. {type(error).__name__}: {error}"
        ) from error
