"""The time that numba spends compiling or loading code: it is counted, and Ctrl-C survives it."""

import gc
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

_lock = threading.Lock()
_threads_compiling = 0
# Seconds of the spells that have ended, and the start of the one under way. One tuple, so that it
# can be read without the lock.
_clock: tuple[float, float | None] = (0.0, None)
_held_interrupts: list[Callable[[], object]] = []


def compile_seconds() -> float:
    """The seconds so far in which some thread of this process was compiling or loading a kernel."""
    ended, since = _clock
    return ended if since is None else ended + time.monotonic() - since


@contextmanager
def compiling() -> Iterator[None]:
    """Wrap work that numba does on a kernel."""
    with _interrupts_held(), counted(), _uncollected():
        _interrupt_between_passes()
        yield


@contextmanager
def counted() -> Iterator[None]:
    """Count the time in this block as spent on compiling."""
    global _clock, _threads_compiling
    with _lock:
        if not _threads_compiling:
            _clock = (_clock[0], time.monotonic())
        _threads_compiling += 1
    try:
        yield
    finally:
        with _lock:
            _threads_compiling -= 1
            if not _threads_compiling:
                _clock = (compile_seconds(), None)


@contextmanager
def _uncollected() -> Iterator[None]:
    """The compiler makes millions of objects, and looking for garbage among them is slow."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            if gc.get_freeze_count():  # the program's own, which must stay frozen
                gc.collect(1)  # now, or it would use up a search's time limit
            else:  # this makes them all old without looking at them
                gc.freeze()
                gc.unfreeze()
            gc.enable()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Put Ctrl-C off until a safe moment.

    The compiler runs much Python in finalizers and in calls back from LLVM. An exception raised
    there is printed and dropped, and leaves the compiler's work half done.
    """
    handler = signal.getsignal(signal.SIGINT)
    if not (_in_main_thread() and callable(handler)) or isinstance(handler, _Holder):
        yield
        return
    signal.signal(signal.SIGINT, _Holder(handler))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        _deliver_interrupt()


class _Holder:
    def __init__(self, handler: Callable[..., object]) -> None:
        self._handler = handler

    def __call__(self, *signal_and_frame: object) -> None:
        _held_interrupts[:] = [partial(self._handler, *signal_and_frame)]


def _in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _deliver_interrupt() -> None:
    if _held_interrupts and _in_main_thread():
        _held_interrupts.pop()()


@cache
def _interrupt_between_passes() -> None:
    from numba.core import event

    class BetweenPasses(event.Listener):  # type: ignore[misc]
        def on_start(self, _: Any) -> None:
            _deliver_interrupt()

        def on_end(self, _: Any) -> None:
            pass

    event.register("numba:run_pass", BetweenPasses())
