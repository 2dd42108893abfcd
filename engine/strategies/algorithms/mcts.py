"""Monte Carlo tree search as a strategy: its settings, its clock, and its tree from move to move.

The algorithm itself is in `kernels.mcts`.
"""

import math
import time
from collections.abc import Sequence
from random import Random
from typing import Any, Generic, cast

from plywise.engine.jit import new_array
from plywise.engine.strategies.algorithms.deepening import time_allowed
from plywise.engine.strategies.algorithms.mcts_tree import (
    NodeView,
    drop_half,
    find_node,
    move_root,
)
from plywise.engine.strategies.algorithms.playouts import Playouts, resolve_playouts
from plywise.engine.strategies.binding import CompiledBinding, bind
from plywise.engine.strategies.game import Action, Evaluation, Game, State, require
from plywise.engine.strategies.kernels import mcts
from plywise.engine.strategies.kernels.tree import NONE, Edge, Tree, TreeNode

CHECK_INTERVAL = 32  # the fewest iterations between looks at whether the choice is already made
CHECK_GROWTH = 1.25
BATCH_SECONDS = 0.02  # the longest between looks at the clock
DECIDED_VISITS = 300  # the least evidence on which a game counts as decided
MOST_NODES, MOST_EDGES = 1_000_000, 3_000_000  # 180 MB, taken only as it is used
CACHED_STATES = 50_000


class TreeSearch(Generic[State, Action]):
    """Settings:

    iterations, seconds  limits per move
    exploration          UCB1's constant, for utilities from -1 to 1
    playouts             light, heavy, or none to value leaves by the evaluation
    prior                how many visits the evaluation of a new node's actions counts for
    rave                 the most visits that an action's results later in playouts count for
    decided              move at once when the mean result is this far from a draw
    max_nodes            the size at which the least visited half of the tree is dropped
    """

    def __init__(
        self,
        game: Game[State, Action],
        rng: Random,
        evaluation: Evaluation[State] | None = None,
        *,
        iterations: int | None = None,
        seconds: float | None = None,
        exploration: float = 1.4,
        playouts: Playouts | None = None,
        prior: float = 0.0,
        rave: float = 0.0,
        decided: float = 1.0,
        max_nodes: int = MOST_NODES,
    ) -> None:
        require(iterations is None or iterations >= 1, "iterations must be at least 1")
        require(
            min(exploration, prior, rave) >= 0, "exploration, prior and rave cannot be negative"
        )
        require(0 < decided <= 1, "decided must be more than 0 and at most 1")
        require(2 <= max_nodes <= MOST_NODES, f"max_nodes must be from 2 to {MOST_NODES:,}")
        can_estimate = game.provides("evaluate") or game.provides("estimate_actions")
        require(
            not prior or can_estimate or evaluation is not None,
            "this game has no evaluation to start nodes from; prior=0 would work",
        )
        self.game, self.decided = game, decided
        self.iterations = iterations or math.inf
        self.seconds = time_allowed(seconds, iterations)
        kind = (playouts or "none") if evaluation else playouts
        require(
            not evaluation or kind == "none" or prior > 0,
            f"with playouts={kind}, learned and classes serve only as a prior; "
            "prior=10 or playouts=none would work",
        )
        if not (evaluation and kind == "none"):
            kind = resolve_playouts(game, kind)
        self._binding = binding = bind(game, evaluation, rng, CACHED_STATES)
        require(
            not rave or (game.provides("simulate") and isinstance(binding, CompiledBinding)),
            "this game's playouts do not report their actions; rave=0 would work",
        )
        self._run = self._entry()
        self._boards = binding.new_boards(mcts.SPARE + 1)
        self.tree = tree = binding.new(Tree)
        tree.exploration, tree.prior, tree.rave = exploration, prior, rave
        tree.has_playouts, tree.is_heavy = kind != "none", kind == "heavy"
        tree.nodes = new_array(TreeNode, max_nodes)
        tree.edges = new_array(Edge, MOST_EDGES)

    def _entry(self) -> Any:
        return self._binding.entry(mcts, "run_iterations")

    def choose(self, state: State) -> Action:
        root = self.search(state)
        return root.actions[root.ranking()[0]]

    def search(self, state: State) -> NodeView[Action]:
        """Search within the limits, but no longer than the choice is in doubt."""
        start, done, batch, next_check = time.perf_counter(), 0, 1.0, CHECK_INTERVAL
        root = self.set_root(state)
        planted = time.perf_counter()
        while root.proof is None and len(root.actions) > 1:
            done += self.iterate(int(min(batch, next_check - done, self.iterations - done)))
            now = time.perf_counter()
            spent = max(done / self.iterations, (now - start) / self.seconds)
            if spent >= 1:
                break
            if done >= next_check:
                if self.is_settled(root, done / spent - done):
                    break
                next_check = max(done + CHECK_INTERVAL, int(done * CHECK_GROWTH))
            pause = min(BATCH_SECONDS, (start + self.seconds - now) / 2)
            batch = max(min(done * pause / (now - planted), 4 * done), 1)
        return root

    def set_root(self, state: State, actions: Sequence[Action] | None = None) -> NodeView[Action]:
        """Make `state` the root, limited to `actions` or else with what is known of it already."""
        tree, binding = self.tree, self._binding
        key = binding.load_state(state, self._boards)
        if known := None if actions else find_node(tree, key):
            move_root(tree, known)
        else:
            self.forget()
            tree.given_moves = len(actions or ())
            if actions:
                cast(Any, binding.scratch.moves)[: len(actions)] = binding.moves_of(state, actions)
            self._run(tree, self._boards, binding.scratch, 0)
            require(tree.node_count > 0, f"a state may have at most {MOST_EDGES:,} actions")
        return self.root

    def forget(self) -> None:
        tree = self.tree
        tree.node_count = tree.edge_count = tree.outcome_count = 0
        tree.is_full = False

    def iterate(self, count: int = 1, first: int | None = None) -> int:
        """Run up to `count` iterations, through the root's action `first` if given: how many."""
        tree = self.tree
        if tree.is_full:
            drop_half(tree)
        tree.first_edge = NONE if first is None else first
        return int(self._run(tree, self._boards, self._binding.scratch, count))

    def latest_iteration(self) -> tuple[list[int], list[float]]:
        """The index of each action on its path, and the utilities that were backpropagated."""
        tree, utilities = self.tree, self._binding.scratch.utilities
        firsts = (tree.nodes[tree.path_nodes[level]].first for level in range(tree.depth))
        path = [tree.path_edges[level] - first for level, first in enumerate(firsts)]
        return path, [utilities[player] for player in range(self.game.players)]

    @property
    def root(self) -> NodeView[Action]:
        return NodeView(self.tree, self.game.players, self._binding.action_of)

    def is_settled(self, root: NodeView[Action], iterations_left: float) -> bool:
        """Whether the best action cannot be overtaken, or the game is as good as over."""
        second, most = sorted(root.counts)[-2:]
        if most - second <= iterations_left and self.decided == 1:
            return False
        best = root.ranking()[0]
        if root.counts[best] - second > iterations_left:
            return True
        is_won = root.visits >= DECIDED_VISITS and root.mean(best) > self.decided
        return is_won or self.is_lost(root)

    def is_lost(self, root: NodeView[Action]) -> bool:
        """Where nothing helps, visits spread too thinly for any one action's mean to say so."""
        return root.visits >= DECIDED_VISITS and root.average() < -self.decided
