"""What the user knows before the search, by column name."""

from collections.abc import Collection, Iterable, Sequence, Set
from typing import Any

import attrs
import numpy as np

from causalkit.arrays import Bools, Ints, read_only
from causalkit.errors import GraphError, KnowledgeError, unknown
from causalkit.graph.graph import Graph

Pairs = tuple[tuple[str, str], ...]
_FIRST, _BETWEEN, _LAST = range(3)  # the exogenous variables, the rest and the outcomes


def _items(given: Any, shape: str) -> tuple[Any, ...]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise KnowledgeError(f"Expected {shape}, not {given!r}.")
    return tuple(sorted(given, key=str) if isinstance(given, set | frozenset) else given)


def _tiers(given: Iterable[Iterable[str]]) -> tuple[tuple[str, ...], ...]:
    shape = "tiers as lists of names, such as [['age', 'sex'], ['weight']]"
    return tuple(tuple(map(str, _items(tier, shape))) for tier in _items(given, shape))


def _pairs(given: Iterable[Sequence[str]]) -> Pairs:
    shape = "a list of pairs of names, such as [('age', 'weight')]"
    given = _items(given, shape)
    if unordered := [pair for pair in given if isinstance(pair, Set)]:
        raise KnowledgeError(f"A set has no order: write (cause, effect), not {unordered[0]!r}.")
    pairs = [_items(pair, shape) for pair in given]
    for pair in pairs:
        if len(pair) != 2 or pair[0] == pair[1]:
            raise KnowledgeError(f"A rule names two different variables, not {pair!r}.")
    return tuple(dict.fromkeys((str(a), str(b)) for a, b in pairs))


def _unordered_pairs(given: Iterable[Iterable[str]]) -> Pairs:
    shape = "a list of pairs of names"
    return _pairs([_items(pair, shape) for pair in _items(given, shape)])


def _names(given: Iterable[str] | str) -> tuple[str, ...]:
    names = [given] if isinstance(given, str) else _items(given, "a list of names")
    if nested := [name for name in names if isinstance(name, list | tuple | Set)]:
        raise KnowledgeError(f"Expected a list of names, not one that holds {nested[0]!r}.")
    return tuple(dict.fromkeys(map(str, names)))


def _numbers(given: Iterable[int]) -> tuple[int, ...]:
    return _items(given, "closed_tiers as a list of tier numbers, such as [0]")


@attrs.frozen
class Constraints:
    """Knowledge by position. Matrices are indexed [cause, effect]."""

    allowed: Bools
    required: Bools
    apart: Bools  # no edge at all, not even for a hidden common cause
    tier: Ints  # -1 for a variable in no tier
    exogenous: Bools


@attrs.frozen(kw_only=True)
class Knowledge:
    """Rules that every search obeys. Contradictions are refused when the rules are made.

    Args:
        exogenous: Variables, such as age or a randomised arm, that no others cause, their own
            group aside.
        outcomes: Variables that cause no others, their own group aside.
        tiers: Lists of names. No arrow runs from a later tier to an earlier one.
        required: (cause, effect) arrows that the graph must have.
        forbidden: Direct arrows that it must not have.
        nonadjacent: Pairs that may have no edge of any kind.
        closed_tiers: The tiers, counted from 0, that have no edges among their members.

    Example:
        >>> known = ck.Knowledge(tiers=[["age", "sex"], ["bmi"]], closed_tiers=[0])
        >>> known.ban("bmi", "age")
        'bmi is in a later tier (1) than age (0)'
        >>> ck.Knowledge(exogenous=["age"]).ban("bmi", "age")
        'age is exogenous'
    """

    exogenous: tuple[str, ...] = attrs.field(default=(), converter=_names)
    outcomes: tuple[str, ...] = attrs.field(default=(), converter=_names)
    tiers: tuple[tuple[str, ...], ...] = attrs.field(default=(), converter=_tiers)
    required: Pairs = attrs.field(default=(), converter=_pairs)
    forbidden: Pairs = attrs.field(default=(), converter=_pairs)
    nonadjacent: Pairs = attrs.field(default=(), converter=_unordered_pairs)
    closed_tiers: tuple[int, ...] = attrs.field(default=(), converter=_numbers)

    _tier_of: dict[str, int] = attrs.field(init=False, factory=dict, eq=False, repr=False)
    _role: dict[str, int] = attrs.field(init=False, factory=dict, eq=False, repr=False)
    _bans: dict[tuple[str, str], str] = attrs.field(init=False, factory=dict, eq=False, repr=False)

    def __attrs_post_init__(self) -> None:
        self._role.update(dict.fromkeys(self.exogenous, _FIRST))
        if both := [name for name in self.outcomes if name in self._role]:
            raise KnowledgeError(f"{both[0]!r} cannot be both exogenous and an outcome.")
        self._role.update(dict.fromkeys(self.outcomes, _LAST))
        for number, tier in enumerate(self.tiers):
            for name in tier:
                if (first := self._tier_of.setdefault(name, number)) != number:
                    raise KnowledgeError(f"{name!r} is in both tier {first} and tier {number}.")
        for number in self.closed_tiers:
            if number not in range(len(self.tiers)):
                raise KnowledgeError(
                    f"Cannot close tier {number!r}: there are {len(self.tiers)}, counted from 0."
                )
        self._bans.update(dict.fromkeys(self.forbidden, "that arrow is forbidden"))
        for a, b in self.nonadjacent:
            self._bans[a, b] = self._bans[b, a] = "the pair is declared non-adjacent"
        self._check_required()

    def _check_required(self) -> None:
        required = set(self.required)
        for a, b in self.required:
            if reason := self.ban(a, b):
                raise KnowledgeError(f"{a} --> {b} is required, but {reason}.")
            if (b, a) in required:
                raise KnowledgeError(f"Both {a} --> {b} and {b} --> {a} are required.")
        try:
            if required:
                Graph.from_edges(required)
        except GraphError as error:
            raise KnowledgeError(f"The required arrows cannot all hold. {error}") from None

    def ban(self, cause: str, effect: str) -> str | None:
        """The rule that bans an arrow, in words."""
        if self._role.get(cause, _BETWEEN) > (role := self._role.get(effect, _BETWEEN)):
            return f"{effect} is exogenous" if role == _FIRST else f"{cause} is an outcome"
        start, end = self._tier_of.get(cause), self._tier_of.get(effect)
        if start is not None and end is not None:
            if start > end:
                return f"{cause} is in a later tier ({start}) than {effect} ({end})"
            if start == end and start in self.closed_tiers:
                return f"both are in the closed tier {start}"
        return self._bans.get((cause, effect))

    def precedes(self, a: str, b: str) -> bool:
        """Whether tiers or roles put `a` before `b`."""
        if self._role.get(a, _BETWEEN) < self._role.get(b, _BETWEEN):
            return True
        return self._tier_of.get(a, len(self.tiers)) < self._tier_of.get(b, -1)

    @property
    def names(self) -> list[str]:
        """Every variable that a rule mentions."""
        pairs = self.required + self.forbidden + self.nonadjacent
        groups = (self.exogenous, self.outcomes, *self.tiers, *pairs)
        return list(dict.fromkeys(name for group in groups for name in group))

    def without(self, names: Collection[str]) -> "Knowledge":
        """The rules that remain when some variables leave the table."""
        for a, b in self.required:
            if a in names or b in names:
                raise KnowledgeError(
                    f"{a} --> {b} is required, but {a if a in names else b!r} is left out of the "
                    "search."
                )
        return attrs.evolve(
            self,
            exogenous=[name for name in self.exogenous if name not in names],
            outcomes=[name for name in self.outcomes if name not in names],
            tiers=[[name for name in tier if name not in names] for tier in self.tiers],
            forbidden=[(a, b) for a, b in self.forbidden if a not in names and b not in names],
            nonadjacent=[(a, b) for a, b in self.nonadjacent if a not in names and b not in names],
        )

    def constraints(self, names: Sequence[str]) -> Constraints:
        """The rules as matrices over `names`. A rule about any other name is an error."""
        at = {name: index for index, name in enumerate(names)}
        if strangers := [name for name in self.names if name not in at]:
            lines = [unknown("variable in the knowledge:", name, names) for name in strangers[:10]]
            raise KnowledgeError("\n".join(lines))
        tier = np.array([self._tier_of.get(name, -1) for name in names], dtype=np.int64)
        allowed = ~np.eye(len(names), dtype=bool)
        if self.tiers:
            allowed &= (tier[:, None] <= tier) | (tier < 0)
        apart, required = np.zeros((2, *allowed.shape), dtype=bool)
        for number in self.closed_tiers:
            among = np.ix_(tier == number, tier == number)
            allowed[among], apart[among] = False, True
        if self._role:
            role = np.array([self._role.get(name, _BETWEEN) for name in names], dtype=np.int64)
            allowed &= role[:, None] <= role
            tier = tier if self.tiers else np.unique(role, return_inverse=True)[1]
        for a, b in self.nonadjacent:
            apart[at[a], at[b]] = apart[at[b], at[a]] = True
        for a, b in self._bans:
            allowed[at[a], at[b]] = False
        for a, b in self.required:
            required[at[a], at[b]] = True
        exogenous = np.array([self._role.get(name) == _FIRST for name in names], dtype=bool)
        return Constraints(*map(read_only, (allowed, required, apart, tier, exogenous)))

    def violation(self, graph: Graph) -> str | None:
        """The first rule that a graph breaks, in words."""
        if not (self._role or self.tiers or self.required or self._bans):
            return None
        for a, b in self.required:
            if graph.mark(a, b) != "-->":
                return f"the required arrow {a} --> {b} is missing"
        apart = {frozenset(pair) for pair in self.nonadjacent}
        for edge in graph.edges:
            a, b, mark = edge
            if mark in ("-->", "---"):
                reason = self.ban(a, b) or (self.ban(b, a) if mark == "---" else None)
            else:  # these marks allow a hidden common cause, which a ban on arrows does not touch
                closed = self._tier_of.get(a) == self._tier_of.get(b) in self.closed_tiers
                reason = self.ban(a, b) if closed or frozenset((a, b)) in apart else None
            if reason:
                return f"it has {edge}, but {reason}"
        return None

    def to_dict(self) -> dict[str, Any]:
        """The rules as plain lists; `Knowledge(**that)` restores them."""
        groups = ("tiers", "required", "forbidden", "nonadjacent")
        rules: dict[str, Any] = {"exogenous": list(self.exogenous), "outcomes": list(self.outcomes)}
        rules |= {key: [list(each) for each in getattr(self, key)] for key in groups}
        rules["closed_tiers"] = [int(number) for number in self.closed_tiers]
        return {key: value for key, value in rules.items() if value}
