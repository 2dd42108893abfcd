"""Making a move by pointing at two squares, with the mouse or the cursor keys."""

import chess

from plywise.protocols.terminal.drawing.board import SQUARES

STEPS = {"left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1)}


class Pointer:
    def __init__(self) -> None:
        self.cursor: chess.Square | None = None
        self.held: chess.Square | None = None
        """Where the piece that was picked stands."""

    def put_away(self) -> None:
        self.cursor = self.held = None

    def show(self, side: chess.Color) -> None:
        self.cursor = chess.E2 if side == chess.WHITE else chess.E7

    def step(self, direction: str, side: chess.Color) -> None:
        """As the screen has it, with `side` at the bottom."""
        assert self.cursor is not None
        across, up = (each if side == chess.WHITE else -each for each in STEPS[direction])
        file, rank = chess.square_file(self.cursor) + across, chess.square_rank(self.cursor) + up
        if 0 <= file < SQUARES and 0 <= rank < SQUARES:
            self.cursor = chess.square(file, rank)

    def pick(self, board: chess.Board, square: chess.Square) -> chess.Move | None:
        """Take up a piece, or complete its move. A pawn that promotes becomes a queen."""
        move = self._moves(board).get(square)
        is_another = not move and square != self.held and board.color_at(square) == board.turn
        self.held = square if is_another else None
        return move

    def marks(self, board: chess.Board) -> set[chess.Square]:
        if self.held is None:
            return set()
        moves = board.generate_legal_moves(chess.BB_SQUARES[self.held])
        return {self.held, *(move.to_square for move in moves)}

    def _moves(self, board: chess.Board) -> dict[chess.Square, chess.Move]:
        """By target. A king castles by going onto its rook, too."""
        if self.held is None:
            return {}
        moves = board.generate_legal_moves(chess.BB_SQUARES[self.held])
        return {
            target: move
            for move in moves
            if move.promotion in (None, chess.QUEEN)
            for target in (move.to_square, chess.parse_square(board.uci(move, chess960=True)[2:4]))
        }
