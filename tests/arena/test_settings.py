import itertools
import struct

import chess
import chess.polyglot
import pytest

from plywise.books.opening_lines import LINES
from plywise.engine.errors import FileError, PlywiseError
from plywise.protocols.arena.clock import ChessClock, MoveLimits, TimeControl
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.openings import Openings
from plywise.protocols.arena.settings import Match


def first(count, openings, seed=1, chess960=False):
    return list(itertools.islice(openings.series(seed, chess960), count))


def test_a_clock_gains_its_increment_and_each_new_period():
    clock, seen = ChessClock(TimeControl.parse("2/1:00+1")), []
    for _ in range(3):
        clock.charge(10)
        seen.append((clock.remaining, clock.moves_to_go))
    assert seen == [(51, 1), (102, 2), (93, 1)]


@pytest.mark.parametrize("text", ["", "0", "0+1", "fast", "10+", "-1", "0/10", "nan", "9999999"])
def test_bad_time_controls(text):
    with pytest.raises(PlywiseError, match="bad time control"):
        TimeControl.parse(text)


def test_an_engine_has_arguments_and_limits_of_its_own():
    spec = EngineSpec.parse(r'"C:\My Engines\x.exe" --net=a arg=b=c st=2 "option.Book File=a b"')
    assert spec.command == (r"C:\My Engines\x.exe", "--net=a", "b=c")
    assert spec.options == {"Book File": "a b"}
    match = Match([spec, spec], limits=MoveLimits(TimeControl(5), depth=3))
    assert match.engine(0).limits == MoveLimits(move_time=2, depth=3)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("x nodez=1", "unknown engine setting 'nodez'"),
        ("x nodes=many", "whole number"),
        ("x st=nan", "time per move"),
        ("x tc=1 st=1", "not both"),
        ("x proto=gtp", "unknown protocol"),
        ("x 'option.A=1\nquit'", "control characters"),
        ("x 'open", "never closed"),
        ("name=x", "needs a command"),
    ],
)
def test_bad_engines(text, reason):
    with pytest.raises(PlywiseError, match=reason):
        EngineSpec.parse(text)


def test_each_opening_is_played_with_both_colours_and_a_longer_match_extends_a_shorter():
    def schedule(games):
        match = Match([EngineSpec(("x",))] * 3, games=games)
        return list(match.schedule(match.openings.series(1, False)))

    games = schedule(4)
    for one, other in zip(games[::2], games[1::2], strict=True):
        assert (one.opening, one.seats) == (other.opening, other.seats[::-1])
    assert len(schedule(3)) == 9 and all(game in games for game in schedule(3))


def test_built_in_openings_are_seeded_and_never_repeat():
    openings = first(len(LINES) + 30, Openings())
    assert len({each.board(False).epd() for each in openings}) == len(openings)
    assert first(5, Openings()) == openings[:5] != first(5, Openings(), seed=2)
    assert len({each.fen for each in first(20, Openings(), chess960=True)}) == 20


@pytest.mark.parametrize("name", ["LINES.PGN", "lines.txt"])
def test_openings_from_pgn(tmp_path, name):
    (tmp_path / name).write_text("1. e4 e5 2. Nf3 *\n1. d4 *")
    openings = first(3, Openings(tmp_path / name, plies=2, shuffled=False))
    assert [each.moves for each in openings] == ["e2e4 e7e5", "d2d4", "e2e4 e7e5"]


def test_openings_from_a_polyglot_book(tmp_path):
    key = chess.polyglot.zobrist_hash(chess.Board())
    moves = [chess.E2 << 6 | chess.E4, chess.D2 << 6 | chess.D4]
    (tmp_path / "a.BIN").write_bytes(b"".join(struct.pack(">QHHI", key, m, 1, 0) for m in moves))
    assert {each.moves for each in first(2, Openings(tmp_path / "a.BIN"))} == {"e2e4", "d2d4"}


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("a.pgn", "1. e4 *\n1. e5 *", r"game 2 \(line 2\): illegal move"),
        ("a.pgn", "1. f3 e5 2. g4 Qh4# 0-1", "already over"),
        ("a.epd", "k7/8/8/8/8/8/8/RK6 b A -", "Chess960"),
        ("a.bin", "not a book", "damaged or not a Polyglot book"),
        ("a.bin", "", "is empty"),
    ],
)
def test_bad_openings_are_refused_at_once(tmp_path, name, text, reason):
    (tmp_path / name).write_text(text)
    with pytest.raises(FileError, match=reason):
        Openings(tmp_path / name).series(1, False)
