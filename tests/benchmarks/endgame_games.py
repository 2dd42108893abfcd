"""Win hard endings against Stockfish: endgame_games.py STOCKFISH TABLES SYZYGY [GAMES_EACH]

Stockfish defends with the Syzygy tables. The first game of each ending is its longest mate.
"""

import functools
import itertools
import sys
from pathlib import Path

import chess
import chess.engine

from plywise.engine.engine import Engine
from plywise.engine.limits import Limits

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.endgames import BISHOP_AND_KNIGHT, QUEEN_AGAINST_ROOK, play_out, random_positions

NODES = 20_000
HARD = 25  # moves to mate


def starts(judge, name, longest, count):
    def distance(board):
        return judge.analyse(board, Limits(depth=1)).score.mate or 0

    boards = itertools.chain([chess.Board(longest)], random_positions(name, 100_000))
    hard = (b for b in boards if b.turn == chess.WHITE and distance(b) >= HARD)
    return [(board.fen(), distance(board)) for board in itertools.islice(hard, count)]


def main(stockfish, tables, syzygy, count=5):
    with chess.engine.SimpleEngine.popen_uci(stockfish) as defender:
        defender.configure({"SyzygyPath": syzygy})
        theirs = functools.partial(defender.play, limit=chess.engine.Limit(nodes=NODES))
        players = {
            "our tables": Engine(endgame_path=tables),
            "Syzygy": Engine(endgame_tables=False, syzygy_path=syzygy),
        }
        for name, longest in (("KBNvK", BISHOP_AND_KNIGHT), ("KQvKR", QUEEN_AGAINST_ROOK)):
            positions = starts(players["our tables"], name, longest, int(count))
            print(name, "distances:", *(distance for _, distance in positions))
            for title, engine in players.items():
                ours = functools.partial(engine.play, limits=Limits(nodes=NODES))
                games = [play_out(fen, ours, theirs) for fen, _ in positions]
                ends = [game.fullmove_number if game.is_checkmate() else "draw" for game in games]
                print(f"  moves with {title}:", *ends, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
