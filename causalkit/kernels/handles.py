"""Asking any scorer, from a kernel, about one set of parents and its toggles."""

import time
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.errors import PartError
from causalkit.kernels.callback import Callback, call_back
from causalkit.kernels.compile import SECONDS_A_STEP, kernel
from causalkit.kernels.native import Native

RULED_OUT = 1e30  # stands for an infinite cost, so that differences stay defined
_ADDRESS, _STATE, _FAILED, _WIDTH = range(4)  # a scorer's entries in `Handles.words`


class Routine(NamedTuple):
    """A scorer as a kernel. The fields are those of `ck.Compiled`."""

    name: str
    kernel: Callable[..., None]
    workspace: Callable[..., Any]
    steps: float
    parts: tuple["Callee", ...]


# In Python, a scorer takes the child, its parents and the toggles, and returns the costs.
Callee: TypeAlias = Routine | Callable[[int, Ints, Ints], Floats]


class Handles(NamedTuple):
    """One thread's way to call the `parts` of a `ck.Compiled`, whose `workspace` is given it.

    `price_by` calls one of the `count` scorers, and leaves its answers in `costs`.

    Example:
        >>> @kernel
        ... def count_parts(handles, child, parents, toggles, costs):
        ...     costs[:] = handles.count
        >>> data = ck.Data.read(ck.example())
        >>> parts = [ck.bind("scorer", name, data) for name in ("bic", "bge")]
        >>> both = ck.Compiled(kernel=count_parts, workspace=lambda own: own, steps=1, parts=parts)
        >>> ck.bind("scorer", both, data).costs([0], [[]]).tolist()
        [2.0]
    """

    words: Ints  # each scorer's addresses; then the child, its parents and the toggles
    costs: Floats
    count: int  # type: ignore[assignment]


@kernel
def price_by(handles: Handles, index: int, child: int, parents: Ints, toggles: Ints) -> bool:
    """Leave in `handles.costs` what a scorer charges with each toggle, and last with none.

    Returns False, with every family ruled out, if the scorer has failed.

    Args:
        handles: Those that the workspace of a `ck.Compiled` was given.
        index: The scorer's place in its `parts`.
        child, parents: A family.
        toggles: Variables that each join the parents in turn, or leave if they are among them.

    Example:
        >>> @kernel
        ... def halved(handles, child, parents, toggles, costs):
        ...     price_by(handles, 0, child, parents, toggles)
        ...     for i in range(len(costs)):
        ...         costs[i] = handles.costs[i] / 2
        >>> data = ck.Data.read(ck.example())
        >>> parts = [ck.bind("scorer", "bic", data)]
        >>> half = ck.Compiled(kernel=halved, workspace=lambda own: own, steps=100, parts=parts)
        >>> ck.bind("scorer", half, data).costs([10], [[2]]).round().tolist()
        [-44.0]
    """
    words, costs, size, count = handles.words, handles.costs, len(parents), len(toggles)
    own, first = _WIDTH * index, _WIDTH * handles.count + 1
    words[first - 1] = child
    for i in range(size):
        words[first + i] = parents[i]
    for i in range(count):
        words[first + size + i] = toggles[i]
    answered = call_back(words[own + _ADDRESS], words[own + _STATE], size, count)
    for i in range(count + 1):
        answered &= costs[i] > -RULED_OUT  # which NaN is not
    words[own + _FAILED] |= not answered
    for i in range(count + 1):
        costs[i] = min(costs[i], RULED_OUT) if answered else RULED_OUT
    return answered


@kernel(inline=True)
def toggled(parents: Ints, toggles: Ints, index: int, members: Ints) -> int:
    """Fill `members` with the parents after one toggle, and return their number.

    Args:
        parents, toggles: As a scorer's kernel is given them.
        index: Which toggle. The index after the last gives the parents as they are.
        members: Room for one more than the parents. An added variable comes last.

    Example:
        >>> parents, toggles, room = np.array([4, 7]), np.array([2, 4]), np.zeros(3, dtype=int)
        >>> [room[: toggled(parents, toggles, i, room)].tolist() for i in range(3)]
        [[4, 7, 2], [7], [4, 7]]
    """
    toggle = toggles[index] if index < len(toggles) else -1
    size = 0
    for parent in parents:
        members[size] = parent
        size += parent != toggle
    if toggle >= 0 and size == len(parents):
        members[size] = toggle
        size += 1
    return size


class _Request(NamedTuple):
    workspace: Any
    asked: Ints  # the child, its parents and the toggles
    costs: Floats


@cache
def _answering(function: Callable[..., None]) -> Callable[..., None]:
    @kernel
    def answer(state: _Request, size: int, count: int) -> None:
        asked = state.asked
        parents, toggles = asked[1 : 1 + size], asked[1 + size : 1 + size + count]
        function(state.workspace, asked[0], parents, toggles, state.costs[: count + 1])

    return answer


class Scorers:
    """Owns the `handles` of one thread. Call `check` after each kernel that used them."""

    def __init__(self, callees: Sequence[Callee], variables: int) -> None:
        words = np.zeros(_WIDTH * len(callees) + 2 * variables + 2, dtype=np.int64)
        self.handles = Handles(words, np.zeros(variables + 1), len(callees))
        self._callees, self._inner, self._callbacks = callees, list[Scorers](), list[Callback]()
        self._natives: list[tuple[Routine, Native, Ints]] = []
        self._entries = words[: _WIDTH * len(callees)].reshape(-1, _WIDTH)
        asked = words[self._entries.size :]
        for entry, callee in zip(self._entries, callees, strict=True):
            if isinstance(callee, Routine):
                inner = [Scorers(callee.parts, variables)] if callee.parts else []
                self._inner += inner
                workspace = callee.workspace(*(each.handles for each in inner))
                state = _Request(workspace, asked, self.handles.costs)
                native = Native(_answering(callee.kernel), state)
                entry[_STATE] = native.state_address
                self._natives.append((callee, native, entry))
                answer = partial(_run_routine, callee, native, state, entry)
            else:
                answer = partial(_run_python, callee, asked, self.handles.costs)
            self._callbacks.append(Callback(answer))
            entry[_ADDRESS] = self._callbacks[-1].address
        self.expect(0)

    def expect(self, families: int) -> None:
        """Compile the kernels now, if so many families would repay that."""
        for routine, native, entry in self._natives:
            entry[_ADDRESS] = native.address(routine.steps * families) or entry[_ADDRESS]

    def check(self) -> None:
        """Raise what a scorer raised."""
        for inner in self._inner:
            inner.check()
        for callback, callee, entry in zip(
            self._callbacks, self._callees, self._entries, strict=True
        ):
            callback.reraise()
            if entry[_FAILED] and isinstance(callee, Routine):
                raise PartError(
                    f"The kernel of the scorer {callee.name!r} raised an error, or gave NaN or "
                    "minus infinity. CAUSALKIT_COMPILE=never shows more."
                )


def _run_python(
    callee: Callable[[int, Ints, Ints], Floats],
    asked: Ints,
    costs: Floats,
    _: int,
    size: int,
    count: int,
) -> None:
    members = asked[1 : 1 + size + count].copy()
    costs[: count + 1] = callee(int(asked[0]), members[:size], members[size:])


def _run_routine(
    routine: Routine, native: Native, state: Any, entry: Ints, _: int, size: int, count: int
) -> None:
    """Run a kernel as plain Python until compiling pays, and then step out of its way."""
    steps = routine.steps * (count + 1) * max(size / 2, 1) ** 2  # a fit grows as the square
    try:
        if address := native.address(steps):
            entry[_ADDRESS] = address
            entry[_FAILED] |= not call_back(address, native.state_address, size, count)
        else:
            started = time.thread_time()
            _answering(routine.kernel)(state, size, count)
            if not routine.parts:  # that was only a guess, so charge what it really took
                native.address(max((time.thread_time() - started) / SECONDS_A_STEP - steps, 0))
    except Exception as error:
        raise PartError(
            f"The scorer {routine.name!r} raised {type(error).__name__}: {error}"
        ) from error


@kernel
def price_each(handles: Handles, children: Ints, ends: Ints, parents: Ints, costs: Floats) -> None:
    """What the first scorer charges for each family. Family i has `parents[ends[i]:ends[i+1]]`."""
    for i in range(len(children)):
        price_by(handles, 0, children[i], parents[ends[i] : ends[i + 1]], parents[:0])
        costs[i] = handles.costs[0]
