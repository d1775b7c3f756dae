"""Compiled code does what the same source does as plain Python, however its tuples are passed."""

import itertools
import sys
from typing import NamedTuple

import numpy as np
import pytest
from numba.core.errors import TypingError

from causalkit.kernels import call_back, kernel, runner
from causalkit.kernels.native import Native


class Inner(NamedTuple):
    on: bool
    off: bool
    grid: np.ndarray


class Outer(NamedTuple):
    flag: bool
    pair: tuple
    inner: Inner
    scale: float
    out: np.ndarray


def outer():
    grid = np.arange(12, dtype=np.int32).reshape(3, 4)
    return Outer(True, (grid[:, 1], 7), Inner(True, False, grid), 0.5, np.zeros(8))


@pytest.fixture(autouse=True)
def always(monkeypatch):
    monkeypatch.setenv("CAUSALKIT_COMPILE", "always")


@kernel
def corner(inner, row=-1, column=-2):
    return inner.grid[row, column] * inner.on + 100 * inner.off


@kernel
def unpacked(inner):
    on, _, grid = inner
    return grid[1, 1] + on + inner[2][0, 3]


@kernel
def either(first, second):
    return first if first.off else second


@kernel
def fill(state, size, count):
    def nested(row):
        return corner(state.inner, row)

    out, other = state.out, Inner(False, True, state.inner.grid)
    out[0] = corner(state.inner) * state.scale
    out[1] = corner(state.inner, column=size)
    out[2] = unpacked(state.inner)
    out[3] = corner(either(state.inner, other))
    out[4] = nested(count)
    out[np.uint8(5)] = state.pair[0][-1] + state.pair[1] * state.flag
    state.inner.grid[-3, -1] = 2.9
    out[-1] = state.inner.grid[0][3]


WANTED = [5, 9, 9, 100, 6, 16, 0, 2]


def test_from_python():
    for run in (fill, runner(fill, 0)):
        run(state := outer(), 1, count=1)
        assert state.out.tolist() == WANTED


def test_an_array_that_a_helper_hands_back_keeps_its_owners():
    grid, same = np.ones((2, 2)), kernel(lambda array: array)
    run, owners = runner(kernel(lambda array: same(array)), 0), sys.getrefcount(grid)
    held = run(grid[:1])
    gained = sys.getrefcount(grid) - owners
    assert gained == 1 and held.base is grid


class Holder(NamedTuple):
    inner: Inner
    by_column: np.ndarray


def test_a_tuple_made_in_a_kernel_may_hold_a_reference():
    read = kernel(lambda holder: corner(holder.inner) + holder.by_column[1, -1])
    make = kernel(lambda state, other: read(Holder(state.inner, other)))
    assert runner(make, 0)(outer(), np.asfortranarray(outer().inner.grid)) == 10 + 7


def test_through_an_address():
    native = Native(fill, state := outer())
    assert call_back(native.address(0), native.state_address, 1, 1)
    assert state.out.tolist() == WANTED


@kernel
def checked(inner, row):
    print("row", row)
    if row >= len(inner.grid):
        raise ValueError("no such row")
    return inner.grid[row, 0]


def test_a_helper_prints_and_raises(capsys):
    run = runner(kernel(lambda inner, row: checked(inner, row)), 0)
    assert run(outer().inner, 2) == 8 and capsys.readouterr().out == "row 2\n"
    with pytest.raises(ValueError, match="no such row"):
        run(outer().inner, 3)


def test_what_numba_cannot_compile_is_named():
    misspelt = kernel(lambda inner: inner.gird[0, 0])
    with pytest.raises(TypingError, match="Unknown attribute 'gird' of type Inner"):
        runner(kernel(lambda inner: misspelt(inner)), 0)(outer().inner)


@kernel
def seen(view, out):
    for i in range(len(view)):
        out[i] = view[i]
    return len(view), view.size, view.strides[0]


@kernel
def views(grid, row, low, high, out):
    first, vector = seen(grid[row][low:high], out[0]), grid[-2]
    return (
        first,
        seen(vector[low:], out[1]),
        seen(vector[:high], out[2]),
        seen(vector[1:-1], out[3]),
    )


@pytest.mark.parametrize("dtype", [np.uint16, float])
def test_rows_and_slices_are_those_of_numpy(dtype):
    grid = np.arange(1, 13, dtype=dtype).reshape(3, 4)
    compiled = runner(kernel(lambda a, b, c, d, e: views(a, b, c, d, e)), 0)
    for place in itertools.product([-3, 0, 2], range(-6, 7), range(-6, 7)):
        ours, numpys = np.zeros((2, 4, 4))
        assert compiled(grid, *place, ours) == views(grid, *place, numpys)
        assert (ours == numpys).all()
