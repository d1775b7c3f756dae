"""The cost of every set of parents. A set is a bit mask over the variables other than the child."""

from collections.abc import Collection, Iterator
from functools import partial

import numpy as np

import causalkit as ck

_LEAST_VARIANCE = 1e-14


def widen(mask: int, child: int) -> list[int]:
    """The variables in a child's set."""
    return [bit + (bit >= child) for bit in range(mask.bit_length()) if mask >> bit & 1]


def every_family(
    problem: ck.Problem, allowed: ck.Bools, child: int
) -> Iterator[tuple[ck.Ints, ck.Floats]]:
    """Batches of the masks that the child may have, with their costs."""
    data, scorer = problem.data, problem.scorer
    required = np.flatnonzero(problem.required[:, child])
    free = np.flatnonzero(allowed[:, child] & ~problem.required[:, child])
    members = np.concatenate([required, free, [child]])
    block = data.correlation[np.ix_(members, members)]
    block += np.diag(np.where(members == child, 0, scorer.ridge[child]))
    sets = _Sets(block[:, :, None], np.ones(1), np.zeros(1, dtype=np.int64))
    bits = (1 << members[:-1] - (members[:-1] > child)).tolist()
    for bit in bits[: len(required)]:
        sets = sets.taking(bit)
    # A batch fits the cache, and holds few enough families for a scorer that reads the rows.
    batch = 14 if scorer.formula else min(14, max(4, 23 - data.n.bit_length()))
    split = max(len(required), len(bits) - batch)
    for sets in _branches(sets, bits[len(required) : split], problem.max_parents):  # noqa: B020
        for bit in bits[split:]:
            sets = sets.branching(bit)
        size = np.bitwise_count(sets.masks).astype(np.int64)
        fits = slice(None) if size[-1] <= problem.max_parents else size <= problem.max_parents
        masks = sets.masks[fits]
        variance = np.maximum(sets.covariances[0, 0, fits], _LEAST_VARIANCE)
        regressions = variance, np.log(sets.determinants[fits])
        parents, children = partial(_listed, masks, child), np.full(len(masks), child)
        yield (
            masks,
            scorer(ck.Families(data, children, size[fits], parents, scorer.ridge, regressions)),
        )


def _listed(masks: ck.Ints, child: int) -> list[Collection[int]]:
    return [widen(mask, child) for mask in masks.tolist()]


class _Sets:
    """Sets of parents, each with the covariances that it leaves the undecided variables and child.

    Deciding one more variable doubles the sets and shrinks their matrices, so on average a set
    costs a few operations, however large it is.
    """

    def __init__(self, covariances: ck.Floats, determinants: ck.Floats, masks: ck.Ints) -> None:
        self.covariances, self.determinants, self.masks = covariances, determinants, masks

    def leaving(self) -> "_Sets":
        return _Sets(self.covariances[1:, 1:], self.determinants, self.masks)

    def taking(self, bit: int) -> "_Sets":
        pivot, row = self.covariances[0, 0], self.covariances[0, 1:]
        # A variable that the others determine, as in a wide table, explains nothing more.
        pivot = np.maximum(pivot, _LEAST_VARIANCE)
        slopes = row * ((pivot > _LEAST_VARIANCE) / pivot)
        left = self.covariances[1:, 1:] - row[:, None] * slopes
        return _Sets(left, self.determinants * pivot, self.masks | bit)

    def branching(self, bit: int) -> "_Sets":
        without, including = self.leaving(), self.taking(bit)
        return _Sets(
            np.concatenate([without.covariances, including.covariances], axis=2),
            np.concatenate([without.determinants, including.determinants]),
            np.concatenate([without.masks, including.masks]),
        )


def _branches(sets: _Sets, bits: list[int], max_parents: int) -> Iterator[_Sets]:
    """Each way to decide these variables, one at a time."""
    if not bits:
        yield sets
        return
    yield from _branches(sets.leaving(), bits[1:], max_parents)
    if int(sets.masks[0]).bit_count() < max_parents:
        yield from _branches(sets.taking(bits[0]), bits[1:], max_parents)
