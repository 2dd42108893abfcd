"""Teach Numba our structs and arrays: bare pointers, with no reference counts or wraparound."""

# mypy: disable-error-code="misc, untyped-decorator"
# (Numba has no type annotations.)

import ctypes
import functools
import operator
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_constant
from numba.core.typing import templates
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    typeof_impl,
)

from plywise.engine.jit.memory import Span, ctype_of, fields_of, item_of
from plywise.engine.jit.switches import CHECK_BOUNDS

I32, I64 = ir.IntType(32), ir.IntType(64)
POINTER = cgutils.voidptr_t
ARRAY = ir.LiteralStructType([POINTER, I64])


class StructType(types.Type):
    def __init__(self, ctype: Any) -> None:
        self.ctype = ctype
        super().__init__(f"{ctype.__module__}.{ctype.__name__}")


class ArrayType(types.Type):
    """An address and a length. LLVM drops the length wherever nothing reads it."""

    def __init__(self, item: Any) -> None:
        self.item = item
        super().__init__(f"Array[{item.__module__}.{item.__name__}]")


register_model(StructType)(models.OpaqueModel)


@register_model(ArrayType)
class ArrayModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [("address", types.voidptr), ("length", types.int64)])


def type_of_hint(hint: Any) -> Any:
    if hint is None:
        return types.none
    return ArrayType(ctype_of(item_of(hint))) if item_of(hint) else loaded_type(ctype_of(hint))


@functools.cache
def stored_type(ctype: Any) -> Any:
    if issubclass(ctype, ctypes.Structure):
        return StructType(ctype)
    if issubclass(ctype, ctypes.Array):
        return ArrayType(ctype._type_)
    return numba.from_dtype(np.dtype(ctype))


def loaded_type(ctype: Any) -> Any:
    """Integers widen to int64, since Numba turns a mix of signed and unsigned into floats."""
    kind = stored_type(ctype)
    return types.int64 if isinstance(kind, types.Integer) else kind


def make_array(builder: Any, address: Any, length: Any) -> Any:
    return builder.insert_value(builder.insert_value(ARRAY(ir.Undefined), address, 0), length, 1)


def check_below(builder: Any, index: Any, limit: Any) -> None:
    """With bounds checks on, return an error that names the kernel unless 0 <= index < limit."""
    if CHECK_BOUNDS:
        with builder.if_then(builder.icmp_unsigned(">=", index, limit), likely=False):
            text = cgutils.make_bytearray(
                f"index out of range in {builder.function.name}\0".encode()
            )
            name = builder.module.get_unique_name("complaint")
            complaint = builder.bitcast(cgutils.global_constant(builder, name, text), POINTER)
            builder.store(
                complaint, builder.bitcast(builder.function.args[1], POINTER.as_pointer())
            )
            builder.ret(I32(1))


def item_address(builder: Any, kind: ArrayType, items: Any, index: Any) -> Any:
    item = ir.ArrayType(ir.IntType(8), ctypes.sizeof(kind.item))
    first = builder.bitcast(builder.extract_value(items, 0), item.as_pointer())
    return builder.bitcast(builder.gep(first, [index], inbounds=True), POINTER)


def _load(context: Any, builder: Any, address: Any, ctype: Any) -> Any:
    kind = stored_type(ctype)
    if isinstance(kind, StructType):
        return address
    if isinstance(kind, ArrayType):
        return make_array(builder, address, I64(ctype._length_))
    typed = builder.bitcast(address, context.get_data_type(kind).as_pointer())
    return context.cast(
        builder, context.unpack_value(builder, kind, typed), kind, loaded_type(ctype)
    )


def _store(context: Any, builder: Any, address: Any, ctype: Any, value: Any, given: Any) -> None:
    kind = stored_type(ctype)
    typed = builder.bitcast(address, context.get_data_type(kind).as_pointer())
    context.pack_value(builder, kind, context.cast(builder, value, given, kind), typed)


@infer_getattr
class FieldTyping(templates.AttributeTemplate):
    key = StructType

    def generic_resolve(self, owner: StructType, name: str) -> Any:
        field = fields_of(owner.ctype).get(name)
        if field is None:
            return None
        return ArrayType(field.ctype) if field.storage == "span" else loaded_type(field.ctype)


@lower_getattr_generic(StructType)
def _get_field(context: Any, builder: Any, owner: StructType, start: Any, name: str) -> Any:
    field = fields_of(owner.ctype)[name]
    address = builder.gep(start, [I64(field.offset)], inbounds=True)
    if field.storage == "inside":
        return _load(context, builder, address, field.ctype)
    if field.storage == "atomic":
        return builder.load_atomic(builder.bitcast(address, I64.as_pointer()), "monotonic", 8)
    target = builder.load(builder.bitcast(address, POINTER.as_pointer()))
    if field.storage == "reference":
        return target
    length = builder.gep(address, [I64(Span.length.offset)], inbounds=True)
    return make_array(builder, target, _load(context, builder, length, ctypes.c_int64))


@lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    field = fields_of(signature.args[0].ctype)[name]
    address = builder.gep(values[0], [I64(field.offset)], inbounds=True)
    if isinstance(signature.args[1], StructType | ArrayType):
        raise TypeError(f"a kernel may assign only numbers, and {name} is not one")
    if field.storage == "atomic":
        value = context.cast(builder, values[1], signature.args[1], types.int64)
        builder.store_atomic(value, builder.bitcast(address, I64.as_pointer()), "monotonic", 8)
    else:
        _store(context, builder, address, field.ctype, values[1], signature.args[1])


@templates.infer_global(operator.getitem)
class GetItemTyping(templates.AbstractTemplate):
    def generic(self, given: Any, _: Any) -> Any:
        if isinstance(given[0], ArrayType) and isinstance(given[1], types.Integer | types.Boolean):
            return loaded_type(given[0].item)(given[0], types.int64)
        return None


@templates.infer_global(operator.setitem)
class SetItemTyping(templates.AbstractTemplate):
    def generic(self, given: Any, _: Any) -> Any:
        if isinstance(given[0], ArrayType) and isinstance(given[2], types.Number | types.Boolean):
            return types.none(given[0], types.int64, loaded_type(given[0].item))
        return None


def _checked_item_address(builder: Any, kind: ArrayType, items: Any, index: Any) -> Any:
    check_below(builder, index, builder.extract_value(items, 1))
    return item_address(builder, kind, items, index)


@lower_builtin(operator.getitem, ArrayType, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind = signature.args[0]
    return _load(context, builder, _checked_item_address(builder, kind, *values), kind.item)


@lower_builtin(operator.setitem, ArrayType, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, values: Any) -> None:
    kind, _, given = signature.args
    address = _checked_item_address(builder, kind, values[0], values[1])
    _store(context, builder, address, kind.item, values[2], given)


@typeof_impl.register(ctypes.Array)
def _type_of_table(table: Any, _: Any) -> Any:
    return ArrayType(table._type_)


@lower_constant(ArrayType)
def _table(context: Any, builder: Any, kind: ArrayType, table: Any) -> Any:
    return make_array(builder, table_address(builder, table), I64(len(table)))


def table_address(builder: Any, table: Any) -> Any:
    """A table is an external symbol, resolved when the code is linked."""
    symbol = builder.module.globals.get(table.symbol)
    if symbol is None:
        contents = ir.ArrayType(ir.IntType(8), ctypes.sizeof(table))
        symbol = ir.GlobalVariable(builder.module, contents, table.symbol)
        symbol.global_constant = True
    return builder.bitcast(symbol, POINTER)
