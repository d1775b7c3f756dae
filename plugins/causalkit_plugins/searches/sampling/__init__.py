"""Searches that average over graphs."""

from collections.abc import Sequence

import causalkit as ck


def auto(
    effort: float = 1.0, also: Sequence[ck.ScorerLike] = (), hidden: bool = False
) -> ck.Algorithm:
    """The default: averages over graphs, and weighs a mechanism for each variable.

    The scorers in `also` compete with its own mechanisms, family by family. With `hidden`, it
    allows for hidden common causes, and gives a PAG.
    """
    scorer: ck.ScorerLike = ck.part("mml-adaptive", also=also) if also else "mml-adaptive"
    return ck.Algorithm(
        ck.part("sample-hidden" if hidden else "sample", effort=effort), scorer=scorer
    )


def mml_average(strength: float | None = None, effort: float = 1.0) -> ck.Algorithm:
    """Averages over graphs by their message lengths, under fixed priors."""
    return ck.Algorithm(
        search=ck.part("sample", effort=effort), scorer=ck.part("mml", strength=strength)
    )
