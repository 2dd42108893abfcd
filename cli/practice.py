"""`plywise practice`"""

import datetime
import json
import random
from typing import TYPE_CHECKING

import click

from plywise.cli.support.board_options import ascii_option, seed_option
from plywise.cli.support.printing import say, warn
from plywise.engine.errors import FileError

if TYPE_CHECKING:
    from plywise.books.practice.queue import PracticeQueue
    from plywise.engine.endgame.dtm.library import Library

KINDS = ("repertoire", "mistakes", "puzzles", "endings")
MORE = (
    "For more: plywise practice --new 5. Cards come from `plywise repertoire add`,",
    "`plywise library report`, saved reviews, and the puzzles that you fail.",
)


@click.command()
@click.option(
    "--only",
    multiple=True,
    type=click.Choice(KINDS, case_sensitive=False),
    help="Just this kind. Repeat it for others.",
)
@click.option(
    "--new",
    type=click.IntRange(0, 10_000),
    metavar="N",
    help="Begin this many new cards of each kind, instead of the day's few.",
)
@click.option("--list", "lists", is_flag=True, help="Only say what is due.")
@click.option("--json", "as_json", is_flag=True, help="The same, as JSON.")
@seed_option
@ascii_option
def command(
    only: tuple[str, ...],
    new: int | None,
    lists: bool,
    as_json: bool,
    seed: int | None,
    ascii: bool,
) -> None:
    """Practise what is due today: your repertoire, your mistakes, failed puzzles and endings.

    What you know comes back ever more rarely, and what you miss comes back soon.
    """
    from plywise.books.library.store import open_library
    from plywise.books.practice.cards import CardKind
    from plywise.books.practice.queue import todays_queue
    from plywise.books.profile import read_profile
    from plywise.cli.support.compiling import wait_for_kernels
    from plywise.engine.analysis.puzzles.log import PuzzleLog
    from plywise.engine.storage.folders import data_folder
    from plywise.protocols.terminal.play.saved_games import latest_first
    from plywise.protocols.terminal.practice.session import PracticeSession
    from plywise.protocols.terminal.practice.wording import next_practice, summary_of
    from plywise.protocols.terminal.review.state import reviews_folder
    from plywise.protocols.terminal.running import run_session

    kinds, today = [CardKind(each) for each in only or KINDS], datetime.date.today()
    rating = read_profile().rating
    log = PuzzleLog(data_folder() / "puzzles.jsonl", warn, rating)
    with open_library(warn) as library:
        queue = todays_queue(library, log, latest_first(reviews_folder()), today, warn, kinds, new)
        if as_json:
            say(json.dumps(_fields(queue)))
        elif not queue.cards:
            later = [next_practice(queue.later)] if queue.later else []
            say(" ".join(["Nothing is due today.", *later]), *MORE)
        elif lists:
            say(summary_of(queue))
        else:
            tables = _tables(queue)
            wait_for_kernels(levels=True)
            session = PracticeSession(
                queue, library, log, tables, random.Random(seed), rating or log.rating
            )
            run_session(session, ascii)


def _tables(queue: "PracticeQueue") -> "Library":
    from plywise.books.practice.cards import EndingCard
    from plywise.cli.endgame.drill import tables_for
    from plywise.engine.endgame.dtm.endings import ending_named

    names = [card.tables for card in queue.cards if isinstance(card, EndingCard)]
    try:
        return tables_for([ending_named(name) for name in names if name])
    except FileError as error:
        warn(f"{error}; the engine plays instead of the tables.")
        return tables_for([])


def _fields(queue: "PracticeQueue") -> dict[str, object]:
    return {
        "due": len(queue.cards),
        "new": len(queue.new),
        **{kind.value: count for kind, count in queue.counts().items()},
        "later": len(queue.later),
        "next": min(queue.later).isoformat() if queue.later else None,
    }
