"""A reviewed game as lines of moves for a page: its own variations and notes, and the engine's.

Each move has an address: `2-12w` in the second game, and `2-v3-12b`, `2-better12w-13b` or
`2-why12w-13b` in its third variation and in the two lines of a mistake.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

import chess
import chess.pgn

from plywise.engine.analysis.annotation import own_glyphs, remarks, remarks_in
from plywise.engine.analysis.review import Review, ReviewedMove
from plywise.engine.files.text import one_line

GLYPHS = {
    1: "!", 2: "?", 3: "!!", 4: "??", 5: "!?", 6: "?!", 7: "□", 8: "□", 10: "=", 11: "=", 12: "=",
    13: "∞", 14: "+=", 15: "=+", 16: "±", 17: "∓", 18: "+−", 19: "−+", 22: "⊙", 23: "⊙", 32: "⟳",
    33: "⟳", 36: "↑", 37: "↑", 40: "→", 41: "→", 44: "=∞", 45: "=∞", 132: "⇆", 133: "⇆",
    138: "⊕", 139: "⊕", 140: "∆", 142: "⌓", 146: "N",
}  # fmt: skip
VARIATION, BETTER, REFUTATION = "Variation", "Better", "Refutation"


@dataclass
class ShownMove:
    address: str
    number: str
    is_white: bool
    san: str
    position: dict[str, str | int | None]
    glyphs: list[str] = field(default_factory=list)
    preface: str = ""
    comment: str = ""
    reviewed: ReviewedMove | None = None
    lines: list["ShownLine"] = field(default_factory=list)


@dataclass(frozen=True)
class ShownLine:
    title: str
    parent: str
    """The address of the position from which it is played."""
    moves: list[ShownMove]


def main_line(game: chess.pgn.Game, review: Review, address: str) -> list[ShownMove]:
    """With every other line hanging on it. `address` is the game's."""
    reader, board, shown, parent = _LineReader(address), game.board(), [], address
    for node, reviewed in zip(game.mainline(), review.moves, strict=True):
        lines, name = reader.variations(node, board, parent), _name(board)
        if reviewed.judgement:
            better = _engines_line(f"{address}-better{name}", board, reviewed.better)
            same = next((each for each in lines if _begins_with(each.moves, better)), None)
            others = [each for each in lines if each is not same]
            lines = [ShownLine(BETTER, parent, same.moves if same else better), *others]
        move = _played(address, board, node)
        if why := _engines_line(f"{address}-why{name}", board, reviewed.refutation):
            lines.insert(1, ShownLine(REFUTATION, move.address, why))
        move.reviewed, move.lines, parent = reviewed, lines, move.address
        shown.append(move)
    return shown


def position_of(
    board: chess.Board, node: chess.pgn.GameNode | None = None
) -> dict[str, str | int | None]:
    """What board.js draws, with the arrows and circles of the node's comments."""
    move = board.peek() if board.move_stack else None
    arrows = node.arrows() if node and node.comments else []
    return {
        "data-men": board.board_fen(),
        "data-squares": f"{move.from_square} {move.to_square}" if move else None,
        "data-check": board.king(board.turn) if board.is_check() else None,
        "data-arrows": ",".join(f"{each.tail} {each.head} {each.color}" for each in arrows) or None,
    }


class _LineReader:
    def __init__(self, address: str) -> None:
        self._addresses = (f"{address}-v{number}" for number in itertools.count(1))

    def variations(
        self, node: chess.pgn.ChildNode, board: chess.Board, parent: str
    ) -> list[ShownLine]:
        """Returns the lines that stand in for `node`, each with those that branch from it."""
        lines = []
        for first in node.parent.variations[1:]:
            address, after = next(self._addresses), board.copy(stack=False)
            moves = [_played(address, after, first)]
            for later in first.mainline():
                branches = self.variations(later, after, moves[-1].address)
                moves.append(_played(address, after, later))
                moves[-1].lines = branches
            lines.append(ShownLine(VARIATION, parent, moves))
        return lines


def _engines_line(address: str, board: chess.Board, line: Sequence[chess.Move]) -> list[ShownMove]:
    board = board.copy(stack=False)
    return [_pushed(address, board, move) for move in line]


def _played(line: str, board: chess.Board, node: chess.pgn.ChildNode) -> ShownMove:
    move = _pushed(line, board, node.move, node)
    move.glyphs = [GLYPHS.get(nag, f"${nag}") for nag in sorted(own_glyphs(node)) if nag]
    move.preface = one_line(remarks_in(node.starting_comments))
    move.comment = one_line(remarks(node))
    return move


def _pushed(
    line: str, board: chess.Board, move: chess.Move, node: chess.pgn.GameNode | None = None
) -> ShownMove:
    address, is_white = f"{line}-{_name(board)}", board.turn
    number = f"{board.fullmove_number}{'.' if is_white else '…'}"
    san = board.san_and_push(move)
    return ShownMove(address, number, is_white, san, position_of(board, node))


def _name(board: chess.Board) -> str:
    return f"{board.fullmove_number}{'w' if board.turn else 'b'}"


def _begins_with(line: list[ShownMove], start: list[ShownMove]) -> bool:
    return [each.san for each in line[: len(start)]] == [each.san for each in start]
