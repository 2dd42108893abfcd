"""A game as the library lists it: its main tags, and its moves in two bytes each."""

import struct
from typing import Any, NamedTuple

import chess

SQUARES = 64
BYTES_PER_MOVE = 2
POINTS_OF_WHITE = {"1-0": 1.0, "1/2-1/2": 0.5, "0-1": 0.0}


class StoredGame(NamedTuple):
    id: int
    fen: str | None
    moves: bytes
    white: str
    black: str
    white_rating: int | None
    black_rating: int | None
    result: str
    date: int  # YYYYMMDD, with zeros for what is not known
    round: str
    eco: str
    opening: str
    chess960: bool
    ply: int | None
    """How many moves lead to the position or material that was looked for."""

    @property
    def plies(self) -> int:
        return len(self.moves) // BYTES_PER_MOVE

    @property
    def date_text(self) -> str:
        """As in PGN."""
        year, month, day = self.date // 10_000, self.date // 100 % 100, self.date % 100
        parts = ((year, 4), (month, 2), (day, 2))
        return ".".join(f"{part:0{digits}}" if part else "?" * digits for part, digits in parts)

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "white": self.white,
            "black": self.black,
            "white_rating": self.white_rating,
            "black_rating": self.black_rating,
            "result": self.result,
            "date": self.date_text,
            "round": self.round or None,
            "eco": self.eco or None,
            "opening": self.opening or None,
            "plies": self.plies,
            "ply": self.ply,
        }

    def player(self, color: chess.Color) -> str:
        return self.white if color == chess.WHITE else self.black

    def rating(self, color: chess.Color) -> int | None:
        return self.white_rating if color == chess.WHITE else self.black_rating

    def points(self, color: chess.Color) -> float | None:
        """None if the game has no result."""
        points = POINTS_OF_WHITE.get(self.result)
        return points if points is None or color == chess.WHITE else 1 - points

    def board(self, plies: int | None = None) -> chess.Board:
        """After so many moves, or at the end. The moves are on its stack."""
        board = chess.Board(self.fen or chess.STARTING_FEN, chess960=bool(self.chess960))
        for code in struct.unpack(f"<{self.plies}H", self.moves)[:plies]:
            board.push(unpacked(board, code))
        return board


def unpacked(board: chess.Board, code: int) -> chess.Move:
    """The move that Polyglot packs so, where a castling king lands on its rook."""
    if not code:
        return chess.Move.null()
    promotion, route = divmod(code, SQUARES * SQUARES)
    move = chess.Move(*divmod(route, SQUARES), promotion + chess.PAWN if promotion else None)
    is_castling = board.color_at(move.to_square) == board.turn
    return board.parse_uci(move.uci()) if is_castling else move
