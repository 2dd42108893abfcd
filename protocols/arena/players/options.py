"""The options that an engine declares, and the check of a user's values against them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from plywise.engine.files.text import loose, one_line
from plywise.protocols.arena.engine_spec import SWITCHES
from plywise.protocols.arena.players.faults import EngineError


@dataclass(frozen=True)
class DeclaredOption:
    name: str
    kind: str
    span: tuple[int, int] | None = None
    choices: tuple[str, ...] = ()
    default: int | None = None  # of a number

    def checked(self, value: str, engine: str) -> str:
        wanted = None
        if self.kind == "check":
            if value.lower() in SWITCHES:
                return str(SWITCHES[value.lower()]).lower()
            wanted = "true or false"
        elif self.span:
            low, high = self.span
            if (number := whole_number(value)) is None or not low <= number <= high:
                wanted = f"a whole number from {low} to {high}"
        elif self.choices:
            for choice in self.choices:
                if choice.lower() == value.lower():
                    return choice
            wanted = f"one of {', '.join(self.choices)}"
        if wanted:
            raise EngineError(one_line(f"{engine}'s {self.name} must be {wanted}, not {value!r}"))
        return value


class DeclaredOptions:
    """One engine's options, found by names whose case, spaces and underscores don't matter."""

    def __init__(self, engine: str) -> None:
        self._engine = engine
        self._options: dict[str, DeclaredOption] = {}

    def add(self, option: DeclaredOption) -> None:
        self._options[loose(option.name)] = option

    def __iter__(self) -> Iterator[DeclaredOption]:
        return iter(self._options.values())

    def __contains__(self, name: str) -> bool:
        return loose(name) in self._options

    def __getitem__(self, name: str) -> DeclaredOption:
        if option := self._options.get(loose(name)):
            return option
        known = ", ".join(each.name for each in self._options.values()) or "none"
        raise EngineError(one_line(f"{self._engine} has no option {name!r}; it has {known}", 1000))

    def checked(self, values: Mapping[str, str]) -> Iterator[tuple[DeclaredOption, str]]:
        for name, value in values.items():
            option = self[name]
            if option.kind != "button" or SWITCHES.get(value.lower(), True):
                yield option, option.checked(value, self._engine)


def whole_number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[-+]?[0-9]{1,20}", text) else None
