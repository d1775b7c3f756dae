"""Effects with their intervals, and what drives each variable, as the page shows them."""

import math
from collections import defaultdict
from itertools import islice
from typing import Any

from causalkit.analysis.effects.answer import Effect, Range, Value, moved
from causalkit.analysis.effects.drivers import leading, ranked
from causalkit.analysis.effects.pooling import IN_DOUBT
from causalkit.errors import CausalKitError
from causalkit.graph.names import in_name_order
from causalkit.output import printable
from causalkit.report.numbers import amount, number, span
from causalkit.report.page.budget import affordable, by_interest
from causalkit.report.page.contents import EVERY_PAIR, Contents

_MOST_CONTRASTS = 24
_HEADS = ["Estimate", "95% interval"]


def effect_facts(contents: Contents) -> dict[str, Any]:
    """The "effects" by key, each variable's "drivers", and what to say of an "unknown" effect."""
    answers, on = {}, defaultdict[str, list[Effect]](list)
    refused = defaultdict[str, list[int]](list)
    asked = affordable(contents, by_interest(contents))
    # Sorted, the questions about one cause come together, and share their work.
    for cause, outcome in contents.counting("effects", sorted(asked)):
        try:
            on[outcome].append(effect := contents.found.effect(cause, outcome))
            answers[contents.key(cause, outcome)] = _answer(contents, effect)
        except CausalKitError as error:
            answers[contents.key(cause, outcome)] = {"notes": contents.worded([str(error)])}
            refused[outcome].append(contents.graph.index(cause))
    cut_short = any(islice(by_interest(contents), len(asked), None))
    nodes = contents.graph.nodes
    incomplete = cut_short or len(nodes) > EVERY_PAIR
    remedy = "a higher --effort" if contents.data else "the table (--data)"
    unknown = "This page does not hold it. Ask result.effect or `causalkit effect`"
    return {
        "effects": answers,
        "drivers": [_drivers(contents, on[x], refused[x], incomplete) for x in nodes],
        "unknown": unknown + f", or make the page with {remedy}" * cut_short + ".",
    }


def written(value: Value) -> str:
    """A level, or a number that a variable takes."""
    return printable(value) if isinstance(value, str) else amount(value, 10)


def _cells(estimate: float, interval: Range, beside: float = 0.0) -> list[str]:
    """No finer than the fourth digit of the figure that they stand `beside`."""
    if beside and math.isfinite(beside):
        places = 3 - math.floor(math.log10(beside))
        estimate, interval = round(estimate, places), Range(*(round(x, places) for x in interval))
    return [amount(estimate), span(*interval)]


def _answer(contents: Contents, effect: Effect) -> dict[str, Any]:
    parts = [["Total", *_cells(effect.estimate, effect.interval)]]
    total = max(map(abs, effect.interval))
    parts += [[name.capitalize(), *_cells(*part, total)] for name, part in effect.parts.items()]
    levels = len({each.outcome for each in effect.contrasts}) > 1
    contrasts = [
        [
            moved(change, written) + f", on {written(outcome or 0)}" * levels,
            *_cells(estimate, interval),
        ]
        for change, outcome, estimate, interval in effect.contrasts[:_MOST_CONTRASTS]
    ]
    notes = list(effect.notes)
    if not effect.parts and effect.first:
        notes.append("It cannot be split into a direct and an indirect part.")
    if (more := len(effect.contrasts) - len(contrasts)) > 0:
        notes.append(f"result.effect gives {more:,} more changes.")
    return {
        "first": round(effect.first, 2),
        "lead": printable(f"{effect.question} by:"),
        "parts": [["", *_HEADS], *parts],
        "contrasts": [["Each change", *_HEADS], *contrasts] if len(contrasts) > 1 else [],
        "notes": contents.worded(notes),
    }


def _drivers(
    contents: Contents, effects: list[Effect], refused: list[int], incomplete: bool
) -> dict[str, Any]:
    by_cause = {each.cause: each for each in effects}
    order = ranked([by_cause[name] for name in in_name_order(by_cause)])
    longest, rows = max([1e-9, *(each.size for each in order)]), []
    for effect in order:
        change, _, estimate, interval = leading(effect)
        sign = "unsure" if interval.low <= 0 <= interval.high else "up" if estimate > 0 else "down"
        words = f"{moved(change, written)}: {amount(estimate)} ({span(*interval)})"
        doubt = "; which is the cause is in doubt" * (1 - effect.first >= IN_DOUBT)
        length = round(100 * effect.size / longest, 1)
        at = contents.graph.index(effect.cause)
        rows.append([at, number(effect.size), length, sign, words + doubt, bool(doubt)])
    lead = f"The total effect on {order[0].measured}, with its 95% interval." if order else ""
    return {
        "lead": printable(lead),
        "rows": rows,
        "unidentified": refused,
        "incomplete": incomplete,
    }
