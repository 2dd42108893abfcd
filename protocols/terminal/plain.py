"""A sitting line by line, for pipes and for terminals that cannot be drawn on."""

from typing import TextIO

from rich.console import Console
from rich.text import Text

from plywise.protocols.terminal.drawing.board import Look
from plywise.protocols.terminal.drawing.layout import picture_of, shown, table_rows
from plywise.protocols.terminal.session import LONGEST_LINE, Sitting

USUAL_WIDTH, LIST_ROWS = 80, 21
RESULTS = ("1-0", "0-1", "1/2-1/2", "*")


def sit_plainly(root: Sitting, console: Console, look: Look, keyboard: TextIO) -> None:
    """Each line waits for the reply to the one before, so a script need not."""
    last_view = None
    while (sitting := _settled(root, console, look)) and not root.has_quit:
        if last_view != (view := (sitting, sitting.view())):
            last_view = view
            sitting.settle()
            show_board(sitting, console, look)
            for note in sitting.notes():
                console.print(shown(note, look), soft_wrap=True)
        tell(sitting, console, look)
        if keyboard.isatty():
            console.print(Text(sitting.prompt), end="")
        try:
            line = _next_line(keyboard)
            if line.startswith("[") and "load" in sitting.commands:
                line = f"load {_rest_of_game(line, keyboard)}"
        except KeyboardInterrupt:
            return
        if not line:
            return
        sitting.advance()
        sitting.marks = set()
        sitting.handle(line)


def show_board(sitting: Sitting, console: Console, look: Look) -> None:
    rows = table_rows(
        sitting, picture_of(sitting, look), look, max(console.width, USUAL_WIDTH), LIST_ROWS
    )
    console.print(Text("\n").join([Text(), *rows, Text()]), soft_wrap=True)


def tell(sitting: Sitting, console: Console, look: Look) -> None:
    while sitting.messages:
        console.print(shown(Text(*sitting.messages.pop(0)), look), soft_wrap=True)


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


def _settled(root: Sitting, console: Console, look: Look) -> Sitting:
    """The current sitting, once it has nothing more to think about."""
    root.current().advance()
    while (thinking := (sitting := root.current()).thinking) and not root.has_quit:
        try:
            tell(sitting, console, look)
            thinking.wait()
        except KeyboardInterrupt:
            thinking.hurry()
        sitting.advance()
    return sitting
