"""A report for each entrant of a match, in plain text: its results, its failures and its games."""

import re
import shlex
from collections.abc import Iterator, Sequence

from plywise.engine.files.text import one_line
from plywise.engine.strategies.authors.submissions import AGENT, is_submission
from plywise.protocols.arena.any_game.screening import LeftOut
from plywise.protocols.arena.any_game.settings import AnyGameMatch, AnyGameResult, name_of
from plywise.protocols.arena.tournament import told_apart

OUTCOMES = ("lost", "drawn", "won")
LONGEST_FILE_NAME = 60
REPLAYING = "Each command shows where its game ended. With fewer moves, you play on from there."


def file_names(names: Sequence[str]) -> list[str]:
    """One for each, that any system allows and tells from the others.

    >>> file_names(["Ada", "ada", "mcts,learned=a/b.az"])
    ['Ada.txt', 'ada (2).txt', 'mcts,learned=a_b.az.txt']
    """
    stems: list[str] = []
    for name in names:
        stem = re.sub(r"[^\w ,.=()'+-]", "_", name)[:LONGEST_FILE_NAME].strip(". ") or "_"
        free = told_apart(stem.lower(), map(str.lower, stems))
        stems.append(stem + free.removeprefix(stem.lower()))
    return [f"{stem}.txt" for stem in stems]


def entrant_report(match: AnyGameMatch, entrant: int, games: Sequence[AnyGameResult]) -> str:
    names = match.names
    own = sorted((game for game in games if entrant in game.seats), key=lambda game: game.number)
    lines = [f"{names[entrant]} at {match.game}: {_tally(entrant, own)}", *_limits(match), ""]
    for rival, name in enumerate(names):
        if rival != entrant and (met := [game for game in own if rival in game.seats]):
            lines.append(f"Against {name}: {_tally(entrant, met)}")
    failed = [game for game in own if game.culprit == entrant]
    lines += ["", f"Failures: {len(failed) or 'none'}"]
    for game in failed:
        lines += _failure(match, game)
    lines += ["", f"Games: {len(own)}", REPLAYING]
    for game in own:
        seats = " - ".join(names[each] for each in game.seats)
        how = f", as {names[game.culprit]} forfeits" if game.culprit is not None else ""
        lines += ["", f"Game {game.number}: {seats}, {OUTCOMES[game.half_points(entrant)]}{how}"]
        lines.append(f"  {_replay(match, game, ['human'] * match.players)}")
    return _text(lines)


def left_out_report(game_spec: str, entry: LeftOut) -> str:
    heading = f"{name_of(entry.spec)} at {game_spec}: left out"
    return _text([heading, "", f"Cause: {entry.reason}", "", *_indented(entry.output)])


def _tally(entrant: int, games: Sequence[AnyGameResult]) -> str:
    points = [game.half_points(entrant) for game in games]
    return ", ".join(f"{points.count(each)} {OUTCOMES[each]}" for each in (2, 1, 0))


def _limits(match: AnyGameMatch) -> Iterator[str]:
    if match.seconds:
        yield f"Time for a move: {match.seconds:g} s, and {match.margin:g} s of grace"
    if match.limits.memory:
        yield f"Memory: {match.limits.memory:,} MB"


def _failure(match: AnyGameMatch, game: AnyGameResult) -> list[str]:
    forfeit, players = game.forfeit, ["human"] * match.players
    assert forfeit
    spec = match.engines[game.seats[forfeit.seat]]
    if is_submission(spec):
        spec = AGENT
    players[forfeit.seat] = spec
    return [
        "",
        f"Game {game.number}, {forfeit.fault}: it {forfeit.deed}",
        *_indented(forfeit.traceback),
        *_indented(forfeit.position),
        "To give it that position again"
        + (", in its folder:" if spec not in match.engines else ":"),
        f"  {_replay(match, game, players)}",
    ]


def _replay(match: AnyGameMatch, game: AnyGameResult, players: Sequence[str]) -> str:
    moves = ["--moves", " ".join(game.moves)] if game.moves else []
    return shlex.join(["plywise", "games", "play", match.game, *players, *moves])


def _indented(text: str) -> list[str]:
    return [f"  | {line}" for line in text.rstrip().splitlines()]


def _text(lines: Sequence[str]) -> str:
    """What an entrant wrote may hold a terminal's control codes."""
    return "".join(
        f"{line[: len(line) - len(line.lstrip(' '))]}{one_line(line)}\n" for line in lines
    )
