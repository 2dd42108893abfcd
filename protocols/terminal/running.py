"""Running a session on whatever the terminal is."""

import contextlib
import io
import sys

from rich.console import Console

from plywise.protocols.terminal import plain
from plywise.protocols.terminal.chess_session import ChessSession
from plywise.protocols.terminal.drawing.board import Look
from plywise.protocols.terminal.session import Session


def run_session(root: Session, ascii: bool = False, *, has_read_stdin: bool = False) -> None:
    """Until the user leaves. However that comes about, each session keeps what it should."""
    if isinstance(sys.stdin, io.TextIOWrapper) and not has_read_stdin:
        # A pipe brings UTF-8, as it does to the protocols, whatever the code page of Windows.
        sys.stdin.reconfigure(encoding=None if sys.stdin.isatty() else "utf-8", errors="replace")
    console = Console()
    look = Look.of(console, ascii)
    has_keyboard = sys.stdin.isatty() or has_read_stdin
    has_screen = has_keyboard and sys.stdout.isatty() and not console.is_dumb_terminal
    with contextlib.closing(root):
        try:
            if has_screen and isinstance(root, ChessSession):
                from plywise.protocols.terminal.full_screen import FullScreen

                FullScreen(root, look).run()
                plain.show_board(root.current(), console, look)
            else:
                plain.run_plain(root, console, look, io.StringIO() if has_read_stdin else sys.stdin)
        finally:
            root.close_child()
            root.on_exit()
        plain.tell(root, console, look)
