"""All that the graph takes for granted: the search's assumptions, the user's, and the model's."""

from collections import Counter
from collections.abc import Iterator, Sequence

import attrs

from causalkit.analysis.wording import counted
from causalkit.errors import listed
from causalkit.experiments.changes import Change
from causalkit.graph.knowledge import Knowledge
from causalkit.report.evidence import table_captions
from causalkit.report.findings import headline
from causalkit.report.markup import bullets, tag
from causalkit.report.numbers import amount
from causalkit.report.page.contents import Contents
from causalkit.report.page.terms import parts_of

_MOST_NAMED = 30  # in one rule; the recipe has the rest


def assumptions_section(contents: Contents) -> list[str]:
    found = contents.found
    known = found.knowledge
    if contents.window.lags:  # whose tiers come from the clock
        known = attrs.evolve(known, tiers=(), closed_tiers=())
    groups = {
        "Of the search": found.assumptions or ["This search states no assumptions."],
        "Given by the analyst": [*_rules(known), *_targets(found.changes)]
        or ["No knowledge was given: the table alone decided every edge."],
        "The model": [*_model(contents), *table_captions(contents.data)],
    }
    return [each for title, lines in groups.items() for each in (tag("h3", title), bullets(lines))]


def _pairs(pairs: Sequence[tuple[str, str]], joint: str) -> str:
    more = len(pairs) - _MOST_NAMED
    written = "; ".join(f"{a} {joint} {b}" for a, b in pairs[:_MOST_NAMED])
    return written + f"; and {more:,} more" * (more > 0)


def _rules(knowledge: Knowledge) -> Iterator[str]:
    if knowledge.exogenous:
        yield f"No other variable causes {listed(knowledge.exogenous, _MOST_NAMED)}."
    if knowledge.outcomes:
        yield f"No other variable is caused by {listed(knowledge.outcomes, _MOST_NAMED)}."
    tiers = [listed(tier, _MOST_NAMED) for tier in knowledge.tiers]
    if sum(map(bool, tiers)) > 1:
        order = "; then ".join(filter(None, tiers))
        yield f"Nothing later causes anything earlier, in this order: {order}."
    for closed in knowledge.closed_tiers:
        yield f"There are no edges among {tiers[closed]}."
    if knowledge.required:
        yield f"These arrows were imposed, not found: {_pairs(knowledge.required, '→')}."
    if knowledge.forbidden:
        yield f"These arrows were ruled out: {_pairs(knowledge.forbidden, '→')}."
    if knowledge.nonadjacent:
        yield f"These pairs were allowed no edge: {_pairs(knowledge.nonadjacent, 'and')}."


def _targets(changes: list[Change]) -> Iterator[str]:
    if stated := [(each.variable, each.environment) for each in changes if each.stated]:
        yield f"These were said to be set from outside: {_pairs(stated, 'in')}."


def _model(contents: Contents) -> Iterator[str]:
    found = contents.found
    yield headline(found, contents.data)
    if lags := contents.window.lags:
        yield f"Nothing causes the past, and every cause acts within {counted(lags, 'step')}."
    if not isinstance(fit := contents.fit, str) and contents.fitted:
        forms = Counter(str(fit.mechanisms[each]) for each in contents.fitted)
        each = (f"{form} ({counted(count, 'variable')})" for form, count in forms.most_common())
        yield f"Each variable follows its causes by {'; or by '.join(each)}."
    jobs = {"scorer": "Graphs were judged", "test": "Links were tested"}
    for kind, called, summary in parts_of(found):
        level = found.details.get("alpha") if kind == "test" else None
        at = f", at a level of {amount(level)}" if isinstance(level, float) else ""
        job = jobs.get(kind, "The search was run")
        yield f"{job} by the {kind} {called}{at}. {summary}".strip()
