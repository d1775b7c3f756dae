"""What a part declares about itself."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, Self

import attrs
from numpy.typing import ArrayLike

from causalkit.arrays import Ints
from causalkit.graph.pattern import Pattern

NUMBERS = frozenset({"number"})
ANY_KIND = frozenset({"number", "ordinal", "category"})  # the `kinds` of a part that takes all


def _kinds(given: str | Collection[str]) -> frozenset[str]:
    kinds = frozenset([given] if isinstance(given, str) else given)
    if not kinds or not kinds <= ANY_KIND:
        raise ValueError(f"kinds must list some of {sorted(ANY_KIND)}, not {given!r}")
    return kinds


@attrs.frozen(kw_only=True, eq=False)
class OptionalScorerTraits:
    """The traits of a scorer that have no default. `Traits` describes them."""

    telling: Callable[[Pattern], ArrayLike] | None = None
    settles: Callable[[Pattern, int, int], bool] | None = None
    grounds: Callable[[int, Ints], str] | None = None
    misfit: Callable[[int, Ints], float] | None = None
    edge_cost: Callable[[Ints], ArrayLike] | None = None
    dag_cost: Callable[[Pattern], float] | None = None
    screen: object = None
    adapt: Callable[[Any, Pattern], Any] | None = None
    general: Callable[[Any, Pattern, Any, int], Any] | None = None
    mechanism: Callable[[Any, int, Ints], Any] | None = None


@attrs.frozen(kw_only=True, eq=False)
class Traits(OptionalScorerTraits):
    """A part's declarations, resolved once. Each is an optional attribute of the same name.

    What `prepare` returns has the first say, and the part itself the second.

    Attributes:
        kinds: The kinds of column that it takes. One that takes numbers also takes two-valued and
            ordered columns as numbers, and one that takes categories also takes ordered columns
            and numbers with few values as categories.
        needs_rows: It reads the rows, so a covariance matrix is refused early.
        prefers_rows: It makes do with a covariance matrix, but says more with the rows.
        one_by_one: A filter's verdict never depends on the rest of the batch.
        describe: A filter's grounds for `explain`, one phrase a link.
        score_equivalent: Under a scorer, equivalent DAGs always cost the same.
        directed: A scorer can tell equivalent DAGs apart on evidence, so searches report a DAG.
        telling: A finer `directed`. For a DAG, one bool a variable: true where the scorer has
            evidence for the directions of that variable's edges.
        settles: A finer `telling`. For a DAG, a cause and its effect, whether the scorer has
            evidence for that arrow's direction.
        grounds: From such a variable and its parents, that evidence in words, for `explain`.
        misfit: From a child and its parents, the nits by which a better model would beat the
            scorer's. An arrow is sure only if its evidence stands out above that.
        ridge: Added to the parents' variances in each regression: one number, or one a child.
        edge_cost: The cost of a graph's having so many edges, for an array of counts.
        dag_cost: A further cost of the whole DAG.
        screen: A cheap scorer that comes close to this one, and has the first word on additions.
        slack: The nits that an addition may cost by the screen, and still be priced exactly.
        adapt: From the problem and a first DAG, a bound scorer that is fitted to them.
        general: `adapt` for several environments, unless Gaussian lines suffice. From the
            problem, a first DAG, the table where nothing changed and the number of rows to search,
            it gives a scorer that can be prepared on any of those rows.
        mechanism: From the table, a child and its parents, their fitted `Mechanism`.
        alpha: The level that suits a test, for a search that is given none.
        depth: The most variables that a test can condition on.
        uses: Which of "filters", "precedence", "scorer", "test" and "start" a search consults.
        defaults: A search's part for each slot that the user leaves empty.
        assumptions: Sentences on what must hold for a search's graph to be causal.
        explain: From the problem, the graph and a pair, a search's sentences on that pair.
        recall: The same with no table, from `problem.details`, the names and a pair. Declare it on
            the search itself, not on what `prepare` returns.

    Example:
        >>> import causalkit as ck
        >>> ck.bind("scorer", "bic", ck.Data.read(ck.example())).traits.score_equivalent
        True
    """

    kinds: frozenset[str] = attrs.field(default=NUMBERS, converter=_kinds)
    needs_rows: bool = attrs.field(default=False, converter=bool)
    prefers_rows: bool = attrs.field(default=False, converter=bool)

    one_by_one: bool = attrs.field(default=False, converter=bool)
    describe: Callable[[Any], Iterable[str]] | None = None

    score_equivalent: bool = attrs.field(default=False, converter=bool)
    directed: bool = attrs.field(default=False, converter=bool)
    ridge: ArrayLike = 0.0
    slack: float = attrs.field(default=0.0, converter=float)

    alpha: float | None = None
    depth: int | None = None

    uses: Collection[str] | None = None
    defaults: Mapping[str, Any] = attrs.Factory(dict)
    assumptions: Sequence[str] = ()
    explain: Callable[..., Iterable[str]] | None = None
    recall: Callable[..., Iterable[str]] | None = None

    @classmethod
    def of(cls, kind: str, *sources: object) -> Self:
        """The traits of a part of this kind. An earlier source outranks a later one."""
        declared: dict[str, Any] = {}
        for source in reversed(sources):
            for name in (*_OF_ANY, *_OF_KIND[kind]):
                if (value := getattr(source, name, None)) is not None:
                    declared[name] = declared.get(name) or value if name == "needs_rows" else value
        if kind == "search" and {"scorer", "test"}.intersection(declared.get("uses", ["test"])):
            declared.setdefault("kinds", ANY_KIND)  # it leaves the table to those parts
        return cls(**declared)


_OF_ANY = ("kinds", "needs_rows", "prefers_rows")
_OF_KIND = {
    "filter": ("one_by_one", "describe"),
    "precedence": (),
    "scorer": (
        *("score_equivalent", "directed", "ridge", "slack"),
        *attrs.fields_dict(OptionalScorerTraits),
    ),
    "test": ("alpha", "depth"),
    "search": ("uses", "defaults", "assumptions", "explain", "recall"),
}
