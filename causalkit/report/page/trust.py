"""The checks behind the page's verdict."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

from causalkit.analysis.fit import Fit
from causalkit.analysis.wording import counted
from causalkit.report.numbers import percent
from causalkit.report.page.contents import Contents
from causalkit.report.support import SURE

Level = Literal["fails", "doubt", "passes", "fact"]
_VERDICTS: dict[Level, str] = {
    "fails": "Do not rely on this graph as it stands.",
    "doubt": "Treat it with caution.",
    "passes": "It passes the checks made here, which cannot prove a cause.",
}
# Hu and Bentler (1999). Each is the title, the limit, and 1 if a good value is below it.
CONVENTIONS = {"rmsea": ("RMSEA", 0.06, 1), "cfi": ("CFI", 0.95, -1), "srmr": ("SRMR", 0.08, 1)}
_LEVEL, _MEDIUM = 0.05, 0.3  # by convention: the level of a test, and a medium correlation (Cohen)


class Check(NamedTuple):
    level: Level
    words: str
    section: str  # where the details are

    @property
    def rank(self) -> int:
        return [*_VERDICTS, "fact"].index(self.level)


def verdict(checks: list[Check]) -> tuple[Level, str]:
    level = min(checks, key=lambda check: check.rank).level
    return level, _VERDICTS[level]


def checks_of(contents: Contents) -> list[Check]:
    found = contents.found
    checks = [fit_check(contents), *_certainty(contents)]
    if count := len(contents.confounded):
        words = f"Something that was not measured may lie behind {counted(count, 'link')}."
        checks.append(Check("doubt", words, "edges"))
    if not found.complete:
        checks.append(Check("fails", "The time limit stopped the search early.", "notes"))
    if found.notes:
        words = f"Read {counted(len(found.notes), 'note')} on the table and the search."
        checks.append(Check("fact", words, "notes"))
    causal = "Arrows are causes only if the assumptions hold"
    if contents.graph.kind != "pag":
        causal += ", such as that nothing unmeasured drives two variables at once"
    return [*checks, Check("fact", f"{causal}.", "assumptions")]


def indices_met(fit: Fit) -> dict[str, bool]:
    """For each index that applies, whether it is good by convention."""
    values = {key: getattr(fit, key) for key in CONVENTIONS}
    return {
        key: side * round(values[key], 3) <= side * limit
        for key, (_, limit, side) in CONVENTIONS.items()
        if not math.isnan(values[key])
    }


def fit_check(contents: Contents) -> Check:
    if isinstance(fit := contents.fit, str):
        return Check("doubt", "How well it fits the table could not be measured.", "fit")
    if contents.graph.edges and len(contents.graph.edges) == math.comb(
        len(contents.graph.nodes), 2
    ):
        return Check("doubt", "Every pair is linked, so the table cannot test the graph.", "fit")
    met = indices_met(fit)
    failed = sum(not good for good in met.values())
    broken = [each for each in contents.contradictions if each.p_value < _LEVEL]
    missing = f" A link may be missing between {broken[0].a} and {broken[0].b}." if broken else ""
    count = f"it fails {failed} of the {len(met)} usual measures of fit."
    if failed == len(met):
        count = "it fails every usual measure of fit."
    if 2 * failed > len(met) and fit.p_value < _LEVEL:  # few rows can fail them by chance
        return Check("fails", f"It does not fit the table: {count}{missing}", "fit")
    if failed:
        return Check("doubt", f"Its fit is doubtful: {count}{missing}", "fit")
    if not met and any(abs(each.partial) >= _MEDIUM for each in broken):
        return Check("fails", f"The table plainly contradicts it.{missing}", "fit")
    if broken:
        return Check("doubt", f"The table contradicts it in places.{missing}", "fit")
    passes = (
        "It fits the table by the usual measures." if met else "The table does not contradict it."
    )
    return Check("passes", passes, "fit")


def _certainty(contents: Contents) -> Iterator[Check]:
    edges, evidence = contents.edges, contents.evidence
    if not edges:
        return
    if not evidence.supports:
        yield Check("doubt", "How sure each link and direction is was not measured.", "stability")
    shaky = {edge for edge in edges if (shares := evidence.shares(edge)) and shares.link_unsure}
    if evidence.supports:
        by = " and ".join(support.title.lower() for support in evidence.supports)
        yield _share(
            len(edges) - len(shaky),
            len(edges),
            f"Links that are sure ({percent(SURE)} or more by {by})",
        )
    settled = [
        edge
        for edge in edges
        if edge.mark in ("-->", "<->") and edge not in shaky and not evidence.direction_unsure(edge)
    ]
    if evidence.supports or len(settled) < len(edges):
        sure = "a sure" if evidence.supports else "a"
        yield _share(len(settled), len(edges), f"Links with {sure} direction")


def _share(good: int, among: int, words: str) -> Check:
    level: Level = "passes" if good >= SURE * among else "doubt"
    return Check(level, f"{words}: {good:,} of {among:,}.", "edges")
