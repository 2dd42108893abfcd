"""`plywise perft`."""

import contextlib
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from plywise.cli.support.file_options import TEXT_INPUT, encoding_option
from plywise.cli.support.printing import say, warn
from plywise.engine.errors import FileError, PlywiseError

if TYPE_CHECKING:
    import chess

    from plywise.protocols.arena.checking.perft import PerftComparison

ENGINE_SECONDS = 10  # for an engine to start, or to list the moves of one position

Case = tuple[str, "chess.Board", dict[int, int]]  # a name, a position, and its counts by depth


@click.command("perft")
@click.argument("depth", type=click.IntRange(min=0))
@click.option("--fen", help="The position. The default is the start position.")
@click.option(
    "--suite",
    type=TEXT_INPUT,
    metavar="FILE",
    help="Positions in EPD, with counts as in `;D1 20 ;D2 400`, up to DEPTH.",
)
@click.option(
    "--engine",
    metavar="ENGINE",
    help="Compare this engine's `go perft`, and find the move that it gets wrong.",
)
@click.option("--divide", is_flag=True, help="Also print the count after each first move.")
@click.option("--chess960", is_flag=True, help="Read castling rights by the rules of Chess960.")
@encoding_option
@click.pass_context
def command(
    ctx: click.Context,
    depth: int,
    fen: str | None,
    suite: Path | None,
    engine: str | None,
    divide: bool,
    chess960: bool,
    encoding: str | None,
) -> None:
    """Count the sequences of DEPTH legal moves, or test an engine's count."""
    import chess

    from plywise.engine.rules import read_fen

    if suite and fen:
        raise PlywiseError("give --fen or --suite, not both")
    if (suite or engine) and (divide or not depth):
        raise PlywiseError("--suite and --engine need a DEPTH of at least 1, and take no --divide")
    board = read_fen(fen or chess.STARTING_FEN, chess960=chess960 or None)
    if not suite and not engine:
        _count(board, depth, divide)
        return
    cases = list(_read_suite(suite, encoding, chess960)) if suite else [("", board, {})]
    with _comparison(engine, any(each.chess960 for _, each, _ in cases)) as comparison:
        wrong = sum(not _agrees(case, depth, comparison) for case in cases)
    if suite:
        say(f"{len(cases) - wrong:,} of {len(cases):,} positions agree.")
    if wrong:
        ctx.exit(1)


def _count(board: "chess.Board", depth: int, divide: bool) -> None:
    from plywise.engine.board import perft

    perft.perft(board, 1)  # compiles, if need be, before the clock starts
    start, total = time.perf_counter(), 0 if depth else 1
    for move, count in perft.divide(board, depth) if depth else ():
        total += count
        if divide:
            click.echo(f"{move.uci()}: {count}")
    seconds = time.perf_counter() - start
    click.echo(f"{seconds:.2f} s, {total / seconds / 1e6:.1f} million a second", err=True)
    click.echo(f"Nodes searched: {total}")


def _read_suite(path: Path, encoding: str | None, chess960: bool) -> Iterator[Case]:
    from plywise.engine.files.epd import read_positions
    from plywise.engine.files.records import Unreadable
    from plywise.engine.files.text import TextFile

    for record in read_positions(TextFile(path, encoding), chess960=chess960):
        if isinstance(record, Unreadable):
            raise FileError(str(record))
        for remark in record.remarks:
            warn(remark)
        counts = {}
        for name, text in record.operations.items():
            if depth := re.fullmatch(r"[Dd](\d\d?)", name):
                if not re.fullmatch(r"\d{1,30}|\d{1,3}([,. _]\d{3}){1,9}", text):
                    raise FileError(f"{path}, line {record.line}: {name} needs a whole number")
                counts[int(depth[1])] = int(re.sub(r"\D", "", text))
        yield f"{record.name}: ", record.board, counts


@contextlib.contextmanager
def _comparison(engine: str | None, chess960: bool) -> Iterator["PerftComparison | None"]:
    if engine is None:
        yield None
        return
    from plywise.protocols.arena.checking.perft import PerftComparison
    from plywise.protocols.arena.engine_spec import EngineSpec
    from plywise.protocols.arena.players.launch import launch

    with launch(EngineSpec.parse(engine), chess960=chess960, timeout=ENGINE_SECONDS) as player:
        yield PerftComparison(player)


def _agrees(case: Case, depth: int, comparison: "PerftComparison | None") -> bool:
    from plywise.engine.board.perft import perft

    name, board, counts = case
    depth = min(depth, max(counts, default=depth)) or depth
    for level, listed in counts.items():
        if level <= depth and (count := perft(board, level)) != listed:
            say(f"{name}the file has {listed:,} at depth {level}, and the count is {count:,}")
            return False
    if not comparison or not (found := comparison.first_difference(board, depth)):
        agreement = ", and the engine agrees" if comparison else ""
        say(f"{name}{counts.get(depth) or perft(board, depth):,} at depth {depth}{agreement}")
        return True
    lines = [found.command, *found.faults]
    fen = found.board.fen(en_passant="xfen")  # an illegal en passant capture may be the fault
    say(f"{name}the engine differs in {fen}", *(f"  {line}" for line in lines))
    return False
