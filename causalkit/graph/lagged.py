"""Graphs over lagged copies. They repeat at every step: the edges into the present say it all."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

import attrs

from causalkit.errors import KnowledgeError
from causalkit.graph.edges import Edge
from causalkit.graph.graph import Graph
from causalkit.graph.knowledge import Knowledge
from causalkit.output import printable


class Window:
    """The variables of a table with lags. `copies` gives the series and the lag of each."""

    def __init__(self, copies: Mapping[str, tuple[str, int]]) -> None:
        self.copies = copies
        self.series: dict[str, dict[int, str]] = defaultdict(dict)
        for name, (series, lag) in copies.items():
            self.series[series][lag] = name
        self.lags = max((lag for _, lag in copies.values()), default=0)

    def lag(self, name: str) -> int:
        return self.copies.get(name, (name, 0))[1]

    def shifted(self, name: str, steps: int) -> str | None:
        """The variable so many steps earlier, if there is one. What has no copies never changes."""
        if name not in self.copies:
            return name
        series, lag = self.copies[name]
        return self.series[series].get(lag + steps)

    def latest(self, a: str, b: str) -> tuple[str, str]:
        """The pair, moved on until one of them is in the present."""
        steps = min((self.lag(each) for each in (a, b) if each in self.copies), default=0)
        return self.shifted(a, -steps) or a, self.shifted(b, -steps) or b

    def earlier(self, a: str, b: str) -> Iterator[tuple[str, str]]:
        """The pair at each earlier step."""
        for steps in range(1, self.lags + 1):
            x, y = self.shifted(a, steps), self.shifted(b, steps)
            if x and y and (x, y) != (a, b):
                yield x, y

    def present(self, graph: Graph) -> list[Edge]:
        """The edges that are no repeats."""
        return [edge for edge in graph.edges if self.latest(*edge[:2]) == edge[:2]]

    def without_repeats(self, graph: Graph) -> Graph:
        """Those edges, on the present variables and the copies that they reach."""
        if not self.lags:
            return graph
        edges = self.present(graph)
        linked = {name for edge in edges for name in edge[:2]}
        return Graph([x for x in graph.nodes if x in linked or not self.lag(x)], edges, graph.kind)

    def at_every_lag(self, known: Knowledge, tiers: tuple[tuple[str, ...], ...]) -> Knowledge:
        """Rules about series as rules about their copies, under the table's own `tiers`."""
        forbidden, apart = list(known.forbidden), list(known.nonadjacent)
        if known.tiers and known.tiers != tiers:
            if any(self.lag(name) for tier in known.tiers for name in tier):
                raise KnowledgeError(
                    "Tiers hold at every lag, so they name series and not lagged copies. State the "
                    "rest as forbidden or required arrows."
                )
            for number, tier in enumerate(known.tiers):
                forbidden += product(tier, [x for before in known.tiers[:number] for x in before])
                closed = tier if number in known.closed_tiers else ()
                apart += [(a, b) for a, b in product(closed, closed) if a < b]
            known = attrs.evolve(known, closed_tiers=())
        apart += [(b, a) for a, b in apart]
        apart = list(dict.fromkeys((min(each), max(each)) for each in self._lagged(apart)))
        return attrs.evolve(
            known, tiers=tiers, forbidden=self._lagged(forbidden), nonadjacent=apart
        )

    def _lagged(self, pairs: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
        found = []
        for a, b in pairs:
            whole = a in self.series and not self.lag(b)
            found += [(copy, b) for copy in self.series[a].values()] if whole else [(a, b)]
        return found


class SummaryEdge(NamedTuple):
    """The links from one series to another, or to itself. A lag of 0 is the same step."""

    source: str
    target: str
    mark: str
    lags: tuple[int, ...]

    def __str__(self) -> str:
        lags = ", ".join(map(str, self.lags))
        return f"{self.source} {self.mark} {self.target}  lag{'s' * (len(self.lags) > 1)} {lags}"


@attrs.frozen(repr=False)
class SummaryGraph:
    """One node a series, with the lags on the edges. It may have cycles.

    Attributes:
        nodes: The series, and any variables that are constant within each subject.
        edges: Each has a `source`, a `target`, a `mark` and its `lags`.

    Example:
        >>> import numpy as np, causalkit as ck
        >>> noise = np.random.default_rng(0).standard_normal((2, 500))
        >>> series = {"rain": noise[0], "river": noise[1] + np.roll(noise[0], 1)}
        >>> ck.discover(series, "boss", lags=2).summary_graph()
        rain --> river  lag 1
    """

    nodes: tuple[str, ...]
    edges: tuple[SummaryEdge, ...]

    def __repr__(self) -> str:
        return "\n".join(printable(str(edge)) for edge in self.edges) or "No edges."


def summary_of(graph: Graph, window: Window) -> SummaryGraph:
    series = {name: window.copies.get(name, (name, 0))[0] for name in graph.nodes}
    lags = defaultdict(list)
    for a, b, mark in window.present(graph):
        a, b = (b, a) if window.lag(b) else (a, b)  # only a mark that is alike at both ends
        lags[series[a], series[b], mark].append(window.lag(a))
    edges = (SummaryEdge(*link, tuple(sorted(found))) for link, found in lags.items())
    return SummaryGraph(tuple(dict.fromkeys(series.values())), tuple(edges))
