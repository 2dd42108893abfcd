"""Finding a book's unsound moves with any engine, and pruning them."""

import collections
import contextlib
import hashlib
import statistics
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import chess
import numpy as np

from plywise.books.growing import effort_at
from plywise.books.polyglot import Weights, moves_in
from plywise.engine.analysis.analyst import Analyst
from plywise.engine.errors import FileError
from plywise.engine.files.polyglot_keys import key_of, packed
from plywise.engine.limits import Limits
from plywise.engine.storage.container import WRONG_CONTENTS, Format
from plywise.engine.storage.folders import data_folder

SCORES = Format("book check", 1)
NO_MOVE = 0


@dataclass(frozen=True)
class ReachablePosition:
    """A position that a game can reach, by a shortest `line`."""

    line: tuple[chess.Move, ...]
    children: dict[int, int] = field(default_factory=dict)
    """The key after each packed move that is in the book or leads into it."""

    def board(self) -> chess.Board:
        board = chess.Board()
        for move in self.line:
            board.push(move)
        return board


@dataclass(frozen=True)
class MoveLoss:
    board: chess.Board
    move: chess.Move
    loss: int
    """In centipawns."""
    best: chess.Move | None


class PositionScore(NamedTuple):
    centipawns: int
    best_move: int  # packed
    depth: int


class Checker:
    """Asks the analyst once about each position, and can keep the answers for a later run."""

    def __init__(self, analyst: Analyst, name: str, nodes: int) -> None:
        """Checkers with the same `name` and `nodes` share their answers."""
        self._analyst, self._nodes = analyst, nodes
        self._identity = {"engine": name, "nodes": nodes}
        digest = hashlib.sha256(ascii(self._identity).encode()).hexdigest()[:16]
        self._path = data_folder() / "book-checks" / f"{digest}.check"
        self._scores: dict[int, PositionScore] = {}

    def median_depth(self, keys: Iterable[int]) -> int:
        return statistics.median_low([self._scores[key].depth for key in keys] or [0])

    def losses(self, weights: Weights, board: chess.Board) -> Iterator[MoveLoss]:
        score, best, _ = self._score(board)
        best_move = next((each for each in board.legal_moves if packed(board, each) == best), None)
        for move in moves_in(weights, board):
            after = board.copy(stack=False)
            after.push(move)
            loss = 0 if move == best_move else score + self._score(after).centipawns
            yield MoveLoss(board, move, max(loss, 0), best_move)

    def save(self) -> None:
        with contextlib.suppress(FileError):  # a check of another book may have added some
            self.load()
        keys = np.array(list(self._scores), np.uint64)
        opinions = np.array(list(self._scores.values()), np.int64)
        SCORES.write(self._path, self._identity, {"keys": keys, "opinions": opinions})

    def load(self) -> None:
        """Take up the saved answers, if any. Raises `FileError` if they are damaged."""
        if not self._path.exists():
            return
        saved = SCORES.read(self._path)
        try:
            keys, opinions = saved.arrays["keys"].tolist(), saved.arrays["opinions"]
            rows = opinions.astype(np.int64).reshape(len(keys), len(PositionScore._fields)).tolist()
            loaded = dict(zip(keys, map(PositionScore._make, rows), strict=True))
        except WRONG_CONTENTS as error:
            raise FileError(f"{self._path} is damaged: it holds no opinions") from error
        self._scores = loaded | self._scores

    def _score(self, board: chess.Board) -> PositionScore:
        if (key := key_of(board)) not in self._scores:
            limits = Limits(nodes=self._nodes * effort_at(board.ply()))
            result = self._analyst.analyse(board.copy(stack=False), limits)
            best = packed(board, result.move) if result.move else NO_MOVE
            self._scores[key] = PositionScore(result.score.centipawns, best, result.depth)
        return self._scores[key]


def explore(weights: Weights, on_found: Callable[[], object]) -> dict[int, ReachablePosition]:
    """Recover positions from keys: follow the book's moves, and any move that leads into it."""
    places = {key_of(chess.Board()): ReachablePosition(())}
    waiting = collections.deque(places)
    while waiting:
        place = places[key := waiting.popleft()]
        board = place.board()
        offered = moves_in(weights, board)
        if key in weights:
            on_found()
        for move in list(board.legal_moves):
            board.push(move)
            child = key_of(board)
            board.pop()
            if move in offered or child in weights:
                place.children[packed(board, move)] = child
                if child not in places:
                    places[child] = ReachablePosition((*place.line, move))
                    waiting.append(child)
    return places


def pruned(
    weights: Weights, places: dict[int, ReachablePosition], unsound: set[tuple[int, int]]
) -> Weights:
    """Without the `unsound` keys and moves, nor the places that no game can reach any more."""
    kept: Weights = {}
    for key, moves in weights.items():
        if sound := {move: n for move, n in moves.items() if (key, move) not in unsound}:
            kept[key] = sound
    waiting = [key_of(chess.Board())]
    reached = set(waiting)
    while waiting:
        key = waiting.pop()
        for move, child in places[key].children.items():
            if child not in reached and (child in kept or kept.get(key, {}).get(move)):
                reached.add(child)
                waiting.append(child)
    return {key: moves for key, moves in kept.items() if key in reached or key not in places}
