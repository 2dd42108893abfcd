"""Adding the line on the review board to a repertoire."""

import chess
import chess.pgn

from plywise.books.library.store import open_library
from plywise.books.repertoire.pgn import moves_of_game
from plywise.books.repertoire.store import add_moves, read_repertoire
from plywise.engine.errors import PlywiseError
from plywise.engine.rules import side_name
from plywise.protocols.terminal.wording import counted, move_number


def add_to_repertoire(board: chess.Board, color: chess.Color) -> list[str]:
    """The moves that lead to the board's position. Returns what to say."""
    if not board.move_stack:
        raise PlywiseError("First go to the last move of the line that you want to add.")
    remarks: list[str] = []
    moves = list(moves_of_game(chess.pgn.Game.from_board(board), color, remarks.append))
    with open_library() as library:
        new = add_moves(library, color, moves)
        repertoire = read_repertoire(library, color)
    news = [f"Added {counted(len(new), 'new move')} to your {side_name(color)} repertoire."]
    for each in new:
        if each.color == color and (first := repertoire.moves_at(each.position)[0]) != each:
            before = chess.Board(each.fen)
            ours, known = (f"{move_number(before)} {before.san(m.move)}" for m in (each, first))
            news.append(f"{ours} conflicts with {known}, which it has too. Both are kept.")
    return news + [f"But {remark}." for remark in remarks]
