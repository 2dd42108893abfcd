"""Monte Carlo tree search: grow a tree towards the actions whose playouts end best.

Each iteration selects a path by UCB1, adds a node, simulates a game from there, and records the
result along the path. Every node keeps score for its own player, so any number can play.
"""

import math
import time
from collections.abc import Sequence
from random import Random
from typing import Generic, cast

import numpy as np

from plywise.engine.strategies.deepening import time_allowed
from plywise.engine.strategies.game import CHANCE, LOSS, Action, Game, Simulation, State, require
from plywise.engine.strategies.playouts import Playouts, resolve_playouts
from plywise.engine.strategies.tree import Numbers, Proof, TreeNode

CHECK_INTERVAL = 32  # iterations between looks at whether the choice is already made
DECIDED_VISITS = 300  # the least evidence on which a game counts as decided
REUSE_PLIES = 4  # how far below the last root the next one is looked for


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
        *,
        iterations: int | None = None,
        seconds: float | None = None,
        exploration: float = 1.4,
        playouts: Playouts | None = None,
        prior: float = 0.0,
        rave: float = 0.0,
        decided: float = 1.0,
        max_nodes: int = 100_000,
    ) -> None:
        require(iterations is None or iterations >= 1, "iterations must be at least 1")
        require(
            min(exploration, prior, rave) >= 0, "exploration, prior and rave cannot be negative"
        )
        require(0 < decided <= 1, "decided must be more than 0 and at most 1")
        require(max_nodes >= 2, "max_nodes must be at least 2")
        require(
            not prior or game.provides("evaluate") or game.provides("estimate_actions"),
            "this game has no evaluation to start nodes from; prior=0 would work",
        )
        require(
            not rave or game.provides("simulate"),
            "this game's playouts do not report their actions; rave=0 would work",
        )
        self.game, self.rng = game, rng
        self.iterations = iterations or math.inf
        self.seconds = time_allowed(seconds, iterations)
        self.exploration, self.prior, self.rave = exploration, prior, rave
        self.playouts = resolve_playouts(game, playouts)
        self.decided, self.max_nodes = decided, max_nodes
        self.root: TreeNode[State, Action] | None = None
        self.size = 0

    def choose(self, state: State) -> Action:
        root = self.think(state)
        return root.actions[root.ranking()[0]]

    def think(self, state: State) -> TreeNode[State, Action]:
        """Search within the limits, but no longer than the choice is in doubt."""
        root = self.plant(state)
        start, done = time.monotonic(), 0
        while root.proof is None and len(root.actions) > 1:
            self.iterate(root)
            done += 1
            spent = max(done / self.iterations, (time.monotonic() - start) / self.seconds)
            if spent >= 1:
                break
            if spent and done % CHECK_INTERVAL == 0 and self.is_settled(root, done / spent - done):
                break
        return root

    def plant(
        self, state: State, actions: Sequence[Action] | None = None
    ) -> TreeNode[State, Action]:
        """Make `state` the root, limited to `actions` or else with what is known of it already."""
        known = None if actions else self._find(state)
        self.root = known or self._new_node(state, actions)
        self.size = sum(1 for _ in self.root.walk())
        return self.root

    def iterate(self, root: TreeNode[State, Action], first: int | None = None) -> int:
        """Run one iteration, through the root's action `first` if given. Returns its depth."""
        if self.size >= self.max_nodes:
            self._prune(root)
        node, index = root, self._select(root) if first is None else first
        path = [(node, index)]
        while index in node.children and index not in node.proofs:
            node = node.children[index]
            index = self._select(node)
            path.append((node, index))
        self._back_up(path, self._explore(node, index))
        return len(path)

    def is_settled(self, root: TreeNode[State, Action], iterations_left: float) -> bool:
        """Whether the best action cannot be overtaken, or the game is as good as over."""
        best, second = root.ranking()[:2]
        if root.counts[best] - root.counts[second] > iterations_left:
            return True
        is_won = root.visits >= DECIDED_VISITS and root.mean(best) > self.decided
        return is_won or self.is_lost(root)

    def is_lost(self, root: TreeNode[State, Action]) -> bool:
        """Where nothing helps, visits spread too thinly for any one action's mean to say so."""
        return root.visits >= DECIDED_VISITS and root.average() < -self.decided

    def _select(self, node: TreeNode[State, Action]) -> int:
        if node.player == CHANCE:
            indices = range(len(node.actions))
            return self.rng.choices(indices, self.game.probabilities(node.state))[0]
        if not node.prior and node.visits < len(node.actions):
            return int(node.counts.argmin())  # everything is tried once
        scores = self._means(node)
        if self.exploration:
            scores += self.exploration * np.sqrt(math.log(node.visits + 1) / node.counts)
        for index, proof in node.proofs.items():
            if proof.utilities[node.player] == LOSS:
                scores[index] = -math.inf
        return int(scores.argmax())

    def _means(self, node: TreeNode[State, Action]) -> Numbers:
        """With RAVE, an action that did well later on is taken to be good now, until tried."""
        if node.credit is None:
            return node.totals / node.counts
        counts, totals = node.credit[0], node.credit[1]
        weight = self.rave / (self.rave + counts)
        means: Numbers = (node.totals + weight * totals) / (node.counts + weight * counts)
        return means

    def _explore(self, node: TreeNode[State, Action], index: int) -> Simulation:
        """Value the action that leaves the tree, and give it a node on its second visit."""
        if index in node.proofs:
            return Simulation(node.proofs[index].utilities)
        state = self.game.result(node.state, node.actions[index])
        if self.game.is_terminal(state):
            node.prove(index, Proof(self.game.utilities(state), ()))
            return Simulation(node.proofs[index].utilities)
        if node.counts[index] > node.prior:
            node.children[index] = self._new_node(state)
            self.size += 1
        if self.playouts == "none":
            return Simulation(self.game.evaluate(state))
        return self.game.simulate(state, self.rng, self.playouts == "heavy")

    def _back_up(
        self, path: list[tuple[TreeNode[State, Action], int]], outcome: Simulation
    ) -> None:
        utilities, credit = outcome
        proof = None
        for node, index in reversed(path):
            node.record(index, utilities)
            if proof is not None:
                node.prove(index, proof)
            proof = node.proof
            if self.rave and credit is not None and node.player != CHANCE:
                key = cast(int, node.actions[index])
                credit[:, :, key] = 0
                credit[node.player, :, key] = 1, utilities[node.player]
                node.add_credit(credit[node.player])

    def _new_node(
        self, state: State, actions: Sequence[Action] | None = None
    ) -> TreeNode[State, Action]:
        game, player = self.game, self.game.to_move(state)
        if player == CHANCE:
            return TreeNode(state, player, game.actions(state))
        actions = list(actions or game.promising_actions(state))
        node = TreeNode(state, player, actions)
        if self.prior:
            node.start_from(game.estimate_actions(state, actions), self.prior)
        else:
            self.rng.shuffle(actions)
        return node

    def _find(self, state: State) -> TreeNode[State, Action] | None:
        level = [self.root] if self.root else []
        for _ in range(REUSE_PLIES):
            level = [child for node in level for child in node.children.values()]
            for node in level:
                if node.state == state:
                    return node
        return None

    def _prune(self, root: TreeNode[State, Action]) -> None:
        visits = sorted((node.visits for node in root.walk()), reverse=True)
        too_few = visits[self.max_nodes // 2]
        self.size = 0
        for node in root.walk():
            self.size += 1
            node.children = {
                i: child for i, child in node.children.items() if child.visits > too_few
            }
