"""What the text of a cell can mean."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from typing import TypeVar
from zlib import adler32, crc32

import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.dates import DATE_START, LEAST_WORD, date_code

MISSING = ("", "NA", "N/A", "NaN", "NaT", "NULL", "<NA>", "#N/A", "#NULL!", "\\N", "*", "?", ".")
# Among numbers these mean missing. Among words they are levels, as in a test of '+' or '-'.
MISSING_AMONG_NUMBERS = ("-", "--", "–", "—", "none", "missing", "n.a.")

NUMBER = re.compile(r"[-+−]?(\d+([.,]\d+)*\.?|[.,]\d+)([eE][-+]?\d+)?")
# A number with something attached, such as '12 kg', '<0.5' or '(3.1)'.
MEASURE = re.compile(r"[<>~≤≥(] ?-?[\d.,]+\)?|-?[\d.,]+ \D{1,6}|-?\d+[.,][\d.,]+\D{0,6}")
# As pandas' and R's `cut` and polars' `qcut` write them: '(0.5, 1.2]' or '[-Inf,3)'.
INTERVAL = re.compile(r"(?i)[(\[](-?(?:inf|\d+\.?\d*(?:e[-+]?\d+)?)), ?[-+\d.einf]+[)\]]")

_REGION = re.compile(r"(?i)eu|eur|emea|apac|apj|latam|mena|anz|europe|asia(.pacific)?|oceania")
_COUNTRY_CODE = re.compile(r"[A-Z]{2}")
_PLAIN = re.compile(r"-?[0-9]+\.?[0-9]*").fullmatch
_ANY_CASE = {"y", "n", "no", "t", "f", "m"}
_NUMBER_LIKE = r"[-+$\d,.' %e]*+(?:(?:inf|infinity|nan) ?[$%]?)?"
_Sums = TypeVar("_Sums", int, Ints)


def canonical(word: str) -> str:
    """One spelling for 'North', 'north' and 'NORTH.'. Codes such as 'Aa' and 'AA' stay apart."""
    word = (word if word.isascii() else unicodedata.normalize("NFKC", word)).rstrip(".") or word
    folded = word.casefold()
    return folded if len(word) > 2 or folded in _ANY_CASE else word


@lru_cache(maxsize=2**14)  # each block of a table has the same levels again
def code_of(word: str) -> float:
    """The number that stands for a word, in every spelling and every process. It has 53 bits."""
    if date := date_code(word):
        return date
    text = canonical(word).encode("utf-8", "replace")
    return LEAST_WORD + _hashed(crc32(text), adler32(text))


def _hashed(crc: _Sums, adler: _Sums) -> _Sums:
    return (crc << 20) + adler % 1_048_573  # the prime below 2**20


def plain_codes(cells: Sequence[str], missing: Collection[str]) -> Floats:
    """`code_of` for many cells at once, such as identifiers. NaN for any that needs a closer look.

    That is any cell but a word in ASCII which cannot be a number, a date or one of `missing`.
    """
    text = "\n".join(["", *cells, ""]).encode("utf-8", "replace").lower()
    octets = np.frombuffer(text, np.uint8)
    breaks = np.flatnonzero(octets == ord("\n"))
    if len(breaks) > len(cells) + 1:
        return np.full(len(cells), np.nan)
    lines = text.split(b"\n")[1:-1]
    crc, adler = (np.fromiter(map(each, lines), np.int64, len(cells)) for each in (crc32, adler32))
    codes = LEAST_WORD + _hashed(crc, adler).astype(np.float64)
    first, last = octets[breaks[:-1] + 1], octets[breaks[1:] - 1]
    codes[(np.diff(breaks) < 4) | (np.minimum(first, last) <= 32) | (last == ord("."))] = np.nan
    whole = "|".join([_NUMBER_LIKE, *map(re.escape, (*missing, *MISSING_AMONG_NUMBERS))])
    others = re.finditer(rf"\n(?={DATE_START}|(?:{whole})\n)".encode(), text)
    doubtful = np.append(np.flatnonzero(octets > 127), [each.end() for each in others])
    codes[breaks.searchsorted(doubtful) - 1] = np.nan
    return codes


def number_in(cell: str, decimal: str) -> float | None:
    """A number as people write it: grouped, with a currency or per cent sign, and so on."""
    if decimal == "." and _PLAIN(cell):
        return float(cell)
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
    if not (found := _written(decimal).fullmatch(cell)):
        return None
    digits = found[2].replace(" ", "").replace("'", "").replace("\u2019", "")
    digits = digits.replace("," if decimal == "." else ".", "").replace(",", ".")
    number = -float(digits) if found[1] else float(digits)
    return number / 100 if cell[-1] == "%" else number


@cache
def _written(decimal: str) -> re.Pattern[str]:
    group = "," if decimal == "." else "."
    return re.compile(
        rf"(?:(-)?[$€£] ?)?([-+]?(?:[1-9]\d{{0,2}}(?:[{group} '\u2019]\d{{3}})+(?:[{decimal}]\d*)?"
        rf"|(?:\d+[{decimal}]?\d*|[{decimal}]\d+)(?:e[-+]?\d+)?|inf|infinity|nan))(?: ?[$€£%])?",
        re.ASCII | re.IGNORECASE,
    )


def na_is_a_place(others: Collection[str]) -> bool:
    """Whether 'NA', beside these labels, is North America or Namibia and not a missing value."""
    if any(label.casefold() in ("north america", "americas") for label in others):
        return False
    countries = len(others) > 2 and all(map(_COUNTRY_CODE.fullmatch, others))
    return countries or any(map(_REGION.fullmatch, others))


def is_number(cell: str) -> bool:
    """Whether a cell is a number in either convention."""
    return NUMBER.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    return cell.lower() in missing_words()


@lru_cache(maxsize=8)
def missing_words(more: tuple[str, ...] = ()) -> frozenset[str]:
    """In lower case."""
    return frozenset(word.lower() for word in (*MISSING, *more))


def percent(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.001 else f"{share:.1%}"
