"""A search's result, as far as the page and the notebook need it."""

from typing import Any, Protocol

from causalkit.algorithm import Algorithm
from causalkit.analysis.advice import Advice
from causalkit.analysis.fit import Fit
from causalkit.data.data import Data
from causalkit.experiments.changes import Change
from causalkit.graph.graph import KINDS, Graph
from causalkit.graph.knowledge import Knowledge
from causalkit.report.numbers import counted


class Findings(Protocol):
    @property
    def graph(self) -> Graph: ...
    @property
    def name(self) -> str: ...
    @property
    def notes(self) -> list[str]: ...
    @property
    def assumptions(self) -> list[str]: ...
    @property
    def complete(self) -> bool: ...
    @property
    def versions(self) -> dict[str, str]: ...
    @property
    def ties(self) -> list[tuple[str, str]]: ...
    @property
    def algorithm(self) -> Algorithm: ...
    @property
    def seed(self) -> int: ...
    @property
    def knowledge(self) -> Knowledge: ...
    @property
    def details(self) -> dict[str, Any]: ...
    @property
    def changes(self) -> list[Change]: ...
    def advice(self) -> Advice: ...
    def fit(self) -> Fit: ...
    def explain(self, a: str, b: str) -> str: ...


def headline(found: Findings, data: Data | None) -> str:
    graph, rows = found.graph, f"From {data.rows_used:,} rows, " if data else ""
    return (
        f"{rows}{found.name} found {KINDS[graph.kind]} with {counted(len(graph.edges), 'edge')} "
        f"among {counted(len(graph.nodes), 'variable')}"
        + ("." if found.complete else ", before the time limit stopped it.")
    )
