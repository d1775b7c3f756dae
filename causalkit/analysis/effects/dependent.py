"""Effects in tables whose rows are not independent."""

import attrs

from causalkit.analysis.effects.answer import Contrast, Effect
from causalkit.analysis.effects.graphs import Graphs
from causalkit.analysis.effects.horizon import horizon_of
from causalkit.analysis.effects.question import Question
from causalkit.data.data import Data
from causalkit.errors import DataError, GraphError


def table_for(data: Data, question: Question) -> Data:
    """The table to regress. What is constant within a subject can be compared only between them."""
    names, fixed = data.names, data.structure.fixed
    if data.has_rows and (names[question.x] in fixed or names[question.y] in fixed):
        return data.view(_between_subjects)
    return data


def _between_subjects(data: Data) -> Data:
    return data.across_subjects()


def through_time(answer: Effect, data: Data, graphs: Graphs, question: Question) -> Effect:
    """The answer again, if it passes through another lagged copy.

    The causes of that copy may lie before the earliest lag, out of a regression's reach.
    """
    (cause, lag), effect = data.copies.get(answer.cause, ("", 0)), answer.effect
    if not lag or effect not in data.copies:
        return answer
    paths = graphs.paths
    between = paths.downstream([answer.cause]) & paths.upstream([effect])
    if not any(data.copies[name][1] for name in between - {answer.cause, effect}):
        return answer
    caution = "Causes from before the earliest lag may bias this. Search with more lags."
    if question.levels[1:] or len(question.changes) > 1:
        return attrs.evolve(answer, notes=(*answer.notes, caution))
    size = question.per_slope
    try:
        found = horizon_of(data, graphs, cause, effect, lag, size, question.confidence).steps[lag]
    except (DataError, GraphError):
        return attrs.evolve(answer, notes=(*answer.notes, caution))
    return attrs.evolve(
        answer,
        **found._asdict(),
        contrasts=(Contrast(answer.change, answer.outcome, *found),),
        parts={},
        if_first=found,
        notes=("This passes through other series, and takes every link to be a line.",),
    )
