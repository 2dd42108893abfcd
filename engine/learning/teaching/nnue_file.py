"""Reading a Stockfish 17.1 network file.

It holds a version, a description, the first layer in three compressed blocks, and then the heads.
"""

import functools
import hashlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.errors import FileError
from plywise.engine.evaluation.dense_layers import Layer, fill_layer
from plywise.engine.jit import I16, I32, U8, Array, entry, new, new_array, view, wrap
from plywise.engine.learning.teaching.nnue import (
    FEATURES,
    FIRST_OUTPUTS,
    HEADS,
    SECOND_INPUTS,
    SECOND_OUTPUTS,
    WIDTHS,
    Nnue,
)

VERSION = 0x7AF32F20
DIGITS_IN_A_NAME = 12  # of its digest, as in nn-1c0000000000.nnue
LARGEST_FILE = 2**28
BLOCK_MARK = b"COMPRESSED_LEB128"
# A number is stored in digits of base 128, lowest first. All but the last have 128 added.
BASE, MOST_DIGITS = 128, 5
PIECE_OF_BLOCK = 2**20  # numbers that are decoded at a time


def digest_of(path: Path) -> str:
    """The SHA-256 by which Stockfish names its networks."""
    return hashlib.sha256(_contents(path)).hexdigest()


@functools.lru_cache(maxsize=1)  # a worker makes many shards with one teacher
def read_nnue(path: Path, digest: str) -> Nnue:
    """Read the network that has this digest, or raise `FileError` with the cause."""
    contents = _contents(path)
    if hashlib.sha256(contents).hexdigest() != digest:
        raise FileError(f"{path} is not the network that this run began with")
    try:
        return _network(_Reader(contents))
    except ValueError as error:
        raise FileError(f"{path} is not a Stockfish 17.1 network: {error}") from error


def _contents(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(LARGEST_FILE)
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror or error}") from error


class _Reader:
    def __init__(self, contents: bytes) -> None:
        self.rest: NDArray[Any] = np.frombuffer(contents, np.uint8)

    def take(self, item: str, count: int) -> NDArray[Any]:
        size = np.dtype(item).itemsize * count
        if size > len(self.rest):
            raise ValueError("it ends too soon")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken.view(item)

    def word(self) -> int:
        return int(self.take("<u4", 1)[0])

    def block(self) -> NDArray[Any]:
        if self.take("u1", len(BLOCK_MARK)).tobytes() != BLOCK_MARK:
            raise ValueError("its first layer is not compressed as theirs is")
        return self.take("u1", self.word())


def _network(reader: _Reader) -> Nnue:
    if (version := reader.word()) != VERSION:
        raise ValueError(f"its version is {version:#010x}, not {VERSION:#010x}")
    reader.word()  # hashes of the design say nothing that the sizes do not
    reader.take("u1", reader.word())
    reader.word()
    network, biases = new(Nnue), reader.block()
    network.width = width = int(np.count_nonzero(biases < BASE))
    if width not in WIDTHS:
        raise ValueError(f"its width is {width}, not {' or '.join(map(str, WIDTHS))}")
    network.biases = _decoded(biases, I16, width)
    network.weights = _decoded(reader.block(), I16, FEATURES * width)
    network.material = _decoded(reader.block(), I32, FEATURES * HEADS)
    for number in range(HEADS):
        head = network.heads[number]
        reader.word()
        _read_layer(reader, head.first, FIRST_OUTPUTS, width)
        _read_layer(reader, head.second, SECOND_OUTPUTS, SECOND_INPUTS)
        _read_layer(reader, head.third, 1, SECOND_OUTPUTS)
    if len(reader.rest):
        raise ValueError("its later layers are larger than theirs")
    return network


def _read_layer(reader: _Reader, layer: Layer, outputs: int, inputs: int) -> None:
    biases = reader.take("<i4", outputs)
    fill_layer(layer, reader.take("i1", outputs * inputs).reshape(outputs, inputs), biases)


def _decoded(block: NDArray[Any], item: Any, count: int) -> Array[Any]:
    numbers = new_array(item, count)
    for first in range(0, count, PIECE_OF_BLOCK):
        piece = np.empty(min(PIECE_OF_BLOCK, count - first), np.int32)
        if not (used := _decode(wrap(block), wrap(piece))):
            raise ValueError(f"its first layer has fewer than {FEATURES:,} features")
        view(numbers)[first : first + len(piece)], block = piece, block[used:]
    if len(block):
        raise ValueError(f"its first layer has more than {FEATURES:,} features")
    return numbers


@entry
def _decode(digits: Array[U8], numbers: Array[I32]) -> int:
    """Fill `numbers` from signed LEB128. Returns the bytes used, or 0 if there are too few."""
    used = 0
    for index in range(len(numbers)):
        number, place = 0, 1
        for _ in range(MOST_DIGITS):
            if used == len(digits):
                return 0
            digit = digits[used]
            number += digit % BASE * place
            used, place = used + 1, place * BASE
            if digit < BASE:
                break
        numbers[index] = number - place if 2 * number >= place else number
    return used
