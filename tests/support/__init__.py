"""Helpers that tests of several areas share."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PLYWISE = [sys.executable, "-m", "plywise.cli"]
PROGRAM_PATH = os.pathsep.join([os.environ.get("PATH", ""), "/usr/games"])


def run_plywise(*arguments, stdin="", timeout=240, **environment):
    """Run the real command; a traceback fails the test."""
    result = subprocess.run(
        [*PLYWISE, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
        env={**os.environ, **environment},
    )
    assert "Traceback" not in result.stdout + result.stderr, result.stderr
    return result


def reference_data(relative_path):
    """A path among the public reference data; skips the test where there is none."""
    root = os.environ.get("PLYWISE_TEST_DATA")
    if not root:
        pytest.skip("PLYWISE_TEST_DATA is not set")
    return Path(root) / relative_path


def reference_files(folder, pattern="*"):
    """The matching files of the reference data, in order; fails the test if there are none."""
    paths = sorted(reference_data(folder).glob(pattern))
    assert paths, f"the reference data has no {folder}/{pattern}"
    return paths


def installed_program(name):
    """The path of another program; skips the test where it is not installed."""
    return shutil.which(name, path=PROGRAM_PATH) or pytest.skip(f"{name} is not installed")


def installed_stockfish(version):
    """`stockfish-VERSION`, or a `stockfish` of that version; skips the test without either."""
    program = shutil.which(f"stockfish-{version}", path=PROGRAM_PATH)
    if not program:
        program = installed_program("stockfish")
        if f"Stockfish {version} ".encode() not in subprocess.check_output(program, input=b"quit"):
            pytest.skip(f"the installed Stockfish is not {version}")
    return program
