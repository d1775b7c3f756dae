"""Which types of column a part is checked on."""

from collections.abc import Iterator, Sequence

from causalkit.algorithm import Algorithm, bind
from causalkit.data.data import Data
from causalkit.errors import CausalKitError
from causalkit.evaluation.mechanisms import Additive, Mechanism, Table
from causalkit.evaluation.network import Network
from causalkit.graph.knowledge import Knowledge
from causalkit.parts.bound import Bound
from causalkit.parts.kinds import CategoryError
from causalkit.parts.protocols import PartKind
from causalkit.running.stage import Stage
from causalkit.testing.sample import Sample


def types_taken(kind: PartKind, part: object, names: Sequence[str]) -> list[str]:
    """The types that the part and all that it consults accept, as `random_network` names them.

    What a part prepares may declare its kinds, so it is shown tables. Any other fault that this
    brings out is left for the trials to report.
    """
    numbers = categories = True
    try:  # every part takes ordered columns
        scales = _table(names, Additive("scale", {}, [0], cuts=[-0.5, 0.5]))
        numbers = all("number" in each.traits.kinds for each in _bound(kind, part, scales))
        list(_bound(kind, part, _table(names, Table("abc", (), [[0.5, 0.3, 0.2]]))))
    except CategoryError:
        categories = False
    except CausalKitError:
        pass
    others = ["number", "scale", "count", "flag", "amount"] if numbers else ["scale"]
    return ["category"] * (3 if categories else 0) + others  # thrice, so that several meet


def _table(names: Sequence[str], mechanism: Mechanism) -> Data:
    return Sample(Network(dict.fromkeys(names, mechanism)), 100, 0, False).table()


def _bound(kind: PartKind, part: object, data: Data) -> Iterator[Bound]:
    if isinstance(part, Algorithm):
        return bound_in(Stage(part, data, Knowledge()))
    return iter([bind(kind, part, data)])


def bound_in(stage: Stage) -> Iterator[Bound]:
    """The parts of a stage and of those before it."""
    yield from stage.bound
    for earlier in stage.earlier.values():
        yield from bound_in(earlier)
