"""Composing parts into an algorithm."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, Literal, TypeAlias, overload

import attrs

from causalkit.data.data import Data
from causalkit.errors import OptionError, PartError
from causalkit.options import alternatives, item_type, parameters
from causalkit.parts.bound import Bound, BoundFilter, BoundPrecedence, BoundTest
from causalkit.parts.bound_scorer import BoundScorer
from causalkit.parts.protocols import (
    Filter,
    IndependenceTest,
    PartKind,
    Precedence,
    Preparable,
    Scorer,
    Search,
)
from causalkit.registry import registry


@attrs.frozen
class Part:
    """A registered part's name, with its options. `part` makes one.

    Args:
        name: As `causalkit plugins` lists it.
        options: Keywords for the part's factory.

    Example:
        >>> ck.Part("bic", {"penalty": 1}) == ck.part("bic", penalty=1)
        True
    """

    name: str
    options: Mapping[str, Any] = attrs.field(factory=dict, hash=False)


def part(name: str, /, **options: Any) -> Part:
    """Give a named part its options.

    Args:
        name: As `causalkit plugins` lists it.
        **options: The part's own. They are checked when it is used.

    Example:
        >>> ck.part("omega", threshold=0.5)
        Part(name='omega', options={'threshold': 0.5})
    """
    if not isinstance(name, str):
        raise OptionError(f"ck.part takes a registered name, not {name!r}. See ck.register.")
    return Part(name, options)


FilterLike: TypeAlias = str | Part | Filter | Preparable[Filter]
PrecedenceLike: TypeAlias = str | Part | Precedence | Preparable[Precedence]
ScorerLike: TypeAlias = str | Part | Scorer | Preparable[Scorer]
TestLike: TypeAlias = str | Part | IndependenceTest | Preparable[IndependenceTest]
SearchLike: TypeAlias = str | Part | Search | Preparable[Search]


def _filters(given: FilterLike | Iterable[FilterLike] | None) -> tuple[FilterLike, ...]:
    if isinstance(given, Mapping):
        raise OptionError('filters is a list, such as [ck.part("name", option=value)].')
    if given is None:
        return ()
    return (given,) if isinstance(given, str) or not isinstance(given, Iterable) else tuple(given)


@attrs.frozen
class Algorithm:
    """A search, and the parts that it consults. Each is a name, a `part`, an object or a function.

    Args:
        search: Returns the graph. Its `defaults` fill the slots that are left empty.
        filters: Say which links may exist.
        precedence: Says which link goes first.
        scorer: Says what a variable's parents cost.
        test: Says whether two variables are independent, given others.
        start: An algorithm that runs first, from whose graph the search begins.
        within: An algorithm that runs first, whose adjacent pairs alone the search may join.

    Example:
        >>> algorithm = ck.Algorithm("ges", scorer=ck.part("bic", penalty=1), within="pc")
        >>> ck.discover(ck.example(), algorithm).name
        'ges'
    """

    search: SearchLike
    filters: tuple[FilterLike, ...] = attrs.field(default=(), converter=_filters, kw_only=True)
    precedence: PrecedenceLike | None = attrs.field(default=None, kw_only=True)
    scorer: ScorerLike | None = attrs.field(default=None, kw_only=True)
    test: TestLike | None = attrs.field(default=None, kw_only=True)
    start: "AlgorithmLike | None" = attrs.field(default=None, kw_only=True)
    within: "AlgorithmLike | None" = attrs.field(default=None, kw_only=True)

    @staticmethod
    def named(name: str, /, **options: Any) -> "Algorithm":
        """The parts of a registered algorithm, to inspect or to change with `attrs.evolve`."""
        entry = registry().find("algorithm", name)
        try:
            made = entry.build(options)
        except OptionError as error:
            if not (slots := sorted((options.keys() - parameters(entry.factory)) & SLOTS.keys())):
                raise
            change = f"attrs.evolve(ck.Algorithm.named({name!r}), {slots[0]}=...)"
            raise OptionError(f"{error} To change a part, run {change}.") from None
        if not isinstance(made, Algorithm):
            raise PartError(f"The algorithm {name!r} must give an Algorithm, not {made!r}.")
        return made


AlgorithmLike: TypeAlias = str | Part | Algorithm

SLOTS: dict[str, PartKind] = {
    "search": "search",
    "filters": "filter",
    "precedence": "precedence",
    "scorer": "scorer",
    "test": "test",
    "start": "algorithm",
    "within": "algorithm",
}
_KINDS: dict[object, PartKind] = {
    Filter: "filter",
    Precedence: "precedence",
    Scorer: "scorer",
    IndependenceTest: "test",
    Search: "search",
    Algorithm: "algorithm",
}


def kind_of(annotation: Any) -> PartKind | None:
    """The kind of part that an option holds, if its annotation names just one."""
    members = alternatives(annotation) + alternatives(item_type(annotation))
    kinds = [kind for protocol, kind in _KINDS.items() if protocol in members]
    return kinds[0] if len(kinds) == 1 else None


def as_algorithm(given: AlgorithmLike) -> Algorithm:
    if isinstance(given, Algorithm):
        return given
    if isinstance(given, str | Part):
        return Algorithm.named(name_of(given), **_options_of(given))
    raise OptionError(f"An algorithm is a name or a ck.Algorithm, not {given!r}.")


def name_of(given: object) -> str:
    """What to call a part in messages. A composed algorithm goes by its search."""
    if isinstance(given, Algorithm):
        return name_of(given.search)
    if isinstance(given, str):
        return given
    if isinstance(given, Part):
        return given.name
    if isinstance(given, partial):
        return name_of(given.func)
    return str(getattr(given, "__name__", type(given).__name__))


def _options_of(given: str | Part) -> Mapping[str, Any]:
    return given.options if isinstance(given, Part) else {}


def build(kind: PartKind, given: object) -> Any:
    """The object that a name, a `part`, an object or a function stands for."""
    if isinstance(given, str | Part):
        made = registry().find(kind, name_of(given)).build(_options_of(given))
    elif isinstance(given, type):
        raise OptionError(f"The {kind} {given.__name__} is a class: call it to make the part.")
    else:
        made = given
    if not callable(made) and not hasattr(made, "prepare"):
        raise OptionError(f"A {kind} is a name, a ck.part or a function, not {made!r}.")
    return made


_BOUND = {each.kind: each for each in (Bound, BoundFilter, BoundPrecedence, BoundTest)}


@overload
def bind(kind: Literal["filter"], given: FilterLike, data: Data) -> BoundFilter: ...
@overload
def bind(kind: Literal["precedence"], given: PrecedenceLike, data: Data) -> BoundPrecedence: ...
@overload
def bind(kind: Literal["scorer"], given: ScorerLike, data: Data) -> BoundScorer: ...
@overload
def bind(kind: Literal["test"], given: TestLike, data: Data) -> BoundTest: ...
@overload
def bind(kind: PartKind, given: object, data: Data) -> Bound: ...
def bind(kind: PartKind, given: object, data: Data) -> Bound:
    """Make a part ready to call on a table. A part that holds other parts uses this too.

    Args:
        kind: "filter", "precedence", "scorer" or "test".
        given: A name, a `part`, an object or a function.
        data: The table.

    Example:
        >>> data = ck.Data.read(ck.example()).select(["bmi", "progression"])
        >>> alone, explained = ck.bind("scorer", "bic", data).costs([1, 1], [[], [0]])
        >>> bool(explained < alone)
        True
    """
    if kind == "scorer":  # its screen may be a name too
        return BoundScorer(name_of(given), build(kind, given), data, partial(build, kind))
    return _BOUND[kind](name_of(given), build(kind, given), data)
