"""Calling Python from a kernel."""

import ctypes
from collections.abc import Callable
from typing import Any

from causalkit.kernels.compile import compiled_as

_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * 3)


class Callback:
    """A Python function, with an `address` through which a kernel can `call_back`.

    An address is a plain integer, so kernels that take one stay in the cache of compiled code.
    Keep the object alive while its address is in use, and call `reraise` after the kernel.

    Args:
        function: Takes three integers, and returns nothing.

    Example:
        >>> callback = Callback(print)
        >>> call_back(callback.address, 1, 2, 3)
        1 2 3
        True
    """

    def __init__(self, function: Callable[[int, int, int], None]) -> None:
        errors: list[BaseException] = []

        def guarded(a: int, b: int, c: int) -> int:
            try:  # ctypes would print an exception and carry on
                if not errors:
                    function(a, b, c)
            except BaseException as error:
                errors.append(error)
            return int(not errors)

        self._errors, self._pointer = errors, _SIGNATURE(guarded)
        self.address = ctypes.cast(self._pointer, ctypes.c_void_p).value or 0

    def reraise(self) -> None:
        """Raise what the function raised, if anything."""
        if self._errors:
            raise self._errors[0]


def _indirect_call() -> Callable[..., Any]:
    from llvmlite import ir
    from numba import types
    from numba.extending import intrinsic

    def typed(context: Any, address: Any, a: Any, b: Any, c: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            word = ir.IntType(64)
            pointer = builder.inttoptr(arguments[0], ir.FunctionType(word, [word] * 3).as_pointer())
            return builder.call(pointer, arguments[1:])

        return types.int64(*[types.int64] * 4), generate

    call = intrinsic(typed)
    return lambda address, a, b, c: call(address, a, b, c) == 1


@compiled_as(_indirect_call)
def call_back(address: int, a: int, b: int, c: int) -> bool:
    """Call Python from a kernel. Returns False if the function raised, now or earlier.

    Args:
        address: That of a `Callback`.
        a, b, c: Its arguments.

    Example:
        >>> callback = Callback(lambda a, b, c: a / b)
        >>> call_back(callback.address, 1, 0, 0)
        False
    """
    return bool(_SIGNATURE(int(address))(a, b, c) == 1)
