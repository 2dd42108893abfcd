"""A labelled position in 32 bytes."""

import numpy as np

from plywise.engine.board.making import clear_position, finish_setup, put_piece
from plywise.engine.board.pieces import Piece
from plywise.engine.board.position import Position, occupancy
from plywise.engine.board.squares import NO_SQUARE, Bitboard
from plywise.engine.jit import (
    I8,
    I16,
    U8,
    U32,
    Array,
    array,
    inline,
    kernel,
    lowest_bit,
    struct,
    without_lowest_bit,
)

MAX_PIECES = 32
PIECE_BITS = 4
PIECE_CODES = 1 << PIECE_BITS
MAX_LABEL = 3000  # centipawns; mates are stored as this

LOSS, DRAW, WIN = -1, 0, 1
# Whole games are held out, because a game's positions are too alike to test one on another.
GAMES_PER_HELD_OUT = 100


@struct
class Sample:
    occupied: Bitboard
    pieces: Array[U8] = array(MAX_PIECES // 2)  # in the order of their squares, two to a byte
    score: I16  # centipawns, for the side to move
    result: I8  # of the game, for the side to move
    turn: U8
    game: U32  # counted within the shard


SAMPLE = np.dtype(
    [
        ("occupied", "<u8"),
        ("pieces", "u1", MAX_PIECES // 2),
        ("score", "<i2"),
        ("result", "i1"),
        ("turn", "u1"),
        ("game", "<u4"),
    ]
)


@inline
def nth_piece(sample: Sample, index: int) -> Piece:
    return (sample.pieces[index // 2] >> index % 2 * PIECE_BITS) % PIECE_CODES


@kernel
def pack_position(position: Position, sample: Sample) -> None:
    sample.turn = position.turn
    sample.occupied = squares = occupancy(position)
    for index in range(len(sample.pieces)):
        sample.pieces[index] = 0
    index = 0
    while squares:
        piece = position.piece_on[lowest_bit(squares)]
        sample.pieces[index // 2] |= piece << index % 2 * PIECE_BITS
        index += 1
        squares = without_lowest_bit(squares)


@kernel
def unpack_position(sample: Sample, position: Position) -> None:
    clear_position(position, sample.turn)
    squares, index = sample.occupied, 0
    while squares:
        put_piece(position, nth_piece(sample, index), lowest_bit(squares))
        index += 1
        squares = without_lowest_bit(squares)
    finish_setup(position, 0, NO_SQUARE)
