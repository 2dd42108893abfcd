"""The engine's side of the Go Text Protocol, version 2."""

import inspect
import math
import re
import time
from collections.abc import Callable
from dataclasses import replace
from typing import BinaryIO

from plywise.engine.games.boards import members
from plywise.engine.games.go.game import COLUMNS
from plywise.engine.games.go.playouts.points import BLACK, MAX_SIZE, MIN_SIZE, PASS, WHITE
from plywise.engine.games.go.session import GoClock, GoSession
from plywise.engine.strategies.game import GameError, require
from plywise.engine.version import VERSION

LONGEST_LINE = 65_536  # bytes
COLORS = {"b": BLACK, "black": BLACK, "w": WHITE, "white": WHITE}
CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
VERTEX = re.compile(r"([A-HJ-Z])([0-9]{1,2})")
SYNTAX_ERROR = "syntax error"


def serve(session: GoSession, commands: BinaryIO, replies: BinaryIO) -> None:
    """Answer commands until `quit` or the end of input."""
    engine = GtpEngine(session)
    while not engine.finished and (line := commands.readline(LONGEST_LINE)):
        if len(line) < LONGEST_LINE or line.endswith(b"\n"):
            reply = engine.respond(line.decode("utf-8-sig", "replace"))
        else:
            while (rest := commands.readline(LONGEST_LINE)) and not rest.endswith(b"\n"):
                pass
            reply = "? line too long\n\n"
        replies.write(reply.encode())
        replies.flush()


class GtpEngine:
    """Each `do_` method is a command: it takes the command's words and returns the reply."""

    def __init__(self, session: GoSession) -> None:
        self.session = session
        self.finished = False
        self.time_control: GoClock | None = None
        self.clocks: dict[int, GoClock] = {}
        self.commands: dict[str, Callable[..., str | None]] = {
            name.removeprefix("do_"): method
            for name, method in inspect.getmembers(self)
            if name.startswith("do_")
        }

    def respond(self, line: str) -> str:
        words = CONTROLS.sub("", line).partition("#")[0].split()
        if not words:
            return ""
        number = words.pop(0) if re.fullmatch("[0-9]+", words[0]) else ""
        try:
            return f"={number} {self._run(words) or ''}\n\n"
        except GameError as error:
            return f"?{number} {error}\n\n"

    def _run(self, words: list[str]) -> str | None:
        require(bool(words) and words[0] in self.commands, "unknown command")
        command = self.commands[words[0]]
        try:
            inspect.signature(command).bind(*words[1:])
        except TypeError as error:
            raise GameError(SYNTAX_ERROR) from error
        return command(*words[1:])

    def do_protocol_version(self) -> str:
        return "2"

    def do_name(self) -> str:
        return "Plywise"

    def do_version(self) -> str:
        return VERSION

    def do_known_command(self, name: str) -> str:
        return "true" if name in self.commands else "false"

    def do_list_commands(self) -> str:
        return "\n".join(self.commands)

    def do_quit(self) -> None:
        self.finished = True

    def do_boardsize(self, text: str) -> None:
        size = _whole_number(text)
        require(MIN_SIZE <= size <= MAX_SIZE, "unacceptable size")
        self.session.set_rules(size, self.session.komi)
        self.do_clear_board()

    def do_clear_board(self) -> None:
        self.session.clear()
        self._reset_clocks()

    def do_komi(self, text: str) -> None:
        self.session.set_rules(self.session.game.size, _number(text))

    def do_fixed_handicap(self, count: str) -> str:
        return self._set_handicap(self.session.fixed_handicap(_whole_number(count)))

    def do_place_free_handicap(self, count: str) -> str:
        """The protocol lets an engine place fewer stones than asked for."""
        return self._set_handicap(self.session.free_handicap(_whole_number(count)))

    def do_set_free_handicap(self, *vertices: str) -> None:
        self._set_handicap([self._point(vertex, "bad vertex list") for vertex in vertices])

    def do_play(self, color: str, vertex: str) -> None:
        self.session.play(_player(color), self._point(vertex, "illegal move"))

    def do_genmove(self, color: str) -> str:
        player, start = _player(color), time.perf_counter()
        move = self.session.choose(player, self.clocks.get(player))
        if player in self.clocks:
            self.clocks[player].spend(time.perf_counter() - start)
        if move is not None:
            self.session.play(player, move)
        return self._move_text(move)

    def do_reg_genmove(self, color: str) -> str:
        return self._move_text(self.session.choose(_player(color)))

    def do_undo(self) -> None:
        self.session.undo()

    def do_time_settings(self, main_time: str, period: str, stones: str) -> None:
        clock = GoClock(_number(main_time), _number(period), _whole_number(stones))
        unlimited = not clock.period_stones if clock.period else not clock.seconds
        if not clock.period:
            clock.period_stones = 0
        self.time_control = None if unlimited else clock
        self._reset_clocks()

    def do_time_left(self, color: str, seconds: str, stones: str) -> None:
        control = self.time_control or GoClock(0)
        clock = replace(control, seconds=_number(seconds), stones=_whole_number(stones))
        self.clocks[_player(color)] = clock

    def do_final_score(self) -> str:
        lead = self.session.final_score()
        return f"{'B' if lead > 0 else 'W'}+{abs(lead):g}" if lead else "0"

    def do_final_status_list(self, status: str) -> str:
        """One chain a line. Stones in seki count as alive."""
        require(status in ("alive", "dead", "seki"), SYNTAX_ERROR)
        dead = self.session.dead_stones()
        wanted = {"alive": ~dead, "dead": dead, "seki": 0}[status]
        return "\n".join(
            " ".join(map(self._move_text, members(chain)))
            for stones in self.session.state.stones
            for chain in self.session.game.chains(stones & wanted)
        )

    def do_showboard(self) -> str:
        return "\n" + self.session.game.render(self.session.state._replace(passes=0))

    def _reset_clocks(self) -> None:
        control = self.time_control
        self.clocks = {player: replace(control) for player in (BLACK, WHITE)} if control else {}

    def _set_handicap(self, points: list[int]) -> str:
        self.session.set_handicap(points)
        return " ".join(map(self._move_text, points))

    def _point(self, vertex: str, if_off_board: str) -> int:
        if vertex.lower() == "pass":
            return PASS
        if not (found := VERTEX.fullmatch(vertex.upper())):
            raise GameError(SYNTAX_ERROR)
        game, column, row = self.session.game, COLUMNS.find(found[1]), int(found[2]) - 1
        require(0 <= column < game.size and 0 <= row < game.size, if_off_board)
        return game.point(column, row)

    def _move_text(self, move: int | None) -> str:
        return "resign" if move is None else self.session.game.action_name(self.session.state, move)


def _player(color: str) -> int:
    require(color.lower() in COLORS, SYNTAX_ERROR)
    return COLORS[color.lower()]


def _whole_number(text: str) -> int:
    require(bool(re.fullmatch("[0-9]{1,10}", text)), SYNTAX_ERROR)
    return int(text)


def _number(text: str) -> float:
    try:
        number = float(text)
    except ValueError as error:
        raise GameError(SYNTAX_ERROR) from error
    require(math.isfinite(number), SYNTAX_ERROR)
    return number
