"""Monte Carlo tree search: grow a tree towards the moves whose playouts end best.

Each iteration selects a path by UCB1, adds a node, simulates a game from there, and records the
result along the path. Every node keeps score for its own player, so any number can play.
"""

from __future__ import annotations

import math

from plywise.engine.jit import Array, entry, inline, kernel
from plywise.engine.strategies.game import CHANCE, LOSS, WIN
from plywise.engine.strategies.kernels import rules
from plywise.engine.strategies.kernels.scratch import Pad
from plywise.engine.strategies.kernels.tree import (
    LONGEST_PATH,
    MOST_ENDINGS,
    NONE,
    Edge,
    Tree,
    TreeNode,
)

ROOT, WALKER, SPARE = 0, 1, 2  # boards
UNTRIED = math.inf
PLY_WORTH = 1e-6  # of proven moves, prefer a quick win and a slow loss


@entry
def grow(tree: Tree, boards: Array[rules.Board], pad: Pad, iterations: int) -> int:
    """Returns how many iterations ran: fewer, once the root is proven or the tree is full."""
    board = boards[WALKER]
    if tree.node_count == 0:
        add_node(tree, boards[ROOT], boards[SPARE], pad, NONE)
    for done in range(iterations):
        rules.copy(board, boards[ROOT])
        descend(tree, board, pad)
        explore(tree, board, boards[SPARE], pad)
        back_up(tree, pad)
        if tree.is_full or tree.nodes[0].proof != NONE:
            return done + 1
    return iterations


@inline
def descend(tree: Tree, board: rules.Board, pad: Pad) -> None:
    """Play the selected moves on the board, until one leaves the tree or is proven."""
    nodes, edges = tree.nodes, tree.edges
    at, tree.depth = 0, 0
    while at != NONE:
        node = nodes[at]
        if at == 0 and tree.first_edge != NONE:
            way = tree.first_edge
        elif node.player == CHANCE:
            move, way = rules.random_move(board, pad), node.first
            while edges[way].move != move:
                way += 1
        else:
            way = select(edges, node, tree.exploration)
        tree.path_nodes[tree.depth] = at
        tree.path_edges[tree.depth] = way
        tree.depth += 1
        edge = edges[way]
        rules.play(board, edge.move)
        at = edge.child if edge.ending == NONE else NONE


@inline
def select(edges: Array[Edge], node: TreeNode, exploration: float) -> int:
    urge = exploration * math.sqrt(math.log(node.visits + 1.0))
    best, highest = node.first, -UNTRIED
    for way in range(node.first, node.first + node.count):
        edge = edges[way]
        bound = edge.worth + urge * edge.doubt
        if bound > highest:
            best, highest = way, bound
    return best


@inline
def explore(tree: Tree, board: rules.Board, spare: rules.Board, pad: Pad) -> None:
    """Value the path's last move in `pad.utilities`, and give it a node on its second visit."""
    at, way = tree.path_nodes[tree.depth - 1], tree.path_edges[tree.depth - 1]
    edge = tree.edges[way]
    if edge.ending != NONE:
        for player in range(pad.players):
            pad.utilities[player] = tree.endings[edge.ending + player]
    elif rules.is_over(board):
        for player in range(pad.players):
            pad.utilities[player] = rules.utility(board, player)
        prove_path(tree, ending_of(tree, pad))
    else:
        if edge.visits > 0 and tree.depth < LONGEST_PATH:
            edge.child = add_node(tree, board, spare, pad, at)
        if tree.has_playouts:
            rules.simulate(board, pad, tree.is_heavy)
        else:
            rules.guess_all(board, pad)


@kernel
def add_node(tree: Tree, board: rules.Board, spare: rules.Board, pad: Pad, parent: int) -> int:
    """The new node, or NONE if there is no room."""
    player, edges = rules.mover(board), tree.edges
    if parent == NONE and tree.given_moves > 0:
        count = tree.given_moves
    elif player == CHANCE:
        count = rules.list_moves(board, pad.moves)
    else:
        count = rules.promising_moves(board, pad.moves)
    if tree.node_count == len(tree.nodes) or tree.edge_count + count > len(edges):
        tree.is_full = True
        return NONE
    has_prior = tree.prior > 0 and player != CHANCE
    if has_prior:
        rules.estimate_moves(board, spare, pad, count)
    elif player != CHANCE:
        rules.shuffle(board, pad, pad.moves, count)
    node = tree.nodes[tree.node_count]
    node.key = rules.key_of(board)
    node.first = tree.edge_count
    node.count = node.unproven = count
    node.proof = NONE
    node.visits = 0
    node.total = 0.0
    node.parent = parent
    node.player = player
    for index in range(count):
        edge = edges[tree.edge_count + index]
        edge.move = pad.moves[index]
        edge.child = edge.ending = NONE
        edge.visits = 0
        edge.credit_count = edge.credit_total = edge.total = edge.doubt = 0.0
        edge.worth = UNTRIED
        if has_prior:
            edge.worth = pad.estimates[index]
            edge.total = pad.estimates[index] * tree.prior
            edge.doubt = 1 / math.sqrt(tree.prior)
    tree.edge_count += count
    tree.node_count += 1
    return tree.node_count - 1


@inline
def back_up(tree: Tree, pad: Pad) -> None:
    nodes, edges = tree.nodes, tree.edges
    for step in range(tree.depth):
        level = tree.depth - 1 - step
        node, edge = nodes[tree.path_nodes[level]], edges[tree.path_edges[level]]
        node.visits += 1
        edge.visits += 1
        if node.player != CHANCE:
            count = edge.visits + tree.prior
            node.total += pad.utilities[node.player]
            edge.total += pad.utilities[node.player]
            edge.doubt = 1 / math.sqrt(count)
            if edge.worth != -UNTRIED:
                edge.worth = edge.total / count
            if tree.rave > 0:
                share_credit(tree, node, edge.move, pad)


@kernel
def share_credit(tree: Tree, node: TreeNode, move: int, pad: Pad) -> None:
    """RAVE: a move that did well later on is taken to be good now, until it has been tried."""
    counts, totals = pad.credit[node.player][0], pad.credit[node.player][1]
    rival = pad.credit[1 - node.player]
    rival[0][move] = rival[1][move] = 0.0
    counts[move] = 1.0
    totals[move] = pad.utilities[node.player]
    for way in range(node.first, node.first + node.count):
        edge = tree.edges[way]
        edge.credit_count += counts[edge.move]
        edge.credit_total += totals[edge.move]
        if abs(edge.worth) != UNTRIED:
            weight = tree.rave / (tree.rave + edge.credit_count)
            count = edge.visits + tree.prior + weight * edge.credit_count
            edge.worth = (edge.total + weight * edge.credit_total) / count


@inline
def ending_of(tree: Tree, pad: Pad) -> int:
    """Where `pad.utilities` start in `tree.endings`, to which they are added if there is room."""
    start, same = 0, 0
    while start < tree.ending_count:
        if tree.endings[start + same] != pad.utilities[same]:
            start, same = start + pad.players, 0
        elif same + 1 == pad.players:
            return start
        else:
            same += 1
    if start + pad.players > MOST_ENDINGS:
        return NONE
    for player in range(pad.players):
        tree.endings[start + player] = pad.utilities[player]
    tree.ending_count += pad.players
    return start


@kernel
def prove_path(tree: Tree, ending: int) -> None:
    """The path's last move has this ending. One win, or all its moves proven, prove a node too."""
    edges, level, plies = tree.edges, tree.depth - 1, 1
    while level >= 0 and ending != NONE:
        node, edge = tree.nodes[tree.path_nodes[level]], edges[tree.path_edges[level]]
        edge.ending = ending
        edge.plies = plies
        node.unproven -= 1
        if node.player == CHANCE:
            return
        utility = tree.endings[ending + node.player]
        if utility == LOSS:
            edge.worth = -UNTRIED
        if utility != WIN and node.unproven > 0:
            return
        highest = -UNTRIED
        for way in range(node.first, node.first + node.count):
            if edges[way].ending != NONE:
                utility = tree.endings[edges[way].ending + node.player]
                merit = utility - int(utility) * edges[way].plies * PLY_WORTH
                if merit > highest:
                    node.proof, highest = way, merit
        ending, plies, level = edges[node.proof].ending, edges[node.proof].plies + 1, level - 1
