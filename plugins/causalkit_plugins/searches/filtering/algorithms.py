"""FBD and FTC as published: each search with the paper's four filters."""

import causalkit as ck
from causalkit_plugins.searches.filtering.growing import FILTERS


def _filters(**thresholds: float | None) -> list[ck.FilterLike]:
    return [
        name if thresholds[name] is None else ck.part(name, threshold=thresholds[name])
        for name in FILTERS
    ]


def ftc(
    omega: float | None = None,
    beta: float | None = None,
    r2: float | None = None,
    partial: float | None = None,
) -> ck.Algorithm:
    """Cohen et al.'s FTC: filtered regressions, with links added by their effect's R².

    The options are the thresholds of the four filters, whose defaults follow the table's size.
    """
    filters = _filters(omega=omega, beta=beta, r2=r2, partial=partial)
    return ck.Algorithm("ftc", filters=filters, precedence="r2")


def fbd(
    sink: str | None = None,
    omega: float | None = None,
    beta: float | None = None,
    r2: float | None = None,
    partial: float | None = None,
) -> ck.Algorithm:
    """Cohen et al.'s FBD: filtered regressions, working back from the outcome `sink`.

    The other options are the thresholds of the four filters, as for `ftc`.
    """
    filters = _filters(omega=omega, beta=beta, r2=r2, partial=partial)
    search = "fbd" if sink is None else ck.part("fbd", sink=sink)
    return ck.Algorithm(search, filters=filters, precedence="beta")
