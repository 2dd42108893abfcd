"""`plywise book`."""

import itertools
import re
from pathlib import Path

import click

from plywise.cli.analyse.analyst import NODES, running_analyst
from plywise.cli.support.ending import resumable
from plywise.cli.support.file_options import FILE, TEXT_INPUT, encoding_option, force_option
from plywise.cli.support.printing import say, warn
from plywise.engine.errors import FileError, PlywiseError
from plywise.engine.settings import RANGES

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
PLIES = click.IntRange(1, RANGES["book_depth"][1])
COUNT = click.IntRange(1, 10**9)
CENTIPAWNS = click.IntRange(0, 1000)
GROWING_HASH_MB = 2  # cleared for every position
BAR_WIDTH = 30
GAME_PLIES = 30


@click.group("book", context_settings={"show_default": True})
def command() -> None:
    """Build, grow, check and show Polyglot opening books."""


@command.command()
@click.argument("moves", nargs=-1)
@click.option("--fen", default="", show_default=False, help="Start from this position.")
@click.option("--book", "-b", "path", type=FILE, help="A book other than the default one.")
def show(moves: tuple[str, ...], fen: str, path: Path | None) -> None:
    """List the book's moves and their shares, after MOVES such as e4 c5."""
    from plywise.books import Book
    from plywise.cli.support.position import position_after

    board, book = position_after(fen, " ".join(moves)), Book(path)
    say(f"{path or 'The default book'}: {_size(book.positions, book.entries)}")
    say(board.fen())
    offered = book.moves(board)
    if not offered:
        say("The book has no move for this position.")
    for each in offered:
        share = f"{each.share:6.1%}  weight {each.weight:5}  {'#' * round(each.share * BAR_WIDTH)}"
        say(f"  {board.san(each.move):7} {share}".rstrip())


def _points(_: click.Context, __: click.Parameter, text: str) -> tuple[int, ...]:
    if not (match := re.fullmatch(r"(\d{1,4}), ?(\d{1,4}), ?(\d{1,4})", text)):
        raise click.BadParameter("write three whole numbers below 10,000, such as 2,1,0.")
    return tuple(map(int, match.groups()))


@command.command()
@click.argument("games", nargs=-1, required=True, type=TEXT_INPUT, metavar="GAMES.pgn...")
@click.option("--output", "-o", type=FILE, required=True, help="The book to write.")
@click.option(
    "--depth",
    type=PLIES,
    metavar="PLIES",
    help=f"Of each game to use.  [default: {GAME_PLIES}, and all of a repertoire]",
)
@click.option(
    "--repertoire/--no-repertoire",
    default=None,
    show_default=False,
    help="Use every variation, and no results.  [default: in games without a result]",
)
@click.option("--min-games", type=COUNT, default=1, metavar="N", help="That must have a move.")
@click.option("--min-rating", type=COUNT, metavar="ELO", help="Of the player who made a move.")
@click.option(
    "--weights",
    default="2,1,0",
    callback=_points,
    metavar="WIN,DRAW,LOSS",
    help="What a move earns from each result.",
)
@click.option("--color", type=click.Choice(["white", "black"]), help="Use only this side's moves.")
@encoding_option
@force_option
def build(
    games: tuple[Path, ...],
    output: Path,
    depth: int | None,
    repertoire: bool | None,
    min_games: int,
    min_rating: int | None,
    weights: tuple[int, int, int],
    color: str | None,
    encoding: str | None,
    force: bool,
) -> None:
    """Make a book from the games in PGN files, or from standard input if one is `-`.

    A build that is stopped goes on when the same command is run again.
    """
    from plywise.books import Book
    from plywise.books.building import BuildSettings, MoveCounts
    from plywise.cli.support.progress import BYTES, showing_progress
    from plywise.engine.files.kinds import BOOK
    from plywise.engine.files.outputs import claiming
    from plywise.engine.files.pgn.main_lines.reading import Repertoires
    from plywise.engine.files.text import TextFile
    from plywise.engine.storage.atomic import replacing
    from plywise.engine.storage.saving import saving_regularly

    whole = Repertoires(depth or RANGES["book_depth"][1], are_all=bool(repertoire))
    settings = BuildSettings(
        plies=depth or GAME_PLIES,
        repertoires=None if repertoire is False else whole,
        least_games=min_games,
        least_rating=min_rating or 0,
        points=weights,
        colors=(color == "white",) if color else BuildSettings.colors,
    )
    files = [TextFile(path, encoding) for path in games]
    size = sum(file.size or 0 for file in files) or None
    counts = MoveCounts(files, settings, output)
    with claiming(output, BOOK, games, force=force, terms=counts.terms) as written, resumable():
        counts.resume(force, warn)
        if done := counts.reached.used + counts.reached.skipped:
            warn(f"Resuming after {done:,} games.")
        with showing_progress("Reading games", size, BYTES) as progress:
            with saving_regularly(counts.save) as save_if_due:
                save_if_due()  # starts the clock, so that a short build sorts only once
                for read in counts.read(progress.say):
                    progress.update(read, f"{counts.reached.used:,} games")
                    save_if_due()
            tally = f"{counts.reached.used:,} games used, {counts.reached.skipped:,} skipped"
            progress.advance(0, "Writing the book")
            pieces = counts.entries()
            if first := next(pieces, None):
                with replacing(output) as file:
                    file.writelines(itertools.chain([first], pieces))
                written()
        counts.discard()
    if annotated := counts.reached.annotated:
        warn(f"Games whose variations were left out: {annotated:,}. --repertoire uses them.")
    if not first:
        advice = "; try a lower --min-games or other --weights" if counts.reached.used else ""
        raise PlywiseError(f"no move qualifies, so no book was written ({tally}){advice}")
    book = Book(output)
    say(f"Wrote {output}: {_size(book.positions, book.entries)}; {tally}")


@command.command()
@click.argument("path", type=FILE, metavar="BOOK")
@click.option("--positions", type=COUNT, default=1000, metavar="N", help="The size to grow to.")
@click.option("--depth", type=PLIES, default=30, metavar="PLIES", help="The longest line.")
@click.option("--nodes", type=NODES, default=100_000, metavar="N", help="For each position.")
@click.option(
    "--moves", type=click.IntRange(1, 100), default=3, metavar="N", help="To weigh in a position."
)
@click.option(
    "--margin", type=CENTIPAWNS, default=20, metavar="CP", help="How much worse a move may be."
)
@click.option("--eval-file", metavar="FILE", help="Weights to use instead of the built-in ones.")
@click.option("--force", is_flag=True, help="Go on though a stopped run had other settings.")
def grow(
    path: Path,
    positions: int,
    depth: int,
    nodes: int,
    moves: int,
    margin: int,
    eval_file: str | None,
    force: bool,
) -> None:
    """Extend BOOK, or start it, by the engine's own analysis.

    The book is saved as it grows. Run the same command again to resume.
    """
    from plywise.books import Book, growing
    from plywise.books.opening_lines import LINES, known_lines
    from plywise.books.polyglot import write_book
    from plywise.cli.support.compiling import wait_for_kernels
    from plywise.cli.support.progress import showing_progress
    from plywise.engine import Engine
    from plywise.engine.files.outputs import locked
    from plywise.engine.files.resuming import extending, identity_of
    from plywise.engine.storage.saving import saving_regularly

    click.get_current_context().with_resource(locked(path))
    original = Book(path).records() if path.exists() else []
    weights = Book(path).weights() if original else {}
    if (had := len(weights)) >= positions:
        say(f"{path} has {had:,} positions already. To add more, raise --positions.")
        return
    settings = growing.GrowthSettings(
        positions=positions,
        plies=depth,
        nodes=nodes,
        moves=moves,
        margin=margin,
        main_lines=LINES,
        known_lines=known_lines(),
    )
    wait_for_kernels()
    engine = Engine(hash_mb=GROWING_HASH_MB, eval_file=eval_file or "", on_message=warn)
    judge = eval_file and identity_of(Path(eval_file).expanduser())
    terms = {"depth": depth, "nodes": nodes, "moves": moves, "margin": margin, "eval-file": judge}
    with (
        extending(path, terms, had, positions - had, force),
        resumable(),
        saving_regularly(
            lambda: write_book(path, weights, original) if weights else None
        ) as save_if_due,
        showing_progress("Growing", positions, "positions", had) as progress,
    ):
        for board in growing.grow(weights, engine, settings):
            progress.advance(note=board.fen())
            save_if_due()
    book = Book(path)
    say(f"Wrote {path}: {_size(book.positions, book.entries)}; {len(weights) - had:,} new")
    if len(weights) < positions:
        say("No line is left to extend: raise --depth, --moves or --margin.")


@command.command()
@click.argument("path", type=EXISTING_FILE, metavar="BOOK")
@click.option("--engine", metavar="COMMAND", help="The engine that judges, such as stockfish.")
@click.option("--nodes", type=NODES, default=100_000, metavar="N", help="For each position.")
@click.option(
    "--max-loss", type=CENTIPAWNS, default=50, metavar="CP", help="The most that a move may lose."
)
@click.option("--output", "-o", type=FILE, help="Write the book here without its unsound moves.")
@force_option
def check(
    path: Path, engine: str | None, nodes: int, max_loss: int, output: Path | None, force: bool
) -> None:
    """List the moves of BOOK that an engine finds unsound, and with --output prune them.

    The engine's answers are kept, so a later run asks only about the positions that are new.
    """
    import chess

    from plywise.books import Book, checking
    from plywise.books.polyglot import write_book
    from plywise.cli.support.progress import showing_progress
    from plywise.engine.files.kinds import BOOK
    from plywise.engine.files.outputs import claiming
    from plywise.engine.files.polyglot_keys import packed
    from plywise.engine.files.resuming import identity_of
    from plywise.engine.storage.saving import saving_regularly

    book = Book(path)
    original, weights = book.records(), book.weights()
    unsound, checked = set(), 0
    with running_analyst(engine) as (analyst, name):
        judge = getattr(analyst, "build", name)  # another program may change under one name
        if output:
            terms = {"input": identity_of(path), "engine": judge, "command": engine}
            settings = {**terms, "nodes": nodes, "max-loss": max_loss}
            claim = claiming(output, BOOK, [path], force=force, terms=settings)
            written = click.get_current_context().with_resource(claim)
        with showing_progress("Finding", len(weights), "positions") as progress:
            places = checking.explore(weights, progress.advance)
        found = [key for key in places if key in weights]
        checker = checking.Checker(analyst, f"{judge} ({engine})", nodes)
        try:
            checker.load()
        except FileError as error:
            warn(f"{error}; starting afresh")
        with (
            resumable(),
            saving_regularly(checker.save) as save_if_due,
            showing_progress("Checking", len(found), "positions") as progress,
        ):
            for key in found:
                for judged in checker.losses(weights, places[key].board()):
                    checked += 1
                    if judged.loss > max_loss:
                        unsound.add((key, packed(judged.board, judged.move)))
                        line = chess.Board().variation_san([*places[key].line, judged.move])
                        say(f"loses {judged.loss / 100:5.2f}: {line}")
                progress.advance(note=f"{len(unsound):,} unsound moves")
                save_if_due()
    effort = f"{nodes:,} nodes or more, median depth {checker.median_depth(found)}"
    say(f"{name} checked {_size(len(found), checked)} at {effort}")
    say(f"Moves that lose more than {max_loss / 100:.2f}: {len(unsound):,}")
    if unreached := len(weights) - len(found):
        say(f"Not checked, as no line from the start leads there: {unreached:,} positions")
    if output:
        if not (kept := checking.pruned(weights, places, unsound)):
            raise PlywiseError("no move would be left, so no book was written")
        write_book(output, kept, original)
        written()
        say(f"Wrote {output}: {_size(len(kept), sum(map(len, kept.values())))}")


def _size(positions: int, moves: int) -> str:
    return f"{positions:,} positions, {moves:,} moves"
