"""A match at any game, and what comes of one of its games."""

import itertools
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from plywise.engine.errors import PlywiseError
from plywise.engine.strategies.authors.submissions import is_submission
from plywise.engine.strategies.matches import share_of
from plywise.protocols.arena.players.any_game.agent_player import NO_LIMITS, AgentLimits
from plywise.protocols.arena.statistics import Sprt
from plywise.protocols.arena.tournament import DEFAULT_GAMES, GameKey, Seats, Tournament, told_apart

MOST_ENTRANTS = 100
DEFAULT_MARGIN = 0.5


@dataclass(frozen=True)
class AnyGameMatch(Tournament):
    JOURNALS = "game-matches"

    game: str
    engines: Sequence[str]  # the entrants, as the user names them
    seed: int
    players: int = 2
    games: int = DEFAULT_GAMES
    gauntlet: bool = False
    swiss: int | None = None
    sprt: Sprt | None = None
    random_plies: int = 0
    seconds: float | None = None  # for a move
    margin: float = DEFAULT_MARGIN  # by which another process may overrun them
    limits: AgentLimits = NO_LIMITS

    def __post_init__(self) -> None:
        if len(self.engines) > MOST_ENTRANTS:
            raise PlywiseError(f"a match may have at most {MOST_ENTRANTS} entrants")
        if not (self.seconds or 0) + self.margin >= 0:
            raise PlywiseError("--st and --margin must be numbers")
        super().__post_init__()

    @property
    def names(self) -> list[str]:
        names: list[str] = []
        for spec in self.engines:
            names.append(told_apart(name_of(spec), names))
        return names

    def draw_openings(self) -> Iterator[str]:
        """The seeds of their random moves."""
        return (f"{self.seed} opening {index}" for index in itertools.count())


def name_of(spec: str) -> str:
    return Path(os.path.abspath(spec)).name if is_submission(spec) else spec  # noqa: PTH100 (keeps links)


@dataclass(frozen=True)
class Forfeit:
    seat: int
    fault: str
    deed: str  # completes a sentence that starts with the entrant's name
    traceback: str  # the end of what the entrant wrote to standard error
    position: str  # as people see it


@dataclass(frozen=True)
class AnyGameResult:
    number: int
    round: int
    seats: Seats
    moves: list[str]
    utilities: list[float]  # by seat
    forfeit: Forfeit | None = None

    warnings = ()

    @property
    def key(self) -> GameKey:
        return self.round, *self.seats

    @property
    def fault(self) -> str | None:
        return self.forfeit.fault if self.forfeit else None

    @property
    def culprit(self) -> int | None:
        return self.seats[self.forfeit.seat] if self.forfeit else None

    @property
    def digest(self) -> int:
        return hash((*self.seats, *self.moves))

    def half_points(self, engine: int) -> int:
        return int(2 * share_of(self.utilities, self.seats.index(engine)))
