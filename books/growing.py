"""Extending a book by the engine's own analysis, along the likeliest lines first.

A line's cost is a little for each ply, plus all that its moves concede. The cheapest line that
leaves the book is extended next. A move's weight records what it concedes, so the book itself is
all that is needed to carry on, and a resumed run ends with the same book as an unbroken one.
"""

import dataclasses
import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import chess

from plywise.books.polyglot import Weights, moves_in
from plywise.engine.engine import Engine
from plywise.engine.files.polyglot_keys import key_of, packed
from plywise.engine.limits import Limits

BEST_WEIGHT = 1000
MAIN_LINE_FAVOUR = 2  # for each main line that plays a move
# All in centipawns.
CONCESSION_PER_E_FOLD = 12  # of the weight
PLY_COST = 3
SIDE_LINE_COST = 3  # so that equal moves do not make the book all breadth
MAIN_LINE_CREDIT = 25  # what practice knows and a short search does not
KNOWN_LINE_COST = 8
ODD_FIRST_MOVE_COST = 30

EXTRA_EFFORT = (16, 16, 8, 8, 4, 4, 2, 2)  # by ply: far more games pass through the first ones
WIDE_PLIES = 2


@dataclass(frozen=True, kw_only=True)
class GrowthSettings:
    positions: int
    plies: int
    nodes: int
    moves: int
    margin: int
    main_lines: Iterable[str] = ()
    """Openings in SAN, which the book should answer and favour."""
    known_lines: Iterable[str] = ()
    """Others, good or bad, which it should answer."""


def effort_at(ply: int) -> int:
    return EXTRA_EFFORT[ply] if ply < len(EXTRA_EFFORT) else 1


def grow(weights: Weights, engine: Engine, settings: GrowthSettings) -> Iterator[chess.Board]:
    """Add positions to `weights` until it has as many as planned, and yield each."""
    main, known = _counted_moves(settings.main_lines), _counted_moves(settings.known_lines)
    frontier = [(0.0, 0, chess.STARTING_FEN)]
    seen = set()
    while frontier and len(weights) < settings.positions:
        cost, ply, fen = heapq.heappop(frontier)
        board = chess.Board(fen)
        if (key := key_of(board)) in seen or not any(board.legal_moves):
            continue
        seen.add(key)
        if key not in weights:
            weights[key] = _analysed(board, main[key], engine, settings)
            yield board.copy()
        if ply + 1 < settings.plies:
            for move, extra in _costs(board, weights, main[key], known[key]).items():
                board.push(move)
                heapq.heappush(frontier, (cost + PLY_COST + extra, ply + 1, board.fen()))
                board.pop()


def _costs(
    board: chess.Board, weights: Weights, main: Iterable[chess.Move], known: Iterable[chess.Move]
) -> dict[chess.Move, float]:
    """The moves to prepare for, each at the lowest cost that applies to it."""
    costs: list[tuple[float, chess.Move]] = [(SIDE_LINE_COST, move) for move in main]
    costs += [(KNOWN_LINE_COST, move) for move in known]
    if not board.ply():
        costs += [(ODD_FIRST_MOVE_COST, move) for move in board.legal_moves]
    offered = moves_in(weights, board)
    for rank, (move, weight) in enumerate(offered.items()):
        conceded = CONCESSION_PER_E_FOLD * math.log(max(offered.values()) / weight)
        costs.append((conceded + (SIDE_LINE_COST if rank else 0), move))
    return {move: cost for cost, move in sorted(costs, key=lambda pair: -pair[0])}


def _analysed(
    board: chess.Board, expected: Counter[chess.Move], engine: Engine, settings: GrowthSettings
) -> dict[int, float]:
    engine.new_game()  # so that the result does not depend on what was searched before
    engine.configure(lines=settings.moves * (2 if board.ply() < WIDE_PLIES else 1))
    limits = Limits(nodes=settings.nodes * effort_at(board.ply()))
    lines = engine.analyse(board, limits).lines
    found = [line.moves[0] for line in lines]
    if overlooked := [move for move in expected if move not in found]:
        engine.configure(lines=len(found + overlooked))
        lines = engine.analyse(board, dataclasses.replace(limits, moves=found + overlooked)).lines
    best = max(line.score.centipawns for line in lines)
    odds = {}
    for line in lines:
        move, conceded = line.moves[0], best - line.score.centipawns
        if move in expected:
            conceded = max(conceded - MAIN_LINE_CREDIT, 0)
        if conceded <= settings.margin:
            favour = 1 + MAIN_LINE_FAVOUR * expected[move]
            odds[move] = favour / math.exp(conceded / CONCESSION_PER_E_FOLD)
    scale = BEST_WEIGHT / max(odds.values())
    return {packed(board, move): max(round(each * scale), 1) for move, each in odds.items()}


def _counted_moves(lines: Iterable[str]) -> defaultdict[int, Counter[chess.Move]]:
    """For each position's key, how many of the lines play each move."""
    moves = defaultdict[int, Counter[chess.Move]](Counter)
    for line in lines:
        board = chess.Board()
        for san in line.split():
            counts = moves[key_of(board)]
            counts[board.push_san(san)] += 1
    return moves
