"""`plywise --help`."""

import pkgutil
import re

from click.testing import CliRunner

import plywise.cli


def test_every_command_is_listed_once_under_a_heading_with_the_players_first():
    modules = {each.name for each in pkgutil.iter_modules(plywise.cli.__path__)}
    output = CliRunner().invoke(plywise.cli.main, ["--help"]).output
    sections = output[output.index("\nFor ") :]
    listed = re.findall(r"^  (\w+) +\w", sections, re.MULTILINE)
    assert sorted(listed) == sorted(modules - {"__main__", "support"})
    assert sections.startswith("\nFor players:\n  play ")
