"""The entries through which a compiled game's `Game` methods reach its kernels."""

from __future__ import annotations

from plywise.engine.jit import F32, Array, entry
from plywise.engine.strategies.kernels import rules
from plywise.engine.strategies.kernels.scratch import GameScratch, StateSummary


@entry
def summarise(board: rules.Board, found: StateSummary, moves: Array[int]) -> int:
    found.mover = rules.mover(board)
    found.is_over = rules.is_over(board)
    found.key = rules.key_of(board)
    return rules.list_moves(board, moves)


@entry
def play(board: rules.Board, move: int) -> None:
    rules.play(board, move)


@entry
def utility(board: rules.Board, player: int) -> float:
    return rules.utility(board, player)


@entry
def evaluate(board: rules.Board, player: int) -> float:
    return rules.evaluate(board, player)


@entry
def is_quiet(board: rules.Board) -> bool:
    return rules.is_quiet(board)


@entry
def promising_moves(board: rules.Board, moves: Array[int]) -> int:
    return rules.promising_moves(board, moves)


@entry
def playout_move(board: rules.Board, scratch: GameScratch) -> int:
    return rules.playout_move(board, scratch)


@entry
def simulate(board: rules.Board, scratch: GameScratch, heavy: bool) -> None:
    rules.simulate(board, scratch, heavy)


@entry
def estimate_moves(
    board: rules.Board, spare: rules.Board, scratch: GameScratch, count: int
) -> None:
    rules.estimate_moves(board, spare, scratch, count)


@entry
def list_features(board: rules.Board, features: Array[int]) -> int:
    return rules.list_features(board, features)


@entry
def list_inputs(board: rules.Board, player: int, inputs: Array[F32]) -> int:
    return rules.list_inputs(board, player, inputs)


@entry
def list_planes(board: rules.Board, scratch: GameScratch, planes: Array[F32]) -> int:
    return rules.list_planes(board, scratch, planes)


@entry
def policy_index(board: rules.Board, move: int) -> int:
    return rules.policy_index(board, move)
