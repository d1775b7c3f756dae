"""Every set of parents that a child may have, with its regression for next to nothing."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from causalkit.arrays import LEAST_VARIANCE, Bools, Floats, Ints
from causalkit.data.data import Data
from causalkit.parts.families import Families
from causalkit.parts.least_squares import sweep


class _Sets(NamedTuple):
    """Sets of parents, each with the covariances that it leaves the undecided variables and child.

    Deciding one more variable doubles the sets and shrinks their matrices, so on average a set
    costs a few operations, however large it is. The last two axes are the set and the child.
    """

    covariances: Floats  # empty if no regressions are wanted
    determinants: Floats
    masks: Ints

    def taking(self, bits: Ints) -> "_Sets":
        if not len(self.covariances):
            return _Sets(self.covariances, self.determinants, self.masks | bits)
        left, pivot = sweep(self.covariances)
        return _Sets(left, self.determinants * pivot, self.masks | bits)

    def branching(self, all_bits: Ints) -> "_Sets":
        """Each set without and with each of these variables. The later half takes the last."""
        covariances, (count, children) = self.covariances, self.masks.shape
        shape = count << len(all_bits), children
        determinants, masks = np.empty(shape), np.empty(shape, dtype=np.int64)
        determinants[:count], masks[:count] = self.determinants, self.masks
        for bits in all_bits:
            old, new = slice(count), slice(count, 2 * count)
            np.bitwise_or(masks[old], bits, out=masks[new])
            if size := len(covariances):
                both = np.empty((size - 1, size - 1, 2 * count, children))
                both[:, :, old] = covariances[1:, 1:]
                pivot = sweep(covariances, both[:, :, new])[1]
                np.multiply(determinants[old], pivot, out=determinants[new])
                covariances = both
            count *= 2
        return _Sets(covariances, determinants, masks)


def parents_in(mask: int, child: int) -> list[int]:
    """The variables in a mask from `BoundScorer.every_family`.

    Args:
        mask: Its bits stand for all the variables but the child, in order.
        child: That child.

    Example:
        >>> import causalkit as ck
        >>> ck.parents_in(0b101, child=1)
        [0, 3]
    """
    return [bit + (bit >= child) for bit in range(mask.bit_length()) if mask >> bit & 1]


def every_family(
    data: Data,
    allowed: Bools,
    required: Bools,
    max_parents: int,
    ridge: Floats,
    regressing: bool,
    batch_bits: int,
) -> Iterator[tuple[Ints, Families]]:
    """Batches of about 2 ** `batch_bits` families, each with its masks. Small families lead."""
    alike = defaultdict(list)
    for child in range(data.p):
        forced = np.flatnonzero(required[:, child])
        free = np.flatnonzero(allowed[:, child] & ~required[:, child])
        alike[len(forced), len(free)].append([*forced, *free, child])
    for (forced_count, free_count), lists in alike.items():
        step = 2 ** max(batch_bits - free_count, 0)
        for start in range(0, len(lists), step):
            variables = np.array(lists[start : start + step]).T  # [member, child]
            bits = 1 << variables[:-1] - (variables[:-1] > variables[-1])
            sets = _no_parents(data, variables, ridge, regressing)
            for each in bits[:forced_count]:
                sets = sets.taking(each)
            split = max(forced_count, len(bits) - batch_bits)
            outer = sets.branching(bits[forced_count:split])
            sizes = np.bitwise_count(outer.masks[:, 0])
            for at in np.argsort(sizes, kind="stable")[: np.count_nonzero(sizes <= max_parents)]:
                one = slice(at, at + 1)
                inner = _Sets(
                    outer.covariances[:, :, one], outer.determinants[one], outer.masks[one]
                )
                yield _batch(data, variables[-1], inner.branching(bits[split:]), max_parents, ridge)


def _no_parents(data: Data, variables: Ints, ridge: Floats, regressing: bool) -> _Sets:
    size, count = variables.shape
    blocks = np.zeros((0, 0, count))
    if regressing:
        blocks = data.correlation[variables[:, None], variables]
        blocks[range(size - 1), range(size - 1)] += ridge[variables[-1]]
    return _Sets(blocks[:, :, None], np.ones((1, count)), np.zeros((1, count), dtype=np.int64))


def _batch(
    data: Data, children: Ints, sets: _Sets, max_parents: int, ridge: Floats
) -> tuple[Ints, Families]:
    size = np.bitwise_count(sets.masks).astype(np.int64).ravel()
    fits = slice(None) if size[-1] <= max_parents else size <= max_parents
    masks, regressions = sets.masks.ravel()[fits], None
    child = np.broadcast_to(children, sets.masks.shape).ravel()[fits]
    if len(sets.covariances):
        variance = np.maximum(sets.covariances.ravel()[fits], LEAST_VARIANCE)
        regressions = variance, np.log(sets.determinants.ravel()[fits])
    parents = partial(_listed, masks, child)
    return masks, Families(data, child, size[fits], parents, ridge, regressions)


def _listed(masks: Ints, children: Ints) -> list[Collection[int]]:
    return list(map(parents_in, masks.tolist(), children.tolist()))
