"""A linear causal model, and rows drawn from it."""

import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, Self, TypeVar

import attrs
import numpy as np

from causalkit.arrays import Floats
from causalkit.errors import CausalKitError, DataError, GraphError, OptionError, unknown
from causalkit.graph.adjustment import reached
from causalkit.graph.graph import Graph
from causalkit.options import check_count
from causalkit.output import PathLike
from causalkit.text import read_text

if TYPE_CHECKING:
    import polars

# Each has mean 0 and variance 1.
NOISES: dict[str, Callable[[np.random.Generator, int], Floats]] = {
    "gaussian": lambda rng, size: rng.standard_normal(size),
    "uniform": lambda rng, size: rng.uniform(-math.sqrt(3), math.sqrt(3), size),
    "exponential": lambda rng, size: rng.standard_exponential(size) - 1,
    "laplace": lambda rng, size: rng.laplace(0, math.sqrt(0.5), size),
    "gumbel": lambda rng, size: (rng.gumbel(size=size) - np.euler_gamma) * math.sqrt(6) / math.pi,
    "student": lambda rng, size: rng.standard_t(4, size) / math.sqrt(2),
}
BLOCK = 4096  # rows drawn at a time, so that a tall table is held in memory only once
_MOST_VALUES = 1_000_000_000
_KEYS = {key: key for key in ("nodes", "edges", "noise", "hidden")} | {
    "variance": "variances",
    "intercept": "intercepts",
}

Intervention = Callable[[Floats], Floats]  # from the values that a variable would have had
_Value = TypeVar("_Value", float, str)


class Simulator:
    """What linear models and networks share: a DAG, some of whose variables may be hidden."""

    full_graph: Graph
    hidden: tuple[str, ...]

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The observed variables, in the order of a sample's columns."""
        return tuple(name for name in self.full_graph.nodes if name not in self.hidden)

    @cached_property
    def graph(self) -> Graph:
        """The DAG on the observed variables."""
        return among(self.full_graph, self.names)

    def _empty_table(self, rows: int, seed: int) -> Floats:
        check_count("rows", rows, 1)
        check_count("seed", seed, 0)
        if rows * len(self.names) > _MOST_VALUES:
            raise OptionError(
                f"{rows:,} rows of {len(self.names):,} variables are more than the limit of "
                f"{_MOST_VALUES:,} values."
            )
        return np.empty((rows, len(self.names)))

    def __repr__(self) -> str:
        return (
            f"<model of {len(self.names)} observed and {len(self.hidden)} hidden variables, "
            f"{len(self.full_graph.edges)} edges>"
        )


@attrs.frozen(slots=False, repr=False)
class Model(Simulator):
    """Each variable is a weighted sum of its causes, plus an intercept and independent noise.

    Get one from `Model.from_edges`, `Model.load` or `random_model`.

    Example:
        >>> model = Model.from_edges([("rain", "wet", 0.5)])
        >>> model.covariance().tolist(), model.sample(100).shape
        ([[1.0, 0.5], [0.5, 1.25]], (100, 2))
    """

    full_graph: Graph
    coefficients: Mapping[tuple[str, str], float]
    variances: Mapping[str, float]
    noise: Mapping[str, str]
    intercepts: Mapping[str, float]
    hidden: tuple[str, ...] = ()

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[tuple[str, str, float]],
        nodes: Iterable[str] | None = None,
        *,
        variances: float | Mapping[str, float] = 1.0,
        noise: str | Mapping[str, str] = "gaussian",
        intercepts: float | Mapping[str, float] = 0.0,
        hidden: Iterable[str] = (),
    ) -> Self:
        """From (cause, effect, coefficient) triples.

        Args:
            edges: The triples.
            nodes: The order of the columns, with any lone variables.
            variances: Of the noise: one value for all variables, or values by name.
            noise: Its shape, likewise: "gaussian", "uniform", "exponential", "laplace", "gumbel"
                or "student", which is t with 4 degrees of freedom.
            intercepts: Likewise.
            hidden: The variables that samples leave out.
        """
        coefficients = {}
        for edge in edges:
            if isinstance(edge, str) or len(edge) != 3:
                raise GraphError(f"A model's edge is (cause, effect, coefficient), not {edge!r}.")
            a, b = str(edge[0]), str(edge[1])
            if (a, b) in coefficients:
                raise GraphError(f"The edge {a} --> {b} is listed twice.")
            coefficients[a, b] = _finite(f"The coefficient of {a} --> {b}", edge[2])
        hidden = (hidden,) if isinstance(hidden, str) else tuple(hidden)
        if nodes is not None:  # the hidden variables may be listed there or not
            linked = {name for pair in coefficients for name in pair}
            nodes = list(nodes)
            nodes += sorted(linked.intersection(hidden).difference(nodes))
        graph = Graph.from_edges(coefficients, nodes)
        for name in hidden:
            graph.index(name)
        variances, noise = _by_name(graph, variances, 1.0), _by_name(graph, noise, "gaussian")
        intercepts = _by_name(graph, intercepts, 0.0)
        for name in graph.nodes:
            _finite(f"The intercept of {name!r}", intercepts[name])
            if _finite(f"The variance of {name!r}", variances[name]) < 0:
                raise OptionError(f"The variance of {name!r} is negative.")
            if noise[name] not in tuple(NOISES):
                raise OptionError(unknown("noise", noise[name], NOISES))
        return cls(graph, coefficients, variances, noise, intercepts, hidden)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a model's JSON file, as `to_dict` lays it out. Only `edges` is needed."""
        saved = parse_json(read_text(path), path)
        if not isinstance(saved, dict) or "edges" not in saved:
            raise DataError(f"{path} is not a model: it has no 'edges'.")
        try:
            if strangers := sorted(saved.keys() - _KEYS.keys()):
                raise DataError(unknown("key", strangers[0], _KEYS))
            return cls.from_edges(**{_KEYS[key]: value for key, value in saved.items()})
        except (CausalKitError, TypeError, KeyError) as error:
            raise DataError(f"{path} is not a valid model. {error}") from error

    def to_dict(self) -> dict[str, object]:
        """The model as JSON values."""
        return {
            "nodes": list(self.full_graph.nodes),
            "edges": [[a, b, value] for (a, b), value in self.coefficients.items()],
            "variance": dict(self.variances),
            "intercept": dict(self.intercepts),
            "noise": dict(self.noise),
            "hidden": list(self.hidden),
        }

    def sample(self, rows: int, seed: int = 0) -> Floats:
        """Independent rows of the observed variables."""
        return self.values(rows, seed)

    def values(
        self, rows: int, seed: int = 0, changes: Mapping[str, Intervention] | None = None
    ) -> Floats:
        """The same, with some variables changed before their effects are drawn."""
        table = self._empty_table(rows, seed)
        rng, nodes = np.random.default_rng(seed), self.full_graph.nodes
        for start in range(0, rows, BLOCK):
            size = min(BLOCK, rows - start)
            block = np.empty((len(nodes), size))
            for child, parents, weights in self._equations:
                name = nodes[child]
                noise = math.sqrt(self.variances[name]) * NOISES[self.noise[name]](rng, size)
                block[child] = weights @ block[parents] + noise + self.intercepts[name]
                if changes and name in changes:
                    block[child] = changes[name](block[child])
            table[start : start + size] = block[self._observed].T
        return table

    def frame(self, table: Floats) -> "polars.DataFrame":
        """Rows from `values`, with their names."""
        import polars

        return polars.DataFrame(table, list(self.names), orient="row")

    def covariance(self) -> Floats:
        """The population covariance of the observed variables."""
        return self._spread(standardise=False)[0][np.ix_(self._observed, self._observed)]

    def standardised(self) -> Self:
        """The model in which each variable is scaled to variance 1 before its effects use it."""
        scale = dict(zip(self.full_graph.nodes, self._spread(True)[1].tolist(), strict=True))
        return attrs.evolve(
            self,
            coefficients={(a, b): value / scale[b] for (a, b), value in self.coefficients.items()},
            variances={name: value / scale[name] ** 2 for name, value in self.variances.items()},
        )

    def _spread(self, standardise: bool) -> tuple[Floats, Floats]:
        """The covariance of all variables, and what each was divided by on the way."""
        nodes = self.full_graph.nodes
        covariance, scale = np.zeros((len(nodes),) * 2), np.ones(len(nodes))
        for child, parents, weights in self._equations:
            row = weights @ covariance[parents]
            variance = weights @ row[parents] + self.variances[nodes[child]]
            if standardise:
                scale[child] = math.sqrt(variance)
            covariance[child] = covariance[:, child] = row / scale[child]
            covariance[child, child] = variance / scale[child] ** 2
        return covariance, scale

    @cached_property
    def _observed(self) -> list[int]:
        return [self.full_graph.index(name) for name in self.names]

    @cached_property
    def _equations(self) -> list[tuple[int, list[int], Floats]]:
        """Each variable with its parents and their coefficients, causes first."""
        pattern, nodes = self.full_graph.to_pattern(), self.full_graph.nodes
        equations = []
        for child in pattern.causal_order():
            parents = sorted(pattern.parents[child])
            weights = np.array([self.coefficients[nodes[i], nodes[child]] for i in parents])
            equations.append((child, parents, weights))
        return equations


def among(dag: Graph, names: Sequence[str]) -> Graph:
    """The DAG on some of its variables. A chain through the others becomes one arrow."""
    kept, edges = set(names), []
    if kept == set(dag.nodes):
        return dag
    onward = [() if name in kept else dag.children(name) for name in dag.nodes]
    steps = [list(map(dag.index, each)) for each in onward]
    for name in names:
        below = (dag.nodes[at] for at in reached(steps, map(dag.index, dag.children(name))))
        edges += [(name, each) for each in below if each in kept]
    return Graph(names, edges)


def parse_json(text: str, path: PathLike) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path} is not a model, as it is not JSON: {error}.") from error


def _finite(what: str, value: object) -> float:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise OptionError(f"{what} must be a finite number, not {value!r}.")
    return float(value)


def _by_name(
    graph: Graph, given: _Value | Mapping[str, _Value], default: _Value
) -> dict[str, _Value]:
    if not isinstance(given, Mapping):
        return dict.fromkeys(graph.nodes, given)
    for name in given:
        graph.index(name)
    return {name: given.get(name, default) for name in graph.nodes}
