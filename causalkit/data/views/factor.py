"""One Cholesky factorisation, shared by the check for collinearity and the precision matrix."""

from typing import Self

import attrs
import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.threads import blas_for

_SMALL = 64  # numpy cannot exploit a triangle, so larger ones are split into products


@attrs.frozen(eq=False)
class Factor:
    """The factor of a matrix whose variables are those at `order` in `lower`."""

    lower: Floats
    order: Ints | None = None

    @classmethod
    def of(cls, matrix: Floats) -> Self | None:
        """None unless the matrix is positive definite."""
        try:
            with blas_for(len(matrix) ** 3):
                return cls(np.asarray(np.linalg.cholesky(matrix.T), dtype=float))
        except np.linalg.LinAlgError:
            return None

    def reordered(self, at: Ints) -> Self:
        """The factor of the same matrix with its variables in the order `at`."""
        return type(self)(self.lower, at if self.order is None else self.order[at])

    def inverse(self) -> Floats:
        with blas_for(len(self.lower) ** 3):
            root = _inverted(self.lower)
            if self.order is not None:
                root = root.take(self.order, axis=1)
            return root.T @ root

    def leaves(self, share: float) -> bool:
        """Whether every variable has `share` of its variance unexplained by all the others.

        That is one over the inverse's diagonal. In a large matrix a few random probes estimate
        it, and the inverse is needed only if they come within a factor of 1,000.
        """
        p = len(self.lower)
        if p > _SMALL:
            with blas_for(p**3):
                probes = _back_solved(self.lower, np.random.default_rng(0).standard_normal((p, 8)))
            if np.square(probes).mean(axis=1).max() * share < 1e-3:
                return True
        return bool(np.square(_inverted(self.lower)).sum(axis=0).max() * share <= 1)


def _inverted(lower: Floats) -> Floats:
    inverse = np.zeros(lower.shape)

    def fill(start: int, stop: int) -> None:
        whole, middle = slice(start, stop), (start + stop) // 2
        if stop - start <= _SMALL:
            inverse[whole, whole] = np.linalg.inv(lower[whole, whole])
            return
        fill(start, middle)
        fill(middle, stop)
        a, b = slice(start, middle), slice(middle, stop)
        inverse[b, a] = -(inverse[b, b] @ lower[b, a] @ inverse[a, a])

    fill(0, len(lower))
    return inverse


def _back_solved(lower: Floats, sides: Floats) -> Floats:
    """Solve `lower.T @ x = sides`, in place."""
    for start in reversed(range(0, len(lower), _SMALL)):
        part = slice(start, start + _SMALL)
        sides[part] = np.linalg.solve(lower[part, part].T, sides[part])
        sides[:start] -= lower[part, :start].T @ sides[part]
    return sides
