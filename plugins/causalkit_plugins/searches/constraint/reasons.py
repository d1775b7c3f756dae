"""What a constraint search tells the user: its notes, and the grounds for each pair."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import causalkit as ck
from causalkit_plugins.searches.constraint.separations import Separations

if TYPE_CHECKING:
    from causalkit_plugins.searches.constraint.skeleton import Skeleton

_MOST_NAMED = 5


def record_tests(problem: ck.Problem, skeleton: "Skeleton") -> None:
    """Leave with the result what separated each pair, for `recall`."""
    tester = skeleton.tester
    problem.details.update(
        alpha=tester.alpha, depth=tester.depth, separations=skeleton.separations.to_plain()
    )
    if crowded := [problem.data.names[v] for v in sorted(tester.crowded)]:
        problem.note(
            f"There were too many sets to try them all around {_some(crowded)}, so an edge there "
            "may be indirect. Set depth to try every set up to that size."
        )


def record_marks(problem: ck.Problem, marks: ck.Marks) -> None:
    """Say why each mark was drawn, and why others were not."""
    names = marks.names
    for (a, b), reason in marks.reasons.items():
        directed = a in marks.parents[b] or b in marks.parents[a]
        if marks.hidden and not (directed and marks.reasons[b, a] == reason):
            mark = "arrowhead" if a in marks.into[b] else "tail"
            problem.remark(a, b, f"It has its {mark} at {names[b]} because {reason}.")
        elif a in marks.into[b]:
            problem.remark(a, b, f"It has its direction because {reason}.")
    # One triple for each end is enough: a hub has thousands.
    unsettled = {(a, z): b for x, z, y in marks.unsettled for a, b in ((x, y), (y, x))}
    for (a, z), b in unsettled.items():
        if a in marks.circles[z]:
            between = f"{names[z]} is a collider between {names[a]} and {names[b]}"
            problem.remark(a, z, f"The tests do not settle whether {between}.")
    _flag(
        problem,
        marks.conflicts,
        "Some tests call for a mark on this edge that other tests, or the knowledge, contradict.",
        "The evidence conflicts on the direction of {}. A contested mark is drawn only where it "
        "is the better supported: treat the arrows nearby with care.",
    )
    _flag(
        problem,
        marks.dropped,
        "No test separates them, but either arrow is banned or would close a cycle.",
        "The knowledge leaves no room for {}, which no test separates: either arrow is banned or "
        "would close a cycle.",
    )


def _flag(problem: ck.Problem, pairs: list[tuple[int, int]], remark: str, note: str) -> None:
    names, distinct = problem.data.names, sorted({(min(pair), max(pair)) for pair in pairs})
    for a, b in distinct:
        problem.remark(a, b, remark)
    if distinct:
        problem.note(note.format(_some([f"{names[a]} - {names[b]}" for a, b in distinct])))


def _some(items: list[str]) -> str:
    more = f", and {len(items) - _MOST_NAMED:,} more" if len(items) > _MOST_NAMED else ""
    return ", ".join(items[:_MOST_NAMED]) + more


def recall(details: Mapping[str, Any], names: Sequence[str], a: int, b: int) -> Iterator[str]:
    """The set that separated a pair."""
    separations = Separations.from_plain(details["separations"], len(names))
    alpha = details["alpha"]
    if separations.outright[a, b]:
        yield f"The test finds them independent with nothing given, at alpha = {alpha:g}."
    elif found := separations.find(a, b):
        given = ", ".join(names[v] for v in found[0])
        yield (
            f"The test finds them independent given {given}: p = {found[1]:.2g}, above "
            f"alpha = {alpha:g}."
        )


def explain(problem: ck.Problem, graph: ck.Graph, a: int, b: int) -> Iterator[str]:
    """What the test says of a pair with nothing given."""
    (p_value,) = problem.test(ck.Queries.of(problem.data, [a], [b], [()]))
    written = f"{p_value:.2g}" if p_value >= 1e-16 else "under 1e-16"  # not 0, if it underflows
    yield f"With nothing given, the p-value for their independence is {written}."
