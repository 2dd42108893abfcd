"""Structs, arrays and tables: ctypes memory that Python and kernels read with the same syntax."""

import ctypes
import functools
import hashlib
import inspect
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Protocol, TypeVar, cast, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

# Narrow integers are a matter of storage only: every load widens to 64 bits.
I8 = Annotated[int, ctypes.c_int8]
I16 = Annotated[int, ctypes.c_int16]
I32 = Annotated[int, ctypes.c_int32]
U8 = Annotated[int, ctypes.c_uint8]
U16 = Annotated[int, ctypes.c_uint16]
U32 = Annotated[int, ctypes.c_uint32]
F32 = Annotated[float, ctypes.c_float]
# A field that another thread changes: a kernel reads it afresh every time.
Atomic = Annotated[int, ctypes.c_int64, "atomic"]

CACHE_LINE, HUGE_PAGE = 64, 2**21
TABLES: dict[str, Any] = {}  # by symbol, for linking


class Array(Protocol[T]):
    """A row of numbers, structs or rows."""

    def __getitem__(self, index: int, /) -> T: ...
    def __setitem__(self, index: int, value: T, /) -> None: ...
    def __len__(self) -> int: ...


class Span(ctypes.Structure):
    """How a struct points to an array that lies elsewhere."""

    _fields_ = (("address", ctypes.c_void_p), ("length", ctypes.c_int64))


@dataclass(frozen=True)
class Field:
    """A struct's field. `storage` is "inside", "atomic", "reference" or "span"."""

    offset: int
    storage: str
    ctype: Any  # of the value, or of a span's items


_REFERENCE = object()


def array(*shape: int) -> Any:
    """Declare that an `Array` field is stored inside its struct, with this shape."""
    return shape


def reference() -> Any:
    """Declare that a struct field points to a struct that Python assigns."""
    return _REFERENCE


def ctype_of(hint: Any, shape: tuple[int, ...] = ()) -> Any:
    """The ctypes type that stores an annotation."""
    if shape:
        return ctype_of(item_of(hint), shape[1:]) * shape[0]
    if get_origin(hint) is Annotated:
        return get_args(hint)[1]
    return {int: ctypes.c_int64, float: ctypes.c_double, bool: ctypes.c_bool}.get(hint, hint)


def item_of(hint: Any) -> Any:
    """The item annotation of `Array[item]`, or None for any other annotation."""
    return get_args(hint)[0] if get_origin(hint) is Array else None


def struct(cls: type[T]) -> type[T]:
    """Lay out an annotated class as a C struct. Kernels pass it by address."""
    stored, pointers, kinds = [], {}, {}
    for name, hint in inspect.get_annotations(cls).items():
        declared = vars(cls).get(name, ())
        if declared is _REFERENCE:
            kinds[name] = (f"_{name}", "reference", hint)
            stored.append((f"_{name}", ctypes.c_void_p))
            pointers[name] = _pointer_property(name, ctypes.addressof)
        elif item_of(hint) and not declared:
            kinds[name] = (f"_{name}", "span", ctype_of(item_of(hint)))
            stored.append((f"_{name}", cast(Any, Span)))
            pointers[name] = _pointer_property(name, _span_of(kinds[name][2]))
        else:
            kinds[name] = (name, "atomic" if hint == Atomic else "inside", ctype_of(hint, declared))
            stored.append((name, kinds[name][2]))
    identity = {"__module__": cls.__module__, "__doc__": cls.__doc__}
    result: Any = type(
        cls.__name__, (ctypes.Structure,), {"_fields_": stored, **identity, **pointers}
    )
    result._layout_by_name = {
        name: Field(getattr(result, slot).offset, storage, ctype)
        for name, (slot, storage, ctype) in kinds.items()
    }
    return cast(type[T], result)


def fields_of(struct_type: Any) -> dict[str, Field]:
    return cast(dict[str, Field], struct_type._layout_by_name)


def span_of(items: Any, item_type: Any) -> Span:
    if items._type_ is not item_type:
        raise TypeError(f"expected an array of {item_type.__name__}, not {type(items).__name__}")
    return Span(ctypes.addressof(items), len(items))


def _span_of(item_type: Any) -> Any:
    return lambda items: span_of(items, item_type)


def _pointer_property(name: str, encode: Any) -> property:
    """A field that points. The whole allocation keeps the target alive, whichever part points."""

    def targets_of(holder: Any) -> dict[tuple[int, str], Any]:
        while isinstance(holder._b_base_, ctypes.Structure | ctypes.Array):
            holder = holder._b_base_
        return cast(dict[tuple[int, str], Any], vars(holder).setdefault("_targets", {}))

    def assign(holder: Any, target: Any) -> None:
        setattr(holder, f"_{name}", encode(target))
        targets_of(holder)[ctypes.addressof(holder), name] = target

    return property(lambda holder: targets_of(holder)[ctypes.addressof(holder), name], assign)


def new(cls: type[T]) -> T:
    """A zeroed struct that starts on a cache line."""
    return cast(T, _allocate(cls))


def new_array(item: type[T], length: int) -> Array[T]:
    """A zeroed array that starts on a cache line."""
    return cast(Array[T], _allocate(ctype_of(item) * length))


def _allocate(ctype: Any) -> Any:
    # NumPy asks for huge pages from 4 MB on, and gets those that lie wholly inside the array.
    size = ctypes.sizeof(ctype)
    alignment = HUGE_PAGE if size >= HUGE_PAGE else CACHE_LINE
    raw = np.zeros(size + -size % alignment + alignment, np.uint8)
    return ctype.from_buffer(raw, -raw.ctypes.data % alignment)


def wrap(values: NDArray[Any], item: Any = None) -> Array[Any]:
    """A contiguous NumPy array's memory as a flat `Array` of its own items, or of `item`."""
    if not values.flags.c_contiguous:
        raise ValueError("the array is not contiguous")
    ctype = ctype_of(item) if item else np.ctypeslib.as_ctypes_type(values.dtype)
    items = (ctype * (values.nbytes // ctypes.sizeof(ctype))).from_address(values.ctypes.data)
    items._owner = values
    return cast(Array[Any], items)


def aligned_copy(values: NDArray[Any]) -> Array[Any]:
    """A flat copy that starts on a cache line, where SIMD loads are fastest."""
    items = _allocate(np.ctypeslib.as_ctypes_type(values.dtype) * values.size)
    view(items)[:] = values.ravel()
    return cast(Array[Any], items)


@functools.cache  # NumPy is slow to translate a ctypes type
def _dtype_of(ctype: Any) -> Any:
    return np.dtype(ctype)


def view(memory: Any) -> NDArray[Any]:
    """The memory of an array of numbers as NumPy sees it; the bytes of anything else."""
    ctype: Any = type(memory)
    shape = []
    while issubclass(ctype, ctypes.Array):
        shape.append(ctype._length_)
        ctype = ctype._type_
    if issubclass(ctype, ctypes.Structure):
        return np.frombuffer(memory, np.uint8)
    return np.frombuffer(memory, _dtype_of(ctype)).reshape(shape)


def table(values: Iterable[int], item: Any = int) -> Array[int]:
    """A constant array that kernels read as a global."""
    return _constant(list(values), item)


def grid(rows: Iterable[Iterable[int]], item: Any = int) -> Array[Array[int]]:
    """A `table` of two dimensions."""
    return _constant([list(row) for row in rows], item)


def _constant(values: Any, item: Any) -> Array[Any]:
    ctype = ctype_of(item)
    if item is int:
        # Bitboards and hash keys may be given unsigned.
        values = (np.array(values, object) % 2**64).astype(np.uint64).view(np.int64)
    numbers = np.array(values, ctype)
    for length in reversed(numbers.shape):
        ctype = ctype * length
    # Naming a table by its contents means that cached code can never meet a changed table.
    contents = f"{numbers.dtype}{numbers.shape}".encode() + numbers.tobytes()
    symbol = f"plywise_table_{hashlib.sha256(contents).hexdigest()[:16]}"
    if symbol not in TABLES:
        TABLES[symbol] = _allocate(ctype)
        TABLES[symbol].symbol = symbol
        view(TABLES[symbol])[...] = numbers
    return cast(Array[Any], TABLES[symbol])
