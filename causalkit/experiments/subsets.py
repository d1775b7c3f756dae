"""Any scorer over several environments, by showing it each child's own rows.

A child is priced on the rows in which its mechanism holds, with any plain shift undone. Where it
changed in another way and kept its parents, that environment is priced apart.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import attrs
import numpy as np

from causalkit.algorithm import ScorerLike, bind
from causalkit.arrays import Bools, Floats, Ints
from causalkit.data.data import Data
from causalkit.errors import DataError, listed
from causalkit.experiments.design import Design
from causalkit.experiments.regression import CUT, SAME
from causalkit.graph.pattern import Pattern
from causalkit.kernels.compile import kernel
from causalkit.kernels.handles import Handles, price_by
from causalkit.parts.bound_scorer import BoundScorer
from causalkit.parts.compiled import Compiled

_FEWEST_ROWS = 20  # of an environment that can show parents of its own


class _Workspace(NamedTuple):
    scorers: Handles
    starts: Ints  # of each child in `routes`
    routes: Ints  # a child's scorers: the shared one first
    alone: Floats  # what the child costs by each with no parents


@attrs.frozen(slots=False, eq=False)
class Subsets:
    """Binds a scorer to parts of a table, each once."""

    data: Data
    design: Design
    given: ScorerLike
    _made: dict[object, BoundScorer] = attrs.Factory(dict)

    def scorer(self, kinds: Ints, shifts: Floats) -> Compiled:
        """With these changes, as [variable, environment]. `shifts` are in the table's units."""
        routes = [self._routes(child, kinds[child], shifts[child]) for child in range(self.data.p)]
        exact = _routed(routes)
        if all(each.screen is each for own in routes for each in own):
            return exact
        screen = _routed([[each.screen for each in own] for own in routes])
        return attrs.evolve(exact, screen=screen, slack=routes[0][0].traits.slack)

    def usual(self, kinds: Ints, most: float) -> Data:
        """At `most` so many rows in which nothing changed, or else of the largest environment."""
        table = self._table(self._holds(kinds.max(axis=0), np.zeros(kinds.shape[1])), {})
        return table.take(np.arange(0, table.row_count, max(table.row_count / most, 1)).astype(int))

    def _shared(self, child: int, kinds: Ints, shifts: Floats) -> BoundScorer:
        """The scorer on the rows in which a child's mechanism holds."""
        shared = self._holds(kinds, shifts)
        try:
            return self._bound(shared, {child: shifts} if shifts.any() else {})
        except DataError as error:
            apart = listed(np.compress(~shared, self.design.labels).tolist())
            name = self.data.names[child]
            raise DataError(
                f"Without the rows of {apart}, where {name!r} changes: {error}"
            ) from error

    def _holds(self, kinds: Ints, shifts: Floats) -> Bools:
        shared: Bools = (kinds == SAME) | (shifts != 0)
        if self.design.counts[shared].sum() < min(_FEWEST_ROWS, len(self.design.order) / 2):
            shared[-1] = True  # too little is left to price the parents by
        return shared

    def _routes(self, child: int, kinds: Ints, shifts: Floats) -> list[BoundScorer]:
        found, shared = [self._shared(child, kinds, shifts)], self._holds(kinds, shifts)
        for at in np.flatnonzero(~shared & (kinds != CUT) & (self.design.counts >= _FEWEST_ROWS)):
            with suppress(DataError):  # its rows cannot stand alone, so they say nothing
                found.append(self._bound(np.arange(len(kinds)) == at, {}))
        return found

    def _bound(self, chosen: Bools, shifts: Mapping[int, Floats]) -> BoundScorer:
        key = chosen.tobytes(), *((child, each.tobytes()) for child, each in shifts.items())
        if key not in self._made:
            self._made[key] = bind("scorer", self.given, self._table(chosen, shifts))
        return self._made[key]

    def _table(self, chosen: Bools, shifts: Mapping[int, Floats]) -> Data:
        """The rows of some environments, with some variables' shifts undone."""
        design, whole = self.design, self.data.values
        places = np.flatnonzero(chosen[design.codes])
        places = places[design.order[places].argsort()]
        values, rng = whole[rows := design.order[places]], np.random.default_rng(0)
        for child, each in shifts.items():
            values[:, child] -= each[design.codes[places]]
        # A column that is constant here can have no link here. Nor can noise, which all accept.
        for at in np.flatnonzero(~(np.fmax.reduce(values) > np.fmin.reduce(values))):
            distinct = np.unique(whole[~np.isnan(whole[:, at]), at])
            values[:, at] = rng.permutation(np.resize(rng.permutation(distinct), len(rows)))
        return self.data.pooled().take(rows).with_values(values)


def _routed(routes: Sequence[Sequence[BoundScorer]]) -> Compiled:
    parts = list(dict.fromkeys(each for own in routes for each in own))
    place, first = {each: at for at, each in enumerate(parts)}, routes[0][0]
    starts = np.cumsum([0, *map(len, routes)])
    flat = np.array([place[each] for own in routes for each in own])
    alone = np.array(
        [
            each.costs([v], [[]])[0] if at else 0.0
            for v, own in enumerate(routes)
            for at, each in enumerate(own)
        ]
    )

    def telling(dag: Pattern) -> list[bool]:
        said = {each: each.telling(dag) for each in dict.fromkeys(own[0] for own in routes)}
        return [bool(said[own[0]][child]) for child, own in enumerate(routes)]

    def misfit(child: int, parents: Ints) -> float:
        return routes[child][0].misfit(child, parents.tolist())

    def mechanism(_: Data, child: int, parents: Ints) -> object:
        return routes[child][0].mechanism(child, parents.tolist())

    by_moments = all(each.reads_moments for each in parts)
    return Compiled(
        kernel=_by_subsets,
        workspace=lambda scorers: _Workspace(scorers, starts, flat, alone),
        steps=sum(each.seconds for own in routes for each in own) * 1e9 / len(routes),
        parts=parts,
        kinds=("number",) if by_moments else ("number", "ordinal", "category"),
        needs_rows=True,
        directed=first.directed,
        telling=telling if first.traits.telling else None,
        grounds=lambda child, parents: routes[child][0].grounds(child, parents.tolist()),
        misfit=misfit if first.traits.misfit else None,
        edge_cost=first.traits.edge_cost,
        dag_cost=first.traits.dag_cost,
        mechanism=mechanism if first.traits.mechanism else None,
    )


@kernel
def _by_subsets(work: _Workspace, child: int, parents: Ints, toggles: Ints, costs: Floats) -> None:
    first = work.starts[child]
    for at in range(first, work.starts[child + 1]):
        price_by(work.scorers, work.routes[at], child, parents, toggles)
        for i in range(len(costs)):
            cost = work.scorers.costs[i]
            costs[i] = cost if at == first else costs[i] + min(cost - work.alone[at], 0.0)
