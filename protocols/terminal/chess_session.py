"""A session at a chess board: what play, review, training and the explorer share."""

import abc
import difflib
from collections.abc import Mapping
from typing import ClassVar

import chess
from rich.text import Text

from plywise.engine.errors import PlywiseError
from plywise.engine.files.records import quoted
from plywise.protocols.terminal.drawing.board import Look
from plywise.protocols.terminal.session import QUIT, Command, Session
from plywise.protocols.terminal.typed_moves import UnreadableMoveError, read_move


class ChessSession(Session):
    """It can be drawn on a full screen, so it searches only in the background."""

    keys: ClassVar[Mapping[str, str]] = {}
    """The line that each key stands for while nothing is typed."""
    key_help: ClassVar[str] = "Click a piece and its square, or use Space and the arrow keys."
    panel_width: ClassVar[int] = 26
    """What the board must leave beside it."""
    shows_a_list: ClassVar[bool] = False
    """Whether the panel may run on below a small board."""

    def __init__(self) -> None:
        super().__init__()
        self.marks: set[chess.Square] = set()
        self._board, self.side = chess.Board(None), chess.WHITE

    @property
    def board(self) -> chess.Board:
        return self._board

    @property
    @abc.abstractmethod
    def footer(self) -> str:
        """A reminder of the commands that matter now."""

    @abc.abstractmethod
    def panel(self, look: Look, width: int, height: int) -> list[Text]: ...

    @abc.abstractmethod
    def make(self, move: chess.Move) -> None:
        """Act on a legal move, whether it was typed or pointed at."""

    def why_no_move(self) -> str | None:
        return None

    def notes(self) -> list[Text]:
        """What stands under the board when there is no message."""
        return []

    def whites_share(self) -> float | None:
        """Of the evaluation bar, if there is one."""
        return None

    def changing_state(self) -> object:
        """All that can change on the screen while no key is pressed."""
        return self.thinking and self.thinking.latest, tuple(self.messages), self.board.ply()

    def view(self) -> object:
        """In plain mode, the board is printed when this changes."""
        return self.board.fen(), self.side

    def settle(self) -> None:
        """In plain mode, wait for all that the panel would come to show."""
        return

    def thinking_summary(self) -> str:
        """Never a search's score or line, which would help the player unasked."""
        latest = self.thinking and self.thinking.latest
        return latest if isinstance(latest, str) else "Thinking"

    def must_wait(self, line: str) -> bool:
        """Whether `line` is for after the thinking that is under way, as moves are."""
        command = self.command_in(line)
        return bool(self.thinking and line.strip()) and (not command or command.waits)

    def handle(self, line: str) -> None:
        self.marks = set()
        super().handle(line)

    def handle_other(self, text: str) -> None:
        try:
            move = read_move(self.board, text)
        except UnreadableMoveError as error:
            advice = self._guess(text)
            raise PlywiseError(f"{quoted(text)} is not a move or a command. {advice}") from error
        except PlywiseError:
            self.require_turn()
            raise
        self.require_turn()
        self.make(move)

    def require_turn(self) -> None:
        if reason := self.why_no_move():
            raise PlywiseError(reason)

    def _guess(self, text: str) -> str:
        moves = sorted(map(self.board.san, self.board.legal_moves), reverse=True)
        known = {each.lower(): each for each in (*self.commands, *moves)}
        if close := difflib.get_close_matches(text.split()[0].lower()[:20], known):
            return f"Did you mean {' or '.join(known[each] for each in close)}?"
        return f"Type help{''.join(f', or a move such as {move}' for move in moves[:1])}."


def _help(session: ChessSession) -> None:
    session.say("Type a move as e4, Nf3, g1f3, exd5, O-O or e8Q. K is the king, Q the queen,")
    session.say("R a rook, B a bishop and N a knight.")
    if session.is_live:
        session.say(session.key_help)
    session.list_commands()


def _moves(session: ChessSession, argument: str) -> None:
    board = session.board
    if argument and argument.lower() not in chess.SQUARE_NAMES:
        raise PlywiseError("Type moves by itself, or with a square, as in: moves e2")
    origins = chess.BB_SQUARES[chess.parse_square(argument.lower())] if argument else chess.BB_ALL
    moves = list(board.generate_legal_moves(origins))
    session.marks = {move.to_square for move in moves if argument}
    names = " ".join(sorted(map(board.san, moves))) or "none"
    session.say(f"Legal moves{f' from {argument}' if argument else ''}: {names}")


def _flip(session: ChessSession) -> None:
    session.side = not session.side


def _fen(session: ChessSession) -> None:
    session.say(session.board.fen(shredder=session.board.chess960))


COMMON_COMMANDS: dict[str, Command] = {
    "moves": Command(_moves, "list the legal moves", "[e2]", waits=True),
    "flip": Command(_flip, "turn the board round"),
    "fen": Command(_fen, "show the position as FEN"),
    "help": Command(_help, "show this"),
    "quit": QUIT,
}
