"""From the totals of a sampled table's columns to those of its variables."""

import numpy as np

from causalkit.arrays import Floats
from causalkit.data.cases import AllRows
from causalkit.data.columns.roles import Verdict
from causalkit.data.columns.scan import Columns
from causalkit.data.columns.totals import Dummy, Totals, levels_in
from causalkit.data.scatter import Scatter

_FEWEST_PLAIN = 0.1  # with a smaller share of rows in the totals, they add little to the sample


def all_rows(
    columns: Columns, verdicts: dict[int, Verdict], used: list[int], apart: Floats
) -> AllRows | None:
    """Those of the variables and dummies, if moments will do. `apart` is encoded as variables."""
    totals, count = columns.scan.totals, columns.scan.count
    if not totals or columns.reading.transform or totals.moments.n < _FEWEST_PLAIN * count:
        return None
    if np.isnan(totals.moments.mean[used]).any() or columns.spoilt.intersection(used):
        return None
    dummies = [(at, code) for at, verdict in verdicts.items() for code in verdict.groups]
    if not (plain := _scatter(totals, verdicts, used, dummies)):
        return None
    if columns.apart is None:
        return AllRows(plain, np.zeros((0, len(plain.mean))), 1.0)
    holes = np.isnan(apart)
    lost = holes.any(axis=1) if columns.reading.missing == "complete" else holes.all(axis=1)
    groups = [levels_in(columns.apart[:, at]) == code for at, code in dummies]
    rest = np.column_stack([apart, *groups]) if groups else apart
    return AllRows(plain, rest[~lost], (count - plain.n) / max(len(apart), 1))


def _scatter(
    totals: Totals, verdicts: dict[int, Verdict], used: list[int], dummies: list[Dummy]
) -> Scatter | None:
    sums: dict[int, list[Dummy]] = {}  # a level's position is a weighted sum of dummies
    for at, verdict in verdicts.items():
        own = verdict.levels
        if own and not own.ordered and len(own.codes) > 2:
            return None
        levels = [(at, code) for code in (own.codes if own else verdict.groups)]
        if levels and abs(totals.select(levels).mean.sum() - 1) > 1e-12:
            return None  # in some block the column did not look like one of levels
        if own:
            sums[at] = levels
    wanted: list[int | Dummy] = [*used, *dummies]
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
