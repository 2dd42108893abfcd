"""What the panels beside the board are made of."""

import math
import textwrap
from collections.abc import Sequence

import chess
from rich.text import Text

from plywise.books.opening_names import OpeningName
from plywise.protocols.terminal.drawing.board import FAINT, PIECE_COLORS, PLAIN, Look

MOVE_WIDTH = 10
BAR_COLORS = {chess.WHITE: "color(252)", chess.BLACK: "color(239)"}


def clickable(text: Text, line: str) -> Text:
    """A click on `text` is as good as typing `line`."""
    text.apply_meta({"line": line})
    return text


def line_at(text: Text, offset: int) -> str | None:
    styles = (span.style for span in text.spans if span.start <= offset < span.end)
    return next((each.meta.get("line") for each in styles if not isinstance(each, str)), None)


def player_row(color: chess.Color, name: Text, right: Text, look: Look, width: int) -> Text:
    king = look.symbol(chess.Piece(chess.KING, color))
    row = Text.assemble((f" {king} ", f"{PIECE_COLORS[color]} on {PLAIN[1]}"), " ", name)
    if right:
        row.truncate(width - right.cell_len, overflow="crop", pad=True)
    return row + right


def opening_rows(opening: OpeningName | None, width: int, most: int) -> list[Text]:
    name = opening.name if opening else ""
    names = name.split(": ", 1) if len(name) > width and most > 1 else [name]
    return [Text(each, "italic") for each in names]


def move_rows(names: Sequence[Text], first_ply: int, shown: int, room: int) -> list[Text]:
    """At most `room` numbered rows of a game's moves, among them that of `names[shown]`."""
    skipped = first_ply % 2 if names else 0
    cells = [Text("...")] * skipped + list(names)
    rows = math.ceil(len(cells) / 2)
    first = max(min((shown + skipped) // 2 - room // 2, rows - room), 0)
    return [
        Text.assemble(
            (f"{first_ply // 2 + row + 1:>3}. ", FAINT),
            cells[2 * row],
            " " * (MOVE_WIDTH - cells[2 * row].cell_len),
            *cells[2 * row + 1 : 2 * row + 2],
        )
        for row in range(first, min(first + room, rows))
    ]


def played_rows(board: chess.Board, room: int) -> list[Text]:
    """The latest of the moves on the board's stack."""
    replay = board.root()
    first_ply, names = replay.ply(), [Text(replay.san_and_push(m)) for m in board.move_stack]
    return move_rows(names, first_ply, len(names), room)


def wrapped(text: str, width: int, style: str = "") -> list[Text]:
    return [Text(row, style) for row in textwrap.wrap(text, width)]


def padded(rows: list[Text], height: int) -> list[Text]:
    return [*rows, *[Text()] * (height - len(rows))]


def evaluation_bar(whites_share: float, side: chess.Color, look: Look, height: int) -> list[Text]:
    """Each side's colour rises from its own edge of the board, in steps of half a row."""
    steps = height if look.letters else 2 * height - 2 * (height % 2)
    whites = round(whites_share * steps)
    sides = ([chess.BLACK] * (steps - whites) + [chess.WHITE] * whites)[:: 1 if side else -1]
    if look.letters:
        return [Text("#" if each else ":") for each in sides]
    halves = [BAR_COLORS[each] for each in sides]
    if height % 2 == 0:
        return [Text("▄", f"{b} on {a}") for a, b in zip(halves[::2], halves[1::2], strict=True)]
    # All but the small board have a row above them, which the bar begins in the middle of.
    inner = zip(halves[1:-1:2], halves[2:-1:2], strict=True)
    middle = [Text("▄", f"{lower} on {upper}") for upper, lower in inner]
    return [Text("▄", halves[0]), *middle, Text("▀", halves[-1])]
