"""Both evaluations against plain NumPy, their own symmetry, and bad files."""

import dataclasses

import chess
import numpy as np
import pytest

from plywise.engine import Engine, FileError, Limits, jit
from plywise.engine.board.conversion import encode_move, load_board
from plywise.engine.evaluation.king_buckets import king_buckets_of
from plywise.engine.evaluation.linear import LinearModel
from plywise.engine.evaluation.network import empty_cache
from plywise.engine.evaluation.weights_file import NETWORK, read_model, shipped_model, write_model
from plywise.engine.learning.network.learner import widened, with_dense_layers
from plywise.engine.search import evaluator as kernels
from plywise.engine.search.evaluator import MAX_EVALUATION, Evaluator, evaluate, install
from plywise.engine.storage.container import Format

from support.boards import random_boards, random_game
from support.models import by_the_book, counts_by_the_book, random_learner


@jit.entry
def step(evaluator: Evaluator, ply: int, move: int) -> None:
    if move:
        kernels.step_forward(evaluator, ply, move)
    else:
        kernels.step_by_passing(evaluator, ply)


def evaluator_for(model):
    evaluator = jit.new(Evaluator)
    install(evaluator, model.for_kernels())
    return evaluator


def from_scratch(evaluator, board):
    load_board(evaluator.steps[0].position, board)
    kernels.begin_line(evaluator)
    return evaluate(evaluator, 0)


def with_both_armies(boards):
    return [board for board in boards if min(map(int.bit_count, board.occupied_co)) > 1]


@pytest.mark.parametrize(("mirrored", "king_buckets"), [(True, 1), (False, 4), (True, 16)])
def test_incremental_equals_from_scratch(mirrored, king_buckets):
    model = random_learner(mirrored=mirrored, king_buckets=king_buckets).model()
    along, fresh, met = evaluator_for(model), evaluator_for(model), set()
    bucket_of, bucket_changes = king_buckets_of(king_buckets), 0

    def afresh(board):
        empty_cache(fresh.cache, fresh.network)
        return from_scratch(fresh, board)

    for seed in range(60):
        *_, game = random_game(seed, 50)
        board, ply = game.root(), 0
        from_scratch(along, board)
        for move in game.move_stack:
            met |= {(board.is_castling(move), board.is_en_passant(move), bool(move.promotion))}
            if move.from_square == board.king(chess.WHITE):
                bucket_changes += bucket_of[move.from_square] != bucket_of[move.to_square]
            step(along, ply, encode_move(board, move))
            board.push(move)
            ply += 1
            if seed % 3 == 0 or ply % 4 == 0:  # the others are updated late, several at once
                assert evaluate(along, ply) == afresh(board), board.fen()
        if not board.is_check():
            step(along, ply, 0)
            board.push(chess.Move.null())
            assert evaluate(along, ply + 1) == afresh(board)
    assert len(met) == 4
    assert bucket_changes > 20 or king_buckets == 1


@pytest.mark.parametrize(
    ("width", "buckets", "mirrored", "king_buckets"),
    [(32, 1, False, 1), (96, 8, True, 1), (160, 8, True, 8)],
)
def test_quantised_tracks_floating_point(width, buckets, mirrored, king_buckets):
    learner = random_learner(width, buckets, mirrored, king_buckets=king_buckets)
    evaluator, boards = evaluator_for(learner.model()), with_both_armies(random_boards(60))
    exact = np.array([by_the_book(*learner.parts(), mirrored, board) for board in boards])
    errors = exact - [from_scratch(evaluator, board) for board in boards]
    assert exact.std() > 40
    assert abs(errors).mean() < exact.std() / 10


def test_the_counts_are_those_that_python_chess_sees():
    evaluator, seen = evaluator_for(random_learner(dense=True).model()), []
    for board in with_both_armies(random_boards(150)):
        from_scratch(evaluator, board)
        seen.append(jit.view(evaluator.scratch.activations.values)[:96].tolist())
        assert seen[-1] == counts_by_the_book(board.board_fen(), board.turn), board.fen()
    assert np.reshape(seen, (-1, 48)).any(axis=0).all()


def test_the_dense_layers_track_floating_point():
    learner = random_learner(96, king_buckets=2, dense=True)
    model, boards = learner.model(), with_both_armies(random_boards(40))
    layers = [(each.weights / 64, each.biases / 8128) for each in model.dense_layers]
    both = evaluator_for(model), evaluator_for(dataclasses.replace(model, dense_layers=()))
    found = np.array([from_scratch(both[0], each) - from_scratch(both[1], each) for each in boards])
    exact = [
        by_the_book(*learner.parts(), True, each, layers)
        - by_the_book(*learner.parts(), True, each)
        for each in boards
    ]
    assert found.std() > 40
    assert abs(found - exact).mean() < found.std() / 10


def test_adding_dense_layers_or_neurons_changes_no_score():
    plain, dense = random_learner().model(), random_learner(dense=True).model()
    boards = with_both_armies(random_boards(10))
    for pair in ((plain, with_dense_layers(plain, 1)), (dense, widened(dense, 96, 1))):
        assert pair[1].dense_layers
        before, after = ([from_scratch(evaluator_for(m), each) for each in boards] for m in pair)
        assert before == after and len(set(before)) > 1


@pytest.mark.parametrize("name", ["linear", "network"])
def test_colours_are_symmetric(name):
    evaluator = evaluator_for(shipped_model(name))
    for board in random_boards(80):
        assert from_scratch(evaluator, board) == from_scratch(evaluator, board.mirror())


@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_weights_do_not_overflow_with_the_most_pieces(sign):
    board = chess.Board("qqqqkqqq/qqqqqqqq/pppppppp/8/8/PPPPPPPP/QQQQQQQQ/QQQQKQQQ w - - 0 1")
    learner = random_learner(width=2048)
    hidden, biases, outputs, output_biases = learner.parts()
    hidden[:], biases[:], outputs[:], output_biases[:] = 1.98, 1.98, sign * 1.98, 0
    learner.set_parts(hidden, biases, outputs, output_biases)
    assert from_scratch(evaluator_for(learner.model()), board) == sign * MAX_EVALUATION
    outputs[:, 1] *= -1  # the two halves, each as large as can be, now cancel
    learner.set_parts(hidden, biases, outputs, output_biases + 1)
    assert from_scratch(evaluator_for(learner.model()), board) == 400


def test_the_linear_terms_add_up_to_its_score():
    engine = Engine(evaluation="linear", hash_mb=1)
    for board in with_both_armies(random_boards(20)):
        verdict = engine.evaluate(board)
        assert abs(sum(verdict.terms.values()) - verdict.score.centipawns) <= len(verdict.terms)
    a_rook_up = engine.evaluate(chess.Board("4k3/pppp4/8/8/8/8/PPPP4/R3K3 w - - 0 1"))
    assert a_rook_up.terms["Material"] > 200


def test_weights_files_round_trip(tmp_path):
    for model in (
        random_learner().model(),
        random_learner(king_buckets=4, dense=True).model(),
        shipped_model("linear"),
    ):
        write_model(tmp_path / "w", model)
        np.testing.assert_equal(*map(dataclasses.asdict, (read_model(tmp_path / "w"), model)))


def spoiled(path, how):
    model = random_learner().model()
    if how == "overflow":
        model = dataclasses.replace(model, output_weights=model.output_weights * 0 + 200)
    write_model(path, model)
    whole, contents = path.read_bytes(), NETWORK.read(path)
    if how in ("truncated", "checksum", "not a Plywise"):
        damaged = {"truncated": whole[:-9], "checksum": whole[:-1] + b"?"}
        path.write_bytes(damaged.get(how, b"\x20\x2f\xf3\x7a another engine's network"))
    elif how == "format 4":
        Format("network", 4).write(path, contents.details, contents.arrays)
    elif how == "its kind":
        Format("training data", 1).write(path, {}, {})
    elif how == "hidden_weights is":
        NETWORK.write(path, contents.details | {"width": 64}, contents.arrays)
    elif how == "cannot read":
        path.unlink()
    return str(path)


@pytest.mark.parametrize(
    "cause",
    [
        "truncated",
        "checksum",
        "not a Plywise",
        "format 4",
        "its kind",
        "hidden_weights is",
        "overflow",
        "cannot read",
    ],
)
def test_a_bad_file_is_refused_and_the_engine_keeps_what_it_had(tmp_path, cause):
    write_model(tmp_path / "good", LinearModel.material_only())
    engine = Engine(hash_mb=1, eval_file=str(tmp_path / "good"))
    with pytest.raises(FileError, match=cause):
        engine.configure(eval_file=spoiled(tmp_path / "bad", cause), hash_mb=2)
    assert (engine.settings.evaluation, engine.settings.hash_mb) == ("linear", 1)
    assert engine.evaluate(chess.Board()).score.centipawns == 0


@pytest.mark.parametrize("pieces", ["Q7", "R7", "BB6"])
def test_a_bare_king_is_mated_without_tables(pieces):
    engine = Engine(hash_mb=4, endgame_tables=False)
    board = chess.Board(f"8/8/8/2k5/8/8/7K/{pieces} w - - 0 1")
    while not board.is_game_over(claim_draw=False) and board.halfmove_clock < 100:
        board.push(engine.play(board, Limits(nodes=30_000)).move)
    assert board.is_checkmate()
