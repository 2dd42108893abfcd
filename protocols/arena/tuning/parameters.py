"""From what a user asks to tune, and what the engine declares, to the parameters of a tune."""

import dataclasses
from collections.abc import Sequence

from plywise.engine.errors import PlywiseError
from plywise.engine.files.text import loose
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.players.launch import launch
from plywise.protocols.arena.players.options import DeclaredOption
from plywise.protocols.arena.tuning.spsa import Parameter

SWITCH = {"PLYWISE_TUNE": "1"}  # makes options of the numbers of Plywise's search


def resolve(
    spec: EngineSpec, wanted: Sequence[str | Parameter], all_own: bool, timeout: float
) -> tuple[EngineSpec, list[Parameter]]:
    """The engine as it must be started, and its parameters. This starts the engine.

    Each of `wanted` is a parameter, `NAME=START,LOW,HIGH`, or less. `all_own` adds the rest of
    Plywise's own numbers, but for those that `spec` sets.
    """
    asked = list(map(_named, wanted))
    names = [name.strip() for name, _ in asked]
    if len(set(map(loose, names))) < len(names):
        raise PlywiseError("a parameter is named twice")
    plain = {name: value for name, value in spec.environment.items() if name not in SWITCH}
    with launch(
        dataclasses.replace(spec, options={}, environment=plain), timeout=timeout
    ) as player:
        ordinary = options = player.options
    if all_own and not player.is_plywise:
        raise PlywiseError(
            f"only Plywise has numbers of its own to tune; {player.name} needs each named"
        )
    if player.is_plywise and (all_own or any(n not in ordinary for n in (*names, *spec.options))):
        spec = dataclasses.replace(spec, environment={**spec.environment, **SWITCH})
        with launch(dataclasses.replace(spec, options={}), timeout=timeout) as player:
            options = player.options
    parameters = [
        _parameter(name, numbers, options[name], player.name)
        for name, (_, numbers) in zip(names, asked, strict=True)
    ]
    if all_own:
        taken = set(map(loose, (*names, *spec.options)))
        own = [
            each for each in options if each.name not in ordinary and loose(each.name) not in taken
        ]
        parameters += [_parameter(each.name, "", each, player.name) for each in own]
    return spec, parameters


def _named(wanted: str | Parameter) -> tuple[str, str | Parameter]:
    if isinstance(wanted, Parameter):
        return wanted.name, wanted
    name, has_numbers, numbers = wanted.rpartition("=")
    return (name, numbers) if has_numbers else (wanted, "")


def _parameter(
    name: str, numbers: str | Parameter, option: DeclaredOption, engine: str
) -> Parameter:
    if not option.span and option.kind not in ("spin", "string"):
        raise PlywiseError(f"{engine}'s {option.name} is no number, so it cannot be tuned")
    if isinstance(numbers, Parameter):
        if option.span and not numbers.is_whole:
            raise PlywiseError(f"{engine}'s {option.name} is a spin option, so it must be an int")
        for bound in (numbers.low, numbers.high):
            option.checked(f"{bound:.15g}", engine)
        return numbers
    words = [word.strip() for word in numbers.split(",")] if numbers else [str(option.default)]
    if len(words) == 1 and option.span:
        words += map(str, option.span)
    try:
        start, low, high = map(float, words)
    except ValueError as error:
        raise PlywiseError(f"write the parameter {name} as {name}=START,LOW,HIGH") from error
    for word in words[1:]:
        option.checked(word, engine)
    # UCI's only numbers are whole, so engines take others as strings.
    return Parameter(name, start, low, high, is_whole=bool(option.span))
