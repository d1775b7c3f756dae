"""Random networks with columns of several types."""

import math
import string
from collections.abc import Sequence
from typing import Literal, get_args

import attrs
import numpy as np

from causalkit.arrays import Floats
from causalkit.errors import OptionError, unknown
from causalkit.evaluation.curves import Form, random_curves
from causalkit.evaluation.generators import check_range, random_model
from causalkit.evaluation.mechanisms import Additive, Column, Mechanism, Table, effect
from causalkit.evaluation.model import NOISES
from causalkit.evaluation.network import Network
from causalkit.graph.graph import Graph
from causalkit.options import check_count, check_share

_PILOT_ROWS = 4000  # which fix a variable's mean to 0.016 standard deviations
_MOST_LEVELS = 1000
_MOST_CELLS = 2000  # of a table. A larger family is additive, as few samples would visit its rows

# These ranges describe the simulation, and are in docs/comparing.md.
_LOGIT_SCALE = 1.5
_CONCENTRATION = 0.5  # of each level, in the Dirichlet that a table's rows are drawn from
_FLAG_SHARE, _POSITIVE_SHARE, _TYPICAL_COUNT = (0.02, 0.1), (0.1, 0.3), (0.3, 5.0)
_SCALE_POINTS = 5


def random_network(
    variables: int,
    *,
    types: Sequence[str] = ("number", "category"),
    degree: float = 4,
    graph: Literal["random", "scale-free"] = "random",
    hubs: Literal["causes", "effects"] = "causes",
    levels: tuple[int, int] = (2, 5),
    weights: tuple[float, float] = (0.25, 1),
    tables: float = 0.5,
    curves: Form | None = None,
    noise: str = "gaussian",
    hidden: int = 0,
    seed: int = 0,
) -> Network:
    """A random network on x0, x1, ..., in which a column of any type may cause any other.

    Each variable is standardised before its effects use it, so neither its variance nor its type
    says where it is in the causal order.

    Args:
        variables: The number of observed variables.
        types: Their types, taken in turn: "number", "category", "scale" (1 to 5), "count",
            "flag" (0 or, rarely, 1) or "amount" (mostly 0, and else positive).
        degree: The mean number of neighbours.
        graph: How the edges are drawn, as in `random_model`.
        hubs: Which end of their edges a scale-free graph's hubs are.
        levels: The fewest and the most levels of a category.
        weights: The range of the standard deviation of one parent's effect, in units of the noise.
        tables: The chance that a category follows a table of probabilities, not additive logits.
        curves: How a number follows its parents, if not along lines: "smooth", "saturating",
            "threshold", "interacting", or "spread" for noise whose size depends on them too.
        noise: The shape of such a number's noise, as in `Model.from_edges`.
        hidden: The number of hidden variables, each a cause of two observed ones.
        seed: The same seed gives the same network.

    Example:
        >>> random_network(3, types=["category", "count"]).types
        {'x0': 'category', 'x1': 'count', 'x2': 'category'}
    """
    columns = column_types(types)
    check_range("levels", levels)
    for count in levels:
        check_count("levels", count, 2, _MOST_LEVELS)
    check_range("weights", weights)
    check_share("tables", tables, zero=True, one=True)
    shape = random_model(variables, degree=degree, graph=graph, hubs=hubs, hidden=hidden, seed=seed)
    if curves not in (None, *get_args(Form)):
        raise OptionError(unknown("kind of curves", curves, get_args(Form)))
    if noise not in tuple(NOISES):
        raise OptionError(unknown("noise", noise, NOISES))
    if noise != "gaussian" and not curves:
        raise OptionError("'noise' would be ignored: with `types`, it needs `curves` too.")
    maker = MechanismMaker(np.random.default_rng([seed, 1]), levels, weights, tables, curves, noise)
    return Network(maker.for_dag(shape.full_graph, columns), shape.hidden)


def column_types(columns: Sequence[str]) -> list[Column]:
    known = {name: name for name in get_args(Column)}
    names = [columns] if isinstance(columns, str) else list(columns)
    for name in names or [""]:
        if name not in known:
            raise OptionError(unknown("type of column", name, known))
    return [known[name] for name in names]


@attrs.define
class MechanismMaker:
    """Makes mechanisms, causes first, and scales each on pilot rows of its parents."""

    rng: np.random.Generator
    levels: tuple[int, int]
    weights: tuple[float, float]
    tables: float
    curves: Form | None = None
    noise: str = "gaussian"
    made: dict[str, Mechanism] = attrs.Factory(dict)
    pilot: dict[str, Floats] = attrs.Factory(dict)

    def for_dag(self, dag: Graph, types: Sequence[Column]) -> dict[str, Mechanism]:
        """The nodes take the types in turn."""
        for index in dag.to_pattern().causal_order():
            self._add(dag.nodes[index], types[index % len(types)], dag.parents(dag.nodes[index]))
        return {name: self.made[name] for name in dag.nodes}

    def _add(self, name: str, column: Column, parents: list[str]) -> None:
        made: Mechanism
        if column == "category":
            made = self._category(parents)
        elif column == "number" and self.curves:
            given = self.made, self.pilot, self.rng
            made = random_curves(self.curves, self.noise, parents, self.weights, *given)
        else:
            made = self._number(column, parents)
        self.pilot[name] = made.draw(self.made, self.pilot, _PILOT_ROWS, self.rng)
        self.made[name] = made

    def _category(self, parents: list[str]) -> Mechanism:
        count = int(self.rng.integers(*self.levels, endpoint=True))
        labels = [_letters(index) for index in self.rng.permutation(count)]
        cuts = {name: self._thirds(name) for name in parents if not self.made[name].levels}
        rows = math.prod(len(self.made[name].levels) or len(cuts[name]) + 1 for name in parents)
        if not parents:  # no level is very rare
            return Table(labels, (), self.rng.dirichlet(np.full(count, 5.0), 1))
        if self.rng.random() < self.tables and (rows * count <= _MOST_CELLS or self.tables == 1):
            check_count("The size of a table", rows * count, 1, _MOST_CELLS * 500)
            probabilities = self.rng.dirichlet(np.full(count, _CONCENTRATION), rows)
            return Table(labels, parents, probabilities, cuts)
        weights, sums = self._effects(parents, count)
        weights = {name: _LOGIT_SCALE * each for name, each in weights.items()}
        intercept = self.rng.normal(0, 0.5, count) - _LOGIT_SCALE * sums.mean(axis=0)
        return Additive("category", weights, intercept, levels=labels)

    def _number(self, column: Column, parents: list[str]) -> Additive:
        """The sum plus its noise has mean 0 and variance 1, but for a count's typical size."""
        weights, sums = self._effects(parents, 1)
        scale, centre = 1 / math.sqrt(sums.var() + 1), sums.mean()
        noisy = scale * self.rng.normal(sums[:, 0] - centre)
        intercept, below = -scale * centre, np.empty(0)
        if column == "scale":
            below = self.rng.dirichlet(np.full(_SCALE_POINTS, 5.0)).cumsum()[:-1]
        elif column in ("flag", "amount"):
            below = 1 - self.rng.uniform(*_FLAG_SHARE if column == "flag" else _POSITIVE_SHARE, 1)
        elif column == "count":
            intercept += self.rng.uniform(*np.log(_TYPICAL_COUNT))
        weights = {name: scale * each for name, each in weights.items()}
        return Additive(column, weights, [intercept], scale, np.quantile(noisy, below))

    def _effects(self, parents: list[str], width: int) -> tuple[dict[str, Floats], Floats]:
        """Random weights for `width` sums, and those sums in the pilot rows."""
        weights, sums = {}, np.zeros((_PILOT_ROWS, width))
        for name in parents:
            cause = self.made[name]
            direction = self.rng.standard_normal((len(cause.levels) or 1, width))
            if width > 1:  # what is added to every logit changes nothing
                direction -= direction.mean(axis=1, keepdims=True)
            added = effect(cause, self.pilot[name], direction)
            varies = np.ptp(self.pilot[name]) > 0
            spread = math.sqrt(added.var(axis=0).mean()) if varies else 1.0
            size = self.rng.uniform(*self.weights) / spread
            weights[name] = size * direction
            sums += size * added
        return weights, sums

    def _thirds(self, name: str) -> Floats:
        """Cuts at a column's tertiles, as far as its ties allow."""
        values = self.pilot[name]
        cuts: Floats = np.unique(np.quantile(values, [1 / 3, 2 / 3], method="lower"))
        return cuts[: np.searchsorted(cuts, values.max())]


def _letters(index: int) -> str:
    """a, b, ..., z, a1, b1, ..."""
    lap, letter = divmod(index, 26)
    return string.ascii_lowercase[letter] + (str(lap) if lap else "")
