"""The host's side of the XBoard protocol (CECP), versions 1 and 2."""

import contextlib
import itertools
import math
import re
import time
from collections.abc import Mapping

import chess

from plywise.engine.results import Result, Score
from plywise.engine.rules import side_name
from plywise.protocols.arena.clock import MoveLimits
from plywise.protocols.arena.players.faults import EngineError, Fault
from plywise.protocols.arena.players.options import DeclaredOption, whole_number
from plywise.protocols.arena.players.player import Player, Turn
from plywise.protocols.arena.players.reports import Report, claimed_mate

FEATURE_SECONDS = 10  # as XBoard itself waits before it assumes version 1
MOST_FEATURES = 2000  # each is answered, and an engine that floods may not be reading
MATE_SCORE = 100_000
UNTIMED_SECONDS = 3600  # told to an engine that has only a depth to keep to

_FEATURE = re.compile(r'\b(\w{1,20})=(?:"([^"]*)"|(\S+))')
_OPTION = re.compile(r"(.+?) -(check|spin|slider|combo|button|save|reset|string|file|path)\b ?(.*)")
MOVE = re.compile(r"(?:move|\d+\.? \.\.\.|My move is:?)\s+(\S+)")
_THINKING = re.compile(r"(\d{1,4})\S?\s+([-+]?\d{1,9})\s+\d+\s+(\d{1,20})\s*(.*)")
_MOVE_NUMBER = re.compile(r"(?<!\S)\d*\.+")
_MOVE_LIKE = re.compile(r"[KQRBN]?[a-h]?[1-8]?[-x]?[a-h][1-8]|O-O|0-0")
_REFUSAL = re.compile(r"(?i)illegal move")
_CLAIM = re.compile(r"(1-0|0-1|1/2-1/2)(?:\s|$)")
# Options that UCI engines have, and that are commands here.
_COMMANDS = {"Hash": ("memory", "memory"), "Threads": ("smp", "cores")}


class XBoardPlayer(Player):
    protocol, move_word = "xboard", "move"

    def _shake_hands(self) -> None:
        self.features: dict[str, str] = {}
        self._known: chess.Board | None = None  # the game as the engine has it
        self._told: MoveLimits | None = None
        self._pings = self._features_heard = 0
        self.process.send("xboard", "protover 2")
        self._read_features()
        self._introduce(self.features.get("myname", ""))
        for name, (feature, _) in _COMMANDS.items():
            if self.has(feature):
                self.options.add(DeclaredOption(name, "command", (1, 2**31)))

    def _configure(self) -> None:
        if self.chess960 and "fischerandom" not in self.features.get("variants", ""):
            raise EngineError(f"{self.spec.label} cannot play Chess960")
        self._check_limits(self.spec.limits)
        self.set_options(self.spec.options)
        self._synchronise()

    @property
    def is_reusable(self) -> bool:
        return super().is_reusable and self.features.get("reuse") != "0"

    def set_options(self, values: Mapping[str, str]) -> None:
        self.process.send(*itertools.starmap(_setting, self.options.checked(values)))

    def new_game(self) -> None:
        self._known = None

    def play(self, turn: Turn) -> Result:
        start = self._set_thinking(turn)
        thinking, claimed, hurried = None, False, False
        heard: list[re.Match[str]] = []
        for text, arrival in self.process.lines_until(self._deadline(turn, start)):
            if found := MOVE.match(text):
                reports = map(_report, heard)
                result = self._answer(turn, found[1], arrival - start, _report(thinking), reports)
                assert self._known and result.move
                self._known.push(result.move)
                return result
            if found := _THINKING.match(text):
                thinking = found
                if turn.limits.depth and int(found[1]) > turn.limits.depth and not hurried:
                    hurried = True  # some engines, Phalanx for one, ignore `sd`
                    self.move_now()
                if turn.on_objection:
                    heard.append(found)
                if turn.on_progress:
                    self._tell_progress(turn, _report(found), arrival - start)
            elif _resigns(text, turn.board.turn):
                return _report(thinking).result((), max(arrival - start, 0))
            elif _CLAIM.match(text):
                if claimed:
                    raise self._forfeit(Fault.ILLEGAL_MOVE, f"makes a false claim: {text}")
                # The rules say that the game goes on. Ask again, in case it has stopped playing.
                claimed, self._known = True, None
                self._set_thinking(turn)
            elif _REFUSAL.match(text) and _names_last_move(text, turn.board):
                raise self._forfeit(Fault.ILLEGAL_MOVE, f"refuses a legal move: {text}")
        raise self._overdue(turn, start, MOVE.match)

    def ponder(self, turn: Turn) -> None:
        """After `hard`, an engine ponders by itself."""

    def move_now(self) -> None:
        self.process.send("?")

    def end_game(self, result: str) -> None:
        self._known = None
        self.process.send(f"result {result} {{Game over}}", "force")
        self._synchronise()

    @staticmethod
    def _read_move(board: chess.Board, word: str) -> chess.Move:
        return board.parse_xboard(word)

    def has(self, feature: str) -> bool:
        return self.features.get(feature) == "1"

    def _read_features(self) -> None:
        started = time.perf_counter()
        for seconds in (min(FEATURE_SECONDS, self.timeout), self.timeout):
            for line in self.process.lines_until(started + seconds):
                if line.text.startswith("feature "):
                    for name, quoted, bare in _FEATURE.findall(line.text):
                        self._take_feature(name, quoted or bare)
                if self.has("done"):
                    return
            if "done" not in self.features:
                return
        raise self._silence("protover 2")

    def _take_feature(self, name: str, value: str) -> None:
        self._features_heard += 1
        if self._features_heard > MOST_FEATURES:
            raise self._forfeit(Fault.HANG, f"declares over {MOST_FEATURES:,} features")
        self.features[name] = value
        self.process.send(f"accepted {name}")
        if name == "option" and (option := _OPTION.match(value)):
            self.options.add(_option(*option.groups()))

    def _synchronise(self) -> None:
        """Wait until the engine has dealt with everything so far, and drop what it has said."""
        if not self.has("ping"):
            for _ in self.process.lines_for(0):
                pass
            return
        self._pings += 1
        self.process.send(f"ping {self._pings}")
        answers = (line.text for line in self.process.lines_for(self.timeout))
        if f"pong {self._pings}" not in answers:
            raise self._silence("ping")

    def _check_limits(self, limits: MoveLimits) -> None:
        if limits.nodes and not self.has("nps"):
            raise EngineError(f"{self.spec.label} cannot count nodes: give it tc, st or depth")
        if limits.nodes and (limits.time_control or limits.move_time):
            raise EngineError(
                f"{self.spec.label} speaks XBoard, so it takes nodes or time, not both"
            )

    def _set_thinking(self, turn: Turn) -> float:
        board, known = turn.board, self._known
        if known and turn.limits == self._told and _follows(board, known):
            return self.process.send(*self._times(turn), self.tell_move(known, board.peek()))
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
            self.process.send(*(setboard if self.has("setboard") else self._edit(known)))
        self.process.send("post", "hard" if self.spec.ponder else "easy", *_level(limits))
        self.process.send(*(self.tell_move(known, move) for move in board.move_stack))
        self._synchronise()

    def _edit(self, board: chess.Board) -> list[str]:
        # `edit` keeps the side to move, so any move by White hands the turn to Black.
        turn = [] if board.turn else [self.tell_move(chess.Board(), chess.Move.from_uci("a2a3"))]
        pieces = board.piece_map().items()
        white, black = (
            [
                piece.symbol().upper() + chess.square_name(square)
                for square, piece in pieces
                if piece.color == color
            ]
            for color in (chess.WHITE, chess.BLACK)
        )
        return [*turn, "edit", "#", *white, "c", *black, "."]

    def tell_move(self, known: chess.Board, move: chess.Move) -> str:
        text = known.san(move) if self.has("san") else known.xboard(move)
        known.push(move)
        return f"usermove {text}" if self.has("usermove") else text

    def _times(self, turn: Turn) -> list[str]:
        if turn.limits.nodes or self.features.get("time") == "0":
            return []
        ours = turn.clock.remaining if turn.clock else turn.limits.move_time or UNTIMED_SECONDS
        theirs = turn.opponents_clock.remaining if turn.opponents_clock else ours
        return [f"time {max(int(ours * 100), 1)}", f"otim {max(int(theirs * 100), 1)}"]


def _follows(board: chess.Board, known: chess.Board) -> bool:
    stack = board.move_stack
    return bool(stack) and stack[:-1] == known.move_stack and board.root() == known.root()


def _names_last_move(text: str, board: chess.Board) -> bool:
    """Old engines also call every command that they do not know an illegal move."""
    if not board.move_stack:
        return False
    before = board.copy(stack=1)
    move = before.pop()
    for word in re.findall(r"[\w=-]+", text[:200]):
        with contextlib.suppress(ValueError):
            if before.parse_xboard(word) == move:
                return True
    return False


def _resigns(text: str, color: chess.Color) -> bool:
    own = f"{side_name(color).lower()} resigns"
    return text.lower().startswith(("resign", "computer resigns", own, "0-1" if color else "1-0"))


def _level(limits: MoveLimits) -> list[str]:
    depth = [f"sd {limits.depth}"] if limits.depth else []
    if limits.nodes:
        return ["st 1", f"nps {limits.nodes}", *depth]
    if control := limits.time_control:
        minutes, seconds = divmod(math.ceil(control.seconds), 60)
        return [f"level {control.moves or 0} {minutes}:{seconds:02} {control.increment:g}", *depth]
    return [f"st {limits.move_time or UNTIMED_SECONDS:g}", *depth]


def _option(name: str, kind: str, details: str) -> DeclaredOption:
    if kind == "combo":
        choices = (choice.strip().removeprefix("*") for choice in details.split("///"))
        return DeclaredOption(name, kind, choices=tuple(choices))
    if kind in ("spin", "slider") and len(words := details.split()) == 3:
        default, low, high = map(whole_number, words)
        span = None if low is None or high is None else (low, high)
        return DeclaredOption(name, kind, span, default=default)
    return DeclaredOption(name, "button" if kind in ("save", "reset") else kind)


def _setting(option: DeclaredOption, value: str) -> str:
    if option.kind == "command":
        return f"{_COMMANDS[option.name][1]} {value}"
    if option.kind == "check":
        return f"option {option.name}={int(value == 'true')}"
    return f"option {option.name}" + ("" if option.kind == "button" else f"={value}")


def _report(thinking: re.Match[str] | None) -> Report:
    if not thinking:
        return Report()
    value, (more, _, text) = int(thinking[2]), thinking[4].rpartition("\t")
    figures = [whole_number(word) or 0 for word in more.split()]  # selective depth, speed, hits
    mate = int(math.copysign(abs(value) - MATE_SCORE, value))
    # The line is free text: its moves may be numbered, and remarks may follow them.
    words = (word.rstrip("!?") for word in _MOVE_NUMBER.sub(" ", text).split())
    return Report(
        score=claimed_mate(mate) if abs(value) > MATE_SCORE else Score(centipawns=value),
        words=list(itertools.takewhile(_MOVE_LIKE.match, words)),
        is_exact=not text.endswith(("!", "?")),
        depth=int(thinking[1]),
        selective_depth=figures[0] if len(figures) > 1 else 0,
        nodes=int(thinking[3]),
        table_hits=figures[-1] if figures else 0,
    )
