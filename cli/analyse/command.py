"""`plywise analyse`."""

import contextlib
import os
from pathlib import Path

import click

from plywise.cli.analyse.analyst import DEPTH, NODES, Seconds, running_analyst, terms_of
from plywise.cli.support.file_options import FILE, afresh_option, encoding_option, force_option
from plywise.cli.support.printing import warn
from plywise.engine.errors import FileError
from plywise.engine.settings import EVALUATIONS, RANGES

DEFAULT_SECONDS = {"fen": 5.0, "pgn": 0.2, "epd": 1.0}
DESCRIPTIONS = {"fen": "a position", "pgn": "a PGN file", "epd": "an EPD file"}
FORMS_OF_OPTIONS = {
    "lines": ("fen",),
    "moves": ("fen",),
    "chess960": ("fen", "epd"),
    "first": ("pgn", "epd"),
    "skip": ("pgn", "epd"),
    "resume": ("pgn", "epd"),
    "afresh": ("pgn", "epd"),
    "output": ("pgn",),
    "append": ("pgn",),
    "html": ("pgn",),
}


@click.command("analyse")
@click.argument("subject", nargs=-1, metavar="[FEN | FILE]")
@click.option("--time", "seconds", type=Seconds(), metavar="SECONDS", help="For each position.")
@click.option("--depth", type=DEPTH, metavar="N", help="Plies for each position.")
@click.option("--nodes", type=NODES, metavar="N", help="Nodes for each position.")
@click.option("--lines", type=click.IntRange(*RANGES["lines"]), metavar="N", help="Best lines.")
@click.option("--moves", metavar="MOVES", help="Play these first, such as 'e4 e5 Nf3'.")
@click.option("--chess960", is_flag=True, help="Read castling rights as Chess960's.")
@click.option("--first", type=click.IntRange(1, 10**12), metavar="N", help="Do only N of a file.")
@click.option("--skip", type=click.IntRange(0, 10**12), metavar="N", help="Pass over N first.")
@click.option(
    "--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="Write annotated PGN."
)
@click.option("--html", type=FILE, metavar="OUT", help="Write the reviews as a page to share.")
@click.option("--append", is_flag=True, help="Add to an output that holds other games.")
@click.option("--resume", is_flag=True, help="Go on where it stopped, as it does anyway.")
@afresh_option
@force_option
@encoding_option
@click.option("--format", "form", type=click.Choice(["pgn", "epd"]), help="The file's kind.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--threads", type=click.IntRange(*RANGES["threads"]), metavar="N", help="Default 1.")
@click.option(
    "--hash", "hash_mb", type=click.IntRange(*RANGES["hash_mb"]), metavar="MB", help="Table size."
)
@click.option("--evaluation", type=click.Choice(EVALUATIONS), help="Which evaluation to use.")
@click.option("--eval-file", metavar="FILE", help="Weights to use instead of the built-in ones.")
@click.option("--syzygy", "syzygy_path", metavar="FOLDERS", help="Where Syzygy tables are.")
@click.option("--engine", metavar="COMMAND", help="Let another UCI or XBoard engine analyse.")
@click.pass_context
def command(
    context: click.Context,
    /,
    subject: tuple[str, ...],
    seconds: float | None,
    depth: int | None,
    nodes: int | None,
    moves: str | None,
    chess960: bool,
    first: int | None,
    skip: int | None,
    output: Path | None,
    html: Path | None,
    append: bool,
    resume: bool,
    afresh: bool,
    force: bool,
    encoding: str | None,
    form: str | None,
    as_json: bool,
    engine: str | None,
    **settings: object,
) -> None:
    """Analyse a position, review the games of a PGN file, or run an EPD test suite.

    With no limit given, a position gets 5 seconds, each move of a game 0.2, and each position of
    a suite 1; but a game that has scores saved with it is judged by those. With no FEN or FILE,
    the start position is analysed. A command that was stopped goes on when it is given again.
    """
    from plywise.cli.analyse.files import FileRange
    from plywise.cli.analyse.games import Searching, review_games
    from plywise.cli.analyse.page import games_for_page, shared_page
    from plywise.cli.analyse.position import analyse_position
    from plywise.cli.analyse.suite import run_suite
    from plywise.cli.support.position import position_after
    from plywise.engine.analysis.stored.annotated_copy import annotated_copy
    from plywise.engine.analysis.stored.answers import Answers
    from plywise.engine.analysis.stored.bookmark import bookmark_in
    from plywise.engine.files.kinds import pgn_or_epd
    from plywise.engine.files.records import is_a_fen
    from plywise.engine.files.text import TextFile
    from plywise.engine.limits import Limits

    text = " ".join(subject).strip()
    file = TextFile(Path(text), encoding)
    if text in ("", "startpos") or (is_a_fen(text) and not os.path.exists(text)):  # noqa: PTH110
        form = "fen"
    elif text != "-" and not os.path.exists(text):  # noqa: PTH110 (Path.exists raises on over-long text)
        raise FileError(f"{text[:200]!r} is neither a FEN nor a file that exists")
    form = form or pgn_or_epd(file).lower()
    for name, forms in FORMS_OF_OPTIONS.items():
        if context.params[name] and form not in forms:
            raise click.UsageError(f"--{name} does not apply to {DESCRIPTIONS[form]}.")
    if append and not output:
        raise click.UsageError("--append needs --output.")
    if resume and afresh:
        raise click.UsageError("--resume and --afresh do not go together.")

    if engine is not None:
        from plywise.protocols.arena.engine_spec import EngineSpec

        own = EngineSpec.parse(engine).limits  # as in a match, these replace the flags
        seconds, depth, nodes = own.move_time or seconds, own.depth or depth, own.nodes or nodes
    is_unlimited = seconds is depth is nodes is None
    limits = Limits(
        seconds=DEFAULT_SECONDS[form] if is_unlimited else seconds, depth=depth, nodes=nodes
    )
    names_a_judge = engine or any(map(settings.get, ("evaluation", "eval_file", "syzygy_path")))
    wanted = Searching.NEVER if is_unlimited and not names_a_judge else Searching.UNLESS_SAME
    wanted = Searching.ALWAYS if afresh else wanted
    board = position_after(text, moves or "", chess960) if form == "fen" else None
    selection, part = FileRange(file, skip or 0, first), {"skip": skip or None, "first": first}
    given = [skip, first, seconds, depth, nodes, engine, sorted(settings.items())]
    if resume and not (output or html) and (bookmark := bookmark_in(file, given)):
        warn(f"Resuming after {bookmark.done:,}, which an earlier release analysed.")
        selection.go_to(bookmark)
    games = games_for_page(selection, bool(output)) if html else None
    with contextlib.ExitStack() as stack:
        analyst, name = stack.enter_context(running_analyst(engine, **settings))
        if board is not None:
            analyse_position(board, analyst, name, limits, as_json)
            return
        terms = terms_of(analyst, name, limits, engine, **settings)
        answers, copy, add = Answers(analyst, terms, file.path, part, afresh), None, None
        if output:
            ways = {"force": force, "append": append, "resume": resume}
            ways["takes_saved"] = wanted is Searching.NEVER
            copy = stack.enter_context(annotated_copy(output, file.path, terms, **ways))
        if html:
            page = shared_page(html, file.path, name, {**terms, "the input": games}, force)
            add = stack.enter_context(page)
        if form == "pgn":
            review_games(selection, answers, name, limits, as_json, copy, add, wanted)
        else:
            run_suite(selection, answers, name, limits, as_json, chess960)
