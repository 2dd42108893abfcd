import pytest

from plywise.engine.errors import PlywiseError
from plywise.protocols.arena.game import GameResult
from plywise.protocols.arena.journal import Journal
from plywise.protocols.arena.settings import Match
from plywise.protocols.players.engine_spec import EngineSpec

MATCH = Match([EngineSpec(("a",)), EngineSpec(("b",))])
OTHERS = b'[Event "not ours"]\n\n1. d4 *\n\n'


@pytest.fixture
def recorded(tmp_path):
    pgn = tmp_path / "games.pgn"
    pgn.write_bytes(OTHERS)
    with Journal.new(MATCH, pgn) as journal:
        assert not list(journal.begin())
        for number in (1, 2):
            text = f'[Event "é"]\n[GameId "{journal.header.identity}-{number}"]\n\n1. e4 1-0\n\n'
            journal.record(GameResult(number, 1, 0, 1, "1-0", "", None, None, "", text))
    return journal, pgn


def resume(pgn):
    with Journal.latest(MATCH, pgn) as journal:
        return [game.number for game in journal.begin()]


def test_a_pgn_file_cut_at_any_byte_is_made_whole(recorded, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)
    _, pgn = recorded
    whole = pgn.read_bytes()
    for size in range(len(OTHERS), len(whole) + 1):
        pgn.write_bytes(whole[:size])
        assert resume(pgn) == [1, 2]
        assert pgn.read_bytes() == whole, size


def test_a_torn_journal_line_is_dropped(recorded):
    journal, pgn = recorded
    whole = journal.path.read_bytes()
    journal.path.write_bytes(whole + b'{"number": 3, "rou')
    assert resume(pgn) == [1, 2]
    assert journal.path.read_bytes() == whole


def test_other_settings_are_refused(recorded):
    with pytest.raises(PlywiseError, match="had other engines"):
        Journal.latest(Match(MATCH.engines, chess960=True), recorded[1])


def test_one_process_at_a_time(recorded):
    with recorded[0], pytest.raises(PlywiseError, match="another process"):
        resume(recorded[1])
