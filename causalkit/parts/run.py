"""What every stage of one run shares: its seed, threads, deadline and progress display."""

import math
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np

from causalkit.errors import OptionError
from causalkit.kernels.compile import under_time_limit
from causalkit.kernels.compiling import compile_seconds
from causalkit.options import check_count
from causalkit.threads import one_blas_thread

Progress = Callable[[str, float, float | None], None]  # stage, done, total

_THREAD_NAME = "causalkit-search"
_Item = TypeVar("_Item")
_Answer = TypeVar("_Answer")


def clock() -> float:
    """Seconds that stand still while kernels are being compiled or loaded."""
    return time.monotonic() - compile_seconds()


def thread_count(n_jobs: int | None) -> int:
    """`n_jobs`, where None and -1 mean every core that this process may use."""
    if n_jobs is None or n_jobs == -1:
        affinity = getattr(os, "sched_getaffinity", None)
        return len(affinity(0)) if affinity else os.cpu_count() or 1
    if not isinstance(n_jobs, int | np.integer) or n_jobs < 1:
        raise OptionError(f"n_jobs must be a whole number from 1, or -1 for all, not {n_jobs!r}.")
    return int(n_jobs)


class Run:
    """The settings of one call to `discover`. Leaving its `with` block stops its threads."""

    def __init__(
        self,
        seed: int = 0,
        n_jobs: int | None = None,
        time_limit: float | None = None,
        progress: Progress | None = None,
    ) -> None:
        check_count("seed", seed, 0)
        if time_limit is not None and not (isinstance(time_limit, int | float) and time_limit >= 0):
            raise OptionError(f"time_limit must be a number of seconds, not {time_limit!r}.")
        self.seed = int(seed)
        self.n_jobs = thread_count(n_jobs)
        self.progress = progress
        limit = math.inf if time_limit is None else time_limit
        self.is_timed = limit < math.inf
        self._deadline = clock() + limit if limit else -math.inf
        self._dropped_interrupt = False
        self._limit, self._entered = limit, ExitStack()
        self._outer_hook: Callable[[Any], object] | None = None

    def __enter__(self) -> Self:
        self._entered.enter_context(under_time_limit(self._limit))
        if threading.current_thread() is threading.main_thread():  # which alone hears Ctrl-C
            self._outer_hook, sys.unraisablehook = sys.unraisablehook, self._on_unraisable
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._deadline = -math.inf  # threads that are still at work see this and return
        self._entered.close()
        if self._outer_hook:
            sys.unraisablehook = self._outer_hook
        if pool := self.__dict__.pop("_pool", None):
            pool.shutdown(wait=False, cancel_futures=True)
        if self._dropped_interrupt and kind is not KeyboardInterrupt:
            raise KeyboardInterrupt from None

    def _on_unraisable(self, unraisable: Any) -> None:
        """Ctrl-C in compiled code is raised as that next calls Python, where ctypes drops it."""
        if issubclass(unraisable.exc_type, KeyboardInterrupt):
            self._dropped_interrupt = True
        elif self._outer_hook:
            self._outer_hook(unraisable)

    def expired(self) -> bool:
        """Whether the time is up. This also raises a Ctrl-C that Python dropped."""
        if self._dropped_interrupt:
            raise KeyboardInterrupt
        return clock() >= self._deadline

    def rng(self, *key: int) -> "np.random.Generator":
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=key))

    def map(self, work: Callable[[_Item], _Answer], items: Iterable[_Item]) -> list[_Answer]:
        items = list(items)
        nested = threading.current_thread().name.startswith(_THREAD_NAME)
        if self.n_jobs == 1 or len(items) < 2 or nested:
            return [work(item) for item in items]
        with one_blas_thread():  # the cores are ours for now
            futures = [self._pool.submit(work, item) for item in items]
            # Wake now and then: some libraries leave an untimed wait deaf to Ctrl-C.
            while (waited := wait(futures, 0.1, FIRST_EXCEPTION)).not_done:
                for done in waited.done:
                    done.result()  # a failure need not wait for the rest
            return [each.result() for each in futures]

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.n_jobs, thread_name_prefix=_THREAD_NAME)
