"""Everything that drives one outcome, ranked."""

from collections.abc import Iterator, Sequence
from typing import Any

import attrs

from causalkit.analysis.effects.answer import Contrast, Effect, moved
from causalkit.analysis.effects.estimator import Estimator
from causalkit.analysis.effects.pooling import IN_DOUBT
from causalkit.analysis.graph_data import refuse_left_out
from causalkit.analysis.wording import aligned, figure
from causalkit.errors import GraphError, listed
from causalkit.output import printable

_MOST_TRIED = 50  # variables; in a larger graph, only the outcome's possible ancestors are tried


@attrs.frozen(repr=False)
class Drivers:
    """A sequence of the `Effect`s on one outcome, the largest `size` first."""

    outcome: str
    effects: Sequence[Effect]
    unidentified: Sequence[str]  # the causes whose effects hidden variables leave unknown

    def __iter__(self) -> Iterator[Effect]:
        return iter(self.effects)

    def __len__(self) -> int:
        return len(self.effects)

    def __getitem__(self, place: int) -> Effect:
        return self.effects[place]

    def to_dict(self) -> dict[str, Any]:
        """The ranking as JSON values."""
        effects = [each.to_dict() for each in self.effects]
        return {"effect": self.outcome, "drivers": effects, "unidentified": list(self.unidentified)}

    def summary(self) -> str:
        """The ranking as text."""
        lines = [f"Nothing can be shown to drive {self.outcome}."]
        if self.effects:
            table = [["", "change", "estimate", "95% interval", "size"], *map(_row, self.effects)]
            lines = [
                f"What changes {self.effects[0].measured}, the most first:",
                *aligned(table),
                "",
            ]
            lines += [
                "Size is in standard deviations of both variables, and 0 if the sign is unclear."
            ]
        if any(1 - each.first >= IN_DOUBT for each in self.effects):
            lines.append(f"? The direction is in doubt: {self.outcome} may be the cause.")
        if self.unidentified:
            lines.append(f"Not identified: {listed(self.unidentified)}.")
        return "\n".join(map(printable, lines))

    __repr__ = summary


def leading(effect: Effect) -> Contrast:
    """A category shows the arm that differs most from its first."""
    own = (each for each in effect.contrasts if each.outcome == effect.outcome)
    return max(own, key=lambda each: abs(each.estimate))


def ranked(effects: Sequence[Effect]) -> list[Effect]:
    """Those whose cause may come first, the largest first."""
    return sorted((each for each in effects if each.first), key=lambda each: -round(each.size, 9))


def _row(effect: Effect) -> list[str]:
    change, _, estimate, interval = leading(effect)
    return [
        effect.cause + " ?" * (1 - effect.first >= IN_DOUBT),
        moved(change),
        figure(estimate),
        str(interval),
        f"{effect.size:.2f}",
    ]


def drivers(estimator: Estimator, on: str, outcome: object = None) -> Drivers:
    graphs, effects, unidentified = estimator.graphs, [], []
    refuse_left_out(estimator.table, [on] * (on not in graphs.graph.nodes))
    graphs.graph.index(on)
    tried = graphs.names if len(graphs.names) <= _MOST_TRIED else graphs.possible_causes(on)
    for cause in tried:
        if cause != on:
            estimator.question(cause, on, None, outcome)  # whose faults are not the graph's
            try:
                effects.append(estimator.effect(cause, on, None, outcome))
            except GraphError:
                unidentified.append(cause)
    return Drivers(on, ranked(effects), unidentified)
