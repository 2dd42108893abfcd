import dataclasses
import json
import random

import pytest

from plywise.engine.errors import PlywiseError
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.game import GameResult
from plywise.protocols.arena.journal.identity import fingerprints
from plywise.protocols.arena.journal.match_journal import ChessJournal
from plywise.protocols.arena.settings import Match
from plywise.protocols.arena.standings import Standings

MATCH = Match([EngineSpec(("a",)), EngineSpec(("b",))])
RELEASED_IDENTITY = "527de8af40a9909bab1c3a2675c6d33ba4307e3e407d521a9d77579e5045ff55"
OTHERS = b'[Event "not ours"]\n\n1. d4 *\n\n'


@pytest.fixture
def recorded(tmp_path):
    pgn = tmp_path / "games.pgn"
    pgn.write_bytes(OTHERS)
    with ChessJournal.new(MATCH, pgn) as journal:
        assert not list(journal.begin(MATCH))
        for number in (1, 2):
            text = f'[Event "é"]\n[GameId "{journal.header.identity}-{number}"]\n\n1. e4 1-0\n\n'
            journal.record(GameResult(number, number, 0, 1, "1-0", "", None, None, "", text))
    return journal, pgn


def resume(pgn):
    with ChessJournal.latest(MATCH, pgn) as journal:
        return [game.number for game in journal.begin(MATCH)]


def test_a_pgn_file_cut_at_any_byte_is_made_whole(recorded, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)
    _, pgn = recorded
    whole = pgn.read_bytes()
    for size in range(len(OTHERS), len(whole) + 1):
        pgn.write_bytes(whole[:size] + bytes(size % 2 * 99))
        assert resume(pgn) == [1, 2]
        assert pgn.read_bytes() == whole, size


@pytest.mark.parametrize("tail", [b'{"number": 3, "rou', bytes(99), bytes(9) + b'"pgn": ""}\n'])
def test_a_torn_journal_line_is_dropped(recorded, tail):
    journal, pgn = recorded
    journal.path.write_bytes(journal.path.read_bytes() + tail)
    assert resume(pgn) == [1, 2]
    journal.record(GameResult(3, 3, 0, 1, "1-0", "", None, None, "", ""))
    assert resume(pgn) == [1, 2, 3]


def test_a_repeated_line_counts_once(recorded):
    journal, pgn = recorded
    whole = pgn.read_bytes()
    journal.path.write_bytes(journal.path.read_bytes() * 2)
    pgn.write_bytes(OTHERS)
    assert resume(pgn) == [1, 2]
    assert pgn.read_bytes() == whole


def test_wrong_contents_are_read_or_refused_in_words(recorded, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)
    journal, pgn = recorded
    lines = [json.loads(line) for line in journal.path.read_text().splitlines()]
    odd = [None, True, -1, 2, 1.5, 10**30, "", "\0", "\ud800", "crash", [], [1], [[0, 1]], {"a": 1}]
    chance, refused = random.Random(1), 0
    for _ in range(200):
        spoilt = [dict(line) for line in lines]
        line = chance.choice(spoilt)
        line[chance.choice([*line, "new"])] = chance.choice(odd)
        journal.path.write_text("".join(json.dumps(line) + "\n" for line in spoilt))
        standings = Standings(MATCH)
        try:
            if found := ChessJournal.latest(MATCH, pgn):
                for game in found.begin(MATCH):
                    standings.add(game)
        except PlywiseError:
            refused += 1
        assert standings.engines[0].games == len(standings.played) <= 2
    assert 50 < refused < 190


def test_a_new_field_changes_the_identity_only_when_it_is_set():
    @dataclasses.dataclass(frozen=True)
    class Later(Match):
        handicap: int = 0

    Later.__name__ = "Match"
    assert fingerprints(Later(MATCH.engines)) == fingerprints(MATCH) == [RELEASED_IDENTITY]
    assert fingerprints(Later(MATCH.engines, handicap=1)) != fingerprints(MATCH)


def test_other_settings_are_refused(recorded):
    with pytest.raises(PlywiseError, match="chess960 was False, and is True"):
        ChessJournal.latest(Match(MATCH.engines, chess960=True), recorded[1])


def test_one_process_at_a_time(recorded):
    with recorded[0], pytest.raises(PlywiseError, match="another Plywise command"):
        resume(recorded[1])
