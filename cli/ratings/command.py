"""`plywise ratings`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from plywise.cli.support.file_options import TEXT_INPUT, encoding_option
from plywise.cli.support.printing import say, warn
from plywise.engine.errors import PlywiseError
from plywise.engine.files.text import TextFile

if TYPE_CHECKING:
    from plywise.protocols.arena.ratings.rating_list import Meetings


@click.command("ratings")
@click.argument("files", nargs=-1, required=True, type=TEXT_INPUT, metavar="FILE.pgn...")
@click.option(
    "--anchor",
    "anchors",
    multiple=True,
    metavar="NAME=RATING",
    help="Fix a player's rating, and so the scale.  [default: ratings average 0]",
)
@click.option(
    "--keep-moveless", is_flag=True, help="Rate games without moves, unless marked as unplayed."
)
@click.option("--json", "as_json", is_flag=True, help="Print the list as JSON.")
@click.option("--csv", "as_csv", is_flag=True, help="Print the list, or --superiority, as CSV.")
@click.option(
    "--superiority", is_flag=True, help="Add the likelihood that each player is above each other."
)
@encoding_option
def command(
    files: tuple[Path, ...],
    anchors: tuple[str, ...],
    keep_moveless: bool,
    as_json: bool,
    as_csv: bool,
    superiority: bool,
    encoding: str | None,
) -> None:
    """Fit a rating list to the results of any games.

    \b
      plywise ratings tournament.pgn --anchor "Stockfish 17.1=3600"
    """
    from plywise.cli.ratings import report
    from plywise.protocols.arena.ratings.rating_list import rate

    if as_json and (as_csv or superiority):
        raise PlywiseError("--json goes with neither --csv nor --superiority")
    fixed = dict(map(_anchor, anchors))
    texts = [TextFile(path, encoding) for path in _each_once(files)]
    meetings = _read_meetings(texts, keep_moveless)
    players = {name for pair in meetings for name in pair}
    fitted = rate(meetings, {_player(name, players): rating for name, rating in fixed.items()})
    if as_json:
        say(json.dumps(report.as_json(fitted, meetings), allow_nan=False))
        return
    if as_csv:
        say(*(report.superiority_csv if superiority else report.as_csv)(fitted).splitlines())
        return
    names = [player.name for player in fitted.players]
    say(*report.list_lines(fitted), "", *report.crosstable_lines(names, meetings))
    if superiority:
        say("", *report.superiority_lines(fitted))
    if notes := report.scale_lines(fitted):
        say("", *notes)


def _anchor(text: str) -> tuple[str, float]:
    name, _, rating = text.rpartition("=")
    try:
        if name:
            return name, float(rating)
    except ValueError:
        pass
    raise PlywiseError(f"write an anchor as NAME=RATING, not {text!r}")


def _player(anchor: str, players: set[str]) -> str:
    from plywise.engine.files.pgn.players import listed, names_meant

    meant = [anchor] if anchor in players else names_meant(anchor, players)
    if len(meant) > 1:
        raise PlywiseError(f"the anchor {anchor!r} fits several players: {listed(meant)}")
    return meant[0] if meant else anchor


def _each_once(files: tuple[Path, ...]) -> list[Path]:
    return list({path.resolve(): path for path in files}.values())


def _read_meetings(files: list[TextFile], keep_moveless: bool) -> "Meetings":
    from plywise.cli.support.progress import BYTES, showing_progress
    from plywise.engine.files.pgn.players import listed
    from plywise.engine.files.pgn.skimming import read_summaries
    from plywise.protocols.arena.ratings.counting import WITHOUT_MOVES, Tally

    tally = Tally(needs_moves=not keep_moveless)
    for file in files:
        with showing_progress(f"Reading {file.path.name}", file.size, BYTES) as progress:
            tally.add_file(read_summaries(file, progress.update))
    if tally.left_out:
        counts = ", ".join(f"{count:,} {why}" for why, count in sorted(tally.left_out.items()))
        warn(f"Games left out: {counts}.")
    if WITHOUT_MOVES in tally.left_out:
        warn("If those with no moves were played, give --keep-moveless.")
    namesakes = tally.namesakes()
    for names in namesakes:
        warn(f"Counted as one player: {listed(names)}.")
    if not (meetings := tally.meetings(namesakes)):
        raise PlywiseError("no game was played by two named players to a result")
    return meetings
