"""Choosing the columns of an opened table, and driving the one pass over its rows."""

from typing import Any

import attrs
import numpy as np

from causalkit.data.columns.counts import count_column
from causalkit.data.columns.sample import Sample
from causalkit.data.columns.scan import Columns, Scan, ScanOptions
from causalkit.data.columns.set_aside import cleanable, cleaned
from causalkit.data.limits import HELD_CELLS, MOST_LEVELS, check_levels, check_names, check_rows
from causalkit.data.names import is_identifier, may_be_key, needed
from causalkit.data.reading import Reading, option
from causalkit.data.square import Matrix, labelled_matrix, refuse_matrix
from causalkit.data.table import Block, Table
from causalkit.errors import DataError, OptionError, unknown

_EARLY_ROWS = 10 * MOST_LEVELS  # in which too many levels are refused before the rest is read
_STRIDE = 2**32  # between the row numbers that Dask partitions draw their tickets by


def scanned(table: Table, reading: Reading) -> Columns | Matrix:
    """The wanted columns after their one pass, or the matrix that the table holds."""
    check_names(table.names)
    if reading.n is not None:
        return labelled_matrix(table, reading.n)
    wanted = _wanted(table, reading)
    names = (
        table.names if len(wanted) == len(table.names) else tuple(table.names[at] for at in wanted)
    )
    scan = _scan(table, wanted, names, reading)
    if scan is None:
        raise DataError("Too few rows: 0. The table has only a header.")
    held, apart = scan.held.joined(), None
    if scan.totals and len(scan.totals.apart):
        apart = scan.totals.apart.joined()
        scan = attrs.evolve(
            scan, totals=attrs.evolve(scan.totals, apart=Sample((), scan.totals.apart.rate))
        )
    if len(scan.held.pieces) > 1:  # they would double the memory that the joined rows take
        scan = attrs.evolve(scan, held=Sample((), scan.held.rate))
    refuse_matrix(held.values)
    check_rows(scan.count)
    rows = held.values, held.positions, held.places
    columns = Columns(table, reading, names, scan, *rows, apart.values if apart else None)
    if counts := count_column(columns):
        return attrs.evolve(columns, counts=counts)
    return cleaned(columns, held, apart)


def _wanted(table: Table, reading: Reading) -> list[int]:
    names = table.names
    named = [*reading.columns, *reading.adjust, *reading.typed, *reading.environment_columns]
    named += [key for key in reading.keys if key not in table.index or key == reading.weights]
    if isinstance(reading.targets, dict) and not reading.environment:
        raise OptionError(f"The targets need {option('environment')}, to tell the rows apart.")
    if not named and not reading.exclude:
        return list(range(len(names)))
    known = set(names)
    for name in reading.exclude:
        base, _, lag = name.rpartition(":")
        named.append(base if reading.lags and lag.isdigit() and name not in known else name)
    if absent := [name for name in named if name not in known]:
        message = unknown("column", absent[0], names)
        if whole := [name for name in names if name.startswith(absent[0] + ",")]:
            message += f""" On the command line, a name with a comma is written '"{whole[0]}"'."""
        raise OptionError(message)
    if reading.wanted(names):
        return needed(names, reading)
    raise OptionError("Every column is excluded.")


def _scan(table: Table, wanted: list[int], names: tuple[str, ...], reading: Reading) -> Scan | None:
    if table.in_memory and not reading.max_rows:
        (block,) = table.blocks(wanted)
        if not len(block.values):
            return None
        bare = not (table.named or block.words or table.declared or reading.typed)
        return Scan.of_array(block) if bare else Scan.of(block, ScanOptions())
    if reading.lags and reading.max_rows:
        raise OptionError("Lags need consecutive rows, so max_rows cannot sample them.")
    p = len(wanted)
    whole = reading.lags or ((reading.time or reading.subject) and not reading.max_rows)
    room = np.inf if whole else reading.max_rows or max(HELD_CELLS // p, 4 * p)
    ordered = (name for name, levels in table.declared.items() if levels.ordered or levels.codes)
    categories = {*reading.categorical, *reading.ordinal}
    coded = {*reading.adjust, *categories, *(table.declared if reading.adjusts_text else ordered)}
    labelled = frozenset(
        at for at, name in enumerate(names) if name in coded or is_identifier(name)
    )
    numbers = frozenset(cleanable(table, names, reading))
    ordinary = frozenset(at for at in numbers - labelled if not may_be_key(names[at]))
    plan = ScanOptions(room, reading.seed, labelled, reading.adjusts_text, numbers, ordinary)
    if table.partitions:
        return _scan_partitions(table.partitions(wanted), plan)
    scan, met = None, {at: np.zeros(0) for at, name in enumerate(names) if name in categories}
    for block in table.blocks(wanted):
        if len(block.values):
            for at in met if scan is None or scan.count < _EARLY_ROWS else ():
                met[at] = np.union1d(met[at], block.values[:_EARLY_ROWS, at])
                check_levels(names[at], int(np.count_nonzero(~np.isnan(met[at]))))
            later = Scan.of(block, plan, scan.count if scan else 0)
            scan = scan.merged(later) if scan else later
    return scan


def _scan_partitions(blocks: list[Any], plan: ScanOptions) -> Scan | None:
    """Scan each Dask partition where it lives. Only moments and a sample of rows come back."""
    import dask

    def scan(block: Block, start: int) -> Scan | None:
        return Scan.of(block, plan, start) if len(block.values) else None

    scans = [dask.delayed(scan)(block, at * _STRIDE) for at, block in enumerate(blocks)]
    while len(scans) > 1:
        scans = [dask.delayed(_merged)(*scans[at : at + 2]) for at in range(0, len(scans), 2)]
    whole: Scan | None = scans[0].compute()
    return whole


def _merged(first: Scan | None, later: Scan | None = None) -> Scan | None:
    return first.merged(later) if first and later else first or later
