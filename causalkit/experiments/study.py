"""A search's scorer over a table's environments, revised until it agrees with the graph."""

from collections.abc import Collection
from functools import cache
from typing import Any

import attrs
import numpy as np

from causalkit.algorithm import ScorerLike
from causalkit.arrays import Bools, Floats, Ints
from causalkit.errors import DataError, OptionError
from causalkit.experiments.design import Design
from causalkit.experiments.invariance import Invariance
from causalkit.experiments.linear import Lines
from causalkit.experiments.regression import ALTERED, KINDS, SAME, SHIFTED, Verdict
from causalkit.experiments.subsets import Subsets
from causalkit.graph.pattern import Pattern
from causalkit.kernels.handles import RULED_OUT
from causalkit.parts.bound_scorer import BoundScorer
from causalkit.parts.compiled import Compiled
from causalkit.parts.problem import Problem

# A fitted scorer may hold a dozen features of each variable, and their Gram matrix, for each set of
# rows. These keep all of that to about a gigabyte.
_MOST_PAIRS, _MOST_CELLS, _FEWEST_KEPT = 200_000, 1_200_000, 3000
_FEWEST_COPIES = 12  # with fewer, the time of a pass over the rows is the limit
_MOST_JUDGED = 3_000_000  # rows times the square of the variables: seconds for all the families
_LEAST_CONTRAST = 1.0  # nits between an arrow and its reverse, below which neither is drawn


@attrs.frozen(eq=False)
class Assumed:
    """The changes that a search is run with, as [variable, environment].

    With `lines`, these are the changes that a family may choose. Otherwise they are fixed.
    """

    lines: bool
    kinds: Ints
    shifts: Floats
    pilot: Pattern | None = None  # to which the scorer is fitted, by its `general`
    rough: bool = False  # whether its screen will do, as another search is to follow

    def to_dict(self, names: Collection[str], labels: tuple[str, ...]) -> dict[str, Any]:
        if self.lines:
            return {"watched": np.compress((self.kinds != SAME).all(axis=0), labels).tolist()}
        rows = zip(names, self.kinds.tolist(), self.shifts.tolist(), strict=True)
        return {
            "pilot": self.pilot and [*map(list, self.pilot.arrows())],
            "fixed": [
                [name, label, KINDS[kind], shift]
                for name, kinds, shifts in rows
                for label, kind, shift in zip(labels, kinds, shifts, strict=True)
                if kind != SAME
            ],
        }


class Study:
    """`base` is the scorer `given`, bound to the pooled rows."""

    def __init__(self, given: ScorerLike, base: BoundScorer) -> None:
        if isinstance(given, Compiled | BoundScorer):
            raise OptionError(
                f"The scorer {base.name!r} is made for one table, and experiments need it for "
                "several sets of rows. Give it a `prepare(data)` that returns this."
            )
        self.base, self.data, self.design = base, base.data, Design.of(base.data)
        self._lines = Lines(self.data, self.design)
        judged = self.design.thinned(max(_MOST_JUDGED / self.data.p**2, 2 * _FEWEST_KEPT))
        self._invariance = Invariance(self.data, judged)
        self._subsets = Subsets(self.data, self.design, given)

    def first(self) -> Assumed:
        """The stated targets change. With a formula, so may anything where none were stated.

        A change that is not allowed for may be put down to false parents, which then hide it. So
        a scorer that takes the time to adapt looks everywhere from the start.
        """
        lines, thorough = self.base.formula is not None, self.base.traits.general is not None
        return self._watching((~self.design.known | thorough) & lines, lines)

    def restored(self, saved: dict[str, Any]) -> Assumed:
        """The inverse of `Assumed.to_dict`."""
        labels = self.design.labels
        try:
            if "watched" in saved:
                return self._watching(np.isin(labels, saved["watched"]), True)
            shape = self.design.stated.shape
            assumed = Assumed(False, np.zeros(shape, dtype=np.int64), np.zeros(shape))
            for name, label, kind, shift in saved["fixed"]:
                at = self.data.names.index(name), labels.index(label)
                assumed.kinds[at], assumed.shifts[at] = KINDS.index(kind), shift
            if saved["pilot"] is not None:
                return attrs.evolve(assumed, pilot=Pattern(self.data.p, saved["pilot"]))
        except (LookupError, TypeError, ValueError) as error:
            raise DataError(f"The saved changes do not fit this table: {error}.") from error
        return assumed

    def _watching(self, environments: Bools, lines: bool) -> Assumed:
        watch = self.design.stated | environments
        return Assumed(lines, np.where(watch, ALTERED, SAME), np.zeros(watch.shape))

    def scorer(self, assumed: Assumed, problem: Problem) -> BoundScorer:
        """For a problem that has `base` as its scorer so far."""
        watch = assumed.kinds != SAME

        @cache
        def changed(child: int, parents: frozenset[int]) -> Bools:
            if not assumed.lines or not watch[child].any():
                return np.asarray(watch[child])
            return self._lines.verdict(child, parents, watch[child]).odds > 0

        @cache
        def contrast(a: int, b: int, others: frozenset[int]) -> float:
            costs = bound.costs([a, b, a, b], [others, others | {a}, others | {b}, others])
            return float(np.minimum(costs, RULED_OUT) @ [1, 1, -1, -1])

        def settles(dag: Pattern, a: int, b: int) -> bool:
            one, other = (changed(v, frozenset(dag.parents[v])) for v in (a, b))
            if (one == other).all():
                return False
            return abs(contrast(a, b, frozenset(dag.parents[b] - {a}))) > _LEAST_CONTRAST

        if assumed.lines:
            part = self._lines.scorer(self.base, watch)
        else:
            part = self._fitted(assumed, problem).scorer(assumed.kinds, assumed.shifts)
        bound = BoundScorer(self.base.name, part, self.data)
        bound = bound.screen if assumed.rough else bound
        bound.traits = attrs.evolve(bound.traits, settles=settles)
        return bound

    def revised(
        self, assumed: Assumed, dag: Pattern, last: bool
    ) -> tuple[list[Verdict], Assumed | None]:
        """Where each family of a DAG changes, and what to search again with, if that is news.

        That search would be the `last`, or not.
        """
        if assumed.lines:
            found = [self.verdict(*family) for family in enumerate(dag.parents)]
            kinds = _kinds(found)
            if not self._can_fit(kinds) or self._invariance.lines_suffice(dag, kinds):
                watched = (assumed.kinds != SAME).all(axis=0)
                surprises = ((kinds != SAME) & (assumed.kinds == SAME)).any(axis=0)
                return found, self._watching(watched | surprises, True) if surprises.any() else None
        found = self._invariance.changes(dag)
        kinds = _kinds(found)
        shifts = np.array([each.offsets for each in found]) * (kinds == SHIFTED)
        if assumed.pilot and not assumed.rough:  # its exact stage is too slow to repeat
            return found, None
        if assumed.lines or assumed.pilot or self._can_fit(kinds):
            news = assumed.lines or ((kinds == SAME) != (assumed.kinds == SAME)).any()
            return found, Assumed(False, kinds, shifts, dag, rough=bool(news) and not last)
        return found, None if (kinds == assumed.kinds).all() else Assumed(False, kinds, shifts)

    def verdict(self, child: int, parents: Collection[int]) -> Verdict:
        """Where a linear family changes, of all the environments."""
        return self._lines.verdict(child, parents, np.ones(len(self.design.labels), dtype=bool))

    def _can_fit(self, kinds: Ints) -> bool:
        return bool(self.base.traits.general) and _copies(kinds) * self.data.p**2 <= _MOST_PAIRS

    def _fitted(self, assumed: Assumed, problem: Problem) -> Subsets:
        if assumed.pilot is None or (general := self.base.traits.general) is None:
            return self._subsets
        copies = max(_copies(assumed.kinds), _FEWEST_COPIES)
        most = max(_MOST_CELLS / self.data.p / copies, _FEWEST_KEPT)
        design, whole = self.design.thinned(most), self.data.row_count
        if (rows := len(design.order)) < whole:
            problem.note(f"The search used {rows:,} of the {whole:,} rows, from every environment.")
        usual = self._subsets.usual(assumed.kinds, most)
        with self.base.blamed():
            return Subsets(self.data, design, general(problem, assumed.pilot, usual, rows))


def _copies(kinds: Ints) -> int:
    """About how many sets of rows a scorer must be prepared on."""
    return 1 + int(kinds.any(axis=1).sum())


def _kinds(found: list[Verdict]) -> Ints:
    return np.array([np.where(each.odds > 0, each.kinds, SAME) for each in found])
