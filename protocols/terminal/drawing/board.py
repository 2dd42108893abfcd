"""A position drawn for the terminal, at any size."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import chess
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from plywise.protocols.terminal.drawing.sprites import sprite

# Mid-tones from the 256-colour palette, on which both white and black pieces stand out.
# Each pair is for a dark square and a light one.
PLAIN = ("color(65)", "color(108)")
MOVED = ("color(136)", "color(142)")
MARKED = ("color(32)", "color(74)")
CHECKED = ("color(160)", "color(160)")
POINTED = ("color(133)", "color(176)")
BRACKETS = {PLAIN: "  ", MOVED: "[]", MARKED: "()", CHECKED: "!!", POINTED: "><"}  # without colour
PIECE_COLORS = {chess.WHITE: "bold color(231)", chess.BLACK: "color(16)"}
FAINT = "color(244)"  # legible on dark and light backgrounds alike
AS_TEXT = "\ufe0e"  # keeps terminals from drawing the pawn as an emoji

SMALL, MEDIUM, LARGEST = 1, 2, 12  # rows of text in a square
SQUARES = 8  # to a side
LABEL_WIDTH = 2


@dataclass(frozen=True)
class Look:
    """What a terminal can show."""

    colored: bool
    ascii: bool

    @classmethod
    def of(cls, console: Console, ascii: bool = False) -> "Look":
        colored = console.color_system is not None and not console.no_color
        return cls(colored, ascii or console.options.ascii_only or console.legacy_windows)

    @property
    def letters(self) -> bool:
        """Without colour, a shape's side would depend on the terminal's background."""
        return self.ascii or not self.colored

    def symbol(self, piece: chess.Piece) -> str:
        # The solid shapes for both sides: their colour tells them apart.
        solid = chess.Piece(piece.piece_type, chess.BLACK).unicode_symbol()
        if self.letters:
            return piece.symbol()
        return solid + AS_TEXT if piece.piece_type == chess.PAWN else solid


def board_size(scale: int) -> tuple[int, int]:
    """Columns and rows, with the labels."""
    return LABEL_WIDTH + SQUARES * _square_width(scale), SQUARES * scale + min(scale, MEDIUM)


@dataclass(frozen=True)
class BoardPicture:
    """A rich renderable. It marks the last move and check, and uses letters where it must."""

    board: chess.Board
    side: chess.Color = chess.WHITE  # at the bottom
    ascii: bool = False
    scale: int = SMALL
    marks: Collection[chess.Square] = ()
    cursor: chess.Square | None = None

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield from self.rows(Look.of(console, self.ascii))

    def rows(self, look: Look) -> list[Text]:
        if self.scale == MEDIUM and not look.letters:
            rows = self._tiles(look)
        elif self.scale > SMALL and not look.colored:
            rows = self._grid(look)
        else:
            rows = self._blocks(look)
        names = (chess.FILE_NAMES[chess.square_file(square)] for square in self._ranks[0])
        labels = "".join(f"{name:^{self._width}}" for name in names)
        return [*rows, Text(" " * LABEL_WIDTH + labels, FAINT)]

    def square_at(self, column: int, row: int) -> chess.Square | None:
        """The square that is drawn there, counting from the picture's top left."""
        across = (column - LABEL_WIDTH) // self._width
        down = (row - 1 if self.scale > SMALL else row) // self.scale
        is_on_board = 0 <= across < SQUARES and 0 <= down < SQUARES
        return self._ranks[down][across] if is_on_board else None

    def _blocks(self, look: Look) -> Iterator[Text]:
        if self.scale > SMALL:
            yield Text()
        for rank in self._ranks:
            for row in range(self.scale):
                cells = (self._cell(square, look, row, self._width) for square in rank)
                yield Text.assemble(self._label(rank, row), *cells)

    def _grid(self, look: Look) -> Iterator[Text]:
        inside = self._width - 1
        rule, bar = Text(" " + ("+" + "-" * inside) * SQUARES + "+", FAINT), Text("|", FAINT)
        yield rule
        for rank in self._ranks:
            for row in range(self.scale - 1):
                cells = (self._cell(square, look, row, inside) + bar for square in rank)
                yield Text.assemble(self._label(rank, row)[:1], bar, *cells)
            yield rule

    def _tiles(self, look: Look) -> Iterator[Text]:
        """A square is a row of text and half of the rows around it, so its piece is centred."""
        above, margin = [""] * SQUARES, " " * LABEL_WIDTH
        for rank in self._ranks:
            colors = [self._background(square) for square in rank]
            edges = (
                ("▄" * self._width, f"{lower} on {upper or 'default'}")
                for upper, lower in zip(above, colors, strict=True)
            )
            yield Text.assemble(margin, *edges)
            cells = (self._cell(square, look, 0, self._width) for square in rank)
            yield Text.assemble(self._label(rank, 0), *cells)
            above = colors
        yield Text.assemble(margin, *(("▀" * self._width, color) for color in above))

    @property
    def _ranks(self) -> list[list[chess.Square]]:
        files = range(SQUARES) if self.side == chess.WHITE else range(SQUARES)[::-1]
        return [[chess.square(file, rank) for file in files] for rank in reversed(files)]

    @property
    def _width(self) -> int:
        return _square_width(self.scale)

    @property
    def _middle_row(self) -> int:
        return (self.scale - 1) // 2

    def _label(self, rank: list[chess.Square], row: int) -> Text:
        name = chess.RANK_NAMES[chess.square_rank(rank[0])] if row == self._middle_row else ""
        return Text(name.ljust(LABEL_WIDTH), FAINT)

    def _cell(self, square: chess.Square, look: Look, row: int, width: int) -> Text:
        piece, is_middle = self.board.piece_at(square), row == self._middle_row
        if not look.colored:
            empty = " " if self.scale > SMALL and _is_light(square) else "."
            symbol = (look.symbol(piece) if piece else empty).join(BRACKETS[self._shade(square)])
            return Text((symbol if is_middle else "").center(width))
        style = f"{PIECE_COLORS[bool(piece and piece.color)]} on {self._background(square)}"
        if piece and not look.letters and (rows := sprite(piece.piece_type, width, self.scale)):
            return Text(rows[row], style)
        margin = " " * (width // 2)
        return Text(margin + (look.symbol(piece) if piece and is_middle else " ") + margin, style)

    def _background(self, square: chess.Square) -> str:
        return self._shade(square)[_is_light(square)]

    def _shade(self, square: chess.Square) -> tuple[str, str]:
        board = self.board
        if square == self.cursor:
            return POINTED
        if square == board.king(board.turn) and board.is_check():
            return CHECKED
        if square in self.marks:
            return MARKED
        last = board.peek() if board.move_stack else None
        return MOVED if last and square in (last.from_square, last.to_square) else PLAIN


def _square_width(scale: int) -> int:
    """Characters are about half as wide as they are high, and an odd number has a middle."""
    return 2 * scale + 1


def _is_light(square: chess.Square) -> bool:
    return bool(chess.BB_SQUARES[square] & chess.BB_LIGHT_SQUARES)
