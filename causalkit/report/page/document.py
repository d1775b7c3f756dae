"""The page as a whole: its sections, its stored answers, and what keeps it offline."""

import base64
import hashlib
import json
import zlib
from pathlib import Path

from causalkit.analysis.wording import counted
from causalkit.output import printable
from causalkit.report.markup import Markup, bullets, tag
from causalkit.report.page import assets
from causalkit.report.page.answers import pair_answers, variable_answers
from causalkit.report.page.assumptions import assumptions_section
from causalkit.report.page.contents import Contents
from causalkit.report.page.edge_sections import edge_section, stability_section
from causalkit.report.page.effects import effect_facts
from causalkit.report.page.experiment_sections import advice_section, changes_section
from causalkit.report.page.fit_sections import fit_sections
from causalkit.report.page.mechanisms import mechanism_facts
from causalkit.report.page.overview import overview_section
from causalkit.report.page.recipe_section import recipe_section
from causalkit.report.page.series_section import series_section
from causalkit.report.page.terms import terms_of, terms_section
from causalkit.report.page.trust import checks_of
from causalkit.report.page.viewer import pictures_of, viewer_section


def page(contents: Contents) -> str:
    """The page's HTML."""
    found, data = contents.found, contents.data
    source = Path(data.source).name if data and data.source else None
    pictures, terms, checks = pictures_of(contents), terms_of(found), checks_of(contents)
    notes = [check.words for check in checks if check.level == "fails"]
    notes += contents.worded(found.notes)
    sections: dict[str, list[str]] = {
        "Summary": overview_section(contents, checks),
        "Series": series_section(contents),
        "Graph": viewer_section(contents, pictures),
        "Changes": changes_section(contents),
        "What next": advice_section(contents),
        "Notes": [bullets(notes) if notes else tag("p", "The table was searched as it stood.")],
        "Assumptions": assumptions_section(contents),
        "Edges": edge_section(contents),
        **fit_sections(contents),
        "Stability": stability_section(contents),
        "Terms": terms_section(terms),
        "Recipe": recipe_section(contents, source),
    }
    sections = {heading: content for heading, content in sections.items() if content}
    del pictures["main"]["svg"]  # the script takes it from the page
    facts = {
        "names": list(map(printable, contents.graph.nodes)),
        "pictures": pictures,
        "pairs": pair_answers(contents),
        "variables": variable_answers(contents),
        **effect_facts(contents),
        **mechanism_facts(contents),
        "terms": [term for term in terms if term.pattern],
    }
    title = f"Causal graph of {source}" if source else "Causal graph"
    size = [counted(data.rows_used, "row")] if data else []
    size.append(counted(sum(not contents.window.lag(x) for x in contents.graph.nodes), "variable"))
    lead = f"What a search of {' and '.join(size)} suggests about cause and effect."
    return _document(title, lead, sections, facts)


def _document(title: str, lead: str, sections: dict[str, list[str]], facts: object) -> str:
    style, script = assets.style(), assets.script()
    # The browser itself then refuses any other script, and any request to the network.
    style_hash, script_hash = (
        base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        for text in (style, script)
    )
    policy = (
        f"default-src 'none'; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'"
    )
    head = tag(
        "head",
        Markup('<meta charset="utf-8">'),
        Markup(f'<meta http-equiv="Content-Security-Policy" content="{policy}">'),
        Markup('<meta name="viewport" content="width=device-width, initial-scale=1">'),
        tag("title", title),
        tag("style", Markup(style)),
    )
    parts = [
        tag("section", tag("h2", heading), *content, id=heading.lower().replace(" ", "-"))
        for heading, content in sections.items()
    ]
    links = (tag("a", x, href=f"#{x.lower().replace(' ', '-')}") for x in sections)
    # The answers repeat their names and phrases, so they deflate to a tenth or less.
    stored = zlib.compress(json.dumps(facts, separators=(",", ":"), allow_nan=False).encode())
    body = tag(
        "body",
        tag("header", tag("h1", title), tag("p", lead)),
        tag("nav", *links),
        tag("main", *parts),
        tag("script", base64.b64encode(stored).decode(), type="application/zlib", id="facts"),
        tag("script", Markup(script), type="module"),
    )
    return f"<!DOCTYPE html>\n{tag('html', head, body, lang='en')}\n"
