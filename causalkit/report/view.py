"""Which variables of a large graph to draw."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from causalkit.analysis.wording import counted
from causalkit.errors import GraphError, OptionError, listed, unknown
from causalkit.graph.edges import Edge
from causalkit.graph.names import in_name_order

# Unless the user sets a limit, a picture holds up to so many variables, or else a smaller part.
_WHOLE, _PART, _READABLE_EDGES = 80, 40, 320
_MOST_EDGES = 3000  # whatever the user sets
BEYOND = " A number such as +2 counts neighbours that are not drawn."


class View(NamedTuple):
    nodes: list[str]  # in name order
    centres: list[str]
    beyond: dict[str, int]  # how many of each variable's neighbours are not drawn
    caption: str
    remarks: Mapping[str, str] = {}  # a line under a variable's name

    def among(self, edges: Iterable[Edge]) -> list[Edge]:
        """The edges whose ends are both drawn."""
        shown = set(self.nodes)
        return [edge for edge in edges if shown.issuperset(edge[:2])]


def choose_view(
    nodes: Iterable[str],
    pairs: Iterable[tuple[str, str]],
    around: Sequence[str],
    steps: int,
    most: int | None,
    differing: Iterable[tuple[str, str]] = (),
) -> View:
    """All of a graph if it fits, or else what fits around the variable with most to show.

    That is the one with the most `differing` edges, and then with the most edges.
    """
    for name, value in (("steps", steps), ("most", 1 if most is None else most)):
        if not hasattr(value, "__index__") or value < 1:
            raise OptionError(f"{name} must be a whole number, at least 1, not {value!r}.")
    if steps > 1 and not around:
        raise OptionError(
            "steps says how far a neighbourhood reaches: name its centre with around."
        )
    order = {name: index for index, name in enumerate(in_name_order(nodes))}
    near: dict[str, set[str]] = {name: set() for name in order}
    for a, b in pairs:
        near[a].add(b)
        near[b].add(a)
    for name in around:
        if name not in near:
            raise GraphError(unknown("variable", name, near))
    differences = Counter(name for pair in differing for name in pair)
    if around:
        wanted = _outward(around, near, order, steps)
    else:
        seen: dict[str, None] = {}
        for hub in sorted(order, key=lambda name: (-differences[name], -len(near[name]))):
            if hub not in seen:
                seen |= dict.fromkeys(_outward([hub], near, order, len(order)))
        wanted = list(seen)
    shown = _as_many_as_fit(wanted, near, around, most)
    beyond = {name: count for name in shown if (count := len(near[name] - shown))}
    caption, centres = "", list(around)
    if len(shown) < len(order):
        which = f"those within {counted(steps, 'step')} of {listed(around, most=3)}"
        if len(shown) < len(wanted):
            centres = centres or wanted[:1]
            which = f"those nearest to {listed(centres, most=3)}"
            if not around:
                which += f", which has the most {'differences' if differences else 'edges'}"
        if not around and not any(near[name] for name in wanted[len(shown) :]):
            which, centres = "the rest have no edges", []
        caption = f"{len(shown):,} of {counted(len(order), 'variable')}: {which}."
        caption += BEYOND * bool(beyond)
    return View(sorted(shown, key=order.__getitem__), centres, beyond, caption)


def _as_many_as_fit(
    wanted: list[str], near: dict[str, set[str]], around: Sequence[str], most: int | None
) -> set[str]:
    room = most or (_WHOLE if sum(bool(near[name]) for name in wanted) <= _WHOLE else _PART)
    shown, edges = set[str](), 0
    for name in wanted:
        edges += len(near[name] & shown)
        if name not in around and (len(shown) >= room or (not most and edges > _READABLE_EDGES)):
            break
        if edges > _MOST_EDGES:
            raise OptionError(
                f"A picture holds at most {_MOST_EDGES:,} edges. Draw at most {len(shown):,} of "
                "these variables, or a neighbourhood."
            )
        shown.add(name)
    return shown


def _outward(
    centres: Sequence[str], near: dict[str, set[str]], order: dict[str, int], steps: int
) -> list[str]:
    """The variables within so many steps, nearest first."""
    distance = dict.fromkeys(centres, 0)
    queue = list(distance)
    for name in queue:
        if distance[name] < steps:
            for other in sorted(near[name] - distance.keys(), key=order.__getitem__):
                distance[other] = distance[name] + 1
                queue.append(other)
    return queue
