"""The part of the page that sums up a graph over lagged copies."""

from causalkit.report.drawing import draw_links, with_margin
from causalkit.report.evidence import table_captions
from causalkit.report.markup import Markup, name, row, table, tag
from causalkit.report.page.contents import Contents
from causalkit.report.page.links import SYMBOLS, choosing
from causalkit.report.page.viewer import key_of
from causalkit.report.series import lags_in_words, summary_picture
from causalkit.report.svg import to_svg


def series_section(contents: Contents) -> list[str]:
    """Empty without lags."""
    if not (window := contents.window).lags:
        return []
    view, styled = summary_picture(window, contents.graph, contents.edges, contents.evidence)
    styled.captions[:0] = table_captions(contents.usual)
    scene = with_margin(draw_links(view, styled.links))
    rows = []
    for a, b, mark, lags in contents.found.summary_graph().edges:
        buttons = (
            choosing(contents, (window.shifted(a, lag) or a, b), lags_in_words([lag]))
            for lag in lags
        )
        pair = tag("span", name(a), f" {SYMBOLS[mark]} ", name(b))
        rows.append(row([pair, Markup(", ".join(buttons))]))
    picture = tag("div", Markup(to_svg(scene, "The summary graph")), class_="still")
    return [
        tag("p", "Which series moves which, and how many steps later. ", view.caption),
        tag("figure", picture, key_of(styled)),
        table(["Link", "When"], rows) if rows else "",
    ]
