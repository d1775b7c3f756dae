"""What a row says of its far values: that all of it is wild, or that they are data after all."""

from math import log

import numpy as np

from causalkit.arrays import Bools, Floats, Ints
from causalkit.data.cleaning.wild import ENOUGH, SLIPS, wild_tail

# Lower odds will do for a row that is far beyond the next, and is ordinary once its slip is undone.
_ODDS, _GAP, _ORDINARY = log(10), 4.0, 0.75
_FAR = 3.5  # standard deviations, which a normal value passes once in 2,000 rows
MAD_TO_SD = 1.4826  # of a normal column
_LEEWAY = 4.0  # a factor on the move that a correlation predicts, as real relations bend
_MOST_COLUMNS = 40  # that are regressed on each other
_SAMPLE = 20_000  # rows, which fix a median or a correlation to within 1%


def wild_rows(values: Floats, share: float = 1.0) -> Ints:
    """The rows in which most cells are far out, and not because one of them carries the rest."""
    some = values[:: len(values) // _SAMPLE + 1]
    median = _medians(some)
    spread = _medians(np.abs(some - median))
    varying = np.flatnonzero(spread > 0)
    if len(varying) < 2:
        return np.zeros(0, dtype=np.int64)
    sizes = np.empty(len(values))
    for start in range(0, len(values), _SAMPLE):
        part = np.abs(values[start : start + _SAMPLE, varying] - median[varying]) / spread[varying]
        seen = np.count_nonzero(~np.isnan(part), axis=1)
        typical = np.expm1(np.nansum(np.log1p(part), axis=1) / seen)  # one cell hardly moves it
        sizes[start : start + _SAMPLE] = np.where(seen >= max(len(varying) / 2, 2), typical, np.nan)
    ordered = np.sort(sizes[np.isfinite(sizes)])
    count, odds = wild_tail(ordered, 1, share)
    if odds < ENOUGH and not (odds >= _ODDS and ordered[-count] > _GAP * ordered[-count - 1]):
        return np.zeros(0, dtype=np.int64)
    far = np.flatnonzero(sizes >= ordered[-count])
    if odds < ENOUGH:
        undone = values[np.ix_(far, varying)] / 10.0 ** SLIPS[:, None, None]
        ordinary = ~(np.abs(undone - median[varying]) > _FAR * MAD_TO_SD * spread[varying])
        if (ordinary.mean(axis=2).max(axis=0) < _ORDINARY).any():
            return np.zeros(0, dtype=np.int64)
    rest, scores = standard_scores(values, far, varying.tolist())
    outside = (scores < rest.min(axis=0)) | (scores > rest.max(axis=0))
    broad = np.count_nonzero(outside, axis=1) >= max(len(varying) / 3, 2)
    return np.compress(broad & [not _one_shock(rest, row) for row in scores], far)


def _medians(values: Floats) -> Floats:
    """Of each column's values, leaving out holes. An empty column has NaN."""
    middle = np.count_nonzero(~np.isnan(values), axis=0) // 2
    medians: Floats = np.sort(values, axis=0)[middle, np.arange(values.shape[1])]
    return medians.astype(float)


def standard_scores(values: Floats, rows: Ints, columns: list[int]) -> tuple[Floats, Floats]:
    """Some of the other rows, and these, by the mean and spread of the others. A hole is 0."""
    some = np.setdiff1d(np.arange(0, len(values), len(values) // _SAMPLE + 1), rows)
    rest, own = (values[at][:, columns].astype(float) for at in (some, rows))
    seen = np.count_nonzero(~np.isnan(rest), axis=0)
    mean = np.nansum(rest, axis=0) / seen
    sd = np.sqrt(np.nansum(np.square(rest - mean), axis=0) / seen)
    others, these = (np.nan_to_num((part - mean) / sd, posinf=0, neginf=0) for part in (rest, own))
    return others, these


def borne_out(rest: Floats, row: Floats, at: int) -> bool:
    """Whether a column that moves with column `at` is far out too, about where it should be.

    Both arguments are standard scores.
    """
    others = np.flatnonzero(np.abs(row) > _FAR)
    others = others[others != at]
    correlation = rest[:, at] @ rest[:, others] / len(rest)
    linked = np.abs(correlation) > _FAR / len(rest) ** 0.5
    sizes = row[others][linked] / row[at]
    shares = np.array([sizes, 1 / sizes]) / correlation[linked]  # whichever is the cause
    return bool(((shares > 1 / _LEEWAY) & (shares < _LEEWAY)).any())


def in_a_run(column: Floats, rows: Ints) -> Bools:
    """Which of these cells the row before or after bears out, as when an instrument warms up."""
    beside = np.column_stack([column, np.r_[np.nan, column[:-1]], np.r_[column[1:], np.nan]])
    near = np.unique(np.clip(np.r_[rows - 1, rows, rows + 1], 0, len(column) - 1))
    rest, scores = standard_scores(beside, near, [0, 1, 2])
    return np.array([borne_out(rest, row, 0) for row in scores[np.searchsorted(near, rows)]], bool)


def _one_shock(rest: Floats, row: Floats) -> bool:
    """Whether one far cell, with the ordinary ones, predicts all the other far cells of a row.

    It does if a cause took a far value and its effects followed. In a row that was multiplied, the
    noise of every cell was multiplied too.
    """
    kept = np.argsort(-np.abs(row))[: min(_MOST_COLUMNS, len(rest) // 3)]
    rest, row = rest[:, kept], row[kept]
    precision = np.linalg.inv(rest.T @ rest / len(rest) + 1e-6 * np.eye(len(kept)))
    pull, far = precision @ row, np.flatnonzero(np.abs(row) > _FAR)
    for cause in far if len(far) > 1 else ():
        effects = far[far != cause]
        misfit = pull[effects] @ np.linalg.solve(precision[np.ix_(effects, effects)], pull[effects])
        leverage = (row @ pull - misfit) / len(rest)  # far out, the fitted slopes err too
        if misfit < _chi_square_999(len(effects)) * (1 + leverage) / (1 - len(kept) / len(rest)):
            return True
    return False


def _chi_square_999(freedom: int) -> float:
    """Its 99.9th percentile, by Wilson and Hilferty's cube."""
    return float(freedom * (1 - 2 / (9 * freedom) + 3.09 * (2 / (9 * freedom)) ** 0.5) ** 3)
