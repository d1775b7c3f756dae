"""Dates as people write them.

A date's cell is held as a number that packs its fields. Whether 03/04/2021 is in March or in April
is left open until the whole column is seen.
"""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache

import numpy as np

from causalkit.arrays import Bools, Floats, Ints

LEAST_WORD = 2.0**52  # of the codes that stand for words
LEAST_DATE = 2.0**53  # above the code of any other word. From here a float holds every even number
# Each month's first three letters, and how it may go on in English and its neighbours.
_ENDINGS = {
    "jan": "uary|uar|uari|vier|v|eiro",
    "feb": "ruary|ruar|ruari|rero|braio",
    "mar": "ch|s|z|zo",
    "apr": "il|ile",
    "may": "o",
    "jun": "e|i|io|ho",
    "jul": "y|i|io|ho",
    "aug": "ust|usti|ustus",
    "sep": "t|tember|tembre|tiembre",
    "oct": "ober|obre|ubre",
    "nov": "ember|embre|embro|iembre",
    "dec": "ember|embre",
}
_MONTHS = {
    start + end: number
    for number, (start, ends) in enumerate(_ENDINGS.items(), 1)
    for end in ("", *ends.split("|"))
}
_MONTH = f"(?:{'|'.join(f'{start}(?:{ends})?' for start, ends in _ENDINGS.items())})"
_NAME = rf"(?P<name>{_MONTH})\.?"
_YEAR, _ANY_YEAR = r"(?P<year>[12]\d\d\d)", r"(?P<year>[12]\d\d\d|\d\d)"
_HOUR = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt|(?P<zone>[-+]\d\d):?(?P<zone_minute>\d\d)?)?"
)
_THEN = rf"(?:(?:t|,? +|:){_HOUR}|/\d{{4}}-\d\d-\d\d)?"  # pandas writes a week as two dates
_SPELLINGS = (
    rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?){_THEN}",
    rf"(?P<either>\d\d?)[-/.](?P<day>\d\d?)[-/.]{_ANY_YEAR}{_THEN}",
    rf"(?:[a-z]+,? )?(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?{_NAME}[-/ ,]*{_ANY_YEAR}{_THEN}",
    rf"(?:[a-z]+,? )?{_NAME}[-/ ](?P<day>\d\d?)(?:st|nd|rd|th)?[-/ ,]+{_ANY_YEAR}{_THEN}",
    rf"{_YEAR}[-/ ]?{_NAME}(?:[-/ ](?P<day>\d\d?))?",
    rf"{_NAME}[-/ ]?{_YEAR}",
    rf"{_NAME}-(?P<year>\d\d)",
    r"(?P<year>(?:19|20)\d\d)(?:[-/]|[- ]?m)(?P<month>\d\d?)",
    rf"(?P<month>\d\d?)[-/]{_YEAR}",
    rf"{_YEAR}[-/ :]?q(?P<quarter>[1-4])",
    rf"q(?P<quarter>[1-4])[-/ ]?{_YEAR}",
    rf"{_YEAR}[- ]?w(?P<week>[0-5]?\d)",
    _HOUR,
)
# The start of anything that reads as a date, though its fields may not be clear.
_DATELIKE = (
    rf"(?i)\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}\b|(19|20)\d\d[-/ ]?(q[1-4]|[-/][01]\d)$|\d\d?:\d\d"
    rf"|\d\d?[- ]?{_MONTH}\.?[- ,]*\d\d|{_MONTH}\.?[- ]\d{{1,4}}\b|(19|20)\d\d[- ]{_MONTH}\.?$"
)
_STEM = f"(?:{'|'.join(_ENDINGS)})"
# How each of the spellings starts, in lower case. Few labels and identifiers do so.
DATE_START = (
    rf"\d{{1,4}}(?:[-/.:]\d|(?:st|nd|rd|th|\.)?[-/ :]?(?:{_STEM}|[mqw]))|q[1-4][-/ ]|{_STEM}"
    rf"|[a-z]++,? (?:\d\d?(?:st|nd|rd|th|\.)?[-/ ]?)?{_STEM}"
)
_DAY_MS = 86_400_000
# Whether day and month may swap; the year, or 0; month; day; milliseconds from the day before.
_FIELDS = (2, 3000, 32, 32, 3 * _DAY_MS)


@cache
def _patterns() -> list[re.Pattern[str]]:
    return [re.compile(each, re.ASCII) for each in _SPELLINGS]


def date_code(word: str) -> float | None:
    """The number that stands for a date or a time of day. None for any other word."""
    if word[4:5] == word[7:8] == "-":  # ISO's spelling, in a fraction of the time
        with suppress(ValueError):
            at = datetime.fromisoformat(word)
            seconds = 3600 * at.hour + 60 * at.minute + at.second + at.microsecond / 1e6
            if offset := at.utcoffset():
                seconds -= offset.total_seconds()
            return _packed(False, at.year, at.month, at.day, seconds)
    word = word.lower()
    if not (3 < len(word) < 50 and re.match(DATE_START, word)):
        return None
    for pattern in _patterns():
        if found := pattern.fullmatch(word):
            break
    else:
        return None
    get = found.groupdict().get
    year, day = int(get("year") or 0), int(get("day") or 1)
    if len(get("year") or "") == 2:
        year += 1900 if year > 68 else 2000  # as POSIX has it
    month = int(get("month") or get("either") or 3 * int(get("quarter") or 1) - 2)
    if name := get("name"):
        month = month_named(name)
    if week := get("week"):
        monday = date.fromisocalendar(year, 1, 1) + timedelta(weeks=int(week) - 1)
        year, month, day = monday.year, monday.month, monday.day
    hour = int(get("hour") or 0)
    if half := get("half"):
        hour = hour % 12 + 12 * (half == "pm")
    zone = get("zone") or "+0"
    minutes = 60 * (hour - int(zone)) + int(get("minute") or 0)
    minutes -= int(zone[0] + (get("zone_minute") or "0"))
    swaps = bool(get("either"))
    if not month or not day or (min(month, day) if swaps else month) > 12:
        return None
    return _packed(swaps, year, month, day, 60 * minutes + float(get("second") or 0))


def _packed(swaps: bool, year: int, month: int, day: int, seconds: float) -> float | None:
    _, years, months, days, clocks = _FIELDS
    clock = round(1000 * seconds) + _DAY_MS
    if year >= years or month >= months or day >= days or not 0 <= clock < clocks:
        return None
    whole = ((swaps * years + year) * months + month) * days + day
    return LEAST_DATE + 2.0 * (whole * clocks + clock)


def month_named(word: str) -> int:
    """From 1 to 12, or 0 if the word is no month."""
    return _MONTHS.get(word.lower().removesuffix("."), 0)


def looks_like_a_date(word: str) -> bool:
    return not word.isalpha() and re.match(_DATELIKE, word) is not None


def days_of(codes: Floats) -> Floats:
    """Days since 1970 for a column's codes: under 1 for a time of day, NaN for any other cell."""
    dated: Bools = codes >= LEAST_DATE
    days = np.full(len(codes), np.nan)
    packed = ((codes[dated] - LEAST_DATE) / 2).astype(np.int64)
    swaps, year, month, day, clock = np.unravel_index(packed, _FIELDS)
    readings = [(month, day)]
    if swaps.any():
        readings.append((np.where(swaps, day, month), np.where(swaps, month, day)))
    possible = [days_from(year, *each) for each in readings if (each[0] <= 12).all()]
    if possible:
        days[dated] = np.where(year > 0, min(possible, key=_unevenness), 0) + clock / _DAY_MS - 1
    return days


def days_from(year: Ints, month: Ints, day: Ints) -> Floats:
    months = (12 * (year - 1970) + month - 1).astype("M8[M]")
    return np.asarray(months.astype("M8[D]").astype(np.int64) + day - 1, dtype=float)


def _unevenness(days: Floats) -> float:
    """Read the wrong way round, the first of each month looks like twelve days and a gap."""
    gaps = np.diff(np.unique(days))
    return float(gaps.max() / gaps.min()) if len(gaps) else 0.0
