"""The sizes that a table must lie between."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from causalkit.data.reading import option, repeated
from causalkit.errors import DataError, OptionError, listed

FEWEST_ROWS = 4
MOST_COLUMNS = 50_000
MOST_LEVELS = 1000  # of a category: room for every country, or for three digits of a code
MOST_GROUPS = 2000  # levels of a column that is adjusted for, each of which is a dummy column
LONGEST_LINE = 2**26  # bytes
HELD_CELLS = 25_000_000  # of a file or a lazy frame; past this its rows are sampled

_MATRICES = 3  # the correlations, and room to reorder and to factorise them
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def check_rows(count: int, what: str = "rows") -> None:
    if count < FEWEST_ROWS:
        raise DataError(f"Too few {what}: {count}. At least {FEWEST_ROWS} are needed.")


def check_names(names: Sequence[str]) -> None:
    """Refuse no columns, too many, or two of one name."""
    if not names:
        raise DataError("The table has no columns.")
    if len(names) > MOST_COLUMNS:
        raise DataError(
            f"The table has {len(names):,} columns, and the limit is {MOST_COLUMNS:,}. "
            "Each variable must be a column and each case a row: is it transposed?"
        )
    if len(set(names)) < len(names):
        twice = repeated(names)
        raise DataError(f"Duplicate column names: {listed(twice)}. Give each column its own.")


def check_levels(name: str, count: int) -> None:
    """Refuse a column that the user calls a category, and that has too many values for one."""
    if count > MOST_LEVELS:
        raise OptionError(
            f"The column {name!r} has over {MOST_LEVELS:,} values, the limit for a category. "
            f"Merge some, or leave it out with {option('exclude')}."
        )


def check_groups(name: str, count: int, rows: int) -> None:
    """Refuse to adjust for a column whose levels would use up the rows."""
    if count > min(MOST_GROUPS, rows / 2):
        raise OptionError(
            f"The column {name!r} has {count:,} values, too many for {option('adjust')}, which is "
            "for groupings such as a site."
        )


def check_memory(p: int) -> None:
    """Refuse variables whose correlations cannot fit in this machine."""
    needed = _MATRICES * 8 * p * p
    if needed > 2**27 and needed > (memory := _memory()):
        raise DataError(
            f"The correlations of {p:,} variables need about {needed / 1e9:.1f} GB of memory, and "
            f"there is {memory / 1e9:.1f} GB. Choose fewer with {option('columns')}."
        )


def _memory() -> float:
    limits = [float("inf")]
    with suppress(AttributeError, ValueError, OSError):  # Windows has no sysconf
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    with suppress(ValueError, OSError):  # it holds "max" where there is no limit
        limits.append(int(_CONTAINER_LIMIT.read_text()))
    return min(limits)
