"""A repertoire as a graph of positions, so that lines which transpose are one."""

import functools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import chess

from plywise.books.polyglot import Weights
from plywise.engine.files.polyglot_keys import key_of, packed

START = chess.Board().epd()
MAIN_WEIGHT, OTHER_WEIGHT = 2, 1


class RepertoireMove(NamedTuple):
    """`position` and `child` are EPD: before the move, and after it."""

    fen: str
    position: str
    move: chess.Move
    child: str
    comment: str

    @property
    def color(self) -> chess.Color:
        return self.position.split()[1] == "w"


class Repertoire:
    """Of several moves in a position, the first is the main one."""

    def __init__(self, color: chess.Color, moves: Iterable[RepertoireMove]) -> None:
        self.color = color
        self._moves: dict[str, list[RepertoireMove]] = {}
        self._parents: dict[str, RepertoireMove | None] = {}
        for each in moves:
            self._moves.setdefault(each.position, []).append(each)
        children = {each.child for moves in self._moves.values() for each in moves}
        self.roots: list[str] = []
        """The usual start, and any position that no line from there reaches."""
        self.moves: list[RepertoireMove] = []
        """Line by line, the main one first."""
        for position in sorted(self._moves, key=lambda each: (each != START, each in children)):
            if position not in self._parents:
                self.roots.append(position)
                self._parents[position] = None
                self.moves += self._walk(position, self._parents)

    def __contains__(self, board: chess.Board) -> bool:
        return board.occupied in self._occupancies and board.epd() in self._parents

    def moves_at(self, position: str) -> list[RepertoireMove]:
        return self._moves.get(position, [])

    @property
    def own_moves(self) -> list[RepertoireMove]:
        return [each for each in self.moves if each.color == self.color]

    @property
    def lines(self) -> int:
        return sum(self.transposes(each) or each.child not in self._moves for each in self.moves)

    @functools.cached_property
    def deepest_ply(self) -> int:
        return 2 * max((int(each.fen.split()[-1]) for each in self.moves), default=0)

    def conflicts(self) -> list[str]:
        """The positions in which the player has more than one move."""
        positions = dict.fromkeys(each.position for each in self.own_moves)
        return [position for position in positions if self._moves[position][1:]]

    def parent_of(self, position: str) -> RepertoireMove | None:
        """The move by which the first line reaches it."""
        return self._parents[position]

    def transposes(self, move: RepertoireMove) -> bool:
        return self._parents[move.child] != move

    def board_at(self, position: str) -> chess.Board:
        """With the moves of the first line that reaches it."""
        line = []
        while parent := self._parents[position]:
            line.append(parent.move)
            position = parent.position
        board = chess.Board() if position == START else chess.Board(self._moves[position][0].fen)
        for move in reversed(line):
            board.push(move)
        return board

    def lost_with(self, move: RepertoireMove) -> list[RepertoireMove]:
        """The move, and all that no other line reaches."""
        reached: dict[str, RepertoireMove | None] = dict.fromkeys(self.roots)
        kept = {each for root in self.roots for each in self._walk(root, reached, move)}
        return [each for each in self.moves if each not in kept]

    def weights(self) -> Weights:
        """The player's moves, as a Polyglot book has them."""
        weights: Weights = {}
        for each in self.own_moves:
            board = chess.Board(each.fen)
            moves = weights.setdefault(key_of(board), {})
            moves[packed(board, each.move)] = OTHER_WEIGHT if moves else MAIN_WEIGHT
        return weights

    @functools.cached_property
    def _occupancies(self) -> set[chess.Bitboard]:
        """Only for speed: writing a position as EPD costs far more than a move does."""
        return {chess.BaseBoard(position.split()[0]).occupied for position in self._parents}

    def _walk(
        self,
        root: str,
        parents: dict[str, RepertoireMove | None],
        without: RepertoireMove | None = None,
    ) -> Iterator[RepertoireMove]:
        """Depth first. `parents` gains the positions that are new to it."""
        waiting = self.moves_at(root)[::-1]
        while waiting:
            if (move := waiting.pop()) != without:
                yield move
                if move.child not in parents:
                    parents[move.child] = move
                    waiting += self.moves_at(move.child)[::-1]


def line_text(board: chess.Board, *more: chess.Move) -> str:
    """The moves on the board's stack, and `more`.

    >>> line_text(chess.Board()), line_text(chess.Board(), chess.Move.from_uci("e2e4"))
    ('the start', '1. e4')
    """
    root = board.root()
    text = root.variation_san([*board.move_stack, *more])
    return (text or "the start") if root.epd() == START else f"[{root.fen()}] {text}".strip()
