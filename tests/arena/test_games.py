import io
import re
import time

import chess
import chess.pgn
import pytest
from click.testing import CliRunner

from plywise.cli import main
from plywise.protocols.arena.adjudication import Adjudication, DrawRule, ResignRule
from plywise.protocols.arena.clock import MoveLimits, TimeControl
from plywise.protocols.arena.comments import FACTS
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.match import play_match
from plywise.protocols.arena.openings import Openings
from plywise.protocols.arena.players.launch import launch
from plywise.protocols.arena.players.player import Turn
from plywise.protocols.arena.settings import Match
from plywise.protocols.arena.statistics import Sprt

from support import installed_program, reference_data
from support.arena import FOOLS_MATE, is_running, logged, mock, openings_file


@pytest.fixture
def play(tmp_path):
    def play(*engines, fen=chess.STARTING_FEN, concurrency=1, **settings):
        openings = Openings(fen and openings_file(tmp_path, fen))
        settings = {"games": 2, "openings": openings, "seed": 1, "margin": 60, **settings}
        match, games = Match([EngineSpec.parse(each) for each in engines], **settings), []
        standings = play_match(
            match, concurrency=concurrency, on_game=lambda game, _: games.append(game)
        )
        return standings, games

    return play


def test_uci_meets_xboard_and_both_stay_up_between_games(play, tmp_path):
    log = tmp_path / "log"
    uci = mock(FOOLS_MATE, "score:13", f"log:{log}", "proto=uci", "option.skilllevel=3")
    standings, games = play(uci, mock(FOOLS_MATE, "xboard:1", "score:-100002"), games=4)
    assert standings.names == ["Mock", "Old Mock"]
    assert standings.engines[0].outcomes == [2, 0, 2]
    assert standings.engines[0].pentanomial == [0, 0, 2, 0, 0]
    assert standings.duplicates == 2
    game = chess.pgn.read_game(io.StringIO(games[0].pgn))
    assert [node.comments[0].split()[0] for node in game.mainline()] == ["+0.13/7", "-M4/7"] * 2
    assert game.end().comments[0].endswith("s, Black mates")
    sent, processes = logged(log)
    assert "setoption name Skill Level value 3" in sent
    assert "go wtime 10000 btime 10000 winc 100 binc 100" in sent
    assert len(processes) == 1
    assert not any(map(is_running, processes))


@pytest.mark.parametrize(
    ("words", "fault", "reason"),
    [
        (["fail:crash"], "crash", "exits with status 1: out of cheese"),
        (["fail:crash", "xboard:1"], "crash", "exits with status 1"),
        (["fail:illegal"], "illegal move", "makes an illegal move: a1a8"),
        (["fail:null", "xboard:1"], "illegal move", "makes an illegal move: 0000"),
        (["says:1/2-1/2 {bored}", "xboard:1"], "illegal move", "makes a false claim"),
        (["says:resign", "xboard:1"], None, "resigns"),
        (["says:SIDE resigns", "xboard:1"], None, "resigns"),
        (["fail:flood"], "hang", "floods its output"),
    ],
)
def test_a_failing_engine_loses_and_plays_again(play, words, fault, reason):
    standings, games = play(mock(), mock(*words))
    assert standings.engines[0].wins == 2
    assert not standings.engines[0].faults
    assert standings.engines[1].faults == ({fault: 2} if fault else {})
    assert games[0].reason.startswith(f"Black {reason}")
    assert games[1].reason.startswith(f"White {reason}")


@pytest.mark.parametrize("claim", ["Illegal move: f3g1", "illegal move (no such move): Ng1"])
def test_refusing_a_legal_move_forfeits_but_refusing_a_command_does_not(play, claim):
    _, (game,) = play(mock(), mock("xboard:1", f"says:{claim}"), games=1)
    assert game.reason == f"Black refuses a legal move: {claim}"
    _, (game,) = play(mock(), mock("xboard:1", "says:Illegal move: post\nresign"), games=1)
    assert game.reason == "Black resigns"


@pytest.mark.parametrize(
    ("failure", "patience", "fault"), [("hang", 0.1, "hang"), ("late", 60, "time loss")]
)
def test_a_late_engine_is_told_from_a_hung_one(
    play, tmp_path, monkeypatch, failure, patience, fault
):
    monkeypatch.setattr("plywise.protocols.arena.players.player.SECONDS_TO_STOP", patience)
    log = tmp_path / "log"
    engine = mock(f"fail:{failure}", "from:0", f"log:{log}", "tc=0.1")
    standings, _ = play(engine, mock(), games=1, margin=0)
    assert standings.engines[0].faults == {fault: 1}
    assert standings.engines[0].losses == 1
    assert not any(map(is_running, logged(log)[1]))


def test_time_loss_against_a_bare_king_is_a_draw(play, monkeypatch):
    monkeypatch.setattr("plywise.protocols.arena.players.player.SECONDS_TO_STOP", 60)
    late = mock("fail:late", "from:0", "st=0.01")
    _, (game,) = play(late, mock(), fen="k7/8/8/8/8/8/8/K5NN w - -", games=1, margin=0)
    assert (game.result, game.fault) == ("1/2-1/2", "time loss")


def test_only_the_search_is_charged_to_the_clock():
    with launch(EngineSpec.parse(mock("lag:0.3", "proto=uci"))) as player:
        began = time.perf_counter()
        reply = player.play(Turn(chess.Board(), MoveLimits(depth=1), allowance=60))
        assert reply.seconds <= time.perf_counter() - began - 0.3


def test_a_player_answers_with_as_much_of_its_line_as_is_legal():
    info = "info depth 9 seldepth 12 score mate -3 nodes 50 pv g1f3 e7e5 f3f4 tbhits 4"
    with launch(EngineSpec.parse(mock(f"info:{info}", "proto=uci"))) as player:
        result = player.play(Turn(chess.Board(), MoveLimits(depth=1)))
    assert [move.uci() for move in result.lines[0].moves] == ["g1f3", "e7e5"]
    assert (result.score.mate, result.depth, result.nodes, result.table_hits) == (-3, 9, 50, 4)


@pytest.mark.parametrize(
    ("words", "starts"),
    [(["xboard:1"], 1), (["xboard:1", "reuse:0"], 4), (["restart=on"], 4)],
)
def test_an_engine_is_started_anew_for_each_game_if_need_be(play, tmp_path, words, starts):
    log, protocol = tmp_path / "log", "xboard" if "xboard:1" in words else "uci"
    play(mock(*words, f"log:{log}", f"proto={protocol}"), mock(), games=3)
    assert len(logged(log)[1]) == starts  # once more to be checked


SHUFFLE = "g1f3 g8f6 f3g1 f6g8 " * 2


@pytest.mark.parametrize(
    ("info", "warning"),
    [
        (f"score cp 0 pv {SHUFFLE}", None),
        (f"score cp 0 pv {SHUFFLE} e2e4", "line goes on after a draw"),
        ("score cp 0 pv g1f3 g1f3", "illegal line"),
        ("score cp 0 pv e2e4", "best move not first in its line"),
        ("score cp 0 lowerbound pv e2e4", None),
        ("score mate 2 pv g1f3", "incomplete mate"),
        ("score mate 2 lowerbound pv g1f3", None),
        ("score mate 1 pv g1f3", "false mate"),
        ("score mate -4 pv g1f3 e7e5 f3g1 a7a6 f2f3 a6a5 g2g4 d8h4", None),
        ("nodes 5", "no score"),
    ],
)
def test_a_strict_match_counts_each_engines_faults(play, info, warning):
    engines = (
        mock(f"info:info depth 1 {info}", "proto=uci"),
        mock("xboard:1", "fail:illegal", "from:0", "proto=xboard"),
    )
    standings, _ = play(*engines, games=1, strict=True)
    assert [each.warnings for each in standings.engines] == [{warning: 1} if warning else {}, {}]


def test_comments_can_say_more(play):
    info = "info:info depth 3 seldepth 5 score cp 1 nodes 70 tbhits 2"
    _, (game,) = play(mock(info), mock(), games=1, comments=tuple(FACTS))
    first = chess.pgn.read_game(io.StringIO(game.pgn)).next().comments[0]
    facts = r"tl=[.\d]+s, n=70, sd=5, nps=\d+, hashfull=0, tbhits=2"
    assert re.fullmatch(rf"\+0.01/3 \S+s, {facts}", first)


def test_xboard_engines_get_clocks_options_and_positions_without_setboard(play, tmp_path):
    log = tmp_path / "log"
    old = mock("xboard:1", f"log:{log}", "option.Hash=8", "tc=40/90+0.5", "ponder=true")
    play(mock(), old, fen="k7/8/8/8/8/8/8/K6R b - -", games=1)
    sent = "|".join(logged(log)[0])
    assert "|memory 8|" in sent
    assert "|usermove a2a3|edit|#|Rh1|Ka1|c|Ka8|.|post|hard|level 40 1:30 0.5|" in sent
    assert "|time 9000|otim 1000|go" in sent


@pytest.mark.parametrize(("reply", "answer"), [("g8f6", "ponderhit"), ("b8c6", "stop")])
def test_pondering(play, tmp_path, reply, answer):
    log = tmp_path / "log"
    opponent = mock(f"line:,{reply},,{reply[2:]}{reply[:2]}")
    _, (game,) = play(mock(f"log:{log}"), opponent, games=1, ponder=True)
    sent = logged(log)[0]
    after = [sent[index + 1] for index, line in enumerate(sent) if line.startswith("go ponder")]
    assert after[:2] == [answer] * 2
    assert game.reason == "Draw by threefold repetition"


@pytest.mark.parametrize(
    ("scores", "rules", "reason", "plies"),
    [
        ((-500, 500), {"resign": ResignRule(2, 500)}, "Black wins by the resign rule", 4),
        ((500, 500), {"resign": ResignRule(2, 500)}, "Draw by threefold repetition", 8),
        ((5, -5), {"draw": DrawRule(3, 2, 5)}, "Draw by the draw rule", 6),
        ((5, -5), {"draw": DrawRule(2, 1, 5)}, "Draw by the draw rule", 4),
        ((5, -6), {"draw": DrawRule(0, 2, 5)}, "Draw by threefold repetition", 8),
        ((0, 0), {"max_moves": 3}, "Draw by the move limit", 6),
    ],
)
def test_adjudication(play, scores, rules, reason, plies):
    engines = [mock(f"score:{score}") for score in scores]
    _, (game,) = play(*engines, games=1, adjudication=Adjudication(**rules))
    assert game.reason == reason
    assert f'[PlyCount "{plies}"]' in game.pgn


@pytest.mark.parametrize(
    ("fen", "reason"),
    [
        ("k7/8/8/8/8/8/8/K5R1 b - -", "White wins by Syzygy tables"),
        ("k7/8/8/8/8/8/8/K5NN w - -", "Draw by Syzygy tables"),
    ],
)
def test_adjudication_by_tables(play, fen, reason):
    rules = Adjudication(syzygy=str(reference_data("syzygy")))
    assert play(mock(), mock(), fen=fen, games=1, adjudication=rules)[1][0].reason == reason


@pytest.mark.parametrize(("gauntlet", "games"), [(False, [6, 6, 6]), (True, [6, 3, 3])])
def test_tournaments(play, gauntlet, games):
    standings, _ = play(mock(), mock(), mock(), games=3, gauntlet=gauntlet, concurrency=2)
    assert standings.names == ["Mock", "Mock (2)", "Mock (3)"]
    assert [tally.games for tally in standings.engines] == games


def test_swiss_rounds_pair_equals_and_repeat_no_pairing(play):
    # The later an engine stands, the sooner it gives up.
    engines = [
        mock("tires:1", f"option.SkillLevel={skill}", "proto=uci") for skill in (12, 8, 4, 0)
    ]
    standings, games = play(*engines, mock("proto=uci"), swiss=3, concurrency=2)
    rounds = [{frozenset(g.key[1:]) for g in games if g.round == number} for number in (1, 2, 3)]
    assert rounds[:2] == [
        {frozenset(pair) for pair in each} for each in ([(0, 1), (2, 3)], [(0, 2), (4, 1)])
    ]
    assert len(set.union(*rounds)) == 6
    assert list(standings.byes.values()) == [1, 1, 1]
    assert sum(map(standings.points, range(5))) == 12 + 6
    assert standings.is_complete


def test_sprt_stops_the_match(play):
    loser = mock("xboard:1", "says:resign")
    standings, games = play(mock(), loser, games=1000, sprt=Sprt(0, 100))
    assert standings.verdict == "H1"
    assert not Sprt(0, 100).verdict([0, 0, 0, 0, len(games) // 2 - 1])


@pytest.mark.parametrize("old", ["fairymax", "phalanx"])
def test_real_engines_of_both_protocols(play, old):
    engines = [installed_program(name) for name in ("toga2", old)]
    limits, rules = MoveLimits(TimeControl(60), depth=1), Adjudication(max_moves=10)
    standings, games = play(*engines, fen=None, limits=limits, adjudication=rules)
    assert games and not any(tally.faults for tally in standings.engines), games
    assert not any(chess.pgn.read_game(io.StringIO(game.pgn)).errors for game in games)


def test_chess960_with_a_real_engine(play):
    engine = installed_program("stockfish")
    # Castling is the only move that mates.
    fen = "2rkr3/2p1p3/8/8/8/8/8/RK6 w A -"
    _, (game,) = play(engine, engine, fen=fen, games=1, chess960=True, limits=MoveLimits(depth=4))
    assert '[Variant "Chess960"]' in game.pgn
    assert "1. O-O-O#" in game.pgn


def test_a_teacher_is_specified_as_any_engine_is(tmp_path, monkeypatch):
    runs = []
    monkeypatch.setattr(
        "plywise.engine.learning.data.generation.generate", lambda *a: runs.append(a)
    )

    def generate(*words):
        arguments = ["--teacher", mock("proto=uci", *words), "--positions", 10, "--workers", 1]
        return CliRunner().invoke(main, ["train", "generate", *map(str, [tmp_path, *arguments])])

    assert "tc= and ponder= cannot be used for a teacher" in generate("tc=1", "ponder=on").stderr
    assert "from 0 to 20, not '21'" in generate("option.SkillLevel=21").stderr
    generate("log:sent", f"dir={tmp_path}", "depth=3", "nodes=9", "option.skilllevel=2")
    ((_, recipe, teacher, *_),) = runs
    (tmp_path / "sent").unlink()
    teacher.describe()
    assert (recipe.depth, recipe.nodes) == (3, 9)
    assert "setoption name Skill Level value 2" in logged(tmp_path / "sent")[0]
