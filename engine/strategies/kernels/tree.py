"""The tree that Monte Carlo tree search grows, in two arrays. Node 0 is the root.

What is known of a move is kept in its edge, so the node below can be dropped to save memory
without its parent forgetting how good the move was.
"""

import math

from plywise.engine.jit import F32, I16, I32, Array, array, inline, struct

NONE = -1
UNTRIED = math.inf
LONGEST_PATH = 512  # below that depth the tree grows no further
MOST_OUTCOMES = 1024  # distinct utilities, all players' counted; further ones prove nothing


@struct
class Edge:
    mean: F32  # UCB1's first term: infinite if untried, minus that if lost
    uncertainty: F32  # 1 / √count, which UCB1's exploration term scales
    move: int
    total: float  # of the mover's utility, with the prior's share
    visits: I32
    child: I32  # or NONE
    amaf_visits: F32  # all moves as first, for RAVE: how often the mover made this move later on
    amaf_total: F32
    policy: F32  # in PUCT, the network's probability; `uncertainty` is then this / (1 + visits)
    outcome: I16  # where its proven utilities start in `outcomes`, or NONE
    plies: I16  # until that outcome


@struct
class TreeNode:
    key: int
    total: float  # of the mover's utility over all visits, without any prior
    first: I32  # edge
    count: I32
    unproven: I32  # edges
    proof: I32  # the best edge, once that is certain; or NONE
    visits: I32
    parent: I32
    player: I32


@struct
class Tree:
    exploration: float
    prior: float
    rave: float
    has_playouts: bool
    is_heavy: bool
    given_moves: int  # how many in the scratch a new root is limited to, or 0
    first_edge: int  # the one that iterations must start with, or NONE
    node_count: int
    edge_count: int
    outcome_count: int
    is_full: bool  # a node was wanted, and there was no room
    depth: int  # of the latest iteration
    path_nodes: Array[int] = array(LONGEST_PATH)
    path_edges: Array[int] = array(LONGEST_PATH)
    outcomes: Array[float] = array(MOST_OUTCOMES)
    nodes: Array[TreeNode]
    edges: Array[Edge]


@inline
def add_node(tree: Tree, moves: Array[int], count: int, player: int, key: int, parent: int) -> int:
    """A node whose moves are all untried, or NONE if there is no room."""
    edges = tree.edges
    if tree.node_count == len(tree.nodes) or tree.edge_count + count > len(edges):
        tree.is_full = True
        return NONE
    node = tree.nodes[tree.node_count]
    node.key = key
    node.first = tree.edge_count
    node.count = node.unproven = count
    node.proof = NONE
    node.visits = 0
    node.total = 0.0
    node.parent = parent
    node.player = player
    for index in range(count):
        edge = edges[tree.edge_count + index]
        edge.move = moves[index]
        edge.child = edge.outcome = NONE
        edge.visits = 0
        edge.amaf_visits = edge.amaf_total = edge.total = edge.uncertainty = 0.0
        edge.mean = UNTRIED
    tree.edge_count += count
    tree.node_count += 1
    return tree.node_count - 1


@inline
def highest_bound(edges: Array[Edge], node: TreeNode, factor: float) -> int:
    """The slot of the node's move whose mean, plus `factor` times its uncertainty, is highest."""
    best, highest = node.first, -UNTRIED
    for slot in range(node.first, node.first + node.count):
        bound = edges[slot].mean + factor * edges[slot].uncertainty
        if bound > highest:
            best, highest = slot, bound
    return best
