"""One iteration: a search to one depth, in a window around the last score."""

from plywise.engine.board.moves import NO_MOVE
from plywise.engine.jit import entry
from plywise.engine.search import tunables
from plywise.engine.search.alpha_beta import search
from plywise.engine.search.mate_hunt import hunt_for_mate
from plywise.engine.search.root import announce, enter_root
from plywise.engine.search.scores import INFINITE, is_decisive
from plywise.engine.search.state import Worker, is_stopped
from plywise.engine.search.transposition_table import LOWER, UPPER


@entry
def search_to_depth(worker: Worker, depth: int) -> bool:
    """Improve on the best line in `worker.root`. False if the search was stopped first."""
    enter_root(worker)
    worker.root.iteration = depth
    hunt_for_mate(worker)
    alpha, beta, window, shortcut = -INFINITE, INFINITE, tunables.ASPIRATION_WINDOW, 0
    if depth >= tunables.ASPIRATION_DEPTH:
        window += abs(worker.root.score) // tunables.ASPIRATION_SCORE_DIVISOR
        alpha = max(worker.root.score - window, -INFINITE)
        beta = min(worker.root.score + window, INFINITE)
    while True:
        score = search(worker, 0, max(depth - shortcut, 1), alpha, beta, False)
        if is_stopped(worker):
            return False
        if score <= alpha:
            announce(worker, UPPER, NO_MOVE, score)
            worker.root.ceiling, beta = score, (alpha + beta) // 2 + 1
            alpha, shortcut = max(score - window, -INFINITE), 0
        elif score >= beta:
            announce(worker, LOWER, NO_MOVE, score)
            beta = min(score + window, INFINITE)
            # A move that is better than hoped can be confirmed at less depth.
            if worker.shared.is_selective and not is_decisive(score):
                shortcut = min(shortcut + 1, tunables.MAX_FAIL_HIGH_SHORTCUT)
        else:
            return True
        window = window * tunables.ASPIRATION_GROWTH_PERCENT // 100
