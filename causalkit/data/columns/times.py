"""The columns that may say when each row is from."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import attrs
import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data import names
from causalkit.data.columns.scan import Columns
from causalkit.data.dates import LEAST_DATE, LEAST_WORD, days_from, days_of, month_named
from causalkit.data.reading import option
from causalkit.errors import DataError

_LEAST_DATED = 0.9  # the share of rows that need a time
_SPREADSHEET_EPOCH = 25_569  # 1970 in a spreadsheet's days
_RANGES = {"year": (1000, 2999), "quarter": (1, 4), "month": (1, 12), "week": (0, 53)}
_RANGES |= {"day": (1, 31), "hour": (0, 24)}


class Clock(NamedTuple):
    """Times, made from some columns."""

    names: tuple[str, ...]
    times: Floats
    dated: bool  # in days
    sure: bool  # it is no measurement, whatever its values


def clocks(columns: Columns, free: Collection[str], dates: Collection[str]) -> Iterator[Clock]:
    """The likeliest first. They come from the `free` columns, of which some are known `dates`."""
    if chosen := columns.reading.time:
        yield _chosen(columns, chosen)
        return
    parts = _parts(columns, free)
    found = [_single(columns, name) for name in dates if name in free]
    found = [each for each in found if np.isfinite(each.times).mean() >= _LEAST_DATED]
    hours = [each for each in found if each.dated and np.nanmax(np.abs(each.times)) <= 1]
    days = [each for each in found if each.names not in [hour.names for hour in hours]]
    if "hour" in parts:
        hours.append(Clock((parts["hour"][0],), parts["hour"][1] / 24, True, True))
    days.sort(key=lambda each: not names.DATED.fullmatch(each.names[0]))
    days = [each for each in days if not names.BIRTH.search(each.names[0])]
    for day in [*days, *_from_parts(parts)]:
        yield day
        if hours and day.dated:
            yield day._replace(names=day.names + hours[0].names, times=day.times + hours[0].times)
    yield from (each for each in hours if each.names[0] in dates)
    for name in free:
        if names.TIME.fullmatch(name) and name not in dates:
            clock = _single(columns, name)
            if np.isfinite(clock.times).mean() >= _LEAST_DATED:
                yield clock._replace(sure=False)


def _chosen(columns: Columns, chosen: tuple[str, ...]) -> Clock:
    """The user's: one column, a date with its hour, or the parts of a date."""
    clock = _single(columns, chosen[0])
    if len(chosen) > 1:
        dates = [name for name in chosen if (columns.named(name) >= LEAST_DATE).any()]
        plain = attrs.evolve(columns, reading=attrs.evolve(columns.reading, time=()))
        whole = (each for each in clocks(plain, chosen, dates) if {*each.names} == {*chosen})
        if (joined := next(whole, None)) is None:
            raise DataError(
                f"Several columns in {option('time')} must be a date and its hour, or have names "
                "such as year, quarter, month and day."
            )
        return joined._replace(sure=True)
    if len(odd := np.flatnonzero(np.isnan(clock.times) & ~np.isnan(columns.named(chosen[0])))):
        place = columns.table.place.format(columns.places[odd[0]])
        raise DataError(
            f"The time {chosen[0]!r} is no number or date {place}. Write dates like 2024-03-31."
        )
    if np.isnan(clock.times).all():
        raise DataError(f"The time {chosen[0]!r} is empty.")
    return clock


def _single(columns: Columns, name: str) -> Clock:
    cells = columns.named(name)
    if name in columns.table.index:
        return Clock((name,), cells, name in columns.table.dated, True)
    if columns.names.index(name) in columns.scan.words:
        if (cells >= LEAST_DATE).any():
            return Clock((name,), days_of(cells), True, True)
        cells = _numbered(columns, name)
    seen = cells[np.isfinite(cells)]
    if not len(seen) or (seen % 1).any():
        return Clock((name,), np.where(np.isfinite(cells), cells, np.nan), False, True)
    for scale in (1, 100):  # 20240331, or 202403
        digits = np.nan_to_num(cells, nan=seen[0]).astype(np.int64) * scale + (scale > 1)
        year, month, day = digits // 10_000, digits // 100 % 100, digits % 100
        if all(map(_within, (year, month, day), ("year", "month", "day"))):
            return Clock((name,), days_from(year, month, day) + 0 * cells, True, True)
    if seen.min() > 10**8 and not np.ptp(seen % 86_400):  # seconds, at one time of day
        return Clock((name,), cells / 86_400, True, True)
    if 10_000 < seen.min() <= seen.max() < 100_000:
        return Clock((name,), cells - _SPREADSHEET_EPOCH, True, True)
    return Clock((name,), cells, False, True)


def _numbered(columns: Columns, name: str) -> Floats:
    """With labels such as March, Q2 or 'week 3' as their numbers, and NaN for other words."""
    cells = columns.named(name)
    numbers = cells.copy()
    if words := name in columns.names and columns.scan.words.get(columns.names.index(name)):
        numbers[cells >= LEAST_WORD] = np.nan
        for word, code in words.codes.items() if len(words.codes) <= 400 else ():
            digits = names.NUMBERED.fullmatch(word)
            numbers[cells == code] = int(digits[1]) if digits else month_named(word) or np.nan
    return numbers


def _within(values: Floats | Ints, part: str) -> bool:
    least, most = _RANGES[part]
    return bool(((values >= least) & (values <= most) & (values % 1 == 0)).all())


def _parts(columns: Columns, free: Collection[str]) -> dict[str, tuple[str, Floats]]:
    """The columns that hold a year, a month and so on: for each part, a name and the values."""
    parts = {}
    for name in free:
        if (found := names.PART.fullmatch(name)) and (part := found.lastgroup):
            values = _numbered(columns, name)
            seen = values[~np.isnan(values)]
            if len(seen) >= _LEAST_DATED * len(values) and _within(seen, part):
                parts[part] = name, values
    return parts


def _from_parts(parts: dict[str, tuple[str, Floats]]) -> Iterator[Clock]:
    for wanted in ("year month day", "year month", "year quarter", "year week", "month day"):
        if not parts.keys() >= {*wanted.split()}:
            continue
        own = {part: parts[part][1] for part in wanted.split()}
        gone = 0 * np.sum([*own.values()], axis=0)
        whole = {part: np.nan_to_num(each, nan=1).astype(np.int64) for part, each in own.items()}
        one = np.ones(len(gone), dtype=np.int64)
        month = whole.get("month", 3 * whole.get("quarter", one) - 2)
        days = days_from(whole.get("year", 2001 * one), month, whole.get("day", one))
        days += 7 * (whole.get("week", one) - 1)
        yield Clock(tuple(parts[part][0] for part in own), days + gone, True, False)
