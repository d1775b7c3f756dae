"""Notes on an estimate that reaches beyond what the table has seen."""

from collections.abc import Iterator, Sequence

import numpy as np

from causalkit.analysis.effects.answer import shown
from causalkit.analysis.effects.features import LINE, basis_of
from causalkit.analysis.effects.logit import Logit
from causalkit.analysis.effects.question import Question, label
from causalkit.analysis.wording import figure
from causalkit.data.data import Data
from causalkit.errors import listed

_MOST_OUTSIDE = 0.25  # of the rows, that a step of 1 may take past the greatest value
# A row lacks overlap if a level is a tenth as likely there as overall. For two equal arms that is
# the usual rule of a propensity under 0.05.
_RARE, _MOST_WITHOUT_OVERLAP = 0.1, 0.1
_FEWEST_ROWS, _MOST_NAMED = 10, 6
_USUAL_REACH = 4  # standard deviations from the mean, where only the moments are known


def cautions(data: Data, question: Question, given: Sequence[int]) -> Iterator[str]:
    name, (start, end) = data.names[question.x], question.settings[:2]
    if not data.has_rows:
        if not start.relative and not data.levels[name] and data.mean is not None:
            gap = max(abs(each.value - data.mean[question.x]) for each in (start, end))
            if (reach := gap / data.sd[question.x]) > _USUAL_REACH:
                yield f"The change goes {reach:.0f} standard deviations out, outside the data."
        return
    basis = basis_of(data, question.x)
    seen = basis.values[~np.isnan(basis.values)]
    low, high = basis.ends
    outside = (
        not data.levels[name] and np.mean(seen + 1 > high) > _MOST_OUTSIDE and not basis.few
        if start.relative
        else not all(low <= each.value <= high for each in (start, end))
    )
    if outside or (start.relative and high - low < 1):
        yield (
            f"The change goes outside the data, where {name} runs from {figure(low)} to "
            f"{figure(high)}, so this is an extrapolation. State one within it: change=(a, b)."
        )
    elif not start.relative and {start.value, end.value} <= set(basis.few):
        yield from _overlap(data, question, given)


def _overlap(data: Data, question: Question, given: Sequence[int]) -> Iterator[str]:
    name, values = data.names[question.x], basis_of(data, question.x).values
    seen, blocks = ~np.isnan(values), [basis_of(data, at).block(LINE) for at in given]
    features = np.nan_to_num(np.hstack([np.ones((len(values), 1)), *blocks]))[seen]
    lacking = {}
    for setting in question.settings[:_MOST_NAMED]:
        own, level = values[seen, None] == setting.value, label(data, question.x, setting.value)
        if (count := own.sum()) < _FEWEST_ROWS:
            yield f"Only {count} of the rows have {name} at {shown(level)}."
        elif given:
            chances = Logit.of(features, own.astype(float)).chances
            if (share := np.mean(chances < _RARE * own.mean())) > _MOST_WITHOUT_OVERLAP:
                lacking[shown(level)] = f"{share:.0%} of the rows could hardly have had it"
    if lacking:
        held = f", given {listed(data.names[at] for at in given)}"
        reasons = [f"at {level}, {why}" for level, why in lacking.items()]
        yield (
            f"The groups of {name} do not overlap{held}: {'; '.join(reasons)}. So the answer "
            "is partly an extrapolation."
        )
