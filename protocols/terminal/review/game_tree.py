"""A game under review: the place in it, the variations tried, and what its review has found."""

from collections.abc import Sequence

import chess
import chess.pgn

from plywise.books.opening_names import opening_name
from plywise.engine.analysis.annotation import annotate
from plywise.engine.analysis.comments import clock_of
from plywise.engine.analysis.review import Review, ReviewedMove
from plywise.engine.files.pgn import pgn_text
from plywise.engine.files.pgn.writing import copy_of
from plywise.engine.version import VERSION


class GameTree:
    def __init__(self, game: chess.pgn.Game) -> None:
        self.game, self.start = game, game.board()
        self.is_open_ended = not game.variations
        """Whether it began as a bare position, so that the moves made are its main line."""
        self.has_new_moves = False
        self.review: Review | None = None
        self.judged: dict[chess.pgn.GameNode, ReviewedMove] = {}
        self._index_main_line()
        self.go(game)

    def go(self, node: chess.pgn.GameNode) -> None:
        self.node, self.board = node, node.board()
        self.opening = opening_name(self.board)

    def step(self, plies: int) -> None:
        """Along the line that it is in, as far as that goes."""
        node = self.node
        for _ in range(abs(plies)):
            node = (node.next() if plies > 0 else node.parent) or node
        self.go(node)

    def branch(self, start: chess.pgn.GameNode, moves: Sequence[chess.Move]) -> bool:
        """Go to the first of `moves`. True if any of them is new to the game."""
        is_last = start is self.main_line[-1] and not self.is_open_ended
        if is_last and isinstance(start, chess.pgn.ChildNode):
            # PGN has no place for a line after the last move, except by repeating that move.
            twins = (each for each in start.parent.variations[1:] if each.move == start.move)
            start = next(twins, None) or start.parent.add_variation(start.move)
        node, is_new = start, False
        for move in moves:
            is_new = is_new or not node.has_variation(move)
            node = node.variation(move) if node.has_variation(move) else node.add_variation(move)
        self._index_main_line()
        self.go(start.variation(moves[0]))
        return is_new

    def delete_variation(self) -> None:
        """From the move that it is at."""
        assert self.node.parent
        parent = self.node.parent
        parent.remove_variation(self.node)
        self._index_main_line()
        self.go(parent)

    @property
    def variation(self) -> list[chess.pgn.ChildNode]:
        """The moves from the main line to here."""
        nodes, node = [], self.node
        while node not in self._plies and isinstance(node, chess.pgn.ChildNode):
            nodes.append(node)
            node = node.parent
        return nodes[::-1]

    @property
    def ply(self) -> int:
        """How many of the main line's moves lead towards here."""
        variation = self.variation
        return self._plies[variation[0].parent if variation else self.node]

    def clock(self, color: chess.Color) -> float | None:
        """A side's seconds after its last move towards here, if the record tells."""
        ply = self.ply - ((self.start.turn == color) != (self.ply % 2 == 1))
        return clock_of(self.main_line[ply]) if ply > 0 else None

    def mistakes(self) -> list[tuple[int, ReviewedMove]]:
        """Every marked move, with its place in `main_line`."""
        moves = ((ply, self.judged.get(node)) for ply, node in enumerate(self.main_line))
        return [(ply, move) for ply, move in moves if move and move.judgement]

    def pgn(self) -> str:
        copy = copy_of(self.game)
        if self.review and self.review.moves:
            annotate(copy, self.review, f"Plywise {VERSION}")
        return pgn_text(copy)

    def _index_main_line(self) -> None:
        self.main_line: list[chess.pgn.GameNode] = [self.game, *self.game.mainline()]
        self._plies = {node: ply for ply, node in enumerate(self.main_line)}
        board = self.start.copy()
        self.names = [board.san_and_push(move) for move in self.game.mainline_moves()]
        if self.review and len(self.review.moves) != len(self.names):
            self.review = None
