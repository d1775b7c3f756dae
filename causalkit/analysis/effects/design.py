"""The features of every variable that some plan adjusts for, side by side."""

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import islice

import attrs
import numpy as np

from causalkit.analysis.effects.features import LINE, Term, basis_of, product, side_by_side
from causalkit.analysis.effects.imputation import filling_count, fillings
from causalkit.analysis.effects.question import Question
from causalkit.arrays import Bools, Floats, Ints
from causalkit.data.data import Data
from causalkit.data.groups import adjusted
from causalkit.errors import DataError

_MOST_DUMMIES = 50  # groups that get a column each; more are taken out by their means
_MOST_LEVELS = 8  # of an outcome in one multinomial logit; the cost grows as their cube
_MOST_SHARED = 40  # features of a table whose holes are filled once for all questions
_FEWEST_ROWS = 4
_NEARLY_ALL = 0.98  # of the rows; if so many are complete, filling the rest is not worth its time


@attrs.frozen(slots=False, eq=False)
class Design:
    """A regression of the outcome on the cause, on `variables` and on any further `terms`."""

    data: Data
    question: Question
    variables: tuple[int, ...]
    terms: tuple[Term, ...] = ()

    @cached_property
    def _blocks(self) -> dict[Term, Floats]:
        lines = [((at, LINE),) for at in (self.question.x, *self.variables)]
        return {term: self.block(term) for term in (*lines, *self.terms)}

    def block(self, term: Term, cause: Floats | None = None) -> Floats:
        """A term's features, with the cause as it is or at other values."""
        data, x = self.data, self.question.x
        return product(
            [basis_of(data, at).block(grade, cause if at == x else None) for at, grade in term]
        )

    @cached_property
    def _fixed(self) -> Floats:
        return self.data.view(group_dummies)

    @cached_property
    def _places(self) -> list[tuple[frozenset[int], list[int]]]:
        """The variables that each term needs besides the cause, and its columns."""
        found, start = [(frozenset[int](), list(range(self._fixed.shape[1])))], self._fixed.shape[1]
        for term, block in self._blocks.items():
            needs = frozenset(at for at, _ in term) - {self.question.x}
            found.append((needs, list(range(start, start := start + block.shape[1]))))
        return found

    def columns(self, given: Collection[int]) -> Ints:
        """Those of the regression that adjusts for some of the variables."""
        held = set(given)
        return np.array([at for needs, own in self._places if needs <= held for at in own])

    @cached_property
    def absorbed(self) -> int:
        """The number of groups that are taken out by their means."""
        groups = self.data.adjusted_for
        count = 0 if groups is None else int(groups.max(axis=1).sum())
        return count if count > _MOST_DUMMIES else 0

    @cached_property
    def classes(self) -> tuple[float, ...]:
        """The outcome's values that a logit tells from the rest. None for least squares."""
        few, levels = basis_of(self.data, self.question.y).few, self.question.levels
        if self.absorbed or (not levels and len(few) != 2) or len(few) < 2:
            return ()
        if len(few) <= _MOST_LEVELS and (len(levels) > 1 or self._y_name in self.data.unordered):
            return few[1:]
        return () if len(levels) > 1 else levels or few[1:]

    @cached_property
    def readout(self) -> Floats:
        """[column of the outcome, level]: what turns its changes into those that were asked for."""
        basis, levels = basis_of(self.data, self.question.y), self.question.levels
        if not self.classes:
            return np.eye(len(levels) or 1)
        if not levels:
            return np.array([[basis.few[1] - basis.few[0]]])
        own = np.equal.outer(self.classes, levels).astype(float)
        return np.asarray(own - np.equal(levels, basis.few[0]) * ~own.any(axis=0))

    @property
    def _y_name(self) -> str:
        return self.data.names[self.question.y]

    @cached_property
    def _outcome(self) -> Floats:
        values = basis_of(self.data, self.question.y).values[:, None]
        if levels := self.classes or self.question.levels:
            return np.where(np.isnan(values), np.nan, values == np.array(levels))
        return values

    @cached_property
    def _features(self) -> Floats:
        return side_by_side([self._fixed, *self._blocks.values()])

    @cached_property
    def _incomplete(self) -> Bools:
        everything = self.question.x, self.question.y, *self.variables
        found = np.zeros(self.data.row_count, dtype=bool)
        for at in self.data.view(_with_holes).intersection(everything):
            found |= basis_of(self.data, at).holes
        return found

    @cached_property
    def rows(self) -> Bools:
        """Those that the regression uses."""
        x, y = (basis_of(self.data, at).holes for at in (self.question.x, self.question.y))
        rows = ~y if self.classes or self.question.levels else np.ones(len(y), dtype=bool)
        if self.absorbed or np.count_nonzero(~self._incomplete) >= _NEARLY_ALL * np.count_nonzero(
            rows
        ):
            rows = ~self._incomplete
        if (both := np.count_nonzero(rows & ~(x | y))) < _FEWEST_ROWS:
            names = f"{self.data.names[self.question.x]!r} and {self._y_name!r}"
            raise DataError(f"Only {both} usable rows have both {names}: too few.")
        return rows

    @cached_property
    def filling_count(self) -> int:
        """How many times `filled` fills the holes in `rows`: 0 if there are none."""
        share = np.count_nonzero(self._incomplete & self.rows) / np.count_nonzero(self.rows)
        return filling_count(share) if share else 0

    def filled(self) -> Iterator[tuple[Floats, Floats]]:
        """The features and the outcome in `rows`: once, or once for each filling of their holes."""
        if not self.filling_count:
            features, outcome = (among(each, self.rows) for each in (self._features, self._outcome))
            yield self.within_groups(features), self.within_groups(outcome)
            return
        shared = None if self.terms else self.data.view(_filled_table)
        every = self._filled_alone() if shared is None else self._filled_from(*shared)
        for both in islice(every, self.filling_count):
            features, outcome = np.hsplit(among(both, self.rows), [self._features.shape[1]])
            yield features, outcome

    def within_groups(self, columns: Floats) -> Floats:
        if not self.absorbed or (groups := self.data.adjusted_for) is None:
            return columns
        return adjusted(columns, groups[:, self.rows])

    @cached_property
    def _own_fillings(self) -> list[Floats]:
        return fillings(np.hstack([self._features, self._outcome]))

    def _filled_alone(self) -> Iterator[Floats]:
        both = np.hstack([self._features, self._outcome])
        holes = np.nonzero(np.isnan(both))
        for cells in self._own_fillings:
            both[holes] = cells
            yield both

    def _filled_from(self, table: Floats, starts: Ints, drawn: list[Floats]) -> Iterator[Floats]:
        y, order = basis_of(self.data, self.question.y), (self.question.x, *self.variables)
        table, holes = table.copy(order="F"), np.nonzero(np.isnan(table))
        for cells in drawn:
            table[holes], outcome = cells, self._outcome
            if not (self.classes or self.question.levels):
                outcome = table[:, starts[self.question.y], None] * y.spread + y.centre
            blocks = (table[:, starts[at] : starts[at + 1]] for at in order)
            yield side_by_side([self._fixed, *blocks, outcome])

    @cached_property
    def moved(self) -> tuple[Ints, Floats, Bools]:
        """The cause's columns, their values [setting, row, column], and the rows that have them."""
        x, basis = self.question.x, basis_of(self.data, self.question.x)
        own = [any(at == x for at, _ in term) for term in self._blocks]
        places = [at for mine, (_, at) in zip(own, self._places[1:], strict=True) if mine]
        terms = [term for mine, term in zip(own, self._blocks, strict=True) if mine]
        settings = [each.applied(basis.values) for each in self.question.settings]
        if self.data.levels[self.data.names[x]]:  # the top level has no step above it
            top = len(self.data.levels[self.data.names[x]]) - 1
            settings = [np.where(values > top, np.nan, values) for values in settings]
        columns = np.concatenate(places)
        blocks = np.empty((len(settings), len(columns), len(self.rows))).transpose(0, 2, 1)
        for block, values in zip(blocks, settings, strict=True):
            start = 0
            for part in (self.block(term, values) for term in terms):
                block[:, start : (start := start + part.shape[1])] = part
        defined = ~np.isnan(blocks).any(axis=(0, 2)) & self.rows
        if not defined.any():
            raise DataError(f"No row has all the values that moving {self.data.names[x]!r} needs.")
        return columns, blocks if defined.all() else blocks[:, defined], defined[self.rows]

    def over(self, variables: Collection[int]) -> "Design":
        """The design for these variables, and for any that its terms need."""
        needed = {at for term in self.terms for at, _ in term} - {self.question.x}
        wanted = tuple(sorted(needed.union(variables)))
        return self if wanted == self.variables else attrs.evolve(self, variables=wanted)


def among(columns: Floats, rows: Bools) -> Floats:
    """Those rows, with no copy if they are all."""
    return columns if rows.all() else columns.T.compress(rows, axis=1).T


def group_dummies(data: Data) -> Floats:
    """A constant, and a dummy for each group that the table is adjusted for if they are few.

    So is what time predicts for the discrete variables, which could not be subtracted from them.
    """
    groups, expected = data.adjusted_for, data.dependence.expected
    given = [np.ones((data.row_count, 1)), *([] if expected is None else [expected])]
    if groups is not None and groups.max(axis=1).sum() <= _MOST_DUMMIES:
        given += [codes[:, None] == np.arange(1, codes.max() + 1) for codes in groups]
    return np.hstack(given)


def _with_holes(data: Data) -> set[int]:
    return set(np.flatnonzero(np.isnan(data.values).any(axis=0)).tolist())


def _filled_table(data: Data) -> tuple[Floats, Ints, list[Floats]] | None:
    """A narrow table is filled whole, so that every column helps to predict the holes."""
    if data.p > _MOST_SHARED:
        return None
    blocks = [basis_of(data, at).block(LINE) for at in range(data.p)]
    features = np.hstack([*blocks, data.view(group_dummies)])
    if features.shape[1] > min(2 * _MOST_SHARED, data.row_count / 15):
        return None
    return features, np.cumsum([0, *(each.shape[1] for each in blocks)]), fillings(features)
