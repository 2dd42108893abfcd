"""Searching a game's positions: each once, and those on either side of a marked move harder."""

import dataclasses
import math
from collections.abc import Iterator

import chess

from plywise.engine.analysis import judging
from plywise.engine.analysis.analyst import DRAWN, Analyst, mate_score
from plywise.engine.analysis.material import CLEAR_GAIN, capture_gain
from plywise.engine.analysis.review import SHOWN_LINE_PLIES, ReviewedMove
from plywise.engine.limits import Limits
from plywise.engine.results import Line, Score
from plywise.engine.rules import draw_to_claim, recent_part

EFFORT, MATE_EFFORT = 2, 4  # times the usual limits
HELD_MOVES = 2  # that are not yet given out, since a harder search may change their marks
EXPLAINED_PLIES, MOST_FURTHER_SEARCHES = 12, 2
LONGEST_HISTORY = 100  # plies, past which a search is given only those that can matter


class GameSearch:
    """A position has one line, for the moves before and after it, as a saved review has too.

    A line without a depth was saved, and its score stands.
    """

    def __init__(self, end: chess.Board, analyst: Analyst, limits: Limits, scale: float) -> None:
        self._board, self._moves = end.copy(), list(end.move_stack)
        self._analyst, self._limits, self._scale = analyst, limits, scale
        self._lines: dict[int, Line] = {}
        self._checked_moves: set[int] = set()
        self._deepened: set[int] = set()
        self._completed: set[int] = set()

    def back_to(self, first: int) -> Iterator[ReviewedMove]:
        """The moves from the last one back to that with the index `first`."""
        if not (end := len(self._moves)):
            return
        self._analyst.new_game()
        self._lines[end] = final_line(self._at(end), self._analyst, self._limits)
        for ply in reversed(range(first, end)):
            otherwise = -self._lines[ply + 1].score
            self._lines[ply] = _best_line(self._at(ply), self._analyst, self._limits, otherwise)
            for held in range(ply, min(ply + HELD_MOVES, end)):
                self._check(held)
            if ply + HELD_MOVES < end:
                yield self._finished(ply + HELD_MOVES)
        yield from map(self._finished, reversed(range(first, min(first + HELD_MOVES, end))))

    def _at(self, ply: int) -> chess.Board:
        """The game's one board, moved to that position."""
        while len(self._board.move_stack) > ply:
            self._board.pop()
        for move in self._moves[len(self._board.move_stack) : ply]:
            self._board.push(move)
        return self._board

    def _judged(self, ply: int) -> ReviewedMove:
        return ReviewedMove(
            board=self._at(ply).copy(stack=False),
            move=self._moves[ply],
            best=self._lines[ply],
            reply=self._lines[ply + 1],
            scale=self._scale,
        )

    def _check(self, ply: int) -> None:
        """A mark must survive a harder search of both lines, which then give its reason."""
        if ply in self._checked_moves or not (move := self._judged(ply)).judgement:
            return
        self._checked_moves.add(ply)
        for each in (ply + 1, ply):
            if move.judgement and not _is_plain(move):
                self._deepen(each)
                move = self._judged(ply)
        if move.judgement and judging.mates(move.reply.score):
            self._look_for_mate(ply)
        elif move.judgement and judging.mates(move.best.score):
            self._look_for_mate(ply + 1)

    def _deepen(self, ply: int) -> None:
        line = self._lines[ply]
        if line.depth and line.moves and ply not in self._deepened:
            self._deepened.add(ply)
            harder = _harder(self._limits, EFFORT)
            self._lines[ply] = _best_line(self._at(ply), self._analyst, harder, line.score)

    def _look_for_mate(self, ply: int) -> None:
        """A search finds its own side's mates sooner than the opponent's. So before a move is
        blamed for a mate, the line that has none is searched a ply on, with the winner to move."""
        line = self._lines[ply]
        is_lost = line.score.centipawns * self._scale <= -judging.WINNING_CENTIPAWNS
        if not (is_lost and line.moves and line.depth):
            return
        later = recent_part(self._at(ply))
        later.push(line.moves[0])
        found = final_line(later, self._analyst, _harder(self._limits, MATE_EFFORT))
        if found.score.mate and judging.mates(found.score):
            moves, score = (line.moves[0], *found.moves), mate_score(-found.score.mate)
            self._lines[ply] = dataclasses.replace(line, moves=moves, score=score)

    def _finished(self, ply: int) -> ReviewedMove:
        if not (move := self._judged(ply)).judgement:
            return move
        self._complete(ply)
        self._complete(ply + 1)
        return dataclasses.replace(self._judged(ply), past=recent_part(self._at(ply)))

    def _complete(self, ply: int) -> None:
        """A line that the table cuts short may stop before its point, so its end is searched."""
        if ply in self._completed:
            return
        self._completed.add(ply)
        line, board = self._lines[ply], self._at(ply).copy(stack=False)
        moves = more = line.moves
        for _ in range(MOST_FURTHER_SEARCHES):
            for move in more:
                board.push(move)
            enough = EXPLAINED_PLIES if line.depth else SHOWN_LINE_PLIES
            if not more or len(moves) >= enough or board.is_game_over():
                break
            more = self._analyst.analyse(board, self._limits).lines[0].moves
            moves += more
        self._lines[ply] = dataclasses.replace(line, moves=moves)


def final_line(board: chess.Board, analyst: Analyst, limits: Limits) -> Line:
    """The best line where play has stopped, so that a draw which can be claimed is one."""
    if draw_to_claim(board) and not board.is_checkmate():
        return Line(moves=(), score=DRAWN)
    return _best_line(board, analyst, limits, DRAWN)


def _best_line(board: chess.Board, analyst: Analyst, limits: Limits, otherwise: Score) -> Line:
    """A null move out of check leaves a position that cannot be searched: it scores `otherwise`."""
    if board.was_into_check() or board.kings.bit_count() < len(chess.COLORS):
        return Line(moves=(), score=otherwise)
    if len(board.move_stack) > LONGEST_HISTORY:  # or each search would cost a whole game
        board = board.copy(stack=False) if board.is_fifty_moves() else recent_part(board)
    return analyst.analyse(board, limits).lines[0]


def _harder(limits: Limits, effort: int) -> Limits:
    """A ply costs about twice the one before."""
    return dataclasses.replace(
        limits,
        nodes=limits.nodes and limits.nodes * effort,
        seconds=limits.seconds and limits.seconds * effort,
        depth=limits.depth and limits.depth + round(math.log2(effort)),
    )


def _is_plain(move: ReviewedMove) -> bool:
    """A mate, or a blunder in which a piece is simply taken or simply not: no search adds to it."""
    if judging.mates(move.reply.score) or judging.mates(move.best.score):
        return True
    if move.judgement is not judging.Judgement.BLUNDER or not move.reply.moves:
        return False
    after = move.board.copy()
    after.push(move.move)
    gained, answer = capture_gain(move.board, move.move), move.reply.moves[0]
    if answer.to_square != move.move.to_square:
        gained -= max(capture_gain(after, answer), 0)
    return max(capture_gain(move.board, move.better[0]), 0) - gained > CLEAR_GAIN
