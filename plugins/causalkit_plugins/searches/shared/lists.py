"""One list of variables for each variable, in a form that kernels can change."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit.kernels import kernel


class Lists(NamedTuple):
    """The list of `owner` is `items[owner, :size[owner]]`. Each has room for every variable."""

    items: ck.Ints
    size: ck.Ints


def new_lists(p: int, sets: Sequence[Collection[int]] = ()) -> Lists:
    # Lists are nearly all short, so storing them by column keeps what is used close together.
    lists = Lists(np.empty((p, p), dtype=np.int64, order="F"), np.zeros(p, dtype=np.int64))
    for owner, members in enumerate(sets):
        if members:
            lists.items[owner, : len(members)], lists.size[owner] = sorted(members), len(members)
    return lists


def as_dag(parents: Lists) -> ck.Pattern:
    rows, sizes = parents.items[:, : parents.size.max()].tolist(), parents.size.tolist()
    return ck.Pattern(len(rows), ((a, b) for b, row in enumerate(rows) for a in row[: sizes[b]]))


@kernel(inline=True)
def append(lists: Lists, owner: int, item: int) -> None:
    lists.items[owner, lists.size[owner]] = item
    lists.size[owner] += 1


@kernel(inline=True)
def position(lists: Lists, owner: int, item: int) -> int:
    """Where an item is in a list that holds it."""
    at = 0
    while lists.items[owner, at] != item:
        at += 1
    return at


@kernel
def discard(lists: Lists, owner: int, item: int) -> None:
    lists.size[owner] -= 1
    lists.items[owner, position(lists, owner, item)] = lists.items[owner, lists.size[owner]]
