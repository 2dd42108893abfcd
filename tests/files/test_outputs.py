"""No command destroys a file by mistake, and every way of ending is an orderly one."""

import gzip
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from plywise.books.polyglot import DEFAULT_BOOK
from plywise.engine import FileError
from plywise.engine.files import kinds
from plywise.engine.files.outputs import check_replacing, claiming, prepare_appending
from plywise.engine.jit import cache
from plywise.engine.storage import atomic
from plywise.engine.storage.container import Format
from plywise.engine.storage.locks import holding, remove_abandoned, temporary

GAME = '[White "Réti"]\n\n1. e4 *\n'
FILES = {
    kinds.PGN: GAME.encode(),
    kinds.EPD: b"My suite\n4k3/8/8/8/8/8/8/4K2R w K - bm O-O;\n",
    kinds.BOOK: DEFAULT_BOOK.read_bytes(),
    kinds.PAGE: b"<!DOCTYPE html>\n1. e4 e5",
    kinds.PACKED: gzip.compress(GAME.encode(), mtime=0),
    kinds.OTHER: b"Dear diary,\n1. e4 e5 is dull.\n",
}
ON_POSIX = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


@pytest.mark.parametrize("found", FILES)
def test_only_force_replaces_a_file_of_any_kind(tmp_path, found):
    path = tmp_path / "name.bin"
    path.write_bytes(FILES[found])
    assert kinds.kind_of(path) == found
    with pytest.raises(FileError, match="without --force: it holds other work"):
        check_replacing(path, found)
    with pytest.raises(FileError, match="without --force"):
        check_replacing(path, "network")
    with pytest.raises(FileError, match="being read"):
        check_replacing(path, found, [None, tmp_path / "." / "name.bin"])
    with claiming(path, "network", [path], force=True):
        pass


def test_the_same_work_may_be_written_again_unless_someone_has_changed_it(tmp_path):
    path = tmp_path / "a.pgn"
    with claiming(path, kinds.PGN, terms={"nodes": 1}) as note_written:
        path.write_bytes(FILES[kinds.PGN])
        note_written()
    check_replacing(path, kinds.PGN, terms={"nodes": 1})
    with pytest.raises(FileError, match="nodes was 1, and is 2"):
        check_replacing(path, kinds.PGN, terms={"nodes": 2})
    path.write_bytes(FILES[kinds.PGN] * 2)
    with pytest.raises(FileError, match="other work"):
        check_replacing(path, kinds.PGN, terms={"nodes": 1})


@pytest.mark.parametrize("found", FILES)
def test_a_crashs_zeros_are_cut_from_text_only(tmp_path, found):
    (path := tmp_path / "a").write_bytes(FILES[found] + bytes(4096))
    atomic.cut_zeros(path)
    is_text = found not in (kinds.BOOK, kinds.PACKED)
    assert path.read_bytes() == FILES[found] + bytes(0 if is_text else 4096)


def test_the_next_write_removes_what_a_kill_left_but_no_living_draft(tmp_path):
    program = (
        "import os, sys, pathlib; from plywise.engine.storage.atomic import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1])): os._exit(9)"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path / "killed"], timeout=60)
    assert list(tmp_path.glob("*.part"))
    with temporary(tmp_path / "living") as draft:
        draft.touch()
        atomic.write_atomically(tmp_path / "a", "new")
        assert list(tmp_path.glob("*.part")) == [draft]
    assert list(tmp_path.iterdir()) == [tmp_path / "a"]


def test_a_lock_that_is_held_is_not_pruned_with_the_cache(tmp_path):
    held, left = (tmp_path / f"{name}-{'0' * 24}.lock" for name in ("held", "left"))
    left.touch()
    with holding(held):
        os.utime(held, (0, 0))
        cache._prune(tmp_path)
        remove_abandoned(tmp_path)
        assert list(tmp_path.iterdir()) == [held]


def test_our_envelope_states_its_kind(tmp_path):
    Format("training data", 1).write(tmp_path / "a", {}, {})
    assert kinds.kind_of(tmp_path / "a") == "training data"


@pytest.mark.parametrize(
    "content", [FILES[kinds.PACKED], GAME.encode("utf-16-le"), GAME.encode("latin-1")]
)
def test_games_are_appended_only_to_plain_utf_8(tmp_path, content):
    (tmp_path / "a.pgn").write_bytes(content)
    with pytest.raises(FileError, match="cannot add to"):
        prepare_appending(tmp_path / "a.pgn", kinds.PGN)
    assert (tmp_path / "a.pgn").read_bytes() == content


def test_a_second_claim_is_refused_until_the_first_ends(tmp_path):
    with claiming(tmp_path / "a", kinds.PGN), pytest.raises(FileError, match="another Plywise"):
        claiming(tmp_path / "b" / ".." / "a", kinds.PGN).__enter__()
    with claiming(tmp_path / "a", kinds.PGN):
        pass
    assert not list(tmp_path.iterdir())


def test_work_is_kept_beside_a_file_that_another_program_holds(tmp_path, monkeypatch):
    path, replace = tmp_path / "a.bin", Path.replace

    def refusing(draft, target):
        if target == path:
            raise PermissionError
        return replace(draft, target)

    path.write_text("old")
    monkeypatch.setattr(Path, "replace", refusing)
    monkeypatch.setattr(atomic, "PAUSES", (0,))
    with pytest.raises(FileError, match=r"a\.unsaved\.bin"):
        atomic.write_atomically(path, "new")
    assert [each.read_text() for each in sorted(tmp_path.iterdir())] == ["old", "new"]


def command(body, **streams):
    program = (
        "import click, os, signal, sys, time\n"
        "from plywise.cli.support.ending import ending_cleanly\n"
        "@click.command()\n@ending_cleanly()\ndef main():\n"
        f"    try: {body}\n"
        "    finally: print('saved', file=sys.stderr)\nmain()"
    )
    return subprocess.run(
        [sys.executable, "-c", program], stderr=subprocess.PIPE, text=True, timeout=60, **streams
    )


@ON_POSIX
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_unwinds(name):
    kill = f"os.kill(os.getpid(), signal.{name})"
    ended = command(f"{kill}; time.sleep(50)", preexec_fn=lambda: signal.signal(1, signal.SIG_DFL))
    assert (ended.returncode, ended.stderr) == (128 + getattr(signal, name), "saved\n")


@ON_POSIX
def test_a_closed_pipe_ends_in_silence():
    reader, writer = os.pipe()
    os.close(reader)
    ended = command("print('x')", stdout=writer)
    os.close(writer)
    assert (ended.returncode, ended.stderr) == (1, "saved\n")


@ON_POSIX
def test_a_full_disk_is_one_line_and_tears_no_file(tmp_path):
    path = tmp_path / "a"
    path.write_text("old")
    limit = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (9, 9))"
    imports = "from plywise.engine.storage.atomic import Path, append_whole"
    append = f"{imports}; append_whole(Path({str(path)!r}), 'x' * 99)"
    assert f"cannot write {path}" in command(f"{limit}; {append}").stderr
    assert path.read_text() == "old"
    with path.open("w") as file:
        ended = command(f"{limit}; print('x' * 99)", stdout=file)
    assert (ended.returncode, ended.stderr) == (1, "saved\nError: File too large\n")
