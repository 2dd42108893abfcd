"""Simultaneous perturbation stochastic approximation: climbing a function that is seen in noise.

Each trial moves every parameter at once, up or down by chance, for one contestant, and the other
way for its opponent. All of them then take a small step towards the winner's values.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

from plywise.engine.errors import PlywiseError

SPREAD = 0.1  # of a parameter's range, to either side of its value in a trial
GAIN = 0.1  # of the range, for each win of lead, before the step is divided by what follows
DAMPING = 0.1  # the share of the planned trials that count as past, to keep the first steps small
CROWDING = 1 / 3  # more parameters take smaller steps, as each one's noise costs some strength
MOST_POINTS = 200  # kept of the path
STEP_DECAY, SHIFT_DECAY = 0.602, 0.101  # Spall's exponents, as OpenBench and Fishtest use them
LARGEST_VALUE = 1e15
DIGITS = 6  # of a value that need not be whole


@dataclass(frozen=True)
class Parameter:
    name: str
    start: float
    low: float
    high: float
    is_whole: bool = True
    c_end: float | None = None  # OpenBench's: how far the last trial moves it
    r_end: float | None = None  # and the last step for each win of lead, as a share of that

    def __post_init__(self) -> None:
        in_order = -LARGEST_VALUE <= self.low <= self.start <= self.high <= LARGEST_VALUE
        if not in_order or self.low == self.high:
            raise PlywiseError(f"{self.name} needs LOW below HIGH, and START from LOW to HIGH")
        if not all(each is None or 0 < each <= LARGEST_VALUE for each in (self.c_end, self.r_end)):
            raise PlywiseError(f"{self.name} needs C_END and R_END above 0")

    def within(self, value: float) -> float:
        return min(max(value, self.low), self.high)

    def setting(self, value: float, dither: float = 0.5) -> float:
        """`value` as an engine takes it. A random `dither` below 1 makes it right on average."""
        if self.is_whole:
            return int(self.within(math.floor(value + dither)))
        return self.within(float(f"{value:.{DIGITS}g}"))


class Spsa:
    """Trials may be learned from in any order, and the same order gives the same values."""

    def __init__(
        self,
        parameters: Sequence[Parameter],
        planned: int,
        seed: int,
        rate: float = 1.0,
        spread: float = SPREAD,
    ) -> None:
        self.parameters, self._seed, self._spread = parameters, seed, spread
        self.values: list[float] = [each.start for each in parameters]
        self.trials = 0
        self._gain = rate * GAIN / len(parameters) ** CROWDING
        self._rate, self._planned, self._damping = rate, planned, DAMPING * planned
        self._path, self._stride = [(0, self.values)], 1

    def contestants(self, trial: int) -> tuple[list[float], list[float]]:
        """The settings of the first contestant and of the second."""
        signs, chance = self._signs(trial)
        first, second = [], []
        for parameter, value, sign in zip(self.parameters, self.values, signs, strict=True):
            shift, dither = sign * self.shift(parameter, trial), chance.random()
            first.append(parameter.setting(value + shift, dither))
            second.append(parameter.setting(value - shift, dither))
        return first, second

    def learn(self, trial: int, lead: float) -> None:
        """`lead` is the first contestant's wins less its losses."""
        self.trials += 1
        if lead:
            moves = zip(self.parameters, self.values, self._signs(trial)[0], strict=True)
            self.values = [p.within(v + sign * lead * self.step(p, trial)) for p, v, sign in moves]
        if self.trials % self._stride == 0:
            self._path.append((self.trials, self.values))
            if len(self._path) > MOST_POINTS:
                self._path, self._stride = self._path[::2], self._stride * 2

    def shift(self, parameter: Parameter, trial: int) -> float:
        """How far a trial moves a parameter to either side."""
        shift = self._spread * (parameter.high - parameter.low)
        if parameter.c_end:
            shift = parameter.c_end * (self._planned / max(trial, 1)) ** SHIFT_DECAY
        return max(shift, 0.5 if parameter.is_whole else 0)

    def step(self, parameter: Parameter, trial: int) -> float:
        """How far each win of lead in a trial moves a parameter now."""
        past = self.trials + self._damping
        if parameter.c_end and parameter.r_end:
            decay = ((self._planned + self._damping) / past) ** STEP_DECAY
            gain: float = self._rate * parameter.r_end * parameter.c_end**2 * decay
            return gain / self.shift(parameter, trial)
        return float(self._gain / math.sqrt(past) * (parameter.high - parameter.low))

    @property
    def path(self) -> list[tuple[int, list[float]]]:
        """Numbers of trials, evenly spaced up to the latest, and the values after them."""
        return [
            *(point for point in self._path if point[0] < self.trials),
            (self.trials, self.values),
        ]

    def _signs(self, trial: int) -> tuple[list[int], random.Random]:
        chance = random.Random(f"{self._seed}/{trial}")
        return [1 if chance.random() < 0.5 else -1 for _ in self.parameters], chance
