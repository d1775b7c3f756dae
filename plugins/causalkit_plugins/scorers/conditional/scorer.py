"""The conditional Gaussian model as a scorer: with BIC's prices, or as a message."""

import math
from collections.abc import Callable
from functools import partial

import attrs
import numpy as np

import causalkit as ck
from causalkit.kernels import count_family, new_counter, new_factor, runner
from causalkit_plugins.scorers.conditional.costs import Terms, Workspace, conditional_gaussian
from causalkit_plugins.scorers.conditional.mechanisms import fit_conditional
from causalkit_plugins.scorers.discrete.dirichlet import (
    TableCosts,
    bic_costs,
    dirichlet_costs,
    table_cost,
)
from causalkit_plugins.scorers.encoding.table import (
    USUAL_SIGNAL,
    Encoding,
    encoding_of,
    parameter_price,
)

_GAUSSIAN_ENTROPY = math.log(2 * math.pi * math.e) / 2


@attrs.frozen(eq=False)
class Conditional:
    """The model on one table. `fine` says which of the encoding's codes are counted."""

    encoding: Encoding
    terms: Terms
    tables: TableCosts
    fine: bool = False

    @property
    def codes(self) -> ck.Codes:
        return self.encoding.fine if self.fine else self.encoding.coarse

    def workspace(self) -> Workspace:
        blocks, sets = self.encoding.blocks, np.zeros((3, self.encoding.p + 1), dtype=np.int64)
        factors = new_factor(blocks), new_factor(blocks)
        return Workspace(self.terms, self.tables.own(), new_counter(self.codes), *factors, sets)

    def compiled(
        self,
        edge_cost: Callable[[ck.Ints], ck.Floats] | None = None,
        score_equivalent: bool | None = None,
    ) -> ck.Compiled:
        return ck.Compiled(
            kernel=conditional_gaussian,
            workspace=self.workspace,
            steps=200 + 4 * self.encoding.rows * bool(self.terms.tabled.any()),
            kinds=("number", "ordinal", "category"),
            needs_rows=True,
            score_equivalent=score_equivalent,
            edge_cost=edge_cost,
            mechanism=partial(fit_conditional, self.encoding, self.terms, self.fine),
        )

    def evidence(self, dag: ck.Pattern) -> ck.Floats:
        """For each table of a DAG that has parents, its log likelihood by concentration."""
        work, found = self.workspace(), []
        steps = 8 * self.encoding.rows * len(dag)
        for child in np.flatnonzero(self.terms.tabled).tolist():
            if parents := [each for each in dag.parents[child] if self.terms.tabled[each]]:
                table = runner(count_family, steps)(work.counter, child, np.array(parents), 0)
                runner(table_cost, 200)(work.tables, work.counter, child, *table, 0.0)
                found.append(work.tables.evidence - work.tables.log_weights)
        return np.reshape(found, (-1, len(self.tables.log_weights)))


def by_bic(data: ck.Data, penalty: float) -> ck.Compiled:
    encoding = data.view(encoding_of)
    price = penalty * math.log(encoding.rows) / 2
    terms = _terms(encoding, False, lambda freedom: price * freedom, np.zeros(data.p))
    # A spike is one block as a parent and another as a child, which favours some directions.
    equivalent = bool((encoding.tabled == encoding.unordered).all())
    return Conditional(encoding, terms, bic_costs(encoding.rows, price)).compiled(None, equivalent)


def by_message(data: ck.Data, strength: float | None = None) -> Conditional:
    encoding = data.view(encoding_of)
    constant = [
        each.remainder(each.coarse) if each.tabled else encoding.rows * _GAUSSIAN_ENTROPY
        for each in encoding.columns
    ]
    signal = USUAL_SIGNAL if strength is None else strength**2
    price = partial(parameter_price, rows=encoding.blocks.n, signal=signal)
    terms = _terms(encoding, True, price, np.array(constant))
    return Conditional(encoding, terms, dirichlet_costs(encoding.coarse))


def tables_alone(data: ck.Data) -> Conditional:
    """Only families of discrete columns, each by its full table."""
    encoding = data.view(encoding_of)
    constant = [each.remainder(each.fine) if each.discrete else 0.0 for each in encoding.columns]
    terms = _terms(encoding, False, lambda freedom: freedom + np.inf, np.array(constant))
    terms = terms._replace(tabled=encoding.discrete, takes=encoding.discrete, unbiased=True)
    return Conditional(encoding, terms, dirichlet_costs(encoding.fine), fine=True)


def _terms(
    encoding: Encoding, message: bool, price: Callable[[ck.Floats], ck.Floats], constant: ck.Floats
) -> Terms:
    p, whole = encoding.p, encoding.whole_blocks(bends=message)
    freedom = np.where(whole, encoding.blocks.freedom[:p], 1.0)
    np.fill_diagonal(freedom, encoding.child_freedom)
    return Terms(
        tabled=encoding.tabled,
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
