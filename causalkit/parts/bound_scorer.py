"""How searches reach a scorer, whether it is a formula, a kernel or Python."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from copy import copy
from functools import cached_property, partial
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from causalkit.arrays import Bools, Floats, Ints, read_only
from causalkit.data.data import Data
from causalkit.graph.pattern import Pattern
from causalkit.kernels import formulas, pricing
from causalkit.kernels.compile import runner
from causalkit.kernels.family_cache import (
    CHEAP,
    EXACT,
    FamilyCache,
    new_cache,
    recall_each,
    remember_each,
)
from causalkit.kernels.handles import RULED_OUT, Callee, Routine
from causalkit.parts import subsets
from causalkit.parts.bound import Bound
from causalkit.parts.compiled import Compiled
from causalkit.parts.families import Families, Toggles
from causalkit.parts.formula import Formula
from causalkit.parts.mechanisms import Line, Mechanism
from causalkit.parts.run import clock

# Rough seconds for one family. They only size the work between two looks at the clock.
_SECONDS_A_FORMULA, _SECONDS_IN_PYTHON, _SECONDS_A_STEP, _SECONDS_A_ROW = 1e-8, 4e-6, 1e-9, 2e-7
_NO_MOMENTS = read_only(np.zeros((1, 1)))


def _members(parents: Collection[int]) -> Ints:
    return np.array(sorted(parents), dtype=np.int64)


class BoundScorer(Bound):
    """A scorer made ready for one table, by `bind`, with the cache that all its searches share.

    Example:
        >>> scorer = ck.bind("scorer", "bic", ck.Data.read(ck.example()))
        >>> scorer.costs([10, 10], [[], [2]]).round().tolist()
        [0.0, -87.0]
    """

    kind = "scorer"

    def __init__(
        self, name: str, part: Any, data: Data, build: Callable[[Any], Any] = lambda part: part
    ) -> None:
        super().__init__(name, part, data)
        self.formula = self.part if isinstance(self.part, Formula) else None
        if self.formula and (term := self.formula.faulty_term(data.p)):
            raise self.fault(
                f"gave a Formula whose {term} is not one number, or one a variable, without NaN."
            )
        self._screen: BoundScorer | None = None
        if (screen := self.traits.screen) is not None and not self.formula:
            if not isinstance(screen, BoundScorer):
                screen = BoundScorer(name, build(screen), data, build)
            self._screen = screen = copy(screen.screen)
            screen.traits = attrs.evolve(screen.traits, edge_cost=self.traits.edge_cost)
            screen.cache = self.cache

    @property
    def screen(self) -> "BoundScorer":
        """The cheap stage, with this scorer's cost of the edge count. It may be this scorer."""
        return self._screen or self

    @cached_property
    def reads_moments(self) -> bool:
        if isinstance(self.part, Compiled) and "category" in self.traits.kinds:
            return False
        return isinstance(self.part, Formula) or self._takes_numbers()

    # Costs

    def __call__(self, families: Families) -> Floats:
        families.n = self.n
        costs = self._answers(self.part, families, "family")
        if len(costs) and costs[costs.argmin()] == -np.inf:
            raise self.fault("returned a cost of minus infinity.")
        return costs

    def costs(self, children: ArrayLike, parents: Sequence[Collection[int]]) -> Floats:
        """The cost of each child with its parents. Costly ones are worked out only once."""
        families = Families.of(self.data, children, parents, self.ridge)
        if self._method <= pricing.MOMENTS or self.seconds < _SECONDS_IN_PYTHON:
            return self(families)  # which takes no longer than a look-up from Python
        keys, costs = np.zeros(len(families), dtype=np.int64), np.empty(len(families))
        stage, steps = EXACT if self._screen else CHEAP, 20 * len(families)
        runner(recall_each, steps)(self.cache, stage, *families.flat, keys, costs)
        if len(new := np.flatnonzero(np.isnan(costs))):
            asked = [parents[at] for at in new.tolist()]
            costs[new] = self(Families.of(self.data, families.child[new], asked, self.ridge))
            known = np.minimum(costs[new], RULED_OUT)
            runner(remember_each, steps)(self.cache, stage, keys[new], known)
        return np.where(costs < RULED_OUT, costs, np.inf)

    def every_family(
        self, allowed: Bools, required: Bools, max_parents: int
    ) -> Iterator[tuple[Ints, Ints, Floats]]:
        """All the families that the children may have, in batches of (child, mask, cost).

        `ck.parents_in` reads a mask. The regressions come nearly free, by sharing their work.
        """
        # A batch fits the processor's cache, and takes no more than a few tenths of a second.
        seconds = max(self.seconds, 0.0 if self.in_kernels else self._timed(required))
        bits = min(max(int(math.log2(0.2 / seconds)), 4), 14)
        limits = allowed, required, max_parents, self.ridge, self.reads_moments, bits
        for masks, families in subsets.every_family(self.data, *limits):
            yield families.child, masks, self(families)

    def _timed(self, required: Bools) -> float:
        """The seconds that a family takes, judged by the smallest one of each child."""
        least = [np.flatnonzero(each).tolist() for each in required.T]
        self(Families.of(self.data, [0], least[:1], self.ridge))  # a first call may set things up
        started = clock()
        self(Families.of(self.data, range(len(least)), least, self.ridge))
        return (clock() - started) / len(least)

    def edge_cost(self, edges: ArrayLike) -> Floats:
        """The cost of each edge count: zeros, if the scorer has none."""
        counts = np.asarray(edges, dtype=np.int64)
        if self.traits.edge_cost is None:
            return np.zeros(len(counts))
        return self._answers(self.traits.edge_cost, counts, "count of edges")

    def dag_cost(self, dag: Pattern) -> float:
        """The cost of the DAG as a whole: zero, if the scorer has none."""
        if (cost := self.traits.dag_cost) is None:
            return 0.0
        return float(self._answers(lambda dags: [cost(dags[0])], [dag], "DAG")[0])

    def total(self, dag: Pattern) -> float:
        """Everything that a DAG costs."""
        families = self.costs(np.arange(len(dag)), dag.parents).sum()
        edges = self.edge_cost([sum(map(len, dag.parents))])[0]
        return float(families + edges + self.dag_cost(dag))

    # Traits

    @property
    def score_equivalent(self) -> bool:
        return self.traits.score_equivalent

    @property
    def directed(self) -> bool:
        return self.traits.directed

    @property
    def has_dag_cost(self) -> bool:
        return self.traits.dag_cost is not None

    def telling(self, dag: Pattern) -> Bools:
        """For each variable, whether the scorer has evidence for the directions of its edges."""
        if self.traits.telling is None:
            return np.full(len(dag), self.directed)
        return self._answers(self.traits.telling, dag, "variable", "b")

    def grounds(self, child: int, parents: Collection[int]) -> str:
        """Why a `telling` variable's edges have directions, as a clause."""
        if self.traits.grounds is None:
            return f"the scorer {self.name!r} has evidence for it at {self.data.names[child]}"
        with self.blamed():
            return str(self.traits.grounds(child, _members(parents)))

    def misfit(self, child: int, parents: Collection[int]) -> float:
        """The nits that the scorer's model misses in a family: zero, if it does not say."""
        if self.traits.misfit is None:
            return 0.0
        with self.blamed():
            nits = float(self.traits.misfit(child, _members(parents)))
        if not 0 <= nits < math.inf:
            raise self.fault(f"gave a misfit of {nits}, which is no number of nits.")
        return nits

    @cached_property
    def ridge(self) -> Floats:
        """The ridge for each child."""
        with self.blamed():
            return np.full(len(self.data.names), self.traits.ridge, dtype=float)

    def mechanism(self, child: int, parents: Collection[int]) -> Mechanism | None:
        """The family as the scorer fits it. For a scorer of moments, that is a line by default."""
        fit = self.traits.mechanism or (Line.of if self._method <= pricing.MOMENTS else None)
        with self.blamed():
            return fit and fit(self.data, child, _members(parents))

    # The compiled path

    @cached_property
    def seconds(self) -> float:
        """About how long one family takes, to judge how much to ask between looks at the clock."""
        if self.formula:
            return _SECONDS_A_FORMULA
        if isinstance(self.part, Compiled):
            return _SECONDS_A_FORMULA + self.part.steps * _SECONDS_A_STEP
        rows = self.data.row_count if self._method == pricing.ROWS and self.data.has_rows else 0
        return _SECONDS_IN_PYTHON + rows * _SECONDS_A_ROW

    @property
    def in_kernels(self) -> bool:
        """Whether kernels price it without calling Python."""
        if isinstance(self.part, Compiled):
            return all(each.in_kernels for each in self.part.parts)
        return self.formula is not None

    @property
    def holds_the_gil(self) -> bool:
        """Whether threads would only queue for it, as for a light scorer in Python."""
        return not (self.in_kernels or self.needs_rows)

    @cached_property
    def cache(self) -> FamilyCache:
        # Room for 2,000 families a variable, or 8,000 costly ones, up to 64 MB.
        cheap = self.formula or (self._screen and self._screen.formula)
        return new_cache(self.data.p, min(int(math.log2(self.data.p)) + (11 if cheap else 13), 21))

    @cached_property
    def _method(self) -> int:
        if self.formula or isinstance(self.part, Compiled):
            return pricing.FORMULA if self.formula else pricing.KERNEL
        light = self.reads_moments and not self.needs_rows and self.traits.screen is None
        return pricing.MOMENTS if light else pricing.ROWS

    @property
    def callee(self) -> Callee:
        """What a kernel's handle on this scorer calls."""
        if isinstance(self.part, Compiled):
            return self.part.routine(self.name)
        if self.formula:
            workspace = partial(self.linear, self.data.p)
            return Routine(self.name, formulas.price_formula, workspace, 100, ())
        return partial(self._ask, None)

    def stages(self, max_parents: int) -> pricing.Stages:
        """What one thread's `Pricer` needs."""
        cheap = self.screen
        linear = cheap.linear(max_parents)
        first = partial(cheap._ask, linear) if cheap._method <= pricing.MOMENTS else cheap.callee
        callees = (first,) if cheap is self else (first, self.callee)
        return pricing.Stages(cheap._method, linear, callees, self.traits.slack, self.cache)

    def linear(self, max_parents: int) -> formulas.Linear:
        """One thread's room for its regressions."""
        p, formula = self.data.p, self.formula
        terms = np.zeros((5, p + 1))
        if self._method > pricing.MOMENTS:
            return formulas.new_linear(_NO_MOMENTS, terms, 0.0, 0)
        terms[formulas.RIDGE, :p] = self.ridge
        if formula:
            terms[formulas.VARIANCE, :p] = formula.variance
            terms[formulas.LOGDET, :p] = formula.logdet
            terms[formulas.CONSTANT, :p] = formula.constant
            terms[formulas.PER_PARENT, :p] = formula.per_parent
        correlation = read_only(np.ascontiguousarray(self.data.correlation))
        shift = float(formula.shift) if formula else 0.0
        return formulas.new_linear(correlation, terms, shift, max_parents)

    def _ask(self, linear: formulas.Linear | None, child: int, base: Ints, toggles: Ints) -> Floats:
        """Call a scorer in Python for a kernel, with any regressions that it has worked out."""

        def parents() -> list[Collection[int]]:
            return [held ^ {each} for each in toggles.tolist()] + [held]

        held, count = set(base.tolist()), len(toggles)
        children, sizes = np.empty(count + 1, np.int64), np.empty(count + 1, np.int64)
        children[:], sizes[:count], sizes[count], known = child, len(base) + 1, len(base), None
        if linear:  # which lists every removal first
            sizes[: min(len(base), count)] = len(base) - 1
            work = linear.work[formulas.RESIDUAL :, : count + 1].copy()
            known = work[0], work[1]
        else:
            sizes[:count] -= 2 * (toggles[:, None] == base).any(axis=1)
        toggling = Toggles(read_only(base), read_only(toggles))
        return self(Families(self.data, children, sizes, parents, self.ridge, known, toggling))
