"""A trace is what the search did: against textbook algorithms, and against the search unwatched."""

import json
import math
from random import Random

import pytest

from plywise.engine.games.catalogue import load_game
from plywise.engine.strategies.algorithms.minimax import Minimax
from plywise.engine.strategies.catalogue import make_strategy, unwrapped
from plywise.engine.strategies.matches import opening, reached, state_after
from plywise.engine.strategies.tracing.nodes import TraceSize
from plywise.engine.strategies.tracing.watching import trace

from support.games import games, in_python

WHOLE = TraceSize(100_000, iterations=50)


def tree_of(game, strategy, options=""):
    return json.loads(games(f"tree '{game}' {strategy} --json {options}"))


def nodes_of(node, path=()):
    yield path, node
    for index, child in enumerate(node["children"]):
        yield from nodes_of(child, (*path, index))


def random_tree(rng, depth, leaf):
    return [
        leaf() if depth == 1 or rng.random() < 0.15 else random_tree(rng, depth - 1, leaf)
        for _ in range(rng.randint(2, 3))
    ]


def typed(tree):
    if isinstance(tree, list):
        return f"({'/'.join(map(typed, tree))})"
    return ":".join(map(str, tree)) if isinstance(tree, tuple) else str(tree)


def textbook_alpha_beta(tree, is_max, alpha, beta, path, visited):
    window = alpha, beta
    value = tree
    if isinstance(tree, list):
        value = -math.inf if is_max else math.inf
        for index, child in enumerate(tree):
            found = textbook_alpha_beta(child, not is_max, alpha, beta, (*path, index), visited)
            value = max(value, found) if is_max else min(value, found)
            alpha, beta = (max(alpha, value), beta) if is_max else (alpha, min(beta, value))
            if alpha >= beta:
                break
    visited[path] = value, *(None if math.isinf(end) else end for end in window)
    return value


def below(tree, path):
    return below(tree[path[0]], path[1:]) if path else tree


def minimax(tree, is_max):
    if not isinstance(tree, list):
        return tree
    return (max if is_max else min)(minimax(child, not is_max) for child in tree)


def test_the_textbooks_example():
    root = tree_of("tree,branching=3,leaves=3/12/8/2/4/6/14/5/2", "alphabeta")
    leaves = [node for _, node in nodes_of(root) if not node["children"]]
    assert root["value"] == 3
    assert [leaf["value"] for leaf in leaves] == [3, 12, 8, 2, 4, 6, 14, 5, 2]
    assert [node["value"] for _, node in nodes_of(root) if node["pruned"]] == [4, 6]


@pytest.mark.parametrize("seed", range(30))
def test_alpha_beta_visits_and_prunes_what_the_textbook_does(seed):
    rng, is_max, visited = Random(seed), seed % 3 > 0, {}
    tree = random_tree(
        rng, rng.randint(2, 5), lambda: rng.randint(-8, 8) * (0.1 if seed % 2 else 1)
    )
    textbook_alpha_beta(tree, is_max, -math.inf, math.inf, (), visited)
    game = f"tree,leaves={typed(tree)},turns={'max/min' if is_max else 'min/max'}"
    nodes = dict(nodes_of(tree_of(game, "alphabeta")))
    searched = {path: node for path, node in nodes.items() if not node["pruned"]}
    assert {p: (n["value"], n["alpha"], n["beta"]) for p, n in searched.items()} == visited
    for path, node in nodes.items():
        subtree = below(tree, path)
        assert len(node["children"]) == (len(subtree) if isinstance(subtree, list) else 0)
    for path, node in searched.items():
        truth = minimax(below(tree, path), is_max == (len(path) % 2 == 0))
        holds = {"exact": truth == node["value"], "lower": truth >= node["value"]}
        assert holds.get(node["bound"], truth <= node["value"])


@pytest.mark.parametrize("seed", range(5))
def test_each_of_three_players_takes_its_best_and_chance_its_mean(seed):
    def values(tree, ply):
        if isinstance(tree, tuple):
            return tree
        options = [values(child, ply + 1) for child in tree]
        if (player := [0, None, 1, 2][ply % 4]) is None:
            return [sum(each) / len(options) for each in zip(*options, strict=True)]
        return max(options, key=lambda option: option[player])

    rng = Random(seed)
    tree = random_tree(rng, 4, lambda: tuple(rng.sample(range(1000), 3)))
    root = tree_of(f"tree,leaves={typed(tree)},turns=1/chance/2/3", "expectiminimax")
    for path, node in nodes_of(root):
        assert node["values"] == pytest.approx(values(below(tree, path), len(path)))
        if node["kind"] == "chance":
            assert sum(child["probability"] for child in node["children"]) == pytest.approx(1)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learned")
    lessons = {
        "td": "connect4 --method td --episodes 2 --depth 1 --units 4",
        "q": "tictactoe --episodes 50",
        "az": "tictactoe --method alphazero --episodes 2 --iterations 4 --concurrency 1",
    }
    for name, lesson in lessons.items():
        games(f"learn {lesson} '{folder / name}' --seed 1")
    return {name: folder / name for name in lessons}


def course(game, spec, choose):
    """The choices in a row of positions, and all that tells how the strategy came to them."""
    rng = Random(1)
    strategy, seen = make_strategy(game, spec, rng), []
    inner = unwrapped(strategy)
    for plies in 1, 3, 4:
        seen.append(choose(strategy, reached(game, opening(game, plies, Random(5)))))
        seen.append(inner.root.counts if hasattr(inner, "tree") else getattr(inner, "nodes", 0))
    return seen, rng.random(), sorted(vars(inner))


@pytest.mark.parametrize("nodes", [2, 150])
@pytest.mark.parametrize(
    ("name", "spec"),
    [
        ("connect4", "alphabeta,depth=6"),
        ("connect4", "alphabeta,depth=3,learned={td}"),
        ("checkers", "alphabeta,depth=5"),
        ("tictactoe", "alphabeta,depth=9"),
        ("tree", "alphabeta,depth=4"),
        ("chess", "alphabeta,depth=1,quiescence=false"),
        ("connect4-3p", "paranoid,depth=3"),
        ("tictactoe", "minimax,depth=2"),
        ("einstein", "expectiminimax,depth=2"),
        ("tictactoe", "flat,depth=2,simulations=2"),
        ("connect4", "mcts,iterations=300"),
        ("connect4", "mcts,iterations=80,max_nodes=8"),
        ("tictactoe", "mcts,iterations=3000"),
        ("einstein", "mcts,iterations=100"),
        ("go,size=5", "mcts,iterations=30"),
        ("tree", "mcts,iterations=60"),
        ("tictactoe", "mcts,iterations=60,learned={az}"),
        ("phantom", "ismcts,iterations=40"),
        ("phantom", "mcts,iterations=40"),
        ("tictactoe", "qlearning,table={q}"),
        ("tree,depth=5,branching=2", "perfect"),
        ("tictactoe", "random"),
    ],
)
def test_a_traced_search_is_the_search_that_plays(files, name, spec, nodes):
    game, spec, size = load_game(name), spec.format(**files), TraceSize(nodes, iterations=20)

    def watched(strategy, state):
        found = trace(game, strategy, state, size)
        assert 2 <= len(list(found.root.walk())) <= nodes
        assert found.ranking[0].action == found.action
        if found.depths and not spec.startswith("flat"):
            assert sum(each.root.nodes for each in found.depths) == found.work
        return found.action

    assert course(game, spec, watched) == course(game, spec, lambda s, state: s.choose(state))


@pytest.mark.parametrize("is_compiled", [True, False])
def test_the_nodes_that_are_shown_are_all_that_were_counted(is_compiled):
    game = load_game("checkers") if is_compiled else in_python(load_game("checkers"))
    strategy = make_strategy(game, "alphabeta,depth=4", Random(1))
    found = trace(game, strategy, state_after(game, "10-15 23-18 12-16 21-17"), WHOLE)
    searched = [node for root in found.roots for node in root.walk() if not node.pruned]
    assert len(searched) == strategy.nodes
    assert {node.source for node in searched} == {None, "evaluation", "hash table"}
    assert {node.ordered_by for node in searched} == {None, "hash move", "killer"}
    assert any(node.is_quiescent for node in searched)
    for node in searched:
        legal = [] if node.source else game.actions(node.state)
        assert sorted(child.action for child in node.children) == sorted(legal)


def test_a_search_that_runs_out_of_time_shows_its_last_whole_depth():
    root = tree_of("connect4", "alphabeta,seconds=0.05")
    assert [each["depth"] for each in root["depths"]] == [*range(1, len(root["depths"]) + 1)]
    assert root["nodes"] == root["depths"][-1]["nodes"]
    assert root["value"] == max(child["value"] for child in root["children"])


def test_a_cut_tree_keeps_whole_plies_and_says_so():
    output = games("tree tictactoe minimax,depth=3 --max-nodes 100")
    assert "cut to 82 nodes" in output and output.count("+7 nodes") == 72
    assert "cut to 10 nodes" in games("tree tictactoe minimax,depth=3 --plies 1")
    assert "cut" not in games("tree tictactoe minimax,depth=2 --max-nodes 82")


def test_analysis_gives_every_move_its_minimax_value():
    game = load_game("checkers")
    state, oracle = state_after(game, moves := "10-15 23-18 12-16 21-17"), Minimax(game, depth=3)
    expected = {
        game.action_name(state, action): oracle.value(game.result(state, action), 2, 0)
        for action in game.actions(state)
    }
    command = f"analyse checkers alphabeta,depth=3,quiescence=false --moves '{moves}' --json"
    ranked = json.loads(games(command))["moves"]
    assert {move["move"]: move["value"] for move in ranked} == expected
    assert [move["value"] for move in ranked] == sorted(expected.values(), reverse=True)
    for move in ranked:
        end = state_after(game, " ".join([moves, move["move"], *move["line"]]))
        assert game.evaluate(end)[0] == move["value"]


@pytest.mark.parametrize(
    ("name", "spec"),
    [
        ("connect4", "mcts,iterations=50"),
        ("go,size=5", "mcts,iterations=50,exploration=0.3"),
        ("tictactoe", "mcts,iterations=50,learned={az}"),
        ("tictactoe", "ismcts,iterations=50"),
    ],
)
def test_each_iteration_selects_the_move_whose_shown_score_is_highest(files, name, spec):
    game = load_game(name)
    strategy = make_strategy(game, spec.format(**files), Random(1))
    found, known, compared = trace(game, strategy, game.initial_state(), WHOLE), {}, 0
    for path in found.paths:
        for key in filter(known.__contains__, path.keys):
            scores = [each.score for k, each in known.items() if k and k[:-1] == key[:-1]]
            if None not in scores:
                assert known[key].score == pytest.approx(max(scores))
                compared += 1
        known.update(path.statistics)
    assert compared > 20
    assert [known[child.key] for child in found.ranking if child.statistics] == [
        child.statistics for child in found.root.children
    ]


def test_the_means_and_exploration_terms_are_those_of_ucb1():
    game = load_game("connect4")
    strategy = make_strategy(game, "mcts,iterations=50,exploration=2", Random(1))
    found = trace(game, strategy, game.initial_state(), WHOLE)
    for child in found.root.children:
        results = [path.utilities[0] for path in found.paths[1:] if path.keys[0] == child.key]
        term = 2 * math.sqrt(math.log(found.work + 1) / len(results))
        expected = len(results), sum(results) / len(results), term
        assert child.statistics[:3] == pytest.approx(expected, abs=1e-6)
