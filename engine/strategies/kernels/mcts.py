"""Monte Carlo tree search: grow a tree towards the moves whose playouts end best.

Each iteration selects a path by UCB1 (which makes this UCT), expands a node, simulates a game from
there (a playout, or rollout), and backpropagates the result along the path. Every node keeps score
for its own player, so any number can play.
"""

from __future__ import annotations

import math

from plywise.engine.jit import Array, entry, inline, kernel
from plywise.engine.strategies.game import CHANCE
from plywise.engine.strategies.kernels import rules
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

ROOT, CURRENT, SPARE = 0, 1, 2  # boards


@entry
def run_iterations(
    tree: Tree, boards: Array[rules.Board], scratch: GameScratch, iterations: int
) -> int:
    """Returns how many iterations ran: fewer, once the root is proven or the tree is full."""
    board = boards[CURRENT]
    if tree.node_count == 0:
        expand(tree, boards[ROOT], boards[SPARE], scratch, NONE)
    for done in range(iterations):
        rules.copy(board, boards[ROOT])
        select_path(tree, board, scratch)
        expand_and_simulate(tree, board, boards[SPARE], scratch)
        backpropagate(tree, scratch)
        if tree.is_full or tree.nodes[0].proof != NONE:
            return done + 1
    return iterations


@inline
def select_path(tree: Tree, board: rules.Board, scratch: GameScratch) -> None:
    """Play the selected moves on the board, until one leaves the tree or is proven."""
    nodes, edges = tree.nodes, tree.edges
    at, tree.depth = 0, 0
    while at != NONE:
        node = nodes[at]
        if at == 0 and tree.first_edge != NONE:
            slot = tree.first_edge
        elif node.player == CHANCE:
            move, slot = rules.random_move(board, scratch), node.first
            while edges[slot].move != move:
                slot += 1
        else:
            slot = select_by_ucb(edges, node, tree.exploration)
        tree.path_nodes[tree.depth] = at
        tree.path_edges[tree.depth] = slot
        tree.depth += 1
        edge = edges[slot]
        rules.play(board, edge.move)
        at = edge.child if edge.outcome == NONE else NONE


@inline
def select_by_ucb(edges: Array[Edge], node: TreeNode, exploration: float) -> int:
    return highest_bound(edges, node, exploration * math.sqrt(math.log(node.visits + 1.0)))


@inline
def expand_and_simulate(
    tree: Tree, board: rules.Board, spare: rules.Board, scratch: GameScratch
) -> None:
    """Value the path's last move in `scratch.utilities`, and give it a node on its second visit."""
    at, slot = tree.path_nodes[tree.depth - 1], tree.path_edges[tree.depth - 1]
    edge = tree.edges[slot]
    if edge.outcome != NONE:
        for player in range(scratch.players):
            scratch.utilities[player] = tree.outcomes[edge.outcome + player]
    elif rules.is_over(board):
        for player in range(scratch.players):
            scratch.utilities[player] = rules.utility(board, player)
        prove_path(tree, outcome_of(tree, scratch))
    else:
        if edge.visits > 0 and tree.depth < LONGEST_PATH:
            edge.child = expand(tree, board, spare, scratch, at)
        if tree.has_playouts:
            rules.simulate(board, scratch, tree.is_heavy)
        else:
            rules.leaf_values(board, scratch)


@kernel
def expand(
    tree: Tree, board: rules.Board, spare: rules.Board, scratch: GameScratch, parent: int
) -> int:
    """The new node, or NONE if there is no room."""
    player, edges = rules.mover(board), tree.edges
    if parent == NONE and tree.given_moves > 0:
        count = tree.given_moves
    elif player == CHANCE:
        count = rules.list_moves(board, scratch.moves)
    else:
        count = rules.promising_moves(board, scratch.moves)
    has_prior = tree.prior > 0 and player != CHANCE
    if has_prior:
        rules.estimate_moves(board, spare, scratch, count)
    elif player != CHANCE:
        rules.shuffle(board, scratch, scratch.moves, count)
    first = tree.edge_count
    at = add_node(tree, scratch.moves, count, player, rules.key_of(board), parent)
    if has_prior and at != NONE:
        for index in range(count):
            edge = edges[first + index]
            edge.mean = scratch.estimates[index]
            edge.total = scratch.estimates[index] * tree.prior
            edge.uncertainty = 1 / math.sqrt(tree.prior)
    return at


@inline
def backpropagate(tree: Tree, scratch: GameScratch) -> None:
    nodes, edges = tree.nodes, tree.edges
    for step in range(tree.depth):
        level = tree.depth - 1 - step
        node, edge = nodes[tree.path_nodes[level]], edges[tree.path_edges[level]]
        node.visits += 1
        edge.visits += 1
        if node.player != CHANCE:
            count = edge.visits + tree.prior
            node.total += scratch.utilities[node.player]
            edge.total += scratch.utilities[node.player]
            edge.uncertainty = 1 / math.sqrt(count)
            if edge.mean != -UNTRIED:
                edge.mean = edge.total / count
            if tree.rave > 0:
                update_rave(tree, node, edge.move, scratch)


@kernel
def update_rave(tree: Tree, node: TreeNode, move: int, scratch: GameScratch) -> None:
    """RAVE: a move that did well later on is taken to be good now, until it has been tried."""
    counts, totals = scratch.amaf[node.player][0], scratch.amaf[node.player][1]
    rival = scratch.amaf[1 - node.player]
    rival[0][move] = rival[1][move] = 0.0
    counts[move] = 1.0
    totals[move] = scratch.utilities[node.player]
    for slot in range(node.first, node.first + node.count):
        edge = tree.edges[slot]
        edge.amaf_visits += counts[edge.move]
        edge.amaf_total += totals[edge.move]
        if abs(edge.mean) != UNTRIED:
            weight = tree.rave / (tree.rave + edge.amaf_visits)
            count = edge.visits + tree.prior + weight * edge.amaf_visits
            edge.mean = (edge.total + weight * edge.amaf_total) / count
