"""The rules of each game, against published counts and positions worked out by hand."""

import pickle
from random import Random

import pytest

from plywise.engine.games import checkers, einstein, morris, piranhas
from plywise.engine.games.boards import members, point_set
from plywise.engine.games.catalogue import GAMES, load_game
from plywise.engine.strategies.authors.checking import ContractChecker
from plywise.engine.strategies.game import LOSS, WIN, GameError
from plywise.engine.strategies.matches import action_names, state_after

from support.games import uncompiled

PUBLISHED_COUNTS = {
    "tictactoe": [9, 72, 504, 3024, 15120, 54720],
    "connect4": [7, 49, 343, 2401, 16807],
    "checkers": [7, 49, 302, 1469, 7361],
    "morris": [24, 552, 12144, 255024],
    "chess": [20, 400, 8902],
}


def count_paths(game, state, depth):
    if game.is_terminal(state):
        return 0
    actions = game.actions(state)
    if depth == 1:
        return len(actions)
    return sum(count_paths(game, game.result(state, action), depth - 1) for action in actions)


@pytest.mark.parametrize("name", PUBLISHED_COUNTS)
def test_move_counts_match_the_published_ones(name):
    game, expected = load_game(name), PUBLISHED_COUNTS[name]
    depths = range(1, len(expected) + 1)
    assert [count_paths(game, game.initial_state(), depth) for depth in depths] == expected


@pytest.mark.parametrize("name", [*GAMES, "connect4,columns=9,rows=9", "connect4,columns=8,rows=7"])
def test_every_game_passes_the_check(name):
    short = {"go": "go,size=5", "chess": "chess,fen=r3k3/8/8/8/8/8/8/R3K3 w - - 90 60"}
    game = load_game(short[name]) if name in short else uncompiled(name)
    checker = ContractChecker(game, Random(1))
    count = 20 if name in ("tictactoe", "phantom", "go") else 1  # short games meet again
    assert list(checker.run(count))[-1] == count
    assert (checker.violations, checker.states > 5) == ([], True)


def test_an_illegal_action_never_reaches_a_kernel():
    game = load_game("connect4")
    for action in 7, -1, 10**30, "4", [3], None:
        with pytest.raises(GameError, match="not a legal action"):
            game.result(game.initial_state(), action)


def test_a_game_and_its_states_can_be_sent_to_another_process():
    game = load_game("connect4")
    state = state_after(game, "44")
    twin, copy = pickle.loads(pickle.dumps((game, state)))
    assert twin.result(copy, 2) == game.result(state, 2)


@pytest.mark.parametrize(("columns", "rows"), [(9, 9), (8, 7)])
def test_fours_are_seen_across_both_words_of_a_large_board(columns, rows):
    game, rng = uncompiled(f"connect4,columns={columns},rows={rows}"), Random(1)
    for _ in range(12):
        state, cells = game.initial_state(), {}
        while not game.is_terminal(state):
            x = rng.choice([column for column in game.actions(state) if column > 2] or [0])
            y = sum(column == x for column, _ in cells)
            cells[x, y], state = state.player, game.result(state, x)
            lines = (
                [cells.get((x + right * step, y + up * step)) for step in range(first, first + 4)]
                for right, up in ((0, 1), (1, 0), (1, 1), (1, -1))
                for first in range(-3, 1)
            )
            assert state.won == any(line == [cells[x, y]] * 4 for line in lines)


def test_the_third_player_can_win_connect_four():
    game = load_game("connect4-3p")
    assert game.utilities(state_after(game, "129 219 129 349")) == (LOSS, LOSS, WIN)


def checkers_position(black, white, kings=()):
    return checkers.CheckersPosition((point_set(black), point_set(white)), point_set(kings))


def morris_position(white, black):
    men = (point_set(map(morris.NAMES.index, side.split())) for side in (white, black))
    return morris.MorrisPosition(tuple(men), unplaced=0)


def test_crowning_ends_a_capture_but_a_king_jumps_on():
    game = checkers.Checkers()
    man = checkers_position([22], [26, 27])
    assert action_names(game, man) == ["22x31"]
    assert members(game.result(man, (22, 31)).kings) == [31]
    assert action_names(game, checkers_position([22], [26, 27], [22])) == ["22x31x24"]


def test_a_king_may_jump_round_to_where_it_started():
    game, state = checkers.Checkers(), checkers_position([2], [6, 7, 14, 15], [2])
    assert sorted(action_names(game, state)) == ["2x11x18x9x2", "2x9x18x11x2"]
    after = game.result(state, game.actions(state)[0])
    assert (after.pieces, game.utilities(after)) == ((point_set([2]), 0), (WIN, LOSS))


def plies_until_drawn(game, state, names):
    for plies, name in enumerate(names):
        if game.is_terminal(state):
            assert game.utilities(state) == game.drawn()
            return plies
        state = game.result(state, game.parse_action(state, name))
    return None


def test_a_third_repetition_draws():
    kings = checkers_position([1], [32], [1, 32])
    assert plies_until_drawn(checkers.Checkers(), kings, ["1-5", "32-28", "5-1", "28-32"] * 3) == 8
    men = morris_position("a7 b6 c5 e3", "g1 f2 d3 g7")
    assert plies_until_drawn(morris.Morris(), men, ["a7-a4", "g1-d1", "a4-a7", "d1-g1"] * 3) == 8
    chess = load_game("chess")
    assert plies_until_drawn(chess, chess.initial_state(), ["Nf3", "Nf6", "Ng1", "Ng8"] * 3) == 8


def test_long_play_without_progress_draws():
    state = checkers_position([1], [32], [1, 32])._replace(earlier=(((0, 0), 0),) * 79)
    assert plies_until_drawn(checkers.Checkers(), state, ["1-5", "32-28"]) == 1
    state = morris_position("a7 b6 c5 e3", "g1 f2 d3 g7")._replace(earlier=((0, 0),) * 99)
    assert plies_until_drawn(morris.Morris(), state, ["a7-a4", "g1-d1"]) == 1


def test_three_men_fly_and_a_mill_protects_its_men():
    game = morris.Morris()
    names = action_names(game, morris_position("a7 d7 c3", "a1 d1 g1 b4"))
    assert [name for name in names if "x" in name] == ["c3-g7xb4"]
    names = action_names(game, morris_position("a7 d7 c3", "a1 d1 g1"))
    assert len([name for name in names if "x" in name]) == 3


def fish(names):
    return point_set(10 * int(name[1]) + "ABCDEFGHIJ".index(name[0]) for name in names.split())


def sea(red, blue, ply=0, krakens="C7 H3"):
    return piranhas.PiranhasPosition((fish(red), fish(blue)), fish(krakens), ply)


def test_piranhas_first_moves():
    game = uncompiled("piranhas")
    assert {"A4-C4", "A1-A9", "A2xC0"} <= set(action_names(game, state_after(game, "D3+G5")))
    assert "A4-C4" not in action_names(game, state_after(game, "C4+G5"))
    for first, second in game.actions(game.initial_state()):
        rows, columns = abs(first // 10 - second // 10), abs(first % 10 - second % 10)
        assert rows and columns and rows != columns


def test_a_fish_passes_friends_and_krakens_but_not_enemies():
    game = uncompiled("piranhas")
    assert "A7-D7" in action_names(game, sea("A7 B7", "J7 J0"))
    assert "A7-D7" not in action_names(game, sea("A7 J7", "B7 J0"))


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        (sea("A1 B2", "E0 F0 G0 J9", ply=1), None),  # Blue may still break the swarm up
        (sea("A1 B2", "E0 F0 G0 J9", ply=2), (1, -1)),
        (sea("A1 B2", "E0 F0 G0", ply=2), (-1, 1)),
        (sea("A1 B2", "E0 F0", ply=2), (0, 0)),
        (sea("A1 B2 J5", "E0 J9", ply=58), None),
        (sea("A1 B2 J5", "E0 J9", ply=60), (1, -1)),
        (sea("A0 J9", "A1 B1 B0 I9 I8 J8", ply=2), (-1, 1)),  # Red cannot move
    ],
)
def test_how_piranhas_ends(state, expected):
    game = uncompiled("piranhas")
    assert (game.utilities(state) if game.is_terminal(state) else None) == expected


def test_a_missing_stone_moves_either_neighbour_in_number():
    state = einstein.EinsteinPosition(((0, -1, -1, 6, -1, 10), (24, -1, -1, -1, -1, -1)), die=3)
    assert {start for start, _ in einstein.Einstein().actions(state)} == {0, 6}


def test_ko_suicide_and_scoring():
    game = load_game("go,size=5,komi=0.5")
    assert "A1" not in action_names(game, state_after(game, "A2 E5 B1"))
    ko = "B3 C3 A2 D2 B1 C1 C2 B2"
    assert "C2" not in action_names(game, state_after(game, ko))
    assert "C2" in action_names(game, state_after(game, f"{ko} E5 E4"))
    walls = state_after(game, "C1 D1 C2 D2 C3 D3 C4 D4 C5 D5 pass pass")
    assert (game.score(walls.stones), game.utilities(walls)) == (4.5, (WIN, LOSS))


def test_superko_agrees_with_remembering_every_board():
    game, rng, long_cycles = load_game("go,size=3"), Random(2), 0
    for _ in range(30):
        state = game.initial_state()
        for _ in range(60):
            forgetful = game.actions(state._replace(earlier=()))[:-1]
            boards = {
                point: game.result(state._replace(earlier=()), point).stones for point in forgetful
            }
            legal = [point for point in forgetful if boards[point] not in state.earlier]
            assert game.actions(state)[:-1] == legal
            long_cycles += any(board in state.earlier[:-1] for board in boards.values())
            state = game.result(state, rng.choice(legal or [0]))
    assert long_cycles


def test_chess_takes_either_notation_and_knows_mate():
    game = load_game("chess")
    assert game.utilities(state_after(game, "f3 e7e5 g4 Qh4")) == (LOSS, WIN)
    for text in "0000", "e5", "Nd2":
        with pytest.raises(GameError):
            state_after(game, f"d4 e6 Nf3 d6 {text}")
