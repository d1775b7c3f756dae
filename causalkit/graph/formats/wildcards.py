"""The names in a knowledge file, matched against a table's."""

import fnmatch
import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from causalkit.errors import KnowledgeError, unknown
from causalkit.graph.formats.building import MOST_EDGES

_MOST_REPORTED = 10


class Names:
    """Looks names up, and keeps those that match nothing so that one message can list them."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = dict.fromkeys(names)
        self._strangers: dict[str, str] = {}
        self._pairs = 0

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def matching(self, patterns: Iterable[str], place: str) -> list[str]:
        """The variables that these names or patterns stand for. An exact match comes first."""
        found = []
        for pattern in patterns:
            if pattern in self._names:
                matches = [pattern]
            elif "*" in pattern:
                stars_only = fnmatch.translate(re.sub(r"[?\[]", r"[\g<0>]", pattern))
                matches = list(filter(re.compile(stars_only).match, self._names))
            else:
                matches = self._by_tetrad_name.get(pattern, [])
            if not matches:
                self._strangers.setdefault(pattern, place)
            found += matches
        return found

    def tiers(self, lines: Iterable[tuple[int, Sequence[str], str]]) -> dict[str, int]:
        """Each variable's tier, from lines of a tier's number, its patterns and their place.

        A variable that several patterns match goes with the narrowest, so `*` is "the rest", and
        among equals with the last. Tetrad expands a star over every variable, even those already
        placed, which would leave `1 age` and `2 *` saying nothing.
        """
        tier_of: dict[str, int] = {}
        breadth: dict[str, int] = {}
        for tier, patterns, place in lines:
            for pattern in patterns:
                matches = self.matching([pattern], place)
                for name in matches:
                    if len(matches) <= breadth.get(name, len(matches)):
                        tier_of[name], breadth[name] = tier, len(matches)
        return tier_of

    def pairs(
        self, causes: Sequence[str], effects: Sequence[str], place: str
    ) -> list[tuple[str, str]]:
        """Every cause with every other effect."""
        starts, ends = self.matching(causes, place), self.matching(effects, place)
        self._pairs += len(starts) * len(ends)
        if self._pairs > MOST_EDGES:
            raise KnowledgeError(f"The rules cover over {MOST_EDGES:,} pairs ({place}). Use tiers.")
        if len(starts) == 1 and starts == ends:
            raise KnowledgeError(f"A rule names {starts[0]!r} twice ({place}).")
        return [(a, b) for a in starts for b in ends if a != b]

    def check(self) -> None:
        """Refuse the names that matched nothing."""
        lines = [
            f"({place}) No variable matches the pattern {name!r}."
            if "*" in name
            else f"({place}) {unknown('variable', name, self._names)}"
            for name, place in list(self._strangers.items())[:_MOST_REPORTED]
        ]
        if lines:
            raise KnowledgeError("\n".join(["The knowledge names what the table lacks.", *lines]))

    @cached_property
    def _by_tetrad_name(self) -> dict[str, list[str]]:
        """Tetrad writes a name's spaces as periods."""
        return {name.replace(" ", "."): [name] for name in self._names if " " in name}
