"""Sizing the work between two looks at the clock, where only the clock can tell its cost."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

_SECONDS = 0.02  # brief to a person, and long beside the cost of a look
_GROWTH = 4  # at most, from one batch to the next


class Pace:
    """`size` is how many items to do next. It starts at one, in case each is slow."""

    def __init__(self) -> None:
        self.size = 1

    @contextmanager
    def timing(self, items: int) -> Iterator[None]:
        """Wrap the work on so many items, to fit `size` to it."""
        started = time.monotonic()
        yield
        in_time = items * _SECONDS / max(time.monotonic() - started, 1e-9)
        self.size = int(min(in_time, _GROWTH * self.size)) + 1
