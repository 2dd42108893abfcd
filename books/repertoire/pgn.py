"""A repertoire's moves from PGN with variations, and back."""

from collections.abc import Callable, Iterator

import chess
import chess.pgn

from plywise.books.repertoire.graph import Repertoire, RepertoireMove, line_text
from plywise.engine.analysis.annotation import remarks
from plywise.engine.errors import PlywiseError
from plywise.engine.files.pgn.main_lines.trees import MISTAKES
from plywise.engine.rules import side_name

LONGEST_LINE = 200  # plies
TRANSPOSES = "Transposes to another line."


def moves_of_game(
    game: chess.pgn.Game, color: chess.Color, tell: Callable[[str], object]
) -> Iterator[RepertoireMove]:
    """Of every line. An own move that is marked as a mistake is a warning, not a plan."""
    board = game.board()
    if board.chess960:
        raise PlywiseError("a repertoire is for standard chess, not Chess960")
    waiting = [(node, 0, board.epd()) for node in reversed(game.variations)]
    while waiting:
        node, depth, position = waiting.pop()
        while len(board.move_stack) > depth:
            board.pop()
        if not node.move:
            tell(f"what follows the null move after {line_text(board)} is left out")
        elif board.turn == color and node.nags & MISTAKES:
            tell(f"{line_text(board, node.move)} is marked as a mistake, and is left out")
        elif depth == LONGEST_LINE:
            tell(f"a line is cut after {LONGEST_LINE} plies")
        else:
            fen = f"{position} {board.halfmove_clock} {board.fullmove_number}"
            board.push(node.move)
            child, comment = board.epd(), remarks(node).removesuffix(TRANSPOSES).strip()
            yield RepertoireMove(fen, position, node.move, child, comment)
            waiting += [(each, depth + 1, child) for each in reversed(node.variations)]


def games_of(repertoire: Repertoire) -> list[chess.pgn.Game]:
    """One for each root. What follows a position is written once."""
    games = [chess.pgn.Game.from_board(repertoire.board_at(root)) for root in repertoire.roots]
    nodes: dict[str, chess.pgn.GameNode] = dict(zip(repertoire.roots, games, strict=True))
    for game in games:
        game.headers["Event"] = f"Repertoire for {side_name(repertoire.color)}"
        game.headers["Orientation"] = chess.COLOR_NAMES[repertoire.color]
    for each in repertoire.moves:
        node = nodes[each.position].add_variation(each.move, comment=each.comment)
        if repertoire.transposes(each):
            node.comments.append(TRANSPOSES)
        else:
            nodes[each.child] = node
    return games
