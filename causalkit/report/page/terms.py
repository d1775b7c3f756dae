"""The words that a reader may not know. An answer shows those that it uses."""

import re
from typing import NamedTuple

from causalkit.algorithm import name_of
from causalkit.parts.protocols import PartKind
from causalkit.registry import registry
from causalkit.report.findings import Findings
from causalkit.report.markup import tag


class Term(NamedTuple):
    word: str
    pattern: str  # finds it in an answer, in Python and in JavaScript alike
    meaning: str


_TERMS = {
    "Direct effect": (
        "",
        "The change that a cause makes along its own edge, with the effect's other causes held "
        "fixed. The indirect effect passes through other variables, and the total is both.",
    ),
    "Standardised": (
        "",
        "Measured in standard deviations, a variable's usual spread, so that causes in different "
        "units can be compared. 0.1 is small, and 0.5 large.",
    ),
    "Probability": ("", "How likely a link or direction is, if the assumptions hold."),
    "Stability": (
        "",
        "How often a link or direction came back when the search was run again on part of the "
        "rows. It is not the chance of being true.",
    ),
    "Adjacent": (r"\badjacent\b", "Joined by an edge: linked directly."),
    "Nit": (
        r"\bnits?\b",
        "A unit of evidence. 1 nit is odds of about 3 to 1, 3 nits 20 to 1, and 7 nits 1,000 to 1.",
    ),
    "Message length": (
        r"\bmessage\b",
        "How briefly a graph describes the table, counting the graph itself. Shorter is better.",
    ),
    "Collider": (
        r"\bcolliders?\b",
        "A variable with two causes, as in a → b ← c. It leaves a trace in the data that no other "
        "directions would, and so reveals both arrows.",
    ),
    "Scorer": (r"\bscorer\b", "The rule that judges a graph, by weighing fit against simplicity."),
    "DAG": (r"\bDAGs?\b", "A graph in which every edge is an arrow, and no arrows run in a loop."),
    "CPDAG, PDAG": (
        r"\bC?PDAGs?\b",
        "A graph that leaves a direction open where the evidence does not settle it.",
    ),
    "PAG": (
        r"\bPAGs?\b",
        "A graph that allows for causes that nobody measured. A circle is an end left open.",
    ),
    "p-value": (
        r"\bp(-value| [=<])",
        "How often chance alone would show a link this strong. A small one is evidence of a link.",
    ),
    "Alpha, level": (r"\balpha\b", "The p-value below which a test accepts a link."),
    "Tier": (r"\btiers?\b", "A group of variables that nothing in a later group may cause."),
    "R²": ("R²", "The share of a variable's variation that its causes account for."),
}


def parts_of(found: Findings) -> list[tuple[PartKind, str, str]]:
    """The algorithm, its scorer and its test: the kind, the name and what its author says of it."""
    algorithm, described = found.algorithm, []
    own: PartKind = "search" if found.name == name_of(algorithm) else "algorithm"
    parts: dict[PartKind, object] = {
        own: found.name,
        "scorer": algorithm.scorer,
        "test": algorithm.test,
    }
    for kind, part in parts.items():
        if part is not None:
            known = registry().offers(kind, called := name_of(part))
            described.append((kind, called, registry().find(kind, called).summary if known else ""))
    return described


def terms_of(found: Findings) -> list[Term]:
    terms = [Term(word, *rest) for word, rest in _TERMS.items()]
    return terms + [
        Term(f"The {kind} {called}", f"{kind} '{re.escape(called)}'", summary)
        for kind, called, summary in parts_of(found)
        if summary
    ]


def terms_section(terms: list[Term]) -> list[str]:
    entries = (tag("div", tag("dt", word), tag("dd", meaning)) for word, _, meaning in terms)
    return [tag("dl", *entries, class_="terms")]
