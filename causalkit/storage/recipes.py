"""The TOML form of a recipe."""

import json
import tomllib
from collections.abc import Mapping
from typing import Any

import attrs

from causalkit import __version__
from causalkit.algorithm import SLOTS, Algorithm, AlgorithmLike, name_of
from causalkit.errors import OptionError, unknown
from causalkit.graph.knowledge import Knowledge
from causalkit.registry import registry
from causalkit.storage.checking import checked
from causalkit.storage.migration import FORMAT, READABLE, migrated_options
from causalkit.storage.plain import from_plain, to_plain

_KEYS = ("format", "algorithm", "seed", "knowledge", "table", *SLOTS)


def to_toml(
    algorithm: AlgorithmLike,
    seed: int,
    knowledge: Knowledge | None,
    table_options: Mapping[str, Any],
) -> str:
    """A recipe's fields as text."""
    import tomli_w

    plain = to_plain(algorithm)
    parts = plain if isinstance(algorithm, Algorithm) else {"algorithm": plain}
    sections = {"table": dict(table_options), "knowledge": knowledge and knowledge.to_dict()}
    filled = {name: section for name, section in sections.items() if section}
    return tomli_w.dumps({"format": FORMAT, "seed": int(seed)} | _without_nulls(parts) | filled)


def from_text(text: str) -> dict[str, Any]:
    """A recipe's fields, from its TOML or from a saved result."""
    is_result = text.lstrip().startswith("{")  # which no TOML can
    keys = _of_result(json.loads(text)) if is_result else tomllib.loads(text)
    if "format" not in keys:
        raise OptionError(f"A recipe starts with the line: format = {FORMAT}")
    if keys["format"] not in READABLE:
        raise OptionError(
            f"This has format {keys['format']!r}, but this version of causalkit reads "
            f"formats up to {FORMAT}."
        )
    if strangers := [key for key in keys if key not in _KEYS]:
        raise OptionError(unknown("key", strangers[0], _KEYS))
    parts = {slot: keys[slot] for slot in SLOTS if slot in keys}
    if (parts and "algorithm" in keys) or not keys.keys() & {"search", "algorithm"}:
        raise OptionError("A recipe names either an `algorithm`, or a `search` with its parts.")
    return {
        "algorithm": checked("algorithm", from_plain(parts or keys["algorithm"])),
        "seed": keys.get("seed", 0),
        "knowledge": _knowledge(keys.get("knowledge", {})),
        "table_options": migrated_options(keys.get("table", {}), keys["format"]),
    }


def _knowledge(rules: object) -> Knowledge | None:
    if not isinstance(rules, dict):
        raise OptionError(f"knowledge is a table of rules, not {rules!r}.")
    known = [field.name for field in attrs.fields(Knowledge) if field.init]
    if strangers := [key for key in rules if key not in known]:
        raise OptionError(unknown("rule of knowledge", strangers[0], known))
    return Knowledge(**rules) if rules else None


def _of_result(saved: dict[str, Any]) -> dict[str, Any]:
    """A saved result's recipe, under the keys of a TOML one."""
    if not isinstance(saved.get("recipe"), dict):
        raise ValueError("it has no 'recipe'")
    keys = {key: saved[key] for key in ("format", "seed", "knowledge", "table") if key in saved}
    # In another version the same name may stand for other parts.
    named, versions = saved.get("algorithm"), saved.get("versions")
    same_version = isinstance(versions, dict) and versions.get("causalkit") == __version__
    if same_version and registry().offers("algorithm", name_of(from_plain(named))):
        return keys | {"algorithm": named}
    return {**saved["recipe"], **keys}


def _without_nulls(plain: Any) -> Any:
    """TOML has no null."""
    if isinstance(plain, dict):
        return {key: _without_nulls(each) for key, each in plain.items()}
    if isinstance(plain, list):
        return [_without_nulls(each) for each in plain]
    return {"type": "none"} if plain is None else plain
