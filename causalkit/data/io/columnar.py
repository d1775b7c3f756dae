"""polars frames, Arrow tables, and Parquet and Arrow files."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal

from causalkit.data.io.cells import Cells
from causalkit.data.io.forks import polars
from causalkit.data.reading import Reading
from causalkit.data.table import BOOLEAN, Block, Levels, Table, headings
from causalkit.errors import DataError

if TYPE_CHECKING:
    import polars as pl

_BATCH_CELLS = 2**21


def open_columnar(whole: str | bytes, form: Literal["parquet", "ipc"], reading: Reading) -> Table:
    """Open a Parquet or Arrow IPC file, from its absolute path or its bytes."""
    pl = polars()
    scan = pl.scan_parquet if form == "parquet" else pl.scan_ipc
    return open_polars(scan(whole, glob=False, hive_partitioning=False), reading)


def open_arrow(source: Any, reading: Reading) -> Table:
    pl = polars()
    try:
        frame = pl.DataFrame(source)
    except (pl.exceptions.PolarsError, TypeError, ValueError) as error:
        raise DataError(f"Cannot read this Arrow table: {error}") from error
    return open_polars(frame, reading)


def open_polars(
    frame: "pl.DataFrame | pl.LazyFrame",
    reading: Reading,
    known: Mapping[str, Levels] | None = None,
) -> Table:
    """A lazy frame is read a batch at a time. `known` has categories that its types do not show."""
    pl = polars()

    def blocks(wanted: list[int]) -> Iterator[Block]:
        cells = Cells.of(reading, [names[at] for at in wanted], declared=declared)
        if isinstance(frame, pl.DataFrame):
            chosen = frame if len(wanted) == len(names) else frame[:, wanted]
            yield cells.block(chosen, range(len(frame)))
            return
        start, size = 0, max(_BATCH_CELLS // len(wanted), len(wanted))
        try:
            for batch in frame.select(pl.nth(wanted)).collect_batches(chunk_size=size):
                yield cells.block(batch, range(start, start + len(batch)))
                start += len(batch)
        except pl.exceptions.PolarsError as error:
            raise _unreadable(error) from error

    try:
        schema = frame.collect_schema()
    except pl.exceptions.PolarsError as error:
        raise _unreadable(error) from error
    names = headings(schema)
    found = zip(names, (polars_levels(kind, reading) for kind in schema.values()), strict=True)
    declared = {name: levels for name, levels in found if levels} | dict(known or {})
    return Table(names, blocks, declared=declared, in_memory=isinstance(frame, pl.DataFrame))


def polars_levels(kind: Any, reading: Reading) -> Levels | None:
    """What a type declares. Every Enum has an order, meant or not, so none counts as ordered."""
    name = type(kind).__name__
    if name == "Boolean":
        return BOOLEAN
    if reading.adjusts_text or name not in ("Enum", "Categorical"):
        return None
    return Levels(tuple(kind.categories) if name == "Enum" else ())


def _unreadable(error: Exception) -> DataError:
    return DataError(f"Cannot read the table: {str(error).splitlines()[0]}")
