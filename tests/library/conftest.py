import json

import pytest
from click.testing import CliRunner

from plywise.cli import main


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("PLYWISE_DATA_DIR", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def run():
    def run(*arguments, status=0, stdin=""):
        result = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def add(run, tmp_path):
    def add(*games):
        (path := tmp_path / "added.pgn").write_text("".join(games), encoding="utf-8")
        return run("library", "add", path).output

    return add


@pytest.fixture
def find(run):
    return lambda *flags: json.loads(run("library", "find", "--json", *flags).stdout)["games"]
