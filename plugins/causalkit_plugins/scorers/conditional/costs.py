"""The cost of a family under the conditional Gaussian model (Lauritzen and Wermuth 1989).

Tabled columns have a joint table. Given them, the others are Gaussian, with means that add up over
their levels and one covariance matrix. So a number costs its regression on its parents' blocks. A
tabled child costs its table given its tabled parents, less what it shares with the other parents:

    n/2 [ln|Σ(child | tabled)| - ln|Σ(child | all parents)|]

That is a difference of two joint likelihoods, so equivalent DAGs fit equally well.
"""

import math
from typing import NamedTuple

import causalkit as ck
from causalkit.kernels import (
    BlockFactor,
    Counter,
    count_family,
    count_toggle,
    kernel,
    regress_blocks,
    toggled,
)
from causalkit_plugins.scorers.discrete.dirichlet import TableCosts, table_cost

_ALL, _BASE, _TABLED = range(3)  # rows of `Workspace.sets`


class Terms(NamedTuple):
    """Matrices are indexed [child, parent]."""

    tabled: ck.Bools  # the children that have a table
    margins: ck.Bools  # the parents on which it conditions; the rest are regressed on
    takes: ck.Bools  # the children that it prices, whatever their parents
    opens: ck.Bools  # the parents with which it prices any child
    constant: ck.Floats
    child_code: ck.Ints
    child_block: ck.Ints
    widths: ck.Ints
    freedom: ck.Floats  # the degrees of freedom of a parent's features
    prices: ck.Floats  # of a parent, unless it is a margin of the child's table
    ceilings: ck.Floats  # on what regression can save each tabled child, or empty
    rows: int
    unbiased: bool  # whether to discount the rows by Bartlett's correction


class Workspace(NamedTuple):
    terms: Terms
    tables: TableCosts
    counter: Counter
    on_all: BlockFactor
    on_tabled: BlockFactor
    sets: ck.Ints


@kernel
def conditional_gaussian(
    work: Workspace, child: int, parents: ck.Ints, toggles: ck.Ints, costs: ck.Floats
) -> None:
    terms, counter, tabled = work.terms, work.counter, work.terms.tabled
    margins, code = terms.margins, terms.child_code[child]
    base, size, possible, counted, table = work.sets[_BASE], 0, float(counter.strata), False, 0.0
    for parent in parents:
        if margins[parent]:
            base[size], size, possible = parent, size + 1, possible * counter.levels[parent]
    for i in range(len(costs)):
        members = work.sets[_ALL][: toggled(parents, toggles, i, work.sets[_ALL])]
        taken, price, regressing = terms.takes[child], 0.0, False
        for member in members:
            taken |= terms.opens[member]
            if not (tabled[child] and margins[member]):
                price, regressing = price + terms.prices[child, member], True
        if not taken or price == math.inf:
            costs[i] = math.inf
            continue
        costs[i] = terms.constant[child] + price
        if regressing:
            costs[i] += _regression(work, child, members)
        if not tabled[child]:
            continue
        if not counted:
            additions = 0
            for toggle in toggles:
                additions += margins[toggle]
            cells, found = count_family(counter, code, base[:size], additions - size)
            counted, table = True, table_cost(work.tables, counter, code, cells, found, possible)
        if i < len(toggles) and margins[toggles[i]]:
            cells, found = count_toggle(counter, code, base[:size], toggles[i])
            levels = counter.levels[toggles[i]]
            now = possible * levels if len(members) > len(parents) else possible / levels
            costs[i] += table_cost(work.tables, counter, code, cells, found, now)
        else:
            costs[i] += table


@kernel(inline=True)
def _regression(work: Workspace, child: int, members: ck.Ints) -> float:
    terms, tabled, size, spent = work.terms, work.sets[_TABLED], 0, 0.0
    block, widths = terms.child_block[child], terms.widths[child]
    for member in members:
        tabled[size] = member
        size += terms.margins[member]
        spent += terms.freedom[child, member]
    spent += terms.freedom[child, child]
    if spent > terms.rows - 2:
        return math.inf
    logdet = regress_blocks(work.on_all, block, members, widths)
    if terms.tabled[child]:
        logdet -= regress_blocks(work.on_tabled, block, tabled[:size], widths)
    cost: float = (terms.rows - terms.unbiased * (spent + 3) / 2) / 2 * logdet
    if len(terms.ceilings) and terms.tabled[child]:
        cost = terms.ceilings[child] * math.tanh(cost / terms.ceilings[child])
    return cost
