"""How `plywise match` shows a running game, its progress and its results."""

import dataclasses
import sys
from typing import Any

import chess
from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from plywise.cli.support.progress import Progress
from plywise.protocols.arena.game import ArenaGame, GameResult, comment_on
from plywise.protocols.arena.standings import Record, Standings
from plywise.protocols.players.faults import Fault
from plywise.protocols.terminal.board import BoardPicture

JSON_VERSION = 1
PLURALS = {
    Fault.CRASH: "crashes",
    Fault.HANG: "hangs",
    Fault.ILLEGAL_MOVE: "illegal moves",
    Fault.TIME_LOSS: "time losses",
}
VERDICTS = {"H1": "H1 accepted (passed)", "H0": "H0 accepted (failed)", None: "undecided"}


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


def warning_lines(game: GameResult, standings: Standings) -> list[str]:
    """Each engine's first warning of each kind."""
    firsts = {(who, text.partition(":")[0]): text for who, text in reversed(game.warnings)}
    return [f"  Warning, {standings.names[who]}: {text}" for (who, _), text in firsts.items()]


def running_score(standings: Standings) -> str:
    record = standings.engines[0]
    results = f"+{record.wins} ={record.draws} -{record.losses}"
    llr = "" if standings.llr is None else f"  LLR {standings.llr:z.2f}"
    return f"{standings.names[0]}: {results}  Elo {record.estimate.elo_text}{llr}"


def print_table(standings: Standings) -> None:
    table = Table("Engine", box=None, pad_edge=False, padding=(0, 1))
    for title in ("Games", "Wins", "Draws", "Losses", "Score", "Elo", "LOS", "Pairs 0-2"):
        table.add_column(title, justify="right")
    rows = list(zip(standings.names, standings.engines, strict=True))
    if len(rows) > 2 and not standings.match.gauntlet:
        rows.sort(key=lambda row: -(row[1].score or 0))
    for name, record in rows:
        table.add_row(
            Text(name),
            *map(str, (record.games, record.wins, record.draws, record.losses)),
            "-" if record.score is None else f"{record.score:.1%}",
            record.estimate.elo_text,
            record.estimate.los_text,
            " ".join(map(str, record.pentanomial)),
        )
    # Wide enough that no figure is ever cut short.
    console = Console(width=1000, markup=False, highlight=False, emoji=False)
    with console.capture() as capture:
        console.print(table, *_notes(standings), sep="\n")
    encoding = sys.stdout.encoding or "utf-8"
    print(capture.get().encode(encoding, "replace").decode(encoding), end="")


def _notes(standings: Standings) -> list[str]:
    notes = []
    for name, record in zip(standings.names, standings.engines, strict=True):
        counts = [f"{n} {kind if n == 1 else PLURALS[kind]}" for kind, n in record.faults.items()]
        if counts:
            notes.append(f"{name}: {', '.join(counts)}")
    notes = notes or ["No crashes, hangs, illegal moves or time losses."]
    if standings.match.strict:
        notes += [
            f"Warnings for {name}: {', '.join(f'{kind} ({n})' for kind, n in found.items())}"
            for name, record in zip(standings.names, standings.engines, strict=True)
            if (found := record.warnings)
        ] or ["No warnings."]
    if standings.duplicates:
        notes.append(
            f"Games that repeat an earlier one move for move: {standings.duplicates}. "
            "The errors above are too small; use more openings."
        )
    if sprt := standings.match.sprt:
        notes.append(
            f"SPRT ({sprt.elo0:g}, {sprt.elo1:g}) in {sprt.model} Elo: LLR {standings.llr:z.2f} "
            f"({sprt.bounds[0]:.2f}, {sprt.bounds[1]:.2f}), {VERDICTS[standings.verdict]}"
        )
    return ["", *notes]


def as_json(standings: Standings) -> dict[str, Any]:
    names, sprt = standings.names, standings.match.sprt
    return {
        "version": JSON_VERSION,
        "complete": standings.is_complete,
        "games": len(standings.played),
        "duplicates": standings.duplicates,
        "seed": standings.match.seed,
        "engines": [
            {"name": name, **_figures(record)}
            for name, record in zip(names, standings.engines, strict=True)
        ],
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


def _figures(record: Record) -> dict[str, Any]:
    return {
        "games": record.games,
        "wins": record.wins,
        "draws": record.draws,
        "losses": record.losses,
        "pentanomial": record.pentanomial,
        **dataclasses.asdict(record.estimate),
        "score": record.score,
        **{plural.replace(" ", "_"): record.faults[kind] for kind, plural in PLURALS.items()},
        "warnings": record.warnings,
    }
