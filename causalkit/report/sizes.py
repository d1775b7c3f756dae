"""One figure for how strong each edge is, by which weak edges are hidden."""

from collections import defaultdict

import numpy as np

from causalkit.arrays import LEAST_VARIANCE, Floats, Ints
from causalkit.data.data import Data
from causalkit.data.views.blocks import Blocks
from causalkit.data.views.completion.chain import completed
from causalkit.graph.graph import Edge, Graph
from causalkit.report.strength import Strengths

_MOST_ROWS = 10_000  # which give a correlation to within 0.01, the step of the page's slider


def sizes_of(data: Data, graph: Graph, strengths: Strengths) -> dict[Edge, float]:
    """The most that an edge's standardised coefficient may be, or else its partial correlation.

    That is given the other variables that point into its target, and for a category it is the
    largest canonical one. `data` is in the graph's order.
    """
    sizes = {edge: max(-low, high) for edge, (low, high) in strengths.items()}
    if len(sizes) == len(graph.edges) or not (data.has_rows or data.has_moments):
        return sizes
    into: dict[str, list[str]] = defaultdict(list)
    for a, b, mark in graph.edges:
        into[b] += [a] * (mark[-1] == ">")
        into[a] += [b] * (mark[0] == "<")
    for edge in graph.edges:
        if edge not in sizes:
            a, b, mark = edge
            given = into[b] + into[a] * (mark not in ("-->", "o->"))
            family = [graph.index(name) for name in dict.fromkeys([a, b, *given])]
            sizes[edge] = _partial(*_gram(data, family))
    return sizes


def _gram(data: Data, family: list[int]) -> tuple[Floats, Ints]:
    if not data.unordered and data.has_moments:
        return data.correlation[np.ix_(family, family)], np.arange(len(family) + 1)
    rows = slice(None, None, 1 + data.row_count // _MOST_ROWS)
    values, groups = data.view(completed)[rows], data.adjusted_for
    columns = [
        values[:, at].astype(np.int64 if data.names[at] in data.unordered else float)
        for at in family
    ]
    blocks = Blocks.of(columns, None if groups is None else groups[:, rows])
    return blocks.gram, blocks.starts


def _partial(gram: Floats, starts: Ints) -> float:
    """The largest canonical correlation of the first two blocks, given the rest."""
    split, end = starts[1:3]
    left = gram[:end, :end] - gram[:end, end:] @ _inverse(gram[end:, end:]) @ gram[end:, :end]
    shared = left[:split, split:]
    product = _inverse(left[:split, :split]) @ shared @ _inverse(left[split:, split:]) @ shared.T
    return float(np.sqrt(np.linalg.eigvals(product).real.max(initial=0.0).clip(0, 1)))


def _inverse(gram: Floats) -> Floats:
    """With a ridge, since the others may determine a feature."""
    return np.linalg.inv(gram + LEAST_VARIANCE**0.5 * np.eye(len(gram))).astype(float)
