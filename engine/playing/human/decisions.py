"""Moments at which a player had to choose, each with the outlooks of all the legal moves."""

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
from plywise.engine.playing.human.look_ahead import Lookout, Outlook, look_ahead
from plywise.engine.playing.human.recent_moves import Story, position_ago, retell

AT_A_TIME = 64  # decisions in one call of the kernel


@struct
class Decision:
    game: int
    first_move: int  # of its game, among the moves of all
    ply: int  # how many of the game's moves came before it
    rating: int
    first_outlook: int  # that of passing; those of the legal moves follow it
    choices: int
    chosen: int  # among the legal moves


DECISION, OUTLOOK = np.dtype(Decision), np.dtype(Outlook)


@struct
class Archive:
    """The games of some `Decisions`, as kernels read them."""

    starts: Array[Position]
    moves: Array[U16]
    outlooks: Array[Outlook]
    story: Story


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
        outlooks: NDArray[Any],
    ) -> None:
        self.moves, self.rows, self.outlooks = moves, rows, outlooks
        self.archive = archive = new(Archive)
        archive.starts = new_array(Position, len(starts))
        for number, start in enumerate(starts):
            load_playable(archive.starts[number], start)
        archive.moves, archive.outlooks = wrap(moves), wrap(outlooks, Outlook)

    def moves_at(self, row: np.void) -> list[Move]:
        """The legal moves of one decision."""
        first, choices = row["first_outlook"], row["choices"]
        return list(self.outlooks["move"][first + 1 :][:choices].tolist())


def decisions_in(games: Sequence[RatedGame], lookout: Lookout) -> Decisions:
    moves: list[Move] = []
    listed = []
    for number, game in enumerate(games):
        listed += [(number, len(moves), *each, 0, 0, 0) for each in game.ratings.items()]
        moves += [*game.moves, NO_MOVE]
    rows = np.array(listed, DECISION)
    room = np.empty(min(len(rows), AT_A_TIME) * (MAX_MOVES + 1), OUTLOOK)
    made = Decisions([game.start for game in games], np.array(moves, np.uint16), rows, room)
    found = [room[:0]]
    for first in range(0, len(rows), AT_A_TIME):
        some = wrap(rows[first : first + AT_A_TIME], Decision)
        found.append(room[: study(made.archive, some, lookout, wrap(room, Outlook))].copy())
    sizes = rows["choices"] + 1
    rows["first_outlook"] = sizes.cumsum() - sizes
    made.outlooks = np.concatenate(found)
    made.archive.outlooks = wrap(made.outlooks, Outlook)
    return made


@inline
def recall(archive: Archive, decision: Decision) -> None:
    """Make `archive.story` that of the decision."""
    moves = skip(archive.moves, decision.first_move)
    retell(archive.story, archive.starts[decision.game], moves, decision.ply)


@entry
def study(
    archive: Archive, decisions: Array[Decision], lookout: Lookout, room: Array[Outlook]
) -> int:
    """Returns how much of `room` the decisions' outlooks take."""
    used = 0
    for number in range(len(decisions)):
        decision, outlooks = decisions[number], skip(room, used)
        recall(archive, decision)
        decision.choices = look_ahead(lookout, position_ago(archive.story, 0), outlooks)
        for index in range(decision.choices):
            if outlooks[index + 1].move == archive.moves[decision.first_move + decision.ply]:
                decision.chosen = index
        used += decision.choices + 1
    return used
