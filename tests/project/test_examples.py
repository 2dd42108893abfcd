"""Every example in a docstring gives what it shows."""

import doctest
import importlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MODULES = [
    ".".join(("plywise", *path.relative_to(ROOT).with_suffix("").parts)).removesuffix(".__init__")
    for folder in ("books", "cli", "engine", "protocols")
    for path in sorted((ROOT / folder).rglob("*.py"))
    if b">>> " in path.read_bytes()
]


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_of(name):
    module = importlib.import_module(name)
    failed, attempted = doctest.testmod(module)
    assert (failed, attempted) == (0, Path(module.__file__).read_bytes().count(b">>> "))
