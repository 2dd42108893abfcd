"""A conversation at the terminal, about any game: lines in, messages out."""

import abc
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

from plywise.engine.errors import PlywiseError
from plywise.engine.files.text import safe
from plywise.protocols.terminal.thinking import Thinking

LONGEST_LINE = 100_000  # characters
HELP_COLUMN = 40
PLAIN, STRONG, GOOD, PROBLEM = "", "bold", "bold color(71)", "color(167)"
ALIASES = {"?": "help", "h": "help", "exit": "quit", "q": "quit", "takeback": "undo"}


class Message(NamedTuple):
    text: str
    style: str = PLAIN


@dataclass(frozen=True)
class Command:
    """What a command does. `run` gets the session and, with an `argument`, the rest of the line."""

    run: Callable[..., object]
    help: str
    argument: str = ""
    waits: bool = False  # for the session's thinking to end


class Session(abc.ABC):
    """Only `wait` waits. Call `advance` regularly to move things on."""

    commands: ClassVar[Mapping[str, Command]]

    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.thinking: Thinking | None = None
        self.is_live = False
        """On a screen that redraws itself."""
        self.has_quit = self.is_done = self.is_child = False
        self.child: Any = None
        """A session of the same kind, which takes this one's place until it `is_done`."""

    @property
    @abc.abstractmethod
    def prompt(self) -> str: ...

    @property
    def is_busy(self) -> bool:
        """Whether it has work to finish before it wants a line."""
        return self.thinking is not None

    def wait(self) -> None:
        """For some of that work. Ctrl-C hurries it."""
        assert self.thinking
        try:
            self.thinking.wait()
        except KeyboardInterrupt:
            self.thinking.hurry()

    def on_exit(self) -> None:
        """Keep whatever would be lost, and say where."""
        return

    def close(self) -> None:
        if self.child:
            self.child.close()
        if self.thinking:
            self.thinking.end()

    def current(self) -> Self:
        """This session, or the child that stands in for it, or that one's child."""
        if not (child := self.child):
            return self
        child.is_live, child.is_child = self.is_live, True
        innermost: Self = child.current()
        self.has_quit = self.has_quit or child.has_quit
        if not child.is_done:
            return innermost
        self.close_child()
        return self

    def close_child(self) -> None:
        """And its own children, whose messages come first."""
        if child := self.child:
            child.close_child()
            child.on_exit()
            child.close()
            self.messages, self.child = child.messages, None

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

    def command_in(self, line: str) -> Command | None:
        word = "".join(line.split(maxsplit=1)[:1]).lower()
        return self.commands.get(ALIASES.get(word, word))

    def handle(self, line: str) -> None:
        command, words = self.command_in(line), line.strip().split(maxsplit=1)
        try:
            if len(line) > LONGEST_LINE:
                raise PlywiseError(f"That line is over {LONGEST_LINE:,} characters.")
            if command and command.argument:
                command.run(self, "".join(words[1:]))
            elif command and words[1:]:
                raise PlywiseError(f"Type {words[0]} by itself.")
            elif command:
                command.run(self)
            elif words:
                self.handle_other(line.strip())
            else:
                self.handle_enter()
        except PlywiseError as error:
            self.complain(error)

    def handle_enter(self) -> None:
        """By itself."""
        return

    @abc.abstractmethod
    def handle_other(self, text: str) -> None:
        """Text that is no command."""

    def list_commands(self) -> None:
        rows = [f"{f'{name} {it.argument}':<13}{it.help}" for name, it in self.commands.items()]
        half = (len(rows) + 1) // 2
        for left, right in zip(rows[:half], [*rows[half:], ""], strict=False):
            self.say(f"{left:<{HELP_COLUMN}}{right}")


def _quit(session: Session) -> None:
    session.has_quit = True


def finish(session: Session) -> None:
    session.is_done, session.has_quit = True, not session.is_child


QUIT = Command(_quit, "leave")
