"""Compiling a kernel that Python calls, and the kernels that it calls in turn."""

import dis
import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba import types
from numba.core import compiler, errors
from numba.core.registry import cpu_target
from numba.core.typing import fold_arguments
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from causalkit.kernels.backend.libraries import EntryLibrary, HelperLibrary
from causalkit.kernels.backend.pipeline import Compiler
from causalkit.kernels.backend.references import Reference, by_reference, by_value, convert

_AS_HELPER = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "nopython": True}


class _Helper:
    """A kernel's body, and its code for each list of types that it has been called with."""

    def __init__(self, body: Callable[..., Any], options: dict[str, Any]) -> None:
        self._body, self._options = body, options | _AS_HELPER
        self._parameters = inspect.signature(body)
        self._compiled: dict[tuple[Any, ...], Any] = {}

    def signature(self, args: Any, keywords: Any) -> Any:
        kinds = fold_arguments(
            self._parameters,
            args,
            keywords,
            lambda _, __, kind: kind,
            lambda _, __, default: types.Omitted(default),
            lambda _, __, rest: types.StarArgTuple(rest),
        )
        returned = self._code(kinds).signature.return_type
        return returned(*kinds).replace(pysig=self._parameters)

    def call(self, context: Any, builder: Any, signature: Any, values: Any) -> Any:
        code = self._code(signature.args)
        passed = zip(values, signature.args, code.signature.args, strict=True)
        arguments = [convert(builder, *each) for each in passed]
        context.add_linking_libs([code.library])
        result = context.call_internal(builder, code.fndesc, code.signature, arguments)
        if context.enable_nrt and not self._options["_nrt"]:  # the caller will release it
            context.nrt.incref(builder, signature.return_type, result)
        return result

    def _code(self, kinds: tuple[Any, ...]) -> Any:
        key = tuple(map(by_reference, kinds))
        if key not in self._compiled:
            self._compiled[key] = errors.TypingError("A kernel cannot call itself.")
            try:
                self._compiled[key] = self._by_reference_or_value(key)
            except errors.NumbaError as error:
                self._compiled[key] = error
            except BaseException:
                del self._compiled[key]
                raise
        if isinstance(code := self._compiled[key], Exception):
            raise code
        return code

    def _by_reference_or_value(self, references: tuple[Any, ...]) -> Any:
        """By value if the body unpacks or indexes a named tuple, or may return a reference."""
        values = tuple(map(by_value, references))
        if values != references:
            with suppress(errors.NumbaError):
                code = self._compile(references)
                if _is_plain(code.signature.return_type):
                    return code
        return self._compile(values)

    def _compile(self, kinds: tuple[Any, ...]) -> Any:
        flags, target = compiler.Flags(), cpu_target.target_context
        cpu_target.options.parse_as_flags(flags, self._options)
        flags.no_compile = True
        named = zip(self._parameters.parameters, kinds, strict=True)
        references = [name for name, kind in named if isinstance(kind, Reference)]
        apart = _has_loop(self._body) and not self._options["forceinline"]
        library = HelperLibrary(target.codegen(), self._body.__qualname__, references, apart)
        typing = cpu_target.typing_context
        return Compiler(typing, target, library, kinds, None, flags, {}).compile_extra(self._body)


def _has_loop(body: Callable[..., Any]) -> bool:
    return any("JUMP_BACKWARD" in each.opname for each in dis.get_instructions(body))


def _is_plain(kind: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return all(map(_is_plain, kind))
    return isinstance(kind, types.Number | types.Boolean | types.NoneType | types.Array)


def teach(function: Callable[..., Any], body: Callable[..., Any], options: dict[str, Any]) -> None:
    """Have compiled code run `body`, with these options of numba's, where it calls `function`."""
    helper = _Helper(body, options)

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = function
        generic = staticmethod(helper.signature)

    infer_global(function, types.Function(Template))
    lower_builtin(function, types.VarArg(types.Any))(helper.call)


class _EntryCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        state = self.state
        state.library = EntryLibrary(state.targetctx.codegen(), function.__qualname__)
        state.library.enable_object_caching()
        # Only kernels of integers are called through an address.
        state.flags.no_cfunc_wrapper = any(kind != types.int64 for kind in state.args)
        has_tuples = any(by_reference(kind) != kind for kind in state.args)
        if has_tuples and not inspect.getfullargspec(function).varargs:
            function = _forwarding(function, len(state.args))
        code = super().compile_extra(function)
        for each in code._find_referenced_environments():  # which a helper needs to `print`
            code.codegen.set_env(each.env_name, each)
        return code


def _forwarding(body: Callable[..., Any], count: int) -> Any:
    """A function whose frame holds the arguments from Python, for `body` to refer to."""
    names = ", ".join(f"argument_{i}" for i in range(count))
    forward = eval(f"lambda {names}: body({names})", {"body": body, "__name__": __name__})
    forward.__name__, forward.__qualname__ = body.__name__, body.__qualname__
    return forward


def entry_point(body: Callable[..., Any], options: dict[str, Any]) -> Any:
    """The dispatcher through which Python calls `body`. It releases the GIL."""
    teach(body, body, options)
    return numba.njit(body, nogil=True, pipeline_class=_EntryCompiler, **options)
