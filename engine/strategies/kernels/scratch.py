"""The scratch memory that an algorithm shares with a game's rules, and a learned evaluation."""

from plywise.engine.jit import F32, Array, array, inline, kernel, skip, struct
from plywise.engine.jit.random import Random

# Limits of compiled games only.
MOST_MOVES = 3072
MOST_PLAYERS = 4
MOST_INPUTS = 64
CREDITED_MOVES = 512


@struct
class Valuer:
    """A linear model, plus a layer of rectified units if `outputs` has any."""

    width: int  # inputs
    weights: Array[F32]  # a row for the linear model, then one for each unit; a bias ends each
    outputs: Array[F32]


@struct
class Pad:
    players: int
    random: Random
    moves: Array[int] = array(MOST_MOVES)
    estimates: Array[float] = array(MOST_MOVES)  # of `moves`
    utilities: Array[float] = array(MOST_PLAYERS)
    credit: Array[Array[Array[float]]] = array(2, 2, CREDITED_MOVES)  # as in `Simulation`
    inputs: Array[F32] = array(MOST_INPUTS)
    valuer: Valuer


@struct
class Survey:
    mover: int
    is_over: bool
    key: int


@inline
def utility_of(lead: float) -> float:
    """A lead of 1 is half a win."""
    return lead / (1 + abs(lead))


@kernel
def predict(valuer: Valuer, inputs: Array[F32]) -> float:
    lead = float(weighed(valuer.weights, inputs, valuer.width))
    for unit in range(len(valuer.outputs)):
        row = skip(valuer.weights, (unit + 1) * (valuer.width + 1))
        lead += valuer.outputs[unit] * max(weighed(row, inputs, valuer.width), 0.0)
    return utility_of(lead)


@inline
def weighed(row: Array[F32], inputs: Array[F32], width: int) -> F32:
    total = row[width]
    for index in range(width):
        total += row[index] * inputs[index]
    return total
