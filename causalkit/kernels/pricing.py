"""What a family costs, and what each added or removed parent would change, for any scorer."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from causalkit.arrays import Bools, Floats, Ints, read_only
from causalkit.kernels.compile import kernel
from causalkit.kernels.family_cache import (
    CHEAP,
    EXACT,
    FamilyCache,
    family_key,
    recall,
    remember,
    toggled_key,
)
from causalkit.kernels.formulas import (
    DETERMINANT,
    RESIDUAL,
    Linear,
    apply_formula,
    formula_cost,
    regress_changes,
    regress_family,
)
from causalkit.kernels.handles import Callee, Handles, Scorers, price_by

# How the cheap stage is priced: in place; in Python, from regressions that are worked out here;
# by a kernel of its own; or in Python from the rows, which is worth remembering.
FORMULA, MOMENTS, KERNEL, ROWS = range(4)


class Stages(NamedTuple):
    """A scorer, taken apart for one thread."""

    method: int
    linear: Linear
    callees: tuple[Callee, ...]  # the cheap stage, and any exact one
    slack: float
    cache: FamilyCache


class Staged(Protocol):
    def stages(self, max_parents: int) -> Stages: ...


class Prices(NamedTuple):
    """One thread's view of a scorer, from a `Pricer`.

    Kernels may read `moves`, `deltas`, `addable`, `max_parents`, `two_stages` and `cache`.

    Example:
        >>> scorer = ck.bind("scorer", "bic", ck.Data.read(ck.example()))
        >>> Pricer(scorer, ~np.eye(11, dtype=bool), max_parents=10).prices.two_stages
        False
    """

    moves: Ints
    deltas: Floats
    addable: Bools  # [child, parent]
    max_parents: int
    two_stages: bool
    cache: FamilyCache
    method: int
    slack: float
    linear: Linear
    handles: Handles


class Pricer:
    """Owns the `prices` of one thread. Call `check` after each kernel that used them.

    Args:
        scorer: A bound scorer, such as `problem.scorer`.
        allowed: The arrows that may be added, indexed [cause, effect].
        max_parents: The size past which a family is offered no additions.

    Example:
        >>> import numpy as np, causalkit as ck
        >>> from causalkit.kernels import Pricer, price_family
        >>> scorer = ck.bind("scorer", "bic", ck.Data.read(ck.example()))
        >>> pricer = Pricer(scorer, ~np.eye(11, dtype=bool), max_parents=10)
        >>> round(price_family(pricer.prices, 10, np.array([2]), 1))
        -87
    """

    def __init__(self, scorer: Staged, allowed: Bools, max_parents: int) -> None:
        p, stages = len(allowed), scorer.stages(max_parents)
        self._scorers = Scorers(stages.callees, p)
        self.prices = Prices(
            moves=np.zeros(2 * p + 2, dtype=np.int64),  # the second half is scratch space
            deltas=np.zeros(p + 1),
            addable=read_only(np.ascontiguousarray(allowed.T)),
            max_parents=int(max_parents),
            two_stages=len(stages.callees) > 1,
            cache=stages.cache,
            method=stages.method,
            slack=stages.slack,
            linear=stages.linear,
            handles=self._scorers.handles,
        )

    def check(self) -> None:
        """Raise what the scorer raised. Until then, a failed scorer rules everything out."""
        self._scorers.check()


@kernel
def _stage_cost(
    prices: Prices, stage: int, child: int, parents: Ints, size: int, key: int
) -> float:
    """Work out one family's cost, and remember it."""
    linear, variance, logdet = prices.linear, 1.0, 0.0
    if stage == CHEAP and prices.method <= MOMENTS:
        variance, logdet = regress_family(linear, child, parents, size)
        linear.work[RESIDUAL, 0], linear.work[DETERMINANT, 0] = variance, logdet
    if stage == CHEAP and prices.method == FORMULA:
        cost = formula_cost(linear, child, size, variance, logdet)
    elif price_by(prices.handles, stage, child, parents[:size], parents[:0]):
        cost = prices.handles.costs[0]
    else:
        return float(prices.handles.costs[0])
    remember(prices.cache, stage, key, cost)
    return cost


@kernel(inline=True)
def _cached(prices: Prices, stage: int, child: int, parents: Ints, size: int) -> float:
    key = family_key(prices.cache, child, parents, size)
    cost = recall(prices.cache, stage, key)
    return _stage_cost(prices, stage, child, parents, size, key) if math.isnan(cost) else cost


@kernel
def screen_family(prices: Prices, child: int, parents: Ints, size: int) -> float:
    """The cost of one family by the scorer's cheap stage, which may be its only one.

    Args:
        prices: From a `Pricer`.
        child: The family's child.
        parents, size: Its parents are `parents[:size]`.

    Example:
        >>> scorer = ck.bind("scorer", "bic", ck.Data.read(ck.example()))
        >>> pricer = Pricer(scorer, ~np.eye(11, dtype=bool), max_parents=10)
        >>> round(screen_family(pricer.prices, 10, np.array([2]), 1))
        -87
    """
    return _cached(prices, CHEAP, child, parents, size)


@kernel
def price_family(prices: Prices, child: int, parents: Ints, size: int) -> float:
    """The exact cost of one family, which is remembered for all threads.

    Args:
        prices: From a `Pricer`.
        child: The family's child.
        parents, size: Its parents are `parents[:size]`.

    Example:
        >>> scorer = ck.bind("scorer", "bic", ck.Data.read(ck.example()))
        >>> pricer = Pricer(scorer, ~np.eye(11, dtype=bool), max_parents=10)
        >>> round(price_family(pricer.prices, 10, np.array([2]), 1))
        -87
    """
    return _cached(prices, int(prices.two_stages) * EXACT, child, parents, size)


@kernel
def price_changes(
    prices: Prices, child: int, parents: Ints, size: int, ceiling: float
) -> tuple[float, int]:
    """The cost of a family, and the count of changes to it left in `moves` and `deltas`.

    The first `size` changes remove each parent in turn. The rest, in order of position, add an
    allowed variable. Work is saved when `parents` begins as in the call before.

    Args:
        prices: From a `Pricer`.
        child: The family's child.
        parents, size: Its parents are `parents[:size]`.
        ceiling: An addition is listed if it changes the cost by less than this, and the scorer's
            screen, if it has one, lets it through.

    Example:
        >>> scorer = ck.bind("scorer", "bic", ck.Data.read(ck.example()))
        >>> pricer = Pricer(scorer, ~np.eye(11, dtype=bool), max_parents=10)
        >>> cost, count = price_changes(pricer.prices, 10, np.array([2]), 1, ceiling=-20.0)
        >>> pricer.prices.moves[:count].tolist()
        [2, 8]
    """
    moves, deltas, linear = prices.moves, prices.deltas, prices.linear
    addable = prices.addable[child][: len(prices.addable) * (size < prices.max_parents)]
    limit = prices.slack if prices.two_stages else ceiling
    if prices.method <= MOMENTS:
        is_formula = prices.method == FORMULA
        count = regress_changes(linear, child, parents, size, addable, limit, is_formula, moves)
    else:
        count = _list_changes(child, parents, size, addable, moves)
    cost = 0.0
    for stage in range(1 + prices.two_stages):
        if stage == CHEAP and prices.method == FORMULA:
            variance, logdet = linear.work[RESIDUAL, count], linear.work[DETERMINANT, count]
            deltas[count] = formula_cost(linear, child, size, variance, logdet)
            apply_formula(linear, child, max(size - 1, 0), 0, size, deltas)
            apply_formula(linear, child, size + 1, size, count, deltas)
        else:
            _ask(prices, stage, child, parents, size, count)
        cost, kept = deltas[count], 0
        for i in range(count):
            moves[kept], deltas[kept] = moves[i], deltas[i] - cost
            kept += i < size or deltas[kept] < limit
        count, limit = kept, ceiling
    return cost, count


@kernel(inline=True)
def _list_changes(child: int, parents: Ints, size: int, addable: Bools, moves: Ints) -> int:
    for i in range(size):
        moves[i] = parents[i]
    count = size
    for v in range(len(addable)):
        fresh = addable[v] and v != child
        for i in range(size):
            fresh &= parents[i] != v
        moves[count] = v
        count += fresh
    return count


@kernel
def _ask(prices: Prices, stage: int, child: int, parents: Ints, size: int, count: int) -> None:
    """Put the cost of each move, and last of the family itself, in `deltas`."""
    moves, deltas, cache, costs = prices.moves, prices.deltas, prices.cache, prices.handles.costs
    remembering = stage == EXACT or prices.method == ROWS
    key, unknown, asked = family_key(cache, child, parents, size), moves[len(deltas) :], 0
    for i in range(count):
        deltas[i] = math.nan
        if remembering:
            deltas[i] = recall(cache, stage, toggled_key(cache, key, moves[i]))
        unknown[asked] = moves[i]
        asked += math.isnan(deltas[i])
    deltas[count] = recall(cache, stage, key) if remembering and not asked else math.nan
    if not math.isnan(deltas[count]):
        return
    remembering &= price_by(prices.handles, stage, child, parents[:size], unknown[:asked])
    asked = 0
    for i in range(count + 1):
        if math.isnan(deltas[i]):
            deltas[i], asked = costs[asked], asked + 1
            if remembering:
                own = toggled_key(cache, key, moves[i]) if i < count else key
                remember(cache, stage, own, deltas[i])
