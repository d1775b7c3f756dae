"""From scanned columns to variables: levels as positions, then ranks and the rows to use."""

import attrs
import numpy as np

from causalkit.arrays import Bools, Floats
from causalkit.data.cases import Cases, group_codes
from causalkit.data.columns.all_rows import all_rows
from causalkit.data.columns.environments import environment_notes, environments_of
from causalkit.data.columns.levels import positions
from causalkit.data.columns.notes import column_notes, refuse_unreadable
from causalkit.data.columns.roles import Verdict, decide
from causalkit.data.columns.scan import Columns
from causalkit.data.dependence.arrangement import Arrangement
from causalkit.data.limits import check_rows
from causalkit.data.parallel import for_each_column
from causalkit.data.reading import option
from causalkit.data.table import Levels
from causalkit.data.variables import ADJUSTED, Variables, sample_note
from causalkit.errors import DataError

_RANKED = (
    "Each number was replaced by the normal score of its rank, so coefficients and effects are in "
    "those scores, not in the table's units."
)


def variables_of(columns: Columns) -> Variables:
    """The variables that the columns and the reading options call for."""
    reading, scan, (verdicts, keys) = columns.reading, columns.scan, decide(columns)
    refuse_unreadable(columns, verdicts)
    notes = [*columns.table.notes, *columns.notes, *column_notes(columns, verdicts)]
    used = [at for at in range(len(columns.names)) if at not in verdicts or verdicts[at].searched]
    if not used:
        raise DataError(" ".join(["No column is left to search.", *notes]))
    names = tuple(columns.names[at] for at in used) if verdicts else columns.names
    labelled = {
        columns.names[at]: Levels(verdict.levels.labels, verdict.levels.ordered)
        for at, verdict in verdicts.items()
        if verdict.levels and not verdict.as_number
    }
    numeric = set(names).difference(labelled) if reading.adjusts_text else set(reading.numeric)
    adjusted = [at for at, verdict in verdicts.items() if verdict.groups]
    groups = np.array([group_codes(columns.values[:, at]) for at in adjusted]) if adjusted else None
    totals, environments = None, environments_of(columns)
    notes += environment_notes(environments, names) if environments else ()
    if scan.totals and not environments:
        apart = columns.values[:0] if columns.apart is None else columns.apart
        totals = all_rows(columns, verdicts, used, _encoded(apart, verdicts, used, False))
    ours = bool(scan.words)  # no user's array holds words
    values, reasons = _encoded(columns.values, verdicts, used, ours), _reasons(columns, verdicts)
    if reading.transform:
        values = _ranked(values, [at for at, name in enumerate(names) if name not in labelled])
        notes.append(_RANKED)
    missing = scan.missing.tolist()
    holes = any(missing[at] for at in used) or any(each.rare for each in verdicts.values())
    if totals and totals.count < scan.count:
        notes.append(_dropped_note(totals.count, scan.count, reading.missing))
    spare = [scan.moments] if scan.moments and values is columns.values and not holes else []
    cases = Cases(values, holes, groups, totals, spare, environments=environments)
    weights = reading.weights or columns.counts
    table = Arrangement(reading, names, labelled, cases, keys, notes)
    if columns.counts:
        table.take(np.repeat(np.arange(len(values)), columns.named(columns.counts).astype(int)))
        notes.append(
            f"By {columns.counts!r}, the {len(values):,} rows stand for {len(table.cases):,}. "
            f"If it is a variable and no count, name it in {option('numeric')}."
        )
    if holes:
        absent = np.isnan(table.cases.values())
        kept = _rows_kept(absent, reading.missing)
        if not kept.all():
            notes += [] if totals else [_dropped_note(int(kept.sum()), len(kept), reading.missing)]
            table.take(np.flatnonzero(kept))
        table.cases = attrs.evolve(table.cases, holes=bool(absent[kept].any()), totals=totals)
    if not (reading.keep_repeats or weights or reading.adjusts_text):
        table.drop_repeats()
    table.allow_for_dependence()
    if columns.table.named:
        table.doubt_the_order()
    cases, names, reasons = table.cases, table.names, reasons | table.left_out
    for at, verdict in verdicts.items():
        if verdict.role in ("subject", "time") and columns.names[at] not in table.used:
            notes.append(f"Left out ({verdict.reason}): {columns.names[at]!r}.")
    if scan.totals and not cases.totals:
        notes.append(sample_note(len(columns.values), scan.count))
    theirs = columns.table.in_memory and not scan.words
    if theirs and np.may_share_memory(cases.values(), columns.values):
        cases = cases.guarded(scan.checksums if cases.spare else None)
    origin = {name: table.originals.get(name, name) for name in names if labelled or numeric}
    return Variables(
        names,
        tuple(notes),
        {name: reasons[name] for name in columns.table.names if name in reasons},
        table.tiers,
        ranked=bool(reading.transform),
        declared_numeric=tuple(name for name, old in origin.items() if old in numeric),
        adjusted_names=(*(columns.names[at] for at in adjusted), *table.adjusted),
        structure=attrs.evolve(table.structure, weights=weights),
        labelled={name: labelled[old] for name, old in origin.items() if old in labelled},
        cases=cases,
    )


def _reasons(columns: Columns, verdicts: dict[int, Verdict]) -> dict[str, str]:
    """Why each column that is no variable is left out."""
    reasons = columns.reading.unwanted(columns.table.names)
    for at, verdict in verdicts.items():
        if not verdict.searched:
            reasons[columns.names[at]] = verdict.reason or ADJUSTED
    return reasons


def _encoded(table: Floats, verdicts: dict[int, Verdict], used: list[int], ours: bool) -> Floats:
    """The used columns, with each level as its position. Only `ours` may be written to."""
    if not verdicts:
        return table
    in_place = ours and len(used) == table.shape[1]
    values = table if in_place else np.empty((len(table), len(used)), order="F")

    def write(place: int) -> None:
        if (at := used[place]) in verdicts and (levels := verdicts[at].levels):
            positions(table[:, at], levels.codes, values[:, place])
        elif not in_place:
            values[:, place] = table[:, at]

    for_each_column(write, values.shape)
    return values


def _ranked(values: Floats, numbers: list[int]) -> Floats:
    from causalkit.data.ranks import normal_scores

    if len(numbers) == values.shape[1]:
        return normal_scores(values)
    values[:, numbers] = normal_scores(values[:, numbers])  # our own array, as it has levels
    return values


def _rows_kept(holes: Bools, missing: str) -> Bools:
    """The rows with some value, or only those with every one."""
    if missing != "complete":
        return np.asarray(~holes.all(axis=1))
    kept: Bools = np.asarray(~holes.any(axis=1))
    check_rows(int(kept.sum()), f"complete rows for {option('missing')}")
    return kept


def _dropped_note(kept: int, count: int, missing: str) -> str:
    if missing == "complete":
        return f"Only the complete rows were used: {kept:,} of {count:,}."
    return f"Rows with no value for any variable were skipped: {count - kept:,}."
