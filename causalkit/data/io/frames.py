"""Arrays and data frames."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from causalkit.arrays import Floats
from causalkit.data.dates import date_code, days_of
from causalkit.data.io.cells import Cells, Text
from causalkit.data.io.columnar import open_arrow, open_polars, polars_levels
from causalkit.data.io.forks import polars
from causalkit.data.reading import Reading
from causalkit.data.table import BOOLEAN, Block, Levels, Table, headings, names_for
from causalkit.errors import DataError

_NUMERIC = "fiub"  # numpy's kinds


def open_in_memory(source: Any, reading: Reading) -> Table:
    """Open anything but a file."""
    library = _library(source)
    if library in ("dask", "dask_expr") and hasattr(source, "columns"):
        return _open_dask(source, reading)
    if hasattr(source, "iloc") and source.ndim == 2:
        return _open_pandas(source, reading)
    if library == "polars" and hasattr(source, "lazy"):
        return open_polars(source, reading)
    if isinstance(source, Mapping):
        return _open_columns(list(source), list(source.values()), reading)
    if hasattr(source, "__arrow_c_stream__") and not hasattr(source, "dtype"):
        return open_arrow(source, reading)
    return _open_array(source, reading)


def _library(source: object) -> str:
    return type(source).__module__.partition(".")[0]


def _open_array(source: Any, reading: Reading) -> Table:
    try:
        array = np.asarray(source)
    except ValueError as error:
        raise DataError("The rows of the table differ in length.") from error
    if array.dtype.names and array.ndim == 1:
        return _open_columns(array.dtype.names, [array[at] for at in array.dtype.names], reading)
    if array.ndim != 2:
        found = f"an array of shape {array.shape}" if array.ndim else type(source).__name__
        raise DataError(f"The data must be a path, a 2-D array or a data frame, not {found}.")
    names = names_for(array.shape[1], None)
    if array.dtype.kind not in _NUMERIC:
        return _open_columns(names, list(array.T), reading)
    declared = dict.fromkeys(names, BOOLEAN) if array.dtype.kind == "b" else {}
    if declared or array.dtype == np.float16:
        array = array.astype(np.float32)
    if type(source) is not np.ndarray and isinstance(source, np.ma.MaskedArray):
        array = np.where(source.mask, np.nan, array)

    def blocks(wanted: list[int]) -> Iterator[Block]:
        values = array if len(wanted) == len(names) else array.take(wanted, axis=1)
        yield Block(values, range(len(values))).without(reading.missing_values)

    return Table(names, blocks, declared=declared, in_memory=True, named=False)


def _open_pandas(frame: Any, reading: Reading) -> Table:
    names, kinds = headings(frame.columns.tolist()), frame.dtypes.tolist()
    declared = _declared(names, kinds)

    def blocks(wanted: list[int]) -> Iterator[Block]:
        yield _pandas_block(frame, wanted, _cells(reading, names, wanted, declared), kinds)

    index, dated = _index(frame.index, names, reading)
    return Table(names, blocks, declared=declared, in_memory=True, index=index, dated=dated)


def _index(
    index: Any, columns: Sequence[str], reading: Reading
) -> tuple[dict[str, Floats], tuple[str, ...]]:
    """The levels of a pandas index that may group or order the rows, and which are dates."""
    levels, dated = {}, []
    for at, label in enumerate(index.names):
        level = index.get_level_values(at)
        level = level.to_timestamp() if hasattr(level, "to_timestamp") else level
        timed = level.dtype.kind in "Mm" or getattr(level, "inferred_type", "") == "date"
        name = str(label) if label is not None else "the index" if timed else "row labels"
        if name in columns or not (timed or label is not None or reading.lags):
            continue
        if timed:
            stamps = level if level.dtype.kind in "Mm" else level.astype("M8[s]")
            ticks = np.asarray(stamps.tz_convert(None) if getattr(stamps, "tz", None) else stamps)
            levels[name] = (ticks - np.zeros(1, ticks.dtype)) / np.timedelta64(1, "D")
            dated.append(name)
        elif level.dtype.kind in _NUMERIC:
            levels[name] = level.to_numpy(dtype=float, na_value=np.nan)
        elif date_code(str(level[0])) if len(level) else False:
            levels[name] = days_of(np.array([date_code(str(each)) or np.nan for each in level]))
            dated.append(name)
        elif label is not None:
            codes = level.factorize()[0]
            levels[name] = np.where(codes < 0, np.nan, codes)
    return levels, tuple(dated)


def _open_dask(frame: Any, reading: Reading) -> Table:
    """Each partition becomes a block where it lives."""
    import dask

    names = headings(frame.columns)
    declared = _declared(names, frame.dtypes.tolist())
    for name, levels in declared.items():
        if "__UNKNOWN_CATEGORIES__" in levels.labels:  # Dask's mark for those it has not seen yet
            declared[name] = Levels()

    def partitions(wanted: list[int]) -> list[Any]:
        cells = _cells(reading, names, wanted, declared)
        convert = dask.delayed(
            lambda part: _pandas_block(part, wanted, cells, part.dtypes.tolist())
        )
        return [convert(part) for part in frame.to_delayed()]

    return Table(
        names,
        lambda wanted: (part.compute() for part in partitions(wanted)),
        "in row {} of a partition (counting from 0)",
        declared=declared,
        partitions=partitions,
    )


def _cells(
    reading: Reading, names: Sequence[str], wanted: list[int], declared: Mapping[str, Levels]
) -> Cells:
    return Cells.of(reading, [names[at] for at in wanted], declared=declared)


def _declared(names: Sequence[str], kinds: list[Any]) -> dict[str, Levels]:
    found = zip(names, map(_levels, kinds), strict=True)
    return {name: levels for name, levels in found if levels}


def _levels(kind: Any) -> Levels | None:
    """What a type of numpy's or pandas' declares."""
    if getattr(kind, "kind", "") == "b":
        return BOOLEAN
    if hasattr(kind, "categories"):
        return Levels(tuple(_spellings(kind.categories.array)), bool(kind.ordered))
    return Levels() if hasattr(getattr(kind, "pyarrow_dtype", None), "index_type") else None


def _pandas_block(frame: Any, wanted: list[int], cells: Cells, kinds: list[Any]) -> Block:
    if len(wanted) < frame.shape[1]:
        frame = frame.iloc[:, wanted]
    places = range(len(frame))
    if all(isinstance(kinds[at], np.dtype) and kinds[at].kind in _NUMERIC for at in wanted):
        return Block(frame.to_numpy(dtype=float), places).without(cells.missing_values)
    return cells.joined(map(_from_pandas, _arrays(frame)), len(wanted), places)


def _arrays(frame: Any) -> Iterable[Any]:
    """Making a Series of each column takes longer than reading a few hundred cells."""
    if hasattr(frame, "_iter_column_arrays"):
        from pandas.arrays import NumpyExtensionArray

        arrays = frame._iter_column_arrays()
        return (NumpyExtensionArray(each) if type(each) is np.ndarray else each for each in arrays)
    return (each.array for _, each in frame.items())


def _from_pandas(array: Any) -> Floats | Text:
    kind = array.dtype.kind
    if kind in _NUMERIC:
        numbers: Floats = array.to_numpy(dtype=float, na_value=np.nan)
        return numbers
    if kind in "cm":
        return _from_sequence(np.asarray(array))
    if hasattr(array, "to_timestamp"):  # periods
        return _from_pandas(array.to_timestamp())
    if hasattr(array, "codes"):
        return Text(_spellings(array.categories.array), array.codes)
    try:
        which, distinct = array.factorize()
    except (TypeError, NotImplementedError):  # cells such as lists cannot be hashed
        return _from_sequence(array.to_numpy(dtype=object, na_value=None))
    if kind == "M":
        return Text(distinct.astype(str).tolist(), which)
    return Text(_spellings(distinct), which)


def _spellings(array: Any) -> list[str]:
    if getattr(array.dtype, "storage", "") == "pyarrow":  # ten times as fast as its `tolist`
        return list(map(str, array.__arrow_array__().to_pylist()))
    return list(map(str, array.tolist()))


def _open_columns(labels: Sequence[object], columns: list[Any], reading: Reading) -> Table:
    lengths = {len(column) if hasattr(column, "__len__") else None for column in columns}
    if len(lengths) > 1 or None in lengths:
        raise DataError("The columns must be sequences of one length.")
    names, columns = headings(labels), list(map(_typed, columns))
    found = (
        polars_levels(each.dtype, reading)
        if _library(each) == "polars"
        else _levels(getattr(each, "dtype", None))
        for each in columns
    )
    declared = {name: levels for name, levels in zip(names, found, strict=True) if levels}

    def blocks(wanted: list[int]) -> Iterator[Block]:
        cells = _cells(reading, names, wanted, declared)
        parsed = (_from_any(columns[at], cells) for at in wanted)
        yield cells.joined(parsed, len(wanted), range(len(columns[0])))

    return Table(names, blocks, declared=declared, in_memory=True)


def _typed(column: Any) -> Any:
    """A list of numbers or booleans as an array, and an Arrow array as a polars one."""
    if _library(column) == "pyarrow":
        return polars().Series(column)
    if not hasattr(column, "dtype") and not isinstance(next(iter(column), ""), str):
        with suppress(ValueError):
            if (array := np.asarray(column)).dtype.kind in _NUMERIC and array.ndim == 1:
                return array
    return column


def _from_any(column: Any, cells: Cells) -> Floats | Text:
    if _library(column) == "polars":
        return cells.from_polars(column)
    if _library(column) == "pandas":
        return _from_pandas(getattr(column, "array", column))
    return _from_sequence(column)


def _from_sequence(cells: Any) -> Floats | Text:
    is_array = isinstance(cells, np.ndarray) and cells.ndim == 1
    kind = cells.dtype.kind if is_array else "O"
    if kind == "c":
        raise DataError("The table holds complex numbers.")
    if kind in _NUMERIC + "m":
        numbers: Floats = cells / np.timedelta64(1, "s") if kind == "m" else cells.astype(float)
        return numbers if type(numbers) is np.ndarray else np.ma.filled(numbers, np.nan)
    if is_array:
        cells = (cells.astype("M8[us]").astype(str) if kind == "M" else cells).tolist()
    return Text.of([None if cell is None else str(cell) for cell in cells])
