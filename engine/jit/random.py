"""Seeded random numbers for kernels, by the SplitMix64 generator."""

from plywise.engine.jit.kernels import inline
from plywise.engine.jit.memory import struct
from plywise.engine.jit.operations import mul, shr, signed

GOLDEN_STEP = signed(0x9E3779B97F4A7C15)
FIRST_MIXER, SECOND_MIXER = signed(0xBF58476D1CE4E5B9), signed(0x94D049BB133111EB)
HALF_WORD = 32
FRACTION_BITS = 53


@struct
class Random:
    seed: int
    drawn: int


@inline
def random_bits(random: Random) -> int:
    random.drawn += 1
    bits = mul(random.drawn, GOLDEN_STEP) ^ random.seed
    bits = mul(bits ^ shr(bits, 30), FIRST_MIXER)
    bits = mul(bits ^ shr(bits, 27), SECOND_MIXER)
    return bits ^ shr(bits, 31)


@inline
def random_below(random: Random, limit: int) -> int:
    """From 0 to `limit` - 1, for a limit under 2³¹."""
    return shr(shr(random_bits(random), HALF_WORD) * limit, HALF_WORD)


@inline
def happens(random: Random, probability: float) -> bool:
    return shr(random_bits(random), 2 * HALF_WORD - FRACTION_BITS) < probability * (
        1 << FRACTION_BITS
    )
