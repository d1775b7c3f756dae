"""The memory behind the threads' memos, which they share."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

import causalkit as ck
from causalkit.kernels import RULED_OUT
from causalkit_plugins.searches.order.memo import HEADER, NOWHERE, Memo

_ROOMY = 2**25  # numbers (512 MB); past this a full store is emptied, not enlarged


class Store:
    """Lends each thread stretches of one table of families, so that none prices a family twice."""

    def __init__(self, required: ck.Bools) -> None:
        p = len(required)
        self._required, self._lock, self._borrowers = required, threading.Lock(), 0
        self._capacity = min(_ROOMY, 2 ** int(14 + 1.2 * np.log2(p)))
        self._renew(np.inf, reuse=False)

    def _renew(self, least_price: float, reuse: bool) -> None:
        """Start an empty table. Threads that are at work keep the old one."""
        if reuse:
            self._slots[:] = 0
        else:
            self._items = np.empty(self._capacity, dtype=np.int64)
            self._costs = np.empty(self._capacity)
            self._slots: ck.Ints = np.zeros(self._capacity // 16, dtype=np.int64)
            self._items[:HEADER], self._costs[NOWHERE] = (0, 0, HEADER), RULED_OUT
        self._least_price, self._lent = least_price, HEADER

    @contextmanager
    def memo(self, price: float, least: float, clock: int, stride: int) -> Iterator[Memo]:
        """A memo that serves for edges at this price. It has no room until it is `extend`ed.

        If that takes a new table, it is made to serve for any price down to `least`.
        """
        with self._lock:
            if price < self._least_price:
                self._renew(least, reuse=not self._borrowers)
            self._borrowers += 1
            own = np.zeros(len(self._required), dtype=np.int64), np.zeros(4, dtype=np.int64)
            shared = self._items, self._costs, self._slots, self._required
            memo = Memo(*shared, *own, self._least_price, clock, stride)
        try:
            yield memo
        finally:
            with self._lock:
                self._borrowers -= 1
                used, limit = memo.state[:2]
                if memo.items is self._items and limit == self._lent:
                    self._lent = int(used)

    def extend(self, memo: Memo) -> bool:
        """Give a memo more room. False if its table is full, or has been replaced."""
        with self._lock:
            stretch = max(len(memo.items) // 128, 2 * (HEADER + len(self._required)))
            if memo.items is not self._items or self._lent + stretch > len(memo.items):
                return False
            memo.state[:3] = self._lent, self._lent + stretch, 0
            self._lent += stretch
            return True

    def replace(self, memo: Memo, stuck: bool) -> None:
        """Replace a memo's full table: by a larger one, if it is small or served for nothing."""
        with self._lock:
            if memo.items is self._items:
                self._capacity *= 2 if stuck or self._capacity < _ROOMY else 1
                self._renew(self._least_price, reuse=False)
