"""`plywise repertoire`"""

import functools
import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from plywise.cli.repertoire.check import check
from plywise.cli.repertoire.shared import color_option, required_color_option, say_wrapped, wanted
from plywise.cli.support.file_options import FILE, TEXT_INPUT, encoding_option, force_option
from plywise.cli.support.printing import say, warn
from plywise.engine.errors import PlywiseError

if TYPE_CHECKING:
    import chess

    from plywise.books.repertoire.graph import Repertoire


@click.group("repertoire")
def command() -> None:
    """Keep the openings that you mean to play, and see where your games left them."""


command.add_command(check)


@command.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=TEXT_INPUT)
@required_color_option
@encoding_option
def add(paths: tuple[Path, ...], color: bool, encoding: str | None) -> None:
    """Add every line of PGN files, such as exported studies.

    Lines that transpose are joined. Positions where you have two moves are listed.
    """
    from plywise.books.library.store import open_library
    from plywise.books.repertoire.graph import RepertoireMove
    from plywise.books.repertoire.pgn import moves_of_game
    from plywise.books.repertoire.store import add_moves, read_repertoire
    from plywise.cli.repertoire.shared import games_in
    from plywise.engine.files.records import Remark
    from plywise.engine.files.text import TextFile
    from plywise.protocols.terminal.wording import counted

    def remark(path: Path, line: int, number: int, text: str) -> None:
        warn(Remark(path, line, text, game=number))

    with open_library(warn) as library:
        has_moves, new = False, 0
        for path in paths:
            moves: list[RepertoireMove] = []
            for record in games_in(TextFile(path, encoding)):
                tell = functools.partial(remark, path, record.line, record.number)
                try:
                    moves += moves_of_game(record.game, color, tell)
                except PlywiseError as error:
                    tell(f"{error}, so it is left out")
            has_moves, new = has_moves or bool(moves), new + len(add_moves(library, color, moves))
        if not has_moves:
            raise PlywiseError("there is no move to add")
        say(f"Added {counted(new, 'new move')}.")
        _describe(read_repertoire(library, color))


@command.command()
@color_option
def show(color: bool | None) -> None:
    """Say how large each repertoire is, and list its conflicts."""
    from plywise.books.library.store import open_library

    with open_library(warn) as library:
        for repertoire in wanted(library, color):
            _describe(repertoire)


@command.command()
@click.argument("moves", nargs=-1, required=True)
@required_color_option
def remove(moves: tuple[str, ...], color: bool) -> None:
    """Remove the last of MOVES, such as "1. e4 e5 2. f4", and all that only it leads to."""
    from plywise.books.library.store import open_library
    from plywise.books.repertoire.store import remove_line
    from plywise.protocols.terminal.wording import counted

    board = _board_after(" ".join(moves))
    with open_library(warn) as library:
        say(f"Removed {counted(remove_line(library, color, board), 'move')}.")


@command.command()
@click.option("--output", "-o", type=FILE, help="A .bin file is a book.  [default: PGN, printed]")
@click.option(
    "--format",
    "kind",
    type=click.Choice(["pgn", "book"], case_sensitive=False),
    help="Whatever the output's name. A book is Polyglot's, with only your own moves.",
)
@color_option
@force_option
def export(output: Path | None, kind: str | None, color: bool | None, force: bool) -> None:
    """Write the repertoire as PGN with variations, or as an opening book."""
    from plywise.books.library.store import open_library
    from plywise.books.polyglot import write_book
    from plywise.books.repertoire.pgn import games_of
    from plywise.engine.files.kinds import BOOK, PGN
    from plywise.engine.files.outputs import claiming
    from plywise.engine.files.pgn import pgn_text
    from plywise.engine.storage.atomic import write_atomically

    is_book = kind == "book" if kind else bool(output and output.suffix.lower() == ".bin")
    if is_book and not output:
        raise click.UsageError("a book needs --output.")
    with open_library(warn) as library:
        repertoires = wanted(library, color)
        if output:
            library.refuse_as_output(output)
    text = "" if is_book else "".join(pgn_text(g) for each in repertoires for g in games_of(each))
    if not output:
        click.echo(text.encode(), nl=False)
        return
    terms = {"command": "repertoire export", "color": " ".join(map(_name, repertoires))}
    with claiming(output, BOOK if is_book else PGN, force=force, terms=terms) as written:
        if not is_book:
            write_atomically(output, text)
        elif weights := {key: ms for each in repertoires for key, ms in each.weights().items()}:
            write_book(output, weights)
        else:
            raise PlywiseError("the repertoire has no move of yours, so no book was written")
        written()
    say(f"Wrote {output}")


def _board_after(text: str) -> "chess.Board":
    """As `line_text` writes it. The PGN reader would drop a mistyped last move, and remove more."""
    import chess

    from plywise.engine.rules import read_fen
    from plywise.protocols.terminal.typed_moves import read_move

    fen, _, moves = text.rpartition("]")
    board = read_fen(fen.lstrip(" [")) if fen else chess.Board()
    for word in re.sub(r"(?<!\S)[0-9]+ ?[.…]+", " ", moves).split():
        board.push(read_move(board, word))
    if not board.move_stack:
        raise PlywiseError('name the moves up to the one to remove, as in "1. e4 e5 2. f4"')
    return board


def _name(repertoire: "Repertoire") -> str:
    return "white" if repertoire.color else "black"


def _describe(repertoire: "Repertoire") -> None:
    from plywise.books.repertoire.graph import START, line_text
    from plywise.protocols.terminal.wording import counted

    joins = sum(map(repertoire.transposes, repertoire.moves))
    say_wrapped(
        f"{_name(repertoire).capitalize()}: {counted(repertoire.lines, 'line')}, "
        f"{counted(len(repertoire.own_moves), 'move')} of yours, {counted(joins, 'transposition')}."
    )
    if apart := len(set(repertoire.roots) - {START}):
        say(f"Starting positions that no line from move 1 reaches: {apart:,}.")
    for position in (conflicts := repertoire.conflicts()):
        board = repertoire.board_at(position)
        moves = " or ".join(board.san(each.move) for each in repertoire.moves_at(position))
        say_wrapped(f"Conflict after {line_text(board)}: {moves}")
    if conflicts:
        board = repertoire.board_at(conflicts[0])
        line = line_text(board, repertoire.moves_at(conflicts[0])[-1].move)
        say("All of them are kept and practised. To drop one:")
        say(f'  plywise repertoire remove --color {_name(repertoire)} "{line}"')
