"""The board with everything beside it, laid out in rows of text."""

import itertools
import math
from collections.abc import Collection

import chess
from rich.console import Console
from rich.text import Text

from plywise.protocols.terminal.board import (
    FAINT,
    LARGE_SIZE,
    PIECE_COLOURS,
    PLAIN,
    SMALL_SIZE,
    BoardPicture,
    Look,
)
from plywise.protocols.terminal.session import Message, Session

PANEL_WIDTH, NARROWEST_PANEL = 33, 26
GAP = 5  # between the board and the panel, with the evaluation bar in its middle
LEAST_MESSAGE_ROWS = 3
BAR_COLOURS = {chess.WHITE: "color(252)", chess.BLACK: "color(239)"}
CENTIPAWNS_PER_LOGIT = 200  # how quickly the bar fills
SHORT_OF_TIME = 20  # seconds


def screen_rows(
    session: Session, console: Console, look: Look, height: int, marks: Collection[chess.Square]
) -> list[Text]:
    """At most `height` rows. The board shrinks, and then gives way, if the messages need room."""
    messages = message_rows(session.messages, console)
    is_wide = console.width >= LARGE_SIZE[0] + GAP + NARROWEST_PANEL
    large = is_wide and LARGE_SIZE[1] + max(len(messages), LEAST_MESSAGE_ROWS) <= height
    table = table_rows(session, look, console.width, large, marks)
    if len(table) + len(messages) > height and len(messages) > LEAST_MESSAGE_ROWS:
        return messages[-height:]
    gap = [Text()] * (len(table) + len(messages) < height)
    return (table + gap + messages)[-height:]


def message_rows(messages: list[Message], console: Console) -> list[Text]:
    return [row for each in messages for row in Text(*each).wrap(console, console.width)]


def table_rows(
    session: Session, look: Look, width: int, large: bool, marks: Collection[chess.Square]
) -> list[Text]:
    board = BoardPicture(session.game.board, session.side, look.ascii, large, marks).rows(look)
    board_width, height = LARGE_SIZE if large else SMALL_SIZE
    panel_width = min(width - board_width - GAP, PANEL_WIDTH)
    bar = _bar(session, look, height - 1) if session.shows_bar else []
    panel = _panel(session, look, panel_width, large) if panel_width >= NARROWEST_PANEL else []
    rows = []
    for left, middle, right in itertools.zip_longest(board, bar, panel, fillvalue=Text(" ")):
        padding = " " * (board_width - left.cell_len + GAP // 2)
        rows.append(Text.assemble(left, padding, middle, " " * (GAP // 2), right))
        if not look.coloured:
            rows[-1].rstrip()
    return rows


def clock_text(seconds: float) -> str:
    """
    >>> clock_text(3725), clock_text(59.2), clock_text(9.26)
    ('1:02:05', '1:00', '0:09.2')
    """
    if seconds < 10:
        return f"0:{math.floor(seconds * 10) / 10:04.1f}"
    hours, rest = divmod(math.ceil(seconds), 3600)
    return f"{hours}:{rest // 60:02}:{rest % 60:02}" if hours else f"{rest // 60}:{rest % 60:02}"


def _panel(session: Session, look: Look, width: int, large: bool) -> list[Text]:
    game, space = session.game, [Text()] * large
    title = game.opening.name if game.opening else "Chess960" if game.board.chess960 else ""
    names = title.replace(": ", ":\n").splitlines() if len(title) > width and large else [title]
    top = [*space, *_player(session, not session.side, look, width), *space]
    top += [Text(name, "italic") for name in names]
    bottom = [*space, *reversed(_player(session, session.side, look, width))]
    room = (LARGE_SIZE[1] - 2 if large else SMALL_SIZE[1] - 1) - len(top) - len(bottom)
    moves = _move_list(session, room) or _legend(look) * large
    rows = [*top, *moves, *[Text()] * (room - len(moves)), *bottom, *space]
    if session.shows_bar and session.score is not None and not game.ending:
        rows.append(Text(str(session.score), FAINT))
    for row in rows:
        row.truncate(width, overflow="crop" if look.ascii else "ellipsis")
    return rows


def _player(session: Session, colour: chess.Color, look: Look, width: int) -> list[Text]:
    game = session.game
    to_move = colour == game.board.turn and not game.ending
    king = look.symbol(chess.Piece(chess.KING, colour))
    name = Text.assemble(
        (f" {king} ", f"{PIECE_COLOURS[colour]} on {PLAIN[1]}"),
        (f" {session.name_of(colour)}", "bold" if to_move else ""),
    )
    if clock := game.clock(colour):
        style = "color(167) " * (clock.remaining < SHORT_OF_TIME) + "reverse" * to_move
        time = Text(f" {clock_text(clock.remaining)} ", style.strip())
        name.truncate(width - time.cell_len, overflow="crop", pad=True)
        name.append(time)
    taken = ("" if look.letters else " ").join(map(look.symbol, game.taken_by(colour)))
    lead = f"+{pawns}" if (pawns := game.material_lead(colour)) > 0 else ""
    if len(taken) + len("    " + " +99") > width:
        taken = taken.replace(" ", "")
    return [name, Text.assemble("    ", (f"{taken} {lead}".strip(), FAINT))]


def _move_list(session: Session, room: int) -> list[Text]:
    game = session.game
    first_ply = game.board.ply() - len(game.names)
    names = [Text(name) for name in ["..."] * (first_ply % 2 and bool(game.names)) + game.names]
    if names:
        names[-1].stylize("bold")
    rows = []
    for index in range(0, len(names), 2)[-room:]:
        names[index].align("left", 9)
        number = f"{first_ply // 2 + index // 2 + 1:>3}. "
        rows.append(Text.assemble((number, FAINT), *names[index : index + 2]))
    if game.ending:
        rows.append(Text(f"     {game.ending.result}", "bold"))
    return rows[-room:]


def _legend(look: Look) -> list[Text]:
    """The pieces' letters, for a beginner, in the place of the moves until there is one."""
    rows = []
    for piece in (chess.Piece(kind, chess.WHITE) for kind in reversed(chess.PIECE_TYPES)):
        shape = "" if look.letters else f"{look.symbol(piece)}  "
        letter = " " if piece.piece_type == chess.PAWN and shape else piece.symbol()
        rows.append(Text(f"    {shape}{letter}  {chess.piece_name(piece.piece_type)}", FAINT))
    return rows + [Text("    Black's are in lower case", FAINT)] * look.letters


def _bar(session: Session, look: Look, height: int) -> list[Text]:
    """Each side's colour rises from its own edge of the board, in steps of half a row."""
    lead = 0 if session.score is None else session.score.centipawns
    share = (1 + math.tanh(lead / CENTIPAWNS_PER_LOGIT / 2)) / 2
    if ending := session.game.ending:
        share = 0.5 if ending.winner is None else ending.winner
    steps = height if look.letters else 2 * height - 2 * (height % 2)
    whites = round(share * steps)
    sides = ([chess.BLACK] * (steps - whites) + [chess.WHITE] * whites)[
        :: 1 if session.side else -1
    ]
    if look.letters:
        return [Text("#" if side else ":") for side in sides]
    halves = [BAR_COLOURS[side] for side in sides]
    if height % 2 == 0:
        return [Text("▄", f"{b} on {a}") for a, b in zip(halves[::2], halves[1::2], strict=True)]
    # The large board begins and ends in the middle of a row.
    inner = zip(halves[1:-1:2], halves[2:-1:2], strict=True)
    middle = [Text("▄", f"{lower} on {upper}") for upper, lower in inner]
    return [Text("▄", halves[0]), *middle, Text("▀", halves[-1])]
