"""The reference lists all that is public, and nothing that has gone."""

import inspect
import re
import tomllib
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import pytest

import causalkit as ck
from causalkit.authoring.catalogue import catalogue
from causalkit.cli import commands

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "docs" / "reference"
PAGES = "".join(page.read_text(encoding="utf-8") for page in sorted(REFERENCE.glob("*.md")))
ENTRIES = re.findall(r"(?m)^- \[`([\w.]+)`\]\((.*?)\)(.*)", PAGES)


def quoted(text):
    return set(re.findall(r"`([^`]+)`", text))


def section(heading):
    return PAGES.split(f"\n## {heading}\n")[1].split("\n#")[0]


def listed(heading):
    """The names in the first column of the table under a heading."""
    return quoted("".join(re.findall(r"(?m)^\|[^|]*", section(heading))))


def test_each_public_function_and_class_is_listed_once_with_its_source():
    expected = []
    for module in ("", "evaluation.", "kernels.", "testing."):
        for name in import_module(f"causalkit.{module}".rstrip(".")).__all__:
            thing = attrgetter(module + name)(ck)
            if inspect.isclass(thing) or inspect.isroutine(thing):
                source = Path(*thing.__module__.split("."))
                expected.append((module + name, source))
            else:
                assert name in quoted(PAGES)
    linked = [
        (name, Path(path.removeprefix("../../").removesuffix(".py").removesuffix("/__init__")))
        for name, path, _ in ENTRIES
    ]
    assert sorted(linked) == sorted(expected)


def test_the_members_exist():
    members = [(name, member) for name, _, rest in ENTRIES for member in quoted(rest)]
    assert [pair for pair in members if not hasattr(attrgetter(pair[0])(ck), pair[1])] == []


@pytest.mark.parametrize("holder", [ck.Links, ck.Families, ck.Queries, ck.Problem, ck.Pattern])
def test_every_member_that_a_part_is_given_is_shown(holder):
    shown = next(quoted(rest) for name, _, rest in ENTRIES if name == holder.__name__)
    for names in re.findall(r"(?m)^    ([\w, ]+): ", inspect.getdoc(holder)):
        shown.update(names.split(", "))
    assert {name for name in vars(holder) if not name.startswith("_")} - shown == set()


def test_commands():
    names = quoted(section("Commands").strip().split("\n\n")[0]) - {"causalkit"}
    assert names == set(commands.list_commands(None))


def test_every_algorithm_has_a_page():
    index = (ROOT / "docs" / "methods" / "README.md").read_text(encoding="utf-8")
    bundled = [entry for entry in catalogue() if entry.origin == "causalkit_plugins"]
    assert quoted(index) == {entry.name for entry in bundled if entry.kind == "algorithm"}


def test_environment_variables():
    files = [*ROOT.glob("causalkit/**/*.py"), *ROOT.glob("plugins/causalkit_plugins/**/*.py")]
    source = "".join(file.read_text(encoding="utf-8") for file in files)
    ours = {name for name in listed("Environment variables") if name.startswith("CAUSALKIT_")}
    assert ours == set(re.findall(r"\bCAUSALKIT_[A-Z_]+", source))


def test_extras():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert listed("Extras") == set(project["optional-dependencies"])
