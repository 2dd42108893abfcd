"""What several games' kernels need: sets of bits, hashing, and putting moves in order."""

from plywise.engine.jit import Array, inline, lowest_bit, mul, shr, without_lowest_bit
from plywise.engine.jit.random import FIRST_MIXER, GOLDEN_STEP, HALF_WORD, SECOND_MIXER
from plywise.engine.strategies.game import DRAW, LOSS, WIN

NOBODY = -1
SHORTEST_CYCLE = 4  # plies
STRIDE = 8  # bits
# While moves are being sorted, a rank is added to each in this unit, which is above any move.
RANK = 1 << 32
# Every key starts from this. Started from a field, it would let that field and the next cancel.
EMPTY_KEY = GOLDEN_STEP


@inline
def has(bits: int, index: int) -> bool:
    return shr(bits, index) & 1 == 1


@inline
def nth_bit(bits: int, skipped: int) -> int:
    """The inner loops have fixed lengths, because a processor mispredicts a random one."""
    while skipped >= STRIDE:
        for _ in range(STRIDE):
            bits = without_lowest_bit(bits)
        skipped -= STRIDE
    for step in range(STRIDE - 1):
        bits = without_lowest_bit(bits) if step < skipped else bits
    return lowest_bit(bits)


@inline
def mixed(key: int, word: int) -> int:
    """A key with one more word hashed in. For one key, no two words give the same result."""
    key = mul(key ^ word, FIRST_MIXER)
    key = mul(key ^ shr(key, HALF_WORD), SECOND_MIXER)
    return key ^ shr(key, HALF_WORD)


@inline
def reward(winner: int, player: int) -> float:
    return DRAW if winner == NOBODY else WIN if winner == player else LOSS


@inline
def insert_ranked(moves: Array[int], count: int, move: int, rank: int) -> None:
    """Add to `count` ranked moves, after those that rank as high. A rank is not negative."""
    while count > 0 and moves[count - 1] // RANK < rank:
        moves[count] = moves[count - 1]
        count -= 1
    moves[count] = move + rank * RANK


@inline
def drop_ranks(moves: Array[int], count: int) -> int:
    for index in range(count):
        moves[index] %= RANK
    return count


@inline
def is_third_time(now: int, earlier: Array[int], count: int) -> bool:
    """Whether two of the earlier positions with the same player to move equal this one."""
    if count < 2 * SHORTEST_CYCLE:
        return False
    count, is_repeat = count - SHORTEST_CYCLE, False
    while count >= 0:
        if earlier[count] == now:
            if is_repeat:
                return True
            is_repeat = True
        count -= 2
    return False
