"""`plywise ratings`."""

import collections
import json
import unicodedata
from pathlib import Path
from typing import TYPE_CHECKING

import click

from plywise.cli.support.file_options import TEXT_INPUT, encoding_option
from plywise.cli.support.printing import say, warn
from plywise.engine.errors import PlywiseError
from plywise.engine.files.text import TextFile, one_line

if TYPE_CHECKING:
    from plywise.protocols.arena.ratings import Meetings

HALF_POINTS = {"0-1": 0, "1/2-1/2": 1, "1-0": 2}  # for White
NO_NAMES = ("", "?", "-", "NN", "N.N.", "Anonymous")


@click.command("ratings")
@click.argument("files", nargs=-1, required=True, type=TEXT_INPUT, metavar="FILE.pgn...")
@click.option(
    "--anchor",
    "anchors",
    multiple=True,
    metavar="NAME=RATING",
    help="Fix a player's rating, and so the scale.  [default: ratings average 0]",
)
@click.option("--json", "as_json", is_flag=True, help="Print the list as JSON.")
@encoding_option
def command(
    files: tuple[Path, ...], anchors: tuple[str, ...], as_json: bool, encoding: str | None
) -> None:
    """Fit a rating list to the results of any games.

    \b
      plywise ratings tournament.pgn --anchor "Stockfish 17.1=3600"
    """
    from plywise.cli.ratings import report
    from plywise.protocols.arena.ratings import rate

    fixed = dict(map(_anchor, anchors))
    meetings = _read_meetings([TextFile(path, encoding) for path in _each_once(files)])
    fitted = rate(meetings, fixed)
    if as_json:
        say(json.dumps(report.as_json(fitted, meetings), allow_nan=False))
        return
    names = [player.name for player in fitted.players]
    say(*report.list_lines(fitted), "", *report.crosstable_lines(names, meetings))
    if notes := report.scale_lines(fitted):
        say("", *notes)


def _anchor(text: str) -> tuple[str, float]:
    name, _, rating = text.rpartition("=")
    try:
        if name:
            return _plain(name), float(rating)
    except ValueError:
        pass
    raise PlywiseError(f"write an anchor as NAME=RATING, not {text!r}")


def _each_once(files: tuple[Path, ...]) -> list[Path]:
    return list({path.resolve(): path for path in files}.values())


def _read_meetings(files: list[TextFile]) -> "Meetings":
    from plywise.cli.support.progress import BYTES, showing_progress
    from plywise.engine.files.pgn.skimming import read_tags

    games, left_out = collections.Counter[tuple[str, str, str]](), collections.Counter[str]()
    for file in files:
        with showing_progress(f"Reading {file.path.name}", file.size, BYTES) as progress:
            games.update(
                (tags.get("White", ""), tags.get("Black", ""), tags["Result"])
                for tags in read_tags(file, progress.update)
            )
    meetings: dict[tuple[str, str], list[int]] = collections.defaultdict(lambda: [0] * 3)
    for (*names, result), count in games.items():
        white, black = map(_plain, names)
        if result not in HALF_POINTS:
            left_out["with no result"] += count
        elif white in NO_NAMES or black in NO_NAMES:
            left_out["with an unnamed player"] += count
        elif white == black:
            left_out["with one name on both sides"] += count
        else:
            meetings[white, black][HALF_POINTS[result]] += count
    if left_out:
        warn("Games left out: " + ", ".join(f"{n:,} {why}" for why, n in left_out.items()) + ".")
    if not meetings:
        raise PlywiseError("no game has two named players and a result")
    return meetings


def _plain(name: str) -> str:
    """Names that look the same are the same."""
    return unicodedata.normalize("NFC", " ".join(one_line(name).split()))
