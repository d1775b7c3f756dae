"""The compiled path, which is open to every plugin. Importing this does not import numba."""

from causalkit.kernels.ahead import compile_ahead
from causalkit.kernels.block_regression import BlockFactor, new_factor, regress_blocks
from causalkit.kernels.callback import Callback, call_back
from causalkit.kernels.compile import kernel, runner
from causalkit.kernels.counting import (
    Counter,
    count_family,
    count_margin,
    count_toggle,
    new_counter,
)
from causalkit.kernels.family_cache import family_key, toggled_key
from causalkit.kernels.fence import fence
from causalkit.kernels.handles import RULED_OUT, Handles, price_by, toggled
from causalkit.kernels.logarithm import log
from causalkit.kernels.pricing import Pricer, Prices, price_changes, price_family, screen_family
from causalkit.kernels.regression import (
    extend_factor,
    extend_rows,
    invert_factor,
    regress,
    subtract_rows,
)

__all__ = [
    "RULED_OUT",
    "BlockFactor",
    "Callback",
    "Counter",
    "Handles",
    "Pricer",
    "Prices",
    "call_back",
    "compile_ahead",
    "count_family",
    "count_margin",
    "count_toggle",
    "extend_factor",
    "extend_rows",
    "family_key",
    "fence",
    "invert_factor",
    "kernel",
    "log",
    "new_counter",
    "new_factor",
    "price_by",
    "price_changes",
    "price_family",
    "regress",
    "regress_blocks",
    "runner",
    "screen_family",
    "subtract_rows",
    "toggled",
    "toggled_key",
]
