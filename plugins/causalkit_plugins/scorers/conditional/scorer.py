"""The conditional Gaussian model as a scorer: with BIC's prices, or as a message."""

import math
from collections.abc import Callable
from functools import partial

import attrs
import numpy as np

import causalkit as ck
from causalkit.kernels import Pricer, new_counter, new_factor, price_changes, runner
from causalkit_plugins.scorers.conditional.costs import Terms, Workspace, conditional_gaussian
from causalkit_plugins.scorers.conditional.mechanisms import fit_conditional
from causalkit_plugins.scorers.constants import GAUSSIAN_ENTROPY
from causalkit_plugins.scorers.discrete.dirichlet import (
    TableCosts,
    bic_costs,
    dirichlet_costs,
)
from causalkit_plugins.scorers.encoding.holes import allowing_for_holes
from causalkit_plugins.scorers.encoding.table import (
    USUAL_SIGNAL,
    Encoding,
    encoding_of,
    parameter_price,
    rescaled_encoding_of,
)
from causalkit_plugins.scorers.probe import Probe


@attrs.frozen(eq=False)
class Conditional:
    """The model on one table. With `bins`, every parent is discretised and counted."""

    encoding: Encoding
    codes: ck.Codes
    terms: Terms
    tables: TableCosts
    bins: int | None = None
    fine: bool = False  # which codes the child has

    def taking(self, children: ck.Bools, opens: ck.Bools | None = None) -> "Conditional":
        """For only these children, and for any family with one of the parents in `opens`."""
        opens = self.terms.opens if opens is None else opens
        return attrs.evolve(self, terms=self.terms._replace(takes=children, opens=opens))

    def capped(self) -> "Conditional":
        """With what regression saves a tabled child tending to its entropy."""
        counts, rows = (
            (np.bincount(each) for each in self.encoding.coarse.values),
            self.encoding.rows,
        )
        entropies = np.array([1 - each @ np.log(each / rows) for each in counts], dtype=float)
        return attrs.evolve(self, terms=self.terms._replace(ceilings=entropies))

    def workspace(self) -> Workspace:
        blocks, sets = self.encoding.blocks, np.zeros((3, self.encoding.p + 1), dtype=np.int64)
        factors = new_factor(blocks), new_factor(blocks)
        return Workspace(self.terms, self.tables.own(), new_counter(self.codes), *factors, sets)

    def compiled(
        self,
        edge_cost: Callable[[ck.Ints], ck.Floats] | None = None,
        score_equivalent: bool | None = None,
    ) -> ck.Compiled:
        # BIC takes the counts as they are. A message adds half a row to each cell, as MML87 does.
        pseudo_count = 0.5 if len(self.tables.log_weights) else 1e-12
        return ck.Compiled(
            kernel=conditional_gaussian,
            workspace=self.workspace,
            steps=200 + 4 * self.encoding.rows * bool(self.terms.tabled.any()),
            kinds=ck.ANY_KIND,
            needs_rows=True,
            score_equivalent=score_equivalent,
            edge_cost=edge_cost,
            mechanism=partial(
                fit_conditional, self.encoding, self.terms, self.bins, self.fine, pseudo_count
            ),
        )

    def evidence(self, data: ck.Data, dag: ck.Pattern) -> ck.Floats:
        """For each table of a DAG that has parents, its log likelihood by concentration."""
        probe, found = Probe(self.taking(self.terms.tabled).compiled(), data), []
        for child in np.flatnonzero(self.terms.tabled).tolist():
            if parents := [each for each in dag.parents[child] if self.terms.margins[each]]:
                probe.cost(child, parents)
                found.append(probe.workspace.tables.evidence - self.tables.log_weights)
        return np.reshape(found, (-1, len(self.tables.log_weights)))


def by_bic(data: ck.Data, penalty: float) -> ck.Compiled:
    encoding = data.view(encoding_of)
    price = penalty * math.log(encoding.rows) / 2
    terms = _terms(encoding, False, lambda freedom: price * freedom, np.zeros(data.p))
    # A spike is one block as a parent and another as a child, which favours some directions.
    equivalent = bool((encoding.tabled == encoding.unordered).all())
    model = Conditional(encoding, encoding.coarse, terms, bic_costs(encoding.rows, price))
    return allowing_for_holes("bic", model.compiled(None, equivalent), data)


def by_message(data: ck.Data, strength: float | None = None) -> Conditional:
    encoding = data.view(rescaled_encoding_of)
    constant = [
        each.remainder(each.coarse)
        if each.tabled
        else encoding.rows * GAUSSIAN_ENTROPY + each.jacobian()
        for each in encoding.columns
    ]
    signal = USUAL_SIGNAL if strength is None else strength**2
    price = partial(parameter_price, rows=encoding.blocks.n, signal=signal)
    terms = _terms(encoding, True, price, np.array(constant))
    return Conditional(encoding, encoding.coarse, terms, dirichlet_costs(encoding.coarse))


def regressions(model: Conditional, continuous: bool = True) -> Conditional:
    """For just the families that no logit model takes: those that hold a wide category, and with
    `continuous`, those of a continuous child."""
    wide = model.encoding.wide
    return model.taking((continuous & ~model.encoding.discrete) | wide, wide)


def by_tables(model: Conditional, bins: int, fine: bool) -> Conditional:
    """A full table for every family of a discrete child: or, unless `fine`, of a tabled one."""
    encoding = model.encoding
    codes, places = encoding.binned(bins, fine)
    children, constant = encoding.tabled, model.terms.constant
    if fine:
        children = encoding.discrete
        constant = np.array(
            [each.remainder(each.fine) if each.discrete else 0.0 for each in encoding.columns]
        )
    terms = model.terms._replace(
        tabled=children,
        margins=np.ones(encoding.p, dtype=bool),
        takes=children,
        constant=constant,
        child_code=places,
    )
    return Conditional(encoding, codes, terms, dirichlet_costs(codes), bins, fine)


def by_discriminant(model: Conditional, data: ck.Data) -> Conditional:
    """A cheap approximation to the logit model of a tabled child: a regression on all its parents.

    Least squares overrates a near-certain prediction, and a coincidence of rare levels. So what it
    saves tends to the child's entropy, and a tabled parent alone saves no more than by its table.
    """
    encoding = model.encoding
    terms = model.capped().terms._replace(
        margins=np.zeros(encoding.p, dtype=bool), takes=encoding.tabled
    )
    additive = attrs.evolve(model, terms=terms)
    excess = _first_parents(model, data) - _first_parents(additive, data)
    prices = terms.prices + np.maximum(excess, 0) * encoding.tabled
    return attrs.evolve(model, terms=terms._replace(prices=prices))


def _first_parents(model: Conditional, data: ck.Data) -> ck.Floats:
    """[tabled child, parent]: what each would change as the only one."""
    tabled, found = model.encoding.tabled, np.zeros((data.p, data.p))
    pricer = Pricer(ck.BoundScorer("mml", model.compiled(), data), tabled & tabled[:, None], 1)
    prices, none = pricer.prices, np.zeros(0, dtype=np.int64)
    for child in np.flatnonzero(tabled).tolist():
        _, count = runner(price_changes, 20 * data.p)(prices, child, none, 0, math.inf)
        found[child, prices.moves[:count]] = prices.deltas[:count]
    pricer.check()
    return found


def _terms(
    encoding: Encoding, message: bool, price: Callable[[ck.Floats], ck.Floats], constant: ck.Floats
) -> Terms:
    p, whole = encoding.p, encoding.whole_blocks(nonlinear=message)
    freedom = np.where(whole, encoding.blocks.freedom[:p], 1.0)
    np.fill_diagonal(freedom, encoding.child_freedom)
    return Terms(
        tabled=encoding.tabled,
        margins=encoding.tabled,
        child_code=np.arange(p),
        ceilings=np.zeros(0),
        takes=np.ones(p, dtype=bool),
        opens=np.zeros(p, dtype=bool),
        constant=constant,
        child_block=encoding.child_block,
        widths=encoding.widths(whole),
        freedom=freedom,
        prices=price(freedom * encoding.child_freedom[:, None]),
        rows=encoding.blocks.n,
        unbiased=message,
    )
