"""Playing below full strength, as a person of some rating would.

A level draws its move from the human policy. People also see things that the policy's two plies do
not, so the move is then weighed by a short search, which counts for more as the rating rises. None
of that depends on time, so a level plays alike on every machine.
"""

import functools
import math
import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import chess
import numpy as np

from plywise.engine.playing.preparation import LEVELS, begin_preparing, loads_within
from plywise.engine.playing.request import Request
from plywise.engine.playing.thinker import Thinker
from plywise.engine.results import Line, Result
from plywise.engine.settings import Settings

if TYPE_CHECKING:
    from plywise.engine.playing.human.prediction import PolicyPredictor

# By rating; those between are interpolated. SEARCH_WEIGHT is fitted so that a level loses about as
# much in a move as people do, which tests/benchmarks/human_play.py measures.
NODES = {500: 50, 1000: 200, 1500: 800, 2000: 2500, 2500: 7000, 3100: 20_000}
SEARCH_WEIGHT = {500: 0.2, 1000: 0.3, 1500: 0.5, 2000: 0.8, 2500: 1.2, 3100: 1.6}
BOOK_PLIES = {500: 2, 1100: 6, 1700: 10, 2100: 16, 2500: 24}
# Beyond the ratings that the policy knows, in points of rating.
WEIGHT_DOUBLES_EVERY, TEMPERATURE_DOUBLES_EVERY = 60, 700
MOST_DOUBLINGS = 10
MOST_VERIFICATIONS = 3
DECISIVE = 1000  # centipawns; a greater lead is no better
PAWN, PERCENT = 100, 100
LEAST_CHANCE = 1e-12
SHARE_FOR_POLICY_TO_LOAD = 0.25  # of a move's hard limit
STILL_COMPILING = (
    "The levels are still compiling, as they do once after installation, so this move comes from "
    "a short search. `plywise prepare --levels` compiles them ahead of time."
)


@dataclass(frozen=True)
class Handicap:
    nodes: int
    temperature: float
    """At 0 the likeliest move is drawn, and at 1 each as often as the policy says."""
    search_weight: float
    """For each pawn that the search finds a move to lose, its logit falls by this."""


def handicap_of(rating: int, variety: int, known: tuple[int, int]) -> Handicap:
    """`known` is the range of the policy's ratings."""
    below, above = max(known[0] - rating, 0), max(rating - known[1], 0)
    share, search_weight = variety / PERCENT, _at(rating, SEARCH_WEIGHT)
    trust_in_search = 2 ** min(above / WEIGHT_DOUBLES_EVERY, MOST_DOUBLINGS) - 1
    return Handicap(
        nodes=round(_at(rating, NODES)),
        temperature=share * 2 ** (below / TEMPERATURE_DOUBLES_EVERY),
        search_weight=search_weight * (share + trust_in_search),
    )


def follows_the_book(settings: Settings, board: chess.Board) -> bool:
    """A level forgets the default book early, but not one that the user has named."""
    if settings.rating is None or settings.book_file:
        return True
    if settings.policy_file or not settings.level_variety:
        return False  # it would hide the policy's own openings
    return board.ply() < _at(settings.rating, BOOK_PLIES)


class LevelPlayer:
    """Plays the levels by the policy in `policy_file`, or by the built-in one if that is empty."""

    def __init__(self, policy_file: str, warn: Callable[[str], None]) -> None:
        self.policy_file, self._warn = policy_file, warn
        if policy_file:
            self.predictor  # noqa: B018 - a bad file is refused at once

    @functools.cached_property
    def predictor(self) -> "PolicyPredictor":
        from plywise.engine.playing.human.policy import read_policy, shipped_policy
        from plywise.engine.playing.human.prediction import (
            PolicyPredictor,  # not needed at full strength
        )

        named = self.policy_file and read_policy(Path(self.policy_file).expanduser())
        return PolicyPredictor(named or shipped_policy())

    def play(self, request: Request, rating: int, settings: Settings, thinker: Thinker) -> Result:
        """A result whose only line is the move chosen."""
        board, allowed = request.board, request.budget.hard * SHARE_FOR_POLICY_TO_LOAD
        request = replace(request, lines=1, threads=1, on_progress=None, on_news=None)
        if not request.moves or board.occupied_co[not board.turn].bit_count() == 1:
            return thinker.think(_within(request, max(NODES.values())))  # to mate a bare king
        begin_preparing(settings.search)
        if not loads_within(LEVELS, allowed, request.control):
            self._warn(STILL_COMPILING)
            return thinker.think(_within(request, round(_at(rating, NODES))))
        handicap = handicap_of(rating, settings.level_variety, self.predictor.policy.ratings)
        chances = self.predictor.chances(board, rating)
        rng = random.Random(f"{seed} {board.fen()}" if (seed := settings.level_seed) else None)
        logits = {
            move: math.log(chances[move] + LEAST_CHANCE) + handicap.temperature * _gumbel(rng)
            for move in request.moves
        }
        return _best_after_search(logits, handicap, request, thinker)


def _gumbel(rng: random.Random) -> float:
    """Add this to the logarithm of each chance, and each is the greatest as often as it says."""
    return -math.log(rng.expovariate(1) + LEAST_CHANCE)


def _best_after_search(
    logits: dict[chess.Move, float], handicap: Handicap, request: Request, thinker: Thinker
) -> Result:
    """A move's logit falls with what it loses, so only those above the leader need a search."""
    result = thinker.think(_within(request, handicap.nodes))
    chosen = best = result.lines[0]
    most, nodes = logits[best.moves[0]], result.nodes
    verification = _within(request, handicap.nodes // MOST_VERIFICATIONS, best.depth)
    for move in sorted(logits, key=logits.__getitem__, reverse=True)[:MOST_VERIFICATIONS]:
        if logits[move] <= most:
            break
        found = thinker.think(replace(verification, moves=[move]))
        nodes += found.nodes
        logit = logits[move] - handicap.search_weight * max(
            _pawns(best) - _pawns(found.lines[0]), 0
        )
        if logit > most:
            chosen, most = found.lines[0], logit
    return replace(result, lines=(chosen,), nodes=nodes, seconds=request.control.elapsed())


def _within(request: Request, nodes: int, depth: int | None = None) -> Request:
    limits = request.limits
    nodes = nodes if limits.nodes is None else min(nodes, limits.nodes)
    return replace(request, limits=replace(limits, nodes=nodes, depth=depth or limits.depth))


def _pawns(line: Line) -> float:
    return min(max(line.score.centipawns, -DECISIVE), DECISIVE) / PAWN


def _at(rating: int, points: Mapping[int, float]) -> float:
    """On the straight lines through the points, and level beyond the first and the last."""
    return float(np.interp(rating, list(points), list(points.values())))
