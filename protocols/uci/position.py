"""The `position` command. Hosts send the whole game each time, so only what is new is played."""

import re

import chess

from plywise.engine.errors import PositionError
from plywise.protocols.serving.positions import read_move, set_up

# Other words are skipped. To skip a mistyped move or field would set up another position.
MEANINGFUL = re.compile(
    r"""[kqrbn]?[a-h]?[1-8]?[-x]?[a-z]\d.* | [o0]-[o0].*  # a move
    | .*/.* | . | [kqa-h]{2,4} | [-+@\d]+                 # a field of a FEN, or a null move
    | startpos | fen | moves""",
    re.IGNORECASE | re.VERBOSE,
)


class PositionReader:
    def __init__(self) -> None:
        self._start = (chess.STARTING_FEN, False)
        self._board = chess.Board()
        self._played: list[str] = []

    def read(self, words: list[str], chess960: bool) -> chess.Board:
        """The board that `words` describe, valid until the next call, or `PositionError`."""
        words = list(filter(MEANINGFUL.fullmatch, words))
        end = words.index("moves") if "moves" in words else len(words)
        start, moves = (_fen_in(words[:end]), chess960), words[end + 1 :]
        if start != self._start:
            self._board, self._start, self._played = set_up(*start), start, []
        board, played = self._board, self._played
        if moves[: len(played)] != played:
            pairs = enumerate(zip(played, moves, strict=False))
            shared = next((ply for ply, (old, new) in pairs if old != new), len(moves))
            while len(played) > shared:
                board.pop()
                played.pop()
        for text in moves[len(played) :]:
            move = read_move(board, text)
            if move is None:
                raise PositionError(f"{text} is not a legal move in {board.fen()}")
            board.push(move)
            played.append(text)
        return board


def _fen_in(words: list[str]) -> str:
    match words:
        case ["startpos"]:
            return chess.STARTING_FEN
        case ["fen", *fields] if fields:
            return " ".join(fields)
    raise PositionError("expected `startpos` or `fen FEN`, and then `moves MOVE...` if any")
