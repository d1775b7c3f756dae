"""Finding the column that groups the rows, and those that order them."""

from collections.abc import Collection, Iterator, Mapping
from itertools import chain, product

import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data import names
from causalkit.data.cases import group_codes
from causalkit.data.columns.scan import Columns
from causalkit.data.columns.times import Clock, clocks
from causalkit.data.dates import LEAST_WORD
from causalkit.data.dependence.timeline import Timeline
from causalkit.data.groups import Projection
from causalkit.data.reading import option
from causalkit.data.structure import Keys
from causalkit.errors import DataError, listed

_LONG = 30  # rows of a series, from which its label is no mere category
_MOST_TIED = 0.02  # the share of rows that may share a time, as where summer time ends
_GLANCE = 500  # rows


def find_keys(columns: Columns, dates: Collection[str], unused: Mapping[str, str]) -> Keys:
    """`dates` are the columns known to hold them, and `unused` says why each one is left out."""
    reading, table = columns.reading, columns.table
    taken = {*reading.typed, *reading.environment_columns, *reading.keys}
    taken.update(name for name in reading.columns if name not in unused and not reading.lags)
    free = [name for name in (*table.index, *columns.names) if name not in taken]
    if reading.adjusts_text and not reading.lags:  # as in the results of format 1
        free = []
    groupings = dict(_identifiers(columns, free, unused))
    ranked = sorted(groupings, key=lambda name: (-groupings[name].max(), name))
    if reading.subject:
        groupings[reading.subject] = _codes(columns.named(reading.subject))
    subject = reading.subject or next(iter(ranked), None)
    guessed = [name for name in free if name not in reading.adjust]
    if reading.environment and not reading.lags:  # what changes in time there is the experiment
        guessed = []
    found = list(clocks(columns, guessed, [*table.dated, *dates]))
    clock, series = _time_and_series(
        columns, found, [reading.subject] if reading.subject else ranked, free
    )
    if subject := series or subject:
        groupings.setdefault(subject, _codes(columns.named(subject)))
    subjects = groupings.pop(subject) if subject else None
    if reading.lags and subject and np.isnan(columns.named(subject)).any():
        raise DataError(f"The subject {subject!r} has empty cells, so its series are not known.")
    if clock is None:
        times = _row_numbers(columns, subjects) if reading.lags else None
        return Keys(subject, subjects, (), times, False, groupings)
    others = {name: codes for name, codes in groupings.items() if name not in clock.names}
    return Keys(subject, subjects, clock.names, clock.times, clock.dated, others)


def _codes(cells: Floats) -> Ints:
    """Groups numbered from 0. A row with an empty cell is a group of its own."""
    return np.unique(cells, return_inverse=True, equal_nan=False)[1].astype(np.int64, copy=False)


def _identifiers(
    columns: Columns, free: list[str], unused: Mapping[str, str]
) -> Iterator[tuple[str, Ints]]:
    """The columns that name groups, by their names, and have some group of several rows."""
    for name in free:
        is_variable = name not in unused and name not in columns.table.index
        named = names.is_identifier(name) or names.GROUP.fullmatch(name)
        crowded = unused.get(name, "").startswith("text")  # too many values for a category
        if not (named or crowded) or (name in columns.reading.adjust and not columns.reading.lags):
            continue
        cells = columns.named(name)
        if (np.diff(cells) > 0).all() or np.isnan(cells).mean() > 0.5 or (cells % 1 > 0).any():
            continue
        count = (codes := _codes(cells)).max() + 1
        few = is_variable and count <= (2 if names.PERSON.fullmatch(name) else names.FEW_IDENTITIES)
        if not 1 < count < len(cells) or (few and not columns.reading.lags):
            continue
        worded = name in columns.names and columns.names.index(name) in columns.scan.words
        if worded and is_variable and not (names.is_identifier(name) or columns.reading.lags):
            continue  # a category, which may be a cause
        if columns.reading.lags and 2 * count > len(cells):
            continue
        if names.is_identifier(name) or worded or not _is_an_amount(columns, name, codes):
            yield name, codes


def _is_an_amount(columns: Columns, name: str, codes: Ints) -> bool:
    """Whether the numbers are no mere labels, as with years of school.

    The sizes of groups then rise to a peak and fall, and the other columns follow the numbers.
    """
    others = [at for at, each in enumerate(columns.names) if each != name][:50]
    values = columns.values[:, others].astype(float)
    values = values[:, np.isfinite(values).all(axis=0) & (np.abs(values).max(axis=0) < 1e15)]
    values = values[:, np.ptp(values, axis=0) > 0]
    if codes.max() > 40 or codes.max() <= 4 or not values.size:
        return False
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    curve = np.vander(codes / codes.max(), 3)
    smooth, whole = (
        values.size - np.square(each.residuals(values)).sum()
        for each in (Projection(len(codes), None, curve), Projection(len(codes), [codes]))
    )
    chance = codes.max() * values.shape[1]
    return bool(2 * (smooth - 2 * values.shape[1]) > whole - chance and 4 * smooth > chance)


def _time_and_series(
    columns: Columns, found: list[Clock], likely: list[str], free: list[str]
) -> tuple[Clock | None, str | None]:
    """The first clock that gives each row of a series its own time, and what tells them apart."""
    reading = columns.reading
    named: list[str | None] = [*likely] if reading.subject else [*likely, None]
    guessed = (
        (x, label) for x in found if not reading.subject for label in _labels(columns, x, free)
    )
    for clock, label in chain(product(found, named), guessed):
        if label not in clock.names and _is_series(columns, clock, label):
            return clock, label
    sure = next((clock for clock in found if clock.sure), None)
    if sure and reading.lags:
        raise DataError(
            f"Several rows of one series have the same {listed(sure.names)}, so lags cannot follow "
            f"it. Name the column that tells series apart with {option('subject')}, or another "
            f"time with {option('time')}. To take the rows in their order, --exclude it."
        )
    return sure, None


def _is_series(columns: Columns, clock: Clock, label: str | None) -> bool:
    series = np.zeros(len(clock.times), np.int64)
    if label:
        series = _codes(columns.named(label))
    if columns.reading.environment:
        environments = group_codes(columns.named(columns.reading.environment))
        series = series * (environments.max() + 1) + environments
    line = Timeline.of(clock.times, series, clock.dated)
    if line.shared.mean() > _MOST_TIED:
        return False
    rows = len(line.order) / len(np.unique(series))
    # A measurement that happens to be called time is uneven, and differs between subjects.
    even = np.count_nonzero(line.run) >= 0.4 * len(line.order) * (1 - 1 / rows) > 0
    visits = label is not None and len(np.unique(line.position)) <= 2 * rows
    return bool(clock.sure or even or visits)


def _labels(columns: Columns, clock: Clock, free: list[str]) -> list[str]:
    """The columns that may tell series apart by their values: with the times, they fill a grid."""
    n, steps, counts = len(clock.times), len(np.unique(clock.times)), {}
    for name in free if steps < 0.75 * n else ():
        cells = columns.named(name)
        if name in clock.names or (cells[:_GLANCE] % 1).any() or names.TIME.fullmatch(name):
            continue
        count = len(np.unique(cells))
        named = names.is_identifier(name) or names.GROUP.fullmatch(name) or columns.reading.lags
        fills = 2 * count <= n and count * steps <= 5 * n
        if fills and (named or count > names.FEW_IDENTITIES or n >= _LONG * count):
            counts[name] = count
    return sorted(counts, key=lambda name: (counts[name], name))


def _row_numbers(columns: Columns, subjects: Ints | None) -> Floats:
    """Each row's place in its series. Line numbers and row labels show where rows are gone."""
    n, places = len(columns.values), np.asarray(columns.places, dtype=float)
    texts = (word for each in columns.scan.words.values() for word in each.codes)
    if (np.diff(places) < 1).any() or any("\n" in word for word in texts):
        places = np.arange(n, dtype=float)
    for name in filter(names.ROW_LABEL.fullmatch, (*columns.table.index, *columns.names)):
        labels = columns.named(name)
        if (np.diff(labels) >= 1).all() and labels[-1] < LEAST_WORD:
            places = labels
    if subjects is None or np.count_nonzero(np.diff(subjects)) == subjects.max():
        return places
    order = np.argsort(subjects, kind="stable")
    places[order] = np.arange(n) - np.searchsorted(subjects[order], subjects[order])
    return places
