"""The one door by which a user's table becomes `Data`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import attrs

from causalkit.data.columns import Columns
from causalkit.data.data import Data, names_for
from causalkit.data.intake import scanned
from causalkit.data.io.frames import open_in_memory
from causalkit.data.prepare import decide, prepare
from causalkit.data.reading import DEFAULTS, Reading, option
from causalkit.data.square import Matrix, as_data
from causalkit.errors import DataError, OptionError, listed


def load(source: Any, **options: Any) -> Data:
    """Read a path, an open file, an array or a data frame, with the options of `Reading`."""
    reading = Reading.of(options)
    if isinstance(source, Data):
        if reading != DEFAULTS:
            raise OptionError(f"This is already a Data, so {listed(options)} cannot apply to it.")
        return source
    with opened(source, reading) as content:
        return attrs.evolve(data_of(content, reading, path_of(source)), reading=reading)


def load_rows(rows: Any, names: Sequence[str] | None) -> Data:
    """Read rows in which every column that varies is meant as a variable, whatever its name."""
    table = open_in_memory(rows, DEFAULTS)
    if names is not None:
        table = attrs.evolve(table, names=names_for(len(table.names), names))
    reading = Reading(columns=table.names)
    return data_of(scanned(table, reading), reading, None)


def data_of(content: Columns | Matrix, reading: Reading, path: str | None) -> Data:
    if isinstance(content, Matrix):
        return as_data(content, reading, path)
    return prepare(content, decide(content), path)


def path_of(source: object) -> str | None:
    """The path of a source that is a file. '-' is standard input."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) and source != "-" else None


@contextmanager
def opened(source: Any, reading: Reading) -> Iterator[Columns | Matrix]:
    """A source after its one pass. Errors in the block are put down to its file."""
    try:
        with ExitStack() as files:
            if isinstance(source, str | os.PathLike) or hasattr(source, "readline"):
                from causalkit.data.io.files import open_file

                table = open_file(source, reading, files)
            else:
                table = open_in_memory(source, reading)
            content = table if isinstance(table, Matrix) else scanned(table, reading)
        yield content
    except MemoryError as error:
        raise DataError(
            f"The table does not fit in memory. Choose fewer columns with {option('columns')}."
        ) from error
    except DataError as error:
        if (path := path_of(source)) and path not in str(error):
            raise DataError(f"{path}: {error}") from error.__cause__
        raise
