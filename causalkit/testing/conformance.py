"""Looking for the smallest input on which a part breaks a rule."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import Any, cast

import hypothesis
from hypothesis.errors import Flaky, NoSuchExample
from hypothesis.strategies import SearchStrategy

from causalkit.algorithm import Algorithm, as_algorithm, name_of
from causalkit.errors import CausalKitError, KnowledgeError, OptionError, unknown
from causalkit.graph.names import in_name_order
from causalkit.parts.protocols import KINDS, PartKind
from causalkit.testing.batches import batch_trials
from causalkit.testing.case import Case, cases
from causalkit.testing.kinds import types_taken
from causalkit.testing.rules import RULES, Breach, ConformanceError, Trial
from causalkit.testing.searches import search_trials

_MOST_NAMES = 10  # a scorer or a test is asked about every subset


def check(
    kind: PartKind,
    part: object,
    *,
    examples: int = 30,
    names: Sequence[str] | None = None,
    skip: Collection[str] = (),
) -> None:
    """Try a part on random inputs, and raise `ConformanceError` if it breaks a rule.

    It is tried on linear models, and then on the other types of column that it takes, with holes.

    Args:
        kind: "filter", "precedence", "scorer", "test", "search" or "algorithm".
        part: A name, a `ck.part`, an object or a function.
        examples: How many inputs to try. After linear models, half as many of other types follow.
        names: The tables' columns. By default there are two to six, called x0, x1, ...
        skip: Rules that do not apply.

    Example:
        >>> check("filter", lambda links: abs(links.beta) > 0.2, examples=3)
    """
    __tracebackhide__ = True
    if kind not in KINDS:
        raise OptionError(unknown("kind of part", kind, KINDS))
    skipped = {skip} if isinstance(skip, str) else set(skip)
    if strangers := sorted(skipped - RULES.keys()):
        raise OptionError(unknown("rule", strangers[0], RULES))
    if examples < 1 or (names is not None and not 2 <= len(names) <= _MOST_NAMES):
        raise OptionError(f"A check needs at least one example, of 2 to {_MOST_NAMES} columns.")
    subject = _subject(kind, part)
    breaches: list[tuple[Case, str, Exception]] = []
    refusals: list[Exception] = []

    def breaks(case: Case) -> bool:
        rule = "valid output"  # whatever fails between the trials
        try:
            for name, trial in _trials(kind, subject, case):
                if name not in skipped:
                    rule = name
                    trial()
                    rule = "valid output"
        except KnowledgeError:  # a search may refuse knowledge that it cannot honour
            return False
        except OptionError as error:  # the check was set up wrongly, whatever the input
            refusals.append(error)
            return False
        except (Breach, CausalKitError) as error:
            breaches.append((case, rule, error))
            return True
        return False

    names = None if names is None else in_name_order(names)
    taken = types_taken(kind, subject, names or ["x0", "x1"])
    rounds = (
        [(None, examples), (taken, -(-examples // 2))] if "number" in taken else [(taken, examples)]
    )
    for types, count in rounds:
        if _shrink(breaks, cases(names, types), count) or refusals:
            break
    if refusals:
        raise refusals[0]
    if breaches:
        # Hypothesis is poor at taking whole variables away, so try narrower tables afresh.
        for width in range(2, 2 if names else min(case.size for case, *_ in breaches)[0]):
            if _shrink(breaks, cases([f"x{i}" for i in range(width)], types), examples):
                break
        case, rule, error = min(reversed(breaches), key=lambda breach: breach[0].size)
        label = f"The {kind} {name_of(part)!r}"
        raise ConformanceError(label, rule, str(error), case) from error.__cause__


def _shrink(breaks: Callable[[Case], bool], inputs: SearchStrategy[Case], examples: int) -> bool:
    """Call `breaks` on random cases, and then on ever simpler ones if it is true of any."""
    settings = hypothesis.settings(
        max_examples=examples,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    try:
        with suppress(Flaky):  # as a part that is not repeatable is
            hypothesis.find(inputs, breaks, settings=settings, random=Random(0))
    except NoSuchExample:
        return False
    return True


def _subject(kind: PartKind, part: Any) -> object:
    """A search as a whole algorithm, and any other part as it is."""
    if kind == "algorithm":
        return as_algorithm(part() if callable(part) else part)
    return Algorithm(part) if kind == "search" and not isinstance(part, Algorithm) else part


def _trials(kind: PartKind, subject: object, case: Case) -> Iterator[Trial]:
    if kind in ("search", "algorithm"):
        return search_trials(cast(Algorithm, subject), case)
    return batch_trials(kind, subject, case)
