"""An effect as the user holds and reads it."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import attrs

from causalkit.analysis.wording import aligned, figure
from causalkit.output import printable

Value = float | str  # a number, or the label of a level
_MOST_SHOWN = 8
_SLIGHT = 0.1  # of the interval's width: an indirect part that is not worth printing


class Range(NamedTuple):
    """Two ends: of an interval, or of the values over the DAGs that a graph stands for."""

    low: float
    high: float

    def __str__(self) -> str:
        return " to ".join(dict.fromkeys(map(figure, self)))


ZERO = Range(0.0, 0.0)


class Estimate(NamedTuple):
    """A figure with its 95% interval."""

    estimate: float
    interval: Range

    def to_dict(self) -> dict[str, Any]:
        return {"estimate": self.estimate, "interval": list(self.interval)}

    def __str__(self) -> str:
        return f"{figure(self.estimate)} (95% interval {self.interval})"


class Contrast(NamedTuple):
    """The total effect of one change, on the mean or on the probability of one level."""

    change: tuple[Value, Value] | None
    outcome: Value | None
    estimate: float
    interval: Range


class Adjustment(NamedTuple):
    """One set of variables to hold fixed, and the total effect in the DAGs where it is right."""

    given: tuple[str, ...]
    total: float
    regression: float  # the plain regression on the cause and `given`, which checks the graph


def shown(value: Value) -> str:
    return value if isinstance(value, str) else f"{value:.10g}"


def moved(change: tuple[Value, Value] | None, written: Callable[[Value], str] = shown) -> str:
    return " to ".join(map(written, change)) if change else "up by 1"


@attrs.frozen(repr=False, kw_only=True)
class Effect:
    """The change in `effect`, in its own units or as a probability, when `cause` is moved.

    Attributes:
        estimate: The total effect, averaged over the rows and over the likely graphs.
        interval: Its 95% interval, which allows for sampling error, the graph and directions.
        change: What the cause is moved from and to. None if it is raised by 1.
        outcome: The level of `effect` whose probability changes. None for its mean.
        contrasts: The same figures for every arm against the first, and for every level.
        parts: The "direct" and "indirect" parts with their intervals, where they are defined.
        first: The share of the likely graphs in which the cause may come first.
        if_first: The estimate supposing that it does. None if the knowledge rules that out.
        size: Standard deviations of `effect` for one of `cause`, shrunk by the margin of error.
        total: The least and greatest total effect over the DAGs that the one graph stands for.
        direct: The same for the part along their own edge, or None if the graph cannot tell.
        indirect: The same for the rest.
        adjustments: Each set of variables that this graph says to hold fixed, with its total.
        notes: What to know before trusting the answer.

    Example:
        >>> graph = ck.Graph.from_edges([("bmi", "bp", "---")])
        >>> print(ck.effect(ck.example(), graph, "bmi", "bp").total)
        0 to 1.238
    """

    cause: str
    effect: str
    estimate: float
    interval: Range
    change: tuple[Value, Value] | None
    outcome: Value | None
    contrasts: tuple[Contrast, ...]
    parts: Mapping[str, Estimate]
    first: float
    if_first: Estimate | None
    size: float
    total: Range
    direct: Range | None
    indirect: Range | None
    adjustments: tuple[Adjustment, ...]
    notes: tuple[str, ...]

    @property
    def low(self) -> float:
        return self.total.low

    @property
    def high(self) -> float:
        return self.total.high

    @property
    def measured(self) -> str:
        """What changes, in words."""
        if self.outcome is None:
            return self.effect
        return f"the probability that {self.effect} is {shown(self.outcome)}"

    @property
    def question(self) -> str:
        """What is moved and what changes, in words."""
        what = self.measured
        if self.change is None:
            return f"Raising {self.cause} by 1 changes {what}"
        return f"Moving {self.cause} from {moved(self.change)} changes {what}"

    def to_dict(self) -> dict[str, Any]:
        """The effect as JSON values."""
        return {
            "cause": self.cause,
            "effect": self.effect,
            **_plain(Contrast(self.change, self.outcome, self.estimate, self.interval)),
            "contrasts": list(map(_plain, self.contrasts)),
            "parts": {name: part.to_dict() for name, part in self.parts.items()},
            "first": self.first,
            "if_first": self.if_first and self.if_first.to_dict(),
            "size": self.size,
            **self.total._asdict(),
            "direct": self.direct and self.direct._asdict(),
            "indirect": self.indirect and self.indirect._asdict(),
            "adjustments": [_plain(each) for each in self.adjustments],
            "notes": list(self.notes),
        }

    def summary(self) -> str:
        """The effect as text."""
        lead = printable(f"{self.question} by {Estimate(self.estimate, self.interval)}.")
        blocks = [[lead], self._parts(), self._contrasts(), self._by_graph()]
        blocks.append(list(map(printable, self.notes)))
        return "\n\n".join("\n".join(lines) for lines in blocks if lines)

    __repr__ = summary

    def _parts(self) -> list[str]:
        if not self.parts:
            return []
        reach = max(map(abs, self.parts["indirect"].interval))
        if self.indirect == ZERO and reach <= _SLIGHT * (self.interval.high - self.interval.low):
            return []
        rows = [[name, figure(value), str(ends)] for name, (value, ends) in self.parts.items()]
        return aligned([["", "estimate", "95% interval"], *rows])

    def _contrasts(self) -> list[str]:
        if len(self.contrasts) < 2:
            return []
        rows = [
            [self.cause, "" if self.outcome is None else self.effect, "estimate", "95% interval"]
        ]
        for change, outcome, estimate, interval in self.contrasts:
            level = "" if outcome is None else shown(outcome)
            rows.append([moved(change), level, figure(estimate), str(interval)])
        return aligned(rows)

    def _by_graph(self) -> list[str]:
        if self.total == ZERO:
            return []
        usable = [each for each in self.adjustments if self.effect not in each.given]
        by_set = defaultdict(list)  # graphs that adjust alike may differ further along the paths
        for each in usable:
            by_set[each.given].append(each)
        sets = [
            [
                ", ".join(given) or "nothing",
                str(Range(own[0].total, own[-1].total)),
                figure(own[0].regression),
            ]
            for given, own in by_set.items()
        ]
        if more := max(len(sets) - _MOST_SHOWN, 0):
            sets = sets[: _MOST_SHOWN // 2] + sets[-_MOST_SHOWN // 2 :]
        if len(usable) < len(self.adjustments):
            sets.insert(0, [f"(where {self.effect} causes {self.cause})", "0", ""])
        return [
            f"Taking this one graph as certain, the total is {self.total}:",
            *aligned([["adjusting for", "total", "by plain regression"], *sets]),
            *[f"  and {more:,} more sets between these"] * bool(more),
        ]


def _plain(record: Contrast | Adjustment) -> dict[str, Any]:
    fields = record._asdict().items()
    return {key: list(value) if isinstance(value, tuple) else value for key, value in fields}
