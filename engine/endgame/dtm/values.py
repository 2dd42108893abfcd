"""What a table says of a position, in one signed byte. Higher is better for the side to move."""

from plywise.engine.jit import inline

Value = int

# Mating in n plies is worth HORIZON - n, and being mated in n plies the opposite.
HORIZON = 127
MATED, DRAW = -HORIZON, 0
ILLEGAL = HORIZON  # no position mates in no plies
UNKNOWN = -HORIZON - 1  # the answer where there is no table; never stored


@inline
def plies_to_mate(value: Value) -> int:
    """For a win or a loss."""
    return HORIZON - abs(value)


@inline
def one_ply_earlier(value: Value) -> Value:
    """The value of a move, given that of the position that it leads to."""
    if value == DRAW:
        return DRAW
    return 1 - value if value > DRAW else -1 - value


def moves_to_mate(value: Value) -> int:
    """As in `score mate`: negative for the side that is mated, and 0 for a draw."""
    moves = (plies_to_mate(value) + 1) // 2
    return 0 if value == DRAW else moves if value > DRAW else -moves
