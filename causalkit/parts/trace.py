"""What a search leaves behind, besides its graph."""

from collections.abc import Mapping
from typing import Any

import attrs

from causalkit.graph.draws import Draws
from causalkit.graph.edges import mirrored
from causalkit.graph.graph import Graph
from causalkit.parts.bound_scorer import BoundScorer


@attrs.define(slots=False)
class Trace:
    """Findings that are saved with a result. Variables are positions in name order."""

    notes: list[str] = attrs.Factory(list)
    assumptions: list[str] = attrs.Factory(list)
    remarks: dict[tuple[int, int], list[str]] = attrs.Factory(dict)  # lower position first
    ties: list[tuple[int, int]] = attrs.Factory(list)  # arrows that only a tie decided
    probabilities: dict[tuple[int, int], tuple[float, float, float]] | None = None
    marks: dict[tuple[int, int], dict[str, float]] | None = None  # the same for a PAG, in full
    graphs: Draws | None = None  # from the posterior
    curved: list[str] = attrs.Factory(list)  # names that the saved moments cannot speak for
    details: dict[str, Any] = attrs.Factory(dict)  # plain JSON values
    screened: str | None = None  # the property of `Problem` through which the filters acted
    within: Graph | None = None  # the earlier graph whose adjacencies limited the search
    score: float | None = None
    complete: bool = True
    scorer: BoundScorer | None = None  # as it adapted; `details["pilots"]` can make it again

    def remark(self, a: int, b: int, text: str) -> None:
        self.remarks.setdefault(_in_order(a, b), []).append(text)

    def add_probabilities(
        self, pairs: Mapping[tuple[int, int], tuple[float, float, float]]
    ) -> None:
        """For pairs (a, b) in either order, those of a --> b, b --> a and a --- b."""
        self.probabilities = self.probabilities or {}
        for (a, b), (there, back, line) in pairs.items():
            there, back = (there, back) if a < b else (back, there)
            self.probabilities[_in_order(a, b)] = float(there), float(back), float(line)

    def add_marks(self, pairs: Mapping[tuple[int, int], Mapping[str, float]]) -> None:
        """For pairs (a, b) in either order, the probability of each mark as read from a to b."""
        self.marks = self.marks or {}
        for (a, b), marks in pairs.items():
            self.marks[_in_order(a, b)] = {
                mark if a < b else mirrored(mark): float(share) for mark, share in marks.items()
            }

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"scorer": None}


def _in_order(a: int, b: int) -> tuple[int, int]:
    return int(min(a, b)), int(max(a, b))
