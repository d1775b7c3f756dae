"""The mkdocs hook that fills the reference with the docstrings. It imports none of the package.

A reference page lists public names, each as a link to its source, which is what a reader of the
repository sees. On the site, each such line becomes that name's signature and docstring:

    - [`discover`](../../causalkit/discovery.py)
    - [`Graph`](../../causalkit/graph/graph.py): `edge`, `parents`

A class shows the members that follow it. Under a heading, `<!-- summaries -->` keeps only the first
paragraph of each docstring. Examples are left to `help()`.
"""

import re
import textwrap
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import griffe
from mkdocs.structure.pages import Page

ENTRY = re.compile(r"^- \[`([\w.]+)`\]\(\.\./\.\./causalkit/[\w/]+\.py\)(.*)$", re.MULTILINE)
SECTION = re.compile(r"^(Args|Attributes|Returns|Raises|Example):\n", re.MULTILINE)
TITLES = {"Args": "Parameters"}


@cache
def package() -> griffe.Module:
    return griffe.load("causalkit", search_paths=[Path(__file__).parents[1]])


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    if not page.file.src_uri.startswith("reference/"):
        return markdown
    return "".join(map(filled, re.split(r"(?m)^(?=## )", markdown)))


def filled(section: str) -> str:
    show = summary if "<!-- summaries -->" in section else entry
    text = ENTRY.sub(lambda line: show(line[1], re.findall(r"`(\w+)`", line[2])), section)
    return re.sub(r"\bdocs/([\w/-]+)\.md", r"[\1](../\1.md)", text)


def entry(name: str, members: list[str]) -> str:
    thing = package()[name]
    sections = sections_of(thing)
    lines = [f"\n### {thing.name}"]
    if thing.is_function:
        signature = textwrap.fill(call(thing), 76, subsequent_indent="    ")
        lines.append(f"```python\n{signature}\n```")
    lines.append(sections.pop(""))
    for title, text in sections.items():
        lines += [f"*{TITLES.get(title, title)}*", bullets(text) if title != "Returns" else text]
    if members:
        lines += ["*Members*", "\n".join(described(thing, members))]
    return "\n\n".join(lines) + "\n"


def summary(name: str, members: list[str]) -> str:
    thing = package()[name]
    return "\n    ".join(
        [f"- `{call(thing)}`: {first_paragraph(thing)}", *described(thing, members)]
    )


def described(holder: griffe.Class, members: list[str]) -> Iterator[str]:
    for name in members:
        member = holder.all_members[name]
        yield f"- `{call(member)}`" + (f": {first_paragraph(member)}" if member.docstring else "")


def sections_of(thing: griffe.Object) -> dict[str, str]:
    """A docstring's text under each title. The opening has the title ""."""
    opening, *rest = SECTION.split(thing.docstring.value)
    titled = zip(rest[::2], map(textwrap.dedent, rest[1::2]), strict=True)
    return {"": opening.strip()} | {title: text for title, text in titled if title != "Example"}


def first_paragraph(thing: griffe.Object) -> str:
    return " ".join(sections_of(thing)[""].split("\n\n")[0].split())


def bullets(text: str) -> str:
    """Entries such as "a, b: Text", whose further lines are indented."""
    entries = re.findall(r"(?m)^(\S[^:]*): (.*(?:\n .*)*)", text)
    return "\n".join(f"- `{names}`: {' '.join(words.split())}" for names, words in entries)


def call(thing: griffe.Object) -> str:
    """How it is called, with the defaults but not the types."""
    if not thing.is_function:
        return thing.name
    kinds, shown = griffe.ParameterKind, []
    for each in thing.parameters:
        if each.kind is kinds.keyword_only and not any(word[0] == "*" for word in shown):
            shown.append("*")
        if stars := {kinds.var_positional: "*", kinds.var_keyword: "**"}.get(each.kind):
            shown.append(stars + each.name)
        elif each.name not in ("self", "cls"):
            shown.append(
                each.name if each.default is None else f"{each.name}={value(each.default)}"
            )
    return f"{thing.name}({', '.join(shown)})"


def value(default: str | griffe.Expr) -> str | griffe.Expr:
    """A named constant's value, which tells a reader more than its name."""
    if isinstance(default, griffe.ExprName) and default.canonical_path.startswith("causalkit."):
        return getattr(package().modules_collection[default.canonical_path], "value", default)
    return default
