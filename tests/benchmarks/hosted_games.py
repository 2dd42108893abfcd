"""Timed games with python-chess as the host, as lichess-bot drives an engine.

python tests/benchmarks/hosted_games.py /usr/games/glaurung 20
"""

import collections
import sys
import time

import chess
import chess.engine

SECONDS, INCREMENT = 4, 0.04
FIRST_MOVES = ["e4", "d4", "c4", "Nf3", "g3", "b3", "f4", "Nc3", "e3", "d3"]
FAIR_PLAY = {"Threads": 1, "OwnBook": False}


def play(number, plywise, opponent):
    """python-chess raises on a crash or an illegal move."""
    board, ours = chess.Board(), number % 2 == 0
    board.push_san(FIRST_MOVES[number // 2 % len(FIRST_MOVES)])
    clocks = dict.fromkeys(chess.COLORS, SECONDS)
    while not (board.is_game_over() or board.is_repetition(3) or board.is_fifty_moves()):
        limit = chess.engine.Limit(
            white_clock=clocks[chess.WHITE],
            black_clock=clocks[chess.BLACK],
            white_inc=INCREMENT,
            black_inc=INCREMENT,
        )
        start = time.perf_counter()
        move = (plywise if board.turn == ours else opponent).play(board, limit, game=number).move
        clocks[board.turn] -= time.perf_counter() - start
        if clocks[board.turn] < 0:
            return "lost on time" if board.turn == ours else "won on time"
        clocks[board.turn] += INCREMENT
        board.push(move)
    if board.is_checkmate():
        return "lost" if board.turn == ours else "won"
    return "drawn"


if __name__ == "__main__":
    with (
        chess.engine.SimpleEngine.popen_uci([sys.executable, "-m", "plywise.cli"]) as plywise,
        chess.engine.SimpleEngine.popen_uci(sys.argv[1]) as opponent,
    ):
        opponent.configure({n: value for n, value in FAIR_PLAY.items() if n in opponent.options})
        plywise.ping()
        print(collections.Counter(play(n, plywise, opponent) for n in range(int(sys.argv[2]))))
