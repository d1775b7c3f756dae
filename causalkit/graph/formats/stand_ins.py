"""Names that a format cannot hold, and how the originals travel with the file."""

import re
from collections.abc import Callable, Sequence
from urllib.parse import quote


def stand_ins(names: Sequence[str], allowed: Callable[[str], object]) -> dict[str, str]:
    """Each name if it is allowed, or else a unique one made as R's `make.names` would."""
    taken = {name for name in names if allowed(name)}
    chosen, uses = {}, dict[str, int]()
    for name in names:
        new = name
        if not allowed(name):
            stem = "".join(
                each if each.isalpha() or each in "0123456789_" else "." for each in name
            )
            if not (name[:1].isalpha() or re.match(r"\.(?![0-9])", name)):
                stem = "X" + stem
            new = stem = stem if allowed(stem) else stem + "."
            while new in taken:
                uses[stem] = uses.get(stem, 0) + 1
                new = f"{stem}.{uses[stem]}"
            taken.add(new)
        chosen[name] = new
    return chosen


def encoded(name: str) -> str:
    """A name in double quotes, with percent codes for all that any format might act on."""
    return '"' + quote(name, safe=" ()/:,+") + '"'
