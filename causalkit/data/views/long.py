"""The moments of every row of a table that was too long to hold."""

from collections.abc import Sequence

import numpy as np

from causalkit.arrays import Floats
from causalkit.data.cases import AllRows, seen_together
from causalkit.data.scatter import Scatter
from causalkit.data.views.collinear import refusal
from causalkit.data.views.em import Gaussian
from causalkit.data.views.missing import CONDITIONED, exactly_dependent, notes_on_holes


def scatter_of(table: AllRows, names: Sequence[str]) -> tuple[Scatter, tuple[str, ...]]:
    """The scatter, by EM if cells are missing, and notes on how it was got."""
    p, count, weight = len(names), table.count, table.weight
    holes = np.isnan(table.rest[:, :p])
    broken = holes.any(axis=1)
    whole = Scatter.of(table.rest[~broken])
    with np.errstate(all="ignore"):  # values too large to square are refused later
        whole = table.plain.merged(
            Scatter(round(weight * whole.n), whole.mean, weight * whole.products)
        )
    # Rows that stand for several are worth less than their number (Kish's design effect).
    share = count / (table.plain.n + weight**2 * len(table.rest))
    if not broken.any():
        worth = round(count * share)
        return Scatter(worth, whole.mean, whole.products * ((worth - 1) / (count - 1))), ()
    if whole.n > 2 * p and (sets := exactly_dependent(whole.select(list(range(p))))):
        raise refusal([[names[at] for at in each] for each in sets])
    mean, covariance, converged = _fitted(whole, table.rest[broken], weight)
    missing = np.rint(weight * holes.sum(axis=0)).astype(np.int64)
    together = table.plain.n + weight * seen_together(~holes)[0].min()
    efficiency = (1 - missing.mean() / count) ** CONDITIONED
    worth = max(round(share * max(together * efficiency, whole.n)), table.plain.n)
    notes = tuple(notes_on_holes(names, missing, count, worth, (), converged))
    return Scatter(worth, mean, covariance * (worth - 1)), notes


def _fitted(whole: Scatter, partial: Floats, weight: float) -> tuple[Floats, Floats, bool]:
    """The mean and covariance of complete and partial rows together, and whether EM settled."""
    centred = partial - whole.mean
    squares = whole.products.diagonal() + weight * np.nansum(np.square(centred), axis=0)
    scale = np.sqrt(squares / (whole.n + weight * len(partial)))
    scale[scale == 0] = 1
    scales = scale * scale[:, None]
    standard = Scatter(whole.n, np.zeros(len(scale)), whole.products / scales)
    model = Gaussian.fit(centred / scale, standard, weight)
    return whole.mean + scale * model.mean, model.covariance * scales, model.converged
