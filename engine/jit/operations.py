"""Machine operations that Python lacks. Each has a twin of its name in `codegen.emitters`."""

import ctypes
from typing import Any, TypeVar, cast

import numpy as np

from plywise.engine.jit.kernels import operation
from plywise.engine.jit.memory import Array

T = TypeVar("T")

WORD = 2**64
SIGN = 2**63


def signed(value: int) -> int:
    """The low 64 bits as a kernel's signed integer. For constants and Python callers."""
    return (value + SIGN) % WORD - SIGN


def single(value: float) -> float:
    """A constant that keeps a kernel's arithmetic in 32 bits, where a literal would widen it."""
    return cast(float, np.float32(value))


@operation
def popcount(bits: int) -> int:
    return (bits % WORD).bit_count()


@operation
def lowest_bit(bits: int) -> int:
    """The index of the lowest set bit, of which there must be one."""
    return (bits & -bits).bit_length() - 1


@operation
def without_lowest_bit(bits: int) -> int:
    return signed(bits & (bits - 1))


@operation
def bit(index: int) -> int:
    return signed(1 << index)


@operation
def shl(bits: int, count: int) -> int:
    """Shift left by 0 to 63, dropping what passes bit 63."""
    return signed(bits << count)


@operation
def shr(bits: int, count: int) -> int:
    """Shift right by 0 to 63, filling with zeros."""
    return signed((bits % WORD) >> count)


@operation
def mul(left: int, right: int) -> int:
    """Multiply, keeping the low 64 bits."""
    return signed(left * right)


@operation
def prefetch(items: Array[T], index: int) -> None:
    """Start fetching an item into the processor's cache."""


@operation
def skip(items: Array[T], count: int) -> Array[T]:
    """The same memory without its first `count` items."""
    whole: Any = items
    rest = whole._type_ * (len(whole) - count)
    return cast(Array[T], rest.from_buffer(whole, count * ctypes.sizeof(whole._type_)))


@operation
def copy_struct(target: T, source: T) -> None:
    original: Any = source
    ctypes.memmove(ctypes.byref(cast(Any, target)), ctypes.byref(original), ctypes.sizeof(original))
