"""Global sifting (Bachmaier, Brandenburg, Brunner and Huebner 2010).

A block is a node, or all the waypoints of one edge. All blocks stand in one order from left to
right, and each in turn moves to its best place. That frees long edges which swaps within a single
layer cannot, and it keeps long edges from winding round each other.
"""

from collections.abc import Sequence
from typing import NamedTuple

_ROUNDS = 6
_REACH = 150  # places that a block may move at once, so that a large graph takes linear time


class Block(NamedTuple):
    top: int  # its first and last layers
    bottom: int
    above: list[int]  # the blocks joined to its two ends
    below: list[int]


def sift(blocks: Sequence[Block], order: list[int]) -> None:
    """Improve `order` in place."""
    at = [0] * len(blocks)
    for place, block in enumerate(order):
        at[block] = place
    for turn in range(_ROUNDS):
        gained = 0
        for block in list(order):
            start = at[block]
            # A move that changes nothing is taken too, to the left and the right in turn.
            moves = (_best_move(blocks, order, at, block, step) for step in (1, -1))
            change, end = min(moves, key=lambda move: (move[0], (-1) ** turn * move[1]))
            gained -= change
            order.insert(end, order.pop(start))
            for place in range(min(start, end), max(start, end) + 1):
                at[order[place]] = place
        if turn and not gained:
            return


def _best_move(
    blocks: Sequence[Block], order: list[int], at: list[int], block: int, step: int
) -> tuple[int, int]:
    """The best change in crossings as a block slides right (1) or left (-1), and its place."""
    top, bottom, above, below = blocks[block]
    start = at[block]
    change, best = 0, (0, start)
    for place in range(start + step, min(max(start + step * _REACH, -1), len(order)), step):
        first, last, over, under = blocks[order[place]]
        if first > bottom or last < top:
            continue
        # Passing changes only the edges at the two ends of the layers that the blocks share. A
        # block that runs on past such an end is its own neighbour there.
        if top < first:
            for b in over:
                change += step if at[b] > place else -step
        elif top > first:
            for a in above:
                change += step if at[a] < place else -step
        else:
            change += step * _swapped(above, over, at)
        if bottom > last:
            for b in under:
                change += step if at[b] > place else -step
        elif bottom < last:
            for a in below:
                change += step if at[a] < place else -step
        else:
            change += step * _swapped(below, under, at)
        if change <= best[0]:
            best = change, place
    return best


def _swapped(left: list[int], right: list[int], at: list[int]) -> int:
    """The crossings that two blocks with these neighbours gain if they change places."""
    count = 0
    for a in left:
        for b in right:
            if a != b:
                count += 1 if at[a] < at[b] else -1
    return count
