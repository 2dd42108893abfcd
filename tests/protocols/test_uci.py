"""UCI as hosts speak it, line by line, to the real process."""

import random
import re

import chess
import pytest

from support import run_plywise
from support.conversation import PATIENCE, Conversation

MATE_IN_ONE = "7k/8/6K1/8/8/8/8/R7 w - - 0 1"
MIDDLEGAME = "r1bq1rk1/pp2bppp/2n1pn2/3p4/2PP4/2N2N2/PP2BPPP/R1BQ1RK1 w - - 0 9"
CASTLING = "r3k2r/pppppppp/8/8/8/8/PPPPPPPP/R3K2R w {} - 0 1"
USUAL = {"Hash": 2, "Threads": 1, "MultiPV": 1, "UCI_Chess960": False, "UCI_ShowWDL": False}


def setoption(name, value):
    return f"setoption name {name} value {value}"


@pytest.fixture(scope="module")
def process():
    with Conversation() as conversation:
        conversation.ask("uci", "go depth 1", until="bestmove")  # waits for any compiling
        yield conversation


@pytest.fixture
def uci(process):
    options = [setoption(name, value) for name, value in USUAL.items()]
    process.ask("stop", *options, "ucinewgame", "position startpos", "isready", until="readyok")
    return process


def search(uci, position, go):
    return uci.ask(f"position {position}", f"go {go}", until="bestmove")


def replies(uci, *commands):
    return uci.ask(*commands, "isready", until="readyok")[:-1]


def best(lines):
    return lines[-1].split()[1]


def variations(lines):
    return [line.split(" pv ")[1].split() for line in lines if " pv " in line]


def shown_fen(uci, position):
    lines = replies(uci, f"position {position}", "d")
    return next(line.removeprefix("Fen: ") for line in lines if line.startswith("Fen: "))


def assert_legal(lines, board):
    """Every variation replays, and the move is the first of the last one."""
    for variation in [*variations(lines), lines[-1].split()[1::2]]:
        replay = board.copy()
        for move in variation:
            assert replay.push_uci(move)
    assert best(lines) == variations(lines)[-1][0]


def test_noise_is_tolerated(uci):
    uci.send("", "stop", "ponderhit", "debug on", "caf\xe9\x1b[2J\r", encoding="latin-1")
    assert replies(uci) == ["info string unknown command: caf\ufffd [2J"]
    lines = search(uci, "\tstartpos   moves e2e4\r", "sideways depth 3\r")
    assert_legal(lines, chess.Board("rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1"))
    assert uci.ask("joho isready", until="readyok") == ["readyok"]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (setoption("Nope", 1), "no option named 'Nope'"),
        (setoption("Hash", "many"), "Hash must be a whole number from 1"),
        (setoption("Threads", 0), "Threads must be a whole number from 1"),
        (setoption("Ponder", "perhaps"), "true or false"),
        (setoption("Evaluation", "psychic"), "network or linear"),
        (setoption("EvalFile", "no such file"), "no such file"),
        (setoption("Debug Log File", "no such/log"), "cannot write the log"),
        ("setoption Hash 1", "expected `setoption name"),
        ("bench deep", "expected `bench`"),
        ("go perft 99", "perft depth"),
    ],
)
def test_a_bad_command_is_explained_and_play_goes_on(uci, command, cause):
    (line,) = replies(uci, command)
    assert line.startswith("info string") and cause in line
    assert_legal(search(uci, "startpos", "depth 2"), chess.Board())


def test_option_names_ignore_case_and_values_may_be_empty(uci):
    commands = [setoption("move OVERHEAD", 10), setoption("SyzygyPath", "<empty>")]
    assert replies(uci, *commands, "setoption name Clear Hash", setoption("EvalFile", "")) == []


def test_the_log_holds_both_sides_until_it_is_closed(uci, tmp_path):
    log = tmp_path / "a name value é.log"
    replies(uci, setoption("Debug Log File", log))
    replies(uci, setoption("Debug Log File", "<empty>"))
    entries = [line.split(" ", 1)[1] for line in log.read_text(encoding="utf-8").splitlines()]
    assert entries == [">> isready", "<< readyok", f">> {setoption('Debug Log File', '<empty>')}"]


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        ("fen 4k3/8/8/8/8/8/4P3/R7 w - - 0 1", "no kings"),
        ("fen 4k3/8/8/8/8/8/4R3/4K3 w - - 0 1", "could capture the king"),
        ("fen P3k3/8/8/8/8/8/8/4K3 w", "back rank"),
        ("fen not/a/board w", "cannot read the FEN"),
        ("startpos moves e2e4 e7e4", "e7e4 is not a legal move"),
        ("startpos moves a1a1", "a1a1 is not a legal move"),
        ("startpos moves e2e4 f7f6 d1h5 0000", "0000 is not a legal move"),
        ("startpos moves e2e4 e7e9", "e7e9 is not a legal move"),
        ("startpos moves Nf3", "Nf3 is not a legal move"),
        ("fen 4k3/8/8/8/8/8/4P3/4K3 x - - 0 1", "cannot read the FEN"),
        ("startpos e2e4", "expected `startpos`"),
        ("", "expected `startpos`"),
        pytest.param("startpos moves" + " g1f3 g8f6 f3g1 f6g8" * 60_000, "longer than", id="long"),
    ],
)
def test_a_bad_position_never_leaves_the_last_board(uci, position, cause):
    lines = search(uci, position, "depth 2")
    assert cause in lines[-2] and lines[-1] == "bestmove (none)"
    assert_legal(search(uci, "startpos", "depth 2"), chess.Board())


@pytest.mark.parametrize(
    ("position", "fen"),
    [
        ("fen 4k3/7p/8/8/8/8/7P/4K3 w KQkq e6", "4k3/7p/8/8/8/8/7P/4K3 w - - 0 1"),
        ("joho startpos foo moves g1f3 hello g8f6 f3g1 f6g8 bar", chess.STARTING_FEN[:-3] + "4 3"),
        (f"new fen {MIDDLEGAME} please moves", MIDDLEGAME),
        ("fen r3k3/1P6/8/8/8/8/7P/4K3 moves b7a8N 0000", "N3k3/8/8/8/8/8/7P/4K3 w - - 1 2"),
        pytest.param(
            "startpos moves" + " g1f3 g8f6 f3g1 f6g8" * 1000,
            chess.STARTING_FEN.replace("0 1", "4000 2001"),
            id="long",
        ),
    ],
)
def test_harmless_oddities_are_accepted(uci, position, fen):
    assert shown_fen(uci, position) == fen
    assert_legal(search(uci, position, "depth 3"), chess.Board(fen))


def test_positions_that_share_their_first_moves_are_each_read_rightly(uci):
    chance, board = random.Random(1), chess.Board()
    for _ in range(150):
        for _ in range(min(chance.choice([0, 0, 1, 3]), len(board.move_stack))):
            board.pop()
        for _ in range(chance.randrange(4)):
            if moves := list(board.legal_moves):
                board.push(chance.choice(moves))
        position = f"startpos moves {' '.join(map(str, board.move_stack))}"
        if chance.random() < 0.1:
            assert "refused" in replies(uci, f"position {position} a1h5")[0]
        assert shown_fen(uci, position) == board.fen()


def test_finished_games_have_no_move(uci):
    mated = search(uci, f"fen {MATE_IN_ONE} moves a1a8", "depth 3")
    assert mated == ["info depth 0 score mate 0", "bestmove (none)"]
    stalemated = search(uci, "fen 7k/5Q2/6K1/8/8/8/8/8 b - - 0 1", "wtime 9 btime 9")
    assert stalemated == ["info depth 0 score cp 0", "bestmove (none)"]


@pytest.mark.parametrize(
    "go",
    [
        *("wtime 100", "btime 100", "wtime 0 btime 500", "wtime -5 btime 3000", "movetime 0"),
        *("wtime 1 winc 9000000", "wtime 50 movestogo 0", "wtime 90000000 depth 2"),
        *("wtime 90000000 nodes 500", "nodes 0", "depth 0", "depth x", "depth nan", "movetime"),
        *("depth 2 searchmoves 0000", "depth -1", "nodes -1", "mate -1 depth 2"),
    ],
)
def test_any_limit_ends_in_a_scored_legal_move(uci, go):
    assert_legal(search(uci, f"fen {MIDDLEGAME}", go), chess.Board(MIDDLEGAME))


def test_go_mate_ends_with_the_whole_mating_line(uci):
    lines = search(uci, "fen kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1", "mate 2")
    assert " score mate 2 " in lines[-2]
    assert best(lines) == "a1a6" and len(variations(lines)[-1]) == 3


def test_a_long_search_tells_the_same_news_every_time_and_ends_with_an_exact_line(uci):
    def heard():
        lines = uci.ask(
            "ucinewgame", f"position fen {MIDDLEGAME}", "go nodes 99000000", until="info"
        )
        # Which depth first leaves its window depends on the network, so wait for one that does.
        while "bound" not in lines[-1]:
            lines += uci.until("info")
        while sum(" currmove " in line for line in lines) < 3 or " currmove " not in lines[-1]:
            lines += uci.until("info")
        rest = uci.ask("stop", until="bestmove")
        assert "bound" not in rest[-2]
        assert_legal(lines + rest, chess.Board(MIDDLEGAME))
        return [re.sub(r" (nps|time) \d+", "", line) for line in lines]

    lines = heard()
    assert lines == heard()
    assert re.fullmatch(r"info depth \d+ currmove \w{4} currmovenumber \d+", lines[-1])
    assert any(re.search(r" score cp -?\d+ (low|upp)erbound nodes ", line) for line in lines)


def test_a_line_that_ends_in_a_draw_still_gets_a_move_to_ponder_on(uci):
    lines = search(uci, "fen 1n2k3/8/8/8/8/8/8/1N2K3 w - - 99 90", "depth 3")
    assert len(variations(lines)[-1]) == 1 and " ponder " in lines[-1]


def test_searchmoves_restricts_the_choice(uci):
    assert best(search(uci, f"fen {MATE_IN_ONE}", "searchmoves a1b1 a1a9 depth 3")) == "a1b1"


@pytest.mark.parametrize("position", [MATE_IN_ONE, f"{MATE_IN_ONE} moves a1a8", "8/8 w"])
@pytest.mark.parametrize(
    ("manner", "release"), [("infinite", "stop"), ("ponder", "stop"), ("ponder", "ponderhit")]
)
def test_the_move_is_held_until_released(uci, position, manner, release):
    lines = uci.ask(f"position fen {position}", f"go {manner} depth 1", until="info")
    for _ in range(20):
        lines += replies(uci)
    assert not any(line.startswith("bestmove") for line in lines)
    expected = "a1a8" if position == MATE_IN_ONE else "(none)"
    assert best(uci.ask(release, until="bestmove")) == expected


def test_ponderhit_starts_the_clock(uci):
    uci.ask(f"position fen {MIDDLEGAME}", "go ponder wtime 1 btime 1", until="info depth")
    assert chess.Board(MIDDLEGAME).parse_uci(best(uci.ask("ponderhit", until="bestmove")))


def test_every_go_gets_exactly_one_move(uci):
    burst = ["go ponder wtime 9000 btime 9000", "stop", "go infinite", "go depth 2", "go", "stop"]
    lines = replies(uci, *burst * 10)
    assert sum(line.startswith("bestmove") for line in lines) == 40
    assert lines[-1].startswith("bestmove")


def test_an_idle_stop_does_not_end_the_next_search(uci):
    uci.send("stop")
    assert search(uci, f"fen {MIDDLEGAME}", "depth 6")[-2].startswith("info depth 6 ")


@pytest.mark.parametrize(
    ("chess960", "rights", "castle"),
    [(True, "KQkq", "e1h1"), (True, "HAha", "e1h1"), (False, "HAha", "e1g1")],
)
def test_castling_is_written_as_the_host_expects(uci, chess960, rights, castle):
    uci.send(setoption("UCI_Chess960", chess960))
    lines = search(uci, f"fen {CASTLING.format(rights)}", f"depth 3 searchmoves {castle}")
    assert best(lines) == variations(lines)[-1][0] == castle


def test_perft_prints_what_perft_tools_read(uci):
    lines = uci.ask("position startpos moves e2e4", "go perft 3", until="Nodes")
    assert "e7e5: 835" in lines and len(lines) == 22
    assert lines[-2:] == ["", "Nodes searched: 13160"]


def test_bench_counts_as_the_command_does(uci):
    uci.send(setoption("MultiPV", 2))
    lines = replies(uci, "bench 3")
    assert lines[:-1] == run_plywise("bench", "--depth", 3).stdout.splitlines()[:-1]
    assert lines[-1].endswith(" nps")


def test_eval_is_for_white_whoever_moves(uci):
    for mover in "wb":
        position = f"position fen rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR {mover}"
        lines = uci.ask(position, "eval", until="Final")
        material = next(line for line in lines if "Material" in line)
        assert float(material.split()[-1]) > 2 and float(lines[-1].split()[2]) > 2


def test_quit_ends_a_search():
    with Conversation() as uci:
        uci.ask("\ufeffxboard", "uci", "go infinite", until="info depth")
        assert best(uci.ask("quit", until="bestmove")) != "(none)"
        assert uci.process.wait(PATIENCE) == 0


def test_the_end_of_input_ends_a_search_but_not_the_commands_before_it():
    result = run_plywise(stdin="go perft 2\ngo infinite")
    assert result.returncode == 0 and result.stderr == ""
    assert "Nodes searched: 400" in result.stdout
    assert result.stdout.splitlines()[-1].startswith("bestmove")
