"""The part of the page that says how to make the page again."""

import shlex

from causalkit.analysis.stability.resamples import FRACTION
from causalkit.report.markup import preformatted, tag
from causalkit.report.page.contents import Contents


def recipe_section(contents: Contents, source: str | None) -> list[str]:
    found, recipe = contents.found, contents.recipe
    # What cannot be shown or copied gets TOML's escape. It occurs only in strings.
    shown = "".join(c if c.isprintable() or c == "\n" else f"\\U{ord(c):08X}" for c in recipe)
    versions = ", ".join(f"{package} {version}" for package, version in found.versions.items())
    cautions = [f"Found with {versions}."]
    if 'type = "unregistered"' in recipe:
        cautions.append("A part had no registered name, so the recipe cannot run until it has one.")
    if not found.complete:
        cautions.append("The time limit stopped this search, so a full run may find another graph.")
    if contents.stability and contents.stability.name != found.name:
        cautions.append(f"The resamples above came from another search: {contents.stability.name}.")
    language, command = _command(contents, source or "table.csv")
    return [
        tag("p", "To make this page again, save these lines as ", tag("code", "recipe.toml"), ":"),
        preformatted(shown, id="toml"),
        tag("p", f"Then run this{language}:"),
        preformatted(command, id="command"),
        tag("p", " ".join(cautions), class_="aside"),
    ]


def _command(contents: Contents, table: str) -> tuple[str, str]:
    """A command, or Python if the resamples were drawn in a way that the command does not offer."""
    table = f"./{table}" if table.startswith("-") else table
    command = f"causalkit discover {shlex.quote(table)} --recipe recipe.toml"
    if contents.stability is None:
        return "", f"{command} --report report.html"
    drawn = contents.stability.to_dict()
    count, rows, size, seed = (drawn[key] for key in ("resamples", "rows", "size", "seed"))
    if (drawn["replace"], seed, size) == (False, contents.found.seed, round(FRACTION * rows)):
        return "", f"{command} --bootstrap {count} --report report.html"
    return " in Python", (
        "import causalkit as ck\n"
        'recipe = ck.Recipe.load("recipe.toml")\n'
        f"result = recipe.run({table!r})\n"
        f"stability = ck.bootstrap(result.data, recipe.algorithm, {count}, seed={seed},\n"
        f"    knowledge=recipe.knowledge, fraction={size} / {rows}, replace={drawn['replace']})\n"
        'result.report("report.html", stability=stability)'
    )
