"""How `plywise games match` shows its forfeits and its results."""

from plywise.cli.match.report import sprt_line
from plywise.cli.ratings import report as ratings
from plywise.cli.support.columns import in_columns
from plywise.protocols.arena.players.faults import Fault
from plywise.protocols.arena.ratings.rating_list import rate
from plywise.protocols.arena.standings import Record
from plywise.protocols.contest.plan import Bout
from plywise.protocols.contest.results import Results

TITLES = ["Strategy", "Won", "Drawn", "Lost", "Score"]


def forfeit_lines(bout: Bout, results: Results) -> list[str]:
    """In full the first time that an entrant commits a fault. The record has them all."""
    if not (forfeit := bout.forfeit):
        return []
    entrant = bout.seats[forfeit.seat]
    if results.records[entrant].faults[Fault(forfeit.fault)] > 1:
        return []
    return [
        f"Game {bout.number + 1}: {results.names[entrant]} {forfeit.deed}, and forfeits.",
        *forfeit.traceback.splitlines(),
        *forfeit.position.splitlines(),
        f"Moves: {' '.join(bout.moves) or 'none'}",
    ]


def summary(results: Results, players: int) -> list[str]:
    """Elo and ratings are for games of two players."""
    entrants = zip(results.plan.entrants, results.records, strict=True)
    if players != 2:
        table = in_columns([TITLES, *([name, *_cells(record)] for name, record in entrants)])
    elif len(results.names) == 2:
        rows = ([name, *_cells(record), *_duel_cells(record)] for name, record in entrants)
        table = in_columns([[*TITLES, "Elo", "LOS", "Pairs 0-2"], *rows])
    else:
        table = _league(results)
    return [*table, *_notes(results)]


def _cells(record: Record) -> list[object]:
    error = record.estimate.score_error
    score = "-" if record.score is None else f"{record.score:.1%}"
    return [record.wins, record.draws, record.losses, f"{score} ± {error:.1%}" if error else score]


def _duel_cells(record: Record) -> list[object]:
    estimate = record.estimate
    return [estimate.elo_text, estimate.los_text, " ".join(map(str, record.pentanomial))]


def _league(results: Results) -> list[str]:
    fitted, records = rate(results.meetings), dict(zip(results.names, results.records, strict=True))
    cells = {player.name: ratings.rating_cell(player) for player in fitted.players}
    names = [*cells, *(name for name in records if name not in cells)]
    if any(player.note for player in fitted.players):  # then the ratings cannot order them all
        names.sort(key=lambda name: -(records[name].score or 0))
    rows = ([name, *_cells(records[name]), cells.get(name, "-")] for name in names)
    lines = in_columns([[*TITLES, "Rating"], *rows])
    if len(names) <= ratings.MOST_IN_A_CROSSTABLE:
        lines += ["", *ratings.crosstable_lines(names, results.meetings)]
    return [*lines, "", *ratings.scale_lines(fitted, "Player 1")]


def _notes(results: Results) -> list[str]:
    played = f"{results.played} game{'' if results.played == 1 else 's'}"
    notes = [f"{played}, seed {results.plan.seed}. Errors are 95% intervals."]
    for name, record in zip(results.names, results.records, strict=True):
        if counts := [f"{count} by {fault}" for fault, count in record.faults.items()]:
            notes.append(f"Forfeits by {name}: {', '.join(counts)}")
    if 2 * results.distinct <= results.played:
        notes.append(f"Only {results.distinct} games differed: --random-plies would vary them.")
    if results.sprt:
        notes.append(sprt_line(results.sprt, results.records[0]))
    return notes
