"""Our tables' mates that are too slow for the fifty-move rule, unless the count is reset in time.

The tables hold no distance to a capture or pawn move, so the lines that keep the win are searched.
"""

import contextlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

import chess

from plywise.engine.board.position import FIFTY_MOVES
from plywise.engine.endgame.dtm.library import Library
from plywise.engine.endgame.dtm.values import DRAW, HORIZON, UNKNOWN, Value, plies_to_mate
from plywise.engine.endgame.ranking import UNSURE, MoveRank, Outcome, RootRanking
from plywise.engine.endgame.rounding import UnsettledError, placement_of

# Enough for any three men: with a pawn, they have 8,192 positions between two of its moves.
MOST_POSITIONS, MOST_VISITS = 10_000, 20_000
HOLDS = 1  # a tiebreak above that of any defence that is not known to draw


@dataclass(slots=True)
class DecidedPosition:
    """And what is known of the plies in which the winner forces a reset."""

    value: Value
    enough: int
    too_few: int = 0
    successors: "list[tuple[chess.Move, DecidedPosition]] | None" = None


class ResetSearch:
    def __init__(self, library: Library, is_late: Callable[[], bool]) -> None:
        self._library, self._is_late = library, is_late
        self._known: dict[Hashable, DecidedPosition] = {}
        self._visits = 0

    def is_within(self, board: chess.Board, plies: int) -> bool:
        """Whether the winner forces a capture, pawn move or mate so soon, or `UnsettledError`."""
        self._visits += 1
        if self._visits > MOST_VISITS or len(self._known) > MOST_POSITIONS or self._is_late():
            raise UnsettledError
        node = self._node(board)
        if node.too_few < plies < node.enough and node.successors is None:
            self._expand(board, node)
        if node.too_few < plies < node.enough:
            # The winner needs one such move, and the loser must have no other.
            answers = (self._after(board, *each, plies - 1) for each in node.successors or ())
            if any(answers) if node.value > DRAW else all(answers):
                node.enough = min(node.enough, plies)
            else:
                node.too_few = max(node.too_few, plies)
        return plies >= node.enough

    def _after(
        self, board: chess.Board, move: chess.Move, node: DecidedPosition, plies: int
    ) -> bool:
        if not node.too_few < plies < node.enough:
            return plies >= node.enough
        board.push(move)
        answer = self.is_within(board, plies)
        board.pop()
        return answer

    def _node(self, board: chess.Board) -> DecidedPosition:
        if (key := placement_of(board)) not in self._known:
            if (value := self._library.value_of(board)) == UNKNOWN:
                raise UnsettledError
            self._known[key] = DecidedPosition(value, plies_to_mate(value))
        return self._known[key]

    def _expand(self, board: chess.Board, node: DecidedPosition) -> None:
        successors, wins = [], node.value > DRAW
        for move in list(board.legal_moves):
            if not board.is_zeroing(move):
                board.push(move)
                successor = self._node(board)
                board.pop()
                if not wins or successor.value < DRAW:
                    successors.append((move, successor))
            elif wins and (value := self._library.value_of_move(board, move)) > DRAW:
                node.enough = 1
                return
            elif wins and value == UNKNOWN:
                raise UnsettledError
        node.successors = sorted(successors, key=lambda successor: successor[1].value)


def only_mate_wins(board: chess.Board) -> bool:
    """No pawn can move and every capture draws, so a mate that is too slow is a draw."""
    others = board.occupied & ~board.kings
    is_one_sided = not all(others & side for side in board.occupied_co)
    are_minor = not others & ~(board.knights | board.bishops)
    return not board.pawns and (others.bit_count() == 1 or (is_one_sided and are_minor))


def settle_late_mates(
    library: Library,
    board: chess.Board,
    ranking: RootRanking,
    lines: int,
    is_late: Callable[[], bool],
) -> RootRanking:
    """Rank again the unsure moves that would be among the best `lines`, as far as that can be."""
    ranks, search = dict(ranking.ranks), ResetSearch(library, is_late)
    unsure = {m: library.value_of_move(board, m) for m in ranks if ranks[m].result in UNSURE}
    if ranking.knows_the_clock or not unsure:
        return ranking

    def next_unsure() -> chess.Move | None:
        ranked = sorted(ranks, key=lambda m: (ranks[m], unsure.get(m, HORIZON)), reverse=True)
        return next((move for move in ranked[:lines] if move in unsure), None)

    with contextlib.suppress(UnsettledError):
        while move := next_unsure():
            after, value = board.copy(stack=False), unsure[move]
            after.push(move)
            if search.is_within(after, FIFTY_MOVES - after.halfmove_clock):
                ranks[move] = MoveRank(Outcome.WIN if value > DRAW else Outcome.LOSS, value)
            else:
                tiebreak = value - HORIZON if value > DRAW else HOLDS
                ranks[move] = replace(ranks[move], tiebreak=tiebreak)
            del unsure[move]
    if ranks == ranking.ranks:
        return ranking
    left = ranking.left_to_search.union(unsure)
    return replace(ranking, ranks=ranks, knows_the_clock=True, left_to_search=left)
