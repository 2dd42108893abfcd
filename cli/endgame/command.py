"""`plywise endgame`."""

import time
from pathlib import Path

import click

from plywise.cli.endgame.drill import drill
from plywise.cli.support.ending import resumable
from plywise.cli.support.printing import say, warn

FOLDER = click.Path(file_okay=False, path_type=Path)
MOST_THREADS = 256


@click.group("endgame")
def command() -> None:
    """Build and probe distance-to-mate tables, and practise against them."""


command.add_command(drill)


@command.command()
@click.argument("endings", nargs=-1)
@click.option("--men", type=click.IntRange(3, 4), help="Every ending of up to this many men.")
@click.option(
    "--path", "-o", type=FOLDER, help="Where to keep the tables. The default is your data folder."
)
@click.option(
    "--threads", type=click.IntRange(1, MOST_THREADS), help="The default is one for each core."
)
def build(
    endings: tuple[str, ...], men: int | None, path: Path | None, threads: int | None
) -> None:
    """Build the tables of ENDINGS, such as KRvKP, and of the endings that they lead to.

    With no ENDINGS and no --men, build all 35. Sound tables are kept, so an interrupted build
    carries on when it is run again.
    """
    from plywise.cli.support.progress import showing_progress
    from plywise.engine.endgame.dtm import building
    from plywise.engine.endgame.dtm.endings import ENDINGS, ending_named
    from plywise.engine.endgame.dtm.storage import default_folder
    from plywise.engine.files.outputs import locked_folder

    wanted = [ending_named(name) for name in endings]
    if men or not endings:
        wanted += [ending for ending in ENDINGS if not men or ending.men <= men]
    wanted, folder = building.with_successors(wanted), path or default_folder()
    start, built = time.monotonic(), 0
    with (
        locked_folder(folder),
        resumable(),
        showing_progress("Endgame tables", len(wanted), "tables") as progress,
    ):
        for table in building.build(wanted, folder, threads, progress.say):
            built += not table.was_there
            mate = f"longest mate {table.longest_mate}" if table.longest_mate else "no mates"
            say(f"{table.ending.name:6} {'kept ' if table.was_there else 'built'}  {mate}")
            progress.advance()
    seconds = time.monotonic() - start
    say(f"Built {built} and kept {len(wanted) - built} in {seconds:.0f} s, in {folder}")


@command.command()
@click.argument("fen", nargs=-1, required=True)
@click.option(
    "--path", type=FOLDER, multiple=True, help="A folder of tables, besides your data folder."
)
def probe(fen: tuple[str, ...], path: tuple[Path, ...]) -> None:
    """Print the result of a position, the distance to mate and the value of every move."""
    import chess

    from plywise.engine.endgame.dtm.library import Library
    from plywise.engine.endgame.report import describe, report_on
    from plywise.engine.rules import read_fen

    board = read_fen(" ".join(fen))
    report = report_on(board, Library(path, warn))
    say(f"{chess.COLOR_NAMES[board.turn].capitalize()} to move: {report.summary}")
    for remark in report.remarks:
        say(remark)
    if report.line:
        say(f"Best play: {board.variation_san(report.line)}")
    for move, value in report.moves:
        say(f"  {board.san(move):7} {move.uci():6} {describe(value)}")
