"""Holding a sitting on whatever the terminal is."""

import contextlib
import io
import sys

from rich.console import Console

from plywise.protocols.terminal import plain
from plywise.protocols.terminal.drawing.board import Look
from plywise.protocols.terminal.session import Sitting


def sit(root: Sitting, ascii: bool, *, has_read_stdin: bool = False) -> None:
    """Until the user leaves. However that comes about, each sitting keeps what it should."""
    if isinstance(sys.stdin, io.TextIOWrapper) and not has_read_stdin:
        # A pipe brings UTF-8, as it does to the protocols, whatever the code page of Windows.
        sys.stdin.reconfigure(encoding=None if sys.stdin.isatty() else "utf-8", errors="replace")
    console = Console()
    look = Look.of(console, ascii)
    has_keyboard = sys.stdin.isatty() or has_read_stdin
    with contextlib.closing(root):
        try:
            if has_keyboard and sys.stdout.isatty() and not console.is_dumb_terminal:
                from plywise.protocols.terminal.full_screen import FullScreen

                FullScreen(root, look).run()
                plain.show_board(root.current(), console, look)
            else:
                plain.sit_plainly(
                    root, console, look, io.StringIO() if has_read_stdin else sys.stdin
                )
        finally:
            root.dismiss_guest()
            root.take_leave()
        plain.tell(root, console, look)
