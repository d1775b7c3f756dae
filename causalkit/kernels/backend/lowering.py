"""Fewer LLVM instructions for what kernels mostly do, which is to read and write array elements.

numba copies an array's whole description to the stack at each access, which LLVM has to undo.
"""

from typing import Any

from numba import types
from numba.core import cgutils, compiler_machinery, lowering, typed_passes
from numba.np.arrayobj import load_item, store_item


class _Lower(lowering.Lower):  # type: ignore[misc]
    def lower_getitem(self, wanted: Any, expr: Any, array: Any, index: Any, signature: Any) -> Any:
        if (place := self._element(array, index)) is None:
            return super().lower_getitem(wanted, expr, array, index, signature)
        kind = self.typeof(array.name)
        value = load_item(self.context, self.builder, kind, place)
        return self.context.cast(self.builder, value, kind.dtype, wanted)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        is_number = isinstance(self.typeof(value.name), types.Number | types.Boolean)
        if not is_number or (place := self._element(array, index)) is None:
            return super().lower_setitem(array, index, value, signature)
        kind = self.typeof(array.name)
        store_item(self.context, self.builder, kind, self._cast_var(value, kind.dtype), place)

    def delvar(self, name: str) -> None:
        if self.context.enable_nrt:  # or else there is nothing to release
            super().delvar(name)

    def _element(self, array: Any, index: Any) -> Any:
        """The address of `array[index]`, if that is one number of a contiguous array."""
        builder, kind, index_kind = self.builder, self.typeof(array.name), self.typeof(index.name)
        is_tuple = isinstance(index_kind, types.BaseTuple)
        kinds = list(index_kind) if is_tuple else [index_kind]
        if not (
            type(kind) is types.Array
            and kind.layout in "CF"
            and isinstance(kind.dtype, types.Number | types.Boolean)
            and len(kinds) == kind.ndim > 0
            and all(isinstance(each, types.Integer) for each in kinds)
            and not self.context.enable_boundscheck
        ):
            return None
        whole, given = self.loadvar(array.name), self.loadvar(index.name)
        field, offset = self.context.data_model_manager[kind].get_field_position, None
        indices = list(enumerate(cgutils.unpack_tuple(builder, given) if is_tuple else [given]))
        for axis, at in indices if kind.layout == "C" else reversed(indices):
            length = builder.extract_value(whole, [field("shape"), axis])
            at = self.context.cast(builder, at, kinds[axis], types.intp)
            if kinds[axis].signed:  # a negative index counts from the end
                is_negative = builder.icmp_signed("<", at, at.type(0))
                at = builder.select(is_negative, builder.add(at, length), at)
            offset = at if offset is None else builder.add(builder.mul(offset, length), at)
        return builder.gep(builder.extract_value(whole, field("data")), [offset])


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "causalkit_lowering"
    lowering_class = _Lower
