"""Kernels: ordinary typed Python functions that Numba compiles to machine code.

A kernel takes and returns `int` (64 bits, signed), `float`, `bool`, structs and arrays. It may
use arithmetic, `if`, `while`, `for … in range`, `min`, `max`, `abs`, `int`, `float`, `bool`,
`len`, `math` functions, global constants, tables, other kernels (itself too), and the operations
exported here. Calls are positional. A kernel never allocates and never raises.

    SQUARES = table([n * n for n in range(10)])

    @struct
    class Tally:
        total: int
        seen: Array[U8] = array(10)     # stored inside the struct
        digits: Array[I16]              # points to memory that Python assigns

    @inline
    def square_of(digit: int) -> int:
        return SQUARES[digit]

    @entry
    def add_up(tally: Tally) -> int:
        for index in range(len(tally.digits)):
            tally.seen[tally.digits[index]] = 1
            tally.total += square_of(tally.digits[index])
        return tally.total

    tally = new(Tally)
    tally.digits = wrap(numpy.array([3, 4], numpy.int16))
    add_up(tally)

Python calls only entries. An entry is compiled on first use and cached on disk, and runs without
the GIL. `>>` keeps the sign, so bitboards and hashes use `shr`, `shl` and `mul`. Indices are
never negative, and are checked only under `NUMBA_BOUNDSCHECK=1`. `NUMBA_DISABLE_JIT=1` runs the
same source in the interpreter. Through a `Hook`, a kernel can call Python, or an entry that is
compiled apart from it.
"""

from plywise.engine.jit.entries import entry, is_loaded, load
from plywise.engine.jit.hooks import Hook, call_hook, hook_to_entry, hook_to_python
from plywise.engine.jit.kernels import inline, kernel
from plywise.engine.jit.memory import (
    F32,
    I8,
    I16,
    I32,
    U8,
    U16,
    U32,
    Array,
    Atomic,
    aligned_copy,
    array,
    grid,
    new,
    new_array,
    reference,
    struct,
    table,
    view,
    wrap,
)
from plywise.engine.jit.operations import (
    bit,
    copy_struct,
    lowest_bit,
    mul,
    popcount,
    prefetch,
    shl,
    shr,
    signed,
    single,
    skip,
    without_lowest_bit,
)

__all__ = [
    "F32",
    "I8",
    "I16",
    "I32",
    "U8",
    "U16",
    "U32",
    "Array",
    "Atomic",
    "Hook",
    "aligned_copy",
    "array",
    "bit",
    "call_hook",
    "copy_struct",
    "entry",
    "grid",
    "hook_to_entry",
    "hook_to_python",
    "inline",
    "is_loaded",
    "kernel",
    "load",
    "lowest_bit",
    "mul",
    "new",
    "new_array",
    "popcount",
    "prefetch",
    "reference",
    "shl",
    "shr",
    "signed",
    "single",
    "skip",
    "struct",
    "table",
    "view",
    "without_lowest_bit",
    "wrap",
]
