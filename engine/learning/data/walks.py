"""Labelled positions in a few bytes each: the moves that lead through them.

A walk is games, one after another, as a series of 16-bit words. It can take moves back, so from
each position of a game it can go through a side line or a search's whole tree.
"""

from dataclasses import dataclass
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from plywise.engine.board.legality import is_legal
from plywise.engine.board.making import make_move, make_null_move
from plywise.engine.board.moves import NO_MOVE, Move
from plywise.engine.board.pieces import WHITE
from plywise.engine.board.position import Position
from plywise.engine.jit import (
    U16,
    Array,
    array,
    copy_struct,
    entry,
    inline,
    kernel,
    new,
    struct,
    wrap,
)
from plywise.engine.learning.data.recording import MAX_GAME_PLIES, positions_of
from plywise.engine.learning.data.samples import LOSS, MAX_LABEL, SAMPLE, WIN, Sample, pack_position
from plywise.engine.search.evaluator import MAX_PLY, Evaluator

DEEPEST = MAX_GAME_PLIES + MAX_PLY
# The first word of each kind. Those below LABEL are moves, with NO_MOVE for a pass.
LABEL = 2**15
LABELS, LABEL_RETREATS = 2 * MAX_LABEL + 1, 5  # a label may take back up to four moves after it
RETREAT = LABEL + LABELS * LABEL_RETREATS  # plus the moves to take back
NEW_GAME = 2**16 - 2  # plus White's result


@dataclass(frozen=True)
class Walk:
    words: NDArray[np.uint16]
    starts: list[str]  # a FEN for each game


@struct
class Reader:
    starts: Array[Position]
    games: int
    result_for_white: int
    ply: int
    line: Array[Position] = array(DEEPEST + 1)


@struct
class Writer:
    words: Array[U16]
    length: int
    labels_wanted: int
    plies_aside: int  # from the game's position, along `line`
    line: Array[Move] = array(MAX_PLY)


def reader_of(walk: Walk) -> Reader:
    reader = new(Reader)
    reader.starts = positions_of(walk.starts)
    return reader


@inline
def is_label(word: int) -> bool:
    return LABEL <= word < RETREAT


@kernel
def follow(reader: Reader, word: int) -> bool:
    """False if the word is impossible here. A label is of the position before it is followed."""
    if word >= NEW_GAME + LOSS:
        if reader.games == len(reader.starts):
            return False
        copy_struct(reader.line[0], reader.starts[reader.games])
        reader.games, reader.ply, reader.result_for_white = reader.games + 1, 0, word - NEW_GAME
        return True
    if reader.games == 0:
        return False
    if word >= LABEL:
        reader.ply -= (word - LABEL) // LABELS if is_label(word) else word - RETREAT
        return reader.ply >= 0
    position = reader.line[reader.ply]
    is_possible = position.checkers == 0 if word == NO_MOVE else is_legal(position, word)
    if reader.ply == DEEPEST or not is_possible:
        return False
    reader.ply += 1
    if word == NO_MOVE:
        make_null_move(position, reader.line[reader.ply])
    else:
        make_move(position, word, reader.line[reader.ply])
    return True


@inline
def write(writer: Writer, word: int) -> None:
    writer.words[writer.length] = word
    writer.length += 1


@kernel
def write_game_move(writer: Writer, move: Move) -> None:
    _retreat_to(writer, 0)
    write(writer, move)


@kernel
def write_label(writer: Writer, evaluator: Evaluator, ply: int) -> None:
    """Go from the game's position to the evaluator's at `ply`, and label that 0 for now."""
    if writer.labels_wanted == 0 or writer.length + MAX_PLY + DEEPEST > len(writer.words):
        return
    shared = 0
    while shared < min(ply, writer.plies_aside):
        if writer.line[shared] != evaluator.steps[shared + 1].move:
            break
        shared += 1
    _retreat_to(writer, shared)
    for step in range(shared, ply):
        writer.line[step] = evaluator.steps[step + 1].move
        write(writer, writer.line[step])
    write(writer, LABEL + MAX_LABEL)
    writer.plies_aside, writer.labels_wanted = ply, writer.labels_wanted - 1


@inline
def _retreat_to(writer: Writer, ply: int) -> None:
    """While the walk is off the game's line, its last word is a label."""
    plies, writer.plies_aside = writer.plies_aside - ply, ply
    if plies < LABEL_RETREATS:
        writer.words[writer.length - 1] += plies * LABELS
    else:
        write(writer, RETREAT + plies)


def samples_along(walk: Walk) -> NDArray[Any] | None:
    """The walk's labelled positions, or None if it is not a walk."""
    samples = np.empty(np.count_nonzero((walk.words >= LABEL) & (walk.words < RETREAT)), SAMPLE)
    return samples if _unpack(reader_of(walk), wrap(walk.words), wrap(samples, Sample)) else None


@entry
def _unpack(reader: Reader, words: Array[U16], samples: Array[Sample]) -> bool:
    count = 0
    for index in range(len(words)):
        word, position = words[index], reader.line[reader.ply]
        if not follow(reader, word):
            return False
        if is_label(word):
            sample, for_white = samples[count], reader.result_for_white
            pack_position(position, sample)
            sample.score, sample.game = (word - LABEL) % LABELS - MAX_LABEL, reader.games - 1
            sample.result = for_white if sample.turn == WHITE else -for_white
            count += 1
    return True


FIRST_VERSION_STEP = np.dtype([("move", "<u2"), ("score", "<i2")])
ASIDE, UNLABELLED = 2**15, -(2**15)


def from_first_version(steps: NDArray[Any]) -> Walk:
    """There a step was a move and its label, and a side line's moves had `ASIDE` added."""
    moves, scores = steps["move"].astype(int), steps["score"].astype(int)
    is_start, is_aside = moves == NO_MOVE, moves >= ASIDE
    if ((scores[is_start] < LOSS) | (scores[is_start] > WIN)).any():
        raise ValueError("a game has no possible result")
    numbers = np.arange(len(steps))
    plies_aside = numbers - np.maximum.accumulate(np.where(is_aside, 0, numbers))
    retreats = np.roll(plies_aside, 1) * ~(is_aside | is_start)
    words = [
        RETREAT + retreats.clip(0, DEEPEST + 1),
        np.where(is_start, NEW_GAME + scores, moves % ASIDE),
        LABEL + MAX_LABEL + scores.clip(-MAX_LABEL, MAX_LABEL),
    ]
    are_written = [retreats > 0, np.ones_like(is_start), ~is_start & (scores != UNLABELLED)]
    in_order = np.column_stack(words)[np.column_stack(are_written)]
    return Walk(in_order.astype(np.uint16), [chess.STARTING_FEN] * int(is_start.sum()))
