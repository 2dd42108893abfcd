"""Flat Monte Carlo, tree search, and Go's compiled playouts."""

from random import Random

import pytest

from plywise.engine.games.boards import holds, members
from plywise.engine.games.catalogue import load_game
from plywise.engine.games.go import PASS
from plywise.engine.games.go_playouts import board as go_board
from plywise.engine.strategies.catalogue import make_strategy
from plywise.engine.strategies.matches import Contest, action_names, state_after
from plywise.engine.strategies.retrograde import Solution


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


def test_tree_search_proves_what_retrograde_analysis_knows():
    game = load_game("tictactoe")
    start = state_after(game, "a1 a2")
    solution = Solution(game, start)
    unfinished = [state for state in solution.outcomes if not game.is_terminal(state)]
    for state in [start, *Random(1).sample(unfinished, 30)]:
        search = make_strategy(game, "mcts,playouts=light", Random(1))
        root = search.plant(state)
        while root.proof is None:
            search.iterate(root)
        assert root.proof.utilities == solution.outcomes[state].utilities
        for action in root.proof.line:
            state = game.result(state, action)
        assert game.utilities(state) == root.proof.utilities


def grown(game, spec, iterations, state=None):
    search = make_strategy(game, spec, Random(1))
    root = search.plant(state or game.initial_state())
    for _ in range(iterations):
        search.iterate(root)
    return search, root


def test_the_tree_stays_within_its_size_and_forgets_no_visits():
    game = load_game("connect4")
    search, root = grown(game, "mcts,max_nodes=30,playouts=none", 0)
    for _ in range(600):
        search.iterate(root)
        assert len(list(root.walk())) <= 30
    assert root.counts.sum() == 600


def test_a_larger_constant_spreads_the_visits():
    game = load_game("connect4")
    narrow, wide = (grown(game, f"mcts,exploration={c},playouts=none", 200)[1] for c in (0.05, 50))
    assert wide.counts.max() <= 30 < 60 < narrow.counts.max()


def test_new_nodes_start_from_the_evaluation():
    game = load_game("connect4")
    _, root = grown(game, "mcts,prior=4", 0)
    expected = [game.evaluate(game.result(root.state, action))[0] for action in root.actions]
    assert [root.mean(index) for index in range(7)] == pytest.approx(expected)


def test_the_tree_is_kept_for_the_next_move():
    search, root = grown(load_game("connect4"), "mcts,playouts=none", 200)
    reply = next(iter(root.children[0].children.values()))
    assert search.plant(reply.state) is reply


def test_chance_nodes_follow_the_probabilities(monkeypatch):
    game = load_game("einstein")
    monkeypatch.setattr(game, "probabilities", lambda state: [0.5, 0.5, 0, 0, 0, 0])
    _, root = grown(game, "mcts,playouts=none", 200, state_after(game, "123456 123456"))
    assert min(root.counts[:2]) > 75
    assert not any(root.counts[2:])


@pytest.mark.parametrize(
    ("spec", "strategy", "games", "wins"),
    [
        ("connect4-3p", "mcts,iterations=60,playouts=none", 6, 5),
        ("connect4-3p", "paranoid,depth=3", 9, 8),
        ("einstein", "expectiminimax,depth=1", 40, 28),
        ("go,size=5,komi=0.5", "mcts,iterations=60", 4, 4),
    ],
)
def test_random_play_is_beaten(spec, strategy, games, wins):
    game = load_game(spec)
    names = [strategy, *["random"] * (game.players - 1)]
    match = Contest(game, [make_strategy(game, name, Random(n)) for n, name in enumerate(names)], 1)
    for _ in range(games):
        match.play_next()
    assert match.tallies[0].wins >= wins


@pytest.mark.parametrize(("size", "heavy"), [(2, True), (5, False), (9, True), (19, True)])
def test_a_compiled_playout_ends_on_a_board_that_the_rules_agree_with(size, heavy):
    game, rng = load_game(f"go,size={size}"), Random(size)
    simulator, board = game.simulator, game.simulator.space.board
    for _ in range(10):
        utilities, _ = simulator.simulate(game.initial_state(), rng, heavy, 1)
        stones = tuple(
            sum(1 << point for point in members(game.board) if board.color[point] == player)
            for player in (0, 1)
        )
        empty = game.board & ~sum(stones)
        assert sorted(board.empties[: board.empty_count]) == members(empty)
        for chain in (*game.chains(stones[0]), *game.chains(stones[1])):
            (head,) = {board.head[stone] for stone in members(chain)}
            assert board.stones[head] == chain.bit_count()
            assert board.liberties[head] == (game._beside(chain) & empty).bit_count() > 0
        assert size == 2 or (utilities[0] > 0) == (game.score(stones) > 0)


def test_the_compiled_board_is_set_up_as_the_position_stands():
    game = load_game("go,size=5")
    state = state_after(game, "B3 C3 A2 D2 B1 C1 C2 B2")
    game.simulate(state, Random(1), True)
    board = game.simulator.space.start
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
