import io
import random

import chess
import chess.pgn
import numpy as np
import pytest
from click.testing import CliRunner

from plywise.cli import main
from plywise.engine import Engine
from plywise.engine.files.text import TextFile
from plywise.engine.jit import new, wrap
from plywise.engine.learning.imitation.choosing import MoveFilter
from plywise.engine.learning.imitation.examples import EXAMPLES, examples_of
from plywise.engine.learning.imitation.fitting import PolicyFit, PolicyFitSettings
from plywise.engine.learning.imitation.gradient import BackwardPass, add_gradient
from plywise.engine.playing.human.decisions import Decision, RatedGame, decisions_in
from plywise.engine.playing.human.look_ahead import new_shallow_search
from plywise.engine.playing.human.policy import matrices_in, point_at, read_policy, shipped_policy
from plywise.engine.training.checkpoint import CHECKPOINT

RATED = '[WhiteElo "1500"]\n[BlackElo "1600"]\n'
MOVES = "\n1. e4 e5 2. Nf3 *"


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    """Knight moves a knight whenever it can, and its opponents move at random."""
    chance, texts = random.Random(1), []
    for _ in range(60):
        board = chess.Board()
        while board.ply() < 24 and (moves := list(board.legal_moves)):
            leaps = [move for move in moves if board.knights & chess.BB_SQUARES[move.from_square]]
            board.push(chance.choice(leaps if leaps and board.turn else moves))
        game = chess.pgn.Game.from_board(board)
        game.headers.update(White="Knight", WhiteElo="1500", BlackElo="1500")
        texts.append(str(game))
    path = tmp_path_factory.mktemp("games") / "games.pgn"
    path.write_text("\n\n".join([*texts, f"{RATED}\n1. e4 e5 2. Ke3 Ke7 3. d4 *"]))
    return path


def train(*arguments):
    return CliRunner().invoke(main, ["train", "policy", *map(str, arguments)])


@pytest.mark.parametrize(
    ("text", "move_filter", "ratings"),
    [
        (RATED + MOVES, MoveFilter(), {0: 1500, 1: 1600, 2: 1500}),
        (RATED + '[Black "Ann"]\n' + MOVES, MoveFilter(("Ann",)), {1: 1600}),
        (RATED + '[WhiteTitle "BOT"]\n' + MOVES, MoveFilter(), {1: 1600}),
        (RATED + '[TimeControl "120+1"]\n' + MOVES, MoveFilter(), None),
        (RATED + "\n1. e4 {[%clk 0:00:29]} e5 {[%clk 0:00:31]} *", MoveFilter(), {1: 1600}),
        (RATED + "\n1. e4 -- 2. d4 *", MoveFilter(), {0: 1500}),
        ('[WhiteElo "?"]\n' + MOVES, MoveFilter(), None),
        ('[WhiteElo "1400?"]\n' + MOVES, MoveFilter(rating=900), {0: 1400, 1: 900, 2: 1400}),
    ],
)
def test_which_moves_count(text, move_filter, ratings):
    game = move_filter.of(chess.pgn.read_game(io.StringIO(text)))
    assert (game and game.ratings) == ratings


def test_the_gradient_is_that_of_the_loss():
    """With three legal moves at like chances, none is too unlikely to be followed back."""
    board, policy = chess.Board("7k/8/8/8/8/1p6/8/K7 w"), shipped_policy()
    decisions = decisions_in(
        [RatedGame.of(board, [board.parse_san("Kb1")], {0: 1100})], new_shallow_search()
    )
    parameters = np.random.default_rng(1).normal(0, 0.05, len(policy.parameters)).astype("f4")
    gradient, backward, shape = (
        np.zeros_like(parameters),
        new(BackwardPass),
        (policy.width, policy.second_width),
    )
    weights = point_at(type(policy.weights)(), parameters, *shape)
    point_at(backward.gradient, gradient, *shape)

    def loss():
        return add_gradient(weights, backward, decisions.records, wrap(decisions.rows, Decision))

    loss()
    found, values = matrices_in(gradient.copy(), *shape), matrices_in(parameters, *shape)
    for name, matrix in found.items():
        at, step = np.unravel_index(np.abs(matrix).argmax(), matrix.shape), 1e-3
        values[name][at] += step
        higher = loss()
        values[name][at] -= step
        assert matrix[at] and (higher - loss()) / step == pytest.approx(matrix[at], rel=0.05), name


def test_a_stopped_fit_ends_as_an_unbroken_one_and_never_learns_held_out_games(games, tmp_path):
    (examples,) = examples_of(TextFile(games), MoveFilter(), tmp_path, lambda _: None)
    learned, held = (examples.choices(held_out=each)["game"] for each in (False, True))
    assert len(held) and set(learned).isdisjoint(held)

    def stop(job):
        if job.step == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        PolicyFit([examples], None, PolicyFitSettings(), tmp_path / "p").run(stop)
    resumed = PolicyFit([examples], None, PolicyFitSettings(), tmp_path / "p")
    assert resumed.step == 2
    resumed.run()
    resumed.checkpoint.path.unlink()
    assert (
        PolicyFit([examples], None, PolicyFitSettings(), tmp_path / "p").run().parameters
        == resumed.policy.parameters
    ).all()


def stop_after_one_step(monkeypatch, *arguments):
    def stop(job):
        raise KeyboardInterrupt

    run = PolicyFit.run
    with monkeypatch.context() as patch:
        patch.setattr(PolicyFit, "run", lambda job, _: run(job, stop))
        assert train(*arguments).exit_code == 130


def test_a_stopped_fit_goes_on_with_new_scores_if_the_network_changes(games, tmp_path, monkeypatch):
    output, folder = tmp_path / "p", tmp_path / "p.studies"
    stop_after_one_step(monkeypatch, games, "-o", output)
    (path,) = folder.glob("*.study")
    assert "epochs was 3, and is 4" in train(games, "-o", output, "--epochs", 4).output
    monkeypatch.setattr("plywise.engine.learning.imitation.examples.built_in_evaluations", str)
    stop_after_one_step(monkeypatch, games, "-o", output)
    assert list(folder.glob("*.study")) == [path]
    assert EXAMPLES.read(path).details["evaluations"] == ""
    assert CHECKPOINT.read(tmp_path / "p.checkpoint").details["step"] == 2
    (folder / "0123456789abcdef.study").write_text("of games that are no longer asked for")
    assert train(games, "-o", output).exit_code == 0
    assert list(tmp_path.iterdir()) == [output]


def test_one_players_habit_is_learned(games, tmp_path):
    def share_of_knights(**settings):
        board = chess.Board()
        chances = Engine(hash_mb=1, **settings).human_chances(board, 1500)
        return sum(chance for move, chance in chances.items() if "N" in board.san(move))

    output = tmp_path / "knight.policy"
    result = train(
        games, "-o", output, "--player", "knight", "--epochs", 20, "--learning-rate", 0.003
    )
    assert "illegal move '2. Ke3'" in result.output and "All" in result.output
    assert share_of_knights() < 0.3 and share_of_knights(policy_file=str(output)) > 0.7
    assert read_policy(output).provenance["player"] == "knight"
    assert list(tmp_path.iterdir()) == [output]


def test_bad_requests_are_refused_and_leave_nothing(games, tmp_path):
    for arguments, cause in [
        (["-o", games], "one of the files being read"),
        (["-o", tmp_path / "a", "--player", "Nobody"], "no game of 'Nobody'"),
        (["-o", tmp_path / "a", "--start", games], "not a Plywise human policy"),
    ]:
        result = train(games, *arguments)
        assert result.exit_code and cause in result.output
    assert not list(tmp_path.iterdir())
