"""What a search found, and how it was run."""

from __future__ import annotations

import sys
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
import numpy as np

from causalkit import __version__
from causalkit.algorithm import Algorithm, AlgorithmLike, name_of
from causalkit.analysis.graph_data import NO_DATA, refuse_left_out
from causalkit.data.data import Data
from causalkit.errors import DataError
from causalkit.experiments.changes import Change, changes_in
from causalkit.graph.edges import mirrored
from causalkit.graph.graph import Graph
from causalkit.graph.knowledge import Knowledge
from causalkit.graph.lagged import Window
from causalkit.graph.names import in_name_order
from causalkit.parts.trace import Trace
from causalkit.storage.plain import to_plain

if TYPE_CHECKING:
    from causalkit.analysis.stability.stability import Stability


def _versions() -> dict[str, str]:
    python = ".".join(map(str, sys.version_info[:3]))
    return {"causalkit": __version__, "numpy": np.__version__, "python": python}


class Probability(NamedTuple):
    """For a pair (a, b): the probabilities of a --> b, of b --> a, and of an undecidable edge."""

    forward: float
    backward: float
    undecided: float

    @property
    def adjacent(self) -> float:
        return self.forward + self.backward + self.undecided


@attrs.frozen(slots=False, eq=False, repr=False)
class Record:
    """The part of a `Result` that is saved, and that can be read with no further work."""

    graph: Graph
    _chosen: AlgorithmLike  # as the user asked for it
    algorithm: Algorithm
    seed: int
    knowledge: Knowledge
    _data: Data | None
    _trace: Trace
    table_options: dict[str, Any] = attrs.Factory(dict)
    versions: dict[str, str] = attrs.Factory(_versions)
    stability: Stability | None = None

    @property
    def name(self) -> str:
        """The algorithm's name, or its search's if the user composed it."""
        return name_of(self._chosen)

    @property
    def data(self) -> Data:
        """What was searched. A loaded result has the kinds and any moments, but not the rows."""
        if self._data is None:
            raise DataError(NO_DATA)
        return self._data

    @property
    def notes(self) -> list[str]:
        """What was done to the table, and anything else to know before trusting the graph."""
        return list(self._trace.notes)

    @property
    def assumptions(self) -> list[str]:
        """What must hold for the graph to be causal."""
        return list(self._trace.assumptions)

    @property
    def complete(self) -> bool:
        """False if the time limit stopped the search."""
        return self._trace.complete

    @property
    def score(self) -> float | None:
        """The cost in nits of the best DAG, for a search that looks for one."""
        return self._trace.score

    @property
    def details(self) -> dict[str, Any]:
        """Findings particular to the search."""
        return self._trace.details

    @property
    def ties(self) -> list[tuple[str, str]]:
        """The arrows whose direction only a tie decided."""
        return [(self._names[a], self._names[b]) for a, b in self._trace.ties]

    @property
    def changes(self) -> list[Change]:
        """The mechanisms that differ in some environment, and every stated target."""
        return changes_in(self._trace.details)

    @property
    def toss_ups(self) -> list[tuple[str, str]]:
        """The undirected edges that the likely graphs mostly direct, but not in the same way."""
        lines = ((a, b) for a, b, mark in self.graph.edges if mark == "---")
        shares = {line: self.probability(*line) for line in lines}
        return [line for line, p in shares.items() if p and p.forward + p.backward > p.undecided]

    @property
    def recipe(self) -> dict[str, Any]:
        """The algorithm's parts and their options, as plain values."""
        return dict(to_plain(self.algorithm))

    def probability(self, a: str, b: str) -> Probability | None:
        """The probabilities for a pair, if the algorithm gives any."""
        i, j = self._pair(a, b)
        if self._trace.probabilities is None:
            return None
        there, back, line = self._trace.probabilities.get((min(i, j), max(i, j)), (0.0, 0.0, 0.0))
        return Probability(there, back, line) if i < j else Probability(back, there, line)

    def marks(self, a: str, b: str) -> dict[str, float] | None:
        """The probability of each mark, read from a to b, if the algorithm gives any."""
        if self._trace.marks is None:
            shares = self.probability(a, b)
            return shares and dict(zip(("-->", "<--", "---"), shares, strict=True))
        i, j = self._pair(a, b)
        marks = self._trace.marks.get((min(i, j), max(i, j)), {})
        return {mark if i < j else mirrored(mark): share for mark, share in marks.items()}

    def _pair(self, a: str, b: str) -> tuple[int, int]:
        refuse_left_out(self._data, (a, b))
        self.graph.check_pair(a, b)
        return self._positions[a], self._positions[b]

    @cached_property
    def _window(self) -> Window:
        return Window(self._data.copies if self._data else {})

    @cached_property
    def _names(self) -> list[str]:
        return in_name_order(self.graph.nodes)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self._names)}
