"""The scratch memory that an algorithm shares with a game's rules, and a learned evaluation."""

from plywise.engine.jit import F32, Array, array, inline, kernel, skip, struct
from plywise.engine.jit.random import Random

# Limits of compiled games only.
MOST_MOVES = 3072
MOST_PLAYERS = 4
MOST_INPUTS = 64
MOST_COMPILED_PLANES = 4096
AMAF_MOVES = 512


@struct
class ValueNetwork:
    """A linear model, plus a layer of rectified units if `outputs` has any."""

    width: int  # inputs
    weights: Array[F32]  # a row for the linear model, then one for each unit; a bias ends each
    outputs: Array[F32]


@struct
class GameScratch:
    players: int
    random: Random
    moves: Array[int] = array(MOST_MOVES)
    estimates: Array[float] = array(MOST_MOVES)  # of `moves`
    utilities: Array[float] = array(MOST_PLAYERS)
    # All moves as first, for RAVE. [player][0][move] is the share of the playouts in which that
    # player made the move first; [player][1][move] is that share times its mean utility in them.
    amaf: Array[Array[Array[float]]] = array(2, 2, AMAF_MOVES)
    inputs: Array[F32] = array(MOST_INPUTS)
    features: Array[int] = array(MOST_INPUTS)
    network: ValueNetwork


@struct
class StateSummary:
    mover: int
    is_over: bool
    key: int


@inline
def utility_of(lead: float) -> float:
    """A lead of 1 is half a win."""
    return lead / (1 + abs(lead))


@kernel
def predict(network: ValueNetwork, inputs: Array[F32]) -> float:
    lead = float(weighted_sum(network.weights, inputs, network.width))
    for unit in range(len(network.outputs)):
        row = skip(network.weights, (unit + 1) * (network.width + 1))
        lead += network.outputs[unit] * max(weighted_sum(row, inputs, network.width), 0.0)
    return utility_of(lead)


@inline
def weighted_sum(row: Array[F32], inputs: Array[F32], width: int) -> F32:
    total = row[width]
    for index in range(width):
        total += row[index] * inputs[index]
    return total
