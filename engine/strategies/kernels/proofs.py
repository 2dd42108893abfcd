"""How a tree search proves results: a finished game's outcome rises as far as it is forced."""

from plywise.engine.jit import inline, kernel
from plywise.engine.strategies.game import CHANCE, LOSS, WIN
from plywise.engine.strategies.kernels.scratch import GameScratch
from plywise.engine.strategies.kernels.tree import MOST_OUTCOMES, NONE, UNTRIED, Tree

PLY_COST = 1e-6  # of proven moves, prefer a quick win and a slow loss


@inline
def outcome_of(tree: Tree, scratch: GameScratch) -> int:
    """Where `scratch.utilities` start in `tree.outcomes`, which gains them if there is room."""
    start, same = 0, 0
    while start < tree.outcome_count:
        if tree.outcomes[start + same] != scratch.utilities[same]:
            start, same = start + scratch.players, 0
        elif same + 1 == scratch.players:
            return start
        else:
            same += 1
    if start + scratch.players > MOST_OUTCOMES:
        return NONE
    for player in range(scratch.players):
        tree.outcomes[start + player] = scratch.utilities[player]
    tree.outcome_count += scratch.players
    return start


@kernel
def prove_path(tree: Tree, outcome: int) -> None:
    """The path's last move has this outcome. One win, or all its moves proven, prove a node too."""
    edges, level, plies = tree.edges, tree.depth - 1, 1
    while level >= 0 and outcome != NONE:
        node, edge = tree.nodes[tree.path_nodes[level]], edges[tree.path_edges[level]]
        edge.outcome = outcome
        edge.plies = plies
        node.unproven -= 1
        if node.player == CHANCE:
            return
        utility = tree.outcomes[outcome + node.player]
        if utility == LOSS:
            edge.mean = -UNTRIED
        if utility != WIN and node.unproven > 0:
            return
        highest = -UNTRIED
        for slot in range(node.first, node.first + node.count):
            if edges[slot].outcome != NONE:
                utility = tree.outcomes[edges[slot].outcome + node.player]
                value = utility - int(utility) * edges[slot].plies * PLY_COST
                if value > highest:
                    node.proof, highest = slot, value
        outcome, plies, level = edges[node.proof].outcome, edges[node.proof].plies + 1, level - 1
