"""Calling a plugin's kernel from compiled code that was built without it.

A search is compiled once, whatever the scorer. It reaches a scorer's kernel through an address,
and that kernel finds its arrays through a second one: a record that says where they lie.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from causalkit.errors import PartError
from causalkit.kernels.compile import compiled_as, kernel, runner

_NUMBERS = {
    "boolean": (bool, np.bool_),
    "int64": (int, np.integer),
    "float64": (float, np.floating),
}


class _Array(NamedTuple):
    dtype: np.dtype[Any]
    ndim: int
    contiguous: bool


class _Record(NamedTuple):
    cls: type
    fields: tuple[str, ...]
    members: tuple[Any, ...]


class Native:
    """`function(state, size, count)`, with its `state` at a fixed address.

    `state` is a named tuple of arrays, numbers and tuples of those. It is kept alive here.
    """

    def __init__(self, function: Callable[[Any, int, int], None], state: Any) -> None:
        layout = _layout(state)
        self._entry, self._state = _entry_for(function, layout), state
        self._record = np.array(_fields(state), dtype=_struct(layout))
        self.state_address: int = self._record.ctypes.data

    def address(self, steps: float) -> int:
        """What to give `call_back`, or 0 while compiling would not pay for so many steps."""
        compiled = runner(self._entry, steps)
        return 0 if compiled is self._entry else _address_of(compiled)


def _layout(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return _Array(value.dtype, value.ndim, value.flags.c_contiguous)
    if isinstance(value, tuple):
        return _Record(type(value), getattr(value, "_fields", ()), tuple(map(_layout, value)))
    for name, kinds in _NUMBERS.items():
        if isinstance(value, kinds):
            return name
    raise PartError(f"A kernel's workspace holds arrays, numbers and tuples, not {value!r}.")


@cache
def _struct(layout: Any) -> np.dtype[Any]:
    """The C struct in which compiled code holds a value of this layout."""
    if isinstance(layout, _Array):
        return np.dtype((np.intp, 5 + 2 * layout.ndim))
    if isinstance(layout, _Record):
        return np.dtype([("", _struct(member)) for member in layout.members], align=True)
    return np.dtype("bool" if layout == "boolean" else layout)


def _fields(value: Any) -> Any:
    if isinstance(value, np.ndarray):  # as in numba's arraystruct, with no owner to count for
        data = value.__array_interface__["data"][0]
        return [0, 0, value.size, value.itemsize, data, *value.shape, *value.strides]
    return tuple(map(_fields, value)) if isinstance(value, tuple) else value


@cache
def _entry_for(function: Callable[..., Any], layout: Any) -> Callable[..., Any]:
    def state_at(address: int) -> Any:
        raise NotImplementedError("only compiled code reads a state from its address")

    # The cache of compiled code goes by names, and cannot see into a stand-in.
    state_at.__qualname__ += repr(layout)
    compiled_as(lambda: _referring(layout))(state_at)

    @kernel
    def enter(address: int, size: int, count: int) -> int:
        function(state_at(address), size, count)
        return 1

    return enter


def _referring(layout: Any) -> Callable[[int], Any]:
    from numba import from_dtype, types

    from causalkit.kernels.backend.references import reference_at

    def type_of(layout: Any) -> Any:
        if isinstance(layout, _Array):
            dtype = from_dtype(layout.dtype)
            return types.Array(dtype, layout.ndim, "C" if layout.contiguous else "A")
        if isinstance(layout, _Record):
            return types.BaseTuple.from_types(list(map(type_of, layout.members)), layout.cls)
        return getattr(types, layout)

    refer = reference_at(type_of(layout))
    return lambda address: refer(address)


@cache
def _address_of(dispatcher: Any) -> int:
    from numba import types

    dispatcher.compile(arguments := (types.int64,) * 3)
    return int(types.CompileResultWAP(dispatcher.overloads[arguments]).__wrapper_address__())
