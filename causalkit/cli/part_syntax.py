"""Parts as they are written on a command line: `any-of:filters=[omega:threshold=0.5,beta]`.

An option belongs to the nearest part on its left. Round brackets close a part early, and quotes
keep text as it is.
"""

import re
from collections.abc import Mapping, Sequence
from inspect import Parameter
from typing import Any

from causalkit.algorithm import Part, name_of
from causalkit.errors import OptionError
from causalkit.options import Word, parameters
from causalkit.parts.protocols import PartKind
from causalkit.registry import registry
from causalkit.storage.checking import checked
from causalkit.storage.plain import check_depth

_KEY = r"\s*([^\W\d][\w-]*)\s*="
_NAME = r"""\s*([^\s,:=()\[\]'"]+)\s*"""
_QUOTED = r"""\s*(?:"([^"]*)"|'([^']*)')"""
_WORD = r"""\s*([^\s,()\[\]'"][^,()\[\]]*)"""


def read_part(kind: PartKind, text: str, settings: Sequence[str] = ()) -> str | Part:
    """The part that `text` spells, with each KEY=VALUE of `settings`, and its options checked."""
    reader = _Reader(text)
    part = reader.part(0)
    reader.expect(r"\s*$", "a comma and KEY=VALUE, or nothing more")
    return with_settings(kind, part, settings)


def with_settings(kind: PartKind, given: object, settings: Sequence[str]) -> str | Part:
    """A named part with each KEY=VALUE of `settings` set, and its options checked."""
    name, options = name_of(given), dict(getattr(given, "options", {}))
    declared = parameters(registry().find(kind, name).factory)
    options.update(_setting(text, declared) for text in settings)
    part: str | Part = checked(kind, Part(name, options))
    return part


def _setting(text: str, declared: Mapping[str, Parameter]) -> tuple[str, Any]:
    """One KEY=VALUE. An option that takes only text takes it whole, commas and brackets too."""
    reader = _Reader(text)
    key = reader.key()
    only_text = key in declared and declared[key].annotation in (str, str | None)
    nested = not only_text and reader.sees(rf"\s*[\[(]|{_NAME}:{_KEY}")
    if not nested and not reader.sees(rf"{_QUOTED}\s*$"):
        return key, Word(text[reader.at :].strip())
    value = reader.value(0)
    reader.expect(r"\s*$", "nothing more")
    return key, value


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def sees(self, pattern: str) -> re.Match[str] | None:
        return re.compile(pattern).match(self.text, self.at)

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := self.sees(pattern):
            self.at = found.end()
        return found

    def expect(self, pattern: str, what: str) -> re.Match[str]:
        if found := self.take(pattern):
            return found
        rest = self.text[self.at :]
        raise OptionError(
            f"Cannot read {self.text!r}: expected {what} at {repr(rest) if rest else 'the end'}."
        )

    def key(self) -> str:
        return self.expect(_KEY, "KEY=VALUE")[1].replace("-", "_")

    def part(self, depth: int) -> Part:
        name = self.expect(_NAME, "a name")[1]
        options: dict[str, Any] = {}
        while self.take(rf"\s*,(?={_KEY})" if options else ":"):
            if (key := self.key()) in options:
                raise OptionError(f"The option {key!r} is given twice in {self.text!r}.")
            options[key] = self.value(depth + 1)
        if not options and not self.sees(r"[,)\]]|$"):
            self.expect(":", "NAME:KEY=VALUE, with a colon,")
        return Part(name, options)

    def value(self, depth: int) -> Any:
        check_depth(depth)
        if self.take(r"\s*\["):
            items: list[Any] = []
            while not self.take(r"\s*,?\s*\]"):
                if items:
                    self.expect(r"\s*,", "a comma or ]")
                items.append(self.value(depth + 1))
            return items
        if self.take(r"\s*\("):
            part = self.part(depth)
            self.expect(r"\s*\)", "a closing bracket")
            return part
        if quoted := self.take(_QUOTED):
            return quoted[1] or quoted[2] or ""
        if self.sees(f"{_NAME}:{_KEY}"):
            return self.part(depth)
        return Word(self.expect(_WORD, "a value")[1].strip())
