"""The host's side of UCI."""

import re
from collections import deque
from collections.abc import Iterable, Mapping

import chess

from plywise.engine.files.text import one_line
from plywise.engine.results import Result, Score
from plywise.protocols.arena.players.faults import EngineError
from plywise.protocols.arena.players.mistakes import (
    SECOND_MOVE,
    handshake_mistake,
    held_back,
    info_mistake,
)
from plywise.protocols.arena.players.options import DeclaredOption
from plywise.protocols.arena.players.player import Player, Turn
from plywise.protocols.arena.players.reports import Report, claimed_mate, legal_start

_START = chess.Board()
_PONDER = re.compile(r"ponder [a-h][1-8][a-h][1-8][qrbn]?")
_OPTION = re.compile(r"option name (.+?) type (\w+)(.*)")
_COMPLAINT = re.compile(r"\b(cannot|not|error|failed|damaged|truncated|format)\b", re.IGNORECASE)
_SPAN = re.compile(r" min (-?\d{1,20}) max (-?\d{1,20})")
_DEFAULT = re.compile(r" default (-?\d{1,20})\b")
_FIGURE = re.compile(r" (depth|seldepth|nodes|hashfull|tbhits|cp|mate) +([-+]?[0-9]{1,20})\b")
_AFTER_LINE = re.compile(
    r" (?:depth|seldepth|time|nodes|multipv|score|wdl|currmove|hashfull|nps|tbhits|cpuload|bmc) "
)


class UciPlayer(Player):
    protocol, move_word = "uci", "bestmove"
    _expected: chess.Move | None = None  # the reply that the engine would ponder on
    _pondered: str | None = None  # the `position` command of the pondering under way
    _spelt: tuple[list[chess.Move], str] = ([], "")

    def _shake_hands(self) -> None:
        self.process.send("uci")
        for line in self.process.lines_for(self.timeout):
            text = " ".join(line.text.split())
            if text == "uciok":
                break
            if text.startswith("id name "):
                self._introduce(text.removeprefix("id name "))
            elif option := _OPTION.match(text):
                self.options.add(_option(*option.groups()))
        else:
            raise self._silence("uci", handshake_mistake(self.process))

    def _configure(self) -> None:
        managed = {"Ponder": str(bool(self.spec.ponder))} if "Ponder" in self.options else {}
        if self.chess960:
            if "UCI_Chess960" not in self.options:
                raise EngineError(f"{self.spec.label} cannot play Chess960")
            managed["UCI_Chess960"] = "true"
        self.set_options({**managed, **self.spec.options})
        for text in self._ask("isready", "readyok"):
            # A match on a file that the engine refused would measure something else.
            if _COMPLAINT.search(text) and any(map(text.__contains__, self._files())):
                raise EngineError(f"{self.spec.label} refuses an option: {one_line(text, 300)}")

    def _files(self) -> list[str]:
        return [
            value for name, value in self.spec.options.items() if value and "file" in name.lower()
        ]

    def set_options(self, values: Mapping[str, str]) -> None:
        self.process.send(
            *(
                f"setoption name {option.name}"
                + ("" if option.kind == "button" else f" value {value}")
                for option, value in self.options.checked(values)
            )
        )

    def new_game(self) -> None:
        self._stop_pondering()
        self.process.send("ucinewgame")
        self._ask("isready", "readyok")

    def play(self, turn: Turn) -> Result:
        position = self.position_command(turn.board)
        is_hit = position == self._pondered
        start, main = self._set_thinking(turn, position), ""
        heard: list[str] = []
        for text, arrival in self.process.lines_until(self._deadline(turn, start)):
            if _is_move(text) and arrival < start and not is_hit:
                self._warn(f"{SECOND_MOVE}: {text}")
            elif _is_move(text):
                words = text.split()
                if not turn.on_objection:
                    self._check_info(main)
                word, reports = "".join(words[1:2]), map(_report, heard)
                result = self._answer(turn, word, arrival - start, _report(main), reports)
                self._expect(turn, text.lower().split())
                return result
            elif text.startswith("info") and " string " not in text:
                if turn.on_objection:
                    self._check_info(text)
                if turn.on_objection and (" pv " in text or " mate " in text):
                    heard.append(text)
                if _is_main_line(text):
                    main = text
                    if turn.on_progress:
                        self._tell_progress(turn, _report(text), arrival - start)
        raise self._overdue(turn, start, _is_move)

    def _check_info(self, text: str) -> None:
        if mistake := info_mistake(text):
            self._warn(f"malformed info: {mistake}, in '{text}'")

    def _set_thinking(self, turn: Turn, position: str) -> float:
        if position == self._pondered:
            self._pondered = None
            return self.process.send("ponderhit")
        self._stop_pondering()
        go = f"go {_limits(turn, turn.board.turn)}"
        if turn.allowance is None and not turn.clock:
            return self.process.send(position, go)
        self.process.send(position)
        self._ask("isready", "readyok")  # reading the position is not charged to the clock
        return self.process.send(go)

    def ponder(self, turn: Turn) -> None:
        if self._expected and turn.board.is_legal(self._expected):
            board = turn.board.copy()
            board.push(self._expected)
            if any(board.legal_moves):
                self._pondered = self.position_command(board)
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
            if _is_move(line.text):
                self._warn(f"{SECOND_MOVE}: {line.text}")
            said.append(line.text.removeprefix("info string "))
        raise self._silence(command, held_back(self.process, answer))

    def position_command(self, board: chess.Board) -> str:
        root = board.root()
        if root == _START and not self.chess960:
            start = "startpos"
        else:
            start = f"fen {root.fen(shredder=self.chess960, en_passant='xfen')}"
        # A game's moves are spelt once, not again for every position that follows from them.
        known, text = self._spelt
        if board.move_stack[: len(known)] != known:
            known, text = [], ""
        text += "".join(f" {move.uci()}" for move in board.move_stack[len(known) :])
        self._spelt = board.move_stack.copy(), text
        return f"position {start} moves{text}" if text else f"position {start}"

    def _expect(self, turn: Turn, words: list[str]) -> None:
        """Note the ponder move among the `words` of an answer."""
        self._expected = None
        if (self.spec.ponder or turn.on_objection) and _PONDER.fullmatch(" ".join(words[2:])):
            if line := legal_start(turn.board, words[1::2], self._read_move)[1:]:
                self._expected = line[0]
            elif turn.on_objection:
                turn.on_objection(
                    f"illegal ponder move: {' '.join(words[1:])} in {turn.board.fen()}"
                )

    @staticmethod
    def _read_move(board: chess.Board, word: str) -> chess.Move:
        return board.parse_uci(word.lower())


def _option(name: str, kind: str, details: str) -> DeclaredOption:
    if kind == "spin" and (span := _SPAN.search(details)):
        default = _DEFAULT.search(details)
        start = int(default[1]) if default else None
        return DeclaredOption(name, kind, (int(span[1]), int(span[2])), default=start)
    choices = details.split(" var ")[1:] if kind == "combo" else []
    return DeclaredOption(name, kind, choices=tuple(choices))


def _limits(turn: Turn, color: chess.Color) -> str:
    limits: dict[str, int | None] = {}
    if turn.clock:
        theirs = turn.opponents_clock or turn.clock
        white, black = (turn.clock, theirs) if color == chess.WHITE else (theirs, turn.clock)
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
    return " score " in text and (" multipv " not in text or " multipv 1 " in f"{text} ")


def _report(text: str) -> Report:
    figures = {name: int(value) for name, value in _FIGURE.findall(text)}
    line = _AFTER_LINE.split(text.partition(" pv ")[2], 1)[0]
    score = None
    if "mate" in figures:
        score = claimed_mate(figures["mate"])
    elif "cp" in figures:
        score = Score(centipawns=figures["cp"])
    return Report(
        score=score,
        words=line.split(),
        is_exact="bound" not in text,
        depth=figures.get("depth", 0),
        selective_depth=figures.get("seldepth", 0),
        nodes=figures.get("nodes", 0),
        hash_full=figures.get("hashfull", 0),
        table_hits=figures.get("tbhits", 0),
    )
