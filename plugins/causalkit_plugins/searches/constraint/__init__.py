"""Searches that are driven by independence tests."""

from collections.abc import Callable

import causalkit as ck
from causalkit_plugins.searches.constraint.choices import ColliderRule
from causalkit_plugins.searches.constraint.searches import Fci, Ic, Pc


def _algorithm(name: str, factory: type[Pc | Ic | Fci]) -> Callable[..., ck.Algorithm]:
    """A search with a test, taking the options of both."""

    usual: ColliderRule = factory().colliders

    def algorithm(
        alpha: float | None = None,
        depth: int | None = None,
        colliders: ColliderRule = usual,
        test: ck.TestLike = "likelihood-ratio",
    ) -> ck.Algorithm:
        search = ck.part(name, alpha=alpha, depth=depth, colliders=colliders)
        return ck.Algorithm(search, test=test)

    algorithm.__doc__ = factory.__doc__
    return algorithm


fci, ic, pc = _algorithm("fci", Fci), _algorithm("ic", Ic), _algorithm("pc", Pc)
