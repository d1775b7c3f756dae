"""The parts of the page about experiments: what changed where, and what to try next."""

from collections import defaultdict

from causalkit.errors import CausalKitError
from causalkit.experiments.changes import Change
from causalkit.report.markup import Markup, name, row, table, tag
from causalkit.report.numbers import number, percent
from causalkit.report.page.contents import Contents
from causalkit.report.page.links import choosing, variable_button

_KINDS = {
    "cut": "no longer follows its causes",
    "shifted": "shifted to another level",
    "rescaled": "has more or less noise",
    "altered": "follows its causes differently",
}
_GAIN = "Directions that it should settle"


def change_words(change: Change) -> str:
    if change.failed:
        return "a stated target, but no change was seen"
    how = " (as stated)" * change.stated + " (off target)" * change.off_target
    return _KINDS.get(change.kind, change.kind) + how


def changes_section(contents: Contents) -> list[str]:
    """Empty without environments."""
    if not (changes := contents.found.changes):
        return []
    grouped: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for change in sorted(changes, key=lambda each: (each.environment, -each.probability)):
        items = grouped[change.environment][change_words(change)]
        items += [", " * bool(items), variable_button(contents, change.variable)]
        items.append(f" {percent(change.probability)}")
    rows = [
        tag(
            "tr",
            tag(
                "td",
                tag("b", name(where)),
                *(tag("div", f"{x.capitalize()}: ", *kinds[x]) for x in kinds),
            ),
        )
        for where, kinds in grouped.items()
    ]
    lead = (
        "The variables that behave differently in each experiment or site. One that moves only "
        "because its causes did has not changed."
    )
    return [tag("p", lead), table(["Where, what, and the probability of a change"], rows)]


def advice_section(contents: Contents) -> list[str]:
    """Empty for a graph that gives no advice."""
    try:
        advice = contents.found.advice()
    except CausalKitError:
        return []
    if not advice.experiments:
        return [tag("p", advice.summary())]
    lead = (
        f"About {advice.undecided:,.1f} of the edges have an open direction. Each step below is "
        "counted alone, so the figures do not add up."
    )
    questions = []
    for a, b, gain, probability, *_ in advice.questions:
        asked = choosing(contents, (a, b), "Does ", name(a), " come before ", name(b), "?")
        then = " If so, forbid ", name(b), " → ", name(a), "; if not, the reverse."
        cells = Markup(asked + tag("small", *then)), percent(probability), number(gain, ".1f")
        questions.append(row(cells))
    experiments = [
        row([variable_button(contents, variable), number(gain, ".1f")])
        for variable, gain in advice.experiments
    ]
    return [
        tag("p", lead),
        table(["Ask someone who knows", "Chance of yes", _GAIN], questions) if questions else "",
        table(["Or set this variable in an experiment", _GAIN], experiments),
    ]
