"""Room to work in, made once for each thread."""

import threading
from collections.abc import Callable
from typing import TypeVar

_Item = TypeVar("_Item")


def per_thread(make: Callable[[], _Item]) -> Callable[[], _Item]:
    items: dict[int, _Item] = {}

    def own() -> _Item:
        if (thread := threading.get_ident()) not in items:
            items[thread] = make()
        return items[thread]

    return own
