"""The Bayesian Dirichlet equivalent uniform score."""

import math
from functools import partial
from typing import ClassVar, NamedTuple

import attrs
import numpy as np

import causalkit as ck
from causalkit.kernels import Counter, count_family, count_toggle, kernel, new_counter


class _Workspace(NamedTuple):
    counter: Counter
    sample_size: float


@attrs.frozen
class Bdeu:
    """Minus the log marginal likelihood of categories under a uniform Dirichlet prior (BDeu).

    The prior of each table is worth `sample_size` rows, spread evenly over its cells (Buntine 1991;
    Heckerman, Geiger and Chickering 1995).
    """

    sample_size: float = ck.bounded(1.0, above=0)

    kinds: ClassVar = ("category", "ordinal")
    score_equivalent: ClassVar = True

    def prepare(self, data: ck.Data) -> ck.Compiled:
        codes, size = data.view(ck.codes_of), float(self.sample_size)
        return ck.Compiled(
            kernel=_bdeu,
            workspace=partial(_workspace, codes, size),
            steps=4 * data.row_count,
            mechanism=partial(_posterior_mean, size),
        )


def _workspace(codes: ck.Codes, size: float) -> _Workspace:
    return _Workspace(new_counter(codes), size)


def _posterior_mean(size: float, data: ck.Data, child: int, parents: ck.Ints) -> ck.Mechanism:
    from causalkit_plugins.scorers.discrete.outcome import Discrete, log_table
    from causalkit_plugins.scorers.encoding.table import encoding_of

    own, *columns = (data.view(encoding_of).columns[at] for at in (child, *parents))
    cuts, cells = (
        own.distinct[:-1],
        data.view(ck.codes_of).levels[[child, *parents]].prod(dtype=float),
    )
    margins = [(at, each.distinct[:-1]) for at, each in enumerate(columns)]
    prior = np.full(len(own.distinct), size / cells)
    table = log_table(own.codes(cuts), margins, data.view(ck.completed)[:, parents], prior)
    return Discrete(
        "a table of probabilities", own, cuts, len(data.levels[data.names[child]]), table
    )


@kernel
def _bdeu(
    work: _Workspace, child: int, parents: ck.Ints, toggles: ck.Ints, costs: ck.Floats
) -> None:
    counter, weight = work.counter, work.sample_size / work.counter.strata
    for parent in parents:
        weight /= counter.levels[parent]
    cells, found = count_family(counter, child, parents, len(toggles) - len(parents))
    costs[-1] = _cost(counter, child, cells, found, weight)
    for i, toggle in enumerate(toggles):
        own = weight / counter.levels[toggle]
        for parent in parents:
            own = weight * counter.levels[toggle] if parent == toggle else own
        cells, found = count_toggle(counter, child, parents, toggle)
        costs[i] = _cost(counter, child, cells, found, own)


@kernel
def _cost(counter: Counter, child: int, cells: int, found: int, weight: float) -> float:
    """`weight` is the prior's for one configuration of the parents."""
    each, empty = weight / counter.levels[child], math.lgamma(weight)
    cost = cells * math.lgamma(each)
    for i in range(found):
        if counter.total[i]:
            cost += math.lgamma(counter.total[i] + weight) - empty
    for i in range(cells):
        cost -= math.lgamma(counter.size[i] + each)
    return cost
