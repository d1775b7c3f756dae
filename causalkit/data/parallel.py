"""Sharing the reading of a long table with a second thread."""

from collections.abc import Callable, Generator, Iterator
from contextlib import nullcontext
from itertools import islice
from typing import TypeVar

from causalkit.threads import one_blas_thread

_Item = TypeVar("_Item")

_LONG = 100_000  # rows; a pass over a shorter column is over before a thread has taken it up
_WIDE = 500  # columns, from which their cross-products cost more than parsing them


def read_ahead(items: Iterator[_Item], width: int) -> Generator[_Item, None, None]:
    """If there are several, make each item while the caller works on the one before."""
    ready = list(islice(items, 2))
    if len(ready) < 2:
        yield from ready
        return
    from concurrent.futures import ThreadPoolExecutor

    # Idle BLAS threads spin, and would take the cores from the parser's.
    with ThreadPoolExecutor(1) as pool, one_blas_thread() if width < _WIDE else nullcontext():
        while ready:
            coming = pool.submit(list, islice(items, 1))
            while ready:
                yield ready.pop(0)
            ready = coming.result()


def for_each_column(write: Callable[[int], object], shape: tuple[int, ...]) -> None:
    """Call `write` on the position of each column of a table of this shape."""
    rows, columns = shape
    if rows < _LONG:
        for at in range(columns):
            write(at)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(2) as pool:  # more would only wait on memory
        list(pool.map(write, range(columns)))
