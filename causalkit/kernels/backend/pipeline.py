"""numba's front end, without the work that it repeats or that kernels do not need."""

from collections.abc import Callable
from types import CodeType
from typing import Any

from numba import types
from numba.core import compiler, typed_passes, untyped_passes
from numba.core.registry import cpu_target

from causalkit.kernels.backend.lowering import Lowering

_signatures: dict[Any, Any] = {}


class _Flags(compiler.Flags):  # type: ignore[misc]
    """numba looks each operation up under its flags, and lists all of them anew to compare."""

    __slots__ = ()

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, _Flags) and self._values == other._values


class _Typing:
    """numba's typing context, with a memory: it tries dozens of templates for each `a[i]`."""

    def __init__(self, flags: Any) -> None:
        self._flags = flags.nrt, flags.error_model

    def __getattr__(self, name: str) -> Any:
        return getattr(cpu_target.typing_context, name)

    def resolve_function_type(self, function: Any, args: Any, keywords: Any) -> Any:
        resolve = cpu_target.typing_context.resolve_function_type
        if keywords or not (_is_builtin(function) and all(map(_is_simple, args))):
            return resolve(function, args, keywords)
        if (key := (self._flags, function, *args)) not in _signatures:
            _signatures[key] = resolve(function, args, keywords)
        return _signatures[key]


def _is_builtin(function: Any) -> bool:
    function = function.typing_key if isinstance(function, types.Function) else function
    return getattr(function, "__module__", None) in ("_operator", "builtins", "math")


def _is_simple(kind: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return all(map(_is_simple, kind))
    return isinstance(kind, types.Number | types.Boolean | types.Array | types.SliceType)


class Compiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        flags = self.state.flags
        self.state.typingctx, self.state.flags = _Typing(flags), _Flags(flags)
        return super().compile_extra(function)

    def define_pipelines(self) -> list[Any]:
        (manager,), idle = super().define_pipelines(), []
        if not (self.state.flags.nrt or self.state.func_id.is_generator):
            # It has no array expressions to fuse, and no references to release.
            idle += [typed_passes.NopythonRewrites, typed_passes.IRLegalization]
            idle += [typed_passes.AnnotateTypes]
            if not any(isinstance(each, CodeType) for each in self.state.func_id.code.co_consts):
                idle.append(untyped_passes.InlineClosureLikes)
        manager.passes = [
            (Lowering if step is typed_passes.NativeLowering else step, description)
            for step, description in manager.passes
            if step not in idle
        ]
        manager.finalize()
        return [manager]
