"""The depth-limited searches and the solvers."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plywise.engine.games import checkers
from plywise.engine.games.boards import point_set
from plywise.engine.games.catalogue import load_game
from plywise.engine.games.connect4 import ConnectFour
from plywise.engine.games.random_tree import RandomTree
from plywise.engine.strategies.algorithms import alphabeta, retrograde
from plywise.engine.strategies.algorithms.alphabeta import AlphaBeta
from plywise.engine.strategies.algorithms.expectiminimax import Expectiminimax
from plywise.engine.strategies.algorithms.minimax import Minimax
from plywise.engine.strategies.algorithms.retrograde import Solution
from plywise.engine.strategies.comparison import compare
from plywise.engine.strategies.game import CHANCE, Game, GameError
from plywise.engine.strategies.matches import state_after
from plywise.engine.strategies.solving import prove

from support import reference_data
from support.games import in_python


class Tangle(Game):
    """A random game with ties, transpositions between plies, early ends and repeated turns."""

    def __init__(self, seed, players=2, chance=False, width=4):
        rng, self.players, self.has_chance = Random(seed), players, chance
        movers = [*range(players), *[CHANCE] * chance]
        self.movers = [0, *(rng.choice(movers) for _ in range(39))]
        self.next = [
            sorted({rng.randint(n + 1, min(n + 9, 39)) for _ in range(width)})
            if n == 0 or (n < 36 and rng.random() < 0.85)
            else []
            for n in range(40)
        ]
        self.worths = [[rng.randint(-2, 2) / 2 for _ in range(players)] for _ in range(40)]
        if players == 2:
            self.worths = [(first, -first) for first, _ in self.worths]

    def initial_state(self):
        return 0

    def to_move(self, state):
        return self.movers[state]

    def actions(self, state):
        return self.next[state]

    def result(self, state, action):
        return action

    def is_terminal(self, state):
        return not self.next[state]

    def utilities(self, state):
        return self.worths[state]

    def evaluate(self, state):
        return [0.9 * worth for worth in self.worths[state]]


class Graph(Game):
    """Written out: a state is (mover, successors), or else the first player's utility."""

    def __init__(self, **states):
        self.states = states

    def initial_state(self):
        return "start"

    def to_move(self, state):
        return self.states[state][0]

    def actions(self, state):
        return self.states[state][1]

    def result(self, state, action):
        return action

    def is_terminal(self, state):
        return not isinstance(state, str)

    def utilities(self, state):
        return state, -state


@settings(max_examples=150)
@given(st.integers(0, 10**6), st.sampled_from([2, 3]))
def test_alpha_beta_equals_minimax_at_every_depth(seed, players):
    game = Tangle(seed, players)
    plain, pruning = Minimax(game), AlphaBeta(game, Random(seed))
    for depth in range(1, 6):
        value, action = pruning.search(0, depth)
        assert value == plain.search(0, depth)[0] == plain.value(action, depth - 1, 0)


@pytest.mark.parametrize("seed", range(10))
def test_alpha_beta_equals_minimax_on_uniform_trees_with_fewer_nodes(seed):
    game = RandomTree(branching=3, depth=5, seed=seed)
    plain, pruning = Minimax(game), AlphaBeta(game)
    assert pruning.search((), 5) == plain.search((), 5)
    assert pruning.nodes < plain.nodes == game.state_count


@given(st.integers(0, 10**6))
def test_a_proof_agrees_with_retrograde_analysis(seed):
    game = Tangle(seed)
    solution, answer = Solution(game, 0), prove(game, 0)
    utilities, plies = solution.outcomes[0]
    assert tuple(answer.utilities) == tuple(utilities)
    assert answer.plies == (plies if abs(utilities[0]) == 1 else None)


@pytest.mark.parametrize("aids", [{}, {"killers": True, "history": True}, {"table": False}])
def test_compiled_and_interpreted_searches_visit_the_same_nodes(aids):
    settings = {"depth": 5, "killers": False, "history": False} | aids
    compiled = AlphaBeta(load_game("connect4"), **settings)
    python = AlphaBeta(in_python(load_game("connect4")), **settings)
    state = state_after(compiled.game, "4435")
    *_, ours = compiled.deepen(state)
    *_, theirs = python.deepen(state)
    assert (ours.action, compiled.nodes) == (theirs.action, python.nodes)
    assert ours.value == pytest.approx(theirs.value)


def test_a_tiny_hash_table_changes_no_value(monkeypatch):
    game = load_game("connect4")
    expected = AlphaBeta(game).search(game.initial_state(), 7)[0]
    monkeypatch.setattr(alphabeta, "TABLE_BITS", 3)
    assert AlphaBeta(game).search(game.initial_state(), 7)[0] == expected


def test_killers_and_history_each_save_nodes():
    game = load_game("checkers")

    def nodes(**aids):
        search = AlphaBeta(game, depth=9, **aids)
        *_, last = search.deepen(game.initial_state())
        return last.value, search.nodes

    value, plain = nodes(killers=False, history=False)
    for aided in nodes(killers=True, history=False), nodes(killers=False, history=True):
        assert aided[0] == value and aided[1] < plain


def test_a_subclass_of_a_built_in_game_is_searched_by_its_own_methods():
    class Edgy(ConnectFour):
        def evaluate(self, state):
            return (0.5, -0.5) if state.filled & 1 else (0, 0)

    game = Edgy()
    assert AlphaBeta(game, depth=1).choose(game.initial_state()) == 0


def test_the_horizon_effect_and_its_cure():
    """Taking two men looks best at the horizon, but White then takes two back."""
    game = checkers.Checkers()
    state = checkers.CheckersPosition((point_set([7, 8, 13, 16]), point_set([17, 18, 19, 25])))
    greedy, sound = (13, 22, 29), (16, 23)
    assert AlphaBeta(game, depth=1, quiescence=False).choose(state) == greedy
    assert AlphaBeta(game, depth=1).choose(state) == sound
    assert Minimax(game, depth=5).choose(state) == sound


def test_a_search_with_no_time_still_moves():
    game = load_game("checkers")
    state = game.initial_state()
    assert AlphaBeta(game, seconds=1e-9).choose(state) in game.actions(state)


def test_best_ordering_visits_the_minimal_tree_of_knuth_and_moore():
    counts, branching, depth = compare(RandomTree(branching=4, depth=5), (), 9, Random(1))
    minimax, worst, shuffled, best = (count.leaves for count in counts)
    assert (round(branching), depth, minimax, best) == (4, 5, 4**5, 4**3 + 4**2 - 1)
    assert best < shuffled < worst <= minimax
    assert len({count.value for count in counts}) == 1


def test_expectiminimax_weighs_the_dice():
    class Loaded(Graph):
        def probabilities(self, state):
            return [0.8, 0.2]

    states = {"start": (0, [0.5, "gamble"]), "gamble": (CHANCE, [1, -1])}
    assert Expectiminimax(Graph(**states)).search("start", 2) == (0.5, 0.5)
    assert Expectiminimax(Loaded(**states)).search("start", 2) == (pytest.approx(0.6), "gamble")


@pytest.mark.parametrize("seed", range(10))
def test_expectiminimax_agrees_with_retrograde_analysis(seed):
    game = Tangle(seed, chance=True, width=2)
    value, _ = Expectiminimax(game).search(0, 50)
    assert value == pytest.approx(Solution(game, 0).outcomes[0].utilities[0])


def test_tic_tac_toe_has_5478_positions_and_is_a_draw():
    game = load_game("tictactoe")
    solution = Solution(game, game.initial_state())
    assert len(solution.outcomes) == 5478
    assert solution.outcomes[game.initial_state()].utilities == (0, 0)
    assert solution.best_actions(state_after(game, "a1")) == [4]  # only the centre holds


def test_cycles_draw_unless_the_dice_lead_out_of_them():
    standoff = Graph(start=(0, [-1, "reply"]), reply=(1, [1, "start"]))
    assert Solution(standoff, "start").outcomes["start"] == ((0, 0), None)
    race = Graph(start=(CHANCE, [1, "reply"]), reply=(CHANCE, [-1, "start"]))
    assert Solution(race, "start").outcomes["start"].utilities[0] == pytest.approx(1 / 3)


def test_a_game_of_unknown_size_is_given_up_at_the_limit(monkeypatch):
    monkeypatch.setattr(retrograde, "MAX_STATES", 10)
    with pytest.raises(GameError, match="too many to solve"):
        Solution(Tangle(1), 0)


@pytest.mark.parametrize(
    ("name", "step"), [("Test_L3_R1.txt", 10), ("Test_L2_R1.txt", 50), ("Test_L2_R2.txt", 100)]
)
def test_pons_positions_are_solved_exactly(name, step):
    """A sample: tests/benchmarks/connect4_sets.py solves them all."""
    game = load_game("connect4")
    lines = reference_data(f"games/connect4/{name}").read_text().splitlines()
    assert len(lines) == 1000
    for line in lines[::step]:
        moves, score = line.split()
        answer = prove(game, state_after(game, moves))
        stones = (len(moves) + (answer.plies or 0) + 1) // 2
        assert answer.utilities[len(moves) % 2] * (22 - stones) == int(score), moves
