"""Each variable's distribution given its parents, from a scorer if it has one."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Self

import attrs
import numpy as np

from causalkit.algorithm import as_algorithm, bind
from causalkit.analysis.effects.features import LINE, Basis, basis_of
from causalkit.analysis.effects.logit import Logit, chances_of
from causalkit.arrays import Floats
from causalkit.data.data import Data
from causalkit.data.views.completion import completed
from causalkit.defaults import DEFAULT_ALGORITHM
from causalkit.errors import GraphError, unknown
from causalkit.graph.graph import Graph
from causalkit.graph.knowledge import Knowledge
from causalkit.graph.names import in_name_order
from causalkit.parts.bound_scorer import BoundScorer
from causalkit.parts.mechanisms import Line, Mechanism
from causalkit.parts.problem import Problem
from causalkit.parts.run import Run
from causalkit.parts.trace import Trace

_MOST_ADAPTED = 200  # numbers; adapting a scorer to more takes as long as a search
_MOST_LOGIT_LEVELS = 12  # the cost of a multinomial logit grows as their cube


class _NoVariable(GraphError, KeyError):
    __str__ = GraphError.__str__


@attrs.frozen(slots=False, eq=False, repr=False)
class Mechanisms(Mapping[str, Mechanism]):
    """By name, each fitted on first use. A mechanism takes its parents in name order.

    `source` gives the scorer of a search, bound to the table in name order, or None.
    """

    data: Data
    dag: Graph
    source: Callable[[], BoundScorer | None] | None = None
    _made: dict[str, Mechanism] = attrs.field(init=False, factory=dict)

    def __iter__(self) -> Iterator[str]:
        return iter(self.data.names)

    def __len__(self) -> int:
        return self.data.p

    def __repr__(self) -> str:
        return repr({name: str(each) for name, each in self.items()})

    def __getitem__(self, name: str) -> Mechanism:
        if name not in self._at:
            raise _NoVariable(unknown("variable", name, self.data.names))
        if name not in self._made:
            self._made[name] = self._fitted(name, self.dag.parents(name))
        return self._made[name]

    def place(self, name: str) -> int:
        """A variable's position in name order."""
        return self._at[name]

    def is_surely_line(self, name: str) -> bool:
        """Whether the mechanism is a `Line`, as far as that is known without fitting it."""
        return not (self._scorer and self._scorer.traits.mechanism) and not self._needs_rows(name)

    def _needs_rows(self, name: str) -> bool:
        return self.data.has_rows and bool(self.data.levels[name] or not self.data.has_moments)

    def _fitted(self, name: str, parents: list[str]) -> Mechanism:
        found, data = None, self.data
        # No scorer saw a variable that is fixed for each subject in these rows.
        if {name, *parents}.isdisjoint(data.structure.fixed) and (scorer := self._scorer):
            found = scorer.mechanism(self._at[name], [self._at[each] for each in parents])
        if found is not None and not isinstance(found, Line):
            return found
        child, at = self.dag.index(name), [self.dag.index(each) for each in parents]
        if self._needs_rows(name):
            return Regression.of(data, child, at)
        return Line.of(data, child, np.array(at, dtype=np.int64))

    @cached_property
    def _at(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(in_name_order(self.data.names))}

    @cached_property
    def _scorer(self) -> BoundScorer | None:
        if not self.data.has_rows:
            return None
        if self.source and (scorer := self.source()):
            return scorer
        if self.data.p > _MOST_ADAPTED and not any(self.data.levels.values()):
            return None
        data, default = self.data.select(list(self._at)), as_algorithm(DEFAULT_ALGORITHM).scorer
        parts = {"scorer": bind("scorer", default, data)}
        problem = Problem(data, Knowledge().constraints(data.names), parts, Run(), Trace())
        scorer = problem.scorer
        while scorer.traits.adapt:
            scorer = problem.adapt(self.dag.to_pattern(data.names), scorer)
        return scorer


@attrs.frozen(eq=False)
class Regression:
    """For a family that the scorer does not fit: least squares, or a logit for a child's levels."""

    bases: list[Basis]
    weights: Floats
    noise: float
    levels: int

    @classmethod
    def of(cls, data: Data, child: int, parents: list[int]) -> Self:
        values, levels = data.view(completed), len(data.levels[data.names[child]])
        bases = [basis_of(data, at) for at in parents]
        x, y = _features(bases, values[:, parents]), values[:, child, None]
        if 0 < levels <= _MOST_LOGIT_LEVELS:
            chosen = (y == np.arange(1, levels)).astype(float)
            return cls(bases, Logit.of(x, chosen).coefficients, 0.0, levels)
        y = (y == np.arange(levels)).astype(float) if levels else y
        weights = np.asarray(np.linalg.lstsq(x, y)[0], dtype=float)
        return cls(bases, weights, float(np.std(y - x @ weights)), levels)

    def predict(self, parents: Floats) -> Floats:
        sums = _features(self.bases, parents) @ self.weights
        if not self.levels:
            return sums[:, 0]
        if self.levels <= _MOST_LOGIT_LEVELS:
            sums = np.column_stack([1 - (rest := chances_of(sums)).sum(axis=1), rest])
        shares = np.maximum(sums, 0)
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def sample(self, parents: Floats, rng: np.random.Generator) -> Floats:
        expected = self.predict(parents)
        if not self.levels:
            return expected + self.noise * rng.standard_normal(len(parents))
        passed = expected.cumsum(axis=1)[:, :-1] <= rng.random((len(parents), 1))
        return np.asarray(passed.sum(axis=1), dtype=float)

    def __str__(self) -> str:
        return "a logit model" if 0 < self.levels <= _MOST_LOGIT_LEVELS else "a linear regression"


def _features(bases: list[Basis], values: Floats) -> Floats:
    blocks = (basis.block(LINE, column) for basis, column in zip(bases, values.T, strict=True))
    return np.hstack([np.ones((len(values), 1)), *blocks])


def values_of(data: Data, at: int) -> tuple[float, ...]:
    """All that a discrete variable can be: its levels' positions, or a number's few values."""
    if levels := data.levels[data.names[at]]:
        return tuple(map(float, range(len(levels))))
    return basis_of(data, at).few if data.has_rows else ()


def chances(data: Data, at: int, predicted: Floats) -> Floats | None:
    """[case, value] from a prediction, for a variable that has levels or just two values."""
    if predicted.ndim == 2:
        return predicted
    if len(ends := values_of(data, at)) != 2:
        return None
    share = np.clip((predicted - ends[0]) / (ends[1] - ends[0]), 0, 1)
    return np.column_stack([1 - share, share])
