"""Labelled positions in about five bytes each: the moves that lead through them.

A walk is games from the starting position, one after another. From each position of a game, one
side line may branch off.
"""

from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from plywise.engine.board.conversion import load_board
from plywise.engine.board.legality import is_legal
from plywise.engine.board.making import make_move
from plywise.engine.board.moves import NO_MOVE, Move
from plywise.engine.board.pieces import WHITE
from plywise.engine.board.position import Position
from plywise.engine.jit import (
    I16,
    U16,
    Array,
    copy_struct,
    entry,
    inline,
    kernel,
    new,
    struct,
    wrap,
)
from plywise.engine.learning.samples import LOSS, SAMPLE, WIN, Sample, pack_position

NEW_GAME = NO_MOVE  # this step's score is the game's result for White
ASIDE = 2**15  # added to a move of a side line
UNLABELLED = -(2**15)


@struct
class Step:
    move: U16
    score: I16  # of the position reached, in centipawns for the side to move


STEP = np.dtype([("move", "<u2"), ("score", "<i2")])


@struct
class Walker:
    start: Position
    in_game: Position
    position: Position
    before: Position


def new_walker() -> Walker:
    walker = new(Walker)
    for position in (walker.start, walker.in_game, walker.position):
        load_board(position, chess.Board())
    return walker


@inline
def move_in(step: Step) -> Move:
    return step.move % ASIDE


@kernel
def follow(walker: Walker, step: Step) -> bool:
    """Move `walker.position` on. False if the move is illegal."""
    if step.move == NEW_GAME:
        copy_struct(walker.position, walker.start)
    else:
        copy_struct(walker.before, walker.position if step.move >= ASIDE else walker.in_game)
        if not is_legal(walker.before, move_in(step)):
            return False
        make_move(walker.before, move_in(step), walker.position)
    if step.move < ASIDE:
        copy_struct(walker.in_game, walker.position)
    return True


@inline
def is_labelled(step: Step) -> bool:
    return step.move != NEW_GAME and step.score != UNLABELLED


def samples_along(walk: NDArray[Any]) -> NDArray[Any] | None:
    """The walk's labelled positions, or None if it is not a walk."""
    labels = np.count_nonzero((walk["move"] != NEW_GAME) & (walk["score"] != UNLABELLED))
    samples = np.empty(labels, SAMPLE)
    return samples if _unpack(new_walker(), wrap(walk, Step), wrap(samples, Sample)) else None


@entry
def _unpack(walker: Walker, walk: Array[Step], samples: Array[Sample]) -> bool:
    count, game, for_white = 0, -1, 0
    for index in range(len(walk)):
        step = walk[index]
        if step.move == NEW_GAME:
            game, for_white = game + 1, step.score
        if game < 0 or not LOSS <= for_white <= WIN or not follow(walker, step):
            return False
        if is_labelled(step):
            sample = samples[count]
            pack_position(walker.position, sample)
            sample.score, sample.game = step.score, game
            sample.result = for_white if sample.turn == WHITE else -for_white
            count += 1
    return True
