"""A stopped `book build` goes on only from sound counts of the same work."""

import pytest
from click.testing import CliRunner

from plywise.books import building
from plywise.cli import main
from plywise.engine.storage.container import Format


@pytest.fixture
def build(tmp_path):
    (tmp_path / "games.pgn").write_text("1. e4 e5 2. Nf3 1-0\n\n1. d4 d5 0-1\n")

    def run(*flags, name="book.bin"):
        words = ["book", "build", tmp_path / "games.pgn", "-o", tmp_path / name, *flags]
        return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)

    return run


@pytest.fixture
def stopped(build, monkeypatch):
    def interrupted(_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(building.MoveCounts, "entries", interrupted)
        assert build().exit_code == 130


@pytest.mark.parametrize("name", ["book.bin.counts", "book.bin.checkpoint"])
@pytest.mark.parametrize(
    "spoil", [lambda it: it[:-3] + b"\1" + it[-2:], lambda it: it[:-5], lambda it: bytes(len(it))]
)
def test_damage_costs_time_and_never_gives_a_wrong_book(build, stopped, tmp_path, name, spoil):
    (tmp_path / name).write_bytes(spoil((tmp_path / name).read_bytes()))
    assert "read again" in build().stderr
    build(name="whole.bin")
    assert (tmp_path / "book.bin").read_bytes() == (tmp_path / "whole.bin").read_bytes()
    assert len(list(tmp_path.iterdir())) == 3


def test_other_settings_are_named_and_the_counts_kept(build, stopped):
    assert "depth was 30, and is 2" in build("--depth", 2).stderr
    assert "Resuming after 2 games" in build().stderr


def test_force_gives_a_stopped_build_up(build, stopped):
    assert "2 games used" in build("--depth", 2, "--force").stdout


def test_counts_without_a_checksum_are_made_again(build, stopped, tmp_path):
    Format("book build", 1).write(tmp_path / "book.bin.checkpoint", {"of": "", "runs": [1]}, {})
    result = build()
    assert "without a checksum" in result.stderr and "2 games used" in result.stdout


@pytest.mark.parametrize("name", ["book.bin.counts", "book.bin.checkpoint"])
def test_somebodys_file_of_that_name_stays(build, tmp_path, name):
    (tmp_path / name).write_text("my notes")
    assert "--force" in build().stderr and (tmp_path / name).read_text() == "my notes"
