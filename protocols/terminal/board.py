"""A position drawn for the terminal."""

from dataclasses import dataclass

import chess
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

# Mid-tones from the 256-colour palette, on which both white and black pieces stand out.
LIGHT, DARK = "color(180)", "color(137)"
MOVED_LIGHT, MOVED_DARK = "color(143)", "color(100)"
CHECKED = "color(167)"
PIECE_COLOURS = {chess.WHITE: "bold color(231)", chess.BLACK: "color(16)"}
AS_TEXT = "\ufe0e"  # keeps terminals from drawing the pawn as an emoji


@dataclass(frozen=True)
class BoardPicture:
    """A rich renderable. It marks the last move and check, and uses letters where it must."""

    board: chess.Board
    side: chess.Color = chess.WHITE  # at the bottom
    ascii: bool = False

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        coloured = console.color_system is not None and not console.no_color
        letters = self.ascii or options.ascii_only or not coloured
        files = range(8) if self.side == chess.WHITE else range(7, -1, -1)
        for rank in reversed(files):
            row = Text(f"{rank + 1} ")
            for square in (chess.square(file, rank) for file in files):
                row.append(f" {self._symbol(square, letters, coloured)} ", self._style(square))
            yield row
        yield Text("  " + "".join(f" {chess.FILE_NAMES[file]} " for file in files))

    def _symbol(self, square: chess.Square, letters: bool, coloured: bool) -> str:
        if not (piece := self.board.piece_at(square)):
            return " " if coloured else "."
        # The solid shapes for both sides: their colour tells them apart.
        solid = chess.Piece(piece.piece_type, chess.BLACK).unicode_symbol()
        return piece.symbol() if letters else solid + AS_TEXT

    def _style(self, square: chess.Square) -> str:
        board = self.board
        is_light = square in chess.SquareSet(chess.BB_LIGHT_SQUARES)
        background = LIGHT if is_light else DARK
        if board.move_stack and square in (board.peek().from_square, board.peek().to_square):
            background = MOVED_LIGHT if is_light else MOVED_DARK
        if square == board.king(board.turn) and board.is_check():
            background = CHECKED
        return f"{PIECE_COLOURS[bool(board.color_at(square))]} on {background}"
