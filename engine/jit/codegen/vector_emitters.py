"""Portable LLVM IR for the operations in `vectors`, in shapes that LLVM has instructions for."""

import functools
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from plywise.engine.jit import machine
from plywise.engine.jit.codegen.emitters import Emitter
from plywise.engine.jit.codegen.pointers import I32, I64, POINTER, check_below
from plywise.engine.jit.vectors import LANES, RUN, STEEPEST

I16 = ir.IntType(16)
SHORTS = ir.VectorType(I16, LANES)
WORDS = ir.VectorType(I32, LANES)
FLOATS = ir.VectorType(ir.FloatType(), LANES)
PAIR_SUMS = ir.VectorType(I32, LANES // 2)
TILE = 4  # vectors that stay in registers while many rows are added to them


class VectorEmitter(Emitter):
    def copy_row(self, out: Any, source: Any, width: Any) -> None:
        self._for_each_vector(
            width, lambda at: self._store(self._load(source, at, SHORTS), out, at)
        )

    def add_row(self, out: Any, base: Any, plus: Any, width: Any) -> None:
        self._combine_rows(out, base, plus, [], width)

    def add_and_subtract_row(self, out: Any, base: Any, plus: Any, minus: Any, width: Any) -> None:
        self._combine_rows(out, base, plus, [minus], width)

    def add_and_subtract_two_rows(
        self, out: Any, base: Any, plus: Any, minus: Any, also_minus: Any, width: Any
    ) -> None:
        self._combine_rows(out, base, plus, [minus, also_minus], width)

    def change_rows(
        self, out: Any, base: Any, matrix: Any, starts: Any, added: Any, count: Any, width: Any
    ) -> None:
        builder = self.builder

        def change(columns: list[Any]) -> None:
            totals = {at: self._variable(self._load(base, at, SHORTS)) for at in columns}
            self._gather(totals, matrix, starts, I64(0), added, builder.add)
            self._gather(totals, matrix, starts, added, count, builder.sub)
            for column, total in totals.items():
                self._store(builder.load(total), out, column)

        self._for_each_tile(width, change)

    def squared_clipped_dot(self, values: Any, weights: Any, ceiling: Any, width: Any) -> Any:
        builder = self.builder
        totals = [self._variable(PAIR_SUMS(None)) for _ in range(TILE)]  # so that none waits
        ceilings = self._repeated(builder.trunc(ceiling, I16))

        def accumulate(columns: list[Any]) -> None:
            for start, total in zip(columns, totals, strict=False):
                value = self._clipped(self._load(values, start, SHORTS), SHORTS(None), ceilings)
                weighted = builder.mul(value, self._load(weights, start, SHORTS))
                products = builder.mul(builder.sext(weighted, WORDS), builder.sext(value, WORDS))
                builder.store(builder.add(builder.load(total), self._folded(products)), total)

        self._for_each_tile(width, accumulate)
        total = functools.reduce(builder.add, map(builder.load, totals))
        return self._sum(builder.sext(total, ir.VectorType(I64, PAIR_SUMS.count)))

    def squared_clipped_slopes(
        self, values: Any, slopes: Any, squares: Any, ceiling: Any, scale: Any, width: Any
    ) -> None:
        builder = self.builder
        ceilings, scales = self._repeated(builder.trunc(ceiling, I16)), self._repeated(scale)

        def propagate(start: Any) -> None:
            value = self._clipped(self._load(values, start, SHORTS), SHORTS(None), ceilings)
            real = builder.sitofp(value, FLOATS)
            self._store(builder.fmul(real, real), squares, start)
            slope = builder.fmul(builder.fmul(real, scales), self._load(slopes, start, FLOATS))
            whole = self._rounded(self._within(slope, FLOATS(float(STEEPEST))))
            is_live = builder.icmp_signed("<", value, ceilings)
            self._store(builder.select(is_live, whole, SHORTS(None)), values, start)

        self._for_each_vector(width, propagate)

    def add_weighted_rows(
        self, total: Any, matrix: Any, weights: Any, step: Any, count: Any, width: Any
    ) -> None:
        builder, one = self.builder, ir.VectorType(FLOATS.element, 1)

        def add(columns: list[Any]) -> None:
            sums = {at: self._variable(self._load(total, at, FLOATS)) for at in columns}
            with cgutils.for_range(builder, count) as loop:
                weight = self._load(weights, builder.mul(loop.index, step), one)
                factors = self._repeated(builder.extract_element(weight, I32(0)))
                for column, whole in sums.items():
                    at = builder.add(builder.mul(loop.index, width), column)
                    product = builder.fmul(self._load(matrix, at, FLOATS), factors)
                    builder.store(builder.fadd(builder.load(whole), product), whole)
            for column, whole in sums.items():
                self._store(builder.load(whole), total, column)

        self._for_each_tile(width, add)

    def add_scaled_rows(
        self, total: Any, matrix: Any, starts: Any, count: Any, scale: Any, width: Any
    ) -> None:
        builder, scales = self.builder, self._repeated(scale)

        def add(columns: list[Any]) -> None:
            sums = {column: self._variable(WORDS(None)) for column in columns}
            with cgutils.for_range_slice(builder, I64(0), count, I64(RUN)) as (first, _):
                run = {column: self._variable(SHORTS(None)) for column in columns}
                end = self._call("llvm.smin.i64", I64, builder.add(first, I64(RUN)), count)
                self._gather(run, matrix, starts, first, end, builder.add)
                for column, whole in sums.items():
                    widened = builder.sext(builder.load(run[column]), WORDS)
                    builder.store(builder.add(builder.load(whole), widened), whole)
            for column, whole in sums.items():
                real = builder.sitofp(builder.load(whole), FLOATS)
                self._add_to(total, column, builder.fmul(real, scales))

        self._for_each_tile(width, add)

    def round_sums(
        self, out: Any, first: Any, second: Any, limit: Any, unit: Any, width: Any
    ) -> None:
        builder = self.builder
        most, units = self._repeated(limit), self._repeated(unit)

        def round_vector(start: Any) -> None:
            total = builder.fadd(*(self._load(row, start, FLOATS) for row in (first, second)))
            self._store(self._rounded(builder.fmul(self._within(total, most), units)), out, start)

        self._for_each_vector(width, round_vector)

    def _combine_rows(self, out: Any, base: Any, plus: Any, minuses: list[Any], width: Any) -> None:
        def combine(start: Any) -> None:
            total = self.builder.add(*(self._load(row, start, SHORTS) for row in (base, plus)))
            for minus in minuses:
                total = self.builder.sub(total, self._load(minus, start, SHORTS))
            self._store(total, out, start)

        self._for_each_vector(width, combine)

    def _gather(
        self,
        totals: dict[Any, Any],
        matrix: Any,
        starts: Any,
        first: Any,
        end: Any,
        combine: Callable[[Any, Any], Any],
    ) -> None:
        """Combine a range of rows into the variable that `totals` has for each column."""
        builder = self.builder
        with cgutils.for_range(builder, end, start=first) as loop:
            row = self._row_start(starts, loop.index)
            for column, total in totals.items():
                part = self._load(matrix, builder.add(row, column), SHORTS)
                builder.store(combine(builder.load(total), part), total)

    def _folded(self, words: Any) -> Any:
        """Half as many lanes with the same sum, paired as a multiply-and-add instruction does."""
        if machine.description()[0].startswith("x86"):
            halves = range(0, LANES, 2), range(1, LANES, 2)
        else:
            halves = range(LANES // 2), range(LANES // 2, LANES)
        return self.builder.add(*(self._lanes(words, half) for half in halves))

    def _lanes(self, vector: Any, chosen: range) -> Any:
        indices = ir.VectorType(I32, len(chosen))(list(chosen))
        return self.builder.shuffle_vector(vector, vector, indices)

    def _repeated(self, number: Any, lanes: int = LANES) -> Any:
        first = self.builder.insert_element(ir.VectorType(number.type, lanes)(None), number, I32(0))
        return self.builder.shuffle_vector(first, first, ir.VectorType(I32, lanes)(None))

    def _within(self, floats: Any, most: Any) -> Any:
        builder, least = self.builder, self.builder.fneg(most)
        floats = builder.select(builder.fcmp_ordered("<", floats, most), floats, most)
        return builder.select(builder.fcmp_ordered(">", floats, least), floats, least)

    def _rounded(self, floats: Any) -> Any:
        whole = self._call(f"llvm.rint.v{LANES}f32", FLOATS, floats)
        return self.builder.trunc(self.builder.fptosi(whole, WORDS), SHORTS)

    def _clipped(self, vector: Any, least: Any, most: Any) -> Any:
        kind = vector.type
        raised = self._call(f"llvm.smax.v{kind.count}{kind.element}", kind, vector, least)
        return self._call(f"llvm.smin.v{kind.count}{kind.element}", kind, raised, most)

    def _sum(self, vector: Any) -> Any:
        kind = vector.type
        name = f"llvm.vector.reduce.add.v{kind.count}{kind.element}"
        return self._call(name, kind.element, vector)

    def _variable(self, value: Any) -> Any:
        return cgutils.alloca_once_value(self.builder, value)

    def _for_each_vector(self, width: Any, emit: Callable[[Any], None]) -> None:
        def emit_each(columns: list[Any]) -> None:
            for column in columns:
                emit(column)

        self._for_each_tile(width, emit_each)

    def _for_each_tile(self, width: Any, emit: Callable[[list[Any]], None]) -> None:
        """`emit` is given the columns of a tile's vectors, and then of each vector left over."""
        builder = self.builder
        tiled = builder.sub(width, builder.urem(width, I64(TILE * LANES)))
        for first, end, vectors in ((I64(0), tiled, TILE), (tiled, width, 1)):
            with cgutils.for_range_slice(builder, first, end, I64(vectors * LANES)) as (start, _):
                emit([builder.add(start, I64(number * LANES)) for number in range(vectors)])

    def _row_start(self, starts: Any, index: Any) -> Any:
        check_below(self.builder, index, self.len(starts))
        first = self.builder.bitcast(self.builder.extract_value(starts, 0), I32.as_pointer())
        return self.builder.sext(self.builder.load(self.builder.gep(first, [index])), I64)

    def _vector_address(self, row: Any, start: Any, vector: Any) -> Any:
        builder = self.builder
        self._require_length(row, builder.add(start, I64(vector.count)))
        first = builder.bitcast(builder.extract_value(row, 0), vector.element.as_pointer())
        untyped = builder.bitcast(builder.gep(first, [start], inbounds=True), POINTER)
        return builder.bitcast(untyped, vector.as_pointer())

    def _load(self, row: Any, start: Any, vector: Any) -> Any:
        return self.builder.load(self._vector_address(row, start, vector), align=1)

    def _store(self, value: Any, row: Any, start: Any) -> None:
        self.builder.store(value, self._vector_address(row, start, value.type), align=1)

    def _add_to(self, row: Any, start: Any, floats: Any) -> None:
        self._store(self.builder.fadd(self._load(row, start, FLOATS), floats), row, start)
