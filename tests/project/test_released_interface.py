"""Every command, flag, UCI option, JSON field and public Python name of a release is kept."""

import inspect
import pkgutil

import click
import pytest
from chess.engine import SimpleEngine

from plywise.cli import main

from support import PLYWISE
from support.conversation import PATIENCE
from support.released import INTERFACES, missing_fields, report_of

# Long enough for an estimate of each side's rating, with a blunder by each.
GAME = """[White "A"]
[Black "B"]

1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. c3 Nf6 5. d3 d6 6. O-O O-O 7. Re1 a6 8. Bb3 Ba7 9. h3 h6
10. Nbd2 Re8 11. Nf1 Be6 12. Bg5 Bxb3 13. Qxb3 Qd7 14. Qxf7+ Kxf7 15. Bxf6 Qxh3 16. gxh3 1-0

"""


def released(section):
    return [
        pytest.param(name, value, id=f"{release} {name}")
        for release, interface in INTERFACES.items()
        for name, value in interface[section].items()
    ]


@pytest.mark.parametrize(("name", "flags"), released("commands"))
def test_commands_keep_their_flags_and_choices(name, flags):
    command = main
    for word in name.split():
        command = command.get_command(click.Context(command), word)
    offered = set()
    for parameter in command.params:
        for flag in (*parameter.opts, *parameter.secondary_opts):
            offered |= {
                flag,
                *(f"{flag}={each}" for each in getattr(parameter.type, "choices", ())),
            }
    assert set(flags) <= offered


@pytest.mark.parametrize(("name", "parameters"), released("python"))
def test_python_names_take_the_same_arguments(name, parameters):
    found = pkgutil.resolve_name(name)
    if parameters:
        signature = inspect.signature(found)
        own = [each for each in signature.parameters.values() if each.name != "self"]
        assert set(parameters) <= {each.name for each in own}
        positional = [each.name for each in own if each.kind == each.POSITIONAL_OR_KEYWORD]
        shared = min(len(positional), len(parameters))
        assert positional[:shared] == parameters[:shared]
        added = [each for each in own if each.name not in parameters]
        assert all(each.default != each.empty or each.kind == each.VAR_KEYWORD for each in added)


def test_uci_options_accept_all_that_they_did():
    with SimpleEngine.popen_uci(PLYWISE, timeout=PATIENCE) as engine:
        options = engine.options
    lines = {line for interface in INTERFACES.values() for line in interface["uci"]}
    assert len(lines) > 30
    for line in lines:
        name, rest = line.removeprefix("option name ").split(" type ")
        kind, *words = rest.split()
        assert options[name].type == kind
        for label, value in zip(words[::2], words[1::2], strict=True):
            if label in ("min", "max", "var"):
                options[name].parse(value)  # raises if it is out of range, or no choice


def test_reports_keep_their_fields(tmp_path):
    """Those of suites, matches and tunes are checked where stored ones are resumed."""
    path = tmp_path / "games.pgn"
    path.write_text(f'{GAME}[Event "Unreadable"]\n\n1. e5 e4 2. d4 d5 1-0\n')
    assert missing_fields(report_of("analyse --moves e4 --depth 1"), "position") == []
    assert missing_fields(report_of("analyse --depth 2", path), "games") == []
    assert missing_fields(report_of("ratings", path), "ratings") == []
