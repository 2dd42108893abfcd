import cProfile
import dataclasses
import io
import json
import pstats

import chess
import chess.pgn
import pytest
from click.testing import CliRunner

from plywise.cli import main
from plywise.engine import Engine, Limits, Line, Result, Score
from plywise.engine.analysis.annotation import annotate
from plywise.engine.analysis.judging import Judgement
from plywise.engine.analysis.reviewing import review_game
from plywise.engine.evaluation.weights_file import shipped_model, write_model

from support import installed_program, reference_files, run_plywise

SCHOLAR = """[White "Ann \x1b[2J[bold]"]
[Black "Zoë"]
[Result "1-0"]
[Mine "kept"]

1. e4 { my own words [%clk 0:05:00] } e5 (1... c5 { a side line } 2. Nf3) 2. Bc4 Nc6
3. Qh5 Nf6 4. Qxf7# 1-0
"""
BAD = '\n[White "Bad"]\n\n1. e4 e5 2. Ke3 Nc6 *\n\n'
SHORT = '\n[White "Short"]\n\n1. d4 d5 *\n\n'


def analyse(*arguments):
    return CliRunner().invoke(main, ["analyse", *map(str, arguments)], catch_exceptions=False)


def games_in(path):
    text = io.StringIO(path.read_text(encoding="utf-8"))
    return list(iter(lambda: chess.pgn.read_game(text), None))


@pytest.fixture
def pgn(tmp_path):
    path = tmp_path / "games.pgn"
    path.write_text(SCHOLAR + BAD + SHORT, encoding="utf-8")
    return path


class Scripted:
    """Gives each ply its score from White's side, and always wants the a-pawn moved."""

    def __init__(self, *scores):
        self.scores = scores

    def new_game(self):
        pass

    def analyse(self, board, limits):
        score = self.scores[board.ply() % len(self.scores)] * (1 if board.turn else -1)
        moves = tuple(board.generate_legal_moves(board.pawns, chess.BB_A3 | chess.BB_A6))
        return Result(lines=(Line(moves=moves, score=Score(centipawns=score)),))


def test_moves_are_judged_by_the_winning_chances_that_they_lose():
    game = chess.pgn.read_game(io.StringIO("1. e4 e5 2. d4 d5 3. c4 c5 4. a3"))
    review = review_game(game, Scripted(0, -60, 60, -120, 900, 700, 700, -700), Limits())
    judgements = [move.judgement for move in review.moves]
    # The fifth move loses two pawns of nine, and the last is the analyst's own choice.
    assert judgements == ["inaccuracy", "mistake", "blunder", "blunder", None, None, None]
    assert review.moves[0].chances_lost == pytest.approx(5.50, abs=0.01)
    assert review.moves[0].accuracy == pytest.approx(79.0, abs=0.1)
    white, black = review.performance(chess.WHITE), review.performance(chess.BLACK)
    assert white.counts == {Judgement.INACCURACY: 1, Judgement.MISTAKE: 0, Judgement.BLUNDER: 1}
    assert white.average_loss == (60 + 180 + 200) / 4
    assert black.counts == {Judgement.INACCURACY: 0, Judgement.MISTAKE: 1, Judgement.BLUNDER: 1}


def test_twice_the_moves_take_twice_the_work():
    class Replaying(Scripted):
        def analyse(self, board, limits):
            " ".join(move.uci() for move in board.move_stack)  # as another program must be told
            return super().analyse(board, limits)

    def calls(plies):
        game = chess.pgn.read_game(io.StringIO("Nf3 Nf6 Ng1 Ng8 " * (plies // 4)))
        with cProfile.Profile() as profile:
            annotate(game, review_game(game, Replaying(0), Limits()), "")
        return pstats.Stats(profile).total_calls

    calls(20)
    short, middle, long = map(calls, (120, 240, 360))
    assert long - middle < 1.02 * (middle - short)


def test_the_weights_bring_their_own_scale(tmp_path):
    model = shipped_model("linear")
    calibration = dataclasses.replace(model.calibration, stockfish_centipawns=250)
    write_model(tmp_path / "loud.weights", dataclasses.replace(model, calibration=calibration))
    engine = Engine(hash_mb=1, eval_file=str(tmp_path / "loud.weights"))
    (move,) = review_game(chess.pgn.read_game(io.StringIO("1. e4")), engine, Limits(depth=1)).moves
    assert move.scale == 2.5


def test_a_null_move_out_of_check_is_not_judged():
    game = chess.pgn.read_game(io.StringIO("1. e4 f6 2. Qh5+ -- 3. d4 g6"))
    review = review_game(game, Engine(hash_mb=1), Limits(depth=1))
    assert [move.san for move in review.moves] == ["e4", "f6", "Qh5+", "--", "d4+", "g6"]
    assert review.moves[3].judgement is None


def test_the_review_shows_the_blunder_and_names_the_bad_game(pgn):
    result = analyse(pgn, "--depth", 3)
    assert result.exit_code == 0
    blunder = next(row for row in result.stdout.splitlines() if "Nf6??" in row)
    assert "#1" in blunder and "was better" in blunder
    assert "█" in result.stdout and "Game 3: Short" in result.stdout
    assert "Ann  [2J[bold] - Zoë" in result.stdout and "\x1b" not in result.output
    assert "game 2 (line 11): illegal move '2. Ke3'" in result.stderr
    assert max(map(len, result.stdout.splitlines())) <= 80


def test_a_console_of_ascii_gets_the_graph_too(pgn):
    result = run_plywise("analyze", pgn, "--depth", 2, PYTHONIOENCODING="ascii")
    assert result.stdout.isascii() and "White" in result.stdout and "###" in result.stdout


@pytest.mark.parametrize("judge", [None, "stockfish"])
def test_json_has_every_game_and_move(pgn, judge):
    flags = ["--engine", installed_program(judge)] if judge else []
    document = json.loads(analyse(pgn, "--depth", 5, "--json", *flags).stdout)
    scholar, bad, _ = document["games"]
    assert [move["judgement"] for move in scholar["moves"]][-2:] == ["blunder", None]
    assert scholar["moves"][-2]["explanation"] == "Nf6 allows mate in 1 with Qxf7#."
    assert scholar["moves"][-2]["refutation"] == ["h5f7"] and scholar["moves"][0]["themes"] == []
    assert scholar["opening"]["eco"] == "C23" and scholar["black"]["phases"]["endgame"] is None
    assert scholar["moves"][-2]["score"]["mate"] == 1
    assert scholar["moves"][-1]["score"]["centipawns"] > 30_000
    assert scholar["white"]["accuracy"] > scholar["black"]["accuracy"]
    assert "Ke3" in bad["error"]
    assert document["summary"] == {"reviewed": 2, "unreadable": 1, "complete": True}


def test_annotations_join_the_users_own_and_are_not_doubled(pgn, tmp_path):
    once, twice = tmp_path / "once.pgn", tmp_path / "twice.pgn"
    analyse(pgn, "--depth", 3, "-o", once)
    game, _ = games_in(once)
    nodes = list(game.mainline())
    assert game.headers["Mine"] == "kept" and not game.errors
    assert "my own words" in nodes[0].comments[0] and nodes[0].clock() == 300
    assert nodes[0].variations[1].comments == ["a side line"]
    assert all(node.eval() for node in nodes[:-1]) and nodes[-2].eval().white().mate() == 1
    assert nodes[-2].nags == {chess.pgn.NAG_BLUNDER} and len(nodes[-3].variations) == 2
    analyse(once, "--depth", 3, "-o", twice)
    assert twice.read_bytes() == once.read_bytes()


def test_the_input_is_never_the_output(pgn):
    before = pgn.read_bytes()
    assert analyse(pgn, "--depth", 1, "-o", pgn).exit_code == 1
    assert pgn.read_bytes() == before


def test_an_interrupted_review_keeps_its_games_and_can_go_on(pgn, tmp_path, monkeypatch):
    output, search = tmp_path / "out.pgn", Engine.analyse

    def interrupted(engine, board, limits):
        if board.move_stack[:1] == [chess.Move.from_uci("d2d4")]:
            raise KeyboardInterrupt
        return search(engine, board, limits)

    with monkeypatch.context() as patch:
        patch.setattr(Engine, "analyse", interrupted)
        result = analyse(pgn, "--depth", 1, "-o", output, "--json")
    assert result.exit_code == 130 and "same command again" in result.stderr
    assert not json.loads(result.stdout)["summary"]["complete"]
    assert len(games_in(output)) == 1
    analyse(pgn, "--depth", 1, "-o", output, "--skip", 2, "--append")
    assert [game.headers["Black"] for game in games_in(output)] == ["Zoë", "?"]


def test_the_first_game_of_every_reference_file_is_reviewed_and_written_back(tmp_path):
    output = ["-o", tmp_path / "out.pgn", "--force"]
    for path in reference_files("pgn"):
        result = analyse(path, "--depth", 1, "--first", 1, "--json", *output)
        (reviewed,), (written,) = json.loads(result.stdout)["games"], games_in(tmp_path / "out.pgn")
        moves = [move.uci() for move in written.mainline_moves()]
        assert [move["move"] for move in reviewed["moves"]] == moves, path.name
