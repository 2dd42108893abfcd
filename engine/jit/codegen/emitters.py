"""Portable LLVM IR for each operation. LLVM picks the instructions that the processor has."""

import ctypes
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from plywise.engine.jit.codegen.pointers import (
    I32,
    I64,
    POINTER,
    check_below,
    item_address,
    make_array,
)

TRUE = ir.IntType(1)(1)


class Emitter:
    """Emits one call. `kinds` are the Numba types of its arguments."""

    def __init__(self, builder: Any, kinds: Any) -> None:
        self.builder = builder
        self.kinds = kinds

    def popcount(self, bits: Any) -> Any:
        return self.builder.ctpop(bits)

    def lowest_bit(self, bits: Any) -> Any:
        check_below(self.builder, I64(0), bits)
        return self.builder.cttz(bits, TRUE)

    def without_lowest_bit(self, bits: Any) -> Any:
        return self.builder.and_(bits, self.builder.sub(bits, I64(1)))

    def bit(self, index: Any) -> Any:
        return self.shl(I64(1), index)

    def shl(self, bits: Any, count: Any) -> Any:
        check_below(self.builder, count, I64(I64.width))
        return self.builder.shl(bits, count)

    def shr(self, bits: Any, count: Any) -> Any:
        check_below(self.builder, count, I64(I64.width))
        return self.builder.lshr(bits, count)

    def mul(self, left: Any, right: Any) -> Any:
        return self.builder.mul(left, right)

    def prefetch(self, items: Any, index: Any) -> None:
        address = item_address(self.builder, self.kinds[0], items, index)
        for_reading, keep_cached, data = I32(0), I32(3), I32(1)
        self._call("llvm.prefetch.p0", ir.VoidType(), address, for_reading, keep_cached, data)

    def skip(self, items: Any, count: Any) -> Any:
        self._require_length(items, count)
        length = self.builder.sub(self.len(items), count)
        address = item_address(self.builder, self.kinds[0], items, count)
        return make_array(self.builder, address, length)

    def copy_struct(self, target: Any, source: Any) -> None:
        cgutils.raw_memcpy(self.builder, target, source, I64(ctypes.sizeof(self.kinds[0].ctype)), 1)

    def call_hook(self, argument: Any, hook: Any) -> Any:
        builder, complaint = self.builder, self.builder.function.args[1]
        fields = builder.bitcast(hook, POINTER.as_pointer())
        address, context = (builder.load(builder.gep(fields, [I64(each)])) for each in range(2))
        result = cgutils.alloca_once_value(builder, I64(0))
        kind = ir.FunctionType(I32, [result.type, complaint.type, POINTER, POINTER])
        function = builder.bitcast(address, kind.as_pointer())
        status = builder.call(function, [result, complaint, context, argument])
        check_below(builder, builder.zext(status, I64), I64(1))
        return builder.load(result)

    # Numba would compile these built-ins as separate functions, which takes far longer.

    def len(self, items: Any) -> Any:
        return self.builder.extract_value(items, 1)

    def min(self, left: Any, right: Any) -> Any:
        return self._choose("<", left, right)

    def max(self, left: Any, right: Any) -> Any:
        return self._choose(">", left, right)

    def int(self, already_converted: Any) -> Any:
        return already_converted

    float = bool = int

    def _require_length(self, items: Any, length: Any) -> None:
        check_below(self.builder, length, self.builder.add(self.len(items), I64(1)))

    def _choose(self, comparison: str, left: Any, right: Any) -> Any:
        is_float = isinstance(self.kinds[0], types.Float)
        compare = self.builder.fcmp_ordered if is_float else self.builder.icmp_signed
        return self.builder.select(compare(comparison, left, right), left, right)

    def _call(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, arguments)
