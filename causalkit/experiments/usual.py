"""The rows in which the usual mechanisms hold, from which equations and effects are estimated."""

from collections.abc import Sequence

import numpy as np

from causalkit.arrays import Ints
from causalkit.data.data import Data
from causalkit.errors import listed
from causalkit.experiments.changes import Change

_FEWEST_ROWS = 30  # under which the bias of a few changed rows is the lesser harm


def usual_rows(data: Data, changes: Sequence[Change] | None, cause: str | None = None) -> Ints:
    """Those of the environments in which nothing changed, or only `cause`.

    Failing that, the largest environment is one consistent model. With no `changes` from a search,
    the stated targets serve.
    """
    found, everything = data.environments, np.arange(data.row_count)
    if found is None:
        return everything
    changed = {(label, name) for label, names in found.targets.items() for name in names}
    if changes is not None:
        changed = {(each.environment, each.variable) for each in changes if not each.failed}
    usual = ~np.isin(found.labels, [label for label, name in changed if name != cause])
    needed = data.values if cause is None else data.select([cause]).values
    for kept in (usual, np.arange(len(usual)) == found.counts.argmax()):
        rows = everything[kept[found.codes]]
        if (
            len(rows) >= _FEWEST_ROWS
            and (np.fmax.reduce(needed[rows]) > np.fmin.reduce(needed[rows])).all()
        ):
            return rows
    return everything


def usual(data: Data, changes: Sequence[Change] | None = None, cause: str | None = None) -> Data:
    """The table in those rows."""
    if data.environments is None:
        return data
    rows = usual_rows(data, changes, cause)
    return data if len(rows) == data.row_count else data.take(rows)


def usual_notes(data: Data) -> list[str]:
    """On a table from `usual`, if it lacks any environment."""
    if (found := data.environments) is None or found.counts.all():
        return []
    kept = listed(np.compress(found.counts > 0, found.labels).tolist(), most=4)
    return [f"This is from the {data.row_count:,} rows of {kept}. Elsewhere, mechanisms changed."]
