"""The trends, seasons and shifts that several columns share, and each subject's own trend."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.dependence.evidence import (
    covariate_scores,
    drift_scores,
    f_scores,
    in_several,
    squares,
    threshold,
)
from causalkit.data.groups import Projection, compact, group_means

TREND, SEASON, SHIFT, PERIODS = "a trend", "a season", "a shift", "each period's mean"
_ROWS_A_TERM = 10  # so that no one pattern costs over a tenth of the rows
_SEASONS = (4, 5, 6, 7, 12, 24)  # quarters, working weeks, weeks, months and hours
_MOST_WAVES, _MOST_SHIFTS = 8, 4
_SPANS = 8  # of a series: few enough that a slow trend shows between their means
_MANY_SERIES = 30  # from here, the spread among series gives a standard error
# A series with this much memory may be a random walk, which smooth curves fit by chance: their F
# statistic is then about 4, where it would be 1 (Dickey and Fuller 1981; Phillips 1998).
_WANDERING, UNIT_ROOT = 0.85, 4.0
_MOST_PERIODS = 200  # each is a dummy. Past this many, smooth curves must do
_FEWEST_STEPS, _MOST_STEPS = 24, 2**18  # of a periodogram


class TimePattern(NamedTuple):
    """Features of time, given in steps."""

    words: str
    features: Callable[[Floats], Floats]


# It has no features, since a `Projection` holds the slopes.
OWN_TRENDS = TimePattern("each subject's own trend", lambda position: np.zeros((len(position), 0)))


def keep_rising(columns: Floats, series: Ints) -> bool:
    """Whether a series that rises early also rises late. Rows are by series, and then by time.

    Each series is cut into spans. Its rises between their means, if they share no span, are
    uncorrelated in noise and in a random walk, and opposed in a series that returns to its level.
    """
    series = compact(series)
    sizes = np.bincount(series)
    spans, place = np.minimum(sizes, _SPANS), np.arange(len(series)) - series.searchsorted(series)
    span = series * _SPANS + place * spans[series] // sizes[series]
    means = np.full((len(sizes) * _SPANS, columns.shape[1]), np.nan)
    means[np.unique(span)] = group_means(columns, compact(span))
    rises = np.nan_to_num(np.diff(means.reshape(len(sizes), _SPANS, -1), axis=1))
    rises /= np.sqrt(np.square(rises).sum(axis=(0, 1))) + 1e-300
    early, late = np.triu_indices(_SPANS - 1, 2)
    pairs = (rises[:, a] * rises[:, b] for a, b in zip(early, late, strict=True))
    products = sum(pairs) if len(sizes) >= _MANY_SERIES else np.vstack([*pairs])
    products = np.column_stack([products, np.sum(products, axis=1)])
    *each, together = products.sum(axis=0) / np.sqrt(squares(products) + 1e-300)
    return len(each) > 1 and (in_several(np.array(each)) or together > threshold(1))


def shared_patterns(
    position: Floats, columns: Floats, before: Floats, given: Projection, panel: bool
) -> list[TimePattern]:
    """Forward selection. `given` holds the subjects and the past, and gains what is chosen.

    `before` has the columns one step earlier, if their past matters. A `panel` has several series.
    """
    chosen, left = [], given.residuals(columns)
    plain = Projection(len(position), [given.widest])

    def take(pattern: TimePattern) -> None:
        nonlocal left
        chosen.append(pattern)
        for each in (given, plain):
            each.add(pattern.features(position))
        left = given.residuals(columns)

    def adopt(pattern: TimePattern, tries: float = 1, smooth: bool = True) -> bool:
        features = pattern.features(position)
        if features.shape[1] > max(len(position) / _ROWS_A_TERM, 1):
            return False
        scores = covariate_scores(left, given, features)
        if before.size and in_several(scores, tries):
            now, then = plain.residuals(columns), plain.residuals(before)
            wanders = smooth and ((now * then).sum(axis=0) > _WANDERING * squares(then)).any()
            inflation = UNIT_ROOT if wanders else 1.0  # the columns that it drives wander too
            scores = np.minimum(
                covariate_scores(left, given, features, inflation),
                _given_own_past(now, then, plain, features, inflation),
            )
        if found := in_several(scores, tries):
            take(pattern)
        return found

    start, span = position.min(), max(np.ptp(position), 1)
    # Given its past, a series that drifts shows no trend. Yet it would stand in for the time.
    if before.size and in_several(drift_scores(columns, before)):
        take(TimePattern(TREND, partial(_curves, start, span, 1)))
    periods = np.unique(position.round())
    if panel and len(periods) <= min(_MOST_PERIODS, len(position) / _ROWS_A_TERM):
        adopt(TimePattern(TREND, partial(_curves, start, span, 1)))
        adopt(TimePattern(PERIODS, partial(_dummies, periods, np.inf)), smooth=False)
        return chosen
    for size in (1, 3):
        adopt(TimePattern(TREND, partial(_curves, start, span, size)))
    for _ in range(_MOST_WAVES if _FEWEST_STEPS <= span < _MOST_STEPS else 0):
        if not adopt(TimePattern(SEASON, partial(_wave, _peak(position - start, left))), span):
            break
    for _ in range(_MOST_SHIFTS):
        if not adopt(TimePattern(SHIFT, partial(_step, _break(position, left))), span):
            break
    for length in _SEASONS:
        if span >= 3 * length:
            levels = np.arange(length, dtype=float)
            adopt(TimePattern(SEASON, partial(_dummies, levels, length)), smooth=False)
    for size in (8, 16, 32, 64):
        adopt(TimePattern(TREND, partial(_curves, start, span, size)))
    return chosen


def _given_own_past(
    now: Floats, then: Floats, given: Projection, features: Floats, inflation: float
) -> Floats:
    """The evidence for the features when each column is regressed on its own past alone."""
    basis, total = given.beyond(features), _unexplained(now, then)
    left = _unexplained(now - basis @ (basis.T @ now), then - basis @ (basis.T @ then))
    explained = np.maximum(total - left, 0) / inflation
    return f_scores(explained, basis.shape[1], left + explained, len(now) - given.rank - 1)


def _unexplained(now: Floats, then: Floats) -> Floats:
    return np.asarray(squares(now) - (now * then).sum(axis=0) ** 2 / (squares(then) + 1e-9))


def _step(start: float, position: Floats) -> Floats:
    return np.asarray(position[:, None] > start, dtype=float)


def _break(position: Floats, left: Floats) -> float:
    """The time after which the columns' means differ most from before (Page 1955)."""
    order, n = np.argsort(position, kind="stable"), len(position)
    sums, counts = left[order].cumsum(axis=0)[:-1], np.arange(1, n)
    gains = (sums**2 / (squares(left) + 1e-9)).sum(axis=1) / (counts * (n - counts))
    return float(position[order[gains.argmax()]])


def _curves(start: float, span: float, size: int, position: Floats) -> Floats:
    """Up to a cubic, and then ever faster cosines."""
    share = ((position - start) / span)[:, None]
    powers = (2 * share - 1) ** np.arange(1, min(size, 3) + 1)
    return np.hstack([powers, np.cos(np.pi * share * np.arange(4, size + 1))])


def _dummies(levels: Floats, length: float, position: Floats) -> Floats:
    return np.asarray(position.round()[:, None] % length == levels[1:], dtype=float)


def _wave(frequency: float, position: Floats) -> Floats:
    """A sinusoid, with the terms that correct a small error in its frequency."""
    angle = 2 * np.pi * frequency * position
    wave = np.column_stack([np.sin(angle), np.cos(angle)])
    return np.hstack([wave, wave * position[:, None]])


def _peak(position: Floats, left: Floats) -> float:
    """The frequency, of three cycles or more, at which the periodograms add up to most."""
    steps, pad = position.round().astype(np.int64), 4
    size = pad << int(steps.max() + 4).bit_length()
    power = np.zeros(size // 2 + 1)
    for column, total in zip(left.T, squares(left), strict=True):
        power += np.abs(np.fft.rfft(np.bincount(steps, column), size)) ** 2 / max(total, 1e-9)
    power[: int(3 * size / (steps.max() + 1))] = 0
    at = min(max(int(power.argmax()), 1), len(power) - 2)
    before, top, after = power[at - 1 : at + 2]
    bend = before - 2 * top + after
    return float(at + (np.clip((before - after) / (2 * bend), -1, 1) if bend < 0 else 0)) / size
