"""Kernels that are specialised to other kernels and constants."""

import sys
from types import ModuleType

from plywise.engine.jit import entry, inline, table
from plywise.engine.jit.specialising import interpreted, specialised

OFFSETS = table([0])
helper = sys.modules[__name__]
THIS = helper


@inline
def step(number: int) -> int:
    return number + OFFSETS[0]


@entry
def twice(number: int) -> int:
    return helper.step(helper.step(number))


def test_each_copy_runs_its_own_kernels_even_under_one_name(tmp_path, monkeypatch):
    monkeypatch.setenv("PLYWISE_CACHE_DIR", str(tmp_path))
    helpers = [specialised(THIS, OFFSETS=table([offset])) for offset in (1, 10)]
    assert [specialised(THIS, helper=each).twice(0) for each in helpers] == [2, 20]
    assert len(list(tmp_path.rglob("twice-*.code"))) == 2
    assert specialised(THIS, helper=helpers[0]) is specialised(THIS, helper=helpers[0])


def test_an_interpreted_copy_takes_any_objects():
    shouting = ModuleType("shouting")
    shouting.step = lambda text: text + "!"
    assert interpreted(specialised(THIS, helper=shouting)).twice("go") == "go!!"
