"""Tables whose graph is known, one for each repeat of a comparison."""

from collections.abc import Callable
from typing import Any, TypeAlias

import attrs

from causalkit.analysis.stability.resamples import Resampler, Scheme, rows_of
from causalkit.data.data import Data
from causalkit.data.limits import FEWEST_ROWS
from causalkit.errors import GraphError, OptionError, listed
from causalkit.evaluation.generators import random_model
from causalkit.evaluation.model import Model
from causalkit.graph.formats import as_graph
from causalkit.graph.graph import Graph
from causalkit.graph.names import in_name_order
from causalkit.options import check_count, check_options
from causalkit.output import PathLike

ModelLike: TypeAlias = Model | PathLike | Callable[[int], Model]
VARIABLES, ROWS = 10, 1000  # of a simulation, unless the user says otherwise


@attrs.frozen
class Truth:
    """The true graph. Those of its nodes that are not `observed` are hidden causes."""

    graph: Graph
    observed: tuple[str, ...]
    gaussian: bool  # or not known to be otherwise


@attrs.frozen
class Simulated:
    """Fresh rows in each repeat, from the model of that repeat's seed."""

    model: Callable[[int], Model]
    rows: int
    seed: int
    notes = ()

    def table(self, repeat: int) -> Data:
        model = self._model(repeat)
        return Data.from_rows(model.sample(self.rows, self.seed + repeat), model.names)

    def truth(self, repeat: int) -> Truth:
        model = self._model(repeat)
        return Truth(model.full_graph, model.names, set(model.noise.values()) == {"gaussian"})

    def _model(self, repeat: int) -> Model:
        if not isinstance(model := self.model(self.seed + repeat), Model):
            raise OptionError(f"The function `model` must return a Model, not {model!r}.")
        return model


def model_maker(model: ModelLike | None, simulation: dict[str, Any]) -> Callable[[int], Model]:
    """The function from a seed to a model. `simulation` holds the options of `random_model`."""
    if model is None:
        options: dict[str, Any] = {"variables": VARIABLES, **simulation}
        check_options("the simulation", random_model, options)
        return lambda seed: random_model(**options, seed=seed)
    if simulation:
        raise OptionError(f"{listed(simulation)} would be ignored, as a model is given.")
    if callable(model):
        return model
    fixed = model if isinstance(model, Model) else Model.load(model)
    return lambda seed: fixed


@attrs.frozen
class Given:
    """The user's table in every repeat, or a subsample of `rows` of it in each."""

    table: Callable[[int], Data]
    _truth: Truth
    rows: int
    notes: tuple[str, ...]

    def truth(self, repeat: int) -> Truth:
        return self._truth

    @classmethod
    def of(cls, data: Data, truth: Any, rows: int | None, seed: int) -> "Given":
        graph, notes = as_graph(truth), list(data.notes)
        unseen = [name for name in graph.nodes if name not in data.names]
        alone = [name for name in data.names if name not in graph.nodes]
        if (strangers := [name for name in unseen if name not in data.left_out]) and alone:
            raise GraphError(
                f"The true graph does not match the table: only the graph has {listed(strangers)}, "
                f"and only the table has {listed(alone)}."
            )
        if unseen and graph.kind != "dag":
            raise GraphError(f"The true {graph.kind} has {listed(unseen)}, which the table lacks.")
        if strangers:
            notes.append(f"The table lacks {listed(strangers)}, so they count as hidden variables.")
        if alone:
            notes.append(f"The true graph lacks {listed(alone)}, so they count as having no edges.")
        known = Truth(attrs.evolve(graph, nodes=(*graph.nodes, *alone)), data.names, True)
        if rows is None or rows == rows_of(data):
            return cls(lambda repeat: data, known, data.n, tuple(notes))
        check_count("rows", rows, FEWEST_ROWS, rows_of(data))
        ordered = data.select(in_name_order(data.names))
        resampler = Resampler(ordered, Scheme(rows_of(data), rows, False, seed))
        return cls(resampler.draw, known, rows, tuple(notes))
