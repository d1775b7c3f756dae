"""Putting many questions to an independence test, compiled or not."""

import math
from functools import cache, partial
from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit.kernels import runner
from causalkit_plugins.searches.constraint.subsets import (
    FINISHED,
    Trials,
    tally_answers,
    try_subsets,
)
from causalkit_plugins.searches.shared.pace import Pace

_MOST_SUBSETS = 100_000  # of one pool and size, unless the user sets the depth
_ALWAYS = 2  # sets up to this size are tried whatever their number
_BLOCK = 4096  # trials that one thread takes at a time
_WORTH_THREADS = 200_000  # subsets
_STEPS_A_SUBSET = 30
# Subsets between two looks at the clock: for a compiled threshold, and for any other test.
_COMPILED_BATCH, _FIRST_BATCH, _LARGEST_BATCH = 1_000_000, 16, 32_768


class Pools(NamedTuple):
    """Lists of variables to condition on. List i is `members[bounds[i] : bounds[i + 1]]`."""

    members: ck.Ints
    bounds: ck.Ints


class Tester:
    """A problem's test, at one level and to one depth.

    `order` lists the variables by how strongly they correlate with the rest. Every choice that
    could go either way follows it, so that neither the columns' order nor their names matter.
    """

    def __init__(self, problem: ck.Problem, alpha: float | None, depth: int | None) -> None:
        self.problem, self.stage, self.crowded = problem, "", set[int]()
        data, part, traits = problem.data, problem.test.part, problem.test.traits
        # Pairs grow as the square of the variables, and true edges only in proportion.
        self.alpha = float(alpha or traits.alpha or min(0.01, 0.5 / data.p))
        supported = traits.depth
        if supported is None:
            supported = max(min(problem.max_parents, problem.test.n - 4), 0)
        self.depth: int = min(supported, data.p if depth is None else depth)
        self._reach = np.array([data.p]) if depth is not None else _affordable_sizes()
        self._threshold = part if isinstance(part, ck.Threshold) else None
        self._pace, self._done, self._total = Pace(), 0, 0
        self._pace.size = _FIRST_BATCH
        own = self._threshold and self._threshold.data
        self.correlation = np.ascontiguousarray(own.correlation if own else problem.association)
        self.correlation.setflags(write=False)
        weight = np.einsum("ij,ij->i", self.correlation, self.correlation)
        self.order = np.argsort(-np.round(weight / ck.MARGIN), kind="stable")
        self.rank = np.argsort(self.order)
        self._needed = np.full(min(self.depth, data.p) + 2, self.alpha)
        if self._threshold:
            with problem.test.blamed():
                sizes = np.arange(self.depth + 1)
                self._needed[:-1] = np.negative(self._threshold.critical(self.alpha, sizes))
            if np.isnan(self._needed).any():
                raise problem.test.fault("has a critical value that is NaN.")

    def reach(self, lengths: ck.Ints) -> ck.Ints:
        """The largest subsets to try, for pools of these lengths."""
        return np.minimum(np.minimum(lengths, self.depth), self._reach.take(lengths, mode="clip"))

    def has_sets(self, pools: Pools, size: int) -> bool:
        """Whether a search of this size has sets to try, or is the first to find too many."""
        lengths = np.diff(pools.bounds)
        largest = min(self.depth, lengths.max(), self.reach(lengths).max() + 1)
        return size <= largest and not self.problem.expired()

    def independent_outright(self, pairs: ck.Bools) -> ck.Bools:
        """Which pairs of a symmetric matrix are independent with nothing given."""
        if self._threshold:
            critical: float = -self._needed[0]
            found = (self.correlation < critical) & (self.correlation > -critical)
            return pairs & found & found.T
        x, y = np.nonzero(pairs & (self.rank[:, None] < self.rank))
        found = np.zeros(pairs.shape, dtype=bool)
        found[x, y] = found[y, x] = self.p_outright(x, y) > self.alpha
        return found

    def p_outright(self, x: ck.Ints, y: ck.Ints) -> ck.Floats:
        """P-values with nothing given; 0 for pairs that the time limit left untested."""
        size = np.zeros(len(x), dtype=np.int64)
        if self._threshold:
            return self.p_values(
                -np.minimum(abs(self.correlation[x, y]), 1 - ck.LEAST_VARIANCE), size
            )
        p_values, done = np.zeros(len(x)), 0
        while done < len(x) and not self.problem.expired():
            at = slice(done, done := done + self._batch)
            p_values[at] = self._ask(x[at], y[at], size[at], size[at, None])
            self.problem.progress(self.stage, min(done, len(x)), len(x))
        return p_values

    def p_values(self, evidence: ck.Floats, size: ck.Ints) -> ck.Floats:
        """The p-values behind a trial's evidence; 0 where no set was tried."""
        p_values, tried = np.zeros(len(size)), np.flatnonzero(evidence > -np.inf)
        if self._threshold is None:
            p_values[tried] = evidence[tried]
        else:
            with self.problem.test.blamed():
                p_values[tried] = self._threshold.p_value(-evidence[tried], size[tried])
        return p_values

    def search(
        self,
        pairs: ck.Ints,
        size: ck.Ints,
        pools: Pools,
        sides: ck.Ints | None = None,
        watched: ck.Ints | None = None,
    ) -> Trials:
        """Look for a set of the given size that separates each pair, a row of `pairs`.

        The sets come from two pools: those of the pair's own variables, or else of its `sides`.
        With a `watched` variable, all the sets are tried and tallied.
        """
        sides = pairs if sides is None else sides
        starts, ends = pools.bounds[sides], pools.bounds[sides + 1]
        lengths = ends - starts
        closed = size[:, None] > self.reach(lengths)
        self.crowded.update(
            pairs[closed & (size[:, None] <= np.minimum(lengths, self.depth))].tolist()
        )
        ends[closed], lengths[closed] = 0, 0
        trials = self._trials(pairs, size, starts, ends, pools.members, watched)
        # C(m, k) is near (m / k + 1) ** k, which is all that the choice of a runner needs.
        subsets = float((((lengths + 1) / size[:, None] + 1) ** size[:, None])[~closed].sum())
        runner(try_subsets, _STEPS_A_SUBSET * subsets)  # the whole job decides whether to compile
        live = np.flatnonzero(~closed.all(axis=1))
        self._done, self._total = 0, len(live)
        finish, count = partial(self._finish, trials), len(live) // _BLOCK + 1
        if self._threshold and subsets > _WORTH_THREADS:  # a test in Python may not be thread-safe
            count = max(count, 8 * self.problem.n_jobs)
            self.problem.map(finish, [live[start::count].copy() for start in range(count)])
        else:
            for start in range(0, len(live), _BLOCK):
                finish(live[start : start + _BLOCK])
        return trials

    def _trials(
        self,
        pairs: ck.Ints,
        size: ck.Ints,
        starts: ck.Ints,
        ends: ck.Ints,
        members: ck.Ints,
        watched: ck.Ints | None,
    ) -> Trials:
        count, width = len(size), int(size.max(initial=1))
        x, y = pairs.T.copy()
        # A variable that comes after both of a pair is no ancestor of either, so is never needed.
        tier = self.problem.tier.copy()
        horizon = np.where(tier < 0, len(tier) + tier.max(), tier)
        return Trials(
            x=x,
            y=y,
            size=size,
            watched=np.full(count, -1) if watched is None else watched,
            latest=np.maximum(horizon[x], horizon[y]),
            starts=np.ascontiguousarray(starts),
            ends=np.ascontiguousarray(ends),
            members=members,
            tier=tier,
            needed=self._needed,
            exhaustive=watched is not None,
            side=np.zeros(count, dtype=np.int64),
            cursor=np.full((count, width), -1),
            separating=np.zeros((count, 2), dtype=np.int64),
            evidence=np.full((count, 2), -np.inf),
            best=np.zeros((count, width), dtype=np.int64),
        )

    def _finish(self, trials: Trials, live: ck.Ints) -> None:
        """Run some trials to their end, in batches that leave time to look at the clock."""
        work, width = runner(try_subsets, 0), trials.cursor.shape[1]
        while len(live) and not self.problem.expired():
            limit = _COMPILED_BATCH if work is not try_subsets else _COMPILED_BATCH // 100
            quota, rows = limit, 0
            if self._threshold is None:
                # Trials take turns, so that few sets are tested after one has settled a pair.
                limit = rows = self._batch
                quota = max(limit // len(live), 1)
            asked = np.zeros((rows, width + 1), dtype=np.int64)
            visited, tried = work(trials, live, self.correlation, asked, quota, limit)
            if rows and tried:
                at = asked[:tried, 0]
                p_values = self._ask(trials.x[at], trials.y[at], trials.size[at], asked[:tried, 1:])
                runner(tally_answers, 10 * tried)(trials, asked, p_values)
            again = live[:visited][trials.side[live[:visited]] < FINISHED]
            live = np.concatenate([live[visited:], again])
            self._done += visited - len(again)
            self.problem.progress(self.stage, self._done, self._total)

    @property
    def _batch(self) -> int:
        return min(self._pace.size, _LARGEST_BATCH)

    def _ask(self, x: ck.Ints, y: ck.Ints, size: ck.Ints, sets: ck.Ints) -> ck.Floats:
        """Call the test, and fit the next batch to how long this one took."""
        with self._pace.timing(len(x)):
            return self.problem.test(ck.Queries(self.problem.data, x, y, size, sets)).copy()


@cache
def _affordable_sizes() -> ck.Ints:
    """By a pool's length, the largest subsets to try. The last entry holds for longer pools.

    Without a limit, a variable with 100 neighbours would need 2 ** 100 tests.
    """
    sizes: list[int] = []
    while len(sizes) <= _ALWAYS + 1 or sizes[-1] > _ALWAYS:
        length = len(sizes)
        too_many = (k for k in range(length) if math.comb(length, k + 1) > _MOST_SUBSETS)
        sizes.append(next(too_many, length))
    return np.array(sizes)
