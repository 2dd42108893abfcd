"""The kernels that a compiled game gets if it has none of the name. `rules` says what each does."""

from __future__ import annotations

from plywise.engine.jit import F32, Array, copy_struct, inline, kernel
from plywise.engine.jit.random import random_below
from plywise.engine.strategies.game import CHANCE, DRAW, HASHED_POLICY_SIZE, MAX_PLIES
from plywise.engine.strategies.kernels import rules
from plywise.engine.strategies.kernels.scratch import GameScratch, predict


@inline
def evaluate(board: rules.Board, player: int) -> float:
    return DRAW


@inline
def is_quiet(board: rules.Board) -> bool:
    return True


@inline
def promising_moves(board: rules.Board, moves: Array[int]) -> int:
    return rules.list_moves(board, moves)


@inline
def least_plies(board: rules.Board, for_mover: bool, enough: int) -> int:
    return 1


@kernel
def estimate_moves(
    board: rules.Board, spare: rules.Board, scratch: GameScratch, count: int
) -> None:
    player = rules.mover(board)
    for index in range(count):
        copy_struct(spare, board)
        rules.play(spare, scratch.moves[index])
        if rules.is_over(spare):
            scratch.estimates[index] = rules.utility(spare, player)
        else:
            scratch.estimates[index] = rules.leaf_value(spare, scratch, player)


@kernel
def simulate(board: rules.Board, scratch: GameScratch, heavy: bool) -> None:
    plies = 0
    while plies < MAX_PLIES and not rules.is_over(board):
        if heavy and rules.mover(board) != CHANCE:
            move = rules.playout_move(board, scratch)
        else:
            move = rules.random_move(board, scratch)
        rules.play(board, move)
        plies += 1
    for player in range(scratch.players):
        scratch.utilities[player] = rules.utility(board, player) if plies < MAX_PLIES else DRAW


@inline
def random_move(board: rules.Board, scratch: GameScratch) -> int:
    return scratch.moves[random_below(scratch.random, rules.list_moves(board, scratch.moves))]


@inline
def playout_move(board: rules.Board, scratch: GameScratch) -> int:
    return rules.random_move(board, scratch)


@kernel
def list_planes(board: rules.Board, scratch: GameScratch, planes: Array[F32]) -> int:
    """As `Game.inputs` makes them of the features, for two players."""
    width = 1 + rules.list_features(board, scratch.features)
    own, other = rules.mover(board) * width, (1 - rules.mover(board)) * width
    for index in range(width):
        planes[own + index] = scratch.features[index - 1] if index else 1
        planes[other + index] = 0
    return 2 * width


@inline
def policy_index(board: rules.Board, move: int) -> int:
    return move % HASHED_POLICY_SIZE


@inline
def copy(target: rules.Board, source: rules.Board) -> None:
    copy_struct(target, source)


@kernel
def shuffle(board: rules.Board, scratch: GameScratch, moves: Array[int], count: int) -> None:
    while count > 1:
        other = random_below(scratch.random, count)
        count -= 1
        move = moves[other]
        moves[other] = moves[count]
        moves[count] = move


@inline
def leaf_value(board: rules.Board, scratch: GameScratch, player: int) -> float:
    return rules.evaluate(board, player)


@kernel
def learned_leaf_value(board: rules.Board, scratch: GameScratch, player: int) -> float:
    """Takes the place of `leaf_value`. With two players, only the mover's view is asked for."""
    viewer = player if scratch.players > 2 else max(rules.mover(board), 0)
    rules.list_inputs(board, viewer, scratch.inputs)
    value = predict(scratch.network, scratch.inputs)
    return value if viewer == player else -value


@inline
def leaf_values(board: rules.Board, scratch: GameScratch) -> None:
    for player in range(scratch.players):
        is_implied = player == 1 and scratch.players == 2
        scratch.utilities[player] = (
            -scratch.utilities[0] if is_implied else rules.leaf_value(board, scratch, player)
        )
