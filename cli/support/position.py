"""A position given on the command line."""

import re

import chess

from plywise.engine.errors import PositionError
from plywise.engine.files.notation import move_from_text
from plywise.engine.rules import read_fen

_MOVE_NUMBER = re.compile(r"\d+\.+")


def position_after(fen: str, moves: str, chess960: bool = False) -> chess.Board:
    """The position of `fen`, or else the start, after `moves` in SAN or coordinates."""
    board = read_fen(
        chess.STARTING_FEN if fen in ("", "startpos") else fen, chess960=chess960 or None
    )
    for word in _MOVE_NUMBER.sub(" ", moves).split():
        try:
            move = move_from_text(board, word.rstrip("!?"))
        except ValueError as error:
            raise PositionError(str(error)) from error
        if not move:
            raise PositionError(f"{word} is a null move, which cannot be played")
        board.push(move)
    return board
