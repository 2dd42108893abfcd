"""A conversation in UCI."""

import re
from collections.abc import Callable, Iterable

import chess

from plywise.engine.errors import PlywiseError, PositionError
from plywise.engine.files.text import one_line
from plywise.engine.limits import Limits
from plywise.engine.results import CurrentMove, Result
from plywise.engine.settings import Settings
from plywise.protocols.serving.channel import LONGEST_COMMAND, LONGEST_MESSAGE, Channel, HostCommand
from plywise.protocols.serving.driver import Driver
from plywise.protocols.serving.handshakes import uci_greeting
from plywise.protocols.serving.searches import Search
from plywise.protocols.uci import output
from plywise.protocols.uci.go import read_go
from plywise.protocols.uci.position import PositionReader

SETOPTION = re.compile(r"\sname\s(?P<name>.*?)(?:\svalue(?:\s(?P<value>.*))?)?$", re.IGNORECASE)
HELP = (
    "This is a chess engine's UCI interface. Try `position startpos moves e2e4`, `d`, `eval`, "
    "`go movetime 1000` or `quit`. To play a game, run `plywise play` in your shell."
)


class UciSession:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._driver = Driver("uci", channel, inform=self._say, complain=self._say)
        self._reader = PositionReader()
        self._position: list[str] | None = ["startpos"]  # None if it was too long to read
        self._command = HostCommand("", 0)
        self._is_over = False
        self._handlers: dict[str, Callable[[list[str]], object]] = {
            "uci": lambda _: channel.send(*uci_greeting()),
            "isready": self._isready,
            "setoption": self._setoption,
            "ucinewgame": lambda _: self._driver.new_game(),
            "position": self._set_position,
            "go": self._go,
            "stop": self._stop,
            "ponderhit": self._ponderhit,
            "quit": self._quit,
            "debug": lambda _: None,
            "register": lambda _: None,
            "bench": self._bench,
            "d": self._display,
            "eval": self._evaluate,
            "help": lambda _: self._say(HELP),
        }

    def serve(self, commands: Iterable[HostCommand]) -> None:
        for self._command in commands:
            try:
                self._obey(self._command.text.split())
            except PlywiseError as error:
                self._say(str(error))
            if self._is_over:
                break
        self._driver.close()

    def _obey(self, words: list[str]) -> None:
        """As the protocol asks, unknown words before a command are skipped."""
        start = next((index for index, word in enumerate(words) if word in self._handlers), None)
        if start is None:
            raise PlywiseError(f"unknown command: {self._command.text}")
        if not self._command.is_whole and words[start] != "position":
            raise PlywiseError(f"the command is longer than {LONGEST_COMMAND:,} bytes")
        self._handlers[words[start]](words[start + 1 :])

    def _say(self, message: str) -> None:
        self._channel.send(f"info string {one_line(message, LONGEST_MESSAGE)}")

    def _is_searching(self) -> bool:
        return any(not search.control.stopped for search in self._driver.searches)

    def _isready(self, _: list[str]) -> None:
        if self._is_searching():
            self._channel.send("readyok")
        else:
            self._driver.when_ready("readyok", self._command.received)

    def _setoption(self, _: list[str]) -> None:
        if not (found := SETOPTION.search(self._command.text)):
            raise PlywiseError("expected `setoption name NAME value VALUE`")
        self._driver.set_option(found["name"].strip(), (found["value"] or "").strip())

    def _set_position(self, words: list[str]) -> None:
        self._position = words if self._command.is_whole else None
        self._board()

    def _board(self) -> chess.Board:
        """The last position given, even a bad one: an earlier board never stands in for it."""
        try:
            if self._position is None:
                raise PositionError(f"the command is longer than {LONGEST_COMMAND:,} bytes")
            return self._reader.read(self._position, self._driver.preferences.chess960)
        except PositionError as error:
            raise PositionError(f"position refused: {error}") from error

    def _go(self, words: list[str]) -> None:
        for earlier in self._driver.searches:
            if earlier.is_held:  # it would keep this one waiting for ever
                earlier.stop()
        go = read_go(words, self._say)
        if "perft" in go.numbers:
            self._perft(self._board().copy(stack=False), go.numbers["perft"])
            return
        board = None
        try:
            board = self._board()
        except PositionError as error:
            self._say(str(error))
        search = Search(
            board,
            go.limits(board) if board else Limits(),
            asked=self._command.received,
            on_progress=lambda _, result: self._show(result),
            on_news=self._show,
            on_answer=lambda search: self._channel.send(output.bestmove_line(search.result)),
            analysing=self._driver.preferences.analyse_mode or not (go.numbers or go.flags),
            infinite="infinite" in go.flags,
            pondering="ponder" in go.flags,
        )
        self._driver.start(search)

    def _show(self, news: Result | CurrentMove) -> None:
        if isinstance(news, CurrentMove):
            self._channel.send(output.current_move_line(news))
        else:
            self._channel.send(*output.info_lines(news, show_wdl=self._driver.preferences.show_wdl))

    def _stop(self, _: list[str]) -> None:
        for search in self._driver.searches:
            search.stop()

    def _ponderhit(self, _: list[str]) -> None:
        for search in self._driver.searches:
            search.ponderhit()

    def _quit(self, _: list[str]) -> None:
        self._is_over = True

    def _perft(self, board: chess.Board, depth: int) -> None:
        def count() -> None:
            from plywise.engine.board.perft import divide

            total = 0 if depth else 1
            for move, paths in divide(board, depth) if depth else ():
                self._channel.send(f"{move}: {paths}")
                total += paths
            self._channel.send("", f"Nodes searched: {total}")

        self._driver.submit(count)

    def _bench(self, words: list[str]) -> None:
        """With the default settings, so that the count is that of `plywise bench`."""
        if words and not (words[0].isdecimal() and len(words[0]) <= 2):
            raise PlywiseError("expected `bench`, or `bench DEPTH` with a depth below 100")

        def measure() -> None:
            from plywise.engine.analysis.benchmark import benchmark_report

            depth = int(words[0]) if words else None
            for line in benchmark_report(depth, Settings.threads, Settings.evaluation):
                self._channel.send(line)

        self._driver.submit(measure)

    def _display(self, _: list[str]) -> None:
        lines = output.board_lines(self._board())
        if self._is_searching():
            self._channel.send(*lines)
        else:
            self._driver.submit(lambda: self._channel.send(*lines))

    def _evaluate(self, _: list[str]) -> None:
        board = self._board().copy(stack=False)

        def show() -> None:
            engine = self._driver.engine
            evaluation, model = engine.evaluate(board), engine.settings.evaluation
            self._channel.send(*output.evaluation_lines(evaluation, board.turn, model))

        self._driver.submit(show)
