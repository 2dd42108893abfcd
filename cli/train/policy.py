"""`plywise train policy`."""

import contextlib
import dataclasses
import gc
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from plywise.cli.support.file_options import FILE, TEXT_INPUT, encoding_option, force_option
from plywise.cli.support.player_option import names_of_player, player_option
from plywise.cli.support.printing import say
from plywise.cli.train.options import FOLDER, seed_option
from plywise.engine.errors import PlywiseError

if TYPE_CHECKING:
    from plywise.engine.files.text import TextFile
    from plywise.engine.learning.imitation.choosing import MoveFilter
    from plywise.engine.learning.imitation.examples import Examples
    from plywise.engine.learning.imitation.testing import Agreement

MOST_GAMES = 200_000  # each thousand keeps a file open, and some systems allow only 256
WORKING_FILE = re.compile(r"[0-9a-f]{16}\.(study|checkpoint)")


@click.command()
@click.argument("games", nargs=-1, required=True, type=TEXT_INPUT)
@click.option("-o", "--output", type=FILE, required=True, help="The policy file to write.")
@player_option
@click.option("--rating", type=click.IntRange(100, 3999), help="Of the players who have none.")
@click.option("--start", type=FILE, help="Adapt this policy instead of the built-in one.")
@click.option("--afresh", is_flag=True, help="Adapt no policy. That takes thousands of games.")
@click.option("--epochs", type=click.IntRange(1, 1000), default=3)
@click.option("--learning-rate", type=click.FloatRange(0, 1, min_open=True), help="At its peak.")
@click.option("--keep", type=FOLDER, help="Keep the scored games here, for another fit.")
@click.option("--credit", default="", help="Where the games are from, to store in the file.")
@encoding_option
@seed_option
@force_option
def policy(
    games: tuple[Path, ...],
    output: Path,
    player: tuple[str, ...],
    rating: int | None,
    start: Path | None,
    afresh: bool,
    epochs: int,
    learning_rate: float | None,
    keep: Path | None,
    credit: str,
    encoding: str | None,
    seed: int,
    force: bool,
) -> None:
    """Learn how people play from the PGN files GAMES, for the option PolicyFile."""
    from plywise.cli.support.progress import showing_progress
    from plywise.engine.files.outputs import claiming
    from plywise.engine.files.text import TextFile
    from plywise.engine.learning.imitation.choosing import MoveFilter
    from plywise.engine.learning.imitation.fitting import PolicyFit, PolicyFitSettings
    from plywise.engine.learning.imitation.testing import agreement_by_band
    from plywise.engine.playing.human.policy import (
        POLICY,
        read_policy,
        shipped_policy,
        write_policy,
    )

    if start and afresh:
        raise click.UsageError("--start and --afresh do not go together")
    first = None if afresh else read_policy(start) if start else shipped_policy()
    folder = keep or output.with_name(f"{output.name}.studies")
    files = [TextFile(path, encoding) for path in games]
    with claiming(output, POLICY.kind, [*games, start], force=force), _working_in(folder):
        names = tuple(sorted(names_of_player(files, player))) or None
        example_files = list(_example_files(files, MoveFilter(names, rating), folder))
        settings = PolicyFitSettings(epochs, learning_rate, seed)
        job = PolicyFit(example_files, first, settings, output)
        with showing_progress("Fitting", job.steps, "steps", job.step) as progress:
            fitted = job.run(lambda job: progress.update(job.step, f"loss {job.loss:.3f}"))
        who = "; ".join(player) or None
        sources = {"files": [path.name for path in games], "player": who, "credit": credit}
        fitted = dataclasses.replace(fitted, provenance=fitted.provenance | sources)
        write_policy(output, fitted)
        say("Fitted to {moves:,} moves of {games:,} games.".format_map(fitted.provenance))
        before = agreement_by_band(first, example_files) if first else None
        _say_agreement(agreement_by_band(fitted, example_files), before)
        job.checkpoint.path.unlink()
        del job, example_files
        gc.collect()  # Windows deletes no file that is still mapped
        for path in [] if keep else list(folder.iterdir()):
            if WORKING_FILE.fullmatch(path.name):  # those of fits that were given up too
                path.unlink()
    say(f"Wrote {output}")


@contextlib.contextmanager
def _working_in(folder: Path) -> Iterator[None]:
    """The folder stays only if something is left in it."""
    from plywise.engine.files.outputs import locked_folder

    try:
        with locked_folder(folder):
            yield
    finally:
        with contextlib.suppress(OSError):
            folder.rmdir()


def _example_files(
    files: Sequence["TextFile"], move_filter: "MoveFilter", folder: Path
) -> Iterator["Examples"]:
    from plywise.cli.support.progress import BYTES, showing_progress
    from plywise.engine.learning.imitation.examples import examples_of

    games = 0
    for file in files:
        with showing_progress(f"Scoring {file.path.name}", file.size, BYTES) as progress:
            for examples in examples_of(file, move_filter, folder, progress.say, progress.update):
                games += len(examples.is_held_out)
                yield examples
                if games >= MOST_GAMES:
                    progress.say(f"Only the first {games:,} games are used.")
                    return
    if not games:
        whose = f"by {move_filter.player[0]!r}" if move_filter.player else "of people"
        raise PlywiseError(
            f"there are no rated games {whose} that are slower than bullet; "
            "--rating gives a rating to players who have none"
        )


def _say_agreement(
    bands: Mapping[int, "Agreement"], before: Mapping[int, "Agreement"] | None
) -> None:
    from plywise.engine.learning.imitation.testing import BAND, Agreement

    if not bands:
        return say("There were too few games to hold any out for a test.")
    say("In the held-out games, its likeliest move was the one played:")
    rows = {f"{low}-{low + BAND - 1}": [low] for low in bands} | {"All": list(bands)}
    for name, lows in rows.items():
        now = sum((bands[low] for low in lows), Agreement())
        was = (
            f", from {sum((before[low] for low in lows), Agreement()).share:.1%}" if before else ""
        )
        say(f"{name:>11} {now.share:6.1%} of {now.moves:,} moves{was}")
    return None
