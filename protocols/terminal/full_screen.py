"""A session on a screen that redraws itself, with the mouse, keys, completion and history."""

import asyncio
import collections
import dataclasses
import functools
import io
from collections.abc import Callable

import chess
from prompt_toolkit import ANSI, Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.filters import Condition
from prompt_toolkit.input import create_input
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import (
    BufferControl,
    FormattedTextControl,
    HSplit,
    Layout,
    VSplit,
    Window,
)
from prompt_toolkit.mouse_events import MouseEvent, MouseEventType
from prompt_toolkit.output import ColorDepth
from rich.console import Console
from rich.text import Text

from plywise.engine.files.text import one_line
from plywise.protocols.terminal.chess_session import ChessSession
from plywise.protocols.terminal.completion import LineCompleter, playable_moves
from plywise.protocols.terminal.drawing.board import FAINT, Look
from plywise.protocols.terminal.drawing.layout import Drawing, picture_of, screen
from plywise.protocols.terminal.loading import is_a_game
from plywise.protocols.terminal.pointer import STEPS, Pointer
from plywise.protocols.terminal.session import PROBLEM

TICK_SECONDS = ESCAPE_SECONDS = 0.05
MOST_NEWS = 4
ROWS_BELOW = 2  # the prompt and the footer
KEYS = (*STEPS, "home", "end", "pageup", "pagedown", "escape", "space", "enter")
WHEEL = {MouseEventType.SCROLL_UP: "wheel up", MouseEventType.SCROLL_DOWN: "wheel down"}
POINTING = "Arrows move the cursor   Space or Enter picks a square   Esc puts it away"


class _Table(FormattedTextControl):
    def __init__(self, draw: Callable[[], ANSI], on_mouse: Callable[[MouseEvent], None]) -> None:
        super().__init__(draw)
        self._on_mouse = on_mouse

    def mouse_handler(self, mouse_event: MouseEvent) -> None:
        self._on_mouse(mouse_event)


class FullScreen:
    def __init__(self, root: ChessSession, look: Look) -> None:
        root.is_live = True
        self._root, self._look = root, look
        self._pointer, self._drawing = Pointer(), Drawing([])
        self._typed_ahead: collections.deque[str] = collections.deque()
        self._completer = LineCompleter(root.current)
        self._line = Buffer(completer=self._completer, multiline=False, accept_handler=self._enter)
        prompt = FormattedTextControl(lambda: self._session.prompt, "bold")
        entry = Window(BufferControl(self._line), height=1)
        windows = [
            Window(_Table(self._table, self._mouse), dont_extend_height=True),
            VSplit([Window(prompt, height=1, dont_extend_width=True), entry]),
            Window(FormattedTextControl(self._footer), height=1),
            Window(),
        ]
        self._app: Application[None] = Application(
            Layout(HSplit(windows), entry),
            key_bindings=self._keys(),
            full_screen=True,
            mouse_support=True,
            color_depth=ColorDepth.DEPTH_8_BIT if look.colored else ColorDepth.DEPTH_1_BIT,
            input=create_input(always_prefer_tty=True),  # games may have come down a pipe
        )
        self._app.ttimeoutlen = ESCAPE_SECONDS

    def run(self) -> None:
        def start_ticking() -> None:
            self._app.create_background_task(self._tick())

        self._app.run(pre_run=start_ticking, set_exception_handler=False)

    @property
    def _session(self) -> ChessSession:
        return self._root.current()

    def _keys(self) -> KeyBindings:
        keys = KeyBindings()

        @keys.add("c-c")
        @keys.add("<sigint>")
        def interrupt(_: KeyPressEvent) -> None:
            if thinking := self._session.thinking:
                thinking.hurry()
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

        nothing_typed = Condition(lambda: not self._line.text)
        for key in KEYS:
            keys.add(key, filter=nothing_typed, eager=True)(functools.partial(self._press, key))
        return keys

    def _press(self, key: str, _: KeyPressEvent) -> None:
        session, pointer = self._session, self._pointer
        if key == "escape" and (pointer.cursor, pointer.held) != (None, None):
            pointer.put_away()
        elif pointer.cursor is not None and key in STEPS:
            pointer.step(key, session.side)
        elif pointer.cursor is not None and key in ("space", "enter") and not session.why_no_move():
            self._pick(pointer.cursor)
        elif key in session.keys or key == "enter":
            self._take(session.keys.get(key, ""))
        elif key == "up":
            self._line.history_backward()
        elif key in (*STEPS, "space"):
            pointer.show(session.side)

    def _mouse(self, event: MouseEvent) -> None:
        square, held = self._drawing.square_at(*event.position), self._pointer.held
        if event.event_type == MouseEventType.MOUSE_DOWN:
            self._pointer.cursor = None
            if line := self._drawing.line_at(*event.position):
                self._take(line)
            elif square is not None:
                self._pick(square)
        elif event.event_type == MouseEventType.MOUSE_UP:
            if square is not None and held not in (None, square):  # the piece was dragged
                self._pick(square)
        elif line := self._session.keys.get(WHEEL.get(event.event_type, "")):
            self._take(line)

    def _pick(self, square: chess.Square) -> None:
        session = self._session
        if session.why_no_move() or not (move := self._pointer.pick(session.board, square)):
            return
        if move.promotion:
            self._line.reset()
            self._line.insert_text(move.uci())
            session.messages.clear()
            session.say("Press Enter for a queen, or first change the q to r, b or n.")
        else:
            self._take(move.uci())

    def _enter(self, line: Buffer) -> bool:
        pasted = line.text.splitlines()
        is_a_pasted_game = pasted[1:] and is_a_game(line.text) and "load" in self._session.commands
        for each in [f"load {line.text}"] if is_a_pasted_game else pasted:
            self._take(each)
        return False

    def _take(self, line: str) -> None:
        if self._typed_ahead or self._session.must_wait(line):
            self._typed_ahead.append(line)
        else:
            self._handle(line)
        self._advance()

    def _handle(self, line: str) -> None:
        session = self._session
        if not self._root.has_quit:
            session.messages.clear()
            self._pointer.held = None
            session.handle(line)
            self._session.advance()

    def _advance(self) -> None:
        session, waiting = self._session, self._typed_ahead
        is_brief = len(session.messages) <= MOST_NEWS
        session.advance()
        if is_brief:
            del session.messages[:-MOST_NEWS]  # old news gives way before the board does
        while waiting and not self._session.must_wait(waiting[0]):
            self._handle(waiting.popleft())
            if any(message.style == PROBLEM for message in self._session.messages):
                waiting.clear()  # what follows was meant for another position
        if self._session is not session:
            self._pointer.put_away()
        if self._root.has_quit and not self._app.is_done:
            self._app.exit()

    async def _tick(self) -> None:
        shown = None
        try:
            while not self._app.is_done:
                self._advance()
                if shown != (state := (self._session.changing_state(), len(self._typed_ahead))):
                    shown = state
                    self._app.invalidate()
                await asyncio.sleep(TICK_SECONDS)
        except Exception as error:
            self._app.exit(exception=error)

    def _table(self) -> ANSI:
        console, session = self._console(), self._session
        picture = dataclasses.replace(
            picture_of(session, self._look), marks=self._marks(), cursor=self._pointer.cursor
        )
        height = max(console.height - ROWS_BELOW, 1)
        self._drawing = screen(session, picture, console, self._look, height)
        return _rendered(console, Text("\n").join(self._drawing.rows))

    def _marks(self) -> set[chess.Square]:
        """The squares that the move being made may go to."""
        text, session = self._line.text.strip(), self._session
        if not text.strip("?"):
            return self._pointer.marks(session.board) or session.marks
        moves = playable_moves(session, text)
        origins = {move.from_square for move in moves}
        return {move.to_square for move in moves} | (origins if len(origins) == 1 else set())

    def _footer(self) -> ANSI:
        session, line = self._session, self._line
        text = session.footer if self._pointer.cursor is None else POINTING
        if session.thinking:
            queued = f"Next: {self._typed_ahead[0][:10]}. " if self._typed_ahead else ""
            text = queued + session.thinking_summary()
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
            no_color=not self._look.colored,
            legacy_windows=False,
        )


def _rendered(console: Console, text: Text) -> ANSI:
    with console.capture() as capture:
        console.print(text, end="", no_wrap=True, overflow="crop")
    return ANSI(capture.get())
