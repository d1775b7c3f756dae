"""Handing memory from one thread's kernel to another's."""

from collections.abc import Callable
from typing import Any

from causalkit.kernels.compile import compiled_as


def _barrier() -> Callable[[], None]:
    from numba import types
    from numba.extending import intrinsic

    def typed(context: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            builder.fence("acq_rel")
            return context.get_dummy_value()

        return types.void(), generate

    barrier = intrinsic(typed)
    return lambda: barrier()


@compiled_as(_barrier)
def fence() -> None:
    """Order this thread's reads and writes, as other threads see them.

    Both sides need it: the writer between its data and the flag that announces them, and the
    reader between that flag and the data. Uncompiled, the GIL already sees to that.

    Example:
        >>> @kernel
        ... def publish(values, ready):
        ...     values[0] = 1.5
        ...     fence()
        ...     ready[0] = True
        >>> publish(np.zeros(1), np.zeros(1, dtype=bool))
    """
