"""How a variable follows one of its causes, with a band, for a picture."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from causalkit.analysis.effects.answer import Value
from causalkit.analysis.effects.features import basis_of
from causalkit.analysis.effects.model import OutcomeModel
from causalkit.analysis.effects.plans import plan_of
from causalkit.analysis.effects.question import Question, Setting, label, wanted_levels
from causalkit.analysis.effects.regression import from_moments
from causalkit.analysis.effects.variance import mixture_interval
from causalkit.analysis.fit.mechanisms import values_of
from causalkit.arrays import Floats
from causalkit.data.data import Data

_POINTS = 21


class Response(NamedTuple):
    """The mean of an effect, or each level's probability, as [point of the grid, level or 0]."""

    grid: tuple[Value, ...]
    levels: tuple[Value, ...]  # empty for a mean
    mean: Floats
    low: Floats  # the ends of a 95% interval at each point, if the parents are right
    high: Floats


def response(data: Data, x: int, y: int, others: Sequence[int]) -> Response:
    """Averaged over the other parents as they are in the table."""
    plan, grid = plan_of(others), np.array(values_of(data, x))
    if data.has_rows:
        if not len(grid):
            start, stop = np.nanquantile(basis_of(data, x).values, (0.01, 0.99)).tolist()
            grid = np.linspace(start, stop, _POINTS)
        levels = tuple(sorted(wanted_levels(data, y)))
        question = Question(x, y, tuple(map(Setting, grid)), np.eye(len(grid)), levels)
        model = OutcomeModel.of(data, question, Counter([plan]))
        mean, scale = (each[0, 0].reshape(len(grid), -1) for each in model.estimates)
        if model.design and model.design.classes:  # a logit tells how far it is from the first
            first = basis_of(data, y).few[0]
            mean = mean + (np.equal(levels, first) if levels else first)
        elif model.design and model.design.absorbed:  # the groups' means held the overall one
            seen = (values := basis_of(data, y).values)[~np.isnan(values), None]
            mean = mean + (seen == levels if levels else seen).mean(axis=0)
    else:
        centre, levels = np.zeros(data.p) if data.mean is None else data.mean, ()
        if not len(grid):
            grid = centre[x] + data.sd[x] * np.linspace(-2, 2, _POINTS)
        line = from_moments(data, Question(x, y, (), np.eye(0), ()), [plan], 1.0)
        away = (grid - centre[x])[:, None]
        mean = centre[y] + line.mean[0, 0, 0] * away
        scale = np.hypot(line.scale[0, 0, 0] * away, data.sd[y] / np.sqrt(data.n))
    ends = mixture_interval(mean[None], scale[None], np.ones(1))
    points, names = (
        [label(data, at, v) for v in each] for at, each in ((x, grid.tolist()), (y, levels))
    )
    if levels:
        mean, ends = mean.clip(0, 1), ends.clip(0, 1)
    return Response(tuple(points), tuple(names), mean, ends[0], ends[1])
