"""Background knowledge from a file: our TOML, or Tetrad's text."""

import tomllib
from collections.abc import Sequence
from typing import Any

from causalkit.errors import KnowledgeError, unknown
from causalkit.graph.formats import tetrad_knowledge
from causalkit.graph.formats.wildcards import Names
from causalkit.graph.knowledge import Knowledge
from causalkit.output import PathLike
from causalkit.text import read_text

_ROLES = ("exogenous", "outcomes")
_SHAPES = {
    **dict.fromkeys(_ROLES, '["age", "sex"]'),
    "tiers": '[["age", "sex"], ["weight"]]',
    "closed_tiers": "[0]",
} | dict.fromkeys(("required", "forbidden", "nonadjacent"), '[["age", "weight"]]')


def read_knowledge(path: PathLike, names: Sequence[str]) -> Knowledge:
    """Read a file's rules about the variables `names`. A star in a name stands for any text."""
    text, known = read_text(path), Names(names)
    if not text.strip():
        raise KnowledgeError(f"{path}: The file is empty.")
    try:
        is_tetrad = not str(path).lower().endswith(".toml") and tetrad_knowledge.recognise(text)
        return (tetrad_knowledge.read if is_tetrad else _from_toml)(text, known)
    except KnowledgeError as error:
        raise KnowledgeError(f"{path}: {error}") from None


def _from_toml(text: str, known: Names) -> Knowledge:
    try:
        rules = tomllib.loads(text)
    except RecursionError:
        raise KnowledgeError("The lists are nested too deeply: rules are two deep.") from None
    except ValueError as error:
        raise KnowledgeError(
            f"Not valid TOML: {error}. (Tetrad's format needs a heading such as addtemporal.)"
        ) from None
    for key, value in rules.items():
        if key not in _SHAPES:
            raise KnowledgeError(unknown("key", key, _SHAPES))
        if not isinstance(value, list) or not all(_well_formed(key, item) for item in value):
            raise KnowledgeError(f"Write {key} as in: {key} = {_SHAPES[key]}")
    closed = rules.pop("closed_tiers", [])
    roles = {key: known.matching(rules.pop(key, []), key) for key in _ROLES}
    written = list(enumerate(rules.pop("tiers", [])))
    tier_of = known.tiers((at, tier, "tiers") for at, tier in written)
    tiers = [  # a name that is typed in two tiers stays in both, and so is refused
        [name for name in known.matching(tier, "tiers") if name in tier or tier_of[name] == at]
        for at, tier in written
    ]
    pairs: dict[str, Any] = {
        key: [pair for a, b in given for pair in known.pairs([a], [b], key)]
        for key, given in rules.items()
    }
    known.check()
    return Knowledge(tiers=tiers, closed_tiers=closed, **roles, **pairs)


def _well_formed(key: str, item: object) -> bool:
    if key == "closed_tiers":
        return type(item) is int
    if key in _ROLES:
        return isinstance(item, str)
    return (
        isinstance(item, list)
        and all(isinstance(name, str) for name in item)
        and (key == "tiers" or len(item) == 2)
    )
