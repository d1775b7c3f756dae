"""Lagged copies of a table's columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from causalkit.arrays import Bools, Floats, Ints
from causalkit.data.limits import check_memory, check_names, check_rows
from causalkit.data.reading import Reading
from causalkit.errors import DataError


class Lagged(NamedTuple):
    values: Floats
    originals: dict[str, str]  # for each column of `values`, by name, the one that it copies
    tiers: tuple[tuple[str, ...], ...]  # oldest first
    rows: Ints  # of the table, that have enough earlier ones
    clocks: list[str]  # columns that only count time, and are left out


def lagged(
    values: Floats, names: Sequence[str], reading: Reading, subjects: Floats | None
) -> Lagged:
    """Add earlier values of each column, called name:1, name:2 and so on."""
    lags = reading.lags
    check_rows(max(len(values) - lags, 0), f"rows with {lags} earlier ones")
    check_memory(len(names) * (lags + 1))
    if subjects is not None and np.isnan(subjects).any():
        raise DataError("The subject column has empty cells, so the series cannot be told apart.")
    subjects = np.zeros(len(values)) if subjects is None else subjects
    history = _histories(subjects, lags)
    check_rows(len(history), f"rows with {lags} earlier ones of the same subject")
    fixed = steady_within(values, subjects)
    steps = np.subtract(values[history[:, 0]], values[history[:, 1]], dtype=float)
    clock = ~fixed & (np.ptp(steps, axis=0) <= 1e-6 * np.abs(steps[0]))  # single precision
    # A column that is fixed for each subject equals its own lags, and precedes the rest.
    wanted = [*((~fixed & ~clock, lag) for lag in range(lags + 1)), (fixed, 0)]
    tiers, parts = [], []
    originals: dict[str, str] = {}
    for mask, lag in wanted:
        copies = {
            at: name
            for at in np.flatnonzero(mask).tolist()
            if (name := f"{names[at]}:{lag}" if lag else names[at]) not in reading.exclude
        }
        if copies:
            tiers.append(tuple(copies.values()))
            parts.append(values[history[:, lag]].take(list(copies), axis=1))
            originals |= {name: names[at] for at, name in copies.items()}
    check_names([name for tier in tiers for name in tier])
    clocks = np.compress(clock, names).tolist()
    return Lagged(np.hstack(parts), originals, tuple(reversed(tiers)), history[:, 0], clocks)


def steady_within(values: Floats, groups: Floats) -> Bools:
    """Which columns never change within a group."""
    order = np.argsort(groups, kind="stable")
    starts = np.flatnonzero(np.r_[True, groups[order][1:] != groups[order][:-1]])
    steady = np.ones(values.shape[1], dtype=bool)
    for rows in np.split(order, starts[1:]):
        group = values[np.ix_(rows, np.flatnonzero(steady))]
        steady[steady] = ~(np.fmax.reduce(group) > np.fmin.reduce(group))
    return steady


def _histories(subjects: Floats, lags: int) -> Ints:
    """For each row that has `lags` earlier ones of its subject: it, the one before, and so on."""
    order = np.argsort(subjects, kind="stable")
    windows = np.lib.stride_tricks.sliding_window_view(order, lags + 1)[:, ::-1]
    windows = windows[subjects[windows[:, 0]] == subjects[windows[:, -1]]]
    in_table_order: Ints = windows[np.argsort(windows[:, 0])]
    return in_table_order
