"""The XBoard protocol as hosts speak it, line by line, to the real process."""

import itertools
import time

import chess
import pytest

from plywise.engine.limits import Clock, Limits
from plywise.protocols.xboard.timekeeper import Timekeeper

from support.conversation import PATIENCE, Conversation

MATE_IN_ONE = "7k/8/6K1/8/8/8/8/R7 w - - 0 1"
MIDDLEGAME = "r1bq1rk1/pp2bppp/2n1pn2/3p4/2PP4/2N2N2/PP2BPPP/R1BQ1RK1 w - - 0 9"
FOR_EVER = "st 100000"
PINGS = itertools.count()


@pytest.fixture(scope="module")
def process():
    with Conversation() as conversation:
        conversation.features = conversation.ask("xboard", "protover 2", until="feature done=1")
        conversation.ask("option OwnBook=0", "memory 2", "sd 1", "go", until="move")
        yield conversation


@pytest.fixture
def xboard(process):
    replies(process, "exit", "new", "easy", "nopost", FOR_EVER, "option MultiPV=1")
    return process


def replies(xboard, *commands):
    number = next(PINGS)
    return xboard.ask(*commands, f"ping {number}", until=f"pong {number}")[:-1]


def assert_moves_legally(lines, board):
    word, move = lines[-1].split()
    assert word == "move" and board.push_xboard(move)


def after(*moves):
    board = chess.Board()
    for move in moves:
        board.push_uci(move)
    return board


def first_moves_at_depth(xboard, depth, count=1):
    lines = [xboard.until(f"{depth} ")[-1] for _ in range(count)]
    return {line.split()[4] for line in lines}


def test_features(process):
    assert (process.features[0], process.features[-1]) == ("feature done=0", "feature done=1")
    declared = " ".join(process.features).split()
    wanted = 'ping=1 setboard=1 usermove=1 sigint=0 colors=0 memory=1 nps=1 egt="syzygy" exclude=1'
    assert set(wanted.split()) <= set(declared)
    assert 'feature option="MoveOverhead -spin 10 0 10000"' in process.features
    assert 'feature option="OwnBook -check 1"' in process.features


def test_courtesies_get_no_answer(xboard):
    courtesies = ["accepted ping", "rejected nps", "random", "computer", "name A B", "rating 1 2"]
    others = ["draw", "ics -", "otim 5", "?", ".", "cores 1", "option ClearHash", "egtpath syzygy"]
    assert replies(xboard, *courtesies, *others, "result 1-0 {White mates}") == []


@pytest.mark.parametrize(
    ("command", "reply"),
    [
        ("dance now", "Error (unknown command): dance now"),
        ("level 40", "Error (bad argument): level 40"),
        ("st nan", "Error (bad argument): st nan"),
        ("undo", "Error (no move to take back): undo"),
        ("usermove e2e5", "Illegal move: e2e5"),
        ("e2e5", "Illegal move: e2e5"),
        ("option Nope=1", "tellusererror there is no option named 'Nope'"),
    ],
)
def test_a_bad_command_is_explained_and_play_goes_on(xboard, command, reply):
    assert replies(xboard, command) == [reply]
    assert_moves_legally(replies(xboard, "sd 2", "usermove e2e4"), after("e2e4"))


def test_an_illegal_position_refuses_moves_until_it_is_replaced(xboard):
    lines = replies(xboard, "setboard 8/8/8/8/8/8/4P3/4K3 w - - 0 1", "usermove e2e4", "go")
    assert [line.split()[0] for line in lines] == ["tellusererror", "Illegal", "Error"]
    assert "no kings" in lines[0]
    assert_moves_legally(replies(xboard, "new", "sd 2", "go"), chess.Board())


def test_cute_chess_gives_black_the_move_with_a_bare_one(xboard):
    fen = MIDDLEGAME.replace(" w ", " b ")
    lines = replies(xboard, "force", "b2b3", f"setboard {fen}", "sd 2", "go")
    assert len(lines) == 1
    assert_moves_legally(lines, chess.Board(fen))


def test_undo_and_remove(xboard):
    lines = replies(xboard, "force", "f2f3", "e7e5", "g2g4", "a7a6", "a2a3", "b7b6", "remove")
    assert lines + replies(xboard, "undo", "sd 2", "go") == ["move d8h4", "0-1 {Black mates}"]


def test_playother_answers_the_next_move(xboard):
    assert replies(xboard, "force", "sd 2", "e2e4", "playother") == []
    assert_moves_legally(replies(xboard, "usermove e7e5"), after("e2e4", "e7e5"))


def test_playother_ponders_until_the_next_move(xboard):
    xboard.send("force", "hard", "sd 2", "e2e4", "playother")
    deadline = time.monotonic() + PATIENCE
    while not (lines := replies(xboard, "hint")):
        assert time.monotonic() < deadline
    assert after("e2e4").parse_xboard(lines[0].removeprefix("Hint: "))
    assert_moves_legally(xboard.ask("usermove a7a5", until="move"), after("e2e4", "a7a5"))


@pytest.mark.parametrize("command", ["level {0} {0}:{0} {0}", "st {0}", "time {0}", "nps {0}"])
def test_huge_numbers_are_as_good_as_endless(xboard, command):
    lines = replies(xboard, command.format("9" * 400), "sd 2", "go")
    assert len(lines) == 1
    assert_moves_legally(lines, chess.Board())


@pytest.mark.parametrize("command", ["force", "result 1-0 {time}", "new"])
def test_a_search_is_abandoned_without_a_move(xboard, command):
    xboard.ask("post", "go", until="2 ")
    assert not any(line.startswith("move") for line in replies(xboard, command))


def test_a_ping_waits_for_the_move_that_a_question_mark_hurries(xboard):
    xboard.ask("post", "go", "ping early", until="3 ")
    assert_moves_legally(xboard.ask("?", until="pong early")[:-1], chess.Board())


@pytest.mark.parametrize("commands", [("st 1", "nps 5000", "time 100"), ("nps 1", "st 5000")])
def test_a_node_rate_turns_time_into_nodes(xboard, commands):
    lines = replies(xboard, f"setboard {MIDDLEGAME}", "post", *commands, "go")
    assert 5000 <= int(lines[-2].split()[3]) < 7500


@pytest.mark.parametrize("commands", [("level 0 0:01 0.01", "time 20"), ("st 0",), ("st 0.05",)])
def test_short_clocks_give_a_move(xboard, commands):
    assert_moves_legally(replies(xboard, *commands, "go"), chess.Board())


def test_mate_scores_and_results(xboard):
    lines = replies(xboard, f"setboard {MATE_IN_ONE}", "post", "sd 3", "go")
    assert lines[-3].split()[1] == "100001"
    assert lines[-2:] == ["move a1a8", "1-0 {White mates}"]
    lines = replies(xboard, "setboard 7k/1R6/8/8/8/8/R6P/7K b - - 0 1", "go")
    assert lines[-2].split()[1] == "-100001"


def test_the_opponents_move_can_end_the_game(xboard):
    assert replies(xboard, f"setboard {MATE_IN_ONE}", "a1a8") == ["1-0 {White mates}"]
    stalemating = ["setboard 7k/8/6K1/8/8/8/8/5Q2 w - - 0 1", "f1f7"]
    assert replies(xboard, *stalemating) == ["1/2-1/2 {Stalemate}"]


def test_a_draw_by_our_own_move_is_offered_before_the_move(xboard):
    lines = replies(xboard, "setboard 7k/8/6K1/8/8/8/8/R7 b - - 99 90", "sd 2", "go")
    assert lines == ["offer draw", "move h8g8", "1/2-1/2 {Fifty-move rule}"]


def test_nothing_is_claimed_in_force_mode(xboard):
    assert replies(xboard, "force", *["g1f3", "g8f6", "f3g1", "f6g8"] * 3) == []


def test_chess960_castles_by_name(xboard):
    fen = "4rkr1/4p1p1/8/8/8/8/8/6KR w H - 0 1"
    lines = replies(xboard, "variant fischerandom", f"setboard {fen}", "force", "usermove O-O")
    assert lines + replies(xboard, "sd 1", "go") == ["1-0 {White mates}"]
    xboard.send("undo", "exclude all", "include O-O", "analyze")
    assert first_moves_at_depth(xboard, 1) == {"O-O"}
    assert replies(xboard, "exit", "sd 2", "go")[-2:] == ["move O-O", "1-0 {White mates}"]


@pytest.mark.parametrize("is_hit", [True, False])
@pytest.mark.parametrize("limit", [FOR_EVER, "level 0 100 0"])
def test_pondering(xboard, is_hit, limit):
    board = chess.Board(MIDDLEGAME)
    lines = xboard.ask(f"setboard {MIDDLEGAME}", "hard", limit, "sd 4", "go", until="Hint:")
    assert_moves_legally(lines[:-1], board)
    assert replies(xboard, "hint") == lines[-1:]
    expected = board.parse_xboard(lines[-1].split()[1])
    reply = next(move for move in board.legal_moves if (move == expected) == is_hit)
    board.push(reply)
    assert_moves_legally(xboard.ask(f"usermove {reply}", until="move"), board)


def test_analysis_follows_the_board_and_never_moves(xboard):
    def analysed(*commands):
        lines = replies(xboard, "exit") + xboard.ask(*commands, "analyze", ".", until="3 ")
        assert all(line[0].isdigit() for line in lines)
        return lines[-1].split()

    assert analysed("force", "f2f3", "e7e5", "g2g4")[1::3] == ["100001", "d8h4"]
    assert xboard.ask("usermove d8h4", until="0 ")[-1].split()[1] == "-100000"
    assert xboard.ask("undo", until="1 ")[-1].split()[1::3] == ["100001", "d8h4"]
    assert xboard.ask(f"setboard {MATE_IN_ONE}", until="1 ")[-1].split()[4] == "a1a8"
    assert analysed("exclude a1a8")[4] != "a1a8"
    assert analysed("exclude all", "include a1b1")[4] == "a1b1"


def test_an_option_restarts_analysis(xboard):
    xboard.ask("analyze", until="2 ")
    xboard.send("option MultiPV=3")
    assert len(first_moves_at_depth(xboard, 1, count=3)) == 3


def test_quit_ends_a_search_and_a_host_need_not_name_a_version():
    with Conversation() as xboard:
        xboard.ask("xboard", "new", "analyze", until="1 ")
        xboard.send("quit")
        assert xboard.process.wait(PATIENCE) == 0


def test_a_level_counts_moves_and_keeps_its_own_clock():
    control = Timekeeper()
    control.set_level("2 1:30 0.5")
    assert control.limits(1).clock == Clock(90, 0.5, 2)
    control.charge(1, 10)
    assert control.limits(3).clock == Clock(80.5, 0.5, 1)
    control.charge(3, 10)
    assert control.limits(5).clock == Clock(161, 0.5, 2)
    control.set_remaining("250")
    assert control.limits(5).clock.remaining == 2.5


def test_later_periods_of_a_level_are_passed_over():
    control = Timekeeper()
    control.set_level("40 25+5 0")
    assert control.limits(0).clock == Clock(25 * 60, 0, 40)


def test_time_stands_in_for_an_st_that_was_rounded_to_zero():
    control = Timekeeper()
    control.set_seconds_per_move("0")
    control.set_remaining("50")
    assert control.limits(0) == Limits(seconds=0.5)


def test_new_clears_the_depth_and_the_node_rate():
    control = Timekeeper()
    control.set_seconds_per_move("2")
    control.set_depth("3")
    control.set_node_rate("100")
    assert control.limits(0) == Limits(nodes=200, depth=3)
    control.new_game()
    assert control.limits(0) == Limits(seconds=2)
