"""How `plywise match` shows a running game, its progress and its results."""

import dataclasses
import sys
from typing import Any

import chess
from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from plywise.cli.support.progress import Progress
from plywise.protocols.arena.game import Game, GameResult, comment_on
from plywise.protocols.arena.standings import Standings, Tally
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

    def __call__(self, game: Game) -> None:
        if self._number is None or self._number in self._played:
            self._number = game.fixture.number
        if self._number == game.fixture.number:
            self._progress.picture = Group(
                _player_line(game, chess.BLACK),
                BoardPicture(game.board.copy(stack=1)),
                _player_line(game, chess.WHITE),
                Text(f"Game {self._number}, move {game.board.fullmove_number}\n"),
            )


def _player_line(game: Game, colour: chess.Color) -> Text:
    line = Text().append(game.engines[colour].label, "bold")
    if clock := game.clocks.get(colour):
        line.append(f"  {clock.remaining:.1f} s left")
    plies_ago = 2 if colour == game.board.turn else 1
    if len(game.replies) >= plies_ago:
        line.append(f"  {comment_on(game.replies[-plies_ago])}")
    return line


def game_line(game: GameResult, standings: Standings) -> str:
    white, black = standings.names[game.white], standings.names[game.black]
    return f"Game {game.number}: {white} - {black}  {game.result}  {game.reason}"


def running_score(standings: Standings) -> str:
    tally = standings.engines[0]
    record = f"+{tally.wins} ={tally.draws} -{tally.losses}"
    llr = "" if standings.llr is None else f"  LLR {standings.llr:z.2f}"
    return f"{standings.names[0]}: {record}  Elo {tally.estimate.elo_text}{llr}"


def print_table(standings: Standings) -> None:
    table = Table("Engine", box=None, pad_edge=False, padding=(0, 1))
    for title in ("Games", "Wins", "Draws", "Losses", "Score", "Elo", "LOS", "Pairs 0-2"):
        table.add_column(title, justify="right")
    rows = list(zip(standings.names, standings.engines, strict=True))
    if len(rows) > 2 and not standings.match.gauntlet:
        rows.sort(key=lambda row: -(row[1].score or 0))
    for name, tally in rows:
        table.add_row(
            Text(name),
            *map(str, (tally.games, tally.wins, tally.draws, tally.losses)),
            "-" if tally.score is None else f"{tally.score:.1%}",
            tally.estimate.elo_text,
            tally.estimate.los_text,
            " ".join(map(str, tally.pentanomial)),
        )
    # Wide enough that no figure is ever cut short.
    console = Console(width=1000, markup=False, highlight=False, emoji=False)
    with console.capture() as capture:
        console.print(table, *_notes(standings), sep="\n")
    encoding = sys.stdout.encoding or "utf-8"
    print(capture.get().encode(encoding, "replace").decode(encoding), end="")


def _notes(standings: Standings) -> list[str]:
    notes = []
    for name, tally in zip(standings.names, standings.engines, strict=True):
        counts = [f"{n} {kind if n == 1 else PLURALS[kind]}" for kind, n in tally.faults.items()]
        if counts:
            notes.append(f"{name}: {', '.join(counts)}")
    notes = notes or ["No crashes, hangs, illegal moves or time losses."]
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
            {"name": name, **_figures(tally)}
            for name, tally in zip(names, standings.engines, strict=True)
        ],
        "pairings": [
            {"name": names[first], "opponent": names[second], **_figures(tally)}
            for (first, second), tally in standings.pairings.items()
        ],
        "sprt": sprt
        and {
            **dataclasses.asdict(sprt),
            "llr": standings.llr,
            "bounds": sprt.bounds,
            "verdict": standings.verdict,
        },
    }


def _figures(tally: Tally) -> dict[str, Any]:
    return {
        "games": tally.games,
        "wins": tally.wins,
        "draws": tally.draws,
        "losses": tally.losses,
        "pentanomial": tally.pentanomial,
        **dataclasses.asdict(tally.estimate),
        "score": tally.score,
        **{plural.replace(" ", "_"): tally.faults[kind] for kind, plural in PLURALS.items()},
    }
