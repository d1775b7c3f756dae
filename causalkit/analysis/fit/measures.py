"""The measures of a fitted DAG that plugins offer."""

import inspect
from numbers import Real
from typing import NamedTuple

from causalkit.analysis.wording import figure
from causalkit.data.data import Data
from causalkit.errors import CausalKitError, DataError, PartError
from causalkit.graph.graph import Graph
from causalkit.graph.names import in_name_order
from causalkit.registry import registry


class Measured(NamedTuple):
    """One measure's answer, and the words that go with it."""

    value: float
    title: str
    text: str
    meaning: str  # the first line of the measure's docstring


def measured(data: Data, dag: Graph, numeric: bool) -> dict[str, Measured]:
    """Every plugin's measure of a DAG, by name. Unless `numeric`, one may refuse the table."""
    names = in_name_order(data.names)  # an estimate must not follow the columns' order
    data, dag, found = data.select(names), dag.reordered(names), {}
    for name, measure in registry().measures().items():
        try:
            value = float(answer := measure(data, dag))
        except CausalKitError as error:
            if isinstance(error, DataError) and not numeric:
                continue
            raise
        except Exception as error:
            raise PartError(
                f"The measure {name!r} raised {type(error).__name__}: {error}"
            ) from error
        title = name[:1].upper() + name[1:].replace("_", " ")
        text = figure(value) if isinstance(answer, Real) else str(answer)
        found[name] = Measured(value, title, text, (inspect.getdoc(measure) or "").split("\n")[0])
    return found
