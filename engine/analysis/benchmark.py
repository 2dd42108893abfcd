"""A fixed search of fixed positions. Its node count changes only when the engine's play does."""

import time
from collections.abc import Iterator

import chess

from plywise.engine.engine import Engine
from plywise.engine.limits import Limits

DEFAULT_DEPTH = 16
OPENINGS = (
    "",
    "e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7 Re1 b5 Bb3 d6 c3 O-O h3 Na5 Bc2 c5",
    "e4 c5 Nf3 d6 d4 cxd4 Nxd4 Nf6 Nc3 g6 Be3 Bg7 f3 O-O Qd2 Nc6 O-O-O Nxd4 Bxd4 Be6",
    "d4 Nf6 c4 g6 Nc3 Bg7 e4 d6 Nf3 O-O Be2 e5 O-O Nc6 d5 Ne7 Ne1 Nd7 f3 f5",
    "d4 d5 c4 c6 Nf3 Nf6 Nc3 e6 Bg5 dxc4 e4 b5 e5 h6 Bh4 g5 Nxg5 hxg5 Bxg5 Nbd7",
    "e4 e6 d4 d5 Nc3 Bb4 e5 c5 a3 Bxc3+ bxc3 Ne7 Qg4 Qc7 Qxg7 Rg8 Qxh7 cxd4",
    "e4 e5 Nf3 Nc6 Bb5 Nf6 O-O Nxe4 d4 Nd6 Bxc6 dxc6 dxe5 Nf5 Qxd8+ Kxd8 Nc3 Ke8",
)
LATER_POSITIONS = (
    "2r2rk1/1b2qpp1/p3pn1p/1p6/3P4/1BN1Q2P/PP3PP1/3RR1K1 w - - 0 21",
    "3r2k1/pp3pp1/2n1b2p/8/2P1N3/1P4P1/P4PBP/4R1K1 b - - 0 27",
    "8/5pk1/r5p1/P6p/7P/5PP1/6K1/R7 w - - 0 41",
    "8/1p3k2/p1p2p2/3p2p1/3P2P1/1PP1KP2/P7/8 w - - 0 38",
    "6k1/4qp2/6p1/3Q3p/1p5P/6P1/1P3PK1/8 b - - 0 44",
)


def benchmark_boards() -> Iterator[chess.Board]:
    for opening in OPENINGS:
        board = chess.Board()
        for move in opening.split():
            board.push_san(move)
        yield board
    yield from map(chess.Board, LATER_POSITIONS)


def benchmark_report(depth: int | None, threads: int, evaluation: str) -> Iterator[str]:
    """A line for each position as it is searched, and then the total that OpenBench reads."""
    engine = Engine(threads=threads, evaluation=evaluation, endgame_tables=False)
    engine.prepare()
    total_nodes, total_seconds = 0, 0.0
    for board in benchmark_boards():
        engine.new_game()
        start = time.perf_counter()
        nodes = engine.analyse(board, Limits(depth=depth or DEFAULT_DEPTH)).nodes
        total_seconds += time.perf_counter() - start
        total_nodes += nodes
        yield f"{nodes:>10}  {board.fen()}"
    yield f"{total_nodes} nodes {round(total_nodes / total_seconds)} nps"
