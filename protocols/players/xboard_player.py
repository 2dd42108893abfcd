"""The host's side of the XBoard protocol (CECP), versions 1 and 2."""

import math
import re
import time

import chess
from chess.engine import Cp, Mate

from plywise.protocols.arena.clock import MoveLimits
from plywise.protocols.players.faults import EngineError, Fault
from plywise.protocols.players.player import Option, Player, Reply, Thought, Turn, whole_number

FEATURE_SECONDS = 10  # as XBoard itself waits before it assumes version 1
MATE_SCORE = 100_000
UNTIMED_SECONDS = 3600  # told to an engine that has only a depth to keep to

_FEATURE = re.compile(r'(\w+)=(?:"([^"]*)"|(\S+))')
_OPTION = re.compile(r"(.+?) -(check|spin|slider|combo|button|save|reset|string|file|path)\b ?(.*)")
_MOVE = re.compile(r"(?:move|\d+\.? \.\.\.|My move is:?)\s+(\S+)")
_THINKING = re.compile(r"(\d{1,4})\S?\s+([-+]?\d{1,9})\s+\d+\s+\d+\s*(.*)")
_CLAIM = re.compile(r"(1-0|0-1|1/2-1/2)(?:\s|$)")
# Options that UCI engines have, and that are commands here.
_COMMANDS = {"Hash": ("memory", "memory"), "Threads": ("smp", "cores")}


class XBoardPlayer(Player):
    protocol = "xboard"

    def _start(self) -> None:
        self._features: dict[str, str] = {}
        self._known: chess.Board | None = None  # the game as the engine has it
        self._told: MoveLimits | None = None
        self._pings = 0
        self.process.send("xboard", "protover 2")
        self._read_features()
        self._introduce(self._features.get("myname", ""))
        if self.chess960 and "fischerandom" not in self._features.get("variants", ""):
            raise EngineError(f"{self.spec.label} cannot play Chess960")
        self._check_limits(self.spec.limits)
        for name, (feature, _) in _COMMANDS.items():
            if self._has(feature):
                self._declare(Option(name, "command", (1, 2**31)))
        for option, value in self._checked_options(self.spec.options):
            self.process.send(_setting(option, value))
        self._synchronise()

    def new_game(self) -> None:
        self._known = None

    def play(self, turn: Turn) -> Reply:
        start = self._set_thinking(turn)
        thinking, claimed, hurried = None, False, False
        for text, arrival in self.process.lines_until(self._deadline(turn, start)):
            if found := _MOVE.match(text):
                move = self._legal(found[1], turn.board.parse_xboard)
                assert self._known
                self._known.push(move)
                return Reply(move, max(arrival - start, 0), _thought(thinking))
            if found := _THINKING.match(text):
                thinking = found
                if turn.limits.depth and int(found[1]) > turn.limits.depth and not hurried:
                    hurried = True  # some engines, Phalanx for one, ignore `sd`
                    self.move_now()
                if turn.on_thought:
                    turn.on_thought(_thought(found))
            elif text.startswith(("resign", "0-1" if turn.board.turn else "1-0")):
                return Reply(None, max(arrival - start, 0), _thought(thinking))
            elif _CLAIM.match(text):
                if claimed:
                    raise self._forfeit(Fault.ILLEGAL_MOVE, f"makes a false claim: {text}")
                # The rules say that the game goes on. Ask again, in case it has stopped playing.
                claimed, self._known = True, None
                self._set_thinking(turn)
            elif text.startswith("Illegal move") and _names_last_move(text, turn.board):
                raise self._forfeit(Fault.ILLEGAL_MOVE, f"refuses a legal move: {text}")
        raise self._overdue(turn, start, _MOVE.match)

    def ponder(self, turn: Turn) -> None:
        """After `hard`, an engine ponders by itself."""

    def move_now(self) -> None:
        self.process.send("?")

    def end_game(self, result: str) -> None:
        self._known = None
        self.process.send(f"result {result} {{Game over}}", "force")
        self._synchronise()

    def _has(self, feature: str) -> bool:
        return self._features.get(feature) == "1"

    def _read_features(self) -> None:
        started = time.perf_counter()
        for seconds in (min(FEATURE_SECONDS, self.timeout), self.timeout):
            for line in self.process.lines_until(started + seconds):
                if line.text.startswith("feature "):
                    for name, quoted, bare in _FEATURE.findall(line.text):
                        self._take_feature(name, quoted or bare)
                if self._has("done"):
                    return
            if "done" not in self._features:
                return
        raise self._silence("protover 2")

    def _take_feature(self, name: str, value: str) -> None:
        self._features[name] = value
        self.process.send(f"accepted {name}")
        if name == "option" and (option := _OPTION.match(value)):
            self._declare(_option(*option.groups()))

    def _synchronise(self) -> None:
        """Wait until the engine has dealt with everything so far, and drop what it has said."""
        if not self._has("ping"):
            for _ in self.process.lines_for(0):
                pass
            return
        self._pings += 1
        self.process.send(f"ping {self._pings}")
        answers = (line.text for line in self.process.lines_for(self.timeout))
        if f"pong {self._pings}" not in answers:
            raise self._silence("ping")

    def _check_limits(self, limits: MoveLimits) -> None:
        if limits.nodes and not self._has("nps"):
            raise EngineError(f"{self.spec.label} cannot count nodes: give it tc, st or depth")
        if limits.nodes and (limits.time_control or limits.move_time):
            raise EngineError(
                f"{self.spec.label} speaks XBoard, so it takes nodes or time, not both"
            )

    def _set_thinking(self, turn: Turn) -> float:
        board, known = turn.board, self._known
        if known and turn.limits == self._told and _follows(board, known):
            return self.process.send(*self._times(turn), self._tell_move(known, board.peek()))
        self._set_up(board, turn.limits)
        return self.process.send(*self._times(turn), "go")

    def _set_up(self, board: chess.Board, limits: MoveLimits) -> None:
        self._check_limits(limits)
        known = self._known = board.root()
        self._told = limits
        variant = ["variant fischerandom"] if self.chess960 else []
        self.process.send("force", "new", *variant, "force")
        if self.chess960 or known.epd() != chess.Board().epd():
            setboard = [f"setboard {known.fen(shredder=self.chess960)}"]
            self.process.send(*(setboard if self._has("setboard") else self._edit(known)))
        self.process.send("post", "hard" if self.spec.ponder else "easy", *_level(limits))
        self.process.send(*(self._tell_move(known, move) for move in board.move_stack))
        self._synchronise()

    def _edit(self, board: chess.Board) -> list[str]:
        # `edit` keeps the side to move, so any move by White hands the turn to Black.
        turn = [] if board.turn else [self._tell_move(chess.Board(), chess.Move.from_uci("a2a3"))]
        pieces = board.piece_map().items()
        white, black = (
            [
                piece.symbol().upper() + chess.square_name(square)
                for square, piece in pieces
                if piece.color == colour
            ]
            for colour in (chess.WHITE, chess.BLACK)
        )
        return [*turn, "edit", "#", *white, "c", *black, "."]

    def _tell_move(self, known: chess.Board, move: chess.Move) -> str:
        text = known.san(move) if self._has("san") else known.xboard(move)
        known.push(move)
        return f"usermove {text}" if self._has("usermove") else text

    def _times(self, turn: Turn) -> list[str]:
        if turn.limits.nodes or self._features.get("time") == "0":
            return []
        ours = turn.clock.remaining if turn.clock else turn.limits.move_time or UNTIMED_SECONDS
        theirs = turn.opponents_clock.remaining if turn.opponents_clock else ours
        return [f"time {max(int(ours * 100), 1)}", f"otim {max(int(theirs * 100), 1)}"]


def _follows(board: chess.Board, known: chess.Board) -> bool:
    stack = board.move_stack
    return bool(stack) and stack[:-1] == known.move_stack and board.root() == known.root()


def _names_last_move(text: str, board: chess.Board) -> bool:
    """Old engines also call every command that they do not know an illegal move."""
    return bool(board.move_stack) and board.peek().uci() in text


def _level(limits: MoveLimits) -> list[str]:
    depth = [f"sd {limits.depth}"] if limits.depth else []
    if limits.nodes:
        return ["st 1", f"nps {limits.nodes}", *depth]
    if control := limits.time_control:
        minutes, seconds = divmod(math.ceil(control.seconds), 60)
        return [f"level {control.moves or 0} {minutes}:{seconds:02} {control.increment:g}", *depth]
    return [f"st {limits.move_time or UNTIMED_SECONDS:g}", *depth]


def _option(name: str, kind: str, details: str) -> Option:
    if kind == "combo":
        choices = (choice.strip().removeprefix("*") for choice in details.split("///"))
        return Option(name, kind, choices=tuple(choices))
    if kind in ("spin", "slider") and len(words := details.split()) == 3:
        low, high = whole_number(words[1]), whole_number(words[2])
        return Option(name, kind, None if low is None or high is None else (low, high))
    return Option(name, "button" if kind in ("save", "reset") else kind)


def _setting(option: Option, value: str) -> str:
    if option.kind == "command":
        return f"{_COMMANDS[option.name][1]} {value}"
    if option.kind == "check":
        return f"option {option.name}={int(value == 'true')}"
    return f"option {option.name}" + ("" if option.kind == "button" else f"={value}")


def _thought(thinking: re.Match[str] | None) -> Thought:
    if not thinking:
        return Thought()
    value = int(thinking[2])
    mate = int(math.copysign(abs(value) - MATE_SCORE, value))
    score = Mate(mate) if abs(value) > MATE_SCORE else Cp(value)
    return Thought(int(thinking[1]), score, tuple(thinking[3].split()))
