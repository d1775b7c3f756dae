"""Refusing columns that others determine, and naming them."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from causalkit.arrays import Floats
from causalkit.data.reading import option
from causalkit.data.views.factor import Factor
from causalkit.errors import DataError, listed

# A variable is collinear when the others leave less than this share of its variance unexplained.
TOLERANCE = 1e-10
_MOST_NAMED = 200  # dependent sets that are looked for
_MOST_SHOWN = 8


def check_independent(correlation: Floats, n: int, names: Sequence[str]) -> Factor | None:
    """Refuse collinear variables. Return the matrix's factor, unless `n` rows cannot give one."""
    factor = None
    if n > len(names):
        factor = Factor.of(correlation)
        if factor and factor.leaves(TOLERANCE):
            return factor
    sets = dependent_sets(correlation) if n > len(names) else _duplicates(correlation)
    if found := list(islice(sets, _MOST_NAMED)):
        raise refusal([[names[at] for at in each] for each in found])
    return factor


def refusal(sets: list[list[str]]) -> DataError:
    """The error for these dependent sets. Leaving out the last of each mends them all."""
    lines = [
        f"  {each[-1]!r} follows from {listed(each[:-1], most=20)}" for each in sets[:_MOST_SHOWN]
    ]
    if len(sets) > _MOST_SHOWN:
        lines.append(f"  and {len(sets) - _MOST_SHOWN} more")
    return DataError(
        "Some columns are collinear: exact linear functions of others, which no causal search can "
        "tell apart.\n" + "\n".join(lines) + f"\nLeave out one of each set with {option('exclude')}"
        f", such as {listed((each[-1] for each in sets), most=_MOST_NAMED)}."
    )


def dependent_sets(correlation: Floats) -> Iterator[list[int]]:
    """Sets in which the rest leave too little of some member's variance unexplained.

    Variables join one by one, with the inverse of their Cholesky factor kept up to date. One that
    would push any member under the tolerance comes last in its set, and does not join.
    """
    p = len(correlation)
    root, precision, kept = np.zeros((p, p)), np.zeros(p), np.zeros(0, dtype=np.int64)
    for new in range(p):
        k = len(kept)
        projection = root[:k, :k] @ correlation[new, kept]
        weights, left = projection @ root[:k, :k], 1 - projection @ projection
        if left > TOLERANCE and (precision[:k] + weights**2 / left <= 1 / TOLERANCE).all():
            root[k, :k], root[k, k] = -weights / left**0.5, 1 / left**0.5
            precision[: k + 1] += root[k, : k + 1] ** 2
            kept = np.append(kept, new)
        else:
            loss = weights**2 / precision[:k]  # what is unexplained without each member
            matters = loss >= min(max(10 * abs(left), 1e-13), loss.max() / 100)
            yield [*kept[matters].tolist(), new]


def _duplicates(correlation: Floats) -> Iterator[list[int]]:
    """Pairs with a perfect correlation."""
    perfect = (1 - TOLERANCE) ** 0.5
    for start in range(0, len(correlation), 64):
        equal = np.abs(correlation[start : start + 64, : start + 64]) > perfect
        for row, first in enumerate(equal.argmax(axis=1).tolist(), start):
            if first < row:
                yield [first, row]
