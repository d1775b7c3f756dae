"""Writing a new plugin package."""

import re
import shutil
import tomllib
from importlib.resources import files
from pathlib import Path
from string import Template

from causalkit.errors import CausalKitError, OptionError
from causalkit.output import write_file
from causalkit.parts.protocols import PartKind
from causalkit.registry import HOOKS, registry


def write_package(folder: Path, kind: PartKind, takes: str | None = None) -> list[Path]:
    """Write an installable package with one part and its test, all named after `folder`.

    `takes` is the columns that a scorer or a test takes: "numbers", "categories" or "any".
    """
    if takes and kind not in ("scorer", "test"):
        raise OptionError(
            "--takes is for a scorer or a test. A filter or a precedence takes numbers, and a "
            "search or an algorithm whatever its parts take."
        )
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
        "dummies": _text("dummies.template"),
        "usage": f"{tomllib.loads(_text('usage.toml'))[kind]} {name}",
    }
    templates = {
        "pyproject.toml": "pyproject",
        "README.md": "readme",
        f"{module}.py": kind if takes in (None, "numbers") else f"{kind}_{takes}",
        f"test_{module}.py": "conformance",
    }
    try:
        folder.mkdir()
    except OSError as error:
        raise CausalKitError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    try:
        for file, template in templates.items():
            text = _text(f"{template}.template")
            write_file(folder / file, Template(text).substitute(values))
    except BaseException:
        shutil.rmtree(folder)
        raise
    return [folder / file for file in templates]


def _text(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
