"""Flat Monte Carlo, tree search, and Go's compiled playouts."""

from random import Random

import pytest

from plywise.engine.games.boards import holds, members, point_set
from plywise.engine.games.catalogue import load_game
from plywise.engine.games.go.game import PASS
from plywise.engine.games.go.playouts import board as go_board
from plywise.engine.games.random_tree import RandomTree
from plywise.engine.strategies.algorithms.retrograde import Solution
from plywise.engine.strategies.catalogue import make_strategy
from plywise.engine.strategies.game import CHANCE
from plywise.engine.strategies.matches import action_names, mean_score, state_after

from support.games import in_python


def choice(game_spec, strategy_spec, moves):
    game = load_game(game_spec)
    state = state_after(game, moves)
    return game.action_name(state, make_strategy(game, strategy_spec, Random(1)).choose(state))


@pytest.mark.parametrize(
    "strategy",
    [
        "flat,depth=2,simulations=3,playouts=light",
        "flat,simulations=20",
        "mcts,iterations=500,playouts=light",
        "mcts,iterations=300,prior=5,exploration=0.5",
        "mcts,iterations=300,playouts=none",
        "mcts,iterations=500,max_nodes=20",
    ],
)
def test_a_threat_is_blocked(strategy):
    assert choice("tictactoe", strategy, "a1 b2 a2") == "a3"


BOTH_WAYS = pytest.mark.parametrize(
    "way", [lambda game: game, in_python], ids=["compiled", "python"]
)


@BOTH_WAYS
def test_tree_search_proves_what_retrograde_analysis_knows(way):
    game = way(load_game("tictactoe"))
    start = state_after(game, "a1 a2")
    solution = Solution(game, start)
    unfinished = [state for state in solution.outcomes if not game.is_terminal(state)]
    search = make_strategy(game, "mcts,playouts=light", Random(1))
    for state in [start, *Random(1).sample(unfinished, 30)]:
        root = search.set_root(state)
        while root.proof is None:
            search.iterate()
        assert root.proof.utilities == solution.outcomes[state].utilities
        line = root.line(root.ranking()[0])
        assert len(line) == root.proof.plies
        for action in line:
            state = game.result(state, action)
        assert game.utilities(state) == root.proof.utilities


def grown(game, spec, iterations, state=None):
    search = make_strategy(game, spec, Random(1))
    root = search.set_root(state or game.initial_state())
    while root.visits < iterations:
        search.iterate(iterations - root.visits)
    return search, root


def check_tree(game, node, state):
    """Returns how many nodes there are, each of which must fit the state that leads to it."""
    assert sorted(node.actions) == sorted(game.promising_actions(state))
    assert sum(node.counts) == node.visits
    children = ((node.child(index), action) for index, action in enumerate(node.actions))
    return 1 + sum(check_tree(game, each, game.result(state, a)) for each, a in children if each)


@BOTH_WAYS
def test_the_tree_stays_within_its_size_and_forgets_no_visits(way):
    game = way(load_game("connect4"))
    search, root = grown(game, "mcts,max_nodes=30,playouts=none", 600)
    assert 10 < check_tree(game, root, game.initial_state()) == search.tree.node_count <= 30
    assert sum(root.counts) == 600


def test_a_larger_constant_spreads_the_visits():
    game = load_game("connect4")
    narrow, wide = (grown(game, f"mcts,exploration={c},playouts=none", 200)[1] for c in (0.05, 50))
    assert max(wide.counts) <= 30 < 60 < max(narrow.counts)


@BOTH_WAYS
def test_new_nodes_start_from_the_evaluation(way):
    game = way(load_game("connect4"))
    _, root = grown(game, "mcts,prior=4", 0)
    expected = [game.evaluate(game.result(game.initial_state(), a))[0] for a in root.actions]
    assert [root.mean(index) for index in range(7)] == pytest.approx(expected)


@BOTH_WAYS
def test_the_tree_is_kept_for_the_next_move(way):
    game = way(load_game("connect4"))
    search, root = grown(game, "mcts,playouts=none", 600)
    state = game.initial_state()
    for _ in range(2):
        best = root.ranking()[0]
        state, root = game.result(state, root.actions[best]), root.child(best)
    counts, size = root.counts, check_tree(game, root, state)
    root = search.set_root(state)
    assert (root.counts, search.tree.node_count) == (counts, size)
    assert check_tree(game, root, state) == size > 1


def test_chance_nodes_follow_the_probabilities():
    class Loaded(RandomTree):
        def to_move(self, state):
            return 0 if state else CHANCE

        def probabilities(self, state):
            return [0.5, 0.5, 0, 0, 0]

    _, root = grown(Loaded(depth=100), "mcts,playouts=none", 200)
    assert min(root.counts[:2]) > 75
    assert not any(root.counts[2:])


@pytest.mark.parametrize(
    ("spec", "strategy", "games", "wins"),
    [
        ("connect4-3p", "mcts,iterations=300", 9, 8),
        ("einstein", "expectiminimax,depth=1", 40, 28),
        ("go,size=5,komi=0.5", "mcts,iterations=60", 4, 4),
    ],
)
def test_random_play_is_beaten(spec, strategy, games, wins):
    game = load_game(spec)
    first, others = (make_strategy(game, name, Random(1)) for name in (strategy, "random"))
    assert mean_score(game, first, others, games, 0) >= wins / games


@pytest.mark.parametrize(("size", "heavy"), [(2, True), (5, False), (9, True), (19, True)])
def test_a_playout_ends_on_a_board_whose_chains_and_liberties_are_right(size, heavy):
    game, rng = load_game(f"go,size={size}"), Random(size)
    board = game.space.board

    def beside(points):
        return (points << 1 | points >> 1 | points << size + 1 | points >> size + 1) & game.board

    for _ in range(5):
        game.simulate(game.initial_state(), rng, heavy)
        sides = [point_set(p for p in members(game.board) if board.color[p] == c) for c in (0, 1)]
        empty = game.board & ~sum(sides)
        assert sorted(board.empties[: board.empty_count]) == members(empty)
        for stones in sides:
            while chain := stones & -stones:
                while (grown := chain | beside(chain) & stones) != chain:
                    chain = grown
                (head,) = {board.head[stone] for stone in members(chain)}
                assert board.stones[head] == chain.bit_count()
                assert board.liberties[head] == (beside(chain) & empty).bit_count() > 0
                stones ^= chain


def test_the_compiled_board_is_set_up_as_the_position_stands():
    game = load_game("go,size=5")
    state = state_after(game, "B3 C3 A2 D2 B1 C1 C2 B2")
    board = game.board_of(state).board
    assert game.action_name(state, board.ko) == "C2"
    for point in members(game.board):
        expected = [p for p in (0, 1) if holds(state.stones[p], point)] or [go_board.EMPTY]
        assert [board.color[point]] == expected


def test_go_passes_when_that_wins_and_not_when_it_loses():
    walls = "C1 D1 C2 D2 C3 D3 C4 D4 C5 D5"
    assert choice("go,size=5,komi=0.5", "mcts,iterations=200", f"{walls} B3 pass") == "pass"
    assert choice("go,size=5,komi=0.5", "mcts,iterations=200", f"{walls} B3 A1 B4 pass") != "pass"


def test_go_does_not_search_filling_its_own_eyes():
    game = load_game("go,size=3")
    state = state_after(game, "A2 pass B2 pass B1 pass B3 pass C2")._replace(player=0)
    assert len(action_names(game, state)) == 5
    assert game.promising_actions(state) == [PASS]
