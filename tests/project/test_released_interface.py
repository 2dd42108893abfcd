"""Every command, flag, UCI option and public Python name of release 1.0.0 is still there."""

import inspect
import json
import pkgutil
from pathlib import Path

import click
import pytest
from chess.engine import SimpleEngine

from plywise.cli import main

from support import PLYWISE
from support.conversation import PATIENCE

RELEASED = json.loads((Path(__file__).parent / "released" / "interface.json").read_bytes())


@pytest.mark.parametrize(("name", "flags"), RELEASED["commands"].items(), ids=RELEASED["commands"])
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


@pytest.mark.parametrize(("name", "parameters"), RELEASED["python"].items(), ids=RELEASED["python"])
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
    for line in RELEASED["uci"]:
        name, rest = line.removeprefix("option name ").split(" type ")
        kind, *words = rest.split()
        assert options[name].type == kind
        for label, value in zip(words[::2], words[1::2], strict=True):
            if label in ("min", "max", "var"):
                options[name].parse(value)  # raises if it is out of range, or no choice
