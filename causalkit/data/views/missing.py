"""Scatter of a table with missing cells, and how many complete rows they are worth."""

import zlib
from collections.abc import Iterator, Sequence
from typing import Self

import attrs
import numpy as np

from causalkit.arrays import Bools, Floats, Ints, pairs_in
from causalkit.data.cases import seen_together
from causalkit.data.scatter import Scatter, standardise
from causalkit.data.views.collinear import dependent_sets, refusal
from causalkit.data.views.completion.canonical import canonical
from causalkit.data.views.em import Gaussian
from causalkit.data.words import percent
from causalkit.errors import listed

# The efficiency is that given all other variables, which understates it in a wide table. A search
# conditions on about this many, so it loses no more than the rows that miss one of them.
CONDITIONED = 3


@attrs.frozen(eq=False)
class Incomplete:
    """A model of a table with holes. Columns past those named are complete covariates."""

    names: Sequence[str]
    centre: Floats
    scale: Floats
    model: Gaussian
    worth: int  # the effective number of rows
    notes: tuple[str, ...]

    @classmethod
    def fit(cls, table: Floats, names: Sequence[str]) -> Self:
        centre, scale = np.nanmean(table, axis=0), np.nanstd(table, axis=0)
        model = Gaussian.fit((table - centre) / scale)
        p, seen = len(names), ~np.isnan(table[:, : len(names)])
        if sets := list(_dependent_sets(table, seen, model.precision[:p, :p])):
            raise refusal([[names[at] for at in each] for each in sets])
        together, rare = seen_together(seen)
        # One sample size serves every pair, so it must be honest about the least observed. A
        # pair that was seen still tells less when the variables to condition on were not.
        efficiency = max(np.median(model.efficiency[:p]), seen.mean() ** CONDITIONED)
        worth = int(together[~rare].min() * efficiency + 0.5)
        worth = max(worth, int(seen.all(axis=1).sum()))
        unmeasured = tuple((names[a], names[b]) for a, b in pairs_in(np.triu(rare)))
        notes = tuple(
            notes_on_holes(
                names, (~seen).sum(axis=0), len(seen), worth, unmeasured, model.converged
            )
        )
        return cls(names, centre, scale, model, worth, notes)

    def scatter(self) -> Scatter:
        scatter = self.model.covariance * (self.scale * self.scale[:, None]) * (self.worth - 1)
        return Scatter(self.worth, self.centre + self.scale * self.model.mean, scatter)

    def completed(self, table: Floats, groups: Ints | None) -> Floats:
        """The named columns with holes drawn, alike in any order of the rows or the columns.

        `groups` holds the codes behind the covariates, as [column, row].
        """
        columns = [table[:, at].astype(float, copy=False) for at in np.argsort(self.names)]
        columns += [] if groups is None else list(groups.astype(float))
        order, _ = canonical(columns, range(len(self.names), len(columns)))
        noise = np.zeros(table.shape)
        for at, name in enumerate(self.names):
            seed = zlib.crc32(name.encode(errors="replace"))
            noise[order, at] = np.random.default_rng(seed).standard_normal(len(table))
        rows = self.model.completed((table - self.centre) / self.scale, noise)
        return rows[:, : len(self.names)]


def notes_on_holes(
    names: Sequence[str],
    holes: Ints,
    rows: int,
    worth: int,
    unmeasured: tuple[tuple[str, str], ...],
    converged: bool,
) -> Iterator[str]:
    share = holes / rows
    worst = int(share.argmax())
    yield (
        f"Missing cells: {holes.sum():,} ({percent(share.mean())}), most in {names[worst]!r} "
        f"({percent(share[worst])}). Covariances were estimated by EM, assuming that values are "
        f"missing at random, and the {rows:,} rows count as {worth:,} complete ones."
    )
    if unmeasured:
        yield unmeasured_note(unmeasured)
    if not converged:
        yield "So much is missing that EM did not settle. Leave out the emptiest columns."


def _dependent_sets(table: Floats, seen: Bools, precision: Floats) -> Iterator[list[int]]:
    """Exact dependence, which EM only approaches, checked on the rows where it can be seen."""
    named: set[int] = set()
    for suspect in np.argsort(-precision.diagonal())[:50].tolist():
        if precision[suspect, suspect] < 5 or suspect in named:
            continue
        closest = np.argsort(-np.abs(precision[suspect]))[:50]
        rows = np.logical_and.accumulate(seen[:, closest], axis=1).sum(axis=0)
        enough = rows >= 2 * np.arange(len(closest)) + 10
        for members in _exact(table, seen, sorted(closest[enough].tolist())):
            # Fewer columns are complete in more rows, and all of those must agree.
            if members[-1] not in named and members in _exact(table, seen, members):
                named.update(members)
                yield members


def _exact(table: Floats, seen: Bools, columns: list[int]) -> list[list[int]]:
    if len(columns) < 2:
        return []
    moments = Scatter.of(table[:, columns][seen[:, columns].all(axis=1)])
    return [[columns[at] for at in each] for each in exactly_dependent(moments)]


def exactly_dependent(moments: Scatter) -> list[list[int]]:
    """The collinear sets among the columns that vary."""
    varying = np.flatnonzero(moments.products.diagonal())
    if len(varying) < 2:
        return []
    correlation = moments.select(varying).products
    standardise(correlation)
    return [varying[each].tolist() for each in dependent_sets(correlation)]


def unmeasured_note(unmeasured: Sequence[tuple[str, str]]) -> str:
    pairs = listed(f"{a} and {b}" for a, b in unmeasured)
    return f"Almost never seen in the same row, so the table cannot show a link: {pairs}."
