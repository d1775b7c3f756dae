"""A scorer that is a kernel of its own, which compiled searches call without Python."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, Protocol

import attrs
import numpy as np

from causalkit.arrays import Floats
from causalkit.kernels.compile import runner
from causalkit.kernels.handles import RULED_OUT, Callee, Routine, Scorers, price_each
from causalkit.parts.families import Families
from causalkit.parts.pool import Pool
from causalkit.parts.traits import OptionalScorerTraits

_STEPS_A_CALL = 2e8  # about a tenth of a second, between which Ctrl-C is heard


class _Held(Protocol):
    @property
    def callee(self) -> Callee: ...
    @property
    def in_kernels(self) -> bool: ...


@attrs.frozen(kw_only=True, eq=False)
class Compiled(OptionalScorerTraits):
    """What a scorer's `prepare` returns to run wholly in compiled code.

    Args:
        kernel: A kernel `(workspace, child, parents, toggles, costs)`. It sets `costs[i]` to the
            cost with `toggles[i]` added to the parents or removed from them, and the last entry to
            the cost with the parents as they are.
        workspace: Makes one thread's workspace: a named tuple of arrays, numbers and such tuples.
        steps: About how many passes of its inner loops one family takes, as `runner` counts them.
        parts: Bound scorers that the kernel consults. `workspace` is then called with their
            `Handles`, for `price_by`.
        **traits: Those of a scorer's `Traits`, but `ridge`.

    Example:
        >>> @kernel
        ... def flat(workspace, child, parents, toggles, costs):
        ...     costs[:] = workspace[0]
        >>> scorer = ck.Compiled(kernel=flat, workspace=lambda: (2.5,), steps=1)
        >>> ck.bind("scorer", scorer, ck.Data.read(ck.example())).costs([0], [[1]]).tolist()
        [2.5]
    """

    kernel: Callable[..., None]
    workspace: Callable[..., Any]
    steps: float
    parts: Sequence[_Held] = ()

    kinds: Collection[str] | None = None
    needs_rows: bool | None = None
    prefers_rows: bool | None = None
    score_equivalent: bool | None = None
    directed: bool | None = None
    slack: float | None = None

    _pool: Pool[Scorers] = attrs.field(factory=Pool, init=False, repr=False)

    def routine(self, name: str) -> Routine:
        parts = tuple(each.callee for each in self.parts)
        return Routine(name, self.kernel, self.workspace, self.steps, parts)

    def __call__(self, families: Families) -> Floats:
        (children, ends, parents), costs = families.flat, np.empty(len(families))
        step, name = int(_STEPS_A_CALL / (self.steps + 1)) + 1, self.kernel.__name__
        with self._pool.borrowed(lambda: Scorers([self.routine(name)], families.data.p)) as held:
            held.expect(len(families))
            for first in range(0, len(families), step):
                at, price = slice(first, first + step), runner(price_each, 40 * len(costs[first:]))
                price(held.handles, children[at], ends[first:], parents, costs[at])
                held.check()
        return np.where(costs < RULED_OUT, costs, np.inf)
