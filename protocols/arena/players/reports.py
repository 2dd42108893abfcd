"""What an engine says of its search, as a `Result`, and what a strict host would object to."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import chess

from plywise.engine.analysis.analyst import mate_score, plies_to_mate
from plywise.engine.files.text import one_line
from plywise.engine.results import Line, Result, Score
from plywise.engine.rules import draw_to_claim, recent_part

UNSCORED = "unscored"
"""The `source` of a `Result` whose engine gave no score. The score of zero then means nothing."""
LONGEST_MATE = 10_000  # moves; a longer one would no longer outweigh an ordinary score
LONGEST_LINE = 500  # plies; the rest is not read

ReadMove = Callable[[chess.Board, str], chess.Move]


@dataclass(frozen=True, kw_only=True)
class Report:
    """One line of an engine's thinking. The score is for the side to move."""

    score: Score | None = None
    words: Sequence[str] = ()  # the moves as the engine wrote them, unchecked
    is_exact: bool = True  # not a bound
    depth: int = 0
    selective_depth: int = 0
    nodes: int = 0
    hash_full: int = 0
    table_hits: int = 0

    def result(self, moves: Iterable[chess.Move], seconds: float) -> Result:
        line = Line(
            moves=tuple(moves),
            score=self.score or Score(centipawns=0),
            depth=self.depth,
            selective_depth=self.selective_depth,
        )
        return Result(
            lines=(line,),
            source="search" if self.score else UNSCORED,
            nodes=self.nodes,
            seconds=seconds,
            hash_full=self.hash_full,
            table_hits=self.table_hits,
        )


def claimed_mate(moves: int) -> Score:
    return mate_score(max(-LONGEST_MATE, min(moves, LONGEST_MATE)))


def legal_start(board: chess.Board, words: Sequence[str], read: ReadMove) -> list[chess.Move]:
    """As much of a line as is legal."""
    after = board.copy(stack=False)
    with contextlib.suppress(ValueError):
        for word in words[:LONGEST_LINE]:
            if not (move := read(after, word)):
                break
            after.push(move)
    return after.move_stack


def objections(
    board: chess.Board,
    reports: Iterable[Report],
    main: Report,
    chosen: chess.Move,
    read: ReadMove,
) -> Iterator[str]:
    """What fastchess would warn of in one search. `main` is the last report on the best line.

    Each is a kind of fault, a colon, and the details.
    """
    board = recent_part(board)
    lines = dict.fromkeys(
        (tuple(each.words), each.score.mate if each.score and each.is_exact else None)
        for each in reports
    )
    faults = [(_line_fault(board, words, mate, read), words) for words, mate in lines]
    if not main.score:
        faults.append(("no score", (chosen.uci(),)))
    elif main.is_exact and main.words and legal_start(board, main.words[:1], read) != [chosen]:
        faults.append(("best move not first in its line", (chosen.uci(), "after", *main.words)))
    for fault, words in faults:
        if fault:
            yield f"{fault}: {one_line(' '.join(words), 200) or 'no moves'} in {board.fen()}"


def _line_fault(
    board: chess.Board, words: Sequence[str], mate: int | None, read: ReadMove
) -> str | None:
    plies = len(board.move_stack)
    try:
        for word in words[:LONGEST_LINE]:
            if draw_to_claim(board):
                return "line goes on after a draw"
            if not (move := read(board, word)):
                return "illegal line"
            board.push(move)
        if mate is None or (len(words) == plies_to_mate(mate) and board.is_checkmate()):
            return None
        return "incomplete mate" if len(words) < plies_to_mate(mate) else "false mate"
    except ValueError:
        return "illegal line"
    finally:
        while len(board.move_stack) > plies:
            board.pop()
