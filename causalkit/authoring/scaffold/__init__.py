"""Writing a new plugin package."""

import re
import shutil
from importlib.resources import files
from pathlib import Path
from string import Template

from causalkit.errors import CausalKitError, OptionError
from causalkit.output import write_file
from causalkit.parts.protocols import PartKind
from causalkit.registry import HOOKS, registry

# What each kind of part needs beside it on a command line.
_USAGE = {
    "filter": "--algorithm ftc --filter",
    "precedence": "--algorithm ftc --precedence",
    "scorer": "--search order --scorer",
    "test": "--algorithm pc --test",
    "search": "--search",
    "algorithm": "--algorithm",
}


def write_package(folder: Path, kind: PartKind) -> list[Path]:
    """Write an installable package with one part and its test, all named after `folder`."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", folder.name):
        raise OptionError(
            f"A plugin's name is letters, digits and hyphens, starting with a letter, such as "
            f"my-filter. {folder.name!r} is not."
        )
    words = re.split("[-_]", folder.name.lower())
    words = words[1:] if words[0] == "causalkit" and len(words) > 1 else words
    name, module = "-".join(words), "_".join(["causalkit", *words])
    if taken := registry().offers(kind, name):
        raise OptionError(f"{taken[0].origin} has a {kind} called {name!r}. Choose another name.")
    if name in ("discovery", "plugins"):
        raise OptionError(f"causalkit-{name} is a part of causalkit itself. Choose another name.")
    values = {
        "name": name,
        "module": module,
        "kind": kind,
        "hook": HOOKS[kind],
        "usage": f"{_USAGE[kind]} {name}",
    }
    templates = {
        "pyproject.toml": "pyproject",
        "README.md": "readme",
        f"{module}.py": kind,
        f"test_{module}.py": "conformance",
    }
    try:
        folder.mkdir()
    except OSError as error:
        raise CausalKitError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    try:
        for file, template in templates.items():
            text = files(__name__).joinpath(f"{template}.template").read_text(encoding="utf-8")
            write_file(folder / file, Template(text).substitute(values))
    except BaseException:
        shutil.rmtree(folder)
        raise
    return [folder / file for file in templates]
