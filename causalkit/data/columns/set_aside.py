"""Making codes for missing and wild cells missing, in the columns of a scanned table."""

from collections.abc import Sequence

import attrs
import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.cleaning.dirt import Dirt, find_dirt
from causalkit.data.cleaning.notes import dirt_notes
from causalkit.data.cleaning.screen import suspects
from causalkit.data.columns.environments import sparing_interventions
from causalkit.data.columns.roles import decide
from causalkit.data.columns.sample import HeldRows
from causalkit.data.columns.scan import Columns
from causalkit.data.reading import Reading
from causalkit.data.table import Table


def cleanable(table: Table, names: Sequence[str], reading: Reading) -> list[int]:
    """The columns that are not known to hold labels before their cells are seen."""
    if reading.keep_codes and reading.keep_wild:
        return []
    labels = {*table.declared, *reading.categorical, *reading.adjust, *reading.keys}
    labels.update(reading.unwanted(names))
    labels.update(reading.environment_columns)
    labels.update(name for name, levels in reading.ordinal.items() if levels)
    return [at for at, name in enumerate(names) if name not in labels]


def cleaned(columns: Columns, held: HeldRows, apart: HeldRows | None) -> Columns:
    """The same columns with their dirt set aside. `apart` is what a sampled table's totals lack."""
    reading, scan = columns.reading, columns.scan
    if reading.keep_codes and reading.keep_wild:
        return columns
    if scan.totals:
        return _cleaned_sample(columns, held, apart) if apart else columns
    if not (dirt := _found(columns, held.values, 1.0)):
        return columns
    values = dirt.blanked(held.values)
    weights = np.ones(len(values))
    return _recorded(attrs.evolve(columns, values=values), dirt, held.values, held.places, weights)


def _cleaned_sample(columns: Columns, held: HeldRows, apart: HeldRows) -> Columns:
    scan = columns.scan
    assert scan.totals
    plain = ~np.isin(held.tickets, apart.tickets)
    count = int(plain.sum())
    values = np.concatenate([held.values[plain], apart.values])
    if not (dirt := _found(columns, values, scan.held.rate)):
        return columns
    blanked = dirt.blanked(values)
    spoilt = (np.isnan(blanked[:count]) & ~np.isnan(values[:count])).any(axis=0)
    sample = np.empty(held.values.shape, order="F")
    sample[plain] = blanked[:count]
    sample[~plain] = blanked[count:][np.isin(apart.tickets, held.tickets)]
    columns = attrs.evolve(
        columns,
        values=sample,
        apart=blanked[count:],
        spoilt=frozenset(np.flatnonzero(spoilt).tolist()),
    )
    places = np.concatenate([np.asarray(held.places)[plain], apart.places])
    rates = np.repeat([scan.held.rate, scan.totals.apart.rate], [count, len(apart.values)])
    return _recorded(columns, dirt, values, places, 1 / rates)


def _found(columns: Columns, values: Floats, share: float) -> Dirt | None:
    if not (doubted := set(suspects(values, columns.scan.ends)).difference(columns.scan.words)):
        return None
    reading, names = columns.reading, columns.names
    numbers = set(cleanable(columns.table, names, reading)).difference(columns.scan.words)
    dirt = find_dirt(values, sorted(numbers), sorted(doubted & numbers), share)
    # Few tables get this far, so only now is it worth ruling out identifiers and dates.
    others = (
        {at for at in decide(columns)[0] if names[at] not in reading.ordinal} if dirt else set()
    )
    if others & numbers:
        numbers -= others
        dirt = find_dirt(values, sorted(numbers), sorted(doubted & numbers), share)
    dirt = sparing_interventions(dirt, columns, values)
    if reading.keep_wild:
        return attrs.evolve(dirt, cells={}, rows=())
    return attrs.evolve(dirt, codes={}) if reading.keep_codes else dirt


def _recorded(
    columns: Columns, dirt: Dirt, values: Floats, places: Sequence[int] | Ints, weights: Floats
) -> Columns:
    """With the counts and the notes. Each row of `values` stands for `weights` rows."""
    counts = np.zeros(len(columns.names), dtype=np.int64)
    for at in dirt.numbers:
        counts[at] = round(weights[dirt.rows_in(values, at)].sum())
    missing = np.minimum(columns.scan.missing + counts, columns.scan.count)
    notes = dirt_notes(
        dirt, values, weights, columns.names, lambda row: columns.table.place.format(places[row])
    )
    return attrs.evolve(
        columns,
        scan=attrs.evolve(columns.scan, missing=missing, moments=None),
        set_aside={at: int(counts[at]) for at in np.flatnonzero(counts).tolist()},
        notes=tuple(notes),
    )
