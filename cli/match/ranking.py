"""A tournament's table, in the columns of fastchess and of cutechess-cli."""

import collections
import math
from collections.abc import Iterator, Sequence

from plywise.cli.match.blocks import elo_of
from plywise.protocols.arena.standings import Record, Standings
from plywise.protocols.arena.statistics import estimate

NAME_WIDTH = 25
CUTECHESS_COLUMNS = {
    "default": "Elo +/- Games Score Draw",
    "wide": "Elo +/- Games Wins Losses Draws Points Score Draw",
    "wide2": "Elo +/- Games Wins Losses Draws Points Score Draw White Black",
}


def fastchess_table(standings: Standings) -> list[str]:
    titles = ["Elo", "+/-", "nElo", "+/-", "Games", "Score", "Draw", "Ptnml(0-2)"]
    shown = len(titles) if standings.match.counts_pairs else -1
    lines = [_row("Rank", "Name", titles[:shown], 10)]
    for rank, engine, record in _ranked(standings):
        counts = record.pentanomial if standings.match.counts_pairs else record.outcomes
        found = estimate(counts)
        figures = elo_of(found), found.error, found.normalized_elo, found.normalized_error
        cells = [
            *(_figure(each, 2) for each in figures),
            record.games,
            _percent(record.wins + record.draws / 2, record.games),
            _percent(counts[len(counts) // 2], sum(counts)),
            str(record.pentanomial),
        ]
        lines.append(_row(rank, standings.names[engine], cells[:shown], 10))
    return lines


def cutechess_table(standings: Standings, form: str) -> list[str]:
    titles = CUTECHESS_COLUMNS[form].split()
    as_white, as_black = (collections.defaultdict[int, list[float]](list) for _ in range(2))
    for (_, white, black), half_points in standings.results.items():
        as_white[white].append(half_points / 2)
        as_black[black].append(1 - half_points / 2)
    lines = [_row("Rank", "Name", titles, 7)]
    for rank, engine, record in _ranked(standings):
        found, points = estimate(record.outcomes), record.wins + record.draws / 2
        cells = {
            "Elo": _figure(elo_of(found), 0),
            "+/-": _figure(found.error, 0),
            "Games": record.games,
            "Wins": record.wins,
            "Losses": record.losses,
            "Draws": record.draws,
            "Points": f"{points:.1f}",
            "Score": _percent(points, record.games),
            "Draw": _percent(record.draws, record.games),
            "White": _percent(sum(as_white[engine]), len(as_white[engine])),
            "Black": _percent(sum(as_black[engine]), len(as_black[engine])),
        }
        lines.append(_row(rank, standings.names[engine], [cells[each] for each in titles], 7))
    return [*lines, ""]


def _ranked(standings: Standings) -> Iterator[tuple[int, int, Record]]:
    records = sorted(enumerate(standings.engines), key=lambda each: -(each[1].score or 0))
    return ((rank, engine, record) for rank, (engine, record) in enumerate(records, 1))


def _row(rank: object, name: str, cells: Sequence[object], width: int) -> str:
    return " ".join([f"{rank:>4}", name.ljust(NAME_WIDTH), *(f"{it:>{width}}" for it in cells)])


def _figure(value: float | None, digits: int) -> str:
    return f"{math.nan if value is None else value:z.{digits}f}"


def _percent(part: float, whole: int) -> str:
    return f"{100 * part / whole if whole else math.nan:.1f}%"
