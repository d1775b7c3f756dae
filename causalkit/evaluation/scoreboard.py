"""The errors and times of several algorithms, as a table."""

import math
import statistics
from collections import Counter
from typing import Any, NamedTuple

import attrs
import numpy as np

from causalkit.analysis.wording import aligned, counted, or_none
from causalkit.errors import OptionError, unknown
from causalkit.evaluation.metrics import Errors
from causalkit.evaluation.reference_graph import Against
from causalkit.graph.graph import Graph
from causalkit.output import printable

MEASURES = (*attrs.fields_dict(Errors), "seconds", "cpu_seconds")
_COLUMNS = {
    "shd": ("", "SHD", ".1f"),
    "adjacency_precision": ("adjacency", "precision", ".2f"),
    "adjacency_recall": ("adjacency", "recall", ".2f"),
    "arrowhead_precision": ("arrowhead", "precision", ".2f"),
    "arrowhead_recall": ("arrowhead", "recall", ".2f"),
}
_TRUTHS = {"dag": "DAG", "pag": "PAG"}


@attrs.frozen
class Trial:
    """One algorithm on one table. If it refused, there is a reason in place of a graph."""

    algorithm: str
    repeat: int
    truth: Graph  # as errors were counted against it
    errors: Errors | None
    graph: Graph | None
    seconds: float
    cpu_seconds: float
    complete: bool
    refusal: str | None

    def to_dict(self) -> dict[str, Any]:
        """One flat record of JSON values."""
        record = attrs.asdict(self, recurse=False)
        del record["truth"], record["graph"], record["errors"]
        for name in attrs.fields_dict(Errors):
            record[name] = or_none(getattr(self.errors, name, math.nan))
        return record


class Spread(NamedTuple):
    """A measure over the repeats in which it is defined. `sd` needs two of them."""

    mean: float
    sd: float
    median: float
    low: float  # the quartiles
    high: float


@attrs.frozen(repr=False)
class Comparison:
    """Algorithms measured against known graphs, by `compare`. Printed, it is a table.

    Attributes:
        trials: Every run.
        against: What the errors were counted against.
        rows: Of each table.
        notes: What to know before trusting the figures.

    Example:
        >>> model = Model.from_edges([("rain", "wet", 0.8)])
        >>> ck.compare(["pc"], model=model, repeats=2, n_jobs=1)["pc"]["shd"].mean
        0.0
    """

    trials: tuple[Trial, ...]
    against: Against
    rows: int
    notes: tuple[str, ...]

    @property
    def algorithms(self) -> list[str]:
        return list(dict.fromkeys(trial.algorithm for trial in self.trials))

    @property
    def repeats(self) -> int:
        return len({trial.repeat for trial in self.trials})

    def __getitem__(self, algorithm: str) -> dict[str, Spread]:
        if algorithm not in self.algorithms:
            raise OptionError(unknown("algorithm", algorithm, self.algorithms))
        runs = [trial.to_dict() for trial in self._trials_of(algorithm) if trial.errors]
        return {
            measure: _spread([run[measure] for run in runs if run[measure] is not None])
            for measure in MEASURES
        }

    def to_dict(self) -> dict[str, Any]:
        """As JSON values. A data frame can be made from its `trials`."""
        return {
            "against": self.against,
            "rows": self.rows,
            "repeats": self.repeats,
            "notes": list(self.notes),
            "algorithms": {
                name: {
                    measure: {key: or_none(value) for key, value in spread._asdict().items()}
                    for measure, spread in self[name].items()
                }
                for name in self.algorithms
            },
            "trials": [trial.to_dict() for trial in self.trials],
        }

    def summary(self) -> str:
        """The table as text."""
        truth, repeats = self.trials[0].truth, self.repeats
        table = [
            ["", *(column[0] for column in _COLUMNS.values()), "CPU"],
            ["algorithm", *(column[1] for column in _COLUMNS.values()), "seconds"],
        ]
        footnotes = []
        for name in self.algorithms:
            spreads, trials = self[name], self._trials_of(name)
            cells = [_mean(spreads[measure], form) for measure, (*_, form) in _COLUMNS.items()]
            table.append([name, *cells, _median(spreads["cpu_seconds"])])
            if refusals := Counter(trial.refusal for trial in trials if trial.refusal):
                count, reason = refusals.total(), refusals.most_common(1)[0][0]
                footnotes.append(f"{name} gave no graph in {count} of {repeats} runs. {reason}")
            if stopped := sum(not trial.complete for trial in trials):
                footnotes.append(f"The time limit stopped {name} in {stopped} of {repeats} runs.")
        if repeats > 1:
            footnotes.insert(0, "Errors are mean ± standard deviation; times, median (quartiles).")
        either = self.against == "either" and truth.kind != "pag"
        lines = [
            f"{len(truth.nodes):,} variables, {self.rows:,} rows, "
            f"{counted(repeats, 'repeat')}; errors against the true "
            f"{'DAG or its class' if either else _TRUTHS.get(truth.kind, 'equivalence class')}",
            "",
            *aligned(table),
            "",
            *map(printable, footnotes),
        ]
        return "\n".join(lines).rstrip()

    __repr__ = summary

    def _trials_of(self, algorithm: str) -> list[Trial]:
        return [trial for trial in self.trials if trial.algorithm == algorithm]


def _spread(values: list[float]) -> Spread:
    if not values:
        return Spread(*[math.nan] * 5)
    sd = statistics.stdev(values) if len(values) > 1 else math.nan
    return Spread(statistics.fmean(values), sd, *np.quantile(values, [0.5, 0.25, 0.75]).tolist())


def _mean(spread: Spread, form: str) -> str:
    figures = [format(value, form) for value in (spread.mean, spread.sd) if not math.isnan(value)]
    return " ± ".join(figures) or "-"


def _median(spread: Spread) -> str:
    if math.isnan(spread.median):
        return "-"
    form = ".3f" if spread.median < 1 else ".1f"
    quartiles = f" ({spread.low:{form}}-{spread.high:{form}})"
    return format(spread.median, form) + ("" if math.isnan(spread.sd) else quartiles)
