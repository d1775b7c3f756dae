"""Searches that are driven by independence tests."""

from collections.abc import Callable
from typing import Any

import causalkit as ck
from causalkit_plugins.searches.constraint.choices import ColliderRule
from causalkit_plugins.searches.constraint.searches import Fci, Ic, Pc, TruePag

SEARCHES: dict[str, Callable[..., Any]] = {"fci": Fci, "ic": Ic, "pc": Pc, "true-pag": TruePag}


def _algorithm(name: str) -> Callable[..., ck.Algorithm]:
    """The search of this name with a test, taking the options of both."""

    usual: ColliderRule = SEARCHES[name]().colliders

    def algorithm(
        alpha: float | None = None,
        depth: int | None = None,
        colliders: ColliderRule = usual,
        test: ck.TestLike = "likelihood-ratio",
    ) -> ck.Algorithm:
        search = ck.part(name, alpha=alpha, depth=depth, colliders=colliders)
        return ck.Algorithm(search, test=test)

    algorithm.__doc__ = SEARCHES[name].__doc__
    return algorithm


ALGORITHMS = {name: _algorithm(name) for name in ("fci", "ic", "pc")}
