"""Looking for a short mate, when one is asked for or the game is as good as over.

With a large lead every sound move wins, so the usual search prunes the odd one that mates. In a
window that only a mate can reach, nothing is pruned for its material. What a hunt proves goes
into the hash table, where the usual search finds it.
"""

from plywise.engine.jit import inline
from plywise.engine.search import tunables
from plywise.engine.search.alpha_beta import search
from plywise.engine.search.scores import mate_in
from plywise.engine.search.state import Worker, is_stopped


@inline
def hunt_for_mate(worker: Worker) -> None:
    """For the side that leads, with a share of the nodes that the search has used so far."""
    root, node_limit = worker.root, worker.node_limit
    if root.iteration == 1:
        root.hunted_nodes = 0
    is_attacking = root.wanted_mate > 0 or root.score > 0
    lead = root.score if is_attacking else -root.score
    too_slow = mate_in(2 * root.wanted_mate or tunables.MATE_HUNT_PLIES)
    is_wanted = root.wanted_mate > 0 or lead >= tunables.MATE_HUNT_LEAD
    if not (is_wanted and worker.shared.is_selective and lead <= too_slow):
        return
    alpha = too_slow if is_attacking else -too_slow - 1
    share = worker.nodes * tunables.MATE_HUNT_SHARE // tunables.SHARE_UNIT - root.hunted_nodes
    root.is_hunting, worker.node_limit = True, min(worker.nodes + share, node_limit)
    nodes_before = worker.nodes
    for depth in range(1, root.iteration):
        score = search(worker, 0, depth, alpha, alpha + 1, False)
        if is_stopped(worker) or (score > alpha) == is_attacking:
            break
    root.hunted_nodes += worker.nodes - nodes_before
    root.is_hunting, worker.node_limit = False, node_limit
