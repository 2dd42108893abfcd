"""Everything that the tables say of one position, for a person to read."""

from dataclasses import dataclass

import chess

from plywise.engine.board.position import FIFTY_MOVES
from plywise.engine.endgame.dtm.endings import Endgame, men_besides_kings
from plywise.engine.endgame.dtm.library import Library, never
from plywise.engine.endgame.dtm.probing import MOST_MEN, beats_the_clock
from plywise.engine.endgame.dtm.values import DRAW, MATED, Value, moves_to_mate, plies_to_mate
from plywise.engine.endgame.late_mates import ResetSearch, only_mate_wins
from plywise.engine.endgame.rounding import UnsettledError
from plywise.engine.errors import FileError, PositionError


@dataclass(frozen=True)
class TableReport:
    summary: str
    remarks: list[str]
    line: list[chess.Move]  # best play up to mate; empty for a draw
    moves: list[tuple[chess.Move, Value]]  # best first


def describe(value: Value) -> str:
    if value == DRAW:
        return "draw"
    if value == MATED:
        return "loss, checkmated"
    moves, plies = moves_to_mate(value), plies_to_mate(value)
    result = f"win, mate in {moves}" if moves > 0 else f"loss, mated in {-moves}"
    return f"{result} ({plies} {'ply' if plies == 1 else 'plies'})"


def report_on(board: chess.Board, library: Library) -> TableReport:
    """Raises `PlywiseError` with the reason if the tables do not cover the position."""
    _require_tables(board, library)
    moves = [(move, library.value_of_move(board, move)) for move in list(board.legal_moves)]
    moves.sort(key=lambda pair: (-pair[1], pair[0].uci()))
    if not moves:
        return TableReport(describe(MATED) if board.is_check() else "draw, stalemate", [], [], [])
    value = moves[0][1]
    summary, remarks = describe(value), []
    if not beats_the_clock(value, board.halfmove_clock):
        left = max(FIFTY_MOVES - board.halfmove_clock, 0)
        is_in_time = _resets_within(board, library, left)
        if is_in_time is None:
            remarks.append(
                f"The fifty-move rule draws in {left} plies, "
                "unless a capture or pawn move comes first."
            )
        elif is_in_time:
            remarks.append(f"The winner can force a capture or pawn move in the {left} plies left.")
        else:
            remarks.append(f"Without the rule: {summary}.")
            summary = f"draw, by the fifty-move rule in {left} plies"
    return TableReport(summary, remarks, library.best_line(board), moves)


def _resets_within(board: chess.Board, library: Library, plies: int) -> bool | None:
    try:
        search = ResetSearch(library, never)
        return not only_mate_wins(board) and search.is_within(board.copy(stack=False), plies)
    except UnsettledError:
        return None


def _require_tables(board: chess.Board, library: Library) -> None:
    if (men := board.occupied.bit_count()) > MOST_MEN:
        raise PositionError(f"the position has {men} men, and the tables go up to {MOST_MEN}")
    if board.castling_rights:
        raise PositionError("the tables hold no position with castling rights")
    if pieces := [piece for piece, _ in men_besides_kings(board)]:
        ending = Endgame.of(pieces)
        library.open_for(board)
        for needed in (ending, *ending.successors):
            if not library.has(needed):
                raise FileError(
                    f"there is no table of {needed.name}: run `plywise endgame build {ending.name}`"
                )
