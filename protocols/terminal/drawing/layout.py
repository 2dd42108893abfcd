"""A session on a screen: the board, the panel beside it and the messages below."""

import dataclasses
import itertools
import unicodedata
from dataclasses import dataclass

import chess
from rich.console import Console
from rich.text import Text

from plywise.protocols.terminal.chess_session import ChessSession
from plywise.protocols.terminal.drawing.board import LARGEST, SMALL, BoardPicture, Look, board_size
from plywise.protocols.terminal.drawing.parts import evaluation_bar, line_at, padded

WIDEST_PANEL = 64
GAP = 5  # between the board and the panel, with the evaluation bar in its middle
MESSAGE_ROWS = 4  # that the board leaves free, so that it keeps its size from move to move


@dataclass(frozen=True)
class Drawing:
    rows: list[Text]
    picture: BoardPicture | None = None
    """At the top left, unless the messages have taken its place."""

    def square_at(self, offset: int, row: int) -> chess.Square | None:
        """`offset` counts characters, some of which have no width."""
        if not self.picture or row >= len(self.rows):
            return None
        return self.picture.square_at(self.rows[row][:offset].cell_len, row)

    def line_at(self, offset: int, row: int) -> str | None:
        return line_at(self.rows[row], offset) if row < len(self.rows) else None


def picture_of(session: ChessSession, look: Look) -> BoardPicture:
    return BoardPicture(session.board, session.side, look.ascii, marks=session.marks)


def screen(
    session: ChessSession, picture: BoardPicture, console: Console, look: Look, height: int
) -> Drawing:
    """At most `height` rows. The board shrinks, and then gives way, if the messages need room."""
    texts = [Text(*each) for each in session.messages] or session.notes()
    below = [row for text in texts for row in shown(text, look).wrap(console, console.width)]
    if not session.messages:
        below = below[: max(MESSAGE_ROWS, height - board_size(_scale(session, console, height))[1])]
    scale = _scale(session, console, height - max(len(below) - MESSAGE_ROWS, 0))
    picture = dataclasses.replace(picture, scale=scale)
    table = table_rows(session, picture, look, console.width, height - MESSAGE_ROWS)
    spare = height - len(table) - len(below)
    if spare < 0 and len(below) >= MESSAGE_ROWS:
        return Drawing(below[-height:])
    gap = [Text()] * (spare > 0)
    rows = padded([*table, *gap, *below], min(len(table) + 1 + MESSAGE_ROWS, height))
    return Drawing(rows[-height:], picture if spare >= 0 else None)


def table_rows(
    session: ChessSession, picture: BoardPicture, look: Look, width: int, room: int
) -> list[Text]:
    """A list beside the board may have `room` rows."""
    board_width, height = board_size(picture.scale)
    panel_width, share = min(width - board_width - GAP, WIDEST_PANEL), session.whites_share()
    bar = [] if share is None else evaluation_bar(share, picture.side, look, height - 1)
    has_panel = panel_width >= min(session.panel_width, ChessSession.panel_width)
    height = max(height, room) if session.shows_a_list else height
    panel = session.panel(look, panel_width, height) if has_panel else []
    rows = []
    for left, middle, right in itertools.zip_longest(
        picture.rows(look), bar, panel[:height], fillvalue=Text(" ")
    ):
        right = shown(right, look)
        right.truncate(max(panel_width, 1), overflow="crop" if look.ascii else "ellipsis")
        padding = " " * (board_width - left.cell_len + GAP // 2)
        rows.append(Text.assemble(left, padding, middle, " " * (GAP // 2), right))
        if not look.colored:
            rows[-1].rstrip()
    return rows


def shown(text: Text, look: Look) -> Text:
    """A copy. Where only ASCII is wanted, Réti is better spelt Reti than R?ti."""
    text = text.copy()
    if look.ascii and not text.plain.isascii():
        bases = ((each, unicodedata.normalize("NFD", each)[0]) for each in text.plain)
        text.plain = "".join(base if base.isascii() else each for each, base in bases)
    return text


def _scale(session: ChessSession, console: Console, height: int) -> int:
    for scale in range(LARGEST, SMALL, -1):
        columns, rows = board_size(scale)
        if columns + GAP + session.panel_width <= console.width and rows + MESSAGE_ROWS <= height:
            return scale
    return SMALL
