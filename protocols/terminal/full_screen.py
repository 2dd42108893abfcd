"""Play on a screen that redraws itself, with running clocks, completion and history."""

import asyncio
import collections
import io
from collections.abc import Iterator

import chess
from prompt_toolkit import ANSI, Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import (
    BufferControl,
    FormattedTextControl,
    HSplit,
    Layout,
    VSplit,
    Window,
)
from prompt_toolkit.output import ColorDepth
from rich.console import Console
from rich.text import Text

from plywise.engine.files.text import one_line
from plywise.protocols.terminal.board import FAINT, Look
from plywise.protocols.terminal.commands import COMMANDS, handle, must_wait
from plywise.protocols.terminal.plain import prompt_for
from plywise.protocols.terminal.screen import clock_text, screen_rows
from plywise.protocols.terminal.session import PROBLEM, Session
from plywise.protocols.terminal.typed_moves import moves_starting

TICK_SECONDS = 0.05
PAUSE_SECONDS = 0.5
USUAL_ROWS = 24
MOST_NEWS = 4
ROWS_BELOW = 2  # the prompt and the footer
KEYS = "help  hint  undo  moves  level  new  quit      Tab completes, Up recalls"
KEYS_AT_THE_END = "Type new for another game, undo to go back, or quit"


class LineCompleter(Completer):
    def __init__(self, session: Session) -> None:
        self._session = session

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        text = document.text_before_cursor.lstrip()
        word, space, rest = text.partition(" ")
        if not space:
            board = self._session.game.board
            moves = [board.san(move) for move in playable_moves(self._session, text)]
            for name in (*moves, *(each for each in COMMANDS if each.startswith(text.lower()))):
                yield Completion(name, -len(text))
        elif word.lower() in ("load", "save"):
            yield from PathCompleter(expanduser=True).get_completions(Document(rest), event)


def playable_moves(session: Session, text: str) -> list[chess.Move]:
    if session.game.ending or session.is_opponents_turn:
        return []
    return moves_starting(session.game.board, text)


class FullScreen:
    def __init__(self, session: Session, look: Look) -> None:
        session.pause = PAUSE_SECONDS
        self._session, self._look = session, look
        self._typed_ahead: collections.deque[str] = collections.deque()
        self._completer = LineCompleter(session)
        self._line = Buffer(completer=self._completer, multiline=False, accept_handler=self._enter)
        prompt = FormattedTextControl(lambda: prompt_for(session), "bold")
        entry = Window(BufferControl(self._line), height=1)
        windows = [
            Window(FormattedTextControl(self._table), dont_extend_height=True),
            VSplit([Window(prompt, height=1, dont_extend_width=True), entry]),
            Window(FormattedTextControl(self._footer), height=1),
            Window(),
        ]
        self._app: Application[None] = Application(
            Layout(HSplit(windows), entry),
            key_bindings=self._keys(),
            full_screen=True,
            color_depth=ColorDepth.DEPTH_8_BIT if look.coloured else ColorDepth.DEPTH_1_BIT,
        )

    def run(self) -> None:
        def start_ticking() -> None:
            self._app.create_background_task(self._tick())

        self._app.run(pre_run=start_ticking, set_exception_handler=False)

    def _keys(self) -> KeyBindings:
        keys = KeyBindings()

        @keys.add("c-c")
        @keys.add("<sigint>")
        def interrupt(_: KeyPressEvent) -> None:
            if self._session.thinking:
                self._session.thinking.hurry()
            elif self._line.text:
                self._line.reset()
            else:
                self._app.exit()

        @keys.add("tab")
        def complete(_: KeyPressEvent) -> None:
            if self._line.complete_state:
                self._line.complete_next()
            else:
                self._line.start_completion(select_first=True)

        @keys.add("c-d")
        def end_of_input(_: KeyPressEvent) -> None:
            if self._line.text:
                self._line.delete()
            else:
                self._app.exit()

        return keys

    def _enter(self, line: Buffer) -> bool:
        for each in line.text.splitlines() or [""]:  # several, if they were pasted
            self._take(each)
        return False

    def _take(self, line: str) -> None:
        if self._typed_ahead or must_wait(self._session, line):
            self._typed_ahead.append(line)
        else:
            self._handle(line)
        self._advance()

    def _handle(self, line: str) -> None:
        session = self._session
        if not session.has_quit:
            session.messages.clear()
            session.marks = set()
            handle(session, line)
            session.advance()

    def _advance(self) -> None:
        session, waiting = self._session, self._typed_ahead
        is_brief = len(session.messages) <= MOST_NEWS
        session.advance()
        if is_brief:
            del session.messages[:-MOST_NEWS]  # old news gives way before the board does
        while waiting and not must_wait(session, waiting[0]):
            self._handle(waiting.popleft())
            if any(message.style == PROBLEM for message in session.messages):
                waiting.clear()  # what follows was meant for another position
        if session.has_quit and not self._app.is_done:
            self._app.exit()

    async def _tick(self) -> None:
        shown = None
        try:
            while not self._app.is_done:
                self._advance()
                if shown != (state := self._changing_state()):
                    shown = state
                    self._app.invalidate()
                await asyncio.sleep(TICK_SECONDS)
        except Exception as error:
            self._app.exit(exception=error)

    def _changing_state(self) -> object:
        """All that can change on the screen while no key is pressed."""
        session = self._session
        clock = session.game.clock(session.game.board.turn)
        return (
            clock and clock_text(clock.remaining),
            session.thinking and session.thinking.thought,
            tuple(session.messages),
            session.score,
            len(self._typed_ahead),
        )

    def _table(self) -> ANSI:
        console, session = self._console(), self._session
        height = max(console.height - ROWS_BELOW, 1)
        rows = screen_rows(session, console, self._look, height, self._marks())
        rows += [Text()] * (
            min(height, USUAL_ROWS - ROWS_BELOW) - len(rows)
        )  # keeps the prompt still
        return _rendered(console, Text("\n").join(rows))

    def _marks(self) -> set[chess.Square]:
        """The squares that the move being typed may go to."""
        text = self._line.text.strip()
        if not text.strip("?"):
            return self._session.marks
        moves = playable_moves(self._session, text)
        origins = {move.from_square for move in moves}
        return {move.to_square for move in moves} | (origins if len(origins) == 1 else set())

    def _footer(self) -> ANSI:
        session, line = self._session, self._line
        text = KEYS_AT_THE_END if session.game.ending else KEYS
        if session.thinking:
            queued = f"Next: {self._typed_ahead[0][:10]}. " if self._typed_ahead else ""
            text = f"{queued}Thinking (Ctrl-C: move now)  {session.thinking.summary()}"
        elif line.text.strip():
            state = line.complete_state
            found = self._completer.get_completions(line.document, CompleteEvent())
            text = "  ".join(each.display_text for each in (state.completions if state else found))
        return _rendered(self._console(), Text(one_line(text), FAINT))

    def _console(self) -> Console:
        size = self._app.output.get_size()
        return Console(
            file=io.StringIO(),
            width=size.columns,
            height=size.rows,
            force_terminal=True,
            color_system="256",
            no_color=not self._look.coloured,
            legacy_windows=False,
        )


def _rendered(console: Console, text: Text) -> ANSI:
    with console.capture() as capture:
        console.print(text, end="", no_wrap=True, overflow="crop")
    return ANSI(capture.get())
