"""One source for hot loops, run compiled on large jobs and as plain Python on small ones."""

import hashlib
import math
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar, overload

import numpy as np

from causalkit.errors import OptionError
from causalkit.kernels.code_cache import CodeCache
from causalkit.kernels.compiling import compiling, counted

_Kernel = TypeVar("_Kernel", bound=Callable[..., Any])

# Interpreting goes on until it has cost about what the alternative would: compiling the kernel,
# importing numba and loading it from the disk cache, or only loading it. All four are rough
# measurements of the bundled kernels.
_SECONDS_TO_COMPILE, _SECONDS_TO_LOAD, _SECONDS_TO_LOAD_ANOTHER = 1.5, 0.3, 0.01
SECONDS_A_STEP = 3e-7
_INTERPRETED_SHARE = 0.1  # of a time limit; small, since the estimate may be a few times too low
# For the kernel that Python calls. `_nrt` turns on reference counts, which its arguments need.
_ENTRY_OPTIONS = {"_nrt": True, "forceinline": False}

_options: dict[Callable[..., Any], dict[str, Any]] = {}
_stand_ins: dict[Callable[..., Any], Callable[[], Callable[..., Any]]] = {}
_known_to_numba: set[Callable[..., Any]] = set()
_dispatchers: dict[Callable[..., Any], Any] = {}
_interpreted: dict[Callable[..., Any], float] = {}
_time_limits: list[float] = []  # of the runs under way
_on_first_run: list[Callable[[], None]] = []
_lock = threading.Lock()


@overload
def kernel(function: _Kernel, /) -> _Kernel: ...
@overload
def kernel(
    *, inline: bool = False, allocates: bool = False, reorder_sums: bool = False
) -> Callable[[_Kernel], _Kernel]: ...
def kernel(
    function: Any = None,
    /,
    *,
    inline: bool = False,
    allocates: bool = False,
    reorder_sums: bool = False,
) -> Any:
    """Mark a function as fit for numba. It stays a plain function, which other kernels may call.

    Args:
        function: Written in the subset of Python that numba compiles.
        inline: For a small helper in a hot loop. Without it, one that has a loop stays a call.
        allocates: It makes arrays. One that makes none pays nothing to count references to those
            that it is passed.
        reorder_sums: Lets a loop that adds up floats be vectorised.

    Example:
        >>> @kernel(inline=True)
        ... def square(x):
        ...     return x * x
        >>> square(3)
        9
    """

    def mark(function: _Kernel) -> _Kernel:
        _source(function.__code__.co_filename)  # now, in case the file changes while we run
        _options[function] = {
            "_nrt": allocates,
            "error_model": "numpy",
            "fastmath": {"contract", "reassoc", "nsz"} if reorder_sums else {"contract"},
            "forceinline": inline,
        }
        return function

    return mark if function is None else mark(function)


def compiled_as(make: Callable[[], Callable[..., Any]]) -> Callable[[_Kernel], _Kernel]:
    """Mark a function that numba cannot read. Compiled kernels call what `make` returns instead."""

    def mark(function: _Kernel) -> _Kernel:
        _stand_ins[function] = make
        return kernel(inline=True)(function)

    return mark


def runner(function: _Kernel, steps: float) -> _Kernel:
    """The kernel, compiled if that pays for a job of about `steps` passes of its inner loops.

    Compiled code releases the GIL and ignores Ctrl-C, so keep each call under a few tenths of a
    second. The environment variable CAUSALKIT_COMPILE (always or never) overrides the choice.

    Args:
        function: A `kernel`.
        steps: The size of the job. Small jobs add up, until compiling pays.

    Example:
        >>> @kernel
        ... def total(values):
        ...     return values.sum()
        >>> float(runner(total, steps=3)(np.ones(3)))
        3.0
    """
    if (mode := _mode()) == "never":
        return function
    with _lock:
        if function not in _dispatchers:
            spent = _interpreted[function] = _interpreted.get(function, 0) + steps * SECONDS_A_STEP
            if mode == "auto" and (spent < _SECONDS_TO_LOAD_ANOTHER or spent < _patience(function)):
                return function
            while _on_first_run and not _cache_of(function).has_code():
                _on_first_run.pop()()
            _dispatchers[function] = _compile(function)
        dispatcher: _Kernel = _dispatchers[function]
        return dispatcher


@contextmanager
def before_compiling(call: Callable[[], None]) -> Iterator[None]:
    """Make this call, once, if a kernel in the block has no code in the cache."""
    _on_first_run.append(call)
    try:
        yield
    finally:
        with _lock, suppress(ValueError):
            _on_first_run.remove(call)


def _mode() -> str:
    mode = os.environ.get("CAUSALKIT_COMPILE") or "auto"
    if mode not in ("auto", "always", "never"):
        raise OptionError(f"CAUSALKIT_COMPILE must be auto, always or never, not {mode!r}.")
    return mode


@contextmanager
def under_time_limit(seconds: float) -> Iterator[None]:
    """Compile sooner meanwhile: interpreting uses up a time limit, and compiling does not."""
    _time_limits.append(seconds)
    try:
        yield
    finally:
        _time_limits.remove(seconds)


def _patience(function: Callable[..., Any]) -> float:
    if not _cache_of(function).has_code():
        if _dispatchers:  # a job that needed one kernel compiled will need the others
            return _SECONDS_TO_LOAD
        share = min(_time_limits[:], default=math.inf) * _INTERPRETED_SHARE
        return min(_SECONDS_TO_COMPILE, max(share, _SECONDS_TO_LOAD))
    return _SECONDS_TO_LOAD_ANOTHER if _dispatchers else _SECONDS_TO_LOAD


def _cache_of(function: Callable[..., Any]) -> CodeCache:
    return CodeCache(f"{function.__code__.co_name.strip('<>')}-{_digest(function)}")


def _named_by(function: Callable[..., Any]) -> list[Any]:
    """The globals that a function uses, whether by bare name or through a module."""
    names = [name for code in _codes(function.__code__) for name in code.co_names]
    scopes = [function.__globals__]
    scopes += [vars(each) for name in names if type(each := scopes[0].get(name)) is ModuleType]
    return [scope[name] for scope in scopes for name in names if name in scope]


def _codes(code: CodeType) -> list[CodeType]:
    """Code, and that of the functions and comprehensions inside it."""
    inner = [each for each in code.co_consts if isinstance(each, CodeType)]
    return [code, *(deeper for each in inner for deeper in _codes(each))]


def _enclosed(function: Callable[..., Any]) -> list[Any]:
    return [cell.cell_contents for cell in function.__closure__ or ()]


def _reached(function: Callable[..., Any]) -> list[Callable[..., Any]]:
    """A kernel and all those that it calls."""
    found = [function]
    for caller in found:
        for callee in _named_by(caller) + _enclosed(caller):
            if isinstance(callee, FunctionType) and callee in _options and callee not in found:
                found.append(callee)
    return found


@cache
def _digest(function: Callable[..., Any]) -> str:
    """Changes with all that is compiled into a kernel, and not with the folder that it is in."""
    digest = hashlib.sha256(repr(_ENTRY_OPTIONS).encode())
    for file in sorted(Path(__file__).with_name("backend").glob("*.py")):
        digest.update(_source(str(file)))
    for each in _reached(function):
        codes = _codes(each.__code__)
        constants = [*_named_by(each), *_enclosed(each), each.__defaults__]
        constants += [(code.co_code, code.co_names, code.co_consts) for code in codes]
        constants += [each.__module__, each.__qualname__, tuple(_options[each].items())]
        digest.update(_source(each.__code__.co_filename) + repr(_frozen(tuple(constants))).encode())
    return digest.hexdigest()[:16]


def _frozen(value: Any) -> Any:
    """What numba would freeze of a value, in a form whose text is the same in every process."""
    if isinstance(value, int | float | complex | str | bytes | np.generic):
        return value
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
    if isinstance(value, set | frozenset):
        return sorted(repr(_frozen(each)) for each in value)
    if isinstance(value, tuple):
        return _frozen(type(value)), [_frozen(each) for each in value]
    if isinstance(value, type):
        return value.__name__, getattr(value, "_fields", None)
    return None


@cache
def _source(file: str) -> bytes:
    return Path(file).read_bytes() if os.path.isfile(file) else b""


def _compile(function: Callable[..., Any]) -> Any:
    """numba's dispatcher for a kernel. It compiles or loads the code when it is first called."""
    with compiling():
        from causalkit.kernels.backend.calls import entry_point, teach

        for each in set(_reached(function)) - _known_to_numba:
            body = _stand_ins[each]() if each in _stand_ins else each
            teach(each, body, _options[each])
            _known_to_numba.add(each)
        entry = FunctionType(
            function.__code__,
            function.__globals__,
            function.__name__,
            function.__defaults__,
            function.__closure__,
        )
        entry.__qualname__ += f"_{_digest(function)}"  # names in the machine code follow from this
        dispatcher = entry_point(entry, _options[function] | _ENTRY_OPTIONS)
    if dispatcher is not entry:  # as it is under NUMBA_DISABLE_JIT
        dispatcher._cache = _cache_of(function)
        dispatcher.compile = partial(_load_or_compile, dispatcher._cache, dispatcher.compile)
    return dispatcher


def _load_or_compile(code: CodeCache, by_numba: Callable[[Any], Any], signature: Any) -> Any:
    with counted(), code.claimed(), compiling():
        return by_numba(signature)
