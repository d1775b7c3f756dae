"""The option `targets`: a mapping, a small file, or the name of a column."""

import csv
import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from causalkit.errors import OptionError
from causalkit.text import read_text

Targets = dict[str, tuple[str, ...]]

_ENVIRONMENT_HEADING = re.compile(r"(?i)(env|environment|experiment|condition|regime|site)s?")
_TARGET_HEADING = re.compile(r"(?i)(targets?|variables?|target.variables?)")
_NO_ROW = ("#", "```", "sep=")  # a comment, a fence, or Excel's hint
_FILE_ENDINGS = (".csv", ".tsv", ".txt", ".json")


def as_targets(given: object) -> Targets | str | None:
    """A mapping or a column's name. A file is read now, so that no option holds a path."""
    if isinstance(given, str) and not (os.path.isfile(given) or given.endswith(_FILE_ENDINGS)):
        return given
    if isinstance(given, str | os.PathLike):
        return _read(Path(given))
    if given is None:
        return None
    if not isinstance(given, Mapping):
        raise OptionError(
            "targets maps each environment to the variables that were set there, as in "
            f"{{'knockout': ['gene']}}, or names a file or a column. It cannot be {given!r}."
        )
    return {str(label): _names(each) for label, each in given.items()}


def _names(given: object) -> tuple[str, ...]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(sorted(set(map(str, given))))
    return () if given in (None, "") else (str(given),)


def _read(path: Path) -> Targets:
    """JSON, or lines of an environment and its targets."""
    text = read_text(path)
    try:
        if text.lstrip().startswith("{"):
            return {label: _names(each) for label, each in json.loads(text).items()}
        lines = [x for x in text.splitlines() if x.strip() and not x.startswith(_NO_ROW)]
        separator = max("\t,;|", key=lambda each: sum(each in line for line in lines))
        separator = separator if separator in "".join(lines) else " "
        cells = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows = [[cell.strip() for cell in row] for row in cells if "".join(row).strip()]
    except (ValueError, csv.Error, RecursionError) as error:
        raise OptionError(f"The targets in {path} cannot be read: {error}") from error
    first, rest = 0, slice(1, None)
    headers = [at for at, row in enumerate(rows) if _places(row, _TARGET_HEADING)]
    titled = [at for at in headers if _places(rows[at], _ENVIRONMENT_HEADING)]
    if titled or 0 in headers:  # any lines above a header are a title
        heading, *rows = rows[min(titled, default=0) :]
        column = _places(heading, _TARGET_HEADING)[0]
        first = min(_places(heading, _ENVIRONMENT_HEADING), default=int(column == 0))
        rest = slice(column, column + 1)
    if not rows or any(len(row) <= first for row in rows):
        raise OptionError(f"Each line of {path} must name an environment, and then its targets.")
    found: dict[str, list[str]] = {}
    for row in rows:
        found.setdefault(row[first], []).extend(filter(None, row[rest]))
    return {label: _names(names) for label, names in found.items()}


def _places(row: list[str], heading: re.Pattern[str]) -> list[int]:
    return [at for at, cell in enumerate(row) if heading.fullmatch(cell)]
