"""`plywise review`"""

import itertools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from plywise.cli.analyse.analyst import DEPTH, NODES, Seconds
from plywise.cli.support.board_options import SIDE, ascii_option
from plywise.cli.support.file_options import encoding_option
from plywise.engine.errors import FileError

if TYPE_CHECKING:
    from plywise.engine.files.text import TextFile
    from plywise.protocols.terminal.review.choosing import ListedGame

MOST_LISTED = 10_000


@click.command()
@click.argument("subject", nargs=-1, metavar="[FILE | FEN | MOVES]")
@click.option(
    "--game", "number", type=click.IntRange(1), metavar="N", help="That game of the file."
)
@click.option("--color", "--colour", "color", type=SIDE, help="Your side, if no profile tells.")
@click.option("--time", "seconds", type=Seconds(), metavar="SECONDS", help="To judge each move.")
@click.option("--depth", type=DEPTH, metavar="N", help="Plies to judge each move.")
@click.option("--nodes", type=NODES, metavar="N", help="To judge each move; 100,000 unless given.")
@click.option("--book", metavar="FILE", default="", help="A Polyglot book instead of the default.")
@click.option("--syzygy", metavar="FOLDERS", default="", help="Where Syzygy tables are.")
@ascii_option
@encoding_option
def command(
    subject: tuple[str, ...],
    number: int | None,
    color: str | None,
    seconds: float | None,
    depth: int | None,
    nodes: int | None,
    book: str,
    syzygy: str,
    ascii: bool,
    encoding: str | None,
) -> None:
    """Step through a game, see why its mistakes were bad, and try them again.

    With nothing named, choose one of your saved games and reviews.
    """
    import chess.pgn

    from plywise.books.profile import read_profile
    from plywise.cli.support.compiling import wait_for_kernels
    from plywise.engine import Limits, Settings
    from plywise.engine.files.text import STANDARD_INPUT, TextFile
    from plywise.engine.playing.preparation import SYZYGY
    from plywise.protocols.terminal.chess_session import ChessSession
    from plywise.protocols.terminal.loading import existing_file, game_in, load_game
    from plywise.protocols.terminal.play.saved_games import saved_paths
    from plywise.protocols.terminal.review.choosing import GameList
    from plywise.protocols.terminal.review.session import ReviewSession
    from plywise.protocols.terminal.review.state import reviews_folder
    from plywise.protocols.terminal.running import run_session

    settings = Settings(book_file=book, syzygy_path=syzygy)
    limits = Limits(seconds=seconds, depth=depth, nodes=nodes)
    wait_for_kernels(levels=True)
    if syzygy:
        wait_for_kernels(SYZYGY)

    def review(game: chess.pgn.Game) -> ChessSession:
        player = color == "white" if color else read_profile().side_in(game.headers)
        return ReviewSession(game, settings, None if limits == Limits() else limits, player)

    text, problems = " ".join(subject).strip(), list[str]()
    path = Path(text) if text == str(STANDARD_INPUT) else text and existing_file(text)
    if number and not path:
        raise click.UsageError("--game needs a file that exists.")
    file = TextFile(path, encoding, problems.append) if path else None
    if file and (number or _holds_positions(file)):
        session = review(game_in(file, number or 1, problems.append))
    elif text and not path:
        session = review(load_game(text, problems.append))
    else:
        files = [file] if file else list(map(TextFile, saved_paths(reviews_folder())))
        games = _listed(files, problems.append)
        if path and len(games) == 1:
            session = review(games[0].read(problems.append))
        elif games:
            session = GameList(games, review)
        elif path:
            raise FileError(problems[0] if problems else f"{path} holds no PGN games")
        else:
            session = review(chess.pgn.Game())
            session.say("You have no saved game. Make moves here, or paste a game or a FEN.")
    for problem in problems:
        session.complain(problem)
    run_session(session, ascii, has_read_stdin=path == STANDARD_INPUT)


def _holds_positions(file: "TextFile") -> bool:
    from plywise.engine.files.kinds import EPD, pgn_or_epd

    return pgn_or_epd(file) == EPD


def _listed(files: list["TextFile"], warn: Callable[[str], object]) -> list["ListedGame"]:
    from plywise.cli.support.progress import showing_progress
    from plywise.engine.files.pgn.scanner import scan_games
    from plywise.protocols.terminal.review.choosing import ListedGame

    games: list[ListedGame] = []
    with showing_progress("Reading", unit="games") as progress:
        for file in files:
            try:
                texts = itertools.islice(scan_games(file.lines()), MOST_LISTED - len(games))
                for number, text in enumerate(texts, 1):
                    games.append(ListedGame(text, file.path, number))
                    progress.advance()
            except FileError as error:
                warn(str(error))
    if len(games) == MOST_LISTED:
        warn(f"The list ends at {MOST_LISTED:,} games. --game N opens any other.")
    return games
