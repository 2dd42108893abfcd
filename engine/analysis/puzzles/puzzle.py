"""A position to solve, and which of them a player wants."""

import functools
import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import chess

from plywise.engine.errors import PositionError
from plywise.engine.files.text import loose
from plywise.engine.rules import read_fen


@dataclass(frozen=True, kw_only=True)
class Puzzle:
    name: str
    board: chess.Board
    """With the move that led to it, if that is known."""
    solution: tuple[chess.Move, ...]
    """The solver's moves and the replies. The last is the solver's."""
    other_answers: tuple[chess.Move, ...] = ()
    rating: int | None = None
    themes: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return key_of(self.board.root().fen(), [move.uci() for move in self.board.move_stack])


@dataclass(frozen=True)
class PuzzleFilter:
    """Any of `themes`, or any theme if there are none. A puzzle without a rating is in no range."""

    themes: tuple[str, ...] = ()
    ratings: range | None = None

    def admits(self, rating: int | None, themes: Collection[str]) -> bool:
        if self.ratings is not None and (rating is None or rating not in self.ratings):
            return False
        return not self.themes or not self._names.isdisjoint(map(loose, themes))

    def may_admit(self, line: str) -> bool:
        """A quick look at a file's line, which spares parsing millions for a rare theme."""
        return not self.themes or any(map(line.lower().__contains__, self._names))

    @functools.cached_property
    def _names(self) -> set[str]:
        return set(map(loose, self.themes))


def key_of(fen: str, moves: Sequence[str]) -> str:
    """A short name for a position and moves from it, whichever file they come from."""
    return hashlib.sha256(" ".join([*fen.split()[:2], *moves]).encode()).hexdigest()[:16]


def position_and_line(
    fen: str, played: Sequence[str], line: Sequence[str]
) -> tuple[chess.Board, tuple[chess.Move, ...]]:
    """The board after `played`, and `line` from there, or `PositionError` unless all is legal."""
    board = read_fen(fen)
    try:
        moves = [board.push_uci(move) for move in (*played, *line)]
    except ValueError as error:
        raise PositionError(str(error)) from error
    if not all(moves) or len(line) % 2 == 0:
        raise PositionError("the solution must begin and end with a move of the solver's")
    for _ in line:
        board.pop()
    return board, tuple(moves[len(played) :])
