"""Short mates that a crushing lead would hide, against a search of every move."""

import chess
import pytest

from plywise.engine import Engine, Limits
from plywise.engine.evaluation.weights_file import shipped_model
from plywise.engine.search.aspiration import search_to_depth
from plywise.engine.search.driver.searcher import Searcher, new_transposition_table


def ends_in_mate(board, plies):
    """Whether the side that makes the last of these plies can force a mate by then."""
    if board.is_checkmate():
        return plies % 2 == 0
    if plies == 0 or board.is_stalemate():
        return False

    def after(move):
        board.push(move)
        is_mated = ends_in_mate(board, plies - 1)
        board.pop()
        return is_mated

    return (any if plies % 2 else all)(map(after, list(board.legal_moves)))


@pytest.mark.parametrize(
    ("fen", "mate"),
    [
        ("8/8/2K1pQ2/b7/5B2/5R1p/P1k3N1/8 w", 3),
        ("B2NK3/P7/2p4k/8/8/6Q1/1n1p3P/8 w", 3),
        ("7K/4RNp1/8/2R5/k6p/4p3/8/1N1B4 b", -3),
        ("8/4K1k1/5R2/p3B3/3p3N/1P2Np2/8/8 b", -3),
    ],
)
def test_either_side_sees_a_short_mate_unasked(fen, mate):
    board, engine = chess.Board(fen), Engine(hash_mb=1, endgame_tables=False)
    result = engine.analyse(board, Limits(nodes=120_000))
    assert result.score.mate == mate
    board.push(result.move)
    assert ends_in_mate(board, abs(2 * mate) - (mate > 0) - 1)


def test_a_search_does_not_pay_for_the_hunts_of_the_one_before():
    """Self-play deepens by itself, without `Searcher.run`."""
    searcher = Searcher(new_transposition_table(1), 1, shipped_model("linear").for_kernels())
    searcher.set_root(chess.Board())
    (worker,) = searcher.workers
    worker.root.hunted_nodes = 1000
    search_to_depth(worker, 1)
    assert worker.root.hunted_nodes == 0
