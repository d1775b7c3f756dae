"""Calling a plugin's kernel from compiled code that was built without it.

A search is compiled once, whatever the scorer. It reaches a scorer's kernel through an address,
and that kernel finds its arrays through a second one: a list of words that says where they lie.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from causalkit.errors import PartError
from causalkit.kernels.compile import compiled_as, kernel, runner


class _Array(NamedTuple):
    dtype: str
    ndim: int
    contiguous: bool


class _Record(NamedTuple):
    cls: type
    fields: tuple[str, ...]
    members: tuple[Any, ...]


class Native:
    """`function(state, size, count)`, with its `state` at a fixed address.

    `state` is made of arrays, numbers and tuples of those. It is kept alive here.
    """

    def __init__(self, function: Callable[[Any, int, int], None], state: Any) -> None:
        self._entry, self._state = _entry_for(function, _layout(state)), state
        self._words = np.array([*_words(state)], dtype=np.int64)
        self.state_address: int = self._words.ctypes.data

    def address(self, steps: float) -> int:
        """What to give `call_back`, or 0 while compiling would not pay for so many steps."""
        compiled = runner(self._entry, steps)
        return 0 if compiled is self._entry else _address_of(compiled)


def _layout(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return _Array(value.dtype.name, value.ndim, value.flags.c_contiguous)
    if isinstance(value, tuple):
        return _Record(type(value), getattr(value, "_fields", ()), tuple(map(_layout, value)))
    for name, kinds in (("boolean", bool | np.bool_), ("int64", int | np.integer)):
        if isinstance(value, kinds):
            return name
    if isinstance(value, float | np.floating):
        return "float64"
    raise PartError(f"A kernel's workspace holds arrays, numbers and tuples, not {value!r}.")


def _words(value: Any) -> Iterator[int]:
    if isinstance(value, np.ndarray):
        yield from (value.__array_interface__["data"][0], *value.shape, *value.strides)
    elif isinstance(value, tuple):
        for member in value:
            yield from _words(member)
    elif isinstance(value, float | np.floating):
        yield int(np.float64(value).view(np.int64))
    else:
        yield int(value)


@cache
def _entry_for(function: Callable[..., Any], layout: Any) -> Callable[..., Any]:
    def state_at(address: int) -> Any:
        raise NotImplementedError("only compiled code reads a state from its address")

    # The cache of compiled code goes by names, and cannot see into a stand-in.
    state_at.__qualname__ += repr(layout)
    compiled_as(lambda: _unpacking(layout))(state_at)

    @kernel
    def enter(address: int, size: int, count: int) -> int:
        function(state_at(address), size, count)
        return 1

    return enter


def _unpacking(layout: Any) -> Callable[[int], Any]:
    """The inverse of `_words`, in compiled code."""
    from llvmlite import ir
    from numba import from_dtype, types
    from numba.extending import intrinsic

    def type_of(layout: Any) -> Any:
        if isinstance(layout, _Array):
            dtype = from_dtype(np.dtype(layout.dtype))
            return types.Array(dtype, layout.ndim, "C" if layout.contiguous else "A")
        if isinstance(layout, _Record):
            return types.BaseTuple.from_types(list(map(type_of, layout.members)), layout.cls)
        return getattr(types, layout)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        start, places = builder.inttoptr(arguments[0], word.as_pointer()), iter(range(2**31))

        def load() -> Any:
            return builder.load(builder.gep(start, [word(next(places))]))

        def build(kind: Any) -> Any:
            if isinstance(kind, types.Array):
                array = context.make_array(kind)(context, builder)
                data = builder.inttoptr(load(), array.data.type)
                shape, strides = ([load() for _ in range(kind.ndim)] for _ in range(2))
                size = word(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
                context.populate_array(
                    array, data=data, shape=shape, strides=strides, itemsize=size, meminfo=None
                )
                return array._getvalue()
            if isinstance(kind, types.BaseTuple):
                return context.make_tuple(builder, kind, [build(member) for member in kind])
            if kind == types.float64:
                return builder.bitcast(load(), ir.DoubleType())
            return context.cast(builder, load(), types.int64, kind)

        return build(signature.return_type)

    unpack = intrinsic(lambda context, address: (type_of(layout)(types.int64), generate))
    return lambda address: unpack(address)


@cache
def _address_of(dispatcher: Any) -> int:
    from numba import types

    dispatcher.compile(arguments := (types.int64,) * 3)
    return int(types.CompileResultWAP(dispatcher.overloads[arguments]).__wrapper_address__())
