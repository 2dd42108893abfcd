"""The `position` command. Hosts send the whole game each time, so only what is new is played."""

import chess

from plywise.engine.board.validation import read_fen
from plywise.engine.errors import PositionError

NULL_MOVE = "0000"


class PositionReader:
    def __init__(self) -> None:
        self._start = (chess.STARTING_FEN, False)
        self._board = chess.Board()
        self._played: list[str] = []

    def read(self, words: list[str], chess960: bool) -> chess.Board:
        """The board that `words` describe, valid until the next call, or `PositionError`."""
        end = words.index("moves") if "moves" in words else len(words)
        start, moves = (_fen_in(words[:end]), chess960), words[end + 1 :]
        if start != self._start:
            self._board, self._start, self._played = _set_up(*start), start, []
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


def read_move(board: chess.Board, text: str) -> chess.Move | None:
    """None unless it is legal. Analysts may pass with `0000`, except in check."""
    if text == NULL_MOVE:
        return None if board.is_check() else chess.Move.null()
    try:
        return board.parse_uci(text.lower()) or None
    except ValueError:
        return None


def _fen_in(words: list[str]) -> str:
    match words:
        case ["startpos"]:
            return chess.STARTING_FEN
        case ["fen", *fields] if fields:
            return " ".join(fields)
    raise PositionError("expected `startpos` or `fen FEN`, and then `moves MOVE...` if any")


def _set_up(fen: str, chess960: bool) -> chess.Board:
    board = read_fen(fen, chess960=chess960 or None)
    # A FEN may name the rooks' files in ordinary chess too, where the host expects e1g1.
    board.chess960 = chess960 or board.has_chess960_castling_rights()
    return board
