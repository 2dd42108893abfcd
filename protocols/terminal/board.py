"""A position drawn for the terminal."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import chess
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

# Mid-tones from the 256-colour palette, on which both white and black pieces stand out.
# Each pair is for a dark square and a light one.
PLAIN = ("color(65)", "color(108)")
MOVED = ("color(136)", "color(142)")
MARKED = ("color(32)", "color(74)")
CHECKED = ("color(160)", "color(160)")
BRACKETS = {PLAIN: "  ", MOVED: "[]", MARKED: "()", CHECKED: "!!"}  # where there is no colour
PIECE_COLOURS = {chess.WHITE: "bold color(231)", chess.BLACK: "color(16)"}
FAINT = "color(244)"  # legible on dark and light backgrounds alike
AS_TEXT = "\ufe0e"  # keeps terminals from drawing the pawn as an emoji

LARGE_SIZE, SMALL_SIZE = (42, 18), (26, 9)  # columns and rows, with the labels
TILE_WIDTH = 5


@dataclass(frozen=True)
class Look:
    """What a terminal can show."""

    coloured: bool
    ascii: bool

    @classmethod
    def of(cls, console: Console, ascii: bool = False) -> "Look":
        coloured = console.color_system is not None and not console.no_color
        return cls(coloured, ascii or console.options.ascii_only or console.legacy_windows)

    @property
    def letters(self) -> bool:
        """Without colour, a shape's side would depend on the terminal's background."""
        return self.ascii or not self.coloured

    def symbol(self, piece: chess.Piece) -> str:
        # The solid shapes for both sides: their colour tells them apart.
        solid = chess.Piece(piece.piece_type, chess.BLACK).unicode_symbol()
        if self.letters:
            return piece.symbol()
        return solid + AS_TEXT if piece.piece_type == chess.PAWN else solid


@dataclass(frozen=True)
class BoardPicture:
    """A rich renderable. It marks the last move and check, and uses letters where it must."""

    board: chess.Board
    side: chess.Color = chess.WHITE  # at the bottom
    ascii: bool = False
    large: bool = False
    marks: Collection[chess.Square] = ()

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield from self.rows(Look.of(console, self.ascii))

    def rows(self, look: Look) -> list[Text]:
        if not self.large:
            return list(self._small(look))
        if not look.coloured:
            return list(self._grid(look))
        return list(self._blocks(look) if look.ascii else self._tiles(look))

    def _small(self, look: Look) -> Iterator[Text]:
        for rank in self._ranks:
            cells = (self._cell(square, look, " " if look.coloured else ".") for square in rank)
            yield Text.assemble(_label(rank), *cells)
        yield self._file_labels(3)

    def _grid(self, look: Look) -> Iterator[Text]:
        rule, bar = Text("  " + "+---" * 8 + "+", FAINT), Text("|", FAINT)
        for rank in self._ranks:
            yield rule
            cells = (self._cell(square, look, " " if _is_light(square) else ".") for square in rank)
            yield Text.assemble(_label(rank), *(bar + cell for cell in cells), bar)
        yield rule
        yield Text(" ") + self._file_labels(4)

    def _blocks(self, look: Look) -> Iterator[Text]:
        yield Text()
        for rank in self._ranks:
            cells = (self._cell(square, look, " ", TILE_WIDTH) for square in rank)
            yield Text.assemble(_label(rank), *cells)
            lower_halves = ((" " * TILE_WIDTH, f"on {self._background(each)}") for each in rank)
            yield Text.assemble("  ", *lower_halves)
        yield self._file_labels(TILE_WIDTH)

    def _tiles(self, look: Look) -> Iterator[Text]:
        """A square is a row of text and half of the rows around it, so its piece is centred."""
        above = [""] * 8
        for rank in self._ranks:
            colours = [self._background(square) for square in rank]
            edges = (
                ("▄" * TILE_WIDTH, f"{lower} on {upper or 'default'}")
                for upper, lower in zip(above, colours, strict=True)
            )
            yield Text.assemble("  ", *edges)
            cells = (self._cell(square, look, " ", TILE_WIDTH) for square in rank)
            yield Text.assemble(_label(rank), *cells)
            above = colours
        yield Text.assemble("  ", *(("▀" * TILE_WIDTH, colour) for colour in above))
        yield self._file_labels(TILE_WIDTH)

    @property
    def _ranks(self) -> list[list[chess.Square]]:
        files = range(8) if self.side == chess.WHITE else range(7, -1, -1)
        return [[chess.square(file, rank) for file in files] for rank in reversed(files)]

    def _file_labels(self, width: int) -> Text:
        names = (chess.FILE_NAMES[chess.square_file(square)] for square in self._ranks[0])
        return Text("  " + "".join(f"{name:^{width}}" for name in names), FAINT)

    def _cell(self, square: chess.Square, look: Look, empty: str, width: int = 3) -> Text:
        piece = self.board.piece_at(square)
        symbol = look.symbol(piece) if piece else empty
        if not look.coloured:
            return Text(symbol.join(BRACKETS[self._shade(square)]))
        margin, colour = " " * (width // 2), PIECE_COLOURS[bool(piece and piece.color)]
        return Text(margin + symbol + margin, f"{colour} on {self._background(square)}")

    def _background(self, square: chess.Square) -> str:
        return self._shade(square)[_is_light(square)]

    def _shade(self, square: chess.Square) -> tuple[str, str]:
        board = self.board
        if square == board.king(board.turn) and board.is_check():
            return CHECKED
        if square in self.marks:
            return MARKED
        last = board.peek() if board.move_stack else None
        return MOVED if last and square in (last.from_square, last.to_square) else PLAIN


def _is_light(square: chess.Square) -> bool:
    return bool(chess.BB_SQUARES[square] & chess.BB_LIGHT_SQUARES)


def _label(rank: list[chess.Square]) -> Text:
    return Text(f"{chess.square_rank(rank[0]) + 1} ", FAINT)
