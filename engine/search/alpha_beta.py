"""Principal variation search. `search` reads as its steps; those that recurse are here too."""

from plywise.engine.board.moves import NO_MOVE, Move
from plywise.engine.board.position import is_quiet
from plywise.engine.jit import inline, kernel
from plywise.engine.search import tunables
from plywise.engine.search.endgames import syzygy_score, table_score
from plywise.engine.search.evaluator import MAX_PLY, evaluate
from plywise.engine.search.heuristics.exchange import gains_at_least
from plywise.engine.search.heuristics.history import (
    noisy_history,
    note_tried,
    quiet_history,
    reward_change_in_evaluation,
    reward_second_look,
)
from plywise.engine.search.heuristics.ordering import (
    begin_picking,
    next_move,
    next_noisy_move,
)
from plywise.engine.search.heuristics.selectivity import (
    depth_after_good_move,
    depth_in_hindsight,
    hash_move_extension,
    hash_settles,
    is_far_ahead,
    is_far_behind,
    is_prunable,
    late_move_reduction,
    looks_singular,
    may_be_singular,
    may_pass,
    may_probcut,
    might_be_zugzwang,
    null_move_reduction,
    singular_bar,
)
from plywise.engine.search.heuristics.static_evaluation import find_static_evaluation, is_improving
from plywise.engine.search.heuristics.threats import find_threats
from plywise.engine.search.quiescence import quiesce
from plywise.engine.search.root import announce, is_allowed_at_root, note_root_move
from plywise.engine.search.scores import (
    DRAW,
    INFINITE,
    NO_SCORE,
    is_decisive,
    is_loss,
    is_mate,
    is_win,
    mate_in,
    mated_in,
    tempered,
)
from plywise.engine.search.state import MAX_DEPTH, Worker, draw_score, is_stopped, position_at
from plywise.engine.search.transposition_table import EXACT, LOWER, NO_BOUND, UPPER
from plywise.engine.search.tree import (
    can_repeat,
    conclude,
    descend,
    descend_by_passing,
    is_draw,
    join_variation,
    look_up,
    store,
)


@kernel
def search(worker: Worker, ply: int, depth: int, alpha: int, beta: int, is_cut_node: bool) -> int:
    """The score of the position at `ply`: exact if strictly between `alpha` and `beta`, an upper
    bound if at most `alpha`, and a lower bound if at least `beta`.

    The node's variation is the line that the score came from, if the window is wide or that is
    a mate. A cut node is one where a cutoff is expected. Once the search is stopped, results mean
    nothing.
    """
    node, position = worker.stack[ply], position_at(worker, ply)
    is_principal, is_selective = beta - alpha > 1, worker.shared.is_selective
    if depth <= 0 and is_selective and not position.checkers:
        return quiesce(worker, ply, alpha, beta)
    if ply > 0:
        if ply >= MAX_PLY or is_draw(worker, ply):
            return draw_score(worker, ply)
        score = table_score(worker, ply)
        if score != NO_SCORE:
            return score
        if depth <= 0 and not is_selective:
            return evaluate(worker.evaluator, ply)
        # Nothing here can beat a mate that is nearer the root.
        if mated_in(ply) >= beta:
            return mated_in(ply)
        if mate_in(ply + 1) <= alpha:
            return mate_in(ply + 1)
        if alpha < draw_score(worker, ply) and is_selective and can_repeat(worker, ply):
            alpha = draw_score(worker, ply)
            if alpha >= beta:
                return alpha
    depth = min(max(depth, 1), MAX_DEPTH)  # a check at the horizon is extended

    if node.excluded == NO_MOVE:
        look_up(worker, ply)
        if not is_principal and hash_settles(worker, ply, depth, beta, is_cut_node):
            return node.tt.score
        node.tt.was_principal |= is_principal
        score = syzygy_score(worker, ply, depth)
        if score != NO_SCORE:
            return _search_beyond_verdict(worker, ply, depth, alpha, beta, score)
        find_threats(position, node.threats)
        find_static_evaluation(worker, ply, alpha, beta)
        if node.tt.evaluation != node.raw_evaluation:  # kept even if the node is pruned
            store(worker, ply, 0, NO_SCORE, NO_BOUND, NO_MOVE)
        node.is_improving = is_improving(worker, ply)
        if ply > 0 and not position.checkers and not position_at(worker, ply - 1).checkers:
            reward_change_in_evaluation(worker, ply)
            depth = depth_in_hindsight(worker, ply, depth)
        node.reduction = 0
    worker.stack[ply + 1].killer = NO_MOVE
    worker.stack[ply + 2].cutoffs = 0

    extension = 0
    if is_selective and node.excluded == NO_MOVE:
        if not is_principal and not position.checkers and not is_decisive(beta):
            score = _cut_without_all_moves(worker, ply, depth, beta, is_cut_node)
            if score != NO_SCORE:
                return score
        # With no hash move to lead, a shallower search is the cheaper way to find one.
        if depth >= tunables.INTERNAL_REDUCTION_DEPTH and node.tt.move == NO_MOVE and ply > 0:
            depth -= 1 if is_principal or is_cut_node else 0
        if may_be_singular(worker, ply, depth):
            bar = singular_bar(node, depth, is_principal)
            others = _best_of_other_moves(worker, ply, depth, bar, is_cut_node)
            if others >= max(bar, beta) and not is_decisive(others):  # several moves cut off
                return tempered(others, beta, tunables.MULTI_CUT_TRUST)
            extension = hash_move_extension(node, others - bar, alpha, beta, is_cut_node)
        elif is_cut_node and looks_singular(node, depth, alpha):
            extension = 1
    return _search_moves(worker, ply, depth, alpha, beta, is_cut_node, extension)


@inline
def _search_beyond_verdict(
    worker: Worker, ply: int, depth: int, alpha: int, beta: int, verdict: int
) -> int:
    """As `search`, given Syzygy's score. Only a mate can improve on its wins and losses."""
    node = worker.stack[ply]
    bound = LOWER if is_win(verdict) else UPPER if is_loss(verdict) else EXACT
    alpha = max(alpha, verdict) if bound & LOWER else alpha
    beta = min(beta, verdict) if bound & UPPER else beta
    if alpha < beta:
        node.is_probed = True
        score = search(worker, ply, depth, alpha, beta, False)
        node.is_probed = False
        if score > verdict if bound == LOWER else score < verdict:
            return score
    node.variation.length, node.raw_evaluation = 0, node.tt.evaluation
    store(worker, ply, depth + tunables.SYZYGY_DEPTH_CREDIT, verdict, bound, NO_MOVE)
    return verdict


@inline
def _cut_without_all_moves(
    worker: Worker, ply: int, depth: int, beta: int, is_cut_node: bool
) -> int:
    """A score that decides the node cheaply, or NO_SCORE."""
    node = worker.stack[ply]
    if is_far_ahead(node, depth, beta):
        return beta + (node.estimate - beta) // tunables.REVERSE_FUTILITY_DIVISOR
    if is_far_behind(node, depth, beta):
        score = quiesce(worker, ply, beta - 1, beta)
        if score < beta and not is_decisive(score):
            return score
    if may_pass(worker, ply, depth, beta):
        score = _search_null_move(worker, ply, depth, beta, is_cut_node)
        if score >= beta:
            return score
    node.is_improving |= node.evaluation >= beta + tunables.IMPROVING_LEAD
    raised_beta = beta + tunables.PROBCUT_MARGIN
    if may_probcut(node, depth, raised_beta):
        return _probcut(worker, ply, depth, raised_beta, is_cut_node)
    return NO_SCORE


@inline
def _search_null_move(worker: Worker, ply: int, depth: int, beta: int, is_cut_node: bool) -> int:
    """The score after a pass. If that reaches `beta`, some move almost surely does."""
    reduced = depth - null_move_reduction(worker.stack[ply], depth, beta)
    descend_by_passing(worker, ply)
    score = -search(worker, ply + 1, reduced, -beta, 1 - beta, not is_cut_node)
    is_verifying = worker.null_moves_from_ply > 0
    if score >= beta and not is_verifying and might_be_zugzwang(position_at(worker, ply), depth):
        worker.null_moves_from_ply = ply + max(reduced, 1)
        score = min(score, search(worker, ply, max(reduced, 1), beta - 1, beta, False))
        worker.null_moves_from_ply = 0
    return beta if is_win(score) else score  # a mate after a pass proves no mate


@inline
def _probcut(worker: Worker, ply: int, depth: int, raised_beta: int, is_cut_node: bool) -> int:
    """A lower bound, or NO_SCORE: a capture far above beta at low depth will hold at full."""
    node, position = worker.stack[ply], position_at(worker, ply)
    begin_picking(node.picker, node.tt.move, True)
    while True:
        move = next_noisy_move(worker, ply, False)
        if move == NO_MOVE:
            return NO_SCORE
        needed = max(raised_beta - node.evaluation, 0) // 2
        if is_quiet(position, move) or not gains_at_least(position, move, needed):
            continue
        descend(worker, ply, move)
        score = -quiesce(worker, ply + 1, -raised_beta, 1 - raised_beta)
        reduced = depth - tunables.PROBCUT_REDUCTION
        if score >= raised_beta:
            score = -search(
                worker, ply + 1, reduced, -raised_beta, 1 - raised_beta, not is_cut_node
            )
        if is_stopped(worker):
            return DRAW
        if score >= raised_beta:
            store(worker, ply, reduced + 1, score, LOWER, move)
            return score if is_decisive(score) else score - tunables.PROBCUT_MARGIN


@inline
def _best_of_other_moves(worker: Worker, ply: int, depth: int, bar: int, is_cut_node: bool) -> int:
    """Below `bar` if no move but the hash move reaches it, at half the depth."""
    node = worker.stack[ply]
    node.excluded = node.tt.move
    score = search(worker, ply, (depth - 1) // 2, bar - 1, bar, is_cut_node)
    node.excluded = NO_MOVE
    return score


@inline
def _search_moves(
    worker: Worker, ply: int, depth: int, alpha: int, beta: int, is_cut_node: bool, extension: int
) -> int:
    """As `search`, by trying each move in turn. `extension` is for the hash move."""
    node, position = worker.stack[ply], position_at(worker, ply)
    is_principal, may_prune = beta - alpha > 1, ply > 0 and worker.shared.is_selective
    best_score, best_move, later_depth = -INFINITE, NO_MOVE, depth
    node.moves_seen = node.tried_count = node.variation.length = 0
    begin_picking(node.picker, node.tt.move if ply > 0 else worker.root.best.moves[0], False)
    while alpha < beta:
        move = next_move(worker, ply)
        if move == NO_MOVE:
            break
        if move == node.excluded or (ply == 0 and not is_allowed_at_root(worker.root, move)):
            continue
        node.moves_seen += 1
        if is_quiet(position, move):
            history = quiet_history(worker, ply, move)
        else:
            history = noisy_history(worker, position, move)
        # Until some move avoids mate, all are searched: a mate that is claimed is real.
        if (
            may_prune
            and not is_loss(best_score)
            and is_prunable(worker, ply, move, history, later_depth, alpha)
        ):
            if is_win(alpha):
                best_score = max(best_score, alpha)  # it may be good, though it is no faster mate
            continue

        if ply == 0:
            announce(worker, NO_BOUND, move, NO_SCORE)
        nodes_before = worker.nodes
        descend(worker, ply, move)
        if node.moves_seen == 1:
            extra = extension if move == node.picker.hash_move else 0
            worker.stack[ply + 1].double_extensions += extra >= 2
            is_all_node = not (is_principal or is_cut_node)
            score = -search(worker, ply + 1, depth - 1 + extra, -beta, -alpha, is_all_node)
        else:
            score = _search_later_move(
                worker, ply, move, history, later_depth, alpha, beta, is_cut_node
            )
        if is_stopped(worker):
            return DRAW
        if ply == 0:
            note_root_move(worker, move, score, alpha, beta, worker.nodes - nodes_before)

        if score > best_score:
            best_score = node.best_score = score
            if is_principal or is_mate(score):
                join_variation(node.variation, move, worker.stack[ply + 1].variation)
        if score > alpha:
            alpha, best_move = score, move
            if may_prune and score < beta and not is_decisive(score):
                later_depth = depth_after_good_move(later_depth)
        if score < beta:
            note_tried(node, move)

    if node.moves_seen > 0:
        if best_score >= beta and may_prune and not is_principal:
            best_score = tempered(best_score, beta, depth)
        conclude(worker, ply, depth, beta, best_score, best_move)
        return best_score
    if node.excluded != NO_MOVE:
        return alpha
    return mated_in(ply) if position.checkers else draw_score(worker, ply)


@inline
def _search_later_move(
    worker: Worker,
    ply: int,
    move: Move,
    history: int,
    depth: int,
    alpha: int,
    beta: int,
    is_cut_node: bool,
) -> int:
    """The score of a move, already made, searched with more care each time it beats alpha."""
    node, full, is_principal = worker.stack[ply], depth - 1, beta - alpha > 1
    if depth >= 2 and worker.shared.is_selective and node.moves_seen > 1 + (ply == 0):
        reduction = late_move_reduction(
            worker, ply, move, history, depth, alpha, is_cut_node, is_principal
        )
        reduced = max(full - max(reduction - is_principal, 0), 1)
        worker.stack[ply + 1].reduction = full - reduced
        score = -search(worker, ply + 1, reduced, -alpha - 1, -alpha, True)
        worker.stack[ply + 1].reduction = 0
        if score > alpha and reduced < full:
            full += score > alpha + tunables.DEEPER_SEARCH_MARGIN
            full -= score < node.best_score + tunables.SHALLOWER_SEARCH_MARGIN
            if reduced < full:
                score = -search(worker, ply + 1, full, -alpha - 1, -alpha, not is_cut_node)
                reward_second_look(worker, ply, move, full, score > alpha)
    else:
        score = -search(worker, ply + 1, full, -alpha - 1, -alpha, not is_cut_node)
    if score > alpha and is_principal:
        return -search(worker, ply + 1, full, -beta, -alpha, False)
    return score
