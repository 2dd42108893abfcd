"""Training games: random openings, adjudication, and the samples that the games leave."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.board.conversion import load_playable
from plywise.engine.board.generation import generate_legal_moves
from plywise.engine.board.making import make_move
from plywise.engine.board.moves import Move, MoveList
from plywise.engine.board.pieces import WHITE
from plywise.engine.board.position import FIFTY_MOVES, Position, has_insufficient_material
from plywise.engine.errors import PositionError
from plywise.engine.jit import (
    Array,
    array,
    copy_struct,
    entry,
    inline,
    kernel,
    new,
    new_array,
    signed,
    struct,
    wrap,
)
from plywise.engine.jit.random import Random, happens, random_below
from plywise.engine.learning.data.samples import (
    DRAW,
    LOSS,
    MAX_LABEL,
    MAX_PIECES,
    SAMPLE,
    WIN,
    Sample,
    pack_position,
)
from plywise.engine.rules import read_fen

MAX_GAME_PLIES = 300
FEWEST_RANDOM_PLIES = 2
# A game is won once the score has passed this for some plies, and drawn once it stays near zero.
DECISIVE_SCORE, DECISIVE_PLIES = 420, 4
LEVEL_SCORE, LEVEL_PLIES, EARLIEST_DRAW = 10, 12, 80
# Some games go on far longer, to teach how a win is finished.
PLAYED_OUT_SHARE, CRUSHING_SCORE = 0.1, 1000


@struct
class Recorder:
    openings: Array[Position]
    opening: int  # the index of the game's
    position: Position
    scratch: Position
    legal: MoveList
    random: Random
    random_plies: int
    exploration: float

    is_playing: bool
    ply: int
    keys: Array[int] = array(MAX_GAME_PLIES + 1)
    moves: Array[Move] = array(MAX_GAME_PLIES)
    result_for_white: int
    decisive_score: int
    decisive_streak: int
    level_streak: int

    games: int
    first_of_game: int
    count: int
    samples: Array[Sample]


def positions_of(fens: Sequence[str]) -> Array[Position]:
    """Or `PositionError`, if a sample could not hold one of them."""
    positions, places = new_array(Position, len(fens)), dict[str, int]()
    for index, fen in enumerate(fens):
        if places.setdefault(fen, index) < index:
            positions[index] = positions[places[fen]]
            continue
        board = read_fen(fen, chess960=False)
        if board.occupied.bit_count() > MAX_PIECES:
            raise PositionError(f"training takes at most {MAX_PIECES} pieces, and {fen} has more")
        load_playable(positions[index], board)
    return positions


def new_recorder(
    seed: str, openings: Sequence[str], random_plies: int, exploration: float
) -> Recorder:
    """Games begin from `openings`, which are FENs of positions with a move to make."""
    recorder = new(Recorder)
    recorder.openings = positions_of(openings)
    recorder.random.seed = signed(int.from_bytes(hashlib.sha256(seed.encode()).digest()))
    recorder.random_plies, recorder.exploration = random_plies, exploration
    return recorder


def make_room(recorder: Recorder, size: int) -> NDArray[Any]:
    """The samples that the recorder will fill."""
    samples = np.zeros(size, SAMPLE)
    recorder.samples = wrap(samples, Sample)
    return samples


@inline
def is_full(recorder: Recorder) -> bool:
    """Whether the samples are complete: the last game is played out for its result."""
    return recorder.count == len(recorder.samples) and not recorder.is_playing


@entry
def begin_game(recorder: Recorder) -> None:
    while not recorder.is_playing:
        if len(recorder.openings) > 1:
            recorder.opening = random_below(recorder.random, len(recorder.openings))
        copy_struct(recorder.position, recorder.openings[recorder.opening])
        generate_legal_moves(recorder.position, recorder.legal)
        recorder.is_playing = True
        recorder.ply = recorder.decisive_streak = recorder.level_streak = 0
        is_played_out = happens(recorder.random, PLAYED_OUT_SHARE)
        recorder.decisive_score = CRUSHING_SCORE if is_played_out else DECISIVE_SCORE
        recorder.keys[0] = recorder.position.key
        fewest = min(FEWEST_RANDOM_PLIES, recorder.random_plies)
        plies = fewest + random_below(recorder.random, recorder.random_plies - fewest + 1)
        while recorder.is_playing and recorder.ply < plies:
            play(recorder, random_move(recorder))


@inline
def random_move(recorder: Recorder) -> Move:
    return recorder.legal.moves[random_below(recorder.random, recorder.legal.count)]


@kernel
def record(recorder: Recorder, position: Position, centipawns: int) -> None:
    if recorder.count < len(recorder.samples):
        sample = recorder.samples[recorder.count]
        pack_position(position, sample)
        sample.score = min(max(centipawns, -MAX_LABEL), MAX_LABEL)
        sample.game = recorder.games
        recorder.count += 1


@kernel
def adjudicate(recorder: Recorder, centipawns: int) -> None:
    """End the game if the score for the side to move, and those before it, settle the matter."""
    is_decisive = abs(centipawns) >= recorder.decisive_score
    recorder.decisive_streak = recorder.decisive_streak + 1 if is_decisive else 0
    recorder.level_streak = recorder.level_streak + 1 if abs(centipawns) <= LEVEL_SCORE else 0
    if recorder.decisive_streak >= DECISIVE_PLIES:
        _end_game(recorder, WIN if centipawns > 0 else LOSS)
    elif recorder.level_streak >= LEVEL_PLIES and recorder.ply >= EARLIEST_DRAW:
        _end_game(recorder, DRAW)


@kernel
def play(recorder: Recorder, move: Move) -> None:
    """Make a legal move, and end the game if the rules do."""
    position = recorder.position
    copy_struct(recorder.scratch, position)
    make_move(recorder.scratch, move, position)
    recorder.moves[recorder.ply] = move
    recorder.ply += 1
    recorder.keys[recorder.ply] = position.key
    generate_legal_moves(position, recorder.legal)
    if recorder.legal.count == 0:
        _end_game(recorder, LOSS if position.checkers else DRAW)
    elif (
        recorder.ply == MAX_GAME_PLIES
        or position.halfmove_clock >= FIFTY_MOVES
        or has_insufficient_material(position)
        or occurrences(recorder, position) >= 3
    ):
        _end_game(recorder, DRAW)


@kernel
def occurrences(recorder: Recorder, position: Position) -> int:
    count = 0
    for ply in range(max(recorder.ply - position.halfmove_clock, 0), recorder.ply + 1):
        count += recorder.keys[ply] == position.key
    return count


@kernel
def _end_game(recorder: Recorder, result_for_mover: int) -> None:
    for_white = result_for_mover if recorder.position.turn == WHITE else -result_for_mover
    for index in range(recorder.first_of_game, recorder.count):
        sample = recorder.samples[index]
        sample.result = for_white if sample.turn == WHITE else -for_white
    recorder.result_for_white, recorder.first_of_game = for_white, recorder.count
    recorder.games += 1
    recorder.is_playing = False
