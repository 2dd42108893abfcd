"""The repertoires' table in the library."""

from collections.abc import Iterable

import chess

from plywise.books.library.store import GameLibrary
from plywise.books.repertoire.graph import Repertoire, RepertoireMove, line_text
from plywise.engine.errors import PlywiseError
from plywise.engine.rules import side_name


def read_repertoire(library: GameLibrary, color: chess.Color) -> Repertoire:
    rows = library.database.execute(
        "SELECT fen, position, move, child, comment FROM repertoire WHERE color = ? ORDER BY id",
        [color],
    )
    moves = (
        RepertoireMove(fen, position, chess.Move.from_uci(move), child, comment)
        for fen, position, move, child, comment in rows
    )
    return Repertoire(color, moves)


def read_repertoires(library: GameLibrary) -> list[Repertoire]:
    """Those that have moves, White's first."""
    return [each for color in chess.COLORS if (each := read_repertoire(library, color)).moves]


def add_moves(
    library: GameLibrary, color: chess.Color, moves: Iterable[RepertoireMove]
) -> list[RepertoireMove]:
    """All or none. Returns those that are new; a known one takes the comment, if there is one."""
    database, moves, new = library.database, list(moves), []
    with library.transaction():
        for each in moves:
            values = {**each._asdict(), "color": color, "move": each.move.uci()}
            if database.execute(
                """INSERT OR IGNORE INTO repertoire (color, fen, position, move, child, comment)
                VALUES (:color, :fen, :position, :move, :child, :comment)""",
                values,
            ).rowcount:
                new.append(each)
            elif each.comment:
                database.execute(
                    """UPDATE repertoire SET comment = :comment
                    WHERE color = :color AND position = :position AND move = :move""",
                    values,
                )
    return new


def remove_line(library: GameLibrary, color: chess.Color, board: chess.Board) -> int:
    """The board's last move, and all that only it leads to. Returns how many moves went."""
    before = board.copy()
    last = before.pop()
    with library.transaction():
        repertoire = read_repertoire(library, color)
        moves = [each for each in repertoire.moves_at(before.epd()) if each.move == last]
        if not moves:
            raise PlywiseError(f"{line_text(board)} is not in the {side_name(color)} repertoire")
        lost = repertoire.lost_with(moves[0])
        library.database.executemany(
            "DELETE FROM repertoire WHERE color = ? AND position = ? AND move = ?",
            [(color, each.position, each.move.uci()) for each in lost],
        )
    return len(lost)
