"""The transposition table, which all threads share without locks.

A race can mix two entries' fields. That is harmless: a stored move is checked for legality
before it is played, and a stray score is as rare as a collision of keys.
"""

import numpy as np

from plywise.engine.board.moves import NO_MOVE, Move
from plywise.engine.jit import (
    I16,
    U8,
    U16,
    U32,
    Array,
    array,
    entry,
    inline,
    kernel,
    mul,
    prefetch,
    shr,
    struct,
)
from plywise.engine.search import tunables
from plywise.engine.search.scores import NO_SCORE, is_loss, is_win

NO_BOUND, LOWER, UPPER = 0, 1, 2
EXACT = LOWER | UPPER
# The flags hold the bound, whether the node was ever on a principal variation, and the age.
WAS_PRINCIPAL, AGE_STEP = 4, 8
AGES = 32

BUCKET_ENTRIES = 5
HALF_KEY_BITS = 32
CHECK_MASK = 2**HALF_KEY_BITS - 1
PLIES_PER_STAGE, STAGE_MIXER = 8, 0x2545F4914F6CDD1D
SAMPLED_BUCKETS = 200  # a thousand entries


@struct
class HashEntry:
    check: U32  # the low half of the key; the high half chooses the bucket
    move: U16
    score: I16
    evaluation: I16
    depth: U8
    flags: U8


@struct
class Bucket:
    """One cache line."""

    entries: Array[HashEntry] = array(BUCKET_ENTRIES)
    padding: U32


BUCKET_BYTES = np.dtype(Bucket).itemsize


@struct
class TranspositionTable:
    age: int
    buckets: Array[Bucket]


@struct
class EntryData:
    """A private copy of what the table holds about a position."""

    move: Move
    score: int
    evaluation: int
    depth: int
    bound: int
    was_principal: bool


@inline
def entry_key(key: int, halfmove_clock: int) -> int:
    """A score depends on how near the fifty-move rule is, so each stage of that has its entry."""
    return key ^ mul(max(halfmove_clock // PLIES_PER_STAGE - 1, 0), STAGE_MIXER)


@inline
def _bucket_index(table: TranspositionTable, key: int) -> int:
    return shr(mul(shr(key, HALF_KEY_BITS), len(table.buckets)), HALF_KEY_BITS)


@inline
def prefetch_entry(table: TranspositionTable, key: int) -> None:
    prefetch(table.buckets, _bucket_index(table, key))


@inline
def begin_generation(table: TranspositionTable) -> None:
    table.age = (table.age + 1) % AGES


@kernel
def probe(table: TranspositionTable, key: int, ply: int, found: EntryData) -> None:
    entries = table.buckets[_bucket_index(table, key)].entries
    for index in range(BUCKET_ENTRIES):
        slot = entries[index]
        if slot.check == key & CHECK_MASK:
            score = slot.score
            found.move, found.evaluation, found.depth = slot.move, slot.evaluation, slot.depth
            found.score = _with_win_moved(score, -ply)
            found.bound = NO_BOUND if score == NO_SCORE else slot.flags & EXACT
            found.was_principal = slot.flags & WAS_PRINCIPAL != 0
            return
    found.move, found.evaluation, found.depth = NO_MOVE, NO_SCORE, 0
    found.score, found.bound, found.was_principal = NO_SCORE, NO_BOUND, False


@inline
def proves_cutoff(found: EntryData, beta: int) -> bool:
    """Whether the stored bound decides a search whose window is just below `beta`."""
    return found.bound & (LOWER if found.score >= beta else UPPER) != 0


@kernel
def save(table: TranspositionTable, key: int, ply: int, result: EntryData) -> None:
    slot = _slot_for(table, key)
    is_same = slot.check == key & CHECK_MASK
    if result.move != NO_MOVE or not is_same:
        slot.move = result.move
    is_much_deeper = (
        slot.depth >= result.depth + tunables.REPLACEMENT_SLACK + 2 * result.was_principal
    )
    if is_same and is_much_deeper and result.bound != EXACT and _searches_since(table, slot) == 0:
        return
    slot.check = key & CHECK_MASK
    slot.score = _with_win_moved(result.score, ply)
    slot.evaluation, slot.depth = result.evaluation, result.depth
    slot.flags = result.bound + WAS_PRINCIPAL * result.was_principal + AGE_STEP * table.age


@inline
def _slot_for(table: TranspositionTable, key: int) -> HashEntry:
    """The position's own entry, or else the one least worth keeping."""
    entries = table.buckets[_bucket_index(table, key)].entries
    weakest, least_worth = 0, NO_SCORE
    for index in range(BUCKET_ENTRIES):
        slot = entries[index]
        if slot.check == key & CHECK_MASK or slot.check == 0:
            return slot
        worth = slot.depth - tunables.AGE_PENALTY * _searches_since(table, slot)
        if worth < least_worth:
            weakest, least_worth = index, worth
    return entries[weakest]


@inline
def _searches_since(table: TranspositionTable, slot: HashEntry) -> int:
    return (table.age - slot.flags // AGE_STEP) % AGES


@inline
def _with_win_moved(score: int, plies: int) -> int:
    """Wins and losses are stored as distances from their own position, not from the root."""
    if is_win(score) and score != NO_SCORE:
        return score + plies
    return score - plies if is_loss(score) else score


@entry
def per_mille_full(table: TranspositionTable) -> int:
    """How much of the table the current search has written, judged by a sample."""
    count = 0
    for number in range(SAMPLED_BUCKETS):
        for index in range(BUCKET_ENTRIES):
            slot = table.buckets[number].entries[index]
            count += slot.check != 0 and _searches_since(table, slot) == 0
    return count
