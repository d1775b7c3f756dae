"""The first screen: what was found, and how far to trust it."""

from collections.abc import Iterator

from causalkit.analysis.wording import counted
from causalkit.graph.edges import Edge
from causalkit.report.markup import Markup, name, tag
from causalkit.report.page.contents import Contents
from causalkit.report.page.links import choosing
from causalkit.report.page.trust import Check, verdict

_MOST_TOLD = 4


def overview_section(contents: Contents, checks: list[Check]) -> list[str]:
    level, words = verdict(checks)
    items = [
        tag("li", check.words, " ", tag("a", "More", href=f"#{check.section}"), class_=check.level)
        for check in sorted(checks, key=lambda check: check.rank)
    ]
    trust = tag("h3", "How far to trust it"), tag("p", words, id="verdict"), tag("ul", *items)
    return [
        tag("div", tag("h3", "What was found"), *_found(contents), *_more(contents), id="found"),
        tag("div", *trust, id="trust", class_=level),
    ]


def _found(contents: Contents) -> Iterator[str]:
    edges, evidence = contents.edges, contents.evidence
    if not edges:
        yield tag("p", "No two variables are linked clearly enough to draw. Weak links may exist.")
        return
    linked = {contents.window.copies.get(x, (x,))[0] for edge in edges for x in edge[:2]}
    alone = sum(x not in linked and not contents.window.lag(x) for x in contents.graph.nodes)
    lead = f"{counted(len(edges), 'pair')} of variables {_be(len(edges))} linked directly"
    lead += f", and {counted(alone, 'variable')} {_be(alone)} linked to nothing." if alone else "."

    def prominence(edge: Edge) -> tuple[bool, bool, float, float]:
        own_past = (
            contents.window.shifted(edge.target, contents.window.lag(edge.source)) == edge.source
        )
        shares = evidence.shares(edge)
        linked = shares.linked if shares else 1.0
        return own_past, bool(shares and shares.link_unsure), -(evidence.size(edge) or 0.0), -linked

    told = sorted(edges, key=prominence)[:_MOST_TOLD]
    if len(told) < len(edges):
        lead += " Those that stand out:" if evidence.sizes else " Among them:"
    yield tag("p", lead)
    items = (tag("li", choosing(contents, x[:2], *_sentence(contents, x))) for x in told)
    yield tag("ul", *items)


def _more(contents: Contents) -> Iterator[str]:
    if changed := {each.variable for each in contents.found.changes if not each.failed}:
        count = counted(len(changed), "variable")
        link = tag("a", "What changed where", href="#changes")
        yield tag("p", f"{count} behaved differently in some experiment or site. ", link)


def _be(count: int) -> str:
    return "is" if count == 1 else "are"


def _called(contents: Contents, variable: str) -> Markup:
    series, lag = contents.window.copies.get(variable, (variable, 0))
    return tag("span", tag("b", name(series)), f" {counted(lag, 'step')} earlier" * bool(lag))


def _sentence(contents: Contents, edge: Edge) -> tuple[str | Markup, ...]:
    a, b = (_called(contents, each) for each in edge[:2])
    evidence, data, strength = contents.evidence, contents.data, contents.strengths.get(edge)
    sign = 0
    if strength and data and not any(data.levels[each] for each in edge[:2]):
        sign = (strength.low > 0) - (strength.high < 0)
    shares = evidence.shares(edge)
    if shares and shares.link_unsure:
        return a, " and ", b, " may be linked."
    if edge in contents.confounded:
        return a, " and ", b, " are linked, perhaps only by a cause that was not measured."
    if edge.mark == "-->" and not evidence.direction_unsure(edge):
        return a, f" appears to {('affect', 'raise', 'lower')[sign]} ", b, "."
    if edge.mark == "<->" and not evidence.direction_unsure(edge):
        return a, " and ", b, " appear to share a cause that was not measured."
    how = ("are linked", "rise together", "move opposite ways")[sign]
    hidden = ", if either," * (contents.graph.kind == "pag")
    return a, " and ", b, f" {how}, but which{hidden} is the cause is not settled."
