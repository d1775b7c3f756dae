"""What the parts of a page share, each worked out once."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

import attrs

from causalkit.analysis.fit.independences import Independence
from causalkit.analysis.fit.searched import SearchedFit
from causalkit.data.data import Data
from causalkit.errors import CausalKitError, OptionError
from causalkit.experiments.usual import usual
from causalkit.graph.edges import Edge
from causalkit.graph.graph import Graph
from causalkit.graph.lagged import Window
from causalkit.output import printable
from causalkit.parts.run import Progress
from causalkit.report.evidence import Evidence
from causalkit.report.findings import Findings
from causalkit.report.numbers import EXPONENT, without_exponents
from causalkit.report.series import window_of, without_repeats
from causalkit.report.strength import Strengths
from causalkit.report.support import Resampled, Support, near_misses_of, supports_of

# A graph up to this size is drawn whole, since the page zooms. Only then are the search's parts
# asked about each edge, as one answer takes time that grows with the whole graph.
SMALL_VARIABLES, _SMALL_EDGES = 150, 400
_Item = TypeVar("_Item")
EVERY_PAIR = 60  # variables, up to which the page has an answer for each pair


@attrs.frozen(slots=False, eq=False)
class Contents:
    """`recipe` is TOML, and `recorded` explains a pair without computing."""

    found: Findings
    data: Data | None
    recipe: str
    recorded: Callable[[str, str], Iterable[str]]
    probability: Support | None
    stability: Resampled | None
    effort: float = attrs.field()
    progress: Progress | None = None
    curved: Sequence[str] = ()  # the variables that a saved result knows to follow curves

    @effort.validator
    def _check(self, _: object, effort: float) -> None:
        if not isinstance(effort, int | float) or not 0 <= effort < math.inf:
            raise OptionError(f"effort must be a number, at least 0, not {effort!r}.")

    @property
    def graph(self) -> Graph:
        return self.found.graph

    @property
    def small(self) -> bool:
        return len(self.graph.nodes) <= SMALL_VARIABLES and len(self.edges) <= _SMALL_EDGES

    @cached_property
    def usual(self) -> Data | None:
        """The table less any experiments that changed its mechanisms."""
        return self.data and usual(self.data, self.found.changes)

    @cached_property
    def window(self) -> Window:
        return window_of(self.data)

    @cached_property
    def edges(self) -> list[Edge]:
        """The graph's, less those that repeat at earlier steps of a series."""
        return without_repeats(self.window, self.graph.edges)

    @cached_property
    def evidence(self) -> Evidence:
        graph, data = self.graph, self.usual
        supports = supports_of(graph, self.probability, self.stability)
        known = Evidence(None, supports, set(self.found.ties), self.curved)
        return known.measuring(data, graph, graph.edges, sizes=True) if data else known

    @property
    def strengths(self) -> Strengths:
        return Strengths() if self.evidence.strengths is None else self.evidence.strengths

    @cached_property
    def toss_ups(self) -> set[tuple[str, str]]:
        return set(self.found.toss_ups)

    @cached_property
    def confounded(self) -> set[Edge]:
        """The edges that, by the search's own check, a hidden common cause explains much better."""
        named = self.found.details.get("confounded")
        pairs = named if isinstance(named, list) else []
        return {x for x in self.edges if [*x[:2]] in pairs or [*x[1::-1]] in pairs}

    @cached_property
    def near_misses(self) -> list[Edge]:
        """The likeliest, and no more of them than there are variables or edges."""
        missed = without_repeats(self.window, near_misses_of(self.graph, self.evidence.supports))
        return missed[: max(len(self.graph.nodes), len(self.edges))]

    @cached_property
    def fit(self) -> SearchedFit | str:
        """The fitted graph, or the reason why there is none."""
        try:
            return self.found.fit()
        except CausalKitError as error:
            return str(error)

    @cached_property
    def fitted(self) -> list[str]:
        """The present variables that have causes in the fitted DAG, causes first."""
        if isinstance(self.fit, str):
            return []
        dag = self.fit.dag
        order = map(dag.nodes.__getitem__, dag.to_pattern().causal_order())
        return [name for name in order if dag.parents(name) and not self.window.lag(name)]

    @cached_property
    def contradictions(self) -> list[Independence]:
        return [] if isinstance(self.fit, str) else self.fit.contradictions()

    def counting(self, stage: str, items: Sequence[_Item]) -> Iterator[_Item]:
        """The items, with progress reported."""
        for done, item in enumerate(items):
            if self.progress:
                self.progress(stage, done, len(items))
            yield item

    def worded(self, lines: Iterable[str]) -> list[str]:
        """The library's sentences for a reader, unless a name could be taken for a number."""
        return [printable(x if self._numeric_names else without_exponents(x)) for x in lines]

    @cached_property
    def _numeric_names(self) -> bool:
        return any(map(EXPONENT.search, self.graph.nodes))

    def key(self, a: str, b: str) -> str:
        """How the script names two variables, in this order."""
        return f"{self.graph.index(a)},{self.graph.index(b)}"
