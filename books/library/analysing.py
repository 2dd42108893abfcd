"""Analysing the games that have not been, several at once, and keeping each as it ends."""

import threading
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor

import chess.pgn

from plywise.books.library.analyses import keep_review
from plywise.books.library.games import StoredGame
from plywise.books.library.store import GameLibrary
from plywise.engine import Engine, Limits
from plywise.engine.analysis.review import Review
from plywise.engine.analysis.reviewing import moves_backwards, scale_of
from plywise.engine.analysis.stored.saved_analysis import saved_analysis
from plywise.engine.jobs import Jobs

Job = tuple[StoredGame, chess.pgn.Game]


def analyse_games(
    library: GameLibrary, games: Sequence[StoredGame], nodes: int, threads: int
) -> Generator[StoredGame, None, None]:
    """Yields each game once it is kept. Scores that a game's record holds are not searched for."""
    own, stop = threading.local(), threading.Event()

    def review(job: Job) -> Review:
        if not hasattr(own, "engine"):
            own.engine = Engine()
        saved, moves = saved_analysis(job[1]), []
        analyst = saved.analyst(own.engine, scale_of(own.engine)) if saved else own.engine
        scale = saved.scale if saved else None
        for move in moves_backwards(job[0].board(), analyst, Limits(nodes=nodes), scale):
            if stop.is_set():
                raise CancelledError
            moves.append(move)
        return Review(tuple(reversed(moves)))

    with ThreadPoolExecutor(threads) as pool:
        try:
            jobs = ((game, library.read(game.id)) for game in games)
            for (game, _), reviewed in Jobs(pool, review, threads).results(jobs):
                keep_review(library, game, reviewed, nodes)
                yield game
        finally:
            stop.set()
