"""The four kinds of thing that are practised. Each has a schedule of its own, under its key."""

import enum
from dataclasses import dataclass
from typing import ClassVar

import chess

from plywise.books.repertoire.graph import Repertoire, RepertoireMove
from plywise.engine.analysis.puzzles.puzzle import Puzzle


class CardKind(enum.StrEnum):
    REPERTOIRE = "repertoire"
    MISTAKES = "mistakes"
    PUZZLES = "puzzles"
    ENDINGS = "endings"


@dataclass(frozen=True)
class MoveCard:
    """One of the player's moves, so that a line which grows keeps what was learned of it."""

    kind: ClassVar = CardKind.REPERTOIRE
    repertoire: Repertoire
    move: RepertoireMove

    @property
    def key(self) -> str:
        return f"move {self.move.position} {self.move.move.uci()}"


@dataclass(frozen=True)
class MistakeCard:
    kind: ClassVar = CardKind.MISTAKES
    puzzle: Puzzle
    played: chess.Move

    @property
    def key(self) -> str:
        """The same for a mistake that recurs, or is in both a review and the library."""
        return f"mistake {self.puzzle.board.epd()}"


@dataclass(frozen=True)
class PuzzleCard:
    kind: ClassVar = CardKind.PUZZLES
    puzzle: Puzzle
    source: str

    @property
    def key(self) -> str:
        return f"puzzle {self.puzzle.key}"


@dataclass(frozen=True, kw_only=True)
class EndingCard:
    kind: ClassVar = CardKind.ENDINGS
    name: str
    holds: bool
    idea: str
    fens: tuple[str, ...]
    """The player has White, and is to move."""
    tables: str | None
    """The ending's name, if we can build them."""

    @property
    def key(self) -> str:
        return f"ending {self.name} {'hold' if self.holds else 'win'}"


PracticeCard = MoveCard | MistakeCard | PuzzleCard | EndingCard
