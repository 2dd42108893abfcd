"""What a report is made of."""

from dataclasses import dataclass, field
from typing import Any

import chess

from plywise.books.library.games import StoredGame
from plywise.books.library.report.facts import Mistake, SideFacts


@dataclass(frozen=True)
class AnalysedGame:
    game: StoredGame
    color: chess.Color  # the player's
    facts: SideFacts

    @property
    def points(self) -> float | None:
        return self.game.points(self.color)


@dataclass(frozen=True)
class Example:
    """A place in a game that bears a finding out."""

    source: AnalysedGame
    ply: int  # how many moves have been made there
    mistake: Mistake | None = None  # the last of them

    @property
    def fen(self) -> str:
        """Before the mistake, if there is one."""
        return self.mistake.fen if self.mistake else self.source.game.board(self.ply).fen()

    @property
    def address(self) -> str:
        address = self.source.facts.address
        return f"{address}#{self.ply}" if address.startswith("https://lichess") else address

    def as_json(self) -> dict[str, Any]:
        fields = {"game": self.source.game.id, "ply": self.ply, "fen": self.fen}
        fields["url"] = self.address or None
        if mistake := self.mistake:
            fields |= {"move": mistake.move, "better": mistake.better_san, "cause": mistake.cause}
        return fields


@dataclass(frozen=True)
class ReportFinding:
    name: str
    text: str
    count: int
    out_of: int
    examples: list[Example]  # the most telling first


@dataclass(frozen=True)
class ChartBar:
    label: str
    value: float
    note: str  # the value in words, with its count


@dataclass(frozen=True)
class Topic:
    name: str
    title: str
    measure: str  # what the bars show
    bars: list[ChartBar]
    findings: list[ReportFinding] = field(default_factory=list)
    full_scale: float | None = None  # unless the longest bar is

    def share(self, bar: ChartBar) -> float:
        return bar.value / (self.full_scale or max(each.value for each in self.bars) or 1)


@dataclass(frozen=True)
class PlayerReport:
    player: str
    games: int
    wins: int
    draws: int
    losses: int
    accuracy: float | None
    mistakes: int
    period: str
    topics: list[Topic]

    @property
    def summary(self) -> str:
        games = f"{self.games:,} game{'' if self.games == 1 else 's'}"
        results = f"{self.wins:,} won, {self.draws:,} drawn, {self.losses:,} lost"
        accuracy = "" if self.accuracy is None else f"Accuracy {self.accuracy:.0f}%. "
        return (
            f"{games}{self.period}: {results}. {accuracy}Mistakes and blunders: {self.mistakes:,}."
        )

    @property
    def unsupported(self) -> str:
        """A sentence on the topics with nothing to show, or nothing."""
        names = [each.name for each in self.topics if not (each.bars or each.findings)]
        return f"Too few games to say anything of: {', '.join(names)}." if names else ""

    def as_json(self) -> dict[str, Any]:
        names = ("player", "games", "wins", "draws", "losses", "accuracy", "mistakes")
        findings = [
            {"topic": topic.name, "name": each.name, "text": each.text}
            | {"count": each.count, "out_of": each.out_of}
            | {"positions": [example.as_json() for example in each.examples]}
            for topic in self.topics
            for each in topic.findings
        ]
        charts = {
            topic.name: [vars(bar) | {"value": round(bar.value, 2)} for bar in topic.bars]
            for topic in self.topics
            if topic.bars
        }
        fields = {name: getattr(self, name) for name in names}
        return fields | {"findings": findings, "charts": charts}
