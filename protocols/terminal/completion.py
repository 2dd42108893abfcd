"""What Tab offers for the line being typed."""

from collections.abc import Callable, Iterator

import chess
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from plywise.protocols.terminal.chess_session import ChessSession
from plywise.protocols.terminal.typed_moves import moves_starting


class LineCompleter(Completer):
    def __init__(self, current: Callable[[], ChessSession]) -> None:
        self._current = current

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        text, session = document.text_before_cursor.lstrip(), self._current()
        word, space, rest = text.partition(" ")
        if not space:
            moves = [session.board.san(move) for move in playable_moves(session, text)]
            commands = (each for each in session.commands if each.startswith(text.lower()))
            for name in (*moves, *commands):
                yield Completion(name, -len(text))
        elif word.lower() in ("load", "save"):
            yield from PathCompleter(expanduser=True).get_completions(Document(rest), event)


def playable_moves(session: ChessSession, text: str) -> list[chess.Move]:
    return [] if session.why_no_move() else moves_starting(session.board, text)
