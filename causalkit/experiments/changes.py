"""Which mechanisms changed where, as a result reports it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from causalkit.errors import DataError

_MOST_SHOWN, _MOST_NAMED = 30, 8


@attrs.frozen
class Change:
    """One variable's mechanism in one environment. `result.changes` lists them.

    Attributes:
        variable, environment: What changed, and where.
        probability: That it changed. This is under 0.5 only for a stated target.
        kind: "cut" from its parents, "shifted", "rescaled" in its noise, or "altered" in how it
            follows its parents.
        stated: Whether `targets` names it.
        off_target: Whether it changed though `targets` names only others there, or none.

    Example:
        >>> import causalkit as ck
        >>> print(ck.Change("dose", "trial", 0.97, "cut", stated=True, off_target=False))
        dose in trial: cut (0.97)
    """

    variable: str
    environment: str
    probability: float = attrs.field(converter=float)
    kind: str
    stated: bool
    off_target: bool

    @property
    def failed(self) -> bool:
        """Whether it is a stated target that shows no change."""
        return self.probability <= 0.5

    def __str__(self) -> str:
        kind = "no change seen" if self.failed else self.kind + ", off target" * self.off_target
        return f"{self.variable} in {self.environment}: {kind} ({self.probability:.2f})"


def changes_in(details: Mapping[str, Any]) -> list[Change]:
    """Those that a search recorded."""
    try:
        return [Change(**each) for each in details.get("experiments", {}).get("changes", ())]
    except (AttributeError, TypeError, ValueError) as error:
        raise DataError(f"The search's saved changes are damaged: {error}.") from error


def change_lines(changes: Sequence[Change]) -> list[str]:
    """For a summary: the surprises and discoveries first."""
    ranked = sorted(changes, key=lambda each: each.stated and not each.failed)
    lines = [f"  {each}" for each in ranked[:_MOST_SHOWN]]
    if len(ranked) > _MOST_SHOWN:
        lines.append(f"  and {len(ranked) - _MOST_SHOWN:,} more, in result.changes")
    return ["", "Changed mechanisms, with their probabilities:", *lines, ""] if lines else []


def change_notes(changes: Sequence[Change]) -> Iterator[str]:
    def named(some: list[Change]) -> str:
        shown = "; ".join(f"{x.variable!r} in {x.environment!r}" for x in some[:_MOST_NAMED])
        return shown + f"; and {len(some) - _MOST_NAMED:,} more" * (len(some) > _MOST_NAMED)

    if failed := [each for each in changes if each.failed]:
        yield f"Stated targets that show no change, and so direct no edge: {named(failed)}."
    if strays := [each for each in changes if each.off_target]:
        yield f"Changes off target: {named(strays)}."
    if len(failed) == len(changes):
        yield "No mechanism was seen to differ between the environments."
