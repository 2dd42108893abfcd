"""Portable LLVM IR for each operation. LLVM picks the instructions that the processor has."""

import ctypes
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from plywise.engine.jit.pointers import I32, I64, POINTER, check_below, item_address, make_array
from plywise.engine.jit.vectors import LANES

TRUE = ir.IntType(1)(1)
SHORTS = ir.VectorType(ir.IntType(16), LANES)
FLOATS = ir.VectorType(ir.FloatType(), LANES)
PRODUCTS = ir.VectorType(I32, LANES)
PAIR_SUMS = ir.VectorType(I32, LANES // 2)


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

    def add_row(self, out: Any, base: Any, plus: Any, width: Any) -> None:
        self._combine_rows(out, base, plus, [], width)

    def add_and_subtract_row(self, out: Any, base: Any, plus: Any, minus: Any, width: Any) -> None:
        self._combine_rows(out, base, plus, [minus], width)

    def add_and_subtract_two_rows(
        self, out: Any, base: Any, plus: Any, minus: Any, also_minus: Any, width: Any
    ) -> None:
        self._combine_rows(out, base, plus, [minus, also_minus], width)

    def squared_clipped_dot(self, values: Any, weights: Any, ceiling: Any, width: Any) -> Any:
        builder = self.builder
        total = cgutils.alloca_once_value(builder, PAIR_SUMS(None))
        first_lane = builder.insert_element(
            SHORTS(None), builder.trunc(ceiling, SHORTS.element), I32(0)
        )
        ceilings = builder.shuffle_vector(first_lane, first_lane, PRODUCTS(None))

        def accumulate(start: Any) -> None:
            value = self._load(values, start, SHORTS)
            value = self._call(f"llvm.smax.v{LANES}i16", SHORTS, value, SHORTS(None))
            value = self._call(f"llvm.smin.v{LANES}i16", SHORTS, value, ceilings)
            weighted = builder.mul(value, self._load(weights, start, SHORTS))
            products = builder.mul(builder.sext(weighted, PRODUCTS), builder.sext(value, PRODUCTS))
            # LLVM recognises even lanes plus odd lanes as one multiply-and-add instruction.
            even, odd = (
                builder.shuffle_vector(products, products, PAIR_SUMS(list(range(first, LANES, 2))))
                for first in (0, 1)
            )
            builder.store(builder.add(builder.load(total), builder.add(even, odd)), total)

        self._for_each_vector(width, accumulate)
        wide = builder.sext(builder.load(total), ir.VectorType(I64, PAIR_SUMS.count))
        return self._call(f"llvm.vector.reduce.add.v{PAIR_SUMS.count}i64", I64, wide)

    def sum_rows(self, out: Any, matrix: Any, starts: Any, count: Any, width: Any) -> None:
        self._gather_rows(out, matrix, starts, count, width, keeps_out=False)

    def add_rows(self, total: Any, matrix: Any, starts: Any, count: Any, width: Any) -> None:
        self._gather_rows(total, matrix, starts, count, width, keeps_out=True)

    def _gather_rows(
        self, out: Any, matrix: Any, starts: Any, count: Any, width: Any, *, keeps_out: Any
    ) -> None:
        builder = self.builder
        total = cgutils.alloca_once(builder, FLOATS)

        def gather(column: Any) -> None:
            builder.store(self._load(out, column, FLOATS) if keeps_out else FLOATS(None), total)
            with cgutils.for_range(builder, count) as loop:
                start = builder.add(self._row_start(starts, loop.index), column)
                addend = self._load(matrix, start, FLOATS)
                builder.store(builder.fadd(builder.load(total), addend), total)
            self._store(builder.load(total), out, column)

        self._for_each_vector(width, gather)

    def _combine_rows(self, out: Any, base: Any, plus: Any, minuses: list[Any], width: Any) -> None:
        def combine(start: Any) -> None:
            total = self.builder.add(*(self._load(row, start, SHORTS) for row in (base, plus)))
            for minus in minuses:
                total = self.builder.sub(total, self._load(minus, start, SHORTS))
            self._store(total, out, start)

        self._for_each_vector(width, combine)

    def _for_each_vector(self, width: Any, emit: Callable[[Any], None]) -> None:
        with cgutils.for_range_slice(self.builder, I64(0), width, I64(LANES)) as (start, _):
            emit(start)

    def _row_start(self, starts: Any, index: Any) -> Any:
        check_below(self.builder, index, self.len(starts))
        first = self.builder.bitcast(self.builder.extract_value(starts, 0), I32.as_pointer())
        return self.builder.sext(self.builder.load(self.builder.gep(first, [index])), I64)

    def _vector_address(self, row: Any, start: Any, vector: Any) -> Any:
        builder = self.builder
        self._require_length(row, builder.add(start, I64(LANES)))
        first = builder.bitcast(builder.extract_value(row, 0), vector.element.as_pointer())
        untyped = builder.bitcast(builder.gep(first, [start], inbounds=True), POINTER)
        return builder.bitcast(untyped, vector.as_pointer())

    def _load(self, row: Any, start: Any, vector: Any) -> Any:
        return self.builder.load(self._vector_address(row, start, vector), align=1)

    def _store(self, value: Any, row: Any, start: Any) -> None:
        self.builder.store(value, self._vector_address(row, start, value.type), align=1)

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
