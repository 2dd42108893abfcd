"""What a match of chess is."""

import dataclasses
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

from plywise.engine.errors import PlywiseError
from plywise.engine.files.pgn.writing import NOTATIONS
from plywise.protocols.arena.adjudication import Adjudication
from plywise.protocols.arena.clock import MoveLimits, TimeControl
from plywise.protocols.arena.comments import FACTS
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.openings import Opening, Openings
from plywise.protocols.arena.players.player import DEFAULT_TIMEOUT
from plywise.protocols.arena.statistics import Sprt
from plywise.protocols.arena.tournament import DEFAULT_GAMES, Entrant, Tournament

DEFAULT_LIMITS = MoveLimits(TimeControl(10, 0.1))


@dataclass(frozen=True)
class Match(Tournament):
    JOURNALS = "matches"

    engines: Sequence[EngineSpec]
    games: int = DEFAULT_GAMES  # for each pairing
    limits: MoveLimits = field(default_factory=MoveLimits)  # under each engine's own
    margin: float | None = None  # seconds by which a move may be late; None for the default
    ponder: bool = False
    chess960: bool = False
    gauntlet: bool = False
    openings: Openings = field(default_factory=Openings)
    seed: int = field(default_factory=lambda: random.randrange(1_000_000))
    adjudication: Adjudication = field(default_factory=Adjudication)
    sprt: Sprt | None = None
    timeout: float = DEFAULT_TIMEOUT
    event: str = "Plywise match"
    strict: bool = False  # check every line that the engines report
    swiss: int | None = None
    comments: Sequence[str] = ()  # which of `FACTS` the PGN gives for each move
    keeps_moves: bool = True  # whether a game's result comes with its PGN
    has_comments: bool = True  # whether the PGN says anything of each move
    site: str = "?"
    seeds: int = 1
    paired: bool = True
    wait: float = 0  # seconds before each game
    swaps: bool = True
    is_reversed: bool = False
    trinomial: bool = False
    notation: str = "san"  # of the PGN's moves

    def __post_init__(self) -> None:
        super().__post_init__()
        if unknown := [name for name in self.comments if name not in FACTS]:
            raise PlywiseError(
                f"a comment cannot give {unknown[0]!r}: choose from {', '.join(FACTS)}"
            )
        if self.notation not in NOTATIONS:
            raise PlywiseError(f"the notation must be one of {', '.join(NOTATIONS)}")
        if not self.timeout > 0 or not (self.margin or 0) >= 0:
            raise PlywiseError("the time-out must be above zero, and the margin at least zero")

    @property
    def names(self) -> list[str]:
        return [engine.label for engine in self.engines]

    @property
    def cores_per_game(self) -> int:
        return 2 if any(self.engine(index).ponder for index in range(len(self.engines))) else 1

    def draw_openings(self) -> Iterator[Opening]:
        return self.openings.series(self.seed, self.chess960)

    def entered(self, entrants: Sequence[Entrant]) -> Self:
        engines = (
            dataclasses.replace(spec, name=entrant.name, protocol=entrant.protocol)
            for spec, entrant in zip(self.engines, entrants, strict=True)
        )
        return dataclasses.replace(self, engines=tuple(engines))

    def engine(self, index: int) -> EngineSpec:
        """An engine with the match's settings where it has none of its own."""
        spec = self.engines[index]
        limits = spec.limits.over(self.limits)
        return dataclasses.replace(
            spec,
            limits=DEFAULT_LIMITS if limits == MoveLimits() else limits,
            margin=self.margin if spec.margin is None else spec.margin,
            ponder=self.ponder if spec.ponder is None else spec.ponder,
        )
