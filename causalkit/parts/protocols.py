"""What each kind of part is called with and returns.

A part is any callable of the right shape, or an object whose `prepare(data)` returns one. `Traits`
lists what else it may declare.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, Protocol, TypeVar, get_args

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from causalkit.data.data import Data
    from causalkit.graph.graph import Graph
    from causalkit.parts.families import Families
    from causalkit.parts.links import Links
    from causalkit.parts.problem import Problem
    from causalkit.parts.queries import Queries

PartKind = Literal["filter", "precedence", "scorer", "test", "search", "algorithm"]
KINDS: tuple[PartKind, ...] = get_args(PartKind)

_Part_co = TypeVar("_Part_co", covariant=True)


class Filter(Protocol):
    """May this link exist? Called with `Links`, it gives one bool a link; True keeps it.

    Its own `Traits` are `one_by_one` and `describe`.

    Example:
        >>> strong: ck.Filter = lambda links: abs(links.r) > 0.8
        >>> len(ck.discover(ck.example(), ck.Algorithm("ges", filters=strong)).graph.edges)
        1
    """

    def __call__(self, links: Links, /) -> ArrayLike: ...


class Precedence(Protocol):
    """Which link goes first? Called with `Links`, it gives one float a link, highest first.

    Example:
        >>> by_t: ck.Precedence = lambda links: abs(links.beta) / links.standard_error
        >>> ck.discover(ck.example(), ck.Algorithm("ftc", precedence=by_t)).graph.kind
        'dag'
    """

    def __call__(self, links: Links, /) -> ArrayLike: ...


class Scorer(Protocol):
    """What do these parents cost? Called with `Families`, it gives one float a family, in nits.

    Lower wins, and infinity rules a family out. A scorer whose `prepare` returns a `Formula` or a
    `Compiled` runs wholly in compiled code. `Traits` lists what it may declare.

    Example:
        >>> def aic(families):
        ...     return families.n / 2 * np.log(families.residual_variance) + families.size
        >>> ck.discover(ck.example(), ck.Algorithm("ges", scorer=aic)).graph.kind
        'cpdag'
    """

    def __call__(self, families: Families, /) -> ArrayLike: ...


class IndependenceTest(Protocol):
    """Is x independent of y given a set? Called with `Queries`, it gives one p-value a query.

    A test whose `prepare` returns a `Threshold` runs wholly in compiled code. Its own `Traits` are
    `alpha` and `depth`.

    Example:
        >>> weak: ck.IndependenceTest = lambda queries: abs(queries.partial) < 0.8
        >>> len(ck.discover(ck.example(), ck.Algorithm("pc", test=weak)).graph.edges)
        1
    """

    def __call__(self, queries: Queries, /) -> ArrayLike: ...


class Search(Protocol):
    """Which graph? Called with a `Problem`, it gives a `Graph`.

    Its own `Traits` are `uses`, `defaults`, `assumptions`, `explain` and `recall`. Without `uses`,
    a part that went unread is an error.

    Example:
        >>> empty: ck.Search = lambda problem: ck.Graph(problem.data.names, [])
        >>> ck.discover(ck.example(), ck.Algorithm(empty)).graph.edges
        ()
    """

    def __call__(self, problem: Problem, /) -> Graph: ...


class Preparable(Protocol[_Part_co]):
    """A part that takes its final form once it has seen the table."""

    def prepare(self, data: Data, /) -> _Part_co: ...
