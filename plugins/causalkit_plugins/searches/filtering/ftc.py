"""FTC (Cohen, Gregory, Ballesteros and St. Amant 1994, section 2.2)."""

from collections.abc import Iterator
from typing import Any, ClassVar

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.filters.ranking import ranks
from causalkit_plugins.searches.filtering.growing import FILTERS, GrowingDag, flag_ties, open_arrows
from causalkit_plugins.searches.shared.assumptions import NO_HIDDEN_CAUSES

_STRIDE = 4096  # links between looks at the clock


@attrs.frozen
class Ftc:
    """Filters every link, then adds the survivors by precedence unless they close a cycle.

    `details["links"]` lists the survivors in that order, as [cause, effect, precedence, added].
    """

    uses: ClassVar[tuple[str, ...]] = ("filters", "precedence")
    defaults: ClassVar[dict[str, Any]] = {"filters": FILTERS, "precedence": "r2"}
    assumptions: ClassVar[tuple[str, ...]] = (
        NO_HIDDEN_CAUSES,
        "Directions are a heuristic: they follow the filters and the precedence (by default, that "
        "an effect has a higher R2 than its causes), not evidence of direction.",
    )

    def __call__(self, problem: ck.Problem) -> ck.Graph:
        problem.progress("Filtering links", 0)
        links = problem.links()
        keep = problem.keep(links)
        if problem.expired():
            return GrowingDag(problem).graph()
        if problem.required.any():
            keep &= ~problem.required[links.cause, links.effect]
        survivors, precedence = links.subset(keep), problem.precedence
        values = precedence(survivors)
        rank, place = ranks(values), np.arange(len(values))
        # Among tied links, the name that comes first is the cause.
        order = np.lexsort((-place, rank))
        model, added = _insert(problem, survivors, order)
        other, _ = _insert(problem, survivors, np.lexsort((place, rank)))
        if not problem.expired():
            flag_ties(problem, model, other)
        names = np.array(model.names, dtype=object)
        shown = np.nan_to_num(values[order]).tolist()  # JSON has no infinity
        columns = names[survivors.cause[order]], names[survivors.effect[order]], shown, added
        problem.details["links"] = [list(row) for row in zip(*columns, strict=False)]
        return model.graph()

    def explain(self, problem: ck.Problem, graph: ck.Graph, a: int, b: int) -> Iterator[str]:
        names, tried = problem.data.names, problem.details.get("links", [])
        pair = {names[a], names[b]}
        turns = {(x, y): turn for turn, (x, y, *_) in enumerate(tried) if x in pair and y in pair}
        for cause, effect in open_arrows(problem, a, b):
            link = f"{names[cause]} --> {names[effect]}"
            if (turn := turns.get((names[cause], names[effect]))) is None:
                yield from problem.objections(cause, effect) or [
                    f"{link} never came up: a filter dropped it in the light of other effects' "
                    "links, or the time ran out."
                ]
                continue
            _, _, value, added = tried[turn]
            passed = (
                f"{link} passed every filter and came {turn + 1} of {len(tried)} by the "
                f"precedence {problem.precedence.name!r}, at {value:.4g}"
            )
            if added:
                yield f"{passed}."
            else:
                before = ((x, y) for x, y, _, taken in tried[:turn] if taken)
                cycle = GrowingDag(problem, before).cycle(cause, effect)
                yield f"{passed}, but would have closed the cycle {cycle}."


def _insert(problem: ck.Problem, links: ck.Links, order: ck.Ints) -> tuple[GrowingDag, list[bool]]:
    """The model, and whether each link in turn was added."""
    model, added = GrowingDag(problem), []
    queue = zip(links.cause[order].tolist(), links.effect[order].tolist(), strict=True)
    for turn, (cause, effect) in enumerate(queue):
        if not turn % _STRIDE:
            if problem.expired():
                break
            problem.progress("Adding links", turn, len(order))
        added.append(not model.closes_cycle(cause, effect))
        if added[-1]:
            model.add(cause, effect)
    return model, added
