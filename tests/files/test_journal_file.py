"""The journal under matches, records, analyses and puzzles survives any torn tail."""

import pytest

from plywise.engine import FileError
from plywise.engine.analysis.puzzles.log import PuzzleLog
from plywise.engine.storage.journal import JournalFormat, append_entry, read_entries

FORMAT = JournalFormat("test", 1)


@pytest.mark.parametrize("tail", [b"", bytes(40), bytes(7) + b'": 9}\n'])
def test_a_cut_at_any_byte_loses_only_the_entry_that_it_tears(tmp_path, monkeypatch, tail):
    monkeypatch.setattr("os.fsync", lambda _: None)
    path, entries = tmp_path / "a", [{"n": 1}, {"n": "é"}, {"n": 3}]
    for entry in entries:
        append_entry(path, entry)
    whole = path.read_bytes()
    for size in range(len(whole) + 1):
        path.write_bytes(whole[:size] + tail)
        count = whole[:size].count(b"}\n" if tail.endswith(b"\n") else b"}")
        assert [entry for _, entry in read_entries(path)] == entries[:count], size
        append_entry(path, {"n": 4})
        assert [entry for _, entry in read_entries(path)] == [*entries[:count], {"n": 4}], size


@pytest.mark.parametrize("content", [b"", bytes(99), b'{"ki', b'{"kind": "test", "vers\0\0'])
def test_a_torn_header_is_no_journal_yet(tmp_path, content):
    (tmp_path / "a").write_bytes(content)
    assert FORMAT.header(tmp_path / "a") is None


@pytest.mark.parametrize("content", [b"my notes", b"\0\0ab", b'{"kind": "test", "version": 2}\n'])
def test_any_other_file_is_refused(tmp_path, content):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(FileError):
        FORMAT.header(tmp_path / "a")


@pytest.mark.parametrize(
    "content",
    [
        b'\n{"version": 1, "key": "a"}' + bytes(300),
        bytes(300) + b'\n{"version": 1, "key": "a"}',  # as release 1.1.0 added to it
    ],
)
def test_zeros_do_not_lock_a_player_out_of_the_puzzles(tmp_path, content):
    (path := tmp_path / "puzzles.jsonl").write_bytes(content)
    PuzzleLog(path, pytest.fail).record_game("b")
    assert PuzzleLog(path, pytest.fail).seen == {"a", "b"}
