"""The whole message of Wallace, Korb and Dai (1996): structure, parameters and data."""

import math
from typing import ClassVar, Literal

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.scorers.linear.extensions import linear_extensions
from causalkit_plugins.scorers.linear.wallace import linear_message


@attrs.frozen
class MessageLength:
    """The nits that state a DAG, then its parameters, then the standardised table.

    `exact` is false if the DAG's linear extensions were too many to count, and were estimated.
    """

    structure: float
    parameters: float
    data: float
    exact: bool

    @property
    def total(self) -> float:
        return self.structure + self.parameters + self.data

    def __float__(self) -> float:
        return float(self.total)

    def __str__(self) -> str:
        return (
            f"{self.total:.2f} nits: {self.structure:.2f} for the structure"
            f"{'' if self.exact else ' (estimated)'}, {self.parameters:.2f} for the parameters "
            f"and {self.data:.2f} for the data"
        )


@attrs.frozen
class OrderCode:
    """The nits that state an order of the variables, when any that fits the DAG would do."""

    states: int
    draws: int
    seed: int
    least: ClassVar[float] = 0.0

    def cost(self, dag: ck.Pattern) -> tuple[float, bool]:
        """The nits, and whether they are exact."""
        extensions = linear_extensions(dag, self.states, self.draws, self.seed)
        return math.lgamma(len(dag) + 1) - extensions.log, extensions.exact

    def __call__(self, dag: ck.Pattern) -> float:
        return self.cost(dag)[0]


@attrs.frozen(kw_only=True, eq=False)
class Message(ck.Formula):
    """The scorer on one table."""

    table: ck.Data
    dag_cost: OrderCode

    def length(self, dag: ck.Pattern) -> MessageLength:
        """The message length of a DAG whose variables are numbered as the table's are."""
        p, m, scorer = self.table.p, self.table.n, ck.bind("scorer", self, self.table)
        if len(dag) != p or any(dag.undecided) or dag.cycle():
            raise ck.GraphError(f"A message length needs a DAG on the table's {p} variables.")
        families = ck.Families.of(self.table, range(p), dag.parents, self.ridge)
        # The variance counts the prior's pull on the coefficients, which is a parameter's cost.
        variance = families.residual_variance
        squares = variance - self.ridge * [each @ each for each in families.coefficients]
        data = m / 2 * (np.log(2 * math.pi * variance) + squares / variance).sum()
        order, exact = self.dag_cost.cost(dag)
        structure = order + float(scorer.edge_cost([families.size.sum()])[0])
        return MessageLength(structure, float(self(families).sum() - data), float(data), exact)


@attrs.frozen
class FullMml:
    """The full message length: `mml`, plus the cost of an order that fits the DAG.

    The defaults are the paper's. Linear extensions are counted within a budget of `states`, and
    beyond it estimated from so many `draws` with this `seed`.
    """

    strength: float | None = ck.bounded(1.0, above=0)
    density: float | None = ck.bounded(0.5, above=0, below=1)
    code: Literal["lattice", "exact"] = "lattice"
    states: int = ck.bounded(10_000, at_least=0)
    draws: int = ck.bounded(2_000, at_least=1)
    seed: int = ck.bounded(0, at_least=0)

    def prepare(self, data: ck.Data) -> Message:
        families = linear_message(data, self.strength, self.density, self.code)
        fields = attrs.asdict(families, recurse=False)
        fields["dag_cost"] = OrderCode(self.states, self.draws, self.seed)
        return Message(table=data, **fields)


def message_length(data: ck.Data, dag: ck.Graph) -> MessageLength:
    """In nits; lower is better."""
    return FullMml().prepare(data).length(dag.to_pattern(data.names))
