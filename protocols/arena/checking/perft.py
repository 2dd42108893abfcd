"""Compares an engine's `go perft` with ours, down to the position in which they first differ."""

import collections
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

import chess

from plywise.engine.board import perft
from plywise.engine.rules import side_name
from plywise.protocols.arena.players.faults import EngineError
from plywise.protocols.arena.players.mistakes import move_mistake
from plywise.protocols.arena.players.player import Player
from plywise.protocols.arena.players.uci_player import UciPlayer

SLOWEST_SPEED = 10_000  # paths a second; a slower engine is taken to have hung
PAUSE_SECONDS = 1  # after which an engine that is ready, and prints no total, has finished

_COUNT = re.compile(r"(?i)(?:info string )?([a-h][1-8][a-h][1-8][a-z]?)[\s:=-]+(\d[\d,]{0,25})")
_TOTAL = re.compile(r"(?i)(?:info string )?(?:(?:nodes|total)[a-z ]*[:=]?\s*\d.*|\d[\d,]*)")

Counts = list[tuple[str, int]]


@dataclass(frozen=True)
class Difference:
    """`board` has the moves that lead there. `faults` are sentences."""

    board: chess.Board
    command: str
    faults: list[str] = field(default_factory=list)


class PerftComparison:
    def __init__(self, player: Player) -> None:
        if not isinstance(player, UciPlayer):
            raise EngineError(f"{player.name} speaks XBoard, which has no `go perft`")
        self._player = player
        self._has_total = False

    def first_difference(self, root: chess.Board, depth: int) -> Difference | None:
        """Moves are made by the engine, so that a fault in making one shows too."""
        board = root.copy()
        board.chess960 = self._player.chess960  # which decides how castling is written
        if not self._has_total and (faults := self._faults_in(board, self._theirs(board, 1, 0))):
            return self._explained(board, faults)  # a quick first question: does it know perft?
        for left in range(depth, 0, -1):
            ours = {board.uci(move): count for move, count in perft.divide(board, left)}
            theirs = self._theirs(board, left, sum(ours.values()))
            if faults := self._faults_in(board, theirs):
                return self._explained(board, faults)
            wrong = [(move, count) for move, count in theirs if count != ours[move]]
            # At the last ply, engines count each move as 1 or as 0.
            if not wrong or left == 1:
                break
            move, count = min(wrong, key=lambda each: ours[each[0]])
            parting = f"After {move} it counts {count:,} at depth {left - 1}, not {ours[move]:,}"
            board.push_uci(move)
        if len(board.move_stack) == len(root.move_stack):
            return None
        board.pop()
        cause = "yet it is right when given that move: look at how it takes moves back, or hashes"
        return Difference(board, self._player.position_command(board), [f"{parting}, {cause}."])

    def _explained(self, board: chess.Board, faults: list[str]) -> Difference:
        command, alone = self._player.position_command(board), board.copy(stack=False)
        if board.move_stack and not self._faults_in(alone, self._theirs(alone, 1, 0)):
            faults.append("It is right when given this FEN, so look at how it makes those moves.")
        return Difference(board, command, faults)

    @staticmethod
    def _faults_in(board: chess.Board, theirs: Counts) -> list[str]:
        legal = {board.uci(move): move for move in board.legal_moves}
        listed = collections.Counter(move for move, _ in theirs)
        missing = (each for name, each in sorted(legal.items()) if name not in listed)
        return [
            *(f"Missing: {board.uci(move)} ({_described(board, move)})" for move in missing),
            *(f"Extra: {name} ({_why_not(board, name)})" for name in listed if name not in legal),
            *(f"Listed {n} times: {name}" for name, n in listed.items() if n > 1),
        ]

    def _theirs(self, board: chess.Board, depth: int, paths: int) -> Counts:
        player = self._player
        player.process.send(player.position_command(board), f"go perft {depth}", "isready")
        counts, is_ready, is_whole = Counts(), False, False
        patience = player.timeout + paths / SLOWEST_SPEED
        deadline = time.perf_counter() + patience
        while not (is_ready and is_whole):
            is_pausing = is_ready and not self._has_total and (counts or board.is_game_over())
            until = time.perf_counter() + PAUSE_SECONDS if is_pausing else deadline
            text = next(self._lines(until), None)
            if text is None and is_pausing:
                break
            if text is None or text.startswith(("bestmove", "info depth")):
                raise EngineError(
                    f"{player.name} does not answer `go perft {depth}` with a line such as "
                    "`e2e4: 20` for each move, and then `Nodes searched: 400`"
                )
            if found := _COUNT.fullmatch(text):
                counts.append((found[1].lower(), int(found[2].replace(",", ""))))
            elif _TOTAL.fullmatch(text):
                is_whole = self._has_total = True
            is_ready |= text == "readyok"
        return counts

    def _lines(self, deadline: float) -> Iterator[str]:
        return (line.text for line in self._player.process.lines_until(deadline))


def _described(board: chess.Board, move: chess.Move) -> str:
    kinds = {
        "castling": board.is_castling(move),
        "en passant": board.is_en_passant(move),
        "a promotion": move.promotion,
    }
    return ", ".join([board.san(move), *(kind for kind, applies in kinds.items() if applies)])


def _why_not(board: chess.Board, name: str) -> str:
    start, end = (chess.parse_square(name[at : at + 2]) for at in (0, 2))
    if start == board.king(board.turn) and chess.square_distance(start, end) > 1:
        return f"{side_name(board.turn)} cannot castle so here"
    return move_mistake(board.copy(stack=False), name) or "no such move"
