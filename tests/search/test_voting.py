from plywise.engine.search.driver.task import RootLine
from plywise.engine.search.driver.voting import elect
from plywise.engine.search.scores import mate_in, mated_in

A, B = 100, 200


def found(move, score, depth=10):
    return RootLine((move,), score, depth, depth)


def test_threads_that_agree_outvote_one_with_a_slightly_higher_score():
    deepest = found(B, 20, depth=11)
    assert elect(found(A, 25), [found(B, 20), deepest]) is deepest


def test_a_much_higher_score_outweighs_a_majority():
    assert elect(found(A, 20), [found(A, 20), found(B, 90)]).moves == (B,)


def test_the_main_thread_wins_a_tie():
    main = found(A, 20)
    assert elect(main, [found(B, 20)]) is main


def test_the_fastest_mate_wins_whatever_its_depth():
    fastest = found(B, mate_in(5), depth=3)
    assert elect(found(A, mate_in(9), depth=30), [found(A, mate_in(9)), fastest]) is fastest


def test_a_loss_stands_only_if_the_main_thread_found_it():
    lost, hopeful = found(A, mated_in(6)), found(B, -300)
    assert elect(lost, [hopeful]) is lost
    assert elect(hopeful, [lost]) is hopeful
