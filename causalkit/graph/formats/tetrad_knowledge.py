"""Tetrad's knowledge file."""

import re
from collections import defaultdict

from causalkit.errors import KnowledgeError
from causalkit.graph.formats.wildcards import Names
from causalkit.graph.knowledge import Knowledge

_SECTIONS = ("addtemporal", "forbiddirect", "requiredirect", "forbiddengroup", "requiredgroup")
_HEADINGS = {"/knowledge": None, "requireddirect": "requiredirect"} | {s: s for s in _SECTIONS}
_WORD = re.compile(r'"([^"]*)"|(\S+)')
_TIER = re.compile(r"([0-9]{1,9})(\*?-?|-\*)")

_Lines = list[tuple[str, list[str]]]  # where each line is, and its words
_Pair = tuple[str, str]


def recognise(text: str) -> bool:
    return any(line.strip().lower() in _HEADINGS for line in text.split("\n"))


def read(text: str, known: Names) -> Knowledge:
    sections = _sections(text, known)
    tiers, closed, leaps = _tiers(sections["addtemporal"], known)
    required = _direct(sections["requiredirect"], known) + _groups(sections["requiredgroup"], known)
    banned = _direct(sections["forbiddirect"], known) + _groups(sections["forbiddengroup"], known)
    known.check()
    # A required arrow is an exception to a sweeping ban, but contradicts one that names it.
    excepted = set(required) - {tuple(words) for _, words in sections["forbiddirect"]}
    forbidden = [pair for pair in banned if pair not in excepted] + leaps
    return Knowledge(tiers=tiers, closed_tiers=closed, required=required, forbidden=forbidden)


def _sections(text: str, known: Names) -> dict[str | None, _Lines]:
    sections: dict[str | None, _Lines] = defaultdict(list)
    section = None
    lines = [line.strip() for line in text.split("\n")]
    # A title or a covariance matrix may come first.
    start = next((at for at, line in enumerate(lines) if line.lower() in _HEADINGS), 0)
    start *= lines[start].lower() == "/knowledge"
    for number, line in enumerate(lines[start:], start + 1):
        words = [bare or quoted for quoted, bare in _WORD.findall(line)]
        if line.lower() in _HEADINGS:
            section = _HEADINGS[line.lower()]
        elif words and (words[0] in known or not line.startswith(("//", "#"))):
            if section is None:
                raise KnowledgeError(
                    f"Expected one of {', '.join(_SECTIONS)}, not {line[:80]!r} (line {number})."
                )
            sections[section].append((f"line {number}", words))
    return sections


def _tiers(lines: _Lines, known: Names) -> tuple[list[list[str]], list[int], list[_Pair]]:
    """The tiers, those that are closed, and the arrows that may not leap over the next tier."""
    numbered = []
    flags: dict[int, str] = defaultdict(str)
    for place, (label, *names) in lines:
        if not (tier := _TIER.fullmatch(label)):
            raise KnowledgeError(f"Expected a tier's number, not {label[:80]!r} ({place}).")
        flags[int(tier[1])] += tier[2]
        numbered.append((int(tier[1]), names, place))
    tier_of = known.tiers(numbered)
    members: dict[int, list[str]] = {number: [] for number in sorted(set(tier_of.values()))}
    for name, number in tier_of.items():
        members[number].append(name)
    leaps = []
    for number, names in members.items():
        if "-" in flags[number]:
            beyond = [name for name, later in tier_of.items() if later > number + 1]
            leaps += known.pairs(names, beyond, f"tier {number}")
    closed = [at for at, number in enumerate(members) if "*" in flags[number]]
    return list(members.values()), closed, leaps


def _direct(lines: _Lines, known: Names) -> list[_Pair]:
    pairs = []
    for place, words in lines:
        if len(words) != 2:
            raise KnowledgeError(
                f"Expected two names, cause and effect, not {' '.join(words)[:80]!r} ({place}). "
                "Put a name that has spaces in double quotes."
            )
        pairs += known.pairs(words[:1], words[1:], place)
    return pairs


def _groups(lines: _Lines, known: Names) -> list[_Pair]:
    if len(lines) % 2:
        raise KnowledgeError(
            f"A group's causes need a line of effects after them ({lines[-1][0]})."
        )
    return [
        pair
        for (place, causes), (_, effects) in zip(lines[::2], lines[1::2], strict=True)
        for pair in known.pairs(causes, effects, f"{place} or the next")
    ]
