"""The levels of a column: their labels, their order, and those too rare to count."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.columns.scan import Columns
from causalkit.data.columns.totals import ABSENT
from causalkit.data.hashing import GOLDEN
from causalkit.data.limits import check_levels
from causalkit.data.reading import option
from causalkit.data.table import Levels
from causalkit.data.words import INTERVAL, canonical, code_of, number_in
from causalkit.errors import OptionError, listed

# A level is rare in under 5 rows, the usual floor for a cell of a contingency table, or in one row
# of 1,000. Rare levels are strays only while together they fill at most one cell in 50.
_FEWEST_ROWS, _RARE_SHARE, _STRAY_SHARE = 5, 0.001, 0.02
_DIGITS = re.compile(r"(?<![.0-9])[0-9]+")  # but not those after a decimal point
_FEW_LEVELS = 24  # up to here, comparing each level is faster than a hash table
_SLOT_BITS = 16  # of that table, in which under 2% of 1,000 levels share a slot


class Level(NamedTuple):
    label: str
    code: float  # in the blocks
    rows: float  # an estimate, for a number in a table that was sampled


def levels_found(columns: Columns, at: int) -> list[Level]:
    """The levels that occur, in an order that depends on neither the container nor the rows'.

    Numbers come first, by value, then words by the alphabet, so 'no' and 'false' are first of two.
    Among more than two, digits count as numbers, so '80-119' comes before '120+'.
    A level with several spellings goes by its commonest.
    """
    words = columns.scan.words.get(at)
    found: dict[float, Level] = {}
    if words:
        for word in sorted(words.codes, key=lambda word: (-words.counts[word], word)):
            label, code, rows = found.get(words.codes[word]) or (word, words.codes[word], 0)
            found[code] = Level(label, code, rows + words.counts[word])
    worded = sorted(found.values(), key=lambda level: _alphabetical(level.label))
    if len(worded) > 2:
        worded.sort(key=lambda level: _by_digits(level.label))
    if words and words.count == columns.count(at):
        return worded
    declared = columns.table.declared.get(columns.names[at]) or Levels()
    labels = dict(zip(_codes(declared, columns), declared.labels, strict=True))
    weight = columns.scan.count / len(columns.values)
    numbers, counts = np.unique(columns.seen(at), return_counts=True)
    tally = dict(zip(numbers.tolist(), (counts * weight).tolist(), strict=True))
    for code in columns.unsampled_levels(at):
        if code != ABSENT:  # a rare level may have missed the sample
            tally.setdefault(code, 1)
    return [
        Level(labels.get(number) or f"{number + 0:.15g}", number, count)
        for number, count in sorted(tally.items())
        if number not in found
    ] + worded


def _alphabetical(label: str) -> tuple[bool, str, str]:
    return label not in ("-", "None"), canonical(label).casefold(), label


def _by_digits(label: str) -> tuple[bool, str]:
    later, folded, _ = _alphabetical(label)
    return later, _DIGITS.sub(lambda digits: digits[0].zfill(20), folded)


def as_levels(found: Sequence[Level], ordered: bool = False) -> Levels:
    return Levels(tuple(each.label for each in found), ordered, tuple(each.code for each in found))


def strays(found: Sequence[Level]) -> list[Level]:
    """The rare levels, if they are a sliver of the column beside two or more common ones."""
    total = sum(level.rows for level in found)
    rare = [each for each in found if each.rows < _FEWEST_ROWS or each.rows <= _RARE_SHARE * total]
    few = sum(level.rows for level in rare) <= _STRAY_SHARE * total
    return rare if few and len(found) - len(rare) >= 2 else []


def in_own_order(columns: Columns, at: int, found: Sequence[Level]) -> Levels | None:
    """The levels in the order that the source declares, or that they have as intervals."""
    declared = columns.table.declared.get(columns.names[at])
    if declared and declared.ordered and (levels := _in_order(declared, columns, found)):
        return levels
    if declared and declared.ordered and at not in columns.scan.words:
        return as_levels(found, ordered=True)
    if INTERVAL.fullmatch(found[0].label):
        starts = {each: float(it[1]) for each in found if (it := INTERVAL.fullmatch(each.label))}
        if len(starts) == len(found):
            return as_levels(sorted(found, key=starts.__getitem__), ordered=True)
    return None


def in_asked_order(columns: Columns, at: int, found: Sequence[Level]) -> Levels:
    """The levels of a column that the user calls ordinal."""
    name = columns.names[at]
    if labels := columns.reading.ordinal[name]:
        check_levels(name, len(labels))
        code = {canonical(level.label): level.code for level in found}
        written = zip(labels, _codes(Levels(labels), columns), strict=True)
        codes = tuple(code.get(canonical(label), own) for label, own in written)
        if len(set(codes)) < len(codes):
            raise OptionError(f"The order of {name!r} names a level twice: {listed(labels)}.")
        if unlisted := [level.label for level in found if level.code not in set(codes)]:
            raise OptionError(
                f"The column {name!r} also holds {listed(unlisted)}. Add each to its order, or "
                f"call it missing with {option('missing_values')}."
            )
        return Levels(labels, True, codes)
    declared = columns.table.declared.get(name)
    levels = in_own_order(columns, at, found) or (declared and _in_order(declared, columns, found))
    if levels:
        return levels
    if at in columns.scan.words and len(found) > 2:
        raise OptionError(
            f"The order of {listed(level.label for level in found)} in {name!r} is unknown. List "
            f"them from the lowest: --ordinal {name}=A,B,C, or ordinal={{{name!r}: [...]}}."
        )
    return as_levels(found, ordered=True)


def _in_order(declared: Levels, columns: Columns, found: Sequence[Level]) -> Levels | None:
    """Those that occur, in the declared order. None unless that covers them all."""
    place = {code: at for at, code in enumerate(_codes(declared, columns))}
    if any(level.code not in place for level in found):
        return None
    return as_levels(sorted(found, key=lambda level: place[level.code]), ordered=True)


def _codes(levels: Levels, columns: Columns) -> Sequence[float]:
    """What stands for each label in the blocks."""
    if levels.codes:
        return levels.codes
    labels = [label.strip() for label in levels.labels]
    numbers = (number_in(label, columns.reading.decimal or ".") for label in labels)
    return [code_of(a) if b is None else b for a, b in zip(labels, numbers, strict=True)]


def positions(column: Floats, codes: Sequence[float], out: Floats) -> None:
    """Write each cell's position among `codes` into `out`, and NaN where it is none of them."""
    if len(codes) <= _FEW_LEVELS:
        places = np.zeros(len(column), np.uint8)  # from 1
        for place, code in enumerate(codes, 1):
            places += (column == np.float64(code)).view(np.uint8) * place
        np.subtract(places, 1.0, out=out)
        absent = np.flatnonzero(places == 0)
    else:
        known, table = np.array([*codes, np.nan]), np.full(2**_SLOT_BITS, -1, np.int16)
        table[_slots(known[:-1])] = np.arange(len(codes))
        at = table.take(_slots(column))
        if len(missed := np.flatnonzero(known.take(at) != column)):  # as when two share a slot
            order = np.argsort(known)
            at[missed] = order[known[order].searchsorted(column[missed])]
        absent = missed[known[at[missed]] != column[missed]]
        out[:] = at
    out[absent] = np.nan


def _slots(values: Floats) -> Ints:
    """Multiplicative hashing."""
    bits = values.astype(float, copy=False).view(np.uint64)
    return (bits * GOLDEN >> np.uint64(64 - _SLOT_BITS)).view(np.int64)
