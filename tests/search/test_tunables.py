"""The search's numbers as UCI options."""

import os
import re
import subprocess
import sys

from plywise.engine.search.tunables import TUNABLES

from support import run_plywise

PROBE = """
from plywise.engine.jit import entry
from plywise.engine.search import tunables

@entry
def alone_and_in_its_table() -> int:
    return 1000 * tunables.ROOK_VALUE + tunables.EXCHANGE_VALUES[3]

print(alone_and_in_its_table())
tunables.set_tunable("ROOK_VALUE", 600)
print(alone_and_in_its_table(), tunables.ROOK_VALUE)
"""


def test_each_default_lies_in_its_range():
    assert len(TUNABLES) > 80
    assert all(each.low <= each == each.default <= each.high for each in TUNABLES.values())


def test_they_are_options_only_under_the_switch():
    assert "RAZORING" not in run_plywise(stdin="uci\n").stdout
    options = run_plywise(stdin="uci\n", PLYWISE_TUNE="1").stdout
    found = re.findall(r"name ([A-Z_0-9]+) type spin default (\S+) min (\S+) max (\S+)", options)
    assert {name: tuple(map(int, rest)) for name, *rest in found} == {
        name: (each.default, each.low, each.high) for name, each in TUNABLES.items()
    }


def test_a_kernel_follows_a_changed_number_without_compiling_again(tmp_path):
    (tmp_path / "probe.py").write_text(PROBE)
    environment = os.environ | {"PLYWISE_TUNE": "1", "PLYWISE_CACHE_DIR": str(tmp_path / "cache")}
    printed = subprocess.check_output([sys.executable, tmp_path / "probe.py"], env=environment)
    default = TUNABLES["ROOK_VALUE"].default
    assert printed.split() == [b"%d" % value for value in (1001 * default, 600_600, 600)]
