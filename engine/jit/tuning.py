"""Numbers that are constants, unless `PLYWISE_TUNE=1` has kernels read them from memory."""

import itertools
from typing import Any

from plywise.engine.jit.memory import TABLES, Array, new_array, table
from plywise.engine.jit.switches import TUNING

_numbering = itertools.count()


class Tunable(int):
    """A whole number with a range. A kernel names it through its module: `tunables.NAME`."""

    default: int
    low: int
    high: int
    homes: list[tuple[Array[int], int]]
    """The tables and indices where kernels find its value, its own first. Empty unless tuning."""

    def __new__(cls, default: int, low: int, high: int) -> "Tunable":
        self = super().__new__(cls, default)
        self.default, self.low, self.high = default, low, high
        self.homes = [(_variable_table([default]), 0)] if TUNING else []
        return self

    def turned_to(self, value: int) -> "Tunable":
        """Show `value` to kernels, and return the number that Python should use from now on."""
        for home, index in self.homes:
            home[index] = value
        turned = int.__new__(Tunable, value)
        vars(turned).update(vars(self))
        return turned


def tunable(default: int, low: int, high: int) -> int:
    return Tunable(default, low, high)


def tunable_table(*values: int) -> Array[int]:
    """A `table` that follows the tunables in it."""
    if not TUNING:
        return table(values)
    home = _variable_table(list(values))
    for index, value in enumerate(values):
        if isinstance(value, Tunable):
            value.homes.append((home, index))
    return home


def home_of(value: object) -> Array[int] | None:
    """The table of one item from which kernels read `value`, if they do."""
    return value.homes[0][0] if isinstance(value, Tunable) and value.homes else None


def _variable_table(values: list[int]) -> Array[int]:
    home = new_array(int, len(values))
    named: Any = home
    named[:], named.symbol = values, f"plywise_tunable_{next(_numbering)}_of_{len(values)}"
    TABLES[named.symbol] = home
    return home
