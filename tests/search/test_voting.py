import chess

from plywise.engine import Limits, SearchControl
from plywise.engine.board.conversion import encode_move
from plywise.engine.evaluation.weights_file import shipped_model
from plywise.engine.search.aspiration import search_to_depth
from plywise.engine.search.driver.clock import TimeBudget
from plywise.engine.search.driver.searcher import Searcher, new_transposition_table
from plywise.engine.search.driver.task import RootLine, Task
from plywise.engine.search.driver.voting import Ballot, elect
from plywise.engine.search.scores import INFINITE, mate_in, mated_in

A, B = 100, 200


def found(move, score, depth=10, ceiling=INFINITE):
    return Ballot(RootLine((move,), score, depth, depth), ceiling)


def test_threads_that_agree_outvote_one_with_a_slightly_higher_score():
    deepest = found(B, 20, depth=11)
    assert elect(found(A, 25), [found(B, 20), deepest]) is deepest.line


def test_a_much_higher_score_outweighs_a_majority():
    assert elect(found(A, 20), [found(A, 20), found(B, 90)]).moves == (B,)


def test_the_main_thread_wins_a_tie():
    main = found(A, 20)
    assert elect(main, [found(B, 20)]) is main.line


def test_the_fastest_mate_wins_whatever_its_depth():
    fastest = found(B, mate_in(5), depth=3)
    assert elect(found(A, mate_in(9), depth=30), [found(A, mate_in(9)), fastest]) is fastest.line


def test_a_loss_stands_only_if_the_main_thread_found_it():
    lost, hopeful = found(A, mated_in(6)), found(B, -300)
    assert elect(lost, [hopeful]) is lost.line
    assert elect(hopeful, [lost]) is hopeful.line


def test_a_thread_that_fails_low_votes_by_its_ceiling_but_reports_no_bound_as_its_score():
    failing = found(B, 90, ceiling=10)
    assert elect(found(A, 20), [failing]).moves == (A,)
    assert elect(found(A, -30), [failing]).score == 90


def test_a_thread_stopped_while_failing_low_knows_that_its_score_is_stale():
    searcher = Searcher(new_transposition_table(1), 1, shipped_model("network").for_kernels())
    board, worker, ceilings = chess.Board(), searcher.workers[0], []
    moves = [encode_move(board, move) for move in board.legal_moves]
    for nodes in (100, 200, 400, 800, 1600, 10**7):
        searcher.forget()
        searcher.set_root(board)
        searcher.run(Task(moves, 1, Limits(depth=3), TimeBudget(), SearchControl()), lambda _: None)
        searcher.shared.stop, worker.node_limit = False, worker.nodes + nodes
        worker.root.score = 600
        search_to_depth(worker, 5)
        ceilings.append(worker.root.ceiling)
    assert min(ceilings) < 600 and ceilings[-1] == INFINITE
