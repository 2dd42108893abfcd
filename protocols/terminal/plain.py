"""A session line by line, for pipes and for terminals that cannot be drawn on."""

from typing import TextIO

from rich.console import Console
from rich.text import Text

from plywise.protocols.terminal.chess_session import ChessSession
from plywise.protocols.terminal.drawing.board import Look
from plywise.protocols.terminal.drawing.layout import picture_of, shown, table_rows
from plywise.protocols.terminal.session import LONGEST_LINE, Session

USUAL_WIDTH, LIST_ROWS = 80, 21
RESULTS = ("1-0", "0-1", "1/2-1/2", "*")


def run_plain(root: Session, console: Console, look: Look, keyboard: TextIO) -> None:
    """Each line waits for the reply to the one before, so a script need not."""
    last_view = None
    while (session := _settled(root, console, look)) and not root.has_quit:
        if isinstance(session, ChessSession) and last_view != (view := (session, session.view())):
            last_view = view
            session.settle()
            show_board(session, console, look)
            for note in session.notes():
                console.print(shown(note, look), soft_wrap=True)
        tell(session, console, look)
        if keyboard.isatty():
            console.print(Text(session.prompt), end="")
        try:
            line = _next_line(keyboard)
            if line.startswith("[") and "load" in session.commands:
                line = f"load {_rest_of_game(line, keyboard)}"
        except KeyboardInterrupt:
            return
        if not line:
            return
        session.advance()
        session.handle(line)


def show_board(session: ChessSession, console: Console, look: Look) -> None:
    rows = table_rows(
        session, picture_of(session, look), look, max(console.width, USUAL_WIDTH), LIST_ROWS
    )
    console.print(Text("\n").join([Text(), *rows, Text()]), soft_wrap=True)


def tell(session: Session, console: Console, look: Look) -> None:
    while session.messages:
        console.print(shown(Text(*session.messages.pop(0)), look), soft_wrap=True)


def _next_line(keyboard: TextIO) -> str:
    line = rest = keyboard.readline(LONGEST_LINE + 1)
    while len(rest) > LONGEST_LINE and not rest.endswith("\n"):
        rest = keyboard.readline(LONGEST_LINE + 1)
    return line.replace("\ufeff", "")


def _rest_of_game(text: str, keyboard: TextIO) -> str:
    while len(text) <= LONGEST_LINE and not text.rstrip().endswith(RESULTS):
        if not (line := _next_line(keyboard)):
            break
        text += line
    return text


def _settled(root: Session, console: Console, look: Look) -> Session:
    """The current session, once it has nothing more to think about."""
    root.current().advance()
    while (session := root.current()).is_busy and not root.has_quit:
        tell(session, console, look)
        session.wait()
        session.advance()
    return session
