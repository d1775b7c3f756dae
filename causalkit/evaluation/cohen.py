"""The six measures of Cohen, Gregory, Ballesteros and St. Amant (1994), Table 3."""

from collections.abc import Collection
from typing import Any

import attrs
import numpy as np

from causalkit.data.data import Data
from causalkit.errors import DataError, unknown
from causalkit.evaluation.metrics import check_comparable, share
from causalkit.graph.graph import Graph


@attrs.frozen
class CohenMeasures:
    """The measures of Cohen et al. (1994), from `cohen_measures`. A ratio to no links is NaN.

    Attributes:
        dependent_r2: The sink's R2 on its predictors in the estimate.
        delta_r2: The mean gap in R2, over the variables that have true causes.
        correct: The share of the true arrows that were found.
        wrong_per_correct: The wrong links for each correct one.
        wrong_reversed: The links that point the wrong way.
        wrong_not_reversed: Those that should not be drawn in either direction.

    Example:
        >>> truth = ck.Graph.from_edges([("bmi", "bp")])
        >>> estimate = ck.Graph.from_edges([("bp", "bmi")])
        >>> cohen_measures(truth, estimate, ck.example(), sink="bp").wrong_reversed
        1
    """

    dependent_r2: float
    delta_r2: float
    correct: float
    wrong_per_correct: float
    wrong_reversed: int
    wrong_not_reversed: int


def cohen_measures(
    truth: Graph, estimate: Graph, data: Any, sink: str = "x0", *, undirected: bool = False
) -> CohenMeasures:
    """Measure an estimate as Cohen et al. (1994) do.

    Args:
        truth: The true DAG.
        estimate: Its marks --> and o-> are directed links.
        data: The table on which each R2 is worked out.
        sink: The dependent variable.
        undirected: Give the other links their most favourable direction, instead of ignoring them.
            The paper does not spell that out. Here all such links point into the sink for its R2.
            For the other measures they point the true way, and a false one points the way that
            suits the gap in R2.

    Example:
        >>> truth = ck.Graph.from_edges([("bmi", "bp")])
        >>> cohen_measures(truth, truth, ck.example(), sink="bp").correct
        1.0
    """
    check_comparable(truth, estimate)
    table = Data.read(data)
    at = {name: index for index, name in enumerate(table.names)}
    for name in (sink, *truth.nodes, *estimate.nodes):
        if name not in at:
            raise DataError(unknown("variable", name, at))

    def r2(child: str, arrows: Collection[tuple[str, str]]) -> float:
        parents = sorted(at[a] for a, b in arrows if b == child)
        r, among = (
            table.correlation[parents, at[child]],
            table.correlation[np.ix_(parents, parents)],
        )
        return float(r @ np.linalg.lstsq(among, r)[0])

    true = _directed(truth)
    target = {child: r2(child, true) for child in sorted({b for _, b in true})}

    def gap(arrows: set[tuple[str, str]], children: Collection[str]) -> float:
        return sum(abs(r2(each, arrows) - target[each]) for each in children if each in target)

    found = _directed(estimate)
    lines = [edge[:2] for edge in estimate.edges if undirected and edge[:2] not in found]
    either_way = {*lines, *((b, a) for a, b in lines)}
    dependent = r2(sink, found | either_way)
    found |= either_way & true
    for a, b in lines:
        if not found & {(a, b), (b, a)}:
            found = min(found | {(a, b)}, found | {(b, a)}, key=lambda each: gap(each, (a, b)))
    correct, backwards = len(found & true), sum((b, a) in true for a, b in found)
    wrong = len(found) - correct
    return CohenMeasures(
        dependent_r2=dependent,
        delta_r2=share(gap(found, target), len(target)),
        correct=share(correct, len(true)),
        wrong_per_correct=share(wrong, correct),
        wrong_reversed=backwards,
        wrong_not_reversed=wrong - backwards,
    )


def _directed(graph: Graph) -> set[tuple[str, str]]:
    return {(a, b) for a, b, mark in graph.edges if mark in ("-->", "o->")}
