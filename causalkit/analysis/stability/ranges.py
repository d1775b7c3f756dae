"""An effect's interval over the graphs of resamples."""

from collections import Counter
from collections.abc import Sequence

import attrs

from causalkit.analysis.effects import Estimator, Graphs, Range
from causalkit.data.data import Data
from causalkit.errors import GraphError
from causalkit.graph.draws import Draws
from causalkit.graph.graph import Graph
from causalkit.graph.knowledge import Knowledge
from causalkit.graph.names import in_name_order
from causalkit.options import check_share
from causalkit.output import printable


@attrs.frozen(repr=False)
class EffectRange:
    """The interval of a total effect over the graphs of resamples, in the data's units."""

    cause: str
    effect: str
    low: float
    high: float
    level: float
    answered: float  # the share of the resamples whose graph identifies the effect or its range

    def __repr__(self) -> str:
        text = (
            f"Total effect of {self.cause} on {self.effect}: {Range(self.low, self.high)} "
            f"({self.level * 100:g}% stability range)."
        )
        if self.answered < 1:
            text += f" It rests on the {self.answered:.0%} of the resamples that give an answer."
        return printable(text)


def effect_range(
    data: Data, graphs: Sequence[Graph], knowledge: Knowledge, cause: str, effect: str, level: float
) -> EffectRange:
    """The interval of `Result.effect`, with the resamples' graphs as the likely ones."""
    check_share("level", level)
    usable, refusals = [], []
    for graph in graphs:
        try:
            if graph.kind == "pag":
                alone = Graphs(graph, knowledge)
                alone.plans(alone.at[cause], alone.at[effect])
            usable.append(graph)
        except GraphError as error:
            refusals.append(error)
    if len(refusals) > len(usable):
        raise GraphError(
            f"{len(refusals)} of the {len(graphs)} resamples give no answer. "
            f"In the first: {refusals[0]}"
        )
    votes = Counter(edge for graph in usable for edge in graph.edges)
    typical = max(usable, key=lambda graph: sum(2 * votes[x] - len(usable) for x in graph.edges))
    drawn = Draws.of(in_name_order(typical.nodes), [(graph, 1.0) for graph in usable])
    likely = Graphs(typical, knowledge, alternatives=lambda: drawn)
    found = Estimator(data, likely, level=level).effect(cause, effect)
    return EffectRange(cause, effect, *found.interval, level, len(usable) / len(graphs))
