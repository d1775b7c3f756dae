"""Simulated experiments: rows from a model in which some variables are set from outside."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Literal

import attrs
import numpy as np

from causalkit.arrays import Floats
from causalkit.data.io.stacked import ENVIRONMENT
from causalkit.errors import OptionError, unknown
from causalkit.evaluation.model import Intervention, Model
from causalkit.evaluation.network import Network
from causalkit.options import check_count, check_options

if TYPE_CHECKING:
    import polars

CONTROL = "control"
_PILOT_ROWS = 1000  # from which a variable's usual values are learnt


@attrs.frozen(eq=False)
class Experiments:
    """What `experiments` returns.

    Attributes:
        table: The rows, with the column "environment".
        targets: The variables that were set in each environment.

    Example:
        >>> experiments(random_model(3), ["x1"]).targets
        {'control': [], 'set x1': ['x1']}
    """

    table: "polars.DataFrame"
    targets: dict[str, list[str]]


def experiments(
    model: Model | Network,
    targets: int | Iterable[str] | Mapping[str, Iterable[str]],
    *,
    rows: int = 1000,
    rows_each: int = 200,
    intervention: Literal["cut", "shift"] = "cut",
    seed: int = 0,
) -> Experiments:
    """Draw a control group, and an experiment on each target.

    A number moves by one to two of its standard deviations, up or down. A discrete variable is
    set to one of its values in a random share of the rows.

    Args:
        model: The source of the rows.
        targets: How many variables to pick at random; or their names; or the variables to set in
            each experiment, by its name.
        rows: Of the control group.
        rows_each: Of each experiment.
        intervention: Whether a target is "cut" from its parents, or goes on following them.
        seed: Fixes the targets and the rows.

    Example:
        >>> drawn = experiments(random_model(6, degree=2), 2)
        >>> ck.Data.read(drawn.table, environment="environment", targets=drawn.targets)
        <Data: 6 variables, 1400 rows>
    """
    import polars

    check_options("the experiments", partial(experiments, model, 0), {"intervention": intervention})
    check_count("rows_each", rows_each, 1)
    if ENVIRONMENT in model.names:
        raise OptionError(f"Experiments need the column name {ENVIRONMENT!r}, which the model has.")
    tables = {CONTROL: model.values(rows, seed)}
    rng, usual = np.random.default_rng([seed, 1]), model.values(_PILOT_ROWS, seed)
    plan = _plan(model.names, targets, rng)
    for label, names in plan.items():
        changes = {}
        for name in names:
            discrete = isinstance(model, Network) and model.types[name] != "number"
            make = _forced if discrete else _moved
            changes[name] = make(usual[:, model.names.index(name)], intervention == "cut", rng)
        tables[label] = model.values(rows_each, int(rng.integers(2**62)), changes)
    labels = np.repeat(list(tables), [len(each) for each in tables.values()])
    table = model.frame(np.concatenate(list(tables.values())))
    return Experiments(table.with_columns(polars.Series(ENVIRONMENT, labels)), {CONTROL: []} | plan)


def _plan(
    names: tuple[str, ...],
    targets: int | Iterable[str] | Mapping[str, Iterable[str]],
    rng: np.random.Generator,
) -> dict[str, list[str]]:
    if not isinstance(targets, Iterable):
        check_count("experiments", targets, 1, len(names))
        targets = [names[at] for at in np.sort(rng.choice(len(names), targets, replace=False))]
    if not isinstance(targets, Mapping):
        targets = {f"set {each}": [each] for each in _listed(targets)}
    plan = {str(label): _listed(each) for label, each in targets.items()}
    if CONTROL in plan:
        raise OptionError(f"The rows with no target are called {CONTROL!r}. Choose another name.")
    if strangers := [name for each in plan.values() for name in each if name not in names]:
        raise OptionError(unknown("variable", strangers[0], names))
    return plan


def _listed(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _moved(usual: Floats, cut: bool, rng: np.random.Generator) -> Intervention:
    step = rng.choice([-1, 1]) * rng.uniform(1, 2) * usual.std()
    if cut:
        return lambda values: rng.normal(usual.mean() + step, usual.std(), len(values))
    return lambda values: values + step


def _forced(usual: Floats, cut: bool, rng: np.random.Generator) -> Intervention:
    distinct, counts = np.unique(usual, return_counts=True)
    # Forcing a variable to the value that it mostly has would change little.
    value = rng.choice(distinct[counts <= max(len(usual) / 2, counts.min())])
    share = rng.uniform(0.3, 0.6)

    def change(values: Floats) -> Floats:
        others = rng.choice(usual, len(values)) if cut else values
        return np.where(rng.random(len(values)) < share, value, others)

    return change
