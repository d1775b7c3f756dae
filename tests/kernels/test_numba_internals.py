"""What we use of numba that it does not promise. Pass these before raising its upper bound."""

import inspect

import numba
import numpy as np
import pytest
from numba.core import event, serialize
from numba.core.compiler import CompileResult


def changed(what, where):
    return f"numba {numba.__version__} has changed {what}, which causalkit/kernels/{where} uses."


def test_nrt_still_turns_reference_counts_off():
    message = changed("the option `_nrt`", "compile.py")
    for counted in (True, False):
        try:
            dispatcher = numba.njit(_nrt=counted)(lambda values: values[0])
            dispatcher(np.ones(1))
        except (KeyError, NameError, TypeError):
            pytest.fail(message)
        assert ("NRT_decref" in dispatcher.inspect_llvm(*dispatcher.signatures)) == counted, message


def test_a_dispatcher_still_compiles_through_its_method_and_its_cache():
    calls = []

    class Cache:
        def load_overload(self, signature, context):
            calls.append(("load", signature, len(context.codegen().magic_tuple())))

        def save_overload(self, signature, compiled):
            calls.append(("save", signature, compiled.library.has_dynamic_globals))

    dispatcher = numba.njit(lambda x: x)
    assert hasattr(dispatcher, "_cache"), changed("`Dispatcher._cache`", "compile.py")
    inner, dispatcher._cache = dispatcher.compile, Cache()
    dispatcher.compile = lambda signature: calls.append("compile") or inner(signature)
    with event.install_recorder("numba:run_pass") as passes:
        dispatcher(1.0)
    wanted = ["compile", ("load", (numba.float64,), 3), ("save", (numba.float64,), False)]
    assert calls == wanted, changed("how a dispatcher compiles", "code_cache.py")
    assert passes.buffer, changed("the event `numba:run_pass`", "compiling.py")


def test_compiled_code_can_still_be_taken_apart():
    message = changed("`CompileResult._reduce`, `_rebuild` or `dumps`", "code_cache.py")
    assert hasattr(CompileResult, "_reduce") and hasattr(CompileResult, "_rebuild"), message
    assert hasattr(serialize, "dumps"), message
    assert next(iter(inspect.signature(CompileResult._rebuild).parameters)) == "target_context", (
        message
    )
