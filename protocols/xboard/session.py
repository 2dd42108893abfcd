"""A conversation in the XBoard protocol."""

import re
from collections.abc import Callable, Iterable

import chess

from plywise.engine.errors import PlywiseError, PositionError
from plywise.engine.files.text import one_line
from plywise.protocols.serving.channel import LONGEST_MESSAGE, Channel, HostCommand
from plywise.protocols.serving.driver import Driver
from plywise.protocols.serving.handshakes import xboard_features
from plywise.protocols.serving.positions import set_up
from plywise.protocols.xboard.game import XBoardGame
from plywise.protocols.xboard.notation import read_any_move

COORDINATES = re.compile(r"([a-h][1-8]){2}[a-z]?")
VARIANTS = {"normal": "false", "fischerandom": "true"}
NEEDING_NO_ANSWER = (
    *("xboard", "accepted", "rejected", "random", "computer", "name", "rating", "ics"),
    *("draw", "otim", "bk", ".", "white", "black"),
)


class RefusalError(Exception):
    """A command cannot be obeyed. The message goes between the brackets of `Error (...)`."""


class XBoardSession:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._driver = Driver("xboard", channel, inform=self._remark, complain=self._complain)
        self._game = game = XBoardGame(channel, self._driver)
        self._received = 0.0
        self._handlers: dict[str, Callable[[str], object]] = {
            **dict.fromkeys(NEEDING_NO_ANSWER, lambda _: None),
            "protover": self._protover,
            "ping": self._ping,
            "new": self._new,
            "variant": self._variant,
            "setboard": self._setboard,
            "usermove": self._usermove,
            "undo": lambda _: self._retract(1),
            "remove": lambda _: self._retract(2),
            "force": self._force,
            "result": self._force,
            "go": self._go,
            "playother": self._playother,
            "?": lambda _: game.move_now(),
            "hint": self._hint,
            "level": self._level,
            "st": game.timekeeper.set_seconds_per_move,
            "sd": game.timekeeper.set_depth,
            "nps": game.timekeeper.set_node_rate,
            "time": game.timekeeper.set_remaining,
            "hard": lambda _: self._driver.set_option("Ponder", "true"),
            "easy": self._easy,
            "post": lambda _: self._set_posting(True),
            "nopost": lambda _: self._set_posting(False),
            "analyze": self._analyze,
            "exit": self._exit,
            "exclude": lambda text: self._restrict(game.excluded.update, text),
            "include": lambda text: self._restrict(game.excluded.difference_update, text),
            "memory": lambda text: self._set_option("Hash", text),
            "cores": lambda text: self._set_option("Threads", text),
            "egtpath": self._egtpath,
            "option": lambda text: self._set_option(*text.partition("=")[::2]),
        }

    def end_handshake(self, asked: float) -> None:
        self._driver.when_ready("feature done=1", asked)

    def serve(self, commands: Iterable[HostCommand]) -> None:
        for command in commands:
            if command.text == "quit":
                break
            with self._game.lock:
                self._obey(command)
        with self._game.lock:
            self._game.abandon()
        self._driver.close()

    def _obey(self, command: HostCommand) -> None:
        self._received = command.received
        word, *rest = command.text.split(maxsplit=1)
        try:
            if not command.is_whole:
                raise RefusalError("command too long")
            if word in self._handlers:
                self._handlers[word]("".join(rest))
            elif not rest and self._looks_like_a_move(word):
                self._usermove(word)
            else:
                raise RefusalError("unknown command")
        except PlywiseError as error:
            self._complain(str(error))
        except RefusalError as error:
            self._say(f"Error ({error}): {command.text}")
        except ValueError:
            self._say(f"Error (bad argument): {command.text}")

    def _say(self, line: str) -> None:
        self._channel.send(one_line(line, LONGEST_MESSAGE))

    def _remark(self, message: str) -> None:
        self._say(f"# {message}")

    def _complain(self, message: str) -> None:
        self._say(f"tellusererror {message}")

    def _board(self) -> chess.Board:
        if self._game.board is None:
            raise RefusalError("illegal position")
        return self._game.board

    def _protover(self, _: str) -> None:
        self._channel.send(*xboard_features())
        self.end_handshake(self._received)

    def _ping(self, number: str) -> None:
        pong = f"pong {one_line(number)}"
        if self._game.is_thinking_freely:
            self._channel.send(pong)
        elif self._game.has_searched:  # within a game, some hosts charge the wait to our clock
            self._driver.submit(lambda: self._channel.send(pong))
        else:
            self._driver.when_ready(pong, self._received)

    def _new(self, _: str) -> None:
        game = self._game
        game.abandon()
        game.side, game.has_searched = None if game.is_analysing else chess.BLACK, False
        game.timekeeper.new_game()
        self._driver.new_game()
        self._variant("normal")

    def _variant(self, name: str) -> None:
        if name not in VARIANTS:
            self._game.set_board(None)
            raise RefusalError("unsupported variant")
        self._driver.set_option("UCI_Chess960", VARIANTS[name])
        self._setboard(chess.STARTING_FEN)

    def _setboard(self, fen: str) -> None:
        self._game.timekeeper.count_moves_from(0)
        try:
            self._game.set_board(set_up(fen, self._driver.preferences.chess960))
        except PositionError as error:
            self._game.set_board(None)
            self._complain(f"Illegal position: {error}")

    def _looks_like_a_move(self, word: str) -> bool:
        board = self._game.board
        return bool(COORDINATES.fullmatch(word) or (board and read_any_move(board, word)))

    def _usermove(self, text: str) -> None:
        board = self._game.board
        if board is None:
            self._say(f"Illegal move (illegal position): {text}")
        elif (move := read_any_move(board, text)) is None:
            self._say(f"Illegal move: {text}")
        else:
            self._game.hear_move(move, self._received)

    def _retract(self, plies: int) -> None:
        board = self._board()
        if len(board.move_stack) < plies:
            raise RefusalError("no move to take back")
        for _ in range(plies):
            board.pop()
        self._game.set_board(board)

    def _force(self, _: str) -> None:
        self._game.side = None
        if not self._game.is_analysing:
            self._game.abandon()

    def _go(self, _: str) -> None:
        self._game.side, self._game.is_analysing = self._board().turn, False
        self._game.think(self._received)

    def _playother(self, _: str) -> None:
        self._game.side, self._game.is_analysing = not self._board().turn, False
        self._game.ponder_without_a_guess()

    def _hint(self, _: str) -> None:
        if move := self._game.likely_reply():
            self._channel.send(f"Hint: {self._board().xboard(move)}")

    def _level(self, text: str) -> None:
        board = self._game.board
        self._game.timekeeper.set_level(text)
        self._game.timekeeper.count_moves_from(len(board.move_stack) if board else 0)

    def _easy(self, _: str) -> None:
        self._driver.set_option("Ponder", "false")
        if self._game.is_pondering:
            self._game.abandon()

    def _set_posting(self, is_posting: bool) -> None:
        self._game.is_posting = is_posting

    def _analyze(self, _: str) -> None:
        self._game.abandon()
        self._game.side, self._game.is_analysing = None, True
        self._game.analyse_if_asked()

    def _exit(self, _: str) -> None:
        if self._game.is_analysing:
            self._game.is_analysing = False
            self._game.set_board(self._game.board)

    def _restrict(self, change: Callable[[Iterable[chess.Move]], None], text: str) -> None:
        board = self._board()
        if text == "all":
            change(board.legal_moves)
        elif move := read_any_move(board, text):
            change([move])
        else:
            raise RefusalError("illegal move")
        self._game.analyse_if_asked()

    def _egtpath(self, text: str) -> None:
        kind, *path = text.split(maxsplit=1)
        if kind == "syzygy":
            self._set_option("SyzygyPath", "".join(path))

    def _set_option(self, name: str, value: str) -> None:
        """It takes effect between searches, so one that would never end is ended."""
        self._driver.set_option(name.strip(), value.strip())
        if self._game.is_pondering:
            self._game.abandon()
        self._game.analyse_if_asked()
