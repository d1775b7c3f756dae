"""LLVM's part: helpers are only parsed, and each kernel that Python calls is optimised once."""

from collections.abc import Collection
from functools import cache
from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary


@cache
def _size(kind: Any, codegen: Any) -> int:
    return int(kind.get_abi_size(codegen.target_data))


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def reached(self) -> list[Any]:
        """The libraries that this one calls, itself or through helpers. Helpers come first."""
        found = dict.fromkeys(self._linking_libraries)
        for each in self._linking_libraries:
            if isinstance(each, HelperLibrary):
                found |= dict.fromkeys(each.reached())
        return sorted(found, key=lambda each: not isinstance(each, HelperLibrary))

    def _linked(self, module: Any, linkage: str) -> Any:
        """The module, with all that it calls. The helpers among those are given this linkage."""
        reached = self.reached()
        for each in reached:
            self._reload_init.update(each._reload_init)
            is_helper = isinstance(each, HelperLibrary)
            own = each._final_module if is_helper else each._get_module_for_linking()
            module.link_in(own, preserve=True)
        for each in [self, *reached]:
            for name in each.defined if isinstance(each, HelperLibrary) else ():
                module.get_function(name).linkage = linkage
        return module


class HelperLibrary(_Library):
    """A kernel that kernels call. It has no machine code of its own.

    One that is kept `apart` is never inlined, since LLVM would optimise it again in every caller.
    """

    def __init__(self, codegen: Any, name: str, references: Collection[str], apart: bool) -> None:
        super().__init__(codegen, name)
        self._apart = apart
        self._references = {f"arg.{each}" for each in references}
        self.defined: list[str] = []

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.blocks and not function.linkage:
                self.defined.append(function.name)
                if self._apart:
                    function.attributes.add("noinline")
                for argument in function.args:
                    if argument.name in self._references:  # so that reads can leave loops
                        size = _size(argument.type.pointee, self._codegen)
                        argument.add_attribute("noalias")
                        argument.attributes.dereferenceable = size
        super().add_ir_module(module)

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """For a caller that numba compiles in its own way, such as a function inside a kernel."""
        return self._linked(self._final_module.clone(), "linkonce_odr")


class EntryLibrary(_Library):
    """A kernel that Python calls, with a private copy of each helper."""

    def add_ir_module(self, module: Any) -> None:
        if module.name == "wrapper":  # unpacks Python's arguments: long, and run once a call
            for function in module.functions:
                if function.blocks:
                    function.attributes.add("noinline")
                    function.attributes.add("optnone")
        super().add_ir_module(module)

    def finalize(self) -> None:
        self._codegen._check_llvm_bugs()
        module = self._linked(self._final_module, "internal")
        tuning = llvm.create_pipeline_tuning_options(speed_level=2)
        tuning.loop_vectorization, tuning.slp_vectorization = True, False
        tuning.loop_unrolling = False  # it takes a seventh longer to compile, for little gain
        # Needless reference counts go first, since they hinder the other passes.
        early = llvm.create_new_module_pass_manager()
        early.add_sroa_pass()
        early.add_simplify_cfg_pass()
        early.add_refprune_pass()
        early.run(module, llvm.create_pass_builder(self._codegen._tm, tuning))
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(module, builder)
        module.verify()
        self._finalize_final_module()
