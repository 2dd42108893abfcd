"""How a match shows a running game, its progress and its results."""

import contextlib
import dataclasses
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import chess
from rich.console import Group
from rich.text import Text

from plywise.cli.ratings.report import crosstable_lines, rating_cell, scale_lines
from plywise.cli.support.columns import in_columns
from plywise.cli.support.printing import say, warn
from plywise.cli.support.progress import Progress, showing_progress
from plywise.protocols.arena.comments import comment_on
from plywise.protocols.arena.game import ArenaGame, GameResult
from plywise.protocols.arena.players.faults import Fault
from plywise.protocols.arena.ratings.rating_list import rate
from plywise.protocols.arena.standings import Record, Standings
from plywise.protocols.arena.statistics import Sprt
from plywise.protocols.arena.tournament import MOST_GAMES
from plywise.protocols.terminal.drawing.board import BoardPicture

JSON_VERSION = 1
PLURALS = {
    Fault.CRASH: "crashes",
    Fault.HANG: "hangs",
    Fault.ILLEGAL_MOVE: "illegal moves",
    Fault.TIME_LOSS: "time losses",
}
VERDICTS = {"H1": "H1 accepted (passed)", "H0": "H0 accepted (failed)", None: "undecided"}
FOR_TWO_ONLY = ("elo", "error", "normalized_elo", "normalized_error", "los")
UNFINISHED = "The finished games are saved. Run the same command again to play the rest."


class Wording(NamedTuple):
    """What a report says differently for each game."""

    engine: str
    first_mover: str
    against_duplicates: str


@contextlib.contextmanager
def playing(standings: Standings, players: str, title: str = "Playing") -> Iterator[Progress]:
    match = standings.match
    total = None if match.games == MOST_GAMES else match.total_games
    with showing_progress(title, total, "games", len(standings.played)) as progress:
        progress.say(f"{players}; seed {match.seed}")
        if standings.played:
            progress.say(f"Resuming after {len(standings.played)} games.")
        yield progress


def show(
    standings: Standings, in_json: bool, wording: Wording, more: dict[str, Any] | None = None
) -> None:
    """`more` is added to the JSON."""
    if in_json:
        say(*json.dumps(as_json(standings) | (more or {}), indent=2, allow_nan=False).splitlines())
    else:
        say(*summary(standings, wording))
    if not standings.is_complete:
        warn(UNFINISHED)


class Spectator:
    """Draws one game above the progress bar until it ends, then the next to make a move."""

    def __init__(self, progress: Progress, standings: Standings) -> None:
        self._progress, self._played = progress, standings.played
        self._number: int | None = None

    def __call__(self, game: ArenaGame) -> None:
        if self._number is None or self._number in self._played:
            self._number = game.fixture.number
        if self._number == game.fixture.number:
            self._progress.picture = Group(
                _player_line(game, chess.BLACK),
                BoardPicture(game.board.copy(stack=1)),
                _player_line(game, chess.WHITE),
                Text(f"Game {self._number}, move {game.board.fullmove_number}\n"),
            )


def _player_line(game: ArenaGame, color: chess.Color) -> Text:
    line = Text().append(game.engines[color].label, "bold")
    if clock := game.clocks.get(color):
        line.append(f"  {clock.remaining:.1f} s left")
    plies_ago = 2 if color == game.board.turn else 1
    if len(game.replies) >= plies_ago:
        line.append(f"  {comment_on(game.replies[-plies_ago])}")
    return line


def game_line(game: GameResult, standings: Standings) -> str:
    white, black = standings.names[game.white], standings.names[game.black]
    return f"Game {game.number}: {white} - {black}  {game.result}  {game.reason}"


def running_score(standings: Standings) -> str:
    record = standings.engines[0]
    results = f"+{record.wins} ={record.draws} -{record.losses}"
    llr = "" if standings.llr is None else f"  LLR {standings.llr:z.2f}"
    elo = f"  Elo {record.estimate.elo_text}" if standings.match.players == 2 else ""
    return f"{standings.names[0]}: {results}{elo}{llr}"


def summary(standings: Standings, wording: Wording) -> list[str]:
    """With over two engines, each one's opponents differ, so ratings are fitted to compare them."""
    match, names = standings.match, standings.names
    order, more = list(range(len(names))), []
    columns: dict[str, list[object]] = {wording.engine: [*names]}
    if match.swiss:
        columns["Points"] = [f"{standings.points(engine):.10g}" for engine in order]
    if match.players == 2 and len(names) > 2:
        fitted = rate(meetings := standings.meetings)
        players = {player.name: player for player in fitted.players}
        columns["Rating"] = [rating_cell(players[n]) if n in players else "-" for n in names]
        if not match.gauntlet:
            ranks = {name: rank for rank, name in enumerate(players)}
            order.sort(key=lambda engine: ranks.get(names[engine], len(names)))
            if match.swiss or any(player.note for player in fitted.players):
                order.sort(key=lambda engine: -standings.points(engine))
        more = [
            "",
            *crosstable_lines([names[n] for n in order], meetings),
            "",
            *scale_lines(fitted, wording.first_mover),
        ]
    cells = [_cells(record, match.players) for record in standings.engines]
    titles = [*columns, *cells[0]]
    rows = [[*(column[n] for column in columns.values()), *cells[n].values()] for n in order]
    under = [*_namesakes(standings), *fault_lines(standings), *notes(standings, wording)]
    return [*in_columns([titles, *rows]), *(more[:-1] if more[-1:] == [""] else more), "", *under]


def _cells(record: Record, players: int) -> dict[str, object]:
    """By their titles. Elo is for games of two players; in others, the score has the error."""
    estimate, score = record.estimate, "-" if record.score is None else f"{record.score:.1%}"
    counts = {
        "Games": record.games,
        "Wins": record.wins,
        "Draws": record.draws,
        "Losses": record.losses,
    }
    if players != 2:
        error = f" ± {estimate.score_error:.1%}" if estimate.score_error else ""
        return {**counts, "Score": score + error}
    strength = {"Score": score, "Elo": estimate.elo_text, "LOS": estimate.los_text}
    return {**counts, **strength, "Pairs 0-2": " ".join(map(str, record.pentanomial))}


def _namesakes(standings: Standings) -> list[str]:
    """Which is which, of the engines whose names differ only by a number."""
    bare = [re.sub(r" \(\d+\)$", "", name) for name in standings.names]
    engines = zip(standings.names, bare, map(str, standings.match.engines), strict=True)
    return [
        f"{name} is {spec}" for name, own, spec in engines if bare.count(own) > 1 and spec != own
    ]


def fault_lines(standings: Standings) -> list[str]:
    lines = []
    for name, record in zip(standings.names, standings.engines, strict=True):
        counts = [f"{n} {kind if n == 1 else PLURALS[kind]}" for kind, n in record.faults.items()]
        if counts:
            lines.append(f"{name}: {', '.join(counts)}")
    return lines or ["No crashes, hangs, illegal moves or time losses."]


def notes(standings: Standings, wording: Wording) -> list[str]:
    lines = [f"{standings.names[engine]} had a bye." for engine in standings.byes]
    lines += [
        f"Warnings for {name}: {', '.join(f'{kind} ({n})' for kind, n in found.items())}"
        for name, record in zip(standings.names, standings.engines, strict=True)
        if (found := record.warnings)
    ] or (["No warnings."] if standings.match.strict else [])
    if standings.duplicates:
        lines.append(
            f"Games that repeat an earlier one move for move: {standings.duplicates}. "
            f"The errors above are too small; {wording.against_duplicates}."
        )
    if sprt := standings.match.sprt:
        lines.append(sprt_line(sprt, standings.counts))
    return lines


def sprt_line(sprt: Sprt, counts: list[int]) -> str:
    llr, verdict = sprt.llr(counts), sprt.verdict(counts)
    return (
        f"SPRT ({sprt.elo0:g}, {sprt.elo1:g}) in {sprt.model} Elo: LLR {llr:z.2f} "
        f"({sprt.bounds[0]:.2f}, {sprt.bounds[1]:.2f}), {VERDICTS[verdict]}"
    )


def as_json(standings: Standings) -> dict[str, Any]:
    names, sprt = standings.names, standings.match.sprt
    fitted = rate(standings.meetings)
    rated = {player.name: player for player in fitted.players if player.group == 1}
    return {
        "version": JSON_VERSION,
        "complete": standings.is_complete,
        "games": len(standings.played),
        "duplicates": standings.duplicates,
        "seed": standings.match.seed,
        "engines": [
            {
                "name": name,
                "specification": str(standings.match.engines[engine]),
                **_figures(standings.engines[engine], standings.match.players),
                "points": standings.points(engine),
                "rating": rated[name].rating if name in rated else None,
                "rating_error": rated[name].error if name in rated else None,
            }
            for engine, name in enumerate(names)
        ],
        "white_advantage": fitted.advantage,
        "pairings": [
            {"name": names[first], "opponent": names[second], **_figures(record)}
            for (first, second), record in standings.pairings.items()
        ],
        "sprt": sprt
        and {
            **dataclasses.asdict(sprt),
            "llr": standings.llr,
            "bounds": sprt.bounds,
            "verdict": standings.verdict,
        },
    }


def _figures(record: Record, players: int = 2) -> dict[str, Any]:
    return {
        "games": record.games,
        "wins": record.wins,
        "draws": record.draws,
        "losses": record.losses,
        "pentanomial": record.pentanomial,
        **dataclasses.asdict(record.estimate),
        **({} if players == 2 else dict.fromkeys(FOR_TWO_ONLY)),
        "score": record.score,
        **{plural.replace(" ", "_"): record.faults[kind] for kind, plural in PLURALS.items()},
        "warnings": record.warnings,
    }
