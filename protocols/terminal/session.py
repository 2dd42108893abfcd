"""What play, review, training and the explorer share. The screen and plain mode know only this."""

import abc
import difflib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import chess
from rich.text import Text

from plywise.engine.errors import PlywiseError
from plywise.engine.files.records import quoted
from plywise.engine.files.text import safe
from plywise.protocols.terminal.drawing.board import Look
from plywise.protocols.terminal.thinking import Thinking
from plywise.protocols.terminal.typed_moves import UnreadableMoveError, read_move

LONGEST_LINE = 100_000  # characters
HELP_COLUMN = 40
PLAIN, STRONG, GOOD, PROBLEM = "", "bold", "bold color(71)", "color(167)"
ALIASES = {"?": "help", "h": "help", "exit": "quit", "q": "quit", "takeback": "undo"}


class Message(NamedTuple):
    text: str
    style: str = PLAIN


@dataclass(frozen=True)
class Action:
    """What a command does. `run` gets the sitting and, with an `argument`, the rest of the line."""

    run: Callable[..., object]
    help: str
    argument: str = ""
    waits: bool = False  # for the sitting's thinking to end


class Sitting(abc.ABC):
    """No method waits for a search. Call `advance` regularly to move things on."""

    commands: ClassVar[Mapping[str, Action]]
    keys: ClassVar[Mapping[str, str]] = {}
    """The line that each key stands for while nothing is typed."""
    key_help: ClassVar[str] = "Click a piece and its square, or use Space and the arrow keys."
    panel_width: ClassVar[int] = 26
    """What the board must leave beside it."""
    shows_a_list: ClassVar[bool] = False
    """Whether the panel may run on below a small board."""

    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.marks: set[chess.Square] = set()
        self.side = chess.WHITE
        self.thinking: Thinking | None = None
        self.is_live = False
        """On a screen that redraws itself."""
        self.has_quit = self.is_done = self.is_a_guest = False
        self.guest: Sitting | None = None
        """Takes this one's place until it `is_done`."""

    @property
    @abc.abstractmethod
    def board(self) -> chess.Board: ...

    @property
    @abc.abstractmethod
    def prompt(self) -> str: ...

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
        return self.thinking and self.thinking.news, tuple(self.messages), self.board.ply()

    def view(self) -> object:
        """In plain mode, the board is printed when this changes."""
        return self.board.fen(), self.side

    def settle(self) -> None:
        """In plain mode, wait for all that the panel would come to show."""
        return

    def take_leave(self) -> None:
        """Keep whatever would be lost, and say where."""
        return

    def close(self) -> None:
        if self.guest:
            self.guest.close()
        if self.thinking:
            self.thinking.end()

    def current(self) -> "Sitting":
        """This sitting, or the guest that stands in for it, or that one's guest."""
        if not (guest := self.guest):
            return self
        guest.is_live, guest.is_a_guest = self.is_live, True
        innermost = guest.current()
        self.has_quit = self.has_quit or guest.has_quit
        if not guest.is_done:
            return innermost
        self.dismiss_guest()
        return self

    def dismiss_guest(self) -> None:
        """And its own guests, whose last words come first."""
        if guest := self.guest:
            guest.dismiss_guest()
            guest.take_leave()
            guest.close()
            self.messages, self.guest = guest.messages, None

    def say(self, text: str, style: str = PLAIN) -> None:
        self.messages.append(Message(safe(text).rstrip(), style))

    def complain(self, problem: object) -> None:
        text = str(problem)
        self.say(text[:1].upper() + text[1:] if text.split(" ")[0].isalpha() else text, PROBLEM)

    def advance(self) -> None:
        if self.thinking and self.thinking.is_done():
            finished, self.thinking = self.thinking, None
            try:
                if finished.then:
                    finished.then(finished.answer.result())
            except PlywiseError as error:
                self.on_failure(error)

    def on_failure(self, error: PlywiseError) -> None:
        self.complain(error)

    def thinking_summary(self) -> str:
        """Never a search's score or line, which would help the player unasked."""
        news = self.thinking and self.thinking.news
        return news if isinstance(news, str) else "Thinking"

    def must_wait(self, line: str) -> bool:
        """Whether `line` is for after the thinking that is under way, as moves are."""
        action = self.action_in(line)
        return bool(self.thinking and line.strip()) and (not action or action.waits)

    def action_in(self, line: str) -> Action | None:
        word = "".join(line.split(maxsplit=1)[:1]).lower()
        return self.commands.get(ALIASES.get(word, word))

    def handle(self, line: str) -> None:
        action, words = self.action_in(line), line.strip().split(maxsplit=1)
        try:
            if len(line) > LONGEST_LINE:
                raise PlywiseError(f"That line is over {LONGEST_LINE:,} characters.")
            if action and action.argument:
                action.run(self, "".join(words[1:]))
            elif action and words[1:]:
                raise PlywiseError(f"Type {words[0]} by itself.")
            elif action:
                action.run(self)
            elif words:
                self.handle_other(line.strip())
            else:
                self.handle_enter()
        except PlywiseError as error:
            self.complain(error)

    def handle_enter(self) -> None:
        """By itself."""
        return

    def handle_other(self, text: str) -> None:
        """Text that is no command."""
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


def _help(sitting: Sitting) -> None:
    sitting.say("Type a move as e4, Nf3, g1f3, exd5, O-O or e8Q. K is the king, Q the queen,")
    sitting.say("R a rook, B a bishop and N a knight.")
    if sitting.is_live:
        sitting.say(sitting.key_help)
    rows = [
        f"{f'{name} {each.argument}':<13}{each.help}" for name, each in sitting.commands.items()
    ]
    half = (len(rows) + 1) // 2
    for left, right in zip(rows[:half], [*rows[half:], ""], strict=False):
        sitting.say(f"{left:<{HELP_COLUMN}}{right}")


def _moves(sitting: Sitting, argument: str) -> None:
    board = sitting.board
    if argument and argument.lower() not in chess.SQUARE_NAMES:
        raise PlywiseError("Type moves by itself, or with a square, as in: moves e2")
    origins = chess.BB_SQUARES[chess.parse_square(argument.lower())] if argument else chess.BB_ALL
    moves = list(board.generate_legal_moves(origins))
    sitting.marks = {move.to_square for move in moves if argument}
    names = " ".join(sorted(map(board.san, moves))) or "none"
    sitting.say(f"Legal moves{f' from {argument}' if argument else ''}: {names}")


def _flip(sitting: Sitting) -> None:
    sitting.side = not sitting.side


def _fen(sitting: Sitting) -> None:
    sitting.say(sitting.board.fen(shredder=sitting.board.chess960))


def _quit(sitting: Sitting) -> None:
    sitting.has_quit = True


def finish(sitting: Sitting) -> None:
    sitting.is_done, sitting.has_quit = True, not sitting.is_a_guest


COMMON_COMMANDS: dict[str, Action] = {
    "moves": Action(_moves, "list the legal moves", "[e2]", waits=True),
    "flip": Action(_flip, "turn the board round"),
    "fen": Action(_fen, "show the position as FEN"),
    "help": Action(_help, "show this"),
    "quit": Action(_quit, "leave"),
}
