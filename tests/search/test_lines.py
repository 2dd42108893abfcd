"""What a search tells: whole mating lines, replies, news, and draws seen with contempt."""

import random

import chess
import pytest

from plywise.engine import Clock, Engine, Limits

from support.boards import random_boards
from support.endgames import random_positions


def mates_shown_whole(board, results):
    lines = [line for result in results for line in result.lines if line.score.mate]
    for line in lines:
        assert len(line.moves) == abs(2 * line.score.mate) - (line.score.mate > 0), board.fen()
        assert board.variation_san(line.moves).endswith("#")
    return len(lines)


@pytest.mark.parametrize(("lines", "has_tables"), [(1, True), (1, False), (2, False)])
def test_a_search_cut_short_anywhere_shows_its_mates_whole(lines, has_tables):
    engine = Engine(hash_mb=1, lines=lines, endgame_tables=has_tables)
    chance, mates, unshown = random.Random(1), 0, 0
    for name in ("KRRvK", "KQRvKR", "KQQvKN", "KQPvKP"):
        for board in random_positions(name, 25):
            results, limits = [], Limits(nodes=chance.randrange(500, 20_000))
            answer = engine.analyse(board, limits, on_progress=results.append)
            mates_shown_whole(board, results[-3:])
            mates += mates_shown_whole(board, [answer])
            unshown += abs(answer.score.centipawns) == 20_000
    assert mates >= 20 and unshown <= mates / 3


def test_a_table_mate_with_no_time_to_find_its_line_is_only_a_win():
    board, engine = chess.Board("8/8/2R5/3k4/8/8/8/1K6 w"), Engine(hash_mb=1)
    hurried = engine.play(board, Limits(clock=Clock(0)))
    assert (hurried.score.mate, hurried.score.centipawns) == (None, 20_000)
    assert mates_shown_whole(board, [calm := engine.play(board, Limits(depth=1))]) == 1
    assert hurried.move == calm.move and hurried.ponder


@pytest.mark.parametrize("settings", [{}, {"level": 0}, {"search": "mcts"}])
def test_every_answer_has_a_legal_reply_where_there_is_one(settings):
    engine = Engine(hash_mb=1, **settings)
    for board in [*random_boards(10), *random_positions("KPvK", 10), *random_positions("KNvK", 2)]:
        answer = engine.play(board, Limits(depth=1))
        if answer.move:
            board.push(answer.move)
            assert answer.ponder in (list(board.legal_moves) or [None])


@pytest.mark.parametrize("contempt", [-200, 0, 200])
def test_contempt_is_what_a_draw_costs_whichever_side_is_played(contempt):
    engine = Engine(hash_mb=1, contempt=contempt)
    for turn in "wb":
        board = chess.Board(f"1n2k3/8/8/8/8/8/8/1N2K3 {turn} - - 97 90")
        assert engine.play(board, Limits(depth=6)).score.centipawns == -contempt
        assert engine.analyse(board, Limits(depth=6)).score.centipawns == 0


def test_contempt_decides_whether_to_repeat():
    board = chess.Board()
    for move in ["Nf3", "Nf6", "Ng1", "Ng8", "Nf3", "Nf6", "Ng1"]:
        board.push_san(move)
    for contempt in (-200, 200):
        move = Engine(hash_mb=1, contempt=contempt).play(board, Limits(depth=6)).move
        assert (board.san(move) == "Ng8") == (contempt < 0)
