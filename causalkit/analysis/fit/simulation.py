"""The fitted model: rows drawn from it, and its tables as BIF."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from causalkit.analysis.effects.answer import Value, shown
from causalkit.analysis.effects.question import label, value_of
from causalkit.analysis.fit.mechanisms import Mechanisms, chances, values_of
from causalkit.errors import DataError, OptionError, PartError
from causalkit.graph.formats import bif
from causalkit.options import check_count
from causalkit.parts.mechanisms import Line
from causalkit.parts.run import Run

if TYPE_CHECKING:
    import polars

_MOST_CELLS = 500_000_000  # that are drawn at once: 4 GB
# What pgmpy and bnlearn cannot read, though BIF has quotes for it.
_NAME, _LABEL = re.compile(r"[^\w.]+"), re.compile(r"[^\w.<>=+-]+")
_BATCH = 50_000  # rows that a mechanism is asked for at once


def drawn(model: Mechanisms, rows: int, seed: int, do: Mapping[str, Value]) -> "polars.DataFrame":
    import polars

    data, dag = model.data, model.dag
    check_count("rows", rows, 1, _MOST_CELLS // data.p)
    if not isinstance(do, Mapping):
        raise OptionError(f"do maps names to values, such as {{'dose': 2}}, not {do!r}.")
    fixed = {dag.index(name): value_of(data, dag.index(name), each) for name, each in do.items()}
    table, run = np.empty((rows, data.p), order="F"), Run(seed)
    for at in dag.to_pattern().causal_order():
        if at in fixed:
            table[:, at] = fixed[at]
            continue
        # A stream of its own keeps each variable's noise the same, whatever else is set.
        name, parents = data.names[at], list(map(dag.index, dag.parents(data.names[at])))
        mechanism, rng, values = model[name], run.rng(model.place(name)), values_of(data, at)
        for start in range(0, rows, _BATCH):
            given, own = table[start : start + _BATCH, parents], table[start : start + _BATCH, at]
            is_line = isinstance(mechanism, Line)
            if is_line and (shares := chances(data, at, mechanism.predict(given))) is not None:
                own[:] = np.where(rng.random(len(given)) < shares[:, 1], values[1], values[0])
            else:
                own[:] = mechanism.sample(given, rng)
            if is_line and data.levels[name]:
                own[:] = own.round().clip(0, len(values) - 1)
        if data.levels[name] and not np.isin(table[:, at], values).all():
            raise PartError(f"The mechanism of {name!r} drew a value that is no level's position.")
    return polars.DataFrame(
        polars.Series(
            name, labels, polars.Enum(labels) if data.kinds[name] == "ordinal" else None
        ).gather(column.astype(np.intp))
        if (labels := data.levels[name])
        else polars.Series(name, column)
        for name, column in zip(data.names, table.T, strict=True)
    )


def to_bif(model: Mechanisms) -> str:
    data, dag = model.data, model.dag
    values = {name: values_of(data, at) for at, name in enumerate(data.names)}
    if numbers := [n for n, own in values.items() if not data.levels[n] and len(own) != 2]:
        raise DataError(
            f"BIF holds only discrete variables, and {numbers[0]!r} is a number. If its values are "
            "levels, read it so (categorical= or ordinal=), and give the table."
        )
    families = {name: (*dag.parents(name), name) for name in data.names}
    cells = sum(math.prod(len(values[each]) for each in family) for family in families.values())
    if cells > bif.MOST_CELLS:
        raise DataError(f"The tables would hold {cells:,} probabilities: over {bif.MOST_CELLS:,}.")
    variables, word = {}, dict(zip(data.names, _words(data.names, _NAME), strict=True))
    for at, (*parents, name) in enumerate(families.values()):
        rows = np.array(list(product(*(values[each] for each in parents))), dtype=float)
        if (table := chances(data, at, model[name].predict(rows))) is None:
            raise DataError(f"The probabilities of {name!r} need the table: give data=, or --data.")
        labels = _words([shown(label(data, at, each)) for each in values[name]], _LABEL)
        given = tuple(word[each] for each in parents)
        variables[word[name]] = bif.Variable(labels, given, table / table.sum(1, keepdims=True))
    return bif.write_network(variables)


def _words(texts: Sequence[str], unreadable: re.Pattern[str]) -> tuple[str, ...]:
    """Distinct words, with underscores in place of what is unreadable."""
    taken, words = {text for text in texts if text and not unreadable.search(text)}, []
    for text in texts:
        if (word := unreadable.sub("_", text) or "_") != text:
            while word in taken:
                word += "_"
            taken.add(word)
        words.append(word)
    return tuple(words)
