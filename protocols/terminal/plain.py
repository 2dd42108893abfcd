"""Play line by line, for pipes and for terminals that cannot be drawn on."""

from typing import TextIO

from rich.console import Console
from rich.text import Text

from plywise.engine.rules import side_name
from plywise.protocols.terminal.board import Look
from plywise.protocols.terminal.commands import LONGEST_LINE, handle
from plywise.protocols.terminal.screen import table_rows
from plywise.protocols.terminal.session import Session

TICK_SECONDS = 0.05


def play_plainly(session: Session, console: Console, look: Look, keyboard: TextIO) -> None:
    """Each line waits for the reply to the one before, so a script need not."""
    shown = None
    while not session.has_quit:
        _finish_thinking(session, console)
        if shown != (view := (session.game.board.fen(), session.side, session.shows_bar)):
            shown = view
            show_board(session, console, look)
        tell(session, console)
        if keyboard.isatty():
            console.print(Text(prompt_for(session)), end="")
        try:
            line = keyboard.readline(LONGEST_LINE + 1)
            rest = line
            while len(rest) > LONGEST_LINE and not rest.endswith("\n"):
                rest = keyboard.readline(LONGEST_LINE + 1)
        except KeyboardInterrupt:
            return
        if not line:
            return
        session.advance()
        handle(session, line.replace("\ufeff", ""))


def prompt_for(session: Session) -> str:
    if session.game.ending:
        return "Game over > "
    if session.terms.human is None:
        return f"{side_name(session.game.board.turn)} to move > "
    return "Waiting > " if session.is_opponents_turn else "Your move > "


def show_board(session: Session, console: Console, look: Look) -> None:
    rows = table_rows(session, look, max(console.width, 80), False, ())
    console.print(Text("\n").join([Text(), *rows, Text()]), soft_wrap=True)


def tell(session: Session, console: Console) -> None:
    while session.messages:
        console.print(Text(*session.messages.pop(0)), soft_wrap=True)


def _finish_thinking(session: Session, console: Console) -> None:
    session.advance()
    while thinking := session.thinking:
        try:
            tell(session, console)
            thinking.wait(TICK_SECONDS)
        except KeyboardInterrupt:
            thinking.hurry()
        session.advance()
