"""The part of the page that says how to make the page again."""

import shlex
from collections.abc import Iterator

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
    return [
        tag("p", "To make this page again, save these lines as ", tag("code", "recipe.toml"), ":"),
        preformatted(shown, id="toml"),
        *_commands(contents, source or "table.csv"),
        tag("p", " ".join(cautions), class_="aside"),
    ]


def _commands(contents: Contents, table: str) -> Iterator[str]:
    """A command, and Python where the command cannot give just the same page."""
    stability, effort = contents.stability, contents.effort
    command = f"causalkit discover {shlex.quote(f'./{table}' if table[0] == '-' else table)}"
    command += " --recipe recipe.toml"
    script = [
        "import causalkit as ck",
        'recipe = ck.Recipe.load("recipe.toml")',
        f"result = recipe.run({table!r})",
    ]
    options, usual = f", effort={effort:g}" * (effort != 1), effort == 1
    if stability is not None:
        drawn = stability.to_dict()
        count, rows, size, seed = (drawn[key] for key in ("resamples", "rows", "size", "seed"))
        command += f" --bootstrap {count}"
        usual &= (drawn["replace"], seed) == (False, contents.found.seed)
        usual &= size == round(FRACTION * rows)
        script += [
            f"stability = ck.bootstrap(result.data, recipe.algorithm, {count}, seed={seed},",
            f"    knowledge=recipe.knowledge, fraction={size} / {rows},",
            f"    replace={drawn['replace']})",
        ]
        options += ", stability=stability"
    yield tag("p", "Then run this:")
    yield preformatted(f"{command} --report report.html")
    if not usual:
        yield tag("p", "Its figures may differ a little. For just the same, run this in Python:")
        yield preformatted("\n".join([*script, f'result.report("report.html"{options})']))
