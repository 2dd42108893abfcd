"""PUCT, the tree search of AlphaZero: a network values each new node, and says which moves to try.

The tree and its proofs are those of `mcts`. There are no playouts, and a move is selected by

    mean + exploration × policy × √(the node's visits + 1) / (1 + the move's visits)
"""

from __future__ import annotations

import math

from plywise.engine.jit import Array, entry, inline, kernel
from plywise.engine.strategies.game import CHANCE, DRAW
from plywise.engine.strategies.kernels import rules
from plywise.engine.strategies.kernels.mcts import CURRENT, ROOT
from plywise.engine.strategies.kernels.network import POLICY, VALUE, Layers, forward
from plywise.engine.strategies.kernels.proofs import outcome_of, prove_path
from plywise.engine.strategies.kernels.scratch import GameScratch
from plywise.engine.strategies.kernels.tree import (
    LONGEST_PATH,
    NONE,
    UNTRIED,
    Edge,
    Tree,
    TreeNode,
    add_node,
    highest_bound,
)

FIRST_PLAY_REDUCTION = 0.1  # an untried move counts as this much worse than its node


@entry
def run_iterations(
    layers: Layers, tree: Tree, boards: Array[rules.Board], scratch: GameScratch, iterations: int
) -> int:
    """Returns how many iterations ran: fewer, once the root is proven or the tree is full."""
    board = boards[CURRENT]
    if tree.node_count == 0:
        expand(layers, tree, boards[ROOT], scratch, NONE)
    for done in range(iterations):
        rules.copy(board, boards[ROOT])
        descend(layers, tree, board, scratch)
        backpropagate(tree, scratch)
        if tree.is_full or tree.nodes[0].proof != NONE:
            return done + 1
    return iterations


@inline
def descend(layers: Layers, tree: Tree, board: rules.Board, scratch: GameScratch) -> None:
    """Play the selected moves as far as a new node or a result, valued in `scratch.utilities`."""
    edges, at, tree.depth = tree.edges, 0, 0
    while at != NONE:
        node = tree.nodes[at]
        if at == 0 and tree.first_edge != NONE:
            slot = tree.first_edge
        elif node.player == CHANCE:
            move, slot = rules.random_move(board, scratch), node.first
            while edges[slot].move != move:
                slot += 1
        else:
            slot = select_by_puct(edges, node, tree.exploration)
        tree.path_nodes[tree.depth], tree.path_edges[tree.depth] = at, slot
        tree.depth += 1
        edge = edges[slot]
        rules.play(board, edge.move)
        if edge.outcome != NONE:
            scratch.utilities[0] = tree.outcomes[edge.outcome]
            scratch.utilities[1] = tree.outcomes[edge.outcome + 1]
            return
        if rules.is_over(board):
            scratch.utilities[0] = rules.utility(board, 0)
            scratch.utilities[1] = rules.utility(board, 1)
            prove_path(tree, outcome_of(tree, scratch))
            return
        if edge.child == NONE:
            scratch.utilities[0] = scratch.utilities[1] = DRAW
            if tree.depth < LONGEST_PATH:
                edge.child = expand(layers, tree, board, scratch, at)
            if rules.mover(board) != CHANCE:  # the network knows only players' turns
                return
        at = edge.child


@inline
def select_by_puct(edges: Array[Edge], node: TreeNode, exploration: float) -> int:
    return highest_bound(edges, node, exploration * math.sqrt(node.visits + 1.0))


@kernel
def expand(
    layers: Layers, tree: Tree, board: rules.Board, scratch: GameScratch, parent: int
) -> int:
    """The new node, or NONE if there is no room. Its value goes to `scratch.utilities`."""
    player, value = rules.mover(board), DRAW
    if player != CHANCE:
        rules.list_planes(board, scratch, layers.inputs)
        forward(layers)
        value = math.tanh(layers.outputs[VALUE])
        scratch.utilities[player], scratch.utilities[1 - player] = value, -value
    if parent == NONE and tree.given_moves > 0:
        count = tree.given_moves
    elif player == CHANCE:
        count = rules.list_moves(board, scratch.moves)
    else:
        count = rules.promising_moves(board, scratch.moves)
    at = add_node(tree, scratch.moves, count, player, rules.key_of(board), parent)
    if at != NONE and player != CHANCE:
        set_policy(layers, tree.edges, tree.nodes[at], board, value - FIRST_PLAY_REDUCTION)
    return at


@inline
def set_policy(
    layers: Layers, edges: Array[Edge], node: TreeNode, board: rules.Board, first_mean: float
) -> None:
    """The softmax of the logits of the node's moves."""
    outputs, highest, total = layers.outputs, -UNTRIED, 0.0
    for slot in range(node.first, node.first + node.count):
        edges[slot].policy = outputs[POLICY + rules.policy_index(board, edges[slot].move)]
        highest = max(highest, edges[slot].policy)
    for slot in range(node.first, node.first + node.count):
        edges[slot].policy = math.exp(edges[slot].policy - highest)
        total += edges[slot].policy
    for slot in range(node.first, node.first + node.count):
        edge = edges[slot]
        edge.policy /= total
        edge.mean, edge.uncertainty = first_mean, edge.policy


@inline
def backpropagate(tree: Tree, scratch: GameScratch) -> None:
    for level in range(tree.depth):
        node, edge = tree.nodes[tree.path_nodes[level]], tree.edges[tree.path_edges[level]]
        node.visits += 1
        edge.visits += 1
        if node.player != CHANCE:
            node.total += scratch.utilities[node.player]
            edge.total += scratch.utilities[node.player]
            edge.uncertainty = edge.policy / (1 + edge.visits)
            if edge.outcome == NONE:
                edge.mean = edge.total / edge.visits
            elif edge.mean != -UNTRIED:
                edge.mean = tree.outcomes[edge.outcome + node.player]
