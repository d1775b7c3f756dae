"""From a table's rows as they were read to rows that a search may take as independent."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

import attrs
import numpy as np

from causalkit.arrays import Bools, Floats, Ints
from causalkit.data.cases import Cases, group_codes
from causalkit.data.dependence import notes
from causalkit.data.dependence.evidence import group_scores, in_any, in_several, wandering
from causalkit.data.dependence.features import Features
from causalkit.data.dependence.repeats import distinct_rows
from causalkit.data.dependence.timeline import Timeline
from causalkit.data.groups import Projection, compact, steady_within
from causalkit.data.limits import check_memory, check_names, check_rows
from causalkit.data.reading import Reading
from causalkit.data.structure import Dependence, Keys, Structure, copy_name
from causalkit.data.table import Levels
from causalkit.errors import DataError, listed

if TYPE_CHECKING:
    from causalkit.data.dependence.series import Series

FEWEST_CLUSTERS = 10  # subjects; with fewer, resamples take blocks of time, or rows
# If the subjects' means leave a smaller share of the rows, one row of each subject is worth more.
_LEAST_WITHIN = 0.25
_SHARPER = 0.8  # an estimate's variance within subjects over that without them, to be worth it
_MOST_DUMMY_CELLS = 20_000_000  # of a second grouping
_FEWEST_IN_ORDER, _GLANCE, _GLANCED_COLUMNS = 25, 200, 30  # to see if neighbouring rows are alike


@attrs.define(eq=False)
class Arrangement:
    """A table on its way to being `Data`. Each step narrows or rewrites it, and leaves a note."""

    reading: Reading
    names: tuple[str, ...]
    labelled: Mapping[str, Levels]
    cases: Cases
    keys: Keys
    notes: list[str] = attrs.Factory(list)
    left_out: dict[str, str] = attrs.Factory(dict)
    adjusted: dict[str, Ints] = attrs.Factory(dict)  # further groupings, by name
    originals: dict[str, str] = attrs.Factory(dict)  # of lagged copies
    used: set[str | None] = attrs.Factory(set)  # the keys that made a difference
    tiers: tuple[tuple[str, ...], ...] = ()
    structure: Structure = attrs.Factory(Structure)

    def take(self, rows: Ints) -> None:
        self.cases, self.keys = self.cases.take(rows, None), self.keys.take(rows)
        self.adjusted = {name: codes[rows] for name, codes in self.adjusted.items()}

    def drop_repeats(self) -> None:
        keys, environments, count = self.keys, self.cases.environments, len(self.cases)
        apart = [keys.subjects, keys.times, *self._groups()]
        apart += [environments.codes] if environments else []
        first = distinct_rows(self.cases.values(), [each for each in apart if each is not None])
        if first is not None:
            self.take(first)
            self.notes.append(notes.on_repeats(len(first), count))

    def allow_for_dependence(self) -> None:
        if self.keys.subjects is None and self.keys.times is None:
            return
        by_date = self._group_by_date()
        self._choose_subject()
        fixed = self._fixed()
        self._spread(fixed)
        judged = (~fixed | by_date) & ~np.isin(self.names, self.keys.time)
        features = Features.of(self.cases.values(), self.names, self.labelled, judged)
        levels = not by_date and self._differ(features.values, self.keys.subjects)
        levels |= self.keys.subject in self.reading.adjust
        if self._mostly_single() and (levels or fixed.any()) and not self.reading.lags:
            self._keep_one_each()
            return
        self._adjust_for_others(features)
        dependence = Dependence()
        if self.keys.times is not None and features.values.size:
            levels, dependence = self._follow_time(features, fixed, levels, by_date)
        elif self.reading.lags:
            raise DataError("No column differs between rows of the same subject: nothing can lag.")
        self._drop_left_out()
        if by_date:
            features = Features.of(self.cases.values(), self.names, self.labelled, ~self._fixed())
            levels = self._differ(features.values, self.keys.subjects)
        self._close(levels, dependence)

    def doubt_the_order(self) -> None:
        """With no time column, a series cannot be told from a sorted table. A note says so."""
        if self.keys.subjects is not None or self.keys.times is not None:
            return
        if len(self.cases) >= _FEWEST_IN_ORDER and not self.cases.environments:
            with np.errstate(all="ignore"):
                alike = np.flatnonzero(wandering(self.cases.values()[:_GLANCE, :_GLANCED_COLUMNS]))
            if len(alike) > 1:
                self.notes.append(notes.on_order([self.names[at] for at in alike]))

    # Subjects

    def _group_by_date(self) -> bool:
        """Where many rows share each date, and nothing else groups them, the date does."""
        keys = self.keys
        if keys.subjects is not None or keys.times is None or self.reading.lags:
            return False
        dates = group_codes(keys.times)
        if 1 - (dates.max() + 1) / len(dates) < _LEAST_WITHIN:
            return False
        self.keys = attrs.evolve(keys, subject=keys.time[0], subjects=dates)
        return True

    def _mostly_single(self) -> bool:
        if (subjects := self.keys.subjects) is None:
            return False
        return len(np.unique(subjects)) > (1 - _LEAST_WITHIN) * len(subjects)

    def _fixed(self) -> Bools:
        if self.keys.subjects is None or not np.ptp(self.keys.subjects):
            return np.zeros(len(self.names), dtype=bool)
        return steady_within(self.cases.values(), self.keys.subjects)

    def _spread(self, fixed: Bools) -> None:
        """A cell on any row of a subject stands for all its rows, as a first visit's does."""
        if self.keys.subjects is not None and self.cases.holes and fixed.any():
            values = self.cases.values().astype(float)
            known = np.full((self.keys.subjects.max() + 1, fixed.sum()), np.nan)
            np.fmax.at(known, self.keys.subjects, values[:, fixed])
            values[:, fixed] = known[self.keys.subjects]
            self.cases = self.cases.holding(values)

    def _groups(self) -> list[Ints]:
        return [*self.cases.all_groups, *self.adjusted.values()]

    def _differ(self, columns: Floats, codes: Ints | None) -> bool:
        if codes is None:
            return False
        # With lags, a level of its own would pass for a single column's memory.
        shown = in_any if self.reading.lags else in_several
        scores = group_scores(columns, codes, self._groups())
        if shown(scores) or not in_any(scores):
            return shown(scores)
        # One column's levels link it to no other, but taking them out may sharpen its links.
        given, column = Projection(len(codes), [codes]), columns[:, [scores.argmax()]]
        return bool(
            given.residuals(column).var() / column.var()
            < _SHARPER * (1 - given.rank / len(codes)) ** 2
        )

    def _choose_subject(self) -> None:
        """The identifier with most values is the subject, unless it is idle and another is not.

        Pupils may be numbered afresh in each school.
        """
        keys = self.keys
        if not keys.others or self.reading.subject or keys.times is not None or self._fixed().any():
            return
        everything = np.ones(len(self.names), dtype=bool)
        columns = Features.of(self.cases.values(), self.names, self.labelled, everything).values
        if not self._differ(columns, keys.subjects):
            for name, codes in keys.others.items():
                if self._differ(columns, codes):
                    others = {key: each for key, each in keys.others.items() if key != name}
                    self.keys = attrs.evolve(keys, subject=name, subjects=codes, others=others)
                    return

    def _keep_one_each(self) -> None:
        assert self.keys.subjects is not None
        count, first = len(self.cases), np.unique(self.keys.subjects, return_index=True)[1]
        self.take(np.sort(first))
        self.structure = Structure(self.keys.subject)
        self.used.add(self.keys.subject)
        self.notes.append(notes.on_first_rows(self.keys.subject, len(first), count))

    def _adjust_for_others(self, features: Features) -> None:
        """Identifiers that cut across the subjects, as raters do across the things they rate."""
        subjects = self.keys.subjects
        for name, codes in self.keys.others.items():
            if subjects is None or codes.max() * len(codes) > _MOST_DUMMY_CELLS:
                continue
            if in_several(group_scores(features.values, codes, [subjects, *self._groups()])):
                self.adjusted[name] = codes
                steady = steady_within(self.cases.values(), codes) & ~self._fixed()
                self._leave_out(
                    np.compress(steady, self.names).tolist(), f"constant within each {name!r}"
                )

    # Time

    def _timeline(self, by_date: bool) -> Timeline:
        keys, environments = self.keys, self.cases.environments
        assert keys.times is not None
        series = np.zeros(len(self.cases), np.int64)
        if keys.subjects is not None and not by_date:
            series = keys.subjects
        if environments:
            series = series * (environments.codes.max() + 1) + environments.codes
        line = Timeline.of(keys.times, compact(series), keys.dated)
        later = len(line.order) - len(np.unique(line.series))
        return line if self.reading.lags or 4 * len(line.reaching(1)) >= later else line.closed_up()

    def _follow_time(
        self, features: Features, fixed: Bools, levels: bool, by_date: bool
    ) -> tuple[bool, Dependence]:
        from causalkit.data.dependence.series import Series

        asked, line = self.reading.lags, self._timeline(by_date)
        features = features.take(line.order).bridged(line, line.series * levels)
        series = Series(features, line, levels, [each[line.order] for each in self._groups()])
        calendar = [self.names[at] for at in series.spare_calendar()]
        self.structure = Structure(calendar=tuple(calendar))
        self._leave_out(self._without(series, series.clocks()), "counts time")
        # Rows that share a time are in the table's own order, which may be that of an outcome.
        of_subjects = self.keys.subjects is not None and not by_date
        series.learn(asked, line.shared.mean() < 0.05, of_subjects)
        if not (series.lags or series.patterns):
            # A numeric time stays a variable, unless a wandering column would seem to follow it.
            if series.serial and not series.drifts():
                self._leave_out(self.keys.time, "a date or time")
            return series.levels, Dependence(clusters=self._blocks() if series.serial else None)
        self.used.update([*self.keys.time, self.keys.subject if series.lags else None])
        self.left_out |= {name: "a date or time" for name in self.keys.time if name in self.names}
        self._leave_out(
            self._without(series, series.determined()), "follows from the time or the past"
        )
        if asked:
            check_memory(len(self.names) * (series.lags + 1))
        table = self.cases.values()[line.order].astype(float)
        copies, worth = series.cleared(table, bool(asked))
        count, expected = len(self.cases), series.expected(bool(asked))
        self.take(line.order[series.rows])
        if asked:
            self._lag(copies, fixed, calendar)
        else:
            self.cases = self.cases.holding(copies[0])
        removed = [each.words for each in series.patterns]
        removed += [notes.PAST] if series.lags and not asked else []
        self.structure = attrs.evolve(self.structure, removed=tuple(dict.fromkeys(removed)))
        said = self.structure.removed, series.lags, len(self.cases), count
        self.notes += notes.on_time(self.reading, self.keys, *said)
        return series.levels, Dependence(None, self._blocks(), expected, worth, series.own_trends)

    def _blocks(self) -> Ints:
        """Each row's block of time. Blocks and their length both grow as the root of the rows."""
        assert self.keys.times is not None
        place = np.sort(self.keys.times).searchsorted(self.keys.times)
        return compact(place * max(round(len(place) ** 0.5), 2 * FEWEST_CLUSTERS) // len(place))

    def _without(self, series: "Series", which: Bools) -> list[str]:
        """Take out of the model the columns whose features are all among these, and name them."""
        source = series.features.source
        gone = np.setdiff1d(source[which], source[~which])
        series.features = series.features.only(~np.isin(source, gone))
        return [self.names[at] for at in gone]

    def _leave_out(self, names: Collection[str], reason: str) -> None:
        if new := [name for name in self.names if name in names and name not in self.left_out]:
            self.left_out |= dict.fromkeys(new, reason)
            self.notes.append(f"Left out ({reason}): {listed(new)}.")
        if len(self.left_out) == len(self.names):
            raise DataError(" ".join(["No column is left to search.", *self.notes]))

    def _drop_left_out(self, more: Sequence[str] = ()) -> None:
        gone = {*self.left_out, *self.reading.exclude, *more}
        names = [x for x in self.names if x not in gone and self.originals.get(x) not in gone]
        if len(names) < len(self.names):
            self.cases = self.cases.only(np.flatnonzero(np.isin(self.names, names)))
            self.names = tuple(names)

    def _lag(self, copies: list[Floats], fixed: Bools, calendar: list[str]) -> None:
        """A column that is fixed or cycles needs no copies. The first kind precedes the rest."""
        varying = [name for name, each in zip(self.names, fixed, strict=True) if not each]
        tiers = [[copy_name(name, lag) for name in varying] for lag in range(len(copies))]
        self.originals = {
            new: old for tier in tiers for new, old in zip(tier, varying, strict=True)
        }
        tiers.append([name for name, each in zip(self.names, fixed, strict=True) if each])
        check_names(names := tuple(name for tier in tiers for name in tier))
        values = np.hstack([*(each[:, ~fixed] for each in copies), copies[0][:, fixed]])
        self.names, self.cases = names, self.cases.holding(values)
        self._drop_left_out([copy_name(x, lag) for x in calendar for lag in range(1, len(copies))])
        kept = set(self.names)
        found = (tuple(name for name in tier if name in kept) for tier in reversed(tiers))
        self.tiers = tuple(filter(None, found))

    # The end

    def _close(self, levels: bool, dependence: Dependence) -> None:
        keys, cases = self.keys, self.cases
        check_rows(len(cases))
        fixed: tuple[str, ...] = ()
        if keys.subjects is not None and keys.subject:
            subjects = compact(keys.subjects)
            count = int(subjects.max()) + 1
            clusters = subjects if count >= FEWEST_CLUSTERS else dependence.clusters
            dependence = attrs.evolve(dependence, subjects=subjects, clusters=clusters)
            steady = self._fixed()
            fixed = tuple(
                name
                for name, each in zip(self.names, steady, strict=True)
                if each and (not self.tiers or name not in self.originals)
            )
            if levels and keys.subject not in self.reading.adjust:
                self.adjusted[keys.subject] = subjects
            said = notes.on_subjects(self.reading, keys.subject, count, [*self.adjusted], fixed)
            if note := " ".join(said):
                self.notes.append(note)
                self.used.update([keys.subject, *self.adjusted])
        if self.adjusted:
            cases = attrs.evolve(cases, groups=np.array(self._groups()), totals=None, spare=[])
        self.cases = attrs.evolve(
            cases, dependence=dependence, totals=None if fixed else cases.totals
        )
        time = tuple(name for name in keys.time if name not in self.names)
        self.structure = attrs.evolve(self.structure, subject=keys.subject, time=time, fixed=fixed)
