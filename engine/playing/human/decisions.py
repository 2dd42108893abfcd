"""Moments at which a player had to choose, each with the scores of all the legal moves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import chess
import numpy as np
from numpy.typing import NDArray

from plywise.engine.board.conversion import encode_move, load_playable
from plywise.engine.board.moves import MAX_MOVES, NO_MOVE, Move
from plywise.engine.board.position import Position
from plywise.engine.jit import U16, Array, entry, inline, new, new_array, skip, struct, wrap
from plywise.engine.playing.human.look_ahead import MoveScores, ShallowSearch, look_ahead
from plywise.engine.playing.human.recent_moves import RecentMoves, position_ago, replay

AT_A_TIME = 64  # decisions in one call of the kernel


@struct
class Decision:
    game: int
    first_move: int  # of its game, among the moves of all
    ply: int  # how many of the game's moves came before it
    rating: int
    first_scores: int  # that of passing; those of the legal moves follow it
    choices: int
    chosen: int  # among the legal moves


DECISION, MOVE_SCORES = np.dtype(Decision), np.dtype(MoveScores)


@struct
class GameRecords:
    """The games of some `Decisions`, as kernels read them."""

    starts: Array[Position]
    moves: Array[U16]
    all_scores: Array[MoveScores]
    recent: RecentMoves


@dataclass(frozen=True)
class RatedGame:
    start: chess.Board
    """Playable."""
    moves: list[Move]
    ratings: Mapping[int, int]
    """The mover's, at each ply whose decision is wanted. That may be the one still to be made."""

    @classmethod
    def of(
        cls, start: chess.Board, moves: Sequence[chess.Move], ratings: Mapping[int, int]
    ) -> Self:
        """`moves` must be legal."""
        board, encoded = start.copy(stack=False), []
        for move in moves:
            encoded.append(encode_move(board, move))
            board.push(move)
        return cls(start, encoded, ratings)


class Decisions:
    """`rows` has a `Decision` for each, and `moves` has each game's, followed by NO_MOVE."""

    def __init__(
        self,
        starts: Sequence[chess.Board],
        moves: NDArray[Any],
        rows: NDArray[Any],
        all_scores: NDArray[Any],
    ) -> None:
        self.moves, self.rows, self.all_scores = moves, rows, all_scores
        self.records = records = new(GameRecords)
        records.starts = new_array(Position, len(starts))
        for number, start in enumerate(starts):
            load_playable(records.starts[number], start)
        records.moves, records.all_scores = wrap(moves), wrap(all_scores, MoveScores)

    def moves_at(self, row: np.void) -> list[Move]:
        """The legal moves of one decision."""
        first, choices = row["first_scores"], row["choices"]
        return list(self.all_scores["move"][first + 1 :][:choices].tolist())


def decisions_in(games: Sequence[RatedGame], search: ShallowSearch) -> Decisions:
    moves: list[Move] = []
    listed = []
    for number, game in enumerate(games):
        listed += [(number, len(moves), *each, 0, 0, 0) for each in game.ratings.items()]
        moves += [*game.moves, NO_MOVE]
    rows = np.array(listed, DECISION)
    room = np.empty(min(len(rows), AT_A_TIME) * (MAX_MOVES + 1), MOVE_SCORES)
    made = Decisions([game.start for game in games], np.array(moves, np.uint16), rows, room)
    found = [room[:0]]
    for first in range(0, len(rows), AT_A_TIME):
        some = wrap(rows[first : first + AT_A_TIME], Decision)
        found.append(
            room[: score_decisions(made.records, some, search, wrap(room, MoveScores))].copy()
        )
    sizes = rows["choices"] + 1
    rows["first_scores"] = sizes.cumsum() - sizes
    made.all_scores = np.concatenate(found)
    made.records.all_scores = wrap(made.all_scores, MoveScores)
    return made


@inline
def replay_to(records: GameRecords, decision: Decision) -> None:
    """Make `records.recent` that of the decision."""
    moves = skip(records.moves, decision.first_move)
    replay(records.recent, records.starts[decision.game], moves, decision.ply)


@entry
def score_decisions(
    records: GameRecords, decisions: Array[Decision], search: ShallowSearch, room: Array[MoveScores]
) -> int:
    """Returns how much of `room` the decisions' scores take."""
    used = 0
    for number in range(len(decisions)):
        decision, all_scores = decisions[number], skip(room, used)
        replay_to(records, decision)
        decision.choices = look_ahead(search, position_ago(records.recent, 0), all_scores)
        for index in range(decision.choices):
            if all_scores[index + 1].move == records.moves[decision.first_move + decision.ply]:
                decision.chosen = index
        used += decision.choices + 1
    return used
