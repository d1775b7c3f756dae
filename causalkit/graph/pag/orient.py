"""The published sets of orientation rules."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from causalkit.errors import OptionError, unknown
from causalkit.graph.pag.marks import Marks
from causalkit.graph.pag.paths import ColliderTest, DiscriminatingPaths, uncovered_paths
from causalkit.graph.pag.rules import (
    Rule,
    follow,
    no_collider_by_reverse,
    no_cycle,
    no_new_collider,
    no_way_back,
)

_LOCAL: list[Rule] = [no_new_collider, no_way_back, no_collider_by_reverse, no_cycle]
_RULES: dict[str, list[Rule]] = {
    "meek": [no_new_collider, no_cycle, no_collider_by_reverse],
    "pearl-verma": [no_new_collider, partial(no_cycle, tail=False)],
    "local": _LOCAL,
    "zhang": _LOCAL,
}


def orient(
    marks: Marks,
    rules: Literal["meek", "pearl-verma", "local", "zhang"],
    are_colliders: ColliderTest | None = None,
    expired: Callable[[], bool] = lambda: False,
) -> None:
    """Add to `marks` all that follows from its arrowheads, tails and `noncolliders`.

    Args:
        marks: A skeleton with its colliders drawn.
        rules: "meek" for Meek's (1995) four, where no cause is hidden. "pearl-verma" for the two of
            their IC algorithm. "zhang" for all of Zhang's (2008) but R5 to R7, which are for
            selection bias. "local" for only his R1 to R3 and R8.
        are_colliders: For Zhang's R4, which is skipped without it. Given a list of (x, z, y), it
            says of each whether what separates x from y omits z, or gives None.
        expired: Says whether to stop early.

    Example:
        >>> marks = ck.Marks("abcd", [(0, 2), (1, 2), (2, 3)])
        >>> marks.draw_collider(0, 2, 1, "a and b are independent")
        >>> marks.noncolliders.update([(0, 2, 3), (1, 2, 3)])
        >>> ck.orient(marks, "zhang")
        >>> marks.pag()
        <pag on 4 nodes: 'a o-> c', 'b o-> c', 'c --> d'>
    """
    if rules not in _RULES:
        raise OptionError(unknown("set of rules", rules, _RULES))
    quick = _RULES[rules]
    if rules == "zhang" and are_colliders is not None:
        quick = [*quick, DiscriminatingPaths(are_colliders)]
    follow(marks, quick, expired)
    if rules == "zhang":
        while follow(marks, [uncovered_paths], expired) and follow(marks, quick, expired):
            pass
