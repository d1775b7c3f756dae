"""What time does to a table's columns, and taking it out of the numbers."""

from typing import Literal

import attrs
import numpy as np

from causalkit.arrays import Bools, Floats, Ints
from causalkit.data.dependence.autoregression import (
    ROWS_A_COEFFICIENT,
    Autoregression,
    has_levels,
    order_of,
    past_of,
)
from causalkit.data.dependence.evidence import (
    covariate_scores,
    drift_scores,
    in_any,
    in_several,
    nested_scores,
    squares,
    threshold,
)
from causalkit.data.dependence.features import Features
from causalkit.data.dependence.scales import by_wait
from causalkit.data.dependence.timeline import Timeline
from causalkit.data.dependence.trends import (
    OWN_TRENDS,
    UNIT_ROOT,
    TimePattern,
    keep_rising,
    shared_patterns,
)
from causalkit.data.groups import Projection, steady_within
from causalkit.data.limits import check_rows

MOST_LAGS = 12  # that "auto" tries: a year of months
_MOST_UNASKED = 4  # lags that are adjusted for when the user asks for none
_JUDGED_ROWS = 20_000  # enough to find a pattern that explains a thousandth of a column
_FEWEST_JUDGED = 10  # series, however long they are
_MOST_STRETCHES = 24  # of time, whose means stand for any trend that all series share
_CYCLES = (2, 3, 4, 5, 6, 7, 12, 14, 24)  # steps
# Two columns that the past leaves this share of have a correlation whose variance is a fifth above
# that of independent rows (Bartlett 1935).
_SLIGHT = 0.9
_EXACT = 1e-9  # the share of variance that rounding leaves


@attrs.define(eq=False)
class Series:
    """A model of the features, whose rows are in the order of `line`.

    Attributes:
        levels: Whether each series has means of its own.
        groups: Further groupings to adjust for.
        lags: How far back the past matters.
        serial: Whether any column depends on time, even too little to link it to another.
        patterns: The trends and seasons that columns share.
        own_trends: Whether each series has a slope of its own.
    """

    features: Features
    line: Timeline
    levels: bool
    groups: list[Ints]
    lags: int = 0
    serial: bool = False
    patterns: list[TimePattern] = attrs.Factory(list)
    own_trends: bool = False
    _calendar: Floats | None = None

    def spare_calendar(self) -> Ints:
        """The discrete columns that cycle exactly, as a weekend flag does.

        They keep whatever they explain, so only a season beyond that is taken out.
        """
        features, steps = self.features, self.line.position.round()
        cycling = np.zeros(len(features.source), dtype=bool)
        discrete = np.where(features.holes, np.nan, features.values)[:, ~features.smooth]
        for length in _CYCLES if discrete.size else ():
            if steps.max() >= 4 * length and len(steps) >= 6 * length:
                cycling[~features.smooth] |= steady_within(discrete, steps % length)
        self._calendar, self.features = features.values[:, cycling], features.only(~cycling)
        return np.setdiff1d(features.source[cycling], features.source[~cycling])

    def learn(self, asked: int | Literal["auto"], has_past: bool, of_subjects: bool) -> None:
        """Choose the lags, the patterns and whether levels are needed, each given the others."""
        self.lags = 1 if asked == "auto" else asked
        if of_subjects and self._has_room_for_trends() and self._trends_differ():
            self.levels = self.own_trends = True
        self.lags = self.lags or int(has_past and self._persists())
        check_rows(len(self.rows), f"rows with {self.lags} earlier ones of the same subject")
        if len(rows := self.rows) > _JUDGED_ROWS:  # at random, as an even stride may hide a season
            rows = np.sort(np.random.default_rng(0).choice(rows, _JUDGED_ROWS, replace=False))
        given = self._given(rows, self._past(rows))
        before = past_of(self._now(), rows, min(self.lags, 1))
        position, panel = self.line.position[rows], bool(self.line.series.any())
        self.patterns = shared_patterns(position, self._now(rows), before, given, panel)
        self.patterns += [OWN_TRENDS] * self.own_trends
        if asked == "auto" or (not asked and has_past):
            # Each lag costs a short series a row, so few are worth it unless they are asked for.
            length = len(self.line.order) // len(np.unique(self.line.series))
            most = MOST_LAGS if asked else min(_MOST_UNASKED, max(length // 5, 1))
            order = order_of(self.features.values, self.line, self._given_time, most)
            self.lags = max(order, int(bool(asked) or self._persists()))
        self.serial = bool(self.lags or self.patterns)
        if self.lags and not asked and not self._past_links():
            self.lags = 0
        if self.levels and not self.own_trends and self.lags and self._fits():
            rows = self.rows
            self.levels = has_levels(self._now(), self.line, rows, self.lags, self.time(rows))

    @property
    def rows(self) -> Ints:
        return self.line.reaching(self.lags)

    def time(self, rows: Ints) -> Floats:
        position = self.line.position[rows]
        return np.hstack([np.zeros((len(rows), 0)), *(x.features(position) for x in self.patterns)])

    def clocks(self) -> Bools:
        """The features that rise by the same amount at every step."""
        rows = np.arange(len(self.line.order))
        line = Projection(len(rows), [self.line.series], self.line.position[:, None])
        return self._exact(line, rows)

    def determined(self) -> Bools:
        """The features that the model leaves nothing of."""
        rows = self.rows
        return self._exact(self._given(rows, np.hstack([self.time(rows), self._past(rows)])), rows)

    def _exact(self, given: Projection, rows: Ints) -> Bools:
        left = squares(given.residuals(self._now(rows)))
        return np.asarray((left < _EXACT * len(rows)) & (len(rows) > given.rank + 2))

    def cleared(self, table: Floats, lagged: bool) -> tuple[list[Floats], float]:
        """The table's `rows` now and, if `lagged`, at each lag; and what a row is then worth.

        Trends and seasons are taken out of the smooth columns. So is the past, unless it is to be
        in the graph: then only the bias that the series' own means give its coefficients is.
        """
        rows, features = self.rows, self.features
        copies = [table[rows - lag] for lag in range(self.lags * lagged + 1)]
        columns, time, means = features.source[features.smooth], self.time(rows), self._given(rows)
        freedom, inflation = len(rows) - self._levels(rows).rank, 1.0
        spent = freedom - (len(rows) - self._given_time(rows).rank)
        if self.lags and (not lagged or (self.levels and self._fits())):
            past, fit = means.residuals(past_of(features.values, rows, self.lags)), self._fit(rows)
            shift = past @ (fit.bias if lagged else fit.slopes) * features.scale
            copies[0][:, columns] -= shift[:, features.smooth]
            inflation = fit.inflation
            if not lagged:
                spent += int(np.count_nonzero(fit.slopes[:, 0]))
                # Most of what follows a hole in a slow series is the part that was not seen.
                unknown = features.holes[rows - 1] & (fit.slopes.diagonal() > 0.5)
                copies[0][:, columns] += np.where(unknown[:, features.smooth], np.nan, 0)
        for copy in copies if self.patterns else ():
            copy[:, columns] = self._without(copy[:, columns], time, rows)
        if self.lags and not lagged and features.smooth.all():
            waits = self.line.position[rows] - self.line.position[rows - 1]
            copies[0][:, columns] = by_wait(copies[0][:, columns], means.widest, waits)
        return copies, (1 - spent / freedom) / inflation

    def expected(self, lagged: bool) -> Floats | None:
        """What the model predicts for those features that cannot have it subtracted."""
        rows = self.rows
        now, means = self._now(rows)[:, ~self.features.smooth], self._given(rows)
        if not now.size:
            return None
        covariates = self.time(rows)
        if self.lags and not lagged:
            past = self._past(rows)
            own = past_of(self._now()[:, ~self.features.smooth], rows, 1)
            covariates = np.hstack([covariates, past if past.size else own])
        left, basis = means.residuals(now), means.beyond(covariates)
        strong = covariate_scores(left, means, covariates) > threshold(now.shape[1])
        scores = basis @ (basis.T @ left[:, strong])
        if self.own_trends:
            scores = np.hstack([self._levels(rows).residuals(now) - left, scores])
        kept, chosen = Projection(len(rows), None), []
        for score in scores.T[:, :, None]:
            if squares(kept.residuals(score)) > 0.02 * squares(score):  # or others stand for it
                chosen.append(score)
                kept.add(score)
        return np.hstack(chosen) if chosen else None

    def _now(self, rows: Ints | slice = slice(None)) -> Floats:
        return self.features.values[rows]

    def _room(self) -> int:
        """How many lags of every column there are rows enough to regress on."""
        rows = self.rows
        series = np.count_nonzero(np.diff(self.line.series[rows]))
        freedom = len(rows) - (self.levels + self.own_trends) * series
        return int(freedom // (ROWS_A_COEFFICIENT * max(len(self.features.source), 1)))

    def _fits(self) -> bool:
        return self._room() >= self.lags

    def _past(self, rows: Ints) -> Floats:
        return past_of(self.features.values, rows, min(self.lags, self._room()))

    def _levels(self, rows: Ints, time: Floats | None = None) -> Projection:
        """The means, which stay in the columns. With `time`, each series' slope too."""
        groups = [self.line.series] * self.levels + self.groups
        given = Projection(len(rows), [each[rows] for each in groups], time=time)
        if self._calendar is not None and self._calendar.size:
            given.add(self._calendar[rows])
        return given

    def _given(self, rows: Ints, covariates: Floats | None = None) -> Projection:
        given = self._levels(rows, self.line.position[rows] if self.own_trends else None)
        if covariates is not None and covariates.size:
            given.add(covariates)
        return given

    def _has_room_for_trends(self) -> bool:
        """Whether a slope for each series leaves a third of what their means do."""
        sizes = np.bincount(self.line.series[self.rows])
        return len(sizes) > 1 and 3 * (sizes - 2).clip(0).sum() > (sizes - 1).clip(0).sum()

    def _trends_differ(self) -> bool:
        """Beyond the mean of each period or, where there are many, of each stretch of them."""
        line, smooth = self.line, self._now()[:, self.features.smooth]
        if not smooth.size:
            return False
        stretch = max(np.ptp(line.position) / _MOST_STRETCHES, 1)
        periods = (line.position / stretch).round().astype(np.int64)
        rows = np.flatnonzero(line.series <= max(line.series[:_JUDGED_ROWS][-1], _FEWEST_JUDGED))
        groups, time = [line.series[rows], periods[rows]], line.position[rows]
        shared = Projection(len(rows), groups, time[:, None])
        left = shared.residuals(smooth[rows])
        if keep_rising(left, line.series[rows]):
            return True
        # The F test sees fainter trends, but takes any memory for one.
        scores = nested_scores(left, shared, Projection(len(rows), groups, time=time))
        detrended = attrs.evolve(self, levels=True, own_trends=True)
        return in_several(scores) and not detrended._persists()

    def _given_time(self, rows: Ints) -> Projection:
        return self._given(rows, self.time(rows))

    def _own_fits(self, rows: Ints) -> list[Autoregression]:
        given = self._given_time(rows)
        return [Autoregression.of(x[:, None], self.line, rows, 1, given) for x in self._now().T]

    def _persists(self) -> bool:
        """Whether some column follows its own past."""
        rows = self.line.reaching(1)[:_JUDGED_ROWS]
        if len(rows) < 10:
            return False
        return in_any(np.abs([each.scores.item() for each in self._own_fits(rows)]), 2)

    def _past_links(self) -> bool:
        """Whether the past predicts two columns, and by enough to matter to a link."""
        rows = self.rows[:_JUDGED_ROWS]
        if not self._fits():
            return True
        given, past = self._given_time(rows), self._past(rows)
        left = given.residuals(self._now(rows))
        if not in_several(covariate_scores(left, given, past)):
            return False
        given.add(past)
        before, after = (x / np.sqrt(squares(x) + _EXACT) for x in (left, given.residuals(left)))
        moved = np.abs(before.T @ before - after.T @ after).max() * len(rows) ** 0.5
        kept = np.sort(squares(given.residuals(left)) / (squares(left) + _EXACT))[1]
        return bool(moved > 2 or kept < _SLIGHT)  # by two standard errors

    def drifts(self) -> bool:
        """Whether some column follows a line in time, beyond what a random walk would."""
        rows = self.line.reaching(1)[:_JUDGED_ROWS]
        given, line = self._given(rows, past_of(self._now(), rows, 1)), self.line.position[rows]
        left = given.residuals(self._now(rows))
        drift = drift_scores(self._now(rows), self._now(rows - 1))
        return in_any(np.maximum(covariate_scores(left, given, line[:, None], UNIT_ROOT), drift))

    def _fit(self, rows: Ints) -> Autoregression:
        """On the past of every column or, in a table too wide for that, of each column alone."""
        if self._fits():
            return Autoregression.of(
                self._now(), self.line, rows, self.lags, self._given_time(rows)
            )
        slopes = np.diag([each.slopes.item() for each in self._own_fits(rows)])
        return Autoregression(slopes, 0 * slopes, 0 * slopes, 1.0)

    def _without(self, values: Floats, time: Floats, rows: Ints) -> Floats:
        """Less their regression on `time` and on each series' slope, where they are seen."""
        holes = np.isnan(values)
        gappy = holes.any(axis=0)
        sets = [np.flatnonzero(~gappy), *np.flatnonzero(gappy & ~holes.all(axis=0))[:, None]]
        for columns in filter(len, sets):
            seen = np.flatnonzero(~holes[:, columns[0]])
            cells, at = np.ix_(seen, columns), rows[seen]
            kept, given = self._levels(at), self._given(at, time[seen])
            values[cells] -= kept.residuals(values[cells]) - given.residuals(values[cells])
        return values
