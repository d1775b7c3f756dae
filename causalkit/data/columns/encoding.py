"""From scanned columns to variables: levels as positions, then ranks, lags and rows to drop."""

import numpy as np

from causalkit.arrays import Bools, Floats
from causalkit.data.cases import Cases, group_codes
from causalkit.data.columns.lags import lagged
from causalkit.data.columns.levels import positions
from causalkit.data.columns.notes import column_notes, refuse_unreadable, suspect_codes
from causalkit.data.columns.roles import Verdict, decide
from causalkit.data.columns.scan import MOST_INCOMPLETE, Columns, Level
from causalkit.data.limits import check_rows
from causalkit.data.reading import option
from causalkit.data.scatter import Scatter
from causalkit.data.table import Levels
from causalkit.data.variables import ADJUSTED, Variables, sample_note
from causalkit.errors import DataError, listed

_RANKED = (
    "Each number was replaced by the normal score of its rank, so coefficients and effects are in "
    "those scores, not in the table's units."
)


def variables_of(columns: Columns) -> Variables:
    """The variables that the columns and the reading options call for."""
    reading, scan, verdicts = columns.reading, columns.scan, decide(columns)
    refuse_unreadable(columns, verdicts)
    notes = [*columns.table.notes, *column_notes(columns, verdicts)]
    used = [at for at in range(len(columns.names)) if at not in verdicts or verdicts[at].searched]
    if not used:
        raise DataError(" ".join(["No column is left to search.", *notes]))
    if columns.table.named:
        notes += suspect_codes(columns, [at for at in used if at not in verdicts])
    names = tuple(columns.names[at] for at in used) if verdicts else columns.names
    labelled = {
        columns.names[at]: Levels(verdict.levels.labels, verdict.levels.ordered)
        for at, verdict in verdicts.items()
        if verdict.levels and not verdict.as_number
    }
    numeric = set(names).difference(labelled) if reading.adjusts_text else set(reading.numeric)
    adjusted = [at for at, verdict in verdicts.items() if verdict.groups]
    groups = np.array([group_codes(columns.values[:, at]) for at in adjusted]) if adjusted else None
    values, reasons = _encoded(columns, verdicts, used), _reasons(columns, verdicts)
    tiers: tuple[tuple[str, ...], ...] = ()
    if reading.transform:
        values = _ranked(values, [at for at, name in enumerate(names) if name not in labelled])
        notes.append(_RANKED)
    if reading.lags:
        subject = [at for at, verdict in verdicts.items() if verdict.role == "subject"]
        series = lagged(values, names, reading, columns.values[:, subject[0]] if subject else None)
        values, names, tiers = series.values, tuple(series.originals), series.tiers
        groups = None if groups is None else groups[:, series.rows]
        labelled = {new: labelled[old] for new, old in series.originals.items() if old in labelled}
        numeric = {new for new, old in series.originals.items() if old in numeric}
        reasons |= dict.fromkeys(series.clocks, "counts time")
        notes += [f"Left out (counts time): {listed(series.clocks)}."] * bool(series.clocks)
        notes.append(
            f"Lagged copies up to {reading.lags} back were added (name:1 is one row earlier), and "
            "nothing may cause its past. Rows are taken to be in time order and evenly spaced."
        )
    missing = scan.missing.tolist()
    holes = any(missing[at] for at in used) or any(each.rare for each in verdicts.values())
    totals = _scatter_of_all_rows(columns, verdicts, used)
    if totals and totals.n < scan.count:
        notes.append(_complete_note(totals.n, scan.count))
    if holes:
        absent = np.isnan(values)
        kept = ~absent.any(axis=1) if totals else _rows_kept(absent, reading.missing, notes)
        if not kept.all():
            values, groups = values[kept], None if groups is None else groups[:, kept]
        holes = bool(absent[kept].any())
    if scan.totals and not totals:
        notes.append(sample_note(len(columns.values), scan.count))
    spare = [scan.moments] if scan.moments and values is columns.values and not holes else []
    cases = Cases(values, holes, groups, totals, spare)
    if columns.table.in_memory and not scan.words and np.may_share_memory(values, columns.values):
        cases = cases.guarded()
    return Variables(
        names,
        tuple(notes),
        {name: reasons[name] for name in columns.table.names if name in reasons},
        tiers,
        ranked=bool(reading.transform),
        declared_numeric=tuple(name for name in names if name in numeric) if numeric else (),
        adjusted_names=tuple(columns.names[at] for at in adjusted),
        labelled=labelled,
        cases=cases,
    )


def _reasons(columns: Columns, verdicts: dict[int, Verdict]) -> dict[str, str]:
    """Why each column that is no variable is left out."""
    reasons = columns.reading.unwanted(columns.table.names)
    for at, verdict in verdicts.items():
        if not verdict.searched:
            other = ADJUSTED if verdict.groups else "the subject of each series"
            reasons[columns.names[at]] = verdict.reason or other
    return reasons


def _encoded(columns: Columns, verdicts: dict[int, Verdict], used: list[int]) -> Floats:
    """The used columns, with each level as its position. The user's array is never written to."""
    table = columns.values
    if not verdicts:
        return table
    in_place = columns.scan.words and len(used) == table.shape[1]  # no user's array holds words
    values = table if in_place else np.empty((len(table), len(used)), order="F")
    for place, at in enumerate(used):
        if at in verdicts and (levels := verdicts[at].levels):
            positions(table[:, at], levels.codes, values[:, place])
        elif not in_place:
            values[:, place] = table[:, at]
    return values


def _ranked(values: Floats, numbers: list[int]) -> Floats:
    from causalkit.data.ranks import normal_scores

    if len(numbers) == values.shape[1]:
        return normal_scores(values)
    values[:, numbers] = normal_scores(values[:, numbers])  # our own array, as it has levels
    return values


def _rows_kept(holes: Bools, missing: str, notes: list[str]) -> Bools:
    """The rows with some value, or only those with every one."""
    only_complete = missing == "complete"
    kept: Bools = np.asarray(~(holes.any(axis=1) if only_complete else holes.all(axis=1)))
    if kept.all():
        return kept
    if only_complete:
        check_rows(int(kept.sum()), f"complete rows for {option('missing')}")
        notes.append(_complete_note(int(kept.sum()), len(holes)))
    else:
        notes.append(f"Rows with no value for any variable were skipped: {(~kept).sum():,}.")
    return kept


def _complete_note(complete: int, count: int) -> str:
    return f"Only the complete rows were used: {complete:,} of {count:,}."


def _scatter_of_all_rows(
    columns: Columns, verdicts: dict[int, Verdict], used: list[int]
) -> Scatter | None:
    """That of the variables and dummies, if the rows were sampled and moments will do."""
    totals = columns.scan.totals
    if not totals or columns.reading.transform:
        return None
    too_few = totals.moments.n < (1 - MOST_INCOMPLETE) * columns.scan.count
    if too_few or np.isnan(totals.moments.mean[used]).any():
        return None
    dummies: list[Level] = []
    sums: dict[int, list[Level]] = {}  # a level's position is a weighted sum of dummies
    for at, verdict in verdicts.items():
        own = verdict.levels
        if own and not own.ordered and len(own.codes) > 2:
            return None
        levels = [(at, code) for code in (own.codes if own else verdict.groups)]
        if levels and abs(totals.select(levels).mean.sum() - 1) > 1e-12:
            return None  # in some block the column did not look like one of levels
        if own:
            sums[at] = levels
        else:
            dummies += levels
    wanted: list[int | Level] = [*used, *dummies]
    if not sums:
        return totals.select(wanted)
    terms = [level for levels in sums.values() for level in levels]
    scatter = totals.select([*wanted, *terms])
    mean, products, start = scatter.mean, scatter.products, len(wanted)
    for at, levels in sums.items():
        place, part, weights = used.index(at), slice(start, start + len(levels)), range(len(levels))
        mean[place] = mean[part] @ weights
        products[place] = weights @ products[part]
        products[:, place] = products[:, part] @ weights
        start += len(levels)
    return scatter.select(list(range(len(wanted))))
