"""Imputation by chained equations (van Buuren and Groothuis-Oudshoorn 2011)."""

import numpy as np

from causalkit.arrays import Bools, Floats, Ints, read_only
from causalkit.data.variables import Variables
from causalkit.data.views.completion.canonical import canonical
from causalkit.data.views.completion.columns import FEW, Column
from causalkit.data.views.completion.equation import Equation
from causalkit.data.views.completion.groups import Groups
from causalkit.data.views.completion.screen import Screen
from causalkit.errors import DataError

# Predictors are chosen while others are still empty, and again once their draws have settled.
_SWEEPS, _CHOOSING_AGAIN = 6, 2
# With under this share of holes, a column's later draws hardly move the equations that it is in.
_FEW_HOLES = 0.1
# An equation fitted to m rows shifts a chi-square on n rows with h holes by about h² / (n m) for
# each degree of freedom. So m is h² / n, within these bounds on the work.
_FITTED_ROWS, _MOST_FITTED_CELLS = (20_000, 200_000), 20_000_000
# A term too weak to pay its price, some 20 nats, in so many rows a hole costs the draws under a
# nat in all. So a column with few holes needs few rows.
_ROWS_PER_HOLE, _FEWEST_ROWS = 25, 500


def completed(data: Variables) -> Floats:
    """`data.values`, with each hole filled by a seeded draw of a value of its column's kind.

    Each column is drawn from a regression on the few others that predict it where it was seen,
    which is right when cells are missing at random. The order of rows and of columns, the labels
    of a category and the scale of a number make no difference. Call it through `data.view`.

    Args:
        data: A table with rows.

    Example:
        >>> import causalkit as ck
        >>> pets = ["cat", "dog"] * 20
        >>> sounds = ["meow", "woof"] * 19 + ["meow", None]
        >>> import polars
        >>> data = ck.Data.read(polars.DataFrame({"pet": pets, "sound": sounds}))
        >>> data.levels["sound"][int(data.view(completed)[-1, 1])]
        'woof'
    """
    values = data.values
    if not data.cases.holes or not (empty := np.isnan(values)).any():
        return values
    # The same variables in another order have the same draws.
    key, known = frozenset(data.kinds.items()), data.cases.draws
    if key not in known:
        known[key] = _draws(data, empty)
    filled = values.copy(order="K")
    for at, name in enumerate(data.names):
        if name in known[key]:
            rows, drawn = known[key][name]
            filled[rows, at] = drawn
    return read_only(filled)


def _draws(data: Variables, empty: Bools) -> dict[str, tuple[Ints, Floats]]:
    """For each column with holes, their rows and what fills them."""
    values, holes = data.values, empty.sum(axis=0)
    if holes.max() == len(values):
        raise DataError(f"The column {data.names[holes.argmax()]!r} is empty in these rows.")
    named = {name: (values[:, at], data.kinds[name]) for at, name in enumerate(data.names)}
    if data.adjusted_for is not None:
        for name, codes in zip(data.adjusted_names, data.adjusted_for, strict=True):
            named[name] = codes.astype(float), "category"
    names = sorted(named)
    sources, kinds = zip(*(named[name] for name in names), strict=True)
    order, levels = canonical(sources, [at for at, kind in enumerate(kinds) if kind == "category"])
    working, fitted = _working_rows(
        order, np.asarray(empty.any(axis=1)), int(holes.max()), len(names)
    )
    columns = []
    for at, source in enumerate(sources):
        own = source[working]
        columns.append(
            Column(_recoded(own, np.argsort(levels[at])) if at in levels else own, kinds[at])
        )
    _fill(columns, fitted)
    found = {}
    for at, (name, column) in enumerate(zip(names, columns, strict=True)):
        if len(drawn := column.values[~column.seen]):
            drawn = _recoded(drawn, levels[at]) if at in levels else drawn
            found[name] = working[~column.seen], drawn
    return found


def _working_rows(order: Ints, incomplete: Bools, holes: int, width: int) -> tuple[Ints, int]:
    """An even sample of rows to fit on, then the other rows with holes; and the sample's size."""
    least, most = _FITTED_ROWS
    count = min(max(least, holes**2 // len(order)), most, _MOST_FITTED_CELLS // width, len(order))
    sample = _evenly(order, count)
    left = incomplete.copy()
    left[sample] = False
    return np.concatenate([sample, order[left[order]]]), count


def _evenly(rows: Ints, most: int) -> Ints:
    return rows if len(rows) <= most else rows[np.arange(most) * len(rows) // most]


def _recoded(values: Floats, codes: Ints) -> Floats:
    return np.append(codes, np.nan)[np.nan_to_num(values, nan=-1).astype(np.int64)]


def _fill(columns: list[Column], fitted: int) -> None:
    rng, screen = np.random.default_rng(0), Screen(columns, fitted)
    holes = {at: np.flatnonzero(~each.seen) for at, each in enumerate(columns)}
    incomplete = sorted((at for at in holes if len(holes[at])), key=lambda at: len(holes[at]))
    models: dict[int, Equation | Groups] = {}
    gappy = {at for at in incomplete if len(holes[at]) > _FEW_HOLES * len(columns[at].seen)}
    for sweep in range(_SWEEPS):
        for at in incomplete:
            if sweep == 0 or (sweep == _CHOOSING_AGAIN and gappy - {at}):
                models[at] = _model(screen, at)
            elif models[at].predictors.isdisjoint(incomplete):
                continue  # nothing that it follows has changed
            elif sweep == 1 or not models[at].predictors.isdisjoint(gappy):
                models[at].refit()
            columns[at].values[holes[at]] = models[at].draw(holes[at], rng)
            if gappy or not sweep:
                screen.update(at, holes[at])


def _model(screen: Screen, at: int) -> Equation | Groups:
    """An equation, unless many levels make groups of rows predict better."""
    columns, column = screen.columns, screen.columns[at]
    rows = np.flatnonzero(column.seen[: screen.rows])
    if not len(rows) or not column.forms:  # nothing can predict it
        return Groups(columns, at, np.flatnonzero(column.seen), screen.rows)
    levels = max(len(each.support) if each.has_levels else 1 for each in columns)
    holes = int((~column.seen).sum())
    rows = _evenly(rows, max(_FEWEST_ROWS, _ROWS_PER_HOLE * max(holes, levels)))
    all_rows = min(len(rows) + holes, screen.rows)
    groups = Groups(columns, at, rows, all_rows)
    others = [other for other, each in enumerate(columns) if other != at and each.forms]
    if _has_many_levels(column):
        groups.choose(others)
        return groups
    equation = Equation(screen, at, rows, all_rows)
    equation.choose()
    if column.has_levels and (wide := [each for each in others if _has_many_levels(columns[each])]):
        groups.choose(sorted({*wide, *equation.predictors}))
    return groups if groups.evidence > equation.evidence else equation


def _has_many_levels(column: Column) -> bool:
    return column.has_levels and len(column.support) > FEW
