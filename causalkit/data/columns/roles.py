"""Deciding what each column is: a variable of some kind, a grouping, or something to leave out."""

from typing import Literal

import attrs
import numpy as np

from causalkit.data import names
from causalkit.data.columns.levels import (
    as_levels,
    in_asked_order,
    in_own_order,
    levels_found,
    strays,
)
from causalkit.data.columns.scan import LEAST_SEEN, Columns
from causalkit.data.columns.totals import ABSENT, MOST_DUMMIES, levels_in
from causalkit.data.dates import LEAST_DATE, looks_like_a_date
from causalkit.data.groups import steady_within
from causalkit.data.limits import MOST_LEVELS, check_groups, check_levels
from causalkit.data.names import FEW_IDENTITIES, is_identifier
from causalkit.data.structure import Keys
from causalkit.data.table import MOST_SPELLINGS, Levels, Words
from causalkit.data.words import MEASURE

_SPREADSHEET_DAYS = 10_000, 73_050  # 1927 to 2099, in days since 1900
_FEWEST_NAMED = 30  # rows; so many amounts seldom all differ, as the numbers of schools or firms do


@attrs.frozen
class Verdict:
    """What to do with a column, and why."""

    role: Literal[
        "variable",
        "grouping",
        "subject",
        "time",
        "weights",
        "environment",
        "left out",
        "unreadable",
    ]
    reason: str = ""
    levels: Levels | None = None  # of a variable whose cells are not its values
    as_number: bool = False  # the positions of those levels are a plain number
    rare: tuple[str, ...] = ()  # labels. Those that are not among the levels are read as missing
    groups: tuple[float, ...] = ()  # the codes to adjust for

    @property
    def searched(self) -> bool:
        return self.role == "variable"


NUMBER = Verdict("variable")
_CONSTANT = Verdict("left out", "constant")
_DATE = Verdict("left out", "a date or time")
_IDENTIFIER = Verdict("left out", "an identifier")


def decide(columns: Columns) -> tuple[dict[int, Verdict], Keys]:
    """By position, the verdict on each column that is not a plain number; and the keys."""
    found = {at: _verdict(columns, at) for at in _suspects(columns)}
    verdicts = {at: verdict for at, verdict in found.items() if verdict is not NUMBER}
    unwanted = columns.reading.unwanted(columns.names)
    for at, name in enumerate(columns.names) if unwanted else ():
        if name in unwanted and verdicts.get(at) is not _DATE:
            verdicts[at] = Verdict("left out", unwanted[name])
    keys = _mark_keys(columns, verdicts)
    for at, grouping in list(verdicts.items()):
        if grouping.groups and verdicts[at] is grouping:
            steady = steady_within(columns.values, levels_in(columns.values[:, at]))
            for other in np.flatnonzero(steady).tolist():
                # A rare event can be constant in a sample, and so within its groups.
                if verdicts.get(other, NUMBER).searched and len(np.unique(columns.seen(other))) > 1:
                    reason = f"constant within each {columns.names[at]!r}"
                    verdicts[other] = Verdict("left out", reason)
    return dict(sorted(verdicts.items())), keys


def _suspects(columns: Columns) -> list[int]:
    """Most columns are cleared by their name and three of their cells."""
    scan, reading, positions = columns.scan, columns.reading, columns.positions
    n = len(positions)
    first, middle, last = (columns.values[at].astype(float) for at in (0, n // 2, -1))
    with np.errstate(all="ignore"):
        spread = np.abs(last - first)
        varies = spread + np.abs(middle - first) > 1e-14 * np.abs(first)  # beyond rounding
    clear = varies & (spread != float(positions[-1] - positions[0]))
    named = {
        *reading.adjust,
        *reading.keys,
        columns.counts,
        *reading.typed,
        *columns.table.declared,
    }
    named.update(reading.environment_columns)
    suspects = {*(~clear).nonzero()[0].tolist(), *scan.missing.nonzero()[0].tolist()}
    suspects.update(scan.words, scan.infinite)
    if columns.table.named:
        suspects.update(at for at, name in enumerate(columns.names) if names.is_suggestive(name))
    suspects.update(at for at, name in enumerate(columns.names) if name in named)
    return sorted(suspects)


def _verdict(columns: Columns, at: int) -> Verdict:
    name, reading, scan = columns.names[at], columns.reading, columns.scan
    words, seen = scan.words.get(at), columns.count(at)
    if name in reading.environment_columns:
        return Verdict("environment", "names the experiments or sites")
    if name in reading.adjust:
        return _grouping(columns, at)
    if name in reading.keys or name == columns.counts:
        return (
            Verdict("weights", "the weights")
            if name in (reading.weights, columns.counts)
            else Verdict("left out")
        )
    if not seen:
        return Verdict("left out", "empty")
    if name in reading.categorical or name in reading.ordinal:
        return _as_asked(columns, at)
    chosen = name in reading.columns or name in reading.numeric
    declared = name in columns.table.declared and name not in reading.numeric
    if names.ROW_LABEL.fullmatch(name) and not chosen:
        return Verdict("left out", "row labels")
    if at in scan.infinite or (words and not declared and _is_numeric(columns, at, words)):
        return _unreadable(columns, at)
    if seen < LEAST_SEEN * scan.count and not chosen:
        return Verdict("left out", "over 90% empty")
    if words and name in reading.numeric:
        verdict = _of_labels(columns, at)
        if verdict.levels and (verdict.levels.ordered or len(verdict.levels.labels) == 2):
            return attrs.evolve(verdict, as_number=True)
        return _unreadable(columns, at)
    return _of_labels(columns, at) if words or declared else _of_numbers(columns, at, chosen)


def _is_numeric(columns: Columns, at: int, words: Words) -> bool:
    """Whether a column with words in it is meant to hold numbers."""
    seen = columns.count(at)
    if is_identifier(columns.names[at]) or _dates_among(words) == len(words.codes):
        return False
    if 2 * words.count <= seen:
        return True
    if words.count < seen and all(word.endswith("%") for word in words.codes):
        return True
    if len(words.codes) > MOST_DUMMIES:
        return all(map(MEASURE.fullmatch, words.codes))
    if sum(MEASURE.fullmatch(word) is not None for word in words.codes) > max(seen / 3, 2):
        return True
    if words.count == seen:
        return False
    numbers = np.setdiff1d(columns.seen(at), list(words.codes.values()))
    return len(numbers) > max(len(words.codes), 2)


def _dates_among(words: Words) -> int:
    return sum(code >= LEAST_DATE or looks_like_a_date(word) for word, code in words.codes.items())


def _unreadable(columns: Columns, at: int) -> Verdict:
    place, text = columns.scan.infinite.get(at) or columns.scan.words[at].first
    return Verdict("unreadable", f"{text!r} {columns.table.place.format(place)}")


def _of_numbers(columns: Columns, at: int, chosen: bool) -> Verdict:
    name, seen, totals = columns.names[at], columns.seen(at), columns.scan.totals
    if not len(seen) or np.ptp(seen) <= 1e-15 * np.abs(seen).max():  # rounding alone
        varies = bool(totals and totals.moments.products[at, at] > 0)
        if columns.apart is not None:
            varies |= len(np.setdiff1d(levels_in(columns.apart[:, at]), [*seen[:1], ABSENT])) > 0
        return NUMBER if varies else _CONSTANT
    if chosen:
        return NUMBER
    if len(seen) == len(columns.positions):
        offset = seen - columns.positions
        if offset[0] in (0, 1) and not np.ptp(offset):
            return Verdict("left out", "a row counter")
    earliest, latest = _SPREADSHEET_DAYS
    if seen.min() > earliest:  # days or seconds since an epoch
        days = seen.max() <= latest and not columns.reading.adjusts_text
        if names.DATED.fullmatch(name) or (days and names.MAYBE_DATED.fullmatch(name)):
            return _DATE
    if not (seen % 1).any():
        if names.SERIAL.fullmatch(name) and (np.diff(seen) > 0).all():
            return _IDENTIFIER
        names_rows = names.GROUP.fullmatch(name) and not columns.reading.adjusts_text
        if names_rows and len(np.unique(seen)) == len(seen) >= _FEWEST_NAMED:
            return _IDENTIFIER
        if is_identifier(name) and len(np.unique(seen)) > 2:
            return _of_labels(columns, at)
    return NUMBER


def _of_labels(columns: Columns, at: int) -> Verdict:
    name, words = columns.names[at], columns.scan.words.get(at)
    seen, adjusting = columns.count(at), columns.reading.adjusts_text
    if words and 2 * _dates_among(words) > len(words.codes) > 1:
        return _DATE
    listable = len(words.codes) < MOST_SPELLINGS if words else name in columns.table.declared
    count = 0 if listable else len(np.unique(columns.seen(at)))
    if words and not listable:  # the rows held may be too few to show them all
        count = max(count, len(words.codes))
    found = levels_found(columns, at) if count <= MOST_LEVELS else []
    count = len(found) or count
    if count < 2:
        return _CONSTANT
    most = FEW_IDENTITIES if is_identifier(name) else MOST_DUMMIES if adjusting else MOST_LEVELS
    if count > max(min(most, seen / 2), 2):
        if is_identifier(name) or count >= min(seen, len(columns.values)):
            return _IDENTIFIER
        limit = f"over {most:,}" if count > most else "under 2 rows for each"
        return Verdict("left out", f"text with too many values: {limit}")
    if adjusting:
        two = Verdict("variable", levels=as_levels(found), as_number=True)
        return two if count == 2 else _grouping(columns, at)
    if ordered := in_own_order(columns, at, found):
        return Verdict("variable", levels=ordered)
    rare = strays(found)
    if count - len(rare) == 2:  # strays must not cost a two-valued column its use as a number
        found = [level for level in found if level not in rare]
    return Verdict("variable", levels=as_levels(found), rare=tuple(each.label for each in rare))


def _as_asked(columns: Columns, at: int) -> Verdict:
    """A column that the user calls categorical or ordinal."""
    name, words = columns.names[at], columns.scan.words.get(at)
    if not words or words.count < columns.count(at) or len(words.codes) >= MOST_SPELLINGS:
        check_levels(name, len(np.unique(columns.seen(at))))
    found = levels_found(columns, at)
    check_levels(name, len(found))
    ordinal = name in columns.reading.ordinal
    if len(found) < 2:
        return _CONSTANT
    return Verdict(
        "variable", levels=in_asked_order(columns, at, found) if ordinal else as_levels(found)
    )


def _grouping(columns: Columns, at: int) -> Verdict:
    codes = np.unique(levels_in(columns.values[:, at].astype(float)))
    codes = np.union1d(codes, columns.unsampled_levels(at))
    check_groups(columns.names[at], len(codes), len(columns.values))
    return Verdict("grouping", groups=tuple(codes.tolist()))


def _mark_keys(columns: Columns, verdicts: dict[int, Verdict]) -> Keys:
    """Find the columns that group and order the rows. They are no variables."""
    reading, table = columns.reading, columns.table
    unused = {columns.names[at]: each for at, each in verdicts.items() if not each.searched}
    dates = [name for name, each in unused.items() if each is _DATE]
    asked = reading.lags or reading.keys or table.index or dates
    crowded = any(each.reason.startswith("text") for each in unused.values())
    if not (asked or crowded or (table.named and any(map(names.may_be_key, columns.names)))):
        return Keys()
    from causalkit.data.columns.keys import find_keys

    keys = find_keys(columns, dates, {name: each.reason for name, each in unused.items()})
    for at, name in enumerate(columns.names):
        if name in reading.adjust:
            continue
        reason = unused[name].reason if name in unused else ""
        if name == keys.subject or name in keys.others:
            verdicts[at] = Verdict("subject", reason or _IDENTIFIER.reason)
        elif name in keys.time and (name in unused or reading.lags):
            verdicts[at] = Verdict("time", reason or _DATE.reason)
    return keys
