"""DirectLiNGAM's causal order (Shimizu et al. 2011), by Hyvärinen and Smith's (2013) measure."""

from collections.abc import Iterator

import numpy as np

import causalkit as ck
from causalkit_plugins.searches.lingam.entropy import negentropy, standardised

_BATCH = 1 << 15  # numbers, which stay in the cache
_TIE = 1e-6  # relative


def causal_order(problem: ck.Problem) -> Iterator[int]:
    """Take the most exogenous variable and regress it out of the rest, until time is up."""
    p, left = problem.data.p, np.arange(problem.data.p)
    residuals = np.array(problem.data.rows.T, order="C")
    tier = problem.tier
    precedes = problem.required | ((tier[:, None] < tier) & (tier[:, None] >= 0))
    objections = problem.data.correlation**2 * 1e-3  # only a guess at where to look first
    while len(left):
        problem.progress("LiNGAM: variables ordered", p - len(left), p)
        contest = _Contest(residuals, objections, problem.candidates[np.ix_(left, left)].T)
        root = contest.winner(np.flatnonzero(~precedes.any(axis=0)), problem)
        if root is None:
            return
        yield int(left[root])
        rest = np.arange(len(left)) != root
        explained = contest.correlation[rest, root, None] * residuals[root]
        residuals, left = standardised(residuals[rest] - explained), left[rest]
        objections, precedes = objections[rest][:, rest], precedes[rest][:, rest]


class _Contest:
    """Finds the variable with the least sum of objections to its coming first.

    j's objection to i is the square of the log likelihood ratio, if that favours j -> i. Sums only
    grow, so a variable drops out once part of its sum passes a finished one. The last step's
    objections say where to look first, and so most variables drop out after a pair or two.
    """

    def __init__(self, residuals: ck.Floats, objections: ck.Floats, may_object: ck.Bools) -> None:
        self.residuals, self.objections, self.may_object = residuals, objections, may_object
        self.correlation = residuals @ residuals.T / residuals.shape[1]
        self.own = negentropy(residuals.copy())
        self.unasked = may_object.copy()  # [i, j]
        self.sums = np.zeros(len(residuals))

    def winner(self, candidates: ck.Ints, problem: ck.Problem) -> int | None:
        """The candidate with the least sum, or None if time is up."""
        running, least, width = candidates, np.inf, 1
        while len(running) and len(candidates) > 1:
            if problem.expired():
                return None
            expected = np.where(self.unasked[running], self.objections[running], -1.0)
            width = min(width, len(self.sums))
            likeliest = np.argpartition(-expected, width - 1, axis=1)[:, :width]
            asked = np.zeros_like(self.unasked)
            asked[running[:, None], likeliest] = True
            forecast = self.sums[running] + np.maximum(expected, 0).sum(axis=1)
            if forecast.min() < least:
                asked[running[forecast.argmin()]] = True
            self._ask(asked & self.unasked)
            finished = ~self.unasked[running].any(axis=1)
            least = self.sums[running[finished]].min(initial=least)
            running = running[~finished & (self.sums[running] <= least * (1 + _TIE))]
            width *= 2
        return int(candidates[np.argmax(self.sums[candidates] <= least * (1 + _TIE))])

    def _ask(self, pairs: ck.Bools) -> None:
        """Work out these objections, and the opposite ones, which come free."""
        i, j = np.nonzero(np.triu(pairs | pairs.T))
        ratio = (
            self.own[i] - self.own[j] + self._negentropy_left(j, i) - self._negentropy_left(i, j)
        )
        for accused, objector, evidence in ((i, j, -ratio), (j, i, ratio)):
            objection = np.maximum(evidence, 0) ** 2 * self.may_object[accused, objector]
            self.objections[accused, objector], self.unasked[accused, objector] = objection, False
            self.sums += np.bincount(accused, objection, len(self.sums))

    def _negentropy_left(self, effects: ck.Ints, causes: ck.Ints) -> ck.Floats:
        """Of each effect's residual, when it is regressed on its cause."""
        r = self.correlation[effects, causes, None]
        scale = 1 / np.sqrt(np.maximum(1 - r * r, ck.LEAST_VARIANCE))
        found, step = np.empty(len(r)), max(1, _BATCH // self.residuals.shape[1])
        for first in range(0, len(r), step):
            batch = slice(first, first + step)
            left = self.residuals[causes[batch]]
            left *= -r[batch]
            left += self.residuals[effects[batch]]
            left *= scale[batch]
            found[batch] = negentropy(left)
        return found
