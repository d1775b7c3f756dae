"""Scratch space that threads borrow."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

_Item = TypeVar("_Item")


class Pool(Generic[_Item]):
    """Makes an item only when all the others are in use. One that met an error is not reused."""

    def __init__(self) -> None:
        self._idle: list[_Item] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()

    @contextmanager
    def borrowed(self, make: Callable[[], _Item]) -> Iterator[_Item]:
        try:
            item = self._idle.pop()
        except IndexError:
            item = make()
        yield item
        self._idle.append(item)
