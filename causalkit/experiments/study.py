"""A search's scorer over a table's environments, revised until it agrees with the graph."""

from collections.abc import Callable, Collection
from functools import cache
from typing import Any

import attrs
import numpy as np

from causalkit.algorithm import ScorerLike
from causalkit.arrays import Bools, Floats, Ints
from causalkit.errors import DataError, OptionError
from causalkit.experiments.assumed import Assumed
from causalkit.experiments.design import Design
from causalkit.experiments.drift import Drift
from causalkit.experiments.invariance import Invariance
from causalkit.experiments.linear import LinearModel
from causalkit.experiments.regression import SAME, SHIFTED, Verdict
from causalkit.experiments.selection import barring, selection_in, suspects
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


class Study:
    """`base` is the scorer `given`, bound to the pooled rows."""

    def __init__(self, given: ScorerLike, base: BoundScorer) -> None:
        if isinstance(given, Compiled | BoundScorer):
            raise OptionError(
                f"The scorer {base.name!r} is made for one table, and experiments need it for "
                "several sets of rows. Give it a `prepare(data)` that returns this."
            )
        self.base, self.data, self.design = base, base.data, Design.of(base.data)
        self._linear = LinearModel.of(self.data, self.design) if base.formula else None
        judged = self.design.thinned(max(_MOST_JUDGED / self.data.p**2, 2 * _FEWEST_KEPT))
        self._invariance = Invariance(self.data, judged)
        self._subsets = Subsets(self.data, self.design, given)

    def first(self) -> Assumed:
        """The stated targets change. With a formula, so may anything where none were stated.

        A change that is not allowed for may be put down to false parents, which then hide it. So
        a scorer that takes the time to adapt looks everywhere from the start.
        """
        linear, thorough = self._linear is not None, self.base.traits.general is not None
        return Assumed.watching(self.design, (~self.design.known | thorough) & linear, linear)

    def restored(self, saved: dict[str, Any]) -> Assumed:
        assumed = Assumed.from_dict(saved, self.data.names, self.design)
        if assumed.linear and not self._linear:
            raise DataError("The saved changes do not fit this table: they are of a linear model.")
        return assumed

    def scorer(self, assumed: Assumed, problem: Problem) -> BoundScorer:
        """For a problem that has `base` as its scorer so far."""
        watch = (assumed.kinds != SAME) & assumed.changeable

        @cache
        def changed(child: int, parents: frozenset[int]) -> Bools:
            if not assumed.linear or not watch[child].any():
                return np.asarray(watch[child])
            return self._model(assumed).verdict(child, parents, watch[child]).odds > 0

        @cache
        def contrast(a: int, b: int, others: frozenset[int]) -> float:
            costs = bound.costs([a, b, a, b], [others, others | {a}, others | {b}, others])
            return float(np.minimum(costs, RULED_OUT) @ [1, 1, -1, -1])

        def settles(dag: Pattern, a: int, b: int) -> bool:
            one, other = (changed(v, frozenset(dag.parents[v])) for v in (a, b))
            if (one == other).all():
                return bool(barred[b, a])
            return abs(contrast(a, b, frozenset(dag.parents[b] - {a}))) > _LEAST_CONTRAST

        if assumed.linear:
            part = self._model(assumed).scorer(self.base, watch)
        else:
            part = self._fitted(assumed, problem).scorer(assumed.kinds, assumed.shifts)
        bound = BoundScorer(self.base.name, part, self.data)
        # What follows from the environment cannot lead to it.
        barred = assumed.changeable & ~assumed.changeable.T
        if barred.any():
            bound = barring(bound, barred & ~problem.required)
        bound = bound.screen if assumed.rough else bound
        bound.traits = attrs.evolve(bound.traits, settles=settles)
        return bound

    def verdict(self, assumed: Assumed, child: int, parents: Collection[int]) -> Verdict:
        """Where a family changes, of all the environments."""
        if not assumed.linear:
            return self._invariance.verdict(child, parents)
        return self._model(assumed).verdict(child, parents, assumed.changeable[child])

    def selected(
        self, first: Assumed, graph: Pattern, search: Callable[[Assumed], Pattern]
    ) -> Assumed | None:
        """How to start again, if the `first` search's graph shows that columns choose the rows."""

        def searched(other: Assumed) -> Pattern:
            return graph if (other.kinds == first.kinds).all() else search(other)

        found = self._verdicts(first, dag := graph.extended())
        if not suspects(graph, found, self.design) or (
            first.linear and self._drift(first, dag, found)
        ):
            return None
        anywhere = Assumed.watching(self.design, True) if first.linear else _fixed(found)
        nowhere = attrs.evolve(first, kinds=np.full_like(first.kinds, SAME))
        if (changing := searched(anywhere)) is not graph:
            found = self._verdicts(first, changing.extended())
        selection = selection_in(changing, searched(nowhere), found, self._invariance)
        return selection and attrs.evolve(first, selection=selection)

    def revised(
        self, assumed: Assumed, dag: Pattern, last: bool
    ) -> tuple[list[Verdict], Assumed | None]:
        """Where each family of a DAG changes, and what to search again with, if that is news.

        That search would be the `last`, or not.
        """
        if assumed.linear:
            found = self._verdicts(assumed, dag)
            if drift := self._drift(assumed, dag, found):
                everywhere = Assumed.watching(self.design, True).kinds
                again = attrs.evolve(assumed, kinds=everywhere, drift=drift)
                return found, None if drift == assumed.drift else again
            kinds = _fixed(found).kinds
            if not self._can_fit(kinds) or self._invariance.is_linear(dag, kinds):
                surprises = ((kinds != SAME) & (assumed.kinds == SAME)).any(axis=0)
                more = Assumed.watching(self.design, assumed.watched | surprises).kinds
                return found, attrs.evolve(assumed, kinds=more) if surprises.any() else None
        found = self._verdicts(attrs.evolve(assumed, linear=False), dag)
        fixed = attrs.evolve(_fixed(found), selection=assumed.selection)
        if assumed.pilot and not assumed.rough:  # its exact stage is too slow to repeat
            return found, None
        if assumed.linear or assumed.pilot or self._can_fit(fixed.kinds):
            news = assumed.linear or ((fixed.kinds == SAME) != (assumed.kinds == SAME)).any()
            rough = bool(news) and not (last or assumed.rough)
            return found, attrs.evolve(fixed, pilot=dag, rough=rough)
        return found, None if (fixed.kinds == assumed.kinds).all() else fixed

    def _verdicts(self, assumed: Assumed, dag: Pattern) -> list[Verdict]:
        if assumed.linear:
            return [self.verdict(assumed, *family) for family in enumerate(dag.parents)]
        found = zip(self._invariance.changes(dag), assumed.changeable, strict=True)
        return [each._replace(odds=np.where(may, each.odds, -np.inf)) for each, may in found]

    def _model(self, assumed: Assumed) -> LinearModel:
        assert self._linear
        return attrs.evolve(self._linear, drift=assumed.drift)

    def _drift(self, assumed: Assumed, dag: Pattern, found: list[Verdict]) -> Drift | None:
        """Curves that are taken for lines seem to drift too, so those are ruled out first."""
        if assumed.drift or (
            self.design.is_drifting(_odds(found))
            and (self.base.traits.general is None or self._invariance.is_drifting(dag))
        ):
            return self._model(assumed).likeliest_drift(dag) or assumed.drift
        return None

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


def _odds(found: list[Verdict]) -> Floats:
    return np.array([each.odds for each in found])


def _fixed(found: list[Verdict]) -> Assumed:
    """The changes that are likelier than not."""
    kinds = np.where(_odds(found) > 0, [each.kinds for each in found], SAME)
    return Assumed(False, kinds, np.array([each.offsets for each in found]) * (kinds == SHIFTED))
