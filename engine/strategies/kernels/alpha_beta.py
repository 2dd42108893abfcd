"""Alpha-beta: minimax's answer, without looking at lines that cannot change it.

Scores are always those of the player at the root, and everyone else tries to lower them. With
two players that is simply the truth. With more it is paranoid search: the others are taken for
one coalition, which keeps the pruning that a search for each player's own best would lose.

A score is a utility, but for a win or a loss, which lies further out the sooner it comes.
"""

from __future__ import annotations

import math

from plywise.engine.jit import Array, entry, inline
from plywise.engine.strategies.game import LOSS, WIN
from plywise.engine.strategies.kernels import rules
from plywise.engine.strategies.kernels.scratch import GameScratch
from plywise.engine.strategies.kernels.search_state import NO_SLOT, SLOTS, SearchInfo, TableEntry

WIN_NOW = 1000.0  # less one for each ply until it comes
UNBOUNDED = math.inf
ETC_HORIZON = 9  # plies, from which enhanced transposition cutoffs save more than they cost
SORTED_MOVES = 6  # if none of the likeliest few refutes a line, the order hardly matters
HASH_MOVE, KILLER, OLDER_KILLER = 3 << 60, 2 << 60, 1 << 60  # priorities above any history
OURS, THEIRS = 0, 1


@entry
def search(
    info: SearchInfo,
    boards: Array[rules.Board],
    scratch: GameScratch,
    ply: int,
    depth: int,
    alpha: float,
    beta: float,
) -> float:
    """The minimax score of `boards[ply]` if it lies between alpha and beta.

    Otherwise a bound on it: an upper one of at most alpha, or a lower one of at least beta. Once
    `info.stop` is set, the result means nothing. The root's move is left in `info.best_move`.
    """
    board = boards[ply]
    info.nodes += 1
    if rules.is_over(board):
        info.leaves += 1
        return score_of(rules.utility(board, info.me), ply)
    if depth <= info.last_depth or (depth <= 0 and rules.is_quiet(board)):
        info.leaves += 1
        info.evaluations += 1
        return rules.leaf_value(board, scratch, info.me)
    side, horizon = OURS if rules.mover(board) == info.me else THEIRS, 0
    if ply > 0 and (alpha > WIN or beta < LOSS):  # nothing counts but a win before the horizon
        horizon = int(WIN_NOW - max(alpha, -beta)) - ply
        plies = rules.least_plies(board, (side == OURS) == (alpha > WIN), horizon)
        if plies >= horizon:
            return score_of(WIN if alpha > WIN else LOSS, ply + plies)

    key, hash_slot = 0, NO_SLOT
    if info.uses_table:
        key = rules.key_of(board) ^ info.salt
        stored = entry_for(info, key)
        if stored.key == key:
            hash_slot = stored.best
            if ply > 0 and allows_cutoff(info, stored, ply, depth, alpha, beta):
                return stored_score(info, stored, ply, beta)

    moves, child = info.frames[ply].moves, boards[ply + 1]
    count = rules.promising_moves(board, moves)
    if ply == 0 and info.shuffles_root:
        rules.shuffle(board, scratch, moves, count)
    if horizon > ETC_HORIZON and count > 1:
        for index in range(count):
            if has_transposition_cutoff(info, board, child, moves[index], side, ply, alpha, beta):
                hash_slot = slot_of(moves[index])
    low, high, evaluations = alpha, beta, info.evaluations
    best, best_move = -UNBOUNDED if side == OURS else UNBOUNDED, 0
    sorted_moves = SORTED_MOVES if info.uses_killers or info.uses_history else min(hash_slot, 1)
    for index in range(count):
        if index < sorted_moves:
            pick_next(info, ply, side, hash_slot, index, count)
        move = moves[index]
        rules.copy(child, board)
        rules.play(child, move)
        score = search(info, boards, scratch, ply + 1, depth - 1, low, high)
        if info.stop:
            return 0.0
        if side == OURS and score > best:
            best, best_move, low = score, move, max(low, score)
        elif side == THEIRS and score < best:
            best, best_move, high = score, move, min(high, score)
        if low >= high:  # the other side has a better choice earlier, and will not come here
            record_cutoff(info, ply, side, slot_of(move), depth)
            break

    info.best_move = best_move
    if info.uses_table:
        lower = from_here(best, ply) if best > alpha else -UNBOUNDED
        upper = from_here(best, ply) if best < beta else UNBOUNDED
        is_proven = info.evaluations == evaluations or lower > WIN or upper < LOSS
        is_preferred = best > alpha if side == OURS else best < beta  # else all were too poor
        slot = slot_of(best_move) if is_preferred else hash_slot
        store(entry_for(info, key), key, lower, upper, slot, depth, is_proven)
    return best


@inline
def score_of(utility: float, ply: int) -> float:
    return utility * (WIN_NOW - ply) if abs(utility) == WIN else utility


@inline
def from_here(score: float, ply: int) -> float:
    """The table counts the plies to a win from its own state, however far that is from the root."""
    return score + ply if score > WIN else score - ply if score < LOSS else score


@inline
def slot_of(move: int) -> int:
    return move % SLOTS + 1


@inline
def entry_for(info: SearchInfo, key: int) -> TableEntry:
    table = info.table
    return table[key & (len(table) - 1)]


@inline
def allows_cutoff(
    info: SearchInfo, stored: TableEntry, ply: int, depth: int, alpha: float, beta: float
) -> bool:
    """In play, deeper results are not used, so a win is first seen at the depth that it takes."""
    if stored.depth != depth and not (
        stored.is_proven and (stored.depth < depth or info.is_proving)
    ):
        return False
    lower, upper = from_here(stored.lower, -ply), from_here(stored.upper, -ply)
    return lower >= beta or upper <= alpha or lower == upper


@inline
def has_transposition_cutoff(
    info: SearchInfo,
    board: rules.Board,
    child: rules.Board,
    move: int,
    side: int,
    ply: int,
    alpha: float,
    beta: float,
) -> bool:
    """Whether the table has a proof, found by another order of moves, that would end this node."""
    rules.copy(child, board)
    rules.play(child, move)
    key = rules.key_of(child) ^ info.salt
    stored = entry_for(info, key)
    if stored.key != key or not stored.is_proven:
        return False
    if side == OURS:
        return from_here(stored.lower, -ply - 1) >= beta
    return from_here(stored.upper, -ply - 1) <= alpha


@inline
def stored_score(info: SearchInfo, stored: TableEntry, ply: int, beta: float) -> float:
    if not stored.is_proven:
        info.evaluations += 1
    lower = from_here(stored.lower, -ply)
    return lower if lower >= beta else from_here(stored.upper, -ply)


@inline
def store(
    stored: TableEntry, key: int, lower: float, upper: float, best: int, depth: int, is_proven: bool
) -> None:
    if stored.key == key and stored.is_proven and is_proven and stored.depth == depth:
        lower, upper = max(lower, stored.lower), min(upper, stored.upper)
    stored.key = key
    stored.lower = lower
    stored.upper = upper
    stored.best = best
    stored.depth = depth
    stored.is_proven = is_proven


@inline
def pick_next(
    info: SearchInfo, ply: int, side: int, hash_slot: int, index: int, count: int
) -> None:
    """Move the likeliest of the moves from `index` on to there. Equals keep the game's order."""
    moves, history = info.frames[ply].moves, info.history[side]
    found, highest = index, 0
    for other in range(index, count):
        slot = slot_of(moves[other])
        priority = history[slot]
        if slot == hash_slot:
            priority = HASH_MOVE
        elif slot == info.killers[ply]:
            priority = KILLER
        elif slot == info.older_killers[ply]:
            priority = OLDER_KILLER
        if priority > highest:
            found, highest = other, priority
    move = moves[found]
    while found > index:
        moves[found] = moves[found - 1]
        found -= 1
    moves[index] = move


@inline
def record_cutoff(info: SearchInfo, ply: int, side: int, slot: int, depth: int) -> None:
    if info.uses_killers and slot != info.killers[ply]:
        info.older_killers[ply] = info.killers[ply]
        info.killers[ply] = slot
    if info.uses_history and depth > 0:
        info.history[side][slot] += depth * depth
