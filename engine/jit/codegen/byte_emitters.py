"""LLVM IR for the operations in `byte_vectors`."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from plywise.engine.jit import machine
from plywise.engine.jit.byte_vectors import (
    BLOCK,
    BYTE_CEILING,
    MOST_SPARSE_INPUTS,
    OUTPUTS,
    SET_BITS,
    SQUARE_SHIFT,
)
from plywise.engine.jit.codegen.pointers import I32, I64, table_address
from plywise.engine.jit.codegen.vector_emitters import I16, SHORTS, VectorEmitter
from plywise.engine.jit.vectors import LANES

I8 = ir.IntType(8)
BYTES = ir.VectorType(I8, LANES)
BLOCKS = ir.VectorType(I8, BLOCK * OUTPUTS)
SUMS = ir.VectorType(I32, OUTPUTS)
PLACES = ir.VectorType(I16, I8.width)
CHAINS = 4  # sums that are kept apart, so that no product waits for the one before
AVX2_BYTES, NEON_BYTES = 32, 16


class ByteEmitter(VectorEmitter):
    def add_products(self, out: Any, base: Any, inputs: Any, weights: Any, count: Any) -> None:
        self._require_length(inputs, count)
        blocks = self.builder.udiv(count, I64(BLOCK))
        self._add_blocks(out, base, inputs, weights, blocks, lambda number: number)

    def add_sparse_products(
        self, out: Any, base: Any, inputs: Any, weights: Any, count: Any
    ) -> None:
        builder = self.builder
        places, listed = self._nonzero_blocks(inputs, count)

        def block_at(number: Any) -> Any:
            return builder.zext(builder.load(builder.gep(places, [number])), I64)

        self._add_blocks(out, base, inputs, weights, listed, block_at)

    def squared_clipped_bytes(self, out: Any, values: Any, ceiling: Any, width: Any) -> None:
        builder = self.builder
        ceilings = self._repeated(builder.trunc(ceiling, I16))

        def square(start: Any) -> None:
            value = self._clipped(self._load(values, start, SHORTS), SHORTS(None), ceilings)
            squares = builder.lshr(builder.mul(value, value), SHORTS(SQUARE_SHIFT))
            self._store(builder.trunc(squares, BYTES), out, start)

        self._for_each_vector(width, square)

    def clipped_products(self, out: Any, first: Any, second: Any, width: Any) -> None:
        builder = self.builder

        def multiply(start: Any) -> None:
            left, right = (
                self._clipped(self._load(row, start, SHORTS), SHORTS(None), SHORTS(BYTE_CEILING))
                for row in (first, second)
            )
            product = builder.udiv(builder.mul(left, right), SHORTS(BYTE_CEILING + 1))
            self._store(builder.trunc(product, BYTES), out, start)

        self._for_each_vector(width, multiply)

    def _nonzero_blocks(self, inputs: Any, count: Any) -> tuple[Any, Any]:
        """A list of their numbers, made without a branch, and its length."""
        builder = self.builder
        places = cgutils.alloca_once(builder, I16, MOST_SPARSE_INPUTS // BLOCK + PLACES.count)
        listed, first = self._variable(I64(0)), self._variable(PLACES(None))
        set_bits = ir.VectorType(I8, PLACES.count)
        table = builder.bitcast(table_address(builder, SET_BITS), set_bits.as_pointer())
        with cgutils.for_range_slice(builder, I64(0), count, I64(BLOCKS.count)) as (start, _):
            blocks = builder.bitcast(self._load(inputs, start, BLOCKS), SUMS)
            mask = builder.bitcast(builder.icmp_signed("!=", blocks, SUMS(None)), I16)
            for shift in (0, I8.width):
                byte = builder.zext(builder.trunc(builder.lshr(mask, I16(shift)), I8), I64)
                found = builder.zext(builder.load(builder.gep(table, [byte]), align=1), PLACES)
                end = builder.gep(places, [builder.load(listed)])
                numbers = builder.add(found, builder.load(first))
                builder.store(numbers, builder.bitcast(end, PLACES.as_pointer()), align=1)
                builder.store(builder.add(builder.load(listed), builder.ctpop(byte)), listed)
                builder.store(builder.add(builder.load(first), PLACES(PLACES.count)), first)
        return places, builder.load(listed)

    def _add_blocks(
        self,
        out: Any,
        base: Any,
        inputs: Any,
        weights: Any,
        count: Any,
        block_at: Callable[[Any], Any],
    ) -> None:
        builder = self.builder
        chains = [self._variable(self._load(base, I64(0), SUMS))]
        chains += [self._variable(SUMS(None)) for _ in range(CHAINS - 1)]
        even = builder.sub(count, builder.urem(count, I64(CHAINS)))
        for first, end, used in ((I64(0), even, chains), (even, count, chains[:1])):
            with cgutils.for_range_slice(builder, first, end, I64(len(used))) as (number, _):
                for offset, chain in enumerate(used):
                    block = block_at(builder.add(number, I64(offset)))
                    one = self._load(inputs, builder.mul(block, I64(BLOCK)), ir.VectorType(I8, 4))
                    word = builder.bitcast(one, I32)
                    values = builder.bitcast(self._repeated(word, OUTPUTS), BLOCKS)
                    factors = self._load(weights, builder.mul(block, I64(BLOCKS.count)), BLOCKS)
                    builder.store(self._dot(builder.load(chain), values, factors), chain)
        total = builder.load(chains[0])
        for chain in chains[1:]:
            total = builder.add(total, builder.load(chain))
        self._store(total, out, I64(0))

    def _dot(self, sums: Any, values: Any, weights: Any) -> Any:
        """Each sum gains four products. LLVM does not find the instructions for that itself."""
        builder, features = self.builder, machine.description()[2].split(",")
        if "+avx512vnni" in features:
            return self._call("llvm.x86.avx512.vpdpbusd.512", SUMS, sums, values, weights)
        if "+avx2" in features:
            return self._in_parts(AVX2_BYTES, self._dot_by_avx2, sums, values, weights)
        if "+dotprod" in features:
            return self._in_parts(NEON_BYTES, self._dot_by_neon, sums, values, weights)
        shorts = ir.VectorType(I16, BLOCKS.count)
        products = builder.mul(builder.zext(values, shorts), builder.sext(weights, shorts))
        pairs = builder.add(*(self._lanes(products, range(at, BLOCKS.count, 2)) for at in range(2)))
        for start in range(2):
            sums = builder.add(sums, builder.sext(self._lanes(pairs, range(start, LANES, 2)), SUMS))
        return sums

    def _dot_by_avx2(self, sums: Any, values: Any, weights: Any) -> Any:
        shorts = ir.VectorType(I16, AVX2_BYTES // 2)
        pairs = self._call("llvm.x86.avx2.pmadd.ub.sw", shorts, values, weights)
        fours = self._call("llvm.x86.avx2.pmadd.wd", sums.type, pairs, shorts(1))
        return self.builder.add(sums, fours)

    def _dot_by_neon(self, sums: Any, values: Any, weights: Any) -> Any:
        return self._call("llvm.aarch64.neon.sdot.v4i32.v16i8", sums.type, sums, values, weights)

    def _in_parts(
        self, size: int, dot: Callable[[Any, Any, Any], Any], sums: Any, values: Any, weights: Any
    ) -> Any:
        """`dot` is given `size` bytes at a time, and its results are joined."""
        parts = []
        for start in range(0, BLOCKS.count, size):
            lanes = range(start, start + size)
            total = self._lanes(sums, range(lanes.start // BLOCK, lanes.stop // BLOCK))
            parts.append(dot(total, self._lanes(values, lanes), self._lanes(weights, lanes)))
        while len(parts) > 1:
            left, right, *parts = parts
            both = range(2 * left.type.count)
            order = ir.VectorType(I32, len(both))(list(both))
            parts.append(self.builder.shuffle_vector(left, right, order))
        return parts[0]
