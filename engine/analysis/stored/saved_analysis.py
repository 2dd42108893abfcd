"""The analysis that a game's record holds already, ours or Lichess's, in the place of a search."""

import contextlib
import dataclasses
import re
from collections.abc import Callable
from dataclasses import dataclass

import chess
import chess.pgn

from plywise.engine.analysis.analyst import CHECKMATED, DRAWN, Analyst, for_white, mate_score
from plywise.engine.analysis.annotation import (
    REVIEW_TAG,
    better_move_named,
    is_signed,
    read_review_tag,
    saved_note,
)
from plywise.engine.analysis.comments import values_of
from plywise.engine.analysis.judging import judge, rescaled
from plywise.engine.analysis.review import Review
from plywise.engine.analysis.reviewing import review_game
from plywise.engine.files.resuming import Terms
from plywise.engine.limits import Limits
from plywise.engine.results import Line, Result, Score

LICHESS_START = Score(centipawns=15)  # which that site does not write
SCALE_OF_1_1_0 = 1.15  # nor did that release write this
LARGEST_CENTIPAWNS = 20_000  # below the scores of mates

# ChessBase's "25,18" is centipawns and a depth, and others' "0,25" is pawns: neither is read.
_SCORE = re.compile(r"(?:#(?P<mate>[-+]?[1-9]\d{0,2})|(?P<pawns>[-+]?\d{1,5}\.\d{1,9}))(?:,\d+)?|0")
_SCALE = re.compile(r"\d{1,2}\.\d{1,20}")

_Place = tuple[int, str]


@dataclass(frozen=True)
class SavedAnalysis:
    lines: dict[_Place, Line]
    """For positions of the main line. One without moves is a bare score."""
    lacking: set[_Place]
    """Bare scores before or after a bad move, which cannot be explained without a line."""
    scale: float
    terms: Terms
    """Of the command that made it, if it says so."""
    is_whole: bool
    """Whether it is a review of ours with nothing missing, so that no search can add to it."""

    def line_at(self, board: chess.Board) -> Line | None:
        return self.lines.get(_place(board))

    def analyst(self, searcher: Analyst, scale: float) -> Analyst:
        """For one review, on the saved scale. `searcher`, whose is `scale`, fills the gaps."""
        return _SavedFirst(self, searcher, scale / self.scale)

    def review(
        self,
        game: chess.pgn.Game,
        searcher: Analyst,
        limits: Limits,
        on_position: Callable[[int], object],
        scale: float,
    ) -> Review:
        """As `review_game`."""
        review = review_game(game, self.analyst(searcher, scale), limits, on_position, self.scale)
        return dataclasses.replace(review, has_saved_scores=True)


def saved_analysis(game: chess.pgn.Game) -> SavedAnalysis | None:
    """None unless most moves have a score: two engines' scores, mixed, would make false marks."""
    nodes, board = [game, *game.mainline()], game.board()
    scores = [_whites_score(node) for node in nodes]
    if 2 * sum(map(bool, scores[1:])) < max(len(nodes) - 1, 1) or not (scale := _scale(game)):
        return None
    has_choices = saved_note(game, "choices") == "all"
    if not scores[0] and board == chess.Board():
        scores[0] = rescaled(LICHESS_START, 1 / scale)
    lines, lacking, was_bad = {}, set(), False
    for node, score, later in zip(nodes, scores, [*scores[1:], None], strict=True):
        played, is_bad = node.next(), False
        if score and not board.is_game_over():
            own, moves = for_white(score, board.turn), _line(node, board)
            own = mate_score(own.mate) if own.mate else own  # its plies depend on who is to move
            if played and not board.gives_checkmate(played.move):
                after = later and rescaled(for_white(later, board.turn), scale)
                is_bad = not after or judge(rescaled(own, scale), after) is not None
                if has_choices and later and played.move and not moves:
                    moves = (played.move,)  # we write no line that is just the move played
            elif played:
                moves = (played.move,)
            lines[_place(board)] = Line(moves=moves, score=own)
            if (is_bad or was_bad) and not moves:
                lacking.add(_place(board))
        if played:
            board.push(played.move)
        was_bad = is_bad or not score
    _, terms = read_review_tag(game.headers.get(REVIEW_TAG, ""))
    is_scored = all(scores[:-1] if board.is_checkmate() else scores)
    return SavedAnalysis(lines, lacking, scale, terms, has_choices and is_scored and not lacking)


class _SavedFirst:
    """Each saved line answers once. A second question is for more than it holds."""

    def __init__(self, saved: SavedAnalysis, searcher: Analyst, factor: float) -> None:
        self.new_game, self._searcher, self._factor = searcher.new_game, searcher, factor
        self._lines, self._lacking, self._is_whole = (
            dict(saved.lines),
            saved.lacking,
            saved.is_whole,
        )

    def analyse(self, board: chess.Board, limits: Limits, **_: object) -> Result:
        place = _place(board)
        saved = self._lines.pop(place, None)
        if saved and place not in self._lacking:
            return Result(lines=(saved,))
        if self._is_whole:
            score = CHECKMATED if board.is_checkmate() else DRAWN
            return Result(lines=(Line(moves=(), score=score),))
        line = self._searcher.analyse(board, limits).lines[0]
        if saved:
            return Result(lines=(dataclasses.replace(saved, moves=line.moves),))
        return Result(lines=(dataclasses.replace(line, score=rescaled(line.score, self._factor)),))


def _place(board: chess.Board) -> _Place:
    return board.ply(), board.board_fen()


def _whites_score(node: chess.pgn.GameNode) -> Score | None:
    texts = [saved_note(node, "start") or "", *values_of(node, "eval")]
    if not (found := next(filter(None, map(_SCORE.fullmatch, texts)), None)):
        return None
    if found["mate"]:
        mate = mate_score(abs(int(found["mate"])))
        return -mate if found["mate"].startswith("-") else mate
    centipawns = round(100 * float(found["pawns"] or 0))
    return Score(centipawns=min(max(centipawns, -LARGEST_CENTIPAWNS), LARGEST_CENTIPAWNS))


def _scale(game: chess.pgn.Game) -> float | None:
    """Other programs' centipawns are taken to be Stockfish's. None if ours are on no known one."""
    if (text := saved_note(game, "scale")) is not None:
        return float(text) if _SCALE.fullmatch(text) else None
    annotator = game.headers.get("Annotator", "")
    if annotator.startswith("Plywise"):
        return SCALE_OF_1_1_0 if annotator == "Plywise 1.1.0" else None
    return None if any(map(is_signed, game.mainline())) else 1.0


def _line(node: chess.pgn.GameNode, board: chess.Board) -> tuple[chess.Move, ...]:
    """The best play from the position after `node`, as far as the record tells."""
    with contextlib.suppress(ValueError):
        if text := saved_note(node, "pv"):
            after = board.copy(stack=False)
            moves = tuple(map(after.push_uci, text.split()))
            return moves if all(moves) else ()
        if (played := node.next()) and (san := better_move_named(played)):
            move = board.parse_san(san)
            if move and move != played.move:
                rest = node.variation(move).mainline_moves() if node.has_variation(move) else ()
                return (move, *rest) if all(rest) else (move,)
    return ()
