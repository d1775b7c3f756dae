"""A named tuple as a pointer into the frame of the kernel that holds it."""

from functools import cache
from typing import Any

from numba import types
from numba.core import cgutils, imputils
from numba.core.datamodel import default_manager
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, lower_getattr_generic, models, register_model


class Reference(types.Type):  # type: ignore[misc]
    """Its fields can be read by name, and it can be passed on. It supports nothing else."""

    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"{target.instance_class.__name__}&")

    @property
    def key(self) -> Any:
        return self.target


@register_model(Reference)
class _Pointer(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.target).get_value_type().as_pointer())


@cache
def by_reference(kind: Any) -> Any:
    """The type in which a value is passed. Named tuples of numbers alone stay in registers."""
    if isinstance(kind, types.BaseNamedTuple) and default_manager[kind].contains_nrt_meminfo():
        return Reference(kind)
    return kind


def by_value(kind: Any) -> Any:
    return kind.target if isinstance(kind, Reference) else kind


def convert(builder: Any, value: Any, kind: Any, wanted: Any) -> Any:
    """A value as a reference, or a reference as a value, if that is the type wanted."""
    if kind == wanted:
        return value
    if isinstance(kind, Reference):
        return builder.load(value)
    return cgutils.alloca_once_value(builder, value)


def reference_at(target: Any) -> Any:
    """What compiled code calls to make a reference from the address of a named tuple."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    return intrinsic(lambda context, address: (Reference(target)(types.int64), generate))


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = Reference

    def generic_resolve(self, kind: Reference, name: str) -> Any:
        fields = kind.target.fields
        return by_reference(kind.target[fields.index(name)]) if name in fields else None


@lower_getattr_generic(Reference)  # type: ignore[untyped-decorator]
def _read_field(context: Any, builder: Any, kind: Reference, pointer: Any, name: str) -> Any:
    index = kind.target.fields.index(name)
    member, place = kind.target[index], cgutils.gep_inbounds(builder, pointer, 0, index)
    if by_reference(member) != member:
        return place
    return imputils.impl_ret_borrowed(context, builder, member, builder.load(place))
