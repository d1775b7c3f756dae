"""FBD (Cohen, Gregory, Ballesteros and St. Amant 1994, section 2.1)."""

from collections.abc import Iterator
from typing import Any, ClassVar

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.filters.ranking import best_first, ranks
from causalkit_plugins.searches.filtering.growing import FILTERS, GrowingDag, flag_ties, open_arrows
from causalkit_plugins.searches.shared.assumptions import NO_HIDDEN_CAUSES


@attrs.frozen
class Fbd:
    """Works back from the `sink`, finding its causes, then theirs, and so on.

    Each variable is expanded once, and is regressed on just those that would close no cycle. Its
    new causes join the queue by precedence. `details["expanded"]` lists the variables in turn.
    """

    sink: str | None = None

    uses: ClassVar[tuple[str, ...]] = ("filters", "precedence")
    defaults: ClassVar[dict[str, Any]] = {"filters": FILTERS, "precedence": "beta"}
    assumptions: ClassVar[tuple[str, ...]] = (
        NO_HIDDEN_CAUSES,
        "Directions are a heuristic: every arrow leads towards the sink, and between two of its "
        "causes the order of the queue decides, not evidence of direction.",
    )

    def __call__(self, problem: ck.Problem) -> ck.Graph:
        sink = self._sink(problem)
        model, expanded, tied = _work_back(problem, sink, tie_break=1)
        if tied:
            other, _, _ = _work_back(problem, sink, tie_break=-1)
            if not problem.expired():
                flag_ties(problem, model, other)
        problem.details["expanded"] = [model.names[node] for node in expanded]
        if unreached := len(model.names) - len(expanded):
            problem.note(
                f"Working back from {model.names[sink]!r} never reached {unreached:,} of the "
                f"{len(model.names):,} variables, so their causes were not sought."
            )
        return model.graph()

    def explain(self, problem: ck.Problem, graph: ck.Graph, a: int, b: int) -> Iterator[str]:
        names, expanded = problem.data.names, problem.details.get("expanded", [])
        for cause, effect in open_arrows(problem, a, b):
            link = f"{names[cause]} --> {names[effect]}"
            if names[effect] not in expanded:
                yield (
                    f"{link} was never tried: working back from the sink {self.sink} never "
                    f"reached {names[effect]}."
                )
                continue
            turn = expanded.index(names[effect])
            when = f"when {names[effect]} was expanded, {turn + 1} of {len(expanded)} in the queue"
            if graph.mark(names[cause], names[effect]) == "-->":
                yield f"{link} passed every filter {when}."
                continue
            model = GrowingDag(problem, ((x, y) for y in expanded[:turn] for x in graph.parents(y)))
            if model.closes_cycle(cause, effect):
                yield f"{link} would have closed the cycle {model.cycle(cause, effect)} {when}."
            else:
                yield from problem.objections(cause, effect, model.open_causes(effect))

    def _sink(self, problem: ck.Problem) -> int:
        names = problem.data.names
        if self.sink is None:
            likeliest = _likeliest_sink(problem)
            raise ck.OptionError(
                "FBD needs a sink: the outcome to work back from. The likeliest is "
                f"{likeliest!r}, which the other variables predict best. Give sink={likeliest!r} "
                f"(--set sink={likeliest} on the command line), or use 'ftc', which needs none."
            )
        name = self.sink
        if name in problem.data.left_out:
            raise ck.OptionError(f"The sink {name!r} is a column that was left out of the search.")
        try:
            sink = ck.Graph(names, ()).index(name)
        except ck.GraphError as error:
            raise ck.OptionError(f"The sink is not in the table. {error}") from None
        if problem.required[sink].any():
            child = names[problem.required[sink].argmax()]
            raise ck.KnowledgeError(f"{name} --> {child} is required, so {name!r} is not a sink.")
        return sink


def _likeliest_sink(problem: ck.Problem) -> str:
    """The variable with the highest R², of those that knowledge lets be the last."""
    links = problem.links()
    r2 = np.zeros(problem.data.p)
    r2[links.effect] = links.r2
    early = (problem.tier >= 0) & (problem.tier < problem.tier.max())
    merit = r2 - early - 2 * problem.required.any(axis=1)  # each ban outweighs any R²
    return problem.data.names[int(best_first(merit)[0])]


def _work_back(
    problem: ck.Problem, sink: int, tie_break: int
) -> tuple[GrowingDag, list[int], bool]:
    """The model, the variables in the order expanded, and whether the queue met a tie."""
    model, queue, tied = GrowingDag(problem), [sink], False
    queued = np.arange(problem.data.p) == sink
    for turn, effect in enumerate(queue):
        if problem.expired():
            return model, queue[:turn], tied
        problem.progress("Finding causes", turn, problem.data.p)
        links = problem.links([effect], model.open_causes(effect))
        keep = problem.keep(links) | problem.required[links.cause, effect]
        for cause in links.cause[keep].tolist():
            model.add(cause, effect)
        new = links.subset(keep & ~queued[links.cause])
        rank = ranks(problem.precedence(new))
        tied |= len(set(rank.tolist())) < len(rank)
        queue += new.cause[np.lexsort((tie_break * new.cause, rank))].tolist()
        queued[new.cause] = True
    return model, queue, tied
