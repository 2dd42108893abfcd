"""The envelope of every binary file of ours: a kind, a version, details, arrays, a checksum."""

import json
import math
import mmap
import operator
import re
import struct
import sys
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from plywise.engine.errors import FileError
from plywise.engine.storage.atomic import write_atomically

MAGIC = b"PLYWISE\0"
# Magic, header length, body length, and the CRC-32 of header and body.
PREFIX = struct.Struct("<8sIQI")
CHUNK = 2**18  # bytes of a mapped file that are checked at a time
MOST_INFLATED = 2**28  # bytes; a larger body is stored as it is
WRONG_CONTENTS = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)
"""What using details or arrays of the wrong form raises."""


class DamagedError(FileError):
    """A file of ours is cut short, or fails its checksum."""


@dataclass(frozen=True)
class Contents:
    """What a file holds. The arrays are read-only."""

    kind: str
    version: int
    details: dict[str, Any]
    arrays: dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Format:
    """One kind of file, at the newest version that this release writes and reads."""

    kind: str
    version: int
    compressed: bool = False

    def write(
        self, path: Path, details: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
    ) -> None:
        """Write atomically. `details` is anything that JSON can hold."""
        layout = {name: [array.dtype.str, array.shape] for name, array in arrays.items()}
        compressed = self.compressed and _size_of(layout) <= MOST_INFLATED
        identity = {"kind": self.kind, "version": self.version, "compressed": compressed}
        header = json.dumps({**identity, "details": dict(details), "arrays": layout}).encode()
        body = b"".join(array.tobytes() for array in arrays.values())
        if compressed:
            body = zlib.compress(body)
        checksum = zlib.crc32(body, zlib.crc32(header))
        write_atomically(path, PREFIX.pack(MAGIC, len(header), len(body), checksum) + header + body)

    def read(self, path: Path, *, mapped: bool = False) -> Contents:
        """Read a file of this kind, or raise `FileError` with the cause.

        A `mapped` file is checked in full too, but then takes memory only where it is used, and
        shares that with other processes.
        """
        return read_any(path, self, mapped=mapped)


def read_any(path: Path, *formats: Format, mapped: bool = False) -> Contents:
    """Read a file that may be of any of `formats`."""
    wanted = " or ".join(each.kind for each in formats)
    header_text, body = _checked_parts(path, wanted, mapped)
    try:
        header = json.loads(header_text)
        kind, version = header["kind"], header["version"]
        known = next((each for each in formats if each.kind == kind), None)
        if not known:
            raise FileError(f"{path} is not a {wanted} file: its kind is {kind!r:.100}")
        if version > known.version:
            raise FileError(
                f"{path} has {kind} format {version}, and this release reads up to {known.version}"
            )
        size = _size_of(header["arrays"])
        if header["compressed"]:
            if not known.compressed or size > MOST_INFLATED:
                raise FileError(f"{path} is damaged: it would inflate as no {kind} file does")
            body = memoryview(zlib.decompressobj().decompress(body, size + 1))
        if len(body) != size:
            raise ValueError
        arrays = _unpack(header["arrays"], body)
        return Contents(kind, version, dict(header["details"]), arrays)
    except (*WRONG_CONTENTS, zlib.error) as error:
        raise FileError(f"{path} is damaged: its header does not describe it") from error


def stated_kind(start: bytes) -> str | None:
    """The kind that a file with these first bytes claims, if it is in our envelope."""
    found = re.match(rb'\{"kind": "([ -!#-~]+)"', start[PREFIX.size :])
    return found[1].decode() if found and start.startswith(MAGIC) else None


def release_pages(array: NDArray[Any]) -> None:
    """Let go of the memory that reading a mapped array has taken. The array stays usable."""
    owner: Any = array
    while isinstance(owner, np.ndarray | memoryview):
        owner = owner.obj if isinstance(owner, memoryview) else owner.base
    if isinstance(owner, mmap.mmap) and sys.platform != "win32":  # Windows trims by itself
        owner.madvise(mmap.MADV_DONTNEED)


def _checked_parts(path: Path, wanted: str, mapped: bool) -> tuple[bytes, memoryview]:
    try:
        with path.open("rb") as file:
            prefix = file.read(PREFIX.size)
            if not prefix or not MAGIC.startswith(prefix[: len(MAGIC)]):
                raise FileError(f"{path} is not a Plywise {wanted} file")
            if len(prefix) < PREFIX.size:
                raise DamagedError(f"{path} is truncated")
            _, header_size, body_size, checksum = PREFIX.unpack(prefix)
            expected, actual = PREFIX.size + header_size + body_size, path.stat().st_size
            if actual < expected:
                raise DamagedError(f"{path} is truncated: it has {actual} of {expected} bytes")
            header = file.read(header_size)
            body, found = _rest_of(file, body_size, zlib.crc32(header), mapped)
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror or error}") from error
    if actual > expected or found != checksum:
        raise DamagedError(f"{path} is damaged: its checksum does not match")
    return header, body


def _rest_of(file: BinaryIO, size: int, checksum: int, mapped: bool) -> tuple[memoryview, int]:
    """The body, and the checksum continued over it."""
    if not mapped:
        body = memoryview(file.read(size))
        return body, zlib.crc32(body, checksum)
    start = file.tell()
    # Reading through the map would make every page resident.
    for _ in range(0, size, CHUNK):
        checksum = zlib.crc32(file.read(CHUNK), checksum)
    # Last, because on Windows mapping a file rewinds it.
    return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))[start:], checksum


def _size_of(layout: Mapping[str, Any]) -> int:
    size = 0
    for item, shape in layout.values():
        if (
            not re.fullmatch(r"[<>|][biufSUV]\d+", item)
            or min(map(operator.index, [0, *shape])) < 0
        ):
            raise ValueError
        size += np.dtype(item).itemsize * math.prod(shape)
    return size


def _unpack(layout: Mapping[str, Any], body: memoryview) -> dict[str, NDArray[Any]]:
    arrays, offset = {}, 0
    for name, (item, shape) in layout.items():
        arrays[name] = np.frombuffer(body, item, math.prod(shape), offset).reshape(shape)
        offset += arrays[name].nbytes
    return arrays
