import collections
import random

import chess
import chess.pgn

from plywise.books import sorted_runs
from plywise.books.explorer import OpeningTree, count_games
from plywise.engine.files.text import TextFile

from support.terminal import piped

RESULTS = ["1-0", "1/2-1/2", "0-1", "*"]


def random_games(count):
    chance = random.Random(1)
    for _ in range(count):
        game = node = chess.pgn.Game()
        for _ in range(4):
            node = node.add_variation(chance.choice(sorted(node.board().legal_moves, key=str)[:2]))
        white, black = chance.sample(["Tal, Mihail", "Talbot", "Zoë"], 2)
        ratings = {f"{side}Elo": str(chance.randrange(1000, 2000)) for side in ("White", "Black")}
        game.headers.update(White=white, Black=black, Result=chance.choice(RESULTS), **ratings)
        game.headers["Event"] = chance.choice(["plain", 'not so "plain"'])
        yield game


def test_counts_agree_with_python_chess(tmp_path, monkeypatch):
    monkeypatch.setattr(sorted_runs, "ROWS_IN_MEMORY", 50)
    games, path = list(random_games(60)), tmp_path / "games.pgn"
    path.write_text("\n\n".join(map(str, games)), encoding="utf-8")
    trees = {side: OpeningTree(tmp_path / str(side), 40) for side in (None, *chess.COLORS)}
    list(count_games(TextFile(path), trees, {"Tal, Mihail"}, print))
    for side, tree in trees.items():
        tree.finish()
        expected = collections.defaultdict(lambda: collections.defaultdict(list))
        for game in games:
            if side is None or "Mihail" in game.headers["White" if side else "Black"]:
                for node in game.mainline():
                    rated = node.parent.turn() if side is None else not side
                    rating = int(game.headers["WhiteElo" if rated else "BlackElo"])
                    played = expected[node.parent.board().epd()][node.move]
                    played.append((game.headers["Result"], rating))
        assert len(expected) > 5
        for epd, moves in expected.items():
            found = tree.moves(chess.Board(epd))
            assert {each.move for each in found} == moves.keys()
            for each in found:
                results, ratings = zip(*moves[each.move], strict=True)
                counts = [each.white_wins, each.draws, each.black_wins, each.unfinished]
                assert counts == list(map(results.count, RESULTS))
                assert each.rating == round(sum(ratings) / len(ratings))


def test_the_command_walks_the_tree(tmp_path):
    path = tmp_path / "games.pgn"
    path.write_text(
        '[White "Ann"]\n[WhiteElo "1500"]\n\n1. e4 c5 1-0\n\n'
        '[Black "Ann"]\n[WhiteElo "1700"]\n\n1. e4 e5 0-1\n\n1. e5 *\n'
    )
    output = piped("explore", path, lines="e4\nc5\nback\nstart\ne4 e5\nwhite")
    assert "e4 2 50 0 50 1600" in " ".join(output.split()) and "B20 Sicilian Defense" in output
    assert "illegal move" in output and "--player" in output and "No game goes on" in output
    output = piped("explore", path, "--player", "ann", "--color", "black", "--moves", "e4")
    assert "ann as Black: 1 game" in output and "e5 1 0 0 100 1700" in " ".join(output.split())
    assert "no game of 'Bob'" in piped("explore", path, "--player", "Bob")


def test_the_depth_limit_is_not_taken_for_the_end_of_the_games(tmp_path):
    (path := tmp_path / "a.pgn").write_text('[Event "a"]\n\n1. e4 e5 2. Nf3 Nc6 *\n\n1. d4 d5 *')

    def after(moves):
        return " ".join(piped("explore", path, "--depth", 2, "--moves", moves).split())

    for moves in ("e4 e5", "e4 e5 Nf3", "e3 e6 e4 e5"):
        assert "Raise --depth" in after(moves) and "No game goes on" not in after(moves)
    assert "1 game" in after("e4 e5") and "No game goes on" in after("d4 d5")
