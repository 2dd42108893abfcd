"""The host's side of UCI."""

import itertools
import re
from collections import deque
from collections.abc import Iterable

import chess
from chess.engine import Cp, Mate, Score

from plywise.engine.files.text import one_line
from plywise.protocols.players.faults import EngineError
from plywise.protocols.players.player import Option, Player, Reply, Thought, Turn, whole_number

_START = chess.Board()
_PONDER = re.compile(r"ponder [a-h][1-8][a-h][1-8][qrbn]?")
_OPTION = re.compile(r"option name (.+?) type (\w+)(.*)")
_COMPLAINT = re.compile(r"\b(cannot|not|error|failed|damaged|truncated|format)\b", re.IGNORECASE)
_SPAN = re.compile(r" min (-?\d{1,20}) max (-?\d{1,20})")


class UciPlayer(Player):
    protocol = "uci"
    _expected: chess.Move | None = None  # the reply that the engine would ponder on
    _pondered: str | None = None  # the `position` command of the pondering under way

    def _start(self) -> None:
        self.process.send("uci")
        for line in self.process.lines_for(self.timeout):
            text = " ".join(line.text.split())
            if text == "uciok":
                break
            if text.startswith("id name "):
                self._introduce(text.removeprefix("id name "))
            elif option := _OPTION.match(text):
                self._declare(_option(*option.groups()))
        else:
            raise self._silence("uci")
        managed = {"Ponder": str(bool(self.spec.ponder))} if self._has_option("Ponder") else {}
        if self.chess960:
            if not self._has_option("UCI_Chess960"):
                raise EngineError(f"{self.spec.label} cannot play Chess960")
            managed["UCI_Chess960"] = "true"
        for declared, value in self._checked_options({**managed, **self.spec.options}):
            setting = "" if declared.kind == "button" else f" value {value}"
            self.process.send(f"setoption name {declared.name}{setting}")
        for text in self._ask("isready", "readyok"):
            # A match on a file that the engine refused would measure something else.
            if _COMPLAINT.search(text) and any(map(text.__contains__, self._files())):
                raise EngineError(f"{self.spec.label} refuses an option: {one_line(text, 300)}")

    def _files(self) -> list[str]:
        return [
            value for name, value in self.spec.options.items() if value and "file" in name.lower()
        ]

    def new_game(self) -> None:
        self._stop_pondering()
        self.process.send("ucinewgame")
        self._ask("isready", "readyok")

    def play(self, turn: Turn) -> Reply:
        position = self._position(turn.board)
        if position == self._pondered:
            self._pondered = None
            start = self.process.send("ponderhit")
        else:
            self._stop_pondering()
            self.process.send(position)
            self._ask("isready", "readyok")
            start = self.process.send(f"go {_limits(turn, turn.board.turn)}")
        scored = ""
        for text, arrival in self.process.lines_until(self._deadline(turn, start)):
            if _is_move(text):
                return Reply(
                    self._move(turn.board, text), max(arrival - start, 0), _thought(scored)
                )
            if _is_main_line(text):
                scored = text
                if turn.on_thought:
                    turn.on_thought(_thought(text))
        raise self._overdue(turn, start, _is_move)

    def ponder(self, turn: Turn) -> None:
        if self._expected and turn.board.is_legal(self._expected):
            board = turn.board.copy()
            board.push(self._expected)
            if any(board.legal_moves):
                self._pondered = self._position(board)
                self.process.send(self._pondered, f"go ponder {_limits(turn, board.turn)}")

    def move_now(self) -> None:
        self.process.send("stop")

    def end_game(self, result: str) -> None:
        self._stop_pondering()

    def _stop_pondering(self) -> None:
        if self._pondered:
            self._pondered = None
            self._ask("stop", "bestmove")

    def _ask(self, command: str, answer: str) -> Iterable[str]:
        """The last of what the engine said before its answer."""
        self.process.send(command)
        said = deque[str](maxlen=100)
        for line in self.process.lines_for(self.timeout):
            if line.text.startswith(answer):
                return said
            said.append(line.text.removeprefix("info string "))
        raise self._silence(command)

    def _position(self, board: chess.Board) -> str:
        root = board.root()
        if root == _START and not self.chess960:
            start = "startpos"
        else:
            start = f"fen {root.fen(shredder=self.chess960)}"
        moves = " ".join(map(chess.Move.uci, board.move_stack))
        return f"position {start} moves {moves}" if moves else f"position {start}"

    def _move(self, board: chess.Board, text: str) -> chess.Move:
        words = text.split()
        self._expected = None
        if self.spec.ponder and _PONDER.fullmatch(" ".join(words[2:]).lower()):
            self._expected = chess.Move.from_uci(words[3].lower())
        return self._legal("".join(words[1:2]).lower(), board.parse_uci)


def _option(name: str, kind: str, details: str) -> Option:
    span = _SPAN.search(details) if kind == "spin" else None
    choices = details.split(" var ")[1:] if kind == "combo" else []
    return Option(name, kind, (int(span[1]), int(span[2])) if span else None, tuple(choices))


def _limits(turn: Turn, colour: chess.Color) -> str:
    limits: dict[str, int | None] = {}
    if turn.clock:
        theirs = turn.opponents_clock or turn.clock
        white, black = (turn.clock, theirs) if colour == chess.WHITE else (theirs, turn.clock)
        # Never zero, which several engines take for no limit.
        limits["wtime"] = max(int(white.remaining * 1000), 1)
        limits["btime"] = max(int(black.remaining * 1000), 1)
        limits["winc"] = round(white.control.increment * 1000)
        limits["binc"] = round(black.control.increment * 1000)
        limits["movestogo"] = turn.clock.moves_to_go
    limits["movetime"] = round((turn.limits.move_time or 0) * 1000)
    limits["nodes"], limits["depth"] = turn.limits.nodes, turn.limits.depth
    return " ".join(f"{name} {value}" for name, value in limits.items() if value)


def _is_move(text: str) -> bool:
    return text.startswith("bestmove")


def _is_main_line(text: str) -> bool:
    has_score = text.startswith("info") and " score " in text and " string " not in text
    return has_score and (" multipv " not in text or " multipv 1 " in f"{text} ")


def _thought(text: str) -> Thought:
    line = text.partition(" pv ")[2]
    words = text.split()
    after = dict(itertools.pairwise(words))
    score: Score | None = None
    if (mate := whole_number(after.get("mate", ""))) is not None:
        score = Mate(mate)
    elif (centipawns := whole_number(after.get("cp", ""))) is not None:
        score = Cp(centipawns)
    return Thought(whole_number(after.get("depth", "")), score, tuple(line.split()))
