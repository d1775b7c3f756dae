"""Fewer LLVM instructions for what kernels mostly do: indexing, arithmetic and counted loops.

numba copies an array or a range to the stack at each use, which LLVM has to undo. Each method here
gives what numba's own would, and leaves every other case to it.
"""

import operator
from typing import Any

from numba import types
from numba.core import cgutils, compiler_machinery, ir, ir_utils, lowering, typed_passes
from numba.np.arrayobj import load_item, store_item

_SCALARS = (types.int64, types.float64)


class _Lower(lowering.Lower):  # type: ignore[misc]
    def lower_getitem(self, wanted: Any, expr: Any, array: Any, index: Any, signature: Any) -> Any:
        kind = self.typeof(array.name)
        if (place := self._element(array, index)) is not None:
            value = load_item(self.context, self.builder, kind, place)
            return self.context.cast(self.builder, value, kind.dtype, wanted)
        if (view := self._view(array, index, signature.return_type)) is not None:
            return self.context.cast(self.builder, view, signature.return_type, wanted)
        return super().lower_getitem(wanted, expr, array, index, signature)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        is_number = isinstance(self.typeof(value.name), types.Number | types.Boolean)
        if not is_number or (place := self._element(array, index)) is None:
            return super().lower_setitem(array, index, value, signature)
        kind = self.typeof(array.name)
        store_item(self.context, self.builder, kind, self._cast_var(value, kind.dtype), place)

    def lower_binop(self, wanted: Any, expr: Any, op: Any) -> Any:
        signature = self.fndesc.calltypes[expr]
        (left, right), gives = signature.args, signature.return_type
        if left != right or left not in _SCALARS or op in (operator.pow, operator.ipow):
            return super().lower_binop(wanted, expr, op)
        operands = [self._cast_var(each, left) for each in (expr.lhs, expr.rhs)]
        value = self.context.get_function(op, signature)(self.builder, operands)
        return self.context.cast(self.builder, value, gives, wanted)

    def lower_expr(self, wanted: Any, expr: Any) -> Any:
        signature = self.fndesc.calltypes.get(expr)
        if expr.op == "static_getitem" and signature and expr.index_var:
            view = self._view(expr.value, expr.index_var, signature.return_type)
            if view is not None:
                return self.context.cast(self.builder, view, signature.return_type, wanted)
        if expr.op == "getiter" and wanted == types.range_iter64_type and self._counts(expr.value):
            return self._start_counting(self.loadvar(expr.value.name))
        if expr.op == "iternext" and self.typeof(expr.value.name) == types.range_iter64_type:
            return self._next(self.loadvar(expr.value.name))
        return super().lower_expr(wanted, expr)

    def _counts(self, variable: Any) -> bool:
        """Whether it is a `range` with no step."""
        made = ir_utils.guard(ir_utils.get_definition, self.func_ir, variable)
        if not (isinstance(made, ir.Expr) and made.op == "call" and not made.vararg):
            return False
        return (
            getattr(self.typeof(made.func.name), "typing_key", None) is range and len(made.args) < 3
        )

    def _start_counting(self, bounds: Any) -> Any:
        builder = self.builder
        start, stop = (builder.extract_value(bounds, i) for i in range(2))
        at, left = (
            cgutils.alloca_once_value(builder, v) for v in (start, builder.sub(stop, start))
        )
        return cgutils.make_anonymous_struct(builder, [at, stop, start.type(1), left])

    def _next(self, iterator: Any) -> Any:
        """The next value, and whether there is one."""
        builder = self.builder
        at, step, left = (builder.extract_value(iterator, i) for i in (0, 2, 3))
        value, count = builder.load(at), builder.load(left)
        builder.store(builder.add(value, step), at)
        builder.store(builder.sub(count, count.type(1), flags=["nsw"]), left)
        more = builder.icmp_signed(">", count, count.type(0))
        return cgutils.make_anonymous_struct(builder, [value, more])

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
            at = self._from_start(at, kinds[axis], length)
            offset = at if offset is None else builder.add(builder.mul(offset, length), at)
        return builder.gep(builder.extract_value(whole, field("data")), [offset])

    def _from_start(self, index: Any, kind: Any, length: Any) -> Any:
        """A negative index counts from the end."""
        builder, at = self.builder, self.context.cast(self.builder, index, kind, types.intp)
        if not kind.signed:
            return at
        return builder.select(builder.icmp_signed("<", at, at.type(0)), builder.add(at, length), at)

    def _view(self, array: Any, index: Any, gives: Any) -> Any:
        """`array[index]`, if that is a row of a matrix or a stretch of a vector, and contiguous."""
        builder, kind, index_kind = self.builder, self.typeof(array.name), self.typeof(index.name)
        if not (
            type(kind) is type(gives) is types.Array
            and kind.layout == "C"
            and isinstance(index_kind, types.Integer if kind.ndim == 2 else type(types.slice2_type))
            and kind.ndim <= 2
            and not getattr(index_kind, "has_step", False)
            and not (self.context.enable_boundscheck or self.context.enable_nrt)
        ):
            return None
        whole, given = self.loadvar(array.name), self.loadvar(index.name)
        field = self.context.data_model_manager[kind].get_field_position
        *_, count = shape = [
            builder.extract_value(whole, [field("shape"), i]) for i in range(kind.ndim)
        ]
        if kind.ndim == 2:
            first = builder.mul(self._from_start(given, index_kind, shape[0]), count)
        else:
            first = self._clipped(builder.extract_value(given, 0), count.type(0), count)
            count = builder.sub(self._clipped(builder.extract_value(given, 1), first, count), first)
        data = builder.gep(builder.extract_value(whole, field("data")), [first])
        step = count.type(self.context.get_abi_sizeof(data.type.pointee))
        view = self.context.get_value_type(gives)(None)
        owner = builder.extract_value(whole, field("meminfo"))
        for name, value in {
            "meminfo": owner,
            "nitems": count,
            "itemsize": step,
            "data": data,
        }.items():
            view = builder.insert_value(view, value, field(name))
        view = builder.insert_value(view, count, [field("shape"), 0])
        return builder.insert_value(view, step, [field("strides"), 0])

    def _clipped(self, bound: Any, low: Any, length: Any) -> Any:
        builder, at = self.builder, self._from_start(bound, types.intp, length)
        at = builder.select(builder.icmp_signed("<", at, low), low, at)
        return builder.select(builder.icmp_signed(">", at, length), length, at)


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "causalkit_lowering"
    lowering_class = _Lower
