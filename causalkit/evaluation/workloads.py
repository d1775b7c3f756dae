"""Tables whose graph is known, one for each repeat of a comparison."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import attrs

from causalkit.analysis.stability.resamples import Resampler, Scheme, rows_of
from causalkit.data.data import Data
from causalkit.data.io.stacked import ENVIRONMENT
from causalkit.data.limits import FEWEST_ROWS
from causalkit.errors import GraphError, OptionError, listed
from causalkit.evaluation.generators import random_model
from causalkit.evaluation.interventions import experiments
from causalkit.evaluation.mechanisms import Curved
from causalkit.evaluation.model import Model
from causalkit.evaluation.network import Network, load_model
from causalkit.evaluation.random_networks import random_network
from causalkit.graph.formats import as_graph
from causalkit.graph.graph import Graph
from causalkit.graph.names import in_name_order
from causalkit.options import check_count, check_options
from causalkit.output import PathLike

AnyModel: TypeAlias = Model | Network
ModelLike: TypeAlias = AnyModel | PathLike | Callable[[int], AnyModel]
VARIABLES, ROWS = 10, 1000  # of a simulation, unless the user says otherwise
AS_DRAWN: dict[str, Any] = {"keep_codes": True, "keep_wild": True}  # no simulated cell is an error


@attrs.frozen
class Truth:
    """The true graph. Those of its nodes that are not `observed` are hidden causes."""

    graph: Graph
    observed: tuple[str, ...]
    gaussian: bool  # and linear, or not known to be otherwise
    mixed: bool = False  # neither all numbers nor all categories


@attrs.frozen
class Simulated:
    """Fresh rows in each repeat, from the model of that repeat's seed."""

    model: Callable[[int], AnyModel]
    rows: int
    seed: int
    plan: Mapping[str, Any] = attrs.Factory(dict)  # of any experiments, from `plan_in`
    notes = ()

    def table(self, repeat: int) -> Data:
        model = self._model(repeat)
        categories = [x for x in model.names if isinstance(model, Network) and model.levels[x]]
        if plan := dict(self.plan):
            told = not plan.pop("unknown_targets", False)
            drawn = experiments(model, rows=self.rows, seed=self.seed + repeat, **plan)
            options = {"environment": ENVIRONMENT, "targets": drawn.targets if told else None}
            return Data.read(drawn.table, categorical=categories, **options, **AS_DRAWN)
        if isinstance(model, Model):
            rows = model.sample(self.rows, self.seed + repeat)
            return Data.from_rows(rows, model.names, **AS_DRAWN)
        return Data.read(
            model.sample(self.rows, self.seed + repeat), categorical=categories, **AS_DRAWN
        )

    def truth(self, repeat: int) -> Truth:
        model = self._model(repeat)
        if isinstance(model, Network):
            mixed = set(model.types.values()) not in ({"category"}, {"number"})
            curved = any(isinstance(each, Curved) for each in model.mechanisms.values())
            return Truth(model.full_graph, model.names, mixed or not curved, mixed)
        return Truth(model.full_graph, model.names, set(model.noise.values()) == {"gaussian"})

    def _model(self, repeat: int) -> AnyModel:
        if not isinstance(model := self.model(self.seed + repeat), Model | Network):
            raise OptionError(
                f"The function `model` must return a Model or a Network, not {model!r}."
            )
        return model


def plan_in(simulation: dict[str, Any]) -> dict[str, Any]:
    """Take out a simulation's options for `experiments`, and `unknown_targets`."""
    names = ("experiments", "rows_each", "intervention", "unknown_targets")
    plan = {name: simulation.pop(name) for name in names if name in simulation}
    if plan and "experiments" not in plan:
        raise OptionError(f"{listed(plan)} would be ignored: give the number of `experiments` too.")
    return {"targets" if name == "experiments" else name: each for name, each in plan.items()}


def model_maker(model: ModelLike | None, simulation: dict[str, Any]) -> Callable[[int], AnyModel]:
    """The function from a seed to a model.

    `simulation` holds the options of `random_model`, or with `types` those of `random_network`.
    """
    if model is None:
        options: dict[str, Any] = {"variables": VARIABLES, **simulation}
        if "curves" in options:
            options.setdefault("types", ["number"])
        make: Callable[..., AnyModel] = random_network if "types" in options else random_model
        if "types" not in options and (idle := sorted(options.keys() & {"levels", "tables"})):
            raise OptionError(f"{listed(idle)} would be ignored: give the columns' `types` too.")
        if isinstance(options.get("types"), str):
            options["types"] = [name.strip() for name in options["types"].split(",")]
        label = "a simulation with `types`" if "types" in options else "the simulation"
        check_options(label, make, options)
        return lambda seed: make(**options, seed=seed)
    if simulation:
        raise OptionError(f"{listed(simulation)} would be ignored, as a model is given.")
    if callable(model):
        return model
    fixed = model if isinstance(model, Model | Network) else load_model(model)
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
