"""`plywise perft`."""

import time

import click


@click.command("perft")
@click.argument("depth", type=click.IntRange(min=0))
@click.option("--fen", help="The position. The default is the start position.")
@click.option("--divide", is_flag=True, help="Also print the count after each first move.")
@click.option("--chess960", is_flag=True, help="Read castling rights by the rules of Chess960.")
def command(depth: int, fen: str | None, divide: bool, chess960: bool) -> None:
    """Count the sequences of DEPTH legal moves."""
    import chess

    from plywise.engine.board import perft
    from plywise.engine.rules import read_fen

    board = read_fen(fen or chess.STARTING_FEN, chess960=chess960 or None)
    perft.perft(board, 1)  # compiles, if need be, before the clock starts
    start, total = time.perf_counter(), 0 if depth else 1
    for move, count in perft.divide(board, depth) if depth else ():
        total += count
        if divide:
            click.echo(f"{move.uci()}: {count}")
    seconds = time.perf_counter() - start
    click.echo(f"{seconds:.2f} s, {total / seconds / 1e6:.1f} million a second", err=True)
    click.echo(f"Nodes searched: {total}")
