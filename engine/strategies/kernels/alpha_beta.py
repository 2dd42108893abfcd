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
from plywise.engine.strategies.kernels.scratch import Pad
from plywise.engine.strategies.kernels.search_state import NO_SLOT, SLOTS, Memo, Quest

WIN_NOW = 1000.0  # less one for each ply until it comes
UNBOUNDED = math.inf
PEEKING_HORIZON = 9  # plies, from which a look at each move's memo costs less than it saves
SORTED_MOVES = 6  # if none of the likeliest few refutes a line, the order hardly matters
REMEMBERED, KILLER, OLDER_KILLER = 3 << 60, 2 << 60, 1 << 60  # merits above any history
OURS, THEIRS = 0, 1


@entry
def search(
    quest: Quest,
    boards: Array[rules.Board],
    pad: Pad,
    ply: int,
    depth: int,
    alpha: float,
    beta: float,
) -> float:
    """The minimax score of `boards[ply]` if it lies between alpha and beta.

    Otherwise a bound on it: an upper one of at most alpha, or a lower one of at least beta. Once
    `quest.stop` is set, the result means nothing. The root's move is left in `quest.best_move`.
    """
    board = boards[ply]
    quest.nodes += 1
    if rules.is_over(board):
        quest.leaves += 1
        return score_of(rules.utility(board, quest.me), ply)
    if depth <= quest.last_depth or (depth <= 0 and rules.is_quiet(board)):
        quest.leaves += 1
        quest.guesses += 1
        return rules.guess(board, pad, quest.me)
    side, horizon = OURS if rules.mover(board) == quest.me else THEIRS, 0
    if ply > 0 and (alpha > WIN or beta < LOSS):  # nothing counts but a win before the horizon
        horizon = int(WIN_NOW - max(alpha, -beta)) - ply
        plies = rules.least_plies(board, (side == OURS) == (alpha > WIN), horizon)
        if plies >= horizon:
            return score_of(WIN if alpha > WIN else LOSS, ply + plies)

    key, remembered = 0, NO_SLOT
    if quest.uses_table:
        key = rules.key_of(board) ^ quest.salt
        memo = memo_for(quest, key)
        if memo.key == key:
            remembered = memo.best
            if ply > 0 and settles(quest, memo, ply, depth, alpha, beta):
                return recall(quest, memo, ply, beta)

    moves, child = quest.frames[ply].moves, boards[ply + 1]
    count = rules.promising_moves(board, moves)
    if ply == 0 and quest.shuffles_root:
        rules.shuffle(board, pad, moves, count)
    if horizon > PEEKING_HORIZON and count > 1:
        for index in range(count):
            if is_known_to_refute(quest, board, child, moves[index], side, ply, alpha, beta):
                remembered = slot_of(moves[index])
    low, high, guesses = alpha, beta, quest.guesses
    best, best_move = -UNBOUNDED if side == OURS else UNBOUNDED, 0
    sorted_moves = SORTED_MOVES if quest.uses_killers or quest.uses_history else min(remembered, 1)
    for index in range(count):
        if index < sorted_moves:
            bring_forward(quest, ply, side, remembered, index, count)
        move = moves[index]
        rules.copy(child, board)
        rules.play(child, move)
        score = search(quest, boards, pad, ply + 1, depth - 1, low, high)
        if quest.stop:
            return 0.0
        if side == OURS and score > best:
            best, best_move, low = score, move, max(low, score)
        elif side == THEIRS and score < best:
            best, best_move, high = score, move, min(high, score)
        if low >= high:  # the other side has a better choice earlier, and will not come here
            note_refutation(quest, ply, side, slot_of(move), depth)
            break

    quest.best_move = best_move
    if quest.uses_table:
        lower = from_here(best, ply) if best > alpha else -UNBOUNDED
        upper = from_here(best, ply) if best < beta else UNBOUNDED
        is_proven = quest.guesses == guesses or lower > WIN or upper < LOSS
        is_preferred = best > alpha if side == OURS else best < beta  # else all were too poor
        slot = slot_of(best_move) if is_preferred else remembered
        remember(memo_for(quest, key), key, lower, upper, slot, depth, is_proven)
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
def memo_for(quest: Quest, key: int) -> Memo:
    table = quest.table
    return table[key & (len(table) - 1)]


@inline
def settles(quest: Quest, memo: Memo, ply: int, depth: int, alpha: float, beta: float) -> bool:
    """In play, deeper results are not used, so a win is first seen at the depth that it takes."""
    if memo.depth != depth and not (memo.is_proven and (memo.depth < depth or quest.is_proving)):
        return False
    lower, upper = from_here(memo.lower, -ply), from_here(memo.upper, -ply)
    return lower >= beta or upper <= alpha or lower == upper


@inline
def is_known_to_refute(
    quest: Quest,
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
    key = rules.key_of(child) ^ quest.salt
    memo = memo_for(quest, key)
    if memo.key != key or not memo.is_proven:
        return False
    if side == OURS:
        return from_here(memo.lower, -ply - 1) >= beta
    return from_here(memo.upper, -ply - 1) <= alpha


@inline
def recall(quest: Quest, memo: Memo, ply: int, beta: float) -> float:
    if not memo.is_proven:
        quest.guesses += 1
    lower = from_here(memo.lower, -ply)
    return lower if lower >= beta else from_here(memo.upper, -ply)


@inline
def remember(
    memo: Memo, key: int, lower: float, upper: float, best: int, depth: int, is_proven: bool
) -> None:
    if memo.key == key and memo.is_proven and is_proven and memo.depth == depth:
        lower, upper = max(lower, memo.lower), min(upper, memo.upper)
    memo.key = key
    memo.lower = lower
    memo.upper = upper
    memo.best = best
    memo.depth = depth
    memo.is_proven = is_proven


@inline
def bring_forward(
    quest: Quest, ply: int, side: int, remembered: int, index: int, count: int
) -> None:
    """Move the likeliest of the moves from `index` on to there. Equals keep the game's order."""
    moves, history = quest.frames[ply].moves, quest.history[side]
    found, highest = index, 0
    for other in range(index, count):
        slot = slot_of(moves[other])
        merit = history[slot]
        if slot == remembered:
            merit = REMEMBERED
        elif slot == quest.killers[ply]:
            merit = KILLER
        elif slot == quest.older_killers[ply]:
            merit = OLDER_KILLER
        if merit > highest:
            found, highest = other, merit
    move = moves[found]
    while found > index:
        moves[found] = moves[found - 1]
        found -= 1
    moves[index] = move


@inline
def note_refutation(quest: Quest, ply: int, side: int, slot: int, depth: int) -> None:
    if quest.uses_killers and slot != quest.killers[ply]:
        quest.older_killers[ply] = quest.killers[ply]
        quest.killers[ply] = slot
    if quest.uses_history and depth > 0:
        quest.history[side][slot] += depth * depth
