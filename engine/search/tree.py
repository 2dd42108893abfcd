"""Walking the game tree: going down a move, spotting draws, and passing results back up."""

from plywise.engine.board.generation import generate_legal_moves
from plywise.engine.board.legality import is_legal
from plywise.engine.board.making import likely_key_after
from plywise.engine.board.moves import NO_MOVE, ORDINARY, Move, move_of, origin_of, target_of
from plywise.engine.board.pieces import NO_PIECE, PAWN, opponent_of, type_of
from plywise.engine.board.position import FIFTY_MOVES, has_insufficient_material, is_quiet
from plywise.engine.board.squares import has_several
from plywise.engine.jit import inline, kernel, lowest_bit
from plywise.engine.search import tunables
from plywise.engine.search.evaluator import step_by_passing, step_forward
from plywise.engine.search.heuristics.correction import learn_correction
from plywise.engine.search.heuristics.history import context_of, reward_cutoff, reward_refutation
from plywise.engine.search.scores import MATE, is_mate
from plywise.engine.search.state import (
    CONTEXT_MEMORY,
    GAME_KEYS,
    NO_CONTEXT,
    Variation,
    Worker,
    position_at,
)
from plywise.engine.search.transposition_table import (
    EXACT,
    LOWER,
    NO_BOUND,
    UPPER,
    entry_key,
    prefetch_entry,
    probe,
    save,
)

SHORTEST_CYCLE = 4


@inline
def prefetch_child(worker: Worker, ply: int, move: Move) -> None:
    position = position_at(worker, ply)
    is_reversible = (type_of(position.piece_on[origin_of(move)]) != PAWN) & (
        position.piece_on[target_of(move)] == NO_PIECE
    )
    halfmove_clock = (position.halfmove_clock + 1) * is_reversible
    prefetch_entry(worker.shared.table, entry_key(likely_key_after(position, move), halfmove_clock))


@kernel
def descend(worker: Worker, ply: int, move: Move) -> None:
    step_forward(worker.evaluator, ply, move)
    reversible = min(
        worker.stack[ply].reversible_plies + 1, position_at(worker, ply + 1).halfmove_clock
    )
    _enter(worker, ply + 1, context_of(position_at(worker, ply), move), reversible)


@kernel
def descend_by_passing(worker: Worker, ply: int) -> None:
    step_by_passing(worker.evaluator, ply)
    _enter(worker, ply + 1, NO_CONTEXT, 0)


@inline
def _enter(worker: Worker, ply: int, context: int, reversible_plies: int) -> None:
    node = worker.stack[ply]
    note_keys(worker, ply)
    worker.contexts[CONTEXT_MEMORY + ply] = context
    node.reversible_plies = reversible_plies
    node.double_extensions = worker.stack[ply - 1].double_extensions
    node.variation.length = node.reduction = 0
    worker.nodes += 1
    worker.selective_depth = max(worker.selective_depth, ply)


@inline
def note_keys(worker: Worker, ply: int) -> None:
    node, position = worker.stack[ply], position_at(worker, ply)
    node.entry_key = entry_key(position.key, position.halfmove_clock)
    prefetch_entry(worker.shared.table, node.entry_key)
    worker.keys[GAME_KEYS + ply] = position.key


@inline
def is_draw(worker: Worker, ply: int) -> bool:
    position = position_at(worker, ply)
    if position.halfmove_clock >= FIFTY_MOVES:
        generate_legal_moves(position, worker.generated)
        return worker.generated.count > 0 or position.checkers == 0  # mate comes first
    return has_insufficient_material(position) or _is_repetition(worker, ply)


@inline
def _is_repetition(worker: Worker, ply: int) -> bool:
    """What is repeated once inside the search can be repeated again; the game's past must twice."""
    now, repeats = GAME_KEYS + ply, 0
    for plies_back in range(SHORTEST_CYCLE, worker.stack[ply].reversible_plies + 1, 2):
        if worker.keys[now - plies_back] == worker.keys[now]:
            repeats += 1
            if plies_back < ply or repeats == 2 or worker.shared.shuns_repetition:
                return True
    return False


@kernel
def can_repeat(worker: Worker, ply: int) -> bool:
    """Whether one move would return to an earlier position of this line, and so draw."""
    position = position_at(worker, ply)
    us, them = position.turn, opponent_of(position.turn)
    farthest = min(worker.stack[ply].reversible_plies, ply - 1)
    for plies_back in range(SHORTEST_CYCLE - 1, farthest + 1, 2):
        earlier = position_at(worker, ply - plies_back)
        if earlier.non_pawn_keys[them] != position.non_pawn_keys[them]:
            continue
        left = position.by_color[us] & ~earlier.by_color[us]
        reached = earlier.by_color[us] & ~position.by_color[us]
        if left and not has_several(left):
            move = move_of(lowest_bit(left), lowest_bit(reached), ORDINARY)
            if likely_key_after(position, move) == earlier.key and is_legal(position, move):
                return True
    return False


@kernel
def join_variation(joined: Variation, move: Move, rest: Variation) -> None:
    joined.moves[0] = move
    for index in range(rest.length):
        joined.moves[index + 1] = rest.moves[index]
    joined.length = rest.length + 1


@inline
def look_up(worker: Worker, ply: int) -> None:
    """Ask the hash table about the node, but distrust a mate that is too far off.

    Round a cycle of moves, stored mates feed one another and grow without end.
    """
    tt, position = worker.stack[ply].tt, position_at(worker, ply)
    probe(worker.shared.table, _table_key(worker, ply), ply, tt)
    if is_mate(tt.score):
        within_the_rules = ply + FIFTY_MOVES - position.halfmove_clock
        if MATE - abs(tt.score) > min(
            within_the_rules, worker.root.iteration + tunables.MATE_REACH
        ):
            tt.bound = NO_BOUND


@inline
def store(worker: Worker, ply: int, depth: int, score: int, bound: int, move: Move) -> None:
    node, result = worker.stack[ply], worker.result
    result.move, result.score, result.bound, result.depth = move, score, bound, depth
    result.evaluation, result.was_principal = node.raw_evaluation, node.tt.was_principal
    save(worker.shared.table, _table_key(worker, ply), ply, result)
    if worker.root.is_hunting and is_mate(score) and bound & (LOWER if score > 0 else UPPER):
        result.depth = max(depth, worker.root.iteration)  # a mate holds at any depth
        save(worker.shared.table, node.entry_key, ply, result)


@inline
def _table_key(worker: Worker, ply: int) -> int:
    """A hunt for mate keeps its own entries, as the others' scores would talk it out of looking."""
    key = worker.stack[ply].entry_key
    return ~key if worker.root.is_hunting else key


@inline
def conclude(worker: Worker, ply: int, depth: int, beta: int, score: int, move: Move) -> None:
    """Record a node's result in the histories and the hash table."""
    node, position = worker.stack[ply], position_at(worker, ply)
    if score >= beta:
        bound = LOWER
        node.cutoffs += 1
        reward_cutoff(worker, ply, move, depth + (score > beta + tunables.SURPRISE_MARGIN))
    elif move != NO_MOVE:
        bound = EXACT
    else:
        bound = UPPER
        reward_refutation(worker, ply, depth, score)
    if node.excluded != NO_MOVE or ply == 0:
        return
    store(worker, ply, depth, score, bound, move)
    shows_error = bound & (LOWER if score > node.evaluation else UPPER) != 0
    if shows_error and not position.checkers and (move == NO_MOVE or is_quiet(position, move)):
        learn_correction(worker, ply, depth, score)
