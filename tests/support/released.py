"""The files that releases wrote, which must never be written again."""

import json
import lzma
import shlex
import shutil
from pathlib import Path

from click.testing import CliRunner

from plywise.cli import main

RELEASED = Path(__file__).parents[1] / "project" / "released"
FOLDERS = {"1.0.0": RELEASED, "1.1.0": RELEASED / "1.1.0"}
INTERFACES = {
    release: json.loads((folder / "interface.json").read_bytes())
    for release, folder in FOLDERS.items()
}


def work_in_a_copy(release, tmp_path, monkeypatch):
    """The larger files are kept in xz, and are unpacked here."""
    copy = shutil.copytree(
        FOLDERS[release], tmp_path / "released", ignore=shutil.ignore_patterns(*FOLDERS)
    )
    for packed in list(copy.rglob("*.xz")):
        packed.with_suffix("").write_bytes(lzma.decompress(packed.read_bytes()))
        packed.unlink()
    monkeypatch.chdir(copy)
    monkeypatch.setenv("PLYWISE_DATA_DIR", str(copy / "data"))


def invoke(command, *more, typed="", status=0):
    arguments = [*shlex.split(command), *map(str, more)]
    result = CliRunner().invoke(main, arguments, typed, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def run(command, *more, **expected):
    return invoke(command, *more, **expected).output


def report_of(command, *more):
    return json.loads(invoke(command, *more, "--json").stdout)


def missing_fields(report, form):
    """Of those in the manual of 1.1.0. A list has a field if any of its items has."""

    def has(value, names):
        if not names:
            return True
        if isinstance(value, list):
            return any(has(each, names) for each in value)
        return isinstance(value, dict) and names[0] in value and has(value[names[0]], names[1:])

    return [each for each in INTERFACES["1.1.0"]["json"][form] if not has(report, each.split("."))]
