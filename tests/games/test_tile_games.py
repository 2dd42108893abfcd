"""Patchwork and Stratopolis, against a published game and plain restatements of their rules."""

from collections import Counter
from random import Random

import pytest

from plywise.engine.games.catalogue import load_game
from plywise.engine.games.patchwork import PatchworkMove, PatchworkPlayer, PatchworkPosition
from plywise.engine.games.rules import patches, stratopolis
from plywise.engine.strategies.game import CHANCE
from plywise.engine.strategies.matches import action_names, after_chance, state_after

from support.games import uncompiled

# From the assignment of the ANU course COMP1140, after the starting tile.
PUBLISHED_GAME = [
    "NLOB",
    "LNBC",
    "ONSC",
    "KLDA",
    "POTC",
    "MLEB",
    "PLMB",
    "KNJD",
    "OLNB",
    "MLDA",
    "NPLD",
    "NNBA",
    "ONMC",
    "LOFA",
    "PQTC",
]


def test_a_published_game_of_stratopolis_is_legal_and_scores_as_published():
    game, tiles = uncompiled("stratopolis"), [move[2] for move in PUBLISHED_GAME] + ["A", "K"]
    words = [tiles[0], tiles[1]]
    for move, next_tile in zip(PUBLISHED_GAME, tiles[2:], strict=True):
        words += [move, next_tile]
    picture = game.render(state_after(game, " ".join(words)))
    assert "Green (g) scores 8," in picture and "Red (r) scores 33," in picture


def squares_of(move):
    x, y, turns = ord(move[0]) - 65, ord(move[1]) - 65, ord(move[3]) - 65
    ways = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 0)]
    places = [(x, y), *((x + right, y + down) for right, down in ways[turns : turns + 2])]
    return dict(zip(places, stratopolis.FACES.split()[ord(move[2]) - 65], strict=True))


def is_legal(stacks, move):
    squares = squares_of(move)
    under = [stacks.get(place, []) for place in squares]
    if not all(0 <= x < 26 and 0 <= y < 26 for x, y in squares) or len(set(map(len, under))) > 1:
        return False
    if not under[0]:
        return any(abs(x - u) + abs(y - v) == 1 for x, y in squares for u, v in stacks)
    clash = any({s[-1][0], c} == {"R", "G"} for s, c in zip(under, squares.values(), strict=True))
    return not clash and len({stack[-1][1] for stack in under}) > 1


@pytest.mark.parametrize("policy", [min, Random(1).choice], ids=["to the edge", "at random"])
def test_stratopolis_offers_just_the_legal_placings_and_every_tile_twice(policy):
    game, rng, played = load_game("stratopolis"), Random(2), Counter()
    state = after_chance(game, game.initial_state(), rng)
    stacks, letters = {(12, 12): [("R", -1)], (12, 13): [("G", -1)]}, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    for ply in range(40):
        moves = game.actions(state)
        assert game.to_move(state) == ply % 2 == (moves[0][2] < "K")
        if ply % 13 == 0:
            every = (x + y + moves[0][2] + t for x in letters for y in letters for t in "ABCD")
            assert set(moves) == {move for move in every if is_legal(stacks, move)}
        move = policy(moves)
        played[move[2]] += 1
        for place, color in squares_of(move).items():
            stacks.setdefault(place, []).append((color, ply))
        state = after_chance(game, game.result(state, move), rng)
    assert game.is_terminal(state) and played == dict.fromkeys(letters[:20], 2)


def test_a_tile_with_both_copies_left_is_twice_as_likely():
    game = load_game("stratopolis")
    state = state_after(game, "K A MLKD")
    assert game.to_move(state) == CHANCE
    assert game.probabilities(state) == pytest.approx([1 / 19] + [2 / 19] * 9)


def test_patchwork_keeps_the_books_as_its_rules_say():
    game, rng, repeats = load_game("patchwork"), Random(1), 0
    for _ in range(10):
        state = after_chance(game, game.initial_state(), rng)
        circle, player, arrivals, leathers = list(state.circle), 0, [], [20, 26, 32, 44, 50]
        assert sorted(circle) == list(range(33)) and patches.AREA[circle[-1]] == 2
        buttons, income, space, quilts = [5, 5], [0, 0], [0, 0], [set(), set()]

        def sew(state, patch, quilt):
            stitch = rng.choice(game.actions(state))
            rows = enumerate(patches.TURNINGS[patch][stitch.turning], stitch.row)
            cells = {(x, y) for y, r in rows for x, c in enumerate(r, stitch.column) if c == "#"}
            assert stitch.patch == patch and not cells & quilt and max(map(max, cells)) < 9
            quilt |= cells
            return game.result(state, stitch)

        while min(space) < 53:
            assert game.to_move(state) == player and not game.is_terminal(state)
            action, start = rng.choice(game.actions(state)), space[player]
            state = game.result(state, action)
            if action.kind == "advance":
                space[player] = min(space[1 - player] + 1, 53)
                buttons[player] += space[player] - start
            else:
                at, patch = circle[:3].index(action.patch), action.patch
                circle = circle[at + 1 :] + circle[:at]
                buttons[player] -= patches.COST[patch]
                assert buttons[player] >= 0
                state = sew(state, patch, quilts[player])
                income[player] += patches.INCOME[patch]
                space[player] = min(start + patches.TIME[patch], 53)
            buttons[player] += income[player] * sum(
                start < s <= space[player] for s in range(5, 54, 6)
            )
            while leathers and leathers[0] <= space[player]:
                state, leathers = sew(state, patches.LEATHER, quilts[player]), leathers[1:]
            arrivals += [player] * (space[player] == 53)
            assert [each[1:] for each in state.players] == [
                *zip(buttons, income, space, strict=True)
            ]
            repeats += space[player] <= space[1 - player]
            player = player if space[player] <= space[1 - player] else 1 - player
        lead = buttons[0] - buttons[1] + 2 * (len(quilts[0]) - len(quilts[1]))
        assert game.is_terminal(state)
        assert game.utilities(state) == game.won_by(int(lead < 0) if lead else arrivals[0])
    assert repeats > 20


@pytest.mark.parametrize(("rivals_buttons", "winner"), [(104, 0), (105, 1)])
def test_the_first_full_square_earns_seven_and_a_tie_goes_to_the_first_home(rivals_buttons, winner):
    game, almost = load_game("patchwork"), (0, 0, *[0b111111100] * 6, 0b011111100)
    players = PatchworkPlayer(almost, 0, 0, 53), PatchworkPlayer(buttons=rivals_buttons, space=53)
    state = PatchworkPosition(players, undealt=0, leathers_due=1, first_home=1)
    assert len(action_names(game, state)) == 81 - 48
    state = game.result(state, PatchworkMove("sew", patches.LEATHER, 0, 8, 8))
    assert game.utilities(state) == game.won_by(winner)  # 7 + 2 × 49 = 105


def test_patchwork_shows_what_is_left_on_the_track():
    players = PatchworkPlayer(space=41), PatchworkPlayer(space=44)
    state = PatchworkPosition(players, circle=(0,), undealt=0)
    assert "Income at 47 53; single squares at 50\n" in load_game("patchwork").render(state)
