"""How a rating list is shown, by `plywise ratings` and under a tournament's table."""

import collections
import csv
import io
import itertools
from collections.abc import Sequence
from typing import Any

from plywise.cli.support.columns import in_columns
from plywise.engine.errors import PlywiseError
from plywise.engine.files.text import one_line
from plywise.protocols.arena.ratings.fit import MOST_FOR_EXACT_ERRORS
from plywise.protocols.arena.ratings.rating_list import Meetings, RatedPlayer, RatingList

JSON_VERSION = 1
MOST_IN_A_CROSSTABLE = 16
MOST_IN_A_CSV_TABLE = 1000

Crosstable = dict[str, dict[str, list[int]]]  # a player's losses, draws and wins against another


def crosstable_of(meetings: Meetings) -> Crosstable:
    table: Crosstable = collections.defaultdict(dict)
    for (white, black), outcomes in meetings.items():
        for name, opponent, counts in ((white, black, outcomes), (black, white, outcomes[::-1])):
            before = table[name].get(opponent, (0, 0, 0))
            table[name][opponent] = [a + b for a, b in zip(before, counts, strict=True)]
    return table


def rating_cell(player: RatedPlayer) -> str:
    return player.rating_text if player.group == 1 else f"in group {player.group}"


def list_lines(fitted: RatingList) -> list[str]:
    """The list, then each other group on its own scale."""
    groups = collections.defaultdict(list)
    for rank, player in enumerate(fitted.players, 1):
        share = f"{player.points / player.games:.1%}"
        counts = (player.games, player.wins, player.draws, player.losses)
        groups[player.group].append([rank, player.name, player.rating_text, *counts, share])
    titles = ["#", "Player", "Rating", "Games", "Wins", "Draws", "Losses", "Score"]
    table = iter(in_columns([titles, *(row for rows in groups.values() for row in rows)], left=1))
    lines = [next(table)]
    for group, rows in groups.items():
        if group != 1:
            lines += [
                "",
                f"Group {group} never met those above, or never scored both ways with them.",
                "Its ratings compare only with each other:",
            ]
        lines += [next(table) for _ in rows]
    return lines


def crosstable_lines(names: Sequence[str], meetings: Meetings) -> list[str]:
    """Points out of games, for each row's player, among the first of `names`."""
    shown, table = names[:MOST_IN_A_CROSSTABLE], crosstable_of(meetings)
    rows: list[list[object]] = [["#", "Crosstable", *range(1, len(shown) + 1)]]
    for rank, name in enumerate(shown, 1):
        cells = (table[name].get(other) for other in shown)
        scores = (f"{_points(cell):.10g}/{sum(cell)}" if cell else "-" for cell in cells)
        rows.append([rank, name, *scores])
    rest = [f"These are the first {len(shown)} of {len(names):,}; --json has all."]
    return in_columns(rows, left=1) + (rest if len(names) > len(shown) else [])


def superiority_lines(fitted: RatingList) -> list[str]:
    """For each row's player, the likelihood in percent that it is stronger than each column's."""
    shown = fitted.players[:MOST_IN_A_CROSSTABLE]
    rows: list[list[object]] = [["#", "Superiority, %", *range(1, len(shown) + 1)]]
    for rank, player in enumerate(shown, 1):
        chances = (fitted.superiority(player, other) for other in shown)
        rows.append([rank, player.name, *(_percent(chance) or "-" for chance in chances)])
    return in_columns(rows, left=1)


def as_csv(fitted: RatingList) -> str:
    titles = ["rank", "name", "rating", "error", "group", "games", "wins", "draws", "losses"]
    rows: list[list[object]] = [[*titles, "points", "superiority_over_next", "note"]]
    for rank, (player, lead) in enumerate(zip(fitted.players, _leads(fitted), strict=True), 1):
        figures = [
            "" if each is None else f"{each:z.1f}" for each in (player.in_group, player.error)
        ]
        counts = [player.games, player.wins, player.draws, player.losses, f"{player.points:.10g}"]
        rows.append(
            [
                rank,
                _as_text(player.name),
                *figures,
                player.group,
                *counts,
                _percent(lead),
                player.note,
            ]
        )
    return _csv(rows)


def superiority_csv(fitted: RatingList) -> str:
    if len(players := fitted.players) > MOST_IN_A_CSV_TABLE:
        raise PlywiseError(f"a table of superiority has at most {MOST_IN_A_CSV_TABLE:,} players")
    rows = (
        [_as_text(one.name), *(_percent(fitted.superiority(one, other)) for other in players)]
        for one in players
    )
    return _csv([["name", *(_as_text(player.name) for player in players)], *rows])


def _leads(fitted: RatingList) -> list[float | None]:
    """Each player's superiority over the next."""
    return [*itertools.starmap(fitted.superiority, itertools.pairwise(fitted.players)), None]


def _percent(chance: float | None) -> str:
    return "" if chance is None else f"{100 * chance:.1f}"


def _as_text(name: str) -> str:
    """A spreadsheet would run a name such as `=1+1`."""
    return "'" * name.startswith(("=", "+", "-", "@")) + one_line(name)


def _csv(rows: Sequence[Sequence[object]]) -> str:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


def scale_lines(fitted: RatingList, first: str = "White") -> list[str]:
    rated = [player for player in fitted.players if player.group == 1]
    if not rated:
        return []
    anchors = ", ".join(player.name for player in rated if player.is_anchor)
    origin = f"are fixed by {anchors}" if anchors else "average 0"
    lines = [f"Ratings {origin}, and their errors hold 95% of the time."]
    if any(player.has_prior for player in fitted.players):
        is_moving = any(player.has_prior and player.is_anchor for player in rated)
        effect = "An anchor's sets the scale" if is_moving else "It moves no other"
        lines.append(f"A rating with a remark has a prior: one more game, drawn. {effect}.")
    if len(rated) > MOST_FOR_EXACT_ERRORS:
        lines.append("With so many players, each error leaves out that of the opponents' ratings.")
    if fitted.advantage is None:
        return [*lines, f"These games do not tell {first}'s advantage, which is taken as 0."]
    error = "?" if fitted.advantage_error is None else f"{fitted.advantage_error:.1f}"
    return [*lines, f"{first}'s advantage: {fitted.advantage:+z.1f} ± {error}"]


def as_json(fitted: RatingList, meetings: Meetings) -> dict[str, Any]:
    table = crosstable_of(meetings)
    return {
        "version": JSON_VERSION,
        "white_advantage": fitted.advantage,
        "white_advantage_error": fitted.advantage_error,
        "players": [
            {
                "name": player.name,
                "rating": player.rating,
                "error": player.error if player.group == 1 else None,
                "note": player.note,
                "has_prior": player.has_prior,
                "superiority_over_next": lead,
                "group": player.group,
                "rating_in_group": player.in_group,
                **_results([player.losses, player.draws, player.wins]),
                "opponents": {name: _results(each) for name, each in table[player.name].items()},
            }
            for player, lead in zip(fitted.players, _leads(fitted), strict=True)
        ],
    }


def _results(outcomes: list[int]) -> dict[str, float]:
    losses, draws, wins = outcomes
    return {"games": sum(outcomes), "wins": wins, "draws": draws, "losses": losses}


def _points(outcomes: list[int]) -> float:
    return outcomes[2] + outcomes[1] / 2
